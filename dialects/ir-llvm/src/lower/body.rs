//! Lowering the ops in one function, or those outside all functions.

use ir_core::builtin::Module as ModuleOp;
use ir_core::{Attr, Block, Diagnostic, InsertPoint, Ir, Location, Op, Region, Traits, Type, Value, Walk};
use ir_dialects::math::ops::Log1p;
use ir_dialects::vector::ops::Mask;
use ir_lower::for_llvm::{MOST_LANES, fold_everything, lacks_intrinsic};
use rustc_hash::{FxHashMap, FxHashSet};

use super::module::{Module, is_unit, refused};
use super::runtime::Need;
use super::types::TypeMap;
use super::values::Entry;
use super::{Options, Outcome, Refusal, control, functions, memref, scalars, stack};

pub(super) struct Lowered {
    pub changed: bool,
    pub needs: Vec<Need>,
}

/// What an op is to a pass.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It is of a dialect that the pass takes.
    Chosen,
    /// The pass has made it on the way, and lowers it whatever its dialect.
    Made,
    Other,
}

pub(super) struct Lowerer<'a> {
    pub ir: &'a mut Ir,
    pub module: &'a Module<'a>,
    pub options: &'a Options,
    pub types: TypeMap,
    root: Op,
    is_changed: bool,

    /// Where new ops go, and where they come from.
    pub point: InsertPoint,
    pub location: Location,
    /// The innermost region around `point` that may not use values from outside. Its constants are at its start.
    pub scope: Option<Region>,
    pub constants: FxHashMap<(Region, Attr), Value>,
    pub last_constants: FxHashMap<Region, Op>,

    /// What each old value is in `llvm`.
    pub entries: FxHashMap<Value, Entry>,
    /// The address of the first element of each memref that is accessed.
    pub starts: FxHashMap<Value, Value>,
    /// The values and ops that go at the end, and the blocks whose first arguments do.
    pub replaced: Vec<Value>,
    pub retired: Vec<Op>,
    pub retyped_blocks: Vec<(Block, usize)>,
    /// Ops without effects that go at the end if nothing uses them.
    pub spare: Vec<Op>,
    /// Whether the op at hand was made on the way, so that nobody would miss it.
    pub is_auxiliary: bool,

    /// The regions whose block arguments have their new types.
    pub retyped_regions: FxHashSet<Region>,
    /// For each op that needs blocks of its own, the branch that leads to it.
    pub gaps: FxHashMap<Op, Op>,
    pub exchanges: FxHashMap<Op, memref::Exchange>,
    pub needs: Vec<Need>,
}

impl std::ops::Deref for Lowerer<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.ir
    }
}

/// The innermost region around `region`, or that itself, which may not use values from outside.
pub(super) fn scope_of(ir: &Ir, region: Option<Region>) -> Option<Region> {
    let mut around = std::iter::successors(region, |region| region.parent_region(ir));
    around.find(|region| region.op(ir).is_none_or(|op| op.might_have(ir, Traits::ISOLATED)))
}

impl<'a> Lowerer<'a> {
    pub fn new(ir: &'a mut Ir, module: &'a Module<'a>, root: Op) -> Self {
        Self {
            module,
            options: &module.pass.options,
            types: TypeMap::new(module.index_width),
            root,
            is_changed: false,
            point: InsertPoint::Before(root),
            location: root.location(ir),
            scope: None,
            constants: FxHashMap::default(),
            last_constants: FxHashMap::default(),
            entries: FxHashMap::default(),
            starts: FxHashMap::default(),
            replaced: Vec::new(),
            retired: Vec::new(),
            retyped_blocks: Vec::new(),
            spare: Vec::new(),
            is_auxiliary: false,
            retyped_regions: FxHashSet::default(),
            gaps: FxHashMap::default(),
            exchanges: FxHashMap::default(),
            needs: Vec::new(),
            ir,
        }
    }

    /// The ops in the root, each before what it holds. Outside a unit, the units have had their turn.
    fn list_ops(&self) -> Vec<Op> {
        let skips_units = !is_unit(self, self.root);
        let mut ops = Vec::new();
        self.root.walk(self, &mut |op| {
            if op == self.root {
                return Walk::Enter;
            }
            ops.push(op);
            // A masked op means something else than it would by itself.
            if op.is::<Mask>(self) || skips_units && is_unit(self, op) { Walk::Skip } else { Walk::Enter }
        });
        ops
    }

    fn is_chosen(&self, op: Op) -> bool {
        let stays = op.is::<ModuleOp>(self) || self.options.keeps_log1p && op.is::<Log1p>(self);
        !stays && self.options.takes(op.name(self).dialect())
    }

    fn check_types(&mut self, op: Op) -> Outcome {
        for value in op.operands(self.ir).iter().chain(op.results(self.ir)) {
            self.types.convert(value.ty(self.ir))?;
        }
        Ok(())
    }

    /// Folds the body, if the pass does so, and gives the constants that this makes. The pass that would have lowered
    /// those may have run already.
    fn fold(&mut self) -> Vec<Op> {
        if !self.options.folds_first || !is_unit(self, self.root) {
            return Vec::new();
        }
        let constants =
            |l: &Self| l.list_ops().into_iter().filter(|op| op.has(l, Traits::CONSTANT)).collect::<Vec<_>>();
        let earlier: FxHashSet<Op> = constants(self).into_iter().collect();
        self.is_changed |= fold_everything(self.ir, self.root);
        constants(self).into_iter().filter(|op| !earlier.contains(op)).collect()
    }

