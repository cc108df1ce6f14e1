//! The rules of the ops that are not instructions.

use ir_core::{Attr, AttrKind, Ir, Op, Region, SymbolTables, Verdict, bail, counted, ensure};

use super::instruction_rules::count_values;
use super::ops::{Data, Dwarf, Entry, Reg, is_text};
use super::properties::{directives_of, parameter_names, signature_of};
use super::storage::{Space, Storage};
use super::term::Term;
use crate::number::Number;

/// Checks that the symbols in a term of `op` exist.
pub(super) fn verify_references(ir: &Ir, op: Op, term: Option<Attr>, tables: &mut SymbolTables) -> Verdict {
    let Some(term) = term else { return Ok(()) };
    match *term.kind() {
        AttrKind::SymbolRef { .. } => tables.require(ir, op, term).map(drop),
        AttrKind::Array(parts) | AttrKind::Dialect { parameters: parts, .. } => {
            let mut others = parts.iter().filter(|&&part| !Term::is_value(part));
            others.try_for_each(|&part| verify_references(ir, op, Some(part), tables))
        }
        _ => Ok(()),
    }
}

fn constants(terms: impl IntoIterator<Item = Attr>) -> Verdict {
    ensure!(count_values(terms)? == 0, "has no operands for `#ptx.value` to stand for");
    Ok(())
}

fn is_integer(attr: Attr) -> bool {
    matches!(Term::of(attr), Some(Term::Number(Number::Signed(_))))
}

pub(super) fn data(ir: &Ir, op: Data) -> Verdict {
    let values = op.values(ir).as_array().unwrap_or_default();
    ensure!(!values.is_empty(), "needs a value");
    constants(values.iter().copied())
}

pub(super) fn dwarf(ir: &Ir, op: Dwarf) -> Verdict {
    let is_word = |attr| match Term::of(attr) {
        Some(Term::Name(word) | Term::Local(_, word)) => !word.contains('\n'),
        term => matches!(term, Some(Term::Symbol(_))),
    };
    let fields = op.fields(ir).as_array().unwrap_or_default();
    let is_field = |&field: &Attr| is_integer(field) || is_text(field) || is_word(field);
    ensure!(fields.iter().all(is_field), "takes only integers, strings and names");
    Ok(())
}

fn directives(ir: &Ir, op: Op, allows_tuning: bool) -> Verdict {
    let listed = op.property(ir, "directives").and_then(Attr::as_array).unwrap_or_default();
    ensure!(directives_of(ir, op).count() == listed.len(), "has a directive that PTX does not have");
    for (directive, arguments) in directives_of(ir, op) {
        let name = directive.name;
        let counts = &directive.counts;
        ensure!(allows_tuning || directive.is_attribute, "cannot have `.{name}`, which is for functions");
        ensure!(
            counts.contains(&arguments.len()),
            "cannot have `.{name}` with {}",
            counted(arguments.len(), "argument")
        );
        let fits = |&argument: &Attr| match name {
            "pragma" => is_text(argument),
            "language" => is_text(argument) || is_integer(argument),
            _ => is_integer(argument),
        };
        ensure!(arguments.iter().all(fits), "has `.{name}` with an argument of the wrong kind");
    }
    Ok(())
}

pub(super) fn signature(ir: &Ir, op: Op) -> Verdict {
    let (parameters, returns) = signature_of(ir, op);
    if let Some(ty) = parameters.iter().chain(returns).find(|&&ty| Storage::of(ty).is_none()) {
        bail!("has `{ty}` in its signature, which takes only registers and variables");
    }
    directives(ir, op, true)
}

pub(super) fn function(ir: &Ir, op: Op) -> Verdict {
    signature(ir, op)?;
    let (parameters, returns) = signature_of(ir, op);
    ensure!(returns.is_empty() || !op.is::<Entry>(ir), "cannot return values");
    let types = [parameters, returns].concat();
    let names = parameter_names(ir, op);
    ensure!(names.len() == types.len(), "needs a name for each parameter and each return value");
    let region = op.region(ir, 0);
    if region.is_empty(ir) {
        return Ok(());
    }
    let is_matched = ir.types_of(region.arguments(ir))[..] == types;
    ensure!(is_matched, "needs its parameters and then its return values as the arguments of its body");
    body(ir, region)
}

pub(super) fn body(ir: &Ir, region: Region) -> Verdict {
    ensure!(!region.is_empty(ir), "needs a block");
    let is_plain = region.blocks(ir).skip(1).all(|block| block.arguments(ir).is_empty());
    ensure!(is_plain, "has a block with arguments, but PTX passes values in registers");
    Ok(())
}

pub(super) fn variable(ir: &Ir, op: Op) -> Verdict {
    directives(ir, op, false)?;
    constants(op.property(ir, "initializer"))
}

/// Then it is defined on every path to its uses, and ahead of them in the text.
pub(super) fn declaration(ir: &Ir, op: Op) -> Verdict {
    ensure!(
        op.block(ir).is_some_and(|block| block.is_entry(ir)),
        "must be in the first block of its function or scope"
    );
    Ok(())
}

pub(super) fn local(ir: &Ir, op: Op) -> Verdict {
    let ty = op.property(ir, "type").and_then(Attr::as_type);
    let results = op.results(ir);
    let is_register = ty.and_then(Storage::of).is_some_and(|storage| storage.space == Space::REG);
    ensure!(is_register == op.is::<Reg>(ir), "has the wrong state space: registers are declared by `ptx.reg`");
    ensure!(results.iter().all(|result| Some(result.ty(ir)) == ty), "must have results of its `type`");
    let members = op.property(ir, "members").and_then(Attr::as_int_array);
    match (op.property(ir, "count").and_then(Attr::as_i64), members) {
        (None, None) => ensure!(results.len() == 1, "must have one result, unless it is a range"),
        (Some(count), Some(members)) => {
            ensure!(count <= u32::MAX.into(), "declares more than {} names", u32::MAX);
            ensure!(members.len() == results.len(), "must have a result for each of its `members`");
            let is_ordered = members.is_sorted_by(|a, b| a < b) && members.last().is_none_or(|&last| last < count);
            ensure!(is_ordered, "must have members that rise and stay below {count}");
            let name = op.property(ir, "name").and_then(Attr::as_bytes);
            let ends_in_digit = name.is_some_and(|name| name.last().is_some_and(u8::is_ascii_digit));
            let is_ambiguous = ends_in_digit && !members.is_empty();
            ensure!(!is_ambiguous, "is a range, so its name cannot end in a digit");
        }
        _ => bail!("must have both `count` and `members`, or neither"),
    }
    Ok(())
}
