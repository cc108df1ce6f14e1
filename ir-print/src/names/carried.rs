//! The names that the text of a carried op declares. They hold in all its regions.

use ir_core::internal::{RegionHead, Template};
use ir_core::{Op, Value};

use super::namer::Namer;
use super::{Counters, Stem};

impl Namer<'_> {
    /// Names the arguments that `op` declares.
    pub(super) fn name_declared(&mut self, op: Op, template: &Template) {
        let ir = self.ir;
        let at_start = self.counters;
        let mut unnamed = Vec::new();
        for (number, name) in (0..).zip(&template.names) {
            let Some(home) = template.home_of(ir, op, number) else { continue };
            if let Some(&namesake) = name.namesake.and_then(|index| op.operands(ir).get(index as usize)) {
                self.names.stems.set(home, Stem::Same(namesake));
            } else if let Some(kept) = self.kept.argument(home) {
                self.keep(home, kept);
            } else if !name.spelling.as_deref().is_some_and(|spelling| self.keep_parameter(home, spelling, at_start)) {
                unnamed.push(home);
            }
        }
        for argument in unnamed {
            self.name_argument(argument, true);
        }
        for (region, head) in op.regions(ir).iter().zip(&template.regions) {
            let RegionHead::Declared(numbers) = head else { continue };
            for (&argument, &number) in region.arguments(ir).iter().zip(numbers) {
                if let Some(home) = template.home_of(ir, op, number).filter(|&home| home != argument) {
                    self.names.stems.set(argument, Stem::Same(home));
                }
            }
        }
    }

    /// Keeps the name of a symbol's parameter, if that is free: a hardware module's ports are known by theirs.
    fn keep_parameter(&mut self, argument: Value, spelling: &str, at_start: Counters) -> bool {
        const LARGEST_RESPECTED: u32 = 1 << 30;
        let (digits, first_free, counter) = match spelling.strip_prefix("arg") {
            Some(digits) => (digits, at_start.arguments, &mut self.counters.arguments),
            None => (spelling, at_start.values, &mut self.counters.values),
        };
        // Generated names are not recorded as taken, so the counter must step past one that looks like them.
        if let Ok(number) = digits.parse::<u32>() {
            if !(first_free..LARGEST_RESPECTED).contains(&number) {
                return false;
            }
            *counter = (number + 1).max(*counter);
        }
        self.claim_exactly(argument, spelling)
    }

    /// Gives each group of results a name of its own, as in the text.
    pub(super) fn name_result_groups(&mut self, results: &[Value], template: &Template) {
        let mut first = 0;
        for &size in &template.result_groups {
            if let Some(&result) = results.get(first).filter(|&&result| !self.names.knows(result)) {
                self.number(result);
            }
            first += size as usize;
        }
    }
}
