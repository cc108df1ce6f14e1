//! The functions at which a program can be entered.

use ir_opt::dialects::func;
use ir_opt::ir::{Location, Name, Op, Type, Visibility, counted, did_you_mean};
use ir_opt::{Diagnostic, Ir, llvm};

use crate::data::element_size;

/// A function that can be called from outside, with the types that it has in the source.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub name: Name,
    pub location: Location,
    pub inputs: Vec<Type>,
    pub results: Vec<Type>,
}

impl Entry {
    /// `None` unless `op` is a function with a body.
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let (inputs, results) = if let Some(function) = op.cast::<func::ops::Func>(ir) {
            let (inputs, results) = function.signature(ir);
            (inputs.into(), results.into())
        } else {
            let signature = op.cast::<llvm::ops::Func>(ir)?.signature(ir);
            (signature.inputs.to_vec(), signature.result.into_iter().collect())
        };
        (!op.region(ir, 0).is_empty(ir)).then_some(Self {
            name: op.symbol_name(ir)?,
            location: op.location(ir),
            inputs,
            results,
        })
    }

    pub fn check_types(&self) -> Result<(), Diagnostic> {
        let is_array = |ty: &Type| {
            let is_strided = !ty.is_memref() || ir_opt::dialects::shapes::Strided::of(*ty).is_some();
            element_size(ty.element_or_self()).is_some() && (!ty.is_shaped() || ty.rank().is_some()) && is_strided
        };
        match self.inputs.iter().chain(&self.results).find(|ty| !is_array(ty)) {
            Some(ty) => {
                Err(self
                    .error(format!("passes a `{ty}`, but an entry can pass only numbers and ranked arrays of them")))
            }
            None => Ok(()),
        }
    }

    pub(super) fn error(&self, message: String) -> Diagnostic {
        Diagnostic::error(format!("`@{}` {message}", self.name)).at(self.location)
    }
}

fn entries_of(ir: &Ir) -> impl Iterator<Item = (Op, Entry)> {
    ir.root().children(ir).filter_map(|op| Some((op, Entry::of(ir, op)?)))
}

/// The name of the function that a program starts at: `main`, or else its only public function.
///
/// # Errors
/// If it has neither.
pub fn default_entry(ir: &Ir) -> Result<String, Diagnostic> {
    let all: Vec<(Op, Entry)> = entries_of(ir).collect();
    let public: Vec<String> = all
        .iter()
        .filter(|(op, _)| op.visibility(ir) == Visibility::Public)
        .map(|(_, entry)| entry.name.text().into())
        .collect();
    match &public[..] {
        _ if all.iter().any(|(_, entry)| entry.name.as_bytes() == b"main") => Ok("main".into()),
        [only] => Ok(only.clone()),
        _ => {
            let error =
                Diagnostic::error(format!("there is no `@main`, and {}", counted(public.len(), "public function")));
            Err(error.at(ir.root().location(ir)).with_help("name the function to run with `--entry`"))
        }
    }
}

pub(super) fn no_such_function(ir: &Ir, name: &str) -> Diagnostic {
    let error = Diagnostic::error(format!("there is no function `@{name}` with a body")).at(ir.root().location(ir));
    let names: Vec<String> = entries_of(ir).map(|(_, entry)| entry.name.text().into()).collect();
    did_you_mean(error, name, names.iter().map(String::as_str))
}
