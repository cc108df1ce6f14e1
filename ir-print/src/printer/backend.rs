//! What the syntax of an op can ask the printer for.

use ir_core::internal::methods::*;
use ir_core::internal::{AliasReach, PrinterBackend, TypeSuffix};
use ir_core::{Attr, AttrKind, Block, Item, Op, Region, RegionStyle, Type, Value, Writer};

use super::{INDENT, Printer, has_custom_form};
use crate::chunk::{Hole, Visit};

impl PrinterBackend for Printer<'_> {
    #[inline]
    fn out(&mut self) -> &mut String {
        &mut self.chunk.text
    }

    #[inline]
    fn value(&mut self, value: Value) {
        let start = self.chunk.text.len();
        if !self.names.write_if_plain(&mut self.chunk.text, value) {
            self.any_value(value);
        }
        if let Some(trace) = &mut self.trace {
            trace.push((start..self.chunk.text.len(), value));
        }
    }

    #[inline]
    fn ty(&mut self, ty: Type) {
        if self.reach.covers(Item::Type(ty).summary()) {
            self.visit(ty);
            self.hole(Hole::Type(ty));
        } else if let Some(text) = ty.known_spelling() {
            self.text(text);
        } else {
            Writer::standalone(&mut self.chunk.text, self.options.elements, |writer| _ = writer.ty(ty));
        }
    }

    fn attr(&mut self, attr: Attr, suffix: TypeSuffix) {
        let reach = if suffix.is_whole() { self.reach } else { AliasReach::Usual };
        if reach.covers(Item::Attr(attr).summary()) {
            self.visit(attr);
            self.hole(Hole::Attr(attr, suffix));
        } else if self.streams(attr) {
            self.text("dense<\"0x").hole(Hole::Hex(attr));
            self.text("\">");
            if let Some(ty) = attr.ty().filter(|_| suffix.is_whole()) {
                self.text(" : ").ty(ty);
            }
        } else {
            let mut limits = self.options.elements;
            if let (AttrKind::Dense(_) | AttrKind::Dictionary(_), Some(op)) = (attr.kind(), self.current) {
                let dialect = self.ir.context().dialect(op.name(self.ir).dialect());
                limits.packs_bits = dialect.is_none_or(|dialect| dialect.packs_bits());
            }
            Writer::standalone(&mut self.chunk.text, limits, |writer| writer.attr_structure(attr, suffix));
        }
    }

    fn successor(&mut self, block: Block) {
        self.names.write_block(&mut self.chunk.text, block);
    }

    fn region(&mut self, region: Region, style: RegionStyle) {
        let ir = self.ir;
        if self.options.skips_regions {
            self.text("{...}");
            return;
        }
        // A reader of the generic form does not know which dialect the op's own syntax implies.
        let implied = |op: Op| op.def(ir).default_dialect().filter(|_| has_custom_form(ir, op, op.def(ir)));
        let inner = region.op(ir).and_then(implied).unwrap_or_default();
        let outer = std::mem::replace(&mut self.default_dialect, inner);
        self.text("{\n");
        for (index, block) in region.blocks(ir).enumerate() {
            // Without a header, an empty first block would read back as no block at all.
            let has_header = index > 0
                || style.shows_entry_label()
                || style.shows_entry_arguments() && !block.arguments(ir).is_empty()
                || style.shows_empty_entry() && block.first_op(ir).is_none();
            self.block(block, has_header, index > 0 || style.shows_terminators());
        }
        self.pad();
        self.text("}").default_dialect = outer;
    }

    #[inline]
    fn op_without_results(&mut self, op: Op) {
        self.recall_or_spell(op);
    }

    /// MLIR uses aliases here, but makes none for this alone.
    fn argument_attributes(&mut self, dictionary: Attr) {
        let was_visiting = std::mem::replace(&mut self.is_visiting, false);
        self.attr(dictionary, TypeSuffix::Always);
        self.is_visiting = was_visiting;
        self.chunk.visits.push(Visit::MentionsOnly(dictionary));
    }

    fn argument_location(&mut self, argument: Value) {
        if self.options.locations {
            let location = argument.location(self.ir);
            self.visit(Attr::from(location));
            self.text(" ").hole(Hole::ArgumentLocation(location));
        }
    }

    fn newline(&mut self) {
        self.text("\n").pad();
    }

    fn indent(&mut self, levels: isize) {
        self.indent = self.indent.saturating_add_signed(levels * INDENT as isize);
    }
}
