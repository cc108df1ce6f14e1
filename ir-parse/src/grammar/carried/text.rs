//! Going through the text of a carried op, and copying all that is no hole.

use ir_core::internal::Hole;
use ir_core::{Attr, Item};

use super::Reading;
use crate::frontend::{Lexicon, Stop, TokenStream};
use crate::grammar::aliases::lookup_alias;
use crate::grammar::dialect_items::Head;
use crate::grammar::locations::location_with_end;
use crate::grammar::opaque::{mention, scan_body};
use crate::grammar::{Input, Parsed, State, T, Token};
use crate::lexer;

/// The words that mean something even inside brackets.
const SPECIAL_WORDS: [&str; 3] = ["loc", "distinct", "dense_resource"];

/// The bytes of words, numbers and punctuation that neither nests nor refers to anything.
static IS_PLAIN: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = (byte as u8).is_ascii_alphanumeric()
            || matches!(byte as u8, b' ' | b'_' | b'.' | b',' | b':' | b'=' | b'?' | b'*' | b'+' | b'|');
        byte += 1;
    }
    table
};

fn closer_of(opener: T) -> T {
    match opener {
        T::LParen => T::RParen,
        T::LSquare => T::RSquare,
        T::LBrace => T::RBrace,
        _ => T::Greater,
    }
}

impl<'s> Reading<'s> {
    /// Reads to the op's end, and gives the token after it.
    pub(super) fn read(&mut self, input: &mut Input<'s, '_>) -> Parsed<Token> {
        loop {
            if !self.openers.is_empty() {
                self.skip_plain();
            }
            let token = self.after(self.last);
            let starts_line = self.starts_line(token);
            if self.openers.is_empty() && self.ends_before(input.state(), token, starts_line) {
                self.copy_up_to(self.last.end);
                return Ok(token);
            }
            if starts_line {
                self.break_line(token);
            }
            if let Some(next) = self.take(input, token)? {
                return Ok(next);
            }
        }
    }

    /// Most of a dump is types, and within their brackets there is no need to tell tokens apart.
    #[inline]
    fn skip_plain(&mut self) {
        let start = self.last.end as usize;
        let length = self.text.as_bytes()[start..].iter().take_while(|&&byte| IS_PLAIN[usize::from(byte)]).count();
        let mut run = self.text[start..start + length].trim_ascii_end();
        if let Some(before) = SPECIAL_WORDS.iter().find_map(|word| run.strip_suffix(word))
            && !before.ends_with(|last: char| last.is_ascii_alphanumeric() || last == '_' || last == '.')
        {
            run = before.trim_ascii_end();
        }
        if !run.is_empty() {
            self.last = Token { kind: T::BareIdentifier, start: start as u32, end: (start + run.len()) as u32 };
        }
    }

    #[inline]
    pub(super) fn copy_up_to(&mut self, offset: u32) {
        self.template.text.push_str(&self.text[self.copied..offset as usize]);
        self.copied = offset as usize;
    }

    /// Goes on after `token`, which a hole stands for.
    #[inline]
    pub(super) fn skip_over(&mut self, token: Token) {
        self.copied = token.end as usize;
        self.last = token;
    }

    /// Puts a hole in place of a name.
    pub(super) fn replace_name(&mut self, name: Token, hole: Hole) {
        self.copy_up_to(name.start);
        self.template.push(hole);
        self.skip_over(name);
        self.part_from_name();
    }

    /// `%0x` is two tokens, and must stay two when `%0` gets another name.
    fn part_from_name(&mut self) {
        if self.text[self.copied..].starts_with(|next: char| next.is_ascii_alphabetic() || "_$.-".contains(next)) {
            self.template.text.push(' ');
        }
    }

    /// Comments and empty lines go, and the indentation counts from the op's own.
    fn break_line(&mut self, next: Token) {
        self.copy_up_to(self.last.end);
        self.template.push(Hole::LineBreak);
        let deeper = self.column_of(next).saturating_sub(self.indentation());
        self.template.text.extend(std::iter::repeat_n(' ', deeper));
        self.copied = next.start as usize;
    }

    /// Takes `token` and what belongs to it. If that ends the op, gives the token after it.
    #[inline]
    fn take(&mut self, input: &mut Input<'s, '_>, token: Token) -> Parsed<Option<Token>> {
        match token.kind {
            T::PercentIdentifier => self.value(input.state(), token)?,
            T::CaretIdentifier => {
                self.replace_name(token, Hole::Successor(self.op.successors.len() as u32));
                self.op.successors.push(input.state().block_named(token));
            }
            T::LBrace if self.opens_region(input.state(), token) => self.region(input, token)?,
            T::HashIdentifier | T::ExclamationIdentifier => self.dialect_item(input, token)?,
            T::KwLoc if self.starts_location(token) => return self.location(input, token),
            T::KwDistinct | T::KwDenseResource => {
                self.last = token;
                if let Some((target, end)) = mention(input, token)? {
                    self.mention(Token { end: end as u32, ..token }, target);
                }
            }
            T::Error => return Err(input.state().error(token.start, lexer::explain(self.text_of(token)))),
            _ => {
                self.punctuation(input.state(), token)?;
                self.last = token;
            }
        }
        Ok(None)
    }

