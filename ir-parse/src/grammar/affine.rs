//! Affine expressions, maps and sets.

use chumsky::Parser;
use ir_core::{AffineExpr, AffineMap, AffineOp, AffineOperands, IntegerSet, MAX_NESTING, did_you_mean};
use rustc_hash::FxHashMap;

use super::numbers::signed;
use super::operations::operand;
use super::{Input, PARENS, Parsed, SQUARES, T, Token, enclosed, nested, rule};
use crate::frontend::{Session, TokenStream, list, optional, token};

/// What the leaves of an expression are.
enum Leaves<'a, 's> {
    /// The names that a map or set declares.
    Named(&'a FxHashMap<&'s str, AffineExpr>),
    /// Values, in an op's custom syntax.
    Values(&'a mut AffineOperands),
}

pub(super) struct Header<'s> {
    dims: u32,
    symbols: u32,
    names: FxHashMap<&'s str, AffineExpr>,
}

/// header = "(" word % "," ")" ("[" word % "," "]")?
pub(super) fn header<'s>(input: &mut Input<'s, '_>) -> Parsed<Header<'s>> {
    let word =
        || rule(|input| if input.upcoming().kind.is_word() { Ok(input.bump()) } else { Err(input.expected("a name")) });
    let (dims, symbols) = input.parse(list(PARENS, word()).then(optional(T::LSquare, list(SQUARES, word()))))?;
    let symbols = symbols.unwrap_or_default();
    let mut names = FxHashMap::default();
    let leaves = dims.iter().zip((0..).map(AffineExpr::dim)).chain(symbols.iter().zip((0..).map(AffineExpr::symbol)));
    for (&word, leaf) in leaves {
        let name = input.text_of(word);
        if names.insert(name, leaf).is_some() {
            return Err(input.state().error(word.start, format!("`{name}` is declared twice")));
        }
    }
    Ok(Header { dims: dims.len() as u32, symbols: symbols.len() as u32, names })
}

/// map = header "->" "(" sum % "," ")"
pub(super) fn map(input: &mut Input<'_, '_>) -> Parsed<AffineMap> {
    let header = header(input)?;
    input.expect(T::Arrow)?;
    results(input, &header)
}

/// `"(" sum % "," ")"`
pub(super) fn results<'s>(input: &mut Input<'s, '_>, header: &Header<'s>) -> Parsed<AffineMap> {
    let results = input.parse(list(PARENS, rule(|input| sum(input, &mut Leaves::Named(&header.names)))))?;
    Ok(AffineMap::new(header.dims, header.symbols, &results))
}

/// A sum, as a map.
pub(super) fn only_result<'s>(input: &mut Input<'s, '_>, header: &Header<'s>) -> Parsed<AffineMap> {
    Ok(AffineMap::new(header.dims, header.symbols, &[sum(input, &mut Leaves::Named(&header.names))?]))
}

/// set = header ":" "(" constraint % "," ")"
pub(super) fn set(input: &mut Input<'_, '_>) -> Parsed<IntegerSet> {
    let header = header(input)?;
    constraints(input, &header)
}

/// `":" "(" constraint % "," ")"`
pub(super) fn constraints<'s>(input: &mut Input<'s, '_>, header: &Header<'s>) -> Parsed<IntegerSet> {
    let constraint = rule(|input| constraint(input, &mut Leaves::Named(&header.names)));
    let mut constraints = input.parse(token(T::Colon).ignore_then(list(PARENS, constraint)))?;
    if constraints.is_empty() {
        constraints.push((AffineExpr::constant(0), true));
    }
    Ok(IntegerSet::new(header.dims, header.symbols, &constraints))
}

/// constraint = sum (">=" | "<=" | "==") sum
fn constraint<'s>(input: &mut Input<'s, '_>, leaves: &mut Leaves<'_, 's>) -> Parsed<(AffineExpr, bool)> {
    let left = sum(input, leaves)?;
    let relation = input.upcoming().kind;
    if !matches!(relation, T::Greater | T::Less | T::Equal) {
        return Err(input.expected("`>=`, `<=` or `==`"));
    }
    input.parse(token(relation).then(token(T::Equal)))?;
    let right = sum(input, leaves)?;
    Ok((if relation == T::Less { right - left } else { left - right }, relation == T::Equal))
}

