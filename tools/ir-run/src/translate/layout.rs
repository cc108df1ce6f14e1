//! How LLVM's types lie in memory, and into which machine values they are split.
//!
//! A value is a list of *pieces*: one for each number in it, or one for each 64 bits of a wide one. The unused high bits of a
//! piece are 0. A float that the processor lacks is held as its bits.

use std::rc::Rc;

use cranelift_codegen::ir::{self as clif, types};
use ir_opt::ir::{FloatFormat, Type};
use ir_opt::llvm::types::{address_space, as_array, as_struct};
use rustc_hash::FxHashMap;

use crate::data::number_size;

/// The most pieces that one value may have.
pub(super) const MOST_PIECES: u64 = 16_384;

/// The type of a number. A pointer is an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Integer(u32),
    Float(FloatFormat),
}

impl Scalar {
    pub const WORD: Self = Self::Integer(64);
    pub const F32: Self = Self::Float(FloatFormat::F32);
    pub const F64: Self = Self::Float(FloatFormat::F64);

    /// That of `ty`, or of its lanes.
    pub fn of(ty: Type) -> Option<Self> {
        let ty = if ty.is_vector() { ty.element()? } else { ty };
        match ty.float_format() {
            Some(format) => Some(Self::Float(format)),
            None if ty.is_integer() => ty.width().filter(|&width| width > 0).map(Self::Integer),
            None => address_space(ty).map(|_| Self::WORD),
        }
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Integer(width) => width,
            Self::Float(format) => format.width(),
        }
    }

    pub fn format(self) -> Option<FloatFormat> {
        if let Self::Float(format) = self { Some(format) } else { None }
    }

    pub fn piece_count(self) -> usize {
        self.width().div_ceil(64) as usize
    }

    pub fn piece_type(self) -> clif::Type {
        match (self, self.width()) {
            (Self::F32, _) => types::F32,
            (Self::F64, _) => types::F64,
            (_, ..=8) => types::I8,
            (_, ..=16) => types::I16,
            (_, ..=32) => types::I32,
            _ => types::I64,
        }
    }

    /// How many bits each of its pieces holds.
    pub fn piece_widths(self) -> impl Iterator<Item = u32> + Clone {
        (0..self.width()).step_by(64).map(move |start| (self.width() - start).min(64))
    }
}

/// Numbers in memory whose bits follow each other: one, or the lanes of a vector that are no whole bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub offset: u64,
    pub scalar: Scalar,
    pub count: usize,
}

#[derive(Debug)]
pub(crate) struct Layout {
    /// With the padding up to the next one in an array. It saturates, as `pieces` does.
    pub size: u64,
    pub alignment: u64,
    pub pieces: u64,
    /// For each member of a struct: its type, its offset, and the number of its first piece.
    pub members: Vec<(Type, u64, u64)>,
}

#[derive(Default)]
pub(crate) struct Layouts {
    layouts: FxHashMap<Type, Rc<Layout>>,
    fields: FxHashMap<Type, Rc<[Field]>>,
}

/// A scalable vector has its least length: `vscale` is 1.
pub(super) fn lanes_of(ty: Type) -> usize {
    ty.shape().filter(|_| ty.is_vector()).map_or(1, |shape| shape.iter().product::<i64>() as usize)
}

fn aligned(offset: u64, alignment: u64) -> u64 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
}

impl Layouts {
    /// `None` for a type that has no size.
    pub fn of(&mut self, ty: Type) -> Option<Rc<Layout>> {
        if let Some(layout) = self.layouts.get(&ty) {
            return Some(Rc::clone(layout));
        }
        let layout = Rc::new(self.compute(ty)?);
        self.layouts.insert(ty, Rc::clone(&layout));
        Some(layout)
    }

    fn compute(&mut self, ty: Type) -> Option<Layout> {
        if let Some(scalar) = Scalar::of(ty) {
            let lanes = lanes_of(ty) as u64;
            let size = match ty.is_vector() {
                true => lanes.checked_mul(scalar.width().into())?.div_ceil(8).checked_next_power_of_two()?,
                false => number_size(scalar.width()) as u64,
            };
            let alignment = if ty.is_vector() { size } else { size.min(16) };
            return Some(Layout {
                size,
                alignment,
                pieces: lanes.saturating_mul(scalar.piece_count() as u64),
                members: Vec::new(),
            });
        }
        if let Some((element, length)) = as_array(ty) {
            let Layout { size, alignment, pieces, .. } = *self.of(element)?;
            return Some(Layout {
                size: size.saturating_mul(length),
                alignment,
                pieces: pieces.saturating_mul(length),
                members: Vec::new(),
            });
        }
        let parts = as_struct(ty).filter(|parts| !parts.is_opaque)?;
        let mut whole = Layout { size: 0, alignment: 1, pieces: 0, members: Vec::new() };
        for member in parts.members {
            let layout = self.of(member)?;
            let alignment = if parts.is_packed { 1 } else { layout.alignment };
            let offset = aligned(whole.size, alignment);
            whole.members.push((member, offset, whole.pieces));
            whole.size = offset.saturating_add(layout.size);
            whole.alignment = whole.alignment.max(alignment);
            whole.pieces = whole.pieces.saturating_add(layout.pieces);
        }
        whole.size = aligned(whole.size, whole.alignment);
        Some(whole)
    }

    /// All numbers in `ty`, in order. `None` if it has no size, or too many pieces.
    pub fn fields(&mut self, ty: Type) -> Option<Rc<[Field]>> {
        if let Some(fields) = self.fields.get(&ty) {
            return Some(Rc::clone(fields));
        }
        let layout = self.of(ty).filter(|layout| layout.pieces <= MOST_PIECES)?;
        let mut fields = Vec::new();
        let mut add = |inner: &[Field], start: u64| {
            fields.extend(inner.iter().map(|&field| Field { offset: field.offset + start, ..field }))
        };
        if let Some(scalar) = Scalar::of(ty) {
            let lanes = lanes_of(ty);
            let (count, repeats) = if scalar.width() % 8 == 0 { (1, lanes) } else { (lanes, 1) };
            for lane in 0..repeats as u64 {
                add(&[Field { offset: 0, scalar, count }], lane * u64::from(scalar.width() / 8));
            }
        } else if let Some((element, length)) = as_array(ty).filter(|_| layout.pieces > 0) {
            let inner = self.fields(element)?;
            for index in 0..length {
                add(&inner, index * (layout.size / length));
            }
        }
        for &(member, offset, _) in &layout.members {
            add(&self.fields(member)?, offset);
        }
        let fields: Rc<[Field]> = fields.into();
        self.fields.insert(ty, Rc::clone(&fields));
        Some(fields)
    }
}
