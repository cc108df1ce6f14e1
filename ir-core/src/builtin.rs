//! The ops of the `builtin` dialect, which every context knows.

use crate::constraints::{ANY, STRING_ATTR, SYMBOL_NAME};
use crate::{Dialect, Folded, Folder, Ir, Traits, Verdict, ensure, ops};

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("builtin", &[OPS]);

ops! {
    const OPS;

    /// A container of functions and other symbols.
    pub Module = "builtin.module"
        properties(sym_name[?]: SYMBOL_NAME, sym_visibility[?]: STRING_ATTR)
        regions(body)
        => |op| op
            .traits(Traits::ISOLATED | Traits::SYMBOL | Traits::SYMBOL_TABLE | Traits::AFFINE_SCOPE)
            .traits(Traits::GRAPH_REGIONS | Traits::SINGLE_BLOCK | Traits::NO_TERMINATOR | Traits::NO_REGION_ARGUMENTS)
            .one_block_in(&["body"])
            .default_dialect("builtin")
            .format("($sym_name^)? attr-dict-with-keyword $body")
            .verify(verify_module);

    /// Stands for a change of types that a conversion has not spelled out yet.
    pub UnrealizedCast = "builtin.unrealized_conversion_cast"
        operands(inputs[*]: ANY)
        results(outputs[*]: ANY)
        => |op| op
            .traits(Traits::PURE)
            .format("($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict")
            .verify(verify_cast)
            .fold(fold_cast);
}

fn verify_module(ir: &Ir, module: Module) -> Verdict {
    for (name, _) in module.attributes(ir) {
        ensure!(
            name.as_bytes().contains(&b'.'),
            "has the attribute `{name}`, but a module's need a dialect prefix, as in `my.{name}`"
        );
    }
    Ok(())
}

fn verify_cast(ir: &Ir, cast: UnrealizedCast) -> Verdict {
    ensure!(!cast.outputs(ir).is_empty(), "needs at least one result");
    Ok(())
}

/// A cast to the same types, or one that undoes another.
fn fold_cast(ir: &mut Folder<'_>, cast: UnrealizedCast) -> Option<Folded> {
    let inputs = cast.inputs(ir);
    let wanted = cast.result_types(ir);
    if ir.types_of(inputs) == wanted {
        return Some(inputs.into());
    }
    let inner: UnrealizedCast = inputs.first()?.producer(ir)?;
    (inner.outputs(ir) == inputs && inner.operand_types(ir) == wanted).then(|| inner.inputs(ir).into())
}
