//! Properties that are lists.

use ir_core::{Attr, Ir, Op, Type};
use smallvec::SmallVec;

/// A short list of extents, strides or positions.
pub(crate) type Ints = SmallVec<[i64; 6]>;

/// The numbers of an `array<i64>` property.
pub(crate) fn ints(array: Attr) -> &'static [i64] {
    array.as_int_array().unwrap_or_default()
}

/// The numbers in the property called `name`; none if it is not set.
pub(crate) fn ints_named(ir: &Ir, op: Op, name: &str) -> &'static [i64] {
    op.property(ir, name).map_or(&[], ints)
}

/// The items of an array such as `[true, "a"]`.
pub(crate) fn items(list: Attr) -> &'static [Attr] {
    list.as_array().unwrap_or_default()
}

/// The numbers of an array such as `[0, 2]`.
pub(crate) fn numbers(list: Attr) -> Ints {
    items(list).iter().filter_map(|item| item.as_i64()).collect()
}

/// The array of these numbers, as `i64`.
pub(crate) fn number_list(numbers: &[i64]) -> Attr {
    Attr::array(&numbers.iter().map(|&number| Attr::int(Type::I64, number)).collect::<Vec<_>>())
}

pub(crate) fn bool_list(flags: impl IntoIterator<Item = bool>) -> Attr {
    Attr::array(&flags.into_iter().map(Attr::bool).collect::<Vec<_>>())
}
