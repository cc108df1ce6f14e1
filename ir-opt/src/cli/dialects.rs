//! The flags of `ir-opt` that say which ops the input is written in: loaded ones, and old ones.

use std::path::PathBuf;

use clap::{Args, value_parser};
use ir_core::Context;
use ir_parse::ParseOptions;
use ir_tablegen::{DialectLoader, LoadedDialects};

use super::console::{Console, Failure};
use super::flags::{DiagnosticFlags, INPUT};

#[derive(Debug, Args)]
pub(super) struct DialectFlags {
    /// Load the dialects and patterns of a TableGen file; repeat it for more
    #[arg(long, help_heading = INPUT, value_name = "FILE")]
    load_dialect: Vec<PathBuf>,
    /// Search this folder for what the TableGen files include
    #[arg(short = 'I', help_heading = INPUT, value_name = "FOLDER")]
    include: Vec<PathBuf>,
    /// Define a name for the `#ifdef`s of the TableGen files
    #[arg(short = 'D', help_heading = INPUT, value_name = "NAME")]
    define: Vec<String>,
    /// Also read the text of older MLIR releases, and turn it into MLIR 22
    #[arg(long, help_heading = INPUT)]
    upgrade: bool,
    /// Like --upgrade, for a file that was written for this version of LLVM (13 to 22)
    #[arg(long, help_heading = INPUT, value_name = "VERSION", value_parser = value_parser!(u32).range(13..=22))]
    upgrade_from: Option<u32>,
}

impl DialectFlags {
    pub fn upgrades(&self) -> bool {
        self.upgrade || self.upgrade_from.is_some()
    }

    /// `options` with the settings that the flags give.
    pub fn adjust(&self, options: ParseOptions) -> ParseOptions {
        match self.upgrade_from {
            Some(version) => options.with_upgrade_from(version),
            None => options.with_upgrade(self.upgrade),
        }
    }

    /// Loads the TableGen files, if there are any, and shows what reading them had to say.
    pub fn load(&self, context: &Context, diagnostics: &DiagnosticFlags) -> Result<Option<LoadedDialects>, Failure> {
        if self.load_dialect.is_empty() {
            return Ok(None);
        }
        let loader = self.include.iter().fold(DialectLoader::new(), DialectLoader::with_include_folder);
        let loader = self.define.iter().fold(loader, DialectLoader::with_define);
        let console = Console::new(diagnostics).with_tokens::<ir_tablegen::TokenKind>();
        match loader.load_files(context, &self.load_dialect) {
            Ok(loaded) => {
                console.show_all_among(loaded.remarks(), loaded.sources());
                Ok(Some(loaded))
            }
            Err(error) => {
                console.show_all_among(error.diagnostics(), error.sources());
                Err(Failure::BadInput)
            }
        }
    }
}
