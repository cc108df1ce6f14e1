//! Choosing the names.
//!
//! A region names all its own values before any region inside it does. In custom form, sibling
//! regions then reuse the same numbers. In generic form the numbers run on through the whole file,
//! and, as in MLIR, through the last region first.

use ir_core::internal::methods::*;
use std::fmt::Write;

use ir_core::internal::SideTable;
use ir_core::{Ir, Location, LocationKind, Op, Region, Traits, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::{Counters, Names, Start, Stem, write_number};
use crate::PrintOptions;
use crate::kept::Kept;
use crate::printer::Setting;

impl Names {
    /// Names what is in `root`, apart from the bodies of `functions`, which say how many numbers each takes.
    pub fn outside(setting: Setting<'_>, root: Op, functions: &SideTable<Op, Option<Counters>>) -> Names {
        let counters =
            Counters { values: setting.kept.first_number, arguments: setting.kept.first_argument, conflicts: 0 };
        let mut namer = Namer { functions: Some(functions), ..Namer::new(setting, counters, Names::default()) };
        namer.name_results(root);
        namer.name_regions(root);
        namer.names
    }

    /// Adds to `earlier`, the names of other functions, whose tables are then not made anew for each.
    pub fn inside(setting: Setting<'_>, function: Op, outer: &Names, earlier: Names) -> Names {
        let start = outer.deferred.get(function).expect("only what was left for later is named by itself");
        let mut namer = Namer::new(setting, start.counters, earlier);
        namer.unit = Some(function);
        namer.taken_outside = Some(&outer.taken_sets[start.taken as usize]);
        namer.taken = std::mem::take(&mut namer.names.empty_set);
        namer.names.words.clear();
        namer.names.groups.clear();
        namer.name_regions(function);
        // Clearing takes time for the whole table, which a huge function leaves large.
        const LARGEST_REUSED: usize = 1024;
        if namer.taken.capacity() <= LARGEST_REUSED {
            namer.taken.clear();
            namer.names.empty_set = namer.taken;
        }
        namer.names
    }
}

/// How many numbers the body of `function` takes, found by naming it.
pub(super) fn count(setting: Setting<'_>, function: Op) -> Counters {
    let mut namer = Namer::new(setting, Counters::default(), Names::default());
    namer.name_regions(function);
    namer.counters
}

pub(super) struct Namer<'a> {
    pub ir: &'a Ir,
    options: &'a PrintOptions,
    pub kept: &'a Kept<'a>,
    functions: Option<&'a SideTable<Op, Option<Counters>>>,
    /// The function that is named by itself.
    unit: Option<Op>,
    pub names: Names,
    pub counters: Counters,
    /// The words of the regions around the one at hand: those outside the function, and those in it.
    taken_outside: Option<&'a FxHashSet<SmolStr>>,
    taken: FxHashSet<SmolStr>,
    /// The members of `taken`, by their place in `Names::words`, innermost region last.
    in_scope: SmallVec<[u32; 16]>,
    /// Whether the last of `Names::taken_sets` is a copy of `taken`, which the functions here can share.
    is_snapshot_current: bool,
    spelling: String,
}

impl<'a> Namer<'a> {
    fn new(Setting { ir, options, kept, .. }: Setting<'a>, counters: Counters, names: Names) -> Self {
        Self {
            ir,
            options,
            kept,
            functions: None,
            unit: None,
            names,
            counters,
            taken_outside: None,
            taken: FxHashSet::default(),
            in_scope: SmallVec::new(),
            is_snapshot_current: false,
            spelling: String::new(),
        }
    }

    fn name_regions(&mut self, op: Op) {
        let Some(template) = op.template(self.ir).filter(|template| !template.names.is_empty()) else {
            return self.name_each_region(op);
        };
        let outer = self.counters;
        let first_word = self.in_scope.len();
        self.name_declared(op, &template);
        self.name_each_region(op);
        self.release_words(first_word);
        if !self.options.never_reuses_numbers() {
            self.counters = outer;
        }
    }

    #[inline]
    fn release_words(&mut self, first: usize) {
        if self.in_scope.len() > first {
            for word in self.in_scope.drain(first..) {
                self.taken.remove(&self.names.words[word as usize]);
            }
            self.is_snapshot_current = false;
        }
    }

