//! Reading the parameters of a type or attribute by name, as Rust values.

use crate::{Attr, Item, Name, Parameter, ParametricDef, Type};

/// What a parameter can be read as.
pub trait FromParameter: Sized {
    /// The value that `parameter` holds, if it is of this kind.
    fn from_parameter(parameter: Attr) -> Option<Self>;
}

macro_rules! from_parameter {
    ($($output:ty = $read:expr;)*) => {$(
        impl FromParameter for $output {
            fn from_parameter(parameter: Attr) -> Option<Self> {
                $read(parameter)
            }
        }
    )*};
}

from_parameter! {
    Attr = Some;
    Type = Attr::as_type;
    Name = Name::from_attr;
    i64 = Attr::as_i64;
    bool = Attr::as_bool;
}

/// An optional parameter.
impl<T: FromParameter> FromParameter for Option<T> {
    fn from_parameter(parameter: Attr) -> Option<Self> {
        if parameter == Parameter::absent() { Some(None) } else { T::from_parameter(parameter).map(Some) }
    }
}

/// A variadic parameter, or an array.
impl<T: FromParameter> FromParameter for Vec<T> {
    fn from_parameter(parameter: Attr) -> Option<Self> {
        parameter.as_array()?.iter().map(|&item| T::from_parameter(item)).collect()
    }
}

impl ParametricDef {
    /// The parameter called `name` of a type or attribute of this kind. Where it refers back to `item`
    /// [by name](Self::identified_by), it comes with `item` in that place.
    ///
    /// # Panics
    /// If `item` is of another kind, or has no such parameter, or that is no `T`.
    pub fn parameter<T: FromParameter>(&self, item: impl Into<Item>, name: &str) -> T {
        let item = item.into();
        let kind = self.name();
        let values = self.parameters_of(item).unwrap_or_else(|| panic!("{item:?} is not a `{kind}`"));
        let value = self.parameter_index(name).and_then(|index| values.get(index));
        let value = *value.unwrap_or_else(|| panic!("`{kind}` has no parameter called `{name}`"));
        T::from_parameter(item.unfold(value)).unwrap_or_else(|| {
            panic!("the parameter `{name}` of `{kind}` is `{value}`, which is no `{}`", std::any::type_name::<T>())
        })
    }

    pub(crate) fn parameter_index(&self, name: &str) -> Option<usize> {
        self.parameters().iter().position(|parameter| parameter.name == name)
    }
}

/// Declares views of a dialect's types and attributes. Each has `of`, which checks the kind, and an accessor for each
/// parameter that is listed, whose type must be [`FromParameter`].
///
/// ```
/// use ir_core::constraints::{I64_ATTR, TYPE_ATTR};
/// use ir_core::{Arity, Parameter, ParametricDef, Type, parametric_views};
///
/// static LIST: ParametricDef = ParametricDef::new("demo.list").format(
///     "`<` $element (`,` `max` $limit^)? `>`",
///     &[Parameter::new("element", Arity::One, TYPE_ATTR), Parameter::new("limit", Arity::Optional, I64_ATTR)],
/// );
///
/// parametric_views! {
///     /// `!demo.list<f32, max 8>`
///     pub List(Type) = LIST { element: Type, limit: Option<i64> }
/// }
///
/// let list = List::of(LIST.ty(&[Type::F32.into(), Parameter::absent()])).unwrap();
/// assert_eq!(list.element(), Type::F32);
/// assert_eq!(list.limit(), None);
/// assert_eq!(List::of(Type::F32), None);
/// ```
#[macro_export]
macro_rules! parametric_views {
    ($(
        $(#[$doc:meta])*
        $visibility:vis $view:ident($item:ty) = $def:path { $($parameter:ident: $output:ty),* $(,)? }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility struct $view($item);

        #[allow(dead_code)]
        impl $view {
            /// Views `item`, if it is of this kind.
            pub fn of(item: $item) -> Option<Self> {
                $def.parameters_of(item).map(|_| Self(item))
            }

            $(
                #[doc = concat!("Its `", stringify!($parameter), "`.")]
                pub fn $parameter(self) -> $output {
                    $def.parameter(self.0, stringify!($parameter).trim_start_matches("r#"))
                }
            )*
        }

        impl From<$view> for $item {
            fn from(view: $view) -> Self {
                view.0
            }
        }
    )*};
}
