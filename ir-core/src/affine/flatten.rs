//! Simplification by flattening: an expression becomes a linear combination of dimensions, symbols and
//! opaque terms, and is rebuilt from that in a fixed order.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::expr::gcd;
use super::symbolic::cancel_symbolic_divisors;
use super::{AffineExpr, AffineKind, AffineOp};

/// Flattening a `mod` repeats its dividend, so nested ones grow exponentially. Larger results are dropped.
const MAX_GROWN_SIZE: u32 = 1 << 16;

impl AffineExpr {
    /// Collects like terms and reduces divisions, for an expression of a map with these input counts.
    ///
    /// ```
    /// use ir_core::AffineExpr;
    /// let (i, j) = (AffineExpr::dim(0), AffineExpr::dim(1));
    /// assert_eq!(((i + j) * 2 - j).simplify(2, 0).to_string(), "d0 * 2 + d1");
    /// ```
    pub fn simplify(self, num_dims: u32, num_symbols: u32) -> Self {
        if self.depth() == 1 {
            return self;
        }
        let expr = cancel_symbolic_divisors(self);
        let mut flattener = Flattener::default();
        let Some(sum) = flattener.flatten(expr) else { return expr };
        let rebuilt = flattener.rebuild(&sum);
        if rebuilt.size() > MAX_GROWN_SIZE.max(expr.size()) {
            return expr;
        }
        if expr.is_pure_affine() || rebuilt == expr {
            return rebuilt;
        }
        flattener.rebuild_by_position(&sum, num_dims.max(num_symbols))
    }
}

/// Whether all the terms of `expr` cancel.
pub(super) fn flattens_to_zero(expr: AffineExpr) -> bool {
    Flattener::default().flatten(expr).is_some_and(|sum| sum.0.is_empty())
}

/// What a coefficient multiplies. The derived order is the order of a rebuilt sum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    Dim(u32),
    Symbol(u32),
    /// A quotient or a non-linear expression, numbered by first appearance.
    Opaque(usize),
    One,
}

/// Terms in order, each with a coefficient that is not zero.
struct Sum(SmallVec<[(Term, i64); 4]>);

impl Sum {
    fn of(term: Term, coefficient: i64) -> Self {
        Self(if coefficient == 0 { smallvec![] } else { smallvec![(term, coefficient)] })
    }

    fn plus(mut self, other: Self) -> Option<Self> {
        for (term, coefficient) in other.0 {
            match self.0.binary_search_by_key(&term, |entry| entry.0) {
                Err(index) => self.0.insert(index, (term, coefficient)),
                Ok(index) => match self.0[index].1.checked_add(coefficient)? {
                    0 => _ = self.0.remove(index),
                    total => self.0[index].1 = total,
                },
            }
        }
        Some(self)
    }

    fn times(&self, factor: i64) -> Option<Self> {
        let terms = self.0.iter().filter(|_| factor != 0);
        terms.map(|&(term, value)| Some((term, value.checked_mul(factor)?))).collect::<Option<_>>().map(Self)
    }

    /// The fraction `self / divisor` in lowest terms.
    fn over(&self, divisor: i64) -> (Self, i64) {
        let common = self.0.iter().fold(divisor, |common, entry| gcd(common, entry.1));
        (Self(self.0.iter().map(|&(term, value)| (term, value / common)).collect()), divisor / common)
    }
}

#[derive(Default)]
struct Flattener {
    opaque: Vec<AffineExpr>,
    numbers: FxHashMap<AffineExpr, usize>,
}

impl Flattener {
    /// `None` on overflow or a constant divisor that is not positive.
    fn flatten(&mut self, expr: AffineExpr) -> Option<Sum> {
        match expr.kind() {
            AffineKind::Dim(position) => Some(Sum::of(Term::Dim(position), 1)),
            AffineKind::Symbol(position) => Some(Sum::of(Term::Symbol(position), 1)),
            AffineKind::Constant(value) => Some(Sum::of(Term::One, value)),
            AffineKind::Binary(op, lhs, rhs) => {
                let left = self.flatten(lhs)?;
                let right = self.flatten(rhs)?;
                self.combine(op, left, right, rhs.as_constant())
            }
        }
    }

    fn combine(&mut self, op: AffineOp, left: Sum, right: Sum, constant: Option<i64>) -> Option<Sum> {
        match (op, constant) {
            (Add, _) => left.plus(right),
            (_, None) => Some(Sum::of(self.opaque_term(op, &left, self.rebuild(&right)), 1)),
            (Mul, Some(factor)) => left.times(factor),
            (_, Some(..=0)) => None,
            (_, Some(divisor)) => match (op, left.over(divisor)) {
                (Mod, (_, 1)) => Some(Sum::of(Term::One, 0)),
                (FloorDiv | CeilDiv, (whole, 1)) => Some(whole),
                (Mod, (top, bottom)) => left.plus(Sum::of(self.opaque_term(FloorDiv, &top, bottom.into()), -divisor)),
                (_, (top, bottom)) => Some(Sum::of(self.opaque_term(op, &top, bottom.into()), 1)),
            },
        }
    }

    fn opaque_term(&mut self, op: AffineOp, lhs: &Sum, rhs: AffineExpr) -> Term {
        let expr = AffineExpr::binary(op, self.rebuild(lhs), rhs);
        Term::Opaque(*self.numbers.entry(expr).or_insert_with(|| {
            self.opaque.push(expr);
            self.opaque.len() - 1
        }))
    }

    fn expr_of(&self, term: Term) -> AffineExpr {
        match term {
            Term::Dim(position) => AffineExpr::dim(position),
            Term::Symbol(position) => AffineExpr::symbol(position),
            Term::Opaque(number) => self.opaque[number],
            Term::One => 1.into(),
        }
    }

    fn add_up(&self, terms: impl Iterator<Item = (Term, i64)>) -> AffineExpr {
        terms.fold(0.into(), |total, (term, coefficient)| total + self.expr_of(term) * coefficient)
    }

    fn rebuild(&self, sum: &Sum) -> AffineExpr {
        self.add_up(sum.0.iter().copied())
    }

    /// The order of a semi-affine sum: terms are grouped by the position of their first dimension or
    /// symbol, and those with compound operands come last. `positions` exceeds every position.
    fn rebuild_by_position(&self, sum: &Sum, positions: u32) -> AffineExpr {
        use AffineKind::{Binary, Constant, Dim, Symbol};
        const LAST: (u32, i64) = (u32::MAX, 0);
        let mut ranked: Vec<_> = (1i64..)
            .zip(&sum.0)
            .map(|(index, &(term, coefficient))| {
                let after_dims = i64::from(positions) + index;
                let rank = match (term, self.expr_of(term).kind()) {
                    (Term::Dim(position), _) => (position, i64::MIN),
                    (Term::Symbol(position), _) => (position, after_dims),
                    (_, Binary(_, lhs, rhs)) => match (lhs.kind(), rhs.kind()) {
                        (Dim(position), Constant(_)) => (position, -index),
                        (Dim(position), Dim(other) | Symbol(other)) => (position, other.into()),
                        (Symbol(position), Constant(_) | Dim(_) | Symbol(_)) => (position, after_dims),
                        _ => LAST,
                    },
                    _ => LAST,
                };
                (rank, (term, coefficient))
            })
            .collect();
        ranked.sort_by_key(|entry| entry.0);
        self.add_up(ranked.into_iter().map(|entry| entry.1))
    }
}