    #[inline]
    fn name_each_region(&mut self, op: Op) {
        for &region in op.regions(self.ir).iter().rev() {
            let outer = self.counters;
            self.name_region(op, region);
            if !self.options.never_reuses_numbers() {
                self.counters = outer;
            }
        }
    }

    fn name_region(&mut self, parent: Op, region: Region) {
        let ir = self.ir;
        let first_word = self.in_scope.len();
        for &argument in region.blocks(ir).flat_map(|block| block.arguments(ir)).filter(|_| self.kept.has_names) {
            if let Some(name) = self.kept.argument(argument).filter(|_| !self.names.knows(argument)) {
                self.keep(argument, name);
            }
        }
        if let Some(hook) = parent.def(ir).hooks().name_arguments.as_ref().filter(|_| !self.options.generic) {
            hook(ir, parent, &mut |value, name| {
                if value.region(ir) == Some(region) && !self.names.knows(value) {
                    self.suggest(value, name);
                }
            });
        }
        // An author may reuse inside a region a name that is defined only after it. That is safe in
        // the first block, where nothing is used ahead of its definition.
        let is_in_text_order = self.kept.has_names && !region.is_graph(ir);
        let mut holders = SmallVec::<[Op; 8]>::new();
        for (number, block) in region.blocks(ir).enumerate() {
            block.prefetch_following(ir);
            self.names.blocks.set(block, number as u32);
            for &argument in block.arguments(ir) {
                self.name_argument(argument, number == 0);
            }
            for op in block.ops(ir) {
                op.prefetch_following(ir);
                if is_in_text_order && number == 0 {
                    self.name_regions(op);
                } else if !op.regions(ir).is_empty() {
                    holders.push(op);
                }
                self.name_results(op);
            }
        }
        if self.kept.has_labels() {
            self.keep_labels(region);
        }
        let functions = self.functions.filter(|_| parent.has(ir, Traits::SYMBOL_TABLE) || parent.is_carried(ir));
        for &op in holders.iter().rev() {
            match functions.and_then(|functions| functions.get(op)) {
                Some(size) => self.defer(op, size),
                None => self.name_regions(op),
            }
        }
        // Nothing is named after the body of a function that is printed by itself, so its words can stay.
        let is_last = self.unit == Some(parent) && region.index(ir) == 0;
        if !is_last {
            self.release_words(first_word);
        }
    }

    /// Leaves the body of `function` for later, and sets aside the numbers that it takes.
    fn defer(&mut self, function: Op, size: Counters) {
        if !std::mem::replace(&mut self.is_snapshot_current, true) {
            self.names.taken_sets.push(self.taken.clone());
        }
        let taken = self.names.taken_sets.len() as u32 - 1;
        self.names.deferred.set(function, Some(Start { counters: self.counters, taken }));
        self.counters.values += size.values;
        self.counters.arguments += size.arguments;
    }

    /// The author's labels, and for the other blocks of such a region, labels that differ from them.
    fn keep_labels(&mut self, region: Region) {
        let ir = self.ir;
        let mut taken = FxHashSet::default();
        let kept = region
            .blocks(ir)
            .filter_map(|block| Some((block, self.kept.block(block).filter(|&label| taken.insert(label))?.into())));
        self.names.labels.extend(kept);
        let mut fresh = (0u32..)
            .map(|number| smol_str::format_smolstr!("bb{number}"))
            .filter(|label| !taken.contains(label.as_str()));
        for block in region.blocks(ir).filter(|_| !taken.is_empty()) {
            self.names.labels.entry(block).or_insert_with(|| fresh.next().unwrap_or_default());
        }
    }

    pub fn name_argument(&mut self, argument: Value, is_entry: bool) {
        if self.names.knows(argument) || self.name_by_location(argument) {
            return;
        }
        if is_entry {
            self.names.stems.set(argument, Stem::Argument(self.counters.arguments));
            self.counters.arguments += 1;
        } else {
            self.number(argument);
        }
    }

