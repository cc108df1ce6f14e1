//! The ops of older MLIR releases, for `--upgrade`.
//!
//! An old op takes the simplest of these ways that fits it:
//!
//! 1. It only has another name, and is read as today's op (`names.rs`).
//! 2. It has another custom syntax, and a small parser fills in today's op (`syntax.rs`).
//! 3. It is read as an op of its own, and translated once the file is read (`OldOp`).
//!
//! Then each op of today gets what it still lacks (`properties.rs`), and what it used to compute
//! (`extremes.rs`, `bodies.rs`). All this happens before the verifier runs, so nothing here may take
//! an op to be well formed. A valid op changes only if the file's age (`age.rs`) shows that it meant
//! something else.

mod age;
mod bodies;
mod edit;
mod extremes;
mod linalg;
mod loops;
mod names;
mod properties;
mod shapes;
mod standard;
mod syntax;
mod vector;

use std::sync::LazyLock;

use ir_core::{
    AffineMap, Attr, Context, Diagnostic, InsertPoint, Ir, Op, OpDefBuilder, OpName, OpParser, OpState, ParseResult,
    Rewriter, Verdict, bail,
};
use ir_core::{Era, Upgrader};
use rustc_hash::FxHashMap;

use crate::shared::strides::Strided;

type Parse = fn(&mut OpParser<'_>, &mut OpState) -> ParseResult<()>;

/// An op that no single op of today can stand for while it is read. All its attributes are plain ones.
struct OldOp {
    /// The names that it had, without `std.`.
    names: &'static str,
    parse: Parse,
    /// Replaces it. New ops go before it.
    translate: fn(&mut Rewriter<'_>, Op) -> Verdict,
}

static OLD_OPS: [&[OldOp]; 6] = [standard::OPS, loops::OPS, vector::OPS, linalg::OPS, shapes::OPS, &[LOST]];

/// Ops that nothing in the built-in dialects can express.
const LOST: OldOp = OldOp {
    names: "linalg.conv linalg.pooling_max linalg.pooling_min linalg.pooling_sum linalg.range linalg.tiled_loop \
            linalg.soft_plus_2d vector.extract_map vector.insert_map vector.reshape vector.flat_transpose \
            vector.matrix_multiply vector.warp_execute_on_lane_0",
    parse: |p, state| Err(p.error_at(state.location, format!("`{}` {NO_EQUIVALENT}", state.name))),
    translate: |_, _| bail!("{NO_EQUIVALENT}"),
};

const NO_EQUIVALENT: &str = "has no equivalent in the built-in dialects of MLIR 22";

/// What reads an old name, in each form.
#[derive(Clone, Copy)]
struct Readers {
    custom: OpName,
    generic: OpName,
}

struct Tables {
    by_old_name: FxHashMap<&'static str, Readers>,
    former_syntax: FxHashMap<&'static str, OpName>,
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let both = |name| Readers { custom: name, generic: name };
    let mut by_old_name: FxHashMap<_, _> = names::renames().map(|(old, new)| (old, both(today(&new)))).collect();
    for &(old, new, parse) in syntax::RESPELLED {
        by_old_name.insert(old, Readers { custom: reader_of(old, today(new), parse), generic: today(new) });
    }
    let mut add = |rows: &'static [OldOp], is_generic_only: bool| {
        for (row, name) in rows.iter().flat_map(|row| row.names.split_whitespace().map(move |name| (row, name))) {
            let op = define(name, |op| op.syntax(row.parse, |_, _, _: Op| {}).interface(row));
            let readers = by_old_name.entry(name).or_insert(both(op));
            *readers = Readers { custom: if is_generic_only { readers.custom } else { op }, generic: op };
        }
    };
    for rows in &OLD_OPS {
        add(rows, false);
    }
    add(standard::RENUMBERED, true);
    let former_syntax =
        syntax::FORMER.iter().map(|&(name, parse)| (name, reader_of(name, today(name), parse))).collect();
    Tables { by_old_name, former_syntax }
});

