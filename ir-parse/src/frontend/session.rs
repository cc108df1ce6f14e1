//! The state of one run of a grammar, which hears of its errors.

use chumsky::Parser;
use chumsky::error::LabelError;
use chumsky::input::InputRef;
use chumsky::inspector::Inspector;
use chumsky::span::SimpleSpan;
use chumsky::util::MaybeRef;
use ir_core::internal::methods::*;
use ir_core::{Failed, MAX_NESTING};

use super::{Jump, Lexicon, Token, TokenStream, Tokens, rule};

/// Says that a parser failed, and that the reason has been reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop;

impl From<Failed> for Stop {
    fn from(_: Failed) -> Self {
        Stop
    }
}

impl From<Stop> for Failed {
    fn from(_: Stop) -> Self {
        Failed::reported()
    }
}

impl<'s, K: Lexicon> chumsky::error::Error<'s, Tokens<'s, K>> for Stop {}

impl<'s, K: Lexicon, L> LabelError<'s, Tokens<'s, K>, L> for Stop {
    fn expected_found<E: IntoIterator<Item = L>>(_: E, _: Option<MaybeRef<'s, Token<K>>>, _: SimpleSpan) -> Self {
        Stop
    }
}

/// The chumsky configuration of a grammar with the state `S`.
pub type Extra<S> = chumsky::extra::Full<Stop, S, ()>;

/// What a production that is a plain function reads from.
pub type Input<'s, 'p, S> = InputRef<'s, 'p, Tokens<'s, <S as Session<'s>>::Kind>, Extra<S>>;

/// The state of one run of a grammar. A front end takes [`Reader`](super::Reader) for it: the trait is there to be
/// named in bounds, and not to be implemented.
pub trait Session<'s>: Inspector<'s, Tokens<'s, Self::Kind>> + Sized + 's {
    /// The language's tokens.
    type Kind: Lexicon;

    /// The text that is being read.
    fn text(&self) -> &'s str;

    /// How its tokens are told to go on from another offset.
    fn jump(&self) -> &Jump;

    /// The chumsky input from the offset `start` on.
    fn tokens_from(&self, start: usize) -> Tokens<'s, Self::Kind>;

    /// How many levels of [`nested`](super::nested) are open.
    fn depth(&mut self) -> &mut usize;

    /// Reports that what starts at `offset` is nested too deeply, after which nothing more is read.
    fn too_deep(&mut self, offset: u32) -> Stop;

    /// Reports an error.
    #[cold]
    fn error(&mut self, offset: u32, message: impl Into<String>) -> Stop {
        self.error_with_notes(offset, message.into(), Vec::new())
    }

    /// Reports an error, with notes about other offsets.
    fn error_with_notes(&mut self, offset: u32, message: String, notes: Vec<(u32, String)>) -> Stop;

    /// Reports that `found` stands where `what` should; `opener` is a bracket that it would have closed.
    fn expected(&mut self, what: &str, found: Token<Self::Kind>, opener: Option<Token<Self::Kind>>) -> Stop;

    /// Runs `grammar` on the text from the offset `start` on. It need not read all of it.
    fn read_from<O>(
        &mut self,
        start: usize,
        grammar: impl FnOnce(&mut Input<'s, '_, Self>) -> Result<O, Stop>,
    ) -> Option<O> {
        let text = self.text();
        let grammar = std::cell::Cell::new(Some(grammar));
        let whole = rule::<Self, O>(|input| {
            let parsed = grammar.take().expect("chumsky runs a parser once")(input)?;
            // chumsky insists on reaching the end.
            input.jump_to(text.len());
            Ok(parsed)
        });
        whole.parse_with_state(self.tokens_from(start), self).into_output()
    }
}

/// Runs a production `levels` deeper, or gives up past [`MAX_NESTING`].
#[inline]
pub(super) fn deeper<'s, 'p, S: Session<'s>, O>(
    input: &mut Input<'s, 'p, S>,
    levels: usize,
    production: impl FnOnce(&mut Input<'s, 'p, S>) -> Result<O, Stop>,
) -> Result<O, Stop> {
    if *input.state().depth() + levels > MAX_NESTING {
        let start = input.upcoming().start;
        return Err(input.state().too_deep(start));
    }
    *input.state().depth() += levels;
    let parsed = production(input);
    *input.state().depth() -= levels;
    parsed
}

/// Implements chumsky's `Inspector` for a [`Session`]. Its grammar never rewinds, so there is nothing to save.
macro_rules! never_rewinds {
    (impl<$s:lifetime $(, $parameter:ident $(: $bound:path)?)*> $session:ty, $kind:ty) => {
        const _: () = {
            use $crate::frontend::chumsky::input::{Checkpoint, Cursor};
            use $crate::frontend::chumsky::inspector::Inspector;
            use $crate::frontend::{Token, Tokens};

            impl<$s $(, $parameter $(: $bound)?)*> Inspector<$s, Tokens<$s, $kind>> for $session {
                type Checkpoint = ();
                #[inline]
                fn on_token(&mut self, _: &Token<$kind>) {}
                #[inline]
                fn on_save<'p>(&self, _: &Cursor<$s, 'p, Tokens<$s, $kind>>) {}
                #[inline]
                fn on_rewind<'p>(&mut self, _: &Checkpoint<$s, 'p, Tokens<$s, $kind>, ()>) {}
            }
        };
    };
}
pub(crate) use never_rewinds;
