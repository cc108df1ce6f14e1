//! What an op is, as data. One definition drives parsing, printing, verifying, type inference and
//! rewriting. Built-in tables and user code make definitions the same way, with [`OpDefBuilder`].

mod builder;
pub mod constraints;
mod dialect;
mod enums;
mod facts;
mod macros;
mod name;
mod parameter;
mod parameter_access;
mod parametric;
mod specs;
mod summary;
mod traits;
#[allow(missing_docs, reason = "only `internal` exports it")]
mod type_rules;

use std::any::{Any, TypeId};

pub use builder::OpDefBuilder;
pub use dialect::{AttributeOwner, Dialect};
pub use enums::EnumDef;
pub use name::{OpDeclaration, OpKind, OpName, OpView};
pub use parameter::Parameter;
pub use parameter_access::FromParameter;
pub use parametric::ParametricDef;
pub use specs::group_range;
pub use specs::{Arity, GroupSpec, PropertySpec, ValueSpec};
pub use summary::with_row_attributes;
pub use traits::Traits;
pub use type_rules::{Derivation, Part, TypeRule};

use crate::format::Format;
use crate::interfaces::{EffectKind, Effects};
use crate::verify::Shortcut;
use crate::{
    Attr, Diagnostic, Folded, Folder, Ir, Op, OpParser, OpPrinter, OpState, ParseResult, Pattern, SymbolTables, Types,
    Value,
};

/// The outcome of a check.
pub type Verdict = Result<(), Diagnostic>;

/// Receives the name that a value should be printed with.
pub type SetName<'a> = &'a mut dyn FnMut(Value, &str);

macro_rules! hook {
    ($($signature:tt)*) => { Box<dyn Fn $($signature)* + Send + Sync> };
}

