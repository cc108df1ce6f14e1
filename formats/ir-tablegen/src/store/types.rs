//! Types, and how they relate.

use ir_core::MAX_NESTING;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{RecordId, Store};
use crate::limits::{Limit, MAX_BITS};

/// An interned type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ty(u32);

type Classes = SmallVec<[RecordId; 4]>;

/// What a type is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    /// The type of `?`, which no declaration can name.
    Unset,
    Bit,
    Int,
    String,
    Dag,
    Bits(u32),
    List(Ty),
    /// A record that derives from all of these classes, which are sorted by name.
    Record(Classes),
}

impl Ty {
    pub const UNSET: Ty = Ty(0);
    pub const BIT: Ty = Ty(1);
    pub const INT: Ty = Ty(2);
    pub const STRING: Ty = Ty(3);
    pub const DAG: Ty = Ty(4);
    pub const ANY_RECORD: Ty = Ty(5);
    pub const INT_LIST: Ty = Ty(6);
}

pub(super) struct Table {
    /// Each type, with how many lists it nests.
    shapes: Vec<(Shape, usize)>,
    index: FxHashMap<Shape, Ty>,
}

impl Table {
    pub fn new() -> Self {
        let mut table = Self { shapes: Vec::new(), index: FxHashMap::default() };
        // In the order of `Ty`'s constants.
        let any_record = Shape::Record(Classes::new());
        for shape in [Shape::Unset, Shape::Bit, Shape::Int, Shape::String, Shape::Dag, any_record, Shape::List(Ty::INT)]
        {
            table.intern(shape);
        }
        table
    }

    fn intern(&mut self, shape: Shape) -> Ty {
        *self.index.entry(shape).or_insert_with_key(|shape| {
            let depth = if let Shape::List(element) = shape { self.shapes[element.0 as usize].1 + 1 } else { 0 };
            self.shapes.push((shape.clone(), depth));
            Ty(self.shapes.len() as u32 - 1)
        })
    }
}

/// Making types and taking them apart.
impl Store {
    #[inline]
    pub fn shape(&self, ty: Ty) -> &Shape {
        &self.types.shapes[ty.0 as usize].0
    }

    pub fn bits_type(&mut self, width: usize) -> Ty {
        self.budget.require(width <= MAX_BITS, Limit::Bits);
        self.types.intern(Shape::Bits(width as u32))
    }

    pub fn list_type(&mut self, element: Ty) -> Ty {
        self.budget.require(self.types.shapes[element.0 as usize].1 < MAX_NESTING, Limit::Nesting);
        self.types.intern(Shape::List(element))
    }

    pub fn record_type(&mut self, classes: &[RecordId]) -> Ty {
        let mut classes = Classes::from_slice(classes);
        classes.sort_by_key(|&class| self.record_name(class));
        classes.dedup();
        self.types.intern(Shape::Record(classes))
    }

    pub fn element_type(&self, ty: Ty) -> Option<Ty> {
        if let Shape::List(element) = self.shape(ty) { Some(*element) } else { None }
    }

    pub fn width(&self, ty: Ty) -> Option<usize> {
        if let Shape::Bits(width) = self.shape(ty) { Some(*width as usize) } else { None }
    }

    pub fn classes_of(&self, ty: Ty) -> Option<&[RecordId]> {
        if let Shape::Record(classes) = self.shape(ty) { Some(classes) } else { None }
    }
}

/// Relations between types.
impl Store {
    /// Whether every `ty` is a `target` as it stands.
    #[inline]
    pub fn is_subtype(&self, ty: Ty, target: Ty) -> bool {
        ty == target
            || match (self.shape(ty), self.shape(target)) {
                (Shape::List(element), Shape::List(wanted)) => self.is_subtype(*element, *wanted),
                (Shape::Record(classes), Shape::Record(wanted)) => {
                    wanted.iter().all(|&class| self.any_is_or_derives(classes, class))
                }
                _ => false,
            }
    }

    /// Whether some values of `ty` can be turned into a `target`.
    pub fn is_convertible(&self, ty: Ty, target: Ty) -> bool {
        match (self.shape(ty), self.shape(target)) {
            (Shape::Bit, Shape::Int | Shape::Bits(1))
            | (Shape::Int, Shape::Bit | Shape::Bits(_))
            | (Shape::Bits(_), Shape::Int)
            | (Shape::Bits(1), Shape::Bit) => true,
            (Shape::List(element), Shape::List(wanted)) => self.is_convertible(*element, *wanted),
            _ => self.is_subtype(ty, target),
        }
    }

    /// The type that values of both types can be given.
    pub fn common_type(&mut self, first: Ty, second: Ty) -> Option<Ty> {
        if first == second {
            return Some(first);
        }
        if let (Some(classes), Some(others)) = (self.classes_of(first), self.classes_of(second)) {
            let mut pending = Classes::from_slice(classes);
            let mut shared = Classes::new();
            while let Some(class) = pending.pop() {
                if self.any_is_or_derives(others, class) {
                    shared.push(class);
                } else {
                    pending.extend_from_slice(&self[class].parents);
                }
            }
            return Some(self.record_type(&shared));
        }
        if self.is_convertible(first, second) {
            return Some(second);
        }
        if self.is_convertible(second, first) {
            return Some(first);
        }
        let element = self.common_type(self.element_type(first)?, self.element_type(second)?)?;
        Some(self.list_type(element))
    }
}
