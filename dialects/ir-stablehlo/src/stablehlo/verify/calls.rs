//! `custom_call` and `composite`.

use ir_core::interfaces::Callable;
use ir_core::{Attr, Diagnostic, Ir, SymbolTables, Type, TypeKind, Verdict, bail, counted, ensure};
use rustc_hash::FxHashSet;

use crate::shared::constants::integers;
use crate::shared::dims::{DimSet, check_length, number, numbers};
use crate::shared::tensor::{tuple_members, types_fit};
use crate::stablehlo::attrs::OUTPUT_OPERAND_ALIAS;
use crate::stablehlo::ops::{Composite, CustomCall};

/// The version of the calling convention whose configuration is a dictionary.
const TYPED_FFI: i64 = 4;

pub(crate) fn custom_call(ir: &Ir, call: CustomCall) -> Verdict {
    if let Some(config) = call.backend_config(ir) {
        let is_typed = call.api_version(ir).map(number) == Some(TYPED_FFI);
        let wanted = if is_typed { "a dictionary" } else { "a string" };
        ensure!(
            config.as_dictionary().is_some() == is_typed,
            "needs {wanted} as `backend_config` for its `api_version`"
        );
    }
    let operands = call.operand_types(ir);
    let results = call.result_types(ir);
    match (call.operand_layouts(ir), call.result_layouts(ir)) {
        (Some(operand_layouts), Some(result_layouts)) => {
            check_layouts("operand_layouts", operand_layouts, &operands)?;
            let members = if let [only] = results[..] { tuple_members(only) } else { None };
            check_layouts("result_layouts", result_layouts, members.unwrap_or(&results))?;
        }
        (None, None) => {}
        _ => bail!("needs both `operand_layouts` and `result_layouts`, or neither"),
    }
    let aliases = call.output_operand_aliases(ir).and_then(Attr::as_array).unwrap_or_default();
    let aliased_buffers = check_aliases(aliases, &operands, &results)?;
    match call.call_target_name(ir).as_str().as_deref() {
        Some(target @ ("CreateBuffer" | "Pin" | "Unpin")) => {
            ensure!(aliases.is_empty(), "cannot have aliases in a call of `{target}`");
            check_buffer_call(target, &operands, &results)
        }
        _ => {
            let buffers: usize = results.iter().copied().map(count_buffers).sum();
            ensure!(buffers == aliased_buffers, "needs an alias to an operand for each buffer in its results");
            Ok(())
        }
    }
}

fn check_layouts(what: &'static str, layouts: Attr, types: &[Type]) -> Verdict {
    let layouts = layouts.as_array().unwrap_or_default();
    check_length(what, layouts.len(), types.len())?;
    for (&layout, &ty) in layouts.iter().zip(types) {
        ensure!(tuple_members(ty).is_none(), "cannot have a layout for the tuple `{ty}`");
        let Some(rank) = (if ty.is_shaped() { ty.rank() } else { Some(0) }) else { continue };
        let dims = integers(layout).filter(|dims| dims.len() == rank);
        ensure!(
            dims.is_some_and(|dims| DimSet::new("", rank).and(what, &dims).is_ok()),
            "has `{layout}` in `{what}`, which is no order of the dimensions of `{ty}`"
        );
    }
    Ok(())
}

fn count_buffers(ty: Type) -> usize {
    tuple_members(ty).map_or(ty.is_memref().into(), |members| members.iter().copied().map(count_buffers).sum())
}

/// The member of nested tuples at `path`.
fn member_at(whole: Type, path: &[i64]) -> Result<Type, Diagnostic> {
    let step = |ty: Type, &index: &i64| tuple_members(ty)?.get(usize::try_from(index).ok()?).copied();
    let member = path.iter().try_fold(whole, step);
    member.ok_or_else(|| {
        Diagnostic::error(format!("has an alias for the member {path:?} of `{whole}`, which has none such"))
    })
}

/// Gives how many buffers of the results have an alias.
fn check_aliases(aliases: &[Attr], operands: &[Type], results: &[Type]) -> Result<usize, Diagnostic> {
    if aliases.is_empty() {
        return Ok(0);
    }
    let output = if let [only] = *results { only } else { Type::new(TypeKind::Tuple(results)) };
    let mut outputs = FxHashSet::default();
    let mut inputs = FxHashSet::default();
    let mut buffers = 0;
    for &alias in aliases {
        let Some(&[output_path, index, operand_path]) = OUTPUT_OPERAND_ALIAS.parameters_of(alias) else { continue };
        let Some(&operand) = usize::try_from(number(index)).ok().and_then(|index| operands.get(index)) else {
            bail!("has an alias for operand #{}, but has {}", number(index), counted(operands.len(), "operand"));
        };
        let taken = member_at(operand, numbers(operand_path))?;
        let given = member_at(output, numbers(output_path))?;
        ensure!(taken == given, "has an alias between `{taken}` in an operand and `{given}` in its results");
        if count_buffers(given) > 0 {
            ensure!(
                outputs.insert(output_path) && inputs.insert((index, operand_path)),
                "has two aliases for one buffer"
            );
            buffers += count_buffers(given);
        }
    }
    Ok(buffers)
}

/// Checks a call that makes a buffer, or converts between a tensor and one.
fn check_buffer_call(target: &str, operands: &[Type], results: &[Type]) -> Verdict {
    let holds = |buffer: Type, tensor: Type| {
        buffer.is_memref()
            && tensor.is_tensor()
            && (buffer.shape(), buffer.element()) == (tensor.shape(), tensor.element())
    };
    let (is_valid, wanted) = match (target, operands, results) {
        ("CreateBuffer", ..) => {
            (operands.is_empty() && matches!(results, [only] if only.is_memref()), "nothing to a buffer")
        }
        ("Pin", &[tensor], &[buffer]) => (holds(buffer, tensor), "a tensor to a buffer like it"),
        ("Unpin", &[buffer], &[tensor]) => (holds(buffer, tensor), "a buffer to a tensor like it"),
        _ => (false, "one operand to one result"),
    };
    ensure!(is_valid, "calls `{target}`, which goes from {wanted}");
    Ok(())
}

pub(crate) fn composite_name(ir: &Ir, composite: Composite) -> Verdict {
    let name = composite.name(ir);
    let is_word = |word: &str, others: &str| {
        !word.is_empty() && word.chars().all(|letter| letter.is_ascii_alphanumeric() || others.contains(letter))
    };
    let is_valid = name.as_str().as_deref().and_then(|name| name.split_once('.')).is_some_and(|(dialect, rest)| {
        dialect.starts_with(|first: char| first.is_ascii_alphabetic())
            && is_word(dialect, "_")
            && rest.split('.').all(|word| is_word(word, "_$"))
    });
    ensure!(is_valid, "needs a name like \"my_dialect.my_op\", but has {name}");
    Ok(())
}

pub(crate) fn decomposition(ir: &Ir, composite: Composite, tables: &mut SymbolTables) -> Verdict {
    let reference = composite.decomposition(ir);
    let target = tables.require(ir, *composite, reference)?;
    let signature = target.interface::<dyn Callable>(ir).map(|callable| callable.signature(ir, target));
    let Some((inputs, results)) = signature.and_then(Type::as_function) else {
        ensure!(!target.def(ir).is_registered(), "refers to `{reference}`, which is no function");
        return Ok(());
    };
    let own = Type::function(&composite.operand_types(ir), &composite.result_types(ir));
    let wanted = Type::function(inputs, results);
    ensure!(types_fit(own, wanted), "has the type `{own}`, but its decomposition `{reference}` has `{wanted}`");
    Ok(())
}
