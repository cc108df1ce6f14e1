//! Dialect conversion: rewriting until only the ops and types that a target allows are left.
//!
//! Each pattern takes effect at once. Where converted and unconverted code meet, an
//! `unrealized_conversion_cast` keeps the IR well typed; at the end, casts that undo each other go,
//! and the type converter materializes the others.

mod driver;
mod rewriter;
mod split;
mod target;
mod types;

use driver::Driver;
use ir_core::{Diagnostic, Ir, Op, OpName, OpView, PatternSet, Value};
pub use rewriter::ConversionRewriter;
use rustc_hash::FxHashMap;
pub use target::ConversionTarget;
use target::Legality;
pub use types::TypeConverter;

use crate::{PassContext, PassOutcome};

type Convert = dyn Fn(&mut ConversionRewriter<'_, '_>, Op, &[Value]) -> Option<()> + Send + Sync;

/// A target, with the patterns and the type converter that reach it.
pub struct Conversion {
    target: ConversionTarget,
    types: TypeConverter,
    patterns: FxHashMap<OpName, Vec<(&'static str, Box<Convert>)>>,
    plain_patterns: PatternSet,
    retyped_dialects: Vec<String>,
    last_op_first: bool,
}

impl Conversion {
    /// A conversion with no patterns yet, which keeps all types.
    pub fn new(target: ConversionTarget) -> Self {
        Self {
            target,
            types: TypeConverter::default(),
            patterns: FxHashMap::default(),
            plain_patterns: PatternSet::default(),
            retyped_dialects: Vec::new(),
            last_op_first: false,
        }
    }

    /// Sets how types change.
    pub fn with_types(self, types: TypeConverter) -> Self {
        Self { types, ..self }
    }

    /// Adds a pattern for the ops called `root`. It gets the op's operands with their converted
    /// types, and like any pattern must change nothing if it gives `None`. An operand whose type becomes none or
    /// several comes as it is; ask for its [`parts`](ConversionRewriter::parts).
    pub fn pattern<V: OpView>(
        mut self,
        root: OpName,
        name: &'static str,
        convert: impl Fn(&mut ConversionRewriter<'_, '_>, V, &[Value]) -> Option<()> + Send + Sync + 'static,
    ) -> Self {
        let erased: Box<Convert> =
            Box::new(move |rewriter, op, operands| convert(rewriter, op.cast(rewriter)?, operands));
        self.patterns.entry(root).or_default().push((name, erased));
        self
    }

    /// Keeps the ops of these dialects, [with their types converted](ConversionRewriter::convert_in_place).
    /// One is legal once none of its types would change, whatever the target says.
    pub fn retyping_dialects(mut self, names: &[&str]) -> Self {
        self.retyped_dialects.extend(names.iter().map(|&name| name.into()));
        self
    }

    fn retypes(&self, name: OpName) -> bool {
        self.retyped_dialects.iter().any(|dialect| dialect == name.dialect())
    }

    fn legality(&self, ir: &Ir, op: Op) -> Legality {
        match self.retypes(op.name(ir)).then(|| self.types.is_legal(ir, op)) {
            Some(true) => Legality::Legal,
            Some(false) => Legality::Illegal,
            None => self.target.legality(ir, op),
        }
    }

    /// Sets ordinary patterns, which change no types and are tried after the others.
    pub fn with_patterns(self, plain_patterns: PatternSet) -> Self {
        Self { plain_patterns, ..self }
    }

    /// Goes through each block from its end, instead of from its start. A fold then still sees the ops
    /// that compute its operands, and a pattern that splits a block moves each op only once.
    pub fn with_last_op_first(self) -> Self {
        Self { last_op_first: true, ..self }
    }

    /// Like [`apply_partial`](Self::apply_partial), but leaves out the functions that the pass
    /// [skips](PassContext::skips).
    pub fn apply_in_pass(&self, ir: &mut Ir, root: Op, context: &PassContext) -> Result<PassOutcome, Diagnostic> {
        Driver::new(self, false).run(ir, root, context)
    }

    /// Converts the ops inside `root`. An op that the target does not mention may stay.
    ///
    /// # Errors
    /// Names the first op that stays illegal, and why. The IR is then partly converted.
    pub fn apply_partial(&self, ir: &mut Ir, root: Op) -> Result<PassOutcome, Diagnostic> {
        self.apply_in_pass(ir, root, &PassContext::default())
    }

    /// Like [`apply_partial`](Self::apply_partial), but only legal ops may stay.
    pub fn apply_full(&self, ir: &mut Ir, root: Op) -> Result<PassOutcome, Diagnostic> {
        Driver::new(self, true).run(ir, root, &PassContext::default())
    }
}
