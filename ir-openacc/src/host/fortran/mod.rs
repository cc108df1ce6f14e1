//! The directives of Fortran.

mod constructs;
mod form;
mod lines;
mod outline;
mod statements;

use lines::Scanned;
use outline::{Outline, hide_interfaces};

use super::Program;
use crate::faults::Faults;
use crate::language::Form;

/// `named_form` is what the file's name suggests.
pub(super) fn scan(text: &str, named_form: Option<Form>, faults: &mut Faults) -> Program {
    let form = if named_form == Some(Form::Free) { named_form } else { form::evident_form(text).or(named_form) };
    let Scanned { mut marks, found, labels } = lines::join(text, form.unwrap_or(Form::Free), faults);
    hide_interfaces(&mut marks.kinds);
    let directives = constructs::place(&Outline::new(&marks, &labels), &found, faults);
    Program { directives, branches: marks.branches }
}
