//! The declared parts of an op: groups of operands, results, regions and successors, and properties.

use std::ops::Range;

use crate::constraints::{AttrConstraint, TypeConstraint};
use crate::{Attr, Name};

/// How many values, regions or successors a group holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arity {
    /// Exactly one.
    One,
    /// None or one.
    Optional,
    /// Any number.
    Variadic,
}

/// A group of operands or results.
#[derive(Clone, Copy, Debug)]
pub struct ValueSpec {
    pub(super) name: &'static str,
    pub(super) arity: Arity,
    pub(super) constraint: TypeConstraint,
    pub(super) inner_sizes: Option<usize>,
}

impl ValueSpec {
    /// The name that formats and messages use.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// How many values it holds.
    #[inline]
    pub fn arity(&self) -> Arity {
        self.arity
    }

    /// What their types must be.
    #[inline]
    pub fn constraint(&self) -> &TypeConstraint {
        &self.constraint
    }

    /// For a list of lists: the number of the property that holds the length of each.
    #[inline]
    pub fn inner_sizes(&self) -> Option<usize> {
        self.inner_sizes
    }
}

/// A group of regions or successors. Only the last may be variadic.
#[derive(Clone, Debug)]
pub struct GroupSpec {
    pub(super) name: &'static str,
    pub(super) arity: Arity,
    pub(super) needs_one_block: bool,
}

impl GroupSpec {
    /// The name that formats and messages use.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// How many it holds.
    #[inline]
    pub fn arity(&self) -> Arity {
        self.arity
    }

    /// Whether each region must have exactly one block.
    pub fn needs_one_block(&self) -> bool {
        self.needs_one_block
    }
}

/// A property: an attribute that belongs to the op's meaning.
#[derive(Clone, Copy, Debug)]
pub struct PropertySpec {
    pub(super) name: &'static str,
    pub(super) key: Name,
    pub(super) is_optional: bool,
    pub(super) constraint: AttrConstraint,
    pub(super) default: Option<Attr>,
}

impl PropertySpec {
    /// Its name.
    #[inline]
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its name, interned.
    #[inline]
    pub fn key(&self) -> Name {
        self.key
    }

    /// Whether an op may lack it.
    #[inline]
    pub fn is_optional(&self) -> bool {
        self.is_optional
    }

    /// What its value must be.
    #[inline]
    pub fn constraint(&self) -> &AttrConstraint {
        &self.constraint
    }

    /// The value that custom syntax leaves out. A new op gets it unless the property is optional.
    #[inline]
    pub fn default(&self) -> Option<Attr> {
        self.default
    }
}

/// Where group number `group` lies among `total` values. It stays in bounds even for an op that
/// does not verify.
pub fn group_range(specs: &[ValueSpec], sizes: Option<Attr>, total: usize, group: usize) -> Range<usize> {
    let varying = |specs: &[ValueSpec]| specs.iter().filter(|spec| spec.arity != Arity::One).count();
    let (start, length) = if let Some(sizes) = sizes.and_then(Attr::as_int_array) {
        let size = |&size: &i64| usize::try_from(size).unwrap_or(0).min(total);
        (sizes.iter().take(group).map(size).sum(), sizes.get(group).map_or(0, size))
    } else {
        match varying(specs) {
            0 => (group, 1),
            count => {
                let each = total.saturating_sub(specs.len() - count) / count;
                let before = varying(&specs[..group]);
                (group - before + before * each, if specs[group].arity == Arity::One { 1 } else { each })
            }
        }
    };
    start.min(total)..(start + length).min(total)
}
