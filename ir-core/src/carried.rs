//! Carried ops: unregistered ops that were written in a custom syntax that nothing here knows.
//!
//! Such an op keeps its text as a [`Template`] in place of properties, so that whatever copies or compares ops
//! copies or compares that too. The template has a hole for each thing that the graph holds.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::item::Summary;
use crate::large::{Content, Stubs};
use crate::{Attr, AttrKind, Diagnostic, Ir, Item, Op, OpName, Payload, Shared, Value, Verdict, Walk, counted, ensure};

/// What follows the name of a carried op.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Template {
    pub text: String,
    /// Each with its offset in `text`, in order.
    pub holes: Vec<(u32, Hole)>,
    pub names: Vec<DeclaredName>,
    /// One for each of the op's regions.
    pub regions: Vec<RegionHead>,
    /// How many results each name before the `=` stood for; empty if one name stood for all.
    pub result_groups: Vec<u32>,
    /// Whether the text ends in a `loc(...)`. The op's own must then follow, or that would be taken for it.
    pub ends_in_location: bool,
}

/// What is filled in at a place in a [`Template`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hole {
    Operand(u32),
    Successor(u32),
    Region(u32),
    /// One of [`Template::names`].
    Name(u32),
    /// The `loc(...)` of an argument of a region.
    ArgumentLocation {
        region: u32,
        index: u32,
    },
    /// The next `length` bytes of the text stand for `target`, and mean that only in their file.
    Mention {
        length: u32,
        target: Item,
    },
    /// A new line, at the op's own indentation.
    LineBreak,
}

/// A `%name` that the op's text declares, or might.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct DeclaredName {
    /// The first argument that has it: a region, and a place among the arguments of its first block.
    pub home: Option<(u32, u32)>,
    /// The name without its `%`, if no argument has it, or if it belongs to the signature of a symbol and so may
    /// be known elsewhere.
    pub spelling: Option<Box<str>>,
    /// The operand that had the same name. The text may just as well use that as declare a new value, and both
    /// readings stay right if the arguments are opaque to passes but printed under the operand's name.
    pub namesake: Option<u32>,
}

/// How the arguments of a region's first block were written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RegionHead {
    /// After a label of the block's own.
    Label,
    /// In the op's text, under these [`Template::names`].
    Declared(Vec<u32>),
}

/// A stretch of a [`Template`].
#[derive(Clone, Copy)]
pub enum Piece<'a> {
    Text(&'a str),
    /// A hole, with the text that it covers.
    Hole(Hole, &'a str),
}

impl Content for Template {
    fn stubs() -> &'static Stubs<Self> {
        static STUBS: Stubs<Template> = Stubs::new();
        &STUBS
    }

    /// The holes are left out: a handful is no reason for a stub, and many come with as much text.
    #[inline]
    fn size(&self) -> usize {
        self.text.len()
    }

    fn boxed(&self) -> Box<Self> {
        Box::new(self.clone())
    }

    fn summary(&self) -> Summary {
        let mut summary = self.own_summary();
        for (_, target) in self.mentions() {
            summary.include(target);
        }
        summary
    }
}

impl Template {
    /// The one property of an op that has this text.
    #[inline]
    pub fn to_attr(&self) -> Attr {
        Attr::new(AttrKind::Carried(Payload::of(self)))
    }

    /// Empties it, and keeps its room.
    pub fn clear(&mut self) {
        self.text.clear();
        self.holes.clear();
        self.names.clear();
        self.regions.clear();
        self.result_groups.clear();
        self.ends_in_location = false;
    }

    /// Adds a hole at the end of the text.
    #[inline]
    pub fn push(&mut self, hole: Hole) {
        self.holes.push((self.text.len() as u32, hole));
    }

    /// Adds `written`, which stands for `target`.
    pub fn push_mention(&mut self, written: &str, target: Item) {
        self.push(Hole::Mention { length: written.len() as u32, target });
        self.text.push_str(written);
    }

    #[inline]
    pub fn for_each_piece<'a>(&'a self, mut visit: impl FnMut(Piece<'a>)) {
        let mut done = 0;
        for &(offset, hole) in &self.holes {
            let start = offset as usize;
            if start > done {
                visit(Piece::Text(&self.text[done..start]));
            }
            done = if let Hole::Mention { length, .. } = hole { start + length as usize } else { start };
            visit(Piece::Hole(hole, &self.text[start..done]));
        }
        if done < self.text.len() {
            visit(Piece::Text(&self.text[done..]));
        }
    }

    /// What the text refers to in its file, each as it was written.
    pub fn mentions(&self) -> impl Iterator<Item = (&str, Item)> {
        self.holes.iter().filter_map(|&(offset, hole)| match hole {
            Hole::Mention { length, target } => Some((&self.text[offset as usize..][..length as usize], target)),
            _ => None,
        })
    }

    /// The argument that is the home of `name` in `op`.
    pub fn home_of(&self, ir: &Ir, op: Op, name: u32) -> Option<Value> {
        let (region, index) = self.names.get(name as usize)?.home?;
        op.regions(ir).get(region as usize)?.arguments(ir).get(index as usize).copied()
    }

    pub(crate) fn own_summary(&self) -> Summary {
        Summary::of_text(&self.text, self.mentions().next().is_some())
    }

