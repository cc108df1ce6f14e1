//! Small directives.

use ir_core::{Attr, Directive, Ir, Next, OpParser, OpPrinter, Operand, ParseResult, Slot, Type, Value};

use crate::shared::dims::{number, numbers};

/// `%a, %b,`
pub(crate) const OPERANDS_AND_COMMA: Directive = Directive::new(
    "OperandsAndComma",
    &|p, slots| {
        while p.next() == Next::Value {
            slots[0].values.push(p.operand()?);
            p.expect(",")?;
        }
        Ok(())
    },
    &|p, _, slots| {
        let values = &slots[0].values;
        p.values(values).text(if values.is_empty() { "" } else { "," });
    },
);

/// `[0:4, 1:9:2]`
pub(crate) const SLICE_RANGES: Directive = Directive::new("SliceRanges", &parse_ranges, &print_ranges);

fn parse_ranges(p: &mut OpParser<'_>, slots: &mut [Slot<Operand>]) -> ParseResult<()> {
    let ranges = p.list("[", "]", |p| {
        let start = p.integer()?;
        p.expect(":")?;
        let limit = p.integer()?;
        let stride = if p.eat(":") { p.integer()? } else { 1 };
        Ok([start, limit, stride])
    })?;
    for (part, slot) in slots.iter_mut().enumerate() {
        let list: crate::shared::dims::Numbers = ranges.iter().map(|range| range[part]).collect();
        slot.attr = Some(Attr::i64_array(&list));
    }
    Ok(())
}

fn print_ranges(p: &mut OpPrinter<'_>, _: &Ir, slots: &[Slot<Value>]) {
    let [starts, limits, strides] = std::array::from_fn(|part| slots[part].attr.map_or(&[][..], numbers));
    p.text("[").list(starts.iter().zip(limits).zip(strides), |p, ((&start, &limit), &stride)| {
        p.int(start).text(":").int(limit);
        if stride == 1 { p } else { p.text(":").int(stride) }
    });
    p.text("]");
}

/// `e5m10`
pub(crate) const FLOAT_FORMAT: Directive = Directive::new("FloatFormat", &parse_float_format, &|p, _, slots| {
    for (letter, slot) in ["e", "m"].into_iter().zip(slots) {
        p.text(letter).int(slot.attr.map_or(0, number));
    }
});

fn parse_float_format(p: &mut OpParser<'_>, slots: &mut [Slot<Operand>]) -> ParseResult<()> {
    let position = p.position();
    let word = p.keyword()?;
    let read = |(exponent, mantissa): (&str, &str)| Some([exponent.parse::<i32>().ok()?, mantissa.parse().ok()?]);
    let Some(counts) = word.strip_prefix('e').and_then(|rest| rest.split_once('m')).and_then(read) else {
        return Err(
            p.error(position, format!("expected the bits of exponent and mantissa, as in `e5m10`, found `{word}`"))
        );
    };
    for (slot, count) in slots.iter_mut().zip(counts) {
        slot.attr = Some(Attr::int(Type::I32, count.into()));
    }
    Ok(())
}
