//! The lines that the printer writes for a program. Some ops have a spacing of their own, such as `[0:4]` or
//! `[b, f]x[i, o]->[b, f]`, so formatting leaves a line alone that looks like one of these.

use ir_opt::Ir;
use rustc_hash::FxHashSet;

pub struct PrintedLines(FxHashSet<String>);

impl PrintedLines {
    pub fn of(ir: &Ir) -> Self {
        Self(ir_opt::print(ir).lines().map(shape).collect())
    }

    /// Whether the first line of `text` is among them.
    pub fn has_first_of(&self, text: &str) -> bool {
        self.0.contains(&shape(text.lines().next().unwrap_or_default()))
    }
}

/// A line without what the printer chooses anew or leaves out: names, a location and a comment.
fn shape(line: &str) -> String {
    let end = [" loc(", "//"].iter().filter_map(|opener| line.find(opener)).min().unwrap_or(line.len());
    let mut shape = String::new();
    let mut is_in_name = false;
    for character in line[..end].trim().chars() {
        is_in_name &= character.is_ascii_alphanumeric() || "$._".contains(character);
        if !is_in_name {
            shape.push(character);
            is_in_name = "%^#!".contains(character);
        }
    }
    shape
}
