//! Writing the output so that a failed run loses nothing.
//!
//! A regular file changes only once the output is complete. Until then that is in a draft that has no name, so
//! nothing stays behind however the process ends.

mod replace;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod system;

use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use replace::Draft;

use super::files::STANDARD_STREAM;

const BUFFER_BYTES: usize = 256 << 10;

/// The output. Nothing is opened before the first write.
pub(super) struct Output {
    path: PathBuf,
    writer: Option<BufWriter<Box<dyn Write + Send>>>,
    draft: Option<Draft>,
}

impl Output {
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), writer: None, draft: None }
    }

    pub fn is_terminal(&self) -> bool {
        self.path == Path::new(STANDARD_STREAM) && io::stdout().is_terminal()
    }

    pub fn writer(&mut self) -> io::Result<&mut (impl Write + Send)> {
        let writer = match self.writer.take() {
            Some(writer) => writer,
            None => BufWriter::with_capacity(BUFFER_BYTES, self.open()?),
        };
        Ok(self.writer.insert(writer))
    }

    fn open(&mut self) -> io::Result<Box<dyn Write + Send>> {
        if self.path == Path::new(STANDARD_STREAM) {
            return Ok(Box::new(io::stdout()));
        }
        let links = links_from(&self.path);
        // Opening `/dev/stdout` anew would lose the descriptor's position, and that it appends.
        if let Some(descriptor) = links.iter().find_map(|link| system::descriptor(link)) {
            return Ok(Box::new(descriptor?));
        }
        // Opening it without truncating shows whether it may be written at all.
        let old = match OpenOptions::new().write(true).open(&self.path) {
            Ok(file) if file.metadata()?.is_file() => Some(file),
            Ok(device) => return Ok(Box::new(device)),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let target = links.into_iter().next_back().unwrap_or_default();
        Ok(Box::new(self.draft.insert(Draft::new(target, old)?).writer()?))
    }

    /// Puts the output in place.
    pub fn commit(mut self) -> io::Result<()> {
        self.writer()?.flush()?;
        self.draft.map_or(Ok(()), Draft::commit)
    }

    /// Leaves a file as it was. A stream gets the parts of a split file that succeeded.
    pub fn abandon(self) -> io::Result<()> {
        self.writer.filter(|_| self.draft.is_none()).map_or(Ok(()), |mut stream| stream.flush())
    }
}

/// `path`, and where each symbolic link leads from there. The last need not exist yet.
fn links_from(path: &Path) -> Vec<PathBuf> {
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_path_buf()), follow).take(MOST_LINKS).collect()
}
