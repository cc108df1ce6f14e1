//! The typed options of passes.

/// The values that an option takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptionKind {
    /// `true` or `false`; the name alone means `true`.
    Bool,
    /// A signed integer.
    Integer,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// Words with commas between them.
    List,
    /// Anything.
    Text,
}

impl OptionKind {
    pub(super) fn accepts(self, value: &str) -> bool {
        match self {
            Self::Bool => matches!(value, "true" | "false" | "1" | "0"),
            Self::Integer => value.parse::<i64>().is_ok(),
            Self::Choice(choices) => choices.contains(&value),
            Self::List | Self::Text => true,
        }
    }

    pub(super) fn description(self) -> String {
        match self {
            Self::Bool => "`true` or `false`".into(),
            Self::Integer => "an integer".into(),
            Self::Choice(choices) => format!("one of `{}`", choices.join("`, `")),
            Self::List => "a list".into(),
            Self::Text => "text".into(),
        }
    }
}

/// The declaration of one option.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OptionInfo {
    /// Its name.
    pub name: &'static str,
    /// What it takes.
    pub kind: OptionKind,
    /// Its value when it is left out.
    pub default: &'static str,
    /// What it does, in a line.
    pub summary: &'static str,
}

impl OptionInfo {
    /// Declares an option.
    pub const fn new(name: &'static str, kind: OptionKind, default: &'static str, summary: &'static str) -> Self {
        Self { name, kind, default, summary }
    }
}

/// The values of a pass's options, checked against their kinds. Asking for an option that the pass
/// does not declare panics.
#[derive(Clone, Debug)]
pub struct PassOptions {
    pub(super) declared: &'static [OptionInfo],
    pub(super) given: Vec<(&'static str, String)>,
}

impl PassOptions {
    /// An option as it was written.
    pub fn text(&self, name: &str) -> &str {
        let declared = self.declared.iter().find(|option| option.name == name);
        let default = declared.unwrap_or_else(|| panic!("the pass declares no option `{name}`")).default;
        self.given.iter().rfind(|entry| entry.0 == name).map_or(default, |entry| &entry.1)
    }

    /// A [`OptionKind::Bool`] option.
    pub fn flag(&self, name: &str) -> bool {
        matches!(self.text(name), "true" | "1")
    }

    /// An [`OptionKind::Integer`] option.
    pub fn integer(&self, name: &str) -> i64 {
        self.text(name).parse().unwrap_or_else(|_| panic!("the option `{name}` is not an integer"))
    }

    /// A [`OptionKind::List`] option.
    pub fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        self.text(name).split(',').map(str::trim).filter(|item| !item.is_empty())
    }

    /// `{a=1 b=2}`, or nothing.
    pub(super) fn spelling(&self) -> String {
        let spell = |(name, value): &(&str, String)| match value.contains(char::is_whitespace) || value.is_empty() {
            true => format!("{name}={{{value}}}"),
            false => format!("{name}={value}"),
        };
        if self.given.is_empty() {
            String::new()
        } else {
            format!("{{{}}}", self.given.iter().map(spell).collect::<Vec<_>>().join(" "))
        }
    }
}