pub(super) fn expr_of_values(input: &mut Input<'_, '_>, operands: &mut AffineOperands) -> Parsed<AffineExpr> {
    sum(input, &mut Leaves::Values(operands))
}

/// sum = product (("+" | "-") product)*
fn sum<'s>(input: &mut Input<'s, '_>, leaves: &mut Leaves<'_, 's>) -> Parsed<AffineExpr> {
    let mut total = product(input, leaves)?;
    while matches!(input.upcoming().kind, T::Plus | T::Minus) {
        let (operator, term) = (input.bump(), product(input, leaves)?);
        total = combine(input, operator, AffineOp::Add, total, if operator.kind == T::Minus { -term } else { term })?;
    }
    Ok(total)
}

/// product = factor (("*" | "floordiv" | "ceildiv" | "mod") factor)*
fn product<'s>(input: &mut Input<'s, '_>, leaves: &mut Leaves<'_, 's>) -> Parsed<AffineExpr> {
    let mut left = factor(input, leaves)?;
    loop {
        let op = match input.upcoming().kind {
            T::Star => AffineOp::Mul,
            T::KwFloordiv => AffineOp::FloorDiv,
            T::KwCeildiv => AffineOp::CeilDiv,
            T::KwMod => AffineOp::Mod,
            _ => return Ok(left),
        };
        let (operator, right) = (input.bump(), factor(input, leaves)?);
        if !(right.is_symbolic_or_constant() || op == AffineOp::Mul && left.is_symbolic_or_constant()) {
            let side = if op == AffineOp::Mul { "one side" } else { "the right side" };
            let message =
                format!("this is not affine: {side} of {} must be free of dimensions", operator.kind.description());
            return Err(input.state().error(operator.start, message));
        }
        left = combine(input, operator, op, left, right)?;
    }
}

/// A long sum is a deep tree, and everything that reads an expression recurses.
fn combine(
    input: &mut Input<'_, '_>,
    operator: Token,
    op: AffineOp,
    left: AffineExpr,
    right: AffineExpr,
) -> Parsed<AffineExpr> {
    let combined = AffineExpr::binary(op, left, right);
    if combined.depth() as usize > MAX_NESTING { Err(input.state().too_deep(operator.start)) } else { Ok(combined) }
}

/// factor = integer | "-" factor | "(" sum ")" | word | value | "symbol" "(" value ")"
fn factor<'s>(input: &mut Input<'s, '_>, leaves: &mut Leaves<'_, 's>) -> Parsed<AffineExpr> {
    let first = input.upcoming();
    match (first.kind, &mut *leaves) {
        (T::Integer, _) => signed(input).map(AffineExpr::constant),
        (T::Minus, _) => nested(input, |input| {
            input.skip();
            Ok(-factor(input, leaves)?)
        }),
        (T::LParen, _) => nested(input, |input| {
            input.skip();
            let inner = sum(input, leaves)?;
            input.close(T::RParen, first).map(|_| inner)
        }),
        (T::PercentIdentifier, Leaves::Values(operands)) => {
            let value = operand(input)?;
            Ok(operands.leaf_for(input.state().text, value, false))
        }
        (T::KwSymbol, Leaves::Values(operands)) => {
            let value = input.parse(token(T::KwSymbol).ignore_then(enclosed(PARENS, rule(operand))))?;
            Ok(operands.leaf_for(input.state().text, value, true))
        }
        (kind, Leaves::Named(names)) if kind.is_word() => {
            input.skip();
            let name = input.text_of(first);
            names.get(name).copied().ok_or_else(|| {
                let error =
                    input.state().draft(first.start, format!("`{name}` is not among the dimensions and symbols"));
                input.state().report(did_you_mean(error, name, names.keys().copied()))
            })
        }
        _ => Err(input.expected("an affine expression")),
    }
}
