//! A compiled program, and the calls into it.
#![allow(unsafe_code, reason = "it calls compiled code")]

mod entry;
mod passing;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use ir_opt::ir::{Name, SymbolTables, Type, on_large_stack};
use ir_opt::{Diagnostic, Error, Ir};

pub(crate) use self::entry::Entry;
pub use self::entry::default_entry;
use self::entry::no_such_function;
use self::passing::{pass_arguments, read_buffer, take_result, word_count};
use crate::link::{Image, Memory};
use crate::prepare::prepare;
use crate::runtime::{Heap, Registers, Run};
use crate::{Array, Options};

/// How much of the machine's stack a run may take, and how much it has for `alloca`.
const STACK_BYTES: u64 = 32 << 20;
const SCRATCH_BYTES: u64 = 256 << 20;

/// Why a call gave no results.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The arguments do not fit, or a check has failed.
    Fault(Diagnostic),
    /// The program called `exit` with this status.
    Exit(i32),
    /// A run for a comparison took too long, or too much memory.
    Unfinished,
}

impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fault(diagnostic) => diagnostic.fmt(out),
            Self::Exit(status) => write!(out, "the program exited with status {status}"),
            Self::Unfinished => out.write_str("the program did not end in time"),
        }
    }
}

impl std::error::Error for Stop {}

/// A program that is compiled once, and may be called many times. Its globals keep their values from call to call.
pub struct Program {
    entries: Vec<Entry>,
    run: Run,
    image: Image,
    scratch: Memory,
    /// What the globals that may change held at the start, if runs are strict.
    initial: Vec<Vec<u8>>,
}

impl Program {
    /// Compiles the functions called `entries`, and what they need. `ir` must verify.
    ///
    /// # Errors
    /// At whatever cannot be lowered or run, or names a symbol that is nowhere.
    pub fn compile(mut ir: Ir, entries: &[&str], options: &Options) -> Result<Program, Error> {
        on_large_stack(|| {
            let mut tables = SymbolTables::default();
            let mut ops = Vec::new();
            let mut described = Vec::new();
            for &name in entries {
                let op = tables.lookup_in(&ir, ir.root(), Name::new(name));
                let Some((op, entry)) = op.and_then(|op| Some((op, Entry::of(&ir, op)?))) else {
                    return Err(no_such_function(&ir, name).into());
                };
                entry.check_types()?;
                ops.push(op);
                described.push(entry);
            }
            let faults = prepare(&mut ir, &ops, options)?;
            let registers = Arc::<Registers>::default();
            let names: Vec<Name> = described.iter().map(|entry| entry.name).collect();
            let image = Image::link(&ir, &names, options, &registers)?;
            if options.is_strict && image.shares_memory {
                return Err(Diagnostic::error("the program hands memory to a library, which may do anything").into());
            }
            let run = Run {
                registers,
                faults,
                heap: Heap::new(options.checks, image.shares_memory),
                output: Vec::new(),
                captures_output: options.captures_output,
                is_strict: options.is_strict,
                stop: None,
            };
            let scratch = Memory::new(SCRATCH_BYTES, 1)
                .ok_or_else(|| Diagnostic::error("there is no memory for the program's stack"))?;
            let mut program = Program { entries: described, run, image, scratch, initial: Vec::new() };
            program
                .initialize()
                .map_err(|stop| Diagnostic::error(format!("a global cannot be initialized: {stop}")))?;
            Ok(program)
        })
    }

    fn initialize(&mut self) -> Result<(), Stop> {
        self.run.registers.fuel.store(u64::MAX, Relaxed);
        for start in self.image.initializers.clone() {
            self.enter(start, &[], &mut [])?;
        }
        if self.run.is_strict {
            self.initial =
                self.image.globals.iter_mut().filter(|global| global.1).map(|global| global.0.bytes().into()).collect();
        }
        Ok(())
    }

