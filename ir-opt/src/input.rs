//! A file of MLIR, whether it is text or bytecode.

use std::sync::{Mutex, PoisonError};

use ir_bytecode::{Encoding, PropertyForm};
use ir_core::{Context, Diagnostic, Error, Ir};
use ir_parse::{ParseOptions, Source};

/// The contents of a file: bytecode if they start with its magic number, and else text.
///
/// ```
/// use ir_opt::{Input, bytecode, bytecode_options};
///
/// let stored = bytecode::write(&ir_opt::parse("module @a {}")?, &bytecode_options())?;
/// for bytes in [stored, b"module @a {}".to_vec()] {
///     let ir = Input::new("a", bytes)?.read(&ir_opt::context())?;
///     assert_eq!(ir_opt::print(&ir), "module @a {\n}\n");
/// }
/// # Ok::<(), ir_opt::Error>(())
/// ```
#[derive(Debug)]
pub struct Input {
    source: Source<'static>,
    /// The bytes go into the program that is read from them.
    bytecode: Option<Mutex<Vec<u8>>>,
}

impl Input {
    /// The contents of the file `name`.
    ///
    /// # Errors
    /// Those of [`Source::from_bytes`], for text.
    pub fn new(name: impl Into<String>, bytes: Vec<u8>) -> Result<Self, Diagnostic> {
        Ok(if ir_bytecode::is_bytecode(&bytes) {
            Self { source: Source::new(name.into(), ""), bytecode: Some(bytes.into()) }
        } else {
            Self { source: Source::from_bytes(name.into(), bytes)?, bytecode: None }
        })
    }

    /// Reads and verifies the program. That uses bytecode up, so that its weights are not in memory twice.
    pub fn read(&mut self, context: &Context) -> Result<Ir, Error> {
        match self.take_bytecode() {
            Some(bytes) => ir_bytecode::read(context, self.source.name(), bytes, &bytecode_options()),
            None => ir_parse::parse(context, &self.source, &ParseOptions::default()),
        }
    }

    /// The text that diagnostics quote. For bytecode it is empty.
    pub fn source(&self) -> &Source<'static> {
        &self.source
    }

    /// The same, to keep.
    pub fn into_source(self) -> Source<'static> {
        self.source
    }

    pub(crate) fn take_bytecode(&self) -> Option<Vec<u8>> {
        let mut bytes = self.bytecode.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner);
        Some(std::mem::take(&mut bytes))
    }
}

/// It is here so that the standard dialects need not wait for the parser to be built.
static AFFINE: Encoding = Encoding::new("affine").with_property_forms(|op, property| {
    (op.as_str() == "affine.linearize_index" && property == "disjoint").then_some(PropertyForm::Flag)
});

/// Options for [`bytecode`](crate::bytecode) with the encodings of all built-in dialects.
pub fn bytecode_options() -> ir_bytecode::Options {
    let options = ir_bytecode::Options::default().with_encoding(&AFFINE);
    #[cfg(feature = "llvm")]
    let options = options.with_encoding(&ir_llvm::ENCODING);
    #[cfg(feature = "stablehlo")]
    let options = ir_stablehlo::ENCODINGS.iter().copied().fold(options, ir_bytecode::Options::with_encoding);
    options
}
