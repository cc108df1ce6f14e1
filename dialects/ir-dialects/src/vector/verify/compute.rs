//! Checks of the ops that compute on vectors, and of the ops on masks.

use ir_core::{AffineMap, Attr, Diagnostic, Ir, Type, Verdict, bail, counted, ensure};

use super::expect_type;
use crate::shared::lists::{ints, items};
use crate::shared::permutations::{position_mask, without};
use crate::shared::shapes::extents;
use crate::shared::verify::{spell, verify_same_element};
use crate::vector::attrs::{NEWLINE, REDUCTION, combining_op};
use crate::vector::dims::{Dim, Dims, dims, rank, vector_or_scalar};
use crate::vector::masks::{MASKABLE, expected_mask_type, iteration_space};
use crate::vector::ops::{
    ConstantMask, Contract, CreateMask, Mask, MultiReduction, OuterProduct, Print, Reduction, Scan, TransferRead,
};

fn kind_applies(kind: Attr, ty: Type) -> Verdict {
    ensure!(combining_op(kind, ty).is_some(), "cannot combine elements of type `{}` by {kind}", ty.element_or_self());
    Ok(())
}

pub(in crate::vector) fn contract(ir: &Ir, op: Contract) -> Verdict {
    let types = op.operand_types(ir);
    let iterators = items(op.iterator_types(ir));
    verify_same_element(types[0], types[1])?;
    let element = types[0].element_or_self();
    ensure!(!element.is_integer() || element.is_signless_integer(), "needs signless integers, not `{element}`");
    kind_applies(op.kind(ir), types[2])?;

    let maps: Vec<AffineMap> = items(op.indexing_maps(ir)).iter().filter_map(|map| map.as_affine_map()).collect();
    ensure!(maps.len() == 3, "needs an indexing map for each of its 3 operands, but has {}", maps.len());
    for (number, (map, &ty)) in maps.iter().zip(&types).enumerate() {
        let wanted = iterators.len();
        ensure!(map.num_symbols() == 0, "allows no symbols in indexing map #{number}");
        ensure!(map.num_dims() as usize == wanted, "needs {} in indexing map #{number}", counted(wanted, "dimension"));
        ensure!(
            map.results().len() == dims(ty).len(),
            "needs one result per dimension of `{ty}` in indexing map #{number}"
        );
        ensure!(
            map.is_projected_permutation(false),
            "needs distinct dimensions as the results of indexing map #{number}"
        );
    }

    let is_shared =
        |dim: usize| maps[..2].iter().all(|map| map.results().iter().any(|result| result.uses_dim(dim as u32)));
    let is_contracted = |dim: usize| iterators[dim].as_enum() == Some(REDUCTION) && is_shared(dim);
    ensure!((0..iterators.len()).any(is_contracted), "needs a reduction over a dimension that both factors have");
    let Some(space) = iteration_space(ir, op) else { bail!("has an iterator that neither factor uses") };
    for (map, &ty) in maps.iter().zip(&types) {
        for (dim, &extent) in map.results().iter().filter_map(|result| result.as_dim()).zip(extents(ty)) {
            let other = space[dim as usize].extent;
            ensure!(extent == other, "runs iterator #{dim} over both {extent} and {other} lanes");
        }
    }
    let is_scalar = (0..iterators.len()).all(is_contracted);
    let result = types[2];
    ensure!(
        !is_scalar || !result.is_vector(),
        "contracts every dimension, so it needs a scalar result, not `{result}`"
    );
    ensure!(
        is_scalar || result.is_vector(),
        "leaves dimensions uncontracted, so it needs a vector result, not `{result}`"
    );
    Ok(())
}

pub(in crate::vector) fn outer_product(ir: &Ir, op: OuterProduct) -> Verdict {
    let lhs = op.lhs(ir).ty(ir);
    let rhs = op.rhs(ir).ty(ir);
    let result = op.result_type(ir, 0);
    ensure!(rank(lhs) == 1, "needs a first factor of rank 1, not `{lhs}`");
    ensure!(
        !rhs.is_shaped() || dims(rhs).len() == 1,
        "needs a scalar or a vector of rank 1 as its second factor, not `{rhs}`"
    );
    let wanted = [extents(lhs), extents(rhs)].concat();
    ensure!(extents(result) == wanted, "needs a result of shape {}, not `{result}`", spell(&wanted));
    ensure!(
        !lhs.is_scalable() || !rhs.is_vector() || rhs.is_scalable(),
        "allows a scalable first factor only with a scalable second one"
    );
    op.acc(ir).map_or(Ok(()), |acc| expect_type("an accumulator", acc.ty(ir), result))?;
    kind_applies(op.kind(ir), result)
}

