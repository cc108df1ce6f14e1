//! The text of expressions, maps and sets.

use std::fmt;

use super::{AffineExpr, AffineKind, AffineMap, AffineOp, IntegerSet};

fn write_integer(out: &mut String, value: impl itoa::Integer) {
    out.push_str(itoa::Buffer::new().format(value));
}

fn write_positional(out: &mut String, leaf: AffineKind) {
    if let AffineKind::Dim(position) | AffineKind::Symbol(position) = leaf {
        out.push(if matches!(leaf, AffineKind::Dim(_)) { 'd' } else { 's' });
        write_integer(out, position);
    }
}

struct Writer<'a> {
    out: &'a mut String,
    leaf: &'a mut dyn FnMut(&mut String, AffineKind),
}

impl Writer<'_> {
    fn expr(&mut self, expr: AffineExpr) {
        match expr.kind() {
            // A literal is read without its sign, and this one's magnitude does not fit.
            AffineKind::Constant(i64::MIN) => self.out.push_str("(-9223372036854775807 - 1)"),
            AffineKind::Constant(value) => write_integer(self.out, value),
            AffineKind::Binary(AffineOp::Add, lhs, rhs) => {
                self.expr(lhs);
                self.addend(rhs);
            }
            AffineKind::Binary(AffineOp::Mul, lhs, rhs) if rhs.as_constant() == Some(-1) => {
                self.out.push('-');
                self.operand(lhs);
            }
            AffineKind::Binary(op, lhs, rhs) => {
                self.operand(lhs);
                self.out.push_str(match op {
                    AffineOp::Add => " + ",
                    AffineOp::Mul => " * ",
                    AffineOp::Mod => " mod ",
                    AffineOp::FloorDiv => " floordiv ",
                    AffineOp::CeilDiv => " ceildiv ",
                });
                self.operand(rhs);
            }
            leaf => (self.leaf)(self.out, leaf),
        }
    }

    /// Anything but a leaf goes in parentheses.
    fn operand(&mut self, expr: AffineExpr) {
        if expr.depth() == 1 {
            return self.expr(expr);
        }
        self.out.push('(');
        self.expr(expr);
        self.out.push(')');
    }

    /// The right side of a sum, with its operator: a negative term is written as a subtraction.
    fn addend(&mut self, term: AffineExpr) {
        let scaled = term.as_binary_with_constant(AffineOp::Mul);
        let coefficient = term.as_constant().or(scaled.map(|(_, factor)| factor));
        let Some(magnitude @ 1..) = coefficient.and_then(i64::checked_neg) else {
            self.out.push_str(" + ");
            return self.expr(term);
        };
        self.out.push_str(" - ");
        match scaled {
            None => write_integer(self.out, magnitude),
            Some((base, -1)) if base.as_binary(AffineOp::Add).is_some() => self.operand(base),
            Some((base, -1)) => self.expr(base),
            Some((base, _)) => {
                self.operand(base);
                self.out.push_str(" * ");
                write_integer(self.out, magnitude);
            }
        }
    }
}

impl AffineExpr {
    /// Appends the expression, calling `leaf` to write each dimension and symbol.
    pub(crate) fn write_with(&self, out: &mut String, leaf: &mut dyn FnMut(&mut String, AffineKind)) {
        Writer { out, leaf }.expr(*self);
    }

    /// Appends the expression, such as `d0 * 2 + s0`.
    pub(crate) fn write_to(&self, out: &mut String) {
        self.write_with(out, &mut write_positional);
    }
}

fn write_list<T>(out: &mut String, brackets: [char; 2], items: impl Iterator<Item = T>, write: fn(&mut String, T)) {
    out.push(brackets[0]);
    for (index, item) in items.enumerate() {
        if index > 0 {
            out.push_str(", ");
        }
        write(out, item);
    }
    out.push(brackets[1]);
}

fn write_inputs(out: &mut String, dims: u32, symbols: u32) {
    write_list(out, ['(', ')'], (0..dims).map(AffineKind::Dim), write_positional);
    if symbols > 0 {
        write_list(out, ['[', ']'], (0..symbols).map(AffineKind::Symbol), write_positional);
    }
}

impl AffineMap {
    /// Appends the map, such as `(d0)[s0] -> (d0 + s0)`.
    pub(crate) fn write_to(&self, out: &mut String) {
        write_inputs(out, self.num_dims(), self.num_symbols());
        out.push_str(" -> ");
        write_list(out, ['(', ')'], self.results().iter(), |out, result| result.write_to(out));
    }
}

impl IntegerSet {
    /// Appends the set, such as `(d0)[s0] : (d0 - s0 >= 0)`.
    pub(crate) fn write_to(&self, out: &mut String) {
        write_inputs(out, self.num_dims(), self.num_symbols());
        out.push_str(" : ");
        write_list(out, ['(', ')'], self.constraints().iter(), |out, &(expr, is_equality)| {
            expr.write_to(out);
            out.push_str(if is_equality { " == 0" } else { " >= 0" });
        });
    }
}

macro_rules! format_as_text {
    ($($handle:ty),*) => {$(
        impl fmt::Display for $handle {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut text = String::new();
                self.write_to(&mut text);
                f.write_str(&text)
            }
        }

        impl fmt::Debug for $handle {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}

format_as_text!(AffineExpr, AffineMap, IntegerSet);
