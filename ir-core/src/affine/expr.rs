//! The expression node, the facts cached in it, and traversals.

use crate::intern::{compare_by_address, interner};

/// An integer expression over dimensions and symbols. Operators simplify as they build.
///
/// ```
/// use ir_core::AffineExpr;
/// let index = AffineExpr::dim(0) * 8 + 3;
/// assert_eq!(index.floor_div(4).to_string(), "d0 * 2");
/// ```
#[derive(Clone, Copy)]
pub struct AffineExpr(&'static ExprData);
compare_by_address!(AffineExpr);

/// The top node of an [`AffineExpr`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum AffineKind {
    /// The dimension at this position.
    Dim(u32),
    /// The symbol at this position.
    Symbol(u32),
    /// An integer.
    Constant(i64),
    /// An operator with its left and right operands.
    Binary(AffineOp, AffineExpr, AffineExpr),
}

/// A binary operator. Subtraction is the addition of a product with -1.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum AffineOp {
    /// `+`
    Add,
    /// `*`
    Mul,
    /// `mod`, whose result is never negative.
    Mod,
    /// `floordiv`
    FloorDiv,
    /// `ceildiv`
    CeilDiv,
}

impl AffineOp {
    /// The result on integers. `None` on overflow, a zero divisor, or a negative modulus.
    pub fn apply(self, lhs: i64, rhs: i64) -> Option<i64> {
        let fraction_sign = || Some(lhs.checked_rem(rhs)?.signum() * rhs.signum());
        match self {
            Self::Add => lhs.checked_add(rhs),
            Self::Mul => lhs.checked_mul(rhs),
            Self::Mod => (rhs > 0).then(|| lhs.rem_euclid(rhs)),
            Self::FloorDiv => fraction_sign().map(|sign| lhs / rhs + sign.min(0)),
            Self::CeilDiv => fraction_sign().map(|sign| lhs / rhs + sign.max(0)),
        }
    }
}

struct ExprData {
    kind: AffineKind,
    divisor: i64,
    depth: u32,
    size: u32,
    has_dims: bool,
    pure_affine: bool,
}

interner!(static EXPRS: ExprData);

pub(super) fn gcd(mut a: i64, mut b: i64) -> i64 {
    while b != 0 {
        (a, b) = (b, a.wrapping_rem(b));
    }
    // The magnitude of the least `i64` does not fit, and half of it is still a divisor.
    a.checked_abs().unwrap_or(1 << 62)
}

/// Whether `value` is a multiple of `factor`, which is not zero.
pub(super) fn divides(factor: i64, value: i64) -> bool {
    factor != 0 && value.wrapping_rem(factor) == 0
}

impl ExprData {
    fn new(kind: AffineKind) -> Self {
        let leaf = Self { kind, divisor: 1, depth: 1, size: 1, has_dims: false, pure_affine: true };
        let (op, lhs, rhs) = match kind {
            AffineKind::Dim(_) => return Self { has_dims: true, ..leaf },
            AffineKind::Symbol(_) => return leaf,
            AffineKind::Constant(value) => return Self { divisor: gcd(value, 0), ..leaf },
            AffineKind::Binary(op, lhs, rhs) => (op, lhs, rhs),
        };
        let left = lhs.0.divisor;
        let right = rhs.0.divisor;
        let divisor = match (op, rhs.as_constant()) {
            (AffineOp::Add | AffineOp::Mod, _) => gcd(left, right),
            (AffineOp::Mul, _) => left.checked_mul(right).unwrap_or(left.max(right)),
            (_, Some(constant)) if divides(constant, left) => (left / constant).abs(),
            _ => 1,
        };
        let linear = match op {
            AffineOp::Add => true,
            AffineOp::Mul => lhs.as_constant().is_some() || rhs.as_constant().is_some(),
            _ => rhs.as_constant().is_some(),
        };
        Self {
            kind,
            divisor,
            depth: lhs.0.depth.max(rhs.0.depth).saturating_add(1),
            size: lhs.0.size.saturating_add(rhs.0.size).saturating_add(1),
            has_dims: lhs.0.has_dims || rhs.0.has_dims,
            pure_affine: linear && lhs.0.pure_affine && rhs.0.pure_affine,
        }
    }
}

impl AffineExpr {
    /// The node `kind`, as it stands.
    pub(super) fn intern(kind: AffineKind) -> Self {
        Self(EXPRS.intern(&kind, |data| data.kind == kind, || ExprData::new(kind)))
    }

    /// The dimension at `position`.
    pub fn dim(position: u32) -> Self {
        Self::intern(AffineKind::Dim(position))
    }

    /// The symbol at `position`.
    pub fn symbol(position: u32) -> Self {
        Self::intern(AffineKind::Symbol(position))
    }

    /// An integer.
    pub fn constant(value: i64) -> Self {
        Self::intern(AffineKind::Constant(value))
    }

    /// The top node.
    #[inline]
    pub fn kind(self) -> AffineKind {
        self.0.kind
    }

