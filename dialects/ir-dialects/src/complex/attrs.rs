//! The enums and attributes of `complex`.

use ir_core::{Attr, OpParser, ParametricDef, ParseResult, Type, Writer};

/// Its parameters are the real and the imaginary part.
pub(super) static NUMBER: ParametricDef = ParametricDef::new("complex.number")
    .syntax(&parse, &print)
    .typed(&|parts| Some(Type::complex(parts.first()?.ty()?)));

/// number = "<" ":" float-type float "," float ">"
fn parse(p: &mut OpParser<'_>) -> ParseResult<Vec<Attr>> {
    p.expect("<")?;
    let position = p.position();
    let ty = p.colon_type()?;
    if !ty.is_float() {
        return Err(p.error(position, format!("the parts of a complex number must be floats, not `{ty}`")));
    }
    let parts = p.separated(|p| p.attr_of_type(ty))?;
    if parts.len() != 2 || parts.iter().any(|part| part.as_float().is_none()) {
        return Err(p.error(position, "a complex number needs a real and an imaginary part"));
    }
    p.expect(">").map(|()| parts.into_vec())
}

fn print(writer: &mut Writer<'_>, parts: &[Attr]) {
    writer.text("<:");
    if let Some(ty) = parts.first().and_then(|part| part.ty()) {
        writer.ty(ty);
    }
    writer.text(" ").list(parts, |writer, &part| writer.attr_without_type(part)).text(">");
}
