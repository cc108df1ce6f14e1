//! What the definition of an op tells `cse`, `loop-invariant-code-motion` and the rewriter, for kinds of ops
//! that no built-in dialect has.

mod support;

use ir_opt::ir::constraints::{ANY, I64_ATTR};
use ir_opt::ir::interfaces::Loop;
use ir_opt::ir::{Attr, Dialect, Rewriter, Traits, Type, ops};

static DIALECT: Dialect = Dialect::new("own", &[OPS]);

struct Repeats;

impl Loop for Repeats {}

ops! {
    const OPS;

    /// A loop whose body may have many blocks.
    Repeat = "own.repeat" regions(body) => |op| op.interface::<dyn Loop>(&Repeats).format("$body attr-dict");

    /// The same, but its body sees nothing from outside.
    Sealed = "own.sealed" regions(body)
        => |op| op.traits(Traits::ISOLATED).interface::<dyn Loop>(&Repeats).format("$body attr-dict");

    /// Ends a trip.
    End = "own.end" operands(values[*]: ANY)
        => |op| op.traits(Traits::PURE | Traits::TERMINATOR).format("($values^ `:` type($values))? attr-dict");

    /// The number of the trip.
    Trip = "own.trip" results(number: ANY)
        => |op| op.traits(Traits::PURE).parent(&[Repeat::NAME]).format("attr-dict `:` type($number)");

    /// Becomes a `Fetch` that sets only `width`.
    Read = "own.read" => |op| op.format("attr-dict").pattern("read-as-fetch", read_as_fetch);

    /// Inherits its properties.
    Fetch = "own.fetch" properties(width[?]: I64_ATTR, alignment[?]: I64_ATTR, latency[?]: I64_ATTR)
        => |op| op.inherits().format("attr-dict");
}

fn read_as_fetch(rw: &mut Rewriter<'_>, read: Read) -> Option<()> {
    rw.replace_with(read, Fetch::at(read.location(rw)).with("width", Attr::int(Type::I64, 8)));
    Some(())
}

/// Checks that `passes` turn a function with the body `before` into one with the body `after`.
#[track_caller]
fn check(passes: &str, before: &str, after: &str) {
    let context = ir_opt::context().with_dialect(&DIALECT);
    let parse = |body| support::parse_in(&context, &format!("func.func @f(%x: i32) {{ {body}\n return }}")).unwrap();
    let mut ir = parse(before);
    ir_opt::run_passes(&mut ir, passes).unwrap();
    assert_eq!(ir_opt::print(&ir), ir_opt::print(&parse(after)));
}

#[test]
fn an_op_leaves_a_loop_although_its_block_stands_before_that_of_its_operand() {
    let square = "%a = arith.muli %x, %x : i32";
    let sum = "%b = arith.addi %a, %x : i32";
    let repeat = |late, early| {
        format!("own.repeat {{ cf.br ^early\n ^late: {late}\n own.end %b : i32\n ^early: {early}\n cf.br ^late }}")
    };
    check("loop-invariant-code-motion", &repeat(sum, square), &format!("{square}\n{sum}\n{}", repeat("", "")));
}

#[test]
fn nothing_leaves_an_isolated_loop() {
    let sealed = "own.sealed { %one = arith.constant 1 : i32\n own.end %one : i32 }";
    check("loop-invariant-code-motion", sealed, sealed);
}

#[test]
fn an_op_that_needs_its_parent_is_neither_moved_nor_merged() {
    let nest = "own.repeat { %i = own.trip : i32\n own.repeat { %j = own.trip : i32\n own.end %j : i32 }
                own.end %i : i32 }";
    check("loop-invariant-code-motion,cse", nest, nest);
}

#[test]
fn a_replacement_inherits_what_it_leaves_unset_and_can_hold() {
    let read = r#"own.read {width = 4, alignment = 2, latency = "low", note}"#;
    check("canonicalize", read, "own.fetch {width = 8, alignment = 2}");
}