    /// The number of nodes on the longest path to a leaf, so 1 for a leaf.
    #[inline]
    pub fn depth(self) -> u32 {
        self.0.depth
    }

    /// The number of nodes, counting a shared one each time it occurs. It saturates.
    #[inline]
    pub fn size(self) -> u32 {
        self.0.size
    }

    /// Whether no dimension occurs.
    #[inline]
    pub fn is_symbolic_or_constant(self) -> bool {
        !self.0.has_dims
    }

    /// Whether every product has a constant factor and every divisor is a constant.
    #[inline]
    pub fn is_pure_affine(self) -> bool {
        self.0.pure_affine
    }

    /// A divisor of every value of the expression. It is 0 only when the value is always 0.
    #[inline]
    pub fn largest_known_divisor(self) -> i64 {
        self.0.divisor
    }

    /// Whether every value is known to be a multiple of `factor`.
    pub fn is_multiple_of(self, factor: i64) -> bool {
        divides(factor, self.0.divisor)
    }

    /// The value, if this is a constant.
    #[inline]
    pub fn as_constant(self) -> Option<i64> {
        if let AffineKind::Constant(value) = self.kind() { Some(value) } else { None }
    }

    /// The position, if this is a dimension.
    #[inline]
    pub fn as_dim(self) -> Option<u32> {
        if let AffineKind::Dim(position) = self.kind() { Some(position) } else { None }
    }

    /// The position, if this is a symbol.
    #[inline]
    pub fn as_symbol(self) -> Option<u32> {
        if let AffineKind::Symbol(position) = self.kind() { Some(position) } else { None }
    }

    /// The operands, if the top node is `op`.
    #[inline]
    pub fn as_binary(self, op: AffineOp) -> Option<(Self, Self)> {
        match self.kind() {
            AffineKind::Binary(found, lhs, rhs) if found == op => Some((lhs, rhs)),
            _ => None,
        }
    }

    /// The operands, if the top node is `op` with a constant on its right.
    #[inline]
    pub(crate) fn as_binary_with_constant(self, op: AffineOp) -> Option<(Self, i64)> {
        let (lhs, rhs) = self.as_binary(op)?;
        Some((lhs, rhs.as_constant()?))
    }

    /// Whether the dimension at `position` occurs.
    pub fn uses_dim(self, position: u32) -> bool {
        self.0.has_dims && self.contains(AffineKind::Dim(position))
    }

    /// Whether the symbol at `position` occurs.
    pub fn uses_symbol(self, position: u32) -> bool {
        self.contains(AffineKind::Symbol(position))
    }

    fn contains(self, leaf: AffineKind) -> bool {
        match self.kind() {
            AffineKind::Binary(_, lhs, rhs) => lhs.contains(leaf) || rhs.contains(leaf),
            kind => kind == leaf,
        }
    }

    /// Visits every node, operands before their operator.
    pub fn walk(self, visit: &mut dyn FnMut(Self)) {
        if let AffineKind::Binary(_, lhs, rhs) = self.kind() {
            lhs.walk(visit);
            rhs.walk(visit);
        }
        visit(self);
    }

    /// Replaces each outermost node for which `replacement` has an answer.
    pub fn substitute(self, replacement: &dyn Fn(Self) -> Option<Self>) -> Self {
        if let Some(replaced) = replacement(self) {
            return replaced;
        }
        let AffineKind::Binary(op, lhs, rhs) = self.kind() else { return self };
        let operands = (lhs.substitute(replacement), rhs.substitute(replacement));
        if operands == (lhs, rhs) { self } else { Self::binary(op, operands.0, operands.1) }
    }

    /// Replaces dimensions and symbols by position. Those beyond the lists stay.
    pub fn replace(self, dims: &[Self], symbols: &[Self]) -> Self {
        self.substitute(&|expr| match expr.kind() {
            AffineKind::Dim(position) => dims.get(position as usize).copied(),
            AffineKind::Symbol(position) => symbols.get(position as usize).copied(),
            _ => None,
        })
    }

    /// Adds `shift` to the position of every dimension at or after `first`.
    pub fn shift_dims(self, first: u32, shift: u32) -> Self {
        self.substitute(&|expr| expr.as_dim().filter(|&at| at >= first).map(|at| Self::dim(at + shift)))
    }

    /// Adds `shift` to the position of every symbol at or after `first`.
    pub fn shift_symbols(self, first: u32, shift: u32) -> Self {
        self.substitute(&|expr| expr.as_symbol().filter(|&at| at >= first).map(|at| Self::symbol(at + shift)))
    }

    /// The value at a point. `None` if an input is missing or [`AffineOp::apply`] fails.
    pub fn evaluate(self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        match self.kind() {
            AffineKind::Dim(position) => dims.get(position as usize).copied(),
            AffineKind::Symbol(position) => symbols.get(position as usize).copied(),
            AffineKind::Constant(value) => Some(value),
            AffineKind::Binary(op, lhs, rhs) => op.apply(lhs.evaluate(dims, symbols)?, rhs.evaluate(dims, symbols)?),
        }
    }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> Self {
        Self::constant(value)
    }
}
