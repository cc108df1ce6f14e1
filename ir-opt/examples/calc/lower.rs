//! From `calc` to `arith`, and from `!calc.int<N>` to `iN`.

use ir_opt::dialects::arith::IntPredicate;
use ir_opt::dialects::arith::build::{self, BinaryOp, CastOp};
use ir_opt::ir::{Op, Type};
use ir_opt::pass::{Conversion, ConversionTarget, TypeConverter};
use ir_opt::{Diagnostic, Ir};

use crate::dialect::{Add, Constant, Div, INT, Less, Mul, Sub, Test};

pub fn to_arith(ir: &mut Ir) -> Result<(), Diagnostic> {
    let types = TypeConverter::default()
        .rule(|_, ty| Some(Type::integer(INT.parameters_of(ty)?[0].as_i64()?.try_into().ok()?)));
    let target = ConversionTarget::default().legal_dialects(&["arith"]).illegal_dialects(&["calc"]);
    let mut conversion = Conversion::new(target)
        .with_types(types)
        // Functions, calls and loops stay, with their types converted.
        .retyping_dialects(&["func", "scf"])
        .pattern(Constant::NAME, "constant", |rw, op: Constant, _| {
            let ty = rw.types().convert(op.result(rw).ty(rw));
            rw.replace_with(op, build::int(ty, op.value(rw).as_i64()?, op.location(rw)));
            Some(())
        })
        .pattern(Less::NAME, "less", |rw, op: Less, operands| {
            let ty = operands[0].ty(rw);
            let location = op.location(rw);
            let holds = rw.value(build::cmpi(IntPredicate::Slt, operands[0], operands[1], location));
            rw.replace_with(op, build::cast(CastOp::ExtUI, holds, ty, location));
            Some(())
        })
        .pattern(Test::NAME, "test", |rw, op: Test, operands| {
            let ty = operands[0].ty(rw);
            let location = op.location(rw);
            let zero = rw.value(build::int(ty, 0, location));
            rw.replace_with(op, build::cmpi(IntPredicate::Ne, operands[0], zero, location));
            Some(())
        });
    for (from, to) in [
        (Add::NAME, BinaryOp::AddI),
        (Sub::NAME, BinaryOp::SubI),
        (Mul::NAME, BinaryOp::MulI),
        (Div::NAME, BinaryOp::DivSI),
    ] {
        conversion = conversion.pattern(from, "arithmetic", move |rw, op: Op, operands| {
            rw.replace_with(op, build::binary(to, operands[0], operands[1], op.location(rw)));
            Some(())
        });
    }
    conversion.apply_full(ir, ir.root()).map(drop)
}
