//! `Op` records: their parts and their syntax.

use ir_core::constraints::{AttrSyntax, I32_ARRAY};
use ir_core::{Arity, Diagnostic, Ir, Item, Op, OpDeclaration, OpDefBuilder, OpName, SetName};

use super::Session;
use super::constraints::UNKNOWN_DEFAULT;
use super::cpp::{Class, Datum};
use super::draft::{Draft, Entry, Part, entries};
use super::fields::keep_str;
use crate::Record;

/// As in the error of a format.
const BETWEEN_REASONS: &str = "; ";

const CPP_HOOKS: [(&[&str], &str); 2] = [
    (&["hasVerifier", "hasRegionVerifier"], "its C++ verifier does not run"),
    (&["hasFolder", "hasCanonicalizer", "hasCanonicalizeMethod"], "its C++ folds and patterns do not run"),
];

/// Whether each property that is kept as text is `<...>` after its name, so that its end can be found.
fn has_delimited_properties(ir: &Ir, op: Op) -> bool {
    let mut texts = op.properties(ir).filter_map(|(_, value)| Item::Attr(value).as_opaque());
    texts.all(|text| text.body()[text.mnemonic().len()..].starts_with('<'))
}

/// Adds what ODS does for custom syntax beside the format.
fn add_syntax_hooks(draft: &mut Draft<'_>) {
    let names: Vec<Option<&'static str>> =
        draft.results.iter().map(|part| part.entry.name.map(|_| part.name)).collect();
    if names.len() > 1 && !draft.has_asm_interface {
        let names = &*names.leak();
        draft.then(move |op| op.name_results(move |ir, op: Op, set| name_results(ir, op, names, set)));
    }
    let is_text = |syntax| matches!(syntax, AttrSyntax::Dialect(def) if def.is_opaque());
    if draft.properties.iter().any(|part| is_text(part.loaded.constraint.syntax())) {
        draft.then(|op| op.syntax_only_if(has_delimited_properties));
    }
    if let Some(dialect) = draft.default_dialect().map(keep_str) {
        draft.then(move |op| op.default_dialect(dialect));
    }
}

/// Gives the first result of each group the group's name.
fn name_results(ir: &Ir, op: Op, names: &[Option<&str>], set: SetName<'_>) {
    for (group, name) in names.iter().enumerate() {
        if let (Some(&first), Some(name)) = (op.result_group(ir, group).first(), name) {
            set(first, name);
        }
    }
}

impl<'r> Session<'r> {
    /// Gives an op its name. The declaration comes back if the op is new, and needs a definition.
    pub(super) fn declare_op(&mut self, record: Record<'r>) -> Option<OpDeclaration> {
        let dialect = record.link("opDialect")?;
        let name = format!("{}.{}", dialect.text("name")?, record.text("opName")?);
        let mut declaration = None;
        let op = match self.draft(dialect) {
            None => self.context.registered_op(&name)?,
            Some(draft) => {
                *draft.ops.entry(name).or_insert_with_key(|name| declaration.insert(OpDeclaration::new(name)).name())
            }
        };
        // The class is called like the def, without the prefix up to its first `_`.
        let class = record
            .name()
            .split_once('_')
            .map_or(record.name(), |(prefix, rest)| if prefix.is_empty() { record.name() } else { rest });
        self.catalog.add_class(record.namespace(), class, Class::Op(op));
        self.op_names.insert(record, op);
        declaration
    }

    pub(super) fn op_class(&self, path: &str, namespace: &str) -> Option<OpName> {
        match (self.catalog.class(&super::catalog::segments(path), namespace), path.trim().rsplit("::").next()) {
            (Some(Class::Op(name)), _) => Some(name),
            (_, Some("ModuleOp")) => self.context.registered_op("builtin.module"),
            _ => None,
        }
    }

