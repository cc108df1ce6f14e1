//! Times `ir-opt` beside `mlir-opt`, whole process, and prints Markdown tables.
//!
//! ```sh
//! cargo build --release && cargo run --release --example versus -- MLIR_OPT [FILE...]
//! ```
//!
//! With files, it times a round trip and `--canonicalize --cse` on each. Without, it times each pass
//! on generated programs. It needs GNU `time` and `timeout`.

#[path = "../tests/support/programs.rs"]
mod programs;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

const PATIENCE_SECONDS: &str = "10";
const PASSES: [&str; 12] = [
    "canonicalize",
    "cse",
    "sccp",
    "inline",
    "symbol-dce",
    "symbol-privatize",
    "loop-invariant-code-motion",
    "mem2reg",
    "strip-debuginfo",
    "reconcile-unrealized-casts",
    "lower-affine",
    "convert-scf-to-cf",
];
/// How many functions, of how many steps.
const SHAPES: [(usize, usize); 4] = [(50, 50), (500, 50), (1, 2500), (1, 25_000)];

/// Seconds and peak megabytes; `None` if it failed or ran out of patience.
fn measure(program: &Path, file: &Path, flags: &[&str]) -> Option<(f64, u64)> {
    let mut command = Command::new("timeout");
    command
        .args([PATIENCE_SECONDS, "time", "-f%M"])
        .args([program, file])
        .args(["--allow-unregistered-dialect", "-o", "/dev/null"])
        .args(flags);
    let started = Instant::now();
    let done = command.stdout(Stdio::null()).output().ok().filter(|done| done.status.success())?;
    let kilobytes: u64 = String::from_utf8_lossy(&done.stderr).lines().last()?.parse().ok()?;
    Some((started.elapsed().as_secs_f64(), kilobytes / 1024))
}

fn compare_files(tools: [&Path; 2], files: &[PathBuf]) {
    println!("| File | Flags | Threads | ir-opt | mlir-opt | Ratio |\n|---|---|---|---|---|---|");
    for (file, passes) in files.iter().flat_map(|file| [(file, &[][..]), (file, &["--canonicalize", "--cse"])]) {
        for (threads, flag) in [("all", None), ("one", Some("--mlir-disable-threading"))] {
            let flags: Vec<&str> = passes.iter().copied().chain(flag).collect();
            let figures = match tools.map(|tool| measure(tool, file, &flags)) {
                [Some(ours), Some(theirs)] => format!(
                    "{:.2} s, {} MB | {:.2} s, {} MB | {:.1}",
                    ours.0,
                    ours.1,
                    theirs.0,
                    theirs.1,
                    theirs.0 / ours.0
                ),
                _ => "failed | |".into(),
            };
            println!("| {} | {} | {threads} | {figures} |", file.display(), passes.join(" "));
        }
    }
}

fn compare_passes(tools: [&Path; 2]) -> std::io::Result<()> {
    let folder = tools[0].with_file_name("versus-inputs");
    std::fs::create_dir_all(&folder)?;
    let files = SHAPES.map(|(functions, steps)| folder.join(format!("{functions}x{steps}.mlir")));
    files
        .iter()
        .zip(SHAPES)
        .try_for_each(|(file, (functions, steps))| std::fs::write(file, programs::program(functions, steps)))?;
    println!(
        "| Pass | {} |\n|---|---|---|---|---|",
        SHAPES.map(|(functions, steps)| format!("{functions} × {steps}")).join(" | ")
    );
    for pass in PASSES {
        let flag = format!("--{pass}");
        let milliseconds =
            |tool, file| measure(tool, file, &[&flag]).map_or("–".into(), |run| format!("{:.0}", run.0 * 1000.0));
        println!(
            "| `{pass}` | {} |",
            files.each_ref().map(|file| tools.map(|tool| milliseconds(tool, file)).join(" / ")).join(" | ")
        );
    }
    Ok(())
}

fn main() -> std::io::Result<()> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let Some((peer, files)) = arguments.split_first() else {
        return Err(std::io::Error::other("name the mlir-opt program to compare with"));
    };
    let ours = std::env::current_exe()?.with_file_name("../ir-opt");
    if files.is_empty() {
        return compare_passes([&ours, peer]);
    }
    compare_files([&ours, peer], files);
    Ok(())
}
