//! Describing an op.

use std::any::TypeId;

use super::{
    Arity, GroupSpec, OpDef, OpName, OpView, Part, PropertySpec, SetName, Traits, TypeRule, ValueSpec, Verdict,
};
use crate::constraints::{AttrConstraint, I32_ARRAY, TypeConstraint};
use crate::format::Format;
use crate::interfaces::{EffectKind, Effects};
use crate::{
    Diagnostic, Directive, Folded, Folder, Ir, Name, OpParser, OpPrinter, OpState, ParseResult, Pattern, Rewriter,
    SymbolTables, Type, Types,
};

/// Collects the definition of an op. A part must be declared before a rule names it.
///
/// Hooks take any [`OpView`] of the op, or a plain [`Op`](crate::Op). All but the syntax hooks may
/// assume that the op's parts meet their constraints.
#[must_use]
pub struct OpDefBuilder(Box<Draft>);

#[derive(Default)]
struct Draft {
    def: OpDef,
    format: Option<String>,
    directives: Vec<Directive>,
    problem: Option<String>,
}

/// A row's part may be called `r#type`.
fn unraw(name: &'static str) -> &'static str {
    name.trim_start_matches("r#")
}

/// Parts.
impl OpDefBuilder {
    pub(super) fn new() -> Self {
        Self(Box::default())
    }

    pub(crate) fn edit(mut self, edit: impl FnOnce(&mut OpDef)) -> Self {
        edit(&mut self.0.def);
        self
    }

    fn part(&mut self, name: &str) -> Part {
        self.0.def.part(name).unwrap_or_else(|| {
            self.0.problem.get_or_insert_with(|| format!("it has no part called `{name}`"));
            Part::Operand(0)
        })
    }

    /// Adds a group of operands.
    pub fn operand(self, name: &'static str, arity: Arity, constraint: TypeConstraint) -> Self {
        self.edit(|def| def.operands.push(ValueSpec { name: unraw(name), arity, constraint, inner_sizes: None }))
    }

    /// Adds a group of results.
    pub fn result(self, name: &'static str, arity: Arity, constraint: TypeConstraint) -> Self {
        self.edit(|def| def.results.push(ValueSpec { name: unraw(name), arity, constraint, inner_sizes: None }))
    }

    /// Adds a property, which is required if `arity` is [`Arity::One`] and has no default.
    pub fn property(self, name: &'static str, arity: Arity, constraint: AttrConstraint) -> Self {
        let name = unraw(name);
        let is_optional = arity != Arity::One;
        let default = constraint.default();
        self.edit(|def| {
            def.properties.push(PropertySpec { name, key: Name::new(name), is_optional, constraint, default })
        })
    }

    /// Adds a group of regions.
    pub fn region(self, name: &'static str, arity: Arity) -> Self {
        self.edit(|def| def.regions.push(GroupSpec { name: unraw(name), arity, needs_one_block: false }))
    }

    /// Adds a group of successors.
    pub fn successor(self, name: &'static str, arity: Arity) -> Self {
        self.edit(|def| def.successors.push(GroupSpec { name: unraw(name), arity, needs_one_block: false }))
    }

    /// Makes a variadic operand group a list of lists, whose lengths are in the property `sizes`.
    pub fn nested_operands(mut self, operand: &str, sizes: &str) -> Self {
        match (self.part(operand), self.part(sizes)) {
            (Part::Operand(group), Part::Property(index)) => self.0.def.operands[group].inner_sizes = Some(index),
            _ => self.0.problem = Some(format!("`{operand}` must be an operand and `{sizes}` a property")),
        }
        self
    }
}

/// Rules.
impl OpDefBuilder {
    /// Adds traits.
    pub fn traits(self, traits: Traits) -> Self {
        self.edit(|def| def.traits |= traits)
    }

    /// Says that a part of its definition is code that cannot run here, which also decides `traits`.
    pub fn partly_known(self, traits: Traits) -> Self {
        self.edit(|def| {
            def.is_partly_known = true;
            def.undecided_traits = traits;
        })
    }

    /// Requires exactly one block in each of the named regions.
    pub fn one_block_in(mut self, regions: &[&str]) -> Self {
        for name in regions {
            match self.0.def.regions.iter_mut().find(|spec| spec.name == *name) {
                Some(spec) => spec.needs_one_block = true,
                None => self.0.problem = Some(format!("it has no region called `{name}`")),
            }
        }
        self
    }

    /// Requires each region to be empty or one block that ends in `terminator`. Custom syntax may
    /// leave a bare terminator out.
    pub fn implicit_terminator(self, terminator: OpName) -> Self {
        self.traits(Traits::SINGLE_BLOCK).edit(|def| def.implicit_terminator = Some(terminator))
    }

    /// Requires the op to stand directly in one of `parents`.
    pub fn parent(self, parents: &[OpName]) -> Self {
        self.edit(|def| def.parents.extend(parents))
    }

    /// Requires the named operands, results and typed properties to have one type, and infers each
    /// from any other.
    pub fn same_type(mut self, parts: &[&str]) -> Self {
        let parts = parts.iter().map(|name| self.part(name)).collect();
        self.edit(|def| def.type_rules.push(TypeRule::Same(parts)))
    }

    /// Requires the type of `target` to follow from that of `source`, and infers it. `derive` may
    /// get any type, and gives `None` for one that it cannot handle.
    pub fn derived_type(
        self,
        target: &str,
        source: &str,
        derive: impl Fn(Type) -> Option<Type> + Send + Sync + 'static,
    ) -> Self {
        self.derive(target, source, false, Box::new(move |ty| Some(Types::from_slice(&[derive(ty)?]))))
    }

    /// Like [`derived_type`](Self::derived_type), giving the whole list for a variadic `target`.
    pub fn derived_types(
        self,
        target: &str,
        source: &str,
        derive: impl Fn(Type) -> Option<Types> + Send + Sync + 'static,
    ) -> Self {
        self.derive(target, source, true, Box::new(derive))
    }

    fn derive(
        mut self,
        target: &str,
        source: &str,
        is_list: bool,
        derive: Box<dyn Fn(Type) -> Option<Types> + Send + Sync>,
    ) -> Self {
        let rule = TypeRule::Derived { target: self.part(target), source: self.part(source), is_list, derive };
        self.edit(|def| def.type_rules.push(rule))
    }

    /// Computes the result types when a format or a builder leaves them out. It may get operands and
    /// properties that do not verify, and the verifier does not call it.
    pub fn infer_results(
        self,
        infer: impl Fn(&Ir, &OpState) -> Result<Types, Diagnostic> + Send + Sync + 'static,
    ) -> Self {
        self.edit(|def| def.hooks.infer = Some(Box::new(infer)))
    }

    /// Adds a check that runs before the ops in its regions are verified. Other ops that it looks at,
    /// apart from its ancestors, may be malformed.
    pub fn verify<V: OpView>(self, check: impl Fn(&Ir, V) -> Verdict + Send + Sync + 'static) -> Self {
        self.edit(|def| def.hooks.verify.push(Box::new(move |ir, op| check(ir, V::wrap(op)))))
    }

    /// Adds a check that runs after the ops in its regions are verified.
    pub fn verify_regions<V: OpView>(self, check: impl Fn(&Ir, V) -> Verdict + Send + Sync + 'static) -> Self {
        self.edit(|def| def.hooks.verify_regions.push(Box::new(move |ir, op| check(ir, V::wrap(op)))))
    }

    /// Sets the check of the symbols that it refers to, which runs once its symbol table is verified.
    pub fn verify_symbols<V: OpView>(
        self,
        check: impl Fn(&Ir, V, &mut SymbolTables) -> Verdict + Send + Sync + 'static,
    ) -> Self {
        self.edit(|def| def.hooks.verify_symbols = Some(Box::new(move |ir, op, tables| check(ir, V::wrap(op), tables))))
    }

    /// Skips [`verify_symbols`](Self::verify_symbols) unless `test` says that the op refers to any. That
    /// spares a second visit to an op that is common and seldom does.
    pub fn symbols_only_if<V: OpView>(self, test: impl Fn(&Ir, V) -> bool + Send + Sync + 'static) -> Self {
        self.edit(|def| def.hooks.has_symbols = Some(Box::new(move |ir, op| test(ir, V::wrap(op)))))
    }
}

/// Syntax.
impl OpDefBuilder {
    /// Sets the custom syntax, in MLIR's declarative assembly language.
    pub fn format(mut self, format: &str) -> Self {
        self.0.format = Some(format.into());
        self
    }

    /// Makes `custom<Name>` available to the format.
    pub fn directive(mut self, directive: Directive) -> Self {
        self.0.directives.push(directive);
        self
    }

    /// Sets a hand-written custom syntax. Both hooks start just after the op's name.
    pub fn syntax<V: OpView>(
        self,
        parse: impl Fn(&mut OpParser<'_>, &mut OpState) -> ParseResult<()> + Send + Sync + 'static,
        print: impl Fn(&mut OpPrinter<'_>, &Ir, V) + Send + Sync + 'static,
    ) -> Self {
        self.edit(|def| {
            def.hooks.parse = Some(Box::new(parse));
            def.hooks.print = Some(Box::new(move |printer, ir, op| print(printer, ir, V::wrap(op))));
        })
    }

    /// Prints an op in generic form unless `fits` says that its custom syntax can express it.
    pub fn syntax_only_if<V: OpView>(self, fits: impl Fn(&Ir, V) -> bool + Send + Sync + 'static) -> Self {
        self.edit(|def| def.hooks.fits_syntax = Some(Box::new(move |ir, op| fits(ir, V::wrap(op)))))
    }

    /// Gives the reason why it has no custom syntax, for the error on text that tries one.
    pub fn without_syntax(self, reason: impl Into<String>) -> Self {
        self.edit(|def| def.why_no_syntax = Some(reason.into()))
    }

    /// Lets the ops in its regions leave out the prefix `dialect.`.
    pub fn default_dialect(self, dialect: &'static str) -> Self {
        self.edit(|def| def.default_dialect = Some(dialect))
    }

    /// Prints its first result as `%name`.
    pub fn result_name(self, name: &'static str) -> Self {
        self.name_results(move |ir, op: crate::Op, set| {
            for &result in op.results(ir).iter().take(1) {
                set(result, name);
            }
        })
    }

    /// Chooses the names that its results are printed with.
    pub fn name_results<V: OpView>(self, name: impl Fn(&Ir, V, SetName<'_>) + Send + Sync + 'static) -> Self {
        self.edit(|def| def.hooks.name_results = Some(Box::new(move |ir, op, set| name(ir, V::wrap(op), set))))
    }

    /// Chooses the names that the arguments of its regions are printed with.
    pub fn name_arguments<V: OpView>(self, name: impl Fn(&Ir, V, SetName<'_>) + Send + Sync + 'static) -> Self {
        self.edit(|def| def.hooks.name_arguments = Some(Box::new(move |ir, op, set| name(ir, V::wrap(op), set))))
    }
}

/// Meaning. An op that says nothing about its effects may have any.
impl OpDefBuilder {
    /// Declares an effect on each value of the named operand or result group.
    pub fn effect(mut self, kind: EffectKind, part: &str) -> Self {
        let part = self.part(part);
        self.edit(|def| def.declared_effects.push((kind, Some(part))))
    }

    /// Declares an effect on no value in particular.
    pub fn global_effect(self, kind: EffectKind) -> Self {
        self.edit(|def| def.declared_effects.push((kind, None)))
    }

    /// Lists effects that depend on the op at hand.
    pub fn effects<V: OpView>(self, list: impl Fn(&Ir, V, &mut Effects) + Send + Sync + 'static) -> Self {
        self.edit(|def| def.hooks.effects = Some(Box::new(move |ir, op, effects| list(ir, V::wrap(op), effects))))
    }

    /// Decides for each op whether it is speculatable. With [`Traits::RECURSIVELY_SPECULATABLE`], the
    /// ops in its regions must be too.
    pub fn speculatable_if<V: OpView>(self, test: impl Fn(&Ir, V) -> bool + Send + Sync + 'static) -> Self {
        self.edit(|def| def.hooks.speculatable = Some(Box::new(move |ir, op| test(ir, V::wrap(op)))))
    }

    /// Sets the fold: a simplification that makes no op and changes no op but this one.
    pub fn fold<V: OpView>(self, fold: impl Fn(&mut Folder<'_>, V) -> Option<Folded> + Send + Sync + 'static) -> Self {
        self.edit(|def| def.hooks.fold = Some(Box::new(move |folder, op| fold(folder, V::wrap(op)))))
    }

    /// Adds a canonicalization pattern. They are tried in this order, after the fold.
    pub fn pattern<V: OpView>(
        self,
        name: &'static str,
        rewrite: impl Fn(&mut Rewriter<'_>, V) -> Option<()> + Send + Sync + 'static,
    ) -> Self {
        self.edit(|def| def.patterns.push(Pattern::new(name, rewrite)))
    }

    /// Implements the interface `I`, as in `op.interface::<dyn Branch>(&Jump)`.
    pub fn interface<I: ?Sized + Sync + 'static>(self, implementation: &'static I) -> Self {
        self.edit(|def| def.interfaces.push((TypeId::of::<I>(), Box::new(implementation))))
    }
}

impl OpDefBuilder {
    /// Adds the properties for segment sizes, checks the definition, and compiles its format.
    pub(super) fn finish(mut self) -> Result<OpDef, String> {
        let needs_sizes = |specs: &[ValueSpec]| specs.iter().filter(|spec| spec.arity != Arity::One).count() > 1;
        let def = &self.0.def;
        let segmented_operands = def.has(Traits::OPERAND_SEGMENTS)
            || needs_sizes(&def.operands) && !def.has(Traits::SAME_OPERAND_GROUP_SIZE);
        let segmented_results =
            def.has(Traits::RESULT_SEGMENTS) || needs_sizes(&def.results) && !def.has(Traits::SAME_RESULT_GROUP_SIZE);
        if segmented_operands {
            self.0.def.operand_segments = Some(self.0.def.properties.len());
            self = self.property("operandSegmentSizes", Arity::One, I32_ARRAY);
        }
        if segmented_results {
            self.0.def.result_segments = Some(self.0.def.properties.len());
            self = self.property("resultSegmentSizes", Arity::One, I32_ARRAY);
        }
        let Draft { mut def, format, directives, problem } = *self.0;
        problem.map_or(Ok(()), Err)?;
        let varies_early = |specs: &[GroupSpec]| specs.iter().rev().skip(1).any(|spec| spec.arity != Arity::One);
        if varies_early(&def.regions) || varies_early(&def.successors) {
            return Err("only its last group of regions or successors may be variadic".into());
        }
        def.derive_facts();
        let compile = |text: &String| Format::compile(text, &def, &directives).map(|format| format.with_fit(&def));
        def.format = format.as_ref().map(compile).transpose()?;
        def.format_text = format;
        Ok(def)
    }
}
