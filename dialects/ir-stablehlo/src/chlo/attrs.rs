//! The dialect's enums and attributes.

use ir_core::constraints::{AttrConstraint, AttrSyntax};
use ir_core::{EnumDef, ParametricDef};

use crate::shared::constraints::{any_attr, is_array_of};
use crate::shared::fields::{self, Field};
use crate::stablehlo::attrs::{DIRECTIONS, ORDERS, PRECISIONS, is_case_of, of_kind};

pub(super) static ENUMS: &[&EnumDef] = &[&COMPARISON_DIRECTION, &COMPARISON_TYPE, &PRECISION];
pub(super) static ATTRS: &[&ParametricDef] = &[&RAGGED_DOT];

pub(crate) static COMPARISON_DIRECTION: EnumDef = EnumDef::new("chlo.comparison_direction", DIRECTIONS).unbracketed();
pub(crate) static COMPARISON_TYPE: EnumDef = EnumDef::new("chlo.comparison_type", ORDERS).unbracketed();
static PRECISION: EnumDef = EnumDef::new("chlo.precision", PRECISIONS).unbracketed();

pub(super) const DIRECTION_ATTR: AttrConstraint =
    AttrConstraint::new("a `#chlo<comparison_direction ...>`", AttrSyntax::Enum(&COMPARISON_DIRECTION));
pub(super) const ORDER_ATTR: AttrConstraint =
    AttrConstraint::new("a `#chlo<comparison_type ...>`", AttrSyntax::Enum(&COMPARISON_TYPE));
pub(super) const PRECISION_CONFIG: AttrConstraint =
    any_attr("an array of precisions", &|attr| is_array_of(attr, |item| is_case_of(item, &PRECISION)));

const RAGGED_FIELDS: &[Field] = &[
    Field::List("lhs_batching_dimensions"),
    Field::List("rhs_batching_dimensions"),
    Field::List("lhs_contracting_dimensions"),
    Field::List("rhs_contracting_dimensions"),
    Field::List("lhs_ragged_dimensions"),
    Field::List("rhs_group_dimensions"),
];

pub(crate) static RAGGED_DOT: ParametricDef = ParametricDef::new("chlo.ragged_dot")
    .encoded()
    .syntax(&|p| fields::parse(p, RAGGED_FIELDS), &|w, values| fields::print(w, RAGGED_FIELDS, values));

pub(super) const RAGGED_DIMS: AttrConstraint = of_kind("a `#chlo.ragged_dot`", &RAGGED_DOT);
