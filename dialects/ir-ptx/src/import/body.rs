//! A function's body as it is listed before it becomes ops.

use std::ops::Range;

use ir_core::{Attr, Location, OpName, OpState, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::labels::Labels;
use crate::isa::Flow;
use crate::names::Names;

/// What is gathered from one function.
#[derive(Default)]
pub(super) struct Body<'s> {
    pub statements: Vec<Statement>,
    /// The parameters come first.
    pub declarations: Vec<Declaration>,
    /// The declaration that each name means.
    pub names: Names<'s, u32>,
    pub labels: Labels<'s>,
    /// The operands of all instructions, each as the number of a slot: a place for one value.
    pub operands: Vec<u32>,
    pub slot_count: u32,
    /// The slot for a declaration and a member of it that is past its `first_slots`.
    far_slots: FxHashMap<(u32, u32), Option<u32>>,
    /// The labels whose addresses are taken, where a branch through a register may go.
    pub addressed_labels: Vec<usize>,
}

pub(super) enum Statement {
    Instruction(Instruction),
    /// A `.loc` with only a position.
    Loc(Location, Attr),
    Directive(Box<OpState>),
    Declaration(usize),
    Label(Location, usize),
    /// With the number of the scope.
    Open(Location, usize),
    Close(Location, usize),
}

pub(super) struct Instruction {
    pub name: OpName,
    pub flow: Flow,
    pub location: Location,
    pub parts: Attr,
    pub extra_name: Option<Attr>,
    /// Among `Body::operands`.
    pub operands: Range<u32>,
    /// Among the references to labels.
    pub targets: Range<u32>,
}

pub(super) struct Declaration {
    start: u32,
    pub kind: Declared,
    /// For each member that is used, its number and its slot. What is no range has just member 0.
    pub slots: SmallVec<[(u32, u32); 1]>,
    /// The same by number. It stops growing at the first member that is far past the others.
    first_slots: SmallVec<[Option<u32>; 1]>,
    has_far_members: bool,
}

pub(super) enum Declared {
    Parameter,
    /// An op that lacks only its results, which have this type, and its members if it is a range.
    Op {
        state: Box<OpState>,
        ty: Type,
        is_range: bool,
    },
    /// `.branchtargets`, as names and where they stand. The branches that use it get them as successors.
    Targets(Vec<(&'static str, u32)>),
}

impl Statement {
    pub fn is_open_branch(&self) -> bool {
        matches!(self, Self::Instruction(instruction) if instruction.is_open_branch())
    }
}

impl Instruction {
    /// Whether it is a branch through a register that does not list its targets.
    pub fn is_open_branch(&self) -> bool {
        self.flow == Flow::Branches && self.targets.is_empty()
    }
}

impl<'s> Body<'s> {
    /// An empty one with the same large buffers.
    pub fn recycled(self) -> Self {
        let Self { mut statements, mut operands, .. } = self;
        statements.clear();
        operands.clear();
        Self { statements, operands, ..Self::default() }
    }

    /// Declares a name that stands at `start`, or with a `count` a range.
    ///
    /// # Errors
    /// Where its scope has declared it before.
    pub fn declare(&mut self, name: &'s str, start: u32, count: Option<u32>, kind: Declared) -> Result<(), u32> {
        let number = self.declarations.len();
        if let Declared::Op { .. } = kind {
            self.statements.push(Statement::Declaration(number));
        }
        let (slots, first_slots) = Default::default();
        self.declarations.push(Declaration { start, kind, slots, first_slots, has_far_members: false });
        self.names.declare(name, count, number as u32).map_err(|rival| self.declarations[rival as usize].start)
    }

    /// Adds an operand.
    #[inline]
    pub fn use_member(&mut self, declaration: u32, member: u32) {
        /// How far the table of a range's first members may run ahead of the members that are used.
        const MOST_UNUSED: usize = 16;
        let Declaration { slots, first_slots, has_far_members, .. } = &mut self.declarations[declaration as usize];
        let index = member as usize;
        if index >= first_slots.len() && !*has_far_members {
            *has_far_members = index >= MOST_UNUSED * (slots.len() + MOST_UNUSED);
            first_slots.resize(if *has_far_members { first_slots.len() } else { index + 1 }, None);
        }
        let slot =
            first_slots.get_mut(index).unwrap_or_else(|| self.far_slots.entry((declaration, member)).or_default());
        self.operands.push(*slot.get_or_insert_with(|| {
            slots.push((member, self.slot_count));
            self.slot_count += 1;
            self.slot_count - 1
        }));
    }
}
