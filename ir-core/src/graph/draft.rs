//! What the typed builders of [`ops!`](crate::ops) share. They only give its methods names and numbers.

use smallvec::SmallVec;

use super::{Block, OpState, Region, Value};
use crate::{Arity, Attr, Location, OpName, Type};

/// What a builder takes for a property: whatever turns into an [`Attr`], or an `Option<Attr>`.
pub trait PropertyValue {
    /// The value, or `None` to leave the property out.
    fn into_property(self) -> Option<Attr>;
}

impl<T: Into<Attr>> PropertyValue for T {
    #[inline]
    fn into_property(self) -> Option<Attr> {
        Some(self.into())
    }
}

impl PropertyValue for Option<Attr> {
    #[inline]
    fn into_property(self) -> Option<Attr> {
        self
    }
}

/// An op whose results and regions may be given in any order.
pub struct Draft {
    state: OpState,
    /// The group of each result, and of each region.
    result_groups: SmallVec<[u16; 8]>,
    region_groups: SmallVec<[u16; 8]>,
}

/// Makes `new` the members of `group` among `items`.
fn set_group<T: Copy>(items: &mut SmallVec<[T; 4]>, groups: &mut SmallVec<[u16; 8]>, group: usize, new: &[T]) {
    let group = group as u16;
    let start = groups.partition_point(|&other| other < group);
    let end = groups.partition_point(|&other| other <= group);
    if start < end {
        items.drain(start..end);
        groups.drain(start..end);
    }
    items.insert_from_slice(start, new);
    groups.insert_many(start, std::iter::repeat_n(group, new.len()));
}

#[allow(missing_docs, reason = "only the macro calls these")]
impl Draft {
    /// `operands` and `successors` have an entry for each group.
    pub fn new(name: OpName, operands: &[&[Value]], successors: &[&[Block]]) -> Self {
        let mut state = OpState::new(name, Location::UNKNOWN);
        for group in operands {
            state.add_operands(group);
        }
        for group in successors {
            state.successors.extend_from_slice(group);
        }
        Self { state, result_groups: SmallVec::new(), region_groups: SmallVec::new() }
    }

    pub fn set_results(&mut self, group: usize, types: &[Type]) {
        set_group(&mut self.state.result_types, &mut self.result_groups, group, types);
    }

    pub fn set_regions(&mut self, group: usize, regions: &[Region]) {
        set_group(&mut self.state.regions, &mut self.region_groups, group, regions);
    }

    #[inline]
    pub fn set_property(&mut self, index: usize, value: Option<Attr>) {
        self.state.set_property_at(index, value);
    }

    pub fn finish(self, location: Location) -> OpState {
        let Self { mut state, result_groups, region_groups } = self;
        let def = state.name.def();
        state.location = location;
        // Left out altogether, results are inferred. Left out at the end, regions are made empty.
        let results = def.results().iter().map(|spec| (spec.name(), spec.arity()));
        if !result_groups.is_empty() {
            check_given(state.name, results, &result_groups);
        }
        if let Some(&last) = region_groups.last() {
            let earlier = def.regions()[..last.into()].iter().map(|spec| (spec.name(), spec.arity()));
            check_given(state.name, earlier, &region_groups);
        }
        if let Some(index) = def.result_segments().filter(|_| !result_groups.is_empty()) {
            let size = |group| result_groups.iter().filter(|&&other| usize::from(other) == group).count() as i64;
            let sizes: Vec<i64> = (0..def.results().len()).map(size).collect();
            state.set_property_at(index, Some(Attr::int_array(Type::I32, &sizes)));
        }
        state
    }
}

/// A gap would let later parts slip into the wrong group.
fn check_given(op: OpName, parts: impl Iterator<Item = (&'static str, Arity)>, given: &[u16]) {
    for (group, (name, arity)) in parts.enumerate() {
        assert!(
            arity != Arity::One || given.contains(&(group as u16)),
            "a new `{op}` was given other parts of that kind, so it needs its `{name}` too"
        );
    }
}
