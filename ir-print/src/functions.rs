//! Printing what is outside functions, and then the functions on threads.

use ir_core::Op;
use ir_core::internal::methods::*;
use ir_core::internal::{AliasReach, SideTable, map_runs_in_parallel, runs_of, stream_in_parallel};

use crate::chunk::{Chunk, Job, Mark, Run};
use crate::lines::Lines;
use crate::names::{self, Names, Survey};
use crate::printer::{Printer, Setting};

/// The text outside functions, and the functions that it has left holes for.
pub(crate) struct Frame<'a> {
    setting: Setting<'a>,
    threads: usize,
    names: Names,
    jobs: Vec<Job>,
    pub chunk: Chunk,
    /// Whether no function has a say in the aliases, so that each can be written as soon as it is printed. That is
    /// known only in generic form, which shows nothing but what the ops hold.
    pub has_plain_functions: bool,
}

impl<'a> Frame<'a> {
    pub fn new(setting: Setting<'a>, root: Op) -> Self {
        let Setting { ir, options, reach, .. } = setting;
        let threads = ir.threads_worth_using();
        // With these options, the names in one function depend on all the others.
        let functions = if options.unique_numbers || options.value_users { Vec::new() } else { root.work_units(ir) };
        let survey = |(): &mut (), run: &[Op]| run.iter().map(|&op| names::survey(setting, op)).collect::<Vec<_>>();
        let surveys = map_runs_in_parallel(threads, if options.generic { &functions } else { &[] }, || (), survey);
        let mut surveys = surveys.into_iter().flatten();
        let mut has_plain_functions = !options.locations && reach == AliasReach::Usual;
        let mut sizes = SideTable::default();
        for function in functions {
            let Survey { size, is_plain } = surveys.next().unwrap_or_default();
            sizes.set(function, Some(size));
            has_plain_functions &= is_plain;
        }
        let names = Names::outside(setting, root, &sizes);
        let mut printer = Printer::new(setting, &names, None, Chunk::default(), None);
        printer.op(root);
        let (chunk, jobs) = printer.finish();
        Self { setting, threads, names, jobs, chunk, has_plain_functions }
    }

    /// Gives `consume` the functions in the order of their holes.
    pub fn print_functions(&self, consume: impl FnMut(Run)) {
        let print = |lines: &mut Option<Box<Lines>>, jobs: &[Job]| self.print_run(jobs, lines);
        stream_in_parallel(self.threads, runs_of(&self.jobs, self.threads), || None, print, consume);
    }

    fn print_run(&self, jobs: &[Job], lines: &mut Option<Box<Lines>>) -> Run {
        /// Most runs fit in this, so their text is never moved. What they do not touch costs no memory.
        const ROOM: usize = 1 << 20;
        let mut chunk = Chunk { text: String::with_capacity(ROOM), ..Chunk::default() };
        let mut marks = vec![Mark::default()];
        let mut names = Names::default();
        for job in jobs {
            names = Names::inside(self.setting, job.op, &self.names, names);
            let mut printer = Printer::new(self.setting, &names, Some(&self.names), chunk, lines.take());
            printer.job(job);
            *lines = printer.lines.take();
            chunk = printer.finish().0;
            marks.push(chunk.end());
        }
        chunk.text.shrink_to_fit();
        Run { chunk, marks }
    }
}
