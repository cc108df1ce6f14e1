//! mlir-opt's ways to write flags, turned into clap's.

use std::cell::LazyCell;
use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};
use clap::{ArgAction, Command};
use ir_core::{Diagnostic, did_you_mean};
use ir_pass::{PassInfo, PassRegistry};

/// As [`normalize`], and `--name=options` becomes `--pass=name{options}`.
pub(super) fn with_passes(
    arguments: impl Iterator<Item = OsString>,
    command: fn() -> Command,
    passes: &PassRegistry,
) -> Vec<OsString> {
    normalize(arguments, command, |name, options| {
        passes.get(name)?;
        Some(options.map_or_else(|| format!("--pass={name}"), |options| format!("--pass={name}{{{options}}}")))
    })
}

/// `-long-flag` becomes `--long-flag`, but `-Ifolder` stays, and a switch of `command` takes `=true` and `=false`.
/// `special` sees the name and value of each flag, and may give another argument for it.
pub(super) fn normalize(
    arguments: impl Iterator<Item = OsString>,
    command: fn() -> Command,
    special: impl Fn(&str, Option<&str>) -> Option<String>,
) -> Vec<OsString> {
    let mut is_value = true;
    let mut flags_ended = false;
    let respell = |argument: OsString| {
        let was_value = std::mem::replace(&mut is_value, argument == "-o");
        flags_ended |= argument == "--";
        let flag = argument.to_str().and_then(|text| text.strip_prefix("--").or(text.strip_prefix('-')));
        let Some(flag) = flag.filter(|_| !was_value && !flags_ended) else { return argument };
        let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        match special(name, value) {
            Some(respelled) => respelled.into(),
            None if name.len() > 1 && name.starts_with(char::is_lowercase) => format!("--{flag}").into(),
            None => argument,
        }
    };
    settle_switches(arguments.map(respell), command)
}

/// `--switch=true` becomes `--switch`, and `--switch=false` takes back the earlier ones.
fn settle_switches(mut arguments: impl Iterator<Item = OsString>, command: fn() -> Command) -> Vec<OsString> {
    // Few command lines need it, and building it is a good part of a small run.
    let command = LazyCell::new(command);
    let is_switch = |name: &str| {
        let named = command.get_arguments().find(|flag| flag.get_long() == Some(name));
        named.is_some_and(|flag| matches!(flag.get_action(), ArgAction::SetTrue))
    };
    let mut settled = Vec::new();
    while let Some(argument) = arguments.next() {
        let setting = argument.to_str().and_then(|text| text.strip_prefix("--")?.split_once('='));
        match setting.and_then(|(name, value)| Some((name, truth(value)?))) {
            Some(("color", is_on)) => settled.push(if is_on { "--color=always" } else { "--color=never" }.into()),
            Some((name, is_on)) if is_switch(name) => {
                let switch = OsString::from(format!("--{name}"));
                settled.retain(|earlier| *earlier != switch);
                settled.extend(Some(switch).filter(|_| is_on));
            }
            _ if argument == "--" => settled.extend(std::iter::once(argument).chain(arguments.by_ref())),
            _ if argument == "-o" => settled.extend(std::iter::once(argument).chain(arguments.next())),
            _ => settled.push(argument),
        }
    }
    settled
}

fn truth(value: &str) -> Option<bool> {
    match value {
        "true" | "True" | "TRUE" | "1" => Some(true),
        "false" | "False" | "FALSE" | "0" => Some(false),
        _ => None,
    }
}

/// clap knows nothing of passes, so it cannot suggest one.
pub(super) fn suggest_pass(error: &clap::Error, passes: &PassRegistry) {
    if let Some(flag) = error.get(ContextKind::InvalidArg).filter(|_| error.kind() == ErrorKind::UnknownArgument) {
        let hint = Diagnostic::error("").with_help("`--list-passes` shows all passes");
        let hint =
            did_you_mean(hint, flag.to_string().trim_start_matches('-'), passes.passes().iter().map(PassInfo::name));
        super::log(&format!("If it is a pass: {}\n", hint.help().unwrap_or_default()));
    }
}
