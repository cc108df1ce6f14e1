//! The rules of branches, calls and exceptions.

use ir_core::constraints::STRING_ATTR;
use ir_core::{Attr, Ir, LocationKind, Op, SymbolTables, Type, Value, Verdict, bail, counted, ensure};

use super::is_unregistered;
use crate::attrs::enums::{TAIL_CALL, case_name};
use crate::attrs::parameters::{integers, items};
use crate::export::locations::subprogram_in;
use crate::ops::{
    AddressOf, Bitcast, Call, CallIntrinsic, Func, IndirectBr, InlineAsm, Invoke, LandingPad, Return, Switch, Zero,
};
use crate::types::{self, Signature};

fn function_around(ir: &Ir, op: Op) -> Option<Func> {
    op.ancestors(ir)
        .find(|&outer| outer.is::<Func>(ir) || outer != op && outer.has(ir, ir_core::Traits::ISOLATED))?
        .cast(ir)
}

fn describe(result: Option<Type>) -> String {
    result.map_or("nothing".into(), |ty| format!("`{ty}`"))
}

pub(crate) fn returned_value(ir: &Ir, exit: Return) -> Verdict {
    let Some(function) = function_around(ir, *exit) else { return Ok(()) };
    let wanted = function.signature(ir).result;
    let given = exit.value(ir).map(|value| value.ty(ir));
    ensure!(given == wanted, "returns {}, but its function declares {}", describe(given), describe(wanted));
    Ok(())
}

pub(crate) fn weights(ir: &Ir, op: Op) -> Verdict {
    let weights = integers(op.property(ir, "branch_weights"));
    let wanted = op.successors(ir).len();
    ensure!(
        weights.is_empty() || weights.len() == wanted,
        "has {} for {}",
        counted(weights.len(), "weight"),
        counted(wanted, "successor")
    );
    Ok(())
}

pub(crate) fn switch(ir: &Ir, switch: Switch) -> Verdict {
    let count = switch.case_targets(ir).len();
    let values = switch.case_values(ir).and_then(Attr::as_dense);
    let given = values.map_or(0, |values| values.len());
    ensure!(given == count as u64, "has {} for {}", counted(given as usize, "value"), counted(count, "case"));
    check_segments(switch.case_operand_segments(ir), count)?;
    let ty = switch.flag(ir).ty(ir);
    ensure!(values.is_none_or(|values| values.ty().element() == Some(ty)), "must have cases of the type `{ty}`");
    weights(ir, *switch)
}

fn check_segments(sizes: Attr, count: usize) -> Verdict {
    let given = integers(sizes).len();
    ensure!(given == count, "has {} of operands for {}", counted(given, "list"), counted(count, "listed successor"));
    Ok(())
}

pub(crate) fn indirect_branch(ir: &Ir, branch: IndirectBr) -> Verdict {
    check_segments(branch.indbr_operand_segments(ir), branch.targets(ir).len())
}

pub(crate) fn bundles(ir: &Ir, op: Op) -> Verdict {
    let tags = items(op.property(ir, "op_bundle_tags"));
    let count = integers(op.property(ir, "op_bundle_sizes")).len();
    ensure!(tags.iter().all(|&tag| STRING_ATTR.accepts(tag)), "must have strings as the tags of its bundles");
    ensure!(tags.len() == count, "has {} for {}", counted(tags.len(), "tag"), counted(count, "bundle"));
    Ok(())
}

pub(crate) fn intrinsic_call(ir: &Ir, call: CallIntrinsic) -> Verdict {
    let name = call.intrin(ir);
    ensure!(
        name.as_bytes().is_some_and(|name| name.starts_with(b"llvm.")),
        "calls {name}, which must start with `llvm.`"
    );
    bundles(ir, *call)
}

pub(crate) fn assembly(ir: &Ir, assembly: InlineAsm) -> Verdict {
    ensure!(case_name(&TAIL_CALL, assembly.tail_call_kind(ir)) != "musttail", "cannot be `musttail`");
    Ok(())
}

