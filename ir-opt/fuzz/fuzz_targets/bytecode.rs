//! Any bytes are refused, or give a program that prints, and reads back from its bytecode.
#![no_main]

use std::sync::LazyLock;

use ir_opt::ir::on_large_stack;
use ir_opt::{Context, bytecode, bytecode_options};

static CONTEXT: LazyLock<Context> =
    LazyLock::new(|| ir_opt::context().with_unregistered_dialects(true).with_threads(1));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| on_large_stack(|| check(bytes)));

fn check(bytes: &[u8]) {
    let options = bytecode_options();
    let Ok(ir) = bytecode::read(&CONTEXT, "input.mlirbc", bytes, &options) else { return };
    let printed = ir_opt::print(&ir);
    let Ok(written) = bytecode::write(&ir, &options) else { return };
    match bytecode::read(&CONTEXT, "written.mlirbc", &written, &options) {
        Ok(again) => assert_eq!(ir_opt::print(&again), printed),
        Err(error) => panic!("its bytecode does not read back: {error}\n{printed}"),
    }
}
