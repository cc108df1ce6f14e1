//! Bringing a map and its inputs into canonical form, and absorbing the ops that compute the inputs.
//!
//! Each renumbering rebuilds the expressions, which reorders their terms, so the sequence of steps shows
//! in the output and follows that of `mlir-opt`.

use ir_core::{
    AffineExpr, AffineKind, AffineMap, AffineOp, DYNAMIC, FoldResult, Folded, Ir, Location, OpView, Rewriter, Value,
    Values,
};
use smallvec::{SmallVec, smallvec};

use super::applied::{Applied, Exprs};
use super::ops::{Apply, Delinearize, MapUser};
use super::scope::Role;
use crate::shared::lists::ints;
use crate::shared::mixed::Mixed;

/// No op is absorbed that would make an expression larger, or deeper, than this. Along a chain they
/// would otherwise grow without limit, and in a diamond double at each op.
const MAX_SIZE: u32 = 512;
const MAX_DEPTH: u32 = 64;

/// Inputs that depend on more ops than this are left alone. In a graph region they may form a cycle.
const MAX_ABSORBED: usize = 256;

/// `expr` over `dims` and `symbols`, as a number or an existing value if it is one, and otherwise as a
/// new `affine.apply` that has absorbed those which compute its inputs.
pub(crate) fn folded_apply(
    rw: &mut Rewriter<'_>,
    location: Location,
    expr: AffineExpr,
    dims: &[Mixed],
    symbols: &[Mixed],
) -> Mixed {
    let bind = |list: &[Mixed], leaf: fn(u32) -> AffineExpr| {
        let mut values = Values::new();
        let to_expr = |entry: &Mixed| match *entry {
            Mixed::Static(number) => number.into(),
            Mixed::Dynamic(value) => push(&mut values, value, leaf),
        };
        (list.iter().map(to_expr).collect::<Exprs>(), values)
    };
    let dims = bind(dims, AffineExpr::dim);
    let symbols = bind(symbols, AffineExpr::symbol);
    let applied = Applied::from_parts(&[expr.replace(&dims.0, &symbols.0)], &dims.1, &symbols.1).composed(rw);
    let constants: SmallVec<[_; 4]> = applied.inputs.iter().map(|input| input.constant(rw)).collect();
    if let Some(Folded::Results(found)) = super::fold::value_of(&applied, &constants) {
        match found[0] {
            FoldResult::Value(value) => return Mixed::Dynamic(value),
            FoldResult::Attr(attr) => {
                if let Some(number) = attr.as_i64().filter(|&number| number != DYNAMIC) {
                    return Mixed::Static(number);
                }
            }
        }
    }
    Mixed::Dynamic(rw.value(Apply::at(location).with("map", applied.map).operands(&applied.inputs)))
}

/// Adds an input, and gives the dimension or symbol that stands for it.
fn push<T>(inputs: &mut SmallVec<[T; 4]>, input: T, leaf: fn(u32) -> AffineExpr) -> AffineExpr {
    inputs.push(input);
    leaf(inputs.len() as u32 - 1)
}

/// Whether each product has a factor, and each division a divisor, without dimensions. Others do not parse.
fn is_affine(expr: AffineExpr) -> bool {
    let (AffineKind::Binary(op, lhs, rhs), false) = (expr.kind(), expr.is_pure_affine()) else { return true };
    let is_allowed =
        op == AffineOp::Add || rhs.is_symbolic_or_constant() || op == AffineOp::Mul && lhs.is_symbolic_or_constant();
    is_allowed && is_affine(lhs) && is_affine(rhs)
}

impl Applied {
    fn is_affine(&self) -> bool {
        self.map.results().iter().all(|&result| is_affine(result))
    }

    /// Puts an expression in the place of each input. The expressions are over `dims` and `symbols`.
    fn renumbered(&self, replacements: &[AffineExpr], dims: &[Value], symbols: &[Value]) -> Self {
        let (for_dims, for_symbols) = replacements.split_at(self.map.num_dims() as usize);
        let results: Exprs = self.map.results().iter().map(|result| result.replace(for_dims, for_symbols)).collect();
        Self::from_parts(&results, dims, symbols)
    }

