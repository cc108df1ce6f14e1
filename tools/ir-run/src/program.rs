//! A compiled program, and the calls into it.
#![allow(unsafe_code, reason = "it calls compiled code, and reads the buffers that this gives")]

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use ir_opt::dialects::func;
use ir_opt::ir::{
    ApInt, DYNAMIC, Location, Name, Op, SymbolTables, Type, Visibility, counted, did_you_mean, on_large_stack,
};
use ir_opt::{Diagnostic, Error, Ir, llvm};

use crate::data::{are_alike, element_size, for_each_offset, parts_of, row_major_strides, width_of};
use crate::link::{Image, Memory};
use crate::prepare::prepare;
use crate::runtime::{self, Heap, Registers, Run};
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

/// A function that can be called from outside, with the types that it has in the source.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub name: Name,
    pub location: Location,
    pub inputs: Vec<Type>,
    pub results: Vec<Type>,
}

impl Entry {
    /// `None` unless `op` is a function with a body.
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let (inputs, results) = if let Some(function) = op.cast::<func::ops::Func>(ir) {
            function
                .function_type(ir)
                .as_type()?
                .as_function()
                .map(|(inputs, results)| (inputs.into(), results.into()))?
        } else {
            let signature = op.cast::<llvm::ops::Func>(ir)?.signature(ir);
            (signature.inputs.to_vec(), signature.result.into_iter().collect())
        };
        (!op.region(ir, 0).is_empty(ir)).then_some(Self {
            name: op.symbol_name(ir)?,
            location: op.location(ir),
            inputs,
            results,
        })
    }

    pub fn check_types(&self) -> Result<(), Diagnostic> {
        let is_array = |ty: &Type| {
            let is_strided = !ty.is_memref() || ir_opt::dialects::shapes::Strided::of(*ty).is_some();
            element_size(ty.element_or_self()).is_some() && (!ty.is_shaped() || ty.rank().is_some()) && is_strided
        };
        match self.inputs.iter().chain(&self.results).find(|ty| !is_array(ty)) {
            Some(ty) => {
                Err(self
                    .error(format!("passes a `{ty}`, but an entry can pass only numbers and ranked arrays of them")))
            }
            None => Ok(()),
        }
    }

    fn error(&self, message: String) -> Diagnostic {
        Diagnostic::error(format!("`@{}` {message}", self.name)).at(self.location)
    }
}

fn entries_of(ir: &Ir) -> impl Iterator<Item = (Op, Entry)> {
    ir.root().children(ir).filter_map(|op| Some((op, Entry::of(ir, op)?)))
}

/// The name of the function that a program starts at: `main`, or else its only public function.
///
/// # Errors
/// If it has neither.
pub fn default_entry(ir: &Ir) -> Result<String, Diagnostic> {
    let all: Vec<(Op, Entry)> = entries_of(ir).collect();
    let public: Vec<String> = all
        .iter()
        .filter(|(op, _)| op.visibility(ir) == Visibility::Public)
        .map(|(_, entry)| entry.name.text().into())
        .collect();
    match &public[..] {
        _ if all.iter().any(|(_, entry)| entry.name.as_bytes() == b"main") => Ok("main".into()),
        [only] => Ok(only.clone()),
        _ => {
            let error =
                Diagnostic::error(format!("there is no `@main`, and {}", counted(public.len(), "public function")));
            Err(error.at(ir.root().location(ir)).with_help("name the function to run with `--entry`"))
        }
    }
}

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

fn no_such_function(ir: &Ir, name: &str) -> Diagnostic {
    let error = Diagnostic::error(format!("there is no function `@{name}` with a body")).at(ir.root().location(ir));
    let names: Vec<String> = entries_of(ir).map(|(_, entry)| entry.name.text().into()).collect();
    did_you_mean(error, name, names.iter().map(String::as_str))
}

fn is_buffer(ty: Type) -> bool {
    ty.is_tensor() || ty.is_memref()
}

/// How many words a value of type `ty` is passed in.
fn word_count(ty: Type) -> usize {
    let (part, count) = parts_of(ty.element_or_self());
    match ty.rank() {
        Some(rank) if is_buffer(ty) => 3 + 2 * rank,
        _ => width_of(part).unwrap_or(0).div_ceil(64) as usize * count * ty.element_count().unwrap_or(1) as usize,
    }
}

/// The offset, the sizes and the strides of a buffer, as its descriptor has them.
type BufferLayout = Vec<i64>;

