//! Any text is refused, or gives a program that reads back from its JSON and from its text.
#![no_main]

use std::sync::LazyLock;

use ir_opt::ir::on_large_stack;
use ir_opt::parser::{ParseOptions, Source, parse};
use ir_opt::{Context, json};

static CONTEXT: LazyLock<Context> =
    LazyLock::new(|| ir_opt::context().with_unregistered_dialects(true).with_threads(1));

libfuzzer_sys::fuzz_target!(|text: &str| on_large_stack(|| check(text)));

fn check(text: &str) {
    let Ok(ir) = json::parse(&CONTEXT, &Source::new("input.json", text)) else { return };
    let written = json::print(&ir);
    match json::parse(&CONTEXT, &Source::new("written.json", written.as_str())) {
        Ok(again) => assert_eq!(json::print(&again), written),
        Err(error) => panic!("its JSON does not read back: {error}\n{written}"),
    }
    let printed = ir_opt::print(&ir);
    let options = ParseOptions::default().with_implicit_module(false);
    if let Err(error) = parse(&CONTEXT, &Source::new("printed.mlir", printed.as_str()), &options) {
        panic!("its text does not read back: {error}\n{printed}");
    }
}
