//! One directive: its parts, its grammar and its own rules. Nothing here knows the program around it.

mod arguments;
mod check;
mod expressions;
mod grammar;
pub(crate) mod lexer;
pub(crate) mod parse;
mod spell;
pub(crate) mod table;

use table::{ClauseRule, DirectiveRule, MACRO};

use crate::Language;
use crate::faults::Offset;

pub(crate) struct Directive {
    pub rule: &'static DirectiveRule,
    pub language: Language,
    /// Where its name starts.
    pub at: Offset,
    /// What follows the name of `wait`, `cache` or `routine`.
    pub arguments: Vec<Argument>,
    pub clauses: Vec<Clause>,
    /// Whether it has lines under several `#if`s whose clauses cannot all hold at once.
    pub is_conditional: bool,
}

pub(crate) struct Clause {
    pub rule: &'static ClauseRule,
    pub spelling: &'static str,
    pub at: Offset,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Default)]
pub(crate) struct Argument {
    pub at: Offset,
    /// What stands before a colon: a keyword, a modifier or a reduction's operator. It may be empty.
    pub label: String,
    /// An expression, or the name that a variable starts with.
    pub text: String,
    pub selectors: Vec<Selector>,
}

#[derive(Clone)]
pub(crate) enum Selector {
    /// With its `.`, `->` or `%`.
    Member(String),
    /// One pair of brackets. Each subscript is an index, or the parts between its colons, which may be empty.
    Subscripts(Vec<Vec<String>>),
}

impl Directive {
    pub fn clause(&self, name: &str) -> Option<&Clause> {
        self.clauses.iter().find(|clause| clause.rule.name() == name)
    }
}

impl Argument {
    pub fn contains(&self, character: char) -> bool {
        let in_selector = |selector: &Selector| match selector {
            Selector::Member(name) => name.contains(character),
            Selector::Subscripts(subscripts) => subscripts.iter().flatten().any(|part| part.contains(character)),
        };
        self.label.contains(character) || self.text.contains(character) || self.selectors.iter().any(in_selector)
    }
}

impl Clause {
    pub fn is_macro(&self) -> bool {
        std::ptr::eq(self.rule, &MACRO)
    }

    pub fn labelled(&self, label: &str) -> Option<&Argument> {
        self.arguments.iter().find(|argument| argument.label == label)
    }
}

/// The value of an expression that is just a number. Any other takes a compiler.
pub(crate) fn constant(text: &str) -> Option<i64> {
    let bare = text.trim_matches(['(', ')', ' ']).trim_end_matches(['u', 'U', 'l', 'L']);
    bare.strip_prefix("0x").map_or_else(|| bare.parse().ok(), |digits| i64::from_str_radix(digits, 16).ok())
}
