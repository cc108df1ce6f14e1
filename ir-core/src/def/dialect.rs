//! Dialects: named sets of ops, types and attributes.

use std::fmt;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::{
    Attr, EnumDef, Ir, Location, Name, Op, OpName, OpState, ParametricDef, PatternSet, SymbolTables, Type, Verdict,
};

type Materialize = fn(Attr, Type, Location) -> Option<OpState>;
type SymbolAttributeCheck = fn(&Ir, Op, AttributeOwner, Name, Attr, &mut SymbolTables) -> Verdict;
type AttributeCheck = fn(&Ir, Op, Name, Attr) -> Verdict;

/// What an attribute of an op belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeOwner {
    /// The op itself.
    Op,
    /// This argument of a function.
    Argument(usize),
    /// This result of a function.
    Result(usize),
}

/// A dialect. Declare one as a `static`, and add it to a [`Context`](crate::Context).
///
/// ```
/// use ir_core::{Context, Dialect, Traits, ops};
///
/// ops! {
///     const OPS;
///     /// Does nothing.
///     Nop = "demo.nop" => |op| op.traits(Traits::PURE).format("attr-dict");
/// }
/// static DEMO: Dialect = Dialect::new("demo", &[OPS]);
///
/// assert_eq!(Context::new().with_dialect(&DEMO).registered_op("demo.nop"), Some(Nop::NAME));
/// ```
pub struct Dialect {
    name: &'static str,
    op_tables: &'static [&'static [OpName]],
    late_ops: fn() -> &'static [OpName],
    types: &'static [&'static ParametricDef],
    attrs: &'static [&'static ParametricDef],
    enums: &'static [&'static EnumDef],
    materialize: Materialize,
    add_patterns: fn(&mut PatternSet),
    inline_rule: fn(&Ir, Op, Op) -> bool,
    attribute_check: Option<AttributeCheck>,
    symbol_attribute_check: Option<SymbolAttributeCheck>,
    is_partial: bool,
    is_open: bool,
    has_pure_syntax: bool,
    packs_bits: bool,
    has_former_spelling: fn(&str) -> bool,
    ops_by_name: OnceLock<FxHashMap<&'static str, OpName>>,
}

impl Dialect {
    /// A dialect with the ops of these [`ops!`](crate::ops) tables.
    pub const fn new(name: &'static str, op_tables: &'static [&'static [OpName]]) -> Self {
        Self {
            name,
            op_tables,
            late_ops: || &[],
            types: &[],
            attrs: &[],
            enums: &[],
            materialize: |_, _, _| None,
            add_patterns: |_| {},
            inline_rule: |_, _, _| true,
            attribute_check: None,
            symbol_attribute_check: None,
            is_partial: false,
            is_open: false,
            has_pure_syntax: false,
            packs_bits: true,
            has_former_spelling: |_| false,
            ops_by_name: OnceLock::new(),
        }
    }

    /// Adds ops that are made with [`OpName::define`]. `ops` is not called until an op of the dialect is
    /// needed, and must give the same ones each time.
    pub const fn with_late_ops(mut self, ops: fn() -> &'static [OpName]) -> Self {
        self.late_ops = ops;
        self
    }

    /// Sets its types.
    pub const fn with_types(mut self, types: &'static [&'static ParametricDef]) -> Self {
        self.types = types;
        self
    }

