//! An op is read, verified and printed the same whether or not one like it came before.

mod support;

use ir_opt::ir::constraints::I64_ATTR;
use ir_opt::ir::{Attr, Dialect, Ir, OpParser, OpPrinter, OpState, ParseResult, Type, ops};
use ir_opt::printer::{PrintOptions, print};
use support::{Random, lenient, mutate, parse_in, rounds};

const HEAD: &str = "(%a: i32, %b: i32, %wide: i64, %yes: i1, %cell: memref<4xi32>) {\n  \
                    %pair:2 = \"demo.two\"() : () -> (i32, i64)\n";

/// An op, what looks like it, and a part of what that must give.
const LOOKALIKES: &[(&str, &str, &str)] = &[
    ("%x = arith.subi %a, %b : i32", "%x = arith.subi %b, %a : i32", "subi %arg1, %arg0"),
    ("%x = arith.subi %a, %a : i32", "%x = arith.subi %b, %a : i32", "subi %arg1, %arg0"),
    ("%x = arith.subi %a, %b : i32", "%x = arith.subi %b, %b : i32", "subi %arg1, %arg1"),
    ("%x = arith.subi %a, %b : i32", "%x = arith.subi %a, %wide : i32", "is used as `i32`, but has type `i64`"),
    ("%x = arith.subi %a, %b : i32", "%a = arith.subi %a, %b : i32", "`%a` is defined twice"),
    ("%x = arith.subi %a, %b : i32", "%x = arith.subi %a, %none : i32", "`%none` is not defined"),
    ("%x = arith.subi %a, %b : i32", "%x = arith.subi %a, %x : i32", "not defined on every path"),
    ("%x = arith.subi %a, %b : i32", "%x:2 = arith.subi %a, %b : i32", "result"),
    ("%x = arith.subi %a, %b : i32", "%x = arith.subi %a, %b : i32 loc(\"there\")", "loc(\"there\")"),
    ("%x = arith.subi %a, %b : i32 loc(\"here\")", "%x = arith.subi %a, %b : i32 loc(\"there\")", "loc(\"there\")"),
    ("%x = arith.subi %a, %b : i32", "%x = arith.subi %a, %b : i32\n  loc(\"below\")", "loc(\"below\")"),
    ("%x = arith.subi %a, %pair#0 : i32", "%x = arith.subi %a, %pair#1 : i32", "but has type `i64`"),
    ("%x = arith.subi %a, %pair#0 : i32", "%x = arith.subi %a, %pair#2 : i32", "has no #2"),
    ("memref.dealloc %cell : memref<4xi32>", "%x = memref.dealloc %cell : memref<4xi32>", "result"),
    ("cf.assert %yes, \"%a\"", "cf.assert %yes, \"%b\"", "\"%b\""),
    ("cf.assert %yes, \"a loc(b)\"", "cf.assert %yes, \"a loc(c)\"", "a loc(c)"),
    ("%x = arith.subi %a, %b : i32 // %a", "%x = arith.subi %b, %a : i32 // %none", "subi %arg1, %arg0"),
    (
        "%x = memref.alloc() : memref<4xi32>",
        "%x = memref.alloc() : memref<4xi32>\n  %y = arith.subi %a, %b : i32",
        "subi",
    ),
    ("%x = \"demo.id\"(%a) : (i32) -> i32", "%x = \"demo.id\"(%a) : (i32) -> i32\n  , i32", "expected"),
    ("%x = arith.constant true", "%x = arith.constant true\n  : i32", "expected"),
    ("%x = arith.constant 1", "%x = arith.constant 1\n  : i8", "arith.constant 1 : i8"),
    ("%x = arith.extsi %a : i32 to i64", "%x = arith.extsi %wide : i64 to i64", "`arith.extsi`"),
    ("\"demo.call\"() {to = @f} : () -> ()", "\"demo.call\"() {to = @f} : () -> ()", "to = @f"),
    ("%x = func.call @half(%a) : (i32) -> i32", "%x = call @half(%b) : (i32) -> i32", "= call @half(%arg1)"),
    (
        "%x = call @half(%a) : (i32) -> i32",
        "scf.if %yes {\n  %x = func.call @half(%b) : (i32) -> i32\n  }",
        "= func.call @half(%arg1)",
    ),
    (
        "%x = arith.subi %a, %b : i32",
        "builtin.module {\n  %x = arith.subi %a, %b : i32\n  }",
        "`builtin.module` around it, which is isolated",
    ),
    (
        "%x = arith.subi %a, %b : i32",
        "cf.cond_br %yes, ^one, ^two\n^one:\n  %y = arith.subi %a, %b : i32\n  cf.br ^two\n^two:\n  %x = arith.subi %y, %b : i32",
        "not defined on every path",
    ),
    (
        "%x = arith.subi %a, %b : i32",
        "scf.if %yes {\n  %x = arith.subi %y, %b : i32\n  }\n  %y = arith.subi %a, %b : i32",
        "not defined on every path",
    ),
];

