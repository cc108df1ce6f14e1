//! The top level: ops, alias definitions and the resource section.

use std::sync::Arc;

use chumsky::Parser;
use ir_core::builtin::Module;
use ir_core::{Block, Item, Name, Resource, ResourceSection};

use super::attrs::{attr, key, string};
use super::operations::operation;
use super::types::ty;
use super::{Alias, BRACES, Input, Parsed, Rule, State, T, parallel, recovery, rule};
use crate::frontend::{Items, Stop, TokenStream, list, token};

/// file = (operation | alias-definition | resources)*
pub(super) fn file(input: &mut Input<'_, '_>) -> Parsed<()> {
    let state = input.state();
    let (module, whole_file) = (state.ir.root(), state.shared.lines.whole_file());
    state.ir.set_location(module, whole_file);
    let block = module.region(&state.ir, 0).entry(&state.ir).expect("a new module has a block");
    let outer = state.enter_region(0);
    while !input.at(T::Eof) {
        let first = input.upcoming();
        let parsed = match first.kind {
            T::HashIdentifier | T::ExclamationIdentifier => alias_definition(input),
            T::FileMetadataBegin => resources(input),
            _ if block.first_op(&input.state().ir).is_none() && parallel::read_ahead(input, block) => Ok(()),
            _ => operation(input, block),
        };
        parsed.or_else(|_| recovery::skip_statement(input, first))?;
    }
    let state = input.state();
    state.keep_last_comments();
    state.check_early_uses();
    state.leave_region(outer);
    if state.error_count() > 0 {
        return Err(Stop);
    }
    state.finish_upgrade()?;
    state.choose_root(block).map(|()| state.keep_map_sizes())
}

impl State<'_> {
    fn choose_root(&mut self, block: Block) -> Parsed<()> {
        let implicit_module = self.shared.options.implicit_module;
        match block.only_op(&self.ir) {
            Some(only) if only.is::<Module>(&self.ir) || !implicit_module => self.ir.set_root(only),
            _ if implicit_module => {}
            _ => {
                let count = block.ops(&self.ir).count();
                return Err(self.error(
                    0,
                    format!("without an implicit module there must be one top-level op, but there are {count}"),
                ));
            }
        }
        Ok(())
    }
}

/// alias-definition = "#" name "=" attribute | "!" name "=" type
fn alias_definition(input: &mut Input<'_, '_>) -> Parsed<()> {
    let head = input.bump();
    let (name, state) = (input.text_of(head), input.state());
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
    input.expect(T::Equal)?;
    if head.kind == T::ExclamationIdentifier && input.state().upgrades() {
        input.eat(T::KwType);
    }
    let item = if head.kind == T::HashIdentifier { Item::Attr(attr(input)?) } else { Item::Type(ty(input)?) };
    Arc::make_mut(&mut input.state().shared.aliases).insert(name, Alias { item, defined_at: head.start });
    Ok(())
}

/// `"{" (key ":" value) % "," "}"`
fn entries<'s, O>(brackets: [T; 3], value: impl Rule<'s, O>) -> impl Rule<'s, Items<((u32, Name), O)>> {
    let start = rule(|input| Ok(input.upcoming().start));
    list(brackets, start.then(rule(key)).then_ignore(token(T::Colon)).then(value))
}

/// resources = "{-#" (section ":" "{" (group ":" "{" (key ":" resource) % "," "}") % "," "}") % "," "#-}"
fn resources(input: &mut Input<'_, '_>) -> Parsed<()> {
    let sections = input.parse(entries(
        [T::FileMetadataBegin, T::Comma, T::FileMetadataEnd],
        entries(BRACES, entries(BRACES, rule(resource))),
    ))?;
    let state = input.state();
    for ((start, section), groups) in sections {
        let Some(section) = ResourceSection::ALL.into_iter().find(|known| section == known.key()) else {
            return Err(
                state.error(start, format!("expected `dialect_resources` or `external_resources`, found `{section}`"))
            );
        };
        for ((_, group), items) in groups {
            for ((start, key), resource) in items {
                if section == ResourceSection::Dialect
                    && group == "builtin"
                    && !matches!(resource, Resource::Blob { .. })
                {
                    return Err(
                        state.error(start, "a builtin resource must be a string of hex digits that starts with `0x`")
                    );
                }
                state.ir.resources_mut().group_mut(section, group).insert(key, resource);
            }
        }
    }
    Ok(())
}

/// resource = "true" | "false" | string, where a hex string is an alignment of four bytes, then data
fn resource(input: &mut Input<'_, '_>) -> Parsed<Resource> {
    let first = input.upcoming();
    if input.eat(T::KwTrue) || input.eat(T::KwFalse) {
        return Ok(Resource::Bool(first.kind == T::KwTrue));
    }
    if first.kind != T::String || !input.text_of(first).starts_with("\"0x") {
        return Ok(Resource::String(string(input)?.as_bytes().into()));
    }
    input.skip();
    let mut bytes = input.state().hex_string(first)?;
    match bytes.first_chunk().map(|&alignment| u32::from_le_bytes(alignment)) {
        Some(alignment) if alignment == 0 || alignment.is_power_of_two() => {
            bytes.drain(..size_of::<u32>());
            Ok(Resource::Blob { alignment, bytes })
        }
        _ => {
            Err(input.state().error(first.start, "a blob must start with its alignment: a power of two, in four bytes"))
        }
    }
}
