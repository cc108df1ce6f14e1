//! Makes one text of a file and those that it includes, without what `#ifdef` leaves out.
//!
//! An `include` may stand between any two tokens, so it cannot be a statement of the grammar. In the
//! text that comes out, every comment and block of code is closed.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use ir_parse::Source;
use ir_parse::frontend::Lexicon;
use rustc_hash::{FxHashMap, FxHashSet};

use super::TokenKind;
use super::lexer::{block_comment_end, code_end, is_word_byte, is_word_start, line_end, run_end, string_end};
use super::values::unescape;
use crate::ReadOptions;
use crate::fault::{Fallible, Fault, fail};
use crate::limits::{MAX_INCLUDE_DEPTH, MAX_TEXT};
use crate::source_map::{Offset, Place, SourceMap};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Directive {
    Define,
    Ifdef,
    Ifndef,
    Else,
    Endif,
}

/// The directive at `at`, and where its name ends. Any other `#` pastes.
fn directive(bytes: &[u8], at: usize) -> Option<(Directive, usize)> {
    if bytes.get(at) != Some(&b'#') {
        return None;
    }
    let end = run_end(bytes, at + 1, is_word_byte);
    let directive = match &bytes[at + 1..end] {
        b"define" => Directive::Define,
        b"ifdef" => Directive::Ifdef,
        b"ifndef" => Directive::Ifndef,
        b"else" => Directive::Else,
        b"endif" => Directive::Endif,
        _ => return None,
    };
    matches!(bytes[end..], [] | [b' ' | b'\t' | b'\n' | b'\r', ..] | [b'/', b'/' | b'*', ..])
        .then_some((directive, end))
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn ends_with_include(code: &[u8]) -> bool {
    let before = code.trim_ascii_end().strip_suffix(b"include");
    before.is_some_and(|before| before.last().is_none_or(|&byte| !is_word_byte(byte) && byte != b'$'))
}

/// The reading of one file.
struct Cursor<'t> {
    text: &'t str,
    file: usize,
    visit: usize,
    at: usize,
    /// Where the text that is still to be copied starts.
    kept_from: usize,
    /// Each open `#ifdef`, and whether its `#else` has been seen.
    conditions: Vec<(usize, bool)>,
}

struct Preprocessor<'o> {
    folders: &'o [PathBuf],
    defines: FxHashSet<String>,
    files: Vec<Rc<Source<'static>>>,
    files_by_spelling: FxHashMap<String, usize>,
    /// Where a region of a file that is left out ends. Files behind guards are included many times.
    region_ends: FxHashMap<(usize, usize), usize>,
    map: SourceMap,
    out: String,
    /// The bytes that were looked at.
    scanned: usize,
    depth: usize,
}

/// Stands for a byte that is not UTF-8, which only a comment may have. Unicode keeps this code point out of all texts.
pub(super) const INVALID_BYTE: char = '\u{FDD0}';

