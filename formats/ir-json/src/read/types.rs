//! The entries of types, and the text of dialects' types and attributes.

use ir_core::internal::methods::*;
use std::fmt::Write;

use ir_core::{Attr, AttrKind, DYNAMIC, Diagnostic, FloatFormat, Item, Signedness, Type, TypeKind, ensure};
use serde_json::value::RawValue;

use super::{Read, Reader, complaint, decode};
use crate::numbers::from_extent;
use crate::schema::{DialectEntry, Extent, Id, Sign, TypeEntry};

/// `4x[8]x?x`, or `*x` for no shape.
fn shape_text(shape: Option<&[Extent]>, scalable: &[bool]) -> Read<String> {
    let Some(shape) = shape else { return Ok("*x".into()) };
    let mut text = String::new();
    for (position, extent) in shape.iter().enumerate() {
        _ = match (from_extent(extent), scalable.get(position)) {
            (Some(DYNAMIC), _) => write!(text, "?x"),
            (Some(extent @ 0..), Some(true)) => write!(text, "[{extent}]x"),
            (Some(extent @ 0..), _) => write!(text, "{extent}x"),
            _ => ir_core::bail!("an extent must be `null`, or an integer that is not negative"),
        };
    }
    Ok(text)
}

impl Reader<'_> {
    pub(super) fn ty(&mut self, id: Id) -> Read<Type> {
        let ty = self.type_of_value(id)?;
        ensure!(ty != Type::UNKNOWN, "only a value can have the `unknown` type");
        Ok(ty)
    }

    pub(super) fn type_of_value(&mut self, id: Id) -> Read<Type> {
        self.shared(
            |reader| &mut reader.types,
            id,
            |reader, raw| reader.make_type(raw).map(|ty| (ty, Item::Type(ty).summary())),
        )
    }

    fn all_types(&mut self, ids: &[Id]) -> Read<Vec<Type>> {
        ids.iter().map(|&id| self.ty(id)).collect()
    }

    pub(super) fn parse(&self, text: &str, aliases: &[(&str, Item)], distinct: &[(i64, Attr)]) -> Read<Attr> {
        ir_parse::stored::parse(self.context, text, aliases, distinct)
    }

    pub(super) fn dialect_item(&mut self, entry: &DialectEntry, sigil: char) -> Read<Attr> {
        ensure!(entry.text.starts_with(sigil), "its `text` must start with `{sigil}`");
        let mut aliases = Vec::new();
        for (name, &id) in &entry.aliases {
            aliases
                .push((name.as_str(), if name.starts_with('!') { self.ty(id)?.into() } else { self.attr(id)?.into() }));
        }
        let mut distinct = Vec::new();
        for &id in &entry.distinct {
            let attr = self.attr(id)?;
            ensure!(
                matches!(attr.kind(), AttrKind::Distinct { .. }),
                "`attributes[{id}]` is not of the kind `distinct`"
            );
            distinct.push((id.into(), attr));
        }
        self.parse(&entry.text, &aliases, &distinct)
    }

    /// The grammar knows what a container may hold, so it is asked, with aliases for the parts.
    fn container(&mut self, keyword: &str, shape: &str, element: Id, attrs: [Option<Id>; 2]) -> Read<Type> {
        let mut text = format!("{keyword}<{shape}!element");
        let mut aliases = vec![("!element", self.ty(element)?.into())];
        for (name, id) in ["#first", "#second"].into_iter().zip(attrs).filter_map(|(name, id)| Some((name, id?))) {
            aliases.push((name, self.attr(id)?.into()));
            text.extend([", ", name]);
        }
        Ok(self.parse(&(text + ">"), &aliases, &[])?.as_type().expect("the text starts with the keyword of a type"))
    }

    fn make_type(&mut self, raw: &RawValue) -> Read<Type> {
        let mut fields: serde_json::Map<String, serde_json::Value> = decode(raw)?;
        // Any other type's text is only for people.
        if fields.get("kind").is_some_and(|kind| kind != "dialect") {
            fields.remove("text");
        }
        Ok(match serde_json::from_value(fields.into()).map_err(|error| complaint(&error))? {
            TypeEntry::Integer { width, signedness } => {
                ensure!(
                    width <= Type::MAX_INTEGER_WIDTH,
                    "an integer type has at most {} bits",
                    Type::MAX_INTEGER_WIDTH
                );
                let signedness = match signedness {
                    Sign::Signless => Signedness::Signless,
                    Sign::Signed => Signedness::Signed,
                    Sign::Unsigned => Signedness::Unsigned,
                };
                Type::new(TypeKind::Integer { width, signedness })
            }
            TypeEntry::Index {} => Type::INDEX,
            TypeEntry::Float { format } => Type::float(
                FloatFormat::from_name(&format)
                    .ok_or_else(|| Diagnostic::error(format!("`{format}` is not a float format")))?,
            ),
            TypeEntry::None {} => Type::NONE,
            TypeEntry::Unknown {} => Type::UNKNOWN,
            TypeEntry::Complex { element } => self.container("complex", "", element, [None; 2])?,
            TypeEntry::Tuple { elements } => Type::new(TypeKind::Tuple(&self.all_types(&elements)?)),
            TypeEntry::Function { inputs, results } => {
                Type::function(&self.all_types(&inputs)?, &self.all_types(&results)?)
            }
            TypeEntry::Vector { shape, scalable, element } => {
                ensure!(shape.len() == scalable.len(), "`shape` and `scalable` must have one length");
                self.container("vector", &shape_text(Some(&shape), &scalable)?, element, [None; 2])?
            }
            TypeEntry::Tensor { shape, element, encoding } => {
                self.container("tensor", &shape_text(shape.as_deref(), &[])?, element, [encoding, None])?
            }
            TypeEntry::Memref { shape, element, layout, memory_space } => {
                self.container("memref", &shape_text(shape.as_deref(), &[])?, element, [layout, memory_space])?
            }
            TypeEntry::Dialect(entry) => {
                self.dialect_item(&entry, '!')?.as_type().expect("what starts with `!` is a type")
            }
        })
    }
}
