//! Affine expressions, maps and sets.

use ir_core::internal::methods::*;
use std::cell::RefCell;

use chumsky::Parser;
use ir_core::{AffineExpr, AffineMap, AffineOp, AffineOperands, IntegerSet, MAX_NESTING, did_you_mean};
use rustc_hash::FxHashMap;

use super::numbers::signed;
use super::operations::operand;
use super::{PARENS, Parsed, Rule, SQUARES, State, T, Token, rule};
use crate::frontend::{
    Rule as _, Session, TokenStream, any, at, dispatch, enclosed, expected, list, nested, optional, spelled, token,
};

/// What the leaves of an expression are.
#[derive(Clone, Copy)]
enum Leaves<'a, 'o> {
    /// The names that a map or set declares.
    Named(&'a Header<'a>),
    /// Values, in an op's custom syntax.
    Values(&'a RefCell<&'o mut AffineOperands>),
}

pub(super) struct Header<'s> {
    dims: u32,
    symbols: u32,
    names: FxHashMap<&'s str, AffineExpr>,
}

/// header = "(" word % "," ")" ("[" word % "," "]")?
pub(super) fn header<'s>() -> impl Rule<'s, Header<'s>> {
    let word = || dispatch! { kind if T::is_word(kind) => spelled(kind), _ => expected("a name") };
    let words = list(PARENS, word()).then(optional(T::LSquare, list(SQUARES, word())));
    words.try_build(|state, (dims, symbols)| declare(state, &dims, &symbols.unwrap_or_default()))
}

fn declare<'s>(state: &mut State<'s>, dims: &[(&'s str, u32)], symbols: &[(&'s str, u32)]) -> Parsed<Header<'s>> {
    let mut names = FxHashMap::default();
    let leaves = dims.iter().zip((0..).map(AffineExpr::dim)).chain(symbols.iter().zip((0..).map(AffineExpr::symbol)));
    for (&(name, start), leaf) in leaves {
        if names.insert(name, leaf).is_some() {
            return Err(state.error(start, format!("`{name}` is declared twice")));
        }
    }
    Ok(Header { dims: dims.len() as u32, symbols: symbols.len() as u32, names })
}

/// map = header "->" results
pub(super) fn map<'s>() -> impl Rule<'s, AffineMap> {
    header().then_ignore(token(T::Arrow)).then_with(|header| rule(move |input| input.parse(results(&header))))
}

/// results = "(" sum % "," ")"
pub(super) fn results<'s>(header: &Header<'_>) -> impl Rule<'s, AffineMap> {
    list(PARENS, sum(Leaves::Named(header))).map(|results| AffineMap::new(header.dims, header.symbols, &results))
}

/// A sum, as a map.
pub(super) fn only_result<'s>(header: &Header<'_>) -> impl Rule<'s, AffineMap> {
    sum(Leaves::Named(header)).map(|only| AffineMap::new(header.dims, header.symbols, &[only]))
}

/// set = header constraints
pub(super) fn set<'s>() -> impl Rule<'s, IntegerSet> {
    header().then_with(|header| rule(move |input| input.parse(constraints(&header))))
}

/// constraints = ":" "(" constraint % "," ")"
pub(super) fn constraints<'s>(header: &Header<'_>) -> impl Rule<'s, IntegerSet> {
    token(T::Colon).ignore_then(list(PARENS, constraint(Leaves::Named(header)))).map(|mut constraints| {
        if constraints.is_empty() {
            constraints.push((AffineExpr::constant(0), true));
        }
        IntegerSet::new(header.dims, header.symbols, &constraints)
    })
}

/// constraint = sum (">=" | "<=" | "==") sum
fn constraint<'s>(leaves: Leaves<'_, '_>) -> impl Rule<'s, (AffineExpr, bool)> {
    let relation = dispatch! {
        kind @ (T::Greater | T::Less | T::Equal) => any().then(token(T::Equal)).to(kind),
        _ => expected("`>=`, `<=` or `==`"),
    };
    sum(leaves).then(relation).then(sum(leaves)).map(|((left, relation), right)| {
        (if relation == T::Less { right - left } else { left - right }, relation == T::Equal)
    })
}

