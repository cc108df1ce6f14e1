//! Finding MLIR's own `.td` files, which every dialect includes.

use std::path::{Path, PathBuf};
use std::process::Command;

use ir_core::Severity;

use crate::ReadError;

/// Newest first: the formats and predicates that are understood are those of the first.
const VERSIONS: [&str; 6] = ["22", "21", "20", "19", "23", "18"];

const PREFIXES: [&str; 5] = ["/usr/local", "/usr", "/opt/homebrew/opt/llvm", "/usr/local/opt/llvm", "/opt/llvm"];

const HOW_TO_INSTALL: &str = "MLIR's headers were not found; install them (Debian and Ubuntu: \
    `libmlir-22-dev`, Homebrew: `llvm`, conda-forge: `mlir`), or name their `include` folder with `-I`";

pub(super) fn has_headers(folder: &Path) -> bool {
    folder.join("mlir/IR/OpBase.td").is_file()
}

/// Adds to the first error where MLIR's headers came from, if the file uses any. The classes in them
/// change with each release, so that is the likely cause.
pub(super) fn explain(error: &ReadError, headers: Option<&PathBuf>) -> ReadError {
    let mut diagnostics = error.diagnostics().to_vec();
    if let Some(first) = diagnostics.iter_mut().find(|diagnostic| diagnostic.severity() == Severity::Error) {
        let lacks_header = first.message().contains("mlir/");
        let has_read_from = |folder| error.sources().iter().any(|source| Path::new(source.name()).starts_with(folder));
        let hint = match headers {
            Some(folder) if lacks_header || has_read_from(folder) => format!(
                "MLIR's headers came from `{}`; if this file was written for another version, name that one's \
                 `include` folder with `-I`",
                folder.display()
            ),
            None if lacks_header => HOW_TO_INSTALL.into(),
            _ => return error.clone(),
        };
        let help = first.help().map_or(hint.clone(), |help| format!("{help}; {hint}"));
        *first = first.clone().with_help(help);
    }
    ReadError::new(diagnostics, error.sources().to_vec())
}

/// The `include` folder of an MLIR installation, found through `llvm-config` or in the usual places.
pub fn installed_headers() -> Option<PathBuf> {
    let ask = |program: String| {
        let answer = Command::new(program).arg("--includedir").output().ok()?;
        Some(PathBuf::from(String::from_utf8(answer.stdout).ok()?.trim()))
    };
    let configured = [format!("llvm-config-{}", VERSIONS[0]), "llvm-config".into()].into_iter().filter_map(ask);
    let versioned = VERSIONS.iter().map(|version| PathBuf::from(format!("/usr/lib/llvm-{version}")));
    let prefixes =
        versioned.chain(std::env::var_os("CONDA_PREFIX").map(PathBuf::from)).chain(PREFIXES.map(PathBuf::from));
    configured.chain(prefixes.map(|prefix| prefix.join("include"))).find(|folder| has_headers(folder))
}
