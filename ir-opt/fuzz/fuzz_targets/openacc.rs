//! Any text is refused as C and as Fortran, or gives IR that verifies and reads back.
#![no_main]

use ir_core::{Context, on_large_stack};
use ir_openacc::{DIALECT, export, import};
use ir_parse::{Source, parse};

libfuzzer_sys::fuzz_target!(|text: &str| on_large_stack(|| check(text)));

fn check(text: &str) {
    let context = Context::new().with_dialect(&DIALECT).with_threads(1);
    for name in ["input.c", "input.f90", "input.f"] {
        let Ok((ir, _)) = import(&context, &Source::new(name, text), &Default::default()) else { continue };
        let printed = ir_print::print(&ir, &Default::default());
        match parse(&context, &Source::new("again.mlir", printed.as_str()), &Default::default()) {
            Ok(again) => assert_eq!(export(&again).unwrap(), export(&ir).unwrap()),
            Err(error) => panic!("it does not read back: {error}\n{printed}"),
        }
    }
}
