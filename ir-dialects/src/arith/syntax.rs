//! Result names, and the syntax of `arith.select`.

use ir_core::{AttrKind, Ir, Op, OpParser, OpPrinter, OpState, ParseResult, SetName, Type};
use smol_str::SmolStrBuilder;

use super::{Constant, MulI, Select};

/// `%c42_i32`, `%c42` for an index, `%true`, or else `%cst`.
pub(super) fn name_constant(ir: &Ir, constant: Constant, set: SetName<'_>) {
    let result = constant.result(ir);
    let AttrKind::Integer { ty, value } = constant.value(ir).kind() else { return set(result, "cst") };
    if ty.width() == Some(1) {
        return set(result, if value.is_zero() { "false" } else { "true" });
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
    set(result, &name.finish());
}

/// `%c4_vscale` for four times `vector.vscale`.
pub(super) fn name_multiple_of_vscale(ir: &Ir, product: MulI, set: SetName<'_>) {
    if !product.result_type(ir, 0).is_index() {
        return;
    }
    for (factor, other) in [(0, 1), (1, 0)] {
        if let Some(factor) = product.operand(ir, factor).constant_int(ir)
            && product.operand(ir, other).op(ir).is_some_and(|op| op.name(ir).as_str() == "vector.vscale")
        {
            return set(product.result(ir), &format!("c{factor}_vscale"));
        }
    }
}

/// Names each result as the definition does.
pub(crate) fn name_after_groups(ir: &Ir, op: Op, set: SetName<'_>) {
    op.results(ir).iter().zip(op.def(ir).results()).for_each(|(&result, spec)| set(result, spec.name()));
}

/// select = value "," value "," value attr-dict ":" (condition-type ",")? type
pub(super) fn parse_select(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let (position, operands) = (parser.position(), parser.operands()?);
    parser.attr_dict(state)?;
    let first = parser.colon_type()?;
    let (condition, ty) = if parser.eat(",") { (first, parser.ty()?) } else { (Type::I1, first) };
    state.operands = parser.resolve_all(position, &operands, &[condition, ty, ty])?;
    state.result_types.push(ty);
    Ok(())
}

pub(super) fn print_select(printer: &mut OpPrinter<'_>, ir: &Ir, select: Select) {
    printer.text(" ").values(select.operands(ir)).attr_dict(*select, &[]).text(" : ");
    let condition = select.operand(ir, 0).ty(ir);
    if condition.is_shaped() {
        printer.ty(condition).text(", ");
    }
    printer.ty(select.result_type(ir, 0));
}
