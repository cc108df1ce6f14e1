//! The `{-# #-}` section.

use chumsky::Parser;
use ir_core::{Name, Resource, ResourceSection};

use super::attrs::{key, string};
use super::{BRACES, Parsed, Rule, State, T, Token, upcoming_text};
use crate::frontend::{Items, Rule as _, any, dispatch, list, token};

/// Each has the offset of its key.
type Entries<O> = Items<((u32, Name), O)>;

/// `"{" (key ":" value) % "," "}"`
fn entries<'s, O>(brackets: [T; 3], value: impl Rule<'s, O>) -> impl Rule<'s, Entries<O>> {
    list(brackets, key().located().then_ignore(token(T::Colon)).then(value))
}

/// resources = "{-#" (section ":" "{" (group ":" "{" (key ":" resource) % "," "}") % "," "}") % "," "#-}"
pub(super) fn resources<'s>() -> impl Rule<'s, ()> {
    const METADATA: [T; 3] = [T::FileMetadataBegin, T::Comma, T::FileMetadataEnd];
    entries(METADATA, entries(BRACES, entries(BRACES, resource()))).try_build(add_resources)
}

fn add_resources(state: &mut State<'_>, sections: Entries<Entries<Entries<Resource>>>) -> Parsed<()> {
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

/// resource = "true" | "false" | blob | string
fn resource<'s>() -> impl Rule<'s, Resource> {
    dispatch! { |input|
        kind @ (T::KwTrue | T::KwFalse) => any().map(|_| Resource::Bool(kind == T::KwTrue)),
        T::String if upcoming_text(input).starts_with("\"0x") => any().try_build(blob),
        _ => string().map(|text| Resource::String(text.as_bytes().into())),
    }
}

/// A string of hex digits: an alignment of four bytes, then data.
fn blob(state: &mut State<'_>, string: Token) -> Parsed<Resource> {
    let mut bytes = state.hex_string(string)?;
    match bytes.first_chunk().map(|&alignment| u32::from_le_bytes(alignment)) {
        Some(alignment) if alignment == 0 || alignment.is_power_of_two() => {
            bytes.drain(..size_of::<u32>());
            Ok(Resource::Blob { alignment, bytes })
        }
        _ => Err(state.error(string.start, "a blob must start with its alignment: a power of two, in four bytes")),
    }
}
