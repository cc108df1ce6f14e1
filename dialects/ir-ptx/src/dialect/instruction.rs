//! The ops of instructions: one per opcode of the table, and `ptx.unknown`. All have the same parts.
//!
//! The operands are the guard's predicate and then the registers and variables in the order of the
//! text. A branch's successors are its targets. With a guard, any op that ends a block has one more
//! successor: where control goes if the guard fails.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::LazyLock;

use ir_core::constraints::{ANY, AttrConstraint, AttrSyntax};
use ir_core::interfaces::{self, EffectKind};
use ir_core::{Arity, Attr, Block, Diagnostic, Ir, Op, OpDefBuilder, OpName, Traits, Value};
use rustc_hash::FxHashMap;

use super::instruction_rules::{self as rules, is_shaped_like};
use super::instruction_syntax as syntax;
use super::ops::NAME;
use super::parts::{self, Parts};
use super::storage::{Space, Storage};
use super::term::{self, Term};
use super::verify::verify_references;
use crate::isa::{self, Access, Effects, Flow, Form, Opcode};
use crate::names::word_of;

/// The place of the property `parts`.
pub(crate) const PARTS: usize = 0;
/// The place of the second property: the opcode of `ptx.unknown`, or the name of a branch's `.branchtargets`.
pub(crate) const EXTRA_NAME: usize = 1;

pub(super) fn ops() -> &'static [OpName] {
    static OPS: LazyLock<Vec<OpName>> = LazyLock::new(|| {
        let define = |opcode: &'static Opcode| {
            OpName::define(&format!("ptx.{}", opcode.name), |op| describe(op, opcode)).expect("the parts fit together")
        };
        isa::opcodes().iter().chain([&isa::UNKNOWN]).map(define).collect()
    });
    &OPS
}

fn describe(op: OpDefBuilder, opcode: &'static Opcode) -> OpDefBuilder {
    let op = op
        .operand("values", Arity::Variadic, ANY)
        .property("parts", Arity::One, AttrConstraint::new("a `#ptx.parts`", AttrSyntax::Dialect(&parts::PARTS)))
        .interface::<Opcode>(opcode)
        .verify(move |ir, op| rules::verify(ir, Instruction { op, opcode }))
        .verify_symbols(|ir, op: Op, tables| verify_references(ir, op, op.property_at(ir, PARTS), tables))
        .symbols_only_if(move |ir, op| {
            let parts = Instruction { op, opcode }.parts(ir);
            term::have_symbols(parts.arguments) || term::have_symbols(parts.guard.as_slice())
        })
        .syntax(
            move |parser, state| syntax::parse(parser, state, opcode),
            move |printer, ir, op| syntax::print(printer, ir, Instruction { op, opcode }),
        );
    let ends_block = |op: OpDefBuilder| op.traits(Traits::TERMINATOR).successor("targets", Arity::Variadic);
    match opcode.flow {
        _ if !opcode.is_known() => op.property("opcode", Arity::One, rules::OPCODE),
        Flow::Continues => op.effects(move |ir, op, effects| Instruction { op, opcode }.list_effects(ir, effects)),
        Flow::Branches => ends_block(op).property("table", Arity::Optional, NAME),
        Flow::Leaves => ends_block(op),
    }
}

/// An op that is an instruction.
#[derive(Clone, Copy)]
pub(crate) struct Instruction {
    pub op: Op,
    pub opcode: &'static Opcode,
}

