//! The types and attributes that an op has, and which of them differ in a pair.

use std::fmt;

use ir_core::{Attr, Ir, Item, Name, Op, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Classes;
use crate::sides::{Both, Side};

/// A place in an op. The arguments of all its blocks are counted together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Label {
    Property(Name),
    /// The `<...>` of an unregistered op, or the text of a carried one.
    Properties,
    Attribute(Name),
    Result(usize),
    Argument(usize),
    ArgumentLocation(usize),
    Location,
}

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Property(name) | Self::Attribute(name) => write!(formatter, "{}", name.text().escape_debug()),
            Self::Properties => write!(formatter, "properties"),
            Self::Result(index) => write!(formatter, "type of result #{index}"),
            Self::Argument(index) => write!(formatter, "type of argument #{index}"),
            Self::ArgumentLocation(index) => write!(formatter, "location of argument #{index}"),
            Self::Location => write!(formatter, "location"),
        }
    }
}

/// What each op of a pair has at one place.
pub(crate) type Difference = (Label, Both<Option<Item>>);

pub(super) type Parts = SmallVec<[(Label, Item); 4]>;

/// Its properties, attributes and result types. A property that has its default value is as good as none.
pub(super) fn own(ir: &Ir, op: Op) -> Parts {
    let mut parts = Parts::new();
    let def = op.def(ir);
    if def.is_registered() {
        for (index, spec) in def.properties().iter().enumerate() {
            if let Some(value) = op.property_at(ir, index).filter(|&value| Some(value) != spec.default()) {
                parts.push((Label::Property(spec.key()), value.into()));
            }
        }
    } else if let Some(properties) = op.property_at(ir, 0) {
        parts.push((Label::Properties, properties.into()));
    }
    parts.extend(op.attributes(ir).iter().map(|&(name, value)| (Label::Attribute(name), value.into())));
    for (index, result) in op.results(ir).iter().enumerate() {
        parts.push((Label::Result(index), result.ty(ir).into()));
    }
    parts
}

/// [`own`], and what the arguments of its blocks have.
pub(super) fn of(ir: &Ir, op: Op, with_locations: bool) -> Parts {
    let mut parts = own(ir, op);
    for (index, argument) in op.blocks(ir).flat_map(|block| block.arguments(ir)).enumerate() {
        parts.push((Label::Argument(index), argument.ty(ir).into()));
        if with_locations {
            parts.push((Label::ArgumentLocation(index), Attr::from(argument.location(ir)).into()));
        }
    }
    if with_locations {
        parts.push((Label::Location, Attr::from(op.location(ir)).into()));
    }
    parts
}

/// Every place that either op has.
pub(super) fn side_by_side(programs: Both<&Ir>, ops: Both<Op>, with_locations: bool) -> Vec<Difference> {
    let parts = Both::from_fn(|side| of(programs[side], ops[side], with_locations));
    let mut places: Vec<Difference> =
        parts.old.iter().map(|&(label, item)| (label, Both { old: Some(item), new: None })).collect();
    let mut positions = None::<FxHashMap<Label, usize>>;
    for (position, &(label, item)) in parts.new.iter().enumerate() {
        let found = if parts.old.get(position).is_some_and(|part| part.0 == label) {
            Some(position)
        } else {
            let all = || parts.old.iter().map(|part| part.0).zip(0..).collect();
            positions.get_or_insert_with(all).get(&label).copied()
        };
        match found {
            Some(position) => places[position].1.new = Some(item),
            None => places.push((label, Both { old: None, new: Some(item) })),
        }
    }
    places
}

pub(super) fn differences(
    programs: Both<&Ir>,
    ops: Both<Op>,
    with_locations: bool,
    classes: &mut Classes,
) -> Vec<Difference> {
    let mut places = side_by_side(programs, ops, with_locations);
    places.retain(|(_, items)| {
        let found = Both::from_fn(|side| items[side].map(|item| classes.of(side, item)));
        // A carried op states no types. They are known only through uses, which are compared themselves.
        let is_unknown = Side::BOTH.iter().any(|&side| items[side] == Some(Type::UNKNOWN.into()));
        !(found.are_equal() || is_unknown && items.transpose().is_some())
    });
    places.shrink_to_fit();
    places
}
