//! Printing ops into a chunk.

mod backend;
mod blocks;
mod comments;

use ir_core::internal::methods::*;
use ir_core::internal::{AliasReach, Part, PrinterBackend, TypeSuffix, write_name, write_string};
use ir_core::{Attr, Ir, Item, MAX_NESTING, Name, Op, OpDef, OpPrinter, RegionStyle, Traits, Type, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::chunk::{Chunk, Hole, Job, Visit};
use crate::kept::Kept;
use crate::lines::{Lines, Trace};
use crate::names::{Names, write_number};
use crate::{PrintOptions, format};

const INDENT: usize = 2;

/// What is printed, and how.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub ir: &'a Ir,
    pub options: &'a PrintOptions,
    pub kept: &'a Kept<'a>,
    pub reach: AliasReach,
}

pub(crate) struct Printer<'a> {
    pub ir: &'a Ir,
    pub options: &'a PrintOptions,
    kept: &'a Kept<'a>,
    pub reach: AliasReach,
    /// If comments are kept, the ops that have been printed. A short form leaves others out.
    printed: FxHashSet<Op>,
    pub names: &'a Names,
    /// When printing a function: the names outside it.
    outer_names: Option<&'a Names>,
    pub chunk: Chunk,
    /// `None` while they are in use.
    pub lines: Option<Box<Lines>>,
    /// Only while an op is spelled for `lines`.
    pub trace: Option<Trace>,
    jobs: Vec<Job>,
    indent: usize,
    pub default_dialect: &'static str,
    /// The op that is being printed.
    current: Option<Op>,
    /// Whether what is printed counts as visited; the generic form visits in an order of its own.
    is_visiting: bool,
}

impl<'a> Printer<'a> {
    pub fn new(
        Setting { ir, options, kept, reach }: Setting<'a>,
        names: &'a Names,
        outer_names: Option<&'a Names>,
        chunk: Chunk,
        lines: Option<Box<Lines>>,
    ) -> Self {
        Self {
            ir,
            options,
            kept,
            reach,
            printed: FxHashSet::default(),
            names,
            outer_names,
            chunk,
            lines: Some(lines.unwrap_or_default()),
            trace: None,
            jobs: Vec::new(),
            indent: 0,
            default_dialect: "builtin",
            current: None,
            is_visiting: true,
        }
    }

    pub fn finish(self) -> (Chunk, Vec<Job>) {
        (self.chunk, self.jobs)
    }

