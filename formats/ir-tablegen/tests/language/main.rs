//! The TableGen language, without any of LLVM's files.

mod api;
mod errors;
mod includes;
mod limits;
mod snapshots;

use ir_core::Diagnostic;
use ir_parse::Source;
use ir_tablegen::{ReadError, ReadOptions, Records};

fn read_with(text: &str, options: &ReadOptions) -> Result<Records, ReadError> {
    ir_tablegen::read(&Source::new("test.td", text), options)
}

fn read(text: &str) -> Result<Records, ReadError> {
    read_with(text, &ReadOptions::default())
}

#[track_caller]
fn first_error(text: &str) -> Diagnostic {
    read(text).expect_err(text).diagnostics()[0].clone()
}

/// `file:line: text` for the message and for each note. The file's folder is left out.
fn outline(diagnostic: &Diagnostic) -> Vec<String> {
    let parts = [(diagnostic.location().unwrap(), diagnostic.message())].into_iter().chain(diagnostic.notes());
    let lines = parts.map(|(location, text)| {
        let (file, line, _) = location.position().unwrap();
        format!("{}:{line}: {text}", file.to_string().rsplit(['/', '\\']).next().unwrap())
    });
    lines.collect()
}
