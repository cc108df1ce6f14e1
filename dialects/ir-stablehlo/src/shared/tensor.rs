//! Tensor types as the specification sees them: extents that may be dynamic or bounded, and elements.
//!
//! An element type of a foreign dialect, such as a quantized one, is taken to fit anything.

use std::fmt;

use ir_core::{Attr, DYNAMIC, Diagnostic, Signedness, Type, TypeKind, bail};
use smallvec::SmallVec;

use crate::stablehlo::attrs::BOUNDS;

/// The size of one dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    Static(i64),
    /// Dynamic, but at most this.
    Bounded(i64),
    Dynamic,
}

pub(crate) type Extents = SmallVec<[Extent; 6]>;

impl Extent {
    /// The size, if it is static.
    pub fn size(self) -> Option<i64> {
        match self {
            Extent::Static(size) => Some(size),
            _ => None,
        }
    }

    /// The most that it can be, if that is known.
    pub fn limit(self) -> Option<i64> {
        match self {
            Extent::Static(limit) | Extent::Bounded(limit) => Some(limit),
            Extent::Dynamic => None,
        }
    }

    /// What is known of a size that is both, or `None` if there is no such size.
    pub fn meet(self, other: Extent) -> Option<Extent> {
        match (self, other) {
            (known, Extent::Dynamic) | (Extent::Dynamic, known) => Some(known),
            (Extent::Static(left), Extent::Static(right)) => (left == right).then_some(self),
            (Extent::Bounded(left), Extent::Bounded(right)) => Some(Extent::Bounded(left.min(right))),
            (Extent::Static(size), Extent::Bounded(bound)) | (Extent::Bounded(bound), Extent::Static(size)) => {
                (size <= bound).then_some(Extent::Static(size))
            }
        }
    }

    /// What is known of a size that is either.
    pub fn join(self, other: Extent) -> Extent {
        match (self.limit(), other.limit()) {
            _ if self == other => self,
            (Some(left), Some(right)) => Extent::Bounded(left.max(right)),
            _ => Extent::Dynamic,
        }
    }

    /// Whether the two can be equal when the program runs.
    pub fn fits(self, other: Extent) -> bool {
        self.meet(other).is_some()
    }

    /// Applies `function`, which must not fall as its argument grows, to the size or the bound.
    pub fn map(self, function: impl FnOnce(i128) -> i128) -> Result<Extent, Diagnostic> {
        let Some(limit) = self.limit() else { return Ok(self) };
        let new = function(limit.into());
        let Ok(new @ 0..) = i64::try_from(new) else { bail!("would give an extent of {new}") };
        Ok(if self.size().is_some() { Extent::Static(new) } else { Extent::Bounded(new) })
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Extent::Static(size) => write!(formatter, "{size}"),
            Extent::Bounded(bound) => write!(formatter, "at most {bound}"),
            Extent::Dynamic => formatter.write_str("?"),
        }
    }
}

/// A ranked tensor type, and what messages call the value that has it.
#[derive(Clone, Copy)]
pub(crate) struct Tensor {
    pub role: &'static str,
    pub ty: Type,
    pub shape: &'static [i64],
    pub element: Type,
    pub bounds: &'static [i64],
}

impl Tensor {
    pub fn of(role: &'static str, ty: Type) -> Result<Tensor, Diagnostic> {
        let TypeKind::Tensor { shape: Some(shape), element, encoding } = *ty.kind() else {
            bail!("needs a ranked tensor as {role}, but has `{ty}`");
        };
        let bounds = encoding.and_then(|encoding| BOUNDS.parameters_of(encoding)?.first()?.as_int_array());
        Ok(Tensor { role, ty, shape, element, bounds: bounds.unwrap_or_default() })
    }

    pub fn rank(self) -> usize {
        self.shape.len()
    }

    pub fn extent(self, dim: usize) -> Extent {
        match (self.shape[dim], self.bounds.get(dim)) {
            (DYNAMIC, None | Some(&DYNAMIC)) => Extent::Dynamic,
            (DYNAMIC, Some(&bound)) => Extent::Bounded(bound),
            (size, _) => Extent::Static(size),
        }
    }

    pub fn extents(self) -> Extents {
        (0..self.rank()).map(|dim| self.extent(dim)).collect()
    }

    /// The position that `dim` names. `what` is the property that holds it.
    pub fn dim(self, what: &str, dim: i64) -> Result<usize, Diagnostic> {
        match usize::try_from(dim) {
            Ok(position) if position < self.rank() => Ok(position),
            _ => bail!("has {dim} in `{what}`, but {} has rank {}", self.role, self.rank()),
        }
    }

