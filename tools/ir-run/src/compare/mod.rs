//! Runs the functions of two programs on the same arguments.
//!
//! The first program is the one that counts. Whatever is undefined in it takes its bits from a pattern, and it runs with
//! several patterns. If they give different outcomes, those arguments prove nothing.

mod arguments;
mod promises;

use std::fmt;

use ir_opt::ir::{ApFloat, ApInt, on_large_stack};
use ir_opt::{Diagnostic, Ir};
use rustc_hash::FxHashMap;

use crate::data::{parts_of, row_major_strides};
use crate::program::Entry;
use crate::{Array, Options, Program, Stop};

const TRIALS: u64 = 200;
/// How many trips and calls the first program may make in a run. The second has far more, so that only a real hang shows.
const FUEL: u64 = 2_000_000;
const MORE_FUEL: u64 = 16 * FUEL;
/// After so many trips and calls, or so many bytes of arguments, a function has had its share.
const MOST_FUEL: u64 = 4 * FUEL;
const MOST_BYTES: usize = 4 << 20;
const MOST_SIMPLIFICATIONS: usize = 2000;
const PATTERNS: [u8; 4] = [0x00, 0xA5, 0xFF, 0x5A];

/// What [`compare`] found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Comparison {
    /// How many functions were compared on some arguments.
    pub functions: usize,
    /// How many runs were compared.
    pub runs: usize,
    /// How many were left out, as the first program trapped, depended on something undefined, or did not end.
    pub left_out: usize,
    /// Each function that could not be compared, and why.
    pub skipped: Vec<(String, String)>,
    /// One for each function that differs.
    pub differences: Vec<Difference>,
}

/// Arguments for which two functions differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// The name of the function.
    pub function: String,
    /// The simplest such arguments that were found.
    pub arguments: Vec<Array>,
    /// What differs.
    pub description: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "`@{}` differs: {}", self.function, self.description)?;
        self.arguments
            .iter()
            .enumerate()
            .try_for_each(|(index, argument)| write!(out, "\n  argument #{index}: {argument}"))
    }
}

/// All that can be seen of a run.
#[derive(Clone, PartialEq)]
struct Outcome {
    results: Result<Vec<Array>, Stop>,
    arguments: Vec<Array>,
    printed: Vec<u8>,
    globals: Vec<u8>,
}

struct Pair<'a> {
    programs: [&'a mut Program; 2],
    entry: &'a Entry,
    tolerance: f64,
    burnt: u64,
}

enum Verdict {
    Same,
    ProvesNothing,
    Differs(String),
}

fn is_close(array: &Array, one: &ApInt, other: &ApInt, tolerance: f64) -> bool {
    let Some(format) = parts_of(array.element).0.float_format().filter(|_| one != other) else { return one == other };
    let [one, other] = [one, other].map(|bits| ApFloat::from_int_bits(format, bits).to_f64());
    let is_near = tolerance > 0.
        && one.is_finite()
        && other.is_finite()
        && (one - other).abs() <= tolerance * one.abs().max(other.abs()).max(1.);
    one.is_nan() && other.is_nan() || is_near
}

fn array_difference(what: &str, lists: [&[Array]; 2], tolerance: f64) -> Option<String> {
    lists[0].iter().zip(lists[1]).enumerate().filter(|(_, (one, other))| one != other).find_map(
        |(number, (one, other))| {
            if one.shape != other.shape {
                return Some(format!(
                    "{what} #{number} is a `{}` in the first program, and a `{}` in the second",
                    one.ty(),
                    other.ty()
                ));
            }
            let index =
                one.numbers().zip(other.numbers()).position(|(lhs, rhs)| !is_close(one, &lhs, &rhs, tolerance))?
                    / parts_of(one.element).1;
            let steps = row_major_strides(&one.shape).into_iter().zip(&one.shape);
            let position: Vec<i64> = steps.map(|(stride, extent)| index as i64 / stride % extent).collect();
            let place = if position.is_empty() { String::new() } else { format!(" at {position:?}") };
            Some(format!(
                "{what} #{number}{place} is {} in the first program, and {} in the second",
                one.at(index),
                other.at(index)
            ))
        },
    )
}

