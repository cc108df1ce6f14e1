//! Lines that are directives only once their colour codes or invisible characters are taken out. They come with text
//! that is copied from a terminal or a web page, and would pass for other code or for a comment.

use crate::faults::Offset;

const HIDING: [char; 3] = ['\u{1B}', '\u{200B}', '\u{FEFF}'];
/// Without blanks, and the longest first.
const SENTINELS: [&str; 4] = ["#pragmaacc", "!$acc", "c$acc", "*$acc"];

/// Where the first character is that hides a directive.
pub(crate) fn hidden_directive(text: &str) -> Option<Offset> {
    let mut offset = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        if let Some(column) = line.find(HIDING)
            && !is_directive(line)
            && is_directive(&String::from_iter(line.split(HIDING).map(without_colour_code)))
        {
            return Some(offset + column);
        }
        offset += line.len();
    }
    None
}

fn is_directive(line: &str) -> bool {
    let start = line.chars().filter(|character| !character.is_whitespace()).take(SENTINELS[0].len());
    let start = String::from_iter(start).to_ascii_lowercase();
    SENTINELS.iter().any(|sentinel| start.starts_with(sentinel))
}

/// `text` follows an escape character.
fn without_colour_code(text: &str) -> &str {
    let is_in_code = |character: char| character.is_ascii_digit() || character == ';';
    let rest = text.strip_prefix('[').and_then(|code| code.trim_start_matches(is_in_code).strip_prefix(['m', 'K']));
    rest.unwrap_or(text)
}
