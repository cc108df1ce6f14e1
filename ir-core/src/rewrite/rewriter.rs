//! Building and editing with an insertion point, while a listener follows along.

use std::ops::Deref;

use smallvec::SmallVec;

use crate::{
    Attr, Block, FoldResult, Folded, InsertPoint, Ir, Location, Mapping, Op, OpName, OpState, OpView, Region, Type,
    Use, Value, Values, counted,
};

/// Hears of each change that a [`Rewriter`] makes.
pub trait Listener {
    /// `op` was made or moved.
    fn inserted(&mut self, _ir: &Ir, _op: Op) {}
    /// An operand, property or other part of `op` has changed.
    fn modified(&mut self, _ir: &Ir, _op: Op) {}
    /// `op` is about to be erased. The ops in it have been announced before it.
    fn erasing(&mut self, _ir: &Ir, _op: Op) {}
}

/// Makes and edits ops. It reads as the [`Ir`], so `op.operands(rewriter)` works.
///
/// ```
/// # use ir_core::*;
/// # let context = Context::new().with_unregistered_dialects(true);
/// # let mut ir = Ir::new(&context);
/// # let state = |name: &str| OpState::new(context.op_name(name), Location::UNKNOWN);
/// let mut rw = Rewriter::at_end(&mut ir);
/// let old = rw.insert(state("demo.old").result(Type::I32));
/// let sink = rw.insert(state("demo.sink").operand(old.result(&rw, 0)));
/// rw.set_insert_point(InsertPoint::Before(old));
/// let new = rw.replace_with(old, state("demo.new").result(Type::I32));
/// assert_eq!(sink.operand(&ir, 0).op(&ir), Some(new));
/// ```
pub struct Rewriter<'a> {
    ir: &'a mut Ir,
    point: Option<InsertPoint>,
    listener: Option<&'a mut dyn Listener>,
}

impl Deref for Rewriter<'_> {
    type Target = Ir;

    #[inline]
    fn deref(&self) -> &Ir {
        self.ir
    }
}

/// Making ops.
impl<'a> Rewriter<'a> {
    /// A rewriter with no insertion point yet.
    #[inline]
    pub fn new(ir: &'a mut Ir) -> Self {
        Self { ir, point: None, listener: None }
    }

    /// A rewriter that adds ops at the end of [`Ir::body`].
    pub fn at_end(ir: &'a mut Ir) -> Self {
        Self { point: Some(InsertPoint::End(ir.body())), ir, listener: None }
    }

    /// Tells `listener` of each change.
    #[inline]
    pub fn with_listener(self, listener: &'a mut dyn Listener) -> Self {
        Self { listener: Some(listener), ..self }
    }

