//! The blanks between two tokens of a line. The rules cover the punctuation that all ops print alike. Elsewhere
//! tokens stay apart or together as they were, and text of an unknown syntax stays as it is.

use ir_opt::parser::{NameKind, Statement, StatementKind, TokenKind as T};

use crate::document::Part;

/// Follows the tokens of one statement, without those in its regions.
pub struct Spacer {
    kind: StatementKind,
    is_known: bool,
    /// Whether the results of an op are still being named.
    is_in_results: bool,
    brackets: Vec<Bracket>,
    /// How many of the `brackets` are of each of these kinds.
    angles: usize,
    bodies: usize,
    is_after_verbatim_gap: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Bracket {
    Round,
    /// That of a builtin type or attribute, or of a location, where a colon has other uses.
    Angle,
    Location,
    /// That of a dialect's type or attribute.
    Body,
}

impl Spacer {
    pub fn new(part: &Part, statement: &Statement) -> Self {
        let is_carried = statement.op().is_some_and(|op| op.is_carried(part.analysis.ir()));
        Self {
            kind: statement.kind(),
            is_known: !is_carried && statement.kind() != StatementKind::Resources,
            is_in_results: statement.kind() == StatementKind::Op,
            brackets: Vec::new(),
            angles: 0,
            bodies: 0,
            is_after_verbatim_gap: false,
        }
    }

    /// Whether the statement's syntax is known.
    pub fn is_known(&self) -> bool {
        self.is_known
    }

    /// Whether the last gap was in the body of a dialect's type or attribute, where even line breaks are its text.
    pub fn is_after_verbatim_gap(&self) -> bool {
        self.is_after_verbatim_gap
    }

    /// Takes the token `at`, and gives what should stand before it in place of `old`.
    pub fn blanks_before<'a>(&mut self, part: &Part, at: usize, old: &'a str) -> &'a str {
        let tokens = part.analysis.tokens();
        let kind = |at: Option<usize>| at.and_then(|at| tokens.get(at)).map_or(T::Eof, |token| token.kind);
        let [before, this, after] = [at.checked_sub(1), Some(at), Some(at + 1)].map(kind);
        self.is_after_verbatim_gap = self.bodies > 0;
        let is_apart = match (before, this) {
            (T::Colon, _) | (_, T::Colon) if self.is_in_results => Some(false),
            (_, T::Comma) if self.is_in_results => Some(false),
            _ if self.is_in_results => Some(true),
            _ if !self.is_known => None,
            (T::LParen | T::LSquare, _) | (_, T::RParen | T::RSquare | T::Comma) => Some(false),
            (T::Comma | T::Arrow, _) | (_, T::Arrow) => Some(true),
            _ if self.angles > 0 => Some(!old.is_empty()),
            (T::Equal, _) | (_, T::Equal) => Some(true),
            (_, T::Colon) if before == T::Colon || after == T::Colon => Some(false),
            // A range, as in `[0:4]`.
            (T::Colon, T::Integer) if kind(at.checked_sub(2)) == T::Integer => Some(!old.is_empty()),
            (T::Colon, _) => Some(kind(at.checked_sub(2)) != T::Colon),
            (_, T::Colon) => Some(self.is_colon_apart(part, at, !old.is_empty())),
            (T::RParen | T::RSquare | T::Greater | T::RBrace | T::IntType | T::PercentIdentifier, T::LBrace) => {
                Some(true)
            }
            (T::RBrace, T::KwElse) | (T::KwElse, T::LBrace) => Some(true),
            _ => Some(!old.is_empty() || Self::opens_region(part, at)),
        };
        self.is_in_results &= matches!(this, T::PercentIdentifier | T::Colon | T::Integer | T::Comma | T::Equal);
        self.follow(before, this, after, old.is_empty());
        is_apart.map_or(old, |is_apart| if is_apart { " " } else { "" })
    }

    fn opens_region(part: &Part, at: usize) -> bool {
        let tokens = part.analysis.tokens();
        let statements = part.analysis.statements();
        let starts_statement =
            |start: usize| statements.binary_search_by_key(&start, |other| other.range().start).is_ok();
        tokens[at].kind == T::LBrace && tokens.get(at + 1).is_some_and(|next| starts_statement(next.range().start))
    }

    /// A colon touches the name that it declares, and stands apart before the type of anything else.
    fn is_colon_apart(&self, part: &Part, at: usize, was_apart: bool) -> bool {
        let before = part.analysis.tokens()[at - 1];
        let names = part.analysis.names();
        let name = names.binary_search_by_key(&before.range().start, |name| name.range().start);
        match name {
            _ if self.kind == StatementKind::Label => false,
            Err(_) if before.kind == T::HashIdentifier => true,
            Ok(index) if names[index].kind() == NameKind::Value => names[index].definition() != Some(index),
            _ => was_apart || self.brackets.is_empty() && before.kind != T::BareIdentifier,
        }
    }

    fn follow(&mut self, before: T, this: T, after: T, is_glued: bool) {
        let innermost = self.brackets.last().copied();
        match this {
            T::Less if is_glued && matches!(before, T::HashIdentifier | T::ExclamationIdentifier) => {
                self.push(Bracket::Body)
            }
            T::Less if after != T::Equal && before != T::RParen && before != T::RSquare => self.push(Bracket::Angle),
            T::LParen if before == T::KwLoc => self.push(Bracket::Location),
            T::LParen | T::LSquare | T::LBrace => self.push(Bracket::Round),
            T::Greater if matches!(innermost, Some(Bracket::Angle | Bracket::Body)) => _ = self.pop(),
            // A `<` that is still open was a comparison.
            T::RParen | T::RSquare | T::RBrace => while matches!(self.pop(), Some(Bracket::Angle | Bracket::Body)) {},
            _ => {}
        }
    }

    fn push(&mut self, bracket: Bracket) {
        self.angles += usize::from(bracket != Bracket::Round);
        self.bodies += usize::from(bracket == Bracket::Body);
        self.brackets.push(bracket);
    }

    fn pop(&mut self) -> Option<Bracket> {
        let bracket = self.brackets.pop()?;
        self.angles -= usize::from(bracket != Bracket::Round);
        self.bodies -= usize::from(bracket == Bracket::Body);
        Some(bracket)
    }
}
