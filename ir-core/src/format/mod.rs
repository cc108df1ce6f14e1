//! MLIR's declarative assembly language, compiled. `ir-parse` runs a [`Format`] to read an op and
//! `ir-print` runs the same one to write it.

mod compile;
mod coverage;
mod fit;
mod parameters;
mod spacing;
mod tokens;

use smol_str::SmolStr;

pub use parameters::ParameterDirective;
pub(crate) use parameters::ParameterFormat;

use crate::def::{Derivation, Part};
use crate::{Directive, Ir, Name, Op, OpDef, ParametricDef, Region, SlotKind, Type, Value};

/// The custom syntax of one op.
pub struct Format {
    pub elements: Vec<Element>,
    /// The same without those that only the printer needs.
    pub read_elements: Vec<Element>,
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
    fit: fit::Fit,
    /// Whether it has a `custom<...>`.
    pub has_directives: bool,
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

impl TypeList {
    /// The values of `op` whose types it lists.
    #[inline]
    pub fn values(self, ir: &Ir, op: Op) -> &[Value] {
        match self {
            TypeList::Operand(group) => op.operand_group(ir, group),
            TypeList::Result(group) => op.result_group(ir, group),
            TypeList::AllOperands => op.operands(ir),
            TypeList::AllResults => op.results(ir),
        }
    }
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

impl Element {
    /// Whether it has something to say about `op`, whose definition is `def`.
    #[inline]
    pub fn is_present(&self, ir: &Ir, op: Op, def: &OpDef) -> bool {
        let has_blocks = |regions: &[Region]| regions.iter().any(|region| !region.is_empty(ir));
        let has_values = |list: TypeList| !list.values(ir, op).is_empty();
        match *self {
            Element::Operand(group) => {
                let sizes = def.operands()[group].inner_sizes().and_then(|index| op.property_at(ir, index));
                match sizes.and_then(|sizes| sizes.as_int_array()) {
                    Some(sizes) => !sizes.is_empty(),
                    None => has_values(TypeList::Operand(group)),
                }
            }
            Element::AllOperands => has_values(TypeList::AllOperands),
            Element::Types(list) | Element::UnnamedType(list, _) => has_values(list),
            Element::FunctionalType(inputs, results) => has_values(inputs) || has_values(results),
            Element::Property { index, .. } | Element::Flag(index) => {
                op.property_at(ir, index).is_some_and(|value| Some(value) != def.properties()[index].default())
            }
            Element::Region(group) => has_blocks(op.region_group(ir, group)),
            Element::AllRegions => has_blocks(op.regions(ir)),
            Element::Successor(group) => !op.successor_group(ir, group).is_empty(),
            Element::AllSuccessors => !op.successors(ir).is_empty(),
            Element::Optional(ref group) => group.anchor.is_present(ir, op, def),
            Element::Custom { ref arguments, .. } => {
                arguments.iter().any(|argument| !argument.is_reference && argument.element.is_present(ir, op, def))
            }
            _ => false,
        }
    }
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
