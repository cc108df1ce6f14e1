//! mlir-opt's ways to write flags, turned into clap's.

use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};
use ir_core::{Diagnostic, did_you_mean};
use ir_pass::{PassInfo, PassRegistry};

/// As [`normalize`], and `--name=options` becomes `--pass=name{options}`.
pub(super) fn with_passes(arguments: impl Iterator<Item = OsString>, passes: &PassRegistry) -> Vec<OsString> {
    normalize(arguments, |name, options| {
        passes.get(name)?;
        Some(options.map_or_else(|| format!("--pass={name}"), |options| format!("--pass={name}{{{options}}}")))
    })
}

/// `-long-flag` becomes `--long-flag`, but `-Ifolder` stays. `special` sees the name and value of each
/// flag, and may give another argument for it.
pub(super) fn normalize(
    arguments: impl Iterator<Item = OsString>,
    special: impl Fn(&str, Option<&str>) -> Option<String>,
) -> Vec<OsString> {
    let (mut is_value, mut flags_ended) = (true, false);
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
    arguments.map(respell).collect()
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
