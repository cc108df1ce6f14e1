//! What is known of a whole type or attribute without walking it.

use super::opaque::alias_names;
use crate::Item;

/// Facts about a tree of types and attributes, computed once so that nothing has to walk it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Summary {
    /// What printing costs: the number of nodes, with shared ones counted each time. What an opaque body
    /// mentions does not count, as it is always printed under an alias.
    pub size: u32,
    /// The length of the longest path to a leaf.
    pub depth: u16,
    /// Whether its text depends on the rest of the file: on aliases, distinct numbers or resources.
    pub notable: bool,
    /// What is somewhere in it.
    pub holds: Holds,
}

bitflags::bitflags! {
    /// What a tree has somewhere in it.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Holds: u8 {
        /// Text of an unknown syntax.
        const OPAQUE = 1;
        /// A reference to a symbol, or text that might be one.
        const SYMBOL = 2;
        /// Data that is freed with the programs that hold it.
        const LARGE = 4;
    }
}

impl Summary {
    /// Below this size, a tree costs too little to matter. A larger one must come from as large a file.
    pub const ALWAYS_FINE: usize = 1 << 24;
    pub(crate) const LEAF: Summary = Summary { size: 1, depth: 0, notable: false, holds: Holds::empty() };
    pub(crate) const NOTABLE: Summary = Summary { notable: true, ..Summary::LEAF };
    pub(crate) const SYMBOL: Summary = Summary { holds: Holds::SYMBOL, ..Summary::LEAF };

    /// Of text in an unknown syntax. The name of an alias counts even if it is undefined, as it must stay so.
    pub(crate) fn of_text(text: &str, has_mentions: bool) -> Summary {
        let holds = if text.contains('@') { Holds::OPAQUE | Holds::SYMBOL } else { Holds::OPAQUE };
        Summary { notable: has_mentions || alias_names(text).next().is_some(), holds, ..Summary::LEAF }
    }

    pub(crate) fn aliased(self) -> Summary {
        Summary { size: 1, ..self }
    }

    pub(crate) fn include(&mut self, child: Item) {
        self.include_summary(child.summary());
    }

    pub(crate) fn include_summary(&mut self, child: Summary) {
        self.size = self.size.saturating_add(child.size);
        self.depth = self.depth.max(child.depth.saturating_add(1));
        self.notable |= child.notable;
        self.holds |= child.holds;
    }
}
