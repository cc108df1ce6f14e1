//! The assembly format language, on ops made for the purpose.

mod support;

use ir_opt::ir::constraints::{
    ANY, AttrConstraint, AttrSyntax, I1, I32_ARRAY, I64_ATTR, INDEX, STRING_ATTR, SYMBOL_NAME, UNIT_ATTR,
};
use ir_opt::ir::{Arity, Attr, Dialect, Directive, EnumDef, OpName, Traits, Type, ops};
use ir_opt::printer::{PrintOptions, print};
use support::{lenient, parse_in};

static SIDE: EnumDef = EnumDef::new("form.side", &[("left", 0), ("right", 1)]).unbracketed();
static STYLE: EnumDef = EnumDef::new("form.style", &[("plain", 0), ("bold", 1), ("wide", 2)]).flags("|");
static DIALECT: Dialect = Dialect::new("form", &[OPS]).with_enums(&[&SIDE, &STYLE]);

/// As many `*` as the width of the type before it.
const STARS: Directive = Directive::new(
    "Stars",
    &|parser, slots| {
        let width = slots[0].types[0].width().unwrap_or(0);
        (0..width).try_for_each(|_| parser.expect("*"))?;
        slots[1].attr = Some(Attr::int(Type::I64, width.into()));
        Ok(())
    },
    &|printer, _, slots| _ = printer.text(&"*".repeat(slots[1].attr.and_then(Attr::as_i64).unwrap_or(0) as usize)),
);

ops! {
    const OPS;

    Clauses = "form.clauses"
        operands(size[?]: INDEX, flags[*]: I1)
        properties(fast[?]: UNIT_ATTR, level: I64_ATTR.with_default(&|| Attr::int(Type::I64, 2)))
        => |op| op.format("oilist(`size` `(` $size `)` | `flags` `[` $flags `]` | `fast` $fast | `level` $level) attr-dict");
    Choice = "form.choice"
        properties(name[?]: SYMBOL_NAME, on[?]: UNIT_ATTR)
        => |op| op.format("($name^) : (`anonymous`)? (`off`) : (`on` $on^)? attr-dict-with-keyword");
    Wholes = "form.wholes"
        operands(first: ANY, rest[*]: ANY) results(outputs[*]: ANY) properties(label: STRING_ATTR) regions(head, tail[*])
        => |op| op.traits(Traits::NO_TERMINATOR).format("operands prop-dict regions attr-dict `:` functional-type(operands, results)");
    Jump = "form.jump" successors(first, others[*]) => |op| op.traits(Traits::TERMINATOR).format("successors attr-dict");
    Lists = "form.lists"
        operands(groups[*]: ANY) properties(sizes: I32_ARRAY)
        => |op| op.nested_operands("groups", "sizes").format("$groups `:` type($groups) attr-dict");
    Enums = "form.enums"
        properties(
            side: AttrConstraint::new("a side", AttrSyntax::Enum(&SIDE)), style: AttrConstraint::new("a style", AttrSyntax::Enum(&STYLE)),
            number: AttrConstraint::new("a side", AttrSyntax::IntEnum(&SIDE, Type::I32)),
        )
        => |op| op.format("$number `` $style qualified($side) attr-dict");
    Measured = "form.measured"
        operands(input: ANY) results(same: ANY, pair: ANY, count: INDEX) properties(width: I64_ATTR)
        => |op| op
            .same_type(&["input", "same"])
            .derived_type("pair", "same", |ty| Some(Type::vector(&[2], ty)))
            .directive(STARS)
            .format("$input `:` type($input) custom<Stars>(ref(type($input)), $width) attr-dict");
}

