//! From tensors to loops: bufferization, the freeing of buffers, and the lowerings of `linalg`.
//!
//! The passes are in [`PASSES`]. An op of your own takes part by implementing [`Bufferizable`].

mod analysis;
mod buffers;
mod build;
mod dealloc;
mod empty_tensors;
mod expand;
mod flow;
mod interface;
mod linalg;
mod one_shot;
mod passes;
mod rewrite;
mod rules;
mod union_find;

pub use interface::{Access, Behaviour, Bufferizable, Origin};
pub use passes::PASSES;
pub use rewrite::Buffers;
