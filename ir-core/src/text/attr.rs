//! Spelling attributes and locations.

use super::{Writer, write_name, write_string};
use crate::{ApInt, Attr, AttrKind, Item, Location, LocationKind, Name, Signedness, Type};

/// When an attribute's `: type` is written, and how much of its head.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeSuffix {
    /// Whenever it has a type.
    Always,
    /// Unless it is `i64` or `f64`, which a reader assumes.
    UnlessDefault,
    /// Never: the reader knows the type.
    Never,
    /// Never, and the name of a dialect attribute or the `array<type:` is left out too.
    Stripped,
}

impl TypeSuffix {
    /// Whether the reader takes any attribute there.
    #[inline]
    pub fn is_whole(self) -> bool {
        matches!(self, Self::Always | Self::UnlessDefault)
    }
}

impl Writer<'_> {
    /// Writes an attribute with its type.
    pub fn attr(&mut self, attr: Attr) -> &mut Self {
        self.attr_with(attr, TypeSuffix::Always)
    }

    /// Writes an attribute without its type.
    pub fn attr_without_type(&mut self, attr: Attr) -> &mut Self {
        self.attr_with(attr, TypeSuffix::Never)
    }

    pub(crate) fn attr_with(&mut self, attr: Attr, suffix: TypeSuffix) -> &mut Self {
        // Where the reader expects a part of an attribute, only the kinds that always have aliases take one.
        if !((suffix.is_whole() || Item::Attr(attr).alias_stem().is_some()) && self.alias(attr.into())) {
            self.attr_structure(attr, suffix);
        }
        self
    }

    fn name(&mut self, name: Name) -> &mut Self {
        write_name(self.out, name.as_bytes());
        self
    }

    pub(super) fn string(&mut self, bytes: &[u8]) -> &mut Self {
        write_string(self.out, bytes);
        self
    }

    pub(super) fn integer(&mut self, ty: Type, value: &ApInt) {
        if ty == Type::I1 {
            self.text(if value.is_zero() { "false" } else { "true" });
        } else {
            value.write_decimal(ty.signedness() != Some(Signedness::Unsigned), self.out);
        }
    }

    /// Writes an attribute even if it has an alias.
    pub(crate) fn attr_structure(&mut self, attr: Attr, suffix: TypeSuffix) {
        let stripped = suffix == TypeSuffix::Stripped;
        let mut type_is_implied = false;
        match *attr.kind() {
            AttrKind::Unit => _ = self.text("unit"),
            AttrKind::Integer { ty, ref value } => {
                self.integer(ty, value);
                type_is_implied = ty == Type::I1 || ty == Type::I64 && suffix == TypeSuffix::UnlessDefault;
            }
            AttrKind::Float(value) => {
                let is_hex = value.write_literal(self.out);
                type_is_implied = !is_hex && attr.ty() == Some(Type::F64) && suffix == TypeSuffix::UnlessDefault;
            }
            AttrKind::String { bytes, .. } => _ = self.string(&bytes.read()),
            AttrKind::Type(ty) => _ = self.ty(ty),
            AttrKind::Array(items) => {
                self.text("[").list(items, |writer, &item| writer.attr_with(item, TypeSuffix::UnlessDefault)).text("]");
            }
            AttrKind::Dictionary(entries) => {
                self.text("{").list(entries, |writer, &(name, value)| {
                    if value == Attr::UNIT { writer.name(name) } else { writer.name(name).text(" = ").attr(value) }
                });
                self.text("}");
            }
            AttrKind::SymbolRef { root, nested } => {
                nested.iter().fold(self.text("@").name(root), |writer, &name| writer.text("::@").name(name));
            }
            AttrKind::AffineMap(map) => {
                map.write_to(self.text("affine_map<").out);
                self.text(">");
            }
            AttrKind::IntegerSet(set) => {
                set.write_to(self.text("affine_set<").out);
                self.text(">");
            }
            AttrKind::Strided { strides, offset } => {
                self.text("strided<[").list(strides, |writer, &stride| writer.extent(stride)).text("]");
                if offset != 0 {
                    self.text(", offset: ").extent(offset);
                }
                self.text(">");
            }
            AttrKind::DenseArray(array) => self.dense_array(array, stripped),
            AttrKind::Dense(_) | AttrKind::DenseStrings { .. } | AttrKind::Sparse { .. } => self.elements(attr),
            AttrKind::DenseResource { key, .. } => {
                self.file.use_resource(key);
                self.text("dense_resource<").name(key).text(">");
            }
            AttrKind::Distinct { referenced, .. } => {
                let number = self.file.distinct_number(attr);
                self.text("distinct[").int(number as i64).text("]<");
                if referenced != Attr::UNIT {
                    self.attr(referenced);
                }
                self.text(">");
            }
            AttrKind::Location(location) if self.file.has_pretty_locations() => _ = self.location_structure(location),
            AttrKind::Location(location) => _ = self.text("loc(").location_structure(location).text(")"),
            AttrKind::Enum { def, value } => def.write_attr(self.out, value, stripped),
            AttrKind::Dialect { .. } | AttrKind::Opaque { .. } if stripped => _ = self.unnamed(attr.into()),
            AttrKind::Dialect { def, parameters, .. } => self.text("#").parametric(def, parameters),
            AttrKind::Opaque { opaque, .. } => self.text("#").opaque(opaque),
            AttrKind::Carried(template) => _ = self.string(template.read().outline().as_bytes()),
        }
        if suffix.is_whole()
            && !type_is_implied
            && let Some(ty) = attr.ty().filter(|&ty| ty != Type::NONE)
        {
            self.text(" : ").ty(ty);
        }
    }

    /// Writes what stands inside `loc(...)`: an alias, or the structure.
    pub(crate) fn location(&mut self, location: Location) -> &mut Self {
        if self.alias(Attr::from(location).into()) { self } else { self.location_structure(location) }
    }

    fn location_structure(&mut self, location: Location) -> &mut Self {
        let is_pretty = self.file.has_pretty_locations();
        match location.kind() {
            LocationKind::Unknown if is_pretty => self.text("[unknown]"),
            LocationKind::Unknown => self.text("unknown"),
            LocationKind::File { file, line, column } => self.position(file, line, column),
            LocationKind::FileRange { file, line, column, end_line, end_column } => {
                self.position(file, line, column);
                if (line, column) == (end_line, end_column) {
                    return self;
                }
                self.text(" to ");
                if end_line != line {
                    self.int(end_line.into());
                }
                self.text(":").int(end_column.into())
            }
            LocationKind::Named { name, child } if child == Location::UNKNOWN => self.string(name.as_bytes()),
            LocationKind::Named { name, child } => self.string(name.as_bytes()).text("(").location(child).text(")"),
            LocationKind::CallSite { callee, caller } if is_pretty => {
                let fits_line = matches!(callee.kind(), LocationKind::Named { .. })
                    && matches!(caller.kind(), LocationKind::File { .. });
                self.location(callee).text(if fits_line { " at " } else { "\n at " }).location(caller)
            }
            LocationKind::CallSite { callee, caller } => {
                self.text("callsite(").location(callee).text(" at ").location(caller).text(")")
            }
            LocationKind::Fused { metadata, locations } => {
                self.text(if is_pretty { "" } else { "fused" });
                if let Some(metadata) = metadata {
                    self.text("<").attr(metadata).text(">");
                }
                self.text("[").list(locations, |writer, &part| writer.location(part)).text("]")
            }
        }
    }

    fn position(&mut self, file: Name, line: u32, column: u32) -> &mut Self {
        if self.file.has_pretty_locations() {
            self.text(&file.text().replace(char::is_control, "\u{fffd}"));
        } else {
            self.string(file.as_bytes());
        }
        self.text(":").int(line.into()).text(":").int(column.into())
    }
}
