//! The names of values and blocks.

mod carried;
mod namer;
mod survey;

use ir_core::internal::SideTable;
use ir_core::{Block, Ir, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
pub(crate) use survey::{Survey, survey};

#[derive(Clone, Copy, Default)]
enum Stem {
    #[default]
    Unnamed,
    /// `%7`
    Number(u32),
    /// `%arg7`
    Argument(u32),
    /// A place in `Names::words`.
    Word(u32),
    /// The result is the first of a group, whose name is at this place in `Names::groups`.
    Leader(u32),
    /// The result is in the group that starts this many results earlier.
    Member(u32),
    /// The argument of a carried op's region is written as this other value is.
    Same(Value),
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Counters {
    pub values: u32,
    pub arguments: u32,
    conflicts: u32,
}

/// What the naming of a function's body starts from.
#[derive(Clone, Copy)]
struct Start {
    counters: Counters,
    /// A place in `Names::taken_sets`.
    taken: u32,
}

#[derive(Default)]
pub(crate) struct Names {
    stems: SideTable<Value, Stem>,
    words: Vec<SmolStr>,
    groups: Vec<Stem>,
    /// Room for the words that the next function takes.
    empty_set: FxHashSet<SmolStr>,
    blocks: SideTable<Block, u32>,
    /// The labels in regions where the author's are kept.
    labels: FxHashMap<Block, SmolStr>,
    /// The numbers of the ops without results, where the users of values are shown.
    pub op_numbers: FxHashMap<Op, u32>,
    /// The functions whose bodies were left for later.
    deferred: SideTable<Op, Option<Start>>,
    /// The words that are taken around those functions.
    taken_sets: Vec<FxHashSet<SmolStr>>,
}

impl Names {
    /// Whether the body of `op` was left for later.
    #[inline]
    pub fn is_deferred(&self, op: Op) -> bool {
        self.deferred.get(op).is_some()
    }

    pub fn has_deferred(&self) -> bool {
        !self.taken_sets.is_empty()
    }

    #[inline]
    pub fn knows(&self, value: Value) -> bool {
        !matches!(self.stems.get(value), Stem::Unnamed)
    }

    /// Whether a result shares the name of the one before it.
    #[inline]
    pub fn is_member(&self, value: Value) -> bool {
        matches!(self.stems.get(value), Stem::Member(_))
    }

    /// Writes `%name` if `value` has a name here that is its own alone, and tells whether it has.
    #[inline]
    pub fn write_if_plain(&self, out: &mut String, value: Value) -> bool {
        self.write_plain(out, self.stems.get(value))
    }

    #[inline]
    fn write_plain(&self, out: &mut String, stem: Stem) -> bool {
        match stem {
            Stem::Number(number) => {
                out.push('%');
                write_number(out, number);
            }
            Stem::Argument(number) => {
                out.push_str("%arg");
                write_number(out, number);
            }
            Stem::Word(index) => {
                out.push('%');
                out.push_str(&self.words[index as usize]);
            }
            Stem::Unnamed | Stem::Leader(_) | Stem::Member(_) | Stem::Same(_) => return false,
        }
        true
    }

    /// Writes `%name`, without any `#n`.
    pub fn write_stem(&self, out: &mut String, value: Value) {
        let stem = match self.stems.get(value) {
            Stem::Leader(group) => self.groups[group as usize],
            own => own,
        };
        if !self.write_plain(out, stem) {
            out.push_str("%<outer>");
        }
    }

    /// Writes `%name` or `%name#n`, or else gives the value whose name it has.
    #[inline]
    pub fn write_use(&self, out: &mut String, ir: &Ir, value: Value) -> Option<Value> {
        let results = match value.op(ir) {
            Some(op) => op.results(ir),
            None if let Stem::Same(namesake) = self.stems.get(value) => return Some(namesake),
            None => &[],
        };
        if results.len() <= 1 {
            self.write_stem(out, value);
            return None;
        }
        let index = value.index(ir);
        let member = if let Stem::Member(member) = self.stems.get(value) { member } else { 0 };
        self.write_stem(out, results[index - member as usize]);
        if member > 0 || results.get(index + 1).is_some_and(|&next| self.is_member(next)) {
            out.push('#');
            write_number(out, member);
        }
        None
    }

    pub fn write_block(&self, out: &mut String, block: Block) {
        out.push('^');
        match self.labels.get(&block) {
            Some(label) => out.push_str(label),
            None => {
                out.push_str("bb");
                write_number(out, self.block_number(block));
            }
        }
    }

    pub fn block_number(&self, block: Block) -> u32 {
        self.blocks.get(block)
    }
}

#[inline]
pub(crate) fn write_number(out: &mut String, number: u32) {
    /// `000001002` and so on to `999`.
    static TRIPLES: &str = {
        const DIGITS: [u8; 3000] = {
            let mut digits = [0; 3000];
            let mut at = 0;
            while at < digits.len() {
                digits[at] = b'0' + (at / 3 / [100, 10, 1][at % 3] % 10) as u8;
                at += 1;
            }
            digits
        };
        match str::from_utf8(&DIGITS) {
            Ok(text) => text,
            Err(_) => unreachable!(),
        }
    };
    // A copy of a fixed length takes no call, so it is cut afterwards.
    let write_triple = |out: &mut String, triple: u32, zeros_left_out: usize| {
        let start = 3 * triple as usize + zeros_left_out;
        out.push_str(&TRIPLES[start..start + 3]);
        out.truncate(out.len() - zeros_left_out);
    };
    let zeros = |triple: u32| usize::from(triple < 10) + usize::from(triple < 100);
    match number / 1000 {
        0 => write_triple(out, number, zeros(number)),
        thousands @ 1..1000 => {
            write_triple(out, thousands, zeros(thousands));
            write_triple(out, number % 1000, 0);
        }
        _ => out.push_str(itoa::Buffer::new().format(number)),
    }
}