    /// Undoes all former runs. The next may make `fuel` trips and calls, and finds `garbage` wherever nothing is defined.
    pub(crate) fn reset(&mut self, fuel: u64, garbage: u8) {
        for (global, initial) in self.image.globals.iter_mut().filter(|global| global.1).zip(&self.initial) {
            global.0.bytes().copy_from_slice(initial);
        }
        self.run.heap.clear();
        self.run.output.clear();
        self.run.registers.fuel.store(fuel, Relaxed);
        self.run.registers.garbage.store(u64::from_ne_bytes([garbage; 8]), Relaxed);
    }

    pub(crate) fn fuel_left(&self) -> u64 {
        self.run.registers.fuel.load(Relaxed)
    }

    /// What the globals that may change hold now, if runs are strict.
    pub(crate) fn globals(&mut self) -> Vec<u8> {
        self.image.globals.iter_mut().filter(|global| global.1).flat_map(|global| global.0.bytes().to_vec()).collect()
    }

    /// The types of the arguments and of the results of an entry.
    pub fn signature(&self, entry: &str) -> Option<(&[Type], &[Type])> {
        self.entries
            .iter()
            .find(|known| known.name.as_bytes() == entry.as_bytes())
            .map(|entry| (&entry.inputs[..], &entry.results[..]))
    }

    /// What the program has printed since this was last asked, if its output is [captured](Options::with_output_captured).
    pub fn take_output(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.run.output)
    }

    /// Runs one of the entries. An array that is passed for a `memref` has afterwards what the program left there.
    ///
    /// # Errors
    /// If the arguments do not fit, or the program stops.
    ///
    /// # Panics
    /// If it was not compiled with that entry.
    pub fn call(&mut self, entry: &str, arguments: &mut [Array]) -> Result<Vec<Array>, Stop> {
        let number = self.entries.iter().position(|known| known.name.as_bytes() == entry.as_bytes());
        let number =
            number.unwrap_or_else(|| panic!("`{entry}` is not among the entries that the program was compiled with"));
        let entry = self.entries[number].clone();
        let mut words = Vec::new();
        let mut spread = pass_arguments(&entry, arguments, &mut words).map_err(Stop::Fault)?;
        let (start, ref abi) = self.image.entries[number];
        let mut results = vec![0; abi.results.len()];
        let expected: usize = entry.results.iter().map(|&ty| word_count(ty)).sum();
        if words.len() != abi.inputs.len() || expected != results.len() {
            return Err(Stop::Fault(entry.error("has a calling convention that cannot be called from outside".into())));
        }
        on_large_stack(|| {
            let outcome = self.enter(start, &words, &mut results);
            for (index, memory, layout) in &mut spread {
                arguments[*index] = read_buffer(arguments[*index].element, memory.address as u64, layout);
            }
            outcome?;
            let mut rest = &results[..];
            Ok(self.run.enter(|| {
                entry
                    .results
                    .iter()
                    .map(|&ty| take_result(ty, rest.split_off(..word_count(ty)).unwrap_or_default()))
                    .collect()
            }))
        })
    }

    fn enter(&mut self, start: usize, arguments: &[u64], results: &mut [u64]) -> Result<(), Stop> {
        let registers = &self.run.registers;
        let here = std::ptr::from_ref(&start) as u64;
        registers.stopped.store(0, Relaxed);
        registers.stack_limit.store(here.saturating_sub(STACK_BYTES), Relaxed);
        registers.scratch_top.store(self.scratch.address as u64, Relaxed);
        registers.scratch_end.store(self.scratch.address as u64 + SCRATCH_BYTES, Relaxed);
        // SAFETY: it is a trampoline, for which the lengths were checked, or a function that takes nothing.
        let code = unsafe { std::mem::transmute::<usize, extern "C" fn(*const u64, *mut u64)>(start) };
        self.run.enter(|| code(arguments.as_ptr(), results.as_mut_ptr()));
        self.run.stop.take().map_or(Ok(()), Err)
    }
}
