//! The enums and attributes of `index`.

use ir_core::EnumDef;
use ir_core::constraints::{AttrConstraint, AttrSyntax};

use crate::arith::IntPredicate;

pub(super) static PREDICATE: EnumDef = EnumDef::new("index.cmp_predicate", IntPredicate::CASES).unbracketed();
pub(super) const PREDICATE_ATTR: AttrConstraint =
    AttrConstraint::new("an `#index<cmp_predicate>`", AttrSyntax::Enum(&PREDICATE));