    #[inline]
    fn punctuation(&mut self, state: &mut State<'_>, token: Token) -> Parsed<()> {
        let innermost = self.openers.last().copied();
        match token.kind {
            T::LParen | T::LSquare | T::LBrace => self.openers.push(token),
            T::Less if self.is_comparison(token) => self.loose_angles += 1,
            T::Less => self.openers.push(token),
            T::Greater if innermost.is_some_and(|opener| opener.kind == T::Less) && !self.is_in_operator(token) => {
                self.openers.pop();
            }
            T::Greater if self.may_stand_alone(token) => {}
            T::Greater if self.loose_angles > 0 => self.loose_angles -= 1,
            T::RParen | T::RSquare | T::RBrace | T::Greater | T::Eof => match self.openers.pop() {
                Some(opener) if closer_of(opener.kind) == token.kind => {}
                _ => return Err(self.unbalanced(state, innermost, token)),
            },
            T::Colon if innermost.is_none() => self.has_colon = true,
            T::AtIdentifier if innermost.is_none() => self.has_symbol = true,
            _ => {}
        }
        Ok(())
    }

    #[cold]
    fn unbalanced(&self, state: &mut State<'_>, opener: Option<Token>, found: Token) -> Stop {
        let Some(opener) = opener else {
            return state.error(found.start, format!("this {} closes nothing", found.kind.describe()));
        };
        let message =
            format!("this {} is not closed by a {}", opener.kind.describe(), closer_of(opener.kind).describe());
        state.error_with_note(opener.start, message, found.start, &format!("{} comes first", found.kind.describe()))
    }

    /// Whether a `<` is that of `a < b`, `a << b`, `a <= b` or `a <- b`.
    fn is_comparison(&self, less: Token) -> bool {
        let before = &self.text[..less.start as usize];
        let after = &self.text[less.end as usize..];
        after.starts_with('=')
            || after.strip_prefix('-').is_some_and(|rest| rest.starts_with([' ', '(', '%']))
            || before.strip_suffix('<').unwrap_or(before).ends_with(' ')
                && after.strip_prefix('<').unwrap_or(after).starts_with(' ')
    }

    /// Whether a `>` is that of `=>` or of `a >= b`.
    fn is_in_operator(&self, greater: Token) -> bool {
        let before = &self.text[..greater.start as usize];
        before.ends_with('=') || before.ends_with(' ') && self.text[greater.end as usize..].starts_with('=')
    }

    /// Whether a `>` that has no `<` looks like a comparison or an arrow, and not like a slip.
    fn may_stand_alone(&self, greater: Token) -> bool {
        let before = &self.text[..greater.start as usize];
        before.ends_with([' ', '=']) || before.ends_with(" >") || self.text[greater.end as usize..].starts_with('=')
    }

    fn mention(&mut self, written: Token, target: Item) {
        self.copy_up_to(written.start);
        self.template.push_mention(self.text_of(written), target);
        self.skip_over(written);
    }

    /// An alias, or a type or attribute of a dialect, whose body need not be made of tokens.
    fn dialect_item(&mut self, input: &mut Input<'s, '_>, token: Token) -> Parsed<()> {
        let head = Head::of(self.text, token);
        self.last = token;
        if head.is_alias() {
            if let Some(target) = lookup_alias(input, self.text_of(token))? {
                self.mention(token, target);
                self.part_from_name();
            }
            return Ok(());
        }
        input.state().note_dialect(token.start, head.dialect);
        if head.has_body {
            let mut mentions = Vec::new();
            let end = scan_body(input, token.end as usize, 0, &mut mentions)?;
            for found in mentions {
                let range = found.range();
                self.mention(Token { start: range.start as u32, end: range.end as u32, ..token }, found.target());
            }
            input.state().skip_comments_in(token.start, end);
            self.last = Token { end: end as u32, ..token };
        }
        Ok(())
    }

    /// `loc` may also be a keyword of the op's own.
    fn starts_location(&self, keyword: Token) -> bool {
        let paren = self.after(keyword);
        let first = self.after(paren);
        paren.kind == T::LParen
            && (matches!(first.kind, T::String | T::HashIdentifier)
                || matches!(self.text_of(first), "unknown" | "callsite" | "fused"))
    }

    /// The location of the op, which ends it; that of an argument; or else one that is an attribute.
    fn location(&mut self, input: &mut Input<'s, '_>, keyword: Token) -> Parsed<Option<Token>> {
        let before = self.last;
        let is_value = self.text[..before.end as usize].ends_with(['=', ',', ':', '(', '[', '<']);
        input.jump_to(keyword.start as usize);
        let (location, closer) = location_with_end(input)?;
        let next = self.after(closer);
        self.last = closer;
        let starts_line = self.starts_line(next);
        let is_last = self.openers.is_empty()
            && (starts_line && next.kind.is_word() && next.kind != T::KwLoc
                || self.ends_before(input.state(), next, starts_line));
        if is_last && !is_value {
            self.drop_blanks_after(before);
            self.op.location = location;
            if let Some(&(offset, Hole::Mention { length, .. })) = self.template.holes.last()
                && (offset + length) as usize == self.template.text.len()
                && self.template.text[offset as usize..].starts_with("loc")
            {
                self.template.ends_in_location = true;
            }
            return Ok(Some(next));
        }
        if !is_value && matches!(next.kind, T::Comma | T::RParen | T::RSquare) && self.awaits_location() {
            self.drop_blanks_after(before);
            self.locate_argument(location);
            self.skip_over(closer);
        } else {
            self.mention(Token { start: keyword.start, ..closer }, Attr::from(location).into());
        }
        Ok(None)
    }

    /// Ends the template with `token`, even if a line was begun after it.
    fn drop_blanks_after(&mut self, token: Token) {
        if self.copied <= token.end as usize {
            self.copy_up_to(token.end);
        } else if let Some((offset, _)) = self.template.holes.pop() {
            self.template.text.truncate(offset as usize);
        }
    }
}
