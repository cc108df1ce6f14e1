//! Any text is refused by `--upgrade`, or becomes text that reads without it.
#![no_main]

use std::sync::LazyLock;

use ir_opt::Context;
use ir_opt::ir::on_large_stack;
use ir_opt::parser::{ParseOptions, Source, parse};

static CONTEXT: LazyLock<Context> =
    LazyLock::new(|| ir_opt::context().with_unregistered_dialects(true).with_threads(1));

libfuzzer_sys::fuzz_target!(|text: &str| on_large_stack(|| check(text)));

fn check(text: &str) {
    let options = ParseOptions::default().with_upgrade(true);
    let Ok(ir) = parse(&CONTEXT, &Source::new("old.mlir", text), &options) else { return };
    let today = ir_opt::print(&ir);
    if let Err(error) = parse(&CONTEXT, &Source::new("today.mlir", today.as_str()), &ParseOptions::default()) {
        panic!("it does not read back: {error}\n{today}");
    }
}
