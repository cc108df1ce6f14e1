//! The text as a syntax hook meets it: places, tokens, and names that are not resolved yet.

use smallvec::SmallVec;

use crate::{Attr, Location, Type};

/// A place in the text, to report an error at later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(#[doc(hidden)] pub u32);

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
    #[doc(hidden)]
    pub start: u32,
    #[doc(hidden)]
    pub end: u32,
    #[doc(hidden)]
    pub number: u32,
}

impl Operand {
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
#[non_exhaustive]
pub struct AffineOperands {
    /// The dimensions, in order.
    pub dims: Operands,
    /// The symbols, in order.
    pub symbols: Operands,
}
