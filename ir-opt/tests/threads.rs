//! The number of threads never shows in the result.

mod support;

use ir_opt::printer::{PrintOptions, print};
use support::{lenient, parse_in, program};

fn for_each_count(work: impl Fn(&ir_opt::Context) -> String) -> String {
    let [one, two, eight] = [1, 2, 8].map(|threads| work(&lenient().with_threads(threads)));
    assert!(one == two && one == eight, "the results differ");
    one
}

#[test]
fn output_is_the_same_bytes() {
    // Large enough to be read in pieces and to fill several zones.
    let text = format!("module {{\n{}}}\n", program(100, 36));
    for_each_count(|context| {
        let mut ir = parse_in(context, &text).unwrap();
        let read = print(&ir, &PrintOptions::default().with_generic_form(true).with_locations(true));
        ir_opt::run_passes(&mut ir, "func.func(mem2reg,sccp),canonicalize,cse,inline,lower-affine").unwrap();
        read + &ir_opt::print(&ir)
    });
}

#[test]
fn what_ties_pieces_together_reads_the_same() {
    let part = |prefix: &str| program(30, 40).replace("@f", &format!("@{prefix}"));
    let between = |first: &str, second: &str| format!("{}{first}\n{}{second}\n{}", part("a"), part("b"), part("c"));
    for (first, second, wanted) in [
        ("oops", "func.func @late() { }", "there is no op `oops`"),
        ("\"demo.use\"(%far) : (i1) -> ()", "%far = \"demo.make\"() : () -> i1", "\"demo.use\"(%0)"),
        (
            "\"demo.a\"() {id = distinct[4]<>} : () -> ()",
            "\"demo.b\"() {id = distinct[4]<>} : () -> ()",
            "\"demo.b\"() {id = distinct[0]<>}",
        ),
        ("!word = i16", "func.func private @late(!word)", "@late(i16)"),
        ("func.func private @a1()", "", "`@a1` is defined twice"),
    ] {
        let text = between(first, second);
        let result = for_each_count(|context| {
            parse_in(context, &text).map_or_else(|error| error.to_string(), |ir| ir_opt::print(&ir))
        });
        assert!(result.contains(wanted), "{first}");
    }
}

#[test]
fn lowered_programs_are_the_same_bytes() {
    // Each copy asks for the same runtime functions and strings, from its own thread.
    let copy = |number| {
        include_str!("programs/buffers.mlir")
            .replace("!any", &format!("!any{number}"))
            .replace('@', &format!("@n{number}_"))
    };
    let text = (0..30).map(copy).collect::<String>();
    let lowered = for_each_count(|context| {
        let mut ir = parse_in(context, &text).unwrap();
        ir_opt::lower_to_llvm(&mut ir).unwrap();
        ir_opt::print(&ir)
    });
    assert_eq!(lowered.matches("llvm.func @malloc").count(), 1);
    assert!(!lowered.contains("unrealized"));
}
