//! The program `ir-translate`.

mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use expect_test::expect_file;
use support::{Run, run_command};

const KERNEL: &str = ".version 8.0\n.target sm_80\n.entry k()\n{\n\t.reg .b32 x;\n\tmov.u32 x, 1;\n\tret;\n}\n";

fn translate(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    run_command(Command::new(env!("CARGO_BIN_EXE_ir-translate")), arguments, input)
}

fn output(run: Run) -> String {
    assert_eq!((run.status, run.err.as_str()), (Some(0), ""));
    run.out
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/ptx").join(name)
}

/// A snapshot holds the imported MLIR and then the PTX that it gives.
#[test]
fn ptx_fixtures_give_their_snapshots() {
    for name in ["module", "control", "operands", "debug", "legacy"] {
        let mlir = output(translate(&["--import-ptx"], fs::read(fixture(&format!("{name}.ptx"))).unwrap()));
        let both = format!("{mlir}// -----\n{}", output(translate(&["--export-ptx"], &mlir)));
        expect_file![fixture(&format!("{name}.out"))].assert_eq(&both);
    }
}

#[test]
fn bad_ptx_gets_the_expected_diagnostics() {
    let flags = ["--import-ptx", "--split-input-file", "--verify-diagnostics"];
    assert!(output(translate(&flags, fs::read(fixture("errors.ptx")).unwrap())).contains("ptx.unknown \"teleport\""));
}

#[test]
fn ptx_goes_through_ir_opt() {
    let mlir = output(translate(&["-import-ptx"], KERNEL));
    let stats = support::run(&["--print-op-stats"], &mlir);
    assert!(stats.err.contains("ptx.mov") && stats.err.contains("ptx.ret"), "{}", stats.err);
    let trimmed = output(support::run(&["--canonicalize", "--ptx-dce"], &mlir));
    assert_eq!(
        output(translate(&["--export-ptx"], trimmed)),
        ".version 8.0\n.target sm_80\n\n.entry k()\n{\n\tret;\n}\n"
    );
}

#[test]
fn the_printer_and_diagnostic_flags_apply() {
    let flags = ["--import-ptx", "--mlir-print-op-generic", "--mlir-print-debuginfo", "--mlir-print-local-scope"];
    let mov = r#""ptx.mov"(%0) <{parts = #ptx.parts<modifiers = ["u32"], arguments = [#ptx.value, 1]>}> : (!ptx.reg<b32>) -> () loc("<stdin>":6:2)"#;
    assert!(output(translate(&flags, KERNEL)).contains(mov));
    let bad = KERNEL.replace("mov.u32 x", "mov.u32 %y, %z; mov.u32 x");
    let run = translate(&["--import-ptx", "--diagnostic-format=short", "--max-errors=1"], bad);
    assert_eq!((run.status, &*run.out, &*run.err), (Some(1), "", "<stdin>:6:10: error: undeclared register `%y`\n"));
}

#[test]
fn it_takes_exactly_one_translation() {
    for flags in [&[][..], &["--import-ptx", "--export-ptx"], &["--import-ptz"]] {
        assert_eq!(translate(flags, KERNEL).status, Some(2), "{flags:?}");
    }
    assert!(output(translate(&["--completions", "bash"], "")).contains("--export-ptx"));
}

#[test]
fn openacc_needs_a_language_or_an_ending_that_tells() {
    let text = "!$acc routine(f) seq\n";
    for flags in [&["--import-openacc"][..], &["--import-openacc", "notes.txt"]] {
        let run = translate(flags, text);
        assert!(run.status == Some(2) && run.err.contains("`--language=fortran`"), "{}", run.err);
    }
    assert!(output(translate(&["--import-openacc", "--language=Fortran"], text)).contains("openacc.routine fortran"));
    let named = fixture("../openacc/heat.c");
    assert!(output(translate(&["--import-openacc", named.to_str().unwrap()], "")).contains("openacc.data c"));
}

#[test]
fn a_failed_run_leaves_the_output_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("k.mlir");
    let flags = ["--import-ptx", "-o", path.to_str().unwrap()];
    output(translate(&flags, KERNEL));
    assert_eq!(translate(&flags, "oops").status, Some(1));
    assert!(fs::read_to_string(&path).unwrap().contains("ptx.entry @k"));
}

#[test]
fn a_byte_that_is_not_utf8_keeps_its_value_or_is_refused() {
    let ptx = b".version 8.0\n.target sm_80\n// caf\xE9\n.file 1 \"caf\xE9.cu\"\n";
    let mlir = output(translate(&["--import-ptx"], ptx));
    assert!(output(translate(&["--export-ptx"], mlir)).contains(r#""caf\351.cu""#));

    let in_c = |name: &[u8]| {
        let program =
            [b"// caf\xE9\n#pragma acc routine seq bind(\"", name, b"\")\nvoid f(void) { puts(\"\xE9\"); }\n"];
        translate(&["--import-openacc", "--language=c"], program.concat())
    };
    assert!(output(in_c(b"cafe")).contains("cafe"));
    assert!(in_c(b"caf\xE9").err.contains("has a byte that is not UTF-8"));

    let records = |text: &[u8]| run_command(Command::new(env!("CARGO_BIN_EXE_ir-tblgen")), &[], text);
    assert!(output(records(b"// caf\xE9\ndef A;")).contains("def A"));
    for text in [&b"def A { code c = [{ \xE9 }]; }"[..], b"def A { string s = \"\xE9\"; }"] {
        assert!(records(text).err.contains("has a byte that is not UTF-8"));
    }
}

fn llvm_fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/llvm").join(name)
}

#[test]
fn llvm_fixtures_give_their_llvm_ir() {
    for name in ["instructions", "intrinsics", "globals", "metadata"] {
        let mlir = fs::read(llvm_fixture(&format!("{name}.mlir"))).unwrap();
        expect_file![llvm_fixture(&format!("{name}.ll"))].assert_eq(&output(translate(&["--mlir-to-llvmir"], mlir)));
    }
}

#[test]
fn what_llvm_ir_cannot_express_is_a_located_error() {
    let flags = ["--mlir-to-llvmir", "--split-input-file", "--verify-diagnostics"];
    let text = output(translate(&flags, fs::read(llvm_fixture("inexpressible.txt")).unwrap()));
    assert!(!text.contains("define"), "{text}");
}

#[test]
fn threads_do_not_change_llvm_ir() {
    let function = |number: usize| {
        format!(
            "llvm.func @f{number}(%p: !llvm.ptr, %x: i{number}) {{
              %0 = llvm.intr.ctpop(%x) : (i{number}) -> i{number}
              %1 = llvm.load %p dereferenceable<bytes = {number}> : !llvm.ptr -> !llvm.ptr
              %2 = llvm.load %1 : !llvm.ptr -> !llvm.struct<\"s{number}\", (i8)>
              llvm.return
            }}\n"
        )
    };
    let module: String = (1..100).map(function).collect();
    let [alone, together] =
        ["--threads=1", "--threads=4"].map(|flag| output(translate(&["--mlir-to-llvmir", flag], &module)));
    assert_eq!(alone.matches("declare").count(), 99);
    assert_eq!(alone, together);
}
