//! The names in a piece of a long block. It is read without those before it, and checked against them afterwards.

use std::mem::take;

use ir_core::internal::methods::*;
use ir_core::{Ir, Operand, Type, Value};
use rustc_hash::FxHashMap;

use super::{Binding, Scope, spread};
use crate::grammar::State;

#[derive(Default)]
pub(in crate::grammar) struct PieceNames<'s> {
    /// A stand-in for each value that it uses and has not defined, by name and result number.
    borrowed: FxHashMap<(&'s str, u32), Value>,
    /// What the regions inside it have defined.
    ended: Vec<Binding>,
    /// What it defines for the rest of the block.
    defined: Vec<Binding>,
}

impl<'s> PieceNames<'s> {
    pub(super) fn note_ended(&mut self, bindings: &[Binding]) {
        self.ended.extend_from_slice(bindings);
    }

    /// `None` if an earlier use had another type.
    pub(super) fn stand_in(&mut self, ir: &mut Ir, name: &'s str, operand: Operand, ty: Type) -> Option<Value> {
        let stand_in = *self.borrowed.entry((name, operand.number())).or_insert_with(|| ir.create_placeholder(ty));
        (stand_in.ty(ir) == ty).then_some(stand_in)
    }
}

impl<'s> Scope<'s> {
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

    pub fn begin_piece(&mut self) {
        self.piece = Some(PieceNames::default());
    }

    /// `None` if the piece names a block outside itself.
    pub fn end_piece(&mut self) -> Option<PieceNames<'s>> {
        let names = self.piece.take().filter(|_| self.blocks.is_empty())?;
        Some(PieceNames { defined: take(&mut self.defined), ..names })
    }

    fn has_namesake(&self, text: &str, binding: &Binding) -> bool {
        let is_same = |&place: &u32| {
            let known = self.defined[place as usize];
            known.hash == binding.hash && known.name(text) == binding.name(text)
        };
        self.values.find(spread(binding.hash), is_same).is_some()
    }
}

impl<'s> State<'s> {
    /// The value for each stand-in of a piece, if reading it here would have found those, and no name twice.
    pub fn values_for(&self, names: &PieceNames<'_>, fragment: &Ir) -> Option<Vec<(Value, Value)>> {
        if names.ended.iter().chain(&names.defined).any(|binding| self.scope.has_namesake(self.text, binding)) {
            return None;
        }
        let find = |(&(name, number), &stand_in): (&(&str, u32), &Value)| {
            let binding = self.scope.find(self.text, name).filter(|binding| number < binding.count)?;
            let value = self.member(binding, number);
            (value.ty(&self.ir) == stand_in.ty(fragment)).then_some((stand_in, value))
        };
        names.borrowed.iter().map(find).collect()
    }

    /// Makes room for what these pieces define.
    pub fn reserve_names<'n, 't: 'n>(&mut self, pieces: impl Iterator<Item = &'n PieceNames<'t>>) {
        let count = pieces.map(|names| names.defined.len()).sum();
        let Scope { values, defined, .. } = &mut self.scope;
        values.reserve(count, |&place| spread(defined[place as usize].hash));
        defined.reserve(count);
    }

    /// Defines the names of a piece that [`values_for`](Self::values_for) has accepted.
    pub fn define_all(&mut self, names: &PieceNames<'_>) {
        let Scope { values, defined, .. } = &mut self.scope;
        for &binding in &names.defined {
            values.insert_unique(spread(binding.hash), defined.len() as u32, |&place| {
                spread(defined[place as usize].hash)
            });
            defined.push(binding);
        }
    }
}
