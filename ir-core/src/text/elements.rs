//! Spelling dense and sparse data.

use super::Writer;
use crate::{ApFloat, ApInt, Attr, AttrKind, Dense, DenseArray, Type};

impl Writer<'_> {
    fn number(&mut self, ty: Type, bits: &ApInt) -> &mut Self {
        match ty.float_format() {
            Some(format) => _ = ApFloat::from_int_bits(format, bits).write_literal(self.out),
            None => self.integer(ty, bits),
        }
        self
    }

    pub(super) fn dense_array(&mut self, array: DenseArray<'_>, stripped: bool) {
        let element = array.element();
        if stripped {
            self.text("[");
        } else {
            self.text("array<").ty(element).text(if array.numbers().len() == 0 { "" } else { ": " });
        }
        self.list(array.numbers(), |writer, bits| writer.number(element, &bits)).text(if stripped { "]" } else { ">" });
    }

    /// Writes a dense or sparse attribute without its type.
    pub(super) fn elements(&mut self, attr: Attr) {
        if let AttrKind::Sparse { indices, values, .. } = *attr.kind() {
            if self.is_elided(indices) || self.is_elided(values) {
                self.text("dense_resource<__elided__>");
                return;
            }
            self.text("sparse<");
            if indices.as_dense().is_some_and(|indices| !indices.is_empty()) {
                self.literal(indices, false);
                self.text(", ").literal(values, true);
            }
            self.text(">");
        } else if self.is_elided(attr) {
            self.text("dense_resource<__elided__>");
        } else {
            self.text("dense<").literal(attr, true);
            self.text(">");
        }
    }

    fn is_elided(&self, attr: Attr) -> bool {
        let stored = match attr.kind() {
            AttrKind::Dense(dense) => dense.stored_len(),
            AttrKind::DenseStrings { values, .. } => values.len(),
            _ => 0,
        };
        stored > 1 && self.limits.elide_above.is_some_and(|limit| stored as u64 > limit)
    }

    fn literal(&mut self, attr: Attr, allow_hex: bool) {
        match *attr.kind() {
            AttrKind::DenseStrings { ty, values } => {
                self.nested(ty, values.len(), |writer, index| _ = writer.string(values[index].as_bytes()));
            }
            AttrKind::Dense(dense) => {
                let stored = dense.stored_len();
                if allow_hex && stored > 1 && self.limits.hex_above.is_some_and(|limit| stored as u64 > limit) {
                    return self.hex(dense);
                }
                let element = dense.ty().element_or_self();
                let mut numbers = dense.numbers();
                let mut next = |writer: &mut Self, ty| {
                    if let Some(bits) = numbers.next() {
                        writer.number(ty, &bits);
                    }
                };
                self.nested(dense.ty(), stored, |writer, _| match element.complex_part() {
                    Some(part) => {
                        next(writer.text("("), part);
                        next(writer.text(","), part);
                        writer.text(")");
                    }
                    None => next(writer, element),
                });
            }
            _ => {}
        }
    }

    fn hex(&mut self, dense: Dense<'_>) {
        self.text("\"0x");
        if self.limits.packs_bits && dense.ty().element_or_self().width() == Some(1) {
            // One-bit elements are packed eight to a byte.
            let pack = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit);
            write_hex(self.out, &dense.bytes().chunks(8).map(pack).collect::<Vec<u8>>());
        } else {
            write_hex(self.out, &dense.bytes());
        }
        self.text("\"");
    }

    /// Writes `count` elements in brackets that follow the shape of `ty`; a splat has no brackets.
    fn nested(&mut self, ty: Type, count: usize, mut write: impl FnMut(&mut Self, usize)) {
        if count <= 1 {
            for index in 0..count {
                write(self, index);
            }
            return;
        }
        let shape = ty.shape().unwrap_or_default();
        let mut position = vec![0; shape.len()];
        let mut closed = shape.len();
        for index in 0..count {
            if index > 0 {
                self.text(", ");
            }
            for _ in 0..closed {
                self.out.push('[');
            }
            write(self, index);
            closed = 0;
            for (coordinate, &extent) in position.iter_mut().zip(shape).rev() {
                *coordinate += 1;
                if *coordinate < extent {
                    break;
                }
                *coordinate = 0;
                closed += 1;
                self.out.push(']');
            }
        }
    }
}

/// Appends upper-case hex digits, in pieces that stay in the cache.
pub fn write_hex(out: &mut String, bytes: &[u8]) {
    out.reserve(bytes.len() * 2);
    for chunk in bytes.chunks(1 << 14) {
        out.push_str(&const_hex::encode_upper(chunk));
    }
}
