//! What compiled code calls, and the state of a run.
#![allow(unsafe_code, reason = "compiled code hands over addresses")]

mod memory;
mod memrefs;
mod printing;
pub(crate) mod soft;
mod symbols;

use std::cell::RefCell;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ir_opt::Diagnostic;
use ir_opt::ir::Location;

pub(crate) use memory::{Heap, free};
pub(crate) use printing::{printf, snprintf};
pub(crate) use symbols::{builtin, math_function};

use crate::Stop;

/// What compiled code reads and writes by its address.
#[derive(Debug, Default)]
pub(crate) struct Registers {
    /// Not 0 once the run has stopped. Each function then returns at once.
    pub stopped: AtomicU64,
    /// The lowest address that the machine's stack may reach.
    pub stack_limit: AtomicU64,
    /// The free part of the memory for `alloca`s that have no fixed place.
    pub scratch_top: AtomicU64,
    pub scratch_end: AtomicU64,
    /// How many more trips and calls a strict run may make.
    pub fuel: AtomicU64,
    /// The bits of whatever is undefined, in a strict run.
    pub garbage: AtomicU64,
    /// The address of the location of the latest call that may stop the run.
    pub site: AtomicU64,
}

/// Why a check fails.
#[derive(Clone, Debug)]
pub(crate) enum Fault {
    Plain(String),
    /// The text around the two numbers that the check hands over.
    Numbers([&'static str; 3]),
    OutOfFuel,
}

/// The faults that the translation checks for, by their numbers. Those of the program's own checks follow.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Basic {
    DivisionByZero,
    DivisionOverflow,
    StackOverflow,
    Unreachable,
    VectorOutOfBounds,
    OutOfFuel,
}

pub(crate) fn basic_faults() -> Vec<Fault> {
    let plain = |text: &str| Fault::Plain(text.into());
    vec![
        plain("division by zero"),
        plain("the least integer is divided by -1, which overflows"),
        plain("the stack overflows"),
        plain("the program came to a place that it must never reach"),
        Fault::Numbers(["a vector access reaches element ", ", which is out of bounds for a buffer of ", " elements"]),
        Fault::OutOfFuel,
    ]
}

/// What a program has besides its code.
#[derive(Default)]
pub(crate) struct Run {
    pub registers: Arc<Registers>,
    pub faults: Vec<Fault>,
    pub heap: Heap,
    pub output: Vec<u8>,
    pub captures_output: bool,
    pub is_strict: bool,
    pub stop: Option<Stop>,
}

thread_local! {
    static CURRENT: RefCell<Run> = RefCell::default();
}

fn with_run<R>(work: impl FnOnce(&mut Run) -> R) -> R {
    CURRENT.with_borrow_mut(work)
}

impl Run {
    /// Makes it the one that the runtime's functions on this thread work for.
    pub fn enter<R>(&mut self, work: impl FnOnce() -> R) -> R {
        with_run(|current| std::mem::swap(current, self));
        let answer = work();
        with_run(|current| std::mem::swap(current, self));
        self.flush();
        answer
    }

    fn stop(&mut self, stop: Stop) {
        self.stop.get_or_insert(stop);
        self.registers.stopped.store(1, Ordering::Relaxed);
    }

    /// Stops with an error at the latest call.
    fn fail(&mut self, message: impl Into<String>) {
        let site = self.registers.site.load(Ordering::Relaxed) as *const Location;
        // SAFETY: compiled code stores only addresses of locations that its program keeps.
        let location = unsafe { site.as_ref() }.copied().unwrap_or(Location::UNKNOWN);
        self.stop(Stop::Fault(Diagnostic::error(message).at(location)));
    }

    fn print(&mut self, bytes: &[u8]) {
        const BUFFER: usize = 8192;
        self.output.extend_from_slice(bytes);
        if self.output.len() >= BUFFER {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if self.captures_output || self.output.is_empty() {
            return;
        }
        let mut out = std::io::stdout().lock();
        if let Err(error) = out.write_all(&self.output).and_then(|()| out.flush()) {
            self.stop(Stop::Fault(Diagnostic::error(format!("cannot write the program's output: {error}"))));
        }
        self.output.clear();
    }
}

/// A check has failed.
pub(crate) extern "C" fn trap(site: u64, fault: u64, first: i64, second: i64) {
    with_run(|run| {
        run.registers.site.store(site, Ordering::Relaxed);
        match run.faults[fault as usize].clone() {
            Fault::Plain(text) => run.fail(text),
            Fault::Numbers([start, middle, end]) => run.fail(format!("{start}{first}{middle}{second}{end}")),
            Fault::OutOfFuel => run.stop(Stop::Unfinished),
        }
    });
}

/// Called around a foreign function that may print through the C library, so that the order holds.
pub(crate) extern "C" fn flush_all() {
    with_run(Run::flush);
    // SAFETY: a null stream means all of them.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}

/// From now on, a program that the system stops for a bad address or instruction ends the process with a message and status
/// 1, after what it has printed. That is for a `main` function; only unchecked and raw accesses can get so far.
pub fn exit_on_crash() {
    #[cfg(unix)]
    {
        extern "C" fn handle(_: libc::c_int) {
            const MESSAGE: &[u8] = b"error: the program crashed, on a bad address or a fault that was not checked\n";
            // SAFETY: both functions may be called in a handler, and get valid buffers.
            unsafe {
                _ = CURRENT.try_with(|run| {
                    if let Some(run) = run.try_borrow().ok().filter(|run| !run.captures_output) {
                        libc::write(1, run.output.as_ptr().cast(), run.output.len());
                    }
                });
                libc::write(2, MESSAGE.as_ptr().cast(), MESSAGE.len());
                libc::_exit(1);
            }
        }
        // SAFETY: all zeros are an empty action, and the handler has the type that it needs without `SA_SIGINFO`.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = handle as *const () as usize;
            action.sa_flags = libc::SA_ONSTACK;
            for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE] {
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
        }
    }
}
