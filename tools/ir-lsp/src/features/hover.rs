//! What there is to say about a name.

use ir_opt::ir::{Arity, Definition, OpName, Type, Value, counted};
use ir_opt::parser::{NameKind, NameSpan, StatementKind, TokenKind as T};
use lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};

use super::{Answer, clip};
use crate::document::{Document, Part, Target};

const LONGEST_LINE: usize = 400;
const LONGEST_CODE: usize = 2000;

enum Paragraph {
    /// Our own words, in Markdown.
    Prose(String),
    /// Text of the user's, or of a definition, which must not be taken for markup.
    Plain(String),
    Code(String),
}

pub fn hover(document: &Document, params: HoverParams) -> Answer<Option<Hover>> {
    let Some(target) = document.target(params.text_document_position_params.position) else { return Ok(None) };
    let Target { part, name, .. } = target;
    let paragraphs = match (name.kind(), target.definition()) {
        (NameKind::Op, _) => op(part.spelling(name).trim_matches('"'), part.statement_of(name).known_op()),
        (_, None) => return Ok(None),
        (NameKind::Value, Some(definition)) => value(document, target, definition),
        (NameKind::AttrAlias | NameKind::TypeAlias, Some(definition)) => {
            vec![Paragraph::Code(part.text[part.statement_of(definition).range()].into())]
        }
        (_, Some(definition)) => {
            let uses = counted(target.occurrences().count() - 1, "use");
            let line = line_number(document, part, definition);
            vec![Paragraph::Code(line_with(part, definition)), Paragraph::Prose(format!("Line {line}, with {uses}."))]
        }
    };
    let is_markdown = document.client.shows_markdown;
    let rendered: Vec<String> = paragraphs.into_iter().map(|paragraph| paragraph.render(is_markdown)).collect();
    let kind = if is_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    let contents = HoverContents::Markup(MarkupContent { kind, value: rendered.join("\n\n") });
    Ok(Some(Hover { contents, range: Some(document.range(part, part.with_result_number(name))) }))
}

impl Paragraph {
    fn render(self, is_markdown: bool) -> String {
        match self {
            Self::Prose(text) => text,
            Self::Plain(text) | Self::Code(text) if !is_markdown => clip(&text, LONGEST_CODE),
            Self::Plain(text) => escape(&text),
            Self::Code(text) => {
                let text = clip(&text, LONGEST_CODE);
                let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
                let fence = "`".repeat(longest_run.max(2) + 1);
                format!("{fence}mlir\n{text}\n{fence}")
            }
        }
    }
}

/// Markdown for `text`, of which only what stands between backticks is markup.
fn escape(text: &str) -> String {
    let is_balanced = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    let mut escaped = String::new();
    let mut is_code = false;
    for character in text.chars() {
        if character == '`' && is_balanced {
            is_code = !is_code;
        } else if !is_code && "\\`*_[]<>&~|".contains(character) || character == '#' && escaped.is_empty() {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

fn line_number(document: &Document, part: &Part, name: &NameSpan) -> usize {
    document.text.line_of(part.base + name.range().start) + 1
}

/// The line that has `name`, as far as that is of its statement.
fn line_with(part: &Part, name: &NameSpan) -> String {
    let statement = part.statement_of(name).range();
    let above = part.text[statement.start..name.range().start].rfind('\n').map_or(0, |end| end + 1);
    let line = part.text[statement.start + above..statement.end].lines().next().unwrap_or_default();
    clip(line.trim_start(), LONGEST_LINE)
}

/// The type after `%name:` in a list of arguments. That of a carried or faulty op is only text.
fn written_type<'a>(part: &'a Part, definition: &NameSpan) -> Option<&'a str> {
    let [colon, rest @ ..] = part.tokens_around(definition.range().end).1 else { return None };
    if colon.kind != T::Colon || rest.first()?.kind == T::Integer {
        return None;
    }
    let mut depth = 0usize;
    let length = rest.iter().position(|token| {
        let is_end =
            depth == 0 && matches!(token.kind, T::Comma | T::RParen | T::RSquare | T::LBrace | T::Equal | T::KwLoc);
        match token.kind {
            T::Less | T::LParen | T::LSquare => depth += 1,
            T::Greater | T::RParen | T::RSquare => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_end
    })?;
    Some(&part.text[rest[0].range().start..rest[..length].last()?.range().end])
}

fn value(document: &Document, target: Target<'_>, definition: &NameSpan) -> Vec<Paragraph> {
    let part = target.part;
    let ir = part.analysis.ir();
    let written = &part.text[part.with_result_number(target.name)];
    let value = target.name.value();
    let heading = match value.map(|value| value.ty(ir)).filter(|&ty| ty != Type::UNKNOWN) {
        Some(ty) => format!("{written}: {ty}"),
        None => written_type(part, definition).map_or(written.into(), |ty| format!("{written}: {ty}")),
    };
    let role = |value: Value| match value.definition(ir) {
        Definition::Result(..) => format!("Result #{}", value.index(ir)),
        _ => format!("Argument #{}", value.index(ir)),
    };
    let owner = match part.statement_of(definition).kind() {
        StatementKind::Label => "a block".into(),
        _ => part
            .op_name(definition.statement())
            .map_or("an op".into(), |op| format!("`{}`", part.spelling(op).trim_matches('"'))),
    };
    let role = value.map_or("A value".into(), role);
    let origin = format!("{role} of {owner}, in line {}:", line_number(document, part, definition));
    vec![Paragraph::Code(heading), Paragraph::Plain(origin), Paragraph::Code(line_with(part, definition))]
}

fn op(written: &str, known: Option<OpName>) -> Vec<Paragraph> {
    let Some(name) = known else {
        let carried = "No definition of this op is known, so it is carried as written.";
        return vec![Paragraph::Code(written.into()), Paragraph::Prose(carried.into())];
    };
    let def = name.def();
    let syntax = def.format_text().unwrap_or_default().split_whitespace();
    let mut paragraphs =
        vec![Paragraph::Code(std::iter::once(name.as_str()).chain(syntax).collect::<Vec<_>>().join(" "))];
    paragraphs.extend(Some(def.summary()).filter(|summary| !summary.is_empty()).map(Paragraph::Plain));
    let mut parts = Vec::new();
    for (noun, specs) in [("operand", def.operands()), ("result", def.results())] {
        parts.extend(specs.iter().map(|spec| part_line(noun, spec.name(), spec.arity(), spec.constraint().summary())));
    }
    for spec in def.properties() {
        let arity = if spec.is_optional() { Arity::Optional } else { Arity::One };
        parts.push(part_line("property", spec.name(), arity, spec.constraint().summary()));
    }
    for (noun, specs) in [("region", def.regions()), ("successor", def.successors())] {
        parts.extend(specs.iter().map(|spec| part_line(noun, spec.name(), spec.arity(), "")));
    }
    if !parts.is_empty() {
        paragraphs.push(Paragraph::Plain(parts.join("\n")));
    }
    paragraphs
}

fn part_line(noun: &str, name: &str, arity: Arity, constraint: &str) -> String {
    let count = match arity {
        Arity::One => "",
        Arity::Optional => " (optional)",
        _ => " (any number)",
    };
    let colon = if constraint.is_empty() { "" } else { ": " };
    format!("- {noun} `{name}`{count}{colon}{constraint}")
}
