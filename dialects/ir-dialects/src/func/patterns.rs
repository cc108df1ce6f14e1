//! The canonicalization patterns of `func`.

use ir_core::Rewriter;

use super::ops::{Call, CallIndirect};

/// `%f = constant @g; call_indirect %f(%x)` becomes `call @g(%x)`. The verifier has checked that `@g` has the type of
/// `%f`.
pub(super) fn call_known_function(rw: &mut Rewriter<'_>, call: CallIndirect) -> Option<()> {
    let callee = call.callee(rw).constant(rw).filter(|callee| callee.as_flat_symbol_ref().is_some())?;
    let direct = Call::at(call.location(rw)).with("callee", callee).operands(call.arguments(rw));
    let direct = direct.with_optional("arg_attrs", call.arg_attrs(rw)).with_optional("res_attrs", call.res_attrs(rw));
    rw.replace_with(call, direct.results(&call.result_types(rw)));
    Some(())
}