/// The hand-written parts of a definition.
#[derive(Default)]
#[allow(clippy::type_complexity, missing_docs, reason = "each signature stands once, here")]
pub struct Hooks {
    pub parse: Option<hook!((&mut OpParser<'_>, &mut OpState) -> ParseResult<()>)>,
    pub print: Option<hook!((&mut OpPrinter<'_>, &Ir, Op))>,
    pub fits_syntax: Option<hook!((&Ir, Op) -> bool)>,
    pub name_results: Option<hook!((&Ir, Op, SetName<'_>))>,
    pub name_arguments: Option<hook!((&Ir, Op, SetName<'_>))>,
    pub(crate) infer: Option<hook!((&Ir, &OpState) -> Result<Types, Diagnostic>)>,
    pub(crate) verify: Vec<hook!((&Ir, Op) -> Verdict)>,
    pub(crate) verify_regions: Vec<hook!((&Ir, Op) -> Verdict)>,
    pub(crate) verify_symbols: Option<hook!((&Ir, Op, &mut SymbolTables) -> Verdict)>,
    pub(crate) has_symbols: Option<hook!((&Ir, Op) -> bool)>,
    pub(crate) fold: Option<hook!((&mut Folder<'_>, Op) -> Option<Folded>)>,
    pub(crate) effects: Option<hook!((&Ir, Op, &mut Effects))>,
    pub(crate) speculatable: Option<hook!((&Ir, Op) -> bool)>,
}

/// The definition of one kind of op.
#[derive(Default)]
pub struct OpDef {
    traits: Traits,
    is_registered: bool,
    /// What code that cannot run here decides for each op.
    undecided_traits: Traits,
    is_partly_known: bool,
    operands: Vec<ValueSpec>,
    results: Vec<ValueSpec>,
    properties: Vec<PropertySpec>,
    regions: Vec<GroupSpec>,
    successors: Vec<GroupSpec>,
    /// Property numbers, sorted by name.
    property_order: Vec<usize>,
    /// The values that a new op gets for properties that it leaves out.
    defaults: Vec<(usize, Attr)>,
    /// Whether each operand group, and each result group, is exactly one value, so that its number is its position.
    pub(crate) has_fixed_operands: bool,
    pub(crate) has_fixed_results: bool,
    /// The number of its one operand group that varies, if the others do not and there are no segment sizes.
    pub(crate) only_varying_operand: Option<usize>,
    /// The numbers of the properties that the verifier asks any symbol for.
    pub(crate) symbol_properties: facts::SymbolProperties,
    pub(crate) is_tied_to_parent: bool,
    pub(crate) ties_children: bool,
    /// The quick way to verify it.
    pub(crate) shortcut: Shortcut,
    operand_segments: Option<usize>,
    result_segments: Option<usize>,
    type_rules: Vec<TypeRule>,
    result_plan: Option<Vec<(Part, Derivation)>>,
    parents: Vec<OpName>,
    implicit_terminator: Option<OpName>,
    default_dialect: Option<&'static str>,
    format: Option<Format>,
    format_text: Option<String>,
    why_no_syntax: Option<String>,
    summary: summary::Summary,
    declared_effects: Vec<(EffectKind, Option<Part>)>,
    patterns: Vec<Pattern>,
    interfaces: Vec<(TypeId, Box<dyn Any + Send + Sync>)>,
    hooks: Hooks,
}

impl OpDef {
    /// Whether a dialect defines it. Of an unregistered op nothing is known.
    #[inline]
    pub fn is_registered(&self) -> bool {
        self.is_registered
    }

    /// Whether it has all of `traits`.
    #[inline]
    pub fn has(&self, traits: Traits) -> bool {
        self.traits.contains(traits)
    }

    /// Whether it is isolated but not a module. Such ops are the unit of parallel work.
    #[inline]
    pub(crate) fn is_function_like(&self) -> bool {
        self.has(Traits::ISOLATED) && !self.has(Traits::SYMBOL_TABLE)
    }

    /// All its traits.
    pub fn traits(&self) -> Traits {
        self.traits
    }

    /// The operand groups.
    #[inline]
    pub fn operands(&self) -> &[ValueSpec] {
        &self.operands
    }

    /// The result groups.
    #[inline]
    pub fn results(&self) -> &[ValueSpec] {
        &self.results
    }

    /// The properties, in the order of their numbers.
    #[inline]
    pub fn properties(&self) -> &[PropertySpec] {
        &self.properties
    }

    /// The region groups.
    #[inline]
    pub fn regions(&self) -> &[GroupSpec] {
        &self.regions
    }

    /// The successor groups.
    #[inline]
    pub fn successors(&self) -> &[GroupSpec] {
        &self.successors
    }

    /// The number of the property called `name`.
    #[inline]
    pub fn property_index(&self, name: &str) -> Option<usize> {
        self.properties.iter().position(|spec| spec.name() == name)
    }

    /// The terminator that custom syntax leaves out when it has no operands.
    pub fn implicit_terminator(&self) -> Option<OpName> {
        self.implicit_terminator
    }

    /// The dialect whose prefix the ops in its regions may leave out.
    #[inline]
    pub fn default_dialect(&self) -> Option<&'static str> {
        self.default_dialect
    }

    /// Why it can be read only in generic form, if its definition says.
    pub fn why_no_syntax(&self) -> Option<&str> {
        self.why_no_syntax.as_deref()
    }

    /// Its canonicalization patterns.
    #[inline]
    pub fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }

    /// Its implementation of the interface `I`, such as `dyn Branch`.
    #[inline]
    pub fn interface<I: ?Sized + 'static>(&self) -> Option<&'static I> {
        let (_, implementation) = self.interfaces.iter().find(|entry| entry.0 == TypeId::of::<I>())?;
        implementation.downcast_ref::<&'static I>().copied()
    }
}

/// What the parser, the printer and the verifier ask.
impl OpDef {
    /// Whether it has `traits`, or nothing here can tell.
    #[inline]
    pub fn might_have(&self, traits: Traits) -> bool {
        (self.traits | self.undecided_traits).contains(traits) || !self.is_registered
    }

    /// Whether a type rule that has no answer means "unknown", and not "invalid".
    pub(crate) fn is_partly_known(&self) -> bool {
        self.is_partly_known
    }

    #[inline]
    pub(crate) fn format(&self) -> Option<&Format> {
        self.format.as_ref()
    }

    #[inline]
    pub(crate) fn hooks(&self) -> &Hooks {
        &self.hooks
    }

    /// The number of the property that holds the size of each operand group, if it needs one.
    #[inline]
    pub fn operand_segments(&self) -> Option<usize> {
        self.operand_segments
    }

    /// The same for its results.
    #[inline]
    pub fn result_segments(&self) -> Option<usize> {
        self.result_segments
    }

    #[inline]
    pub(crate) fn sorted_properties(&self) -> impl Iterator<Item = (usize, &PropertySpec)> {
        self.property_order.iter().map(|&index| (index, &self.properties[index]))
    }

    #[inline]
    pub(crate) fn defaults(&self) -> &[(usize, Attr)] {
        &self.defaults
    }

    #[inline]
    pub(crate) fn type_rules(&self) -> &[TypeRule] {
        &self.type_rules
    }

    #[inline]
    pub(crate) fn parents(&self) -> &[OpName] {
        &self.parents
    }

    #[inline]
    pub(crate) fn declared_effects(&self) -> &[(EffectKind, Option<Part>)] {
        &self.declared_effects
    }
}
