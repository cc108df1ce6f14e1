//! `!match` and `!instances`, whose patterns are POSIX extended regular expressions.

use std::cmp::Ordering;
use std::str::Chars;

use regex_lite::RegexBuilder;

use super::Folded;
use crate::eval::Evaluator;
use crate::fault::{Fallible, Fault, fail};
use crate::store::{Name, Term, Terms, Ty};

/// The names that POSIX gives the characters from the blank to `~`, apart from letters. Where a
/// character has two, a `|` stands between them.
const CHARACTER_NAMES: &str = "space exclamation-mark quotation-mark number-sign dollar-sign percent-sign ampersand \
    apostrophe left-parenthesis right-parenthesis asterisk plus-sign comma hyphen|hyphen-minus period|full-stop \
    slash|solidus zero one two three four five six seven eight nine colon semicolon less-than-sign equals-sign \
    greater-than-sign question-mark commercial-at left-square-bracket backslash|reverse-solidus right-square-bracket \
    circumflex|circumflex-accent underscore|low-line grave-accent left-brace|left-curly-bracket vertical-line \
    right-brace|right-curly-bracket tilde";

const CONTROL_NAMES: [(&str, char); 7] = [
    ("alert", '\x07'),
    ("backspace", '\x08'),
    ("tab", '\t'),
    ("newline", '\n'),
    ("vertical-tab", '\x0b'),
    ("form-feed", '\x0c'),
    ("carriage-return", '\r'),
];

/// The character that `[.name.]` or `[=name=]` stands for in the C locale.
fn named_character(name: &str) -> Option<char> {
    let characters = (' '..='~').filter(|character| !character.is_ascii_alphabetic());
    let printable = CHARACTER_NAMES.split_whitespace().zip(characters);
    let named = printable.chain(CONTROL_NAMES).find(|(names, _)| names.split('|').any(|known| known == name));
    name.parse().ok().or(named.map(|(_, character)| character))
}

/// member = character | "[." name ".]" | "[=" name "=]"
fn take_member(rest: &mut Chars<'_>) -> Result<char, &'static str> {
    for (open, close) in [("[.", ".]"), ("[=", "=]")] {
        if let Some(inside) = rest.as_str().strip_prefix(open) {
            let (name, after) = inside.split_once(close).ok_or("a `[.` or `[=` is not closed")?;
            *rest = after.chars();
            return named_character(name).ok_or("a `[.` or `[=` names no character");
        }
    }
    rest.next().ok_or("a `[` is not closed")
}

/// bracket = "[" "^"? ("[:" class ":]" | member ("-" member)?)+ "]", from after its "["
fn translate_bracket(rest: &mut Chars<'_>, out: &mut String) -> Result<(), &'static str> {
    for (written, boundary) in [("[:<:]]", r"\b{start}"), ("[:>:]]", r"\b{end}")] {
        if let Some(after) = rest.as_str().strip_prefix(written) {
            *rest = after.chars();
            out.push_str(boundary);
            return Ok(());
        }
    }
    out.push('[');
    if rest.as_str().starts_with('^') {
        out.extend(rest.next());
    }
    let start = out.len();
    while out.len() == start || !rest.as_str().starts_with(']') {
        if rest.as_str().starts_with("[:") {
            let (class, after) = rest.as_str().split_once(']').ok_or("a `[:` is not closed")?;
            out.extend([class, "]"]);
            *rest = after.chars();
            continue;
        }
        let first = take_member(rest)?;
        let mut last = first;
        if rest.as_str().starts_with('-') && !rest.as_str().starts_with("-]") {
            rest.next();
            last = take_member(rest)?;
        }
        out.push_str(&format!(r"\x{{{:x}}}-\x{{{:x}}}", u32::from(first), u32::from(last)));
    }
    out.extend(rest.next());
    Ok(())
}

/// A POSIX pattern in the syntax of `regex_lite`. POSIX has no classes such as `\d`, and within
/// brackets a backslash is itself.
fn translate(pattern: &str) -> Result<String, &'static str> {
    let mut out = String::from("(?s)");
    let literal = |out: &mut String, character: char| out.push_str(&regex_lite::escape(&character.to_string()));
    let mut rest = pattern.chars();
    while let Some(character) = rest.next() {
        match character {
            '\\' => match rest.next().ok_or("it ends in a backslash")? {
                '1'..='9' => return Err("back references are not supported"),
                escaped => literal(&mut out, escaped),
            },
            '(' if rest.as_str().starts_with('?') => return Err("a `?` has nothing to repeat"),
            '{' if !rest.as_str().starts_with(|next: char| next.is_ascii_digit()) => literal(&mut out, character),
            '[' => translate_bracket(&mut rest, &mut out)?,
            _ => out.push(character),
        }
    }
    if pattern.is_empty() { Err("it is empty") } else { Ok(out) }
}

/// Orders names as text, except that runs of digits count as numbers: `r9` comes before `r10`.
fn compare_naturally(left: &str, right: &str) -> Ordering {
    fn runs(name: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        let runs = name.as_bytes().chunk_by(|left, right| left.is_ascii_digit() && right.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { b'0' } else { run[0] }, run.len(), run))
    }
    runs(left).cmp(runs(right))
}

impl Evaluator {
    fn is_match(&mut self, text: Name, pattern: Name) -> Fallible<bool> {
        /// A compiled pattern is kept, and is far larger than its text.
        const COMPILED_BYTES: usize = 1 << 14;
        if !self.regexes.contains_key(&pattern) {
            self.store.budget.keep(COMPILED_BYTES);
            let written = self.store.text(pattern);
            let compiled = translate(written)
                .map_err(str::to_owned)
                .and_then(|translated| {
                    RegexBuilder::new(&translated).size_limit(1 << 20).build().map_err(|error| error.to_string())
                })
                .map_err(|why| Fault::error(format!("`{written}` is not a valid regular expression: {why}")))?;
            self.regexes.insert(pattern, compiled);
        }
        self.store.budget.spend(self.store.text(text).len().saturating_mul(self.store.text(pattern).len()));
        self.store.budget.check()?;
        Ok(self.regexes[&pattern].is_match(self.store.text(text)))
    }

    pub(super) fn fold_match(&mut self, text: Term, pattern: Term) -> Folded {
        let text = known!(self.store.as_name(text));
        let pattern = known!(self.store.as_name(pattern));
        Ok(Some(Term::bit(self.is_match(text, pattern)?)))
    }

    /// The defs of type `ty` whose names match.
    pub(super) fn fold_instances(&mut self, pattern: Term, ty: Ty) -> Folded {
        let pattern = known!(self.store.as_name(pattern));
        let Some(&[class]) = self.store.classes_of(ty) else { fail!("`!instances` needs a class") };
        self.store.budget.spend(self.store.def_order.len());
        let mut defs = self.store.def_order.clone();
        defs.retain(|&def| self.store.derives(def, class));
        defs.sort_by(|&left, &right| compare_naturally(self.store.record_name(left), self.store.record_name(right)));
        let mut found = Terms::new();
        for def in defs {
            if self.is_match(known!(self.store.known_name(def)), pattern)? {
                found.push(self.store.def_term(def));
            }
        }
        Ok(Some(self.store.list(ty, &found)))
    }
}
