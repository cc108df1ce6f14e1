//! `convolution`.

use ir_core::{ApInt, Attr, Ir, Next, OpParser, OpPrinter, OpState, ParseResult, Type};

use super::{parse_signature, print_signature};
use crate::shared::constants::integers;
use crate::shared::fields::expect_key;
use crate::stablehlo::dimension_numbers::{CONV, parse_layouts, spell_layouts};
use crate::stablehlo::ops::Convolution;

/// The keys of a window, and the property behind each.
const WINDOW: [(&str, &str); 5] = [
    ("stride", "window_strides"),
    ("pad", "padding"),
    ("lhs_dilate", "lhs_dilation"),
    ("rhs_dilate", "rhs_dilation"),
    ("reverse", "window_reversal"),
];

/// convolution = "(" operands ")" "dim_numbers" "=" layouts "," "window" "=" window dictionary? ":" function-type
pub(crate) fn parse(p: &mut OpParser<'_>, op: &mut OpState) -> ParseResult<()> {
    let operands = p.list("(", ")", OpParser::operand)?;
    expect_key(p, "dim_numbers")?;
    op.set("dimension_numbers", CONV.attr(&parse_layouts(p)?));
    p.expect(",")?;
    expect_key(p, "window")?;
    p.expect("{")?;
    while !p.at("}") {
        parse_window_entry(p, op)?;
        if !p.eat(",") {
            break;
        }
    }
    p.expect("}")?;
    p.attr_dict(op)?;
    parse_signature(p, op, &operands)
}

fn parse_window_entry(p: &mut OpParser<'_>, op: &mut OpState) -> ParseResult<()> {
    let position = p.position();
    let Some((key, property)) = WINDOW.into_iter().find(|(key, _)| p.eat(key)) else {
        return Err(p.expected("`stride`, `pad`, `lhs_dilate`, `rhs_dilate` or `reverse`"));
    };
    if op.get(property).is_some() {
        return Err(p.error(position, format!("`{key}` is given twice")));
    }
    p.expect("=")?;
    let value = match key {
        "pad" => parse_padding(p)?,
        "reverse" => Attr::dense_array(Type::I1, &p.list("[", "]", parse_flag)?),
        _ => p.dense_array(Type::I64)?,
    };
    op.set(property, value);
    Ok(())
}

/// flag = "true" | "false" | integer
fn parse_flag(p: &mut OpParser<'_>) -> ParseResult<ApInt> {
    if p.next() == Next::Integer {
        return Ok(ApInt::from_bool(p.integer()? != 0));
    }
    let is_set = p.eat("true");
    if is_set || p.eat("false") { Ok(ApInt::from_bool(is_set)) } else { Err(p.expected("`true` or `false`")) }
}

/// padding = "[" ("[" integer "," integer "]") % "," "]"
fn parse_padding(p: &mut OpParser<'_>) -> ParseResult<Attr> {
    let pairs = p.list("[", "]", |p| {
        p.expect("[")?;
        let low = p.integer()?;
        p.expect(",")?;
        let high = p.integer()?;
        p.expect("]").map(|()| [low, high])
    })?;
    Ok(padding_attr(pairs.as_flattened()))
}

/// The `padding` of a window, from the low and high amount of each dimension in turn.
pub(crate) fn padding_attr(amounts: &[i64]) -> Attr {
    let ty = Type::tensor(&[amounts.len() as i64 / 2, 2], Type::I64);
    Attr::dense_from_numbers(ty, amounts.iter().map(|&amount| ApInt::from_i64(64, amount)))
        .expect("they fill the shape")
}

fn layouts(ir: &Ir, op: Convolution) -> Option<String> {
    spell_layouts(CONV.parameters_of(op.dimension_numbers(ir))?)
}

pub(crate) fn fits(ir: &Ir, op: Convolution) -> bool {
    let is_table =
        |padding: Attr| matches!(padding.ty().and_then(Type::shape), Some([_, 2])) && integers(padding).is_some();
    op.padding(ir).is_none_or(is_table) && layouts(ir, op).is_some()
}

pub(crate) fn print(p: &mut OpPrinter<'_>, ir: &Ir, op: Convolution) {
    p.text("(").values(op.operands(ir)).text(") dim_numbers = ").text(&layouts(ir, op).unwrap_or_default());
    let given = WINDOW.into_iter().filter_map(|(key, property)| Some((key, op.property(ir, property)?)));
    p.text(", window = {").list(given, |p, (key, value)| {
        p.text(key).text(" = ");
        match integers(value) {
            Some(amounts) => {
                let pairs = amounts.as_chunks().0;
                p.text("[").list(pairs, |p, &[low, high]| p.text("[").int(low).text(", ").int(high).text("]")).text("]")
            }
            None => p.attr_stripped(value),
        }
    });
    let mut spelled = WINDOW.map(|(_, property)| property).to_vec();
    spelled.push("dimension_numbers");
    p.text("}").attr_dict(*op, &spelled);
    print_signature(p, ir, *op);
}
