//! Lists in which each index is a number or a value, such as `[0, %i, 4]`.
//!
//! An op stores one as an `array<i64>`, with [`DYNAMIC`] in the place of each value, and an operand
//! group that holds those values in order.

use ir_core::{
    Attr, DYNAMIC, Folded, Ir, Location, Next, Op, OpParser, OpPrinter, OpState, Operands, ParseResult, Rewriter,
    Value, Values, Verdict, counted, ensure,
};
use smallvec::SmallVec;

use super::lists::Ints;

/// One entry of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mixed {
    /// A number.
    Static(i64),
    /// A value of type `index`.
    Dynamic(Value),
}

/// A whole list.
pub type MixedList = SmallVec<[Mixed; 4]>;

impl Mixed {
    /// The number that the entry is, or that a constant op gives it.
    pub fn constant(self, ir: &Ir) -> Option<i64> {
        match self {
            Self::Static(number) => Some(number),
            Self::Dynamic(value) => value.constant_int(ir),
        }
    }

    /// The entry as a number if it is a constant that can be stored as one.
    pub fn folded(self, ir: &Ir) -> Mixed {
        self.constant(ir).filter(|&number| number != DYNAMIC).map_or(self, Self::Static)
    }

    /// The entry's place in the array.
    pub fn stored(self) -> i64 {
        if let Self::Static(number) = self { number } else { DYNAMIC }
    }

    /// The value, unless the entry is a number.
    pub fn value(self) -> Option<Value> {
        if let Self::Dynamic(value) = self { Some(value) } else { None }
    }

    /// Whether both are one value or equal constants.
    pub fn equals(self, ir: &Ir, other: Mixed) -> bool {
        self.folded(ir) == other.folded(ir)
    }
}

/// How many entries are [`DYNAMIC`].
pub(crate) fn count_dynamic(numbers: &[i64]) -> usize {
    numbers.iter().filter(|&&number| number == DYNAMIC).count()
}

/// Puts the two stored halves of a list together.
pub(crate) fn join_mixed(numbers: &[i64], values: &[Value]) -> MixedList {
    let mut values = values.iter();
    let mut entry = |number| if number == DYNAMIC { values.next().copied() } else { None };
    numbers.iter().map(|&number| entry(number).map_or(Mixed::Static(number), Mixed::Dynamic)).collect()
}

/// The half of a list that is stored as an array.
pub(crate) fn static_half(list: &[Mixed]) -> Ints {
    list.iter().map(|entry| entry.stored()).collect()
}

/// The half of a list that is stored as operands.
pub(crate) fn dynamic_half(list: &[Mixed]) -> Values {
    list.iter().filter_map(|entry| entry.value()).collect()
}

/// Adds a list to a new op, as its next operand group and the property `name`.
pub fn with_mixed(state: OpState, name: &str, list: &[Mixed]) -> OpState {
    state.operands(&dynamic_half(list)).with(name, Attr::i64_array(&static_half(list)))
}

/// Where an op keeps a list: the names of the property with its numbers and of the operands with its values.
#[derive(Clone, Copy)]
pub struct StoredList {
    /// The name of the property.
    pub numbers: &'static str,
    /// The name of the operand group.
    pub values: &'static str,
}

impl StoredList {
    pub(crate) fn halves(self, ir: &Ir, op: Op) -> (&'static [i64], &[Value]) {
        (super::lists::ints_named(ir, op, self.numbers), op.operands_named(ir, self.values))
    }

    /// The list that `op` has.
    pub fn of(self, ir: &Ir, op: Op) -> MixedList {
        let (numbers, values) = self.halves(ir, op);
        join_mixed(numbers, values)
    }

    pub(crate) fn set(self, ir: &mut Ir, op: Op, list: &[Mixed]) {
        ir.set_operands_named(op, self.values, &dynamic_half(list));
        ir.set_attribute(op, self.numbers, Attr::i64_array(&static_half(list)));
    }
}

/// An entry as a value, with a new constant if it is a number.
pub fn index_value(rw: &mut Rewriter<'_>, entry: Mixed, location: Location) -> Value {
    match entry {
        Mixed::Static(number) => rw.value(crate::arith::build::index(number, location)),
        Mixed::Dynamic(value) => value,
    }
}

/// What an op folds to if its result equals `entry`.
pub(crate) fn folded_index(entry: Mixed) -> Folded {
    match entry {
        Mixed::Static(number) => Attr::index(number).into(),
        Mixed::Dynamic(value) => value.into(),
    }
}

/// Turns the constants that `accept` takes into numbers, and tells whether there were any.
pub(crate) fn fold_mixed(ir: &Ir, list: &mut [Mixed], accept: impl Fn(i64) -> bool) -> bool {
    let mut changed = false;
    for entry in list {
        if let (Mixed::Dynamic(_), Mixed::Static(number)) = (*entry, entry.folded(ir))
            && accept(number)
        {
            *entry = Mixed::Static(number);
            changed = true;
        }
    }
    changed
}

/// Puts each static one of `numbers` in the place of its entry.
pub(crate) fn learn_extents<'a>(entries: impl IntoIterator<Item = &'a mut Mixed>, numbers: &[i64]) {
    for (entry, &number) in entries.into_iter().zip(numbers) {
        if number != DYNAMIC {
            *entry = Mixed::Static(number);
        }
    }
}

/// Checks that a list has `length` entries, and a value for each that is dynamic. `noun` names one.
pub(crate) fn verify_mixed(noun: &str, length: usize, numbers: &[i64], values: &[Value]) -> Verdict {
    ensure!(numbers.len() == length, "needs {}, but has {}", counted(length, noun), numbers.len());
    let wanted = count_dynamic(numbers);
    let found = values.len();
    ensure!(
        wanted == found,
        "has {}, but {} for them",
        counted(wanted, &format!("dynamic {noun}")),
        counted(found, "operand")
    );
    Ok(())
}

/// list = open ((integer | value) ("," (integer | value))*)? close
pub(crate) fn parse_mixed(p: &mut OpParser<'_>, open: &str, close: &str) -> ParseResult<(Attr, Operands)> {
    let mut operands = Operands::new();
    let numbers = p.list(open, close, |p| {
        if p.next() == Next::Value {
            operands.push(p.operand()?);
            return Ok(DYNAMIC);
        }
        if p.next() != Next::Integer && !p.at("-") {
            return Err(p.expected("a value or an integer"));
        }
        p.integer()
    })?;
    Ok((Attr::i64_array(&numbers), operands))
}

pub(crate) fn print_mixed(p: &mut OpPrinter<'_>, open: &str, close: &str, list: &[Mixed]) {
    p.text(open).list(list, |p, entry| match *entry {
        Mixed::Static(number) => p.int(number),
        Mixed::Dynamic(value) => p.value(value),
    });
    p.text(close);
}
