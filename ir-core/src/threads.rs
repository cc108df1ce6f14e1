//! Threads, and the stack that deeply nested input needs.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicIsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{Builder, Scope, ScopedJoinHandle, scope};

use crate::large::Owner;

/// How deeply regions, types, attributes or expressions may nest in text.
pub const MAX_NESTING: usize = 2048;

/// Room for [`MAX_NESTING`] levels in a debug build. Only the pages that are touched cost memory.
const STACK_BYTES: usize = 256 << 20;

/// The address space that a thread takes: its stack, and the heap that glibc reserves for it.
const THREAD_BYTES: usize = STACK_BYTES + (128 << 20);

thread_local! {
    static HAS_LARGE_STACK: Cell<bool> = const { Cell::new(false) };
    static SPARE: RefCell<Option<Spare>> = const { RefCell::new(None) };
}

fn spawn<'scope, R: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    stack_bytes: usize,
    work: impl FnOnce() -> R + Send + 'scope,
) -> Option<ScopedJoinHandle<'scope, R>> {
    let owner = Owner::current();
    let run = || {
        let _guard = owner.enter();
        HAS_LARGE_STACK.set(true);
        work()
    };
    Builder::new().stack_size(stack_bytes).spawn_scoped(scope, run).ok()
}

fn join<R>(thread: ScopedJoinHandle<'_, R>) -> R {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}

/// Runs `work` on a stack that holds [`MAX_NESTING`] levels, whatever the caller's is. Where no
/// thread can be started at all, it runs on the caller's.
pub fn on_large_stack<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    if HAS_LARGE_STACK.get() {
        return work();
    }
    let mut work = Some(work);
    // Optimized code needs far less, which matters under a tight limit on address space.
    for stack_bytes in [STACK_BYTES, STACK_BYTES / 8] {
        let run = || work.take().map(|work| work());
        if let Some(answer) = scope(|scope| spawn(scope, stack_bytes, run).and_then(join)) {
            return answer;
        }
    }
    work.expect("no thread took the work")()
}

/// How many of `wanted` more threads fit in half of the address space that is left, so that the work itself has
/// room. It is limited by `ulimit -v`, and on 32-bit systems. Reserving it touches no memory.
fn affordable_threads(wanted: usize) -> usize {
    let reserve = || {
        let mut room = Vec::<u8>::new();
        room.try_reserve_exact(THREAD_BYTES).ok().map(|()| std::hint::black_box(room))
    };
    std::iter::from_fn(reserve).take(2 * wanted).collect::<Vec<_>>().len() / 2
}

/// The threads that one job may still start. Its parts share the count, so that a huge function can use the
/// threads that the small ones beside it have left, and no more.
#[derive(Clone)]
struct Spare(Arc<AtomicIsize>);

/// Ends a thread's part in a job when it is dropped.
struct Membership(Option<Spare>);

impl Drop for Membership {
    fn drop(&mut self) {
        SPARE.set(self.0.take());
    }
}

impl Spare {
    /// That of the job that this thread works on, or else of a new one with `threads` threads.
    fn current(threads: usize) -> Self {
        let new = || Self(Arc::new(AtomicIsize::new(isize::try_from(threads).unwrap_or(isize::MAX) - 1)));
        SPARE.with_borrow(Option::clone).unwrap_or_else(new)
    }

    fn count(&self) -> usize {
        self.0.load(Ordering::Relaxed).max(0).cast_unsigned()
    }

    fn add(&self, threads: isize) {
        self.0.fetch_add(threads, Ordering::Relaxed);
    }

    fn enter(&self) -> Membership {
        Membership(SPARE.replace(Some(self.clone())))
    }
}

/// Whether [`map_in_parallel`] would get a second thread now. Only time may depend on it.
pub fn has_spare_thread(threads: usize) -> bool {
    threads > 1 && SPARE.with_borrow(|spare| spare.as_ref().is_none_or(|spare| spare.count() > 0))
}

