//! Finding MLIR's own `.td` files, which every dialect includes.

use std::path::{Path, PathBuf};
use std::process::Command;

/// Newest first: the formats and predicates that are understood are those of the first.
const VERSIONS: [&str; 6] = ["22", "21", "20", "19", "23", "18"];

const PREFIXES: [&str; 5] = ["/usr/local", "/usr", "/opt/homebrew/opt/llvm", "/usr/local/opt/llvm", "/opt/llvm"];

pub(super) const HOW_TO_INSTALL: &str = "MLIR's headers were not found; install them (Debian and Ubuntu: \
    `libmlir-22-dev`, Homebrew: `llvm`, conda-forge: `mlir`), or name their `include` folder with `-I`";

pub(super) fn has_headers(folder: &Path) -> bool {
    folder.join("mlir/IR/OpBase.td").is_file()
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
