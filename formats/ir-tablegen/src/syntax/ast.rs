//! The syntax tree. It borrows from the expanded text.

use std::borrow::Cow;

use crate::operator::Operator;
use crate::source_map::Offset;

/// An identifier.
#[derive(Clone, Copy)]
pub(crate) struct Word<'s> {
    pub text: &'s str,
    pub at: Offset,
}

pub(crate) enum Type<'s> {
    Bit,
    Int,
    String,
    Dag,
    Bits(usize),
    List(Box<Type<'s>>),
    /// A class, or a name from `deftype`.
    Named(Word<'s>),
}

pub(crate) struct Expr<'s> {
    pub at: Offset,
    pub kind: ExprKind<'s>,
}

pub(crate) enum ExprKind<'s> {
    Unset,
    Int(i64),
    /// `0b0110`
    Binary {
        value: i64,
        width: usize,
    },
    String(Cow<'s, str>),
    Code(&'s str),
    Word(&'s str),
    /// `{highest, ..., lowest}`
    Bits(Vec<Expr<'s>>),
    /// `[elements]<element type>`
    List(Vec<Expr<'s>>, Option<Box<Type<'s>>>),
    /// The operator and then the arguments, with their names.
    Dag(Vec<(Expr<'s>, Option<&'s str>)>),
    Instance(Box<Reference<'s>>),
    /// The operands of `!cond` are its conditions and values in turn.
    Operation(Operator, Option<Box<Type<'s>>>, Vec<Expr<'s>>),
    Suffixed(Box<Expr<'s>>, Vec<Suffix<'s>>),
}

pub(crate) enum Suffix<'s> {
    /// `{3...0}`
    Bits(Offset, Vec<Range<'s>>),
    /// `[1]`, or with more than one index or a trailing comma a slice.
    Subscript {
        at: Offset,
        indices: Vec<Range<'s>>,
        has_comma: bool,
    },
    Field(Word<'s>),
    /// `# value`, where the value may be left out at the end.
    Paste(Offset, Option<Expr<'s>>),
}

/// `first` or `first...last`
pub(crate) struct Range<'s> {
    pub first: Expr<'s>,
    pub last: Option<Expr<'s>>,
}

/// A class or multiclass with its arguments.
pub(crate) struct Reference<'s> {
    pub name: Word<'s>,
    pub arguments: Vec<Argument<'s>>,
}

pub(crate) struct Argument<'s> {
    pub name: Option<Cow<'s, str>>,
    pub value: Expr<'s>,
}

/// A field or a template argument.
pub(crate) struct Declaration<'s> {
    /// It starts with `field`.
    pub is_open: bool,
    pub ty: Type<'s>,
    pub name: Word<'s>,
    pub value: Option<Expr<'s>>,
}

/// `name{bits} = value`
pub(crate) struct Assignment<'s> {
    pub name: Word<'s>,
    pub bits: Vec<Range<'s>>,
    pub value: Expr<'s>,
}

/// An `assert`, or without a condition a `dump`.
pub(crate) struct Check<'s> {
    pub at: Offset,
    pub condition: Option<Expr<'s>>,
    pub message: Expr<'s>,
}

/// What stands between the braces of a class or def.
pub(crate) enum BodyItem<'s> {
    Field(Declaration<'s>),
    Let(Assignment<'s>),
    Defvar(Word<'s>, Expr<'s>),
    Check(Check<'s>),
}

/// The superclasses and the body of a class or def.
pub(crate) struct Body<'s> {
    pub parents: Vec<Reference<'s>>,
    pub items: Vec<BodyItem<'s>>,
}

/// What a `foreach` runs over.
pub(crate) enum Domain<'s> {
    /// `{0...3, 7}`
    Ranges(Vec<Range<'s>>),
    /// A list, a number or one range.
    Single(Range<'s>),
}

pub(crate) struct Statement<'s> {
    pub at: Offset,
    pub kind: StatementKind<'s>,
}

pub(crate) type Block<'s> = Vec<Statement<'s>>;

pub(crate) enum StatementKind<'s> {
    Class { name: Word<'s>, parameters: Vec<Declaration<'s>>, body: Body<'s> },
    Def { name: Option<Expr<'s>>, body: Body<'s> },
    Multiclass { name: Word<'s>, parameters: Vec<Declaration<'s>>, parents: Vec<Reference<'s>>, body: Block<'s> },
    Defm { name: Option<Expr<'s>>, parents: Vec<Reference<'s>> },
    Defset { ty: Type<'s>, name: Word<'s>, body: Block<'s> },
    Deftype(Word<'s>, Type<'s>),
    Defvar(Word<'s>, Expr<'s>),
    Foreach { variable: Word<'s>, domain: Domain<'s>, body: Block<'s> },
    If { condition: Expr<'s>, then: Block<'s>, otherwise: Option<Block<'s>> },
    Let { assignments: Vec<Assignment<'s>>, has_braces: bool, body: Block<'s> },
    Check(Check<'s>),
}
