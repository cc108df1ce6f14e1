//! Ops that rearrange the pieces of structs, arrays and vectors, or combine lanes.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder};
use ir_opt::llvm::types::as_array;

use super::layout::lanes_of;
use super::{Pieces, Scalar, Translated, Translator};

/// What each reduction combines its lanes with.
const REDUCTIONS: [(&str, &str); 6] = [
    ("fmax", "maxnum"),
    ("fmin", "minnum"),
    ("fmaximum", "maximum"),
    ("fminimum", "minimum"),
    ("fadd", "fadd"),
    ("fmul", "fmul"),
];

impl Translator<'_> {
    fn list_property(&self, name: &str) -> &'static [i64] {
        self.op.property(self.ir, name).and_then(|list| list.as_int_array()).unwrap_or_default()
    }

    /// The pieces of the member at `position`, among those of the first operand.
    fn member(&mut self) -> Translated<std::ops::Range<usize>> {
        let mut ty = self.op.operand(self.ir, 0).ty(self.ir);
        let mut layout = self.layouts.of(ty).ok_or_else(|| self.unsupported(ty))?;
        let mut first = 0;
        for &index in self.list_property("position") {
            match as_array(ty) {
                Some((element, length)) => {
                    first += index as u64 * (layout.pieces / length);
                    ty = element;
                }
                None => {
                    let (member, _, start) = layout.members[index as usize];
                    first += start;
                    ty = member;
                }
            }
            layout = self.layouts.of(ty).ok_or_else(|| self.unsupported(ty))?;
        }
        Ok(first as usize..(first + layout.pieces) as usize)
    }

    fn lanes(&mut self, index: usize) -> Translated<Vec<Pieces>> {
        let size = self.scalar(self.op.operand(self.ir, index))?.piece_count();
        Ok(self.operand(index).chunks(size).map(Pieces::from_slice).collect())
    }

    fn choose(&mut self, condition: clif::Value, if_true: &[clif::Value], if_false: &[clif::Value]) -> Pieces {
        if_true.iter().zip(if_false).map(|(&one, &other)| self.b.ins().select(condition, one, other)).collect()
    }

    /// `new` in the place of `old`, if operand number `position` is `lane`.
    fn at_lane(&mut self, position: usize, lane: usize, new: &[clif::Value], old: &[clif::Value]) -> Pieces {
        match self.op.operand(self.ir, position).constant_int(self.ir) {
            Some(known) => Pieces::from_slice(if known == lane as i64 { new } else { old }),
            None => {
                let position = self.word_operand(position);
                let is_there = self.b.ins().icmp_imm_u(IntCC::Equal, position, lane as i64);
                self.choose(is_there, new, old)
            }
        }
    }

    fn reduce(&mut self, kind: &'static str) -> Translated<Pieces> {
        let name = REDUCTIONS.iter().find(|entry| entry.0 == kind).map_or(kind, |entry| entry.1);
        let scalar = self.scalar(self.op.result(self.ir, 0))?;
        let mut lanes = Vec::new();
        for index in 0..self.op.operands(self.ir).len() {
            lanes.extend(self.lanes(index)?);
        }
        lanes[1..].iter().try_fold(lanes[0].clone(), |so_far, lane| self.combine(name, scalar, &so_far, lane))
    }

    /// Matrices are held column by column.
    fn multiply_matrices(&mut self) -> Translated<Pieces> {
        let [rows, inner, columns] =
            ["lhs_rows", "lhs_columns", "rhs_columns"].map(|name| self.number_property(name) as usize);
        let scalar = self.scalar(self.op.result(self.ir, 0))?;
        let [times, plus] = if scalar.format().is_some() { ["fmul", "fadd"] } else { ["mul", "add"] };
        let lhs = self.lanes(0)?;
        let rhs = self.lanes(1)?;
        if rows.checked_mul(inner) != Some(lhs.len()) || inner.checked_mul(columns) != Some(rhs.len()) {
            return Err(self.refuse("its vectors do not have the sizes of its matrices"));
        }
        let mut pieces = Pieces::new();
        for position in 0..lanes_of(self.op.result_type(self.ir, 0)) {
            let mut sum: Option<Pieces> = None;
            for step in 0..inner {
                let product = self.combine(
                    times,
                    scalar,
                    &lhs[step * rows + position % rows],
                    &rhs[position / rows % columns * inner + step],
                )?;
                sum = Some(sum.map_or(Ok(product.clone()), |sum| self.combine(plus, scalar, &sum, &product))?);
            }
            pieces.extend(sum.unwrap_or_default());
        }
        Ok(pieces)
    }

    /// `None` if `name` is no such op.
    pub(super) fn aggregate(&mut self, name: &'static str) -> Translated<Option<Pieces>> {
        let ir = self.ir;
        let op = self.op;
        Ok(Some(match name {
            "freeze" | "addrspacecast" | "expect" | "expect.with.probability" | "ssa.copy" | "threadlocal.address" => {
                self.operand(0)
            }
            "launder.invariant.group" | "strip.invariant.group" | "annotation" | "ptr.annotation" => self.operand(0),
            "extractvalue" => {
                let member = self.member()?;
                self.values[&op.operand(ir, 0)][member].into()
            }
            "insertvalue" => {
                let mut pieces = self.operand(0);
                pieces[self.member()?].copy_from_slice(&self.operand(1));
                pieces
            }
            "select" => {
                let [conditions, if_true, if_false] = [0, 1, 2].map(|index| self.operand(index));
                let size = (if_true.len() / conditions.len()).max(1);
                let lanes = conditions.iter().zip(if_true.chunks(size)).zip(if_false.chunks(size));
                lanes.flat_map(|((&condition, one), other)| self.choose(condition, one, other)).collect()
            }
            "extractelement" => {
                let mut found = self.undefined(op.result_type(ir, 0))?;
                for (lane, pieces) in self.operand(0).chunks(found.len()).enumerate() {
                    found = self.at_lane(1, lane, pieces, &found);
                }
                found
            }
            "insertelement" => {
                let new = self.operand(1);
                self.operand(0)
                    .chunks(new.len())
                    .enumerate()
                    .flat_map(|(lane, old)| self.at_lane(2, lane, &new, old))
                    .collect()
            }
            "shufflevector" => {
                self.fields(op.result_type(ir, 0))?;
                let lanes = [self.lanes(0)?, self.lanes(1)?].concat();
                let undefined = self.undefined(op.result_type(ir, 0).element_or_self())?;
                self.list_property("mask")
                    .iter()
                    .flat_map(|&lane| lanes.get(lane as usize).unwrap_or(&undefined).clone())
                    .collect()
            }
            "bitcast" => {
                let from = self.scalar(op.operand(ir, 0))?;
                let to = self.scalar(op.result(ir, 0))?;
                let bits = self.bits_of(from, &self.operand(0));
                self.numbers_of(&bits, to, lanes_of(op.result_type(ir, 0)))
            }
            "vector.extract" | "vector.insert" => {
                let mut pieces = self.operand(0);
                let size = self.scalar(op.operand(ir, 0))?.piece_count();
                let part = if name == "vector.insert" { op.operand(ir, 1) } else { op.result(ir, 0) };
                let rest = pieces.get_mut((self.number_property("pos") as usize).saturating_mul(size)..);
                let place = rest.and_then(|rest| rest.get_mut(..lanes_of(part.ty(ir)) * size));
                let place = place.ok_or_else(|| self.refuse("it needs a `vscale` above 1"))?;
                if name == "vector.extract" {
                    return Ok(Some(Pieces::from_slice(place)));
                }
                place.copy_from_slice(&self.operand(1));
                pieces
            }
            "vector.interleave2" => self
                .lanes(0)?
                .into_iter()
                .zip(self.lanes(1)?)
                .flat_map(|(even, odd)| even.into_iter().chain(odd))
                .collect(),
            "vector.deinterleave2" => {
                let lanes = self.lanes(0)?;
                lanes.iter().step_by(2).chain(lanes[1..].iter().step_by(2)).flatten().copied().collect()
            }
            "get.active.lane.mask" => {
                self.fields(op.result_type(ir, 0))?;
                let [base, limit] = [0, 1].map(|index| self.word_operand(index));
                let end = self.b.ins().umax(base, limit);
                let count = self.b.ins().isub(end, base);
                (0..lanes_of(op.result_type(ir, 0)))
                    .map(|lane| self.b.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, count, lane as i64))
                    .collect()
            }
            "matrix.multiply" => self.multiply_matrices()?,
            "matrix.transpose" => {
                let rows = self.number_property("rows").max(1) as usize;
                let lanes = self.lanes(0)?;
                (0..rows.min(lanes.len()))
                    .flat_map(|row| lanes[row..].iter().step_by(rows))
                    .flatten()
                    .copied()
                    .collect()
            }
            _ => return name.strip_prefix("vector.reduce.").map(|kind| self.reduce(kind)).transpose(),
        }))
    }

    /// An operation on two numbers of one type.
    pub(super) fn combine(
        &mut self,
        name: &'static str,
        scalar: Scalar,
        lhs: &[clif::Value],
        rhs: &[clif::Value],
    ) -> Translated<Pieces> {
        self.operate(name, &[(scalar, lhs), (scalar, rhs)], scalar)
    }
}
