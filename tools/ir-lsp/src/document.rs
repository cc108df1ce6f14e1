//! One version of a document, as it has been read.

use std::ops::Range;
use std::sync::Arc;

use ir_opt::Context;
use ir_opt::ir::Location;
use ir_opt::parser::frontend::Token;
use ir_opt::parser::{Analysis, NameKind, NameSpan, ParseOptions, Source, Statement, TokenKind, analyze};
use lsp_types::{Position, Uri};
use rustc_hash::FxHashMap;

use crate::capabilities::Client;
use crate::text::Text;

/// What the parser calls every document.
const NAME: &str = "<document>";
const MARKER: &str = "// -----";
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// For each part. More are rarely independent, and each may search the file for a similar name.
const MOST_ERRORS: usize = 100;

pub struct Document {
    pub uri: Uri,
    pub text: Arc<Text>,
    pub client: Client,
    pub context: Context,
    /// There is at least one.
    pub parts: Vec<Part>,
}

/// A program of its own: a case of a test, a dump of a log, or the whole file.
pub struct Part {
    /// Where it starts in the document. The offsets of the analysis count from here.
    pub base: usize,
    pub text: String,
    is_dump: bool,
    pub analysis: Arc<Analysis>,
}

/// A name in a part.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub part: &'a Part,
    pub index: usize,
    pub name: &'a NameSpan,
}

/// `text` with `\n` for each `\r` that ends a line by itself. The parser then counts lines as the editor does.
fn with_line_feeds(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for at in memchr::memchr_iter(b'\r', text.as_bytes()).filter(|&at| !text[at..].starts_with("\r\n")) {
        bytes[at] = b'\n';
    }
    String::from_utf8(bytes).expect("ASCII has replaced ASCII")
}

/// Each program in `whole`, with its offset and whether it is a dump.
fn programs<'a>(whole: &'a Source<'_>) -> Vec<(usize, Source<'a>, bool)> {
    let offset_of = |slice: &Source<'_>| slice.text().as_ptr().addr() - whole.text().as_ptr().addr();
    let dumps = whole.dumps();
    if !dumps.is_empty() {
        return dumps.into_iter().map(|(heading, dump)| (offset_of(&dump), dump, !heading.is_empty())).collect();
    }
    let mut cases = Vec::new();
    let mut start = 0;
    for case in whole.split(MARKER) {
        // A title after the marker comes with a `//` before it.
        let offset = if whole.text()[start..].starts_with(case.text()) { start } else { start - "//".len() };
        start = offset + case.text().len() + MARKER.len();
        cases.push((offset, case, false));
    }
    cases
}

impl Document {
    /// The parts that an `earlier` version has too are not read again. It must have had the same `context`.
    pub fn read(uri: Uri, text: Arc<Text>, client: Client, context: Context, earlier: Vec<Part>) -> Self {
        let content = text.as_str().trim_start_matches(BYTE_ORDER_MARK);
        let skipped = text.as_str().len() - content.len();
        let whole = Source::new(NAME, with_line_feeds(content));
        let programs = programs(&whole);
        let known: FxHashMap<_, _> = earlier.iter().map(|part| ((&*part.text, part.is_dump), &part.analysis)).collect();
        let kept: Vec<Option<Arc<Analysis>>> = programs
            .iter()
            .map(|(_, source, is_dump)| known.get(&(source.text(), *is_dump)).copied().cloned())
            .collect();
        // The others make room for their successors.
        drop(earlier);
        let read = |((offset, source, is_dump), kept): ((usize, Source<'_>, bool), Option<Arc<Analysis>>)| Part {
            base: skipped + offset,
            text: source.text().into(),
            is_dump,
            analysis: kept.unwrap_or_else(|| Arc::new(analyze_text(&context, source.text(), is_dump))),
        };
        let parts = programs.into_iter().zip(kept).map(read).collect();
        Self { uri, text, client, context, parts }
    }

    /// The part at `position`, and the offset in it.
    pub fn place(&self, position: Position) -> Option<(&Part, usize)> {
        let offset = self.text.offset(position);
        let part = self.parts[..self.parts.partition_point(|part| part.base <= offset)].last()?;
        Some((part, offset - part.base)).filter(|&(_, offset)| offset <= part.text.len())
    }

    /// The name that `position` is in, or else at the end of.
    pub fn target(&self, position: Position) -> Option<Target<'_>> {
        let (part, offset) = self.place(position)?;
        let names = part.analysis.names();
        let index = names.partition_point(|name| name.range().start <= offset).checked_sub(1)?;
        let name = &names[index];
        Some(Target { part, index, name }).filter(|_| offset <= part.with_result_number(name).end)
    }

    /// The protocol's range for some bytes of `part`.
    pub fn range(&self, part: &Part, bytes: Range<usize>) -> lsp_types::Range {
        self.text.range(part.base + bytes.start..part.base + bytes.end)
    }

    pub fn location(&self, part: &Part, bytes: Range<usize>) -> lsp_types::Location {
        lsp_types::Location::new(self.uri.clone(), self.range(part, bytes))
    }

