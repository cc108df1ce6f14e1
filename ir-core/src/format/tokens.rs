//! Splitting a format into words.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// `` `text` ``
    Literal(&'a str),
    /// `$name`
    Variable(&'a str),
    /// `attr-dict`, `type`, or a directive's name.
    Word(&'a str),
    Mark(char),
}

pub(super) fn tokenize(format: &str) -> Result<Vec<Token<'_>>, String> {
    let mut tokens = Vec::new();
    let mut rest = format.trim_start();
    while let Some(first) = rest.chars().next() {
        let word_end = |from: usize, extra: char| {
            let length = rest[from..].find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != extra);
            length.map_or(rest.len(), |length| from + length)
        };
        let (token, end) = match first {
            '`' => {
                let length = rest[1..].find('`').ok_or("a literal in the format is not closed")?;
                (Token::Literal(&rest[1..=length]), length + 2)
            }
            '$' => (Token::Variable(&rest[1..word_end(1, '_')]), word_end(1, '_')),
            'a'..='z' | 'A'..='Z' | '_' => (Token::Word(&rest[..word_end(0, '-')]), word_end(0, '-')),
            '(' | ')' | '<' | '>' | ',' | '^' | '?' | ':' | '|' => (Token::Mark(first), 1),
            other => return Err(format!("`{other}` has no meaning in a format")),
        };
        tokens.push(token);
        rest = rest[end..].trim_start();
    }
    Ok(tokens)
}
