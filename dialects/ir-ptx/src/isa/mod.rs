//! What is known about PTX's instructions. Nothing here knows about ops or about text.

mod table;
pub(crate) mod words;

use std::sync::LazyLock;

use ir_core::Diagnostic;
use smallvec::SmallVec;
use table::{Row, Slot, Table};

/// The newest version of PTX that the table describes.
pub(crate) const VERSION: [i64; 2] = [9, 5];

static TABLE: LazyLock<Table> = LazyLock::new(|| table::read(include_str!("instructions.txt")));

pub(crate) fn opcodes() -> &'static [Opcode] {
    &TABLE.opcodes
}

/// An instruction's name without its modifiers, such as `add` or `cp.async.bulk`.
pub(crate) struct Opcode {
    pub name: &'static str,
    pub flow: Flow,
    /// Whether it is also the first word of opcodes that may be newer than the table.
    pub is_family: bool,
    rows: Vec<Row>,
}

/// Stands for the opcodes that the table lacks.
pub(crate) static UNKNOWN: Opcode =
    Opcode { name: "unknown", flow: Flow::Continues, is_family: false, rows: Vec::new() };

/// Where control goes after an instruction that runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    Continues,
    Branches,
    Leaves,
}

/// What an instruction does besides reading and writing its operands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effects {
    pub reads_memory: bool,
    /// Whether it matters even if nothing reads what it writes.
    pub acts: bool,
    pub reads_carry: bool,
    pub writes_carry: bool,
}

impl Effects {
    pub const ALL: Self = Self { reads_memory: true, acts: true, reads_carry: true, writes_carry: true };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    /// All of the register is replaced.
    Write,
    /// Some of the old value is read or stays.
    Update,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Scalar,
    /// This many scalars.
    Vector(u32),
    /// Any number of scalars.
    Fragment,
    /// A scalar, or several that add up to its size.
    Packed,
    Address,
    List,
    Any,
    /// Any further operands.
    Rest,
}

/// How large a register must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Size {
    pub bits: u32,
    pub may_be_wider: bool,
    /// In a row: the type by whose size `bits` is yet to be multiplied.
    times: Option<u8>,
}

impl Size {
    pub const ANY: Self = Self { bits: 0, may_be_wider: true, times: None };
    pub const PREDICATE: Self = Self { bits: 1, may_be_wider: false, times: None };

    #[inline]
    pub fn accepts(self, bits: u32) -> bool {
        bits == self.bits || self.may_be_wider && bits > self.bits
    }

    pub fn scaled(self, bits: u32) -> Self {
        Self { bits, ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct OperandRule {
    pub access: Access,
    pub shape: Shape,
    pub size: Size,
    /// The size of what may follow a `|`.
    pub second: Option<Size>,
    pub is_optional: bool,
}

/// What an opcode with certain modifiers takes and does.
#[derive(Debug)]
pub(crate) struct Form {
    pub operands: Vec<OperandRule>,
    /// How many operands it takes.
    pub counts: std::ops::RangeInclusive<usize>,
    pub effects: Effects,
}

/// The modifier in each slot of a row.
type Filling<'a> = SmallVec<[Option<&'a str>; 16]>;

impl Opcode {
    pub fn is_known(&self) -> bool {
        !self.rows.is_empty()
    }

    pub fn may_have_operands(&self) -> bool {
        !self.is_known() || self.rows.iter().any(|row| !row.operands.is_empty())
    }

    fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.rows.iter().flat_map(|row| &row.slots)
    }

    pub fn has_modifier(&self, modifier: &str) -> bool {
        self.slots().any(|slot| slot.accepts(modifier))
    }

    /// The forms that `modifiers` select: at least one, or else why there is none.
    pub fn forms(&self, modifiers: &[&str]) -> Result<Vec<Form>, Diagnostic> {
        let filled: Vec<_> = self.rows.iter().filter_map(|row| Some((row, fill(row, modifiers)?))).collect();
        let complete = filled.iter().filter(|(row, filling)| missing(row, filling).next().is_none());
        let forms: Vec<Form> = complete.map(|(row, filling)| form(row, filling)).collect();
        if !forms.is_empty() {
            return Ok(forms);
        }
        if let Some(stranger) = modifiers.iter().find(|modifier| !self.has_modifier(modifier)) {
            let choices = self.slots().flat_map(|slot| &slot.choices).filter(|choice| !choice.contains('#'));
            let error = Diagnostic::error(format!("has the unknown modifier `.{stranger}`"));
            return Err(words::suggest_dotted(error, stranger, choices.copied()));
        }
        let nearest = filled.iter().min_by_key(|(row, filling)| missing(row, filling).count());
        Err(Diagnostic::error(match nearest.and_then(|(row, filling)| missing(row, filling).next()) {
            Some(slot) => format!("lacks a modifier: {}", list_choices(&slot.choices)),
            None => format!("has modifiers that do not go together: `.{}`", modifiers.join(".")),
        }))
    }
}

/// Puts each modifier in the first free slot that takes it. One that is not a type may be repeated.
fn fill<'a>(row: &Row, modifiers: &[&'a str]) -> Option<Filling<'a>> {
    let mut filling = Filling::from_elem(None, row.slots.len());
    for &modifier in modifiers {
        match row.slots.iter().zip(&filling).position(|(slot, held)| held.is_none() && slot.accepts(modifier)) {
            Some(free) => filling[free] = Some(modifier),
            None if filling.contains(&Some(modifier)) && bits_of(modifier).is_none() => {}
            None => return None,
        }
    }
    Some(filling)
}