impl Instruction {
    #[inline]
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        Some(Self { op, opcode: op.interface::<Opcode>(ir)? })
    }

    #[inline]
    pub fn parts(self, ir: &Ir) -> Parts<'static> {
        let parts = self.op.property_at(ir, PARTS).and_then(Parts::of);
        parts.unwrap_or(Parts { modifiers: Attr::UNIT, guard: None, arguments: &[] })
    }

    /// A term for each operand of the text.
    #[inline]
    pub fn arguments(self, ir: &Ir) -> &'static [Attr] {
        self.parts(ir).arguments
    }

    #[inline]
    pub fn modifiers(self, ir: &Ir) -> impl Iterator<Item = &'static str> + use<> {
        self.parts(ir).modifiers.as_array().unwrap_or_default().iter().copied().filter_map(word_of)
    }

    #[inline]
    pub fn guard(self, ir: &Ir) -> Option<Attr> {
        self.parts(ir).guard
    }

    pub fn extra_name(self, ir: &Ir) -> Option<&'static str> {
        word_of(self.op.property_at(ir, EXTRA_NAME)?)
    }

    /// The operands of the guard, and those of the arguments.
    #[inline]
    pub fn values(self, ir: &Ir) -> (&[Value], &[Value]) {
        let guards = self.guard(ir).map_or(0, |guard| term::count_values(guard).unwrap_or(0));
        self.op.operands(ir).split_at_checked(guards).unwrap_or_default()
    }

    /// Where a branch goes, and where control goes if the guard fails.
    #[inline]
    pub fn successors(self, ir: &Ir) -> (&[Block], Option<Block>) {
        if self.opcode.flow == Flow::Continues {
            return (&[], None);
        }
        let all = self.op.successors(ir);
        all.split_last().filter(|_| self.guard(ir).is_some()).map_or((all, None), |(&next, rest)| (rest, Some(next)))
    }

    /// The forms that its modifiers select.
    #[inline]
    pub fn forms(self, ir: &Ir) -> Result<Rc<[Form]>, Diagnostic> {
        type Cache = FxHashMap<(OpName, Attr), Rc<[Form]>>;
        thread_local!(static FORMS: RefCell<Cache> = RefCell::default());
        let key = (self.op.name(ir), self.parts(ir).modifiers);
        if let Some(forms) = FORMS.with_borrow(|cache| cache.get(&key).cloned()) {
            return Ok(forms);
        }
        rules::check_modifiers(key.1.as_array().unwrap_or_default())?;
        let modifiers: Vec<&str> = self.modifiers(ir).collect();
        let forms: Rc<[Form]> = if self.opcode.is_known() { self.opcode.forms(&modifiers)?.into() } else { [].into() };
        FORMS.with_borrow_mut(|cache| cache.insert(key, forms.clone()));
        Ok(forms)
    }

    /// Tells `visit` how each operand is used, and gives what else the instruction does. Of an unknown
    /// instruction, the worst is assumed.
    pub fn accesses(self, ir: &Ir, mut visit: impl FnMut(Value, Access)) -> Effects {
        let arguments = self.arguments(ir);
        let (guards, mut values) = self.values(ir);
        for &guard in guards {
            visit(guard, Access::Read);
        }
        let forms = self.forms(ir).ok();
        let Some(form) = forms.iter().flat_map(|forms| forms.iter()).find(|form| is_shaped_like(form, arguments))
        else {
            for &value in values {
                visit(value, Access::Update);
            }
            return Effects::ALL;
        };
        let mut effects = form.effects;
        for (index, &argument) in arguments.iter().enumerate() {
            let access = form.operands.get(index).map_or(Access::Read, |rule| rule.access);
            visit_leaves(argument, access, &mut |leaf, access| {
                let value = if leaf == Term::Value { values.split_off_first().copied() } else { None };
                if let Some(value) = value {
                    visit(value, access);
                }
                let storage = value.and_then(|value| Storage::of(value.ty(ir)));
                // It may write a register of the module, or one of an array, which nothing keeps track of.
                let is_tracked = storage.is_some_and(|it| it.space == Space::REG && it.extents.is_empty());
                effects.acts |= access != Access::Read && leaf != Term::Sink && !is_tracked;
            });
        }
        effects
    }

    fn list_effects(self, ir: &Ir, list: &mut interfaces::Effects) {
        let effects = self.accesses(ir, |value, access| {
            list.extend((access != Access::Write).then(|| EffectKind::Read.on(value)));
            list.extend((access != Access::Read).then(|| EffectKind::Write.on(value)));
        });
        let reads = effects.reads_memory || effects.reads_carry;
        let writes = effects.writes_carry;
        list.extend((reads || effects.acts).then(|| EffectKind::Read.anywhere()));
        list.extend((writes || effects.acts).then(|| EffectKind::Write.anywhere()));
    }
}

fn visit_leaves(attr: Attr, access: Access, visit: &mut impl FnMut(Term<'static>, Access)) {
    let partly = if access == Access::Read { access } else { Access::Update };
    match Term::of(attr) {
        Some(leaf @ (Term::Value | Term::Symbol(_) | Term::Sink)) => visit(leaf, access),
        Some(group @ (Term::Vector(_) | Term::List(_) | Term::Pair(..))) => {
            group.for_each_part(|part| visit_leaves(part, access, visit));
        }
        Some(other) => other.for_each_part(|part| visit_leaves(part, partly, visit)),
        None => {}
    }
}
