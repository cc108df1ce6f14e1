//! The custom syntax of `linalg` ops.

use ir_core::is_bare_identifier;
use ir_core::{
    AffineMap, Attr, InsertPoint, Ir, Name, Op, OpParser, OpPrinter, OpState, OpView, ParseResult, RegionStyle,
    SetName, Type, Value,
};

use super::attrs::{Function, ITERATOR};
use super::body::Body;
use super::ops::{Elementwise, Yield};
use super::recipe::new_body;
use super::structured::{Indexing, MEMOIZED_MAPS, Structured, indexed_shape, maps_attr, payload_type};
use crate::arith::attrs::FAST_MATH;
use crate::shared::lists::items;

/// operands = ("<" dictionary ">")? attr-dict ("ins" "(" typed-values ")")? ("outs" "(" typed-values ")")?
///
/// Gives the number of inputs.
pub(crate) fn parse_operands(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<usize> {
    if p.eat("<") {
        p.attr_dict(state)?;
        p.expect(">")?;
    }
    p.attr_dict(state)?;
    let mut group = |keyword| {
        let mut values = Default::default();
        if p.eat(keyword) {
            p.expect("(")?;
            values = p.typed_operands()?;
            p.expect(")")?;
        }
        state.add_operands(&values);
        Ok(values.len())
    };
    group("ins").and_then(|inputs| group("outs").map(|_| inputs))
}

fn print_operands(p: &mut OpPrinter<'_>, ir: &Ir, op: Structured) {
    for (opening, values) in [(" ins(", op.inputs(ir)), (" outs(", op.inits(ir))] {
        if !values.is_empty() {
            p.text(opening).typed_values(values).text(")");
        }
    }
}

pub(super) fn name_arguments(ir: &Ir, op: Structured, for_inits: &str, set_name: SetName<'_>) {
    let inputs = op.inputs(ir).len();
    for (index, &argument) in op.region(ir, 0).arguments(ir).iter().enumerate() {
        set_name(argument, if index < inputs { "in" } else { for_inits });
    }
}

/// The properties that come first in a `linalg.generic`, sorted.
const GENERIC_HEAD: &[&str] = &["doc", "indexing_maps", "iterator_types", "library_call"];

/// generic = dictionary operands ("attrs" "=" dictionary)? region ("->" types)?
pub(super) fn parse_generic(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let position = p.position();
    let head = p.attr()?;
    let iterator = |item: &Attr| match item.as_str() {
        Some(name) => ITERATOR.value_of(&name).map(|value| Attr::enumeration(&ITERATOR, value)),
        None => Some(*item),
    };
    let iterators = head.get("iterator_types").and_then(Attr::as_array);
    let Some(iterators) = iterators.and_then(|items| items.iter().map(iterator).collect::<Option<Vec<_>>>()) else {
        let message = "expected a dictionary with `iterator_types`: an array of \"parallel\" and \"reduction\"";
        return Err(p.error(position, message));
    };
    state.set_all(head.as_dictionary().unwrap_or_default());
    state.set("iterator_types", Attr::array(&iterators));
    parse_operands(p, state)?;
    if p.eat("attrs") {
        p.expect("=")?;
        p.attr_dict(state)?;
    }
    state.regions.push(p.region(&[])?);
    state.result_types = p.optional_arrow_types()?;
    Ok(())
}

pub(super) fn print_generic(p: &mut OpPrinter<'_>, ir: &Ir, op: Structured) {
    let present = GENERIC_HEAD.iter().filter_map(|&name| Some((name, op.property(ir, name)?)));
    p.text(" {").list(present, |p, (name, value)| {
        p.text(name).text(" = ");
        if name != "iterator_types" {
            return p.attr(value);
        }
        let names = items(value).iter().filter_map(|item| ITERATOR.name_of(item.as_enum()?));
        p.text("[").list(names, |p, name| p.string(name.as_bytes())).text("]")
    });
    print_operands(p.text("}"), ir, op);
    let others = p.unspelled(*op, GENERIC_HEAD);
    p.text(if others.is_empty() { "" } else { " attrs = " }).optional_dictionary(&others);
    p.text(" ").region(op.region(ir, 0), RegionStyle::FULL).optional_arrow_types(&op.result_types(ir));
}

/// named = operands attr-dict ("->" types)?
pub(super) fn parse_named(
    p: &mut OpParser<'_>,
    state: &mut OpState,
    body: Body,
    indexing: Indexing,
) -> ParseResult<()> {
    parse_operands(p, state)?;
    p.attr_dict(state)?;
    state.result_types = p.optional_arrow_types()?;
    match indexing {
        Indexing::Formula(formula) => {
            state.set(MEMOIZED_MAPS, maps_attr(&formula.maps(state.get("strides"), state.get("dilations"))));
        }
        Indexing::GivenOr(formula) if state.get("indexing_maps").is_none() => {
            state.set("indexing_maps", maps_attr(&formula.maps(None, None)));
        }
        _ => {}
    }
    add_body(p, state, body)
}

/// Gives an op that has its operands the body that its syntax leaves out.
pub(crate) fn add_body(p: &mut OpParser<'_>, state: &mut OpState, body: Body) -> ParseResult<()> {
    let region = body.build(p.ir(), state).map_err(|problem| p.error_at(state.location, problem))?;
    state.regions.push(region);
    Ok(())
}

pub(super) fn print_named(p: &mut OpPrinter<'_>, ir: &Ir, op: Structured, spelled: &[&str]) {
    let mut entries = p.unspelled(*op, spelled);
    entries.retain(|entry| entry.0 != MEMOIZED_MAPS);
    print_operands(p.optional_dictionary(&entries), ir, op);
    p.optional_arrow_types(&op.result_types(ir));
}

/// maps = ("indexing_maps" "=" array)?
fn parse_maps(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    if p.eat("indexing_maps") {
        p.expect("=")?;
        state.set("indexing_maps", p.attr()?);
    }
    Ok(())
}

fn print_maps(p: &mut OpPrinter<'_>, ir: &Ir, op: Op, default: Option<Attr>) {
    if let Some(maps) = op.property(ir, "indexing_maps").filter(|&maps| Some(maps) != default) {
        p.text(" indexing_maps = ").attr(maps);
    }
}

/// product = maps named
pub(super) fn parse_product(p: &mut OpParser<'_>, state: &mut OpState, indexing: Indexing) -> ParseResult<()> {
    parse_maps(p, state)?;
    parse_named(p, state, Body::Accumulate, indexing)
}

pub(super) fn print_product(p: &mut OpPrinter<'_>, ir: &Ir, op: Structured) {
    let default = match op.interface(ir) {
        Some(Indexing::GivenOr(formula)) => Some(maps_attr(&formula.maps(None, None))),
        _ => None,
    };
    print_maps(p, ir, *op, default);
    print_named(p, ir, op, &["indexing_maps"]);
}

fn identity_maps(ir: &Ir, operands: &[Value]) -> Attr {
    let loops = operands.last().map_or(0, |output| indexed_shape(output.ty(ir)).len());
    maps_attr(&vec![AffineMap::identity(loops as u32); operands.len()])
}

/// elementwise = "kind" "=" attribute maps named
pub(super) fn parse_elementwise(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    p.expect("kind")?;
    p.expect("=")?;
    let position = p.position();
    let kind = p.attr()?;
    let function = Function::of(kind).ok_or_else(|| p.error(position, "expected a `#linalg.elementwise_kind`"))?;
    state.set("kind", kind);
    parse_maps(p, state)?;
    parse_named(p, state, Body::Apply(function), Indexing::Identity)?;
    if state.get("indexing_maps").is_none() {
        state.set("indexing_maps", identity_maps(p.ir(), &state.operands));
    }
    Ok(())
}

pub(super) fn fits_elementwise(ir: &Ir, op: Elementwise) -> bool {
    Function::of(op.kind(ir)).is_some_and(|function| Body::Apply(function).is_body_of(ir, *op))
}

pub(super) fn print_elementwise(p: &mut OpPrinter<'_>, ir: &Ir, op: Elementwise) {
    print_maps(p.text(" kind=").attr(op.kind(ir)), ir, *op, Some(identity_maps(ir, op.operands(ir))));
    print_named(p, ir, Structured::wrap(*op), &["kind", "indexing_maps"]);
}

/// destination-style = operands (list "=" "[" integers "]")? attr-dict
///
/// Each output that is a tensor gives a result.
fn parse_destination_style(p: &mut OpParser<'_>, state: &mut OpState, list: Option<&str>) -> ParseResult<()> {
    let inputs = parse_operands(p, state)?;
    state.result_types = p.ir().types_of(&state.operands[inputs..]);
    state.result_types.retain(|ty| ty.is_tensor());
    if let Some(list) = list {
        p.expect(list)?;
        p.expect("=")?;
        state.set(list, p.dense_array(Type::I64)?);
    }
    p.attr_dict(state)
}

pub(super) fn print_destination_style(p: &mut OpPrinter<'_>, ir: &Ir, op: Structured, list: Option<&str>) {
    print_operands(p, ir, op);
    if let Some((name, positions)) = list.and_then(|name| Some((name, op.property(ir, name)?))) {
        p.text(" ").text(name).text(" = ").attr_stripped(positions).text(" ");
    }
    p.attr_dict(*op, list.as_slice());
}

/// movement = destination-style
pub(super) fn parse_movement(p: &mut OpParser<'_>, state: &mut OpState, list: &str) -> ParseResult<()> {
    parse_destination_style(p, state, Some(list))?;
    add_body(p, state, Body::Forward)
}

/// The operands of the one op in a short form: the inputs, after the output if the op is a reduction.
fn payload_operands(arguments: &[Value], is_reduction: bool) -> Vec<Value> {
    let Some((&output, inputs)) = arguments.split_last() else { return Vec::new() };
    is_reduction.then_some(output).into_iter().chain(inputs.iter().copied()).collect()
}

/// with-payload = "{" op-name attr-dict "}" destination-style | destination-style "(" arguments ")" region
pub(super) fn parse_with_payload(p: &mut OpParser<'_>, state: &mut OpState, list: Option<&str>) -> ParseResult<()> {
    if !p.eat("{") {
        parse_destination_style(p, state, list)?;
        let arguments = p.list("(", ")", OpParser::argument)?;
        state.regions.push(p.region(&arguments)?);
        return Ok(());
    }
    let name = p.keyword()?;
    let mut payload = OpState::new(p.ir().context().op_name(&name), state.location);
    p.attr_dict(&mut payload)?;
    p.expect("}")?;
    parse_destination_style(p, state, list)?;
    let Some(output) = state.operands.last() else { return Err(p.expected("`outs`")) };
    payload.result_types.push(payload_type(output.ty(p.ir())));
    let region = new_body(p.ir(), state, |ir, body| {
        let payload = payload.operands(&payload_operands(body.arguments(ir), list.is_some()));
        ir.insert(InsertPoint::End(body), payload).result(ir, 0)
    });
    state.regions.push(region);
    Ok(())
}

/// The op that a short form can stand for the whole body with.
fn only_payload(ir: &Ir, op: Structured, is_reduction: bool) -> Option<Op> {
    let body = op.body(ir)?;
    let payload = body.first_op(ir)?;
    let exit = body.last_op(ir)?;
    let fits = payload.next(ir) == Some(exit)
        && exit.attributes(ir).is_empty()
        && payload.results(ir).len() == 1
        && exit.operands(ir) == payload.results(ir)
        && payload.regions(ir).is_empty()
        && is_bare_identifier(payload.name(ir).as_str().as_bytes())
        && !payload.operands(ir).is_empty()
        && payload.operands(ir) == payload_operands(body.arguments(ir), is_reduction)
        && (payload.def(ir).is_registered() || payload.property_at(ir, 0).is_none());
    fits.then_some(payload)
}

pub(super) fn print_with_payload(p: &mut OpPrinter<'_>, ir: &Ir, op: Structured, list: Option<&str>) {
    if let Some(payload) = only_payload(ir, op, list.is_some()) {
        let no_flags = Attr::enumeration(&FAST_MATH, 0);
        let mut entries: Vec<(Name, Attr)> = payload.properties(ir).filter(|entry| entry.1 != no_flags).collect();
        entries.extend_from_slice(payload.attributes(ir));
        entries.sort_by_key(|entry| entry.0);
        p.text(" { ").text(payload.name(ir).as_str()).optional_dictionary(&entries).text(" }");
        return print_destination_style(p, ir, op, list);
    }
    print_destination_style(p, ir, op, list);
    let body = op.region(ir, 0);
    p.indented(|p| {
        p.newline().text("(").list(body.arguments(ir), |p, &argument| p.argument(argument, &[]));
        p.text(") ").region(body, RegionStyle::BODY);
    });
}

/// yield = values attr-dict (":" types)?
pub(super) fn parse_yield(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let position = p.position();
    let operands = p.operands()?;
    p.attr_dict(state)?;
    if !operands.is_empty() {
        let types = p.expect(":").and_then(|()| p.types())?;
        state.add_operands(&p.resolve_all(position, &operands, &types)?);
    }
    Ok(())
}

pub(super) fn print_yield(p: &mut OpPrinter<'_>, ir: &Ir, exit: Yield) {
    match exit.values(ir) {
        [] => p.attr_dict(*exit, &[]),
        values => p.text(" ").values(values).attr_dict(*exit, &[]).text(" : ").types_of(values),
    };
}
