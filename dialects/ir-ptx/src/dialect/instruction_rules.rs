//! Checking an instruction against the table.

use std::cell::Cell;
use std::hash::BuildHasher;

use ir_core::constraints::{AttrConstraint, STRING_ATTR};
use ir_core::{Attr, Diagnostic, Ir, OpName, Type, Value, Verdict, bail, counted, ensure};
use rustc_hash::FxBuildHasher;

use super::instruction::{EXTRA_NAME, Instruction, PARTS};
use super::properties::declared_name;
use super::storage::{Space, Storage};
use super::term::{self, Term};
use crate::isa::{Access, Flow, Form, OperandRule, Shape, Size, words};
use crate::lexer;
use crate::names::word_of;

pub(super) const OPCODE: AttrConstraint = STRING_ATTR.such_that("an opcode", &|attr| {
    word_of(attr)
        .is_some_and(|name| lexer::is_name(name) && name.starts_with(|first: char| first.is_ascii_alphabetic()))
});

pub(super) fn check_modifiers(modifiers: &[Attr]) -> Verdict {
    let is_word = |word: &str| lexer::dot_word_length(format!(".{word}").as_bytes()) == word.len() + 1;
    match modifiers.iter().find(|modifier| !word_of(**modifier).is_some_and(is_word)) {
        Some(modifier) => bail!("has `{modifier}` among its modifiers, which must be words"),
        None => Ok(()),
    }
}

/// Checks that `terms` can be written, and gives how many operands they stand for.
#[inline]
pub(super) fn count_values(terms: impl IntoIterator<Item = Attr>) -> Result<usize, Diagnostic> {
    let count = terms.into_iter().map(term::count_values).sum::<Result<usize, Attr>>();
    count.map_err(|part| match Term::of(part) {
        Some(Term::Special(name)) => Diagnostic::error(format!("uses `%{name}`, which is not a special register")),
        Some(Term::Select(_, word)) if !words::is_selector(word) => {
            Diagnostic::error(format!("has the unknown selector `.{word}`"))
        }
        _ => Diagnostic::error(format!("has `{part}` where PTX cannot have it")),
    })
}

/// All that the verdict on an instruction with few operands depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Case {
    name: OpName,
    parts: Option<Attr>,
    types: [Option<Type>; 4],
    successors: usize,
}

/// Programs repeat a few cases over and over, so each thread remembers the latest valid ones.
#[inline]
pub(super) fn verify(ir: &Ir, instruction: Instruction) -> Verdict {
    const REMEMBERED: usize = 1024;
    thread_local!(static VALID: Vec<Cell<Option<Case>>> = vec![Cell::new(None); REMEMBERED]);
    let op = instruction.op;
    let mut types = [None; 4];
    let operands = op.operands(ir);
    if operands.len() > types.len() || op.property_at(ir, EXTRA_NAME).is_some() {
        return check(ir, instruction);
    }
    for (ty, operand) in types.iter_mut().zip(operands) {
        *ty = Some(operand.ty(ir));
    }
    let parts = op.property_at(ir, PARTS);
    let case = Case { name: op.name(ir), parts, types, successors: op.successors(ir).len() };
    VALID.with(|valid| {
        let slot = &valid[FxBuildHasher.hash_one(case) as usize % REMEMBERED];
        if slot.get() == Some(case) { Ok(()) } else { check(ir, instruction).map(|()| slot.set(Some(case))) }
    })
}

fn check(ir: &Ir, instruction: Instruction) -> Verdict {
    let arguments = instruction.arguments(ir);
    let guard = instruction.guard(ir);
    let forms = instruction.forms(ir)?;
    let mut values = instruction.op.operands(ir);
    let count = count_values(guard)? + count_values(arguments.iter().copied())?;
    ensure!(count == values.len(), "has {}, but its terms stand for {count}", counted(values.len(), "operand"));
    if let Some(guard) = guard {
        let predicate = if let Some(Term::Not(inner)) = Term::of(guard) { inner } else { guard };
        let is_name = matches!(Term::of(predicate), Some(Term::Value | Term::Symbol(_) | Term::Special(_)));
        ensure!(is_name, "must have a predicate or its negation as its guard");
        let mut checker = Checker { ir, values, is_written: false };
        checker.scalar(predicate, Size::PREDICATE).map_err(|fault| fault.describe(ir, "its guard"))?;
        values = checker.values;
    }
    if instruction.opcode.flow != Flow::Continues {
        check_successors(ir, instruction)?;
    }
    if forms.is_empty() {
        return Ok(());
    }
    let count = arguments.len();
    let shaped = || forms.iter().find(|form| is_shaped_like(form, arguments));
    let first = forms.iter().find(|form| form.counts.contains(&count)).ok_or_else(|| wrong_count(&forms, count))?;
    let form = if forms.len() == 1 { first } else { shaped().unwrap_or(first) };
    let mut checker = Checker { ir, values, is_written: false };
    for (index, (&argument, rule)) in arguments.iter().zip(&form.operands).enumerate() {
        checker.operand(argument, rule).map_err(|fault| fault.describe(ir, &format!("operand {}", index + 1)))?;
    }
    Ok(())
}

