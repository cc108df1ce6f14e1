//! `--diff`

mod command;
mod mutations;
mod shown;
#[path = "../support/mod.rs"]
mod support;

use ir_diff::DiffOptions;
use ir_opt::Ir;
use ir_opt::parser::{ParseOptions, Source};

fn read(text: &str) -> Ir {
    let options = ParseOptions::default().with_names_kept(true);
    ir_opt::parser::parse(&support::lenient(), &Source::new("test.mlir", text), &options).unwrap()
}

/// The `-` and `+` lines without their indentation, or `None` for the same IR.
fn changed_lines(old: Ir, new: Ir, options: &DiffOptions) -> Option<Vec<String>> {
    let hunks = ir_diff::diff(old, new, options)?;
    let changed = hunks.lines().filter(|line| line.starts_with(['-', '+']));
    Some(changed.map(|line| format!("{} {}", &line[..1], line[1..].trim_start())).collect())
}

fn changes(old: &str, new: &str) -> Option<Vec<String>> {
    changed_lines(read(old), read(new), &DiffOptions::default())
}
