//! What the fixtures cannot show: round trips, edited IR, limits, and input with random slips.

use ir_core::{Context, Error, Ir, MAX_NESTING};
use ir_parse::frontend::Lexicon;
use ir_parse::{ParseOptions, Source};
use ir_pass::PassRegistry;
use ir_print::PrintOptions;
use ir_ptx::TokenKind;

const SAMPLES: [&str; 5] = [
    include_str!("../../../fixtures/ptx/module.ptx"),
    include_str!("../../../fixtures/ptx/control.ptx"),
    include_str!("../../../fixtures/ptx/operands.ptx"),
    include_str!("../../../fixtures/ptx/debug.ptx"),
    include_str!("../../../fixtures/ptx/legacy.ptx"),
];

fn context() -> Context {
    Context::new().with_dialect(&ir_ptx::DIALECT).with_unregistered_dialects(true)
}

fn import(text: &str) -> Result<Ir, Error> {
    Ok(ir_ptx::import(&context(), &Source::new("test.ptx", text), &Default::default())?.0)
}

fn parse(text: &str) -> Result<Ir, Error> {
    ir_parse::parse(&context(), &Source::new("test.mlir", text), &ParseOptions::default())
}

fn run(ir: &mut Ir, passes: &str) {
    let pipeline = PassRegistry::standard().with_passes(ir_ptx::PASSES).parse_passes(passes).unwrap();
    ir_pass::PassManager::new(pipeline).run(ir).unwrap();
}

/// The exported PTX on one line.
fn exported(ir: &Ir) -> String {
    ir_ptx::export(ir).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Checks that both forms of MLIR hold all of `ir`, and that its PTX can be read, after passes too.
fn check_round_trips(mut ir: Ir) -> Result<(), String> {
    let ptx = ir_ptx::export(&ir).map_err(|error| error.to_string())?;
    for is_generic in [false, true] {
        let text = ir_print::print(&ir, &PrintOptions::default().with_generic_form(is_generic).with_locations(true));
        let again = parse(&text).map_err(|error| format!("{error}\n{text}"))?;
        if ir_ptx::export(&again).ok().as_ref() != Some(&ptx) {
            return Err(format!("this gives other PTX:\n{text}"));
        }
    }
    run(&mut ir, "canonicalize,symbol-dce,ptx-dce");
    let trimmed = ir_ptx::export(&ir).map_err(|error| error.to_string())?;
    [ptx, trimmed].iter().try_for_each(|text| import(text).map(drop).map_err(|error| format!("{error}\n{text}")))
}

#[test]
fn samples_survive_round_trips() {
    for sample in SAMPLES {
        check_round_trips(import(sample).unwrap()).unwrap_or_else(|fault| panic!("{fault}"));
    }
}

#[test]
fn samples_with_slips_are_refused_or_survive() {
    // Then no step has to start a thread of its own.
    ir_core::on_large_stack(mutate_samples);
}

fn mutate_samples() {
    let mut seed = 0x9E37_79B9_7F4A_7C15_u64;
    let mut below = |limit: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % limit
    };
    let rounds = std::env::var("MUTATIONS").map_or(300, |count| count.parse().unwrap());
    let mut accepted = 0;
    for text in SAMPLES.into_iter().cycle().take(rounds) {
        let tokens: Vec<_> = TokenKind::tokenize(text).collect();
        let victim = tokens[below(tokens.len())];
        let any_kind = below(3) == 0;
        let others: Vec<_> = tokens.iter().filter(|token| any_kind || token.kind == victim.kind).collect();
        let replacement = if below(6) == 0 { "" } else { &text[others[below(others.len())].range()] };
        let text = format!("{}{replacement}{}", &text[..victim.start as usize], &text[victim.end as usize..]);
        match import(&text) {
            Ok(ir) => {
                // A reserved name is read, and refused when it is written.
                if let Some(fault) = check_round_trips(ir).err().filter(|fault| !fault.contains("which PTX reserves")) {
                    panic!("{text}\n{fault}");
                }
                accepted += 1;
            }
            Err(error) => assert!(error.diagnostics().iter().all(|error| error.location().is_some()), "{error}"),
        }
    }
    assert!(accepted > rounds / 10 && accepted < rounds, "{accepted}");
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    let shapes = [
        (".entry k() {", "{", "ret;", "}", "}"),
        (".global .u32 x = ", "(", "1", ")", ";"),
        (".global .u32 x = ", "-", "1", "", ";"),
        (".global .u32 x = ", "1 ? 1 : ", "1", "", ";"),
        (".global .u32 x[] = ", "{", "1", "}", ";"),
        (".entry k() { novel ", "[", "1", "]", ";}"),
    ];
    for (before, open, middle, close, after) in shapes {
        let nested = |depth| format!("{before}{}{middle}{}{after}", open.repeat(depth), close.repeat(depth));
        let depth = if open == "{" && middle == "ret;" { MAX_NESTING - 8 } else { 200 };
        check_round_trips(import(&nested(depth)).unwrap()).unwrap();
        let error = import(&nested(100_000)).unwrap_err();
        assert!(matches!(error.diagnostics(), [.., last] if last.message().contains("levels deep")), "{error}");
    }
}

