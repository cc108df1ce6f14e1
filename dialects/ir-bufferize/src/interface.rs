//! What bufferization asks of an op.

use ir_core::{Ir, Op};
use ir_dialects::shapes::Slice;
use smallvec::{SmallVec, smallvec};

use crate::Buffers;

/// An op on tensors that has a form on buffers. Give it to an op with `OpDefBuilder::interface` or
/// `Context::with_interface`.
///
/// ```
/// use ir_bufferize::{Access, Behaviour, Bufferizable, Buffers, Origin};
/// use ir_core::{Ir, Op, OpState};
///
/// /// For `%sorted = demo.sort %tensor`.
/// struct SortsInPlace;
///
/// impl Bufferizable for SortsInPlace {
///     fn describe(&self, _: &Ir, _: Op, behaviour: &mut Behaviour) {
///         behaviour.operand(0, Access::Update).result(0, Origin::Same(0));
///     }
///
///     fn bufferize(&self, rw: &mut Buffers<'_>, op: Op) {
///         let buffer = rw.buffer(op.operand(rw, 0));
///         let sort = OpState::new(rw.context().op_name("demo.sort_buffer"), op.location(rw)).operand(buffer);
///         rw.insert(sort);
///         rw.finish(op, &[buffer]);
///     }
/// }
/// ```
pub trait Bufferizable: Sync {
    /// Says what its form on buffers does. What it leaves out stays as it starts: each tensor operand is read, and each
    /// tensor result is new.
    fn describe(&self, ir: &Ir, op: Op, behaviour: &mut Behaviour);

    /// Makes that form at the insertion point, and ends with [`Buffers::finish`]. It may write each buffer that it said
    /// it writes: where that would destroy something, the operand is a copy by now.
    fn bufferize(&self, rw: &mut Buffers<'_>, op: Op);
}

/// What an op does with the buffer of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// It looks at most at the shape.
    Shape,
    /// It passes the buffer on to a result, and reads nothing itself.
    Pass,
    /// It reads elements.
    Read,
    /// It writes every element, and reads none.
    Overwrite,
    /// It writes, and needs the former contents too, if only for the elements that it leaves.
    Update,
}

impl Access {
    pub(crate) fn reads(self) -> bool {
        matches!(self, Self::Read | Self::Update)
    }

    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Overwrite | Self::Update)
    }
}

/// Which buffer holds a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// A new one.
    New,
    /// A new one, whose contents mean nothing.
    Undefined,
    /// One that must not be written, such as a global.
    ReadOnly,
    /// That of the operand with this number, element for element.
    Same(usize),
    /// That of the operand with this number, or a part of it, in any arrangement.
    View(usize),
}

/// An operand or a result, by its number.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Part {
    Operand(usize),
    Result(usize),
}

/// What the form on buffers of one op does.
#[derive(Clone, Debug)]
pub struct Behaviour {
    pub(crate) accesses: SmallVec<[Access; 4]>,
    pub(crate) origins: SmallVec<[Origin; 2]>,
    /// Results that may also be the buffer of something else.
    pub(crate) aliases: Vec<(usize, Part)>,
    /// Operands whose buffers may be read later, out of the analysis's sight.
    pub(crate) escapes: Vec<usize>,
    /// Operands with one number here are walked in step: each position is read before it is written, and never again.
    pub(crate) walks: Vec<Option<usize>>,
    pub(crate) slice: Option<Box<SliceUse>>,
    /// The operand that it must write in place.
    pub(crate) pinned: Option<usize>,
}

/// The slice that an op takes or fills.
#[derive(Clone, Debug)]
pub(crate) enum SliceUse {
    /// Its result is this slice of its first operand.
    Extracts(Slice),
    /// It copies its first operand into this slice of its second.
    Inserts(Slice),
}

impl Behaviour {
    pub(crate) fn new(ir: &Ir, op: Op) -> Self {
        Self::with_counts(op.operands(ir).len(), op.results(ir).len())
    }

    pub(crate) fn with_counts(operands: usize, results: usize) -> Self {
        Self {
            accesses: smallvec![Access::Read; operands],
            origins: smallvec![Origin::New; results],
            aliases: Vec::new(),
            escapes: Vec::new(),
            walks: Vec::new(),
            slice: None,
            pinned: None,
        }
    }

    /// Says what it does with operand number `index`.
    pub fn operand(&mut self, index: usize, access: Access) -> &mut Self {
        self.accesses[index] = access;
        self
    }

    /// Says where result number `index` is.
    pub fn result(&mut self, index: usize, origin: Origin) -> &mut Self {
        self.origins[index] = origin;
        self
    }

    /// Says that a result may be in the buffer of an operand too, depending on the run.
    pub fn may_alias(&mut self, result: usize, operand: usize) -> &mut Self {
        self.aliases.push((result, Part::Operand(operand)));
        self
    }

    /// Says that it goes through these operands together, element by element, and reads each position before it writes
    /// it. They may then be one buffer.
    pub fn in_step(&mut self, operands: &[usize]) -> &mut Self {
        self.walks.resize(self.accesses.len(), None);
        for &operand in operands {
            self.walks[operand] = Some(operands[0]);
        }
        self
    }

    pub(crate) fn are_in_step(&self, one: usize, other: usize) -> bool {
        self.walks.get(one).is_some_and(|walk| walk.is_some() && *walk == self.walks[other])
    }
}
