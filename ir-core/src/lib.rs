//! The heart of ir-opt: MLIR's types, attributes and graph of ops, op definitions, the verifier and
//! the rewriter. It knows no syntax of files and no op outside `builtin`.
//!
//! ```
//! use ir_core::{Context, InsertPoint, Ir, Location, OpState, Type};
//!
//! let context = Context::new().with_unregistered_dialects(true);
//! let mut ir = Ir::new(&context);
//! let end = InsertPoint::End(ir.body());
//!
//! let source = ir.insert(end, OpState::new(context.op_name("demo.source"), Location::UNKNOWN).result(Type::I32));
//! let value = source.result(&ir, 0);
//! let sink = ir.insert(end, OpState::new(context.op_name("demo.sink"), Location::UNKNOWN).operand(value));
//!
//! assert_eq!(value.users(&ir).collect::<Vec<_>>(), [sink]);
//! ir.verify()?;
//! # Ok::<(), ir_core::Error>(())
//! ```

mod affine;
#[allow(missing_docs, reason = "only `internal` exports it")]
mod annotations;
mod attr;
pub mod builtin;
#[allow(missing_docs, reason = "only `internal` exports its types")]
mod carried;
mod context;
mod def;
mod diagnostic;
mod dominance;
#[allow(missing_docs, reason = "only `internal` exports it")]
mod format;
mod graph;
pub mod interfaces;
mod intern;
#[doc(hidden)]
pub mod internal;
mod item;
mod large;
mod number;
mod repeats;
mod resources;
mod rewrite;
mod suggest;
mod symbol;
mod syntax;
#[cfg(test)]
mod testing;
mod text;
mod threads;
mod types;
mod upgrade;
mod verify;

pub use affine::{AffineExpr, AffineKind, AffineMap, AffineOp, IntegerSet};
pub use attr::{Attr, AttrKind, Dense, DenseArray, DistinctId, Location, LocationKind, Name};
pub use context::Context;
pub use def::{
    Arity, AttributeOwner, Dialect, EnumDef, FromParameter, GroupSpec, OpDeclaration, OpDef, OpDefBuilder, OpKind,
    OpName, OpView, Parameter, ParametricDef, PropertySpec, SetName, Traits, ValueSpec, Verdict, constraints,
};
pub use diagnostic::{Diagnostic, Error, Severity, counted};
pub use dominance::{Dominance, DominatorTree};
pub use format::ParameterDirective;
pub use graph::{
    Block, Definition, InsertPoint, Ir, Mapping, Op, OpState, OuterZone, PropertyValue, Region, Use, Value, Values,
    Walk,
};
pub use item::{Item, Mention, Opaque};
pub use large::{Payload, Shared, permanent};
pub use number::{ApFloat, ApInt, FloatFormat, Rounding};
pub use resources::{Resource, ResourceGroup, ResourceSection, Resources};
pub use rewrite::{FoldResult, Folded, Folder, Listener, Pattern, PatternSet, Rewriter};
pub use suggest::did_you_mean;
pub use symbol::{SymbolTables, Visibility};
pub use syntax::{
    AffineOperands, Argument, Directive, Failed, Next, OpParser, OpPrinter, Operand, Operands, ParseResult, Position,
    RegionStyle, Slot, SlotKind, Spelling,
};
pub use text::{Writer, is_bare_identifier};
pub use threads::{MAX_NESTING, on_large_stack};
pub use types::{DYNAMIC, Signedness, Type, TypeKind, Types, compatible_shapes};
pub use upgrade::{Era, Upgrader};
