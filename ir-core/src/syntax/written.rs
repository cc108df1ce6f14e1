//! The text as a syntax hook meets it: places, tokens, and names that are not resolved yet.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::SmolStr;

use crate::{AffineExpr, Attr, Location, Type};

/// A place in the text, to report an error at later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(pub(crate) u32);

impl Position {
    #[inline]
    pub(crate) fn at(offset: u32) -> Self {
        Self(offset)
    }

    #[inline]
    pub(crate) fn offset(self) -> u32 {
        self.0
    }
}

/// The class of the next token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Next {
    /// `%name`
    Value,
    /// `^name`
    Block,
    /// `@name`
    Symbol,
    /// `#name`
    Hash,
    /// `!name`
    Exclamation,
    /// A bare word.
    Keyword,
    /// `42`
    Integer,
    /// `4.2`
    Float,
    /// `"text"`
    String,
    /// Anything else.
    Other,
}

/// `%name` or `%name#1` as written, before its type is known.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) number: u32,
}

impl Operand {
    /// The name in these bytes of the text, with `#number` after it.
    #[inline]
    pub(crate) fn spanning(span: Range<u32>, number: u32) -> Self {
        Self { start: span.start, end: span.end, number }
    }

    #[inline]
    pub(crate) fn span(self) -> Range<u32> {
        self.start..self.end
    }

    #[inline]
    pub(crate) fn number(self) -> u32 {
        self.number
    }

    /// Where it stands.
    pub fn position(self) -> Position {
        Position(self.start)
    }

    /// The declaration of a region argument with this name.
    pub fn typed(self, ty: Type) -> Argument {
        Argument { name: self, ty, attributes: None, location: None }
    }
}

/// A short list of operands as written.
pub type Operands = SmallVec<[Operand; 4]>;

/// An argument of a region that custom syntax declares outside it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Argument {
    /// Its name.
    pub name: Operand,
    /// Its type.
    pub ty: Type,
    /// The dictionary after its type.
    pub attributes: Option<Attr>,
    /// The `loc(...)` after it.
    pub location: Option<Location>,
}

/// The values that affine expressions mention: `%i` is a dimension and `symbol(%n)` a symbol. A
/// value that is named twice is listed once.
#[derive(Clone, Debug, Default)]
pub struct AffineOperands {
    dims: Operands,
    symbols: Operands,
    /// The values past the first few of each list, which a search would take quadratic time to find.
    later: FxHashMap<(SmolStr, u32), AffineExpr>,
}

impl AffineOperands {
    /// The dimensions, in order.
    pub fn dims(&self) -> &[Operand] {
        &self.dims
    }

    /// The symbols, in order.
    pub fn symbols(&self) -> &[Operand] {
        &self.symbols
    }

    /// The dimension or symbol for `value`, which stands in `text`. A value keeps the role that it was first given.
    pub(crate) fn leaf_for(&mut self, text: &str, value: Operand, is_symbol: bool) -> AffineExpr {
        const SEARCHED: usize = 16;
        let identity = |operand: &Operand| (&text[operand.start as usize..operand.end as usize], operand.number);
        let (name, number) = identity(&value);
        let position = |known: &Operands| known.iter().take(SEARCHED).position(|one| identity(one) == (name, number));
        let known = position(&self.dims)
            .map(|at| AffineExpr::dim(at as u32))
            .or_else(|| position(&self.symbols).map(|at| AffineExpr::symbol(at as u32)))
            .or_else(|| self.later.get(&(name.into(), number)).copied());
        known.unwrap_or_else(|| {
            let (list, make): (_, fn(u32) -> AffineExpr) =
                if is_symbol { (&mut self.symbols, AffineExpr::symbol) } else { (&mut self.dims, AffineExpr::dim) };
            let leaf = make(list.len() as u32);
            list.push(value);
            if list.len() > SEARCHED {
                self.later.insert((name.into(), number), leaf);
            }
            leaf
        })
    }
}
