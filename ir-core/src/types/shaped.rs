//! Making and reading vectors, tensors and memrefs.

use smallvec::{SmallVec, smallvec};

use crate::{Attr, Type, TypeKind};

/// An extent, stride or offset that is known only at run time, written `?`.
pub const DYNAMIC: i64 = i64::MIN;

/// Whether two shapes have one rank and agree wherever both are static.
pub fn compatible_shapes(left: &[i64], right: &[i64]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC)
}

impl Type {
    /// A vector with no scalable extent.
    pub fn vector(shape: &[i64], element: Type) -> Type {
        let scalable: SmallVec<[bool; 8]> = smallvec![false; shape.len()];
        Type::new(TypeKind::Vector { shape, scalable: &scalable, element })
    }

    /// A ranked tensor with no encoding.
    pub fn tensor(shape: &[i64], element: Type) -> Type {
        Type::new(TypeKind::Tensor { shape: Some(shape), element, encoding: None })
    }

    /// A ranked memref with the identity layout, in the default memory space.
    pub fn memref(shape: &[i64], element: Type) -> Type {
        Type::new(TypeKind::MemRef { shape: Some(shape), element, layout: None, space: None })
    }

    /// Whether this is a vector.
    #[inline]
    pub fn is_vector(self) -> bool {
        matches!(self.kind(), TypeKind::Vector { .. })
    }

    /// Whether this is a tensor, ranked or not.
    #[inline]
    pub fn is_tensor(self) -> bool {
        matches!(self.kind(), TypeKind::Tensor { .. })
    }

    /// Whether this is a memref, ranked or not.
    #[inline]
    pub fn is_memref(self) -> bool {
        matches!(self.kind(), TypeKind::MemRef { .. })
    }

    /// Whether this is a vector, a tensor or a memref.
    #[inline]
    pub fn is_shaped(self) -> bool {
        self.element().is_some()
    }

    /// A shaped type's element type.
    #[inline]
    pub fn element(self) -> Option<Type> {
        match *self.kind() {
            TypeKind::Vector { element, .. } | TypeKind::Tensor { element, .. } | TypeKind::MemRef { element, .. } => {
                Some(element)
            }
            _ => None,
        }
    }

    /// A shaped type's element type, or else the type itself.
    #[inline]
    pub fn element_or_self(self) -> Type {
        self.element().unwrap_or(self)
    }

    /// A ranked type's extents.
    #[inline]
    pub fn shape(self) -> Option<&'static [i64]> {
        match *self.kind() {
            TypeKind::Vector { shape, .. } => Some(shape),
            TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => shape,
            _ => None,
        }
    }

    /// A ranked type's number of extents.
    pub fn rank(self) -> Option<usize> {
        self.shape().map(<[i64]>::len)
    }

    /// Whether this type is ranked and has no dynamic extent.
    pub fn has_static_shape(self) -> bool {
        self.shape().is_some_and(|shape| !shape.contains(&DYNAMIC))
    }

    /// The product of the extents, if they are static and it fits.
    pub fn element_count(self) -> Option<i64> {
        let shape = self.shape().filter(|shape| !shape.contains(&DYNAMIC))?;
        if shape.contains(&0) {
            Some(0)
        } else {
            shape.iter().try_fold(1i64, |count, &extent| count.checked_mul(extent))
        }
    }

    /// Which of a vector's extents are scalable; empty for any other type.
    pub fn scalable_dims(self) -> &'static [bool] {
        match *self.kind() {
            TypeKind::Vector { scalable, .. } => scalable,
            _ => &[],
        }
    }

    /// Whether this is a vector with a scalable extent.
    pub fn is_scalable(self) -> bool {
        self.scalable_dims().contains(&true)
    }

    /// A tensor's encoding.
    pub fn encoding(self) -> Option<Attr> {
        match *self.kind() {
            TypeKind::Tensor { encoding, .. } => encoding,
            _ => None,
        }
    }

    /// A memref's layout, unless it is the identity.
    pub fn layout(self) -> Option<Attr> {
        match *self.kind() {
            TypeKind::MemRef { layout, .. } => layout,
            _ => None,
        }
    }

    /// A memref's memory space, unless it is the default.
    pub fn memory_space(self) -> Option<Attr> {
        match *self.kind() {
            TypeKind::MemRef { space, .. } => space,
            _ => None,
        }
    }

    /// The same container around another element type. For a type that is not shaped, `new` itself.
    pub fn with_element(self, new: Type) -> Type {
        let mut kind = *self.kind();
        match &mut kind {
            TypeKind::Vector { element, .. } | TypeKind::Tensor { element, .. } | TypeKind::MemRef { element, .. } => {
                *element = new;
                Type::new(kind)
            }
            _ => new,
        }
    }

    /// The same container with other extents. A vector keeps its scalable flags if the rank stays.
    ///
    /// # Panics
    /// If the type is not shaped.
    pub fn with_shape(self, new: &[i64]) -> Type {
        let mut kind: TypeKind<'_> = *self.kind();
        match &mut kind {
            TypeKind::Vector { shape, .. } if shape.len() == new.len() => *shape = new,
            TypeKind::Vector { element, .. } => return Type::vector(new, *element),
            TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => *shape = Some(new),
            _ => panic!("`{self}` has no shape to replace"),
        }
        Type::new(kind)
    }

    /// Whether neither type is shaped, or both are and could have one shape at run time.
    pub fn has_compatible_shape(self, other: Type) -> bool {
        match (self.shape(), other.shape()) {
            (Some(left), Some(right)) => compatible_shapes(left, right),
            _ => self.is_shaped() == other.is_shaped(),
        }
    }
}
