//! Simplifying expressions with what loops tell about their induction variables.

use ir_core::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use ir_core::{AffineExpr, AffineKind, Ir, Value};
use smallvec::{SmallVec, smallvec};

use super::applied::{Applied, Exprs, Side};
use super::ops::For;
use super::scope::counting_loop;

/// The factor of each input, and then the constant term.
pub(super) type Coefficients = SmallVec<[i64; 8]>;

/// The limits of a larger sum are not sought. Each division around it would ask for them again.
const MAX_BOUNDED_SIZE: u32 = 64;

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The least or the greatest value of `variable`, if it counts in a loop with such a constant bound.
fn extreme_value(ir: &Ir, variable: Value, side: Side) -> Option<i64> {
    let owner = counting_loop(ir, variable)?;
    let bound = owner.constant_bound(ir, side)?;
    let first = owner.constant_bound(ir, Side::Lower);
    if side == Side::Lower {
        return first;
    }
    let below = bound.checked_sub(1)?;
    first.map_or(Some(below), |first| below.checked_sub(below.checked_sub(first)?.checked_rem(owner.stride(ir))?))
}

impl Applied {
    /// `expr` as a sum of multiples of the inputs, if it is one.
    pub(super) fn coefficients(&self, expr: AffineExpr) -> Option<Coefficients> {
        let mut found: Coefficients = smallvec![0; self.inputs.len() + 1];
        let mut pending: SmallVec<[_; 8]> =
            smallvec![(expr.simplify(self.map.num_dims(), self.map.num_symbols()), 1i64)];
        while let Some((part, factor)) = pending.pop() {
            let (position, amount) = match part.kind() {
                AffineKind::Binary(Add, lhs, rhs) => {
                    pending.extend([(lhs, factor), (rhs, factor)]);
                    continue;
                }
                AffineKind::Binary(Mul, lhs, rhs) => {
                    pending.push((lhs, factor.checked_mul(rhs.as_constant()?)?));
                    continue;
                }
                AffineKind::Constant(number) => (self.inputs.len(), factor.checked_mul(number)?),
                _ => (self.position_of(part)?, factor),
            };
            found[position] = found[position].checked_add(amount)?;
        }
        Some(found)
    }

    /// A number that `expr` never passes on this side.
    fn limit(&self, ir: &Ir, expr: AffineExpr, side: Side) -> Option<i64> {
        if let AffineKind::Binary(op @ (FloorDiv | CeilDiv | Mod), dividend, divisor) = expr.kind() {
            let divisor = divisor.as_constant().filter(|&divisor| divisor > 0)?;
            if op != Mod {
                return op.apply(self.limit(ir, dividend, side)?, divisor);
            }
            // Both limits of a nested remainder are needed, which doubles the work at each level.
            let range = (dividend.depth() < 16).then(|| self.range(ir, dividend)).flatten();
            let in_one_period = range.filter(|(least, most)| least.div_euclid(divisor) == most.div_euclid(divisor));
            let (least, most) = in_one_period.unwrap_or((0, divisor - 1));
            return Mod.apply(side.pick(least, most), divisor);
        }
        let coefficients = (expr.size() <= MAX_BOUNDED_SIZE).then(|| self.coefficients(expr))??;
        let mut terms = self.inputs.iter().zip(&coefficients).filter(|term| *term.1 != 0);
        terms.try_fold(*coefficients.last()?, |total, (&input, &factor)| {
            let extreme = extreme_value(ir, input, if factor > 0 { side } else { side.opposite() })?;
            total.checked_add(extreme.checked_mul(factor)?)
        })
    }

    fn range(&self, ir: &Ir, expr: AffineExpr) -> Option<(i64, i64)> {
        Some((self.limit(ir, expr, Side::Lower)?, self.limit(ir, expr, Side::Upper)?))
    }

    /// The loop whose induction variable is the dimension `expr`.
    fn loop_of(&self, ir: &Ir, expr: AffineExpr) -> Option<For> {
        counting_loop(ir, self.inputs[expr.as_dim()? as usize])
    }

    /// A divisor of every value of `expr`.
    fn known_divisor(&self, ir: &Ir, expr: AffineExpr) -> i64 {
        let Some(owner) = self.loop_of(ir, expr) else { return expr.largest_known_divisor() };
        let starts = owner.bound(ir, Side::Lower).map.results().iter().map(|start| start.largest_known_divisor());
        starts.fold(owner.stride(ir), |common, start| gcd(common.unsigned_abs(), start.unsigned_abs()) as i64)
    }

