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
fn what_needs_an_alias_gets_one_in_generic_form_wherever_it_stands() {
    let map = "affine_map<(i) -> (i + 1)>";
    let buffer = format!("memref<4xi8, {map}>");
    for last in [
        format!(r#""demo.a"() {{m = {map}}} : () -> ()"#),
        format!(r#""demo.a"() : () -> {buffer}"#),
        format!(r#""demo.a"() ({{ ^bb0(%x: {buffer}): }}) : () -> ()"#),
        format!("%i = arith.constant 0 : index\n%j = affine.apply {map}(%i)"),
        format!("func.call @last() {{m = [{map}]}} : () -> ()"),
    ] {
        let text = format!("{}func.func @last() {{\n{last}\nreturn\n}}", program(8, 2));
        let generic = PrintOptions::default().with_generic_form(true);
        let printed = for_each_count(|context| print(&parse_in(context, &text).unwrap(), &generic));
        assert_eq!(printed.rfind("affine_map"), Some("#map = ".len()), "{last}");
    }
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

/// One function of about 350 KB, with `early` near its start and `late` near its end.
fn long_block(early: &str, late: &str) -> String {
    let mut text =
        String::from("func.func @f(%v0: i32, %yes: i1) -> i32 {\n  %pair:2 = \"demo.two\"() : () -> (i32, i8)\n");
    for step in 1..=5000 {
        let (last, far) = (step - 1, step / 3);
        text += &match step {
            100 => format!("  {early}\n"),
            4900 => format!("  {late}\n"),
            _ if step % 50 == 0 => format!("  scf.if %yes {{\n    %in = arith.subi %v{far}, %pair#0 : i32\n  }}\n"),
            _ => String::new(),
        };
        text += &format!("  %v{step} = arith.addi %v{last}, %v{far} overflow<nsw> : i32 loc(#later)\n");
    }
    text + "  return %v5000 : i32\n}\n#later = loc(\"a.py\":1:2)\n"
}

#[test]
fn a_long_block_gives_the_same_uses_and_text() {
    let text = long_block("", r#""demo.map"() {m = affine_map<(i) -> (i)>} : () -> ()"#);
    for_each_count(|context| {
        let mut ir = parse_in(context, &text).unwrap();
        let mut shown = print(&ir, &PrintOptions::default().with_locations(true));
        let ops = ir.root().descendants(&ir);
        let numbers: std::collections::HashMap<_, _> = ops.iter().zip(0..).collect();
        for used in ops.iter().flat_map(|op| op.results(&ir)).flat_map(|result| result.uses(&ir)) {
            shown += &format!("{}.{} ", numbers[&used.op()], used.index());
        }
        ir_opt::run_passes(&mut ir, "canonicalize,cse").unwrap();
        shown + &ir_opt::print(&ir)
    });
}

#[test]
fn what_ties_a_long_block_together_reads_the_same() {
    let use_of = |value: &str, ty: &str| format!(r#""demo.use"({value}) : ({ty}) -> ()"#);
    let distinct = r#""demo.id"() {id = distinct[4]<>} : () -> ()"#;
    for (early, late, wanted) in [
        ("", "%v7 = arith.constant 1 : i32", "`%v7` is defined twice"),
        ("", r#""demo.nest"() ({ %v7 = arith.constant 1 : i32 }) : () -> ()"#, "`%v7` is defined twice"),
        ("", &use_of("%v7", "i8"), "is used as `i8`, but has type `i32`"),
        ("", &use_of("%pair#2", "i8"), "has no #2"),
        ("", &use_of("%in", "i32"), "`%in` is"),
        ("", &use_of("%v4950", "i32"), "not defined on every path"),
        (&use_of("%v4950", "i32"), "", "not defined on every path"),
        ("", "func.call @missing() : () -> ()", "@missing"),
        ("", "%wide = arith.extsi %v7 : i32 to i8", "`arith.extsi`"),
        ("", "demo.carried %v7 as %new {\n    yield %new\n  }", "demo.carried %7 as"),
        (distinct, distinct, "distinct[0]<>"),
        ("", "cf.br ^next\n^next:", "cf.br ^bb1"),
    ] {
        let text = long_block(early, late);
        let [serial, threaded] = [1, 3].map(|threads| {
            let read = parse_in(&lenient().with_threads(threads), &text);
            read.map_or_else(|error| error.to_string(), |ir| ir_opt::print(&ir))
        });
        assert!(serial == threaded && serial.contains(wanted), "{early} {late}: {}", &serial[..serial.len().min(200)]);
    }
}

#[test]
fn bytecode_is_the_same_bytes() {
    let text = program(100, 36);
    let options = ir_opt::bytecode_options();
    for_each_count(|context| {
        let ir = parse_in(context, &text).unwrap();
        let bytes = ir_opt::bytecode::write(&ir, &options).unwrap();
        let again = ir_opt::bytecode::read(context, "again", &bytes, &options).unwrap();
        let with_locations = PrintOptions::default().with_locations(true);
        assert!(print(&again, &with_locations) == print(&ir, &with_locations));
        format!("{bytes:?}")
    });
}

#[test]
fn the_first_spelling_of_a_type_wins_in_every_piece() {
    // A thread may meet the second spelling before another has come to the first.
    for before in [10, 20] {
        let late = program(40, 36)
            .replace("@f", "@g")
            .replace("  %cell =", "  %odd = \"demo.make\"() : () -> !demo.t<1, 2>\n  %cell =");
        let text = program(before, 36) + "func.func private @first(!demo.t<1,2>)\n" + &late;
        let printed = for_each_count(|context| ir_opt::print(&parse_in(context, &text).unwrap()));
        assert!(printed.contains("<1,2>") && !printed.contains("<1, 2>"));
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
