//! When inlining keeps affine ops valid. At the top of the callee every value is a symbol, and deeper
//! in the caller it may not be.

use ir_core::interfaces::Call;
use ir_core::{Attr, Ir, Op, Traits, Type, Value};

use super::ops::{Apply, For, If, Parallel};
use super::scope::Role;

/// Whether `op`, of a callee's body, may be copied to `call`.
pub(super) fn allows(ir: &Ir, op: Op, call: Op) -> bool {
    let Some(host) = call.parent(ir).filter(|host| !host.has(ir, Traits::AFFINE_SCOPE)) else { return true };
    let is_affine = op.name(ir).dialect() == "affine";
    if !(host.is::<For>(ir) || host.is::<If>(ir) || host.is::<Parallel>(ir)) {
        return !is_affine;
    }
    match op.property(ir, "map").and_then(Attr::as_affine_map).filter(|_| is_affine) {
        Some(map) => {
            let inputs = op.operands(ir).iter().rev().take(map.num_inputs() as usize);
            inputs
                .enumerate()
                .all(|(from_end, &input)| keeps_role(ir, input, call, from_end < map.num_symbols() as usize))
        }
        None => op.regions(ir).is_empty() && op.has_no_effects(ir),
    }
}

fn keeps_role(ir: &Ir, input: Value, call: Op, is_symbol: bool) -> bool {
    if let Some(producer) = input.op(ir) {
        return producer.has(ir, Traits::CONSTANT) || !is_symbol && producer.is::<Apply>(ir);
    }
    let arguments = call.interface::<dyn Call>(ir).map_or(&[][..], |site| &call.operands(ir)[site.arguments(ir, call)]);
    let passed = arguments.get(input.index(ir)).filter(|passed| passed.ty(ir) == Type::INDEX);
    passed.is_some_and(|&passed| {
        Role::seen_from(ir, call, passed) <= if is_symbol { Role::Symbol } else { Role::Dimension }
    })
}
