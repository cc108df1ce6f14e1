//! Spelling types, attributes and locations. This lives here because messages quote them; what
//! depends on a whole file, such as aliases, comes in through [`FileContext`].

mod attr;
mod elements;
mod strings;
mod types;

use std::fmt;

pub use attr::TypeSuffix;
pub use elements::write_hex;
pub(crate) use strings::leading_literal;
pub use strings::{is_bare_identifier, unescape, write_name, write_string};

use crate::item::{Holds, Summary};
use crate::{Attr, Dense, Item, Location, Name, Opaque, ParametricDef, Type};

/// How large constants are shown.
#[derive(Clone, Copy, Debug)]
pub struct ElementLimits {
    /// Dense data with more elements is written in hex.
    pub hex_above: Option<u64>,
    /// Dense data with more elements is left out.
    pub elide_above: Option<u64>,
    /// Whether hex has eight elements of one bit in a byte, rather than one.
    pub packs_bits: bool,
}

impl ElementLimits {
    /// Whether `dense` is written as its stored bytes, in hex.
    pub fn shows_bytes(self, dense: Dense<'_>) -> bool {
        let count = dense.stored_len() as u64;
        let exceeds = |limit: Option<u64>| count > 1 && limit.is_some_and(|limit| count > limit);
        exceeds(self.hex_above) && !exceeds(self.elide_above) && dense.ty().element_or_self().width() != Some(1)
    }
}

impl Default for ElementLimits {
    fn default() -> Self {
        Self { hex_above: Some(100), elide_above: None, packs_bits: true }
    }
}

/// Which types and attributes may have an alias in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AliasReach {
    /// Those to which MLIR gives one.
    #[default]
    Usual,
    /// Also those that are kept as text.
    Opaque,
    /// Any.
    All,
}

impl AliasReach {
    /// Whether the text of an item with this summary depends on the rest of the file.
    #[inline]
    pub fn covers(self, summary: Summary) -> bool {
        match self {
            Self::Usual => summary.notable,
            Self::Opaque => summary.notable || summary.holds.contains(Holds::OPAQUE),
            Self::All => true,
        }
    }
}

/// What a printer knows about the file that it writes.
pub trait FileContext {
    /// What may have an alias.
    fn reach(&self) -> AliasReach {
        AliasReach::Usual
    }
    /// Whether locations are written for people.
    fn has_pretty_locations(&self) -> bool {
        false
    }
    /// The alias of `item`, with its `#` or `!`.
    fn alias(&self, item: Item) -> Option<&str>;
    /// What to write where an opaque body names `target` by the alias `written`; `None` spells it out.
    fn mention<'a>(&'a self, written: &'a str, target: Item) -> Option<&'a str>;
    /// The number of a `distinct` attribute.
    fn distinct_number(&mut self, attr: Attr) -> usize;
    /// Learns that the text refers to a resource.
    fn use_resource(&mut self, key: Name);
}

/// The context of a type or attribute that is shown alone.
#[derive(Default)]
struct Standalone {
    distinct: Vec<Attr>,
}

impl FileContext for Standalone {
    fn alias(&self, _: Item) -> Option<&str> {
        None
    }

    fn mention<'a>(&'a self, written: &'a str, _: Item) -> Option<&'a str> {
        Some(written)
    }

    fn distinct_number(&mut self, attr: Attr) -> usize {
        self.distinct.iter().position(|&known| known == attr).unwrap_or_else(|| {
            self.distinct.push(attr);
            self.distinct.len() - 1
        })
    }

    fn use_resource(&mut self, _: Name) {}
}