#[test]
fn threads_change_neither_the_result_nor_the_messages() {
    let body =
        "{ // }\n .reg .b32 r<2>; /* { */ top: ld.u32 r1, [early+4]; @%is_explicit_cluster bra top; call late; }\n";
    // Only a large text is read on threads.
    let body = format!("{body}{}", " ".repeat(4000));
    let kernels: String = (0..40).map(|number| format!(".entry k{number}(.param .u32 p) {body}")).collect();
    let rest = [
        "",
        ".section .d { .b64 top }",
        ".entry odd() { .pragma \"}\"; }",
        ".entry odd() { .func inner(); novel; }",
        ".entry odd() { .reg .b32 r; mov.u32 r, late; late: }",
        ".entry odd() { call nowhere; }",
    ];
    for (last, is_valid) in rest.into_iter().zip([true, true, true, true, true, false]) {
        let text = format!(".version 8.0 .global .u32 early; {kernels} {last} .func late() {{}}");
        let [one, two] = [1, 2].map(|threads| {
            let read = ir_ptx::import(&context().with_threads(threads), &Source::new("t", &text), &Default::default());
            read.map(|(ir, warnings)| {
                (ir_print::print(&ir, &PrintOptions::default().with_locations(true).with_local_scope(true)), warnings)
            })
            .map_err(|error| error.to_string())
        });
        assert!(one == two && one.is_ok() == is_valid, "{last}");
    }
}

#[test]
fn a_range_costs_only_its_used_members() {
    let mut ir = import(".entry k() { .reg .b32 %r<4000000000>; st.u32 [0], %r3999999998; }").unwrap();
    run(&mut ir, "ptx-dce");
    assert_eq!(exported(&ir), ".entry k() { .reg .b32 %r<3999999999>; st.u32 [0], %r3999999998; }");
}

#[test]
fn export_declares_symbols_before_their_uses() {
    let text = r#"
        ptx.entry @k() { ptx.call @f
                         ptx.st .u64 [@a], 0 }
        ptx.global @a : global u64 = @b
        ptx.global @b : global u64
        ptx.func @f() {}"#;
    let expected = ".func f(); .global .u64 b; .global .u64 a = b; .entry k() { call f; st.u64 [a], 0; } .func f() { }";
    assert_eq!(exported(&parse(text).unwrap()), expected);
}

#[test]
fn export_renames_what_would_hide_a_name_in_use() {
    let text = r#"
        ptx.global @g : global u32
        ptx.entry @k() {
          %g = ptx.reg "g" : b32
          %outer = ptx.reg "r1" : b32
          ptx.scope {
            %inner = ptx.reg "r"<2> [1] : b32
            ptx.add .u32 %inner, %outer, %g
          }
          ptx.st .u32 [@g], %g
        }"#;
    let body = ".reg .b32 g_1_; .reg .b32 r1; { .reg .b32 r_2_<2>; add.u32 r_2_1, r1, g_1_; } st.u32 [g], g_1_;";
    assert_eq!(exported(&parse(text).unwrap()), format!(".global .u32 g; .entry k() {{ {body} }}"));
}

#[test]
fn export_branches_where_blocks_are_out_of_order() {
    let text = r#"
        ptx.func @f(%p "p": reg pred) {
          ptx.exit if %p else ^second
        ^last:
          ptx.end
        ^second:
          ptx.fallthrough ^last
        }"#;
    let body = "@p exit; bra $L_2_; $L_1_: bra $L_3_; $L_2_: bra $L_1_; $L_3_:";
    assert_eq!(exported(&parse(text).unwrap()), format!(".func f( .reg .pred p ) {{ {body} }}"));
}

#[test]
fn debug_information_outlives_unreachable_code() {
    let text =
        ".entry k() { bra on; .loc 1 5 1 gone: trap; on: .loc 1 2 1, inlined_at 1 5 1 ret; } .section .d { .b64 gone }";
    let mut ir = import(text).unwrap();
    run(&mut ir, "canonicalize");
    let expected =
        ".entry k() { bra on; on: .loc 1 5 1 .loc 1 2 1, inlined_at 1 5 1 ret; gone: } .section .d { .b64 gone }";
    assert_eq!(exported(&ir), expected);
}

