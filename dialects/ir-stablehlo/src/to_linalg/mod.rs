//! `stablehlo-legalize-to-linalg`: to `linalg`, `tensor`, `scf` and scalar arithmetic, for one device.
//!
//! Most ops are lowered as a formula for the element at an index. An op that only moves elements, or an elementwise op
//! with one such user, is *deferred*: its formula becomes part of its users', so a chain needs one loop and one
//! buffer. Tensors of rank 0 become scalars, tuples their members, tokens nothing, and unsigned integers signless.

mod checks;
mod control;
mod convert;
mod elementwise;
mod fft;
mod indexing;
mod matrices;
mod movement;
mod normalization;
mod products;
mod random;
mod reductions;
mod sort;
mod support;
mod values;

use ir_core::{Attr, Diagnostic, Ir, Op, Region, Type, Values};
use ir_pass::{Pass, PassContext, PassInfo, PassOutcome};
use values::Lowering;

use crate::emit::{Builder, Term, Terms, single};
use crate::shared::dims::{number, numbers};

pub(crate) const INFO: PassInfo = PassInfo::new(
    "stablehlo-legalize-to-linalg",
    "Lower StableHLO, and drop Shardy's annotations, for one device",
    |_, _| Ok(Box::new(ToLinalg)),
);

struct ToLinalg;

impl Pass for ToLinalg {
    fn name(&self) -> &str {
        INFO.name()
    }

    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        if !support::check(ir, root)? {
            return Ok(false.into());
        }
        let builder = Builder::before(ir, root);
        let lowering = Lowering::new(&builder);
        lowering.lower_in_place(root);
        lowering.erase_the_old();
        Ok(true.into())
    }
}

/// An op that is being lowered, as it was.
struct Node<'b> {
    lowering: &'b Lowering<'b>,
    op: Op,
    /// Its name without the dialect.
    name: &'static str,
    operands: Values,
    results: Values,
}

