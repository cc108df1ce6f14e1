//! Puts a check before each op that may go wrong on a buffer, while shapes are still in sight.

use ir_opt::dialects::arith::IntPredicate;
use ir_opt::dialects::arith::build::{BinaryOp, binary, cmpi, constant, index, select};
use ir_opt::dialects::shapes::{Mixed, Slice, StoredList, Strided, groups_of, index_value};
use ir_opt::dialects::{cf, func, memref, scf, vector};
use ir_opt::ir::{Attr, DYNAMIC, InsertPoint, Location, Op, Rewriter, Type, Value, Values};

use super::{CLOSE_WINDOW, OPEN_WINDOW, REQUIRE, declare};
use crate::data::element_size;
use crate::runtime::Fault;

const OUT_OF_BOUNDS: [&str; 3] = ["the index ", " is out of bounds for the extent ", ""];
const SLICE_OUT_OF_BOUNDS: [&str; 3] = ["the slice reaches the index ", ", which is out of bounds for the extent ", ""];
const VIEW_TOO_LONG: [&str; 3] = ["the view ends at byte ", ", but its buffer has ", ""];
const NO_SUCH_DIMENSION: [&str; 3] = ["there is no dimension ", " in a buffer of rank ", ""];
const OTHER_EXTENT: [&str; 3] = ["an extent is ", ", but must be ", ""];
const OTHER_RANK: [&str; 3] = ["the rank is ", ", but must be ", ""];
const NEGATIVE: [&str; 3] = ["a size is ", ", but must be at least ", ""];
const TOO_LARGE: [&str; 3] = ["a size is ", ", but with the other sizes an address can reach only ", ""];
const OTHER_COUNT: [&str; 3] = ["the new shape has ", " elements, but the buffer has ", ""];

