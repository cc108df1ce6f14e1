//! Page numbers, which the whole process shares. No two living programs have one in common, so a handle of one
//! finds no page in another. A program gives its numbers back when it is dropped.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::table::PAGE_SLOTS;

const MOST_PAGES: usize = u32::MAX as usize / PAGE_SLOTS;

/// How many returned numbers wait before they are used again, so that a handle which has just outlived its program
/// is caught too.
const RESTING_PAGES: usize = 64;

/// The numbers for one kind of record. The lowest free one goes first, as tables are indexed by them.
pub(super) struct Pool {
    /// The first number of all that are unused. Page 0 is never handed out.
    end: u32,
    free: BTreeSet<u32>,
    resting: VecDeque<u32>,
}

impl Pool {
    pub const fn new() -> Self {
        Self { end: 1, free: BTreeSet::new(), resting: VecDeque::new() }
    }

    /// Takes `count` consecutive numbers, and gives the first.
    fn take(&mut self, count: u32) -> Option<u32> {
        if let Some(first) = self.free_run(count) {
            for number in first..first + count {
                self.free.remove(&number);
            }
            return Some(first);
        }
        let first = self.end;
        self.end = first.checked_add(count).filter(|&end| end as usize <= MOST_PAGES)?;
        Some(first)
    }

    fn free_run(&self, count: u32) -> Option<u32> {
        let mut run = 0..0;
        for &number in &self.free {
            if number != run.end {
                run.start = number;
            }
            run.end = number + 1;
            if run.end - run.start == count {
                return Some(run.start);
            }
        }
        None
    }

    fn give_back(&mut self, numbers: &[u32]) {
        // A program's first pages rest longest, as they hold the handles that are most likely to be kept.
        self.resting.extend(numbers.iter().rev());
        let rested = self.resting.len().saturating_sub(RESTING_PAGES);
        self.free.extend(self.resting.drain(..rested));
        while self.free.remove(&(self.end - 1)) {
            self.end -= 1;
        }
    }
}

/// The numbers that one program holds. All threads that work on it share this.
pub(super) struct Lease {
    pool: &'static Mutex<Pool>,
    numbers: Mutex<Vec<u32>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Lease {
    pub fn new(pool: &'static Mutex<Pool>) -> Self {
        Self { pool, numbers: Mutex::default() }
    }

    /// Takes `count` consecutive numbers, and gives the first.
    pub fn take(&self, count: u32) -> u32 {
        let first = lock(self.pool).take(count);
        let first = first.expect("the programs of a process hold at most four billion records of a kind at once");
        lock(&self.numbers).extend(first..first + count);
        first
    }

    pub fn page_count(&self) -> usize {
        lock(&self.numbers).len()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        lock(self.pool).give_back(&lock(&self.numbers));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_do_not_run_out() {
        let mut pool = Pool::new();
        let kept = pool.take(1).unwrap();
        for round in 0..20_000 {
            let count = round % 7 + 1;
            let first = pool.take(count).unwrap();
            let numbers: Vec<u32> = (first..first + count).collect();
            assert!(numbers.iter().all(|number| *number != kept && !pool.resting.contains(number)));
            pool.give_back(&numbers);
        }
        assert!(pool.end < 4 * RESTING_PAGES as u32, "{}", pool.end);
    }
}