impl<'b> Node<'b> {
    fn b(&self) -> crate::emit::Emit<'b> {
        self.lowering.b
    }

    fn optional(&self, name: &str) -> Option<Attr> {
        self.b().read(|ir| self.op.attribute(ir, name).or_else(|| self.op.property(ir, name)))
    }

    fn property(&self, name: &str) -> Attr {
        self.optional(name).expect("the verifier has seen this property")
    }

    fn numbers(&self, name: &str) -> &'static [i64] {
        numbers(self.property(name))
    }

    fn dim(&self, name: &str) -> usize {
        number(self.property(name)) as usize
    }

    fn region(&self, index: usize) -> Region {
        self.b().read(|ir| self.op.region(ir, index))
    }

    fn operand_type(&self, operand: usize) -> Type {
        self.b().term(self.operands[operand]).ty
    }

    fn result_type(&self, result: usize) -> Type {
        self.b().term(self.results[result]).ty
    }

    /// The shape of an operand.
    fn shape(&self, operand: usize) -> &'static [i64] {
        self.b().term(self.operands[operand]).shape()
    }

    /// The element type of an operand, with its sign.
    fn element(&self, operand: usize) -> Type {
        self.operand_type(operand).element_or_self()
    }

    /// The shape of the first result.
    fn result_shape(&self) -> &'static [i64] {
        self.b().term(self.results[0]).shape()
    }

    fn result_element(&self) -> Type {
        self.result_type(0).element_or_self()
    }

    /// An element of an operand. One of rank 0 has the same at any index.
    fn at(&self, operand: usize, index: &[Term<'b>]) -> Term<'b> {
        self.lowering.element(self.operands[operand], index)
    }

    fn tensor(&self, operand: usize) -> Term<'b> {
        self.lowering.tensor(self.operands[operand])
    }

    /// The results, which have one shape, from a formula for their elements.
    fn generate(&self, body: &mut dyn FnMut(&[Term<'b>]) -> Terms<'b>) -> Terms<'b> {
        let element = |result| convert::signless(self.result_type(result).element_or_self());
        let elements: ir_core::Types = (0..self.results.len()).map(element).collect();
        self.b().generate_all(self.result_shape(), &elements, body)
    }

    /// What a region returns for `arguments`, with each tensor of rank 0 as a scalar.
    fn apply(&self, region: usize, arguments: &[Term<'b>]) -> Terms<'b> {
        self.lowering.apply(self.region(region), arguments)
    }
}

/// How an op is lowered.
#[derive(Clone, Copy)]
enum Way {
    /// By a formula that only reads one element, or needs none. It is always deferred.
    View(Formula),
    /// By a formula that reads each operand at the same index.
    Elementwise,
    /// By any other formula.
    Formula(Formula),
    /// As a whole, to the leaves of its results.
    Whole(for<'b> fn(&Node<'b>) -> Terms<'b>),
}

type Formula = for<'b> fn(&Node<'b>, &[Term<'b>]) -> Term<'b>;

/// `None` if it cannot be.
fn way_of(ir: &Ir, op: Op) -> Option<Way> {
    let name = op.name(ir).as_str();
    if !op.def(ir).is_registered() {
        return None;
    }
    if let Some(name) = name.strip_prefix("sdy.") {
        return Some(Way::Whole(match name {
            "constant" => movement::constant,
            "named_computation" | "manual_computation" => control::inline,
            "mesh" | "sharding_group" => |_| Terms::new(),
            _ => control::forward,
        }));
    }
    Some(match name.strip_prefix("stablehlo.")? {
        name if elementwise::is_elementwise(name) => Way::Elementwise,
        "constant" if movement::is_splat(ir, op) => Way::View(movement::splat),
        "constant" => Way::Whole(movement::constant),
        "iota" | "dynamic_iota" => Way::View(movement::iota),
        "broadcast" => Way::View(movement::broadcast),
        "broadcast_in_dim" | "dynamic_broadcast_in_dim" => Way::View(movement::broadcast_in_dim),
        "transpose" => Way::View(movement::transpose),
        "reverse" => Way::View(movement::reverse),
        "slice" => Way::View(movement::slice),
        "reshape" | "dynamic_reshape" if movement::keeps_larger_dims(ir, op) => Way::View(movement::squeeze),
        "reshape" | "dynamic_reshape" => Way::Whole(movement::reshape),
        "get_dimension_size" => Way::View(movement::dimension_size),
        "replica_id" | "partition_id" => Way::View(|node, _| node.b().number(Type::I32, 0.0)),
        "dynamic_slice" => Way::Whole(movement::dynamic_slice),
        "real_dynamic_slice" => Way::Formula(movement::real_dynamic_slice),
        "dynamic_update_slice" => Way::Whole(movement::dynamic_update_slice),
        "concatenate" => Way::Whole(movement::concatenate),
        "pad" => Way::Formula(movement::pad),
        "bitcast_convert" => Way::Formula(convert::bitcast),
        "gather" => Way::Formula(indexing::gather),
        "scatter" => Way::Whole(indexing::scatter),
        "dot" | "dot_general" => Way::Whole(products::dot),
        "convolution" => Way::Whole(products::convolution),
        "reduce" => Way::Whole(reductions::reduce),
        "reduce_window" => Way::Whole(reductions::reduce_window),
        "select_and_scatter" => Way::Whole(reductions::select_and_scatter),
        "map" => Way::Formula(reductions::map),
        "sort" => Way::Whole(sort::sort),
        "fft" => Way::Whole(fft::fft),
        "cholesky" => Way::Whole(matrices::cholesky),
        "triangular_solve" => Way::Whole(matrices::triangular_solve),
        "batch_norm_inference" => Way::Formula(normalization::inference),
        "batch_norm_training" => Way::Whole(normalization::training),
        "batch_norm_grad" => Way::Whole(normalization::gradient),
        "rng_bit_generator" => Way::Whole(random::bit_generator),
        "while" => Way::Whole(control::while_loop),
        "if" | "case" => Way::Whole(control::conditional),
        "composite" => Way::Whole(control::composite),
        "get_tuple_element" => Way::Whole(control::member),
        "tuple" | "optimization_barrier" | "create_token" | "after_all" => Way::Whole(control::forward),
        "all_gather"
        | "all_reduce"
        | "all_to_all"
        | "reduce_scatter"
        | "collective_broadcast"
        | "cross-replica-sum"
            if support::is_within_one_device(ir, op) =>
        {
            Way::Whole(control::forward)
        }
        "custom_call" => match &*op.property(ir, "call_target_name")?.as_str()? {
            "Sharding" if op.operand_types(ir) == op.result_types(ir) => Way::Whole(control::forward),
            target if checks::is_check(ir, op, target) => Way::Whole(checks::expect),
            _ => return None,
        },
        _ => return None,
    })
}
