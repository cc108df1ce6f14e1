//! MLIR's declarative assembly language, compiled. `ir-parse` runs a [`Format`] to read an op and
//! `ir-print` runs the same one to write it.

mod compile;
mod coverage;
mod parameters;
mod spacing;
mod tokens;

use smol_str::SmolStr;

pub(crate) use parameters::ParameterFormat;

use crate::def::{Derivation, Part};
use crate::{Directive, Name, ParametricDef, SlotKind, Type};

/// The custom syntax of one op.
pub struct Format {
    pub elements: Vec<Element>,
    /// How to find the types that the text does not give, in order.
    pub type_plan: Vec<(Part, Derivation)>,
    /// The types that the text implies although others are valid, for which it is then no use.
    pub assumed_types: Vec<(Part, Type)>,
    /// Whether the results come from the definition's inference hook.
    pub infers_results: bool,
    /// For each property, whether it is spelled outside `attr-dict`.
    pub spelled_properties: Vec<bool>,
    /// Whether `prop-dict` takes the other properties, so that `attr-dict` has none.
    pub has_prop_dict: bool,
    /// Whether the text holds `operands`, `type(operands)` or `type(results)`.
    pub has_all_operands: bool,
    pub has_all_operand_types: bool,
    pub has_all_result_types: bool,
}

/// A list of types in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeList {
    Operand(usize),
    Result(usize),
    AllOperands,
    AllResults,
}

#[derive(Clone, Debug)]
pub enum Element {
    /// A keyword or punctuation.
    Literal(SmolStr),
    /// Printed, and not looked for when reading.
    Space,
    Newline,
    /// `` `` `` and `` ` ` `` in the source; the spacing step removes them.
    Glue,
    ForcedSpace,
    Operand(usize),
    Property {
        index: usize,
        qualified: bool,
    },
    Region(usize),
    Successor(usize),
    AllOperands,
    AllRegions,
    AllSuccessors,
    Types(TypeList),
    /// The one type of a group, without its `!dialect.name`.
    UnnamedType(TypeList, &'static ParametricDef),
    /// `"text"`, as an argument of a directive.
    Text(Name),
    FunctionalType(TypeList, TypeList),
    AttrDict {
        keyword: bool,
    },
    PropDict,
    /// A unit property that the group or clause around it stands for.
    Flag(usize),
    Optional(Box<OptionalGroup>),
    /// Clauses in any order, each at most once.
    Oilist(Vec<Clause>),
    Custom {
        directive: Directive,
        arguments: Vec<Argument>,
    },
}

#[derive(Clone, Debug)]
pub struct OptionalGroup {
    /// When printing, the group appears if this is present.
    pub anchor: Element,
    /// When reading, the group is there if its first element is.
    pub present: Vec<Element>,
    pub absent: Vec<Element>,
    /// The anchor is in the second half: `(a) : ($b^)?`.
    pub is_inverted: bool,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub keyword: SmolStr,
    /// Starts with the keyword, after any space.
    pub elements: Vec<Element>,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub element: Element,
    pub kind: SlotKind,
    /// `ref(...)`: it was read earlier, and the directive only looks at it.
    pub is_reference: bool,
}
