//! Short ways to make and read the common attributes.

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::{
    AffineMap, ApFloat, ApInt, Attr, AttrKind, Dense, DenseArray, EnumDef, IntegerSet, Location, Name, Payload, Shared,
    Signedness, Type,
};

/// Making attributes.
impl Attr {
    /// An integer of type `ty`, cut to its width.
    ///
    /// # Panics
    /// If `ty` is neither an integer type nor `index`.
    pub fn int(ty: Type, value: i64) -> Attr {
        let width = ty.storage_width().unwrap_or_else(|| panic!("`{ty}` is not an integer type"));
        Attr::integer(ty, ApInt::from_i64(width, value))
    }

    /// An integer of type `ty`.
    ///
    /// # Panics
    /// If `ty` is not an integer type, or `index`, of the value's width.
    pub fn integer(ty: Type, value: ApInt) -> Attr {
        let width = value.width();
        assert!(ty.is_integer_or_index() && ty.storage_width() == Some(width), "`{ty}` is not a {width}-bit integer");
        Attr::new(AttrKind::Integer { ty, value })
    }

    /// `value : index`
    pub fn index(value: i64) -> Attr {
        Attr::int(Type::INDEX, value)
    }

    /// `true` or `false`
    pub fn bool(value: bool) -> Attr {
        Attr::int(Type::I1, value.into())
    }

    /// A float, whose format gives its type.
    pub fn float(value: ApFloat) -> Attr {
        Attr::new(AttrKind::Float(value))
    }

    /// A string.
    pub fn string(text: impl AsRef<[u8]>) -> Attr {
        Attr::new(AttrKind::String { bytes: Payload::new(text.as_ref()), ty: None })
    }

    /// `[items]`
    pub fn array(items: &[Attr]) -> Attr {
        Attr::new(AttrKind::Array(items))
    }

    /// A dictionary of entries in any order. Of two with one name, the later stays.
    pub fn dictionary(entries: &[(Name, Attr)]) -> Attr {
        if entries.is_sorted_by(|left, right| left.0 < right.0) {
            return Attr::new(AttrKind::Dictionary(entries));
        }
        let mut sorted: SmallVec<[(Name, Attr); 8]> = entries.iter().rev().copied().collect();
        sorted.sort_by_key(|entry| entry.0);
        sorted.dedup_by_key(|entry| entry.0);
        Attr::new(AttrKind::Dictionary(&sorted))
    }

    /// `@name`
    pub fn symbol_ref(name: Name) -> Attr {
        Attr::new(AttrKind::SymbolRef { root: name, nested: &[] })
    }

    /// `array<element: values>`, for an integer type of at most 64 bits.
    pub fn int_array(element: Type, values: &[i64]) -> Attr {
        Attr::new(AttrKind::DenseArray(DenseArray::from_words(element, values)))
    }

    /// `array<i64: values>`
    pub fn i64_array(values: &[i64]) -> Attr {
        Attr::int_array(Type::I64, values)
    }

    /// The case, or the set of flags, of an enum that has an attribute of its own.
    pub fn enumeration(def: &'static EnumDef, value: u64) -> Attr {
        Attr::new(AttrKind::Enum { def, value })
    }

    /// The zero of an integer, index or float type, or of a statically shaped vector or tensor of one.
    pub fn zero(ty: Type) -> Option<Attr> {
        let element = ty.element_or_self();
        let scalar = match element.float_format() {
            Some(format) => Attr::float(ApFloat::zero(format)),
            None => Attr::integer(element, ApInt::zero(element.storage_width()?)),
        };
        scalar.spread_over(ty)
    }

    /// This scalar as a constant of type `ty`: itself, or a splat if `ty` is a statically shaped
    /// vector or tensor.
    pub fn spread_over(self, ty: Type) -> Option<Attr> {
        if ty.is_shaped() {
            (!ty.is_memref() && ty.has_static_shape()).then(|| Attr::dense(ty, &[self]))?
        } else {
            Some(self)
        }
    }
}

