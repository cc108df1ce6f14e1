//! Blocks, branches and returns.

use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, types};
use ir_opt::ir::interfaces::Branch;
use ir_opt::ir::{Block, Region};
use ir_opt::llvm::ops::{Br, Call, CondBr, Return, Switch, Unreachable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ACCESS, Abi, Destination, Pieces, Translated, Translator};
use crate::runtime::Basic;

impl Translator<'_> {
    pub(super) fn region(&mut self, region: Region, abi: &Abi) -> Translated {
        let ir = self.ir;
        let order = region.forward_order(ir);
        for &block in &order {
            let new = self.b.create_block();
            self.blocks.insert(block, new);
            if block.is_entry(ir) && abi.returns_in_memory() {
                self.destination = Destination::Words(self.b.append_block_param(new, types::I64));
            }
            for &argument in block.arguments(ir) {
                let types = self.piece_types(argument.ty(ir))?;
                let pieces = types.into_iter().map(|ty| self.b.append_block_param(new, ty)).collect();
                self.values.insert(argument, pieces);
            }
        }

        let mut windows = FxHashMap::default();
        let mut done = FxHashSet::default();
        for &block in &order {
            self.b.switch_to_block(self.blocks[&block]);
            self.window = windows.remove(&block).flatten();
            if block.is_entry(ir) {
                self.enter(region);
            }
            done.insert(block);
            for op in block.ops(ir) {
                self.op = op;
                if op.next(ir).is_some() {
                    self.instruction()?;
                }
            }
            if block.successors(ir).iter().any(|target| done.contains(target)) {
                self.burn_fuel();
            }
            for &target in block.successors(ir) {
                windows.entry(target).or_insert(self.window);
            }
            self.terminator()?;
        }
        Ok(())
    }

    fn enter(&mut self, region: Region) {
        if region.ops(self.ir).any(|op| self.takes_scratch(op)) {
            self.scratch_mark = Some(self.read(|registers| &registers.scratch_top));
        }
        // A function that calls none cannot be the one that goes too deep.
        if region.ops(self.ir).any(|op| op.is::<Call>(self.ir)) {
            if self.environment.options.checks {
                self.check_stack();
            }
            self.burn_fuel();
        }
    }

    fn edges(&self) -> Vec<(clif::Block, Vec<BlockArg>)> {
        let branch = self.op.interface::<dyn Branch>(self.ir).expect("the caller has a branch");
        let edge = |(target, operands): (&Block, std::ops::Range<usize>)| {
            (self.blocks[target], operands.flat_map(|index| self.operand(index)).map(BlockArg::from).collect())
        };
        self.op.successors(self.ir).iter().zip(branch.operand_ranges(self.ir, self.op)).map(edge).collect()
    }

    fn terminator(&mut self) -> Translated {
        let ir = self.ir;
        if self.op.is::<Br>(ir) {
            let edges = self.edges();
            self.b.ins().jump(edges[0].0, &edges[0].1);
        } else if self.op.is::<CondBr>(ir) {
            let condition = self.operand(0)[0];
            let edges = self.edges();
            self.b.ins().brif(condition, edges[0].0, &edges[0].1, edges[1].0, &edges[1].1);
        } else if let Some(switch) = self.op.cast::<Switch>(ir) {
            self.switch(switch)?;
        } else if self.op.is::<Return>(ir) {
            self.leave()?;
        } else if self.op.is::<Unreachable>(ir) {
            self.never();
            self.b.ins().trap(clif::TrapCode::unwrap_user(1));
        } else {
            return Err(self.refuse("exceptions and computed branches are not built in"));
        }
        Ok(())
    }

    pub(super) fn never(&mut self) {
        let no = self.word(0);
        self.check(no, Basic::Unreachable);
    }

    fn switch(&mut self, switch: Switch) -> Translated {
        let flag = self.operand(0);
        let [flag] = flag[..] else { return Err(self.refuse("it switches on more than 64 bits")) };
        let edges = self.edges();
        // Cranelift's switch passes no arguments, so each edge gets a block.
        let stubs: Vec<clif::Block> = edges.iter().map(|_| self.b.create_block()).collect();
        let mut table = cranelift_frontend::Switch::new();
        let mut seen = FxHashSet::default();
        for (value, &stub) in switch.values(self.ir).zip(&stubs[1..]) {
            if let Some(value) = value.to_u128().filter(|&value| seen.insert(value)) {
                table.set_entry(value, stub);
            }
        }
        table.emit(&mut self.b, flag, stubs[0]);
        for (stub, (target, arguments)) in stubs.into_iter().zip(edges) {
            self.b.switch_to_block(stub);
            self.b.ins().jump(target, &arguments);
        }
        Ok(())
    }

    fn leave(&mut self) -> Translated {
        let returned = self.op.operands(self.ir).first().copied();
        let mut pieces = returned.map_or_else(Pieces::new, |_| self.operand(0));
        match (self.destination, returned) {
            (Destination::Words(address), _) => {
                for (piece, offset) in std::mem::take(&mut pieces).into_iter().zip((0..).step_by(8)) {
                    self.b.ins().store(ACCESS, piece, address, offset);
                }
            }
            (Destination::Global(address), Some(value)) => {
                let address = self.word(address as i64);
                self.store(value.ty(self.ir), &std::mem::take(&mut pieces), address)?;
            }
            _ => {}
        }
        if let Some(mark) = self.scratch_mark {
            self.write(|registers| &registers.scratch_top, mark);
        }
        self.b.ins().return_(&pieces);
        Ok(())
    }
}