    #[inline]
    fn name_results(&mut self, op: Op) {
        let ir = self.ir;
        let results = op.results(ir);
        let Some(&first) = results.first() else {
            if self.options.value_users && (op.block(ir).is_some() || self.options.generic) {
                self.names.op_numbers.insert(op, self.counters.values);
                self.counters.values += 1;
            }
            return;
        };
        let kept = self.kept.of(op).map_or(&[][..], |annotation| &annotation.names);
        let hook = op.def(ir).hooks().name_results.as_ref().filter(|_| !self.options.generic && kept.is_empty());
        for (index, name) in kept {
            self.keep(results[*index], name);
        }
        if let Some(hook) = hook {
            hook(ir, op, &mut |value, name| self.suggest(value, name));
        }
        if !((hook.is_some() || !kept.is_empty()) && self.names.knows(first) || self.name_by_location(first)) {
            self.number(first);
        }
        if results.len() > 1
            && let Some(template) = op.template(ir)
        {
            self.name_result_groups(results, &template);
        }
        let mut member = 0;
        for &[previous, result] in results.array_windows() {
            member = if self.names.knows(result) { 0 } else { member + 1 };
            if member == 1 {
                let own = self.names.stems.set(previous, Stem::Leader(self.names.groups.len() as u32));
                self.names.groups.push(own);
            }
            if member > 0 {
                self.names.stems.set(result, Stem::Member(member));
            }
        }
    }

    /// Uses the author's name as it is, unless a pass has brought it where it is taken.
    pub fn keep(&mut self, value: Value, name: &str) {
        if !self.claim_exactly(value, name) {
            self.name(value, if name.starts_with(|first: char| first.is_ascii_digit()) { "" } else { name });
        }
    }

    pub fn claim_exactly(&mut self, value: Value, name: &str) -> bool {
        self.spelling.clear();
        self.spelling.push_str(name);
        self.claim(value)
    }

    /// Names `value` by `spelling` if that is free.
    #[inline]
    fn claim(&mut self, value: Value) -> bool {
        let word = SmolStr::new(&self.spelling);
        let is_free = self.taken_outside.is_none_or(|taken| !taken.contains(&word)) && self.taken.insert(word.clone());
        if is_free {
            let index = self.names.words.len() as u32;
            self.names.stems.set(value, Stem::Word(index));
            self.names.words.push(word);
            self.in_scope.push(index);
            self.is_snapshot_current = false;
        }
        is_free
    }

    #[inline]
    pub fn number(&mut self, value: Value) {
        self.names.stems.set(value, Stem::Number(self.counters.values));
        self.counters.values += 1;
    }

    #[inline]
    fn name_by_location(&mut self, value: Value) -> bool {
        let name = self.options.location_names.then(|| name_in(value.location(self.ir))).flatten();
        name.map(|name| self.name(value, &name.text())).is_some()
    }

    /// Takes a hook's name, unless the location has one.
    fn suggest(&mut self, value: Value, name: &str) {
        if !self.name_by_location(value) {
            self.name(value, name);
        }
    }

    fn name(&mut self, value: Value, wish: &str) {
        if wish.is_empty() {
            return self.number(value);
        }
        sanitize(&mut self.spelling, wish);
        let stem_length = self.spelling.len();
        // `%arg7` is not recorded as taken, so nothing else may look like it.
        let mut is_usable = self.spelling.strip_prefix("arg").is_none_or(|rest| rest.parse::<u32>().is_err());
        while !(is_usable && self.claim(value)) {
            self.spelling.truncate(stem_length);
            self.spelling.push('_');
            write_number(&mut self.spelling, self.counters.conflicts);
            self.counters.conflicts += 1;
            is_usable = true;
        }
    }
}

fn name_in(location: Location) -> Option<ir_core::Name> {
    if let LocationKind::Named { name, .. } = location.kind() { Some(name) } else { None }
}

fn sanitize(out: &mut String, wish: &str) {
    out.clear();
    for byte in wish.bytes() {
        match byte {
            b' ' => out.push('_'),
            b'$' | b'.' | b'_' | b'-' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => out.push(byte.into()),
            // Writing to a `String` cannot fail.
            _ => _ = write!(out, "{byte:X}"),
        }
    }
    // A name that starts with a digit ends with its digits.
    if out.starts_with(|first: char| first.is_ascii_digit()) {
        out.insert(0, '_');
    }
}
