//! Writing directives.

use ir_core::{Error, Ir, Op, Verdict, builtin, on_large_stack};

use crate::directive::table::Covers;
use crate::{Language, dialect};

/// The directives of a verified module, one per line, each in its own language.
///
/// # Errors
/// The first op that is neither a module nor of the `openacc` dialect.
pub fn export(ir: &Ir) -> Result<String, Error> {
    on_large_stack(|| {
        let mut text = String::new();
        write(ir, ir.root(), &mut text)?;
        Ok(text)
    })
}

fn write(ir: &Ir, op: Op, text: &mut String) -> Verdict {
    let mut end = None;
    if !op.is::<builtin::Module>(ir) {
        let directive = dialect::directive(ir, op).ok_or_else(|| op.error(ir, "is not a directive of OpenACC"))?;
        let is_fortran = directive.language == Language::Fortran;
        text.extend([if is_fortran { "!$acc " } else { "#pragma acc " }, &directive.spell(), "\n"]);
        let has_end = directive.rule.covers == Covers::Block || dialect::has_end(ir, op);
        end = (is_fortran && has_end).then_some(directive.rule.name);
    }
    op.regions(ir).iter().flat_map(|region| region.ops(ir)).try_for_each(|inner| write(ir, inner, text))?;
    text.extend(end.into_iter().flat_map(|name| ["!$acc end ", name, "\n"]));
    Ok(())
}
