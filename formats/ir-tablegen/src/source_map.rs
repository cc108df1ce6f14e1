//! From places in the expanded text back to files, lines and the includes that led there.

use std::sync::OnceLock;

use ir_core::Location;
use ir_parse::Source;

/// A place in the text that the preprocessor has made of all files.
pub(crate) type Offset = u32;

/// A place in a file, on one of the occasions that the file was included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    /// The position of the visit in the map.
    pub visit: usize,
    pub offset: usize,
}

/// One reading of a file.
#[derive(Debug)]
struct Visit {
    file: usize,
    included_at: Option<Place>,
}

#[derive(Debug, Default)]
pub(crate) struct SourceMap {
    sources: Vec<Source<'static>>,
    /// For each source, where its lines start.
    line_starts: Vec<OnceLock<Vec<usize>>>,
    visits: Vec<Visit>,
    /// Where each piece of the expanded text starts, and where it was taken from.
    pieces: Vec<(Offset, Place)>,
}

impl SourceMap {
    pub fn sources(&self) -> &[Source<'static>] {
        &self.sources
    }

    pub fn into_sources(self) -> Vec<Source<'static>> {
        self.sources
    }

    pub fn add_file(&mut self, source: Source<'static>) {
        self.sources.push(source);
        self.line_starts.push(OnceLock::new());
    }

    pub fn add_visit(&mut self, file: usize, included_at: Option<Place>) -> usize {
        self.visits.push(Visit { file, included_at });
        self.visits.len() - 1
    }

    pub fn add_piece(&mut self, start: Offset, origin: Place) {
        self.pieces.push((start, origin));
    }

    pub fn place(&self, offset: Offset) -> Place {
        let (start, origin) = self.pieces[self.pieces.partition_point(|piece| piece.0 <= offset) - 1];
        Place { offset: origin.offset + (offset - start) as usize, ..origin }
    }

    /// The file's name, the line and the column.
    pub fn position(&self, place: Place) -> (&str, u32, u32) {
        let file = self.visits[place.visit].file;
        let source = &self.sources[file];
        let starts = self.line_starts[file].get_or_init(|| {
            [0].into_iter().chain(memchr::memchr_iter(b'\n', source.text().as_bytes()).map(|end| end + 1)).collect()
        });
        let offset = place.offset.min(source.text().len());
        let line = starts.partition_point(|&start| start <= offset);
        (source.name(), line as u32, (offset - starts[line - 1] + 1) as u32)
    }

    pub fn location(&self, place: Place) -> Location {
        let (file, line, column) = self.position(place);
        Location::file(file, line, column)
    }

    /// The `include`s that led to `place`, innermost first.
    pub fn includes(&self, place: Place) -> impl Iterator<Item = Place> {
        std::iter::successors(Some(place), |place| self.visits[place.visit].included_at).skip(1)
    }
}
