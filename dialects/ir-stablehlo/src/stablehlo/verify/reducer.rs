//! Regions that combine an accumulator and an element for each of some inputs.

use ir_core::{Diagnostic, Type, Types, Verdict, counted, ensure};

use crate::shared::regions::Signature;
use crate::shared::tensor::{Extent, Extents, Tensor, bit_width, elements_fit, shapes_fit, types_fit};

/// Checks that the tensors of a group have one shape, and gives what is known of it.
pub(super) fn check_same_shapes(group: &[Tensor]) -> Result<Extents, Diagnostic> {
    let mut extents = group[0].extents();
    for (index, tensor) in group.iter().enumerate().skip(1) {
        let own = tensor.extents();
        let met: Option<Extents> = extents.iter().zip(&own).map(|(known, &own)| known.meet(own)).collect();
        extents = met.filter(|_| own.len() == extents.len()).ok_or_else(|| {
            let (role, first) = (tensor.role, group[0].ty);
            Diagnostic::error(format!(
                "needs one shape for all, but has `{first}` as {role} and `{}` as #{index}",
                tensor.ty
            ))
        })?;
    }
    Ok(extents)
}

/// Whether an element may be converted from `narrow` to `wide` on its way into a reducer.
fn is_promotable(narrow: Type, wide: Type) -> bool {
    let is_complex = |ty: Type| ty.complex_part().is_some();
    let is_one_class = narrow.is_integer() && wide.is_integer() || is_complex(narrow) && is_complex(wide);
    elements_fit(narrow, wide)
        || narrow.is_float() && wide.is_float()
        || is_one_class && bit_width(narrow) <= bit_width(wide)
}

fn check_promotion(what: &str, index: usize, narrow: Type, wide: Type) -> Verdict {
    ensure!(
        is_promotable(narrow, wide),
        "cannot promote `{narrow}`, the elements of {what} #{index}, to its reducer's `{wide}`"
    );
    Ok(())
}

/// Checks a reducer of `inputs` that starts from values of the types `starts`, and gives the element type of each
/// accumulator. It may work on tensors whose dimensions are some of `kept`.
pub(super) fn reduced_elements(
    reducer: Option<Signature>,
    inputs: &[Tensor],
    starts: &[Type],
    kept: &[Extent],
) -> Result<Types, Diagnostic> {
    let Some(Signature { arguments, returned }) = reducer else {
        return Ok(inputs.iter().map(|input| input.element).collect());
    };
    let count = inputs.len();
    ensure!(
        arguments.len() == 2 * count,
        "needs its reducer to take {}, but it takes {}",
        counted(2 * count, "argument"),
        arguments.len()
    );
    ensure!(
        returned.len() == count,
        "needs its reducer to return {}, but it returns {}",
        counted(count, "value"),
        returned.len()
    );
    for (index, (input, &start)) in inputs.iter().zip(starts).enumerate() {
        let sum = Tensor::of("what its reducer returns", returned[index])?;
        let next = Tensor::of("an argument of its reducer", arguments[count + index])?;
        let differs_only_in_precision =
            sum.element.is_float() && next.element.is_float() && shapes_fit(sum.ty, next.ty);
        for (position, is_excused) in [(index, false), (count + index, differs_only_in_precision)] {
            ensure!(
                is_excused || types_fit(arguments[position], sum.ty),
                "needs argument #{position} of its reducer to be `{}`, like value #{index} that it returns, but has `{}`",
                sum.ty,
                arguments[position]
            );
        }
        ensure!(shapes_fit(start, sum.ty), "starts from `{start}`, but its reducer returns `{}`", sum.ty);
        check_promotion("initial value", index, start.element_or_self(), sum.element)?;
        check_promotion("input", index, input.element, next.element)?;
        let mut candidates = kept.iter();
        ensure!(
            next.extents().iter().all(|extent| candidates.any(|kept| kept.fits(*extent))),
            "has a reducer that takes `{}`, whose dimensions are not among those that are kept",
            next.ty
        );
    }
    Ok(returned.iter().map(|ty| ty.element_or_self()).collect())
}
