//! The custom syntax of `arith` ops.

use ir_core::{AttrKind, Ir, OpParser, OpPrinter, OpState, ParseResult, SetName, Type};
use smol_str::SmolStrBuilder;

use super::ops::{Constant, MulI, Select};

/// `%c42_i32`, `%c42` for an index, `%true`, or else `%cst`.
pub(super) fn name_constant(ir: &Ir, constant: Constant, set_name: SetName<'_>) {
    let result = constant.result(ir);
    let AttrKind::Integer { ty, value } = constant.value(ir).kind() else { return set_name(result, "cst") };
    if ty.width() == Some(1) {
        return set_name(result, if value.is_zero() { "false" } else { "true" });
    }
    let mut name = SmolStrBuilder::new();
    name.push('c');
    match value.to_i64() {
        Some(small) => name.push_str(itoa::Buffer::new().format(small)),
        None => {
            let mut digits = String::new();
            value.write_decimal(true, &mut digits);
            name.push_str(&digits);
        }
    }
    if let Some(width) = ty.width() {
        name.push_str("_i");
        name.push_str(itoa::Buffer::new().format(width));
    }
    set_name(result, &name.finish());
}

/// `%c4_vscale` for four times `vector.vscale`.
pub(super) fn name_multiple_of_vscale(ir: &Ir, product: MulI, set_name: SetName<'_>) {
    if !product.result_type(ir, 0).is_index() {
        return;
    }
    for (factor, other) in [(0, 1), (1, 0)] {
        if let Some(factor) = product.operand(ir, factor).constant_int(ir)
            && product.operand(ir, other).op(ir).is_some_and(|op| op.name(ir).as_str() == "vector.vscale")
        {
            return set_name(product.result(ir), &format!("c{factor}_vscale"));
        }
    }
}

/// select = value "," value "," value attr-dict ":" (condition-type ",")? type
pub(super) fn parse_select(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let position = p.position();
    let operands = p.operands()?;
    p.attr_dict(state)?;
    let first = p.colon_type()?;
    let (condition, ty) = if p.eat(",") { (first, p.ty()?) } else { (Type::I1, first) };
    state.operands = p.resolve_all(position, &operands, &[condition, ty, ty])?;
    state.result_types.push(ty);
    Ok(())
}

pub(super) fn print_select(p: &mut OpPrinter<'_>, ir: &Ir, select: Select) {
    p.text(" ").values(select.operands(ir)).attr_dict(*select, &[]).text(" : ");
    let condition = select.operand(ir, 0).ty(ir);
    if condition.is_shaped() {
        p.ty(condition).text(", ");
    }
    p.ty(select.result_type(ir, 0));
}
