//! What passes ask of ops, so that they serve any dialect.
//!
//! An op implements an interface with [`OpDefBuilder::interface`](crate::OpDefBuilder::interface), and
//! a pass finds it with [`Op::interface`](crate::Op::interface). Any `Sync` trait can be one.
//! [`Context::with_interface`](crate::Context::with_interface) implements one for the op of another crate.

mod attached;
mod calls;
mod control_flow;
mod effects;
mod known_results;
mod memory_slots;
mod shared_check;

pub(crate) use attached::AttachedInterfaces;
pub use calls::{Call, Callable, Callee};
pub use control_flow::{Branch, FlowTarget, FlowTargets, Loop, RegionExit, RegionFlow, flow_operands};
pub use effects::{Effect, EffectKind, Effects};
pub use known_results::KnownResults;
pub use memory_slots::{SlotAccess, SlotAllocation, SlotUse};
pub use shared_check::{Memo, SharedCheck};