    /// Whether `expr` is a number, or an induction variable, that lies in `0..end`.
    fn stays_below(&self, ir: &Ir, expr: AffineExpr, end: i64) -> bool {
        let counts_below = |owner: For| {
            owner.constant_bound(ir, Side::Lower).is_some_and(|lower| lower >= 0)
                && owner.constant_bound(ir, Side::Upper).is_some_and(|upper| upper <= end)
        };
        end > 0
            && (expr.as_constant().is_some_and(|number| (0..end).contains(&number))
                || self.loop_of(ir, expr).is_some_and(counts_below))
    }

    fn narrow(&self, ir: &Ir, expr: AffineExpr) -> AffineExpr {
        let AffineKind::Binary(op, lhs, rhs) = expr.kind() else { return expr };
        let expr = AffineExpr::binary(op, self.narrow(ir, lhs), self.narrow(ir, rhs));
        self.narrow_division(ir, expr).unwrap_or(expr)
    }

    fn narrow_division(&self, ir: &Ir, expr: AffineExpr) -> Option<AffineExpr> {
        let AffineKind::Binary(op @ (FloorDiv | CeilDiv | Mod), dividend, divisor) = expr.kind() else { return None };
        let divisor = divisor.as_constant().filter(|&divisor| divisor > 0)?;
        match self.range(ir, dividend) {
            Some((least, most)) if op == Mod && (0..divisor).contains(&least) && most < divisor => {
                return Some(dividend);
            }
            Some((least, most)) if op != Mod && op.apply(least, divisor) == op.apply(most, divisor) => {
                return op.apply(least, divisor).map(AffineExpr::constant);
            }
            _ => {}
        }
        // The dividend may be a multiple of some unit, plus a rest that is less than the unit.
        let orders = dividend.as_binary(Add).into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
        let mut splits = orders.map(|(multiple, rest)| (multiple, self.known_divisor(ir, multiple), rest));
        match (op, splits.find(|&(_, unit, rest)| self.stays_below(ir, rest, unit))) {
            (FloorDiv, Some((multiple, unit, _))) => (divisor % unit == 0).then(|| multiple.floor_div(divisor)),
            (Mod, Some((_, unit, rest))) => (unit % divisor == 0).then(|| rest % divisor),
            (FloorDiv, None) => self.stays_below(ir, dividend, divisor).then(|| 0.into()),
            (Mod, None) => (self.known_divisor(ir, dividend) % divisor == 0).then(|| 0.into()),
            _ => None,
        }
    }

    /// The same results, without the divisions and remainders that the range of their dividend decides.
    pub(super) fn narrowed(&self, ir: &Ir) -> Self {
        self.with_results(&self.map.results().iter().map(|&result| self.narrow(ir, result)).collect::<Exprs>())
    }

    /// These bounds on one side, without those that another is always at least as tight as.
    pub(super) fn without_slack_bounds(self, ir: &Ir, side: Side) -> Self {
        if self.inputs.is_empty() {
            return self;
        }
        let limits = |&bound: &AffineExpr| [side, side.opposite()].map(|end| self.limit(ir, bound, end));
        let limits: SmallVec<[[Option<i64>; 2]; 4]> = self.map.results().iter().map(limits).collect();
        // Of the bounds that are surest to be tight, the one that can be tightest stands in for the others.
        let surest = side.tightest(limits.iter().filter_map(|limits| limits[0]));
        let candidates = limits.iter().enumerate().filter(|entry| entry.1[0] == surest);
        let keeper = candidates.max_by_key(|entry| entry.1[0] != entry.1[1]).map(|entry| entry.0);
        let is_slack = |index: usize, at_best: i64| {
            Some(index) != keeper && surest.is_some_and(|surest| side.pick(surest >= at_best, surest <= at_best))
        };
        let kept =
            self.map.results().iter().zip(&limits).enumerate().filter_map(|(index, (&bound, limits))| match *limits {
                [_, Some(at_best)] if is_slack(index, at_best) => None,
                [Some(at_worst), Some(at_best)] if at_worst == at_best => Some(at_best.into()),
                _ => Some(bound),
            });
        self.with_results(&kept.collect::<Exprs>())
    }
}
