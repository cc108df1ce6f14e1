//! The descriptor of a ranked memref, and the addresses of its elements.

use ir_core::{DYNAMIC, Type, Value};
use ir_dialects::shapes::{Strided, has_identity_layout};
use smallvec::SmallVec;

use crate::lower::body::Lowerer;
use crate::lower::build::Bounds;

/// The pointer to free, the pointer to the data, the offset, the sizes and the strides.
pub(in crate::lower) struct Descriptor(SmallVec<[Value; 12]>);

const FIRST_SIZE: usize = 3;

impl Descriptor {
    pub fn parts(pointers: [Value; 2], offset: Value, sizes: &[Value], strides: &[Value]) -> Vec<Value> {
        [&pointers[..], &[offset], sizes, strides].concat()
    }

    fn rank(&self) -> usize {
        (self.0.len() - FIRST_SIZE) / 2
    }

    pub fn aligned(&self) -> Value {
        self.0[1]
    }

    pub fn offset(&self) -> Value {
        self.0[2]
    }

    pub fn sizes(&self) -> &[Value] {
        &self.0[FIRST_SIZE..][..self.rank()]
    }

    pub fn strides(&self) -> &[Value] {
        &self.0[FIRST_SIZE + self.rank()..]
    }
}

impl Lowerer<'_> {
    pub fn descriptor(&mut self, memref: Value) -> Descriptor {
        Descriptor(self.parts(memref).into())
    }

    /// If `ty` is a ranked memref, puts the numbers that it states in place of those in `parts`.
    pub fn sharpen(&mut self, ty: Type, parts: &mut [Value]) {
        let (Some(layout), Some(shape)) = (Strided::of(ty), ty.shape()) else { return };
        let numbers = [layout.offset].into_iter().chain(shape.iter().copied()).chain(layout.strides);
        for (part, number) in parts[FIRST_SIZE - 1..].iter_mut().zip(numbers) {
            if number != DYNAMIC {
                *part = self.index(number);
            }
        }
    }

    /// The strides of the identity layout.
    pub fn dense_strides(&mut self, sizes: &[Value]) -> Vec<Value> {
        let mut strides = vec![self.index(1); sizes.len()];
        for dim in (1..sizes.len()).rev() {
            strides[dim - 1] = self.mul(strides[dim], sizes[dim]);
        }
        strides
    }

    /// The extents of `ty`, where `dynamic` has those that are not static.
    pub fn sizes(&mut self, ty: Type, dynamic: &[Value]) -> Vec<Value> {
        let mut dynamic = dynamic.iter().copied();
        let size = |&extent: &i64| match extent {
            DYNAMIC => dynamic.next().expect("a verified op has each dynamic extent"),
            _ => self.index(extent),
        };
        ty.shape().unwrap_or_default().iter().map(size).collect()
    }

    /// The parts of a memref whose type says all but where it is.
    pub fn static_descriptor(&mut self, ty: Type, allocated: Value, aligned: Value) -> Vec<Value> {
        let sizes = self.sizes(ty, &[]);
        let strides = self.dense_strides(&sizes);
        let mut parts = Descriptor::parts([allocated, aligned], self.index(0), &sizes, &strides);
        self.sharpen(ty, &mut parts);
        parts
    }

    pub fn element_type(&mut self, memref: Value) -> Type {
        self.ty(memref.ty(self.ir).element_or_self())
    }

    /// The address of the first element. It is computed once, where the memref is defined.
    pub fn start(&mut self, memref: Value) -> Value {
        if let Some(&start) = self.starts.get(&memref) {
            return start;
        }
        let descriptor = self.descriptor(memref);
        let element = self.element_type(memref);
        let start = self.at_home(memref, |l| l.step(descriptor.aligned(), element, descriptor.offset()));
        self.starts.insert(memref, start);
        start
    }

    /// The address of an element. The terms are added from the first dimension on, so that those which an inner loop
    /// does not change form one sum, which can be moved out of it.
    pub fn address(&mut self, memref: Value, indices: &[Value], is_within: bool) -> Value {
        let start = self.start(memref);
        let descriptor = self.descriptor(memref);
        let is_forwards = |stride: &Value| stride.constant_int(self).is_some_and(|stride| stride >= 0);
        let bounds = match is_within {
            false => Bounds::Unknown,
            true if has_identity_layout(memref.ty(self)) || descriptor.strides().iter().all(is_forwards) => {
                Bounds::WithinForwards
            }
            true => Bounds::Within,
        };
        let mut distance = None;
        for (&index, &stride) in indices.iter().zip(descriptor.strides()) {
            let term = self.mul_within(index, stride, bounds);
            distance = Some(distance.map_or(term, |sum| self.add_within(sum, term, bounds)));
        }
        let element = self.element_type(memref);
        distance.map_or(start, |distance| self.step_within(start, element, distance, bounds))
    }

    /// An alignment that every scalar of the old type `ty`, or in it, has in memory.
    pub fn scalar_alignment(&mut self, ty: Type) -> i64 {
        let word = self.module.index_width / 8;
        let bytes = self.ty(ty.element_or_self()).width().map_or(word, |width| width.div_ceil(8).min(word));
        1 << bytes.max(1).trailing_zeros()
    }
}