/// A layout that a buffer of type `ty` may have with the extents in `shape`, and how many elements that spans.
fn layout_for(ty: Type, shape: &[i64]) -> (BufferLayout, i64) {
    let dense = row_major_strides(shape);
    let stated = ir_opt::dialects::shapes::Strided::of(ty).filter(|_| ty.layout().is_some());
    let Some(stated) = stated else { return ([&[0], shape, &dense].concat(), shape.iter().product()) };
    let reach = |(&size, &stride): (&i64, &i64)| {
        if stride == DYNAMIC { 0 } else { (size - 1).max(0).saturating_mul(stride.abs()) }
    };
    let mut span = shape.iter().zip(&stated.strides).map(reach).fold(1, i64::saturating_add);
    let offset = if stated.offset == DYNAMIC {
        span * i64::from(stated.strides.iter().any(|&stride| stride < 0 && stride != DYNAMIC))
    } else {
        stated.offset
    };
    let mut strides = stated.strides.to_vec();
    for (stride, &size) in strides.iter_mut().zip(shape).rev().filter(|(stride, _)| **stride == DYNAMIC) {
        *stride = span;
        span = span.saturating_mul(size.max(1));
    }
    ([&[offset], shape, &strides].concat(), span.saturating_add(offset))
}

/// Adds the words for `arguments`. It gives those that had to be copied into another layout.
fn pass_arguments(
    entry: &Entry,
    arguments: &mut [Array],
    words: &mut Vec<u64>,
) -> Result<Vec<(usize, Memory, BufferLayout)>, Diagnostic> {
    if arguments.len() != entry.inputs.len() {
        return Err(entry.error(format!(
            "takes {}, but got {}",
            counted(entry.inputs.len(), "argument"),
            arguments.len()
        )));
    }
    let mut spread = Vec::new();
    for (index, (array, &ty)) in arguments.iter_mut().zip(&entry.inputs).enumerate() {
        if !are_alike(array.element, ty.element_or_self())
            || !ir_opt::ir::compatible_shapes(&array.shape, ty.shape().unwrap_or_default())
        {
            return Err(entry.error(format!("takes a `{ty}` as argument #{index}, but got a `{}`", array.ty())));
        }
        if !is_buffer(ty) {
            for number in array.numbers() {
                words.extend(
                    (0..number.width())
                        .step_by(64)
                        .map(|start| number.lshr(start).resize(64, false).to_u64().unwrap_or(0)),
                );
            }
            continue;
        }
        let (layout, span) = layout_for(ty, &array.shape);
        let mut address = array.bytes.as_mut_ptr() as usize;
        words.extend([0, 0].into_iter().chain(layout.iter().map(|&number| number as u64)));
        let first = words.len() - layout.len() - 2;
        if ty.layout().is_some() {
            let size = element_size(array.element).unwrap_or(0);
            let too_large = || entry.error(format!("takes a `{ty}`, for whose layout there is no memory"));
            let mut memory = Memory::new((span as u64).saturating_mul(size as u64), 16).ok_or_else(too_large)?;
            let mut elements = array.bytes.chunks(size);
            let mut is_inside = true;
            for_each_offset(&array.shape, &layout[1 + array.shape.len()..], |offset| {
                let place = memory.bytes().chunks_mut(size).nth((layout[0] + offset) as usize);
                is_inside &=
                    place.zip(elements.next()).map(|(place, element)| place.copy_from_slice(element)).is_some();
            });
            if !is_inside {
                return Err(too_large());
            }
            address = memory.address;
            spread.push((index, memory, layout));
        }
        words[first..first + 2].fill(address as u64);
    }
    Ok(spread)
}

fn read_buffer(element: Type, start: u64, layout: &[i64]) -> Array {
    let (shape, strides) = layout[1..].split_at(layout.len() / 2);
    let size = element_size(element).unwrap_or(0);
    let is_dense = row_major_strides(shape) == strides && !shape.contains(&0);
    let (outer, row) = if is_dense { (&[][..], shape.iter().product::<i64>() as usize * size) } else { (shape, size) };
    let mut bytes = Vec::new();
    for_each_offset(outer, strides, |offset| {
        let address = (start as *const u8).wrapping_offset((layout[0] + offset) as isize * size as isize);
        // SAFETY: the program says that its buffer has these elements.
        bytes.extend_from_slice(unsafe { std::slice::from_raw_parts(address, row) });
    });
    Array { element, shape: shape.into(), bytes }
}

fn take_result(ty: Type, words: &[u64]) -> Array {
    let element = ty.element_or_self();
    if is_buffer(ty) {
        let layout: BufferLayout = words[2..].iter().map(|&word| word as i64).collect();
        let array = read_buffer(element, words[1], &layout);
        if ty.is_tensor() {
            runtime::free(words[0] as *mut _);
        }
        return array;
    }
    let width = width_of(parts_of(element).0).unwrap_or(1);
    let number = |words: &[u64]| {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        ApInt::from_le_bytes(width, &bytes[..width.div_ceil(8) as usize])
    };
    Array::from_numbers(element, ty.shape().unwrap_or_default(), words.chunks(width.div_ceil(64) as usize).map(number))
}
