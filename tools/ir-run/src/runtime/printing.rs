//! What `vector.print` needs, and the C functions that print.

use std::ffi::{CStr, CString, c_char, c_int};

use super::with_run;

pub(super) fn print(text: impl AsRef<[u8]>) {
    with_run(|run| run.print(text.as_ref()));
}

/// What the C library makes of one conversion with one argument.
macro_rules! formatted {
    ($format:expr, $argument:expr) => {{
        let format: &CStr = $format;
        let mut bytes = vec![0u8; 64];
        loop {
            // SAFETY: it writes no more than the length that it is given, and the argument fits the conversion.
            let length = unsafe { libc::snprintf(bytes.as_mut_ptr().cast(), bytes.len(), format.as_ptr(), $argument) };
            let fits = (length.max(0) as usize) < bytes.len();
            bytes.resize(length.max(0) as usize + usize::from(!fits), 0);
            if fits {
                break bytes;
            }
        }
    }};
}

/// `number` as C's `%g` writes it.
pub(super) fn general(number: f64) -> Vec<u8> {
    formatted!(c"%g", number)
}

pub(super) extern "C" fn print_string(text: *const c_char) {
    // SAFETY: the program passes a string.
    print(unsafe { CStr::from_ptr(text) }.to_bytes());
}

pub(super) extern "C" fn puts(text: *const c_char) -> c_int {
    print_string(text);
    print("\n");
    1
}

pub(super) extern "C" fn putchar(character: c_int) -> c_int {
    print([character as u8]);
    character
}

/// `arguments` has eight bytes for each: an integer or a pointer, or a float as an `f64`.
fn format(template: *const c_char, arguments: *const u64, count: usize) -> Vec<u8> {
    // SAFETY: the program passes a string, and the translation the arguments.
    let (mut rest, arguments) =
        unsafe { (CStr::from_ptr(template).to_bytes(), std::slice::from_raw_parts(arguments, count)) };
    let mut arguments = arguments.iter().copied();
    let mut text = Vec::new();
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        text.extend(&rest[..start]);
        let Some(length) = rest[start + 1..].iter().position(|byte| b"diouxXcspfFeEgGaAn%".contains(byte)) else {
            return text;
        };
        let (conversion, after) = rest[start..].split_at(length + 2);
        rest = after;
        let mut spelled = Vec::new();
        for &byte in conversion {
            match byte {
                b'*' => spelled.extend((arguments.next().unwrap_or(0) as i32).to_string().bytes()),
                b'L' | b'$' => {}
                _ => spelled.push(byte),
            }
        }
        let spelled = CString::new(spelled).unwrap_or_default();
        match conversion[length + 1] {
            b'%' => text.push(b'%'),
            b'n' => _ = arguments.next(),
            kind if b"fFeEgGaA".contains(&kind) => {
                let number = f64::from_bits(arguments.next().unwrap_or(0));
                text.extend(formatted!(&spelled, number));
            }
            _ => {
                let word = arguments.next().unwrap_or(0);
                text.extend(formatted!(&spelled, word));
            }
        }
    }
    text.extend(rest);
    text
}

pub(crate) extern "C" fn printf(template: *const c_char, arguments: *const u64, count: usize) -> c_int {
    let text = format(template, arguments, count);
    print(&text);
    text.len() as c_int
}

pub(crate) extern "C" fn snprintf(
    target: *mut u8,
    room: usize,
    template: *const c_char,
    arguments: *const u64,
    count: usize,
) -> c_int {
    let text = format(template, arguments, count);
    if let Some(most) = room.checked_sub(1) {
        let length = text.len().min(most);
        // SAFETY: the program says that it has `room` bytes there.
        unsafe {
            target.copy_from_nonoverlapping(text.as_ptr(), length);
            target.add(length).write(0);
        }
    }
    text.len() as c_int
}
