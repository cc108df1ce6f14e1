//! The rules of `func` ops.

use ir_core::{Attr, Diagnostic, Ir, Op, SymbolTables, Type, Value, Verdict, bail, counted, ensure};

use super::ops::{Call, Constant, Func, Return};

/// Checks that `values`, each of which is a `noun`, have the types that `function` declares for them.
fn agree(ir: &Ir, values: &[Value], noun: &str, function: Func, declared: &[Type]) -> Verdict {
    let name = || function.symbol_name(ir).map(|name| format!("`@{name}`")).unwrap_or_default();
    let count = values.len();
    let wanted = declared.len();
    ensure!(count == wanted, "has {}, but {} declares {wanted}", counted(count, noun), name());
    for (index, (value, &wanted)) in values.iter().zip(declared).enumerate() {
        let ty = value.ty(ir);
        ensure!(ty == wanted, "has `{ty}` as {noun} #{index}, but {} declares `{wanted}`", name());
    }
    Ok(())
}

pub(super) fn function(ir: &Ir, function: Func) -> Verdict {
    let (inputs, results) = function.signature(ir);
    dictionaries(function.arg_attrs(ir), inputs.len(), "argument")?;
    dictionaries(function.res_attrs(ir), results.len(), "result")?;
    let entry = function.body(ir).entry(ir);
    entry.map_or(Ok(()), |entry| agree(ir, entry.arguments(ir), "entry block argument", function, inputs))
}

fn dictionaries(list: Option<Attr>, count: usize, noun: &str) -> Verdict {
    let Some(list) = list.and_then(Attr::as_array) else { return Ok(()) };
    ensure!(list.len() == count, "has attributes for {}, but declares {count}", counted(list.len(), noun));
    for (name, _) in list.iter().filter_map(|dictionary| dictionary.as_dictionary()).flatten() {
        ensure!(
            name.as_bytes().contains(&b'.'),
            "has the {noun} attribute `{name}`, which needs a dialect prefix, as in `my.{name}`"
        );
    }
    Ok(())
}

pub(super) fn returned_values(ir: &Ir, op: Return) -> Verdict {
    let Some(function) = op.parent(ir).and_then(|parent| parent.cast::<Func>(ir)) else { return Ok(()) };
    agree(ir, op.operands(ir), "returned value", function, function.signature(ir).1)
}

fn resolve(ir: &Ir, user: Op, reference: Attr, tables: &mut SymbolTables) -> Result<Func, Diagnostic> {
    let found = tables.require(ir, user, reference)?;
    let Some(function) = found.cast::<Func>(ir) else {
        bail!("refers to `{reference}`, which is a `{}` and not a `func.func`", found.name(ir))
    };
    // The function may lie in a table that is not verified yet.
    ensure!(function.property(ir, "function_type").is_some(), "refers to `{reference}`, which has no type");
    Ok(function)
}

pub(super) fn call(ir: &Ir, call: Call, tables: &mut SymbolTables) -> Verdict {
    let function = resolve(ir, *call, call.callee(ir), tables)?;
    let (inputs, results) = function.signature(ir);
    agree(ir, call.operands(ir), "argument", function, inputs)
        .and_then(|()| agree(ir, call.results(ir), "result", function, results))
        .map_err(|error| error.with_note(function.location(ir), "declared here"))
}

pub(super) fn constant(ir: &Ir, constant: Constant, tables: &mut SymbolTables) -> Verdict {
    let reference = constant.value(ir);
    let ty = constant.function(ir).ty(ir);
    let declared = resolve(ir, *constant, reference, tables)?.function_type(ir);
    ensure!(declared.as_type() == Some(ty), "has the type `{ty}`, but `{reference}` has `{declared}`");
    Ok(())
}