fn check_successors(ir: &Ir, instruction: Instruction) -> Verdict {
    let (targets, next) = instruction.successors(ir);
    ensure!(next.is_some() == instruction.guard(ir).is_some(), "needs a successor for when its guard fails");
    let has_list = instruction.extra_name(ir).is_some();
    match (instruction.opcode.flow, instruction.arguments(ir).len()) {
        (Flow::Leaves, _) => ensure!(targets.is_empty(), "takes no target"),
        (_, 0) => ensure!(targets.len() == 1 && !has_list, "needs exactly one target"),
        (_, count) if has_list || instruction.opcode.name != "bra" => {
            ensure!(count == 1 && !targets.is_empty(), "needs one operand and a list of targets");
        }
        _ => {}
    }
    Ok(())
}

#[cold]
fn wrong_count(forms: &[Form], count: usize) -> Diagnostic {
    let least = forms.iter().map(|form| *form.counts.start()).min().unwrap_or(0);
    let wanted = match forms.iter().map(|form| *form.counts.end()).max().unwrap_or(0) {
        usize::MAX => format!("at least {}", counted(least, "operand")),
        most if most == least => counted(least, "operand"),
        most if most == least + 1 => format!("{least} or {most} operands"),
        most => format!("{least} to {most} operands"),
    };
    Diagnostic::error(format!("takes {wanted}, but has {count}"))
}

/// Whether the number of `arguments` and their brackets fit `form`, which tells an opcode's forms apart.
pub(super) fn is_shaped_like(form: &Form, arguments: &[Attr]) -> bool {
    let fits = |(&argument, rule): (&Attr, &OperandRule)| match (rule.shape, Term::of(argument)) {
        (Shape::Any | Shape::Rest, _) | (Shape::List, Some(Term::List(_))) => true,
        (Shape::Address, term) => is_address(term),
        (shape, term) => shape != Shape::List && !matches!(term, Some(Term::Address(_) | Term::List(_))),
    };
    form.counts.contains(&arguments.len()) && arguments.iter().zip(&form.operands).all(fits)
}

fn is_address(term: Option<Term<'_>>) -> bool {
    matches!(term, Some(Term::Address(_) | Term::Element(..) | Term::Select(_, "unified")))
}

/// What is wrong with an operand.
enum Fault {
    /// It is not this.
    Needs(&'static str),
    Lanes(u32),
    Size {
        wanted: Size,
        register: Value,
        bits: u32,
    },
}

impl Fault {
    #[cold]
    fn describe(self, ir: &Ir, place: &str) -> Diagnostic {
        match self {
            Self::Needs(what) => Diagnostic::error(format!("needs {what} as {place}")),
            Self::Lanes(1) => Diagnostic::error(format!("needs a single value as {place}")),
            Self::Lanes(lanes) => Diagnostic::error(format!("needs a vector of {lanes} as {place}")),
            Self::Size { wanted, register, bits } => {
                let wanted = match (wanted.bits, wanted.may_be_wider) {
                    (1, _) => "a predicate".into(),
                    (bits, false) => format!("a register of {bits} bits"),
                    (bits, true) => format!("a register of at least {bits} bits"),
                };
                let found = if bits == 1 { "is a predicate".into() } else { format!("has {bits} bits") };
                let name = declared_name(ir, register).map_or("it".into(), |name| format!("`{name}`"));
                Diagnostic::error(format!("needs {wanted} in {place}, but {name} {found}"))
                    .with_note(register.location(ir), "declared here")
            }
        }
    }
}

/// Goes through terms that are known to be well formed, and the operands that they stand for.
struct Checker<'a> {
    ir: &'a Ir,
    values: &'a [Value],
    is_written: bool,
}

