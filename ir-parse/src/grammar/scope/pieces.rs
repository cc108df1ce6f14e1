//! The names in a piece of a long block. It is read without those before it, and checked against them afterwards.

use std::mem::take;

use hashbrown::HashTable;
use ir_core::internal::methods::*;
use ir_core::{Ir, Operand, Type, Value};

use super::{Binding, Key, Scope};
use crate::grammar::State;

#[derive(Default)]
pub(in crate::grammar) struct PieceNames {
    /// The values that it uses and has not defined.
    borrowed: Vec<Borrowed>,
    /// Places in `borrowed`.
    places: HashTable<u32>,
    /// What the regions inside it have defined.
    ended: Vec<Binding>,
    /// What it defines for the rest of the block.
    defined: Vec<Binding>,
}

struct Borrowed {
    key: Key,
    number: u32,
    stand_in: Value,
}

impl Borrowed {
    fn hash(key: Key, number: u32) -> u64 {
        key.hash() ^ u64::from(number).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    }
}

impl PieceNames {
    pub(super) fn note_ended(&mut self, bindings: &[Binding]) {
        self.ended.extend_from_slice(bindings);
    }

    /// `None` if an earlier use had another type.
    pub(super) fn stand_in(&mut self, ir: &mut Ir, text: &str, operand: Operand, ty: Type) -> Option<Value> {
        let key = Key::new(text, operand.span());
        let number = operand.number();
        let at = |&place: &u32| &self.borrowed[place as usize];
        let is_same = |place: &u32| at(place).number == number && at(place).key.is_same(key, text);
        let hash_at = |place: &u32| Borrowed::hash(at(place).key, at(place).number);
        let entry = self.places.entry(Borrowed::hash(key, number), is_same, hash_at);
        let place = *entry.or_insert(self.borrowed.len() as u32).get() as usize;
        if place == self.borrowed.len() {
            self.borrowed.push(Borrowed { key, number, stand_in: ir.create_placeholder(ty) });
        }
        let stand_in = self.borrowed[place].stand_in;
        (stand_in.ty(ir) == ty).then_some(stand_in)
    }
}

impl Scope<'_> {
    /// Where the region that is being read starts.
    pub fn region_start(&self) -> usize {
        self.region_start as usize
    }

    /// Whether nothing waits for a definition, so that one does no more than add a name.
    pub fn is_settled(&self) -> bool {
        self.early_uses.is_empty() && self.doubts.is_empty() && self.doubtful.is_empty()
    }

    pub fn is_in_piece_of_block(&self) -> bool {
        self.piece.is_some()
    }

    /// For a piece of so many `bytes`.
    pub fn begin_piece(&mut self, bytes: usize) {
        const BYTES_PER_NAME: usize = 64;
        /// A piece may be one op with a huge constant.
        const MOST_RESERVED: usize = 1 << 13;
        self.values = HashTable::with_capacity((bytes / BYTES_PER_NAME).min(MOST_RESERVED));
        self.piece = Some(PieceNames::default());
    }

    /// `None` if the piece names a block outside itself.
    pub fn end_piece(&mut self) -> Option<PieceNames> {
        let names = self.piece.take().filter(|_| self.blocks.is_empty())?;
        Some(PieceNames { defined: take(&mut self.defined), ..names })
    }
}

impl State<'_> {
    /// The value for each stand-in of a piece, if reading it here would have found those, and no name twice.
    pub fn values_for(&self, names: &PieceNames, fragment: &Ir) -> Option<Vec<(Value, Value)>> {
        if names.ended.iter().chain(&names.defined).any(|binding| self.scope.find(self.text, binding.key).is_some()) {
            return None;
        }
        let find = |&Borrowed { key, number, stand_in }: &Borrowed| {
            let binding = self.scope.find(self.text, key).filter(|binding| number < binding.count)?;
            let value = self.member(binding, number);
            (value.ty(&self.ir) == stand_in.ty(fragment)).then_some((stand_in, value))
        };
        names.borrowed.iter().map(find).collect()
    }

    /// Makes room for what so many `pieces` define, if they are like this one.
    pub fn reserve_names(&mut self, names: &PieceNames, pieces: usize) {
        let count = names.defined.len() * pieces;
        let Scope { values, defined, .. } = &mut self.scope;
        values.reserve(count, |&place| defined[place as usize].key.hash());
        defined.reserve(count);
    }

    /// Defines the names of a piece that [`values_for`](Self::values_for) has accepted.
    pub fn define_all(&mut self, names: &PieceNames) {
        let Scope { values, defined, .. } = &mut self.scope;
        for &binding in &names.defined {
            values.insert_unique(binding.key.hash(), defined.len() as u32, |&place| defined[place as usize].key.hash());
            defined.push(binding);
        }
    }
}
