//! How to parse.

/// How to parse.
///
/// ```
/// use ir_parse::{ParseOptions, Source, parse};
///
/// let options = ParseOptions::default().with_names_kept(true).with_max_errors(1);
/// let ir = parse(&ir_core::Context::new(), &Source::new("a.mlir", "module @a {}"), &options)?;
/// assert!(ir.root().symbol_name(&ir).is_some());
/// # Ok::<(), ir_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ParseOptions {
    pub(crate) verify: bool,
    pub(crate) implicit_module: bool,
    pub(crate) is_excerpt: bool,
    pub(crate) max_errors: usize,
    pub(crate) keep_names: bool,
    pub(crate) keep_comments: bool,
    pub(crate) upgrade: bool,
    pub(crate) upgrade_from: Option<u32>,
}

impl Default for ParseOptions {
    fn default() -> Self {
        Self {
            verify: true,
            implicit_module: true,
            is_excerpt: false,
            max_errors: 20,
            keep_names: false,
            keep_comments: false,
            upgrade: false,
            upgrade_from: None,
        }
    }
}

impl ParseOptions {
    /// Whether what was read is verified, as it is by default. Printers and passes rely on it.
    pub fn with_verifier(self, verify: bool) -> Self {
        Self { verify, ..self }
    }

    /// Whether the top-level ops are put in a module unless they are one, as they are by default.
    /// Without that, there must be exactly one.
    pub fn with_implicit_module(self, implicit_module: bool) -> Self {
        Self { implicit_module, ..self }
    }

    /// Whether the text may show one op of a larger program, as the dump after a pass does. Such an op is put in no
    /// module, and may refer to symbols that are not there.
    pub fn with_excerpt(self, is_excerpt: bool) -> Self {
        Self { is_excerpt, ..self }
    }

    /// Whether the printer later uses the names that the text gave to values, blocks and aliases.
    pub fn with_names_kept(self, keep_names: bool) -> Self {
        Self { keep_names, ..self }
    }

    /// Whether the printer later shows each comment, with the op that it stood above or beside. A
    /// comment goes when a pass erases its op without replacing it.
    pub fn with_comments_kept(self, keep_comments: bool) -> Self {
        Self { keep_comments, ..self }
    }

    /// Whether the text of older MLIR releases is read too, and turned into today's IR. Old ops are
    /// known to contexts that start from `ir_dialects::context()`.
    pub fn with_upgrade(self, upgrade: bool) -> Self {
        Self { upgrade, ..self }
    }

    /// Like [`with_upgrade`](Self::with_upgrade), for text that was written for this major version of
    /// LLVM. That settles the few spellings whose meaning has changed, which are otherwise an error.
    pub fn with_upgrade_from(self, version: u32) -> Self {
        Self { upgrade: true, upgrade_from: Some(version), ..self }
    }

    #[inline]
    pub(crate) fn keeps_anything(&self) -> bool {
        self.keep_names || self.keep_comments
    }

    /// How many errors are reported at most: 20 by default, and all for 0.
    pub fn with_max_errors(self, max_errors: usize) -> Self {
        Self { max_errors: if max_errors == 0 { usize::MAX } else { max_errors }, ..self }
    }
}