struct Checker<'a, 'r> {
    rw: &'a mut Rewriter<'r>,
    faults: &'a mut Vec<Fault>,
    location: Location,
    /// The faults with numbers that have an entry, and that entry.
    known: Vec<([&'static str; 3], usize)>,
    has_calls: bool,
}

/// Without `checks`, it only takes the assertions out.
pub(super) fn insert_checks(rw: &mut Rewriter<'_>, checks: bool, faults: &mut Vec<Fault>) {
    let ops = rw.root().descendants(rw);
    let mut checker = Checker { rw, faults, location: Location::UNKNOWN, known: Vec::new(), has_calls: false };
    for op in ops {
        if !checks && op.is::<cf::ops::Assert>(checker.rw) {
            checker.rw.erase(op);
        } else if checks && matches!(op.name(checker.rw).dialect(), "memref" | "vector" | "cf") {
            checker.location = op.location(checker.rw);
            let masking = op.parent(checker.rw).filter(|parent| parent.is::<vector::ops::Mask>(checker.rw));
            checker.rw.set_insert_point(InsertPoint::Before(masking.unwrap_or(op)));
            checker.op(op, masking.unwrap_or(op));
        }
    }
    if checker.has_calls {
        declare(rw, REQUIRE, &[Type::I1, Type::INDEX, Type::INDEX, Type::INDEX]);
        declare(rw, OPEN_WINDOW, &[Type::INDEX; 3]);
        declare(rw, CLOSE_WINDOW, &[]);
    }
}

impl Checker<'_, '_> {
    fn number(&mut self, number: i64) -> Value {
        self.rw.value(index(number, self.location))
    }

    fn compute(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Value {
        self.rw.folded_value(binary(op, lhs, rhs, self.location))
    }

    fn compare(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value {
        self.rw.folded_value(cmpi(predicate, lhs, rhs, self.location))
    }

    fn extent(&mut self, buffer: Value, dim: usize) -> Value {
        match buffer.ty(self.rw).shape().map_or(DYNAMIC, |shape| shape[dim]) {
            DYNAMIC => {
                let dim = self.number(dim as i64);
                self.rw.folded_value(memref::ops::Dim::build(buffer, dim).at(self.location))
            }
            known => self.number(known),
        }
    }

    fn call(&mut self, name: &str, arguments: &[Value]) {
        self.has_calls = true;
        self.rw.insert(func::build::call(name, arguments, &[], self.location));
    }

    fn require(&mut self, holds: Value, message: [&'static str; 3], shown: [Value; 2]) {
        if holds.constant(self.rw) == Some(Attr::bool(true)) {
            return;
        }
        let fault = self.known.iter().find(|entry| entry.0 == message).map(|entry| entry.1).unwrap_or_else(|| {
            self.known.push((message, self.faults.len()));
            self.faults.push(Fault::Numbers(message));
            self.faults.len() - 1
        });
        let fault = self.number(fault as i64);
        self.call(REQUIRE, &[holds, fault, shown[0], shown[1]]);
    }

    fn require_that(&mut self, lhs: Value, predicate: IntPredicate, rhs: Value, message: [&'static str; 3]) {
        let holds = self.compare(predicate, lhs, rhs);
        self.require(holds, message, [lhs, rhs]);
    }

    /// Whether `position` counts a loop that stays within dimension `dim` of `buffer`.
    fn is_in_range(&self, position: Value, buffer: Value, dim: usize) -> Option<bool> {
        let rw = &*self.rw;
        let extent = buffer.ty(rw).shape()?[dim];
        if let Some(known) = position.constant_int(rw) {
            return Some((0..extent).contains(&known));
        }
        let each =
            position.argument_of(rw)?.parent(rw)?.cast::<scf::ops::For>(rw).filter(|_| position.index(rw) == 0)?;
        let end = each.upper(rw);
        let measures = |query: memref::ops::Dim| {
            query.source(rw) == buffer && query.index(rw).constant_int(rw) == Some(dim as i64)
        };
        let ends_within = end.constant_int(rw).is_some_and(|end| (0..=extent).contains(&end))
            || end.producer(rw).is_some_and(measures);
        Some(ends_within && each.lower(rw).constant_int(rw)? >= 0 && each.step(rw).constant_int(rw)? == 1)
    }

    fn indices(&mut self, buffer: Value, indices: &[Value]) {
        for (dim, &position) in indices.iter().enumerate() {
            if self.is_in_range(position, buffer, dim) != Some(true) {
                let extent = self.extent(buffer, dim);
                self.require_that(position, IntPredicate::Ult, extent, OUT_OF_BOUNDS);
            }
        }
    }

    fn sizes(&mut self, sizes: &[Value]) {
        for &size in sizes {
            let zero = self.number(0);
            self.require_that(size, IntPredicate::Sge, zero, NEGATIVE);
        }
    }

    /// The size in bytes must not overflow, or the buffer would be smaller than its extents say.
    fn allocation(&mut self, ty: Type, sizes: &[Value]) {
        /// For elements whose size is not known here, such as descriptors.
        const LARGE_ELEMENT: usize = 1 << 10;
        self.sizes(sizes);
        let element = ty.element_or_self();
        let mut room = i64::MAX / element_size(element.element_or_self()).unwrap_or(LARGE_ELEMENT).max(1) as i64;
        for &stated in ty.shape().unwrap_or_default().iter().chain(element.shape().unwrap_or_default()) {
            room /= stated.max(1);
        }
        let mut room = self.number(room);
        for (position, &size) in sizes.iter().enumerate() {
            self.require_that(size, IntPredicate::Sle, room, TOO_LARGE);
            if position + 1 < sizes.len() {
                let one = self.number(1);
                let divisor = self.compute(BinaryOp::MaxSI, size, one);
                room = self.compute(BinaryOp::DivUI, room, divisor);
            }
        }
    }

    fn element_count(&mut self, buffer: Value) -> Option<Value> {
        let mut count = self.number(1);
        for dim in 0..buffer.ty(self.rw).rank()? {
            let extent = self.extent(buffer, dim);
            count = self.compute(BinaryOp::MulI, extent, count);
        }
        Some(count)
    }

    fn reshape(&mut self, op: memref::ops::Reshape) -> Option<()> {
        self.rw.set_insert_point(InsertPoint::after(self.rw, *op));
        let result = op.result(self.rw);
        let extents: Values = (0..result.ty(self.rw).rank()?).map(|dim| self.extent(result, dim)).collect();
        self.sizes(&extents);
        let stated = self.element_count(result)?;
        let held = self.element_count(op.source(self.rw))?;
        self.require_that(stated, IntPredicate::Eq, held, OTHER_COUNT);
        Some(())
    }

    /// A slice with no elements may be anywhere.
    fn slice(&mut self, op: Op) {
        let Slice { offsets, sizes, strides } = Slice::of(self.rw, op);
        let [offsets, sizes, strides] = [offsets, sizes, strides].map(|list| {
            list.into_iter().map(|entry: Mixed| index_value(self.rw, entry, self.location)).collect::<Values>()
        });
        self.sizes(&sizes);
        let [zero, one] = [0, 1].map(|number| self.number(number));
        let mut is_empty = self.rw.value(constant(Attr::bool(false), self.location));
        for &size in &sizes {
            let is_zero = self.compare(IntPredicate::Eq, size, zero);
            is_empty = self.compute(BinaryOp::OrI, is_zero, is_empty);
        }
        for (dim, ((&first, &size), &stride)) in offsets.iter().zip(&sizes).zip(&strides).enumerate() {
            let extent = self.extent(op.operand(self.rw, 0), dim);
            let steps = self.compute(BinaryOp::SubI, size, one);
            let reach = self.compute(BinaryOp::MulI, steps, stride);
            for position in [first, self.compute(BinaryOp::AddI, first, reach)] {
                let is_inside = self.compare(IntPredicate::Ult, position, extent);
                let holds = self.compute(BinaryOp::OrI, is_inside, is_empty);
                self.require(holds, SLICE_OUT_OF_BOUNDS, [position, extent]);
            }
        }
    }

    /// `found` must have the extents that the ranked type `ty` states, and else those of `model`.
    fn extents(&mut self, found: Value, ty: Type, model: Option<Value>) {
        let Some(shape) = ty.shape() else { return };
        if found.ty(self.rw).rank().is_none() {
            let rank = self.rw.value(memref::ops::Rank::build(found).at(self.location));
            let wanted = self.number(shape.len() as i64);
            self.require_that(rank, IntPredicate::Eq, wanted, OTHER_RANK);
        }
        for (dim, &stated) in shape.iter().enumerate() {
            let wanted = match model {
                _ if stated != DYNAMIC && found.ty(self.rw).shape().is_some_and(|own| own[dim] == stated) => continue,
                Some(model) => self.extent(model, dim),
                None if stated == DYNAMIC => continue,
                None => self.number(stated),
            };
            let extent = self.extent(found, dim);
            self.require_that(extent, IntPredicate::Eq, wanted, OTHER_EXTENT);
        }
    }

    fn view(&mut self, op: memref::ops::View) {
        let given: Values = [op.sizes(self.rw), &[op.byte_shift(self.rw)]].concat().into();
        self.sizes(&given);
        let ty = op.result(self.rw).ty(self.rw);
        let element = ty.element_or_self();
        let Some(size) = element_size(element.element_or_self()) else { return };
        let stated = ty
            .shape()
            .unwrap_or_default()
            .iter()
            .chain(element.shape().unwrap_or_default())
            .filter(|&&extent| extent != DYNAMIC);
        let mut length = self.number(stated.fold(size as i64, |product, &extent| product.saturating_mul(extent)));
        for &size in &given[..given.len() - 1] {
            length = self.compute(BinaryOp::MulI, length, size);
        }
        let end = self.compute(BinaryOp::AddI, length, op.byte_shift(self.rw));
        let extent = self.extent(op.source(self.rw), 0);
        self.require_that(end, IntPredicate::Ule, extent, VIEW_TOO_LONG);
    }

    fn expansion(&mut self, op: memref::ops::ExpandShape) {
        let sizes = StoredList { numbers: "static_output_shape", values: "output_shape" }.of(self.rw, *op);
        for (dim, group) in groups_of(op.reassociation(self.rw)).into_iter().enumerate() {
            let mut product = self.number(1);
            for &size in &sizes[group] {
                let size = index_value(self.rw, size, self.location);
                product = self.compute(BinaryOp::MulI, size, product);
            }
            let extent = self.extent(op.src(self.rw), dim);
            self.require_that(extent, IntPredicate::Eq, product, OTHER_EXTENT);
        }
    }

    /// A vector may run past the end of a row, so it is held to the stretch from the buffer's lowest element to its highest.
    fn window(&mut self, buffer: Value, around: Op) {
        let parts = self.rw.insert(memref::ops::ExtractMetadata::build(buffer).at(self.location));
        let parts = parts.cast::<memref::ops::ExtractMetadata>(self.rw).expect("it was just made");
        let [zero, one] = [0, 1].map(|number| self.number(number));
        let mut first = parts.offset(self.rw);
        let mut length = one;
        let sizes: Values = parts.sizes(self.rw).into();
        for (&size, stride) in sizes.iter().zip(parts.strides(self.rw).to_vec()) {
            let steps = self.compute(BinaryOp::SubI, size, one);
            let reach = self.compute(BinaryOp::MulI, steps, stride);
            let back = self.compute(BinaryOp::MinSI, reach, zero);
            let forth = self.compute(BinaryOp::MaxSI, reach, zero);
            let span = self.compute(BinaryOp::SubI, forth, back);
            first = self.compute(BinaryOp::AddI, first, back);
            length = self.compute(BinaryOp::AddI, length, span);
        }
        for size in sizes {
            let is_empty = self.compare(IntPredicate::Eq, size, zero);
            length = self.rw.value(select(is_empty, zero, length, self.location));
        }
        let start = self.rw.value(memref::ops::ExtractPointer::build(buffer).at(self.location));
        self.call(OPEN_WINDOW, &[start, first, length]);
        self.rw.set_insert_point(InsertPoint::after(self.rw, around));
        self.call(CLOSE_WINDOW, &[]);
    }

    /// `around` is the op, or the `vector.mask` that holds it.
    fn op(&mut self, op: Op, around: Op) {
        let named = |name| Values::from_slice(op.operands_named(self.rw, name));
        let has = |name| op.def(self.rw).operands().iter().any(|group| group.name() == name);
        match op.name(self.rw).as_str() {
            "cf.assert" => {
                let text = op.property(self.rw, "msg").and_then(Attr::as_bytes);
                let text = String::from_utf8_lossy(text.as_deref().unwrap_or_default());
                self.faults.push(Fault::Plain(format!("an assertion failed: {text}")));
                let fault = self.number(self.faults.len() as i64 - 1);
                self.call(REQUIRE, &[op.operand(self.rw, 0), fault, fault, fault]);
                self.rw.erase(op);
            }
            "memref.load" | "memref.store" | "memref.atomic_rmw" | "memref.generic_atomic_rmw" => {
                self.indices(named("memref")[0], &named("indices"))
            }
            "memref.alloc" | "memref.alloca" => self.allocation(op.result_type(self.rw, 0), &named("sizes")),
            "memref.reshape" => _ = self.reshape(op.cast(self.rw).expect("it has that name")),
            "memref.view" => self.view(op.cast(self.rw).expect("it has that name")),
            "memref.subview" => self.slice(op),
            "memref.cast" => self.extents(op.operand(self.rw, 0), op.result_type(self.rw, 0), None),
            "memref.copy" => {
                let target = op.operand(self.rw, 1);
                self.extents(op.operand(self.rw, 0), target.ty(self.rw), Some(target));
            }
            "memref.expand_shape" => self.expansion(op.cast(self.rw).expect("it has that name")),
            "memref.dim" => {
                let rank = self.rw.folded_value(memref::ops::Rank::build(op.operand(self.rw, 0)).at(self.location));
                self.require_that(op.operand(self.rw, 1), IntPredicate::Ult, rank, NO_SUCH_DIMENSION);
            }
            name if name.starts_with("vector.") && has("base") && has("indices") => {
                let buffer = named("base")[0];
                let ty = buffer.ty(self.rw);
                if ty.element_or_self().is_vector() {
                    self.indices(buffer, &named("indices"));
                } else if Strided::of(ty).is_some() {
                    self.window(buffer, around);
                }
            }
            _ => {}
        }
    }
}
