//! What the readers of JSON and bytecode share. Their errors get their place from the caller.

use ir_core::internal::methods::*;
use ir_core::{Attr, AttrKind, Context, Diagnostic, Item, Type, Writer, ensure};

/// Like [`parse_in_file`](crate::parse_in_file).
pub fn parse(
    context: &Context,
    text: &str,
    aliases: &[(&str, Item)],
    distinct: &[(i64, Attr)],
) -> Result<Attr, Diagnostic> {
    crate::parse_in_file(context, text, aliases, distinct).map_err(|error| {
        let first = &error.diagnostics()[0];
        first.help().into_iter().fold(Diagnostic::error(first.message()), Diagnostic::with_help)
    })
}

/// The error for dense elements that `ty` cannot have.
pub fn mismatch(ty: Type) -> Diagnostic {
    Diagnostic::error(format!("these elements do not fit `{ty}`, which must have a static shape, and as many or one"))
}

/// A sparse attribute, if its parts fit together.
pub fn sparse(context: &Context, ty: Type, indices: Attr, values: Attr) -> Result<Attr, Diagnostic> {
    let is_list = |attr: Attr| matches!(attr.kind(), AttrKind::Dense(_) | AttrKind::DenseStrings { .. });
    let element_of = |attr: Attr| attr.ty().and_then(Type::element);
    let count = |attr: Attr| attr.ty()?.shape()?.first().copied();
    ensure!(
        is_list(indices)
            && is_list(values)
            && element_of(indices) == Some(Type::I64)
            && element_of(values) == ty.element()
            && count(indices) == count(values),
        "a sparse attribute needs dense `i64` indices, and as many dense values of its element type"
    );
    // The grammar checks the indices against the shape.
    let attr = Attr::new(AttrKind::Sparse { ty, indices, values });
    let mut text = String::new();
    Writer::standalone(&mut text, Default::default(), |writer| _ = writer.attr_without_type(attr));
    parse(context, &(text + " : !type"), &[("!type", ty.into())], &[])?;
    Ok(attr)
}
