//! What the productions of a directive's grammar share.

use ir_parse::frontend::chumsky::Parser;
use ir_parse::frontend::{self, Log, Reader, Rule as _, Session, Stop, TokenStream, any, dispatch, peek};

use super::lexer::{FORTRAN, TokenKind as T};
use crate::Language;
use crate::faults::{Fault, Faults, Offset};

pub(super) type Token = frontend::Token<T>;
pub(super) type State<'s> = Reader<'s, T, Setting<'s>, Traced<'s>>;
pub(super) type Input<'s, 'p> = frontend::Input<'s, 'p, State<'s>>;
pub(super) type Parsed<O> = Result<O, Stop>;

/// A parser of a directive that gives an `O`.
pub(super) trait Rule<'s, O>: frontend::Rule<'s, State<'s>, O> {}
impl<'s, O, P: frontend::Rule<'s, State<'s>, O>> Rule<'s, O> for P {}

/// What the grammar must know of the place of a directive.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub language: Language,
    /// Where an offset in the directive's text is in the source.
    pub origin: &'a dyn Fn(usize) -> Offset,
    pub is_macro: &'a dyn Fn(&str) -> bool,
}

impl Setting<'_> {
    pub fn is_fortran(&self) -> bool {
        self.language == Language::Fortran
    }

    /// A keyword as the table has it.
    pub fn folded(&self, word: &str) -> String {
        if self.is_fortran() { word.to_ascii_lowercase() } else { word.into() }
    }

    pub fn trace(&self, offset: u32) -> Offset {
        (self.origin)(offset as usize)
    }
}

/// Takes faults by their offsets in the directive, and keeps them by those in the source.
pub(super) struct Traced<'s> {
    setting: Setting<'s>,
    faults: &'s mut Faults,
}

impl Traced<'_> {
    pub fn fault(&mut self, offset: u32, message: impl Into<String>) -> &mut Fault {
        self.faults.error(self.setting.trace(offset), message)
    }
}

impl Log<T> for Traced<'_> {
    fn error(&mut self, _: &str, offset: u32, message: String, notes: Vec<(u32, String)>) {
        let setting = self.setting;
        let fault = self.fault(offset, message);
        for (other, note) in notes {
            fault.note(setting.trace(other), note);
        }
    }

    /// The limit holds for the whole file.
    fn is_full(&self) -> bool {
        false
    }

    /// A directive is one line, so what is missing is always missing at the next token.
    fn expected(&mut self, text: &str, what: &str, found: Token, opener: Option<Token>) {
        let notes = opener.map(|opener| (opener.start, "the bracket opens here".into())).into_iter().collect();
        self.error(text, found.start, found.mismatch(text, what), notes);
    }
}

/// A reader of the directive `text`.
pub(super) fn reader<'s>(text: &'s str, setting: Setting<'s>, faults: &'s mut Faults) -> State<'s> {
    let reader = State::with_log(text, setting, Traced { setting, faults });
    if setting.is_fortran() { reader.with_variant(FORTRAN) } else { reader }
}

/// A plain function as a combinator.
pub(super) fn rule<'s, O>(production: impl Fn(&mut Input<'s, '_>) -> Parsed<O>) -> impl Rule<'s, O> {
    frontend::rule(production)
}

pub(super) fn is_fortran(input: &mut Input<'_, '_>) -> bool {
    input.state().is_fortran()
}

pub(super) fn upcoming_text<'s>(input: &mut Input<'s, '_>) -> &'s str {
    input.text_of(input.upcoming())
}

/// The text of whatever token is next.
pub(super) fn any_text<'s>() -> impl Rule<'s, &'s str> {
    any().build(|state: &mut State<'s>, token| &state.text()[token.range()])
}

/// Where the next token is in the source.
pub(super) fn here<'s>() -> impl Rule<'s, Offset> {
    peek().build(|state: &mut State<'s>, next| state.trace(next.start))
}

/// A token of the kind `wanted`, within the brackets that `opener` opens. `what` says what may stand here.
pub(super) fn within<'s>(opener: Token, wanted: T, what: &'static str) -> impl Rule<'s, ()> {
    dispatch! {
        kind if kind == wanted => any().ignored(),
        _ => peek().try_build(|state: &mut State<'s>, found| Err(state.expected(what, found, Some(opener)))),
    }
}
