//! The command line: flags, statuses, files and reports.

mod support;

use std::fs;

use support::{command, run};

const FOLDABLE: &str = "func.func @f(%a: i32) -> i32 {\n  %z = arith.constant 0 : i32\n  %s = arith.addi %a, %z : i32\n  return %s : i32\n}\n";
const FOLDED: &str = "module {\n  func.func @f(%arg0: i32) -> i32 {\n    return %arg0 : i32\n  }\n}\n\n";
const MISTYPED: &str = "func.func @f(%a: f32) {\n  %s = arith.addi %a, %a : i32\n  return\n}\n";

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

#[test]
fn a_pass_has_many_spellings() {
    let pipeline = "--pass-pipeline=builtin.module(func.func(canonicalize{max-iterations=3 top-down},cse))";
    for flags in [
        &["--pass", "canonicalize"][..],
        &["--canonicalize"],
        &["-canonicalize", "-mlir-disable-threading"],
        &["--canonicalize=max-iterations=3"],
        &["-p", "any(any(canonicalize))"],
        &[pipeline],
    ] {
        assert_eq!(run(flags, FOLDABLE).out, FOLDED, "{flags:?}");
    }
}

#[test]
fn bad_usage_is_status_2_and_suggests_the_near_miss() {
    for (flag, hints) in [
        ("--canonicalise", &["did you mean `canonicalize`?"][..]),
        ("--mlir-print-op-generik", &["--mlir-print-op-generic"]),
        ("--pass=canonicalise", &["<pipeline>:1:1", "did you mean `canonicalize`?"]),
        ("--pass=canonicalize{max-iteration=1}", &["<pipeline>:1:14", "did you mean `max-iterations`?"]),
        ("--pass=canonicalize{top-down=maybe}", &["takes `true` or `false`"]),
        ("--pass-pipeline=cse", &["write `builtin.module(cse)`"]),
        ("--pass-pipeline=builtin.module(cse", &["closes `builtin.module(`"]),
    ] {
        let done = run(&[flag], FOLDABLE);
        assert_eq!((done.status, done.out.as_str()), (Some(2), ""), "{flag}");
        assert_has(&done.err, hints);
    }
}

#[test]
fn any_number_of_threads_may_be_asked_for() {
    assert_eq!(run(&["--canonicalize", "--threads", &(usize::MAX / 2 + 1).to_string()], FOLDABLE).out, FOLDED);
}

#[test]
fn what_a_pass_prints_needs_no_expectation() {
    let done = run(&["--verify-diagnostics", "--print-op-stats"], FOLDABLE);
    assert_eq!(done.status, Some(0));
    assert_has(&done.err, &["Operations encountered"]);
}

#[test]
fn listings_need_no_input() {
    assert_has(&run(&["--version"], "").out, &[env!("CARGO_PKG_VERSION")]);
    assert_has(&run(&["--help"], "").out, &["--pass <NAME>"]);
    assert_has(&run(&["--show-dialects"], "").out, &["Available Dialects: affine,arith,"]);
    assert_has(&run(&["--list-passes"], "").out, &["lower-affine", "max-iterations=10"]);
    assert_has(&run(&["--completions", "bash"], "").out, &["--keep-names", "--symbol-dce"]);
}

