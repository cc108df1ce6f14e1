//! The directives of Fortran.

mod blanks;
mod constructs;
mod directives;
mod form;
mod lines;
mod outline;
mod preprocessed;
mod statements;

use lines::Scanned;
use outline::{Outline, hide_interfaces};

use super::{Joined, Program};
use crate::faults::Faults;
use crate::language::{Form, Named};

pub(super) fn scan(source: &str, named: Named, faults: &mut Faults) -> Program {
    let is_preprocessed = named.is_preprocessed || preprocessed::needs_preprocessor(source);
    let preprocessed = is_preprocessed.then(|| preprocessed::without_c_comments(source));
    let text = preprocessed.as_ref().map_or(source, Joined::as_str);
    let form = if named.form == Some(Form::Free) { named.form } else { form::evident_form(text).or(named.form) };
    let Scanned { mut marks, found, labels } = lines::join(text, form.unwrap_or(Form::Free), faults);
    hide_interfaces(&mut marks.kinds);
    let directives = constructs::place(&Outline::new(&marks, &labels), &found, faults);
    Program { directives, branches: marks.branches, preprocessed }
}
