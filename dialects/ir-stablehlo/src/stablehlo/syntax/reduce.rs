//! `reduce`, which names its body's op in place of a region if that is all there is.

use ir_core::{
    Argument, InsertPoint, Ir, Op, OpName, OpParser, OpPrinter, OpState, ParseResult, Region, RegionStyle, Type,
};

use super::{parse_signature, print_signature};
use crate::shared::fields::expect_key;
use crate::shared::tensor::scalar_of;
use crate::stablehlo::ops::{Add, And, Maximum, Minimum, Multiply, Or, Reduce, Return, Xor};

pub(crate) const COMMUTATIVE: [OpName; 7] =
    [Add::NAME, Multiply::NAME, Maximum::NAME, Minimum::NAME, And::NAME, Or::NAME, Xor::NAME];

/// reduce = ("(" operand "init" ":" operand ")") % "," ("applies" op-name)?
///          "across" "dimensions" "=" list dictionary? ":" function-type reducer?
pub(crate) fn parse(p: &mut OpParser<'_>, op: &mut OpState) -> ParseResult<()> {
    let pairs = p.separated(|p| {
        p.expect("(")?;
        let input = p.operand()?;
        p.expect("init")?;
        p.expect(":")?;
        let init = p.operand()?;
        p.expect(")").map(|()| (input, init))
    })?;
    let operands: ir_core::Operands = pairs.iter().map(|pair| pair.0).chain(pairs.iter().map(|pair| pair.1)).collect();
    let applied = if p.eat("applies") { Some(parse_applied(p)?) } else { None };
    p.expect("across")?;
    expect_key(p, "dimensions")?;
    op.set("dimensions", p.dense_array(Type::I64)?);
    p.attr_dict(op)?;
    parse_signature(p, op, &operands)?;
    let body = match applied {
        Some(name) => {
            op.location = p.optional_location()?.unwrap_or(op.location);
            body_that_applies(p.ir(), op, name)
        }
        None => parse_reducer(p)?,
    };
    op.regions.push(body);
    Ok(())
}

fn parse_applied(p: &mut OpParser<'_>) -> ParseResult<OpName> {
    let name = COMMUTATIVE.into_iter().find(|name| p.eat(name.as_str()));
    name.ok_or_else(|| p.expected("a commutative op of two operands, such as `stablehlo.add`"))
}

fn body_that_applies(ir: &mut Ir, reduce: &OpState, name: OpName) -> Region {
    let location = reduce.location;
    let ty = scalar_of(reduce.operands[0].ty(ir).element_or_self());
    let region = ir.create_region();
    let block = ir.append_block(region);
    let [lhs, rhs] = [ty; 2].map(|ty| ir.add_argument(block, ty, location));
    let applied = ir.insert(InsertPoint::End(block), OpState::new(name, location).operand(lhs).operand(rhs).result(ty));
    let returned = Return::build(applied.results(ir)).at(location);
    ir.insert(InsertPoint::End(block), returned);
    region
}

/// reducer = "reducer" ("(" argument "," argument ")")* region
fn parse_reducer(p: &mut OpParser<'_>) -> ParseResult<Region> {
    p.expect("reducer")?;
    let mut arguments: Vec<Argument> = Vec::new();
    let mut seconds = Vec::new();
    while p.eat("(") {
        arguments.push(p.argument()?);
        p.expect(",")?;
        seconds.push(p.argument()?);
        p.expect(")")?;
    }
    arguments.append(&mut seconds);
    p.region(&arguments)
}

/// The op of a body that reading `applies` would make again.
pub(crate) fn applied(ir: &Ir, reduce: Reduce) -> Option<Op> {
    let block = reduce.body(ir).only_block(ir)?;
    let inner = block.first_op(ir)?;
    let terminator = inner.next(ir)?.cast::<Return>(ir)?;
    let ty = scalar_of(reduce.inputs(ir).first()?.ty(ir).element_or_self());
    let is_plain = COMMUTATIVE.contains(&inner.name(ir))
        && inner.operands(ir) == block.arguments(ir)
        && terminator.values(ir) == inner.results(ir)
        && inner.operands(ir).iter().chain(inner.results(ir)).all(|value| value.ty(ir) == ty)
        && inner.attributes(ir).is_empty()
        && terminator.attributes(ir).is_empty();
    is_plain.then_some(inner)
}

pub(crate) fn fits(ir: &Ir, reduce: Reduce) -> bool {
    !reduce.inputs(ir).is_empty() && reduce.body(ir).arguments(ir).len() == reduce.operands(ir).len()
}

pub(crate) fn print(p: &mut OpPrinter<'_>, ir: &Ir, reduce: Reduce) {
    let applied = applied(ir, reduce);
    p.list(reduce.inputs(ir).iter().zip(reduce.init_values(ir)), |p, (&input, &init)| {
        p.text("(").value(input).text(" init: ").value(init).text(")")
    });
    if let Some(inner) = applied {
        p.text(" applies ").text(inner.name(ir).as_str());
    }
    p.text(" across dimensions = ").attr_stripped(reduce.dimensions(ir)).attr_dict(*reduce, &["dimensions"]);
    print_signature(p, ir, *reduce);
    if applied.is_none() {
        let (firsts, seconds) = reduce.body(ir).arguments(ir).split_at(reduce.inputs(ir).len());
        p.newline().text(" reducer");
        for (&first, &second) in firsts.iter().zip(seconds) {
            p.text("(").argument(first, &[]).text(", ").argument(second, &[]).text(") ");
        }
        p.text(" ").region(reduce.body(ir), RegionStyle::BODY);
    }
}
