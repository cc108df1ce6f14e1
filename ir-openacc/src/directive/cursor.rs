//! Taking the tokens of one directive, and the host expressions among them.

use ir_parse::frontend::{Lexicon, Stop};

use super::lexer::TokenKind as T;
use crate::Language;
use crate::faults::{Fault, Faults, Offset};

pub(super) type Token = ir_parse::frontend::Token<T>;
pub(super) type Parsed<O> = Result<O, Stop>;

/// What the grammar must know of the place of a directive.
pub(crate) struct Setting<'a> {
    pub language: Language,
    /// Where an offset in the directive's text is in the source.
    pub origin: &'a dyn Fn(usize) -> Offset,
    pub is_macro: &'a dyn Fn(&str) -> bool,
}

/// Words of C and C++ that may stand right beside an operand.
const OPERATOR_WORDS: &str = "sizeof alignof new not and or xor bitand bitor compl not_eq unsigned signed long short \
    const volatile struct typename template mutable constexpr consteval noexcept";

/// Words that show that what stands in angle brackets is a type.
const TYPE_WORDS: &str = "int long short char float double bool unsigned signed void const class typename";

pub(super) struct Cursor<'a> {
    pub setting: &'a Setting<'a>,
    pub faults: &'a mut Faults,
    pub text: &'a str,
    pub upcoming: Token,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, setting: &'a Setting<'a>, faults: &'a mut Faults) -> Self {
        Self { setting, faults, text, upcoming: T::lex(text, 0) }
    }

    pub fn is_fortran(&self) -> bool {
        self.setting.language == Language::Fortran
    }

    pub fn jump_to(&mut self, offset: usize) {
        self.upcoming = T::lex(self.text, offset);
        if !self.is_fortran() {
            return;
        }
        let (start, rest) = (self.upcoming.start, &self.text[self.upcoming.start as usize..]);
        let (kind, length) = match rest.as_bytes() {
            // `a(::2)` has two colons.
            [b':', ..] => (T::Colon, 1),
            // A backslash escapes nothing.
            [quote @ (b'"' | b'\''), after @ ..] => match after.iter().position(|byte| byte == quote) {
                Some(end) if !after[..end].iter().any(|byte| matches!(byte, b'\n' | b'\r')) => (T::String, end + 2),
                _ => return,
            },
            _ => return,
        };
        self.upcoming = Token { kind, start, end: start + length as u32 };
    }

    pub fn bump(&mut self) -> &'a str {
        let taken = self.upcoming_text();
        self.jump_to(self.upcoming.end as usize);
        taken
    }

    pub fn upcoming_text(&self) -> &'a str {
        &self.text[self.upcoming.range()]
    }

    pub fn second(&self) -> T {
        T::lex(self.text, self.upcoming.end as usize).kind
    }

    pub fn at(&self, kind: T) -> bool {
        self.upcoming.kind == kind
    }

    pub fn eat(&mut self, kind: T) -> bool {
        self.at(kind).then(|| self.bump()).is_some()
    }

    pub fn offset(&self) -> Offset {
        (self.setting.origin)(self.upcoming.start as usize)
    }

    /// A keyword as the table has it.
    pub fn folded(&self, word: &str) -> String {
        if self.is_fortran() { word.to_ascii_lowercase() } else { word.into() }
    }

    pub fn expected(&mut self, what: &str) -> &mut Fault {
        self.faults.error(self.offset(), self.upcoming.mismatch(self.text, what))
    }

    pub fn fail<O>(&mut self, what: &str) -> Parsed<O> {
        self.expected(what);
        Err(Stop)
    }

    pub fn expect(&mut self, kind: T) -> Parsed<&'a str> {
        if self.at(kind) { Ok(self.bump()) } else { self.fail(kind.describe()) }
    }

    /// Takes the `kind` that closes the bracket at `opener`.
    pub fn close(&mut self, kind: T, what: &str, opener: Offset) -> Parsed<()> {
        if self.eat(kind) {
            return Ok(());
        }
        self.expected(what).note(opener, "the bracket opens here");
        Err(Stop)
    }

    /// Moves a token to `text`, with one space for any that stood before it.
    fn copy_token(&mut self, text: &mut String) -> Parsed<()> {
        let starts_comment = match self.upcoming.kind {
            T::Bang | T::Ampersand => self.is_fortran(),
            T::Slashes | T::SlashStar => !self.is_fortran(),
            _ => false,
        };
        if starts_comment || self.at(T::Error) {
            return self.fail("the rest of an expression");
        }
        if !text.is_empty() && self.text.as_bytes()[self.upcoming.start as usize - 1] <= b' ' {
            text.push(' ');
        }
        text.push_str(self.bump());
        Ok(())
    }

    /// Moves a token to `text`, and if it is a bracket, all up to its partner.
    pub fn copy_balanced(&mut self, text: &mut String) -> Parsed<()> {
        let mut open = Vec::new();
        let mut braces = 0usize;
        loop {
            match (self.upcoming.kind, open.last()) {
                (T::LParen, _) => open.push((T::RParen, self.offset())),
                (T::LSquare, _) => open.push((T::RSquare, self.offset())),
                (T::LBrace, _) => open.push((T::RBrace, self.offset())),
                (kind, Some(&(closer, _))) if kind == closer => _ = open.pop(),
                (T::RParen | T::RSquare | T::RBrace | T::End, Some(&(closer, opener))) => {
                    return self.close(closer, closer.describe(), opener);
                }
                // Only a lambda or a statement expression has statements, and these stand in braces.
                (T::Semicolon, _) if braces == 0 || self.is_fortran() => return self.fail("the rest of an expression"),
                _ => {}
            }
            braces = (braces + usize::from(self.at(T::LBrace))).saturating_sub(usize::from(self.at(T::RBrace)));
            self.copy_token(text)?;
            if open.is_empty() {
                return Ok(());
            }
        }
    }

    /// Where the arguments of a C++ template end, if they come next. Without the declarations, only a type among
    /// them or what follows them tells `max<int, 2>(a)` from two comparisons.
    fn template_arguments_end(&self) -> Option<u32> {
        const MOST_TOKENS: usize = 256;
        let mut angles = 0usize;
        let mut brackets = 0usize;
        let mut has_type = false;
        let tokens = std::iter::successors(Some(self.upcoming), |token| Some(T::lex(self.text, token.end as usize)));
        for token in tokens.take(MOST_TOKENS) {
            match token.kind {
                T::End | T::Error | T::Semicolon => return None,
                T::LParen | T::LSquare | T::LBrace => brackets += 1,
                T::RParen | T::RSquare | T::RBrace => brackets = brackets.checked_sub(1)?,
                _ if brackets > 0 => {}
                T::Colon | T::Question => return None,
                T::Word => has_type |= TYPE_WORDS.split(' ').any(|word| word == &self.text[token.range()]),
                T::Less => angles += 1,
                T::Greater if angles > 1 => angles -= 1,
                T::Greater => {
                    let rest = self.text[token.end as usize..].trim_ascii_start();
                    // No operand starts with the marks after the first three.
                    let follows = ["(", "{", "::", ")", "[", "]", ",", ":", "?", "/", "%", "|", "^", "==", "!=", "->"];
                    let is_member = rest.strip_prefix('.').is_some_and(|name| name.starts_with(char::is_alphabetic));
                    let is_template = has_type || is_member || follows.iter().any(|mark| rest.starts_with(mark));
                    return is_template.then_some(token.end);
                }
                _ => {}
            }
        }
        None
    }

    /// Moves the arguments of a C++ template to `text`, if they come next.
    pub fn copy_template_arguments(&mut self, text: &mut String) -> Parsed<()> {
        if self.at(T::Less)
            && !self.is_fortran()
            && let Some(end) = self.template_arguments_end()
        {
            while self.upcoming.start < end {
                self.copy_token(text)?;
            }
        }
        Ok(())
    }

    /// Balanced text up to a comma, a colon or a closing bracket.
    pub fn expression(&mut self) -> Parsed<String> {
        let mut text = String::new();
        let mut questions = 0usize;
        let mut follows_operand = false;
        let mut is_complete = false;
        loop {
            // A lambda may have parameters of a template after its captures.
            if follows_operand || text.ends_with(']') {
                self.copy_template_arguments(&mut text)?;
            }
            let kind = self.upcoming.kind;
            let is_operand = kind == T::Number
                || kind == T::Word && !OPERATOR_WORDS.split(' ').any(|word| word == self.upcoming_text());
            match kind {
                T::Question => questions += 1,
                T::Colon if questions > 0 => questions -= 1,
                T::Colon | T::Comma | T::RParen | T::RSquare | T::RBrace | T::End => break,
                _ if is_operand && follows_operand => break,
                _ => {}
            }
            self.copy_balanced(&mut text)?;
            follows_operand = is_operand;
            is_complete = match kind {
                T::Word | T::Number | T::String | T::LParen | T::LSquare | T::LBrace => true,
                // As in `i++`, `size<T>` and `.true.`.
                T::Increment | T::Decrement | T::Greater | T::Dot => is_complete,
                _ => false,
            };
        }
        if is_complete { Ok(text) } else { self.fail("an expression") }
    }
}