/// Printed numbers are held to the same rules as results.
fn text_difference(texts: [&[u8]; 2], tolerance: f64) -> Option<String> {
    let [one, other] = texts.map(|text| String::from_utf8_lossy(text).replace("-nan", "nan"));
    let words =
        |line: &'_ str| line.split_inclusive([' ', ',', '(', ')', '[', ']']).map(String::from).collect::<Vec<_>>();
    let value = |word: &str| {
        word.trim_end_matches([' ', ',', '(', ')', '[', ']']).parse::<f64>().ok().filter(|_| tolerance > 0.)
    };
    let are_near = |(lhs, rhs): (&String, &String)| {
        lhs == rhs
            || value(lhs)
                .zip(value(rhs))
                .is_some_and(|(lhs, rhs)| (lhs - rhs).abs() <= tolerance * lhs.abs().max(rhs.abs()).max(1.))
    };
    let [lines, other_lines] = [&one, &other].map(|text| text.split('\n').collect::<Vec<_>>());
    let agrees = |index: usize| {
        let both = lines.get(index).zip(other_lines.get(index)).map(|(lhs, rhs)| (words(lhs), words(rhs)));
        both.is_some_and(|(lhs, rhs)| lhs.len() == rhs.len() && lhs.iter().zip(&rhs).all(are_near))
    };
    let index = (0..lines.len().max(other_lines.len())).find(|&index| !agrees(index))?;
    let [lhs, rhs] =
        [&lines, &other_lines].map(|lines| lines.get(index).map_or("missing".into(), |line| format!("{line:?}")));
    Some(format!("printed line {} is {lhs} in the first program, and {rhs} in the second", index + 1))
}

impl Pair<'_> {
    fn run(&mut self, side: usize, arguments: &[Array], fuel: u64, garbage: u8) -> Outcome {
        let program = &mut *self.programs[side];
        program.reset(fuel, garbage);
        let mut arguments = arguments.to_vec();
        let results = program.call(&self.entry.name.text(), &mut arguments);
        self.burnt += fuel - program.fuel_left();
        Outcome { results, arguments, printed: program.take_output(), globals: program.globals() }
    }

    fn difference(&self, first: &Outcome, second: &Outcome) -> Option<String> {
        let in_results = match (&first.results, &second.results) {
            (Ok(one), Ok(other)) => array_difference("result", [one, other], self.tolerance),
            (one, other) if one == other => None,
            (_, Err(stop)) => Some(format!("only the second program stops: {stop}")),
            (Err(stop), _) => Some(format!("only the first program stops: {stop}")),
        };
        in_results
            .or_else(|| array_difference("afterwards, argument", [&first.arguments, &second.arguments], self.tolerance))
            .or_else(|| text_difference([&first.printed, &second.printed], self.tolerance))
    }

    fn judge(&mut self, arguments: &[Array]) -> Verdict {
        let first = self.run(0, arguments, FUEL, PATTERNS[0]);
        if matches!(first.results, Err(Stop::Fault(_) | Stop::Unfinished))
            || PATTERNS[1..].iter().any(|&garbage| self.run(0, arguments, FUEL, garbage) != first)
        {
            return Verdict::ProvesNothing;
        }
        for garbage in [PATTERNS[0], PATTERNS[1]] {
            let second = self.run(1, arguments, MORE_FUEL, garbage);
            if let Some(description) = self.difference(&first, &second) {
                return Verdict::Differs(description);
            }
        }
        Verdict::Same
    }

    fn simplify(&mut self, mut arguments: Vec<Array>, mut description: String) -> Difference {
        self.burnt = 0;
        let mut tried = vec![arguments.clone()];
        let mut bytes = 0;
        'smaller: loop {
            for candidate in arguments::simpler(&self.entry.inputs, &arguments) {
                bytes += candidate.iter().map(|array| array.bytes.len()).sum::<usize>();
                if tried.len() >= MOST_SIMPLIFICATIONS || self.burnt >= MOST_FUEL || bytes > MOST_BYTES {
                    break;
                }
                if !tried.contains(&candidate) {
                    tried.push(candidate.clone());
                    if let Verdict::Differs(found) = self.judge(&candidate) {
                        (arguments, description) = (candidate, found);
                        continue 'smaller;
                    }
                }
            }
            return Difference { function: self.entry.name.text().into(), arguments, description };
        }
    }

    fn compare(mut self, comparison: &mut Comparison) {
        let before = comparison.runs;
        let mut bytes = 0;
        for trial in 0..if self.entry.inputs.is_empty() { 1 } else { TRIALS } {
            let Some(arguments) = arguments::for_trial(&self.entry.inputs, trial) else { continue };
            bytes += arguments.iter().map(|array| array.bytes.len()).sum::<usize>();
            match self.judge(&arguments) {
                Verdict::Same => comparison.runs += 1,
                Verdict::ProvesNothing => comparison.left_out += 1,
                Verdict::Differs(description) => {
                    comparison.runs += 1;
                    comparison.differences.push(self.simplify(arguments, description));
                    break;
                }
            }
            if self.burnt >= MOST_FUEL || bytes > MOST_BYTES {
                break;
            }
        }
        match comparison.runs > before {
            true => comparison.functions += 1,
            false => comparison
                .skipped
                .push((self.entry.name.text().into(), "no arguments were found on which it ends well".into())),
        }
    }
}