    /// What is known of its dimension `dim`, which must equal `other_dim` of `other`.
    pub fn same_extent(self, dim: usize, other: Tensor, other_dim: usize) -> Result<Extent, Diagnostic> {
        let own = self.extent(dim);
        let others = other.extent(other_dim);
        own.meet(others).ok_or_else(|| {
            Diagnostic::error(format!(
                "needs equal extents, but dimension {dim} of {} is {own} and dimension {other_dim} of {} is {others}",
                self.role, other.role
            ))
        })
    }

    pub fn same_rank(self, other: Tensor) -> Result<(), Diagnostic> {
        if self.rank() != other.rank() {
            let (role, rank) = (self.role, self.rank());
            bail!("needs equal ranks, but {role} has rank {rank} and {} has rank {}", other.role, other.rank());
        }
        Ok(())
    }

    /// What is known of its shape, which must equal that of `other`.
    pub fn same_shape(self, other: Tensor) -> Result<Extents, Diagnostic> {
        self.same_rank(other)?;
        (0..self.rank()).map(|dim| self.same_extent(dim, other, dim)).collect()
    }

    pub fn same_element(self, other: Tensor) -> Result<(), Diagnostic> {
        if !elements_fit(self.element, other.element) {
            let (role, element) = (self.role, self.element);
            bail!("needs one element type, but {role} has `{element}` and {} has `{}`", other.role, other.element);
        }
        Ok(())
    }

    /// The most that is known of its type, which must equal that of `other`.
    pub fn same_type(self, other: Tensor) -> Result<Type, Diagnostic> {
        if self.ty == other.ty {
            return Ok(self.ty);
        }
        self.same_element(other)?;
        Ok(tensor_of(&self.same_shape(other)?, self.element))
    }
}

/// The tensor type with these extents.
pub(crate) fn tensor_of(extents: &[Extent], element: Type) -> Type {
    let bound_of = |extent: &Extent| if let Extent::Bounded(bound) = *extent { bound } else { DYNAMIC };
    let shape: SmallVec<[i64; 6]> = extents.iter().map(|extent| extent.size().unwrap_or(DYNAMIC)).collect();
    let encoding = extents.iter().any(|extent| bound_of(extent) != DYNAMIC).then(|| {
        let bounds: Vec<i64> = extents.iter().map(bound_of).collect();
        BOUNDS.attr(&[Attr::i64_array(&bounds)])
    });
    Type::new(TypeKind::Tensor { shape: Some(&shape), element, encoding })
}

pub(crate) fn scalar_of(element: Type) -> Type {
    Type::tensor(&[], element)
}

pub(crate) fn tuple_members(ty: Type) -> Option<&'static [Type]> {
    match *ty.kind() {
        TypeKind::Tuple(members) => Some(members),
        _ => None,
    }
}

pub(crate) fn is_unsigned(element: Type) -> bool {
    element.signedness() == Some(Signedness::Unsigned)
}

/// Whether it is a type of another dialect, of which nothing is known here.
pub(crate) fn is_foreign(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Dialect { def, .. } => !def.name().starts_with("stablehlo."),
        kind => matches!(kind, TypeKind::Opaque(_)),
    }
}

/// The size of an element, with both parts of a complex one.
pub(crate) fn bit_width(element: Type) -> Option<u32> {
    match element.complex_part() {
        Some(part) => Some(2 * part.width()?),
        None => element.width(),
    }
}

pub(crate) fn elements_fit(left: Type, right: Type) -> bool {
    left == right || is_foreign(left) || is_foreign(right)
}

/// Whether two tensors can have one shape when the program runs.
pub(crate) fn shapes_fit(left: Type, right: Type) -> bool {
    match (Tensor::of("", left), Tensor::of("", right)) {
        (Ok(left), Ok(right)) => {
            left.rank() == right.rank() && (0..left.rank()).all(|dim| left.extent(dim).fits(right.extent(dim)))
        }
        _ => left.is_tensor() && right.is_tensor(),
    }
}

/// Whether the two can be one type when the program runs. Encodings other than bounds do not count.
pub(crate) fn types_fit(left: Type, right: Type) -> bool {
    if left == right {
        return true;
    }
    match (tuple_members(left), tuple_members(right)) {
        (Some(left), Some(right)) => lists_fit(left, right),
        _ => shapes_fit(left, right) && elements_fit(left.element_or_self(), right.element_or_self()),
    }
}

pub(crate) fn lists_fit(left: &[Type], right: &[Type]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(&left, &right)| types_fit(left, right))
}
