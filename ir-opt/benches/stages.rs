//! `cargo bench`: each stage and each pass, on one thread, at one and ten times a usual size.

#[path = "../tests/support/mod.rs"]
mod support;

use divan::Bencher;
use divan::counter::BytesCount;
use ir_opt::Ir;
use ir_opt::parser::{ParseOptions, Source};
use ir_opt::printer::PrintOptions;

/// How many functions, of how many steps.
const SHAPES: [(usize, usize); 4] = [(100, 50), (1000, 50), (1, 5000), (1, 50_000)];

fn main() {
    divan::main();
}

fn read(text: &str) -> Ir {
    let options = ParseOptions::default().with_verifier(false);
    ir_opt::parser::parse(&ir_opt::context().with_threads(1), &Source::new("bench", text), &options).unwrap()
}

fn sized<'a, 'b>(bencher: Bencher<'a, 'b>, (functions, steps): (usize, usize)) -> (Bencher<'a, 'b>, String) {
    let text = support::program(functions, steps);
    (bencher.counter(BytesCount::of_str(&text)), text)
}

#[divan::bench(args = SHAPES, sample_count = 10)]
fn lex(bencher: Bencher, shape: (usize, usize)) {
    let (bencher, text) = sized(bencher, shape);
    bencher.bench(|| ir_opt::parser::tokenize(&text).count());
}

#[divan::bench(args = SHAPES, sample_count = 10)]
fn parse(bencher: Bencher, shape: (usize, usize)) {
    let (bencher, text) = sized(bencher, shape);
    bencher.bench(|| read(&text));
}

#[divan::bench(args = SHAPES, sample_count = 10)]
fn verify(bencher: Bencher, shape: (usize, usize)) {
    let (bencher, text) = sized(bencher, shape);
    let ir = read(&text);
    bencher.bench(|| ir.verify().unwrap());
}

#[divan::bench(args = SHAPES, sample_count = 10)]
fn print(bencher: Bencher, shape: (usize, usize)) {
    let (bencher, text) = sized(bencher, shape);
    let ir = read(&text);
    bencher.bench(|| ir_opt::printer::print(&ir, &PrintOptions::default().with_verified_input(true)));
}

macro_rules! passes {
    ($($name:ident),*) => {$(
        #[divan::bench(args = SHAPES, sample_count = 5)]
        fn $name(bencher: Bencher, shape: (usize, usize)) {
            let (bencher, text) = sized(bencher, shape);
            let pass = stringify!($name).replace('_', "-");
            bencher.with_inputs(|| read(&text)).bench_local_refs(|ir| ir_opt::run_passes(ir, &pass).unwrap());
        }
    )*};
}

passes!(
    canonicalize,
    cse,
    sccp,
    inline,
    symbol_dce,
    loop_invariant_code_motion,
    mem2reg,
    lower_affine,
    convert_scf_to_cf,
    lower_to_llvm
);

/// A function of `size` updates, whose results are all read in the end.
fn tensor_updates(size: usize) -> String {
    let mut text = "func.func @f(%t0: tensor<64xf32>, %x: f32, %i: index) -> tensor<64xf32> {\n".to_owned();
    for step in 0..size / 2 {
        text += &format!("%e{step} = tensor.extract %t{}[%i] : tensor<64xf32>\n", step.saturating_sub(step % 3));
        text += &format!("%t{} = tensor.insert %e{step} into %t{step}[%i] : tensor<64xf32>\n", step + 1);
    }
    text + &format!("return %t{} : tensor<64xf32>\n}}", size / 2)
}

fn slice_chain(size: usize) -> String {
    let mut text = "func.func @f(%t0: tensor<?xf32>, %x: f32) -> tensor<?xf32> {\n".to_owned();
    for step in 0..size / 3 {
        text += &format!(
            "%s{step} = tensor.extract_slice %t{step}[{step}] [4] [1] : tensor<?xf32> to tensor<4xf32>
             %f{step} = linalg.fill ins(%x : f32) outs(%s{step} : tensor<4xf32>) -> tensor<4xf32>
             %t{} = tensor.insert_slice %f{step} into %t{step}[{step}] [4] [1] : tensor<4xf32> into tensor<?xf32>\n",
            step + 1
        );
    }
    text + &format!("return %t{} : tensor<?xf32>\n}}", size / 3)
}

fn call_chain(size: usize) -> String {
    let header = |level: usize| format!("func.func private @f{level}(%t: tensor<4xf32>) -> tensor<4xf32> {{\n");
    let mut text = String::new();
    for level in 0..size / 3 {
        text += &header(level);
        text += &format!(
            "%r = call @f{}(%t) : (tensor<4xf32>) -> tensor<4xf32>\nreturn %r : tensor<4xf32>\n}}\n",
            level + 1
        );
    }
    text + &header(size / 3) + "%r = arith.addf %t, %t : tensor<4xf32>\nreturn %r : tensor<4xf32>\n}"
}

macro_rules! tensor_shapes {
    ($($shape:ident),*) => {
        mod bufferize {$(
            #[divan::bench(args = [5_000, 50_000], sample_count = 5)]
            fn $shape(bencher: divan::Bencher, size: usize) {
                let text = super::$shape(size);
                bencher.with_inputs(|| super::read(&text)).bench_local_refs(|ir| ir_opt::run_passes(ir, "bufferize-and-free").unwrap());
            }
        )*}
    };
}

tensor_shapes!(tensor_updates, slice_chain, call_chain);
