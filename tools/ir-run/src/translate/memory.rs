//! Addresses, loads, stores and the stack. A run has one thread, so an atomic access is a plain one.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, StackSlotData, StackSlotKind, types};
use ir_opt::ir::{Attr, Op, Type};
use ir_opt::llvm::ops::{Alloca, GetElementPtr};
use ir_opt::llvm::types::as_array;

use super::layout::{Field, lanes_of};
use super::{ACCESS, Pieces, Scalar, Translated, Translator};
use crate::data::number_size;
use crate::runtime::{Basic, math_function};

/// The largest `alloca` that gets a place in the frame, in bytes.
const LARGEST_IN_FRAME: u64 = 4096;

/// The elements that the accesses of one vector op may touch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    /// The address of the allocation.
    pub start: clif::Value,
    pub first: clif::Value,
    pub length: clif::Value,
}

/// The widths in which so many bits are loaded or stored.
fn chunks(bits: u32) -> impl Iterator<Item = u32> + Clone {
    let whole = bits.next_multiple_of(8);
    std::iter::repeat_n(64, (whole / 64) as usize)
        .chain([32, 16, 8].into_iter().filter(move |width| whole & width != 0))
}

impl Field {
    fn is_one_piece(self) -> bool {
        self.count == 1 && self.scalar.width() == self.scalar.piece_type().bits()
    }
}

