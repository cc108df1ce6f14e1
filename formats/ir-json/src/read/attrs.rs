//! The entries of attributes and locations.

use ir_core::internal::methods::*;
use ir_core::{
    AffineExpr, AffineMap, AffineOp, ApFloat, ApInt, Attr, AttrKind, Dense, Diagnostic, IntegerSet, Item, Location,
    LocationKind, MAX_NESTING, Name, Type, bail, ensure,
};
use ir_parse::stored::{self, mismatch};
use serde_json::value::RawValue;

use super::{Read, Reader, decode};
use crate::numbers::from_extent;
use crate::schema::{AttrEntry, Entries, Id, LocationEntry, Number, OPERATORS, Text};

fn bits(number: &Number, ty: Type) -> Read<ApInt> {
    number.to_bits(ty).ok_or_else(|| {
        Diagnostic::error(format!(
            "{} is not a value of the type `{ty}`",
            serde_json::to_string(number).unwrap_or_default()
        ))
    })
}

fn all_bits(numbers: &[Number], ty: Type) -> Read<Vec<ApInt>> {
    numbers.iter().map(|number| bits(number, ty)).collect()
}

fn expression(tokens: &[Number], dims: u32, symbols: u32) -> Read<AffineExpr> {
    let mut stack: Vec<AffineExpr> = Vec::new();
    for token in tokens {
        let word = if let Number::Digits(word) = token { word.as_str() } else { "" };
        let position =
            |prefix, count| word.strip_prefix(prefix)?.parse().ok().filter(|&position: &u32| position < count);
        let leaf = position('d', dims).map(AffineExpr::dim).or(position('s', symbols).map(AffineExpr::symbol));
        let expr =
            match (leaf.or(token.to_i64().map(AffineExpr::constant)), OPERATORS.iter().find(|entry| entry.0 == word)) {
                (Some(leaf), _) => leaf,
                (None, Some(&(_, op))) => {
                    let (Some(rhs), Some(lhs)) = (stack.pop(), stack.pop()) else {
                        bail!("`{word}` needs two operands before it")
                    };
                    let is_affine = op == AffineOp::Add
                        || rhs.is_symbolic_or_constant()
                        || op == AffineOp::Mul && lhs.is_symbolic_or_constant();
                    ensure!(is_affine, "with dimensions on that side of `{word}`, the expression is not affine");
                    AffineExpr::binary(op, lhs, rhs)
                }
                (None, None) => {
                    bail!("`{word}` is no operator or integer, and none of the {dims} dimensions and {symbols} symbols")
                }
            };
        ensure!(expr.depth() as usize <= MAX_NESTING, "this is nested more than {MAX_NESTING} levels deep");
        stack.push(expr);
    }
    let [whole] = stack[..] else { bail!("an expression must leave one value, not {}", stack.len()) };
    Ok(whole)
}

