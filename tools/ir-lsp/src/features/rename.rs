//! Renaming, which never changes what a name stands for. The new text is read again to make sure of that.

use std::collections::HashMap;
use std::ops::Range;

use ir_opt::ir::{Attr, Name, Traits};
use ir_opt::parser::{NameKind, NameSpan, TokenKind, tokenize};
use lsp_server::{ErrorCode, ResponseError};
use lsp_types::{Position, PrepareRenameResponse, RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit};
use rustc_hash::FxHashSet;

use super::{Answer, failure};
use crate::document::{Document, Part, Target};

/// For each kind of name that can be renamed: its sign, its token, and what it is called.
const KINDS: [(NameKind, char, TokenKind, &str); 5] = [
    (NameKind::Value, '%', TokenKind::PercentIdentifier, "a value"),
    (NameKind::Block, '^', TokenKind::CaretIdentifier, "a block"),
    (NameKind::Symbol, '@', TokenKind::AtIdentifier, "a symbol"),
    (NameKind::AttrAlias, '#', TokenKind::HashIdentifier, "an alias of an attribute"),
    (NameKind::TypeAlias, '!', TokenKind::ExclamationIdentifier, "an alias of a type"),
];

fn refusal(message: impl Into<String>) -> ResponseError {
    failure(ErrorCode::RequestFailed, message)
}

/// The definition of the name at `position`.
fn definition_at(document: &Document, position: Position) -> Answer<Target<'_>> {
    let target = document.target(position).filter(|target| target.name.kind() != NameKind::Op);
    let Target { part, name, .. } = target.ok_or_else(|| refusal("there is no value, block, symbol or alias here"))?;
    let index = name.definition().ok_or_else(|| refusal(format!("`{}` is not defined here", part.spelling(name))))?;
    Ok(Target { part, index, name: &part.analysis.names()[index] })
}

pub fn prepare(document: &Document, params: TextDocumentPositionParams) -> Answer<Option<PrepareRenameResponse>> {
    let Some(target) = document.target(params.position) else { return Ok(None) };
    definition_at(document, params.position)?;
    Ok(Some(PrepareRenameResponse::Range(document.range(target.part, target.name.range()))))
}

pub fn rename(document: &Document, params: RenameParams) -> Answer<Option<WorkspaceEdit>> {
    let target = definition_at(document, params.text_document_position.position)?;
    let part = target.part;
    let new = NewName::read(target.name.kind(), &params.new_name)?;
    if *new.identifier == *target.name.identifier(&part.text) {
        return Ok(Some(WorkspaceEdit::new(HashMap::new())));
    }
    let renames_namesakes = target.name.kind() == NameKind::Symbol && is_symbol_in_doubt(target);
    let names: Vec<&NameSpan> = if renames_namesakes {
        namesakes(target).collect()
    } else {
        target.occurrences().map(|found| found.name).collect()
    };
    let line = |offset: usize| document.text.line_of(part.base + offset) + 1;
    if let Some(other) = clash(target, &new, renames_namesakes) {
        return Err(refusal(format!("`{}` is taken, in line {}", new.spelling, line(other.range().start))));
    }
    if let Some(word) = mention_as_text(target) {
        let old = part.spelling(target.name);
        let place = format!("`{}` in line {}", &part.text[word.clone()], line(word.start));
        return Err(refusal(format!("{place} may stand for `{old}`, as the op's dialect is not known")));
    }
    let edits: Vec<(Range<usize>, &str)> =
        names.iter().map(|name| (name.range(), new.spelling_for(part, name))).collect();
    if !keeps_meaning(document, part, &edits) {
        return Err(refusal(format!("with `{}`, some name would stand for something else", new.spelling)));
    }
    let edits = edits.into_iter().map(|(range, text)| TextEdit::new(document.range(part, range), text.into()));
    Ok(Some(WorkspaceEdit::new(HashMap::from([(document.uri.clone(), edits.collect())]))))
}

struct NewName {
    identifier: Vec<u8>,
    /// With its sign.
    spelling: String,
    /// For a `sym_name`.
    as_string: String,
}

impl NewName {
    /// The user may leave out the sign, and the quotes that a symbol needs.
    fn read(kind: NameKind, typed: &str) -> Answer<Self> {
        let &(_, sign, token, noun) =
            KINDS.iter().find(|row| row.0 == kind).ok_or_else(|| refusal("this cannot be renamed"))?;
        let bare = typed.trim().strip_prefix(sign).unwrap_or(typed.trim());
        let invalid = || refusal(format!("`{typed}` is no name for {noun}"));
        if bare.is_empty() || bare.starts_with(KINDS.map(|row| row.1)) {
            return Err(invalid());
        }
        if kind == NameKind::Symbol {
            let name = if bare.starts_with('"') {
                let literal = ir_opt::parser::parse_attr(&ir_opt::Context::new(), bare).map_err(|_| invalid())?;
                Name::from_attr(literal).filter(|name| !name.as_bytes().is_empty()).ok_or_else(invalid)?
            } else {
                Name::new(bare)
            };
            let spelling = Attr::symbol_ref(name).to_string();
            return Ok(Self { identifier: name.as_bytes().into(), spelling, as_string: Attr::from(name).to_string() });
        }
        let spelling = format!("{sign}{bare}");
        let is_token =
            tokenize(&spelling).next().is_some_and(|first| first.kind == token && first.range().end == spelling.len());
        let is_of_dialect = matches!(kind, NameKind::AttrAlias | NameKind::TypeAlias) && bare.contains('.');
        if !is_token || is_of_dialect {
            return Err(invalid());
        }
        Ok(Self { identifier: bare.into(), spelling, as_string: String::new() })
    }

