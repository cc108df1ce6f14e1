//! What a program needs to load dialects, and what it gets.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ir_core::{Context, Diagnostic, Dialect, Directive, Ir, Location, Rewriter};
use ir_parse::Source;

use super::cpp::Datum;
use super::{Bindings, Session, headers};
use crate::{ReadError, ReadOptions, Records};

/// Turns `.td` files into dialects.
///
/// ```no_run
/// use ir_core::{Context, Type};
/// use ir_tablegen::DialectLoader;
///
/// let is_square = |ty: Type| matches!(ty.shape(), Some([rows, columns]) if rows == columns);
/// let loaded = DialectLoader::new()
///     .with_predicate("isSquare", move |_, arguments| arguments[0].as_type().is_some_and(is_square))
///     .load_files(&Context::new(), ["MatrixOps.td"])?;
/// let context = loaded.context();
/// # Ok::<(), ir_tablegen::ReadError>(())
/// ```
#[derive(Clone, Default)]
pub struct DialectLoader {
    folders: Vec<PathBuf>,
    options: ReadOptions,
    bindings: Bindings,
}

impl DialectLoader {
    /// A loader with only `custom<DynamicIndexList>` bound.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a folder to search for included files. The folder of the loaded file is searched after
    /// these, and then [`installed_headers`](crate::installed_headers).
    pub fn with_include_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.push(folder.into());
        self
    }

    /// Defines a name for `#ifdef`.
    pub fn with_define(self, name: impl Into<String>) -> Self {
        Self { options: self.options.with_define(name), ..self }
    }

    /// Binds the `custom<Name>` of ops' formats.
    pub fn with_directive(mut self, directive: Directive) -> Self {
        self.bindings.directives.insert(0, directive);
        self
    }

    /// Binds a predicate, by the name of its def or of the C++ function that it calls. `holds` gets the
    /// function's arguments, or the subject of the def. It gets the IR unless it is about a type or attribute.
    pub fn with_predicate(
        mut self,
        name: &str,
        holds: impl Fn(Option<&Ir>, &[Datum]) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.bindings.functions.insert(name.into(), Arc::new(move |ir, arguments| Some(holds(ir, arguments).into())));
        self
    }

    /// Binds a C++ function that computes something without changing the IR, such as the transform of
    /// a `TypesMatchWith`. `None` means that it has no answer.
    pub fn with_function(
        mut self,
        name: &str,
        compute: impl Fn(Option<&Ir>, &[Datum]) -> Option<Datum> + Send + Sync + 'static,
    ) -> Self {
        self.bindings.functions.insert(name.into(), Arc::new(compute));
        self
    }

    /// Binds a `NativeCodeCall` in the results of a pattern, by the name of its def or of the C++ function
    /// that it calls. `call` gets the arguments of its dag, and gives `None` to leave the match alone.
    pub fn with_native_call(
        mut self,
        name: &str,
        call: impl Fn(&mut Rewriter<'_>, Location, &[Datum]) -> Option<Datum> + Send + Sync + 'static,
    ) -> Self {
        self.bindings.native_calls.insert(name.into(), Arc::new(call));
        self
    }

    /// Adds what the files define to `context`. Several files may add to one dialect; the records of a
    /// dialect that `context` has are skipped. Definitions live until the process ends.
    ///
    /// # Errors
    /// If a file is not valid TableGen, or an op in it contradicts itself.
    pub fn load_files(
        &self,
        context: &Context,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<LoadedDialects, ReadError> {
        let given = self.folders.iter().find(|folder| headers::has_headers(folder));
        let installed = if given.is_some() { None } else { headers::installed_headers() };
        let read = |path: &Path| {
            let folders = self.folders.iter().map(PathBuf::as_path).chain(path.parent()).chain(installed.as_deref());
            let options = folders.fold(self.options.clone(), ReadOptions::with_include_folder);
            crate::read_file(path, &options).map_err(|error| headers::explain(&error, given.or(installed.as_ref())))
        };
        let files: Vec<Records> = paths.into_iter().map(|path| read(path.as_ref())).collect::<Result<_, _>>()?;
        self.load_records(context, &files)
    }

    /// Like [`load_files`](Self::load_files), for files that have been read.
    ///
    /// # Errors
    /// If an op contradicts itself.
    pub fn load_records(&self, context: &Context, files: &[Records]) -> Result<LoadedDialects, ReadError> {
        // Definitions live until the process ends, and so must the attributes in them.
        ir_core::permanent(|| ir_core::on_large_stack(|| Session::new(context, &self.bindings).run(files)))
            .map_err(|error| ReadError::new(vec![error], files.iter().flat_map(Records::sources).cloned().collect()))
    }
}

impl fmt::Debug for DialectLoader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("DialectLoader").field("folders", &self.folders).finish_non_exhaustive()
    }
}

/// Something in a `.td` file that needs C++.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unsupported {
    pub(super) dialect: String,
    pub(super) consequence: String,
    pub(super) subject: String,
}

impl Unsupported {
    /// The dialect that it belongs to.
    pub fn dialect(&self) -> &str {
        &self.dialect
    }

    /// The op, type, attribute or pattern.
    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// What does not work, and why, in words for people.
    pub fn consequence(&self) -> &str {
        &self.consequence
    }
}

/// What loading gave.
#[derive(Clone, Debug)]
pub struct LoadedDialects {
    pub(super) context: Context,
    pub(super) dialects: Vec<&'static Dialect>,
    pub(super) unsupported: Vec<Unsupported>,
    pub(super) remarks: Vec<Diagnostic>,
    pub(super) sources: Vec<Source<'static>>,
}

impl LoadedDialects {
    /// The context that was given, with the new dialects and patterns.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The new dialects, by name.
    pub fn dialects(&self) -> &[&'static Dialect] {
        &self.dialects
    }

    /// What needs C++, by dialect and then by consequence.
    pub fn unsupported(&self) -> &[Unsupported] {
        &self.unsupported
    }

    /// The warnings of the files, and what their `dump` statements said.
    pub fn remarks(&self) -> &[Diagnostic] {
        &self.remarks
    }

    /// The files that reports of the [`remarks`](Self::remarks) need.
    pub fn sources(&self) -> &[Source<'static>] {
        &self.sources
    }
}
