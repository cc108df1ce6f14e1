//! Turning a function's statements into blocks and ops.
//!
//! A label that is branched to starts a block. A scope becomes a region unless a branch leaves it,
//! which MLIR does not allow; then its statements join the scope around it.

use ir_core::{Attr, Block, InsertPoint, Ir, Location, OpState, Region, Value};

use super::body::{Body, Declaration, Declared, Instruction, Statement};
use crate::dialect::instruction::{EXTRA_NAME, PARTS};
use crate::dialect::ops::{End, Fallthrough, Label, Loc, Scope};
use crate::dialect::parts::Parts;
use crate::isa::Flow;

/// A region that is being filled.
struct Frame {
    region: Region,
    entry: Block,
    /// The block that the next op goes into, unless the last one has ended.
    current: Option<Block>,
}

/// A branch that waits until all labels have blocks.
struct Branch {
    instruction: Instruction,
    block: Block,
    next: Option<Block>,
}

struct Builder<'a> {
    ir: &'a mut Ir,
    frame: Frame,
    operands: &'a [u32],
    /// The value in each slot.
    values: Vec<Option<Value>>,
}

/// Fills the function whose first block is `entry`, from a body that was read without errors.
pub(super) fn build(ir: &mut Ir, entry: Block, body: &mut Body<'_>) {
    let Body { statements, declarations, labels, operands, slot_count, addressed_labels, .. } = body;
    let mut is_joined = labels.scopes_left();
    for is_joined in &mut is_joined {
        *is_joined |= !addressed_labels.is_empty();
    }
    let mut values = vec![None; *slot_count as usize];
    for (parameter, &argument) in declarations.iter().zip(entry.arguments(ir)) {
        for &(_, slot) in &parameter.slots {
            values[slot as usize] = Some(argument);
        }
    }
    let region = entry.region(ir).expect("the block is in its function");
    let mut builder = Builder { ir, frame: Frame { region, entry, current: Some(entry) }, operands, values };
    let mut outer_frames = Vec::new();
    let mut branches = Vec::new();
    let mut blocks = vec![entry; labels.all.len()];
    for statement in statements.drain(..) {
        match statement {
            Statement::Instruction(instruction) if instruction.flow == Flow::Continues => {
                let block = builder.block();
                builder.ir.insert(InsertPoint::End(block), builder.describe(&instruction));
            }
            Statement::Instruction(instruction) => branches.push(builder.end_block_with(instruction)),
            Statement::Loc(location, position) => {
                let mut state = Loc::at(location);
                state.set("position", position);
                builder.append(state);
            }
            Statement::Directive(state) => builder.append(*state),
            Statement::Declaration(number) => builder.declare(&mut declarations[number]),
            Statement::Label(location, number) => {
                if labels.all[number].is_target {
                    blocks[number] = builder.start_block(location);
                }
                builder.append(Label::at(location).with("name", Attr::string(labels.all[number].name)));
            }
            Statement::Open(location, scope @ 1..) if !is_joined[scope] => {
                outer_frames.push(builder.open_scope(location))
            }
            Statement::Close(location, scope) if scope == 0 || !is_joined[scope] => {
                if builder.frame.current.is_some() {
                    builder.append(End::at(location));
                }
                if let Some(outer) = outer_frames.pop() {
                    builder.frame = outer;
                }
            }
            Statement::Open(..) | Statement::Close(..) => {}
        }
    }
    for Branch { instruction, block, next } in branches {
        let mut state = builder.describe(&instruction);
        let references = &labels.references[instruction.targets.start as usize..instruction.targets.end as usize];
        let addressed = addressed_labels.iter().copied().filter(|_| instruction.is_open_branch());
        let targets = references.iter().filter_map(|reference| reference.label).chain(addressed);
        state.successors.extend(targets.map(|label| blocks[label]).chain(next));
        builder.ir.insert(InsertPoint::End(block), state);
    }
}

impl Builder<'_> {
    #[inline]
    fn block(&mut self) -> Block {
        *self.frame.current.get_or_insert_with(|| self.ir.append_block(self.frame.region))
    }

    #[inline]
    fn append(&mut self, state: OpState) {
        let block = self.block();
        self.ir.insert(InsertPoint::End(block), state);
    }

    #[inline]
    fn describe(&self, instruction: &Instruction) -> OpState {
        let mut state = OpState::new(instruction.name, instruction.location);
        let slots = &self.operands[instruction.operands.start as usize..instruction.operands.end as usize];
        for &slot in slots {
            state.operands.push(self.values[slot as usize].expect("a use follows its declaration"));
        }
        state.set_property_at(PARTS, Some(instruction.parts));
        if instruction.extra_name.is_some() {
            state.set_property_at(EXTRA_NAME, instruction.extra_name);
        }
        state
    }

    fn end_block_with(&mut self, instruction: Instruction) -> Branch {
        let block = self.block();
        let guard = Parts::of(instruction.parts).and_then(|parts| parts.guard);
        self.frame.current = guard.map(|_| self.ir.append_block(self.frame.region));
        Branch { instruction, block, next: self.frame.current }
    }

    /// Gives an empty block that may be branched to, and goes on in it.
    fn start_block(&mut self, location: Location) -> Block {
        if let Some(current) = self.frame.current
            && (current == self.frame.entry || current.first_op(self.ir).is_some())
        {
            self.frame.current = None;
            let next = self.block();
            self.ir.insert(InsertPoint::End(current), Fallthrough::at(location).successor(next));
        }
        self.block()
    }

    /// Gives the frame that was being filled.
    fn open_scope(&mut self, location: Location) -> Frame {
        let block = self.block();
        let region = self.ir.insert(InsertPoint::End(block), Scope::at(location)).region(self.ir, 0);
        let entry = self.ir.append_block(region);
        std::mem::replace(&mut self.frame, Frame { region, entry, current: Some(entry) })
    }

    /// A declaration goes into the first block, since a branch may jump over the place where it stood.
    fn declare(&mut self, declaration: &mut Declaration) {
        let Declared::Op { mut state, ty, is_range } = std::mem::replace(&mut declaration.kind, Declared::Parameter)
        else {
            return;
        };
        let slots = &mut declaration.slots;
        if is_range {
            slots.sort_unstable();
            state.set("members", Attr::i64_array(&slots.iter().map(|slot| slot.0.into()).collect::<Vec<_>>()));
        }
        state.result_types.resize(if is_range { slots.len() } else { 1 }, ty);
        let entry = self.frame.entry;
        let fallthrough = entry.last_op(self.ir).filter(|last| last.is::<Fallthrough>(self.ir));
        let op = self.ir.insert(fallthrough.map_or(InsertPoint::End(entry), InsertPoint::Before), *state);
        for (&(_, slot), &result) in slots.iter().zip(op.results(self.ir)) {
            self.values[slot as usize] = Some(result);
        }
    }
}