/// Maps `items` on up to `threads` threads, the caller's among them, and keeps their order. Each
/// thread has one scratch value from `new_scratch`.
pub fn map_in_parallel<T: Send, S, R: Send>(
    threads: usize,
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    new_scratch: impl Fn() -> S + Sync,
    map: impl Fn(&mut S, T) -> R + Sync,
) -> Vec<R> {
    let mut answers = Vec::new();
    stream_in_parallel(threads, items, new_scratch, map, |answer| answers.push(answer));
    answers
}

/// The answers that wait for their turn.
struct Backlog<R> {
    /// How many have left it.
    taken: usize,
    answers: VecDeque<Option<R>>,
}

impl<R> Backlog<R> {
    fn put(&mut self, position: usize, answer: R) {
        let place = position - self.taken;
        self.answers.resize_with(self.answers.len().max(place + 1), || None);
        self.answers[place] = Some(answer);
    }

    fn take(&mut self) -> Option<R> {
        let answer = self.answers.front_mut()?.take()?;
        self.answers.pop_front();
        self.taken += 1;
        Some(answer)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Like [`map_in_parallel`], but the caller's thread gives the answers to `consume` between its own items, while the
/// others go on.
pub fn stream_in_parallel<T: Send, S, R: Send>(
    threads: usize,
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    new_scratch: impl Fn() -> S + Sync,
    map: impl Fn(&mut S, T) -> R + Sync,
    mut consume: impl FnMut(R),
) {
    let spare = Spare::current(threads);
    let queue = Mutex::new(items.into_iter().enumerate().peekable());
    let backlog = Mutex::new(Backlog { taken: 0, answers: VecDeque::new() });
    // Gives an item, and how many at least wait behind it.
    let take = || {
        let mut queue = lock(&queue);
        let next = queue.next()?;
        queue.peek();
        Some((next, queue.size_hint().0))
    };
    let work = |on_taking: &mut dyn FnMut(usize), on_answering: &mut dyn FnMut()| {
        let _membership = spare.enter();
        let mut scratch = new_scratch();
        while let Some(((position, item), waiting)) = take() {
            on_taking(waiting);
            let answer = map(&mut scratch, item);
            lock(&backlog).put(position, answer);
            on_answering();
        }
        spare.add(1);
    };
    let mut consume_ready = || {
        while let Some(answer) = { lock(&backlog).take() } {
            consume(answer);
        }
    };
    scope(|scope| {
        let mut helpers = Vec::new();
        let mut hire = |waiting: usize| {
            let wanted = waiting.min(spare.count()).min(threads.saturating_sub(helpers.len() + 1));
            for _ in 0..affordable_threads(wanted) {
                spare.add(-1);
                match spawn(scope, STACK_BYTES, || work(&mut |_| (), &mut || ())) {
                    Some(helper) => helpers.push(helper),
                    None => spare.add(1),
                }
            }
        };
        work(&mut hire, &mut consume_ready);
        for helper in helpers {
            join(helper);
        }
    });
    // The caller counted as spare while it waited.
    spare.add(-1);
    consume_ready();
}

/// Many small items in runs that are worth handing to a thread. A few items make one run.
pub fn runs_of<T>(items: &[T], threads: usize) -> std::slice::Chunks<'_, T> {
    const SHORTEST_RUN: usize = 4;
    const RUNS_PER_THREAD: usize = 32;
    items.chunks((items.len() / (threads * RUNS_PER_THREAD)).max(SHORTEST_RUN))
}

/// Like [`map_in_parallel`] for the [runs](runs_of) of many small items.
pub fn map_runs_in_parallel<T: Sync, S, R: Send>(
    threads: usize,
    items: &[T],
    new_scratch: impl Fn() -> S + Sync,
    map: impl Fn(&mut S, &[T]) -> R + Sync,
) -> Vec<R> {
    map_in_parallel(threads, runs_of(items, threads), new_scratch, map)
}