#[test]
fn export_refuses_what_ptx_cannot_say() {
    for (text, fault) in [
        ("\"other.op\"() : () -> ()", "is not of the `ptx` dialect"),
        ("ptx.trap", "cannot be written as PTX where it stands"),
        ("ptx.entry @k() { ptx.address_size 64 }", "cannot be written as PTX where it stands"),
    ] {
        let error = ir_ptx::export(&parse(text).unwrap()).unwrap_err();
        assert!(error.to_string().contains(fault) && error.diagnostics()[0].location().is_some(), "{error}");
    }
}

#[test]
fn an_unknown_instruction_may_go_to_a_label_that_it_names() {
    let text = ".version 8.0 .target sm_80 .entry k() { .reg .b32 r;
        mov.b32 r, 1; leap there; mov.b32 r, 2; ret; there: nanosleep.u32 r; ret; }";
    let mut ir = import(text).unwrap();
    run(&mut ir, "ptx-dce");
    assert!(exported(&ir).contains("mov.b32 r, 1;"), "{}", exported(&ir));
    run(&mut ir, "canonicalize");
    assert!(ir_ptx::export(&ir).unwrap_err().to_string().contains("names the label `there`"));
}

/// Places for a name or a string, which stands for `TEXT`, and whether it must come back as it is.
const PLACES: [(&str, bool); 13] = [
    (r#"ptx.file 1 "TEXT""#, true),
    (r#"ptx.pragma ["TEXT"]"#, true),
    (r#"ptx.target ["TEXT"]"#, true),
    (r#"ptx.dwarf "TEXT" [1]"#, true),
    (r#"ptx.dwarf ".section" [#ptx.name<"TEXT">, "TEXT"]"#, true),
    (r#"ptx.dwarf ".section" [#ptx.name<".a">, "TEXT"]"#, true),
    (r#"ptx.section "TEXT" { ptx.label "TEXT" }"#, true),
    (r#"ptx.entry @"TEXT"() { ptx.ret }"#, true),
    (r#"ptx.entry @k() { ptx.loc [1, 1, 1] function_name "TEXT" inlined_at [1, 1, 1]  ptx.ret }"#, false),
    (r#"ptx.entry @k() { %r = ptx.reg "TEXT" : b32  ptx.add .u32 %r, %r, tid.x  ptx.ret }"#, false),
    (r#"ptx.entry @k(%p "TEXT": param b32) { %r = ptx.reg "%r" : b32  ptx.ld .param.b32 %r, [%p]  ptx.ret }"#, false),
    (r#"ptx.entry @k() { ptx.bra ^a ^a: ptx.label "TEXT"  ptx.ret }"#, false),
    (r#"ptx.func extern @f("TEXT": param b32)"#, false),
];

#[test]
fn awkward_names_and_strings_read_back_or_are_refused() {
    const PIECES: [&str; 24] = [
        "a",
        "WARP_SZ",
        "_",
        "$",
        "%tid",
        "function_name",
        "inlined_at",
        "A7",
        "ld",
        ".b",
        "é",
        "😀",
        r"\\",
        r"\22",
        r"\0D",
        r"\00",
        r"\09",
        " ",
        ",",
        ";",
        "//",
        "/*",
        "7",
        "}",
    ];
    let mut seed = 3u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % bound
    };
    let print = |ir: &Ir| ir_print::print(ir, &PrintOptions::default());
    for (place, is_kept) in PLACES {
        let mut written = 0;
        for round in 0..150 {
            let mixed = || (0..=below(3)).map(|_| PIECES[below(PIECES.len())]).collect();
            let text: String = PIECES.get(round).map_or_else(mixed, |&piece| piece.into());
            let source = format!("ptx.version [8, 0] ptx.target [\"sm_80\"] {}", place.replace("TEXT", &text));
            let Ok(ir) = parse(&source) else { continue };
            let Ok(ptx) = ir_ptx::export(&ir) else { continue };
            written += 1;
            assert!(ptx.bytes().all(|byte| matches!(byte, b'\t' | b'\n' | b' '..=b'~')), "{ptx}");
            let again = import(&ptx).unwrap_or_else(|error| panic!("{error}\n{ptx}"));
            assert_eq!(ir_ptx::export(&again).unwrap(), ptx);
            assert!(!is_kept || print(&again) == print(&ir), "{}{ptx}", print(&ir));
            let mut words =
                ptx.split(|character: char| !character.is_ascii_alphanumeric() && !"_$%.".contains(character));
            assert!(is_kept || !words.any(|word| ["WARP_SZ", "_", "$"].contains(&word)), "{ptx}");
        }
        assert!(written > 0, "{place}");
    }
}
