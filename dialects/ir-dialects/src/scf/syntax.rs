//! The custom syntax of `scf` ops.

use ir_core::{Attr, Ir, OpParser, OpPrinter, OpState, Operands, ParseResult, RegionStyle, Type, counted};

use super::ops::{ExecuteRegion, For, Forall, If, InParallel, IndexSwitch, Parallel, Reduce, While, Yield};
use crate::shared::lists::ints;
use crate::shared::mixed::{parse_mixed, print_mixed};
use crate::shared::syntax::{
    Arguments, Assignments, parse_arrow_types, parse_body, parse_branches, parse_carried, parse_induction_variables,
    print_assignments, print_body, print_branches, print_result_types,
};

/// execute-region = ("->" types)? "no_inline"? region dictionary?
pub(super) fn parse_execute_region(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    state.result_types = p.optional_arrow_types()?;
    if p.eat("no_inline") {
        state.set("no_inline", Attr::UNIT);
    }
    parse_body(p, state, &[])?;
    p.attr_dict(state)
}

pub(super) fn print_execute_region(p: &mut OpPrinter<'_>, ir: &Ir, op: ExecuteRegion) {
    p.optional_arrow_types(&op.result_types(ir)).text(if op.no_inline(ir).is_some() { " no_inline " } else { " " });
    p.region(op.body(ir), RegionStyle::BODY).attr_dict(*op, &["no_inline"]);
}

/// if = value branches
pub(super) fn parse_if(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let condition = p.operand()?;
    state.operands.push(p.resolve(condition, Type::I1)?);
    parse_branches(p, state)
}

pub(super) fn print_if(p: &mut OpPrinter<'_>, ir: &Ir, op: If) {
    print_result_types(p.text(" ").value(op.condition(ir)), ir, *op);
    print_branches(p, ir, *op);
    p.attr_dict(*op, &[]);
}

/// index-switch = value dictionary? ("->" type ("," type)*)? ("case" integer region)* "default" region
pub(super) fn parse_index_switch(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let selector = p.operand()?;
    p.attr_dict(state)?;
    if p.eat("->") {
        state.result_types = p.types()?;
    }
    let mut cases = Vec::new();
    while p.eat("case") {
        cases.push(p.integer()?);
        state.regions.push(p.region(&[])?);
    }
    state.set("cases", Attr::i64_array(&cases));
    p.expect("default")?;
    let default = p.region(&[])?;
    p.ensure_terminator(default, Yield::NAME, state.location);
    state.regions.insert(0, default);
    state.operands.push(p.resolve(selector, Type::INDEX)?);
    Ok(())
}

pub(super) fn print_index_switch(p: &mut OpPrinter<'_>, ir: &Ir, op: IndexSwitch) {
    p.text(" ").value(op.selector(ir)).attr_dict(*op, &["cases"]);
    if !op.results(ir).is_empty() {
        p.text(" -> ").types_of(op.results(ir));
    }
    p.text(" ");
    for (&case, &region) in ints(op.cases(ir)).iter().zip(op.case_regions(ir)) {
        p.newline().text("case ").int(case).text(" ").region(region, RegionStyle::BODY);
    }
    print_body(p.newline().text("default"), ir, *op, op.default_region(ir));
}

/// for = "unsigned"? value "=" value "to" value "step" value carried (":" type)? region dictionary?
pub(super) fn parse_for(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    if p.eat("unsigned") {
        state.set("unsignedCmp", Attr::UNIT);
    }
    let mut arguments = Arguments::from_slice(&[p.operand()?.typed(Type::INDEX)]);
    let mut bounds = Operands::new();
    for token in ["=", "to", "step"] {
        p.expect(token)?;
        bounds.push(p.operand()?);
    }
    let initial = parse_carried(p, "iter_args", state, &mut arguments)?;
    if p.eat(":") {
        arguments[0].ty = p.ty()?;
    }
    parse_body(p, state, &arguments)?;
    state.operands = p.resolve_each(&bounds, arguments[0].ty)?;
    state.operands.extend(initial);
    p.attr_dict(state)
}

pub(super) fn print_for(p: &mut OpPrinter<'_>, ir: &Ir, op: For) {
    let Some((&variable, carried)) = op.body(ir).arguments(ir).split_first() else { return };
    p.text(if op.unsignedCmp(ir).is_some() { " unsigned " } else { " " }).value(variable);
    for (token, &bound) in [" = ", " to ", " step "].into_iter().zip(op.operands(ir)) {
        p.text(token).value(bound);
    }
    print_assignments(p, " iter_args", carried, op.initial(ir));
    print_result_types(p, ir, *op);
    if !variable.ty(ir).is_index() {
        p.text("  : ").ty(variable.ty(ir));
    }
    print_body(p, ir, *op, op.body(ir));
    p.attr_dict(*op, &["unsignedCmp"]);
}

/// while = assignments? ":" function-type region "do" region ("attributes" dictionary)?
pub(super) fn parse_while(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let assignments = if p.at("(") { Assignments::parse(p)? } else { Assignments::default() };
    let position = p.position();
    let mut arguments = Arguments::new();
    p.expect(":")?;
    let (inputs, results) = p.function_type()?;
    state.result_types = results.into();
    state.operands = assignments.resolve(p, position, inputs, &mut arguments)?;
    parse_body(p, state, &arguments)?;
    p.expect("do")?;
    parse_body(p, state, &[])?;
    p.attr_dict_with_keyword(state)
}