    /// Sets its attributes, apart from enums.
    pub const fn with_attrs(mut self, attrs: &'static [&'static ParametricDef]) -> Self {
        self.attrs = attrs;
        self
    }

    /// Sets its enum attributes.
    pub const fn with_enums(mut self, enums: &'static [&'static EnumDef]) -> Self {
        self.enums = enums;
        self
    }

    /// Says which constant op holds an attribute that one of its ops folded to.
    pub const fn with_constants(mut self, materialize: Materialize) -> Self {
        self.materialize = materialize;
        self
    }

    /// Sets the canonicalization patterns that it adds to the ops of other dialects.
    pub const fn with_patterns(mut self, add_patterns: fn(&mut PatternSet)) -> Self {
        self.add_patterns = add_patterns;
        self
    }

    /// Sets the check of each attribute called `dialect.something` on an op of any dialect. It runs after the op's
    /// own checks, and before the ops in its regions are verified. A message without a location continues
    /// "the op has the attribute, which".
    ///
    /// ```
    /// use ir_core::{Attr, Context, Dialect, Ir, ensure};
    ///
    /// static TUNE: Dialect = Dialect::new("tune", &[]).with_attribute_check(|_, _, name, value| {
    ///     ensure!(name == "tune.unroll", "is not known");
    ///     ensure!(value.as_i64().is_some(), "must be an integer");
    ///     Ok(())
    /// });
    ///
    /// let mut ir = Ir::new(&Context::new().with_dialect(&TUNE));
    /// ir.set_attribute(ir.root(), "tune.unroll", Attr::UNIT);
    /// let error = ir.verify().unwrap_err().to_string();
    /// assert!(error.ends_with("`builtin.module` has the attribute `tune.unroll`, which must be an integer"));
    /// ```
    pub const fn with_attribute_check(mut self, check: AttributeCheck) -> Self {
        self.attribute_check = Some(check);
        self
    }

    /// Like [`with_attribute_check`](Self::with_attribute_check), for attributes that refer to symbols. It runs
    /// once the op's symbol table is verified, and also gets the attributes of a function's arguments and results.
    pub const fn with_symbol_attribute_check(mut self, check: SymbolAttributeCheck) -> Self {
        self.symbol_attribute_check = Some(check);
        self
    }

    pub(crate) fn symbol_attribute_check(&self) -> Option<SymbolAttributeCheck> {
        self.symbol_attribute_check
    }

    pub(crate) fn attribute_check(&self) -> Option<AttributeCheck> {
        self.attribute_check
    }

    /// Promises that its syntax hooks and directives make an op from nothing but its text and its operands' types:
    /// not from its location, say, or from a counter. A line that repeats an earlier one is then not read again.
    pub const fn with_pure_syntax(mut self) -> Self {
        self.has_pure_syntax = true;
        self
    }

    pub(crate) fn has_pure_syntax(&self) -> bool {
        self.has_pure_syntax
    }

    /// Says that it may have more ops, types and attributes than it lists. The others are treated
    /// like those of an unknown dialect.
    pub const fn partial(mut self) -> Self {
        self.is_partial = true;
        self
    }

    /// Whether it may have more than it lists.
    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    /// Says that other versions of it have ops, types and attributes that it lacks. Where
    /// [unregistered dialects](crate::Context::with_unregistered_dialects) are allowed, those are treated like an
    /// unknown dialect's, and an op of an open dialect that has such a type or attribute is read as an unregistered
    /// op. Unlike in a [partial](Self::partial) dialect, what it does list is known in full.
    ///
    /// So its hooks may meet an unregistered op where they expect one of their own: as the parent, or as the
    /// terminator of a region, whose operands may then have [`Type::UNKNOWN`].
    pub const fn open(mut self) -> Self {
        self.is_open = true;
        self
    }

    /// For an [open](Self::open) dialect, sets the test of whether a text has something that only its older versions
    /// wrote. Where unregistered dialects are allowed, a type or attribute that fails to read and passes the test is
    /// kept as text. A file that still fails, and passes the test, is read with the whole dialect carried.
    pub const fn with_former_spellings(mut self, test: fn(&str) -> bool) -> Self {
        self.has_former_spelling = test;
        self
    }

    pub(crate) fn has_former_spelling(&self, text: &str) -> bool {
        self.is_open && (self.has_former_spelling)(text)
    }

    /// Whether it is [open](Self::open).
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Whether names that it does not list may be its own all the same.
    pub(crate) fn may_have_more(&self) -> bool {
        self.is_partial || self.is_open
    }

    /// Has its ops print booleans in hex with a byte for each, as the releases after MLIR 22 do, and not eight to a
    /// byte. Both are always read.
    pub const fn with_unpacked_booleans(mut self) -> Self {
        self.packs_bits = false;
        self
    }

    pub(crate) fn packs_bits(&self) -> bool {
        self.packs_bits
    }

    /// Limits inlining. `rule` gets an op of the callee and the call, whenever that op or the one
    /// around the call is of this dialect, and tells whether the op may go there.
    pub const fn with_inline_rule(mut self, rule: fn(&Ir, Op, Op) -> bool) -> Self {
        self.inline_rule = rule;
        self
    }

    /// Whether it lets `op`, of a callee's body, be copied to `call`.
    pub(crate) fn allows_inlining(&self, ir: &Ir, op: Op, call: Op) -> bool {
        (self.inline_rule)(ir, op, call)
    }

    /// Its name.
    #[inline]
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// All its ops.
    pub fn ops(&self) -> impl Iterator<Item = OpName> + use<> {
        self.op_tables.iter().copied().flatten().chain((self.late_ops)()).copied()
    }

    /// The op with this whole name.
    pub fn op(&self, name: &str) -> Option<OpName> {
        self.ops_by_name.get_or_init(|| self.ops().map(|op| (op.as_str(), op)).collect()).get(name).copied()
    }

    /// Its types.
    pub fn types(&self) -> &'static [&'static ParametricDef] {
        self.types
    }

    /// Its attributes, apart from enums.
    pub fn attrs(&self) -> &'static [&'static ParametricDef] {
        self.attrs
    }

    /// Its enum attributes.
    pub fn enums(&self) -> &'static [&'static EnumDef] {
        self.enums
    }

    /// The constant op for `value` as a `ty`, if the dialect has one.
    pub fn materialize(&self, value: Attr, ty: Type, location: Location) -> Option<OpState> {
        (self.materialize)(value, ty, location)
    }

    /// Adds the canonicalization patterns that it has for the ops of other dialects.
    pub(crate) fn add_patterns(&self, patterns: &mut PatternSet) {
        (self.add_patterns)(patterns);
    }
}

impl fmt::Debug for Dialect {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}
