//! The dialect `calc`: a type, ops, a verifier, folds and a pattern.

use ir_opt::ir::constraints::{I1, I64_ATTR, TypeConstraint};
use ir_opt::ir::{
    Arity, Attr, Dialect, Folded, Folder, Ir, Location, Op, OpDefBuilder, OpState, Parameter, ParametricDef, Rewriter,
    Traits, Type, Verdict, ensure, ops,
};

pub static CALC: Dialect = Dialect::new("calc", &[OPS])
    .with_types(&[&INT])
    // When an op folds to an attribute, this op holds it.
    .with_constants(|value, _, location| Some(constant(value.as_i64()?, location)));

/// `!calc.int<64>`
pub static INT: ParametricDef =
    ParametricDef::new("calc.int").format("`<` $bits `>`", &[Parameter::new("bits", Arity::One, I64_ATTR)]);

const ANY_INT: TypeConstraint = TypeConstraint::new("a `!calc.int`", &|ty| INT.describes(ty)).of_kind(&INT);

/// The type of every number in the language.
pub fn number_type() -> Type {
    INT.ty(&[Attr::int(Type::I64, 64)])
}

pub fn constant(value: i64, location: Location) -> OpState {
    Constant::at(location).with("value", Attr::int(Type::I64, value)).result(number_type())
}

ops! {
    const OPS;

    /// A number.
    pub Constant = "calc.constant" results(result: ANY_INT) properties(value: I64_ATTR)
        => |op| op.traits(Traits::PURE | Traits::CONSTANT).format("$value attr-dict `:` type($result)");

    /// `lhs + rhs`
    pub Add = "calc.add" operands(lhs: ANY_INT, rhs: ANY_INT) results(result: ANY_INT)
        => |op| binary(op, i64::checked_add).traits(Traits::PURE | Traits::COMMUTATIVE);

    /// `lhs - rhs`
    pub Sub = "calc.sub" operands(lhs: ANY_INT, rhs: ANY_INT) results(result: ANY_INT)
        => |op| binary(op, i64::checked_sub).traits(Traits::PURE).pattern("undo-addition", undo_addition);

    /// `lhs * rhs`
    pub Mul = "calc.mul" operands(lhs: ANY_INT, rhs: ANY_INT) results(result: ANY_INT)
        => |op| binary(op, i64::checked_mul).traits(Traits::PURE | Traits::COMMUTATIVE);

    /// `lhs / rhs`. It may trap, so it must not run where the program would not have run it.
    pub Div = "calc.div" operands(lhs: ANY_INT, rhs: ANY_INT) results(result: ANY_INT)
        => |op| binary(op, i64::checked_div).traits(Traits::NO_EFFECTS).verify(divides_by_something);

    /// 1 if `lhs < rhs`, and otherwise 0.
    pub Less = "calc.less" operands(lhs: ANY_INT, rhs: ANY_INT) results(result: ANY_INT)
        => |op| binary(op, |lhs, rhs| Some((lhs < rhs).into())).traits(Traits::PURE);

    /// Whether a number is not zero.
    pub Test = "calc.test" operands(input: ANY_INT) results(result: I1)
        => |op| op.traits(Traits::PURE).format("$input attr-dict `:` type($input)");
}

/// What the ops with two operands share. They fold when both are constants.
fn binary(op: OpDefBuilder, compute: fn(i64, i64) -> Option<i64>) -> OpDefBuilder {
    let fold = move |folder: &mut Folder<'_>, _: Op| -> Option<Folded> {
        let value = compute(folder.constant(0)?.as_i64()?, folder.constant(1)?.as_i64()?)?;
        Some(Attr::int(Type::I64, value).into())
    };
    op.traits(Traits::SAME_TYPE).format("$lhs `,` $rhs attr-dict `:` type($result)").fold(fold)
}

fn divides_by_something(ir: &Ir, division: Div) -> Verdict {
    ensure!(division.rhs(ir).constant_int(ir) != Some(0), "divides by zero");
    Ok(())
}

/// `(a + b) - a` becomes `b`.
fn undo_addition(rw: &mut Rewriter<'_>, difference: Sub) -> Option<()> {
    let sum: Add = difference.lhs(rw).producer(rw)?;
    let rest = (sum.lhs(rw) == difference.rhs(rw)).then(|| sum.rhs(rw))?;
    rw.replace(difference, &[rest]);
    Some(())
}