/// The custom line reads as the generic one, and prints as itself.
#[track_caller]
fn check(custom: &str, generic: &str) {
    let context = lenient().with_dialect(&DIALECT);
    let wrap = |line| {
        format!(
            "\"demo.body\"() ({{\n^bb0(%arg0: index, %arg1: i1):\n{line}\n^bb1:\n\"demo.end\"() : () -> ()\n}}) : () -> ()"
        )
    };
    let end = if custom.contains('^') { "" } else { "\n\"demo.end\"() : () -> ()" };
    let line_of = |written: &str, is_generic| {
        let text = print(
            &parse_in(&context, &wrap(format!("{written}{end}"))).unwrap(),
            &PrintOptions::default().with_generic_form(is_generic),
        );
        text.lines().skip(3).take(written.lines().count()).map(str::trim).collect::<Vec<_>>().join("\n")
    };
    assert_eq!(line_of(custom, true), generic);
    assert_eq!(line_of(generic, false), custom);
}

#[test]
fn oilists_segments_and_defaults() {
    check("form.clauses", r#""form.clauses"() <{level = 2 : i64, operandSegmentSizes = array<i32: 0, 0>}> : () -> ()"#);
    check(
        "form.clauses size(%arg0) flags[%arg1, %arg1] fast level 3 {extra}",
        r#""form.clauses"(%arg0, %arg1, %arg1) <{fast, level = 3 : i64, operandSegmentSizes = array<i32: 1, 2>}> {extra} : (index, i1, i1) -> ()"#,
    );
    let context = lenient().with_dialect(&DIALECT);
    assert!(
        ir_opt::print(&parse_in(&context, "form.clauses level 5 fast").unwrap()).contains("form.clauses fast level 5")
    );
    assert!(parse_in(&context, "form.clauses fast fast").unwrap_err().to_string().contains("may stand only once"));
}

#[test]
fn optional_groups_with_else() {
    check("form.choice anonymous off", r#""form.choice"() : () -> ()"#);
    check("form.choice @me on attributes {extra}", r#""form.choice"() <{name = "me", on}> {extra} : () -> ()"#);
}

#[test]
fn directives_for_all_parts_at_once() {
    check(
        "%0:2 = form.wholes %arg0, %arg1 <{label = \"x\"}> {\n}, {\n} : (index, i1) -> (f32, f64)",
        "%0:2 = \"form.wholes\"(%arg0, %arg1) <{label = \"x\"}> ({\n}, {\n}) : (index, i1) -> (f32, f64)",
    );
    check("form.jump ^bb1, ^bb1", r#""form.jump"()[^bb1, ^bb1] : () -> ()"#);
}

#[test]
fn lists_of_lists() {
    check(
        "form.lists (%arg0, %arg1), () : (index, i1), ()",
        r#""form.lists"(%arg0, %arg1) <{sizes = array<i32: 2, 0>}> : (index, i1) -> ()"#,
    );
}

#[test]
fn enums_in_each_spelling() {
    check(
        "form.enums right<bold|wide> #form<side left>",
        r#""form.enums"() <{number = 1 : i32, side = #form<side left>, style = #form.style<bold|wide>}> : () -> ()"#,
    );
}

#[test]
fn inferred_types_and_custom_directives() {
    check(
        "%0:3 = form.measured %arg1 : i1 *",
        r#"%0:3 = "form.measured"(%arg1) <{width = 1 : i64}> : (i1) -> (i1, vector<2xi1>, index)"#,
    );
}

#[test]
fn a_format_that_cannot_work_is_refused() {
    for (format, problem) in [
        ("$x `:` type($x)", "lacks `attr-dict`"),
        ("attr-dict", "lacks the operand `x`"),
        ("$x attr-dict", "neither gives nor implies the type of `x`"),
        ("$y attr-dict", "`$y` is not"),
        ("($x)? attr-dict", "exactly one anchor"),
        ("custom<Unbound>($x) attr-dict", "nothing is bound to its `custom<Unbound>`"),
    ] {
        let refusal = OpName::define("form.bad", |op| op.operand("x", Arity::One, ANY).format(format)).unwrap_err();
        assert!(refusal.message().contains(problem), "{refusal}");
    }
}

#[test]
fn every_built_in_definition_is_well_formed() {
    for dialect in ir_opt::context().dialects() {
        for op in dialect.ops() {
            assert_eq!(op.dialect(), dialect.name());
            assert!(op.def().is_registered());
        }
    }
}
