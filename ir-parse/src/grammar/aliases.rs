//! Aliases: their definitions, and their uses.

use ir_core::internal::methods::*;
use std::sync::Arc;

use chumsky::Parser;
use ir_core::{Item, did_you_mean};
use rustc_hash::FxHashMap;

use super::attrs::attr;
use super::types::ty;
use super::{Input, Parsed, Rule, State, T, Token, upgrades};
use crate::frontend::{Rule as _, TokenStream, any, dispatch, flag, peek, token, when};
use crate::lexer;

/// What an alias stands for, and the offset of its name where it is defined.
#[derive(Clone, Copy)]
pub(super) struct Alias {
    pub item: Item,
    pub defined_at: u32,
}

/// alias-definition = "#" name "=" attribute | "!" name "=" type
pub(super) fn alias_definition<'s>() -> impl Rule<'s, ()> {
    let head = || any().try_build(check_new_name).then_ignore(token(T::Equal));
    let definition = dispatch! {
        T::HashIdentifier => head().then(attr().map(Item::Attr).located()),
        // Older releases wrote `!name = type ...`.
        _ => head().then_ignore(when(upgrades, flag(T::KwType))).then(ty().map(Item::Type).located()),
    };
    definition
        .then(peek())
        .build(|state, ((head, (start, item)), next)| define(state, head, item, start as usize, next.start))
}

fn check_new_name(state: &mut State<'_>, head: Token) -> Parsed<Token> {
    let name = &state.text[head.range()];
    if name.contains('.') {
        return Err(state.error(head.start, "an alias cannot have a dot in its name, as that marks a dialect"));
    }
    if let Some(earlier) = state.shared.aliases.get(name).map(|alias| alias.defined_at) {
        return Err(state.error_with_note(
            head.start,
            format!("the alias `{name}` is defined twice"),
            earlier,
            "first defined here",
        ));
    }
    Ok(head)
}

/// `item` is spelled from the offset `start` on, and the token after it is at `next`.
fn define(state: &mut State<'_>, head: Token, item: Item, start: usize, next: u32) {
    let name = &state.text[head.range()];
    Arc::make_mut(&mut state.shared.aliases).insert(name, Alias { item, defined_at: head.start });
    if !matches!(item, Item::Attr(attr) if attr.as_location().is_some()) {
        // A comment after the definition is no part of it.
        let tokens = lexer::tokens_from(state.text, start).take_while(|token| token.start < next);
        let has_comment = memchr::memchr(b'/', &state.text.as_bytes()[start..next as usize]).is_some();
        let end = if has_comment { tokens.last().map_or(next, |last| last.end.min(next)) } else { next };
        Arc::make_mut(&mut state.shared.alias_texts).entry(item).or_insert(start..end as usize);
    }
    if state.shared.options.keep_names {
        state.ir.annotations_mut().aliases.entry(item).or_insert_with(|| name.into());
    }
}

/// alias = ("#" | "!") name
pub(super) fn alias(input: &mut Input<'_, '_>) -> Parsed<Item> {
    let token = input.bump();
    let name = input.text_of(token);
    if let Some(item) = lookup_alias(input, name)? {
        return Ok(item);
    }
    let state = input.state();
    if state.scope.is_doubtful(name) {
        return Err(super::Stop);
    }
    let error = state.draft(token.start, format!("the alias `{name}` is not defined before this use"));
    let error = did_you_mean(error, name, state.shared.aliases.keys().copied());
    Err(state.blame_name().report(error))
}

/// Within a location, an alias may be defined further down. It is then read there and then, which
/// spares patching the IR afterwards.
pub(super) fn lookup_alias<'s>(input: &mut Input<'s, '_>, name: &'s str) -> Parsed<Option<Item>> {
    let resume = input.upcoming().start;
    let state = input.state();
    if let Some(alias) = state.shared.aliases.get(name) {
        return Ok(Some(alias.item));
    }
    if !state.in_location {
        return Ok(None);
    }
    let [usual, all] = &*state.shared.alias_index;
    let found = usual.get_or_init(|| index_aliases_at_line_starts(state.text)).get(name);
    let Some(&value_start) = found.or_else(|| all.get_or_init(|| index_aliases(state.text)).get(name)) else {
        return Ok(None);
    };
    match state.early_aliases.get(name) {
        Some(Some(attr)) => return Ok(Some(Item::Attr(*attr))),
        Some(None) => return Err(state.error(value_start, format!("the alias `{name}` is defined by itself"))),
        None => state.early_aliases.insert(name, None),
    };
    input.jump_to(value_start as usize);
    let parsed = input.parse(attr());
    input.jump_to(resume as usize);
    match parsed {
        Ok(attr) => input.state().early_aliases.insert(name, Some(attr)),
        Err(_) => input.state().early_aliases.remove(name),
    };
    parsed.map(|attr| Some(Item::Attr(attr)))
}

/// The offset after each `#name =`.
fn index_aliases(text: &str) -> FxHashMap<Box<str>, u32> {
    let mut index = FxHashMap::default();
    let mut previous = None;
    for token in lexer::tokenize(text) {
        if let (Some(name @ Token { kind: T::HashIdentifier, .. }), T::Equal) = (previous.replace(token), token.kind) {
            index.entry(text[name.range()].into()).or_insert(token.end);
        }
    }
    index
}

/// The same for those that start a line, as printers write them. The lines between are not read.
fn index_aliases_at_line_starts(text: &str) -> FxHashMap<Box<str>, u32> {
    let mut index = FxHashMap::default();
    for newline in memchr::memmem::find_iter(text.as_bytes(), b"\n#") {
        let mut tokens = lexer::tokens_from(text, newline + 1);
        if let (Some(name @ Token { kind: T::HashIdentifier, .. }), Some(equal @ Token { kind: T::Equal, .. })) =
            (tokens.next(), tokens.next())
        {
            index.entry(text[name.range()].into()).or_insert(equal.end);
        }
    }
    index
}
