//! The `openacc` dialect: one op for each row of the table of directives.

mod attrs;
mod syntax;

use std::sync::LazyLock;

use ir_core::constraints::{ANY_ATTR, ARRAY_ATTR, AttrConstraint, STRING_ATTR, UNIT_ATTR};
use ir_core::{Arity, Attr, Dialect, Ir, Location, Op, OpDefBuilder, OpName, OpState, Traits, Verdict, bail, ensure};

use crate::Language;
use crate::directive::Directive;
use crate::directive::parse::{self, Line, Setting};
use crate::directive::table::{Covers, DIRECTIVES, DirectiveRule};
use crate::faults::Faults;

/// The `openacc` dialect. Its ops are defined when the first is needed.
pub static DIALECT: Dialect = Dialect::new("openacc", &[]).with_late_ops(ops).with_attrs(&[&attrs::CLAUSE]);

/// The names of the properties.
const LANGUAGE: &str = "language";
const CLAUSES: &str = "clauses";
const ARGUMENTS: &str = "arguments";
const CONDITIONAL: &str = "conditional";
const END: &str = "end";

const LANGUAGE_NAME: AttrConstraint =
    STRING_ATTR.such_that("`c` or `fortran`", &|attr| attr.as_str().and_then(|name| Language::named(&name)).is_some());
const CLAUSE: AttrConstraint = ANY_ATTR.such_that("an `#openacc.clause`", &|attr| attrs::CLAUSE.describes(attr));
const CLAUSE_LIST: AttrConstraint = ARRAY_ATTR.such_that("an array of `#openacc.clause`", &|attr| {
    attr.as_array().is_some_and(|items| items.iter().all(|&item| CLAUSE.accepts(item)))
});

fn ops() -> &'static [OpName] {
    static OPS: LazyLock<Vec<OpName>> = LazyLock::new(|| {
        let define = |rule: &'static DirectiveRule| {
            let name = format!("openacc.{}", rule.name.replace(' ', "_"));
            OpName::define(&name, |op| describe(op, rule)).expect("the parts fit together")
        };
        DIRECTIVES.iter().map(define).collect()
    });
    &OPS
}

fn describe(op: OpDefBuilder, rule: &'static DirectiveRule) -> OpDefBuilder {
    let op = op
        .property(LANGUAGE, Arity::One, LANGUAGE_NAME)
        .property(CLAUSES, Arity::One, CLAUSE_LIST)
        .property(ARGUMENTS, Arity::Optional, CLAUSE)
        .property(CONDITIONAL, Arity::Optional, UNIT_ATTR)
        .property(END, Arity::Optional, UNIT_ATTR)
        .interface::<DirectiveRule>(rule)
        .verify(verify)
        .syntax(move |parser, state| syntax::parse_op(parser, state, rule), syntax::print_op);
    if !rule.has_region() {
        return op;
    }
    op.region("body", Arity::One).traits(Traits::NO_TERMINATOR | Traits::SINGLE_BLOCK | Traits::NO_REGION_ARGUMENTS)
}

/// The op of a directive, without its region.
pub(crate) fn state(directive: &Directive, has_end: bool, location: Location) -> OpState {
    let row = DIRECTIVES.iter().position(|rule| rule.name == directive.rule.name).expect("every rule is in the table");
    let (arguments, clauses) = attrs::encode(directive);
    OpState::new(ops()[row], location)
        .with(LANGUAGE, Attr::string(directive.language.name()))
        .with(CLAUSES, clauses)
        .with_optional(ARGUMENTS, arguments)
        .with_optional(CONDITIONAL, directive.is_conditional.then_some(Attr::UNIT))
        .with_optional(END, (has_end && directive.rule.covers != Covers::Block).then_some(Attr::UNIT))
}

/// The directive that an op stands for, if it is one and all its clauses have known names.
pub(crate) fn directive(ir: &Ir, op: Op) -> Option<Directive> {
    let rule = op.interface::<DirectiveRule>(ir)?;
    let clauses = op.property(ir, CLAUSES)?.as_array()?;
    Some(Directive {
        rule,
        language: Language::named(&op.property(ir, LANGUAGE)?.as_str()?)?,
        at: 0,
        arguments: op.property(ir, ARGUMENTS).map_or(Some(Vec::new()), |it| Some(attrs::decode(it)?.1))?,
        clauses: clauses.iter().map(|&clause| attrs::decode_clause(rule, clause)).collect::<Option<_>>()?,
        is_conditional: op.property(ir, CONDITIONAL).is_some(),
    })
}

/// Whether a construct that needs no `end` has one.
pub(crate) fn has_end(ir: &Ir, op: Op) -> bool {
    op.property(ir, END).is_some()
}

/// An op is valid if its directive is, and reads back the same. So the grammar and the table hold for both.
fn verify(ir: &Ir, op: Op) -> Verdict {
    let Some(written) = directive(ir, op) else { bail!("has a clause that OpenACC does not have") };
    let may_have_end =
        written.language == Language::Fortran && matches!(written.rule.covers, Covers::Loop | Covers::Assignment);
    ensure!(may_have_end || !has_end(ir, op), "has `end`, which is only for the loops and `atomic` of Fortran");
    let setting = Setting { language: written.language, origin: &|offset| offset, is_macro: &|_| true };
    let text = written.spell();
    let mut faults = Faults::default();
    let line = parse::line(&text, written.is_conditional, &setting, &mut faults);
    if let Some(message) = faults.first_error() {
        bail!("is not a valid directive: {message}");
    }
    let properties = op.property(ir, CLAUSES).map(|clauses| (op.property(ir, ARGUMENTS), clauses));
    let is_same = matches!(line, Line::Directive(read) if Some(attrs::encode(&read)) == properties);
    ensure!(is_same, "would be written as `{text}`, which has other parts");
    Ok(())
}
