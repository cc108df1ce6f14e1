//! Checks that several dialects make.

use ir_core::{DYNAMIC, Ir, Op, Region, Type, Value, Verdict, counted, ensure};

use super::mixed::count_dynamic;
use super::shapes::extents;
use super::strides::has_unit_last_stride;

/// The types of an op's first operand and first result.
pub(crate) fn end_types(ir: &Ir, op: Op) -> (Type, Type) {
    (op.operand(ir, 0).ty(ir), op.result_type(ir, 0))
}

/// Checks that there is one index per dimension of `container`.
pub(crate) fn verify_indices(ir: &Ir, container: Value, indices: &[Value]) -> Verdict {
    let ty = container.ty(ir);
    let found = indices.len();
    let rank = extents(ty).len();
    ensure!(rank == found, "needs one index per dimension of `{ty}`, which makes {rank}, but has {found}");
    Ok(())
}

/// Checks that there is one size per dynamic extent of `ty`.
pub(crate) fn verify_dynamic_sizes(ty: Type, sizes: &[Value]) -> Verdict {
    let wanted = count_dynamic(extents(ty));
    let found = sizes.len();
    ensure!(wanted == found, "needs {} for `{ty}`, but has {found}", counted(wanted, "dynamic size"));
    Ok(())
}

/// Checks that two types have one element type.
pub(crate) fn verify_same_element(left: Type, right: Type) -> Verdict {
    ensure!(left.element_or_self() == right.element_or_self(), "needs one element type in `{left}` and `{right}`");
    Ok(())
}

/// Checks that two types could have one shape at run time.
pub(crate) fn verify_shapes_agree(left: Type, right: Type) -> Verdict {
    ensure!(left.has_compatible_shape(right), "needs shapes that agree, unlike `{left}` and `{right}`");
    Ok(())
}

/// Checks that a 1-D `shape` operand has as many entries as `result` has dimensions.
pub(crate) fn verify_shape_operand(shape: Type, result: Type) -> Verdict {
    let Some(rank) = result.rank() else { return Ok(()) };
    ensure!(extents(shape) == [rank as i64], "needs a shape of length {rank} for `{result}`, but has `{shape}`");
    Ok(())
}

/// Checks that `vector.load` and `vector.store` can move a `vector` in a memref of type `base`.
pub(crate) fn verify_contiguous(base: Type, vector: Type) -> Verdict {
    let is_one_lane = vector.element_count() == Some(1) && !vector.is_scalable();
    ensure!(is_one_lane || has_unit_last_stride(base), "needs a last stride of 1 in `{base}`");
    ensure!(base.rank() >= vector.rank(), "cannot move `{vector}` in a memref of lower rank");
    Ok(())
}

/// Checks that a loop's body starts with `count` induction variables of type `ty`, and has one more
/// argument for each of `carried` values.
pub(crate) fn verify_body_arguments(ir: &Ir, body: Region, count: usize, ty: Type, carried: usize) -> Verdict {
    let arguments = body.arguments(ir);
    ensure!(
        arguments.len() == count + carried,
        "has {} in its body, but needs {} and {}",
        counted(arguments.len(), "argument"),
        counted(count, "induction variable"),
        counted(carried, "carried value")
    );
    for variable in &arguments[..count] {
        ensure!(
            variable.ty(ir) == ty,
            "has an induction variable of type `{}`, but bounds of type `{ty}`",
            variable.ty(ir)
        );
    }
    Ok(())
}

/// Checks that `values`, each of which is a `noun`, have the types of the results of `op`.
pub(crate) fn verify_like_results(ir: &Ir, values: &[Value], noun: &str, op: Op) -> Verdict {
    let results = op.results(ir);
    ensure!(
        values.len() == results.len(),
        "has {} for {}",
        counted(values.len(), noun),
        counted(results.len(), "result")
    );
    for (index, (value, result)) in values.iter().zip(results).enumerate() {
        let ty = value.ty(ir);
        let wanted = result.ty(ir);
        ensure!(ty == wanted, "has `{ty}` as {noun} #{index}, but the result is `{wanted}`");
    }
    Ok(())
}

/// `[2, ?, 4]`, for messages.
pub(crate) fn spell(numbers: &[i64]) -> String {
    let each: Vec<_> = numbers.iter().map(|&n| if n == DYNAMIC { "?".into() } else { n.to_string() }).collect();
    format!("[{}]", each.join(", "))
}
