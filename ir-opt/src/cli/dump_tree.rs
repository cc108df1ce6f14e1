//! `--mlir-print-ir-tree-dir`: a file for each dump, in folders that nest as the ops do.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use ir_core::{Ir, Op};

pub(super) struct DumpTree {
    root: PathBuf,
    /// The number of the last dump in each folder. Ops that share a folder thus never share a file.
    numbers: HashMap<PathBuf, usize>,
}

impl DumpTree {
    pub fn new(root: PathBuf) -> Self {
        Self { root, numbers: HashMap::new() }
    }

    /// The file for the next dump of `op`. Its name counts the dumps of each op around it, and of `op` itself.
    pub fn next_file(&mut self, ir: &Ir, op: Op, pass: &str) -> PathBuf {
        let mut ops: Vec<Op> = std::iter::once(op).chain(op.ancestors(ir)).collect();
        ops.reverse();
        let mut folder = self.root.clone();
        let mut name = String::new();
        for level in ops {
            let symbol = level.symbol_name(ir).map_or("no-symbol-name".into(), |symbol| harmless(symbol.as_bytes()));
            folder.push(format!("{}_{symbol}", harmless(level.name(ir).as_bytes()).replace('.', "_")));
            let number =
                self.numbers.entry(folder.clone()).and_modify(|last| *last += usize::from(level == op)).or_insert(0);
            // Writing to a `String` cannot fail.
            _ = write!(name, "{number}_");
        }
        folder.join(format!("{name}{}.mlir", harmless(pass.as_bytes())))
    }
}

pub(super) fn write(file: &Path, text: &str) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(file, text)
}

/// A name from the input as a part of a file's name: it leads to no other folder, and is not too long.
fn harmless(name: &[u8]) -> String {
    const LONGEST: usize = 100;
    let keep = |&byte: &u8| if byte.is_ascii_alphanumeric() || b".$-".contains(&byte) { char::from(byte) } else { '_' };
    name.iter().take(LONGEST).map(keep).collect()
}
