//! Directives are found by the rules of their host language, and are written so that it reads them.

use ir_core::{Context, Diagnostic, Ir};
use ir_openacc::{ImportOptions, export};
use ir_parse::Source;

fn import(name: &str, text: &str) -> (Ir, Vec<Diagnostic>) {
    let imported = ir_openacc::import(&Context::new(), &Source::new(name, text), &ImportOptions::default());
    imported.unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn parse(text: &str) -> Option<Ir> {
    let context = Context::new().with_dialect(&ir_openacc::DIALECT);
    ir_parse::parse(&context, &Source::new("ops.mlir", text), &Default::default()).ok()
}

/// The directives without their sentinels, and a `?` for each warning.
fn listing(name: &str, text: &str) -> String {
    let (ir, warnings) = import(name, text);
    let lines = export(&ir).unwrap().replace("#pragma acc ", "").replace("!$acc ", "");
    lines.lines().chain(warnings.iter().map(|_| "?")).collect::<Vec<_>>().join("; ")
}

#[test]
fn every_form_of_pragma_is_found() {
    for (definitions, code, expected) in [
        (
            "",
            r#"_Pragma(u8"acc wait(1)") _Pragma(L"acc wait(2)") _Pragma(U"acc wait(3)")"#,
            "wait(1); wait(2); wait(3)",
        ),
        ("", "_Pragma /* ( */ (\n R\"x(acc wait(1))x\" )", "wait(1)"),
        ("#define DO(x) _Pragma(#x)", "DO(acc wait(1, 2) async)", "wait(1, 2) async"),
        (
            "#define ACC(...) DO(acc __VA_ARGS__)\n#define DO(...) _Pragma(#__VA_ARGS__)",
            "ACC(wait(1, 2) async)",
            "wait(1, 2) async",
        ),
        ("#define S(x) #x\n#define T(x) S(x)\n#define N 4", "_Pragma(T(acc wait(N)))", "wait(N)"),
        ("#define TEXT \"acc wait\"", "_Pragma(TEXT)", "wait"),
        ("#define DO(x) _Pragma(#x)\n#define ON(a, b) DO(acc a##it(b##1))", "ON(wa, q)", "wait(q1)"),
        ("#if A\n#define W _Pragma(\"acc wait\")\n#else\n#define W\n#endif", "W W", "wait; wait"),
        ("#define EACH(i) _Pragma(\"acc loop\") for (int i = 0; i < 9; ++i)", "EACH(k) { }", "loop"),
        ("#define SELF _Pragma(\"acc wait\") SELF", "SELF;", "wait"),
        ("#define W _Pragma(\"acc wait\")", "", "?"),
        ("", "FROM_HEADER(acc parallel loop) for (;;);", "?"),
        ("", "\n#pragma acc parallel device_type(foo) async\n<% %>", "parallel device_type(foo) async; ?"),
    ] {
        assert_eq!(listing("a.cpp", &format!("{definitions}\nvoid f() {{ {code}\n}}")), expected, "{code}");
    }
}

#[test]
fn macros_that_grow_without_end_are_refused() {
    let doubling: String = (0..60).map(|n| format!("#define M{} M{n} M{n}\n", n + 1)).collect();
    let text = format!("#define M0 _Pragma(\"acc wait\")\n{doubling}void f() {{ M60 }}");
    let refusal = ir_openacc::import(&Context::new(), &Source::new("a.c", text), &ImportOptions::default());
    assert!(refusal.err().unwrap().to_string().contains("too much work"));
}

#[test]
fn arguments_may_have_templates_and_lambdas() {
    for directive in [
        "update device(Pool<int>::used, cache<std::pair<int, int>, 2>[0:n], a.Base<T>::x)",
        "wait(size_v<A, B>, static_cast<const T &>(x), f<(a > b), sizeof(T)>(1), rank<int, 2> * 3)",
        "wait([&](int a, int b) mutable noexcept -> long long { int c = a; return c + b; }(1, 2))",
        "wait([]<class T, class U>(T a, U) { return a; }(1, 2), a.template get<0, 1>())",
        "routine(twice<float>) seq",
    ] {
        let (ir, _) = import("a.cpp", &format!("void f() {{\n#pragma acc {directive}\n}}"));
        assert_eq!(export(&ir).unwrap(), format!("#pragma acc {directive}\n"));
    }
}

#[test]
fn fortran_lines_are_joined_by_the_rules_of_their_form() {
    let past_the_end = format!("{:72}async", "c$acc update host(a)");
    let long = format!("c$acc update host({:60}b) async", "a,");
    let padded = format!("routine seq bind('a{}b')", " ".repeat(72 - "c$acc routine seq bind('a".len()));
    for (name, text, expected) in [
        (
            "a.f90",
            "!$acc wait if(s == 'a!&\n! note\n!$acc&b!&c') & ! note\n!$acc async",
            "wait if(s == 'a!b!&c') async",
        ),
        ("a.f90", "!$acc update ho&\n!$acc&st(a&\n  !$acc b)", "update host(ab)"),
        ("a.f90", "!$acc\n!$accwait\nx = 1 !$acc wait", "?; ?"),
        ("a.f90", "! see /*\n!$acc wait\n! */", "wait"),
        ("a.F90", "! see /*\n!$acc wait(1)\n! */\n! it's /*\n!$acc wait(2)\n! */", "wait(2)"),
        ("a.F90", "!$acc update /* one\n two */ host(a/**/b) \\\n async", "update host(ab) async"),
        ("a.f", "c$acc up date ho st(a b)as ync", "update host(ab) async"),
        ("a.f", "c$acc0enterdatacopy\nc note\n*$acc!in(a\n!$acc1b)", "enter data copyin(ab)"),
        ("a.f", "      !$acc wait\n !$acc wait", "?; ?"),
        ("a.f", "c$acc routine seq bind('a\nc$acc+b')", &padded),
        ("a.f", &past_the_end, "update host(a); ?"),
        ("a.f", &long, "update host(a, b) async"),
    ] {
        assert_eq!(listing(name, &format!("      subroutine s\n{text}\n      end")), expected, "{text}");
    }
}

#[test]
fn each_branch_gives_a_directive_of_its_own() {
    for (lines, expected) in [
        ("update &|#if A|host( &|#else|& device( &|#endif|a)", "update host(a); update device(a)"),
        ("wait &|#ifdef A|async(1)|#endif|#ifndef A|async(2)|#endif", "wait async(1); wait async(2)"),
        ("update &|#if A|async &|#endif|#if B|if(b) &|#endif|host(a)", "update async if(b) host(a)"),
        ("#if A|wait(1) &|#elif B|wait(2) &|#endif|async", "wait(1) async; wait(2) async"),
        ("wait(1)|#if A|wait(2)|#else|wait(3)|#endif", "wait(1); wait(2); wait(3)"),
    ] {
        let line = |line: &str| if line.starts_with('#') { format!("{line}\n") } else { format!("!$acc {line}\n") };
        let text: String = lines.split('|').map(line).collect();
        assert_eq!(listing("a.F90", &format!("subroutine s\n{text}end")), expected, "{text}");
    }
    let merged = parse(r#"openacc.wait fortran [async("1"), async("2")] conditional"#).unwrap();
    assert!(export(&merged).unwrap_err().to_string().contains("several `#if` branches"));
}

#[test]
fn what_is_exported_reads_back_or_is_refused() {
    const PIECES: [&str; 18] = [
        "a",
        "long_name_of_a_variable",
        "é",
        " ",
        "  ",
        "&",
        "!",
        "/*",
        "//",
        "\\\\",
        "\\22",
        "'",
        "\\0A",
        "\\00",
        "\\09",
        "\u{A0}",
        "!$acc",
        ",",
    ];
    let mut seed = 7u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % bound
    };
    let mut wrapped = 0;
    for round in 0..1500 {
        let string: String =
            (0..below(6)).map(|_| PIECES[below(PIECES.len())].repeat(1 + below(2) * below(60))).collect();
        let variables: Vec<String> =
            (0..=below(12)).map(|_| format!("\"{}\"", PIECES[below(3)].repeat(1 + below(8)))).collect();
        let (language, name, head, tail) =
            [("c", "a.c", "void f() {", "}"), ("fortran", "a.f90", "subroutine s", "end")][round % 2];
        let op = format!(r#"openacc.update {language} [host({}), if("f(\22{string}\22)")]"#, variables.join(", "));
        let Some(ir) = parse(&op) else { continue };
        let Ok(text) = export(&ir) else { continue };
        assert!(language == "c" || text.lines().all(|line| line.len() <= 132), "{text}");
        wrapped += usize::from(text.lines().count() > 1);
        let (again, _) = import(name, &format!("{head}\n{text}{tail}"));
        let print = |ir| ir_print::print(ir, &Default::default());
        assert_eq!(print(&again), print(&ir), "{text}");
    }
    assert!(wrapped > 100, "{wrapped}");
}

#[test]
fn a_directive_behind_invisible_characters_is_refused() {
    for (name, text, place) in [
        ("a.c", "void f() {\n\x1B[32m#pragma acc wait\x1B[0m\n}", "a.c:2:1"),
        ("a.c", "void f() {\n#pragma\x1B[0;1m acc wait\n}", "a.c:2:8"),
        ("a.c", "void f() {\n\u{FEFF}#pragma acc wait\n}", "a.c:2:1"),
        ("a.f90", "subroutine f\n  \u{200B}!$ACC wait\nend", "a.f90:2:3"),
    ] {
        let imported = ir_openacc::import(&Context::new(), &Source::new(name, text), &ImportOptions::default());
        let message = imported.map(drop).unwrap_err().to_string();
        assert!(message.contains(place) && message.contains("hides this directive"), "{message}");
    }
    let printing = "void f() {\nputs(\"\x1B[1m#pragma acc\");\n#pragma acc wait // \x1B[0m\n}";
    assert_eq!(listing("a.c", printing), "wait");
}