    pub(super) fn define_op(&mut self, record: Record<'r>, declaration: &OpDeclaration) -> Result<(), Diagnostic> {
        let mut draft = self.read_parts(record);
        for (index, part) in draft.properties.iter().enumerate() {
            if part.loaded.gap == Some(UNKNOWN_DEFAULT) || part.loaded.is_unspellable {
                self.unknown_defaults.insert((declaration.name(), index));
            }
        }
        self.read_regions(&mut draft);
        self.read_traits(&mut draft);
        add_syntax_hooks(&mut draft);
        if let Some(summary) = record.text("summary").map(String::from) {
            draft.then(move |op| op.summary(&summary));
        }
        let with_format = |op: OpDefBuilder, format: &str| {
            let op = draft.describe(op).format(format);
            self.bindings.directives.iter().fold(op, |op, &directive| op.directive(directive))
        };
        let problem = match record.text("assemblyFormat") {
            _ if record.flag("hasCustomAssemblyFormat") => Some("its syntax is written in C++".to_owned()),
            None => None,
            Some(format) if draft.obstacles.is_empty() => {
                declaration.define(|op| with_format(op, format)).err().map(|problem| problem.message().into())
            }
            // The format cannot be used, but may have more problems to tell.
            Some(format) => {
                let more = OpName::define(declaration.name().as_str(), |op| with_format(op, format)).err();
                let all = draft.obstacles.iter().map(String::as_str).chain(more.as_ref().map(Diagnostic::message));
                Some(all.collect::<Vec<_>>().join(BETWEEN_REASONS))
            }
        };
        let fallback = match problem {
            None if record.text("assemblyFormat").is_some() => Ok(()),
            None => declaration.define(|op| draft.describe(op)),
            Some(reasons) => {
                draft.gaps.extend(reasons.split(BETWEEN_REASONS).map(|reason| format!("generic form only: {reason}")));
                declaration.define(|op| draft.describe(op).without_syntax(reasons))
            }
        };
        let name = declaration.name();
        fallback
            .map_err(|problem| problem.with_prefix(&format!("`{name}` cannot be defined: ")).at(record.location()))?;
        let hooks =
            CPP_HOOKS.iter().filter(|(fields, _)| fields.iter().any(|field| record.flag(field))).map(|hook| hook.1);
        for gap in draft.gaps.iter().map(String::as_str).chain(hooks) {
            if let Some(dialect) = record.link("opDialect") {
                self.note_gap(dialect, name.as_str(), gap);
            }
        }
        Ok(())
    }

    fn read_parts(&mut self, record: Record<'r>) -> Draft<'r> {
        let mut draft = Draft::new(record);
        let namespace = record.namespace();
        let arguments = entries(record, "arguments");
        for (position, &entry) in arguments.iter().enumerate() {
            let name = entry.name_or(position);
            if entry.is_operand() {
                draft.operands.push(Part { name, entry, loaded: self.type_constraint(entry.constraint, namespace) });
                continue;
            }
            let load =
                if entry.constraint.is_a("Property") { Self::property_constraint } else { Self::attr_constraint };
            draft.properties.push(Part { name, entry, loaded: load(self, entry.constraint, namespace) });
        }
        for (position, entry) in entries(record, "results").into_iter().enumerate() {
            let loaded = self.type_constraint(entry.constraint, namespace);
            draft.results.push(Part { name: entry.name_or(arguments.len() + position), entry, loaded });
        }
        let nested: Vec<_> = draft
            .operands
            .iter()
            .filter_map(|part| Some((part.name, part.entry.constraint.text("segmentAttrName")?)))
            .collect();
        for (operand, sizes) in nested.into_iter().map(|(operand, sizes)| (operand, keep_str(sizes))) {
            let is_declared = draft.properties.iter().any(|part| part.name == sizes);
            draft.then(move |op| {
                if is_declared { op } else { op.property(sizes, Arity::One, I32_ARRAY) }.nested_operands(operand, sizes)
            });
        }
        let value_gaps = draft.operands.iter().chain(&draft.results).map(|part| part.loaded.gap);
        draft.gaps = value_gaps
            .chain(draft.properties.iter().map(|part| part.loaded.gap))
            .flatten()
            .map(str::to_owned)
            .collect();
        let format = record.text("assemblyFormat").unwrap_or_default();
        let is_separator = |character: char| !character.is_alphanumeric() && !"$_".contains(character);
        for part in draft.properties.iter().filter(|part| part.loaded.is_unspellable) {
            if format.split(is_separator).any(|word| word.strip_prefix('$') == Some(part.name)) {
                draft.obstacles.push(format!("the syntax of its property `{}` is written in C++", part.name));
            }
        }
        draft
    }

    fn read_regions(&mut self, draft: &mut Draft<'r>) {
        let arity = |entry: Entry<'_>, class| if entry.constraint.is_a(class) { Arity::Variadic } else { Arity::One };
        for (group, entry) in entries(draft.record, "regions").into_iter().enumerate() {
            let name = entry.name_or(group);
            let arity = arity(entry, "VariadicRegion");
            draft.then(move |op| op.region(name, arity));
            match entry.constraint.number("blocks") {
                Some(1) => draft.then(move |op| op.one_block_in(&[name])),
                _ if entry.constraint.name() == "AnyRegion" => {}
                _ => self.check_each(draft, entry.constraint, name, move |ir, op| {
                    op.region_group(ir, group).iter().copied().map(Datum::Region).collect()
                }),
            }
        }
        for (group, entry) in entries(draft.record, "successors").into_iter().enumerate() {
            let name = entry.name_or(group);
            let arity = arity(entry, "VariadicSuccessor");
            draft.then(move |op| op.successor(name, arity));
            if entry.constraint.link("predicate").is_some() {
                self.check_each(draft, entry.constraint, name, move |ir, op| {
                    op.successor_group(ir, group).iter().copied().map(Datum::Block).collect()
                });
            }
        }
    }
}