/// The errors of a function that holds `later`, or its text in both forms. `earlier` is in a function before it, after
/// enough other ops that what is made of it is kept; otherwise that function is as long, but empty.
fn outcome(earlier: Option<&str>, later: &str) -> String {
    const FILLERS: usize = 70;
    let filler = |width: usize| match earlier {
        Some(_) => format!("  \"demo.fill\"() {{n = {width}}} : () -> ()\n  memref.alloca() : memref<{width}xi8>\n"),
        None => "\n\n".into(),
    };
    let fillers: String = (0..FILLERS).map(filler).collect();
    let earlier = earlier.unwrap_or_default();
    let text = format!(
        "func.func private @half(i32) -> i32\n\
         func.func @earlier{HEAD}{fillers}  {earlier}\n  %end = arith.constant 0 : i8\n  return\n}}\n\
         func.func @later{HEAD}  {later}\n  %end = arith.constant 0 : i8\n  return\n}}\n"
    );
    let ir = match parse_in(&lenient(), &text) {
        Ok(ir) => ir,
        Err(error) => return error.to_string(),
    };
    let options = PrintOptions::default().with_local_scope(true).with_locations(true);
    let custom = print(&ir, &options);
    // In generic form the numbers run from the last function to the first.
    let generic = print(&ir, &options.with_generic_form(true));
    let from = |text: &str, name: &str| text[text.find(name).expect("both functions are printed")..].to_owned();
    from(&custom, "@later") + &from(&generic, "\"later\"")
}

#[test]
fn what_looks_like_an_earlier_op_is_itself() {
    for &(earlier, later, wanted) in LOOKALIKES {
        let alone = outcome(None, later);
        assert!(alone.contains(wanted), "{later}: {alone}");
        assert_eq!(outcome(Some(earlier), later), alone, "after {earlier}");
    }
}

#[test]
fn a_slip_in_a_known_line_reads_as_in_a_new_one() {
    let mut random = Random(7);
    for _ in 0..rounds(50) {
        let earlier = random.pick(LOOKALIKES).0;
        let later = mutate(earlier, &mut random);
        assert_eq!(outcome(Some(earlier), &later), outcome(None, &later), "{later}");
    }
}

static DIALECT: Dialect = Dialect::new("own", &[OPS]);

ops! {
    const OPS;

    /// Knows the line that it was written on.
    Here = "own.here" properties(line: I64_ATTR) => |op| op.syntax(parse_here, print_here);
}

fn parse_here(_: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let (_, line, _) = state.location.position().unwrap();
    state.set("line", Attr::int(Type::I64, i64::from(line)));
    Ok(())
}

fn print_here(_: &mut OpPrinter<'_>, _: &Ir, _: Here) {}

#[test]
fn a_hook_that_has_promised_nothing_reads_every_line() {
    let ir = parse_in(&lenient().with_dialect(&DIALECT), &"own.here\n".repeat(200)).unwrap();
    let lines = ir.body().ops(&ir).map(|op| op.attribute(&ir, "line").and_then(Attr::as_i64).unwrap());
    assert!(lines.eq(1..=200));
}
