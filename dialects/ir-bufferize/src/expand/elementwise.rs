//! Scalar ops that are applied to whole tensors.

use ir_core::{Location, Op, OpState, Rewriter, Traits, Type, Value, Values};
use ir_dialects::arith::build::{CastOp, cast};
use ir_dialects::tensor;

use crate::build::{empty, extents, generic, identity, is_tensor, map_of_dims};

/// `addf %a, %b : tensor<..>` becomes a `linalg.generic` around `addf` on elements. An operand of the result's type
/// serves as the output, so that bufferization may reuse its buffer; the body does not read it as such.
pub(crate) fn elementwise_to_generic(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    if !op.has(rw, Traits::ELEMENTWISE) || !op.regions(rw).is_empty() || op.results(rw).is_empty() {
        return None;
    }
    let is_scalar_op = ["arith", "math", "complex"].contains(&op.name(rw).dialect());
    let rank = op.result_type(rw, 0).rank().filter(|_| is_scalar_op)?;
    let operands: Values = op.operands(rw).into();
    let model = *operands.iter().find(|&&operand| is_tensor(rw, operand))?;
    // With one condition for all elements, a `select` picks a whole buffer.
    let picks_whole = op.is::<ir_dialects::arith::ops::Select>(rw) && !is_tensor(rw, operands[0]);
    let fits = |ty: Type| !ty.is_shaped() || ty.is_tensor() && ty.rank() == Some(rank);
    if picks_whole || !op.operand_types(rw).into_iter().chain(op.result_types(rw)).all(fits) {
        return None;
    }

    let location = op.location(rw);
    let mut outputs = Values::new();
    for ty in op.result_types(rw) {
        let alike = operands.iter().copied().find(|operand| operand.ty(rw) == ty);
        outputs.push(alike.unwrap_or_else(|| {
            let sizes = extents(rw, model, location);
            empty(rw, ty, &sizes, location)
        }));
    }
    let map = |&value: &Value| if is_tensor(rw, value) { identity(rank) } else { map_of_dims(rank, []) };
    let maps: Vec<_> = operands.iter().chain(&outputs).map(map).collect();
    let new = generic(rw, &operands, &outputs, &maps, location, |rw, elements| {
        let mut state = OpState::like(rw, op);
        state.operands = elements[..operands.len()].into();
        state.result_types = rw.types_of(&elements[operands.len()..]);
        rw.insert(state).results(rw).into()
    });
    let results: Values = new.results(rw).into();
    rw.replace(op, &results);
    Some(())
}

/// `arith` takes no integers with a sign, but their bits are those of one without.
fn with_sign_of(rw: &mut Rewriter<'_>, value: Value, ty: Type, location: Location) -> Value {
    if value.ty(rw) == ty {
        return value;
    }
    let name = rw.context().op_name("builtin.unrealized_conversion_cast");
    rw.value(OpState::new(name, location).operand(value).result(ty))
}

/// `tensor.bitcast` becomes `arith.bitcast` on each element.
pub(super) fn bitcast(rw: &mut Rewriter<'_>, op: tensor::ops::Bitcast) -> Option<()> {
    let source = op.source(rw);
    let ty = op.dest(rw).ty(rw);
    let rank = source.ty(rw).rank().filter(|&rank| ty.rank() == Some(rank))?;
    let location = op.location(rw);
    let sizes = extents(rw, source, location);
    let output = empty(rw, ty, &sizes, location);
    let signless = |ty: Type| ty.width().filter(|_| ty.is_integer()).map_or(ty, Type::integer);
    let new = generic(rw, &[source], &[output], &[identity(rank); 2], location, |rw, elements| {
        let element = ty.element_or_self();
        let bits = with_sign_of(rw, elements[0], signless(elements[0].ty(rw)), location);
        let bits = rw.folded_value(cast(CastOp::Bitcast, bits, signless(element), location));
        Values::from_slice(&[with_sign_of(rw, bits, element, location)])
    });
    rw.replace(op, &[new.result(rw, 0)]);
    Some(())
}
