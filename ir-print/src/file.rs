//! Putting a file together: aliases, ops, trailing aliases, resources.

use ir_core::internal::methods::*;
use std::io;

use ir_core::internal::{self, AliasReach, FileContext, SideTable, TypeSuffix, map_runs_in_parallel};
use ir_core::{AttrKind, Ir, Item, Op, Writer};
use rustc_hash::FxHashMap;

use crate::aliases::{AliasFinder, Definition};
use crate::chunk::{Chunk, Functions, Hole, Job, Mark, Run, Section, Visit};
use crate::kept::Kept;
use crate::lines::Lines;
use crate::names::{self, Counters, Names};
use crate::printer::{Printer, Setting};
use crate::{PrintOptions, resources};

pub(crate) type Sink<'a> = &'a mut (dyn FnMut(&str) -> io::Result<()> + Send);

pub(crate) fn write(ir: &Ir, root: Op, options: &PrintOptions, sink: Sink<'_>) -> io::Result<()> {
    let options =
        &options.with_generic_form(options.generic || !options.assume_verified && ir.verify_op(root).is_err());
    let kept_aliases = &ir.annotations().aliases;
    let reach = match options.local_scope {
        false if !kept_aliases.is_empty() => AliasReach::All,
        // The carried ops use the author's aliases for unknown types and attributes, so the others do too.
        false if ir.may_have_carried_ops() => AliasReach::Opaque,
        _ => AliasReach::Usual,
    };
    let (outside, functions) = print_chunks(ir, root, options, reach);
    let visits = outside.visits.iter().flat_map(|visit| match visit {
        Visit::Function(number) => functions.get(*number).visits(),
        _ => std::slice::from_ref(visit),
    });
    let keeps_mentions = !options.drop_unknown_aliases || ir.may_have_carried_ops() || reach == AliasReach::All;
    let mut finder = AliasFinder::new(options.local_scope, reach, keeps_mentions);
    if reach == AliasReach::All {
        finder.keep_names(kept_aliases.iter().map(|(&item, name)| (item, name.as_str())));
    }
    let (mut aliases, definitions) = finder.find(visits.copied());
    aliases.has_pretty_locations = options.locations && options.pretty_locations;
    for comment in ir.annotations().lone_comments.iter().filter(|_| root == ir.root()) {
        sink(comment)?;
        sink("\n")?;
    }
    let mut output = Output::new(options, &mut aliases, &functions, sink);
    definitions.iter().filter(|alias| !alias.is_trailing).try_for_each(|alias| output.definition(alias))?;
    output.section(outside.whole())?;
    if options.local_scope {
        return Ok(());
    }
    (output.sink)("\n")?;
    definitions.iter().filter(|alias| alias.is_trailing).try_for_each(|alias| output.definition(alias))?;
    resources::write(ir.resources(), &aliases.resources, options, sink)
}

/// Only the ops, with the aliases that `file` gives.
pub(crate) fn write_ops(ir: &Ir, options: &PrintOptions, file: &mut dyn FileContext, sink: Sink<'_>) -> io::Result<()> {
    let options = &options.with_generic_form(options.generic || ir.verify().is_err());
    let (outside, functions) = print_chunks(ir, ir.root(), options, file.reach());
    Output::new(options, file, &functions, sink).section(outside.whole())
}

/// Writes hex digits without holding them all.
pub(crate) fn stream_hex(bytes: &[u8], sink: Sink<'_>) -> io::Result<()> {
    /// This much stays in the processor's cache.
    const PIECE: usize = 128 << 10;
    let mut digits = String::new();
    for piece in bytes.chunks(PIECE) {
        digits.clear();
        internal::write_hex(&mut digits, piece);
        sink(&digits)?;
    }
    Ok(())
}

/// The text outside functions, and that of each function.
fn print_chunks(ir: &Ir, root: Op, options: &PrintOptions, reach: AliasReach) -> (Chunk, Functions) {
    let threads = ir.threads_worth_using();
    // With these options, the names in one function depend on all the others.
    let functions = if options.unique_numbers || options.value_users { Vec::new() } else { root.work_units(ir) };
    let kept = Kept::new(ir, root);
    let setting = Setting { ir, options, kept: &kept, reach };
    let outer = Names::outside(setting, root, &sizes(setting, &functions, threads));
    let mut printer = Printer::new(setting, &outer, None, Chunk::default(), None);
    printer.op(root);
    let (outside, jobs) = printer.finish();
    let runs = map_runs_in_parallel(threads, &jobs, || None, |lines, run| print_run(setting, &outer, run, lines));
    (outside, Functions(runs))
}

