//! The hand-written pieces of formats.

use ir_core::{Attr, Directive, Ir, Next, OpParser, OpPrinter, Operand, ParseResult, Slot, Type, Value};

use crate::attrs::parameters::integers;
use crate::ops::{GetElementPtr, Index, ShuffleVector};
use crate::types::member_at;

/// The type of an aggregate. The second slot gets the type at the position in the third.
pub(crate) const MEMBER_TYPE: Directive = Directive::new(
    "MemberType",
    &|p, slots| {
        let start = p.position();
        let aggregate = p.ty()?;
        let position = integers(slots[2].attr);
        let Some(member) = member_at(aggregate, position) else {
            return Err(p.error(start, format!("`{aggregate}` has no member at {position:?}")));
        };
        slots[0].types.push(aggregate);
        slots[1].types.push(member);
        Ok(())
    },
    &print_first_type,
);

/// The type of a vector. The second slot gets the type that the mask in the third makes of it.
pub(crate) const SHUFFLED_TYPE: Directive = Directive::new(
    "ShuffledType",
    &|p, slots| {
        let start = p.position();
        let vector = p.ty()?;
        let Some(shuffled) = ShuffleVector::result_type(vector, integers(slots[2].attr).len()) else {
            return Err(p.error(start, "a shuffle needs a vector of one dimension, and a mask that is not empty"));
        };
        slots[0].types.push(vector);
        slots[1].types.push(shuffled);
        Ok(())
    },
    &print_first_type,
);

/// `mlir-opt` ends these lines with a space.
fn print_first_type(p: &mut OpPrinter<'_>, _: &Ir, slots: &[Slot<Value>]) {
    p.types(&slots[0].types).text(" ");
}

pub(crate) const INDICES: Directive = Directive::new("Indices", &parse_indices, &|p, _, slots| {
    p.list(Index::merge(integers(slots[1].attr), &slots[0].values), |p, index| match index {
        Index::Constant(constant) => p.int(constant),
        Index::Dynamic(value) => p.value(value),
    });
});

/// indices = (value | integer) ("," (value | integer))*
fn parse_indices(p: &mut OpParser<'_>, slots: &mut [Slot<Operand>]) -> ParseResult<()> {
    let mut parse_index = |p: &mut OpParser<'_>| {
        if p.next() == Next::Value {
            slots[0].values.push(p.operand()?);
            return Ok(GetElementPtr::DYNAMIC);
        }
        let position = p.position();
        let index = p.integer()?;
        if index <= GetElementPtr::DYNAMIC || index > i32::MAX.into() {
            return Err(p.error(position, "a constant index must fit in 32 bits; make it an operand"));
        }
        Ok(index)
    };
    let raw = if p.at("]") { Default::default() } else { p.separated(&mut parse_index)? };
    slots[1].attr = Some(Attr::int_array(Type::I32, &raw));
    Ok(())
}
