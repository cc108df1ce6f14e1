//! Sharding rules, which map the dimensions of an op's tensors to factors: `i` to `z`, then `z_1` and so on.

use ir_core::{Attr, OpParser, ParametricDef, ParseResult, Writer};

use super::attrs::{Parsed, SQUARES, items, parse_list, parts, plain_number, print_list};
use crate::shared::dims::numbers;
use crate::shared::fields::eat_key;

const LAST_LETTER: i64 = (b'z' - b'i') as i64;

/// The lists of factors that a rule may have, in their order.
pub(crate) const FACTOR_LISTS: [&str; 4] = ["reduction", "need_replication", "permutation", "blocked_propagation"];

pub(super) fn factor_name(factor: i64) -> String {
    match factor {
        ..=LAST_LETTER => char::from(b'i' + factor as u8).into(),
        _ => format!("z_{}", factor - LAST_LETTER),
    }
}

/// The factors in a word such as `ijz_1`.
fn factors_in(mut word: &str) -> Option<Vec<i64>> {
    let mut factors = Vec::new();
    while let Some(&letter) = word.as_bytes().first() {
        if let Some(rest) = word.strip_prefix("z_") {
            let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
            factors.push(plain_number(digits).filter(|&number| number > 0)?.checked_add(LAST_LETTER)?);
            word = rest;
        } else if (b'i'..=b'z').contains(&letter) {
            factors.push((letter - b'i').into());
            word = &word[1..];
        } else {
            return None;
        }
    }
    Some(factors)
}

fn parse_factors(p: &mut OpParser<'_>) -> ParseResult<Vec<i64>> {
    let position = p.position();
    let word = p.keyword()?;
    factors_in(&word).ok_or_else(|| {
        p.error(position, format!("expected factors from `i` to `z`, then `z_1` and so on, found `{word}`"))
    })
}

fn parse_factor(p: &mut OpParser<'_>) -> ParseResult<i64> {
    let position = p.position();
    match parse_factors(p)?[..] {
        [only] => Ok(only),
        _ => Err(p.error(position, "expected one factor")),
    }
}

fn print_factors<'w, 'a>(w: &'w mut Writer<'a>, factors: Attr) -> &'w mut Writer<'a> {
    numbers(factors).iter().fold(w, |w, &factor| w.text(&factor_name(factor)))
}

/// `ij`. Alone, it needs a blank after its name.
pub(crate) static DIM_MAPPING: ParametricDef = ParametricDef::new("sdy.dim_mapping")
    .encoded()
    .syntax(&|p| Ok(vec![Attr::i64_array(&parse_factors(p)?)]), &|w, values| _ = print_factors(w.text(" "), values[0]));

/// `[ij, k]`, with the factors of each dimension as its parameters.
pub(crate) static TENSOR_MAPPING: ParametricDef = ParametricDef::new("sdy.tensor_mapping").encoded().syntax(
    &|p| Ok(p.list(SQUARES[0], SQUARES[1], |p| Ok(Attr::i64_array(&parse_factors(p)?)))?.into_vec()),
    &|w, dims| _ = w.text("[").list(dims, |w, &factors| print_factors(w, factors)).text("]"),
);

/// `<([i, k], [k, j])->([i, j]) {i=8, j=4, k=2} reduction={k}, custom>`
pub(crate) static RULE: ParametricDef =
    ParametricDef::new("sdy.op_sharding_rule").encoded().syntax(&parse_rule, &print_rule);

/// The parameters of a rule.
pub(super) struct Rule {
    pub operands: &'static [Attr],
    pub results: &'static [Attr],
    pub sizes: &'static [i64],
    /// One for each of [`FACTOR_LISTS`].
    pub lists: [&'static [i64]; 4],
    is_custom: bool,
}

impl Rule {
    pub fn of(attr: Attr) -> Option<Self> {
        Self::from_parameters(parts(attr)).filter(|_| RULE.describes(attr))
    }

    fn from_parameters(values: &[Attr]) -> Option<Self> {
        let [operands, results, sizes, lists @ .., is_custom] = <[Attr; 8]>::try_from(values).ok()?;
        Some(Self {
            operands: items(operands),
            results: items(results),
            sizes: numbers(sizes),
            lists: lists.map(numbers),
            is_custom: is_custom.as_bool()?,
        })
    }
}

const PARENS: [&str; 2] = ["(", ")"];

fn parse_rule(p: &mut OpParser<'_>) -> Parsed {
    p.expect("<")?;
    let operands = Attr::array(&parse_list(p, PARENS, &TENSOR_MAPPING)?);
    p.expect("->")?;
    let results = Attr::array(&parse_list(p, PARENS, &TENSOR_MAPPING)?);
    let mut values = vec![operands, results, parse_sizes(p)?];
    for name in FACTOR_LISTS {
        let factors = if eat_key(p, name)? { p.list("{", "}", parse_factor)? } else { Default::default() };
        values.push(Attr::i64_array(&factors));
    }
    let is_custom = p.eat(",");
    if is_custom {
        p.expect("custom")?;
    }
    values.push(Attr::bool(is_custom));
    p.expect(">").map(|()| values)
}

/// sizes = ("{" (factor "=" integer) % "," "}")?
fn parse_sizes(p: &mut OpParser<'_>) -> ParseResult<Attr> {
    if !p.at("{") {
        return Ok(Attr::i64_array(&[]));
    }
    let mut next = 0;
    let sizes = p.list("{", "}", |p| {
        p.expect(&factor_name(next))?;
        next += 1;
        p.expect("=")?;
        p.integer()
    })?;
    Ok(Attr::i64_array(&sizes))
}

fn print_rule(w: &mut Writer<'_>, values: &[Attr]) {
    let Some(rule) = Rule::from_parameters(values) else { return };
    print_list(w.text("<"), PARENS, rule.operands);
    print_list(w.text("->"), PARENS, rule.results);
    if !rule.sizes.is_empty() {
        w.text(" {").list((0..).zip(rule.sizes), |w, (factor, &size)| w.text(&factor_name(factor)).text("=").int(size));
        w.text("}");
    }
    for (name, factors) in FACTOR_LISTS.into_iter().zip(rule.lists) {
        if !factors.is_empty() {
            w.text(" ").text(name).text("={").list(factors, |w, &factor| w.text(&factor_name(factor))).text("}");
        }
    }
    w.text(if rule.is_custom { ", custom>" } else { ">" });
}
