//! Reads and writes MLIR bytecode. It knows no op outside `builtin`: other dialects bring an [`Encoding`].
//!
//! ```
//! use ir_bytecode::Options;
//! use ir_core::{Context, Ir};
//!
//! let context = Context::new();
//! let bytes = ir_bytecode::write(&Ir::new(&context), &Options::default())?;
//! assert!(ir_bytecode::is_bytecode(&bytes));
//!
//! let again = ir_bytecode::read(&context, "empty.mlirbc", &bytes, &Options::default())?;
//! assert_eq!(again.body().ops(&again).count(), 0);
//! # Ok::<(), ir_core::Error>(())
//! ```

mod encoding;
mod format;
mod properties;
mod read;
mod write;

use std::borrow::Cow;

pub use encoding::{Encoding, PropertyForm, VersionedOps};
use ir_core::{Context, Diagnostic, Error, Ir, Location, on_large_stack};
pub use read::Decoder;
pub use write::Encoder;

/// The latest version of the format. It and all earlier ones can be read and written.
pub const VERSION: u64 = 6;

/// How to read and write.
#[derive(Clone, Debug)]
pub struct Options {
    encodings: Vec<&'static Encoding>,
    version: u64,
    implicit_module: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { encodings: Vec::new(), version: VERSION, implicit_module: true }
    }
}

impl Options {
    /// Adds a dialect's own encoding. It is used where the context has that dialect, or if it has [`VersionedOps`].
    pub fn with_encoding(mut self, encoding: &'static Encoding) -> Self {
        self.encodings.push(encoding);
        self
    }

    /// The version to write, by default [`VERSION`].
    pub fn with_version(self, version: u64) -> Self {
        Self { version, ..self }
    }

    /// Whether a top-level op that is no module is put in one when it is read, as it is by default.
    pub fn with_implicit_module(self, implicit_module: bool) -> Self {
        Self { implicit_module, ..self }
    }

    fn encoding(&self, context: &Context, dialect: &str) -> Option<&'static Encoding> {
        let found = self.encodings.iter().rfind(|encoding| encoding.dialect == dialect)?;
        (found.versioned_ops.is_some() || context.dialect(dialect).is_some()).then_some(*found)
    }
}

/// Whether `bytes` start with the magic number of bytecode.
pub fn is_bytecode(bytes: &[u8]) -> bool {
    bytes.starts_with(format::MAGIC)
}

/// Reads a program from the bytes of the file `name`, and verifies it. Given a `Vec`, it moves the weights out of that,
/// so that they are never in memory twice.
///
/// # Errors
/// The first fault of the bytes, with its section and offset, or else what the verifier finds.
pub fn read<'a>(
    context: &Context,
    name: &str,
    bytes: impl Into<Cow<'a, [u8]>>,
    options: &Options,
) -> Result<Ir, Error> {
    read_bytes(context, name, bytes.into(), options)
}

fn read_bytes(context: &Context, name: &str, bytes: Cow<'_, [u8]>, options: &Options) -> Result<Ir, Error> {
    on_large_stack(|| {
        let whole_file = Location::file(name, 0, 0);
        let ir = read::program(context, whole_file, bytes, options).map_err(|error| error.at(whole_file))?;
        ir.verify()?;
        Ok(ir)
    })
}

/// The bytecode of a program that verifies. The same program always gives the same bytes.
///
/// # Errors
/// If it has a [carried](ir_core::Op::is_carried) op, or something that the chosen version cannot hold.
pub fn write(ir: &Ir, options: &Options) -> Result<Vec<u8>, Diagnostic> {
    on_large_stack(|| write::program(ir, options))
}
