//! The syntax of loops and conditionals, and names for results.

use ir_core::{
    Argument, Ir, Op, OpParser, OpPrinter, OpState, Operands, ParseResult, Position, Region, RegionStyle, SetName,
    Type, Types, Value, Values, counted,
};
use smallvec::SmallVec;

/// The arguments of a region, as an op's syntax declares them.
pub(crate) type Arguments = SmallVec<[Argument; 4]>;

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
            let values = counted(self.operands.len(), "value");
            let types = counted(types.len(), "type");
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

/// branches = ("->" types)? then-and-else
pub(crate) fn parse_branches(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    state.result_types = p.optional_arrow_types()?;
    parse_then_and_else(p, state)
}

/// then-and-else = region ("else" region)? dictionary?
pub(crate) fn parse_then_and_else(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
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

/// Names each group of results as the definition does.
pub(crate) fn name_after_groups(ir: &Ir, op: Op, set_name: SetName<'_>) {
    for (group, spec) in op.def(ir).results().iter().enumerate() {
        if let Some(&first) = op.result_group(ir, group).first() {
            set_name(first, spec.name());
        }
    }
}
