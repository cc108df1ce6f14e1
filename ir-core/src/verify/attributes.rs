//! Letting dialects check the attributes that they put on any op.

use crate::{Diagnostic, Ir, Op, Verdict};

#[inline]
pub(super) fn check(ir: &Ir, op: Op) -> Verdict {
    if ir.context().checks_attributes() { ask_dialects(ir, op) } else { Ok(()) }
}

fn ask_dialects(ir: &Ir, op: Op) -> Verdict {
    for &(name, value) in op.attributes(ir) {
        let text = name.text();
        let dialect = text.split_once('.').and_then(|(prefix, _)| ir.context().dialect(prefix));
        if let Some(check) = dialect.and_then(|dialect| dialect.attribute_check()) {
            check(ir, op, name, value).map_err(|error: Diagnostic| match error.location() {
                Some(_) => error,
                None => error.with_prefix(&format!("has the attribute `{text}`, which ")),
            })?;
        }
    }
    Ok(())
}