    /// Spells out what LLVM has no counterpart for. Gives the ops that are then there, each with what it is to the pass.
    fn expand(&mut self) -> Vec<(Op, Role)> {
        let mut made: FxHashSet<Op> = self.fold().into_iter().collect();
        let mut ops = self.list_ops();
        let mut chosen = ops.clone();
        chosen.retain(|&op| self.is_chosen(op) && self.check_types(op).is_ok());
        made.extend(self.module.pass.expansion.run(self.ir, &chosen));
        for &op in &chosen {
            if op.is_live(self) {
                stack::inline_scope(self.ir, op);
            }
        }
        if !chosen.iter().all(|op| op.is_live(self)) {
            self.is_changed = true;
            ops = self.list_ops();
        }
        let role = |op: Op| match op {
            _ if made.contains(&op) => Role::Made,
            _ if self.is_chosen(op) => Role::Chosen,
            _ => Role::Other,
        };
        ops.into_iter().map(|op| (op, role(op))).collect()
    }

    /// Splits blocks and gives them new arguments, before any op is lowered.
    fn prepare_blocks(&mut self, ops: &[(Op, Role)]) {
        for &(op, role) in ops.iter().rev() {
            if role != Role::Other && control::needs_blocks(self, op) && self.check_types(op).is_ok() {
                control::open_gap(self, op);
            }
        }
        let root = self.root;
        if let Some(&convention) = self.module.new_functions.get(&root) {
            functions::receive_arguments(self, root, convention);
        }
        if self.options.takes("cf") {
            let inner = ops.iter().map(|entry| entry.0).filter(|&op| !is_unit(self, op));
            let regions: Vec<Region> =
                [root].into_iter().chain(inner).flat_map(|op| op.regions(self)).copied().collect();
            for region in regions {
                control::retype_blocks(self, region);
            }
        }
    }

    pub fn run(mut self) -> Result<Lowered, Diagnostic> {
        let ops = self.expand();
        self.prepare_blocks(&ops);
        let mut stuck = Vec::new();
        let mut region = None;
        for (op, role) in ops {
            if role == Role::Other {
                if self.options.is_complete && op.name(&self).dialect() != "llvm" && !op.is::<ModuleOp>(&self) {
                    stuck.push((op, "it has no lowering".into()));
                }
                continue;
            }
            if region != op.parent_region(&self) {
                region = op.parent_region(&self);
                self.scope = scope_of(&self, region);
            }
            self.is_auxiliary = role == Role::Made;
            match self.lower(op) {
                Ok(()) => self.retired.push(op),
                Err(why) if self.options.is_complete => stuck.push((op, why)),
                Err(_) => {}
            }
        }
        let changed = self.is_changed || !self.retired.is_empty() || !self.gaps.is_empty();
        self.finish(&stuck);
        match stuck.iter().find(|(op, _)| op.is_live(&self)) {
            Some((op, why)) => Err(refused(&self, *op, why)),
            None => Ok(Lowered { changed, needs: self.needs }),
        }
    }

    fn lower(&mut self, op: Op) -> Outcome {
        self.check_types(op)?;
        self.point = InsertPoint::Before(op);
        self.location = op.location(self);
        let name = op.name(self);
        match self.module.pass.rules.get(&name) {
            Some(rule) => rule(self, op),
            None if self.options.is_complete && lacks_intrinsic(name) => scalars::call_library(self, op),
            None => Err(self.why_unexpanded(op)),
        }
    }

    /// The likely reason why an op was not spelled out in simpler ones.
    pub fn why_unexpanded(&self, op: Op) -> Refusal {
        let types: Vec<Type> = op.operand_types(self).into_iter().chain(op.result_types(self)).collect();
        let is_large = |ty: &&Type| ty.is_vector() && ty.element_count().is_none_or(|count| count > MOST_LANES);
        if let Some(large) = types.iter().find(is_large) {
            format!("`{large}` has more than {MOST_LANES} lanes").into()
        } else if let Some(scalable) = types.iter().find(|ty| ty.is_scalable()) {
            format!("it would have to take `{scalable}` apart, whose length is not known").into()
        } else if op.name(self).dialect() == "vector" {
            format!(
                "its vectors do not fit the elements of its other operands, or it comes to more than {MOST_LANES} rows"
            )
            .into()
        } else {
            "it has no lowering".into()
        }
    }

    /// Lets the ops that stay use the new values, and erases the old ops, and those of `stuck` that are dead.
    pub fn finish(&mut self, stuck: &[(Op, Refusal)]) {
        for &op in &self.retired {
            self.ir.set_operands(op, &[]);
        }
        self.hand_over_values();
        for op in std::mem::take(&mut self.retired) {
            self.ir.erase_op(op);
        }
        for (block, count) in std::mem::take(&mut self.retyped_blocks) {
            self.ir.erase_arguments(block, |position| position < count);
        }
        self.erase_spare_ops();
        for &(op, _) in stuck.iter().rev() {
            if op.is_live(self) && op.is_dead(self) {
                self.ir.erase_op(op);
            }
        }
        if !stuck.is_empty() {
            self.erase_spare_ops();
        }
    }

    fn erase_spare_ops(&mut self) {
        for &op in self.spare.iter().rev() {
            if op.is_live(self.ir) && op.is_unused(self.ir) {
                self.ir.erase_op(op);
            }
        }
    }
}