fn missing<'a>(row: &'a Row, filling: &'a Filling<'_>) -> impl Iterator<Item = &'a Slot> {
    row.slots.iter().zip(filling).filter(|(slot, held)| slot.is_required && held.is_none()).map(|entry| entry.0)
}

fn bits_of(ty: &str) -> Option<u32> {
    words::TYPES.iter().find(|entry| entry.0 == ty).map(|entry| entry.1)
}

fn form(row: &Row, filling: &Filling<'_>) -> Form {
    let modifiers = || filling.iter().flatten().copied();
    let resolve = |size: Size| {
        let Some(letter) = size.times else { return size };
        let ty = row.slots.iter().zip(filling).find(|(slot, _)| slot.letter == Some(letter)).and_then(|entry| *entry.1);
        Size { bits: size.bits * ty.and_then(bits_of).expect("a letter stands for a type"), times: None, ..size }
    };
    let lanes = modifiers().find_map(words::lanes).unwrap_or(1);
    let operands = row.operands.iter().map(|rule| OperandRule {
        shape: if let Shape::Vector(_) = rule.shape { Shape::Vector(lanes) } else { rule.shape },
        size: resolve(rule.size),
        second: rule.second.map(resolve),
        ..*rule
    });
    let is_open = row.operands.last().is_some_and(|rule| rule.shape == Shape::Rest);
    let least = row.operands.iter().filter(|rule| !rule.is_optional).count();
    Form {
        operands: operands.collect(),
        counts: least..=if is_open { usize::MAX } else { row.operands.len() },
        effects: Effects {
            acts: row.effects.acts || modifiers().any(|modifier| TABLE.ordered.contains(&modifier)),
            writes_carry: modifiers().any(|modifier| modifier == "cc"),
            ..row.effects
        },
    }
}

fn list_choices(choices: &[&str]) -> String {
    const MOST_SHOWN: usize = 8;
    let shown: Vec<String> = choices.iter().take(MOST_SHOWN).map(|choice| format!("`.{choice}`")).collect();
    match choices.len() {
        1 => shown.concat(),
        2..=MOST_SHOWN => format!("one of {}", shown.join(", ")),
        _ => format!("one of {} and others", shown.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_choice_of_every_row_selects_a_form() {
        for (opcode, row) in opcodes().iter().flat_map(|opcode| opcode.rows.iter().map(move |row| (opcode, row))) {
            for (varied, slot) in row.slots.iter().enumerate() {
                for choice in &slot.choices {
                    let pick = |(index, slot): (usize, &Slot)| {
                        if index == varied { choice } else { slot.choices[0] }.replace('#', "8")
                    };
                    let modifiers: Vec<String> = row.slots.iter().enumerate().map(pick).collect();
                    let modifiers: Vec<&str> = modifiers.iter().map(String::as_str).collect();
                    let filling = fill(row, &modifiers).unwrap_or_else(|| panic!("{} {modifiers:?}", opcode.name));
                    assert_eq!(form(row, &filling).operands.len(), row.operands.len());
                    assert_eq!(missing(row, &filling).count(), 0, "{} {modifiers:?}", opcode.name);
                }
            }
        }
    }
}
