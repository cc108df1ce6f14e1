//! Splitting a format into words.

use std::fmt;

/// A part of a format, or what is wrong with the format.
pub(super) type Compiled<T> = Result<T, String>;

/// Formats may come from users' files, and compiling them recurses.
const DEEPEST: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// `` `text` ``
    Literal(&'a str),
    /// `"text"`
    Quoted(&'a str),
    /// `$name`
    Variable(&'a str),
    /// `attr-dict`, `type`, or a directive's name.
    Word(&'a str),
    Mark(char),
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Token::Literal(text) | Token::Word(text) => write!(formatter, "`{text}`"),
            Token::Quoted(text) => write!(formatter, "`\"{text}\"`"),
            Token::Variable(name) => write!(formatter, "`${name}`"),
            Token::Mark(mark) => write!(formatter, "`{mark}`"),
        }
    }
}

pub(super) struct Tokens<'a> {
    /// The last one first.
    rest: Vec<Token<'a>>,
    depth: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(format: &'a str) -> Compiled<Self> {
        let mut tokens = Vec::new();
        let mut rest = format.trim_start();
        while let Some(first) = rest.chars().next() {
            let word_end = |from: usize, extra: char| {
                let length = rest[from..].find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != extra);
                length.map_or(rest.len(), |length| from + length)
            };
            let (token, end) = match first {
                '`' | '"' => {
                    let length = rest[1..].find(first).ok_or("a literal in the format is not closed")?;
                    (if first == '`' { Token::Literal } else { Token::Quoted }(&rest[1..=length]), length + 2)
                }
                '$' => (Token::Variable(&rest[1..word_end(1, '_')]), word_end(1, '_')),
                'a'..='z' | 'A'..='Z' | '_' => (Token::Word(&rest[..word_end(0, '-')]), word_end(0, '-')),
                '(' | ')' | '<' | '>' | ',' | '^' | '?' | ':' | '|' => (Token::Mark(first), 1),
                other => return Err(format!("`{other}` has no meaning in a format")),
            };
            tokens.push(token);
            rest = rest[end..].trim_start();
        }
        tokens.reverse();
        Ok(Self { rest: tokens, depth: 0 })
    }

    pub fn peek(&self) -> Option<Token<'a>> {
        self.rest.last().copied()
    }

    pub fn next(&mut self) -> Compiled<Token<'a>> {
        self.rest.pop().ok_or_else(|| "the format ends too early".into())
    }

    pub fn eat_token(&mut self, token: Token<'_>) -> bool {
        self.rest.pop_if(|next| *next == token).is_some()
    }

    pub fn eat(&mut self, mark: char) -> bool {
        self.eat_token(Token::Mark(mark))
    }

    pub fn expect(&mut self, mark: char) -> Compiled<()> {
        match self.next()? {
            Token::Mark(found) if found == mark => Ok(()),
            other => Err(format!("the format lacks a `{mark}` before {other}")),
        }
    }

    pub fn open(&mut self) -> Compiled<()> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(format!("the format nests more than {DEEPEST} levels"));
        }
        self.expect('(')
    }

    pub fn close(&mut self) -> Compiled<()> {
        self.depth -= 1;
        self.expect(')')
    }

    pub fn expect_end(&self) -> Compiled<()> {
        self.peek().map_or(Ok(()), |token| Err(format!("the format has a stray {token}")))
    }
}
