//! Reading values.

use super::data::Owner;
use super::{Block, Ir, Op, Region, Value};
use crate::{Attr, Location, OpView, Traits, Type};

/// What defines a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    /// An op, and which of its results.
    Result(Op, usize),
    /// A block, and which of its arguments.
    Argument(Block, usize),
}

impl Value {
    /// Its type.
    #[inline]
    pub fn ty(self, ir: &Ir) -> Type {
        ir.value_data(self).ty
    }

    /// What defines it.
    #[inline]
    pub fn definition(self, ir: &Ir) -> Definition {
        let data = ir.value_data(self);
        match data.owner {
            Owner::Op(op) => Definition::Result(op, data.index as usize),
            Owner::Block(block) => Definition::Argument(block, data.index as usize),
            Owner::Nobody => panic!("a value that is used before its definition was inspected while parsing"),
        }
    }

    /// Its position among its op's results or its block's arguments.
    #[inline]
    pub fn index(self, ir: &Ir) -> usize {
        ir.value_data(self).index as usize
    }

    /// The op whose result it is.
    #[inline]
    pub fn op(self, ir: &Ir) -> Option<Op> {
        if let Owner::Op(op) = ir.value_data(self).owner { Some(op) } else { None }
    }

    /// The op whose result it is, if that is a `V`.
    #[inline]
    pub fn producer<V: OpView>(self, ir: &Ir) -> Option<V> {
        self.op(ir)?.cast(ir)
    }

    /// The block whose argument it is.
    #[inline]
    pub fn argument_of(self, ir: &Ir) -> Option<Block> {
        if let Owner::Block(block) = ir.value_data(self).owner { Some(block) } else { None }
    }

    /// The block in which it is defined.
    #[inline]
    pub fn block(self, ir: &Ir) -> Option<Block> {
        match ir.value_data(self).owner {
            Owner::Op(op) => op.block(ir),
            Owner::Block(block) => Some(block),
            Owner::Nobody => None,
        }
    }

    /// The region in which it is defined.
    #[inline]
    pub fn region(self, ir: &Ir) -> Option<Region> {
        self.block(ir)?.region(ir)
    }

    /// Where it comes from.
    pub fn location(self, ir: &Ir) -> Location {
        let data = ir.value_data(self);
        match data.owner {
            Owner::Op(op) => op.location(ir),
            Owner::Block(block) => ir.block_data(block).argument_locations[data.index as usize],
            Owner::Nobody => Location::UNKNOWN,
        }
    }

    /// The attribute that it equals, if a constant op defines it.
    #[inline]
    pub fn constant(self, ir: &Ir) -> Option<Attr> {
        let data = ir.op_data(self.op(ir)?);
        // A loaded dialect may let a constant convert its attribute; folds of builtin types must not take that as its value.
        let fits = |ty| ty == self.ty(ir) || self.ty(ir).is_dialect_type();
        data.property.filter(|attr| data.name.def().has(Traits::CONSTANT) && attr.ty().is_none_or(fits))
    }

    /// Its value, if it is a scalar integer constant that fits.
    #[inline]
    pub fn constant_int(self, ir: &Ir) -> Option<i64> {
        self.constant(ir)?.as_i64()
    }
}
