//! Colours for every token, so that an editor needs no grammar.

use std::ops::Range;

use ir_opt::parser::frontend::Token;
use ir_opt::parser::{NameKind, NameSpan, TokenKind as T};
use lsp_types::{
    Position, SemanticToken, SemanticTokens, SemanticTokensParams, SemanticTokensRangeParams,
    SemanticTokensRangeResult, SemanticTokensResult,
};
use serde_json::{Value, json};

use super::Answer;
use crate::document::{Document, Part};

macro_rules! classes {
    ($($class:ident = $name:literal,)*) => {
        #[derive(Clone, Copy)]
        enum Class { $($class),* }

        pub fn legend() -> Value {
            json!({"tokenTypes": [$($name),*], "tokenModifiers": ["definition"]})
        }
    };
}

classes! {
    Value = "variable",
    Argument = "parameter",
    Block = "label",
    Symbol = "function",
    Attribute = "macro",
    Type = "type",
    Op = "keyword",
    Key = "property",
    Word = "enumMember",
    String = "string",
    Number = "number",
    Comment = "comment",
}

const TYPE_KEYWORDS: [T; 7] = [T::KwComplex, T::KwIndex, T::KwMemref, T::KwNone, T::KwTensor, T::KwTuple, T::KwVector];

/// Bytes of the document, within one line.
struct Colour {
    range: Range<usize>,
    class: Class,
    is_definition: bool,
}

pub fn full(document: &Document, _: SemanticTokensParams) -> Answer<Option<SemanticTokensResult>> {
    Ok(Some(encode(document, 0..document.text.as_str().len()).into()))
}

pub fn in_range(document: &Document, params: SemanticTokensRangeParams) -> Answer<Option<SemanticTokensRangeResult>> {
    Ok(Some(encode(document, document.text.offsets(params.range)).into()))
}

fn encode(document: &Document, wanted: Range<usize>) -> SemanticTokens {
    let mut data = Vec::new();
    let mut previous = Position::default();
    for Colour { range, class, is_definition } in colours(document) {
        if range.end <= wanted.start || wanted.end <= range.start {
            continue;
        }
        let lsp_types::Range { start, end } = document.text.range(range);
        // Only a string can hold a `\r`, at which the editor ends the line.
        if start.line != end.line {
            continue;
        }
        data.push(SemanticToken {
            delta_line: start.line - previous.line,
            delta_start: start.character - if start.line == previous.line { previous.character } else { 0 },
            length: end.character - start.character,
            token_type: class as u32,
            token_modifiers_bitset: is_definition.into(),
        });
        previous = start;
    }
    SemanticTokens { result_id: None, data }
}

/// In the order of the text.
fn colours(document: &Document) -> Vec<Colour> {
    let text = document.text.as_str();
    let mut colours = Vec::new();
    let mut searched = 0;
    // The gaps between tokens span the markers between parts too.
    let mut add_comments_before = |colours: &mut Vec<Colour>, token: &Range<usize>| {
        while let Some(blanks) = text[searched..token.start].find("//") {
            let start = searched + blanks;
            searched = text[start..token.start].find(['\n', '\r']).map_or(token.start, |length| start + length);
            colours.push(Colour { range: start..searched, class: Class::Comment, is_definition: false });
        }
        searched = token.end;
    };
    for part in &document.parts {
        let tokens = part.analysis.tokens();
        let mut names = part.analysis.names().iter().enumerate().peekable();
        for (at, token) in tokens.iter().enumerate() {
            let range = part.base + token.range().start..part.base + token.range().end;
            add_comments_before(&mut colours, &range);
            let (class, is_definition) = match names.next_if(|(_, name)| name.range().start == token.range().start) {
                Some((index, name)) => (Some(class_of_name(part, name)), name.definition() == Some(index)),
                None => (class_of_token(part, tokens, at), false),
            };
            colours.extend(class.map(|class| Colour { range, class, is_definition }));
        }
    }
    add_comments_before(&mut colours, &(text.len()..text.len()));
    colours
}

fn class_of_name(part: &Part, name: &NameSpan) -> Class {
    match name.kind() {
        NameKind::Value if name.value().is_some_and(|value| value.op(part.analysis.ir()).is_none()) => Class::Argument,
        NameKind::Value => Class::Value,
        NameKind::Block => Class::Block,
        NameKind::Symbol => Class::Symbol,
        NameKind::AttrAlias => Class::Attribute,
        NameKind::TypeAlias => Class::Type,
        _ => Class::Op,
    }
}

fn class_of_token(part: &Part, tokens: &[Token<T>], at: usize) -> Option<Class> {
    let token = tokens[at];
    let written = &part.text[token.range()];
    let glued_to = tokens[..at].last().filter(|before| before.end == token.start).map(|before| before.kind);
    Some(match token.kind {
        T::String => Class::String,
        T::Integer | T::FloatLiteral | T::KwTrue | T::KwFalse => Class::Number,
        T::HashIdentifier if glued_to == Some(T::PercentIdentifier) => Class::Number,
        T::HashIdentifier => Class::Attribute,
        T::ExclamationIdentifier | T::IntType => Class::Type,
        _ if !written.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') => return None,
        _ if tokens.get(at + 1).is_some_and(|next| next.kind == T::Equal) => Class::Key,
        // The rest of a shape, such as `x4xf32`.
        T::BareIdentifier if matches!(glued_to, Some(T::Integer | T::Question | T::Star | T::RSquare)) => Class::Type,
        T::BareIdentifier => Class::Word,
        // Of the keywords, those of the float types have digits.
        kind if TYPE_KEYWORDS.contains(&kind) || written.contains(|next: char| next.is_ascii_digit()) => Class::Type,
        _ => Class::Word,
    })
}
