//! Writing custom syntax.

use std::fmt::{Display, Write};

use smallvec::SmallVec;

use super::PrinterBackend;
use crate::text::{TypeSuffix, write_name, write_string};
use crate::{AffineExpr, AffineKind, Attr, Block, Ir, Name, Op, Region, Type, Value};

/// What a printed region leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegionStyle {
    pub(crate) entry_arguments: bool,
    pub(crate) terminators: bool,
    pub(crate) empty_entry: bool,
    pub(crate) entry_label: bool,
}

impl RegionStyle {
    /// The first block's header if it has arguments, and all terminators.
    pub const FULL: Self = Self { entry_arguments: true, terminators: true, empty_entry: false, entry_label: false };
    /// No header on the first block: the op's syntax has declared its arguments.
    pub const BODY: Self = Self { entry_arguments: false, ..Self::FULL };
    /// As `FULL`, and the header of a first block without ops, which would otherwise read back as no block.
    pub const GENERIC: Self = Self { empty_entry: true, ..Self::FULL };
    /// As `FULL`, and the first block's header always.
    pub const LABELLED: Self = Self { entry_label: true, ..Self::FULL };

    /// Whether the first block's terminator is shown. One that has attributes always is, as they
    /// would be lost.
    pub const fn with_terminator(self, terminators: bool) -> Self {
        Self { terminators, ..self }
    }

    #[inline]
    pub(crate) fn shows_entry_arguments(self) -> bool {
        self.entry_arguments
    }

    #[inline]
    pub(crate) fn shows_terminators(self) -> bool {
        self.terminators
    }

    #[inline]
    pub(crate) fn shows_empty_entry(self) -> bool {
        self.empty_entry
    }

    #[inline]
    pub(crate) fn shows_entry_label(self) -> bool {
        self.entry_label
    }
}

/// The output, as a syntax hook writes to it. The hook writes every space itself, the one after
/// the op's name too.
pub struct OpPrinter<'a> {
    backend: &'a mut dyn PrinterBackend,
    ir: &'a Ir,
}

/// Text.
impl<'a> OpPrinter<'a> {
    pub(crate) fn new(backend: &'a mut dyn PrinterBackend, ir: &'a Ir) -> Self {
        Self { backend, ir }
    }

    /// Text as it is.
    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.backend.out().push_str(text);
        self
    }

    /// A decimal integer.
    pub fn int(&mut self, value: i64) -> &mut Self {
        self.text(itoa::Buffer::new().format(value))
    }

    /// Anything that can be displayed. Types and attributes have their own methods, which use aliases.
    pub fn display(&mut self, value: impl Display) -> &mut Self {
        // Writing to a `String` cannot fail.
        _ = write!(self.backend.out(), "{value}");
        self
    }

    /// A string literal.
    pub fn string(&mut self, bytes: &[u8]) -> &mut Self {
        write_string(self.backend.out(), bytes);
        self
    }

    /// `@name`
    pub fn symbol_name(&mut self, name: Name) -> &mut Self {
        write_name(self.text("@").backend.out(), name.as_bytes());
        self
    }

    /// A line break, and the indentation of the op.
    pub fn newline(&mut self) -> &mut Self {
        self.backend.newline();
        self
    }

    /// Runs `write` one level deeper.
    pub fn indented(&mut self, write: impl FnOnce(&mut Self)) -> &mut Self {
        self.backend.indent(1);
        write(self);
        self.backend.indent(-1);
        self
    }

    /// Each item, with `, ` between them.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            write(self.text(if index > 0 { ", " } else { "" }), item);
        }
        self
    }
}

