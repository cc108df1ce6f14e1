//! The regions of one block that the ops have.

use ir_core::{Block, InsertPoint, Ir, Op, Region, Rewriter, Type, Types, Value, Values, Verdict, counted, ensure};

use super::tensor::types_fit;

/// What a region takes, and what its terminator gives.
pub(crate) struct Signature {
    pub arguments: Types,
    pub returned: Types,
}

impl Signature {
    pub fn of(ir: &Ir, region: Region) -> Option<Self> {
        let block = region.entry(ir)?;
        Some(Self { arguments: block.argument_types(ir), returned: block.last_op(ir)?.operand_types(ir) })
    }

    /// Checks the arguments of the region that messages call `name`.
    pub fn takes(&self, name: &str, wanted: &[Type]) -> Verdict {
        check_list(name, "take", "argument", &self.arguments, wanted)
    }

    pub fn returns(&self, name: &str, wanted: &[Type]) -> Verdict {
        check_list(name, "return", "value", &self.returned, wanted)
    }
}

fn check_list(name: &str, verb: &str, noun: &str, found: &[Type], wanted: &[Type]) -> Verdict {
    ensure!(
        found.len() == wanted.len(),
        "needs its {name} to {verb} {}, but it {verb}s {}",
        counted(wanted.len(), noun),
        found.len()
    );
    for (index, (&found, &wanted)) in found.iter().zip(wanted).enumerate() {
        ensure!(
            types_fit(found, wanted),
            "needs its {name} to {verb} `{wanted}` as {noun} #{index}, but it {verb}s `{found}`"
        );
    }
    Ok(())
}

/// Whether a region of `op` ends in an op that is kept as text, so that what it returns is not known.
pub(crate) fn ends_in_carried_op(ir: &Ir, op: Op) -> bool {
    op.blocks(ir).filter_map(|block| block.last_op(ir)).any(|last| last.is_carried(ir))
}

/// The block of a region and its terminator, if that is a known op.
pub(crate) fn known_body(ir: &Ir, region: Region) -> Option<(Block, Op)> {
    let block = region.only_block(ir)?;
    Some((block, block.last_op(ir).filter(|last| last.def(ir).is_registered())?))
}

/// Puts the ops of `region` in the place of `op`, and gives what it returns to the users of that. Does nothing unless
/// those are the very types of the results.
pub(crate) fn replace_by_region(rw: &mut Rewriter<'_>, op: Op, region: Region, arguments: &[Value]) -> Option<()> {
    let (block, terminator) = known_body(rw, region)?;
    if terminator.operand_types(rw) != op.result_types(rw) || block.argument_types(rw) != rw.types_of(arguments) {
        return None;
    }
    rw.inline_block(block, InsertPoint::Before(op), arguments);
    let returned = Values::from_slice(terminator.operands(rw));
    rw.erase(terminator);
    rw.replace(op, &returned);
    Some(())
}