    #[inline]
    fn notify(&mut self, op: Op, event: fn(&mut (dyn Listener + 'a), &Ir, Op)) {
        if let Some(listener) = &mut self.listener {
            event(*listener, self.ir, op);
        }
    }

    /// Where new ops go.
    ///
    /// # Panics
    /// If no point has been set.
    #[inline]
    pub fn insert_point(&self) -> InsertPoint {
        self.point.expect("set the rewriter's insertion point before making ops")
    }

    /// Sets where new ops go.
    #[inline]
    pub fn set_insert_point(&mut self, point: InsertPoint) {
        self.point = Some(point);
    }

    /// Runs `build` with new ops going to `point`, then goes back.
    pub fn at<R>(&mut self, point: InsertPoint, build: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.point.replace(point);
        let built = build(self);
        self.point = outer;
        built
    }

    /// Makes an op at the insertion point.
    pub fn insert(&mut self, state: OpState) -> Op {
        let op = self.ir.insert(self.insert_point(), state);
        self.notify(op, Listener::inserted);
        op
    }

    /// Makes an op, and gives its first result.
    pub fn value(&mut self, state: OpState) -> Value {
        self.insert(state).result(self, 0)
    }

    /// Like [`value`](Self::value), but if the op folds away, gives what it folds to.
    pub fn folded_value(&mut self, state: OpState) -> Value {
        let op = self.ir.insert(self.insert_point(), state);
        if !op.has(self, crate::Traits::CONSTANT)
            && let Some(Folded::Results(found)) = self.ir.fold(op)
            && let Some(values) = self.materialize_all(op, &found)
        {
            self.ir.erase_op(op);
            return values[0];
        }
        self.notify(op, Listener::inserted);
        op.result(self, 0)
    }

    /// Makes the constant op that the dialect of `folded_op` has for `value`.
    pub fn materialize(&mut self, folded_op: OpName, value: Attr, ty: Type, location: Location) -> Option<Value> {
        let state = self.context().dialect(folded_op.dialect())?.materialize(value, ty, location)?;
        Some(self.value(state))
    }

    /// Values for what the results of `op` folded to, making constants at the insertion point. If one
    /// cannot be made, none is.
    pub(crate) fn materialize_all(&mut self, op: Op, found: &[FoldResult]) -> Option<Values> {
        // One result is the usual case, and a state is large to move.
        if let ([found], &[result]) = (found, op.results(self)) {
            let value = match *found {
                FoldResult::Value(value) => value,
                FoldResult::Attr(attr) => self.materialize(op.name(self), attr, result.ty(self), op.location(self))?,
            };
            return Some(Values::from_buf_and_len([value; 4], 1));
        }
        let mut states: SmallVec<[Result<Value, OpState>; 1]> = SmallVec::new();
        for (found, result) in found.iter().zip(op.results(self)) {
            states.push(match *found {
                FoldResult::Value(value) => Ok(value),
                FoldResult::Attr(attr) => Err(self.context().dialect(op.name(self).dialect())?.materialize(
                    attr,
                    result.ty(self),
                    op.location(self),
                )?),
            });
        }
        Some(states.into_iter().map(|state| state.unwrap_or_else(|state| self.value(state))).collect())
    }

    /// Puts a copy of `op` at the insertion point.
    pub fn clone_op(&mut self, op: impl OpView, mapping: &mut Mapping) -> Op {
        let copy = self.ir.clone_op(op.op(), self.insert_point(), mapping);
        self.announce(copy);
        copy
    }

    /// Copies the blocks of `source` to the end of `target`; see [`Ir::clone_blocks`].
    pub fn clone_blocks(&mut self, source: Region, target: Region, mapping: &mut Mapping) -> Vec<Block> {
        let blocks = self.ir.clone_blocks(source, target, None, mapping);
        let copies: Vec<Op> = blocks.iter().flat_map(|block| block.ops(self)).collect();
        for copy in copies {
            self.announce(copy);
        }
        blocks
    }

    fn announce(&mut self, op: Op) {
        if let Some(listener) = &mut self.listener {
            op.walk(self.ir, &mut |op| {
                listener.inserted(self.ir, op);
                crate::Walk::Enter
            });
        }
    }
}

/// Replacing and erasing ops.
impl Rewriter<'_> {
    /// Makes the users of each result of `op` use the matching one of `values`, and erases `op`.
    pub fn replace(&mut self, op: impl OpView, values: &[Value]) {
        let op = op.op();
        assert!(
            op.results(self).len() == values.len(),
            "`{}` needs one replacement per result: it has {}, but got {}",
            op.name(self),
            counted(op.results(self).len(), "result"),
            counted(values.len(), "value")
        );
        for (index, &value) in values.iter().enumerate() {
            self.replace_uses(op.result(self, index), value);
        }
        self.erase(op);
    }

    /// Makes an op at the insertion point, and replaces `op` by its results. The new op takes over the
    /// properties that it [inherits](crate::OpDefBuilder::inherits), such as an alignment.
    pub fn replace_with(&mut self, op: impl OpView, state: OpState) -> Op {
        let new = self.insert(state.in_place_of(self, op.op()));
        let results: Values = new.results(self).into();
        self.replace(op, &results);
        new
    }

    /// Makes everything that uses `from` use `to`.
    pub fn replace_uses(&mut self, from: Value, to: Value) {
        while from != to
            && let Some(first) = { from.uses(self).next() }
        {
            self.set_operand(first.op(), first.index(), to);
        }
    }

    /// The same, for the uses that `pick` picks.
    pub fn replace_uses_if(&mut self, from: Value, to: Value, mut pick: impl FnMut(&Ir, Use) -> bool) {
        let picked: Vec<Use> = from.uses(self).filter(|&operand| pick(self, operand)).collect();
        for operand in picked {
            self.set_operand(operand.op(), operand.index(), to);
        }
    }

    /// Erases an op whose results are unused, with everything in it.
    pub fn erase(&mut self, op: impl OpView) {
        let op = op.op();
        if self.point == Some(InsertPoint::Before(op)) {
            self.point = Some(InsertPoint::after(self, op));
        }
        if op.regions(self).is_empty() {
            self.notify(op, Listener::erasing);
        } else {
            self.release(op);
        }
        self.ir.erase_op(op);
    }

    /// Announces the erasure of `op` and the ops in it, users before definitions, and lets go of
    /// their operands as it goes, so that the listener sees which values are left with few uses.
    fn release(&mut self, op: Op) {
        if self.listener.is_some() {
            for index in (0..op.regions(self).len()).rev() {
                let blocks: SmallVec<[Block; 4]> = op.region(self, index).blocks(self).collect();
                for block in blocks.into_iter().rev() {
                    self.release_block(block);
                }
            }
            self.notify(op, Listener::erasing);
            self.ir.drop_operands(op);
        }
    }

    fn release_block(&mut self, block: Block) {
        let mut next = block.last_op(self);
        while let Some(op) = next {
            self.release(op);
            next = op.previous(self);
        }
    }
}

/// Changing ops in place.
impl Rewriter<'_> {
    /// Lets `edit` change `op`: its operands, successors, properties, attributes and types, or the
    /// arguments of its blocks.
    pub fn modify<R>(&mut self, op: impl OpView, edit: impl FnOnce(&mut Ir) -> R) -> R {
        let answer = edit(self.ir);
        self.notify(op.op(), Listener::modified);
        answer
    }

