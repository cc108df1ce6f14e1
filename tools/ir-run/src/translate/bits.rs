//! Moving bits between pieces.

use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, types};

use super::{Pieces, Scalar, Translator};

/// A word, and how many of its low bits count. The others are 0.
pub(super) type Bits = (clif::Value, u32);

fn low_bits(count: u32) -> u64 {
    u64::MAX >> (64 - count)
}

impl Translator<'_> {
    pub(super) fn type_of(&self, piece: clif::Value) -> clif::Type {
        self.b.func.dfg.value_type(piece)
    }

    pub(super) fn piece_constant(&mut self, ty: clif::Type, bits: u64) -> clif::Value {
        match ty {
            types::F32 => self.b.ins().f32const(clif::immediates::Ieee32::with_bits(bits as u32)),
            types::F64 => self.b.ins().f64const(clif::immediates::Ieee64::with_bits(bits)),
            _ => self.b.ins().iconst(ty, (bits & low_bits(ty.bits())) as i64),
        }
    }

    /// An integer piece in another size.
    pub(super) fn resized(&mut self, piece: clif::Value, ty: clif::Type, signed: bool) -> clif::Value {
        match self.type_of(piece).bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Equal => piece,
            std::cmp::Ordering::Greater => self.b.ins().ireduce(ty, piece),
            std::cmp::Ordering::Less if signed => self.b.ins().sextend(ty, piece),
            std::cmp::Ordering::Less => self.b.ins().uextend(ty, piece),
        }
    }

    /// `piece` without its bits from `width` on.
    pub(super) fn masked(&mut self, piece: clif::Value, width: u32) -> clif::Value {
        if width == self.type_of(piece).bits() { piece } else { self.b.ins().band_imm_u(piece, low_bits(width) as i64) }
    }

    /// `piece` with copies of its sign from `width` on.
    pub(super) fn signed(&mut self, piece: clif::Value, width: u32) -> clif::Value {
        let spare = i64::from(self.type_of(piece).bits() - width);
        if spare == 0 {
            return piece;
        }
        let high = self.b.ins().ishl_imm_u(piece, spare);
        self.b.ins().sshr_imm_u(high, spare)
    }

    pub(super) fn piece_to_word(&mut self, piece: clif::Value) -> clif::Value {
        let ty = self.type_of(piece);
        let bits = if ty.is_float() { self.b.ins().bitcast(ty.as_int(), MemFlagsData::new(), piece) } else { piece };
        self.resized(bits, types::I64, false)
    }

    pub(super) fn word_to_piece(&mut self, word: clif::Value, ty: clif::Type) -> clif::Value {
        let bits = self.resized(word, ty.as_int(), false);
        if ty.is_float() { self.b.ins().bitcast(ty, MemFlagsData::new(), bits) } else { bits }
    }

    /// The bits of some numbers of type `scalar`.
    pub(super) fn bits_of(&mut self, scalar: Scalar, pieces: &[clif::Value]) -> Vec<Bits> {
        pieces
            .iter()
            .zip(scalar.piece_widths().cycle())
            .map(|(&piece, width)| (self.piece_to_word(piece), width))
            .collect()
    }

    /// `count` numbers of type `scalar` with those bits.
    pub(super) fn numbers_of(&mut self, bits: &[Bits], scalar: Scalar, count: usize) -> Pieces {
        let widths = scalar.piece_widths().cycle().take(count * scalar.piece_count());
        self.regroup(bits, widths).into_iter().map(|word| self.word_to_piece(word, scalar.piece_type())).collect()
    }

    /// Cuts the bits of `source`, the low ones first, into words of `widths`. Those that it lacks are 0.
    pub(super) fn regroup(&mut self, mut source: &[Bits], widths: impl Iterator<Item = u32>) -> Pieces {
        let mut used = 0;
        let mut words = Pieces::new();
        for width in widths {
            let mut word = None;
            let mut filled = 0;
            while filled < width
                && let Some(&(mut part, length)) = source.first()
            {
                let count = (width - filled).min(length - used);
                if used > 0 {
                    part = self.b.ins().ushr_imm_u(part, i64::from(used));
                }
                if used + count < length {
                    part = self.masked(part, count);
                }
                if let Some(lower) = word {
                    let moved = self.b.ins().ishl_imm_u(part, i64::from(filled));
                    part = self.b.ins().bor(lower, moved);
                }
                word = Some(part);
                filled += count;
                used += count;
                if used == length {
                    source = &source[1..];
                    used = 0;
                }
            }
            words.push(word.unwrap_or_else(|| self.word(0)));
        }
        words
    }
}
