//! Op names, which lead to definitions, and typed views of ops.

use std::fmt;
use std::sync::OnceLock;

use super::{OpDef, OpDefBuilder};
use crate::intern::{compare_by_address, interner, keep};
use crate::{Diagnostic, Op, permanent};

/// The static home of a definition, which is built on first use so that start-up costs nothing.
/// [`ops!`](crate::ops) declares these; write one yourself for a family of ops that need no views.
pub struct OpKind {
    name: &'static str,
    /// The name as it was written, which for an unregistered op need not be UTF-8.
    bytes: &'static [u8],
    describe: Option<fn(OpDefBuilder) -> OpDefBuilder>,
    /// Boxed, because the dynamic linker writes to every page that holds one of these statics.
    def: OnceLock<Box<OpDef>>,
}

impl OpKind {
    /// The op called `name`. `describe` runs once, when the definition is first needed.
    pub const fn new(name: &'static str, describe: fn(OpDefBuilder) -> OpDefBuilder) -> Self {
        Self { name, bytes: name.as_bytes(), describe: Some(describe), def: OnceLock::new() }
    }

    fn undefined(bytes: &[u8]) -> Self {
        let name = Box::leak(String::from_utf8_lossy(bytes).into());
        Self { name, bytes: keep(bytes), describe: None, def: OnceLock::new() }
    }

    /// The handle by which ops of this kind are made and recognized.
    pub const fn name(&'static self) -> OpName {
        OpName(self)
    }

    #[cold]
    fn build(&self) -> OpDef {
        let Some(describe) = self.describe else { return OpDef::default() };
        let def = permanent(|| describe(OpDefBuilder::new()).finish());
        def.unwrap_or_else(|problem| panic!("the definition of `{}` is malformed: {problem}", self.name))
    }
}

/// The name of a kind of op, such as `arith.addi`. Look one up with
/// [`Context::op_name`](crate::Context::op_name).
#[derive(Clone, Copy)]
pub struct OpName(&'static OpKind);
compare_by_address!(OpName);

interner!(static UNREGISTERED: OpKind);

impl OpName {
    /// The name of an op of which nothing is known.
    pub fn unregistered(name: impl AsRef<[u8]>) -> OpName {
        let bytes = name.as_ref();
        OpName(UNREGISTERED.intern(&bytes, |kind| kind.bytes == bytes, || OpKind::undefined(bytes)))
    }

    /// Defines an op at run time. The definition lives until the process ends.
    ///
    /// # Errors
    /// Says what is wrong with the definition.
    pub fn define(name: &str, describe: impl FnOnce(OpDefBuilder) -> OpDefBuilder) -> Result<OpName, Diagnostic> {
        let declaration = OpDeclaration::new(name);
        declaration.define(describe).map(|()| declaration.name())
    }

    /// The whole name, with U+FFFD for bytes that are not UTF-8.
    #[inline]
    pub fn as_str(self) -> &'static str {
        self.0.name
    }

    /// The exact bytes of the whole name.
    pub fn as_bytes(self) -> &'static [u8] {
        self.0.bytes
    }

    /// The part before the first dot.
    pub fn dialect(self) -> &'static str {
        let name = self.as_str();
        &name[..name.bytes().position(|byte| byte == b'.').unwrap_or(name.len())]
    }

    /// The definition.
    #[inline]
    pub fn def(self) -> &'static OpDef {
        self.0.def.get_or_init(|| Box::new(self.0.build()))
    }
}

/// An op that is named before it is defined, so that definitions made at run time can refer to
/// each other.
#[derive(Debug)]
pub struct OpDeclaration(OpName);

impl OpDeclaration {
    /// A new op. It lives until the process ends.
    pub fn new(name: &str) -> Self {
        Self(OpName(Box::leak(Box::new(OpKind::undefined(name.as_bytes())))))
    }

    /// Its name. Asking that for the definition too early makes the op unregistered for good.
    pub fn name(&self) -> OpName {
        self.0
    }

    /// Gives it its definition.
    ///
    /// # Errors
    /// Says what is wrong with the definition; another may then be tried.
    pub fn define(&self, describe: impl FnOnce(OpDefBuilder) -> OpDefBuilder) -> Result<(), Diagnostic> {
        let def = permanent(|| describe(OpDefBuilder::new()).finish()).map_err(Diagnostic::error)?;
        self.0.0.def.set(Box::new(def)).map_err(|_| Diagnostic::error("it is already defined or in use"))
    }
}

impl fmt::Display for OpName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl fmt::Debug for OpName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

/// An op that is known to be of some kind. [`ops!`](crate::ops) declares one view per op, and
/// [`Op`] itself is the view of any op.
pub trait OpView: Copy + 'static {
    /// Whether ops of this name have this view.
    fn accepts(name: OpName) -> bool;
    /// Views `op` without checking. [`Op::cast`] checks.
    fn wrap(op: Op) -> Self;
    /// The plain handle.
    fn op(self) -> Op;
}

impl OpView for Op {
    fn accepts(_: OpName) -> bool {
        true
    }

    fn wrap(op: Op) -> Self {
        op
    }

    fn op(self) -> Op {
        self
    }
}