    /// Changes one operand.
    #[inline]
    pub fn set_operand(&mut self, op: impl OpView, index: usize, value: Value) {
        self.modify(op, |ir| ir.set_operand(op.op(), index, value));
    }

    /// Sets a property or attribute.
    pub fn set_attribute(&mut self, op: impl OpView, name: &str, value: impl Into<Attr>) {
        self.modify(op, |ir| ir.set_attribute(op.op(), name, value));
    }

    /// Moves an op.
    pub fn move_op(&mut self, op: impl OpView, point: InsertPoint) {
        self.ir.move_op(op.op(), point);
        self.notify(op.op(), Listener::inserted);
    }
}

/// Blocks and regions.
impl Rewriter<'_> {
    /// Adds a block with arguments of these types to `region`, before the block `next` or else at the end.
    pub fn create_block(&mut self, region: Region, next: Option<Block>, types: &[Type], location: Location) -> Block {
        let block = self.ir.insert_block(region, next);
        for &ty in types {
            self.ir.add_argument(block, ty, location);
        }
        block
    }

    /// Adds an argument after the others.
    pub fn add_argument(&mut self, block: Block, ty: Type, location: Location) -> Value {
        self.ir.add_argument(block, ty, location)
    }

    /// Moves the ops from `point` on into a new block just after theirs.
    pub fn split_block(&mut self, point: InsertPoint) -> Block {
        let block = point.block(self);
        let region = block.region(self).expect("only a block in a region can be split");
        let tail = self.ir.insert_block(region, block.next(self));
        if let InsertPoint::Before(first) = point {
            let ops: Vec<Op> = std::iter::successors(Some(first), |op| op.next(self)).collect();
            for op in ops {
                self.move_op(op, InsertPoint::End(tail));
            }
        }
        tail
    }

    /// Moves the ops of `block` to `point`, with `arguments` in place of its arguments, and erases it.
    pub fn inline_block(&mut self, block: Block, point: InsertPoint, arguments: &[Value]) {
        assert!(point.block(self) != block, "a block cannot be inlined into itself");
        let own = block.arguments(self);
        assert!(
            own.get(arguments.len()..).is_some_and(|rest| rest.iter().all(|argument| argument.is_unused(self))),
            "a block that is inlined needs one replacement per argument: it has {}, but got {}",
            counted(own.len(), "argument"),
            counted(arguments.len(), "value")
        );
        for (index, &value) in arguments.iter().enumerate() {
            self.replace_uses(block.argument(self, index), value);
        }
        while let Some(op) = block.first_op(self) {
            self.move_op(op, point);
        }
        self.ir.erase_blocks(&[block]);
    }

    /// Moves all blocks of `source` into `target`, before the block `next` or else at the end.
    pub fn move_blocks(&mut self, source: Region, target: Region, next: Option<Block>) {
        assert!(source != target, "the blocks of a region cannot be moved into that same region");
        while let Some(block) = source.entry(self) {
            self.ir.move_block(block, target, next);
        }
    }

    /// Erases blocks that nothing else refers to. They may refer to each other.
    pub fn erase_blocks(&mut self, blocks: &[Block]) {
        if self.listener.is_some() {
            for &block in blocks {
                self.release_block(block);
            }
        }
        self.ir.erase_blocks(blocks);
    }
}