fn compile_both(programs: [&Ir; 2], entries: &[&Entry], options: &Options) -> Result<[Program; 2], Diagnostic> {
    let names: Vec<_> = entries.iter().map(|entry| entry.name.text()).collect();
    let names: Vec<&str> = names.iter().map(|name| &**name).collect();
    let compile =
        |ir: &Ir| Program::compile(ir.clone(), &names, options).map_err(|error| error.diagnostics()[0].clone());
    Ok([compile(programs[0])?, compile(programs[1]).map_err(|error| error.with_prefix("in the second program, "))?])
}

/// Runs the functions that both programs have on the same arguments, and compares their results, their buffers and what they
/// print. Floats must be equal, or all NaN, or differ by at most `tolerance` times the larger of them and 1. With `only`, just
/// the function of that name is run. Of `options`, the libraries and the optimization count.
///
/// ```
/// let halve = |op: &str| ir_opt::parse(&format!(
///     "func.func @halve(%x: i8, %one: i8) -> i8 {{\n %c1 = arith.constant 1 : i8\n %y = {op} %x, %c1 : i8\n return %y : i8 }}"
/// ));
/// let found = ir_run::compare(&halve("arith.shrsi")?, &halve("arith.shrui")?, None, 0.0, &Default::default());
/// assert_eq!(found.differences[0].arguments[0].to_string(), "-1 : i8");
/// # Ok::<(), ir_opt::Error>(())
/// ```
pub fn compare(first: &Ir, second: &Ir, only: Option<&str>, tolerance: f64, options: &Options) -> Comparison {
    on_large_stack(|| {
        let options = Options { checks: true, captures_output: true, is_strict: true, ..options.clone() };
        let entries = |ir: &Ir| ir.root().children(ir).filter_map(|op| Entry::of(ir, op)).collect::<Vec<_>>();
        let others: FxHashMap<_, Entry> = entries(second).into_iter().map(|entry| (entry.name, entry)).collect();
        let mut guarded = first.clone();
        promises::assert_all(&mut guarded);
        let mut comparison = Comparison::default();
        let mut common = Vec::new();
        for entry in entries(first).into_iter().filter(|entry| only.is_none_or(|name| name == entry.name.text())) {
            let obstacle = match others.get(&entry.name) {
                None => Some("the second program lacks it".into()),
                Some(other) if (&other.inputs, &other.results) != (&entry.inputs, &entry.results) => {
                    Some("it has another type in the second program".into())
                }
                Some(_) => entry.check_types().err().map(|error| error.message().into()),
            };
            match obstacle {
                Some(reason) => comparison.skipped.push((entry.name.text().into(), reason)),
                None => common.push(entry),
            }
        }

        // One function that cannot be compiled must not keep the others from it, so a group that fails is halved.
        let all: Vec<&Entry> = common.iter().collect();
        let mut groups = vec![&all[..]];
        while let Some(group) = groups.pop().filter(|group| !group.is_empty()) {
            match (compile_both([&guarded, second], group, &options), group) {
                (Ok([mut one, mut other]), _) => {
                    for entry in group {
                        Pair { programs: [&mut one, &mut other], entry, tolerance, burnt: 0 }.compare(&mut comparison);
                    }
                }
                (Err(error), [only]) => comparison.skipped.push((only.name.text().into(), error.message().into())),
                (Err(_), _) => groups.extend([&group[group.len() / 2..], &group[..group.len() / 2]]),
            }
        }
        comparison
    })
}
