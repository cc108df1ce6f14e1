//! The rules of `llvm.func`.

use ir_core::constraints::TYPE_ATTR;
use ir_core::{Attr, Ir, Name, Type, Verdict, bail, counted, ensure};
use rustc_hash::FxHashSet;

use crate::attrs::Linkage;
use crate::attrs::arguments::{Holds, Subject, argument_attr};
use crate::attrs::hints::CONSTANT_RANGE;
use crate::attrs::parameters::{INTEGER, field};
use crate::ops::{BlockTag, Func, LandingPad, Resume};
use crate::types;

pub(crate) fn function(ir: &Ir, function: Func) -> Verdict {
    let signature = function.signature(ir);
    check_dictionaries(function.arg_attrs(ir), &signature.inputs, "argument")?;
    check_dictionaries(function.res_attrs(ir), signature.result.as_slice(), "result")?;
    let linkage = Linkage::of(function.linkage(ir));
    ensure!(linkage != Some(Linkage::Common), "cannot have `common` linkage");
    let Some(entry) = function.body(ir).entry(ir) else {
        let is_external = matches!(linkage, Some(Linkage::External | Linkage::ExternWeak));
        ensure!(is_external, "has no body, so its linkage must be `external` or `extern_weak`");
        return Ok(());
    };
    let is_kept_apart = function.no_inline(ir).is_some();
    ensure!(!is_kept_apart || function.always_inline(ir).is_none(), "cannot have both `no_inline` and `always_inline`");
    ensure!(is_kept_apart || function.optimize_none(ir).is_none(), "has `optimize_none`, so it also needs `no_inline`");
    let given = entry.argument_types(ir);
    let wanted = signature.inputs.len();
    ensure!(
        given.len() == wanted,
        "has {} in its first block, but declares {wanted}",
        counted(given.len(), "argument")
    );
    for (index, (ty, wanted)) in given.into_iter().zip(signature.inputs).enumerate() {
        ensure!(ty == wanted, "has `{ty}` as argument #{index} of its first block, but declares `{wanted}`");
    }
    Ok(())
}

/// Checks that all exceptions in a function have one type, and all its blocks different tags.
pub(crate) fn body(ir: &Ir, function: Func) -> Verdict {
    if let Some(foreign) =
        function.body(ir).arguments(ir).iter().map(|argument| argument.ty(ir)).find(|&ty| !types::is_compatible(ty))
    {
        bail!("takes a `{foreign}`, which LLVM lacks");
    }
    let mut exception = None;
    let mut tags = FxHashSet::default();
    for op in function.body(ir).ops(ir) {
        let value = match op.name(ir) {
            name if name == LandingPad::NAME => op.result(ir, 0),
            name if name == Resume::NAME => op.operand(ir, 0),
            name if name == BlockTag::NAME && !tags.insert(op.property(ir, "tag")) => {
                return Err(op.error(ir, "has the tag of another block in its function"));
            }
            _ => continue,
        };
        let ty = value.ty(ir);
        let first = *exception.get_or_insert(ty);
        ensure!(ty == first, "has exceptions of two types, `{first}` and `{ty}`");
    }
    Ok(())
}

fn check_dictionaries(list: Option<Attr>, types: &[Type], noun: &str) -> Verdict {
    let Some(list) = list.and_then(Attr::as_array) else { return Ok(()) };
    ensure!(
        list.len() == types.len(),
        "has attributes for {}, but declares {}",
        counted(list.len(), noun),
        types.len()
    );
    for (dictionary, &ty) in list.iter().zip(types) {
        for &(name, value) in dictionary.as_dictionary().unwrap_or_default() {
            check_attribute(name, value, ty, noun)
                .map_err(|error| error.with_prefix(&format!("has the {noun} attribute `{name}`, which ")))?;
        }
    }
    Ok(())
}

fn check_attribute(name: Name, value: Attr, ty: Type, noun: &str) -> Verdict {
    ensure!(name.as_bytes().contains(&b'.'), "needs a dialect prefix, as in `llvm.{name}`");
    let Some(known) = argument_attr(name) else { return Ok(()) };
    ensure!(known.fits_results || noun != "result", "is only for arguments");
    match known.holds {
        Holds::Nothing => ensure!(value == Attr::UNIT, "takes no value"),
        Holds::Integer => ensure!(INTEGER.accepts(value), "must be an integer"),
        Holds::Type => ensure!(TYPE_ATTR.accepts(value), "must be a type"),
        Holds::Range => {
            let Some(bound) = field(value, "lower").filter(|_| CONSTANT_RANGE.describes(value)) else {
                bail!("must be an `#llvm.constant_range`")
            };
            ensure!(bound.ty() == Some(types::scalar(ty)), "must be a range of `{}`", types::scalar(ty));
        }
    }
    match known.subject {
        Subject::Pointer => ensure!(types::is_pointer(ty), "is only for pointers, not for `{ty}`"),
        Subject::Integer => ensure!(ty.is_integer(), "is only for integers, not for `{ty}`"),
        Subject::Any => {}
    }
    Ok(())
}
