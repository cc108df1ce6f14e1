//! Reading the bodies of a large module's functions on several threads.
//!
//! A first pass reads the module and skips each body by its braces. This is only a guess: it counts if
//! no pass has anything to report and each body ends where it was thought to. Otherwise the text is
//! read again in order, so the result and the messages never depend on the threads.

use std::sync::{Arc, Mutex, PoisonError};

use ir_core::{Block, Ir, Op};
use ir_parse::Source;
use ir_parse::frontend::{Bookmark, Session, Stop, TokenStream};
use rustc_hash::FxHashMap;

use super::declarations::Variable;
use super::symbols::Symbols;
use super::{Caches, Input, Parsed, Reader, State, debug, module, statements};

/// How much text is worth handing to a thread.
const GROUP_BYTES: usize = 32 << 10;

/// How the bodies of functions are read.
pub(super) enum Bodies<'s> {
    InOrder,
    /// Later; `group_bytes` is the size of those in the last group.
    Skipped {
        bodies: FxHashMap<Op, SkippedBody<'s>>,
        group_bytes: usize,
    },
    /// One of them is being read, so the module cannot be changed.
    Apart,
}

pub(super) struct SkippedBody<'s> {
    entry: Block,
    parameters: Vec<Variable<'s>>,
    version: Option<[i64; 2]>,
    start: Bookmark,
    length: usize,
    /// Where the token after it starts.
    next: u32,
}

pub(super) fn is_worthwhile(ir: &Ir, source: &Source<'_>) -> bool {
    source.text().len() > 4 * GROUP_BYTES && ir.context().threads() > 1
}

/// Fills `ir`, which is of no use after a `None`.
pub(super) fn read(ir: &mut Ir, source: &Source<'_>) -> Option<()> {
    let mut state = State::new(ir, Caches::default(), source.text().len());
    state.bodies = Bodies::Skipped { bodies: FxHashMap::default(), group_bytes: 0 };
    let (mut state, warnings) =
        Reader::new(source, state).with_max_errors(1).run(|input| input.parse(module::module())).ok()?;
    let Bodies::Skipped { bodies, .. } = std::mem::replace(&mut state.bodies, Bodies::InOrder) else { return None };
    let functions: Vec<Op> = state.module.ops(state.ir).filter(|op| bodies.contains_key(op)).collect();
    let idle_caches = Mutex::new(Vec::new());
    let idle = || idle_caches.lock().unwrap_or_else(PoisonError::into_inner);
    let outcomes = warnings.is_empty().then(|| {
        state.ir.edit_bodies(&functions, |ir, function| {
            let caches = idle().pop();
            let caches = read_body(ir, source, &bodies[&function], &state.symbols, caches.unwrap_or_default())?;
            idle().push(caches);
            Some(())
        })
    })?;
    outcomes.into_iter().collect::<Option<()>>().map(|()| debug::resolve_names(&mut state))
}

fn read_body(
    ir: &mut Ir,
    source: &Source<'_>,
    skipped: &SkippedBody<'_>,
    symbols: &Arc<Symbols<'_>>,
    caches: Caches,
) -> Option<Caches> {
    let mut state = State::new(ir, caches, 0);
    (state.bodies, state.symbols) = (Bodies::Apart, symbols.clone());
    (state.version, state.spare_items) = (skipped.version, skipped.length);
    let outcome = Reader::resume(source, skipped.start, state).with_max_errors(1).run(|input| {
        statements::body(input, skipped.entry, &skipped.parameters)?;
        if input.upcoming().start == skipped.next { Ok(()) } else { Err(give_up(input)) }
    });
    let (state, warnings) = outcome.ok()?;
    let is_declared = state.early_uses.iter().all(|(name, _)| symbols.contains_key(name));
    (warnings.is_empty() && is_declared).then_some(state.caches)
}

/// The message is never shown.
pub(super) fn give_up(input: &mut Input<'_, '_>) -> Stop {
    input.expected("text that can be read apart")
}

/// Notes the body that comes next, and moves past it.
pub(super) fn skip_body<'s>(
    input: &mut Input<'s, '_>,
    function: Op,
    entry: Block,
    parameters: Vec<Variable<'s>>,
) -> Parsed<()> {
    let offset = input.upcoming().start;
    let length = braced_length(&input.state().text().as_bytes()[offset as usize..]).ok_or_else(|| give_up(input))?;
    input.jump_to(offset as usize + length);
    let next = input.upcoming().start;
    let reader = input.state();
    super::spend(reader, length, offset)?;
    let start = reader.bookmark(offset);
    let state = &mut **reader;
    if let Bodies::Skipped { bodies, group_bytes } = &mut state.bodies {
        bodies.insert(function, SkippedBody { entry, parameters, version: state.version, start, length, next });
        *group_bytes += length;
        if *group_bytes >= GROUP_BYTES {
            *group_bytes = 0;
            state.ir.start_body_group();
        }
    }
    Ok(())
}

/// From the `{` that `bytes` start with to its `}`, without regard to strings.
fn braced_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 0;
    let mut depth = 0usize;
    loop {
        at += memchr::memchr3(b'{', b'}', b'/', &bytes[at..])?;
        match bytes[at..] {
            [b'{', ..] => depth += 1,
            [b'}', ..] if depth == 1 => return Some(at + 1),
            [b'}', ..] => depth -= 1,
            [b'/', b'/', ..] => at += memchr::memchr(b'\n', &bytes[at..])?,
            [b'/', b'*', ..] => at += memchr::memmem::find(&bytes[at + 2..], b"*/")? + 3,
            _ => {}
        }
        at += 1;
    }
}
