//! The hand-written pieces of formats.

use ir_core::{Attr, Directive, Next, OpParser, Operand, ParseResult, Slot, Type};

use crate::attrs::parameters::integers;
use crate::ops::{GetElementPtr, Index, ShuffleVector};
use crate::types::member_at;

/// Reads nothing, and sets the first slot to the type at a position in an aggregate.
pub(crate) const MEMBER_TYPE: Directive = Directive::new(
    "MemberType",
    &|p, slots| {
        let aggregate = slots[1].types[0];
        let position = integers(slots[2].attr);
        let Some(member) = member_at(aggregate, position) else {
            return Err(p.error(p.position(), format!("`{aggregate}` has no member at {position:?}")));
        };
        slots[0].types.push(member);
        Ok(())
    },
    &|_, _, _| {},
);

/// Reads nothing, and sets the first slot to the type that a mask makes of a vector.
pub(crate) const SHUFFLED_TYPE: Directive = Directive::new(
    "ShuffledType",
    &|p, slots| {
        let vector = slots[1].types[0];
        let Some(shuffled) = ShuffleVector::result_type(vector, integers(slots[2].attr).len()) else {
            let message = "a shuffle needs a vector of one dimension, and a mask that is not empty";
            return Err(p.error(p.position(), message));
        };
        slots[0].types.push(shuffled);
        Ok(())
    },
    &|_, _, _| {},
);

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