/// Types and attributes.
impl OpPrinter<'_> {
    /// A type.
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        self.backend.ty(ty);
        self
    }

    /// Types, with commas.
    pub fn types(&mut self, types: &[Type]) -> &mut Self {
        self.list(types, |printer, &ty| printer.ty(ty))
    }

    /// The types of values, with commas.
    pub fn types_of(&mut self, values: &[Value]) -> &mut Self {
        let ir = self.ir;
        self.list(values, |printer, value| printer.ty(value.ty(ir)))
    }

    /// ` -> type`, or ` -> (types)` unless there is just one.
    pub fn arrow_types(&mut self, types: &[Type]) -> &mut Self {
        match *types {
            [only] if only.as_function().is_none() => self.text(" -> ").ty(only),
            _ => self.text(" -> (").types(types).text(")"),
        }
    }

    /// [`arrow_types`](Self::arrow_types), unless there are none.
    pub fn optional_arrow_types(&mut self, types: &[Type]) -> &mut Self {
        if types.is_empty() { self } else { self.arrow_types(types) }
    }

    /// `(inputs) -> results`
    pub fn function_type(&mut self, inputs: &[Type], results: &[Type]) -> &mut Self {
        self.text("(").types(inputs).text(")").arrow_types(results)
    }

    /// An attribute.
    pub fn attr(&mut self, attr: Attr) -> &mut Self {
        self.backend.attr(attr, TypeSuffix::Always);
        self
    }

    /// An attribute without its `: type`.
    pub fn attr_without_type(&mut self, attr: Attr) -> &mut Self {
        self.backend.attr(attr, TypeSuffix::Never);
        self
    }

    /// An enum or dialect attribute without its name, or an `array<>` as `[1, 2]`.
    pub fn attr_stripped(&mut self, attr: Attr) -> &mut Self {
        self.backend.attr(attr, TypeSuffix::Stripped);
        self
    }

    /// ` {name = value, ...}` in the given order, unless there are no entries.
    pub fn optional_dictionary(&mut self, entries: &[(Name, Attr)]) -> &mut Self {
        if entries.is_empty() {
            return self;
        }
        self.text(" {").list(entries, |printer, &(name, value)| {
            write_name(printer.backend.out(), name.as_bytes());
            if value == Attr::UNIT { printer } else { printer.text(" = ").attr(value) }
        });
        self.text("}")
    }

    /// The attributes and properties of `op` that the syntax does not spell, sorted by name. Left out
    /// are those in `spelled`, segment sizes, and properties at their default.
    pub fn unspelled(&self, op: Op, spelled: &[&str]) -> SmallVec<[(Name, Attr); 4]> {
        let def = op.def(self.ir);
        let is_sizes = |index| [def.operand_segments(), def.result_segments()].contains(&Some(index));
        let mut entries = SmallVec::new();
        for (index, spec) in def.sorted_properties() {
            if let Some(value) = op.property_at(self.ir, index)
                && Some(value) != spec.default()
                && !is_sizes(index)
                && !spelled.contains(&spec.name())
            {
                entries.push((spec.key(), value));
            }
        }
        if let attributes @ [_, ..] = op.attributes(self.ir) {
            entries.extend(attributes.iter().copied().filter(|entry| !spelled.iter().any(|name| entry.0 == *name)));
            entries.sort_by_key(|entry: &(Name, Attr)| entry.0);
        }
        entries
    }

    /// ` {...}` with what is [`unspelled`](Self::unspelled), if anything is.
    pub fn attr_dict(&mut self, op: Op, spelled: &[&str]) -> &mut Self {
        let entries = self.unspelled(op, spelled);
        self.optional_dictionary(&entries)
    }

    /// ` attributes {...}` with what is [`unspelled`](Self::unspelled), if anything is.
    pub fn attr_dict_with_keyword(&mut self, op: Op, spelled: &[&str]) -> &mut Self {
        let entries = self.unspelled(op, spelled);
        self.text(if entries.is_empty() { "" } else { " attributes" }).optional_dictionary(&entries)
    }

    /// An affine expression over values, such as `%i + symbol(%n)`.
    pub fn affine_expr(&mut self, expr: AffineExpr, dims: &[Value], symbols: &[Value]) -> &mut Self {
        // The expression writes into the output while the backend writes the values, so it is lent out.
        let mut text = std::mem::take(self.backend.out());
        expr.write_with(&mut text, &mut |text, leaf| {
            std::mem::swap(text, self.backend.out());
            match leaf {
                AffineKind::Dim(position) => self.value(dims[position as usize]),
                AffineKind::Symbol(position) => self.text("symbol(").value(symbols[position as usize]).text(")"),
                _ => self,
            };
            std::mem::swap(text, self.backend.out());
        });
        *self.backend.out() = text;
        self
    }
}

/// Values, blocks and regions.
impl OpPrinter<'_> {
    /// `%name`
    pub fn value(&mut self, value: Value) -> &mut Self {
        self.backend.value(value);
        self
    }

    /// Values, with commas.
    pub fn values(&mut self, values: &[Value]) -> &mut Self {
        self.list(values, |printer, &value| printer.value(value))
    }

    /// `values : types`, unless there are none.
    pub fn typed_values(&mut self, values: &[Value]) -> &mut Self {
        if values.is_empty() { self } else { self.values(values).text(" : ").types_of(values) }
    }

    /// `%name: type {attributes}`, and its location if locations are printed.
    pub fn argument(&mut self, argument: Value, attributes: &[(Name, Attr)]) -> &mut Self {
        let ty = argument.ty(self.ir);
        self.value(argument).text(": ").ty(ty);
        if !attributes.is_empty() {
            self.text(" ").backend.argument_attributes(Attr::dictionary(attributes));
        }
        self.argument_location(argument)
    }

    /// ` loc(...)` of a region argument, if locations are printed.
    pub fn argument_location(&mut self, argument: Value) -> &mut Self {
        self.backend.argument_location(argument);
        self
    }

    /// `^name`
    pub fn successor(&mut self, block: Block) -> &mut Self {
        self.backend.successor(block);
        self
    }

    /// An op of one of its regions, on this line and without its result names and location.
    pub fn op_without_results(&mut self, op: Op) -> &mut Self {
        self.backend.op_without_results(op);
        self
    }

    /// `{ ... }`
    pub fn region(&mut self, region: Region, style: RegionStyle) -> &mut Self {
        self.backend.region(region, style);
        self
    }
}
