//! Reports with source lines, drawn by ariadne.
//!
//! ariadne indexes all of a source and draws whole lines, so it gets one excerpt per place instead.

use std::fmt::Display;

use ariadne::{Cache, Color, Config, Label, ReportKind};
use ir_core::{Diagnostic, Severity};

use super::excerpt::Excerpt;
use super::{Report, printable, short_line};
use crate::Source;

struct Excerpts(Vec<(String, ariadne::Source)>);

impl Cache<usize> for Excerpts {
    type Storage = String;

    fn fetch(&mut self, &number: &usize) -> Result<&ariadne::Source, impl std::fmt::Debug> {
        self.0.get(number).map(|entry| &entry.1).ok_or(number)
    }

    fn display<'a>(&self, &number: &'a usize) -> Option<impl Display + 'a> {
        self.0.get(number).map(|entry| format!("{}{TITLE_END}", entry.0))
    }
}

/// ariadne appends a line and column of its own to a title, and counts the column within the
/// excerpt. What follows this mark is cut out again; no cleaned text holds it.
const TITLE_END: char = '\0';

pub(super) fn render(diagnostic: &Diagnostic, sources: &[Source<'_>], style: &Report) -> Option<String> {
    let color = style.color;
    let excerpt = |location| sources.iter().find_map(|source| Excerpt::new(source, location, style.token_length));
    let main = excerpt(diagnostic.location()?)?;
    // ariadne numbers lines by counting them, so an excerpt follows as many empty ones as precede it.
    let span = |excerpt: &Excerpt| {
        excerpt.line as usize - 1 + excerpt.marked.start..excerpt.line as usize - 1 + excerpt.marked.end
    };
    let (name, tint) = match diagnostic.severity() {
        Severity::Error => ("error", Color::Red),
        Severity::Warning => ("warning", Color::Yellow),
        _ => ("remark", Color::Cyan),
    };
    let kind = ReportKind::Custom(name, tint);
    let mut report = ariadne::Report::build(kind, (0, span(&main)))
        .with_config(Config::default().with_color(color))
        .with_message(printable(diagnostic.message()));
    let mut excerpts = Excerpts(Vec::new());
    let mut shown: Vec<(String, u32, String)> = Vec::new();
    let mut label = |excerpt: Excerpt, message: &str, tint: Color| {
        let marked = span(&excerpt);
        let key = (excerpt.file, excerpt.line, excerpt.text);
        let number = shown.iter().position(|known| *known == key).unwrap_or(shown.len());
        if number == shown.len() {
            let lines = ariadne::Source::from("\n".repeat(excerpt.line as usize - 1) + &key.2);
            excerpts.0.push((excerpt.title, lines));
            shown.push(key);
        }
        Label::new((number, marked)).with_message(printable(message)).with_color(tint).with_order(number as i32)
    };
    report.add_label(label(main, "here", tint));
    for (location, note) in diagnostic.notes() {
        match excerpt(location) {
            Some(excerpt) => report.add_label(label(excerpt, note, Color::Blue)),
            None => report.add_note(short_line(Some(location), "see", note).trim_end()),
        }
    }
    if let Some(help) = diagnostic.help() {
        report.add_help(printable(help));
    }
    let mut bytes = Vec::new();
    report.finish().write(excerpts, &mut bytes).ok()?;
    let mut text = String::from_utf8(bytes).ok()?;
    // ariadne colours the name of a custom kind whatever it is told.
    if !color {
        text.replace_range(..text.find(' ')?, &format!("{name}:"));
    }
    let mut parts = text.split(TITLE_END);
    let head = parts.next()?.to_owned();
    Some(parts.fold(head, |text, part| text + part.trim_start_matches(|c: char| c == ':' || c.is_ascii_digit())))
}
