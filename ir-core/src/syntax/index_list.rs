//! `custom<DynamicIndexList>`: a list in which each index is a number or a value.

use super::{Directive, Next, OpParser, OpPrinter, Operand, ParseResult, Slot, SlotKind};
use crate::{Attr, DYNAMIC, Ir, Type, Value};

const BRACKETS: [(&str, (&str, &str)); 4] =
    [("Square", ("[", "]")), ("Paren", ("(", ")")), ("LessGreater", ("<", ">")), ("Braces", ("{", "}"))];

impl Directive {
    /// `custom<DynamicIndexList>($values, $numbers)` reads `[0, %i, 4]` into an operand group and an
    /// `array<i64>` with [`DYNAMIC`] in the place of each value. More arguments may follow: an
    /// `array<i1>` that marks the entries in brackets of their own, the values' types or `"{}"`, and
    /// a string that ends in `::Paren`, `::LessGreater` or `::Braces` for other brackets.
    pub const DYNAMIC_INDEX_LIST: Directive = Directive::new("DynamicIndexList", &parse, &print).only_for(&fits);
}

fn brackets_named(kind: SlotKind) -> Option<(&'static str, &'static str)> {
    let SlotKind::Text(text) = kind else { return None };
    BRACKETS.iter().find(|entry| text.text().rsplit("::").next() == Some(entry.0)).map(|entry| entry.1)
}

fn fits(kinds: &[SlotKind]) -> bool {
    let [SlotKind::Operands, SlotKind::Property, rest @ ..] = kinds else { return false };
    let is_types = |kind| {
        matches!(kind, SlotKind::Types) || matches!(kind, SlotKind::Text(text) if text == "{}" || text == "nullptr")
    };
    match *rest.strip_prefix(&[SlotKind::Property]).unwrap_or(rest) {
        [] => true,
        [types] => is_types(types),
        [types, brackets] => is_types(types) && brackets_named(brackets).is_some(),
        _ => false,
    }
}

/// Which of the further arguments are there.
struct Options {
    scalable: Option<usize>,
    types: Option<usize>,
    brackets: (&'static str, &'static str),
}

fn options<V>(slots: &[Slot<V>]) -> Options {
    let find = |kind| (2..slots.len()).find(|&index| slots[index].kind == kind);
    let brackets = slots.last().and_then(|slot| brackets_named(slot.kind)).unwrap_or(BRACKETS[0].1);
    Options { scalable: find(SlotKind::Property), types: find(SlotKind::Types), brackets }
}

/// list = open (entry | "[" entry "]") % "," close
/// entry = integer | value (":" type)?
fn parse(parser: &mut OpParser<'_>, slots: &mut [Slot<Operand>]) -> ParseResult<()> {
    let Options { scalable, types, brackets: (open, close) } = options(slots);
    let mut marks = Vec::new();
    let numbers = parser.list(open, close, |parser| {
        let is_scalable = scalable.is_some() && parser.eat("[");
        marks.extend(scalable.map(|_| i64::from(is_scalable)));
        let number = match parser.next() {
            Next::Value => {
                slots[0].values.push(parser.operand()?);
                if let Some(types) = types {
                    slots[types].types.push(parser.colon_type()?);
                }
                DYNAMIC
            }
            next if next == Next::Integer || parser.at("-") => parser.integer()?,
            _ => return Err(parser.expected("a value or an integer")),
        };
        if is_scalable { parser.expect("]").map(|()| number) } else { Ok(number) }
    })?;
    slots[1].attr = Some(Attr::i64_array(&numbers));
    if let Some(scalable) = scalable {
        slots[scalable].attr = Some(Attr::int_array(Type::I1, &marks));
    }
    Ok(())
}

fn print(printer: &mut OpPrinter<'_>, ir: &Ir, slots: &[Slot<Value>]) {
    let Options { scalable, types, brackets: (open, close) } = options(slots);
    let numbers_in = |index: usize| slots[index].attr.and_then(Attr::as_int_array).unwrap_or_default();
    let marks = scalable.map_or(&[][..], numbers_in);
    let mut values = slots[0].values.iter();
    printer.text(open).list(numbers_in(1).iter().enumerate(), |printer, (position, &number)| {
        let (open, close) = if marks.get(position).is_some_and(|&mark| mark != 0) { ("[", "]") } else { ("", "") };
        printer.text(open);
        match (number == DYNAMIC).then(|| values.next()).flatten() {
            Some(&value) if types.is_some() => printer.value(value).text(" : ").ty(value.ty(ir)),
            Some(&value) => printer.value(value),
            None => printer.int(number),
        }
        .text(close)
    });
    printer.text(close);
}
