//! The rules of `complex` ops.

use ir_core::{Attr, Ir, Type, Verdict, bail, counted, ensure};

use super::ops::{Bitcast, Constant};
use crate::shared::lists::items;
use crate::shared::verify::end_types;

pub(super) fn constant(ir: &Ir, constant: Constant) -> Verdict {
    check_parts(items(constant.value(ir)), constant.result_type(ir, 0))
}

pub(super) fn check_parts(parts: &[Attr], ty: Type) -> Verdict {
    ensure!(parts.len() == 2, "needs a real and an imaginary part, but has {}", counted(parts.len(), "part"));
    for part in parts {
        let is_number = part.as_int().is_some() || part.as_float().is_some();
        ensure!(is_number && part.ty() == ty.complex_part(), "cannot have {part} as a part of a `{ty}`");
    }
    Ok(())
}

pub(super) fn bitcast(ir: &Ir, cast: Bitcast) -> Verdict {
    let (from, to) = end_types(ir, *cast);
    if from == to {
        return Ok(());
    }
    let (part, plain) = match (from.complex_part(), to.complex_part()) {
        (Some(part), None) => (part, to),
        (None, Some(part)) => (part, from),
        _ => bail!("needs a complex type on exactly one side, but casts `{from}` to `{to}`"),
    };
    ensure!(plain.width().is_some(), "needs an integer or a float on the side that is not complex, not `{plain}`");
    ensure!(part.width().map(|width| 2 * width) == plain.width(), "needs types of one width, not `{from}` and `{to}`");
    Ok(())
}