impl Translator<'_> {
    fn load(&mut self, ty: Type, address: clif::Value) -> Translated<Pieces> {
        let mut pieces = Pieces::new();
        for &field in self.fields(ty)?.iter() {
            let mut offset = field.offset as i32;
            if field.is_one_piece() {
                pieces.push(self.b.ins().load(field.scalar.piece_type(), ACCESS, address, offset));
                continue;
            }
            let mut bits = Vec::new();
            for width in chunks(field.scalar.width() * field.count as u32) {
                let chunk = self.b.ins().load(Scalar::Integer(width).piece_type(), ACCESS, address, offset);
                bits.push((self.piece_to_word(chunk), width));
                offset += width as i32 / 8;
            }
            pieces.extend(self.numbers_of(&bits, field.scalar, field.count));
        }
        Ok(pieces)
    }

    pub(super) fn store(&mut self, ty: Type, mut pieces: &[clif::Value], address: clif::Value) -> Translated {
        for &field in self.fields(ty)?.iter() {
            let own = pieces.split_off(..field.count * field.scalar.piece_count()).expect("a value has all its pieces");
            let mut offset = field.offset as i32;
            if field.is_one_piece() {
                self.b.ins().store(ACCESS, own[0], address, offset);
                continue;
            }
            let bits = self.bits_of(field.scalar, own);
            let widths = chunks(field.scalar.width() * field.count as u32);
            for (word, width) in self.regroup(&bits, widths.clone()).into_iter().zip(widths) {
                let chunk = self.word_to_piece(word, Scalar::Integer(width).piece_type());
                self.b.ins().store(ACCESS, chunk, address, offset);
                offset += width as i32 / 8;
            }
        }
        Ok(())
    }

    /// Checks `lanes` elements of type `scalar` at `address` against the open window.
    fn check_window(&mut self, address: clif::Value, scalar: Scalar, lanes: usize) {
        let Some(Window { start, first, length }) = self.window else { return };
        let distance = self.b.ins().isub(address, start);
        let size = self.word(number_size(scalar.width()) as i64);
        let index = self.b.ins().sdiv(distance, size);
        let low = self.b.ins().isub(index, first);
        let fault = self.word(Basic::VectorOutOfBounds as i64);
        for lane in if lanes == 1 { vec![0] } else { vec![0, lanes as i64 - 1] } {
            let element = self.b.ins().iadd_imm_s(low, lane);
            let is_inside = self.b.ins().icmp(IntCC::UnsignedLessThan, element, length);
            self.require(is_inside, fault, [element, length]);
        }
    }

    fn check_vector(&mut self, ty: Type, address: clif::Value) {
        if let Some(scalar) = Scalar::of(ty).filter(|_| ty.is_vector()) {
            self.check_window(address, scalar, lanes_of(ty));
        }
    }

    fn size_of(&mut self, ty: Type) -> Translated<i64> {
        let size = self.layouts.of(ty).and_then(|layout| i64::try_from(layout.size).ok());
        size.ok_or_else(|| self.refuse(format!("`{ty}` has no size")))
    }

    /// The size of an `alloca` that runs once and is small. The frame is aligned to 16 bytes.
    fn frame_size(&mut self, op: Alloca) -> Option<u32> {
        let ir = self.ir;
        let layout = self.layouts.of(op.elem_type(ir).as_type()?)?;
        let size = layout.size.checked_mul(op.count(ir).constant_int(ir)?.try_into().ok()?)?;
        let alignment = op.alignment(ir).and_then(Attr::as_i64).unwrap_or(1);
        let fits = op.block(ir)?.is_entry(ir)
            && size <= LARGEST_IN_FRAME
            && alignment <= 16
            && !self.environment.options.is_strict;
        fits.then_some(size as u32)
    }

    pub(super) fn takes_scratch(&mut self, op: Op) -> bool {
        op.cast::<Alloca>(self.ir).is_some_and(|alloca| self.frame_size(alloca).is_none())
    }

    fn alloca(&mut self, op: Alloca) -> Translated<clif::Value> {
        if let Some(size) = self.frame_size(op) {
            let slot = self.b.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size, 4));
            return Ok(self.b.ins().stack_addr(types::I64, slot, 0));
        }
        let element = self.size_of(op.elem_type(self.ir).as_type().expect("it is a type"))?;
        let alignment = self.number_property("alignment").max(16);
        let count = self.word_operand(0);
        let top = self.read(|registers| &registers.scratch_top);
        let padded = self.b.ins().iadd_imm_s(top, alignment - 1);
        let start = self.b.ins().band_imm_s(padded, -alignment);
        let end = self.read(|registers| &registers.scratch_end);
        let room = self.b.ins().isub(end, start);
        let most = self.b.ins().sdiv_imm_s(room, element.max(1));
        let zero = self.word(0);
        let most = self.b.ins().smax(most, zero);
        let fits = self.b.ins().icmp(IntCC::UnsignedLessThanOrEqual, count, most);
        self.check(fits, Basic::StackOverflow);
        let size = self.b.ins().imul_imm_s(count, element);
        let top = self.b.ins().iadd(start, size);
        self.write(|registers| &registers.scratch_top, top);
        if self.environment.options.is_strict {
            let garbage = self.read(|registers| &registers.garbage);
            self.call_library("memset", &[start, garbage, size]);
        }
        Ok(start)
    }

    fn call_library(&mut self, name: &str, arguments: &[clif::Value]) {
        self.call_address(math_function(name).expect("the runtime has it"), arguments, None);
    }

    fn element_address(&mut self, op: GetElementPtr) -> Translated<Pieces> {
        let ir = self.ir;
        let mut addresses = self.operand(0);
        addresses.resize(lanes_of(op.res(ir).ty(ir)), addresses[0]);
        let mut ty = op.elem_type(ir).as_type().expect("it is a type");
        let mut dynamic = op.dynamic_indices(ir).iter();
        let mut constant = 0i64;
        for (level, &index) in op.rawConstantIndices(ir).as_int_array().unwrap_or_default().iter().enumerate() {
            if level > 0 {
                let layout = self.layouts.of(ty).ok_or_else(|| self.unsupported(ty))?;
                if let Some(&(member, offset, _)) = layout.members.get(index as usize) {
                    ty = member;
                    constant = constant.wrapping_add(offset as i64);
                    continue;
                }
                ty = as_array(ty).map(|(element, _)| element).or(ty.element()).ok_or_else(|| self.unsupported(ty))?;
            }
            let size = self.size_of(ty)?;
            let Some(&value) = (index == GetElementPtr::DYNAMIC).then(|| dynamic.next()).flatten() else {
                constant = constant.wrapping_add(index.wrapping_mul(size));
                continue;
            };
            let scalar = self.scalar(value)?;
            let indices = self.values[&value].clone();
            for (address, index) in addresses.iter_mut().zip(indices.chunks(scalar.piece_count()).cycle()) {
                let index = self.signed(index[0], scalar.width().min(64));
                let index = self.resized(index, types::I64, true);
                let distance = self.b.ins().imul_imm_s(index, size);
                *address = self.b.ins().iadd(*address, distance);
            }
        }
        Ok(addresses
            .into_iter()
            .map(|address| if constant == 0 { address } else { self.b.ins().iadd_imm_s(address, constant) })
            .collect())
    }

    /// Runs `access` only if `condition` holds. It gives what that gives, or else `otherwise`.
    fn only_if(
        &mut self,
        condition: clif::Value,
        otherwise: &[clif::Value],
        access: impl FnOnce(&mut Self) -> Translated<Pieces>,
    ) -> Translated<Pieces> {
        let [taken, next] = [(); 2].map(|()| self.b.create_block());
        let results = otherwise.iter().map(|&piece| self.b.append_block_param(next, self.type_of(piece))).collect();
        let arguments = |pieces: &[clif::Value]| pieces.iter().map(|&piece| BlockArg::from(piece)).collect::<Vec<_>>();
        self.b.ins().brif(condition, taken, &[], next, &arguments(otherwise));
        self.b.switch_to_block(taken);
        let pieces = access(self)?;
        self.b.ins().jump(next, &arguments(&pieces));
        self.b.switch_to_block(next);
        Ok(results)
    }

    /// All accesses with a mask. Their addresses are given one by one, follow each other, or do so for the active lanes.
    fn masked_access(&mut self, name: &str) -> Translated<Pieces> {
        let ir = self.ir;
        let is_load = !self.op.results(ir).is_empty();
        let vector = if is_load { self.op.result(ir, 0) } else { self.op.operand(ir, 0) };
        let scalar = self.scalar(vector)?;
        let element = vector.ty(ir).element_or_self();
        let size = self.size_of(element)?;
        let [pointers, mask] = [0, 1].map(|index| self.operand(index + usize::from(!is_load)));
        let lanes = match (is_load, self.op.operands(ir).len()) {
            (false, _) => self.operand(0),
            (true, 2) => self.undefined(vector.ty(ir))?,
            (true, _) => self.operand(2),
        };
        let mut next = pointers[0];
        let mut results = Pieces::new();
        for (lane, (&is_active, pieces)) in mask.iter().zip(lanes.chunks(scalar.piece_count())).enumerate() {
            let address = if matches!(name, "masked.gather" | "masked.scatter") { pointers[lane] } else { next };
            results.extend(self.only_if(is_active, if is_load { pieces } else { &[] }, |this| {
                this.check_window(address, scalar, 1);
                if is_load {
                    this.load(element, address)
                } else {
                    this.store(element, pieces, address).map(|()| Pieces::new())
                }
            })?);
            next = self.b.ins().iadd_imm_s(address, size);
            if matches!(name, "masked.expandload" | "masked.compressstore") {
                next = self.b.ins().select(is_active, next, address);
            }
        }
        Ok(results)
    }

    fn update_atomically(&mut self) -> Translated<Pieces> {
        /// By the numbers of the kinds. Those that are missing are spelled out below.
        const KINDS: [&str; 21] = [
            "", "add", "sub", "and", "and", "or", "xor", "smax", "smin", "umax", "umin", "fadd", "fsub", "maxnum",
            "minnum", "", "", "", "usub.sat", "maximum", "minimum",
        ];
        let operand = self.op.operand(self.ir, 1);
        let ty = operand.ty(self.ir);
        let scalar = self.scalar(operand)?;
        let address = self.word_operand(0);
        let old = self.load(ty, address)?;
        let given = self.operand(1);
        let kind = self.number_property("bin_op") as usize;
        let mut new = Pieces::new();
        for (old, given) in old.chunks(scalar.piece_count()).zip(given.chunks(scalar.piece_count())) {
            new.extend(match (kind, KINDS[kind]) {
                (0, _) => given.into(),
                (_, "") => return Err(self.refuse("this kind of update is not built in")),
                (4, _) => {
                    let both = self.combine("and", scalar, old, given)?;
                    let ones = self.number(scalar, &ir_opt::ir::ApInt::all_ones(1));
                    self.combine("xor", scalar, &both, &ones)?
                }
                (_, name) => self.combine(name, scalar, old, given)?,
            });
        }
        self.store(ty, &new, address)?;
        Ok(old)
    }

    fn compare_and_exchange(&mut self) -> Translated<Pieces> {
        let ty = self.op.operand(self.ir, 1).ty(self.ir);
        let address = self.word_operand(0);
        let mut results = self.load(ty, address)?;
        let mut is_equal = self.piece_constant(types::I8, 1);
        for (&found, expected) in results.iter().zip(self.operand(1)) {
            let is_same = self.b.ins().icmp(IntCC::Equal, found, expected);
            is_equal = self.b.ins().band(is_equal, is_same);
        }
        let new = self.operand(2);
        self.only_if(is_equal, &[], |this| this.store(ty, &new, address).map(|()| Pieces::new()))?;
        results.push(is_equal);
        Ok(results)
    }

    /// `None` if `name` has nothing to do with memory.
    pub(super) fn memory(&mut self, name: &str) -> Translated<Option<Pieces>> {
        let ir = self.ir;
        let op = self.op;
        let one = |piece| Ok(Some(Pieces::from_slice(&[piece])));
        match name {
            "getelementptr" => return self.element_address(op.cast(ir).expect("it has that name")).map(Some),
            "alloca" => return one(self.alloca(op.cast(ir).expect("it has that name"))?),
            "load" => {
                let address = self.word_operand(0);
                self.check_vector(op.result_type(ir, 0), address);
                return self.load(op.result_type(ir, 0), address).map(Some);
            }
            "store" => {
                let ty = op.operand(ir, 0).ty(ir);
                let address = self.word_operand(1);
                self.check_vector(ty, address);
                self.store(ty, &self.operand(0), address)?;
            }
            "atomicrmw" => return self.update_atomically().map(Some),
            "cmpxchg" => return self.compare_and_exchange().map(Some),
            "memcpy" | "memmove" | "memset" | "memcpy.inline" | "memset.inline" => {
                let length = if name.ends_with(".inline") {
                    self.word(self.number_property("len"))
                } else {
                    self.word_operand(2)
                };
                let arguments = [self.word_operand(0), self.word_operand(1), length];
                self.call_library(if name.starts_with("memset") { "memset" } else { "memmove" }, &arguments);
            }
            "stacksave" => return one(self.read(|registers| &registers.scratch_top)),
            "stackrestore" => {
                let top = self.word_operand(0);
                self.write(|registers| &registers.scratch_top, top);
            }
            "trap" | "debugtrap" | "ubsantrap" => self.never(),
            "assume" if self.environment.options.is_strict => self.check(self.operand(0)[0], Basic::Unreachable),
            "assume" | "fence" | "prefetch" | "lifetime.start" | "lifetime.end" | "invariant.end"
            | "var.annotation" => {}
            "experimental.noalias.scope.decl" | "dbg.declare" | "dbg.value" | "dbg.label" => {}
            _ if name.starts_with("masked.") => return self.masked_access(name).map(Some),
            _ => return Ok(None),
        }
        Ok(Some(Pieces::new()))
    }
}
