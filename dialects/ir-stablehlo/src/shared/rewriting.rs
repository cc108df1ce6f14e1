//! What the two simplification passes share: which ops they touch, and how they run.

use std::sync::Arc;

use ir_core::{Attr, Diagnostic, Ir, Op, OpName, OpView, PatternSet, Rewriter, Severity, Type, Value};
use ir_pass::{GreedyOptions, Pass, PassContext, PassOutcome, PassScope, rewrite_greedily};

use super::regions::ends_in_carried_op;
use super::tensor::{is_foreign, types_fit};
use crate::stablehlo::attrs::BOUNDS;
use crate::stablehlo::ops::{AsyncStart, Constant, Convert};

/// Whether all that `op` says is understood. An attribute such as a sharding would be lost with the op, and a
/// quantized type or a foreign encoding changes what it computes.
fn is_plain(ir: &Ir, op: Op) -> bool {
    let is_known =
        |ty: Type| !is_foreign(ty.element_or_self()) && ty.encoding().is_none_or(|attr| BOUNDS.describes(attr));
    op.attributes(ir).is_empty() && op.operands(ir).iter().chain(op.results(ir)).all(|value| is_known(value.ty(ir)))
}

/// Whether `op` may be replaced. An `async_start` needs the very op that it has.
pub(crate) fn is_replaceable(ir: &Ir, op: Op) -> bool {
    is_plain(ir, op)
        && !ends_in_carried_op(ir, op)
        && !op.parent(ir).is_some_and(|parent| parent.is::<AsyncStart>(ir))
        && !op.results(ir).iter().any(|result| result.is_tied_to_user(ir))
}

/// The op that defines `value`, if a rewrite may look through it.
pub(crate) fn source<V: OpView>(ir: &Ir, value: Value) -> Option<V> {
    value.producer::<V>(ir).filter(|view| is_plain(ir, view.op()))
}

/// The patterns of a pass. Each is tried only on ops that may be replaced.
#[derive(Default)]
pub(crate) struct Rules(PatternSet);

pub(crate) type Rule<V> = fn(&mut Rewriter<'_>, V) -> Option<()>;

impl Rules {
    pub fn add<V: OpView>(&mut self, root: OpName, name: &'static str, rule: Rule<V>) {
        self.add_closure(root, name, Arc::new(move |rw, op| rule(rw, V::wrap(op))));
    }

    pub fn add_closure(&mut self, root: OpName, name: &'static str, rule: Arc<AnyRule>) {
        self.0.add(root, name, move |rw, op: Op| if is_replaceable(rw, op) { rule(rw, op) } else { None });
    }

    pub fn into_pass(self, name: &'static str) -> Box<dyn Pass> {
        Box::new(Greedy { name, patterns: self.0 })
    }
}

pub(crate) type AnyRule = dyn Fn(&mut Rewriter<'_>, Op) -> Option<()> + Send + Sync;

struct Greedy {
    name: &'static str,
    patterns: PatternSet,
}

impl Pass for Greedy {
    fn name(&self) -> &str {
        self.name
    }

    fn scope(&self) -> PassScope {
        PassScope::EachFunction
    }

    fn run(&self, ir: &mut Ir, op: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let outcome = rewrite_greedily(ir, op, &self.patterns, &GreedyOptions::default().for_pass(context));
        for remark in outcome.remarks {
            context.report(remark);
        }
        context.count("patterns applied", outcome.rewrites);
        if let Some(firing) = outcome.unconverged.filter(|firing| !firing.is_empty()) {
            let message = format!("`{}` reached its limit while these still applied: {}", self.name, firing.join(", "));
            context.report(Diagnostic::new(Severity::Warning, message).at(op.location(ir)));
        }
        Ok(outcome.changed.into())
    }
}

/// Gives `values` to the users of `op`, if they have the very types of its results.
pub(crate) fn forward(rw: &mut Rewriter<'_>, op: impl OpView, values: &[Value]) -> Option<()> {
    // In a graph region an op may use its own result.
    let is_own = values.iter().any(|value| value.op(rw) == Some(op.op()));
    if is_own || rw.types_of(values) != op.op().result_types(rw) {
        return None;
    }
    rw.replace(op, values);
    Some(())
}

/// Replaces `op`, of one result, by `new`, which gives the same with the type `ty`. Where that says more or less of
/// the shape than the result's type does, a `convert` bridges the two.
pub(crate) fn replace_by(rw: &mut Rewriter<'_>, op: impl OpView, ty: Type, new: ir_core::OpState) -> Option<()> {
    let wanted = op.op().result_type(rw, 0);
    if !types_fit(ty, wanted) {
        return None;
    }
    let location = new.location;
    let mut value = rw.value(new.result(ty));
    if ty != wanted {
        value = rw.value(Convert::build(value).result(wanted).at(location));
    }
    rw.replace(op, &[value]);
    Some(())
}

/// The same, for a `new` that has the type of the result.
pub(crate) fn rebuild(rw: &mut Rewriter<'_>, op: impl OpView, new: ir_core::OpState) -> Option<()> {
    let ty = op.op().result_type(rw, 0);
    replace_by(rw, op, ty, new)
}

pub(crate) fn replace_by_constant(rw: &mut Rewriter<'_>, op: impl OpView, elements: Attr) -> Option<()> {
    let constant = Constant::build().value(elements).at(op.op().location(rw));
    replace_by(rw, op, elements.ty()?, constant)
}

/// Replaces `op` by a constant with one element everywhere, if its shape is static.
pub(crate) fn replace_by_splat(rw: &mut Rewriter<'_>, op: impl OpView, element: Attr) -> Option<()> {
    let elements = Attr::dense(op.op().result_type(rw, 0), &[element])?;
    replace_by_constant(rw, op, elements)
}

pub(crate) fn static_shape(ir: &Ir, value: Value) -> Option<&'static [i64]> {
    let ty = value.ty(ir);
    ty.shape().filter(|_| ty.has_static_shape())
}