    fn spelling_for(&self, part: &Part, old: &NameSpan) -> &str {
        if part.spelling(old).starts_with('"') { &self.as_string } else { &self.spelling }
    }
}

/// The names of the same kind and spelling, whatever they stand for.
fn namesakes(target: Target<'_>) -> impl Iterator<Item = &NameSpan> {
    let Target { part, name, .. } = target;
    let identifier = name.identifier(&part.text);
    let is_same = move |other: &&NameSpan| other.kind() == name.kind() && other.identifier(&part.text) == identifier;
    part.analysis.names().iter().filter(is_same)
}

/// Whether it is a guess which symbols of this name are meant where. Then all of them are renamed, which is right
/// by any rules.
fn is_symbol_in_doubt(target: Target<'_>) -> bool {
    let part = target.part;
    let known = |index: usize| part.analysis.statements()[index].known_op();
    let is_certain = |name: &NameSpan| {
        let is_own_name = name.definition().is_some_and(|index| part.analysis.names()[index].range() == name.range());
        let is_table = known(name.statement()).is_some_and(|op| op.def().has(Traits::SYMBOL_TABLE));
        name.definition().is_some()
            && (is_own_name || !is_table)
            && part.ancestors(Some(name.statement())).all(|index| known(index).is_some())
    };
    !namesakes(target).all(is_certain)
}

/// A name that is spelled like `new`, and would be in the way.
fn clash<'a>(target: Target<'a>, new: &NewName, renames_namesakes: bool) -> Option<&'a NameSpan> {
    let Target { part, name, .. } = target;
    let is_in_the_way = |index: usize, other: &NameSpan| match name.kind() {
        NameKind::Symbol if renames_namesakes => true,
        _ if other.definition() != Some(index) => false,
        NameKind::Symbol => part.statement_of(other).parent() == part.statement_of(name).parent(),
        NameKind::Block => other.scope() == name.scope(),
        NameKind::Value => other.scope().start <= name.scope().end && name.scope().start <= other.scope().end,
        _ => true,
    };
    let mut all = part.analysis.names().iter().enumerate();
    let found = all.find(|&(index, other)| {
        other.kind() == name.kind() && *other.identifier(&part.text) == *new.identifier && is_in_the_way(index, other)
    });
    found.map(|(_, other)| other)
}

/// Where an unknown op may use the name without its sign: a symbol in a string, or a parameter of an unknown symbol
/// as a word or string in an op that refers to that symbol, as instances of hardware modules do with ports.
fn mention_as_text(target: Target<'_>) -> Option<Range<usize>> {
    let Target { part, name, .. } = target;
    let names = part.analysis.names();
    let users: Option<FxHashSet<usize>> = match name.kind() {
        NameKind::Symbol => None,
        NameKind::Value if part.statement_of(name).known_op().is_none() => {
            let is_owner = |other: &NameSpan| other.kind() == NameKind::Symbol && other.statement() == name.statement();
            let (owner, _) = part.definitions().find(|(_, other)| is_owner(other))?;
            let uses = names.iter().filter(|other| other.definition() == Some(owner) && !is_owner(other));
            Some(uses.map(NameSpan::statement).collect())
        }
        _ => return None,
    };
    let identifier = name.identifier(&part.text);
    let tokens = part.analysis.tokens();
    let found = tokens.iter().enumerate().find(|&(at, token)| {
        let written = &part.text[token.range()];
        let is_location = at >= 2 && tokens[at - 2].kind == TokenKind::KwLoc;
        let is_name = || names.binary_search_by_key(&token.range().start, |name| name.range().start).is_ok();
        let is_in_user = |statement: usize| {
            let is_unknown = part.analysis.statements()[statement].known_op().is_none();
            is_unknown && users.as_ref().is_none_or(|users| users.contains(&statement))
        };
        *written.trim_matches('"').as_bytes() == *identifier
            && (token.kind == TokenKind::String || users.is_some())
            && !is_location
            && !is_name()
            && part.statement_at(token.range().start).is_some_and(is_in_user)
    });
    found.map(|(_, token)| token.range())
}

/// Whether after the `edits` there are the same tokens, each name has the same definition, and no error is new.
fn keeps_meaning(document: &Document, part: &Part, edits: &[(Range<usize>, &str)]) -> bool {
    let text = part.text_with(edits.iter().cloned());
    let before = &part.analysis;
    let after = part.analyze_instead(&document.context, &text);
    let binding = |name: &NameSpan| (name.kind(), name.definition());
    before.tokens().iter().map(|token| token.kind).eq(after.tokens().iter().map(|token| token.kind))
        && before.names().iter().map(binding).eq(after.names().iter().map(binding))
        && after.diagnostics().len() <= before.diagnostics().len()
}
