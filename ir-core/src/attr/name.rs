//! Interned names.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

use crate::{Attr, AttrKind};

/// An interned string: a dictionary key, a symbol's name or a file name. It sorts by its bytes, and
/// lives until the process ends, however long it is.
///
/// ```
/// use ir_core::Name;
///
/// assert_eq!(Name::new("main"), Name::new(b"main"));
/// assert!(Name::new("a") < Name::new("b"));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(Attr);

// A string never changes, and has none of the hooks that other attributes may point to.
impl std::panic::UnwindSafe for Name {}
impl std::panic::RefUnwindSafe for Name {}

impl Name {
    /// The name with these bytes, which need not be UTF-8.
    pub fn new(text: impl AsRef<[u8]>) -> Name {
        Name::pin(Attr::string(text))
    }

    fn pin(string: Attr) -> Name {
        let name = Name(string);
        name.as_bytes();
        name
    }

    /// The name that a string attribute holds.
    pub fn from_attr(attr: Attr) -> Option<Name> {
        match attr.kind() {
            AttrKind::String { ty: None, .. } => Some(Name::pin(attr)),
            AttrKind::String { bytes, .. } => Some(Name::new(bytes.read())),
            _ => None,
        }
    }

    /// The exact bytes.
    #[inline]
    pub fn as_bytes(self) -> &'static [u8] {
        match self.0.kind() {
            AttrKind::String { bytes, .. } => bytes.pinned(),
            _ => &[],
        }
    }

    /// The text, with U+FFFD for bytes that are not UTF-8.
    pub fn text(self) -> Cow<'static, str> {
        String::from_utf8_lossy(self.as_bytes())
    }
}

impl From<Name> for Attr {
    fn from(name: Name) -> Attr {
        name.0
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Name {
        Name::new(text)
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, text: &&str) -> bool {
        self.as_bytes() == text.as_bytes()
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_bytes().cmp(other.as_bytes())
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text().fmt(formatter)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text().fmt(formatter)
    }
}
