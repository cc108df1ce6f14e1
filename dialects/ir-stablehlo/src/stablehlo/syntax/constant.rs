//! Constants, whose type is that of their value unless it is quantized.

use ir_core::{Attr, Ir, Op, OpParser, OpPrinter, OpState, ParseResult};

use super::{parse_signature, print_signature};

/// constant = dictionary? elements | "(" ")" ("<" dictionary ">")? dictionary? ":" function-type
pub(crate) fn parse(p: &mut OpParser<'_>, op: &mut OpState) -> ParseResult<()> {
    if p.eat("(") {
        p.expect(")")?;
        if p.eat("<") {
            p.attr_dict(op)?;
            p.expect(">")?;
        }
        p.attr_dict(op)?;
        return parse_signature(p, op, &[]);
    }
    p.attr_dict(op)?;
    let position = p.position();
    let value = p.attr()?;
    let Some(ty) = value.ty().filter(|_| op.get("value").is_none()) else {
        return Err(p.error(position, "expected the elements of a tensor with their type, given once"));
    };
    op.set("value", value);
    op.result_types.push(ty);
    Ok(())
}

pub(crate) fn print(p: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    let value = op.property(ir, "value").unwrap_or(Attr::UNIT);
    if value.ty().as_slice() == &op.result_types(ir)[..] {
        p.attr_dict(op, &["value"]).text(" ").attr(value);
    } else {
        p.text("() <{value = ").attr(value).text("}>").attr_dict(op, &["value"]);
        print_signature(p, ir, op);
    }
}
