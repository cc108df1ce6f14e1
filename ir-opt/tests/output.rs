//! `-o` and the exit status: nothing is lost, and nothing fails in silence.
#![cfg(target_os = "linux")]

mod support;

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;

use rustix::fs::{XattrFlags, getxattr, setxattr};
use support::{Run, program, run_command};

const EMPTY: &str = "module {\n}\n\n";

/// Runs a shell script in `folder`, with the program as `$TOOL`.
fn shell(folder: &Path, script: &str, input: &str) -> Run {
    let mut command = Command::new("bash");
    command.current_dir(folder).env("TOOL", env!("CARGO_BIN_EXE_ir-opt"));
    run_command(command, &["-c", script], input)
}

fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    names.into_iter().map(|name| name.into_string().unwrap()).collect()
}

#[test]
fn a_descriptor_is_written_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let script = "echo before > log; { $TOOL -o /dev/stdout; echo later; } >> log; cat log
        exec 3> gone 4< gone; rm gone; $TOOL -o /dev/fd/3 < /dev/null; cat <&4";
    assert_eq!(shell(folder.path(), script, "").out, format!("before\n{EMPTY}later\n{EMPTY}"));
    assert_eq!(names_in(folder.path()), ["log"]);
}

#[test]
fn a_replaced_file_keeps_its_extended_attributes() {
    // The build folder's file system is likelier to have them than that for temporary files.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let file = folder.path().join("file");
    fs::write(&file, "old").unwrap();
    setxattr(&file, "user.origin", b"kept", XattrFlags::empty()).expect("this test needs extended attributes");
    let old_number = fs::metadata(&file).unwrap().ino();
    let reader = fs::File::open(&file).unwrap();
    assert_eq!(shell(folder.path(), "$TOOL -o file", "").status, Some(0));
    let mut value = [0; 4];
    getxattr(&file, "user.origin", &mut value[..]).unwrap();
    assert_eq!((&value, fs::read_to_string(&file).unwrap().as_str()), (b"kept", EMPTY));
    // It was replaced in one step, so a reader of the old file still has that whole.
    assert_ne!(fs::metadata(&file).unwrap().ino(), old_number);
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old");
}

#[test]
fn a_file_in_a_read_only_folder_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let script = "mkdir locked; echo old > locked/file; chmod a-w locked; $TOOL -o locked/file; chmod u+w locked";
    shell(folder.path(), script, "");
    assert_eq!(fs::read_to_string(folder.path().join("locked/file")).unwrap(), EMPTY);
}

#[test]
fn without_room_the_old_file_stays_whole() {
    for link in ["true", "ln file other"] {
        let folder = tempfile::tempdir().unwrap();
        let script = format!("echo old > file; {link}; trap '' XFSZ; ulimit -f 1; $TOOL -o file");
        let done = shell(folder.path(), &script, &program(5, 20));
        assert_eq!(done.status, Some(1), "{}", done.err);
        assert_eq!(fs::read_to_string(folder.path().join("file")).unwrap(), "old\n");
        assert!(names_in(folder.path()).iter().all(|name| !name.starts_with('.')));
    }
}

#[test]
fn a_run_that_is_killed_leaves_no_draft() {
    let folder = tempfile::tempdir().unwrap();
    // The first part is written, and then the second blocks on a full pipe of statistics.
    let ops: String = (0..20_000).map(|number| format!("demo.op{number}\n")).collect();
    let script = "echo old > file; cat > input; mkfifo pipe
        $TOOL input -o file --allow-unregistered-dialect --split-input-file --print-op-stats 2> pipe &
        exec 3< pipe; head -c 1000 <&3 > /dev/null; kill -TERM $!; wait $!; echo $?";
    assert_eq!(shell(folder.path(), script, &format!("module {{}}\n// -----\n{ops}")).out, "143\n");
    assert_eq!(names_in(folder.path()), ["file", "input", "pipe"]);
    assert_eq!(fs::read_to_string(folder.path().join("file")).unwrap(), "old\n");
}

#[test]
fn what_could_not_be_written_or_was_wrong_gives_status_1() {
    let folder = tempfile::tempdir().unwrap();
    for flag in
        ["--view-op-graph", "--print-op-stats", "--cse --mlir-pass-statistics", "--cse --mlir-print-ir-after-all"]
    {
        assert_eq!(shell(folder.path(), &format!("$TOOL {flag} 2> /dev/full"), "").status, Some(1), "{flag}");
    }
    let input = format!("bogus\n// -----\n{}", program(100, 50));
    let done = shell(folder.path(), "$TOOL --split-input-file | true; exit ${PIPESTATUS[0]}", &input);
    assert_eq!(done.status, Some(1));
}

#[test]
fn many_threads_fit_in_little_address_space() {
    let folder = tempfile::tempdir().unwrap();
    let nest = format!("func.func @deep() {{\n{}{}return\n}}\n", "demo.a {\n".repeat(2000), "demo.b\n}\n".repeat(2000));
    let script = "ulimit -v 2000000; $TOOL --threads=64 --allow-unregistered-dialect --canonicalize > /dev/null";
    let done = shell(folder.path(), script, &(program(600, 10) + &nest));
    assert_eq!(done.status, Some(0), "{}", done.err);
}
