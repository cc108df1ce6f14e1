//! What must be known of each function before any is printed in generic form, whose numbers run through the file.

use ir_core::internal::methods::*;
use ir_core::{Ir, Item, Op};

use super::{Counters, namer};
use crate::printer::Setting;

#[derive(Clone, Copy, Default)]
pub(crate) struct Survey {
    /// How many numbers its body takes.
    pub size: Counters,
    /// Whether it is known to hold no type or attribute whose text depends on the rest of the file.
    pub is_plain: bool,
}

pub(crate) fn survey(setting: Setting<'_>, function: Op) -> Survey {
    if setting.options.location_names || setting.kept.has_names {
        return Survey { size: namer::count(setting, function), is_plain: false };
    }
    let ir = setting.ir;
    // The types of other operands are seen where those are defined.
    let is_plain = function.operands(ir).is_empty() && !function.has_notable_item(ir);
    let mut survey = Survey { size: Counters::default(), is_plain };
    survey.add_inside(ir, function);
    survey
}

impl Survey {
    fn add_inside(&mut self, ir: &Ir, op: Op) {
        for block in op.blocks(ir) {
            let arguments = block.arguments(ir);
            let counter = if block.is_entry(ir) { &mut self.size.arguments } else { &mut self.size.values };
            *counter += arguments.len() as u32;
            self.is_plain &= arguments.iter().all(|argument| !Item::Type(argument.ty(ir)).summary().notable);
            for inner in block.ops(ir) {
                inner.prefetch_following(ir);
                self.size.values += u32::from(!inner.results(ir).is_empty());
                self.is_plain = self.is_plain && !inner.has_notable_item(ir);
                if !inner.regions(ir).is_empty() {
                    self.add_inside(ir, inner);
                }
            }
        }
    }
}
