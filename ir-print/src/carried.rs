//! Printing a carried op: its text as it was written, with the holes filled in.

use ir_core::internal::{Hole, Piece, PrinterBackend, RegionHead, Template};
use ir_core::{Attr, Op, RegionStyle};

use crate::chunk;
use crate::printer::Printer;

/// What stands for a part that the op has lost. Such IR does not verify.
const MISSING: &str = "<missing>";

impl Printer<'_> {
    /// `holder` is the attribute that has `template`.
    pub fn carried(&mut self, op: Op, holder: Attr, template: &Template) {
        self.text(op.name(self.ir).as_str());
        self.visit(holder);
        let mut holes = 0;
        template.for_each_piece(|piece| match piece {
            Piece::Text(text) => _ = self.text(text),
            Piece::Hole(Hole::Mention { .. }, _) => {
                self.hole(chunk::Hole::Mention(holder, holes));
                holes += 1;
            }
            Piece::Hole(hole, _) => {
                if self.fill(op, template, hole).is_none() {
                    self.text(MISSING);
                }
                holes += 1;
            }
        });
    }

    #[inline]
    fn fill(&mut self, op: Op, template: &Template, hole: Hole) -> Option<()> {
        let ir = self.ir;
        match hole {
            Hole::Operand(index) => self.value(*op.operands(ir).get(index as usize)?),
            Hole::Successor(index) => self.successor(*op.successors(ir).get(index as usize)?),
            Hole::Region(index) => {
                let style = match template.regions.get(index as usize)? {
                    RegionHead::Label => RegionStyle::LABELLED,
                    RegionHead::Declared(_) => RegionStyle::BODY,
                };
                self.region(*op.regions(ir).get(index as usize)?, style);
            }
            Hole::Name(number) => {
                let name = template.names.get(number as usize)?;
                let namesake = name.namesake.and_then(|index| op.operands(ir).get(index as usize).copied());
                match namesake.or_else(|| template.home_of(ir, op, number)) {
                    Some(value) => self.value(value),
                    None => _ = self.text("%").text(name.spelling.as_deref()?),
                }
            }
            Hole::ArgumentLocation { region, index } => {
                let region = op.regions(ir).get(region as usize)?;
                self.argument_location(*region.arguments(ir).get(index as usize)?);
            }
            Hole::LineBreak => self.newline(),
            Hole::Mention { .. } => unreachable!("a mention waits for the whole file"),
        }
        Some(())
    }
}
