//! Terms: values, and expressions that still wait for a variable. Each is a head with children.

use std::hash::BuildHasher;
use std::num::NonZeroU32;
use std::ops::BitOr;

use hashbrown::HashTable;
use ir_core::MAX_NESTING;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::names::widen;
use super::{Name, RecordId, Store, Ty};
use crate::limits::{Limit, MAX_ELEMENTS, MAX_VALUE_SIZE};
use crate::operator::Operator;
use crate::source_map::Offset;

/// An interned term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Term(NonZeroU32);

/// A few terms.
pub(crate) type Terms = SmallVec<[Term; 8]>;

impl Term {
    pub const UNSET: Term = Term::at(0);
    const FALSE: Term = Term::at(1);
    const TRUE: Term = Term::at(2);

    const fn at(index: usize) -> Term {
        Term(NonZeroU32::MIN.saturating_add(index as u32))
    }

    fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    pub fn bit(value: bool) -> Term {
        if value { Term::TRUE } else { Term::FALSE }
    }
}

/// What kind of term something is, and what its children mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Head {
    Unset,
    Bit(bool),
    Int(i64),
    String {
        text: Name,
        is_code: bool,
    },
    Def(RecordId),
    /// The bits, lowest first.
    Bits,
    List,
    /// The operator and then each argument, every one followed by its name or by `?`.
    Dag,
    /// A field, a template argument or the variable of a loop.
    Variable(Name),
    /// The name of an anonymous record, which changes if a loop or a multiclass copies the record.
    AnonymousName(Name),
    /// One bit of the child.
    BitOf(u32),
    /// A field of the child.
    FieldOf(Name),
    /// `Class<children>`
    Instance {
        class: RecordId,
        at: Offset,
    },
    /// `name = child`, as a child of an instance.
    NamedArgument(Name),
    /// `!operator<written>(children)`. A variable that the operator binds is a string among the children.
    Operation {
        operator: Operator,
        written: Ty,
        at: Option<Offset>,
    },
}

/// What a term may mention, as a Bloom filter. Substitution skips a term that shares no bit with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mentions(u64);

impl Mentions {
    pub const NOTHING: Self = Self(0);
    /// Something that may get its value only when its record is complete.
    pub const LATE: Self = Self(1 << 63);
    /// Anything that is not a plain value.
    const EXPRESSION: Self = Self(1 << 62);
    pub const ANY_VARIABLE: Self = Self((1 << 62) - 1);

    pub fn variable(name: Name) -> Self {
        Self(1 << (name.index() % 62))
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn of(head: Head) -> Self {
        match head {
            Head::Unset | Head::Bit(_) | Head::Int(_) | Head::String { .. } | Head::Def(_) => Self::NOTHING,
            Head::Bits | Head::List | Head::Dag => Self::NOTHING,
            Head::Variable(name) => Self::EXPRESSION | Self::variable(name),
            Head::AnonymousName(name) => Self::EXPRESSION | Self::variable(name) | Self::LATE,
            Head::Operation { operator, .. } if operator.is_late() => Self::EXPRESSION | Self::LATE,
            _ => Self::EXPRESSION,
        }
    }
}

impl BitOr for Mentions {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

struct Node {
    head: Head,
    mentions: Mentions,
    ty: Ty,
    first_child: u32,
    child_count: u32,
    hash: u32,
    /// How large it is when written out.
    size: u32,
    depth: u32,
}

#[derive(Default)]
pub(super) struct Table {
    nodes: Vec<Node>,
    children: Vec<Term>,
    index: HashTable<Term>,
}

/// Making terms.
impl Store {
    pub(super) fn add_constant_terms(&mut self) {
        // In the order of `Term`'s constants.
        for (head, ty) in [(Head::Unset, Ty::UNSET), (Head::Bit(false), Ty::BIT), (Head::Bit(true), Ty::BIT)] {
            self.term(head, ty, &[]);
        }
    }

    pub fn term(&mut self, head: Head, ty: Ty, children: &[Term]) -> Term {
        self.budget.spend(children.len());
        let hash = FxBuildHasher.hash_one((head, ty, children)) as u32;
        let is_same = |&term: &Term| self.head(term) == head && self.ty(term) == ty && self.children(term) == children;
        if let Some(&term) = self.terms.index.find(widen(hash), is_same) {
            return term;
        }
        let term = self.add_node(head, ty, children, hash);
        let Table { nodes, index, .. } = &mut self.terms;
        index.insert_unique(widen(hash), term, |term| widen(nodes[term.index()].hash));
        term
    }

    fn add_node(&mut self, head: Head, ty: Ty, children: &[Term], hash: u32) -> Term {
        let mut size = 1 + self.text_length(head);
        let mut mentions = Mentions::of(head);
        let mut depth = 0;
        for child in children.iter().map(|child| &self.terms.nodes[child.index()]) {
            mentions = mentions | child.mentions;
            size = size.saturating_add(child.size as usize);
            depth = depth.max(child.depth + 1);
        }
        self.budget.keep(size_of::<Node>() + size_of_val(children));
        self.budget.require(size <= MAX_VALUE_SIZE, Limit::ValueSize);
        self.budget.require(depth as usize <= MAX_NESTING, Limit::Nesting);
        self.budget.require(children.len() <= MAX_ELEMENTS, Limit::Elements);
        let first_child = self.terms.children.len() as u32;
        let child_count = children.len() as u32;
        self.terms.children.extend_from_slice(children);
        self.terms.nodes.push(Node { head, mentions, ty, first_child, child_count, hash, size: size as u32, depth });
        Term::at(self.terms.nodes.len() - 1)
    }

