//! The syntax of loops and conditionals.

use ir_core::{
    AffineExpr, AffineMap, AffineOperands, ApInt, Argument, Attr, Ir, Next, OpParser, OpPrinter, OpState, ParseResult,
    Type,
};

use super::{parse_inputs, print_inline, print_inputs, resolve_inline};
use crate::affine::applied::{Applied, Side};
use crate::affine::ops::{For, If, Parallel};
use crate::arith::attrs::ATOMIC_KIND;
use crate::shared::lists::number_list;
use crate::shared::syntax::{
    Arguments, parse_body, parse_branches, parse_carried, parse_induction_variables, print_assignments, print_body,
    print_branches, print_result_types,
};

/// bound = ("max" | "min")? (value | integer | map inputs)
fn parse_bound(p: &mut OpParser<'_>, side: Side) -> ParseResult<Applied> {
    let has_keyword = p.eat(side.keyword());
    if p.next() == Next::Value {
        let operand = p.operand()?;
        return Ok(Applied::from_parts(&[AffineExpr::symbol(0)], &[], &[p.resolve(operand, Type::INDEX)?]));
    }
    let position = p.position();
    let attr = p.attr_of_type(Type::INDEX)?;
    if let Some(number) = attr.as_i64() {
        return Ok(Applied::new(AffineMap::constant(number), &[]));
    }
    let Some(map) = attr.as_affine_map() else {
        return Err(p.error(position, format!("expected a value, an integer or an affine map, found `{attr}`")));
    };
    let inputs = parse_inputs(p, Some((map.num_dims(), map.num_symbols())))?;
    if map.results().len() > 1 && !has_keyword {
        return Err(p.error(position, format!("a bound with several results needs `{}` before it", side.keyword())));
    }
    Ok(Applied { map, inputs })
}

fn print_bound(p: &mut OpPrinter<'_>, bound: &Applied, side: Side) {
    // A plain integer, because an affine expression spells the lowest one as a difference.
    if let ([only], ([], [])) = (bound.map.results(), bound.split())
        && let Some(number) = only.as_constant()
    {
        p.display(number);
        return;
    }
    match (bound.map.results(), bound.split()) {
        ([only], ([], &[symbol])) if only.as_symbol().is_some() => _ = p.value(symbol),
        ([_], _) => print_inputs(p.attr(bound.map.into()), bound),
        _ => print_inputs(p.text(side.keyword()).text(" ").attr(bound.map.into()), bound),
    }
}

