//! Runs the program on every file in `fixtures/`.
//!
//! A first line `// run: FLAGS` gives the flags. The output must equal the `.out` file beside the
//! input (`UPDATE_EXPECT=1` writes it), and must survive custom and generic round trips. A file
//! that runs with `--verify-diagnostics` states its own expectations instead.

use std::fs;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::process::Command;

use expect_test::expect_file;

/// Standard output, or else what went wrong.
fn run(file: &Path, flags: &[&str]) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ir-opt"));
    let done =
        command.stdin(fs::File::open(file).unwrap()).args(flags).arg("--diagnostic-format=short").output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if done.status.success() { Ok(text(done.stdout)) } else { Err(format!("{}\n{}", done.status, text(done.stderr))) }
}

fn check(file: &Path) -> Result<(), String> {
    let text = fs::read_to_string(file).unwrap();
    let flags: Vec<&str> =
        text.lines().next().and_then(|line| line.strip_prefix("// run:")).unwrap_or("").split_whitespace().collect();
    let output = run(file, &flags)?;
    if flags.contains(&"--verify-diagnostics") {
        return Ok(());
    }
    let snapshot = file.with_extension("out");
    // The difference is printed. Catching the panic lets the other fixtures be checked too.
    catch_unwind(|| expect_file![&snapshot].assert_eq(&output)).map_err(|_| "its snapshot differs")?;
    let is_about_input = |flag: &&str| {
        ["--allow-unregistered-dialect", "--split-input-file", "--no-implicit-module", "--upgrade"].contains(flag)
            || flag.starts_with("--carry-dialect=")
            || flag.starts_with("--upgrade-from=")
    };
    let reading: Vec<&str> = flags.into_iter().filter(is_about_input).collect();
    // `--verify-roundtrip` lets a custom form say the same in another way. For what we print, it must lose nothing.
    let generic = [&reading[..], &["--mlir-print-op-generic"]].concat();
    if let Ok(before) = run(file, &generic) {
        let custom = tempfile::NamedTempFile::new().unwrap();
        fs::write(&custom, run(file, &reading)?).unwrap();
        if run(custom.path(), &for_output(&generic))? != before {
            return Err("its custom form reads back as other IR".into());
        }
    }
    let again = [&reading[..], &["--verify-roundtrip"]].concat();
    run(file, &again).and(run(&snapshot, &for_output(&again))).map(drop)
}

/// The flags with which to read what was printed. That is today's text, whatever the input was.
fn for_output<'a>(flags: &[&'a str]) -> Vec<&'a str> {
    flags.iter().copied().filter(|flag| !flag.starts_with("--upgrade")).collect()
}

fn inputs(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| if path.is_dir() { inputs(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "mlir")).collect()
}

#[test]
fn every_fixture_gives_its_snapshot() {
    let files = inputs(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures"));
    assert!(!files.is_empty());
    let faults: Vec<String> =
        files.iter().filter_map(|file| Some(format!("{}: {}", file.display(), check(file).err()?))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}
