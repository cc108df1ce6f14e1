//! `sccp`

use ir_core::{
    Attr, Block, Diagnostic, FoldResult, Folded, InsertPoint, Ir, Location, Op, OpName, OpState, Rewriter, Traits,
    Type, Value, Values,
};
use rustc_hash::FxHashMap;

use crate::dataflow::{Solution, SparseAnalysis, Transferred, solve};
use crate::{Pass, PassContext, PassInfo, PassOutcome, PassScope};

pub(super) const INFO: PassInfo =
    PassInfo::new("sccp", "Propagate constants across blocks, regions and calls", |_, _| Ok(Box::new(Sccp)));

/// Sparse conditional constant propagation: replaces each value that is constant on all paths that
/// can run. Dead blocks are left for `canonicalize`.
///
/// `^b(%a): use %a`, where each branch that can be taken passes 1, becomes `^b(%a): use 1`. That rests on seeing every
/// way in: nothing is assumed of the arguments of a function that others may call, nor of what an unknown op passes to
/// its regions, its successors or the op around it. An op stays if it has an effect.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Sccp;

impl Pass for Sccp {
    fn name(&self) -> &str {
        INFO.name()
    }

    fn scope(&self) -> PassScope {
        PassScope::Regions
    }

    fn run(&self, ir: &mut Ir, op: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let solution = solve(ir, op, &Constants);
        let mut replacer = Replacer { ir, solution: &solution, made: FxHashMap::default(), replaced: 0 };
        replacer.regions(op, None);
        context.count("values replaced", replacer.replaced);
        Ok((replacer.replaced > 0).into())
    }
}

/// A constant, with the op that folded to it, whose dialect can make a constant op for it.
#[derive(Clone, Copy)]
struct Constant(Attr, OpName);

impl PartialEq for Constant {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

struct Constants;

impl SparseAnalysis for Constants {
    type Fact = Option<Constant>;

    fn unknown(&self, _: &Ir, _: Value) -> Self::Fact {
        None
    }

    fn join(&self, left: &Self::Fact, right: &Self::Fact) -> Self::Fact {
        left.filter(|_| left == right)
    }

    fn constant(&self, fact: &Self::Fact) -> Option<Attr> {
        fact.map(|constant| constant.0)
    }

    fn transfer(&self, ir: &mut Ir, op: Op, operands: &[Self::Fact]) -> Vec<Transferred<Self::Fact>> {
        let constants: Vec<Option<Attr>> = operands.iter().map(|fact| self.constant(fact)).collect();
        let before = OpState::like(ir, op);
        match ir.fold_with(op, &constants) {
            Some(Folded::Results(found)) => {
                let fact = |found: &FoldResult| match *found {
                    FoldResult::Attr(attr) => Transferred::Fact(Some(Constant(attr, before.name))),
                    FoldResult::Value(value) => Transferred::SameAs(value),
                };
                return found.iter().map(fact).collect();
            }
            // The constants are only assumed so far, so what the fold did with them is undone.
            Some(Folded::InPlace) => {
                ir.set_operands(op, &before.operands);
                for index in 0..before.name.def().properties().len() {
                    ir.set_property_at(op, index, before.property_at(index));
                }
                for (index, &ty) in before.result_types.iter().enumerate() {
                    ir.set_type(op.result(ir, index), ty);
                }
            }
            None => {}
        }
        vec![Transferred::Fact(None); before.result_types.len()]
    }
}

struct Replacer<'a> {
    ir: &'a mut Ir,
    solution: &'a Solution<Option<Constant>>,
    /// The constants made so far, by the block that they head.
    made: FxHashMap<(Block, OpName, Attr, Type), Value>,
    replaced: u64,
}

impl Replacer<'_> {
    /// `home` is the block where the constants of the ops around `op` go.
    fn regions(&mut self, op: Op, home: Option<Block>) {
        for region in op.regions(self.ir).to_vec() {
            let Some(home) = home.filter(|_| !op.might_have(self.ir, Traits::ISOLATED)).or(region.entry(self.ir))
            else {
                continue;
            };
            for block in region.blocks(self.ir).collect::<Vec<_>>() {
                self.block(block, home);
            }
        }
    }

    fn block(&mut self, block: Block, home: Block) {
        for op in block.ops(self.ir).collect::<Vec<_>>() {
            let results: Values = op.results(self.ir).into();
            let replaced = results.iter().filter(|&&result| self.replace(result, home)).count();
            if replaced > 0 && replaced == results.len() && op.is_removable(self.ir) {
                self.ir.erase_op(op);
            } else {
                self.replaced += Rewriter::new(self.ir).replace_known_results(op) as u64;
                self.regions(op, Some(home));
            }
        }
        for argument in Values::from(block.arguments(self.ir)) {
            self.replace(argument, home);
        }
    }

    fn replace(&mut self, value: Value, home: Block) -> bool {
        let Some(&Some(Constant(attr, folded))) = self.solution.fact(value) else { return false };
        if value.is_tied_to_user(self.ir) {
            return false;
        }
        let ty = value.ty(self.ir);
        let dialect = self.ir.context().dialect(folded.dialect());
        let Some(state) = dialect.and_then(|dialect| dialect.materialize(attr, ty, Location::UNKNOWN)) else {
            return false;
        };
        let constant = *self
            .made
            .entry((home, state.name, attr, ty))
            .or_insert_with(|| self.ir.insert(InsertPoint::start(self.ir, home), state).result(self.ir, 0));
        self.ir.replace_uses(value, constant);
        self.replaced += 1;
        true
    }
}
