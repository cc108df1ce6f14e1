//! `custom<Name>(...)`: a hand-written piece inside a format.

use std::fmt;

use smallvec::SmallVec;

use super::{OpParser, OpPrinter, Operand, ParseResult};
use crate::{Attr, Block, Ir, Name, Region, Types, Value};

/// What an argument of a directive is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SlotKind {
    /// `$operand` or `operands`
    Operands,
    /// `type(...)`
    Types,
    /// `$property`
    Property,
    /// `attr-dict` or `prop-dict`
    Dictionary,
    /// `$region`
    Regions,
    /// `$successor`
    Successors,
    /// `"text"`, which tells the directive something and is neither read nor written.
    Text(Name),
}

/// One argument of a directive. Only the field that matches the argument counts: `values` for
/// `$operand`, `types` for `type($x)`, `attr` for `$property` or `attr-dict`, and so on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Slot<V> {
    /// What the argument is.
    pub kind: SlotKind,
    /// The operands of the group.
    pub values: SmallVec<[V; 4]>,
    /// For a list of lists of operands, the length of each.
    pub inner_sizes: Vec<i64>,
    /// The types.
    pub types: Types,
    /// The property, or the dictionary of `attr-dict`.
    pub attr: Option<Attr>,
    /// The regions of the group.
    pub regions: SmallVec<[Region; 4]>,
    /// The successors of the group.
    pub successors: SmallVec<[Block; 4]>,
}

impl<V> Slot<V> {
    /// An empty one.
    pub fn new(kind: SlotKind) -> Self {
        let (values, regions, successors) = Default::default();
        Self { kind, values, inner_sizes: Vec::new(), types: Types::new(), attr: None, regions, successors }
    }
}

type Parse = dyn Fn(&mut OpParser<'_>, &mut [Slot<Operand>]) -> ParseResult<()> + Sync;
type Print = dyn Fn(&mut OpPrinter<'_>, &Ir, &[Slot<Value>]) + Sync;
type Fits = dyn Fn(&[SlotKind]) -> bool + Sync;

/// The two halves of `custom<Name>`. Each gets one [`Slot`] per argument; the parser fills them in,
/// apart from those marked `ref`, which come filled.
#[derive(Clone, Copy)]
pub struct Directive {
    name: &'static str,
    parse: &'static Parse,
    print: &'static Print,
    fits: &'static Fits,
}

impl Directive {
    /// The directive `custom<name>`. In an optional group it counts as absent if it reads nothing.
    pub const fn new(name: &'static str, parse: &'static Parse, print: &'static Print) -> Self {
        Self { name, parse, print, fits: &|_| true }
    }

    /// Makes a format malformed if `fits` refuses the arguments that it gives the directive.
    pub const fn only_for(self, fits: &'static Fits) -> Self {
        Self { fits, ..self }
    }

    pub(crate) fn fits(&self, kinds: &[SlotKind]) -> bool {
        (self.fits)(kinds)
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Runs the reading half.
    pub(crate) fn parse(&self, parser: &mut OpParser<'_>, slots: &mut [Slot<Operand>]) -> ParseResult<()> {
        (self.parse)(parser, slots)
    }

    /// Runs the writing half.
    pub(crate) fn print(&self, printer: &mut OpPrinter<'_>, ir: &Ir, slots: &[Slot<Value>]) {
        (self.print)(printer, ir, slots);
    }
}

impl fmt::Debug for Directive {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "custom<{}>", self.name)
    }
}
