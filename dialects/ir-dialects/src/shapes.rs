//! Lists of indices, slices and layouts, for passes that rewrite the ops of `memref` and `tensor`.
//!
//! ```
//! use ir_core::Type;
//! use ir_dialects::shapes::{Mixed, Slice, subview_type};
//!
//! let numbers = |list: [i64; 2]| list.map(Mixed::Static).into_iter().collect();
//! let row = Slice::dense(numbers([2, 0]), numbers([1, 8]));
//! let view = subview_type(Type::memref(&[4, 8], Type::F32), &row, &[true, false]).unwrap();
//! assert_eq!(view.to_string(), "memref<8xf32, strided<[1], offset: 16>>");
//! ```

pub use crate::memref::casts::{can_cast, claims_no_layout};
pub use crate::memref::layout::{collapsed_type, expanded_type, subview_type};
pub use crate::shared::mixed::{Mixed, MixedList, StoredList, index_value, with_mixed};
pub use crate::shared::reassociation::{Groups, groups_attr, groups_of};
pub use crate::shared::slice::Slice;
pub use crate::shared::strides::{Strided, has_identity_layout};
