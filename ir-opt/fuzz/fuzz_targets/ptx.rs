//! Any text is refused, or is imported, printed, read back, rewritten, exported and imported again.
//! Text that is MLIR of the `ptx` dialect is rewritten and exported.

#![no_main]

use ir_core::{Context, Ir};
use ir_parse::{ParseOptions, Source};
use ir_pass::{PassManager, PassRegistry};
use ir_print::PrintOptions;

fn rewrite(ir: &mut Ir) {
    let passes = PassRegistry::standard().with_passes(ir_ptx::PASSES).parse_passes("canonicalize,symbol-dce,ptx-dce");
    PassManager::new(passes.unwrap()).run(ir).expect("passes keep the IR valid");
}

fn check(text: &str) {
    let context = Context::new().with_dialect(&ir_ptx::DIALECT).with_threads(1);
    let import = |text: &str| ir_ptx::import(&context, &Source::new("fuzz.ptx", text), &Default::default());
    let parse = |text: &str| ir_parse::parse(&context, &Source::new("fuzz.mlir", text), &ParseOptions::default());
    if let Ok((mut ir, _)) = import(text) {
        let ptx = ir_ptx::export(&ir).expect("what is imported can be exported");
        let again = parse(&ir_print::print(&ir, &PrintOptions::default())).expect("what is printed reads back");
        assert_eq!(ir_ptx::export(&again).unwrap(), ptx);
        import(&ptx).expect("what is exported can be imported");
        rewrite(&mut ir);
        ir_ptx::export(&ir).expect("passes keep it fit for export");
    } else if let Ok(mut ir) = parse(text) {
        parse(&ir_print::print(&ir, &PrintOptions::default())).expect("what is printed reads back");
        _ = ir_ptx::export(&ir);
        rewrite(&mut ir);
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| ir_core::on_large_stack(|| check(text)));