    /// The length of the names in a head.
    fn text_length(&self, head: Head) -> usize {
        match head {
            Head::String { text: name, .. }
            | Head::Variable(name)
            | Head::FieldOf(name)
            | Head::NamedArgument(name) => self.text(name).len(),
            Head::Def(record) | Head::Instance { class: record, .. } => self.record_name(record).len(),
            Head::Operation { written, .. } if written != Ty::UNSET => self.show_type(written).len(),
            _ => 0,
        }
    }

    pub fn int(&mut self, value: i64) -> Term {
        self.term(Head::Int(value), Ty::INT, &[])
    }

    /// Strings are found through their text, which is interned already.
    pub fn literal(&mut self, text: Name, is_code: bool) -> Term {
        if let Some(term) = *self.names.literal(text, is_code) {
            return term;
        }
        let term = self.add_node(Head::String { text, is_code }, Ty::STRING, &[], 0);
        *self.names.literal(text, is_code).insert(term)
    }

    pub fn string(&mut self, text: &str) -> Term {
        let text = self.name(text);
        self.literal(text, false)
    }

    pub fn variable(&mut self, name: Name, ty: Ty) -> Term {
        self.term(Head::Variable(name), ty, &[])
    }

    pub fn anonymous_name(&mut self, name: Name) -> Term {
        self.term(Head::AnonymousName(name), Ty::STRING, &[])
    }

    pub fn bits(&mut self, bits: &[Term]) -> Term {
        let ty = self.bits_type(bits.len());
        self.term(Head::Bits, ty, bits)
    }

    pub fn list(&mut self, element: Ty, elements: &[Term]) -> Term {
        let ty = self.list_type(element);
        self.term(Head::List, ty, elements)
    }

    pub fn dag(&mut self, parts: &[Term]) -> Term {
        self.term(Head::Dag, Ty::DAG, parts)
    }

    pub fn def_term(&mut self, record: RecordId) -> Term {
        if let Some(term) = self[record].term {
            return term;
        }
        let ty = self.type_of_record(record);
        let term = self.add_node(Head::Def(record), ty, &[], 0);
        *self[record].term.insert(term)
    }
}

/// Taking terms apart.
impl Store {
    #[inline]
    pub fn head(&self, term: Term) -> Head {
        self.terms.nodes[term.index()].head
    }

    #[inline]
    pub fn ty(&self, term: Term) -> Ty {
        self.terms.nodes[term.index()].ty
    }

    #[inline]
    pub fn mentions(&self, term: Term) -> Mentions {
        self.terms.nodes[term.index()].mentions
    }

    /// About how long its text is.
    pub fn size(&self, term: Term) -> usize {
        self.terms.nodes[term.index()].size as usize
    }

    pub fn depth(&self, term: Term) -> usize {
        self.terms.nodes[term.index()].depth as usize
    }

    #[inline]
    pub fn children(&self, term: Term) -> &[Term] {
        let node = &self.terms.nodes[term.index()];
        &self.terms.children[node.first_child as usize..][..node.child_count as usize]
    }

    /// Whether it is a value through and through. `?` is one.
    #[inline]
    pub fn is_concrete(&self, term: Term) -> bool {
        !self.mentions(term).meets(Mentions::EXPRESSION)
    }

    /// Whether it is not `?`, nor bits or a list with a `?` in them.
    pub fn is_complete(&self, term: Term) -> bool {
        match self.head(term) {
            Head::Unset => false,
            Head::Bits | Head::List => self.children(term).iter().all(|&child| self.is_complete(child)),
            _ => true,
        }
    }

    pub fn as_name(&self, term: Term) -> Option<Name> {
        if let Head::String { text, .. } = self.head(term) { Some(text) } else { None }
    }

    pub fn as_str(&self, term: Term) -> Option<&str> {
        self.as_name(term).map(|text| self.text(text))
    }

    pub fn is_code(&self, term: Term) -> bool {
        matches!(self.head(term), Head::String { is_code: true, .. })
    }

    pub fn as_def(&self, term: Term) -> Option<RecordId> {
        if let Head::Def(record) = self.head(term) { Some(record) } else { None }
    }

    pub fn as_list(&self, term: Term) -> Option<&[Term]> {
        matches!(self.head(term), Head::List).then(|| self.children(term))
    }

    pub fn as_dag(&self, term: Term) -> Option<&[Term]> {
        matches!(self.head(term), Head::Dag).then(|| self.children(term))
    }

    /// The number that an `int`, a `bit` or known `bits` stand for. Bits past the 64th must be zero.
    pub fn as_int(&self, term: Term) -> Option<i64> {
        match self.head(term) {
            Head::Int(value) => Some(value),
            Head::Bit(value) => Some(value.into()),
            Head::Bits => self.children(term).iter().enumerate().try_fold(0, |sum, (position, &bit)| match bit {
                Term::FALSE => Some(sum),
                Term::TRUE => Some(sum | 1i64.checked_shl(position as u32)?),
                _ => None,
            }),
            _ => None,
        }
    }
}
