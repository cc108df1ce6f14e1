//! Memref layouts as strides and an offset.

use ir_core::{AffineExpr, AffineKind, AffineMap, AffineOp, Attr, AttrKind, DYNAMIC, Type, TypeKind};
use smallvec::smallvec;

use super::lists::Ints;
use super::mixed::count_dynamic;
use super::shapes::knows_as_much;

/// The product of two numbers that may be [`DYNAMIC`]. One that does not fit is dynamic too.
pub(crate) fn times(left: i64, right: i64) -> i64 {
    match (left, right) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => left.checked_mul(right).unwrap_or(DYNAMIC),
    }
}

/// The sum, likewise.
pub(crate) fn plus(left: i64, right: i64) -> i64 {
    if left == DYNAMIC || right == DYNAMIC { DYNAMIC } else { left.checked_add(right).unwrap_or(DYNAMIC) }
}

/// Where the elements of a memref lie, counted in elements. Any number may be [`DYNAMIC`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strided {
    /// The step in each dimension.
    pub strides: Ints,
    /// Where the first element is.
    pub offset: i64,
}

impl Strided {
    /// The layout of a ranked memref, if it can be put this way.
    pub fn of(ty: Type) -> Option<Strided> {
        let shape = ty.shape().filter(|_| ty.is_memref())?;
        match ty.layout().map(Attr::kind) {
            None => Some(Self::row_major(shape)),
            Some(&AttrKind::Strided { strides, offset }) => Some(Self { strides: strides.into(), offset }),
            Some(&AttrKind::AffineMap(map)) if map.is_identity() => Some(Self::row_major(shape)),
            Some(&AttrKind::AffineMap(map)) => Self::from_map(map),
            Some(_) => None,
        }
    }

    /// The identity layout. As in MLIR, the strides outside an empty dimension are unknown.
    pub(crate) fn row_major(shape: &[i64]) -> Strided {
        let mut strides: Ints = smallvec![1; shape.len()];
        for dim in (1..shape.len()).rev() {
            strides[dim - 1] = if shape[dim] > 0 { times(strides[dim], shape[dim]) } else { DYNAMIC };
        }
        Self { strides, offset: 0 }
    }

    pub(crate) fn from_map(map: AffineMap) -> Option<Strided> {
        let &[sum] = map.results() else { return None };
        let simplify = |expr: AffineExpr| expr.simplify(map.num_dims(), map.num_symbols());
        // The last term is the offset.
        let mut terms = vec![AffineExpr::constant(0); map.num_dims() as usize + 1];
        collect_terms(simplify(sum), 1.into(), &mut terms)?;
        let mut strides: Ints = terms.iter().map(|&term| simplify(term).as_constant().unwrap_or(DYNAMIC)).collect();
        let offset = strides.pop()?;
        Some(Self { strides, offset })
    }

    /// Whether each number that is static in `other` is static here too.
    pub(crate) fn knows_as_much(&self, other: &Strided) -> bool {
        knows_as_much(&self.strides, &other.strides) && knows_as_much(&[self.offset], &[other.offset])
    }

    /// How many of its numbers are dynamic.
    pub(crate) fn count_dynamic(&self) -> usize {
        count_dynamic(&self.strides) + usize::from(self.offset == DYNAMIC)
    }

    /// `strided<[...], offset: ...>`
    pub fn attr(&self) -> Attr {
        Attr::new(AttrKind::Strided { strides: &self.strides, offset: self.offset })
    }

    /// A memref with this layout and `shape`, and the element type and memory space of `like`.
    pub fn memref(&self, shape: &[i64], like: Type) -> Type {
        memref_like(like, shape, Some(self.attr()))
    }
}

/// Adds `expr * factor` to the factor of each dimension, and the rest to the last term.
fn collect_terms(expr: AffineExpr, factor: AffineExpr, terms: &mut [AffineExpr]) -> Option<()> {
    let (position, term) = match expr.kind() {
        AffineKind::Dim(position) => (position as usize, factor),
        AffineKind::Binary(AffineOp::Add, left, right) => {
            return collect_terms(left, factor, terms).and_then(|()| collect_terms(right, factor, terms));
        }
        AffineKind::Binary(AffineOp::Mul, left, right) => {
            let (inner, scale) = if left.is_symbolic_or_constant() { (right, left) } else { (left, right) };
            return collect_terms(inner, factor * scale, terms);
        }
        AffineKind::Binary(..) => return None,
        _ => (terms.len() - 1, expr * factor),
    };
    *terms.get_mut(position)? = *terms.get(position)? + term;
    Some(())
}

/// A ranked memref with the element type and memory space of `like`.
pub(crate) fn memref_like(like: Type, shape: &[i64], layout: Option<Attr>) -> Type {
    let element = like.element_or_self();
    let space = like.memory_space();
    Type::new(TypeKind::MemRef { shape: Some(shape), element, layout, space })
}

/// Whether a type has no layout, or one that MLIR takes for the identity.
pub fn has_identity_layout(ty: Type) -> bool {
    match ty.layout().map(Attr::kind) {
        Some(AttrKind::AffineMap(map)) => map.is_identity(),
        layout => matches!(layout, None | Some(AttrKind::Strided { strides: [1], offset: 0 })),
    }
}

/// Whether a memref is strided, and its last stride, if it has any, is 1.
pub(crate) fn has_unit_last_stride(ty: Type) -> bool {
    Strided::of(ty).is_some_and(|layout| layout.strides.last().is_none_or(|&stride| stride == 1))
}

/// How many symbols the layout of a memref has, which is how many operands an allocation passes to it.
pub(crate) fn layout_symbols(ty: Type) -> usize {
    match ty.layout().map(Attr::kind) {
        Some(AttrKind::AffineMap(map)) if !map.is_identity() => map.num_symbols() as usize,
        Some(&AttrKind::Strided { strides, offset }) => Strided { strides: strides.into(), offset }.count_dynamic(),
        _ => 0,
    }
}