    /// Moves the inputs that can play `role`, but stand in the other list, to the end of its list.
    fn regrouped(self, ir: &Ir, role: Role) -> Self {
        let (dims, symbols) = self.split();
        let to_symbols = role == Role::Symbol;
        let (source, target) = if to_symbols { (dims, symbols) } else { (symbols, dims) };
        if source.iter().all(|&input| Role::of(ir, input) != role) {
            return self;
        }
        let mut leaves = [AffineExpr::symbol as fn(u32) -> AffineExpr, AffineExpr::dim];
        leaves.rotate_left(usize::from(to_symbols));
        let mut staying = Values::new();
        let mut joined = Values::from(target);
        let place = |&input: &Value| match Role::of(ir, input) == role {
            true => push(&mut joined, input, leaves[1]),
            false => push(&mut staying, input, leaves[0]),
        };
        let moved: Exprs = source.iter().map(place).collect();
        let unmoved: Exprs = (0..target.len() as u32).map(leaves[1]).collect();
        let regrouped = match to_symbols {
            true => self.renumbered(&[&moved[..], &unmoved].concat(), &staying, &joined),
            false => self.renumbered(&[&unmoved[..], &moved].concat(), &joined, &staying),
        };
        if regrouped.is_affine() { regrouped } else { self }
    }

    /// The same results, where each input is used, is there once, is no constant, and is a symbol if it can be.
    pub(super) fn canonical(self, ir: &Ir) -> Self {
        if self.inputs.is_empty() {
            return self;
        }
        let this = self.regrouped(ir, Role::Symbol).regrouped(ir, Role::Dimension);
        let mut is_used: SmallVec<[bool; 8]> = smallvec![false; this.inputs.len()];
        for result in this.map.results() {
            result.walk(&mut |leaf| {
                if let Some(position) = this.position_of(leaf) {
                    is_used[position] = true;
                }
            });
        }
        let mut dims = Values::new();
        let mut symbols = Values::new();
        let place = |(position, &input): (usize, &Value)| {
            let (list, leaf): (_, fn(u32) -> AffineExpr) = match position < this.map.num_dims() as usize {
                true => (&mut dims, AffineExpr::dim),
                false => (&mut symbols, AffineExpr::symbol),
            };
            match input.constant_int(ir).or((!is_used[position]).then_some(0)) {
                Some(number) => number.into(),
                None => match list.iter().position(|&seen| seen == input) {
                    Some(first) => leaf(first as u32),
                    None => push(list, input, leaf),
                },
            }
        };
        let replacements: Exprs = this.inputs.iter().enumerate().map(place).collect();
        this.renumbered(&replacements, &dims, &symbols)
    }

    /// The same results, simplified, in terms of what the inputs are computed from.
    pub(super) fn composed(&self, ir: &Ir) -> Self {
        let is_computed = |input: &Value| input.op(ir).is_some_and(|op| op.is::<Apply>(ir) || op.is::<Delinearize>(ir));
        let absorbed = self.inputs.iter().any(is_computed).then(|| Composition::run(ir, self)).flatten();
        let canonical = absorbed.unwrap_or_else(|| self.clone()).canonical(ir);
        Self { map: canonical.map.simplify(), ..canonical }
    }
}

/// Results whose inputs are being replaced. One that is gone leaves a hole, so that no other moves.
struct Composition {
    results: Exprs,
    dims: SmallVec<[Option<Value>; 4]>,
    symbols: SmallVec<[Option<Value>; 4]>,
}

impl Composition {
    fn run(ir: &Ir, start: &Applied) -> Option<Applied> {
        let (dims, symbols) = start.split();
        let [dims, symbols] = [dims, symbols].map(|list| list.iter().copied().map(Some).collect());
        let mut this = Self { results: start.map.results().into(), dims, symbols };
        for _ in 0..MAX_ABSORBED + start.inputs.len() {
            if !(0..this.dims.len() + this.symbols.len()).any(|position| this.absorb(ir, position).is_some()) {
                return Some(this.finish());
            }
        }
        None
    }

    /// The input at `position` among all, and what stands for it.
    fn slot(&mut self, position: usize) -> (&mut Option<Value>, AffineExpr) {
        match position.checked_sub(self.dims.len()) {
            None => (&mut self.dims[position], AffineExpr::dim(position as u32)),
            Some(symbol) => (&mut self.symbols[symbol], AffineExpr::symbol(symbol as u32)),
        }
    }

