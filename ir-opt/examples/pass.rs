//! A pass of your own: a multiplication by a power of two becomes a shift.
//!
//! ```sh
//! cargo run --example pass
//! ```

use ir_opt::dialects::arith::build::{self, BinaryOp};
use ir_opt::ir::{Op, PatternSet, Rewriter};
use ir_opt::pass::{GreedyOptions, Pass, PassContext, PassManager, PassOutcome, Pipeline, rewrite_greedily};
use ir_opt::{Diagnostic, Ir};

fn multiply_by_shifting(rw: &mut Rewriter<'_>, product: Op) -> Option<()> {
    let factor = product.operand(rw, 1).constant(rw)?.as_int().filter(|factor| factor.is_power_of_two())?;
    let input = product.operand(rw, 0);
    let location = product.location(rw);
    let places = rw.value(build::int(input.ty(rw), factor.trailing_zeros().into(), location));
    rw.replace_with(product, build::binary(BinaryOp::ShLI, input, places, location));
    Some(())
}

struct ReduceStrength;

impl Pass for ReduceStrength {
    fn name(&self) -> &str {
        "reduce-strength"
    }

    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let mut patterns = PatternSet::default();
        patterns.add(BinaryOp::MulI.name(), "multiply-by-shifting", multiply_by_shifting);
        Ok(rewrite_greedily(ir, op, &patterns, &GreedyOptions::default()).changed.into())
    }
}

fn main() -> Result<(), ir_opt::Error> {
    let mut ir = ir_opt::parse(
        "func.func @bits(%bytes: i32) -> i32 {
           %eight = arith.constant 8 : i32
           %bits = arith.muli %bytes, %eight : i32
           return %bits : i32
         }",
    )?;
    PassManager::new(Pipeline::new().pass(ReduceStrength)).run(&mut ir)?;
    print!("{}", ir_opt::print(&ir));
    Ok(())
}
