//! The `{-# #-}` section.

use chumsky::Parser;
use ir_core::{Name, Resource, ResourceSection};

use super::attrs::{key, string};
use super::{BRACES, Input, Parsed, Rule, T, rule};
use crate::frontend::{Items, TokenStream, list, token};

/// `"{" (key ":" value) % "," "}"`
fn entries<'s, O>(brackets: [T; 3], value: impl Rule<'s, O>) -> impl Rule<'s, Items<((u32, Name), O)>> {
    let start = rule(|input| Ok(input.upcoming().start));
    list(brackets, start.then(rule(key)).then_ignore(token(T::Colon)).then(value))
}

/// resources = "{-#" (section ":" "{" (group ":" "{" (key ":" resource) % "," "}") % "," "}") % "," "#-}"
pub(super) fn resources(input: &mut Input<'_, '_>) -> Parsed<()> {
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
                let known = state.ir.resources_mut().group_mut(section, group);
                if known.get(key).is_some_and(|earlier| *earlier != resource) {
                    return Err(state.error(start, format!("the resource `{key}` is given two values")));
                }
                known.insert(key, resource);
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