    /// Takes `results` unless they are too large or not affine.
    fn accept(&mut self, results: Exprs) -> Option<()> {
        let fits = |new: &AffineExpr| new.size() <= MAX_SIZE && new.depth() <= MAX_DEPTH && is_affine(*new);
        results.iter().zip(&self.results).all(|(new, old)| new == old || fits(new)).then(|| self.results = results)
    }

    fn absorb(&mut self, ir: &Ir, position: usize) -> Option<()> {
        let (&mut input, leaf) = self.slot(position);
        if let Some(split) = input?.producer::<Delinearize>(ir) {
            return (split.digits(ir).last() == input.as_ref()).then(|| self.rejoin(ir, split))?;
        }
        let inner = MapUser::wrap(*input?.producer::<Apply>(ir)?).applied(ir).canonical(ir);
        let expr =
            inner.map.results()[0].shift_dims(0, self.dims.len() as u32).shift_symbols(0, self.symbols.len() as u32);
        self.accept(
            self.results.iter().map(|result| result.substitute(&|part| (part == leaf).then_some(expr))).collect(),
        )?;
        *self.slot(position).0 = None;
        let (dims, symbols) = inner.split();
        self.dims.extend(dims.iter().copied().map(Some));
        self.symbols.extend(symbols.iter().copied().map(Some));
        Some(())
    }

    /// Where a sum holds every digit of `split` times its weight, puts the index that was split in their place.
    fn rejoin(&mut self, ir: &Ir, split: Delinearize) -> Option<()> {
        if !split.dynamic_basis(ir).is_empty() {
            return None;
        }
        let mut found = vec![None; split.digits(ir).len()];
        for position in 0..self.dims.len() + self.symbols.len() {
            let (&mut input, leaf) = self.slot(position);
            if let Some(digit) = input.filter(|input| input.op(ir) == Some(*split)) {
                found[digit.index(ir)] = Some(leaf);
            }
        }
        let digits: Exprs = found.into_iter().collect::<Option<_>>()?;
        let mut bounds = ints(split.static_basis(ir)).iter();
        let mut weight = Some(1i64);
        let mut terms = Exprs::new();
        for &digit in digits.iter().rev() {
            terms.push(digit * weight?);
            weight = weight?.checked_mul(*bounds.next_back().unwrap_or(&1));
        }
        let is_dim = digits.iter().all(|digit| digit.as_dim().is_some());
        let whole = if is_dim {
            AffineExpr::dim(self.dims.len() as u32)
        } else {
            AffineExpr::symbol(self.symbols.len() as u32)
        };
        let results: Exprs = self.results.iter().map(|&result| replace_terms(result, &terms, whole)).collect();
        (results != self.results).then(|| self.accept(results))??;
        if is_dim { &mut self.dims } else { &mut self.symbols }.push(Some(split.index(ir)));
        Some(())
    }

    fn finish(self) -> Applied {
        let close_up = |slots: &[Option<Value>], leaf| {
            let mut values = Values::new();
            let exprs: Exprs =
                slots.iter().map(|slot| slot.map_or(0.into(), |value| push(&mut values, value, leaf))).collect();
            (exprs, values)
        };
        let dims = close_up(&self.dims, AffineExpr::dim);
        let symbols = close_up(&self.symbols, AffineExpr::symbol);
        let map = AffineMap::new(0, 0, &self.results).replace(&dims.0, &symbols.0, 0, 0);
        Applied::from_parts(map.results(), &dims.1, &symbols.1)
    }
}

/// Replaces `terms` by `whole` in each sum within `expr` that has them all.
fn replace_terms(expr: AffineExpr, terms: &[AffineExpr], whole: AffineExpr) -> AffineExpr {
    expr.substitute(&|sum| {
        sum.as_binary(AffineOp::Add)?;
        let mut rest = sum;
        let mut summands = Exprs::new();
        while let Some((head, last)) = rest.as_binary(AffineOp::Add) {
            summands.push(last);
            rest = head;
        }
        summands.push(rest);
        for term in terms {
            summands.remove(summands.iter().position(|summand| summand == term)?);
        }
        Some(summands.into_iter().rev().fold(whole, |total, summand| total + summand))
    })
}
