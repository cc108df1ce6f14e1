//! The rules of `vector` ops.

pub(super) mod compute;
pub(super) mod memory;
pub(super) mod values;

use ir_core::{Type, Verdict, ensure};

fn expect_type(what: &str, found: Type, wanted: Type) -> Verdict {
    ensure!(found == wanted, "needs {what} of type `{wanted}`, not `{found}`");
    Ok(())
}

/// The bits that a value takes in the default data layout, if that is known. Of a vector only the
/// last dimension counts.
fn row_bits(ty: Type) -> Option<i128> {
    let element = ty.element_or_self();
    let bits = element.complex_part().map_or(element.storage_width(), |part| Some(2 * part.storage_width()?))?;
    Some(i128::from(bits) * i128::from(ty.shape().and_then(<[i64]>::last).copied().unwrap_or(1)))
}
