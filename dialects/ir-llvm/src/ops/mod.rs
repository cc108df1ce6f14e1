//! The ops of `llvm`. Each has a view with its `NAME`. Those whose row lists no parts are made with
//! `View::at(location)`, which takes operands in order and properties by name.

mod arithmetic;
mod control;
pub mod intrinsics;
mod memory;
mod symbols;
mod values;

pub use arithmetic::{
    AShr, Add, AddrSpaceCast, And, Bitcast, FAdd, FCmp, FDiv, FMul, FNeg, FPExt, FPToSI, FPToUI, FPTrunc, FRem, FSub,
    ICmp, IntToPtr, LShr, Mul, Or, PtrToInt, SDiv, SExt, SIToFP, SRem, Shl, Sub, Trunc, UDiv, UIToFP, URem, Xor, ZExt,
};
pub use control::{
    BlockTag, Br, Call, CallIntrinsic, CondBr, IndirectBr, InlineAsm, Invoke, LandingPad, Resume, Return, Switch,
    Unreachable,
};
use ir_core::OpName;
pub(crate) use memory::Index;
pub use memory::{Alloca, AtomicRmw, CmpXchg, Fence, GetElementPtr, Load, Store, VaArg};
pub use symbols::{
    AddressOf, Alias, BlockAddress, Comdat, ComdatSelector, DsoLocalEquivalent, Func, Global, GlobalCtors, GlobalDtors,
    IFunc, LinkerOptions, ModuleFlags,
};
pub use values::{
    Constant, ExtractElement, ExtractValue, Freeze, InsertElement, InsertValue, NoneToken, Poison, Select,
    ShuffleVector, Undef, Zero,
};

pub(crate) const TABLES: &[&[OpName]] = &[
    arithmetic::OPS,
    values::OPS,
    memory::OPS,
    control::OPS,
    symbols::OPS,
    intrinsics::numbers::OPS,
    intrinsics::vectors::OPS,
    intrinsics::memory::OPS,
    intrinsics::others::OPS,
    intrinsics::predicated::OPS,
];
