//! Enums: named numbers, or named flags.

use std::hash::{Hash, Hasher};

/// A set of named numbers. Declare one as a `static`; two are equal only if they are the same one.
///
/// It may back plain integer properties ([`AttrSyntax::IntEnum`](crate::constraints::AttrSyntax)), or
/// have an attribute of its own once its dialect lists it.
#[derive(Debug)]
pub struct EnumDef {
    name: &'static str,
    cases: &'static [(&'static str, u64)],
    separator: Option<&'static str>,
    is_bracketed: bool,
    quotes_combinations: bool,
}

impl EnumDef {
    /// An enum whose attribute is written `#name<case>`; `name` starts with the dialect.
    pub const fn new(name: &'static str, cases: &'static [(&'static str, u64)]) -> Self {
        Self { name, cases, separator: None, is_bracketed: true, quotes_combinations: false }
    }

    /// Makes the cases flags, printed with `separator` between them. A case that stands for several
    /// flags is printed in their place if it is listed before them.
    pub const fn flags(self, separator: &'static str) -> Self {
        Self { separator: Some(separator), ..self }
    }

    /// Writes the attribute `#dialect<name case>` instead.
    pub const fn unbracketed(self) -> Self {
        Self { is_bracketed: false, ..self }
    }

    /// Writes a combination of flags as one string: `"a|b"`.
    pub const fn quoted(self) -> Self {
        Self { quotes_combinations: true, ..self }
    }

    /// Its name, such as `arith.overflow`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Each case's name and number.
    pub fn cases(&self) -> &'static [(&'static str, u64)] {
        self.cases
    }

    /// The number of the case called `name`.
    pub fn value_of(&self, name: &str) -> Option<u64> {
        self.cases.iter().find(|case| case.0 == name).map(|case| case.1)
    }

    /// The name of the case numbered `value`.
    pub fn name_of(&self, value: u64) -> Option<&'static str> {
        self.cases.iter().find(|case| case.1 == value).map(|case| case.0)
    }

    /// Whether `value` is a case, or a combination of flags.
    pub fn is_valid(&self, value: u64) -> bool {
        match self.separator {
            Some(_) => self.cases.iter().fold(value, |rest, case| rest & !case.1) == 0,
            None => self.name_of(value).is_some(),
        }
    }

    /// The token between flags.
    pub(crate) fn separator_token(&self) -> Option<&'static str> {
        self.separator.map(str::trim)
    }

    pub(crate) fn is_bracketed(&self) -> bool {
        self.is_bracketed
    }

    /// Writes the name of a case, or of each flag. A name that is no bare word is quoted.
    pub fn write(&self, out: &mut String, value: u64) {
        let write_name = |out: &mut String, name: &str| crate::text::write_name(out, name.as_bytes());
        match (self.separator, value) {
            (Some(separator), 1..) if self.quotes_combinations && !value.is_power_of_two() => {
                let mut text = String::new();
                self.write_flags(&mut text, value, separator, String::push_str);
                crate::text::write_string(out, text.as_bytes());
            }
            (Some(separator), 1..) => self.write_flags(out, value, separator, write_name),
            _ => write_name(out, self.name_of(value).unwrap_or_default()),
        }
    }

    fn write_flags(&self, out: &mut String, value: u64, separator: &str, write_name: impl Fn(&mut String, &str)) {
        let mut rest = value;
        for &(name, bits) in self.cases {
            if bits != 0 && rest & bits == bits {
                out.push_str(if rest == value { "" } else { separator });
                write_name(out, name);
                rest &= !bits;
            }
        }
    }

    pub(crate) fn write_attr(&self, out: &mut String, value: u64, stripped: bool) {
        if !stripped {
            out.push('#');
            if self.is_bracketed { out.push_str(self.name) } else { out.push_str(&self.name.replacen('.', "<", 1)) }
        }
        out.push(if self.is_bracketed { '<' } else { ' ' });
        self.write(out, value);
        if self.is_bracketed || !stripped {
            out.push('>');
        }
    }
}

impl PartialEq for EnumDef {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for EnumDef {}

impl Hash for EnumDef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}
