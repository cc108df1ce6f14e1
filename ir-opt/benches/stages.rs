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
    convert_scf_to_cf
);
