//! The state of one run of a grammar, which hears of its errors.

use chumsky::Parser;
use chumsky::error::LabelError;
use chumsky::input::InputRef;
use chumsky::inspector::Inspector;
use chumsky::span::SimpleSpan;
use chumsky::util::MaybeRef;
use ir_core::Failed;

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
        Failed::REPORTED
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

    #[doc(hidden)]
    fn jump(&self) -> &Jump;

    /// Reports an error, with notes about other offsets.
    #[doc(hidden)]
    fn error_with_notes(&mut self, offset: u32, message: String, notes: Vec<(u32, String)>) -> Stop;

    /// Where to report what is missing before `found`, unless at that token. It belongs at the end of its own line,
    /// not at the start of the next.
    #[doc(hidden)]
    fn gap_before(&self, found: Token<Self::Kind>) -> Option<u32> {
        let mut lines = self.text()[..found.start as usize].rsplit('\n');
        let mut start = found.start as usize - lines.next().filter(|indent| indent.trim().is_empty())?.len();
        lines.find_map(|line| {
            start -= line.len() + 1;
            Some(start as u32 + Self::Kind::tokenize(line).last()?.end)
        })
    }

    /// Reports that `found` stands where `what` should; `opener` is a bracket that it would have closed.
    #[doc(hidden)]
    #[cold]
    fn expected(&mut self, what: &str, found: Token<Self::Kind>, opener: Option<Token<Self::Kind>>) -> Stop {
        if let Some(fault) = found.kind.explain(&self.text()[found.range()]) {
            return self.error_with_notes(found.start, fault, Vec::new());
        }
        let gap = self.gap_before(found);
        let next = (gap.is_some() && found.kind != Self::Kind::END).then(|| (found.start, "this comes next".into()));
        let opener = opener.map(|opener| (opener.start, format!("to close this {}", opener.kind.describe())));
        let notes = next.into_iter().chain(opener).collect();
        self.error_with_notes(gap.unwrap_or(found.start), found.mismatch(self.text(), what), notes)
    }

    /// Runs `grammar` on the text from the offset `start` on. It need not read all of it.
    #[doc(hidden)]
    fn read_from<O>(
        &mut self,
        start: usize,
        grammar: impl FnOnce(&mut Input<'s, '_, Self>) -> Result<O, Stop>,
    ) -> Option<O> {
        let (text, grammar) = (self.text(), std::cell::Cell::new(Some(grammar)));
        let whole = rule::<Self, O>(|input| {
            let parsed = grammar.take().expect("chumsky runs a parser once")(input)?;
            // chumsky insists on reaching the end.
            input.jump_to(text.len());
            Ok(parsed)
        });
        whole.parse_with_state(Tokens::new(text, start, self.jump()), self).into_output()
    }
}

/// Implements chumsky's `Inspector` for a [`Session`]. Its grammar never rewinds, so there is nothing to save.
#[doc(hidden)]
#[macro_export]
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
