//! Quoting.

/// Whether `bytes` can be written without quotes as a key or a symbol's name.
pub fn is_bare_identifier(bytes: &[u8]) -> bool {
    bytes.first().is_some_and(|&first| first.is_ascii_alphabetic() || first == b'_')
        && bytes.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.'))
}

/// Writes a string literal. Only printable ASCII stands for itself.
pub fn write_string(out: &mut String, bytes: &[u8]) {
    out.reserve(bytes.len() + 2);
    out.push('"');
    for &byte in bytes {
        match byte {
            b'\\' => out.push_str("\\\\"),
            b' '..=b'~' if byte != b'"' => out.push(byte.into()),
            _ => {
                out.push('\\');
                out.push_str(const_hex::Buffer::<1>::new().format_upper(&[byte]));
            }
        }
    }
    out.push('"');
}

/// Writes a bare identifier if `bytes` is one, and a string literal otherwise.
pub fn write_name(out: &mut String, bytes: &[u8]) {
    if is_bare_identifier(bytes) {
        out.extend(bytes.iter().map(|&byte| char::from(byte)))
    } else {
        write_string(out, bytes)
    }
}

/// Whether the `<` that starts `text` is closed only at its end, unlike in `<a> <b>`.
pub(super) fn is_one_group(text: &str) -> bool {
    let mut bytes = text.bytes().enumerate();
    let mut depth = 0usize;
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b'<' => depth += 1,
            b'>' if text[..index].ends_with('-') => {}
            b'>' if depth <= 1 => return index + 1 == text.len(),
            b'>' => depth -= 1,
            b'"' => {
                while let Some((_, inner)) = bytes.next().filter(|&(_, inner)| inner != b'"') {
                    if inner == b'\\' {
                        bytes.next();
                    }
                }
            }
            _ => {}
        }
    }
    false
}