/// How many numbers each of `functions` takes from those after it.
fn sizes(setting: Setting<'_>, functions: &[Op], threads: usize) -> SideTable<Op, Option<Counters>> {
    let counts = if setting.options.generic {
        let count = |(): &mut (), run: &[Op]| run.iter().map(|&op| names::count(setting, op)).collect::<Vec<_>>();
        map_runs_in_parallel(threads, functions, || (), count)
    } else {
        Vec::new()
    };
    let mut counts = counts.into_iter().flatten();
    let mut sizes = SideTable::default();
    for &function in functions {
        sizes.set(function, Some(counts.next().unwrap_or_default()));
    }
    sizes
}

fn print_run(setting: Setting<'_>, outer: &Names, jobs: &[Job], lines: &mut Option<Box<Lines>>) -> Run {
    /// Most runs fit in this, so their text is never moved. What they do not touch costs no memory.
    const ROOM: usize = 1 << 20;
    let mut chunk = Chunk { text: String::with_capacity(ROOM), ..Chunk::default() };
    let mut marks = Vec::with_capacity(jobs.len() + 1);
    marks.push(Mark::default());
    let mut names = Names::default();
    for job in jobs {
        names = Names::inside(setting, job.op, outer, names);
        let mut printer = Printer::new(setting, &names, Some(outer), chunk, lines.take());
        printer.job(job);
        *lines = printer.lines.take();
        chunk = printer.finish().0;
        marks.push(chunk.end());
    }
    chunk.text.shrink_to_fit();
    Run { chunk, marks }
}

struct Output<'a, 's> {
    options: &'a PrintOptions,
    aliases: &'a mut dyn FileContext,
    functions: &'a Functions,
    /// The text of the types and attributes that have filled a hole.
    fillings: FxHashMap<Hole, String>,
    line: String,
    sink: Sink<'s>,
}

impl<'a, 's> Output<'a, 's> {
    fn new(
        options: &'a PrintOptions,
        aliases: &'a mut dyn FileContext,
        functions: &'a Functions,
        sink: Sink<'s>,
    ) -> Self {
        Self { options, aliases, functions, fillings: FxHashMap::default(), line: String::new(), sink }
    }

    fn spell(&mut self, write: impl FnOnce(&mut Writer<'_>)) -> io::Result<()> {
        self.line.clear();
        write(&mut Writer::new(&mut self.line, self.aliases, self.options.elements));
        (self.sink)(&self.line)
    }

    fn definition(&mut self, alias: &Definition) -> io::Result<()> {
        self.spell(|writer| {
            writer.text(&alias.name).text(" = ");
            match alias.item {
                Item::Type(ty) => writer.type_structure(ty),
                Item::Attr(attr) => writer.attr_structure(attr, TypeSuffix::Always),
            }
            writer.text("\n");
        })
    }

    fn section(&mut self, section: Section<'_>) -> io::Result<()> {
        let chunk = section.chunk;
        let mut written = section.start.text;
        for &(offset, hole) in section.holes() {
            (self.sink)(&chunk.text[written..offset])?;
            written = offset;
            match hole {
                Hole::Part(number) => self.section(chunk.parts[number].whole())?,
                Hole::Function(number) => self.section(self.functions.get(number))?,
                _ => self.hole(hole)?,
            }
        }
        (self.sink)(&chunk.text[written..section.end.text])
    }

    fn hole(&mut self, hole: Hole) -> io::Result<()> {
        if let Some(filling) = self.fillings.get(&hole) {
            return (self.sink)(filling);
        }
        match hole {
            Hole::Function(_) | Hole::Part(_) => unreachable!("its section writes it"),
            Hole::Hex(attr) => {
                return stream_hex(&attr.as_dense().expect("only dense data has such holes").bytes(), self.sink);
            }
            Hole::OpLocation(location) if !self.aliases.has_pretty_locations() => {
                return self.spell(|writer| _ = writer.text("loc(").location(location).text(")"));
            }
            Hole::OpLocation(location) | Hole::ArgumentLocation(location) => {
                return self.spell(|writer| writer.attr_structure(location.into(), TypeSuffix::Always));
            }
            Hole::Mention(holder, number) => {
                let AttrKind::Carried(template) = holder.kind() else {
                    unreachable!("only carried text has such holes")
                };
                let template = template.read();
                let (offset, internal::Hole::Mention { length, target }) = template.holes[number as usize] else {
                    unreachable!("the number is that of a mention")
                };
                return self
                    .spell(|writer| writer.mention(&template.text[offset as usize..][..length as usize], target));
            }
            Hole::Type(ty) => self.spell(|writer| _ = writer.ty(ty))?,
            Hole::Attr(attr, suffix) => self.spell(|writer| _ = writer.attr_with(attr, suffix))?,
        }
        self.fillings.insert(hole, self.line.clone());
        Ok(())
    }
}
