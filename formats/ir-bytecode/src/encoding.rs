//! What a dialect says about its bytes.

use ir_core::{Attr, Context, Diagnostic, Ir, Name, OpName, OpState, Type, Verdict};

use crate::{Decoder, Encoder};

/// Reads what follows the code that an entry starts with. It gives `None` for a code that it does not know.
pub(crate) type ReadEntry<T> = fn(&mut Decoder<'_, '_>, u64) -> Result<Option<T>, Diagnostic>;

/// A dialect's own encoding of types, attributes and properties. A dialect that has none is stored as text, and the
/// properties of its ops as their definitions say.
///
/// ```
/// use ir_bytecode::{Encoding, Options};
/// use ir_core::{Attr, ParametricDef, Type};
///
/// static LANES: ParametricDef = ParametricDef::new("demo.lanes");
/// static ENCODING: Encoding = Encoding::new("demo").with_attr_reader(|decoder, code| match code {
///     0 => Ok(Some(LANES.attr(&[Attr::int(Type::I64, decoder.signed()?)]))),
///     _ => Ok(None),
/// });
/// let options = Options::default().with_encoding(&ENCODING);
/// ```
pub struct Encoding {
    pub(crate) dialect: &'static str,
    pub(crate) builtin_attrs: &'static [(u64, u64)],
    pub(crate) read_attr: ReadEntry<Attr>,
    pub(crate) read_type: ReadEntry<Type>,
    pub(crate) write_attr: fn(&mut Encoder<'_>, Attr) -> Option<()>,
    pub(crate) property_form: fn(OpName, &str) -> Option<PropertyForm>,
    pub(crate) versioned_ops: Option<&'static dyn VersionedOps>,
}

impl std::fmt::Debug for Encoding {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Encoding").field(&self.dialect).finish()
    }
}

/// The ops of a dialect that exists only in files, and stands for another: each is replaced as it is read.
pub trait VersionedOps: Sync {
    /// Checks the name and version of the tool that wrote a file with this dialect.
    fn check_producer(&self, producer: &str) -> Verdict;

    /// The properties that an op stores, in their order; each is an attribute. `None` for an unknown op.
    fn stored_properties(&self, stored: OpName) -> Option<Vec<Name>>;

    /// Gives `state` its name of today in place of the stored one, and sets its properties and attributes from the
    /// stored `entries`. The op will stand in a `parent` op.
    fn translate(&self, context: &Context, parent: OpName, entries: &[(Name, Attr)], state: &mut OpState) -> Verdict;

    /// Runs once all ops are read, before they are verified.
    fn finish(&self, ir: &mut Ir);
}

/// How MLIR stores a property, where that does not follow from the definition here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PropertyForm {
    /// An `EnumProp`. In the IR it is an `i32`, and 0 by default.
    Number,
    /// A `UnitProp`. In the IR it is `unit`, or by default `false`.
    Flag,
    /// An attribute that has a default here, and none in MLIR.
    Required,
}

impl Encoding {
    /// An encoding for `dialect` that has nothing of its own yet.
    pub const fn new(dialect: &'static str) -> Self {
        Self {
            dialect,
            builtin_attrs: &[],
            read_attr: |_, _| Ok(None),
            read_type: |_, _| Ok(None),
            write_attr: |_, _| None,
            property_form: |_, _| None,
            versioned_ops: None,
        }
    }

    /// `read` gets the code that an attribute starts with, and reads the rest. It gives `None` for an unknown code.
    /// The bytes may be anything, so it checks what it makes.
    pub const fn with_attr_reader(self, read: ReadEntry<Attr>) -> Self {
        Self { read_attr: read, ..self }
    }

    /// The attributes that it stores as `builtin` does, and that stand for those: its own code for each, and `builtin`'s.
    pub const fn with_builtin_attrs(self, codes: &'static [(u64, u64)]) -> Self {
        Self { builtin_attrs: codes, ..self }
    }

    /// The same for types.
    pub const fn with_type_reader(self, read: ReadEntry<Type>) -> Self {
        Self { read_type: read, ..self }
    }

    /// `write` writes an attribute's code and the rest. If it gives `None`, the attribute is stored as text instead.
    pub const fn with_attr_writer(self, write: fn(&mut Encoder<'_>, Attr) -> Option<()>) -> Self {
        Self { write_attr: write, ..self }
    }

    /// `form` gets an op and the name of one of its properties, and gives its form if that is a special one.
    pub const fn with_property_forms(self, form: fn(OpName, &str) -> Option<PropertyForm>) -> Self {
        Self { property_form: form, ..self }
    }

    /// Makes it the encoding of a dialect that stands for another.
    pub const fn with_versioned_ops(self, ops: &'static dyn VersionedOps) -> Self {
        Self { versioned_ops: Some(ops), ..self }
    }
}
