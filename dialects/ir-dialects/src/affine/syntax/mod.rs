//! The custom syntax of `affine` ops.

pub(super) mod accesses;
pub(super) mod arithmetic;
pub(crate) mod control;

use ir_core::{AffineExpr, AffineOperands, OpParser, OpPrinter, Operands, ParseResult, Type, Values, counted};

use super::applied::Applied;

/// inputs = "(" values? ")" ("[" values? "]")?
///
/// `wanted` is the number of dimensions and of symbols, if each list must have the right length.
pub(crate) fn parse_inputs(p: &mut OpParser<'_>, wanted: Option<(u32, u32)>) -> ParseResult<Values> {
    let position = p.position();
    let mut inputs = p.list("(", ")", OpParser::operand)?;
    let symbols = if p.at("[") { p.list("[", "]", OpParser::operand)? } else { Operands::new() };
    if let Some((dims, wanted_symbols)) = wanted.filter(|&wanted| wanted != (inputs.len() as u32, symbols.len() as u32))
    {
        let found = format!("{} and {}", counted(inputs.len(), "dimension"), counted(symbols.len(), "symbol"));
        return Err(p.error(position, format!("found values for {found}, but there are {dims} and {wanted_symbols}")));
    }
    inputs.extend(symbols);
    p.resolve_each(&inputs, Type::INDEX)
}

fn print_inputs(p: &mut OpPrinter<'_>, applied: &Applied) {
    let (dims, symbols) = applied.split();
    p.text("(").values(dims).text(")");
    if !symbols.is_empty() {
        p.text("[").values(symbols).text("]");
    }
}

/// The map with these results, over the values that they mention.
fn resolve_inline(p: &mut OpParser<'_>, results: &[AffineExpr], names: &AffineOperands) -> ParseResult<Applied> {
    let dims = p.resolve_each(names.dims(), Type::INDEX)?;
    let symbols = p.resolve_each(names.symbols(), Type::INDEX)?;
    Ok(Applied::from_parts(results, &dims, &symbols))
}

/// The results with values in place of dimensions and symbols, such as `%i + 1, symbol(%n)`.
fn print_inline(p: &mut OpPrinter<'_>, applied: &Applied) {
    let (dims, symbols) = applied.split();
    p.list(applied.map.results(), |p, &result| p.affine_expr(result, dims, symbols));
}
