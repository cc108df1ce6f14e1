//! Writing directives.

use ir_core::{Error, Ir, Op, Verdict, builtin, on_large_stack};

use crate::directive::Directive;
use crate::directive::table::Covers;
use crate::{Language, dialect};

/// The longest line of free form that every Fortran compiler reads.
const FORTRAN_COLUMNS: usize = 132;

/// The directives of a verified module, each in its own language. One takes several lines only if
/// it is too long for a line of Fortran.
///
/// # Errors
/// The first op that is neither a module nor of the `openacc` dialect, or that no directive can stand for.
pub fn export(ir: &Ir) -> Result<String, Error> {
    on_large_stack(|| {
        let mut text = String::new();
        write(ir, ir.root(), &mut text)?;
        Ok(text)
    })
}

/// Writes free form. With an `&` on both sides, a line may break anywhere, even in a name or a string.
fn write_fortran(directive: &Directive, spelled: &str, text: &mut String) {
    const ROOM: usize = FORTRAN_COLUMNS - "!$acc ".len();
    let tight = directive.spell_with(",");
    let mut rest = if spelled.len() > ROOM && tight.len() <= ROOM { &tight } else { spelled };
    text.push_str("!$acc ");
    while rest.len() > ROOM {
        let fits = &rest[..rest.floor_char_boundary(ROOM - "&".len())];
        let end = fits.rfind(' ').filter(|&blank| blank > ROOM / 2).map_or(fits.len(), |blank| blank + 1);
        text.extend([&rest[..end], "&\n!$acc&"]);
        rest = &rest[end..];
    }
    text.extend([rest, "\n"]);
}

fn write(ir: &Ir, op: Op, text: &mut String) -> Verdict {
    let mut end = None;
    if !op.is::<builtin::Module>(ir) {
        let directive = dialect::directive(ir, op).ok_or_else(|| op.error(ir, "is not a directive of OpenACC"))?;
        let is_fortran = directive.language == Language::Fortran;
        if directive.is_conditional {
            let error = op.error(ir, "has the clauses of several `#if` branches, which make no one directive");
            return Err(error.with_help("keep the clauses of one build, and remove `conditional`"));
        }
        let spelled = directive.spell();
        if let Some(control) = spelled.chars().find(|&character| character.is_control() && character != '\t') {
            return Err(op.error(ir, format!("has the character {control:?}, which a directive cannot hold")));
        }
        match directive.language {
            Language::C => text.extend(["#pragma acc ", &spelled, "\n"]),
            Language::Fortran => write_fortran(&directive, &spelled, text),
        }
        let has_end = directive.rule.covers == Covers::Block || dialect::has_end(ir, op);
        end = (is_fortran && has_end).then_some(directive.rule.name);
    }
    for inner in op.regions(ir).iter().flat_map(|region| region.ops(ir)) {
        write(ir, inner, text)?;
    }
    text.extend(end.into_iter().flat_map(|name| ["!$acc end ", name, "\n"]));
    Ok(())
}
