//! Whole programs, mistakes and limits. `UPDATE_EXPECT=1` writes the snapshots in `fixtures/openacc`.

use std::fs;
use std::path::{Path, PathBuf};

use expect_test::expect_file;
use ir_core::{Context, Diagnostic, Error, Ir, MAX_NESTING};
use ir_openacc::{ImportOptions, Language, export};
use ir_parse::Source;

const PROGRAMS: [&str; 4] = ["heat.c", "grid.cpp", "waves.F90", "sums.f"];

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/openacc").join(name)
}

fn import(name: &str, text: &str) -> Result<(Ir, Vec<Diagnostic>), Error> {
    ir_openacc::import(&Context::new(), &Source::new(name, text), &ImportOptions::default().with_max_errors(0))
}

fn print(ir: &Ir) -> String {
    ir_print::print(ir, &Default::default())
}

fn assert_reads_back(ir: &Ir) {
    let context = Context::new().with_dialect(&ir_openacc::DIALECT);
    let again = ir_parse::parse(&context, &Source::new("again.mlir", print(ir)), &Default::default());
    assert_eq!(export(&again.unwrap_or_else(|error| panic!("{error}\n{}", print(ir)))).unwrap(), export(ir).unwrap());
}

fn assert_snapshot(name: &str, found: &str) {
    expect_file![fixture(&format!("{name}.out"))].assert_eq(found);
}

#[test]
fn each_directive_lands_in_its_region() {
    for name in PROGRAMS {
        let text = fs::read_to_string(fixture(name)).unwrap();
        let (ir, warnings) = import(name, &text).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(warnings, []);
        assert_snapshot(name, &(print(&ir) + &export(&ir).unwrap()));
        assert_reads_back(&ir);
        for line_end in ["\r\n", "\r", "  \n"] {
            assert_eq!(print(&import(name, &text.replace('\n', line_end)).unwrap().0), print(&ir));
        }
    }
}

#[test]
fn the_form_of_fortran_is_told_without_a_name() {
    for name in ["waves.F90", "sums.f"] {
        let text = fs::read_to_string(fixture(name)).unwrap();
        let options = ImportOptions::default().with_language(Language::Fortran);
        let (ir, _) = ir_openacc::import(&Context::new(), &Source::new("-", text.as_str()), &options).unwrap();
        assert_eq!(print(&ir), print(&import(name, &text).unwrap().0));
    }
    assert!(import("notes.txt", "").err().unwrap().to_string().contains("whether this is C or Fortran"));
}

#[test]
fn all_mistakes_are_found_in_one_run() {
    for name in ["mistakes.c", "mistakes.f90"] {
        let error = import(name, &fs::read_to_string(fixture(name)).unwrap()).err().unwrap();
        let line = |it: &Diagnostic| {
            let (_, line, column) = it.location().unwrap().position().unwrap();
            let help = it.help().map(|help| format!(" ({help})")).unwrap_or_default();
            format!("{line}:{column}: {}: {}{help}\n", it.severity(), it.message())
        };
        assert_snapshot(name, &error.diagnostics().iter().map(line).collect::<String>());
    }
}

#[test]
fn a_no_break_space_hides_no_directive() {
    let (ir, _) = import("pasted.c", "\u{A0}#pragma\u{A0}acc routine(f)\u{A0}seq").unwrap();
    assert_eq!(export(&ir).unwrap(), "#pragma acc routine(f) seq\n");
}

#[test]
fn an_argument_ends_where_its_language_says() {
    for (name, text, expected) in [
        (
            "a.cpp",
            "void f() {\n#pragma acc wait(g<1, h<int *>>(), a < b, c > d)\n}",
            r#"("g<1, h<int *>>()", "a < b", "c > d")"#,
        ),
        ("a.f90", r"!$acc wait if(path == 'C:\' .or. s == 'it''s')", r#"if("path == 'C:\\' .or. s == 'it''s'")"#),
    ] {
        let (ir, _) = import(name, text).unwrap();
        assert!(print(&ir).contains(expected), "{}", print(&ir));
        assert_reads_back(&ir);
    }
}

#[test]
fn valid_host_code_is_not_blamed() {
    for (before, between) in [
        ("auto f() -> struct S {", ""),
        ("void f() {", "[[likely]]"),
        ("void g(int n); void f() { const int m = 1, n = 1;", ""),
        ("void g(int n); void f() { enum { n = 1 };", ""),
    ] {
        let text = format!("{before}\n#pragma acc loop collapse(n)\n{between} for (;;);\n}}");
        assert_eq!(import("a.cpp", &text).err().map(|error| error.to_string()), None, "{text}");
    }
}

#[test]
fn errors_stop_at_the_limit() {
    let source = Source::new("many.c", "#pragma acc nothing\n".repeat(30));
    let error = ir_openacc::import(&Context::new(), &source, &Default::default()).err().unwrap();
    assert_eq!(error.diagnostics().len(), 20);
}

#[test]
fn constructs_have_a_limit_of_depth_and_host_code_has_none() {
    let nest = |depth| format!("void f() {{\n{};}}", "#pragma acc serial\n".repeat(depth));
    let (deepest, _) = import("deep.c", &nest(MAX_NESTING - 8)).unwrap();
    assert_eq!(export(&deepest).unwrap().lines().count(), MAX_NESTING - 8);
    let too_deep =
        [("a.c", nest(MAX_NESTING)), ("a.c", "#if A\n".repeat(3000)), ("a.f90", "!$acc serial\n".repeat(3000))];
    for (name, text) in too_deep {
        assert!(import(name, &text).err().unwrap().to_string().contains("levels deep"));
    }
    let open = "(".repeat(20_000);
    let close = ")".repeat(20_000);
    let text = format!("void f() {{\n#pragma acc serial if({open}1{close})\n{};}}", "if (1) ".repeat(20_000));
    assert_reads_back(&import("deep.c", &text).unwrap().0);
}

#[test]
fn a_damaged_program_is_refused_or_reads_back() {
    const PIECES: [&str; 14] =
        ["(", ")", "{", "}", ":", ",", "&", "\n", "\"", "é", "\\\n", "/*", "\n#else\n", "\n#if A\n"];
    let mut seed = 1u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % bound
    };
    for name in PROGRAMS {
        let original = fs::read_to_string(fixture(name)).unwrap();
        for _ in 0..100 {
            let mut text = original.clone();
            let start = below(original.len());
            text.replace_range(start..(start + below(8)).min(original.len()), PIECES[below(PIECES.len())]);
            match import(name, &text) {
                Ok((ir, _)) => assert_reads_back(&ir),
                Err(error) => assert!(error.diagnostics().iter().all(|it| it.location().is_some())),
            }
        }
    }
}