    pub fn job(&mut self, job: &Job) {
        (self.indent, self.default_dialect) = (job.indent, job.default_dialect);
        self.op(job.op);
    }

    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.chunk.text.push_str(text);
        self
    }

    /// Each item, with `, ` between them.
    #[inline]
    pub fn list<T: Copy>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, T)) -> &mut Self {
        for (index, &item) in items.iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            write(self, item);
        }
        self
    }

    #[inline]
    pub fn types_of(&mut self, values: &[Value]) -> &mut Self {
        self.list(values, |this, value| this.ty(value.ty(this.ir)))
    }

    /// `(inputs) -> results`
    #[inline]
    pub fn signature(&mut self, inputs: &[Value], results: &[Value]) {
        self.text("(").types_of(inputs);
        match *results {
            [only] if only.ty(self.ir).as_function().is_none() => self.text(") -> ").types_of(results),
            _ => self.text(") -> (").types_of(results).text(")"),
        };
    }

    /// `name = value, ...`
    pub fn entries(&mut self, entries: &[(Name, Attr)]) -> &mut Self {
        self.list(entries, |this, (name, value)| {
            write_name(&mut this.chunk.text, name.as_bytes());
            if value != Attr::UNIT {
                this.text(" = ").attr(value, TypeSuffix::Always);
            }
        })
    }

    pub fn hole(&mut self, hole: Hole) {
        self.chunk.holes.push((self.chunk.text.len(), hole));
    }

    #[inline]
    pub fn visit(&mut self, item: impl Into<Item>) {
        let item = item.into();
        if self.is_visiting && self.reach.covers(item.summary()) {
            self.chunk.visits.push(Visit::Item(item));
        }
    }

    #[inline]
    pub fn pad(&mut self) {
        const SPACES: &str = "                ";
        // A copy of a fixed length takes no call.
        let end = self.chunk.text.len() + self.indent;
        while self.chunk.text.len() < end {
            self.text(SPACES);
        }
        self.chunk.text.truncate(end);
    }

    #[inline]
    fn names_for(&self, value: Value) -> &'a Names {
        if self.names.knows(value) { self.names } else { self.outer_names.unwrap_or(self.names) }
    }

    #[inline]
    pub fn op(&mut self, op: Op) {
        if self.kept.has_any_comment { self.op_with_comments(op) } else { self.bare_op(op) }
    }

    fn bare_op(&mut self, op: Op) {
        let ir = self.ir;
        let has_location = self.options.locations
            || ir.may_have_carried_ops() && op.template(ir).is_some_and(|template| template.ends_in_location);
        if has_location {
            self.chunk.visits.push(Visit::Trailing(op.location(ir)));
        }
        match *op.results(ir) {
            [] => {}
            [only] if self.names.write_if_plain(&mut self.chunk.text, only) => _ = self.text(" = "),
            _ => self.results(op.results(ir)),
        }
        self.op_without_results(op);
        if has_location {
            self.text(" ").hole(Hole::OpLocation(op.location(ir)));
        }
        if self.options.value_users {
            self.result_users(op);
        }
    }

    /// Writes any value, also one in a group, from outside the function, or with the name of another.
    #[inline(never)]
    fn any_value(&mut self, mut value: Value) {
        // Each step leads outwards, unless the IR is broken.
        for _ in 0..=2 * MAX_NESTING {
            match self.names_for(value).write_use(&mut self.chunk.text, self.ir, value) {
                Some(namesake) => value = namesake,
                None => break,
            }
        }
    }

    /// `%a, %b:2 = `
    fn results(&mut self, mut results: &[Value]) {
        while let [first, rest @ ..] = results {
            let names = self.names_for(*first);
            names.write_stem(&mut self.chunk.text, *first);
            let members = rest.iter().take_while(|&&result| names.is_member(result)).count();
            if members > 0 {
                write_number(&mut self.text(":").chunk.text, members as u32 + 1);
            }
            results = &rest[members..];
            if results.is_empty() {
                self.text(" = ")
            } else {
                self.text(", ")
            };
        }
    }

    /// Writes an op from its name on, by its syntax.
    pub fn spell(&mut self, op: Op) {
        let ir = self.ir;
        let name = op.name(self.ir);
        let def = name.def();
        let outer = self.current.replace(op);
        if !def.is_registered()
            && let Some((template, holder)) = op.template(ir).zip(op.property_at(ir, 0))
        {
            self.carried(op, holder, &template);
        } else if self.options.generic || !has_custom_form(ir, op, def) {
            self.generic(op);
        } else {
            let short = name.as_str().strip_prefix(self.default_dialect).and_then(|rest| rest.strip_prefix('.'));
            self.text(short.filter(|short| !short.contains('.')).unwrap_or(name.as_str()));
            match (def.format(), &def.hooks().print) {
                (Some(compiled), _) => format::write(self, op, def, compiled),
                (None, Some(hook)) => hook(&mut OpPrinter::new(self, ir), ir, op),
                (None, None) => {}
            }
        }
        self.current = outer;
    }

    fn generic(&mut self, op: Op) {
        let ir = self.ir;
        let name = op.name(self.ir);
        let is_registered = name.def().is_registered();
        if is_registered {
            self.text("\"").text(name.as_str()).text("\"");
        } else {
            write_string(&mut self.chunk.text, name.as_bytes());
        }
        self.text("(").list(op.operands(ir), Self::value).text(")");
        if !op.successors(ir).is_empty() {
            self.text("[").list(op.successors(ir), Self::successor).text("]");
        }
        let mut entries: SmallVec<[(Name, Attr); 4]> = op.properties(ir).collect();
        self.is_visiting = false;
        if !entries.is_empty() {
            self.text(" <{").entries(&entries).text("}>");
        } else if let Some(properties) = op.property_at(ir, 0).filter(|_| !is_registered) {
            self.text(" <").attr(properties, TypeSuffix::Always);
            self.text(">").chunk.visits.push(Visit::MentionsOnly(properties));
        }
        self.is_visiting = true;
        if !op.regions(ir).is_empty() {
            let style = RegionStyle::GENERIC;
            self.text(" (").list(op.regions(ir), |this, region| this.region(region, style)).text(")");
        }
        if let attributes @ [_, ..] = op.attributes(ir) {
            self.is_visiting = false;
            self.text(" {").entries(attributes).text("}").is_visiting = true;
            entries.extend_from_slice(attributes);
            entries.sort_by_key(|entry| entry.0);
        }
        self.text(" : ").signature(op.operands(ir), op.results(ir));
        for entry in &entries {
            self.visit(entry.1);
        }
    }

    /// Whether `attr` is large dense data, whose digits can wait for the output.
    #[inline]
    pub fn streams(&self, attr: Attr) -> bool {
        const FEWEST_ELEMENTS: usize = 1024;
        let limits = self.options.elements;
        attr.as_dense().is_some_and(|dense| dense.stored_len() >= FEWEST_ELEMENTS && limits.shows_bytes(dense))
    }
}

/// Whether `op` has a custom syntax that can express it.
#[inline]
fn has_custom_form(ir: &Ir, op: Op, def: &OpDef) -> bool {
    if def.hooks().fits_syntax.as_ref().is_some_and(|fits| !fits(ir, op)) {
        return false;
    }
    let Some(format) = def.format() else { return def.hooks().print.is_some() };
    let has_assumed_type = |&(part, ty): &(Part, Type)| match part {
        Part::Operand(group) => op.operand_group(ir, group).iter().all(|value| value.ty(ir) == ty),
        Part::Result(group) => op.result_group(ir, group).iter().all(|value| value.ty(ir) == ty),
        Part::Property(_) => true,
    };
    // The format spells one type, but the operands need only have compatible shapes.
    (!def.has(Traits::SAME_TYPE) || op.operands(ir).windows(2).all(|pair| pair[0].ty(ir) == pair[1].ty(ir)))
        && format.fits(ir, op)
        && format.assumed_types.iter().all(has_assumed_type)
}
