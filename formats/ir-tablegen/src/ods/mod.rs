//! From ODS and DRR records to the same definitions that built-in dialects use. C++ outside the
//! vocabulary of [`cpp`] is never guessed at: what needs it is left out, and listed as unsupported.

mod catalog;
mod constraints;
mod cpp;
mod draft;
mod effects;
mod enums;
mod fields;
mod headers;
mod items;
mod loader;
mod ops;
mod overrides;
mod patterns;
mod predicates;
mod properties;
mod rules;
mod traits;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use catalog::Catalog;
use constraints::Loaded;
pub use cpp::Datum;
use cpp::{BoundFunction, Class, Family, Scope};
use fields::{keep, keep_str};
pub use headers::installed_headers;
use ir_core::constraints::{AttrConstraint, TypeConstraint};
use ir_core::{Context, Diagnostic, Dialect, Directive, Location, OpName, ParametricDef, Rewriter};
pub use loader::{DialectLoader, LoadedDialects, Unsupported};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Record, Records};

type NativeCall = Arc<dyn Fn(&mut Rewriter<'_>, Location, &[Datum]) -> Option<Datum> + Send + Sync>;

/// The Rust that stands in for C++.
#[derive(Clone)]
struct Bindings {
    directives: Vec<Directive>,
    functions: FxHashMap<String, BoundFunction>,
    native_calls: FxHashMap<String, NativeCall>,
}

impl Default for Bindings {
    fn default() -> Self {
        Self {
            directives: vec![Directive::DYNAMIC_INDEX_LIST],
            functions: FxHashMap::default(),
            native_calls: FxHashMap::default(),
        }
    }
}

/// What a new dialect has so far.
#[derive(Default)]
struct DialectDraft {
    ops: BTreeMap<String, OpName>,
    types: Vec<&'static ParametricDef>,
    attrs: Vec<&'static ParametricDef>,
}

impl DialectDraft {
    fn items(&mut self, family: Family) -> &mut Vec<&'static ParametricDef> {
        if family == Family::Type { &mut self.types } else { &mut self.attrs }
    }

    fn finish(self, name: &str) -> &'static Dialect {
        let ops: &'static [OpName] = self.ops.into_values().collect::<Vec<_>>().leak();
        let dialect =
            Dialect::new(keep_str(name), keep([ops])).with_types(self.types.leak()).with_attrs(self.attrs.leak());
        // Other files, or C++, may add to it. Only its C++ knows what is safe to inline, and which
        // of its regions may get more blocks.
        keep(dialect.partial().with_inline_rule(|ir, op, _| op.has_no_effects(ir) && op.successors(ir).is_empty()))
    }
}

/// One run of the loader.
struct Session<'r> {
    context: &'r Context,
    bindings: &'r Bindings,
    catalog: Catalog,
    drafts: BTreeMap<&'r str, DialectDraft>,
    unsupported: BTreeSet<Unsupported>,
    enums: FxHashMap<Record<'r>, enums::Enum>,
    op_names: FxHashMap<Record<'r>, OpName>,
    /// The properties, by op and number, whose value only C++ knows when they are left out.
    unknown_defaults: FxHashSet<(OpName, usize)>,
    /// By record, and by the namespace that names in it are looked up from.
    type_constraints: FxHashMap<(Record<'r>, &'r str), Loaded<TypeConstraint>>,
    attr_constraints: FxHashMap<(Record<'r>, &'r str), Loaded<AttrConstraint>>,
}

impl<'r> Session<'r> {
    fn new(context: &'r Context, bindings: &'r Bindings) -> Self {
        Self {
            context,
            bindings,
            catalog: Catalog::new(bindings.functions.clone()),
            drafts: BTreeMap::new(),
            unsupported: BTreeSet::new(),
            enums: FxHashMap::default(),
            op_names: FxHashMap::default(),
            unknown_defaults: FxHashSet::default(),
            type_constraints: FxHashMap::default(),
            attr_constraints: FxHashMap::default(),
        }
    }

    /// What there is of a dialect so far, or `None` if the context has it.
    fn draft(&mut self, dialect: Record<'r>) -> Option<&mut DialectDraft> {
        let name = dialect.text("name").filter(|name| self.context.dialect(name).is_none())?;
        Some(self.drafts.entry(name).or_default())
    }

    /// The value of C++ that has no variables.
    fn evaluate(&self, text: &str, namespace: &str) -> Option<Datum> {
        Scope::new(&self.catalog, namespace, &[]).compile(text).value(None, &[])
    }

    fn note_gap(&mut self, dialect: Record<'r>, subject: &str, consequence: &str) {
        let dialect = dialect.text("name").unwrap_or_default().into();
        self.unsupported.insert(Unsupported { dialect, subject: subject.into(), consequence: consequence.into() });
    }

    /// Each kind of record may refer to the kinds before it, in any of the files.
    fn run(mut self, files: &'r [Records]) -> Result<LoadedDialects, Diagnostic> {
        let all = |class: &'static str| files.iter().flat_map(move |file| file.derived_from(class));
        for dialect in all("Dialect") {
            self.draft(dialect);
        }
        for record in all("EnumInfo") {
            self.enumeration(record);
        }
        for (class, family) in [("TypeInterface", Family::Type), ("AttrInterface", Family::Attr)] {
            for record in all(class) {
                self.catalog.add_class(
                    record.namespace(),
                    record.text("cppInterfaceName").unwrap_or_default(),
                    Class::Interface(family),
                );
            }
        }
        for record in all("AttrOrTypeDef") {
            self.define_item(record);
        }
        let new_ops: Vec<_> = all("Op").filter_map(|record| Some((record, self.declare_op(record)?))).collect();
        new_ops.iter().try_for_each(|(record, declaration)| self.define_op(*record, declaration))?;

        let mut loaded = Vec::new();
        let mut seen = FxHashSet::default();
        // Two files may include the same patterns.
        let text_of = |record: Record<'_>| {
            ["sourcePattern", "resultPatterns"].map(|field| record.get(field).map(|value| value.to_string()))
        };
        for record in all("Pattern").filter(|&record| seen.insert((record.location(), text_of(record)))) {
            match (self.pattern(record), patterns::root_of(record).and_then(|root| root.link("opDialect"))) {
                (Ok(pattern), _) => loaded.push(pattern),
                (Err(reason), Some(dialect)) => {
                    self.note_gap(dialect, &patterns::name_of(record), &format!("pattern skipped: {reason}"))
                }
                (Err(reason), None) => {
                    return Err(Diagnostic::error(format!("this pattern is malformed: {reason}")).at(record.location()));
                }
            }
        }
        loaded.sort_by_key(|pattern| std::cmp::Reverse(pattern.benefit));

        let dialects: Vec<_> = self.drafts.into_iter().map(|(name, draft)| draft.finish(name)).collect();
        let context = dialects.iter().copied().fold(self.context.clone(), Context::with_dialect);
        let context =
            loaded.into_iter().fold(context, |context, loaded| context.with_pattern(loaded.root, loaded.pattern));
        let talkative = || files.iter().filter(|file| !file.remarks().is_empty());
        // Two files may include the same header.
        let mut said = FxHashSet::default();
        let remarks = talkative().flat_map(Records::remarks).filter(|remark| said.insert(remark.to_string()));
        Ok(LoadedDialects {
            context,
            dialects,
            unsupported: self.unsupported.into_iter().collect(),
            remarks: remarks.cloned().collect(),
            sources: talkative().flat_map(Records::sources).cloned().collect(),
        })
    }
}
