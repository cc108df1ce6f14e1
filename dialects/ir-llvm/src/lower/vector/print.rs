//! `vector.print` calls MLIR's runtime library.

use ir_core::{Signedness, Type};
use ir_dialects::vector::ops::Print;

use crate::lower::Outcome;
use crate::lower::body::Lowerer;

/// By the number of the `#vector.punctuation`.
const PUNCTUATION: [Option<&str>; 5] =
    [None, Some("printNewline"), Some("printComma"), Some("printOpen"), Some("printClose")];

pub(super) fn print(l: &mut Lowerer<'_>, op: Print) -> Outcome {
    if let Some(text) = op.stringLiteral(l) {
        let text = l.string("vector_print_str", text);
        l.call_runtime("printString", &[text], None);
        return Ok(());
    }
    if let Some(source) = op.source(l) {
        let ty = source.ty(l);
        let is_unsigned = ty.is_index() || ty.signedness() == Some(Signedness::Unsigned);
        let function = match ty {
            ty if ty == Type::F32 => "printF32",
            ty if ty == Type::F64 => "printF64",
            ty if ty.is_float() => return Err(format!("the runtime library cannot print a `{ty}`").into()),
            ty if !ty.is_integer_or_index() || ty.width() > Some(64) => {
                return Err(format!("printing `{ty}` needs loops; run `convert-vector-to-scf`").into());
            }
            _ if is_unsigned => "printU64",
            _ => "printI64",
        };
        let mut number = l.value(source);
        if !ty.is_float() {
            number = l.resize(number, Type::I64, !is_unsigned && ty.width() != Some(1));
        }
        l.call_runtime(function, &[number], None);
    }
    if let Some(function) = op.punctuation(l).as_enum().and_then(|mark| *PUNCTUATION.get(mark as usize)?) {
        l.call_runtime(function, &[], None);
    }
    Ok(())
}