/// range = value "=" bound "to" bound ("step" integer)?
pub(crate) fn parse_range(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<Argument> {
    let variable = p.argument_of_type(Type::INDEX)?;
    for side in Side::BOTH {
        p.expect(side.pick("=", "to"))?;
        let bound = parse_bound(p, side)?;
        state.set_property_at(side as usize, Some(bound.map.into()));
        state.add_operands(&bound.inputs);
    }
    let has_step = p.eat("step");
    let position = p.position();
    let step = if has_step { p.integer()? } else { 1 };
    if step < 0 {
        return Err(p.error(position, format!("the step is {step}, but cannot be negative")));
    }
    state.set("step", Attr::index(step));
    Ok(variable)
}

/// for = range carried region dictionary?
pub(in crate::affine) fn parse_for(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let mut arguments = Arguments::from_slice(&[parse_range(p, state)?]);
    let initial = parse_carried(p, "iter_args", state, &mut arguments)?;
    state.add_operands(&initial);
    parse_body(p, state, &arguments)?;
    p.attr_dict(state)
}

pub(in crate::affine) fn print_for(p: &mut OpPrinter<'_>, ir: &Ir, op: For) {
    let Some((&variable, carried)) = op.body(ir).arguments(ir).split_first() else { return };
    p.text(" ").value(variable).argument_location(variable);
    for side in Side::BOTH {
        print_bound(p.text(side.pick(" = ", " to ")), &op.bound(ir, side), side);
    }
    if op.stride(ir) != 1 {
        p.text(" step ").int(op.stride(ir));
    }
    print_assignments(p, " iter_args", carried, op.initial(ir));
    print_result_types(p, ir, *op);
    print_body(p, ir, *op, op.body(ir));
    p.attr_dict(*op, &["lowerBoundMap", "upperBoundMap", "step"]);
}

/// condition = set inputs
pub(crate) fn parse_condition(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let position = p.position();
    let attr = p.attr()?;
    let set =
        attr.as_integer_set().ok_or_else(|| p.error(position, format!("expected an integer set, found `{attr}`")))?;
    state.set("condition", attr);
    state.operands = parse_inputs(p, Some((set.num_dims(), set.num_symbols())))?;
    Ok(())
}

/// if = condition branches
pub(in crate::affine) fn parse_if(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_condition(p, state)?;
    parse_branches(p, state)
}

pub(in crate::affine) fn print_if(p: &mut OpPrinter<'_>, ir: &Ir, op: If) {
    print_inputs(p.text(" ").attr(op.condition(ir)), &op.applied(ir));
    print_branches(p.optional_arrow_types(&op.result_types(ir)), ir, *op);
    p.attr_dict(*op, &["condition"]);
}

/// groups = "(" (group ("," group)*)? ")"
/// group = expression | ("max" | "min") "(" expression ("," expression)* ")"
fn parse_bound_groups(p: &mut OpParser<'_>, state: &mut OpState, side: Side) -> ParseResult<()> {
    let mut names = AffineOperands::default();
    let mut results = Vec::new();
    let sizes = p.list("(", ")", |p| {
        let before = results.len();
        if p.eat(side.keyword()) {
            results.extend(p.list("(", ")", |p| p.affine_expr(&mut names))?);
        } else {
            results.push(p.affine_expr(&mut names)?);
        }
        Ok(ApInt::from_u64(32, (results.len() - before) as u64))
    })?;
    let bounds = resolve_inline(p, &results, &names)?;
    state.operands.extend(bounds.inputs);
    state.set_property_at(side as usize, Some(bounds.map.into()));
    let ty = Type::tensor(&[sizes.len() as i64], Type::I32);
    state.set_property_at(2 + side as usize, Attr::dense_from_numbers(ty, sizes));
    Ok(())
}

/// parallel = induction-variables "=" groups "to" groups ("step" list)? ("reduce" list)? ("->" types)?
///            region dictionary?
pub(in crate::affine) fn parse_parallel(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let variables = parse_induction_variables(p)?;
    for side in Side::BOTH {
        p.expect(side.pick("=", "to"))?;
        parse_bound_groups(p, state, side)?;
    }
    let parse_step = |p: &mut OpParser<'_>| {
        let position = p.position();
        let step = p.affine_expr(&mut AffineOperands::default())?;
        step.as_constant().ok_or_else(|| p.error(position, "a step must be a constant"))
    };
    let steps = if p.eat("step") { p.list("(", ")", parse_step)? } else { variables.iter().map(|_| 1).collect() };
    let parse_kind = |p: &mut OpParser<'_>| match p.next() {
        Next::String => p.enum_value(&ATOMIC_KIND).map(|kind| kind as i64),
        _ => Err(p.expected("a kind of reduction in quotes, such as `\"addf\"`")),
    };
    let reductions = if p.eat("reduce") { p.list("(", ")", parse_kind)? } else { Default::default() };
    for (name, numbers) in [("steps", steps), ("reductions", reductions)] {
        state.set(name, number_list(&numbers));
    }
    state.result_types = p.optional_arrow_types()?;
    parse_body(p, state, &variables)?;
    p.attr_dict(state)
}

pub(in crate::affine) fn print_parallel(p: &mut OpPrinter<'_>, ir: &Ir, op: Parallel) {
    p.text(" (").values(op.body(ir).arguments(ir));
    for side in Side::BOTH {
        p.text(side.pick(") = (", ") to (")).list(op.bound_groups(ir, side), |p, group| {
            if group.map.results().len() == 1 {
                print_inline(p, &group);
                return p;
            }
            print_inline(p.text(side.keyword()).text("("), &group);
            p.text(")")
        });
    }
    p.text(")");
    let steps = op.strides(ir);
    if steps.iter().any(|&step| step != 1) {
        p.text(" step (").list(steps, |p, step| p.int(step)).text(")");
    }
    if !op.results(ir).is_empty() {
        p.text(" reduce (").list(op.reduction_names(ir), |p, name| p.string(name.as_bytes())).text(")");
    }
    print_result_types(p, ir, *op);
    print_body(p, ir, *op, op.body(ir));
    p.attr_dict(
        *op,
        &["lowerBoundsMap", "upperBoundsMap", "lowerBoundsGroups", "upperBoundsGroups", "steps", "reductions"],
    );
}
