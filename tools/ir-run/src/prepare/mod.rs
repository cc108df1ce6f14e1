//! From any program to the `llvm` dialect, with the checks that need to know about buffers.

mod bounds;
mod fills;

use ir_opt::dialects::func;
use ir_opt::ir::{Attr, InsertPoint, Location, Op, Rewriter, Traits, Type, Value, Visibility};
use ir_opt::pass::PassManager;
use ir_opt::{Error, Ir};
use rustc_hash::FxHashSet;

use crate::Options;
use crate::runtime::{Fault, basic_faults};

/// Calls of these functions are no calls, but tell the translation what to check.
/// This one gets a condition, the number of a fault, and two numbers to show.
pub(crate) const REQUIRE: &str = "ir-run.require";
/// Vector accesses between these two must stay within a buffer: an address, the first element, and how many there are.
pub(crate) const OPEN_WINDOW: &str = "ir-run.open_window";
pub(crate) const CLOSE_WINDOW: &str = "ir-run.close_window";

fn run_passes(ir: &mut Ir, passes: &str) -> Result<(), Error> {
    let manager = PassManager::new(ir_opt::registry().parse_passes(passes)?);
    manager.with_verifier(cfg!(debug_assertions)).run(ir).map(drop)
}

/// Leaves only what `entries` need, and lowers that. It gives the faults that checks refer to by number.
pub(crate) fn prepare(ir: &mut Ir, entries: &[Op], options: &Options) -> Result<Vec<Fault>, Error> {
    keep_only(ir, entries);
    run_passes(ir, "symbol-dce,lower-to-loops")?;
    let mut faults = basic_faults();
    bounds::insert_checks(&mut Rewriter::new(ir), options.checks, &mut faults);
    fills::replace_all(&mut Rewriter::new(ir));
    run_passes(ir, "lower-to-llvm")?;
    Ok(faults)
}

fn keep_only(ir: &mut Ir, entries: &[Op]) {
    let wanted: FxHashSet<Op> = entries.iter().copied().collect();
    for op in ir.root().children(ir).collect::<Vec<_>>().into_iter().rev() {
        if op.has(ir, Traits::SYMBOL) && op.symbol_name(ir).is_some() {
            let visibility = if wanted.contains(&op) { Visibility::Public } else { Visibility::Private };
            ir.set_attribute(op, "sym_visibility", Attr::string(visibility.keyword()));
        } else if op.name(ir).dialect() != "llvm" && op.is_unused(ir) {
            // What stands outside all functions never runs.
            ir.erase_op(op);
        }
    }
    for entry in entries.iter().filter_map(|entry| entry.cast::<func::ops::Func>(ir)).collect::<Vec<_>>() {
        protect_arguments(ir, entry);
    }
}

/// The caller's arrays are passed as they are, so a tensor must not be written.
fn protect_arguments(ir: &mut Ir, entry: func::ops::Func) {
    let given = entry.arg_attrs(ir).and_then(Attr::as_array).unwrap_or_default();
    let attributes = |(index, argument): (usize, &Value)| {
        let mut entries = given.get(index).and_then(|own| own.as_dictionary()).unwrap_or_default().to_vec();
        entries.retain(|(name, _)| !name.as_bytes().starts_with(b"bufferization."));
        if argument.ty(ir).is_tensor() {
            entries.push(("bufferization.writable".into(), Attr::bool(false)));
        }
        Attr::dictionary(&entries)
    };
    let all: Vec<Attr> = entry.body(ir).arguments(ir).iter().enumerate().map(attributes).collect();
    if !all.is_empty() {
        ir.set_attribute(*entry, "arg_attrs", Attr::array(&all));
    }
}

fn declare(rw: &mut Rewriter<'_>, name: &str, inputs: &[Type]) -> Op {
    let body = rw.body();
    rw.at(InsertPoint::End(body), |rw| rw.insert(func::build::declaration(name, inputs, &[], Location::UNKNOWN)))
}