impl Checker<'_> {
    #[inline]
    fn operand(&mut self, mut attr: Attr, rule: &OperandRule) -> Result<(), Fault> {
        self.is_written = rule.access != Access::Read;
        if rule.shape == Shape::Scalar && Term::is_value(attr) {
            return self.register(rule.size, |storage| storage.lanes);
        }
        let mut second = None;
        if let (Some(Term::Pair(first, other)), Some(size)) = (Term::of(attr), rule.second) {
            (attr, second) = (first, Some((other, size)));
        }
        match (rule.shape, Term::of(attr)) {
            (Shape::Address, term) if !is_address(term) => return Err(Fault::Needs("an address")),
            (Shape::List, Some(Term::List(items))) => {
                items.iter().try_for_each(|&item| self.scalar(item, Size::ANY))?
            }
            (Shape::List, _) => return Err(Fault::Needs("a list in parentheses")),
            (Shape::Address | Shape::Any | Shape::Rest, _) => self.skip(attr),
            (Shape::Vector(_) | Shape::Fragment | Shape::Packed, Some(Term::Vector(items))) => {
                self.vector(items, rule)?;
            }
            (Shape::Vector(lanes @ 2..), Some(Term::Value)) => {
                if self.next_register().is_some_and(|storage| storage.lanes != lanes) {
                    return Err(Fault::Lanes(lanes));
                }
                self.register(rule.size, |_| 1)?;
            }
            (Shape::Vector(lanes @ 2..), Some(Term::Number(_))) => return Err(Fault::Lanes(lanes)),
            (Shape::Fragment, Some(Term::Value)) => self.register(rule.size, |_| 1)?,
            _ => self.scalar(attr, rule.size)?,
        }
        second.map_or(Ok(()), |(attr, size)| self.scalar(attr, size))
    }

    fn vector(&mut self, items: &[Attr], rule: &OperandRule) -> Result<(), Fault> {
        let count = items.len() as u32;
        let size = match rule.shape {
            Shape::Vector(lanes) if count != lanes => return Err(Fault::Lanes(lanes)),
            Shape::Packed if count == 0 || !rule.size.bits.is_multiple_of(count) => {
                return Err(Fault::Needs("parts that add up to its type"));
            }
            Shape::Packed => rule.size.scaled(rule.size.bits / count),
            _ => rule.size,
        };
        items.iter().try_for_each(|&item| self.scalar(item, size))
    }

    fn scalar(&mut self, attr: Attr, size: Size) -> Result<(), Fault> {
        match Term::of(attr) {
            Some(Term::Value) => return self.register(size, |storage| storage.lanes),
            Some(Term::Select(base, word)) if Term::is_value(base) => {
                return self.register(size, |storage| if words::is_lane(word) { 1 } else { storage.lanes });
            }
            Some(Term::Select(base, _)) if self.is_written => return self.scalar(base, size),
            Some(Term::Symbol(_) | Term::Element(..)) => {}
            Some(Term::Sink) if self.is_written => {}
            _ if self.is_written => return Err(Fault::Needs("a register")),
            Some(Term::Not(inner) | Term::Minus(inner)) => return self.scalar(inner, size),
            Some(Term::Vector(_) | Term::Address(_) | Term::List(_) | Term::Pair(..)) => return Err(Fault::Lanes(1)),
            _ => {}
        }
        self.skip(attr);
        Ok(())
    }

    #[inline]
    fn next_register(&self) -> Option<Storage<'static>> {
        Storage::of(self.values.first()?.ty(self.ir)).filter(|storage| storage.space == Space::REG)
    }

    /// Checks the next operand, of which `lanes` says how many lanes count.
    #[inline]
    fn register(&mut self, wanted: Size, lanes: impl Fn(&Storage<'_>) -> u32) -> Result<(), Fault> {
        match (self.next_register(), self.values.split_off_first()) {
            (Some(storage), Some(&register)) => {
                let bits = storage.scalar.bits() * lanes(&storage);
                if wanted.accepts(bits) { Ok(()) } else { Err(Fault::Size { wanted, register, bits }) }
            }
            // Any other variable stands for its address, or is passed to a function.
            _ if wanted == Size::PREDICATE => Err(Fault::Needs("a predicate")),
            _ if self.is_written && wanted != Size::ANY => Err(Fault::Needs("a register")),
            _ => Ok(()),
        }
    }

    #[inline]
    fn skip(&mut self, attr: Attr) {
        self.values = self.values.get(term::count_values(attr).unwrap_or(0)..).unwrap_or_default();
    }
}
