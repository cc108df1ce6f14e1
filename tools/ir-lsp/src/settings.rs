//! Which dialects the files are read with.

use std::path::{Path, PathBuf};

use clap::Args;
use ir_opt::Context;
use ir_opt::tablegen::DialectLoader;
use serde::Deserialize;
use serde_json::Value;

/// Each is a flag of the program, as of `ir-opt`, and a setting of the editor.
#[derive(Args, Clone, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    /// Load the dialects of a TableGen file; repeat it for more
    #[arg(long = "load-dialect", value_name = "FILE")]
    load_dialects: Vec<PathBuf>,
    /// Search this folder for what the TableGen files include
    #[arg(short = 'I', value_name = "FOLDER")]
    include_folders: Vec<PathBuf>,
    /// Define a name for the `#ifdef`s of the TableGen files
    #[arg(short = 'D', value_name = "NAME")]
    defines: Vec<String>,
    /// Treat these dialects as unknown, for files of another MLIR version
    #[arg(long = "carry-dialect", value_name = "NAMES", value_delimiter = ',')]
    carry_dialects: Vec<String>,
}

impl Settings {
    /// The section of the editor's settings that is ours.
    pub const SECTION: &str = "ir-lsp";
    const KEYS: [&str; 4] = ["loadDialects", "includeFolders", "defines", "carryDialects"];

    /// The settings in `value`, or in its section for us. `None` if it is only about others.
    /// Relative paths start at the `root` of the workspace.
    pub fn from_editor(value: &Value, root: &Path) -> Option<Result<Self, String>> {
        let has_own_key = Self::KEYS.iter().any(|key| value.get(key).is_some());
        let own = value.get(Self::SECTION).or(has_own_key.then_some(value))?;
        let anchor = |mut settings: Self| {
            for path in settings.load_dialects.iter_mut().chain(&mut settings.include_folders) {
                *path = root.join(&path);
            }
            settings
        };
        Some(Self::deserialize(own).map(anchor).map_err(|error| format!("the settings are not used: {error}")))
    }

    pub fn followed_by(&self, more: &Self) -> Self {
        Self {
            load_dialects: [&self.load_dialects[..], &more.load_dialects].concat(),
            include_folders: [&self.include_folders[..], &more.include_folders].concat(),
            defines: [&self.defines[..], &more.defines].concat(),
            carry_dialects: [&self.carry_dialects[..], &more.carry_dialects].concat(),
        }
    }

    /// `base` with as much of these settings as works, and a message on each that does not.
    pub fn apply(&self, base: &Context) -> (Context, Vec<String>) {
        let mut context = base.clone();
        let mut problems = Vec::new();
        if !self.load_dialects.is_empty() {
            let loader = self.include_folders.iter().fold(DialectLoader::new(), DialectLoader::with_include_folder);
            let loader = self.defines.iter().fold(loader, DialectLoader::with_define);
            match loader.load_files(base, &self.load_dialects) {
                Ok(loaded) => context = loaded.context().clone(),
                Err(error) => {
                    let first = error.diagnostics().first().map(|first| format!("{first:?}")).unwrap_or_default();
                    problems.push(format!("the `.td` files are not loaded: {first}"));
                }
            }
        }
        for name in &self.carry_dialects {
            if name == "builtin" {
                problems.push("the dialect `builtin` cannot be carried, as every program rests on it".into());
            } else {
                context = context.with_dialect_carried(name);
            }
        }
        (context, problems)
    }
}