impl Reader<'_> {
    pub(super) fn attr(&mut self, id: Id) -> Read<Attr> {
        self.shared(
            |reader| &mut reader.attrs,
            id,
            |reader, raw| reader.make_attr(raw).map(|attr| (attr, Item::Attr(attr).summary())),
        )
    }

    /// No location is the unknown one.
    pub(super) fn location(&mut self, id: Option<Id>) -> Read<Location> {
        let Some(id) = id else { return Ok(Location::UNKNOWN) };
        self.shared(
            |reader| &mut reader.locations,
            id,
            |reader, raw| reader.make_location(raw).map(|location| (location, location.summary())),
        )
    }

    /// Sorted by name.
    pub(super) fn entries(&mut self, entries: &Entries) -> Read<Vec<(Name, Attr)>> {
        let mut named: Vec<(Name, Id)> = match entries {
            Entries::Object(object) => object.iter().map(|(name, &id)| (Name::new(name), id)).collect(),
            Entries::Pairs(pairs) => pairs.iter().map(|(name, id)| (name.name(), *id)).collect(),
        };
        named.sort_unstable();
        ensure!(named.first().is_none_or(|first| first.0 != ""), "an attribute's name cannot be empty");
        if let Some(pair) = named.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            bail!("`{}` is given twice", pair[0].0);
        }
        named.into_iter().map(|(name, id)| Ok((name, self.attr(id)?))).collect()
    }

    /// Each dimension and symbol is printed, so a few digits must not stand for billions of them.
    fn check_inputs(&self, dims: u32, symbols: u32) -> Read<()> {
        const ALWAYS_FINE: usize = 1 << 16;
        ensure!(
            dims as usize + symbols as usize <= ALWAYS_FINE.max(self.source.text().len()),
            "this has too many dimensions and symbols"
        );
        Ok(())
    }

    fn make_attr(&mut self, raw: &RawValue) -> Read<Attr> {
        Ok(match decode(raw)? {
            AttrEntry::Unit {} => Attr::UNIT,
            AttrEntry::Integer { r#type, value } => {
                let ty = self.ty(r#type)?;
                ensure!(ty.is_integer_or_index(), "an integer cannot have the type `{ty}`");
                Attr::integer(ty, bits(&value, ty)?)
            }
            AttrEntry::Float { r#type, value } => {
                let ty = self.ty(r#type)?;
                let Some(format) = ty.float_format() else { bail!("a float cannot have the type `{ty}`") };
                Attr::float(ApFloat::from_int_bits(format, &bits(&value, ty)?))
            }
            AttrEntry::String { value, r#type } => {
                let ty = r#type.map(|id| self.ty(id)).transpose()?.filter(|&ty| ty != Type::NONE);
                Attr::new(AttrKind::String { bytes: ir_core::Payload::new(value.bytes()), ty })
            }
            AttrEntry::Type { r#type } => self.ty(r#type)?.into(),
            AttrEntry::Array { elements } => {
                Attr::array(&elements.into_iter().map(|id| self.attr(id)).collect::<Read<Vec<_>>>()?)
            }
            AttrEntry::Dictionary { entries } => Attr::dictionary(&self.entries(&entries)?),
            AttrEntry::SymbolRef { path } => {
                let names: Vec<Name> = path.iter().map(Text::name).collect();
                let Some((&root, nested)) = names.split_first() else {
                    bail!("a symbol reference needs at least one name")
                };
                Attr::new(AttrKind::SymbolRef { root, nested })
            }
            AttrEntry::AffineMap { dims, symbols, results } => {
                self.check_inputs(dims, symbols)?;
                let results: Vec<AffineExpr> =
                    results.iter().map(|tokens| expression(tokens, dims, symbols)).collect::<Read<_>>()?;
                Attr::new(AttrKind::AffineMap(AffineMap::new(dims, symbols, &results)))
            }
            AttrEntry::IntegerSet { dims, symbols, constraints } => {
                self.check_inputs(dims, symbols)?;
                ensure!(!constraints.is_empty(), "an integer set needs at least one constraint");
                let read = constraints
                    .iter()
                    .map(|constraint| Ok((expression(&constraint.expression, dims, symbols)?, constraint.is_equality)));
                Attr::new(AttrKind::IntegerSet(IntegerSet::new(dims, symbols, &read.collect::<Read<Vec<_>>>()?)))
            }
            AttrEntry::Strided { strides, offset } => {
                let (Some(strides), Some(offset)) =
                    (strides.iter().map(from_extent).collect::<Option<Vec<_>>>(), from_extent(&offset))
                else {
                    bail!("a stride or offset must be `null` or a 64-bit integer")
                };
                Attr::new(AttrKind::Strided { strides: &strides, offset })
            }
            AttrEntry::DenseArray { element, values } => {
                let element = self.ty(element)?;
                self.parse("array<!element>", &[("!element", element.into())], &[])?;
                Attr::dense_array(element, &all_bits(&values, element)?)
            }
            AttrEntry::Dense { r#type, values } => {
                let ty = self.ty(r#type)?;
                let number = ty.element_or_self().complex_part().unwrap_or(ty.element_or_self());
                Attr::dense_from_numbers(ty, all_bits(&values, number)?).ok_or_else(|| mismatch(ty))?
            }
            AttrEntry::DenseBytes { r#type, hex } => {
                let ty = self.ty(r#type)?;
                Attr::dense_from_bytes(ty, &hex.0).ok_or_else(|| mismatch(ty))?
            }
            AttrEntry::DenseStrings { r#type, values } => {
                let ty = self.ty(r#type)?;
                let mut values = values.iter().map(Text::name).collect::<Vec<_>>();
                let holds_strings =
                    ty.has_static_shape() && ty.element().is_some_and(|element| Dense::element_size(element).is_none());
                if !holds_strings || values.len() != 1 && ty.element_count() != i64::try_from(values.len()).ok() {
                    return Err(mismatch(ty));
                }
                if values.iter().all(|value| *value == values[0]) {
                    values.truncate(1);
                }
                Attr::new(AttrKind::DenseStrings { ty, values: &values })
            }
            AttrEntry::Sparse { r#type, indices, values } => {
                let ty = self.ty(r#type)?;
                let indices = self.attr(indices)?;
                let values = self.attr(values)?;
                stored::sparse(self.context, ty, indices, values)?
            }
            AttrEntry::DenseResource { r#type, key } => {
                let ty = self.ty(r#type)?;
                ensure!(ty.is_shaped(), "a dense resource cannot have the type `{ty}`");
                Attr::new(AttrKind::DenseResource { ty, key: key.name() })
            }
            AttrEntry::Distinct { referenced } => Attr::distinct(self.attr(referenced)?),
            AttrEntry::Location { location } => self.location(Some(location))?.into(),
            AttrEntry::Dialect(entry) => self.dialect_item(&entry, '#')?,
        })
    }

    fn make_location(&mut self, raw: &RawValue) -> Read<Location> {
        let parts: Vec<Location>;
        Ok(Location::new(match decode(raw)? {
            LocationEntry::Unknown {} => LocationKind::Unknown,
            LocationEntry::File { file, line, column } => LocationKind::File { file: file.name(), line, column },
            LocationEntry::FileRange { file, line, column, end_line, end_column } => {
                LocationKind::FileRange { file: file.name(), line, column, end_line, end_column }
            }
            LocationEntry::Named { name, child } => {
                LocationKind::Named { name: name.name(), child: self.location(Some(child))? }
            }
            LocationEntry::CallSite { callee, caller } => {
                LocationKind::CallSite { callee: self.location(Some(callee))?, caller: self.location(Some(caller))? }
            }
            LocationEntry::Fused { locations, metadata } => {
                parts = locations.into_iter().map(|id| self.location(Some(id))).collect::<Read<_>>()?;
                LocationKind::Fused { metadata: metadata.map(|id| self.attr(id)).transpose()?, locations: &parts }
            }
        }))
    }
}
