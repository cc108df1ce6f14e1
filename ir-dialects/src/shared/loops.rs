//! What the loops and conditionals of `scf` and `affine` have in common.

use std::ops::Range;

use ir_core::interfaces::{FlowTarget, FlowTargets, Loop};
use ir_core::{
    Argument, Block, InsertPoint, Ir, Op, OpParser, OpPrinter, OpState, Operands, ParseResult, Position, Region,
    RegionStyle, Rewriter, Type, Types, Value, Values, Verdict, counted, ensure,
};
use smallvec::{SmallVec, smallvec};

/// The arguments of a region, as an op's syntax declares them.
pub(crate) type Arguments = SmallVec<[Argument; 4]>;

/// A loop all of whose regions repeat.
pub(crate) struct Repeats;

impl Loop for Repeats {}

/// Region arguments and their first values, as written.
#[derive(Default)]
pub(crate) struct Assignments {
    arguments: Arguments,
    operands: Operands,
}

impl Assignments {
    /// assignments = "(" (value "=" value ("," value "=" value)*)? ")"
    pub(crate) fn parse(p: &mut OpParser<'_>) -> ParseResult<Self> {
        let pairs = p.list("(", ")", |p| {
            let argument = p.argument_of_type(Type::INDEX)?;
            p.expect("=")?;
            Ok((argument, p.operand()?))
        })?;
        let (arguments, operands) = pairs.into_iter().unzip();
        Ok(Self { arguments, operands })
    }

    /// Gives each its type, adds the arguments to `arguments`, and returns the first values.
    pub(crate) fn resolve(
        self,
        p: &mut OpParser<'_>,
        position: Position,
        types: &[Type],
        arguments: &mut Arguments,
    ) -> ParseResult<Values> {
        if self.operands.len() != types.len() {
            let (values, types) = (counted(self.operands.len(), "value"), counted(types.len(), "type"));
            return Err(p.error(position, format!("the loop carries {values}, but lists {types}")));
        }
        for (mut argument, &ty) in self.arguments.into_iter().zip(types) {
            argument.ty = ty;
            arguments.push(argument);
        }
        p.resolve_all(position, &self.operands, types)
    }
}

/// carried = (keyword assignments "->" types)?
///
/// Sets the result types, adds the region arguments to `arguments`, and returns the first values.
pub(crate) fn parse_carried(
    p: &mut OpParser<'_>,
    keyword: &str,
    state: &mut OpState,
    arguments: &mut Arguments,
) -> ParseResult<Values> {
    let position = p.position();
    if !p.eat(keyword) {
        return Ok(Values::new());
    }
    let assignments = Assignments::parse(p)?;
    state.result_types = parse_arrow_types(p)?;
    assignments.resolve(p, position, &state.result_types, arguments)
}

/// `"->" (type | "(" types? ")")`
pub(crate) fn parse_arrow_types(p: &mut OpParser<'_>) -> ParseResult<Types> {
    if p.at("->") { p.optional_arrow_types() } else { Err(p.expected("`->` and the types of the results")) }
}

/// `prefix(%argument = %value, ...)`, unless there are none.
pub(crate) fn print_assignments(p: &mut OpPrinter<'_>, prefix: &str, arguments: &[Value], values: &[Value]) {
    if !values.is_empty() {
        p.text(prefix).text("(");
        p.list(arguments.iter().zip(values), |p, (&argument, &value)| p.value(argument).text(" = ").value(value));
        p.text(")");
    }
}

/// ` -> (types)` with the parentheses even around one type, unless the op has no results.
pub(crate) fn print_result_types(p: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    if !op.results(ir).is_empty() {
        p.text(" -> (").types_of(op.results(ir)).text(")");
    }
}

/// induction-variables = "(" (value ("," value)*)? ")"
pub(crate) fn parse_induction_variables(p: &mut OpParser<'_>) -> ParseResult<Arguments> {
    p.list("(", ")", |p| p.argument_of_type(Type::INDEX))
}

/// Reads the op's next region, in which a bare terminator may be left out.
pub(crate) fn parse_body(p: &mut OpParser<'_>, state: &mut OpState, arguments: &[Argument]) -> ParseResult<()> {
    let region = p.region(arguments)?;
    if let Some(terminator) = state.name.def().implicit_terminator() {
        p.ensure_terminator(region, terminator, state.location);
    }
    state.regions.push(region);
    Ok(())
}

/// Writes a space and a region, whose terminator is left out if the op has no results.
pub(crate) fn print_body(p: &mut OpPrinter<'_>, ir: &Ir, op: Op, region: Region) {
    p.text(" ").region(region, RegionStyle::BODY.with_terminator(!op.results(ir).is_empty()));
}

/// branches = ("->" types)? region ("else" region)? dictionary?
pub(crate) fn parse_branches(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    state.result_types = p.optional_arrow_types()?;
    parse_body(p, state, &[])?;
    if p.eat("else") {
        parse_body(p, state, &[])?;
    } else {
        state.regions.push(p.ir().create_region());
    }
    p.attr_dict(state)
}

/// The two regions of a conditional.
pub(crate) fn print_branches(p: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    print_body(p, ir, op, op.region(ir, 0));
    if !op.region(ir, 1).is_empty(ir) {
        print_body(p.text(" else"), ir, op, op.region(ir, 1));
    }
}

