//! Extreme input gets a result or a short refusal. Tests run on small stacks, as a library's caller may.

mod support;

use support::{lenient, parse_in};

type Shape = fn(usize) -> String;

fn nest(open: &str, core: &str, close: &str, levels: usize) -> String {
    format!("{}{core}{}", open.repeat(levels), close.repeat(levels))
}

fn holding(attribute: String) -> String {
    format!("\"demo.op\"() {{a = {attribute}}} : () -> ()")
}

fn aliases(levels: usize, define: fn(String) -> String) -> String {
    let definitions: String =
        (1..=levels).map(|level| format!("#a{level} = {}\n", define(format!("#a{}", level - 1)))).collect();
    format!("#a0 = loc(\"x\")\n{definitions}{}", holding(format!("#a{levels}")))
}

const NESTINGS: [Shape; 11] = [
    |levels| nest("\"demo.op\"() ({", "", "}) : () -> ()", levels),
    |levels| nest("module {", "", "}", levels),
    |levels| {
        format!(
            "func.func @f(%c: i1) {{ {} return }}",
            nest("scf.if %c {", "\"demo.effect\"() : () -> ()", "}", levels)
        )
    },
    |levels| holding(nest("tuple<", "i1", ">", levels)),
    |levels| holding(nest("[", "", "]", levels)),
    |levels| holding(format!("dense<{}> : tensor<{}2xi8>", nest("[", "1, 2", "]", levels), "1x".repeat(levels - 1))),
    |levels| holding(format!("loc({})", nest("\"n\"(", "unknown", ")", levels))),
    |levels| holding(format!("affine_map<(i) -> ({})>", nest("(", "i", ")", levels))),
    |levels| holding(format!("affine_map<(i, j) -> (i{})>", " + j floordiv 3 + i mod 5".repeat(levels / 2))),
    |levels| aliases(levels, |inner| format!("[{inner}]")),
    |levels| aliases(levels, |inner| format!("#demo.wrap<{inner}>")),
];

fn take_through_every_stage(text: &str) -> String {
    let mut ir = parse_in(&lenient(), text).unwrap();
    parse_in(&lenient(), &ir_opt::print(&ir)).unwrap();
    ir_opt::run_passes(
        &mut ir,
        "cse,sccp,inline,canonicalize,loop-invariant-code-motion,mem2reg,symbol-dce,convert-scf-to-cf",
    )
    .unwrap();
    ir_opt::print(&ir)
}

#[test]
fn a_thousand_levels_work_in_every_stage() {
    for shape in NESTINGS {
        assert!(take_through_every_stage(&shape(1000)).contains("module {"));
    }
}

#[test]
fn far_more_levels_are_refused_briefly() {
    for shape in NESTINGS {
        let error = parse_in(&lenient(), &shape(20_000)).unwrap_err().to_string();
        assert!(error.ends_with("nested more than 2048 levels deep") && error.len() < 100, "{error}");
    }
}

#[test]
fn doubling_aliases_are_refused_unless_they_stay_aliases() {
    let error = parse_in(&lenient(), &aliases(60, |inner| format!("[{inner}, {inner}]"))).unwrap_err();
    assert_eq!(error.diagnostics().len(), 1);
    assert!(error.to_string().contains("with its aliases spelled out"), "{error}");
    assert!(parse_in(&lenient(), &aliases(60, |inner| format!("loc(callsite({inner} at {inner}))"))).is_err());
    let unknown = aliases(60, |inner| format!("#demo.pair<{inner}, {inner}>"));
    assert!(take_through_every_stage(&unknown).len() < 10_000);
}

#[test]
fn long_chains_of_ops_and_blocks_work() {
    let ops: String = (1..=20_000).map(|n| format!("%v{n} = arith.addi %v{}, %one : i32\n", n - 1)).collect();
    let folded = take_through_every_stage(&format!(
        "func.func @f(%v0: i32) -> i32 {{\n%one = arith.constant 1 : i32\n{ops}return %v20000 : i32 }}"
    ));
    assert!(folded.contains("arith.constant 20000 : i32") && folded.lines().count() == 7, "{folded}");
    let blocks: String = (1..=5000).map(|n| format!("cf.br ^b{n}(%v{} : i32)\n^b{n}(%v{n}: i32):\n", n - 1)).collect();
    assert!(
        take_through_every_stage(&format!("func.func @f(%v0: i32) -> i32 {{\n{blocks}return %v5000 : i32 }}"))
            .contains("return %arg0")
    );
}

#[test]
fn an_access_lists_each_of_many_values_once() {
    let each = |spell: fn(usize) -> String| (0..40).map(spell).collect::<Vec<_>>().join(", ");
    let arguments = each(|n| format!("%i{n}: index"));
    let ty = format!("memref<{}f32>", "1x".repeat(80));
    let subscripts = each(|n| if n % 2 == 0 { format!("%i{n}") } else { format!("symbol(%i{n})") });
    let text = format!(
        "func.func @f(%m: {ty}, {arguments}) {{ %0 = affine.load %m[{subscripts}, {subscripts}] : {ty}\nreturn }}"
    );
    let ir = ir_opt::parse(&text).unwrap();
    let load = ir.root().children(&ir).flat_map(|function| function.children(&ir)).next().unwrap();
    assert_eq!(load.operands(&ir).len(), 1 + 40);
    let results = each(|n| format!("{}{}", ["d", "s"][n % 2], n / 2));
    assert!(load.attribute(&ir, "map").unwrap().to_string().ends_with(&format!("-> ({results}, {results})>")));
}

#[test]
fn a_splat_of_a_trillion_elements_folds() {
    let ty = "tensor<1000000x1000000xi32>";
    let text = format!(
        "func.func @f() -> {ty} {{ %c = arith.constant dense<3> : {ty}\n%d = arith.muli %c, %c : {ty}\nreturn %d : {ty} }}"
    );
    assert!(take_through_every_stage(&text).contains("dense<9>"));
}