macro_rules! attr_from {
    ($($source:ident),*) => {$(
        impl From<$source> for Attr {
            fn from(value: $source) -> Attr {
                Attr::new(AttrKind::$source(value))
            }
        }
    )*};
}
attr_from!(Type, AffineMap, IntegerSet, Location);

macro_rules! readers {
    ($($(#[$doc:meta])* $name:ident -> $output:ty = $pattern:pat => $value:expr;)*) => {
        /// Reading attributes. Each gives `None` for an attribute of another kind.
        impl Attr {$(
            $(#[$doc])*
            #[inline]
            pub fn $name(self) -> Option<$output> {
                match self.kind() {
                    $pattern => $value,
                    _ => None,
                }
            }
        )*}
    };
}

readers! {
    /// An integer's bits.
    as_int -> &'static ApInt = AttrKind::Integer { value, .. } => Some(value);
    /// An integer's value if it fits. It is read as signed unless its type is unsigned.
    as_i64 -> i64 = AttrKind::Integer { ty, value } => match ty.signedness() {
        Some(Signedness::Unsigned) => value.to_u64()?.try_into().ok(),
        _ => value.to_i64(),
    };
    /// The value of `true` or `false`.
    as_bool -> bool = AttrKind::Integer { ty, value } => (*ty == Type::I1).then(|| !value.is_zero());
    /// A float's value.
    as_float -> ApFloat = AttrKind::Float(value) => Some(*value);
    /// A string's bytes.
    as_bytes -> Shared<'static> = AttrKind::String { bytes, .. } => Some(bytes.read());
    /// A string that is UTF-8. A long one is copied.
    as_str -> Cow<'static, str> = AttrKind::String { bytes, .. } => match bytes.inline() {
        Some(short) => std::str::from_utf8(short).ok().map(Cow::Borrowed),
        None => String::from_utf8(bytes.read().to_vec()).ok().map(Cow::Owned),
    };
    /// The type that a type attribute holds.
    as_type -> Type = AttrKind::Type(ty) => Some(*ty);
    /// An array's items.
    as_array -> &'static [Attr] = AttrKind::Array(items) => Some(items);
    /// A dictionary's entries, sorted by name.
    as_dictionary -> &'static [(Name, Attr)] = AttrKind::Dictionary(entries) => Some(entries);
    /// The name in a symbol reference that has no nested part.
    as_flat_symbol_ref -> Name = AttrKind::SymbolRef { root, nested: [] } => Some(*root);
    /// An affine map.
    as_affine_map -> AffineMap = AttrKind::AffineMap(map) => Some(*map);
    /// An integer set.
    as_integer_set -> IntegerSet = AttrKind::IntegerSet(set) => Some(*set);
    /// The values of an `array<>` of integers of at most 64 bits.
    as_int_array -> &'static [i64] = AttrKind::DenseArray(array) => array.integers();
    /// Dense integer, float or complex elements.
    as_dense -> Dense<'static> = AttrKind::Dense(dense) => Some(*dense);
    /// A location.
    as_location -> Location = AttrKind::Location(location) => Some(*location);
    /// The number behind an enum attribute.
    as_enum -> u64 = AttrKind::Enum { value, .. } => Some(*value);
}

impl Attr {
    /// The entry of a dictionary.
    pub fn get(self, name: &str) -> Option<Attr> {
        let entries = self.as_dictionary()?;
        entries.binary_search_by(|entry| entry.0.as_bytes().cmp(name.as_bytes())).ok().map(|index| entries[index].1)
    }

    /// The one element of a splat. Any attribute that is not dense is returned as it is.
    #[inline]
    pub fn splat_or_self(self) -> Option<Attr> {
        match self.as_dense() {
            Some(dense) => dense.is_splat().then(|| dense.element(0)),
            None => Some(self),
        }
    }

    /// Whether this is a dense, sparse or resource attribute.
    pub fn is_elements(self) -> bool {
        matches!(
            self.kind(),
            AttrKind::Dense(_)
                | AttrKind::DenseStrings { .. }
                | AttrKind::Sparse { .. }
                | AttrKind::DenseResource { .. }
        )
    }
}
