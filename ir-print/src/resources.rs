//! The `{-# #-}` section.

use std::io;

use ir_core::internal::{write_hex, write_name, write_string};
use ir_core::{Name, Resource, ResourceSection, Resources};

use crate::PrintOptions;
use crate::file::{Sink, stream_hex};

/// `used` are the builtin resources that the text refers to; the others are left out.
pub(crate) fn write(resources: &Resources, used: &[Name], options: &PrintOptions, sink: Sink<'_>) -> io::Result<()> {
    let mut open: Option<(ResourceSection, Name)> = None;
    for section in ResourceSection::ALL {
        for (owner, group) in resources.groups(section) {
            let entries: Vec<(Name, &Resource)> = match section {
                ResourceSection::Dialect if owner == "builtin" => {
                    used.iter().filter_map(|&key| Some((key, group.get(key)?))).collect()
                }
                _ => group.iter().collect(),
            };
            for (key, resource) in entries {
                let (start, bytes, end) = spell(resource);
                let length = start.len() + 2 * bytes.len() + end.len();
                if options.longest_resource.is_some_and(|longest| length as u64 > longest) {
                    continue;
                }
                let mut lead = lead_in(open.replace((section, owner)), section, owner);
                write_name(&mut lead, key.as_bytes());
                [&lead, ": ", &start].into_iter().try_for_each(&mut *sink)?;
                stream_hex(bytes, sink)?;
                sink(end)?;
            }
        }
    }
    if open.is_some() { sink("\n    }\n  }\n#-}\n") } else { Ok(()) }
}

/// What closes the group and section of the previous entry, and opens those of the next.
fn lead_in(previous: Option<(ResourceSection, Name)>, section: ResourceSection, owner: Name) -> String {
    let mut text = match previous {
        Some(same) if same == (section, owner) => return ",\n      ".into(),
        Some((same, _)) if same == section => "\n    },\n    ".into(),
        Some(_) => format!("\n    }}\n  }},\n  {}: {{\n    ", section.key()),
        None => format!("\n{{-#\n  {}: {{\n    ", section.key()),
    };
    write_name(&mut text, owner.as_bytes());
    text + ": {\n      "
}

/// The start of its text, the bytes that follow in hex, and the end.
fn spell(resource: &Resource) -> (String, &[u8], &'static str) {
    let mut text = String::new();
    match resource {
        Resource::Blob { alignment, bytes } => {
            text.push_str("\"0x");
            write_hex(&mut text, &alignment.to_le_bytes());
            return (text, bytes, "\"");
        }
        Resource::String(bytes) => write_string(&mut text, bytes),
        Resource::Bool(value) => text.push_str(if *value { "true" } else { "false" }),
        other => unreachable!("{other:?} is a kind of resource that the printer lacks"),
    }
    (text, &[], "")
}