/// A sum whose leaves are values, which are added to `operands`.
pub(super) fn expr_of_values<'s>(operands: &mut AffineOperands) -> impl Rule<'s, AffineExpr> {
    let operands = RefCell::new(operands);
    rule(move |input| input.parse(sum(Leaves::Values(&operands))))
}

/// sum = product (("+" | "-") product)*
fn sum<'s>(leaves: Leaves<'_, '_>) -> impl Rule<'s, AffineExpr> {
    product(leaves).fold_while(at([T::Plus, T::Minus]), any().then(product(leaves)), apply)
}

/// product = factor (("*" | "floordiv" | "ceildiv" | "mod") factor)*
fn product<'s>(leaves: Leaves<'_, '_>) -> impl Rule<'s, AffineExpr> {
    factor(leaves).fold_while(at([T::Star, T::KwFloordiv, T::KwCeildiv, T::KwMod]), any().then(factor(leaves)), apply)
}

fn apply(state: &mut State<'_>, left: AffineExpr, (operator, right): (Token, AffineExpr)) -> Parsed<AffineExpr> {
    let op = match operator.kind {
        T::Star => AffineOp::Mul,
        T::KwFloordiv => AffineOp::FloorDiv,
        T::KwCeildiv => AffineOp::CeilDiv,
        T::KwMod => AffineOp::Mod,
        _ => AffineOp::Add,
    };
    let is_affine =
        op == AffineOp::Add || right.is_symbolic_or_constant() || op == AffineOp::Mul && left.is_symbolic_or_constant();
    if !is_affine {
        let side = if op == AffineOp::Mul { "one side" } else { "the right side" };
        let message =
            format!("this is not affine: {side} of {} must be free of dimensions", operator.kind.description());
        return Err(state.error(operator.start, message));
    }
    let combined = AffineExpr::binary(op, left, if operator.kind == T::Minus { -right } else { right });
    // A long sum is a deep tree, and everything that reads an expression recurses.
    if combined.depth() as usize > MAX_NESTING { Err(state.too_deep(operator.start)) } else { Ok(combined) }
}

/// factor = integer | "-" factor | "(" sum ")" | value | "symbol" "(" value ")" | word
fn factor<'s>(leaves: Leaves<'_, '_>) -> impl Rule<'s, AffineExpr> {
    dispatch! { |input| by (input.upcoming().kind, leaves);
        (T::Integer, _) => signed().map(AffineExpr::constant),
        (T::Minus, _) => nested(1, any().ignore_then(factor(leaves))).map(|negated: AffineExpr| -negated),
        (T::LParen, _) => nested(1, enclosed(PARENS, sum(leaves))),
        (T::PercentIdentifier, Leaves::Values(operands)) => {
            operand().build(|state, value| operands.borrow_mut().leaf_for(state.text, value, false))
        },
        (T::KwSymbol, Leaves::Values(operands)) => {
            let symbol = any().ignore_then(enclosed(PARENS, operand()));
            symbol.build(|state, value| operands.borrow_mut().leaf_for(state.text, value, true))
        },
        (kind, Leaves::Named(header)) if T::is_word(kind) => {
            spelled(kind).try_build(|state, (name, start)| header.leaf(state, name, start))
        },
        _ => expected("an affine expression"),
    }
}

impl Header<'_> {
    fn leaf(&self, state: &mut State<'_>, name: &str, start: u32) -> Parsed<AffineExpr> {
        self.names.get(name).copied().ok_or_else(|| {
            let error = state.draft(start, format!("`{name}` is not among the dimensions and symbols"));
            state.report(did_you_mean(error, name, self.names.keys().copied()))
        })
    }
}