fn check_signature(ir: &Ir, call: Op, arguments: &[Value], signature: &Signature, owner: &str) -> Verdict {
    let given = arguments.len();
    let wanted = signature.inputs.len();
    let at_least = if signature.is_variadic { "at least " } else { "" };
    ensure!(
        given == wanted || signature.is_variadic && given > wanted,
        "has {}, but {owner} takes {at_least}{wanted}",
        counted(given, "argument")
    );
    for (index, (argument, &wanted)) in arguments.iter().zip(&signature.inputs).enumerate() {
        let ty = argument.ty(ir);
        ensure!(ty == wanted, "has `{ty}` as argument #{index}, but {owner} takes `{wanted}`");
    }
    let result = call.results(ir).first().map(|result| result.ty(ir));
    ensure!(
        result == signature.result,
        "gives {}, but {owner} returns {}",
        describe(result),
        describe(signature.result)
    );
    Ok(())
}

/// Checks what `llvm.call` and `llvm.invoke` have in common.
pub(crate) fn call(ir: &Ir, op: Op) -> Verdict {
    let mut arguments = op.operand_group(ir, 0);
    if op.property(ir, "callee").is_none() {
        let Some((pointer, rest)) = arguments.split_first() else { bail!("needs a `callee`, or a pointer to call") };
        ensure!(types::is_pointer(pointer.ty(ir)), "calls a `{}`, which is no pointer", pointer.ty(ir));
        arguments = rest;
    }
    if let Some(signature) = op.property(ir, "var_callee_type").and_then(Attr::as_type).and_then(types::as_function) {
        ensure!(signature.is_variadic, "has a `vararg` type that is not variadic");
        check_signature(ir, op, arguments, &signature, "its `vararg` type")?;
    }
    bundles(ir, op)
}

pub(crate) fn callee(ir: &Ir, call: Call, tables: &mut SymbolTables) -> Verdict {
    let Some(name) = call.callee(ir) else { return Ok(()) };
    let callee = tables.require(ir, *call, name)?;
    let property = match callee.name(ir).as_str() {
        _ if is_unregistered(ir, callee) => return Ok(()),
        "llvm.func" => "function_type",
        "llvm.mlir.ifunc" => "i_func_type",
        "llvm.mlir.alias" => "alias_type",
        other => bail!("calls `{name}`, which is a `{other}` and not an `llvm.func`"),
    };
    let Some(signature) = callee.property(ir, property).and_then(Attr::as_type).and_then(types::as_function) else {
        bail!("calls `{name}`, which has no function type")
    };
    ensure!(
        !signature.is_variadic || call.var_callee_type(ir).is_some(),
        "calls the variadic `{name}`, so it needs `vararg(...)`"
    );
    check_signature(ir, *call, call.callee_operands(ir), &signature, &format!("`{name}`"))
        .map_err(|error| error.with_note(callee.location(ir), "declared here"))?;
    // LLVM could not say where the callee was inlined.
    let has_debug_info = |function: Func| subprogram_in(function.location(ir)).is_some();
    let needs_location = || {
        callee.cast::<Func>(ir).is_some_and(|callee| has_debug_info(callee) && callee.blocks(ir).next().is_some())
            && function_around(ir, *call).is_some_and(has_debug_info)
    };
    let is_unknown = matches!(call.location(ir).kind(), LocationKind::Unknown);
    ensure!(!(is_unknown && needs_location()), "needs a location, as it and `{name}` have debug information");
    Ok(())
}

pub(crate) fn invoke(ir: &Ir, invoke: Invoke) -> Verdict {
    let first = invoke.unwind(ir).first_op(ir);
    let is_pad = first.is_some_and(|first| first.is::<LandingPad>(ir) || is_unregistered(ir, first));
    ensure!(is_pad, "must unwind to a block that starts with `llvm.landingpad`");
    call(ir, *invoke)?;
    weights(ir, *invoke)
}

pub(crate) fn landing_pad(ir: &Ir, pad: LandingPad) -> Verdict {
    let has_personality = function_around(ir, *pad).is_none_or(|function| function.personality(ir).is_some());
    ensure!(has_personality, "needs a function that has a `personality`");
    ensure!(pad.cleanup(ir).is_some() || !pad.clauses(ir).is_empty(), "needs `cleanup` or a clause");
    for (index, &clause) in pad.clauses(ir).iter().enumerate().filter(|entry| types::as_array(entry.1.ty(ir)).is_none())
    {
        let source = clause.producer::<Bitcast>(ir).and_then(|cast| cast.operands(ir).first()).unwrap_or(&clause);
        let is_address =
            source.op(ir).is_some_and(|op| op.is::<AddressOf>(ir) || op.is::<Zero>(ir) || is_unregistered(ir, op));
        ensure!(is_address, "must catch the address of a global, or null, in clause #{index}");
    }
    Ok(())
}