/// Writes types and attributes as text. Dialects get one to print their own.
pub struct Writer<'a> {
    out: &'a mut String,
    file: &'a mut dyn FileContext,
    limits: ElementLimits,
    reach: AliasReach,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(out: &'a mut String, file: &'a mut dyn FileContext, limits: ElementLimits) -> Self {
        Self { reach: file.reach(), out, file, limits }
    }

    /// Runs `write` with a writer that uses no aliases.
    #[inline]
    pub(crate) fn standalone(out: &mut String, limits: ElementLimits, write: impl FnOnce(&mut Writer<'_>)) {
        write(&mut Writer { out, file: &mut Standalone::default(), limits, reach: AliasReach::Usual });
    }

    /// Writes text as it is.
    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    /// Writes a decimal integer.
    pub fn int(&mut self, value: i64) -> &mut Self {
        self.text(itoa::Buffer::new().format(value))
    }

    /// Writes each item, with `, ` between them.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            write(self.text(if index > 0 { ", " } else { "" }), item);
        }
        self
    }

    /// Writes the alias of `item`, if it has one.
    fn alias(&mut self, item: Item) -> bool {
        self.reach.covers(item.summary()) && self.file.alias(item).map(|alias| self.out.push_str(alias)).is_some()
    }

    pub(crate) fn out(&mut self) -> &mut String {
        self.out
    }

    /// `dialect.mnemonic<...>` where the parameters have that shape, and `dialect<mnemonic ...>` otherwise.
    fn parametric(&mut self, def: &ParametricDef, parameters: &[Attr]) {
        let start = self.out.len();
        let end = self.text(def.name()).out.len();
        def.print(self, parameters);
        let rest = &self.out[end..];
        if !(rest.is_empty() || rest.starts_with('<') && rest.ends_with('>'))
            && let Some(dot) = def.name().find('.')
        {
            self.out.replace_range(start + dot..=start + dot, "<");
            self.text(">");
        }
    }

    /// Writes a dialect's type or attribute without its name, unless nothing would be left.
    pub(crate) fn unnamed(&mut self, item: Item) -> &mut Self {
        let start = self.out.len();
        match (item.as_parametric(), item.as_opaque()) {
            // An attribute gets here only after its alias was looked for, or in order to define that.
            (Some((def, _)), _) if matches!(item, Item::Type(_)) && def.alias_stem().is_some() && self.alias(item) => {}
            (Some((def, parameters)), _) if def.own_type().is_none() => def.print(self, parameters),
            (_, Some(opaque)) if opaque.is_pretty() => self.opaque_body(opaque, opaque.mnemonic().len()),
            _ => {}
        }
        match item {
            _ if self.out.len() > start => self,
            Item::Type(ty) => self.ty(ty),
            Item::Attr(attr) => self.attr(attr),
        }
    }

    /// `dialect.body` where that reads back, and `dialect<body>` otherwise.
    fn opaque(&mut self, opaque: Opaque<'_>) {
        let (open, close) = if opaque.is_pretty() { (".", "") } else { ("<", ">") };
        self.text(&opaque.dialect().text()).text(open).opaque_body(opaque, 0);
        self.text(close);
    }

    /// Writes the body from the byte `written` on.
    fn opaque_body(&mut self, opaque: Opaque<'_>, mut written: usize) {
        let body = opaque.body();
        for mention in opaque.mentions().iter().filter(move |mention| mention.range().start >= written) {
            let range = mention.range();
            self.text(&body[written..range.start]);
            written = range.end;
            self.mention(&body[range], mention.target());
        }
        self.text(&body[written..]);
    }

    /// Writes what stands for `target` where text of an unknown syntax has `written`.
    pub(crate) fn mention(&mut self, written: &str, target: Item) {
        let alias = written.starts_with(['#', '!']).then(|| self.file.mention(written, target)).flatten();
        match (alias, target) {
            (Some(alias), _) => self.out.push_str(alias),
            (None, Item::Type(ty)) => self.type_structure(ty),
            (None, Item::Attr(attr)) => self.attr_structure(attr, TypeSuffix::Always),
        }
    }
}

impl Opaque<'_> {
    /// Whether it reads back from `dialect.body`.
    fn is_pretty(&self) -> bool {
        let rest = &self.body()[self.mnemonic().len()..];
        self.body().starts_with(|c: char| c.is_ascii_alphabetic())
            && (rest.is_empty() || rest.starts_with('<') && rest.ends_with('>') && strings::is_one_group(rest))
    }
}

macro_rules! display_with_writer {
    ($($subject:ty => |$writer:ident, $value:ident| $write:expr;)*) => {$(
        impl fmt::Display for $subject {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                let (mut text, $value) = (String::new(), *self);
                Writer::standalone(&mut text, ElementLimits::default(), |$writer| _ = $write);
                formatter.pad(&text)
            }
        }
        impl fmt::Debug for $subject {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, formatter)
            }
        }
    )*};
}

display_with_writer! {
    Type => |writer, ty| writer.ty(ty);
    Attr => |writer, attr| writer.attr(attr);
    Location => |writer, location| writer.attr(location.into());
}
