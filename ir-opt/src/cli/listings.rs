//! The flags that print a list and end.

use std::fmt::Write;

use clap::CommandFactory;
use ir_core::{Context, Dialect};
use ir_pass::PassRegistry;

use super::Args;

pub(super) fn requested(args: &Args, context: &Context, passes: &PassRegistry) -> Option<String> {
    if let Some(shell) = args.completions {
        return Some(completions(shell, passes));
    }
    if args.show_dialects {
        let mut names: Vec<&str> = context.dialects().map(Dialect::name).collect();
        names.sort_unstable();
        return Some(format!("Available Dialects: {}\n", names.join(",")));
    }
    args.list_passes.then(|| list_passes(passes))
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
    clap_complete::generate(shell, &mut command, "ir-opt", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