pub(super) fn print_while(p: &mut OpPrinter<'_>, ir: &Ir, op: While) {
    print_assignments(p, " ", op.before(ir).arguments(ir), op.initial(ir));
    p.text(" : ").function_type(&op.operand_types(ir), &op.result_types(ir));
    p.text(" ").region(op.before(ir), RegionStyle::BODY).text(" do ").region(op.after(ir), RegionStyle::FULL);
    p.attr_dict_with_keyword(*op, &[]);
}

/// The word before each list of bounds.
const BOUND_TOKENS: [&str; 3] = ["=", "to", "step"];

/// parallel = induction-variables "=" list "to" list "step" list ("init" list)? ("->" types)? region dictionary?
pub(super) fn parse_parallel(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let variables = parse_induction_variables(p)?;
    for token in BOUND_TOKENS {
        p.expect(token)?;
        let position = p.position();
        let bounds = p.list("(", ")", OpParser::operand)?;
        if bounds.len() != variables.len() {
            let found = counted(bounds.len(), "value");
            let wanted = counted(variables.len(), "induction variable");
            return Err(p.error(position, format!("found {found} for {wanted}")));
        }
        state.add_operands(&p.resolve_each(&bounds, Type::INDEX)?);
    }
    let position = p.position();
    let initial = if p.eat("init") { p.list("(", ")", OpParser::operand)? } else { Operands::new() };
    state.result_types = p.optional_arrow_types()?;
    state.add_operands(&p.resolve_all(position, &initial, &state.result_types.clone())?);
    parse_body(p, state, &variables)?;
    p.attr_dict(state)
}

pub(super) fn print_parallel(p: &mut OpPrinter<'_>, ir: &Ir, op: Parallel) {
    p.text(" (").values(op.body(ir).arguments(ir)).text(")");
    for (group, token) in BOUND_TOKENS.into_iter().enumerate() {
        p.text(" ").text(token).text(" (").values(op.operand_group(ir, group)).text(")");
    }
    if !op.initial(ir).is_empty() {
        p.text(" init (").values(op.initial(ir)).text(")");
    }
    p.optional_arrow_types(&op.result_types(ir)).text(" ").region(op.body(ir), RegionStyle::BODY).attr_dict(*op, &[]);
}

/// reduce = ("(" values ":" types ")")? (region ("," region)*)? dictionary?
pub(super) fn parse_reduce(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    if p.eat("(") {
        state.operands = p.typed_operands()?;
        p.expect(")")?;
    }
    // With no values there are no regions, so a brace can only start the dictionary.
    if p.at("{") && !state.operands.is_empty() {
        state.regions = p.separated(|p| p.region(&[]))?;
    }
    p.attr_dict(state)
}

pub(super) fn print_reduce(p: &mut OpPrinter<'_>, ir: &Ir, op: Reduce) {
    if !op.values(ir).is_empty() {
        p.text("(").typed_values(op.values(ir)).text(")");
    }
    p.text(" ").list(op.regions(ir), |p, &region| p.region(region, RegionStyle::FULL)).attr_dict(*op, &[]);
}

/// forall = induction-variables ("in" list | "=" list "to" list "step" list)
///          ("shared_outs" assignments "->" types)? region dictionary?
pub(super) fn parse_forall(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let mut arguments = parse_induction_variables(p)?;
    let is_normalized = p.eat("in");
    for (list, name) in Forall::BOUND_NAMES.into_iter().enumerate() {
        if !is_normalized {
            p.expect(BOUND_TOKENS[list])?;
        }
        let (numbers, operands) = match (is_normalized, list) {
            (true, 0) => (Attr::i64_array(&vec![0; arguments.len()]), Operands::new()),
            (true, 2) => (Attr::i64_array(&vec![1; arguments.len()]), Operands::new()),
            _ => parse_mixed(p, "(", ")")?,
        };
        state.set(name, numbers);
        state.add_operands(&p.resolve_each(&operands, Type::INDEX)?);
    }
    let position = p.position();
    if p.eat("shared_outs") {
        let assignments = if p.at("(") { Assignments::parse(p)? } else { Assignments::default() };
        state.result_types = parse_arrow_types(p)?;
        state.add_operands(&assignments.resolve(p, position, &state.result_types.clone(), &mut arguments)?);
    }
    parse_body(p, state, &arguments)?;
    p.attr_dict(state)
}

pub(super) fn print_forall(p: &mut OpPrinter<'_>, ir: &Ir, op: Forall) {
    let (variables, shared) = op.arguments(ir);
    let bounds = op.bounds(ir);
    p.text(" (").values(variables).text(") ");
    if op.is_normalized(ir) {
        print_mixed(p, "in (", ")", &bounds[1]);
    } else {
        for (open, list) in ["= (", " to (", " step ("].into_iter().zip(&bounds) {
            print_mixed(p, open, ")", list);
        }
    }
    print_assignments(p, " shared_outs", shared, op.shared(ir));
    print_result_types(p, ir, *op);
    print_body(p, ir, *op, op.body(ir));
    p.attr_dict(*op, &Forall::BOUND_NAMES);
}

/// in-parallel = region dictionary?
pub(super) fn parse_in_parallel(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let region = p.region(&[])?;
    if region.is_empty(p.ir()) {
        p.ir().append_block(region);
    }
    state.regions.push(region);
    p.attr_dict(state)
}

pub(super) fn print_in_parallel(p: &mut OpPrinter<'_>, ir: &Ir, op: InParallel) {
    p.text(" ").region(op.writes(ir), RegionStyle::FULL).attr_dict(*op, &[]);
}
