//! `stablehlo-aggressive-folder`: evaluates ops on constants.
//!
//! It evaluates only what has one right answer. So it leaves the functions that an implementation may approximate,
//! sums and products of many floats, whose order is free, and what the specification leaves open, such as an integer
//! divided by zero.

mod elementwise;
mod movement;
mod reduce;
mod scalar;

use std::sync::Arc;

use ir_core::{Attr, Dense, Diagnostic, Ir, Op, OpName, OpState, Rewriter, Type, Value, ensure};
use ir_pass::{OptionInfo, OptionKind, Pass, PassInfo, PassOptions};

use crate::shared::rewriting::{Rules, replace_by_constant};
use crate::simplify;
use crate::stablehlo::ops::{Convert, DynamicSlice, Gather, GetDimensionSize, Select};

const NAME: &str = "stablehlo-aggressive-folder";

/// Above this, one op could ask for more memory than there is.
const HIGHEST_LIMIT: i64 = 1 << 26;

const OPTIONS: &[OptionInfo] = &[
    OptionInfo::new(
        "fold-op-element-limit",
        OptionKind::Integer,
        "65536",
        "The most elements that are computed for one op; a splat counts as one",
    ),
    OptionInfo::new("optimize-float", OptionKind::Bool, "true", "Also evaluate arithmetic on floats"),
];

pub(crate) const INFO: PassInfo =
    PassInfo::new(NAME, "Evaluate StableHLO's ops on constants", |options, _| new_pass(options)).with_options(OPTIONS);

#[derive(Clone, Copy)]
struct Options {
    most_elements: i64,
    computes_floats: bool,
}

/// An op of one result whose operands are all constants.
struct Job<'a> {
    ir: &'a Ir,
    op: Op,
    operands: Vec<Dense<'static>>,
    /// The static type of the result.
    ty: Type,
    options: Options,
}

impl<'a> Job<'a> {
    fn new(ir: &'a Ir, op: Op, options: Options) -> Option<Self> {
        let &[result] = op.results(ir) else { return None };
        let dense = |operand: &Value| operand.constant(ir)?.as_dense().filter(|dense| dense.ty() == operand.ty(ir));
        let operands = op.operands(ir).iter().map(dense).collect::<Option<_>>()?;
        let mut ty = result.ty(ir);
        if !ty.has_static_shape() {
            // This is what a constant of a dynamic type is written as.
            if op.is::<Convert>(ir) && op.operand_types(ir).first()?.element() == ty.element() {
                return None;
            }
            let inferred = op.def(ir).infer_result_types(ir, &OpState::like(ir, op))?.ok()?;
            ty = inferred.first().filter(|inferred| inferred.has_static_shape())?.with_element(ty.element()?);
        }
        Some(Self { ir, op, operands, ty, options })
    }

    /// The number of elements of `ty`, if so many may be computed.
    fn affordable(&self, ty: Type) -> Option<usize> {
        ty.element_count().filter(|&count| count <= self.options.most_elements).map(|count| count as usize)
    }
}

type Evaluate = fn(&Job<'_>) -> Option<Attr>;

fn new_pass(given: &PassOptions) -> Result<Box<dyn Pass>, Diagnostic> {
    let most_elements = given.integer("fold-op-element-limit");
    ensure!((0..=HIGHEST_LIMIT).contains(&most_elements), "`fold-op-element-limit` must be from 0 to {HIGHEST_LIMIT}");
    let options = Options { most_elements, computes_floats: given.flag("optimize-float") };
    let mut rules = Rules::default();
    for (name, evaluate) in elementwise::evaluations().chain(movement::EVALUATIONS).chain(reduce::EVALUATIONS) {
        add_evaluation(&mut rules, name, evaluate, options);
    }
    simplify::add_constant_control(&mut rules);
    rules.add(Select::NAME, "settled-select", simplify::settled_select);
    rules.add(DynamicSlice::NAME, "static-slice", simplify::static_slice);
    rules.add(Gather::NAME, "gather-of-one-slice", simplify::gather_of_one_slice);
    rules.add(GetDimensionSize::NAME, "static-dimension-size", simplify::static_dimension_size);
    Ok(rules.into_pass(NAME))
}

/// `add(constant, constant)` becomes a constant, and so for each op that `evaluate` has an answer for.
fn add_evaluation(rules: &mut Rules, name: OpName, evaluate: Evaluate, options: Options) {
    let rule = move |rw: &mut Rewriter<'_>, op: Op| {
        let elements = evaluate(&Job::new(rw, op, options)?)?;
        replace_by_constant(rw, op, elements)
    };
    rules.add_closure(name, "evaluate", Arc::new(rule));
}
