//! Not spelling the same op twice. Most ops of a large program differ from an earlier one only in their values.

use ir_core::internal::methods::*;
use ir_core::internal::{PrinterBackend, Repeats};
use ir_core::{Op, OpDef, Value};
use smallvec::SmallVec;

use crate::printer::Printer;

const LONGEST: usize = 384;

/// The ops that one thread has printed with one set of options.
#[derive(Default)]
pub(crate) struct Lines {
    known: Repeats<Line>,
}

/// Where each value was written.
pub(crate) type Trace = SmallVec<[(std::ops::Range<usize>, Value); 4]>;

struct Line {
    /// From the op's name on, without its operands.
    text: Box<str>,
    /// Each offset in `text`, with the number of the operand that stands there.
    operands: SmallVec<[(u16, u16); 4]>,
}

impl Printer<'_> {
    /// Whether the text of an op follows from its outline. A hook may look anywhere.
    #[inline]
    fn is_spelled_by_rule(&self, def: &OpDef) -> bool {
        self.options.generic
            || !def.is_registered()
            || def.hooks().fits_syntax.is_none() && def.format().is_some_and(|format| !format.has_directives)
    }

    /// Writes an op from its name on.
    #[inline]
    pub fn recall_or_spell(&mut self, op: Op) {
        if self.is_spelled_by_rule(op.def(self.ir))
            && let Some(mut lines) = self.lines.take()
        {
            let is_fit = lines.known.begin_key_with_outline(self.ir, op);
            if is_fit {
                self.with_lines(&mut lines, op);
            }
            self.lines = Some(lines);
            if is_fit {
                return;
            }
        }
        self.spell(op);
    }

    #[inline]
    fn with_lines(&mut self, lines: &mut Lines, op: Op) {
        lines.known.push_static(self.default_dialect);
        let Some(line) = lines.known.find() else { return self.spell_and_keep(lines, op) };
        let operands = op.operands(self.ir);
        let mut written = 0;
        for &(offset, index) in &line.operands {
            self.text(&line.text[written..offset.into()]).value(operands[usize::from(index)]);
            written = offset.into();
        }
        self.text(&line.text[written..]);
    }

    #[inline(never)]
    fn spell_and_keep(&mut self, lines: &mut Lines, op: Op) {
        let start = self.chunk.text.len();
        let open_parts = (self.chunk.holes.len(), self.chunk.visits.len());
        self.trace = Some(Trace::new());
        self.spell(op);
        let trace = self.trace.take().unwrap_or_default();
        let text = &self.chunk.text;
        let operands = op.operands(self.ir);
        // A new line is indented, and the text does not show which of two equal operands stands where.
        if open_parts != (self.chunk.holes.len(), self.chunk.visits.len())
            || text.len() - start > LONGEST
            || text[start..].contains('\n')
            || (1..operands.len()).any(|index| operands[..index].contains(&operands[index]))
        {
            return;
        }
        let mut kept = String::new();
        let mut places = SmallVec::new();
        let mut copied = start;
        for (range, value) in trace {
            let Some(index) = operands.iter().position(|&operand| operand == value) else { return };
            kept.push_str(&text[copied..range.start]);
            places.push((kept.len() as u16, index as u16));
            copied = range.end;
        }
        kept.push_str(&text[copied..]);
        lines.known.keep(|| Line { text: kept.into(), operands: places });
    }
}
