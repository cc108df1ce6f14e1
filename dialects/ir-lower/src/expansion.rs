//! Applying rules to ops, and to the ops that they make, until none applies.

use ir_core::{FloatFormat, InsertPoint, Ir, Listener, Op, OpName, Rewriter, Values};
use ir_dialects::vector::ops::Mask;
use rustc_hash::FxHashMap;

use crate::emit::Emitter;
use crate::{arith, complex, math, memref, vector};

/// Builds what takes the place of an op's results. If it gives `None`, the ops that it has made are erased again, so it
/// may give up half way as long as it has changed nothing else.
pub(crate) type Rule = fn(&mut Emitter<'_, '_>, Op) -> Option<Values>;

pub(crate) type Rules = &'static [(OpName, Rule)];

/// A table of rules. Each function takes an `Op`, or the view of its row.
macro_rules! rules {
    ($($($view:path)|+ => $rule:expr,)*) => {
        &[$($((<$view>::NAME, |e, op| {
            let op = op.cast(e)?;
            $rule(e, op)
        }),)+)*]
    };
}
pub(crate) use rules;

/// What the options of the passes decide.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    /// Whether rules may make `scf` ops.
    pub may_branch: bool,
    /// Whether transfers of many rows may become loops.
    pub may_loop: bool,
    /// Transfers of this rank or less stay. `None` takes them as far as they go.
    pub transfer_rank: Option<usize>,
    pub lowers_tensors: bool,
    /// Whether complex division may use the school formula, which overflows early.
    pub divides_plainly: bool,
    /// The formats whose conversions are spelled out in integer ops.
    pub emulated_formats: Vec<FloatFormat>,
}

/// A set of rules.
#[derive(Default)]
pub struct Expansion {
    rules: FxHashMap<OpName, Vec<Rule>>,
    /// It is tried first, on every op.
    general_rule: Option<Rule>,
    settings: Settings,
}

struct Made(Vec<Op>);

impl Listener for Made {
    fn inserted(&mut self, _: &Ir, op: Op) {
        self.0.push(op);
    }
}

impl Expansion {
    pub(crate) fn new(tables: &[Rules], settings: Settings) -> Self {
        let mut rules = FxHashMap::<OpName, Vec<Rule>>::default();
        for &(name, rule) in tables.iter().copied().flatten() {
            rules.entry(name).or_default().push(rule);
        }
        Self { rules, general_rule: None, settings }
    }

    /// All that must happen before the ops that are left map to LLVM's, as far as it needs no control flow.
    /// With `calls_libm`, the functions that LLVM lacks are made fit for the C library's.
    pub fn for_llvm(divides_plainly: bool, calls_libm: bool) -> Self {
        let tables = [
            arith::DIVISIONS,
            arith::FLOAT_CONVERSIONS,
            complex::RULES,
            if calls_libm { math::libm::SCALARS_FOR_MISSING } else { &[] },
            math::FORMULAS,
            if calls_libm { &[] } else { math::NEAR_ONE },
            memref::VIEWS,
            memref::EXPANSIONS,
            vector::MASKS,
            vector::TRANSFERS,
            vector::UNROLLING,
        ];
        let emulated_formats = FloatFormat::ALL.iter().copied().filter(|&format| arith::is_small(format)).collect();
        let settings = Settings { divides_plainly, emulated_formats, ..Settings::default() };
        Self { general_rule: Some(arith::compute_small_floats_wide), ..Self::new(&tables, settings) }
    }

    /// Expands `ops`, and gives the new ops that are left.
    pub fn run(&self, ir: &mut Ir, ops: &[Op]) -> Vec<Op> {
        let mut left = Vec::new();
        let mut pending = Vec::new();
        for &op in ops {
            self.expand(ir, op, &mut pending);
            while let Some(new) = pending.pop() {
                if !self.expand(ir, new, &mut pending) {
                    left.push(new);
                }
            }
        }
        left.retain(|op| op.is_live(ir));
        left
    }

    /// Applies the first rule that takes `op`, and puts the new ops on the stack `pending`.
    fn expand(&self, ir: &mut Ir, op: Op, pending: &mut Vec<Op>) -> bool {
        // A masked op means something else than it would by itself, so it is left to the rule for its mask.
        if !op.is_live(ir) || op.parent(ir).is_some_and(|parent| parent.is::<Mask>(ir)) {
            return false;
        }
        let own = self.rules.get(&op.name(ir)).map_or(&[][..], Vec::as_slice);
        for rule in self.general_rule.iter().chain(own) {
            let mut made = Made(Vec::new());
            let location = op.location(ir);
            let mut rewriter = Rewriter::new(ir).with_listener(&mut made);
            rewriter.set_insert_point(InsertPoint::Before(op));
            if let Some(values) = rule(&mut Emitter::new(&mut rewriter, location, &self.settings), op) {
                rewriter.replace(op, &values);
                pending.extend(made.0.into_iter().rev());
                return true;
            }
            for new in made.0.into_iter().rev() {
                if new.is_live(ir) {
                    ir.erase_op(new);
                }
            }
        }
        false
    }
}
