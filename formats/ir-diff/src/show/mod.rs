//! Turning a comparison into a unified diff.

mod aliases;
mod elements;
mod listing;
mod long_lines;
mod names;
mod notes;
mod resources;
mod rows;
mod unified;

use ir_core::{InsertPoint, Ir, Op};

use self::aliases::Aliases;
use self::listing::Listing;
use self::notes::Notes;
use self::rows::Rows;
use crate::DiffOptions;
use crate::compare::{Comparison, Pairs};
use crate::sides::{Both, Side};

pub(crate) fn hunks(mut programs: Both<Ir>, mut comparison: Comparison, options: &DiffOptions) -> String {
    let notes = Notes::new(programs.as_ref(), &comparison, options);
    let aliases = Aliases::new(programs.as_ref(), &mut comparison.classes, options);
    let Comparison { pairs, classes, changed_ops, .. } = &comparison;
    restore_order(&mut programs, pairs);
    let mut annotations = names::choose(programs.as_ref(), pairs);
    let mut files = Both::from_fn(|side| aliases.file(classes, side));
    let listings = Both::from_fn(|side| {
        let changed = changed_ops.iter().map(|change| change.ops[side]).collect();
        Listing::new(&mut programs[side], std::mem::take(&mut annotations[side]), &changed, &mut files[side], options)
    });

    let mut rows = Rows::default();
    aliases::add_definitions(&mut rows, files);
    rows.add_listings(listings.as_ref(), pairs, &notes);
    resources::add_changes(&mut rows, programs.as_ref(), classes);
    unified::write(&rows.finish(), programs.as_ref(), options.color)
}

/// Puts each symbol that has moved where the old program has it, so that what has changed in it can be seen.
fn restore_order(programs: &mut Both<Ir>, pairs: &Pairs) {
    for ops in &pairs.moved_symbols {
        let mut earlier = std::iter::successors(ops.old.previous(&programs.old), |op| op.previous(&programs.old));
        let neighbour: Option<Op> = earlier.find_map(|op| Some(pairs.op(Side::Old, op)?.new));
        let ir = &mut programs.new;
        let Some(block) = ops.new.block(ir) else { continue };
        let point = neighbour.map_or_else(|| InsertPoint::start(ir, block), |op| InsertPoint::after(ir, op));
        if !matches!(point, InsertPoint::Before(next) if next == ops.new) {
            ir.move_op(ops.new, point);
        }
    }
}
