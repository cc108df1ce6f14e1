//! Files, formats and statuses.

use expect_test::expect;

use crate::support::{Run, command, run_command};

const OLD: &str = "func.func @f(%x: i32) -> i32 {\n  %y = arith.subi %x, %x : i32\n  return %y : i32\n}\n";

/// Runs the program in a folder that has `old.mlir` and `new.mlir`, and gives the folder too.
fn run_with(old: &str, new: &str, lines: &[&str]) -> (Run, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("old.mlir"), old).unwrap();
    std::fs::write(folder.path().join("new.mlir"), new).unwrap();
    let run = |line: &&str| {
        let mut program = command();
        program.current_dir(folder.path());
        run_command(program, &Vec::from_iter(line.split(' ')), old)
    };
    let mut runs: Vec<Run> = lines.iter().map(run).collect();
    (runs.pop().unwrap(), folder)
}

fn run(line: &str) -> Run {
    run_with(OLD, &OLD.replace("subi", "addi"), &[line]).0
}

#[test]
fn a_change_is_a_unified_diff_with_status_1() {
    let done = run("old.mlir --diff new.mlir");
    expect![[r#"
        --- old.mlir
        +++ new.mlir
        @@ -1,6 +1,6 @@ @f
         module {
           func.func @f(%x: i32) -> i32 {
        -    %y = arith.subi %x, %x : i32
        +    %y = arith.addi %x, %x : i32
             return %y : i32
           }
         }
    "#]]
    .assert_eq(&done.out);
    assert_eq!((done.status, &*done.err), (Some(1), ""));
    assert_eq!(run("--diff old.mlir new.mlir").out, done.out);
    assert_eq!(run("--diff=new.mlir").out, done.out.replace("old.mlir", "<stdin>"));
    assert!(run("old.mlir --diff new.mlir --color").out.contains("\x1b[31m-    %y = arith.subi %x, %x : i32\x1b[0m\n"));
    let (_, folder) = run_with(OLD, &OLD.replace("subi", "addi"), &["old.mlir --diff new.mlir -o out"]);
    assert_eq!(std::fs::read_to_string(folder.path().join("out")).unwrap(), done.out);
}

#[test]
fn passes_run_on_both_files_or_make_the_second() {
    expect![[r#"
        --- old.mlir
        +++ old.mlir	after the passes
        @@ -1,6 +1,6 @@ @f
         module {
           func.func @f(%x: i32) -> i32 {
        -    %y = arith.subi %x, %x : i32
        +    %y = arith.constant 0 : i32
             return %y : i32
           }
         }
    "#]]
    .assert_eq(&run("old.mlir --diff --canonicalize").out);
    let unchanged = run("old.mlir --cse --diff");
    assert_eq!((unchanged.status, &*unchanged.out), (Some(0), ""));
    let zero = OLD.replace("subi", "xori");
    assert_eq!(run_with(OLD, &zero, &["old.mlir --diff new.mlir --canonicalize"]).0.status, Some(0));
}

#[test]
fn any_format_is_compared_with_any_other() {
    let stored = [
        "old.mlir --output-format=json -o old.json",
        "old.mlir --emit-bytecode -o old.bc",
        "new.mlir --output-format=json -o new.json",
        "new.mlir --emit-bytecode -o new.bc",
    ];
    let (_, folder) = run_with(OLD, &OLD.replace("subi", "addi"), &stored);
    for first in ["old.mlir", "old.json", "old.bc"] {
        for second in ["old.mlir", "old.json", "old.bc", "new.mlir", "new.json", "new.bc"] {
            let done = command().current_dir(folder.path()).args([first, "--diff", second]).output().unwrap();
            let differs = second.starts_with("new");
            assert_eq!(done.status.code(), Some(differs.into()), "{first} {second}");
            assert_eq!(String::from_utf8(done.stdout).unwrap().contains("arith.addi"), differs, "{first} {second}");
        }
    }
}

#[test]
fn printer_flags_hide_nothing() {
    let program =
        |last: u8| format!("func.func @f() {{ %c = arith.constant dense<[1, 2, {last}]> : tensor<3xi8> return }}");
    let line = "old.mlir --diff new.mlir --mlir-elide-elementsattrs-if-larger=1 --mlir-print-skip-regions";
    let done = run_with(&program(3), &program(4), &[line]).0;
    assert_eq!(done.status, Some(1));
    assert!(done.out.contains("// value[2] = 4 : i8"), "{}", done.out);
}

#[test]
fn parts_are_compared_in_order() {
    let old = "module @a {}\n// -----\nmodule @b {}\n";
    let new = "module @a {}\n// -----\nmodule @c {}\n// -----\n";
    let done = run_with(old, new, &["old.mlir --diff new.mlir --split-input-file"]).0;
    assert_eq!(done.status, Some(1));
    expect![[r#"
        --- old.mlir:2
        +++ new.mlir:2
        @@ -1,2 +1,2 @@ @b
        -module @b {
        +module @c {
         }
        Only in new.mlir: the part from line 4
    "#]]
    .assert_eq(&done.out);
}

#[test]
fn faults_are_reported_for_both_files() {
    let done = run_with("func.func @f(", "return %x", &["old.mlir --diff new.mlir --diagnostic-format=short"]).0;
    assert_eq!((done.status, &*done.out), (Some(1), ""));
    assert!(done.err.contains("old.mlir:1:") && done.err.contains("new.mlir:1:"), "{}", done.err);
    assert!(run("old.mlir --diff missing.mlir").err.contains("there is no file `missing.mlir`"));
    for line in ["old.mlir --diff", "--cse --diff old.mlir", "- --diff -", "old.mlir --diff new.mlir --emit-bytecode"] {
        assert_eq!(run(line).status, Some(2), "{line}");
    }
}
