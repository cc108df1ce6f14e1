//! `cargo bench -p ir-ptx`: both directions and `ptx-dce`, with a thread per core, in bytes of PTX per second.

use std::fmt::Write;

use divan::Bencher;
use divan::counter::BytesCount;
use ir_core::{Context, Ir};
use ir_parse::{ParseOptions, Source};
use ir_pass::{PassManager, Pipeline};
use ir_print::PrintOptions;

/// How many kernels, of how many steps: about 5 MB either way.
const SHAPES: [(usize, usize); 2] = [(500, 20), (1, 10_000)];

fn main() {
    divan::main();
}

/// Code as compilers write it, with a new register for each result, but without their comments.
fn program(kernels: usize, steps: usize) -> String {
    let mut text = String::from(".version 8.0\n.target sm_80\n.address_size 64\n.file 1 \"bench.cu\"\n");
    for kernel in 0..kernels {
        let count = 4 * steps + 5;
        _ = write!(
            text,
            ".visible .entry kernel{kernel}(.param .u64 data)\n{{\n\t.reg .pred \t%p<{count}>;\n\t.reg .b32 \t%r<{count}>;\n\
             \t.reg .f32 \t%f<{count}>;\n\t.reg .b64 \t%rd<{count}>;\n\tld.param.u64 \t%rd0, [data];\n"
        );
        for step in 0..steps {
            let [a, b, c, d] = [1, 2, 3, 4].map(|number| 4 * step + number);
            let line = step % 500;
            let offset = step % 64 * 16;
            _ = write!(
                text,
                "\t.loc\t1 {line} 5\n\tmov.u32 \t%r{a}, %tid.x;\n\tmad.lo.s32 \t%r{b}, %r{a}, {step}, %r{a};\n\
                 \tand.b32  \t%r{c}, %r{b}, 1023;\n\tmul.wide.s32 \t%rd{a}, %r{c}, 4;\n\tadd.s64 \t%rd{b}, %rd0, %rd{a};\n\
                 \tsetp.ge.s32 \t%p{a}, %r{b}, %r{c};\n\t@%p{a} bra \t$L__BB{kernel}_{step};\n\t.loc\t1 {line} 9\n\
                 \tld.global.nc.v2.f32 \t{{%f{a}, %f{b}}}, [%rd{b}+{offset}];\n\
                 \tfma.rn.f32 \t%f{c}, %f{a}, 0f3FB8AA3B, %f{b};\n\tex2.approx.ftz.f32 \t%f{d}, %f{c};\n\
                 \tst.global.f32 \t[%rd{b}], %f{d};\n$L__BB{kernel}_{step}:\n"
            );
        }
        text += "\tret;\n}\n";
    }
    text
}

fn context() -> Context {
    Context::new().with_dialect(&ir_ptx::DIALECT)
}

fn read(text: &str) -> Ir {
    ir_ptx::import(&context(), &Source::new("bench", text), &Default::default()).unwrap().0
}

fn print(ir: &Ir) -> String {
    ir_print::print(ir, &PrintOptions::default().with_verified_input(true))
}

fn sized<'a, 'b>(bencher: Bencher<'a, 'b>, (kernels, steps): (usize, usize)) -> (Bencher<'a, 'b>, String) {
    let text = program(kernels, steps);
    (bencher.counter(BytesCount::of_str(&text)), text)
}

/// Verifying is part of it.
#[divan::bench(args = SHAPES, sample_count = 10)]
fn import(bencher: Bencher, shape: (usize, usize)) {
    let (bencher, text) = sized(bencher, shape);
    bencher.bench(|| read(&text));
}

#[divan::bench(args = SHAPES, sample_count = 10)]
fn export(bencher: Bencher, shape: (usize, usize)) {
    let (bencher, text) = sized(bencher, shape);
    let ir = read(&text);
    bencher.bench(|| ir_ptx::export(&ir).unwrap());
}

/// All that `ir-translate --import-ptx` does.
#[divan::bench(args = SHAPES, sample_count = 10)]
fn import_to_text(bencher: Bencher, shape: (usize, usize)) {
    let (bencher, text) = sized(bencher, shape);
    bencher.bench(|| {
        let ir = read(&text);
        (print(&ir), ir)
    });
}

/// All that `ir-translate --export-ptx` does.
#[divan::bench(args = SHAPES, sample_count = 10)]
fn export_from_text(bencher: Bencher, shape: (usize, usize)) {
    let (bencher, text) = sized(bencher, shape);
    let mlir = print(&read(&text));
    bencher.bench(|| {
        let ir = ir_parse::parse(&context(), &Source::new("bench", &mlir), &ParseOptions::default()).unwrap();
        (ir_ptx::export(&ir).unwrap(), ir)
    });
}

#[divan::bench(args = SHAPES, sample_count = 10)]
fn dce(bencher: Bencher, shape: (usize, usize)) {
    let (bencher, text) = sized(bencher, shape);
    let manager = PassManager::new(Pipeline::new().pass(ir_ptx::Dce::default())).with_verifier(false);
    bencher.with_inputs(|| read(&text)).bench_local_refs(|ir| manager.run(ir).unwrap());
}
