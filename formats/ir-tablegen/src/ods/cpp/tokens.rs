//! The tokens of a snippet.

use super::{Datum, numbers};

pub(crate) fn tokenize(mut text: &str) -> Vec<&str> {
    const PAIRS: [&str; 9] = ["::", "->", "==", "!=", "<=", ">=", "&&", "||", "<<"];
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let end_of = |closer: &str| text[2..].find(closer).map_or(text.len(), |at| at + 2 + closer.len());
        let run = |extra: char| {
            text[1..]
                .find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != extra)
                .map_or(text.len(), |at| at + 1)
        };
        let (length, is_token) = match first {
            '/' if text.starts_with("//") => (end_of("\n"), false),
            '/' if text.starts_with("/*") => (end_of("*/"), false),
            '"' => (text[1..].find('"').map_or(text.len(), |at| at + 2), true),
            '0'..='9' => (run('.'), true),
            '$' | '_' | 'a'..='z' | 'A'..='Z' => (run('_'), true),
            _ if PAIRS.iter().any(|pair| text.starts_with(pair)) => (2, true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        tokens.extend(is_token.then(|| &text[..length]));
        text = &text[length..];
    }
    tokens
}

pub(crate) fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c == '_' || c.is_ascii_alphabetic())
}

pub(super) fn number(token: &str) -> Option<Datum> {
    let digits = token.trim_end_matches(['u', 'U', 'l', 'L']);
    let suffix = &token[digits.len()..];
    let (digits, radix) = match (digits.strip_prefix("0x"), digits.strip_prefix("0b")) {
        (Some(hex), _) => (hex, 16),
        (_, Some(binary)) => (binary, 2),
        _ => (digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    if let Ok(value) = u64::from_str_radix(digits, radix) {
        return numbers::literal(value, radix == 10, suffix);
    }
    let float = match token.strip_suffix(['f', 'F']) {
        Some(single) => single.parse::<f32>().map(f64::from),
        None => token.parse(),
    };
    float.ok().filter(|_| token.contains(['.', 'e', 'E'])).map(Datum::Float)
}
