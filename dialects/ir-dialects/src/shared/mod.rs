//! What several dialects have in common.

pub(crate) mod casts;
pub(crate) mod conditions;
pub(crate) mod constants;
pub(crate) mod edits;
pub(crate) mod interfaces;
pub(crate) mod lists;
pub(crate) mod lowering;
pub(crate) mod mixed;
pub(crate) mod ops;
pub(crate) mod permutations;
pub(crate) mod queries;
pub(crate) mod reassociation;
pub(crate) mod region_flow;
pub(crate) mod regions;
pub(crate) mod reshapes;
pub(crate) mod shapes;
pub(crate) mod slice;
pub(crate) mod strides;
pub(crate) mod syntax;
pub(crate) mod verify;
