//! The flags that print a list and end.

use std::ffi::OsStr;
use std::fmt::Write;
use std::path::PathBuf;

use clap::CommandFactory;
use ir_core::{Context, Dialect, counted};
use ir_pass::PassRegistry;
use ir_tablegen::{LoadedDialects, Unsupported};

use super::Args;

pub(super) fn requested(
    args: &Args,
    context: &Context,
    passes: &PassRegistry,
    loaded: Option<&LoadedDialects>,
) -> Option<String> {
    if let Some(shell) = args.completions {
        return Some(completions(shell, passes));
    }
    if args.show_dialects {
        let mut names: Vec<&str> = context.dialects().map(Dialect::name).collect();
        names.sort_unstable();
        return Some(format!(
            "Available Dialects: {}\n{}",
            names.join(","),
            loaded.map(describe_loaded).unwrap_or_default()
        ));
    }
    args.list_passes.then(|| list_passes(passes))
}

/// What each loaded dialect has, and what of it does not work.
fn describe_loaded(loaded: &LoadedDialects) -> String {
    let mut names: Vec<&str> = loaded.dialects().iter().map(|dialect| dialect.name()).collect();
    names.extend(loaded.unsupported().iter().map(Unsupported::dialect));
    names.sort_unstable();
    names.dedup();
    let mut text = String::new();
    for name in names {
        let contents =
            loaded.dialects().iter().find(|dialect| dialect.name() == name).map_or("built in".into(), |dialect| {
                [(dialect.ops().count(), "op"), (dialect.types().len(), "type"), (dialect.attrs().len(), "attribute")]
                    .map(|(count, noun)| counted(count, noun))
                    .join(", ")
            });
        _ = writeln!(text, "\n{name}: {contents}");
        let gaps: Vec<&Unsupported> = loaded.unsupported().iter().filter(|gap| gap.dialect() == name).collect();
        for alike in gaps.chunk_by(|one, other| one.consequence() == other.consequence()) {
            let subjects: Vec<&str> = alike.iter().map(|gap| gap.subject()).collect();
            _ = writeln!(text, "  {}\n    {}", alike[0].consequence(), subjects.join(" "));
        }
    }
    text
}

fn list_passes(passes: &PassRegistry) -> String {
    let mut text = String::new();
    // Writing to a `String` cannot fail.
    for pass in passes.passes() {
        _ = writeln!(text, "{:30}{}", pass.name(), pass.summary());
        for option in pass.options() {
            _ = writeln!(text, "  {:30}{}", format!("{}={}", option.name, option.default), option.summary);
        }
    }
    text
}

fn completions(shell: clap_complete::Shell, passes: &PassRegistry) -> String {
    let flag = |pass: &ir_pass::PassInfo| {
        clap::Arg::new(pass.name()).long(pass.name()).help(pass.summary()).action(clap::ArgAction::SetTrue)
    };
    let mut command = Args::command().args(passes.passes().iter().map(flag));
    let mut script = Vec::new();
    // A program of the user's own completes under its own name.
    let path = std::env::args_os().next().map(PathBuf::from).unwrap_or_default();
    let program = path.file_stem().and_then(OsStr::to_str).unwrap_or("ir-opt");
    clap_complete::generate(shell, &mut command, program, &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
