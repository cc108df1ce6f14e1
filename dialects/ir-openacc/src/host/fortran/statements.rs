//! Tells apart the few kinds of Fortran statement that shape a program.

use crate::directive::lexer::word_length;
use crate::host::marks::Mark;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Directive,
    /// It has no indices if it is a `do while` or endless.
    Do {
        end_label: Option<u32>,
        indices: usize,
    },
    EndDo,
    Continue,
    Assignment,
    /// The head of a program, subroutine or function.
    Procedure,
    EndProcedure,
    Module,
    EndModule,
    Contains,
    Interface,
    EndInterface,
    /// An included file, or what looks like a macro.
    Unknown,
    Other,
    Conditional,
    End,
}

impl Mark for Kind {
    const CONDITIONAL: Self = Self::Conditional;
    const UNKNOWN: Self = Self::Unknown;
    const END: Self = Self::End;
}

/// The label that `text` starts with, and the rest.
pub(super) fn split_label(text: &str) -> (Option<u32>, &str) {
    let text = text.trim_ascii_start();
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    (digits.parse().ok(), rest)
}

/// The text in lower case with all parentheses emptied, and how many `=` stand directly in the first pair.
fn skeleton(text: &str) -> (String, usize) {
    let mut outer = String::new();
    let mut depth = 0usize;
    let mut pairs = 0;
    let mut equals = 0;
    for character in text.chars() {
        if matches!(character, ')' | ']') {
            depth = depth.saturating_sub(1);
        }
        if depth == 0 {
            outer.push(character.to_ascii_lowercase());
        }
        match character {
            '(' | '[' => (pairs, depth) = (pairs + usize::from(depth == 0), depth + 1),
            '=' if depth == 1 && pairs == 1 => equals += 1,
            _ => {}
        }
    }
    (outer, equals)
}

/// `text` has no label, and its strings are empty. Blanks are ignored where possible, as fixed form asks.
pub(super) fn classify(text: &str, is_macro: impl Fn(&str) -> bool) -> Kind {
    let (spaced, equals) = skeleton(text);
    let packed = spaced.replace([' ', '\t'], "");
    let named = packed[word_length(packed.as_bytes())..].strip_prefix(':').filter(|rest| !rest.starts_with(':'));
    let packed = named.unwrap_or(&packed);
    let value = packed.split_once('=').map(|(_, value)| value).filter(|_| !packed.contains("::"));
    if let Some((end_label, control)) = packed.strip_prefix("do").map(split_label) {
        let control = control.trim_start_matches(',');
        match value {
            Some(bounds) if bounds.contains(',') => return Kind::Do { end_label, indices: 1 },
            None if control.starts_with("concurrent(") => return Kind::Do { end_label, indices: equals.max(1) },
            None if matches!(control, "" | "while()") => return Kind::Do { end_label, indices: 0 },
            // The bounds are a macro.
            None if spaced.trim_ascii_start().starts_with("do ") => return Kind::Do { end_label, indices: 1 },
            Some(_) if spaced.trim_ascii_start().starts_with("do ") && !control.starts_with(['=', '(', '%']) => {
                return Kind::Do { end_label, indices: 1 };
            }
            _ => {}
        }
    }
    if value.is_some() {
        return Kind::Assignment;
    }
    let text = text.trim_ascii_start();
    let first = &text[..word_length(text.as_bytes())];
    let is_lone_name = packed.trim_end_matches("()").len() == first.len();
    if is_macro(first) || is_lone_name && first.contains('_') {
        return Kind::Unknown;
    }
    by_keyword(packed).unwrap_or_else(|| unit_head(&spaced))
}

fn by_keyword(packed: &str) -> Option<Kind> {
    const PREFIXES: [(&str, Kind); 12] = [
        ("enddo", Kind::EndDo),
        ("endsubroutine", Kind::EndProcedure),
        ("endfunction", Kind::EndProcedure),
        ("endprogram", Kind::EndProcedure),
        ("endprocedure", Kind::EndProcedure),
        ("endmodule", Kind::EndModule),
        ("endsubmodule", Kind::EndModule),
        ("endinterface", Kind::EndInterface),
        ("interface", Kind::Interface),
        ("abstractinterface", Kind::Interface),
        ("submodule(", Kind::Module),
        ("include", Kind::Unknown),
    ];
    match packed {
        "end" => Some(Kind::EndProcedure),
        "continue" => Some(Kind::Continue),
        "contains" => Some(Kind::Contains),
        _ => PREFIXES.iter().find(|(prefix, _)| packed.starts_with(prefix)).map(|&(_, kind)| kind),
    }
}

fn unit_head(spaced: &str) -> Kind {
    let words: Vec<&str> = spaced.split([' ', '\t', '(', ')']).filter(|word| !word.is_empty()).collect();
    let is_head = |pair: &[&str]| matches!(pair[0], "subroutine" | "function") && word_length(pair[1].as_bytes()) > 0;
    match words[..] {
        ["program", _] | ["module", "procedure", _] => Kind::Procedure,
        ["module", _] => Kind::Module,
        _ if !spaced.contains("::") && words.windows(2).any(is_head) => Kind::Procedure,
        _ => Kind::Other,
    }
}