    /// The offset in `part` of a place that the parser has named, if it is in this document.
    pub fn offset_of(&self, part: &Part, location: Location) -> Option<usize> {
        let (_, line, column) = location.position().filter(|(file, ..)| *file == NAME)?;
        let line = self.text.line_of(part.base) + line.saturating_sub(1) as usize;
        let line_start = self.text.line(line).start.saturating_sub(part.base);
        Some(part.text.floor_char_boundary(line_start + column.saturating_sub(1) as usize))
    }
}

/// Lines count from the start of `text`, so the result holds wherever that stands.
fn analyze_text(context: &Context, text: &str, is_dump: bool) -> Analysis {
    let options = ParseOptions::default().with_excerpt(is_dump).with_max_errors(MOST_ERRORS);
    analyze(context, &Source::new(NAME, text), &options)
}

impl Part {
    /// Its lines count from its own start.
    pub fn source(&self) -> Source<'_> {
        Source::new(NAME, &self.text)
    }

    /// Its text with some ranges replaced, which must be in order.
    pub fn text_with<'a>(&self, edits: impl IntoIterator<Item = (Range<usize>, &'a str)>) -> String {
        let mut text = String::with_capacity(self.text.len());
        let mut copied = 0;
        for (range, new) in edits {
            text.extend([&self.text[copied..range.start], new]);
            copied = range.end;
        }
        text + &self.text[copied..]
    }

    /// What it would be with another `text`.
    pub fn analyze_instead(&self, context: &Context, text: &str) -> Analysis {
        analyze_text(context, text, self.is_dump)
    }

    pub fn spelling(&self, name: &NameSpan) -> &str {
        &self.text[name.range()]
    }

    pub fn statement_of(&self, name: &NameSpan) -> &Statement {
        &self.analysis.statements()[name.statement()]
    }

    /// The statement `index`, and those around it.
    pub fn ancestors(&self, index: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(index, |&inner| self.analysis.statements()[inner].parent())
    }

    /// The names that are definitions, with their places among all.
    pub fn definitions(&self) -> impl DoubleEndedIterator<Item = (usize, &NameSpan)> {
        self.analysis.names().iter().enumerate().filter(|&(index, name)| name.definition() == Some(index))
    }

    /// The name of the op of the statement `index`.
    pub fn op_name(&self, index: usize) -> Option<&NameSpan> {
        let start = self.analysis.statements()[index].range().start;
        let names = self.analysis.names();
        let own = &names[names.partition_point(|name| name.range().start < start)..];
        own.iter().take_while(|name| name.statement() == index).find(|name| name.kind() == NameKind::Op)
    }

    /// The innermost statement that has the byte at `offset`.
    pub fn statement_at(&self, offset: usize) -> Option<usize> {
        let statements = self.analysis.statements();
        let last = statements.partition_point(|statement| statement.range().start <= offset).checked_sub(1);
        self.ancestors(last).find(|&index| offset < statements[index].range().end)
    }

    /// The tokens that end by `offset`, and the others.
    pub fn tokens_around(&self, offset: usize) -> (&[Token<TokenKind>], &[Token<TokenKind>]) {
        let tokens = self.analysis.tokens();
        tokens.split_at(tokens.partition_point(|token| token.range().end <= offset))
    }

    /// The range of `name`, with the `#1` that picks a result.
    pub fn with_result_number(&self, name: &NameSpan) -> Range<usize> {
        let Range { start, end } = name.range();
        let number = self.text[end..].strip_prefix('#').filter(|_| name.kind() == NameKind::Value);
        let digits = number.map_or(0, |number| number.bytes().take_while(u8::is_ascii_digit).count());
        start..if digits == 0 { end } else { end + 1 + digits }
    }

    /// The comments, each without its line end.
    pub fn comments(&self) -> Vec<Range<usize>> {
        let mut comments = Vec::new();
        let mut gap_start = 0;
        let end = self.text.len();
        for token in self.analysis.tokens().iter().map(Token::range).chain(std::iter::once(end..end)) {
            while let Some(blanks) = self.text[gap_start..token.start].find('/') {
                let comment = &self.text[gap_start + blanks..token.start];
                let length = comment.find(['\n', '\r']).unwrap_or(comment.len());
                comments.push(gap_start + blanks..gap_start + blanks + length);
                gap_start += blanks + length;
            }
            gap_start = token.end;
        }
        comments
    }
}

impl<'a> Target<'a> {
    pub fn definition(self) -> Option<&'a NameSpan> {
        Some(&self.part.analysis.names()[self.name.definition()?])
    }

    /// All names that stand for the same thing. Those that nothing defines go by their spelling.
    pub fn occurrences(self) -> impl Iterator<Item = Target<'a>> {
        let Target { part, name, .. } = self;
        let identifier = name.identifier(&part.text);
        let is_same = move |other: &Target<'_>| {
            other.name.kind() == name.kind()
                && other.name.definition() == name.definition()
                && (name.definition().is_some() || other.name.identifier(&part.text) == identifier)
        };
        part.analysis.names().iter().enumerate().map(move |(index, name)| Target { part, index, name }).filter(is_same)
    }

    pub fn is_definition(self) -> bool {
        self.name.definition() == Some(self.index)
    }
}
