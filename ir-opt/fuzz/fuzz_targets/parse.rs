//! Any bytes are refused with errors that can be shown, or survive round trips and `canonicalize`.
#![no_main]

use std::hint::black_box;
use std::sync::LazyLock;

use ir_opt::ir::on_large_stack;
use ir_opt::parser::{ParseOptions, Report, ReportFormat, Source, parse};
use ir_opt::{Context, Ir};

static CONTEXT: LazyLock<Context> =
    LazyLock::new(|| ir_opt::context().with_unregistered_dialects(true).with_threads(1));

// One thread for the whole iteration, instead of one for each step.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| on_large_stack(|| check(bytes)));

fn check(bytes: &[u8]) {
    let Ok(source) = Source::from_bytes("input.mlir", bytes.to_vec()) else { return };
    let mut ir = match parse(&CONTEXT, &source, &ParseOptions::default()) {
        Ok(ir) => ir,
        Err(error) => {
            for diagnostic in error.diagnostics() {
                black_box(Report::new(ReportFormat::Pretty).render(diagnostic, &source));
            }
            return;
        }
    };
    assert_reads_back(&ir, "parsing");
    if let Err(error) = ir_opt::run_passes(&mut ir, "canonicalize") {
        panic!("`canonicalize` failed: {error}");
    }
    assert_reads_back(&ir, "`canonicalize`");
}

fn assert_reads_back(ir: &Ir, step: &str) {
    let text = ir_opt::print(ir);
    if let Err(error) = parse(&CONTEXT, &Source::new("printed.mlir", text.as_str()), &ParseOptions::default()) {
        panic!("after {step} it does not read back: {error}\n{text}");
    }
}