pub(in crate::vector) fn reduction(ir: &Ir, op: Reduction) -> Verdict {
    let source = op.source(ir).ty(ir);
    ensure!(rank(source) <= 1, "needs a vector of rank 0 or 1, not `{source}`");
    expect_type("a result", op.result_type(ir, 0), source.element_or_self())?;
    kind_applies(op.kind(ir), source)
}

pub(in crate::vector) fn multi_reduction(ir: &Ir, op: MultiReduction) -> Verdict {
    let source = op.source(ir).ty(ir);
    let reduced = ints(op.reduction_dims(ir));
    let Some(dropped) = position_mask(reduced, rank(source)) else {
        bail!("needs distinct dimensions of `{source}` to reduce, not {}", spell(reduced));
    };
    let kept: Dims = without(&dims(source), &dropped).collect();
    expect_type("a result", op.result_type(ir, 0), vector_or_scalar(&kept, source.element_or_self()))
}

pub(in crate::vector) fn scan(ir: &Ir, op: Scan) -> Verdict {
    let source = op.source(ir).ty(ir);
    let initial = op.initial_value(ir).ty(ir);
    let dim = op.reduction_dim(ir).as_i64().unwrap_or(-1);
    let Some(dropped) = position_mask(&[dim], rank(source)) else {
        bail!("scans dimension {dim}, which `{source}` lacks")
    };
    let wanted: Vec<i64> = without(extents(source), &dropped).collect();
    ensure!(extents(initial) == wanted, "needs an initial value of shape {}, not `{initial}`", spell(&wanted));
    kind_applies(op.kind(ir), source)
}

pub(in crate::vector) fn print(ir: &Ir, op: Print) -> Verdict {
    let is_bare = op.source(ir).is_none() && op.punctuation(ir).as_enum() == Some(NEWLINE);
    ensure!(
        op.stringLiteral(ir).is_none() || is_bare,
        "cannot print a value or a punctuation mark along with a string"
    );
    Ok(())
}

/// A mask of rank 0 has one bound, like one of a single lane.
fn bounded_dims(mask: Type, found: usize) -> Result<Dims, Diagnostic> {
    let dims = if rank(mask) == 0 { Dims::from_elem(Dim::UNIT, 1) } else { dims(mask) };
    ensure!(found == dims.len(), "needs {} for `{mask}`, but has {found}", counted(dims.len(), "bound"));
    Ok(dims)
}

pub(in crate::vector) fn constant_mask(ir: &Ir, op: ConstantMask) -> Verdict {
    let sizes = ints(op.mask_dim_sizes(ir));
    for (&size, Dim { extent, is_scalable }) in sizes.iter().zip(bounded_dims(op.result_type(ir, 0), sizes.len())?) {
        ensure!((0..=extent).contains(&size), "has the bound {size} for a dimension of {extent}");
        ensure!(!is_scalable || size == 0 || size == extent, "must set all of a scalable dimension, or none of it");
    }
    ensure!(!sizes.contains(&0) || sizes.iter().all(|&size| size == 0), "has one bound of 0, so all must be 0");
    Ok(())
}

pub(in crate::vector) fn create_mask(ir: &Ir, op: CreateMask) -> Verdict {
    bounded_dims(op.result_type(ir, 0), op.operands(ir).len()).map(drop)
}

pub(in crate::vector) fn mask_body(ir: &Ir, op: Mask) -> Verdict {
    let body = op.body(ir);
    ensure!(body.ops(ir).nth(2).is_none(), "can mask only one op");
    let Some(exit) = body.ops(ir).last() else { bail!("needs a `vector.yield` in its region") };
    ensure!(exit.operand_types(ir) == op.result_types(ir), "needs its region to yield values of its result types");
    if let Some(masked) = exit.previous(ir) {
        ensure!(masked.results(ir) == exit.operands(ir), "needs its region to yield the results of the masked op");
    }
    if let Some(passthru) = op.passthru(ir) {
        let &[result] = op.results(ir) else { bail!("has a value to pass through, so it needs exactly one result") };
        expect_type("a value to pass through", passthru.ty(ir), result.ty(ir))?;
    }
    Ok(())
}

pub(in crate::vector) fn masked_op(ir: &Ir, op: Mask) -> Verdict {
    let Some(masked) = op.body(ir).ops(ir).next().filter(|first| first.next(ir).is_some()) else { return Ok(()) };
    // Nothing is known about an op of an unknown dialect.
    if !masked.def(ir).is_registered() {
        return Ok(());
    }
    let name = masked.name(ir);
    ensure!(MASKABLE.contains(&name), "cannot mask `{name}`");
    ensure!(op.passthru(ir).is_none() || masked.is::<TransferRead>(ir), "cannot pass a value through `{name}`");
    expected_mask_type(ir, masked).map_or(Ok(()), |wanted| expect_type("a mask", op.mask(ir).ty(ir), wanted))
}
