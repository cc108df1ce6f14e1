//! The record of how propagation moved axes between the values of an op.

use ir_core::{Attr, OpParser, ParametricDef, Writer};

use super::attrs::{AXIS_REF, Parsed, SQUARES, items, parse_inner, parse_list, parts, print_inner, print_list};
use crate::shared::constants::i64_attr;
use crate::shared::dims::number;

/// `<[{step-1 = [{"x" = operand-0 -> [result-0]}]}]>`, with the steps as its parameters.
pub(super) static PROPAGATION_EDGES: ParametricDef = ParametricDef::new("sdy.propagation_edges").encoded().syntax(
    &|p| {
        p.expect("<")?;
        let steps = parse_list(p, SQUARES, &STEP)?;
        p.expect(">").map(|()| steps)
    },
    &|w, steps| print_list(w, ["<[", "]>"], steps),
);

/// Its parameters are its number, and the edges of each axis.
pub(super) static STEP: ParametricDef = ParametricDef::new("sdy.propagation_one_step").encoded().syntax(
    &|p| {
        for token in ["{", "step", "-"] {
            p.expect(token)?;
        }
        let step = i64_attr(p.integer()?);
        p.expect("=")?;
        let edges = Attr::array(&parse_list(p, SQUARES, &AXIS_EDGES)?);
        p.expect("}").map(|()| vec![step, edges])
    },
    &|w, values| print_list(w.text("{step-").int(number(values[0])), [" = [", "]}"], items(values[1])),
);

/// Its parameters are the axis, the source, and each target.
pub(super) static AXIS_EDGES: ParametricDef = ParametricDef::new("sdy.axis_to_propagation_details").encoded().syntax(
    &|p| {
        p.expect("{")?;
        let axis = parse_inner(p, &AXIS_REF)?;
        p.expect("=")?;
        let mut values = vec![axis, parse_inner(p, &VALUE_REF)?];
        p.expect("->")?;
        values.extend(parse_list(p, SQUARES, &VALUE_REF)?);
        p.expect("}").map(|()| values)
    },
    &|w, values| {
        print_value(print_inner(w.text("{"), values[0]).text(" = "), parts(values[1]));
        w.text(" -> [").list(&values[2..], |w, &target| print_value(w, parts(target))).text("]}");
    },
);

/// `operand-0`. Its parameters are whether it is a result, and its number. Alone, it needs a blank after its name.
pub(super) static VALUE_REF: ParametricDef = ParametricDef::new("sdy.edge_value_ref")
    .encoded()
    .syntax(&parse_value, &|w, values| _ = print_value(w.text(" "), values));

fn parse_value(p: &mut OpParser<'_>) -> Parsed {
    let is_result = p.eat("result");
    if !is_result && !p.eat("operand") {
        return Err(p.expected("`operand` or `result`"));
    }
    p.expect("-")?;
    Ok(vec![Attr::bool(is_result), i64_attr(p.integer()?)])
}

fn print_value<'w, 'a>(w: &'w mut Writer<'a>, values: &[Attr]) -> &'w mut Writer<'a> {
    w.text(if values[0] == Attr::bool(true) { "result-" } else { "operand-" }).int(number(values[1]))
}
