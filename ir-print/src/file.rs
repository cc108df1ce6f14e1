//! Putting a file together: aliases, ops, trailing aliases, resources.

use ir_core::internal::methods::*;
use std::io;

use ir_core::internal::{self, AliasReach, FileContext, TypeSuffix};
use ir_core::{AttrKind, Ir, Item, Op, Writer};
use rustc_hash::FxHashMap;

use crate::aliases::{AliasFinder, Definition};
use crate::chunk::{Hole, Run, Section, Visit};
use crate::functions::Frame;
use crate::kept::Kept;
use crate::printer::Setting;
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
    let kept = Kept::new(ir, root);
    let frame = Frame::new(Setting { ir, options, kept: &kept, reach }, root);
    let mut runs = Vec::new();
    if !frame.has_plain_functions {
        frame.print_functions(|run| runs.push(run));
    }
    let mut functions = runs.iter().flat_map(Run::functions);
    let visits = frame.chunk.visits.iter().flat_map(move |visit| match visit {
        Visit::Function => functions.next().map_or(&[][..], Section::visits),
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
    let mut output = Output::new(options, &mut aliases, sink);
    definitions.iter().filter(|alias| !alias.is_trailing).try_for_each(|alias| output.definition(alias))?;
    output.ops(&frame, &runs)?;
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
    let kept = Kept::new(ir, ir.root());
    let frame = Frame::new(Setting { ir, options, kept: &kept, reach: file.reach() }, ir.root());
    Output::new(options, file, sink).ops(&frame, &[])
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

struct Output<'a, 's> {
    options: &'a PrintOptions,
    aliases: &'a mut dyn FileContext,
    /// The text of the types and attributes that have filled a hole.
    fillings: FxHashMap<Hole, String>,
    line: String,
    sink: Sink<'s>,
}

impl<'a, 's> Output<'a, 's> {
    fn new(options: &'a PrintOptions, aliases: &'a mut dyn FileContext, sink: Sink<'s>) -> Self {
        Self { options, aliases, fillings: FxHashMap::default(), line: String::new(), sink }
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

    /// Writes `frame` with its functions. If those have not been `printed`, they are now, and each run is written while
    /// other threads print the next.
    fn ops(&mut self, frame: &Frame<'_>, printed: &[Run]) -> io::Result<()> {
        let mut rest = frame.chunk.whole();
        let mut write_run = |run: &Run| {
            run.functions().try_for_each(|function| {
                self.section(rest.take_until_function())?;
                self.section(function)
            })
        };
        let mut outcome = printed.iter().try_for_each(&mut write_run);
        if printed.is_empty() {
            frame.print_functions(|run| {
                if outcome.is_ok() {
                    outcome = write_run(&run);
                }
            });
        }
        outcome?;
        self.section(rest)
    }

    fn section(&mut self, section: Section<'_>) -> io::Result<()> {
        let chunk = section.chunk;
        let mut written = section.start.text;
        for &(offset, hole) in section.holes() {
            (self.sink)(&chunk.text[written..offset])?;
            written = offset;
            match hole {
                Hole::Part(number) => self.section(chunk.parts[number].whole())?,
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
            Hole::Function | Hole::Part(_) => unreachable!("a section of its own is written in its place"),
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
