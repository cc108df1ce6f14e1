//! Named ops of `linalg` whose bodies computed something else than those that custom syntax gives today.

use ir_core::{AffineMap, Attr, Block, InsertPoint, Ir, Op, OpState, Rewriter, Type, Verdict};

use super::age::{Age, is_at_most};
use super::edit::{operands, take};
use super::extremes::Extreme;
use super::linalg::with_maps;
use super::today;
use crate::linalg::structured::{Indexing, payload_type};

/// Its one block, and the op whose result that yields.
fn last_step(ir: &Ir, op: Op) -> Option<(Block, Op)> {
    let [region] = op.regions(ir) else { return None };
    let body = region.only_block(ir)?;
    let [yielded] = body.last_op(ir)?.operands(ir) else { return None };
    Some((body, yielded.op(ir).filter(|step| step.block(ir) == Some(body))?))
}

pub(super) fn may_differ(ir: &Ir, op: Op) -> bool {
    op.name(ir).as_str() == "linalg.fill"
        || matches!(op.interface(ir), Some(Indexing::Formula(_) | Indexing::GivenOr(_)))
}

pub(super) fn restore(rw: &mut Rewriter<'_>, op: Op, age: Age) -> Verdict {
    let Some((body, step)) = last_step(rw, op) else { return Ok(()) };
    let name = op.name(rw).as_str();
    if name == "linalg.fill" {
        return convert_before_filling(rw, op, body);
    }
    let (&[left, right], &[result]) = (step.operands(rw), step.results(rw)) else { return Ok(()) };
    let location = step.location(rw);
    let step_name = step.name(rw).as_str().trim_start_matches("arith.");
    match Extreme::split(step_name) {
        // Today's op refuses floats.
        Some((_, "imumf")) if name.ends_with("_unsigned") => {}
        Some((extreme, "imumf")) if is_at_most(age, 13, "treated NaN differently")? => {
            let chosen = rw.at(InsertPoint::Before(step), |rw| extreme.select(rw, left, right, location));
            rw.replace(step, &[chosen]);
        }
        _ if step_name == "ori" && result.ty(rw) == Type::I1 && is_at_most(age, 14, "added `i1` values modulo 2")? => {
            let sum = OpState::new(today("arith.addi"), location).operand(left).operand(right).result(Type::I1);
            rw.at(InsertPoint::Before(step), |rw| rw.replace_with(step, sum));
        }
        _ => return Ok(()),
    }
    generalize(rw, op)
}

/// Other tools take a named op to have today's body, so one with another becomes a `linalg.generic`.
fn generalize(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let given = take(rw, op, "indexing_maps").and_then(Attr::as_array);
    let given: Option<Vec<AffineMap>> = given.and_then(|maps| maps.iter().map(|map| map.as_affine_map()).collect());
    let Some(Indexing::Formula(formula) | Indexing::GivenOr(formula)) = op.interface(rw) else { return Ok(()) };
    let maps = given.unwrap_or_else(|| formula.maps(op.property(rw, "strides"), op.property(rw, "dilations")).to_vec());
    with_maps(rw, op, "linalg.generic", &maps)
}

/// `fill ins(%x : f64) outs(%m : memref<?xf32>)` becomes `fill ins(truncf %x)`: today a fill does not
/// convert. The conversion is what its body holds, and it cannot fail.
fn convert_before_filling(rw: &mut Rewriter<'_>, op: Op, body: Block) -> Verdict {
    let [value, output] = operands(rw, op)?;
    let element = payload_type(output.ty(rw));
    let (&[argument, former], Some(exit)) = (body.arguments(rw), body.last_op(rw)) else { return Ok(()) };
    let converted = exit.operand(rw, 0);
    let is_conversion = argument.ty(rw) == value.ty(rw) && converted.ty(rw) == element && former.is_unused(rw);
    let steps: Vec<Op> = body.ops(rw).filter(|&step| step != exit).collect();
    let is_cast = |step: &Op| matches!(step.name(rw).dialect(), "arith" | "complex") && step.regions(rw).is_empty();
    if value.ty(rw) == element || !is_conversion || !steps.iter().all(is_cast) {
        return Ok(());
    }
    rw.replace_uses(argument, value);
    for step in steps {
        rw.move_op(step, InsertPoint::Before(op));
    }
    rw.set_operand(op, 0, converted);
    rw.modify(op, |ir| ir.set_type(argument, element));
    rw.set_operand(exit, 0, argument);
    Ok(())
}
