//! Any bytes are refused with errors that can be shown, or survive round trips and `canonicalize`.
#![no_main]

use std::hint::black_box;
use std::sync::LazyLock;

use ir_opt::ir::on_large_stack;
use ir_opt::parser::{ParseOptions, Report, ReportFormat, Source, parse};
use ir_opt::printer::{PrintOptions, print};
use ir_opt::{Context, Ir, json};

/// The first knows every dialect. In the others, whatever a fixture has of some dialects is carried.
static CONTEXTS: LazyLock<[Context; 3]> = LazyLock::new(|| {
    let whole = ir_opt::context().with_unregistered_dialects(true).with_threads(1);
    let without = |names: &[&str]| names.iter().fold(whole.clone(), |context, name| context.with_dialect_carried(name));
    [whole.clone(), without(&["scf", "cf", "linalg", "memref"]), without(&["func", "affine", "vector"])]
});

// One thread for the whole iteration, instead of one for each step.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| on_large_stack(|| check(bytes)));

fn check(bytes: &[u8]) {
    let context = &CONTEXTS[bytes.len() % CONTEXTS.len()];
    let keeps = bytes.len() % 4 == 0;
    let options = ParseOptions::default().with_names_kept(keeps).with_comments_kept(keeps);
    let Ok(source) = Source::from_bytes("input.mlir", bytes.to_vec()) else { return };
    let mut ir = match parse(context, &source, &options) {
        Ok(ir) => ir,
        Err(error) => {
            for diagnostic in error.diagnostics() {
                black_box(Report::new(ReportFormat::Pretty).render(diagnostic, &source));
            }
            return;
        }
    };
    read_back(context, &ir, PrintOptions::default(), "parsing");
    if ir.check_generic_form().is_err() {
        check_carried(context, &ir);
    }
    if let Err(error) = ir_opt::run_passes(&mut ir, "canonicalize") {
        panic!("`canonicalize` failed: {error}");
    }
    read_back(context, &ir, PrintOptions::default(), "`canonicalize`");
}

/// Carried ops also survive locations and JSON.
fn check_carried(context: &Context, ir: &Ir) {
    read_back(context, ir, PrintOptions::default().with_locations(true), "adding locations");
    let stored = json::print(ir);
    match json::parse(context, &Source::new("stored.json", stored.as_str())) {
        Ok(again) => assert_eq!(json::print(&again).lines().count(), stored.lines().count(), "JSON has changed"),
        Err(error) => panic!("its JSON does not read back: {error}\n{stored}"),
    }
}

fn read_back(context: &Context, ir: &Ir, options: PrintOptions, step: &str) {
    let text = print(ir, &options);
    if let Err(error) = parse(context, &Source::new("printed.mlir", text.as_str()), &ParseOptions::default()) {
        panic!("after {step} it does not read back: {error}\n{text}");
    }
}