#[test]
fn reports_come_in_three_formats() {
    let pretty = run(&[], MISTYPED);
    assert_eq!((pretty.status, pretty.out.as_str()), (Some(1), ""));
    assert_has(
        &pretty.err,
        &["error: `%a` is used as `i32`", "<stdin>:2:19", " 2 │   %s = arith.addi", "defined here as `f32`"],
    );
    assert!(!pretty.err.contains('\x1b'));
    assert!(run(&["--color=always"], MISTYPED).err.contains('\x1b'));
    assert_eq!(
        run(&["--diagnostic-format=short"], MISTYPED).err,
        "<stdin>:2:19: error: `%a` is used as `i32`, but has type `f32`\n<stdin>:1:14: note: defined here as `f32`\n"
    );
    assert_has(
        &run(&["--diagnostic-format=json"], MISTYPED).err,
        &[r#"{"severity":"error","#, r#""file":"<stdin>","line":2,"column":19,"notes":[{"#],
    );
}

#[test]
fn reports_suggest_near_misses() {
    for (text, hint) in [
        ("%0 = arith.constnt 1 : i32", "`arith.constant`"),
        ("func.func @f(%value: i1) -> i1 { return %valeu : i1 }", "`%value`"),
        ("func.func @f() { cf.br ^exti\n^exit: return }", "`^exit`"),
        ("func.func @helper() { call @helpr() : () -> ()\n return }", "`@helper`"),
        ("\"gpu.barrier\"() : () -> ()", "--allow-unregistered-dialect"),
        ("gpu.barrier", "--allow-unregistered-dialect"),
        ("%0 = arth.constant 1 : i32", "`arith.constant`"),
        ("module\u{a0}{}", "no-break space (U+00A0)"),
    ] {
        assert_has(&run(&[], text).err, &[hint]);
    }
}

#[test]
fn reports_stay_short_and_harmless() {
    let long = run(&[], format!("#a = [{}oops]", "1, ".repeat(100_000))).err;
    assert!(long.len() < 1000 && long.contains("oops") && long.contains("<stdin>:1:300007"), "{long}");
    assert!(!run(&[], "\"\x1b[2J.op\"() : () -> () // \x07").err.contains(['\x1b', '\x07']));
    let errors = |flags: &[&str]| run(flags, "oops\n".repeat(100)).err.matches("error:").count();
    assert_eq!((errors(&[]), errors(&["--max-errors=3"]), errors(&["--max-errors=0"])), (20, 3, 100));
}

#[test]
fn split_parts_succeed_and_fail_alone() {
    let done = run(&["--split-input-file=// cut"], "module @a {}\n// cut\noops\n// cut\nmodule @b {}\n");
    assert_eq!((done.status, done.out.as_str()), (Some(1), "module @a {\n}\n\n// -----\n// -----\nmodule @b {\n}\n\n"));
    assert_has(&done.err, &["<stdin>:3:1"]);
}

#[test]
fn verify_diagnostics_fails_on_the_unexpected_and_the_missing() {
    let done = run(&["--verify-diagnostics"], "// expected-error @+1 {{something else}}\noops\n");
    assert_eq!(done.status, Some(1));
    assert_has(&done.err, &["unexpected error: there is no op `oops`", "\"something else\" did not come"]);
}

#[test]
fn files_read_alike_however_they_were_saved() {
    let utf16 =
        |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{FOLDABLE}").encode_utf16().flat_map(unit).collect::<Vec<u8>>();
    for bytes in [
        FOLDABLE.replace('\n', "\r\n").into_bytes(),
        FOLDABLE.replace("  ", "\t").trim_end().into(),
        format!("\u{feff}{FOLDABLE}").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        [b"// caf\xE9\n", FOLDABLE.as_bytes()].concat(),
    ] {
        assert_eq!(run(&["--canonicalize"], bytes).out, FOLDED);
    }
    assert_has(&run(&[], b"module @\"caf\xE9\" {}").out, &[r#"@"caf\E9""#]);
}

#[test]
fn what_is_not_text_is_named() {
    assert_has(&run(&[], b"ML\xEFR\x0D").err, &["bytecode", "cut off"]);
    assert_has(&run(&[env!("CARGO_MANIFEST_DIR")], "").err, &["is a folder"]);
    let missing = run(&["absent.mlir"], "");
    assert_eq!((missing.status, missing.err.as_str()), (Some(1), "error: there is no file `absent.mlir`\n"));
    let folder = tempfile::tempdir().unwrap();
    let huge = folder.path().join("huge.mlir");
    if cfg!(unix) {
        fs::File::create(&huge).unwrap().set_len(5 << 30).unwrap();
        assert_has(&run(&[huge.to_str().unwrap()], "").err, &["larger than 4 GiB"]);
    }
}

#[test]
fn the_output_file_changes_only_on_success() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("program.mlir");
    let name = file.to_str().unwrap();
    fs::write(&file, FOLDABLE).unwrap();
    assert_eq!(run(&["-o", name, "--split-input-file"], format!("{FOLDABLE}// -----\n{MISTYPED}")).status, Some(1));
    assert_eq!(fs::read_to_string(&file).unwrap(), FOLDABLE);
    assert_eq!(run(&[name, "--canonicalize", "-o", name], "").status, Some(0));
    assert_eq!(fs::read_to_string(&file).unwrap(), FOLDED);
    let other = folder.path().join("other.mlir");
    for (flag, is_generic) in [("--mlir-print-op-generic", true), ("--cse", false)] {
        assert_eq!(run(&[name, flag, "-o", other.to_str().unwrap()], "").status, Some(0));
        assert_eq!(fs::read_to_string(&other).unwrap() != FOLDED, is_generic);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[cfg(target_os = "linux")]
#[test]
fn the_output_respects_links_permissions_and_devices() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [file, soft, hard] = ["file", "soft", "hard"].map(|name| folder.path().join(name));
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("file", &soft).unwrap();
    run(&["--canonicalize", "-o", soft.to_str().unwrap()], FOLDABLE);
    assert!(soft.is_symlink());
    assert_eq!(
        (fs::read_to_string(&file).unwrap().as_str(), fs::metadata(&file).unwrap().permissions().mode() & 0o777),
        (FOLDED, 0o640)
    );
    fs::hard_link(&file, &hard).unwrap();
    run(&["-o", hard.to_str().unwrap()], "");
    assert_eq!(fs::read_to_string(&file).unwrap(), "module {\n}\n\n");
    assert_eq!(run(&["-o", "/dev/null"], FOLDABLE).status, Some(0));
    let full = run(&["-o", "/dev/full"], FOLDABLE);
    assert_eq!(full.status, Some(1));
    assert_has(&full.err, &["cannot write `/dev/full`"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let done = command().stdin(std::process::Stdio::null()).stdout(writer).output().unwrap();
    assert_eq!((done.status.code(), done.stderr.as_slice()), (Some(0), &b""[..]));
}

#[test]
fn passes_can_be_watched() {
    let watch = |flag: &str| run(&["--canonicalize", "--cse", flag], FOLDABLE).err;
    let dumps = |flag: &str| {
        watch(flag)
            .lines()
            .filter_map(|line| line.strip_prefix("// -----// IR Dump ")?.strip_suffix(" //----- //"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    assert_eq!(dumps("--mlir-print-ir-before-all"), "Before canonicalize, Before cse");
    assert_eq!(dumps("--mlir-print-ir-after-all"), "After canonicalize, After cse");
    assert_eq!(dumps("--mlir-print-ir-before=cse"), "Before cse");
    assert_eq!(dumps("--mlir-print-ir-after=cse"), "After cse");
    assert_eq!(dumps("--mlir-print-ir-after-change"), "After canonicalize");
    assert_eq!(dumps("--mlir-print-ir-after-failure"), "");
    assert_has(&watch("--mlir-timing"), &["parsing", "canonicalize", "printing", "total"]);
    assert_has(&watch("--mlir-pass-statistics"), &["1  canonicalize: folds"]);
    assert_eq!(watch("--dump-pass-pipeline"), "any(canonicalize,cse)\n");
    assert_eq!(watch("--explain-rewrites"), "<stdin>:3:8: remark: applied the fold of `arith.addi`\n");
}

#[test]
fn a_failing_pass_writes_nothing() {
    let done = run(&["--pass=func.func(symbol-dce)", "--mlir-print-ir-after-failure"], FOLDABLE);
    assert_eq!((done.status, done.out.as_str()), (Some(1), ""));
    assert_has(&done.err, &["After symbol-dce Failed", "the pass `symbol-dce` failed"]);
}

#[test]
fn passes_that_inspect_write_to_standard_error() {
    let text = "\"de\\22mo.op\"() ({ \"demo.jump\"()[^next] : () -> ()\n^next: \"demo.jump\"(%x)[^next] : (i1) -> () }) : () -> ()\n%x = \"demo.x\"() : () -> i1";
    let inspect = |flag| run(&["--allow-unregistered-dialect", flag], text).err;
    assert_has(&inspect("--print-op-stats"), &["     demo.jump   , 2\n"]);
    assert_has(&inspect("--print-op-stats=json"), &["  \"de\\\"mo.op\" : 1,\n"]);
    let graph = inspect("--view-op-graph");
    assert_has(&graph, &["digraph G {", r#"label="de\"mo.op\l""#, "n8 -> n7;"]);
    assert_eq!(graph.matches("style=dashed").count(), 2);
}

#[test]
fn ir_tblgen_takes_the_flags_of_llvm_tblgen() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("lib")).unwrap();
    fs::write(folder.path().join("lib/base.td"), "#ifdef WIDE\nclass Op { int bits_ = 64; }\n#endif").unwrap();
    fs::write(folder.path().join("ops.td"), "include \"base.td\"\ndef add : Op;").unwrap();
    let tblgen = |flags: &str| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_ir-tblgen"));
        let done = command.current_dir(folder.path()).arg("ops.td").args(flags.split(' ')).output().unwrap();
        (done.status.code().unwrap(), String::from_utf8([done.stdout, done.stderr].concat()).unwrap())
    };
    for (flags, status, part) in [
        ("-Ilib -DWIDE", 0, "def add {\t// Op\n  int bits_ = 64;\n}\n"),
        ("-I lib -D WIDE -dump-json", 0, r#"{"!instanceof":{"Op":["add"]}"#),
        ("-I=lib -D=WIDE --dump-json -print-records", 0, "class Op {"),
        ("-Ilib --diagnostic-format=short -o out.txt", 1, "ops.td:2:11: error: there is no class `Op`"),
        ("-DWIDE", 1, "with `-I`"),
        ("-DWIDE=1", 2, "takes no value"),
    ] {
        let done = tblgen(flags);
        assert_eq!(done.0, status, "{flags}: {}", done.1);
        assert_has(&done.1, &[part]);
    }
    assert!(!folder.path().join("out.txt").exists());
    assert_eq!(tblgen("-Ilib -DWIDE -o out.txt"), (0, String::new()));
    assert_has(&fs::read_to_string(folder.path().join("out.txt")).unwrap(), &["def add"]);
}

#[test]
fn every_switch_takes_true_and_false() {
    let generic = run(&["--mlir-print-op-generic"], FOLDABLE).out;
    assert_eq!(
        run(&["-mlir-print-op-generic=true", "--upgrade=0", "--color=false", "--verify-diagnostics=false"], FOLDABLE)
            .out,
        generic
    );
    assert_eq!(
        run(&["--mlir-print-op-generic", "--canonicalize", "--mlir-print-op-generic=false"], FOLDABLE).out,
        FOLDED
    );
    assert_eq!(run(&["--keep-names=perhaps"], "").status, Some(2));
}

#[test]
fn only_expected_diagnostics_can_be_checked() {
    let flags = ["--verify-diagnostics=only-expected"];
    assert_eq!(run(&flags, MISTYPED).status, Some(0));
    assert_eq!(run(&flags, format!("{MISTYPED}// expected-error {{{{absent}}}}")).status, Some(1));
}

#[test]
fn output_for_people_need_not_read_back() {
    assert_eq!(run(&["--mlir-print-skip-regions"], FOLDABLE).out, "module {...}\n\n");
    let text = r#"module {} loc(callsite("inner"("a.py":1:2) at "b.py":3:4))"#;
    let flags = ["--mlir-print-debuginfo", "--mlir-pretty-debuginfo", "--mlir-print-local-scope"];
    assert_eq!(run(&flags, text).out, "module {\n} \"inner\"(a.py:1:2) at b.py:3:4\n");
}

#[test]
fn a_diagnostic_can_show_its_op() {
    let text = "func.func @f() -> i32 {\n return\n}";
    let done = run(&["--mlir-print-op-on-diagnostic", "--diagnostic-format=short"], text);
    assert_has(&done.err, &[r#"2:2: note: see current operation: "func.return"() : () -> ()"#]);
    assert!(!run(&[], text).err.contains("current operation"));
}

#[test]
fn dumps_can_go_to_a_tree_of_files() {
    let folder = tempfile::tempdir().unwrap();
    let flags = ["--pass=cse", "--pass=func.func(cse)", "--mlir-print-ir-after-all", "--mlir-print-ir-tree-dir"];
    let done = run(&[&flags[..], &[folder.path().to_str().unwrap()]].concat(), r#"func.func private @"../f"()"#);
    assert_eq!((done.status, done.err.as_str()), (Some(0), ""));
    let module = folder.path().join("builtin_module_no-symbol-name");
    assert_has(&fs::read_to_string(module.join("0_cse.mlir")).unwrap(), &["IR Dump After cse", "module {"]);
    assert_has(&fs::read_to_string(module.join("func_func_.._f/0_0_cse.mlir")).unwrap(), &["func.func private"]);
}

#[test]
fn a_custom_form_may_say_the_same_in_another_way() {
    let text =
        "func.func @f(%v: i8, %m: memref<i8>) { memref.store %v, %m[] {nontemporal = false} : memref<i8> return }";
    assert_eq!(run(&["--verify-roundtrip"], text).status, Some(0));
}

#[test]
fn odd_characters_are_read_as_mlir_reads_them() {
    assert_eq!(run(&[], "module {\0}").status, Some(0));
    assert_has(&run(&["--split-input-file"], "module @a {}\r// -----\rmodule @b {}\r").out, &["@a", "@b"]);
    assert_has(&run(&[], "\nmodule attributes {a = \"x\u{2028}y\", b = bogus} {}").err, &["2 │ module"]);
}

#[test]
fn statistics_count_known_and_unregistered_ops_of_one_name_together() {
    let input = "%0 = llvm.mlir.undef : i32\n%1 = llvm.mlir.undef : !llvm.ptr<i8>";
    let report = support::run(&["--allow-unregistered-dialect", "--print-op-stats"], input).err;
    assert!(report.contains("llvm.mlir.undef , 2"), "{report}");
}