    /// The text, with each hole shown by its number.
    pub(crate) fn outline(&self) -> String {
        let mut outline = String::new();
        self.for_each_piece(|piece| {
            // Writing to a `String` cannot fail.
            _ = match piece {
                Piece::Text(text) | Piece::Hole(Hole::Mention { .. }, text) => outline.write_str(text),
                Piece::Hole(Hole::Operand(index), _) => write!(outline, "%{index}"),
                Piece::Hole(Hole::Successor(index), _) => write!(outline, "^{index}"),
                Piece::Hole(Hole::Region(_), _) => outline.write_str("{...}"),
                Piece::Hole(Hole::Name(name), _) => write!(outline, "%arg{name}"),
                Piece::Hole(Hole::ArgumentLocation { .. }, _) => Ok(()),
                Piece::Hole(Hole::LineBreak, _) => outline.write_str("\n"),
            };
        });
        outline
    }

    /// Checks that `op` has exactly the parts that the text has places for.
    pub(crate) fn check(&self, ir: &Ir, op: Op) -> Verdict {
        let count = |has: usize, places: usize, noun: &str| {
            ensure!(has == places, "has {}, but its text has a place for {places}", counted(has, noun));
            Ok(())
        };
        let mut operands = self.names.iter().filter_map(|name| name.namesake).max().map_or(0, |last| last as usize + 1);
        let mut successors = 0;
        for &(_, hole) in &self.holes {
            match hole {
                Hole::Operand(index) => operands = operands.max(index as usize + 1),
                Hole::Successor(index) => successors = successors.max(index as usize + 1),
                _ => {}
            }
        }
        count(op.operands(ir).len(), operands, "operand")?;
        count(op.successors(ir).len(), successors, "successor")?;
        count(op.regions(ir).len(), self.regions.len(), "region")?;
        if !self.result_groups.is_empty() {
            count(op.results(ir).len(), self.result_groups.iter().map(|&size| size as usize).sum(), "result")?;
        }
        for (region, head) in op.regions(ir).iter().zip(&self.regions) {
            if let RegionHead::Declared(names) = head {
                count(region.arguments(ir).len(), names.len(), "region argument")?;
            }
        }
        ensure!(op.attributes(ir).is_empty(), "has attributes, for which its text has no place");
        Ok(())
    }
}

/// Carried ops.
impl Op {
    /// Whether it was read from a custom syntax that is not known. Such an op is unregistered. It can be cloned,
    /// moved and erased, and its operands and successors can be replaced, but it takes no further parts and no
    /// attributes. A value that it defines has the type [`Type::UNKNOWN`](crate::Type::UNKNOWN) unless a use states one.
    #[inline]
    pub fn is_carried(self, ir: &Ir) -> bool {
        self.template_payload(ir).is_some()
    }

    /// What follows the name of a [carried](Self::is_carried) op. `%0` stands for its first operand, `^0` for its
    /// first successor, `%arg0` for the first name that it declares, and `{...}` for each region.
    pub fn carried_text(self, ir: &Ir) -> Option<String> {
        self.template(ir).map(|template| template.outline())
    }

    /// Whether it has this name. A loaded op whose syntax is not known is carried under the same name, or
    /// under that without its dialect. An op of an open dialect may be unregistered under it.
    #[inline]
    pub(crate) fn is_called(self, ir: &Ir, name: OpName) -> bool {
        self.name(ir) == name || !self.def(ir).is_registered() && self.stands_for(ir, name.as_str())
    }

    #[inline(never)]
    fn stands_for(self, ir: &Ir, name: &str) -> bool {
        let own = self.name(ir).as_str();
        own == name || self.is_carried(ir) && name.split_once('.').is_some_and(|(_, bare)| bare == own)
    }

    #[inline]
    pub(crate) fn template(self, ir: &Ir) -> Option<Shared<'static, Template>> {
        self.template_payload(ir).map(Payload::read)
    }

    #[inline]
    fn template_payload(self, ir: &Ir) -> Option<Payload<'static, Template>> {
        if self.def(ir).is_registered() {
            return None;
        }
        match *self.property_at(ir, 0)?.kind() {
            AttrKind::Carried(template) => Some(template),
            _ => None,
        }
    }
}

impl Ir {
    /// Checks that every op has a generic form, as all but [carried](Op::is_carried) ones do.
    ///
    /// # Errors
    /// At the first carried op, with the dialects of all.
    pub fn check_generic_form(&self) -> Result<(), Diagnostic> {
        let mut first = None;
        let mut dialects = BTreeSet::new();
        self.root().walk(self, &mut |op| {
            if !self.may_have_carried_ops() {
                return Walk::Stop;
            }
            if op.is_carried(self) {
                first.get_or_insert(op);
                // A bare name belongs to the dialect of the op around it.
                dialects.extend(op.name(self).as_str().split_once('.').map(|(dialect, _)| format!("`{dialect}`")));
            }
            Walk::Enter
        });
        let Some(first) = first else { return Ok(()) };
        let dialects = Vec::from_iter(dialects).join(", ");
        let message = format!("has no generic form, as the custom syntax of ops of {dialects} is not known");
        let help = "pass `--load-dialect` the `.td` files that define them, or print the custom form";
        Err(first.error(self, message).with_help(help))
    }
}