/// Where a conditional goes when its condition is `holds`.
pub(crate) fn branch_target(ir: &Ir, op: Op, holds: bool) -> FlowTarget {
    let region = op.region(ir, usize::from(!holds));
    if region.is_empty(ir) { FlowTarget::Parent } else { FlowTarget::Region(region) }
}

/// Where a conditional may go on entry, or after one of its regions.
pub(crate) fn conditional_targets(ir: &Ir, op: Op, from: Option<Region>) -> FlowTargets {
    match from {
        None => smallvec![branch_target(ir, op, true), branch_target(ir, op, false)],
        Some(_) => smallvec![FlowTarget::Parent],
    }
}

/// The values that receive what a loop with one induction variable passes to `target`.
pub(crate) fn carried_inputs(ir: &Ir, op: Op, target: FlowTarget) -> Values {
    match target {
        FlowTarget::Region(body) => body.arguments(ir).get(1..).unwrap_or_default().into(),
        FlowTarget::Parent => op.results(ir).into(),
    }
}

/// The positions of the operands of the op's last group, which a loop starts from.
pub(crate) fn last_operand_group(ir: &Ir, op: Op) -> Range<usize> {
    op.operand_range(ir, op.def(ir).operands().len() - 1)
}

/// Checks that a loop's body starts with `count` induction variables of type `ty`, and has one more
/// argument for each of `carried` values.
pub(crate) fn verify_body_arguments(ir: &Ir, body: Region, count: usize, ty: Type, carried: usize) -> Verdict {
    let arguments = body.arguments(ir);
    ensure!(
        arguments.len() == count + carried,
        "has {} in its body, but needs {} and {}",
        counted(arguments.len(), "argument"),
        counted(count, "induction variable"),
        counted(carried, "carried value")
    );
    for variable in &arguments[..count] {
        ensure!(
            variable.ty(ir) == ty,
            "has an induction variable of type `{}`, but bounds of type `{ty}`",
            variable.ty(ir)
        );
    }
    Ok(())
}

/// Checks that `values`, each of which is a `noun`, have the types of the results of `op`.
pub(crate) fn verify_like_results(ir: &Ir, values: &[Value], noun: &str, op: Op) -> Verdict {
    let results = op.results(ir);
    ensure!(
        values.len() == results.len(),
        "has {} for {}",
        counted(values.len(), noun),
        counted(results.len(), "result")
    );
    for (index, (value, result)) in values.iter().zip(results).enumerate() {
        let (ty, wanted) = (value.ty(ir), result.ty(ir));
        ensure!(ty == wanted, "has `{ty}` as {noun} #{index}, but the result is `{wanted}`");
    }
    Ok(())
}

/// The block of a verified op's region that must have one.
pub(crate) fn block_of(ir: &Ir, region: Region) -> Block {
    region.entry(ir).expect("the verifier requires a block in this region")
}

/// The terminator of such a block.
pub(crate) fn exit_of(ir: &Ir, region: Region) -> Op {
    block_of(ir, region).last_op(ir).expect("the verifier requires a terminator")
}

/// What that terminator passes on, if all its operands are.
pub(crate) fn yielded(ir: &Ir, region: Region) -> &[Value] {
    exit_of(ir, region).operands(ir)
}

/// Whether one of `values` is a result of `op`, which in a graph region may use its own results.
pub(crate) fn has_result_of(ir: &Ir, op: Op, values: &[Value]) -> bool {
    values.iter().any(|value| value.op(ir) == Some(op))
}

/// Replaces `op` by `values`, unless one of them is its own result.
pub(crate) fn replace_acyclic(rw: &mut Rewriter<'_>, op: Op, values: &[Value]) -> Option<()> {
    (!has_result_of(rw, op, values)).then(|| rw.replace(op, values))
}

/// Replaces `op` by the ops of one of its regions and its results by what that region yields, unless
/// those depend on the results. A region without a block does nothing.
pub(crate) fn replace_by_region(rw: &mut Rewriter<'_>, op: Op, region: Region, arguments: &[Value]) -> Option<()> {
    let Some(block) = region.entry(rw) else { return replace_acyclic(rw, op, &[]) };
    let exit = exit_of(rw, region);
    if has_result_of(rw, op, exit.operands(rw)) || has_result_of(rw, op, arguments) {
        return None;
    }
    rw.inline_block(block, InsertPoint::Before(op), arguments);
    let results: Values = exit.operands(rw).into();
    rw.replace(op, &results);
    rw.erase(exit);
    Some(())
}

/// Removes the `else` region of a conditional if it does nothing.
pub(crate) fn drop_empty_else(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let block = op.region(rw, 1).entry(rw).filter(|block| op.results(rw).is_empty() && block.only_op(rw).is_some())?;
    rw.erase_blocks(&[block]);
    rw.modify(op, |_| Some(()))
}

/// Moves the ops of a reduction's region to the insertion point, and gives what they make of `pair`.
pub(crate) fn inline_combination(rw: &mut Rewriter<'_>, region: Region, pair: [Value; 2]) -> Value {
    let exit = exit_of(rw, region);
    rw.inline_block(block_of(rw, region), rw.insert_point(), &pair);
    let combined = exit.operand(rw, 0);
    rw.erase(exit);
    combined
}
