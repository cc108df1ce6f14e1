//! The forms on buffers of the built-in ops.

mod compute;
mod crossings;
mod making;
mod views;

use std::sync::LazyLock;

use ir_core::{Ir, Op, OpName, OpState};
use ir_dialects::{arith, bufferization, linalg, tensor, ub, vector};
use rustc_hash::FxHashMap;

use crate::flow::insert_with_regions_of;
use crate::interface::{Access, Behaviour, Bufferizable, Origin};
use crate::rewrite::Buffers;

type Describe = fn(&Ir, Op, &mut Behaviour);
type Rewrite = fn(&mut Buffers<'_>, Op);

struct Rule(Describe, Rewrite);

impl Bufferizable for Rule {
    fn describe(&self, ir: &Ir, op: Op, behaviour: &mut Behaviour) {
        self.0(ir, op, behaviour);
    }

    fn bufferize(&self, rw: &mut Buffers<'_>, op: Op) {
        self.1(rw, op);
    }
}

static STRUCTURED: Rule = Rule(compute::describe_structured, compute::structured);

static RULES: LazyLock<FxHashMap<OpName, Rule>> = LazyLock::new(|| {
    use bufferization::ops as b;
    use tensor::ops as t;
    use vector::ops as v;
    FxHashMap::from_iter([
        (arith::ops::Constant::NAME, Rule(|_, _, it| _ = it.result(0, Origin::ReadOnly), making::constant)),
        (arith::ops::Select::NAME, Rule(views::describe_select, views::select)),
        (b::AllocTensor::NAME, Rule(making::describe_alloc_tensor, making::alloc_tensor)),
        (b::DeallocTensor::NAME, Rule(takes_shape, crossings::dealloc_tensor)),
        (b::Materialize::NAME, Rule(crossings::describe_materialize, crossings::materialize)),
        (b::ToBuffer::NAME, Rule(crossings::describe_to_buffer, crossings::to_buffer)),
        (b::ToTensor::NAME, Rule(crossings::describe_to_tensor, crossings::to_tensor)),
        (linalg::ops::Softmax::NAME, Rule(compute::describe_softmax, compute::softmax)),
        (t::Cast::NAME, Rule(|_, _, it| _ = it.operand(0, Access::Pass).result(0, Origin::Same(0)), views::cast)),
        (t::CollapseShape::NAME, Rule(rearranges, views::collapse_shape)),
        (t::Concat::NAME, Rule(reads, making::concat)),
        (t::Dim::NAME, Rule(takes_shape, |rw, op| renamed(rw, op, ir_dialects::memref::ops::Dim::NAME))),
        (t::Empty::NAME, Rule(is_undefined, making::empty)),
        (t::ExpandShape::NAME, Rule(rearranges, views::expand_shape)),
        (t::Extract::NAME, Rule(reads, compute::extract)),
        (t::ExtractSlice::NAME, Rule(views::describe_extract_slice, views::extract_slice)),
        (t::FromElements::NAME, Rule(reads, making::from_elements)),
        (t::Generate::NAME, Rule(reads, making::generate)),
        (
            t::Insert::NAME,
            Rule(|_, _, it| _ = it.operand(1, Access::Update).result(0, Origin::Same(1)), compute::insert),
        ),
        (t::InsertSlice::NAME, Rule(views::describe_insert_slice, views::insert_slice)),
        (t::Pad::NAME, Rule(reads, making::pad)),
        (t::ParallelInsertSlice::NAME, Rule(views::describe_insert_slice, views::insert_slice)),
        (t::Rank::NAME, Rule(takes_shape, |rw, op| renamed(rw, op, ir_dialects::memref::ops::Rank::NAME))),
        (t::Reshape::NAME, Rule(rearranges, views::reshape)),
        (t::Splat::NAME, Rule(reads, making::splat)),
        (ub::ops::Poison::NAME, Rule(is_undefined, making::poison)),
        (v::Gather::NAME, Rule(reads, compute::on_buffers)),
        (
            v::Scatter::NAME,
            Rule(|_, _, it| _ = it.operand(0, Access::Update).result(0, Origin::Same(0)), compute::vector_write),
        ),
        (v::TransferRead::NAME, Rule(reads, compute::on_buffers)),
        (v::TransferWrite::NAME, Rule(compute::describe_transfer_write, compute::vector_write)),
    ])
});

/// How `op` is bufferized, apart from control flow and calls.
pub(crate) fn of(ir: &Ir, op: Op) -> Option<&'static dyn Bufferizable> {
    if let Some(own) = op.interface::<dyn Bufferizable>(ir) {
        Some(own)
    } else if op.is::<linalg::Structured>(ir) {
        Some(&STRUCTURED)
    } else if op.is::<arith::ops::Select>(ir) && op.operand(ir, 0).ty(ir).is_shaped() {
        None
    } else {
        RULES.get(&op.name(ir)).map(|rule| rule as _)
    }
}

fn reads(_: &Ir, _: Op, _: &mut Behaviour) {}

fn takes_shape(_: &Ir, _: Op, behaviour: &mut Behaviour) {
    behaviour.operand(0, Access::Shape);
}

fn is_undefined(_: &Ir, _: Op, behaviour: &mut Behaviour) {
    behaviour.result(0, Origin::Undefined);
}

fn rearranges(_: &Ir, _: Op, behaviour: &mut Behaviour) {
    behaviour.operand(0, Access::Pass).result(0, Origin::View(0));
}

/// The op called `name` takes the same operands, and gives the same.
fn renamed(rw: &mut Buffers<'_>, op: Op, name: OpName) {
    let operands = rw.operand_buffers(op);
    let state = OpState::new(name, op.location(rw)).operands(&operands).results(&op.result_types(rw));
    let value = rw.value(state);
    rw.finish(op, &[value]);
}

/// Makes `op` again, on buffers and without results. It gives the operands.
fn without_results(rw: &mut Buffers<'_>, op: Op) -> ir_core::Values {
    let mut state = OpState::like(rw, op);
    state.operands = rw.operand_buffers(op);
    state.result_types.clear();
    insert_with_regions_of(rw, state, op).operands(rw).into()
}
