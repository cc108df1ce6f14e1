//! The syntax of calls, and of their operand bundles.

use ir_core::{Attr, Ir, Next, Op, OpParser, OpPrinter, OpState, Operand, Operands, ParseResult, Type, Value, Values};

use super::{
    dictionary_at, entry_types, parse_edge, parse_entry, parse_enum_case, parse_results, print_case, print_edge,
    print_result, segments, set_dictionaries,
};
use crate::attrs::enums::{CONVENTION, TAIL_CALL};
use crate::attrs::parameters::{integers, items};
use crate::ops::intrinsics::Assume;
use crate::ops::{Call, CallIntrinsic, Invoke};
use crate::types::is_void;

/// The properties that the syntax of some call spells.
const SPELLED: &[&str] = &[
    "callee",
    "intrin",
    "var_callee_type",
    "CConv",
    "TailCallKind",
    "op_bundle_sizes",
    "op_bundle_tags",
    "arg_attrs",
    "res_attrs",
];

/// The operands of a call, before their types are read.
struct Head {
    pointer: Option<Operand>,
    arguments: Operands,
}

/// head = (symbol | value) "(" values? ")"
fn parse_head(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<Head> {
    let pointer = if p.next() == Next::Value { Some(p.operand()?) } else { None };
    if pointer.is_none() {
        state.set("callee", Attr::symbol_ref(p.symbol_name()?));
    }
    Ok(Head { pointer, arguments: p.list("(", ")", OpParser::operand)?.into_iter().collect() })
}

fn print_head(p: &mut OpPrinter<'_>, callee: Option<Attr>, operands: &[Value]) {
    p.text(" ");
    let arguments = match (callee, operands) {
        (None, [pointer, arguments @ ..]) => {
            p.value(*pointer);
            arguments
        }
        _ => {
            p.list(callee, |p, callee| p.attr(callee));
            operands
        }
    };
    p.text("(").values(arguments).text(")");
}

/// vararg = ("vararg" "(" type ")")?
fn parse_vararg(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    if p.eat("vararg") {
        p.expect("(")?;
        state.set("var_callee_type", p.ty()?);
        p.expect(")")?;
    }
    Ok(())
}

fn print_vararg(p: &mut OpPrinter<'_>, ty: Option<Attr>) {
    if let Some(ty) = ty {
        p.text(" vararg(").attr(ty).text(")");
    }
}

/// bundles = ("[" (bundle ("," bundle)*)? "]")?
/// bundle = string "(" (values ":" types)? ")"
fn parse_bundles(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<Values> {
    let mut operands = Values::new();
    let mut sizes = Vec::new();
    if p.at("[") {
        let tags = p.list("[", "]", |p| {
            let tag = p.string()?;
            p.expect("(")?;
            let values = p.typed_operands()?;
            p.expect(")")?;
            sizes.push(values.len() as i64);
            operands.extend(values);
            Ok(Attr::from(tag))
        })?;
        if !tags.is_empty() {
            state.set("op_bundle_tags", Attr::array(&tags));
        }
    }
    state.set("op_bundle_sizes", Attr::int_array(Type::I32, &sizes));
    Ok(operands)
}

/// The tag and the operands of each bundle of `op`, whose operands end with those.
pub(crate) fn bundles(ir: &Ir, op: Op) -> impl Iterator<Item = (Attr, &[Value])> {
    let sizes = integers(op.property(ir, "op_bundle_sizes"));
    let operands = op.operands(ir);
    let count = usize::try_from(sizes.iter().sum::<i64>()).unwrap_or(0);
    let tags = items(op.property(ir, "op_bundle_tags"));
    tags.iter().copied().zip(segments(&operands[operands.len().saturating_sub(count)..], sizes))
}

fn print_bundles(p: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    let mut bundles = bundles(ir, op).peekable();
    if bundles.peek().is_some() {
        p.text(" [").list(bundles, |p, (tag, values)| p.attr(tag).text("(").typed_values(values).text(")"));
        p.text("]");
    }
}

/// tail = dictionary? ":" (type ",")? "(" entries? ")" "->" results
///
/// It gives the callee, if that is a value, and the arguments.
fn parse_tail(p: &mut OpParser<'_>, state: &mut OpState, head: &Head) -> ParseResult<Values> {
    p.attr_dict(state)?;
    p.expect(":")?;
    let position = p.position();
    let mut operands = Values::new();
    if let Some(pointer) = head.pointer {
        let ty = p.ty()?;
        p.expect(",")?;
        operands.push(p.resolve(pointer, ty)?);
    }
    let inputs = p.list("(", ")", parse_entry)?;
    p.expect("->")?;
    let results = parse_results(p)?;
    if results.len() > 1 || results.iter().any(|result| is_void(result.0)) {
        return Err(p.error(position, "a call has one result that is not `void`, or else `()`"));
    }
    operands.extend(p.resolve_all(position, &head.arguments, &entry_types(&inputs))?);
    state.result_types = entry_types(&results);
    set_dictionaries(state, "arg_attrs", &inputs);
    set_dictionaries(state, "res_attrs", &results);
    Ok(operands)
}

fn print_tail(p: &mut OpPrinter<'_>, ir: &Ir, op: Op, is_indirect: bool, operands: &[Value]) {
    print_bundles(p, ir, op);
    let spelled: Vec<&str> = SPELLED.iter().copied().filter(|name| op.property(ir, name).is_some()).collect();
    p.attr_dict(op, &spelled).text(" : ");
    let (pointer, arguments) = operands.split_at(usize::from(is_indirect).min(operands.len()));
    if is_indirect {
        p.types_of(pointer).text(", ");
    }
    let arg_attrs = op.property(ir, "arg_attrs");
    p.text("(").list(arguments.iter().enumerate(), |p, (index, argument)| {
        p.ty(argument.ty(ir)).optional_dictionary(dictionary_at(arg_attrs, index))
    });
    p.text(")");
    match op.results(ir) {
        [result] => print_result(p, result.ty(ir), op.property(ir, "res_attrs")),
        _ => _ = p.text(" -> ()"),
    }
}

/// call = convention? tail-kind? head vararg bundles tail
pub(crate) fn parse_call(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_enum_case(p, state, "CConv", &CONVENTION);
    parse_enum_case(p, state, "TailCallKind", &TAIL_CALL);
    let head = parse_head(p, state)?;
    parse_vararg(p, state)?;
    let bundled = parse_bundles(p, state)?;
    let operands = parse_tail(p, state, &head)?;
    state.add_operands(&operands);
    state.add_operands(&bundled);
    Ok(())
}

pub(crate) fn print_call(p: &mut OpPrinter<'_>, ir: &Ir, call: Call) {
    print_case(p, &CONVENTION, call.CConv(ir));
    print_case(p, &TAIL_CALL, call.TailCallKind(ir));
    print_head(p, call.callee(ir), call.callee_operands(ir));
    print_vararg(p, call.var_callee_type(ir));
    print_tail(p, ir, *call, call.callee(ir).is_none(), call.callee_operands(ir));
}

/// invoke = convention? head "to" edge "unwind" edge vararg bundles tail
pub(crate) fn parse_invoke(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_enum_case(p, state, "CConv", &CONVENTION);
    let head = parse_head(p, state)?;
    p.expect("to")?;
    let (normal, normal_arguments) = parse_edge(p)?;
    p.expect("unwind")?;
    let (unwind, unwind_arguments) = parse_edge(p)?;
    state.successors.extend([normal, unwind]);
    parse_vararg(p, state)?;
    let bundled = parse_bundles(p, state)?;
    let operands = parse_tail(p, state, &head)?;
    for group in [operands, normal_arguments, unwind_arguments, bundled] {
        state.add_operands(&group);
    }
    Ok(())
}

pub(crate) fn print_invoke(p: &mut OpPrinter<'_>, ir: &Ir, invoke: Invoke) {
    print_case(p, &CONVENTION, invoke.CConv(ir));
    print_head(p, invoke.callee(ir), invoke.callee_operands(ir));
    print_edge(p.text(" to "), invoke.normal(ir), invoke.normal_arguments(ir));
    print_edge(p.text(" unwind "), invoke.unwind(ir), invoke.unwind_arguments(ir));
    print_vararg(p, invoke.var_callee_type(ir));
    print_tail(p, ir, *invoke, invoke.callee(ir).is_none(), invoke.callee_operands(ir));
}

/// intrinsic-call = string "(" values? ")" bundles tail
pub(crate) fn parse_intrinsic_call(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    state.set("intrin", p.string()?);
    let head = Head { pointer: None, arguments: p.list("(", ")", OpParser::operand)?.into_iter().collect() };
    let bundled = parse_bundles(p, state)?;
    let operands = parse_tail(p, state, &head)?;
    state.add_operands(&operands);
    state.add_operands(&bundled);
    Ok(())
}

pub(crate) fn print_intrinsic_call(p: &mut OpPrinter<'_>, ir: &Ir, call: CallIntrinsic) {
    print_head(p, Some(call.intrin(ir)), call.arguments(ir));
    print_tail(p, ir, *call, false, call.arguments(ir));
}

/// assume = value bundles ":" type dictionary?
pub(crate) fn parse_assume(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let condition = p.operand()?;
    let bundled = parse_bundles(p, state)?;
    let ty = p.colon_type()?;
    state.add_operands(&[p.resolve(condition, ty)?]);
    state.add_operands(&bundled);
    p.attr_dict(state)
}

pub(crate) fn print_assume(p: &mut OpPrinter<'_>, ir: &Ir, assume: Assume) {
    p.text(" ").value(assume.condition(ir));
    print_bundles(p, ir, *assume);
    p.text(" : i1").attr_dict(*assume, &["op_bundle_sizes", "op_bundle_tags"]);
}