fn define(name: &str, describe: impl FnOnce(OpDefBuilder) -> OpDefBuilder) -> OpName {
    OpName::define(name, describe).expect("an op without parts is well defined")
}

/// An op whose syntax is `parse`, and that has become a `target` by the time it is read.
fn reader_of(name: &str, target: OpName, parse: Parse) -> OpName {
    let read = move |p: &mut OpParser<'_>, state: &mut OpState| {
        state.name = target;
        parse(p, state)
    };
    define(name, |op| op.syntax(read, |_, _, _: Op| {}))
}

/// The built-in op called `name`.
fn today(name: &str) -> OpName {
    let mut dialects = crate::DIALECTS.iter().copied().chain([&ir_core::builtin::DIALECT]);
    let found = dialects.find(|dialect| name.starts_with(dialect.name())).and_then(|dialect| dialect.op(name));
    found.unwrap_or_else(|| panic!("`{name}` is not a built-in op"))
}

/// The [`Upgrader`] for the built-in dialects.
#[derive(Debug)]
pub(crate) struct OldReleases;

impl Upgrader for OldReleases {
    fn era(&self, tokens: &mut dyn Iterator<Item = &str>, version: Option<u32>) -> Era {
        age::era_of(tokens, version)
    }

    fn op(&self, _: &Context, name: &str, is_quoted: bool, today: Option<OpName>, era: Era) -> Option<OpName> {
        let is_old = match today {
            None => true,
            // In a function this is short for `func.constant`, which is one of its old meanings.
            Some(op) if !is_quoted => name == "constant" && op.dialect() == "func",
            Some(op) if op.def().is_registered() => era < Era::Current,
            Some(_) => era <= names::last_era_of(name)?,
        };
        let readers = is_old.then(|| TABLES.by_old_name.get(name.strip_prefix("std.").unwrap_or(name)))??;
        Some(if is_quoted { readers.generic } else { readers.custom })
    }

    fn former_syntax(&self, op: OpName) -> Option<OpName> {
        TABLES.former_syntax.get(op.as_str()).copied()
    }

    fn renamed_case(&self, enumeration: &str, case: &str) -> Option<&'static str> {
        names::renamed_case(enumeration, case)
    }

    fn strided_layout(&self, map: AffineMap) -> Option<Attr> {
        let layout = Strided::from_map(map)?;
        (layout.count_dynamic() == map.num_symbols() as usize).then(|| layout.attr())
    }

    fn finish(&self, ir: &mut Ir, tokens: &mut dyn Iterator<Item = &str>, version: Option<u32>) -> Vec<Diagnostic> {
        let age = age::of(tokens, version);
        let translate =
            |rw: &mut Rewriter<'_>, op: Op| op.interface(rw).map_or(Ok(()), |old: &OldOp| (old.translate)(rw, op));
        let steps = sweep(ir, |_, _| true, translate)
            .and_then(|()| sweep(ir, |_, _| true, |rw, op| properties::update(rw, op, age)))
            .and_then(|()| sweep(ir, bodies::may_differ, |rw, op| bodies::restore(rw, op, age)))
            .and_then(|()| sweep(ir, loops::has_stricter_rules, |rw, op| loops::meet_rules(rw, op, age.era)));
        steps.err().unwrap_or_default()
    }
}

/// Runs `step` on the ops that are `wanted`, outer ones first. It may erase its op, and unwanted ones.
fn sweep(
    ir: &mut Ir,
    wanted: fn(&Ir, Op) -> bool,
    step: impl Fn(&mut Rewriter<'_>, Op) -> Verdict,
) -> Result<(), Vec<Diagnostic>> {
    let mut ops = ir.root().descendants(ir);
    ops.retain(|&op| wanted(ir, op));
    let mut rw = Rewriter::new(ir);
    let run = |op: Op| {
        let name = op.name(&rw);
        let location = op.location(&rw);
        rw.set_insert_point(InsertPoint::Before(op));
        step(&mut rw, op).err().map(|error| error.with_prefix(&format!("`{name}` ")).at(location))
    };
    let errors: Vec<Diagnostic> = ops.into_iter().filter_map(run).collect();
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}
