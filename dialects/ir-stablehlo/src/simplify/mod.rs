//! `stablehlo-aggressive-simplification`. No rewrite changes a float result.

mod arithmetic;
mod control;
mod dynamic;
mod layout;
mod reductions;
mod selection;
mod slices;
mod unused;

pub(crate) use control::add_constant_control;
pub(crate) use dynamic::{gather_of_one_slice, static_dimension_size, static_slice};
use ir_pass::{Pass, PassInfo};
pub(crate) use selection::{is_integer_order, settled_select};

use crate::shared::rewriting::Rules;

const NAME: &str = "stablehlo-aggressive-simplification";

pub(crate) const INFO: PassInfo =
    PassInfo::new(NAME, "Remove StableHLO's identities, merge its chains, and make dynamic ops static", |_, _| {
        Ok(new_pass())
    });

fn new_pass() -> Box<dyn Pass> {
    let mut rules = Rules::default();
    for add in [arithmetic::add, selection::add, layout::add, slices::add, dynamic::add, reductions::add, control::add]
    {
        add(&mut rules);
    }
    rules.into_pass(NAME)
}