fn with_marked_bytes(source: &Source<'_>) -> Source<'static> {
    let marked = source.with_invalid_bytes_as(|_| INVALID_BYTE.into());
    Source::new(source.name().to_owned(), marked.as_ref().unwrap_or(source).text().to_owned())
}

/// The expanded text of `source`. The map comes back after an error too.
pub(crate) fn preprocess(source: &Source<'_>, options: &ReadOptions) -> (SourceMap, Fallible<String>) {
    let mut preprocessor = Preprocessor {
        folders: &options.include_folders,
        defines: options.defines.iter().cloned().collect(),
        files: vec![Rc::new(with_marked_bytes(source))],
        files_by_spelling: FxHashMap::default(),
        region_ends: FxHashMap::default(),
        map: SourceMap::default(),
        out: String::new(),
        scanned: 0,
        depth: 0,
    };
    let outcome = preprocessor.expand(0, None);
    let Preprocessor { files, mut map, out, .. } = preprocessor;
    for file in files {
        map.add_file(Rc::unwrap_or_clone(file));
    }
    (map, outcome.map(|()| out))
}

impl Preprocessor<'_> {
    /// Starts a piece of the output that comes from `offset`. Errors get their places in this way too.
    fn mark(&mut self, cursor: &Cursor<'_>, offset: usize) -> Offset {
        let start = self.out.len() as Offset;
        self.map.add_piece(start, Place { visit: cursor.visit, offset });
        start
    }

    /// Copies what was read up to `end`.
    fn keep(&mut self, cursor: &Cursor<'_>, end: usize) -> Fallible {
        let start = self.mark(cursor, cursor.kept_from);
        if self.scanned.max(self.out.len() + end - cursor.kept_from) > MAX_TEXT {
            fail!(start => "with what it includes, this file has more than {MAX_TEXT} bytes");
        }
        self.out.extend([&cursor.text[cursor.kept_from..end], "\n"]);
        Ok(())
    }

    fn expand(&mut self, file: usize, included_at: Option<Place>) -> Fallible {
        /// What an `include` counts for, however little it adds.
        const VISIT_COST: usize = 1024;
        let source = Rc::clone(&self.files[file]);
        let text = source.text();
        let bytes = source.text().as_bytes();
        let visit = self.map.add_visit(file, included_at);
        let cursor = &mut Cursor { text, file, visit, at: 0, kept_from: 0, conditions: Vec::new() };
        // The end of a comment that nothing precedes on its line.
        let mut blank_until = 0;
        self.scanned += VISIT_COST;
        loop {
            let start = run_end(bytes, cursor.at, |byte| !matches!(byte, b'/' | b'"' | b'[' | b'#'));
            let code = &bytes[cursor.at..start];
            let starts_line = || {
                let end = bytes[..start].iter().rposition(|&byte| !is_blank(byte)).map_or(0, |last| last + 1);
                end == blank_until || matches!(bytes[end - 1], b'\n' | b'\r')
            };
            let from = std::mem::replace(&mut cursor.at, start + 1);
            match bytes[start..] {
                [] => break,
                [b'"' | b'/', ..] if ends_with_include(code) => {
                    self.include(cursor, from + code.trim_ascii_end().len() - "include".len())?;
                }
                [b'"', ..] => cursor.at = string_end(bytes, start).unwrap_or_else(|end| end),
                [b'/', b'/', ..] => cursor.at = line_end(bytes, start),
                [b'/', b'*', ..] => {
                    cursor.at = self.comment_end(cursor, start)?;
                    if starts_line() {
                        blank_until = cursor.at;
                    }
                }
                [b'[', b'{', ..] => match code_end(bytes, start) {
                    Some(end) => cursor.at = end,
                    None => fail!(self.mark(cursor, start) => "this block of code has no closing `}}]`"),
                },
                [b'#', ..] if starts_line() && directive(bytes, start).is_some() => {
                    self.keep(cursor, start)?;
                    self.obey(cursor, start)?;
                }
                _ => {}
            }
        }
        if let Some(&(start, _)) = cursor.conditions.last() {
            fail!(self.mark(cursor, start) => "this condition has no `#endif`");
        }
        self.keep(cursor, bytes.len())
    }

    fn comment_end(&mut self, cursor: &Cursor<'_>, start: usize) -> Fallible<usize> {
        match block_comment_end(cursor.text.as_bytes(), start) {
            Some(end) => Ok(end),
            None => fail!(self.mark(cursor, start) => "this comment has no closing `*/`"),
        }
    }

    /// Skips `/*` comments and the bytes that `is_space` accepts.
    fn skip_space(&mut self, cursor: &Cursor<'_>, mut at: usize, is_space: impl Fn(u8) -> bool) -> Fallible<usize> {
        let bytes = cursor.text.as_bytes();
        loop {
            at = run_end(bytes, at, &is_space);
            if !bytes[at..].starts_with(b"/*") {
                return Ok(at);
            }
            at = self.comment_end(cursor, at)?;
        }
    }

    /// Carries out the directive at `start`, and moves to the next text that is kept.
    fn obey(&mut self, cursor: &mut Cursor<'_>, mut start: usize) -> Fallible {
        let bytes = cursor.text.as_bytes();
        let mut was_kept = true;
        while let Some((directive, mut end)) = directive(bytes, start) {
            let spelling = &cursor.text[start..end];
            let is_kept = match directive {
                Directive::Define | Directive::Ifdef | Directive::Ifndef => {
                    let name_start = run_end(bytes, end, is_blank);
                    if !bytes.get(name_start).is_some_and(|&byte| is_word_start(byte)) {
                        fail!(self.mark(cursor, name_start) => "expected a name after `{spelling}`");
                    }
                    end = run_end(bytes, name_start, is_word_byte);
                    let name = &cursor.text[name_start..end];
                    if directive == Directive::Define {
                        self.defines.insert(name.to_owned());
                    } else {
                        cursor.conditions.push((start, false));
                    }
                    self.defines.contains(name) != (directive == Directive::Ifndef)
                }
                Directive::Else | Directive::Endif => match cursor.conditions.pop() {
                    None => fail!(self.mark(cursor, start) => "this `{spelling}` belongs to no `#ifdef` or `#ifndef`"),
                    Some(_) if directive == Directive::Endif => true,
                    Some((_, true)) => fail!(self.mark(cursor, start) => "this condition already has an `#else`"),
                    Some((opening, false)) => {
                        cursor.conditions.push((opening, true));
                        !was_kept
                    }
                },
            };
            end = self.skip_space(cursor, end, is_blank)?;
            if !matches!(bytes[end..], [] | [b'\n' | b'\r', ..] | [b'/', b'/', ..]) {
                fail!(self.mark(cursor, end) => "only a comment may follow `{spelling}` on its line");
            }
            self.scanned += end - start;
            (start, was_kept) = (if is_kept { end } else { self.region_end(cursor, end)? }, is_kept);
        }
        (cursor.at, cursor.kept_from) = (start, start);
        Ok(())
    }

    /// Where the `#else` or `#endif` that ends the region at `start` is, or the end of the file.
    fn region_end(&mut self, cursor: &Cursor<'_>, start: usize) -> Fallible<usize> {
        if let Some(&end) = self.region_ends.get(&(cursor.file, start)) {
            return Ok(end);
        }
        let bytes = cursor.text.as_bytes();
        let mut at = start;
        let mut depth = 0usize;
        while at < bytes.len() {
            at = self.skip_space(cursor, line_end(bytes, at), |byte| byte.is_ascii_whitespace())?;
            match directive(bytes, at).map(|found| found.0) {
                Some(Directive::Else | Directive::Endif) if depth == 0 => break,
                Some(Directive::Ifdef | Directive::Ifndef) => depth += 1,
                Some(Directive::Endif) => depth -= 1,
                _ => {}
            }
        }
        self.region_ends.insert((cursor.file, start), at);
        Ok(at)
    }

    /// Expands the `include` whose keyword is at `start`.
    fn include(&mut self, cursor: &mut Cursor<'_>, start: usize) -> Fallible {
        self.keep(cursor, start)?;
        let token = TokenKind::lex(cursor.text, start + "include".len());
        let place = Place { visit: cursor.visit, offset: token.start as usize };
        let at = self.mark(cursor, place.offset);
        if token.kind != TokenKind::StringLiteral {
            fail!(at => "expected the name of a file, in quotes");
        }
        if self.depth == MAX_INCLUDE_DEPTH {
            let fault = Fault::error(format!("includes nest more than {MAX_INCLUDE_DEPTH} deep")).or_at(at);
            return Err(fault.with_help("if files include each other, guard them with `#ifndef` and `#define`"));
        }
        let spelling = unescape(&cursor.text[token.range()], at)?;
        let file = self.load(&spelling).map_err(|fault| fault.or_at(at))?;
        self.scanned += token.end as usize - start;
        self.depth += 1;
        self.expand(file, Some(place))?;
        self.depth -= 1;
        (cursor.at, cursor.kept_from) = (token.end as usize, token.end as usize);
        Ok(())
    }

    fn load(&mut self, spelling: &str) -> Fallible<usize> {
        if let Some(&file) = self.files_by_spelling.get(spelling) {
            return Ok(file);
        }
        let folders = [Path::new("")].into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        // A device or a pipe might never end.
        let Some(path) = folders.map(|folder| folder.join(spelling)).find(|path| path.is_file()) else {
            let fault = Fault::error(format!("cannot find `{spelling}` in the current folder or an include folder"));
            return Err(fault.with_help("name the folder that this path starts in with `-I`"));
        };
        let name = path.display().to_string();
        let bytes = std::fs::read(&path).map_err(|error| Fault::error(format!("cannot read `{name}`: {error}")))?;
        self.files.push(Rc::new(with_marked_bytes(&Source::from_bytes(name, bytes)?)));
        self.files_by_spelling.insert(spelling.to_owned(), self.files.len() - 1);
        Ok(self.files.len() - 1)
    }
}
