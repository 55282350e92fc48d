//! Runs a property on every value of its domain, on all cores.
//!
//! Threads take blocks of values in order, and their results are read in the same order. So the
//! counterexample is the first value that fails, however many cores there are.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::channel::{Ending, Reach};
use super::panics::quietly;

const LARGEST_BLOCK: u64 = 1 << 20;
/// Enough for threads to end together when some values take longer than others.
const BLOCKS_PER_THREAD: u64 = 256;
/// What a program's main thread usually has.
const STACK_BYTES: usize = 8 << 20;

/// What some values did at a proof's covers, with a bit for each.
#[derive(Clone, Copy, Debug)]
pub struct Marks {
    /// Some value got this far.
    pub reached: u64,
    /// The condition held for a value that an assumption may yet discard.
    pub pending: u64,
    /// The condition held for a value that ran to the end.
    pub satisfied: u64,
}

impl Marks {
    /// Before any value.
    pub const NONE: Self = Self { reached: 0, pending: 0, satisfied: 0 };

    fn reach(self, cover: usize) -> Reach {
        match (self.satisfied >> cover & 1, self.reached >> cover & 1) {
            (1, _) => Reach::Satisfied,
            (_, 1) => Reach::Unsatisfied,
            _ => Reach::Unreachable,
        }
    }
}

/// A property over a domain.
#[derive(Clone, Copy, Debug)]
pub struct Proof {
    /// Its arguments, as written.
    pub domain: &'static str,
    /// How many values they have together.
    pub size: u64,
    /// The name of each cover.
    pub covers: &'static [&'static str],
    /// The longest that it may take.
    pub budget_ms: u64,
    /// Tries the values from the first index up to the second, keeping the first at the current one.
    pub sweep: fn(&mut u64, u64) -> Result<Marks, String>,
    /// The value at an index, for people.
    pub describe: fn(u64) -> String,
}

/// The index of a value that failed, and how.
type Failure = (u64, String);

impl Proof {
    /// Decides the property, unless that takes longer than `budget`.
    pub(super) fn prove(self, budget: Option<Duration>) -> Ending {
        self.prove_on(thread::available_parallelism().map_or(1, NonZeroUsize::get) as u64, budget)
    }

    fn prove_on(self, threads: u64, budget: Option<Duration>) -> Ending {
        if self.size == u64::MAX {
            return Ending::Undecided(format!("{} has too many values to try", self.domain));
        }
        let block = (self.size / threads / BLOCKS_PER_THREAD).clamp(1, LARGEST_BLOCK);
        let blocks = self.size.div_ceil(block);
        let (next, (sender, results)) = (Arc::new(AtomicU64::new(0)), mpsc::channel());
        for _ in 0..threads {
            let (next, sender) = (next.clone(), sender.clone());
            let work = move || {
                let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
                for number in numbers.take_while(|&number| number < blocks) {
                    let result = self.try_block(number * block, block);
                    let failed = result.is_err();
                    if sender.send((number, result)).is_err() || failed {
                        next.fetch_max(blocks, Relaxed);
                    }
                }
            };
            // Never joined: a thread may be stuck on a value that no longer matters.
            let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
        }
        drop(sender);

        let (started, mut early, mut all) = (Instant::now(), BTreeMap::new(), Marks::NONE);
        for number in 0..blocks {
            let result = loop {
                if let Some(result) = early.remove(&number) {
                    break result;
                }
                let left =
                    budget.map_or(Some(Duration::MAX), |it| it.checked_sub(started.elapsed()));
                let Some(arrived) = left.and_then(|left| results.recv_timeout(left).ok()) else {
                    let (tried, seconds) = (number * block, started.elapsed().as_secs_f64());
                    let progress = format!("{tried} of {} values in {seconds:.1} s", self.size);
                    return Ending::Undecided(format!("it got through only {progress}"));
                };
                early.extend([arrived]);
            };
            match result {
                Ok(marks) => {
                    all.reached |= marks.reached;
                    all.satisfied |= marks.satisfied;
                }
                Err(failure) => return self.refuted(failure),
            }
        }
        let covers = self.covers.iter().enumerate().map(|(at, &name)| (name.into(), all.reach(at)));
        Ending::Proved { domain: self.domain.into(), size: self.size, covers: covers.collect() }
    }

    fn try_block(self, start: u64, length: u64) -> Result<Marks, Failure> {
        let (mut at, end) = (start, start.saturating_add(length).min(self.size));
        quietly(|| (self.sweep)(&mut at, end)).and_then(|swept| swept).map_err(|why| (at, why))
    }

    /// A domain that cannot make one of its values has shown nothing about the property.
    fn refuted(self, (index, message): Failure) -> Ending {
        match quietly(|| (self.describe)(index)) {
            Ok(counterexample) => Ending::Refuted { counterexample, message },
            Err(why) => Ending::Undecided(format!("value {index} could not be made: {why}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proof(size: u64, sweep: fn(&mut u64, u64) -> Result<Marks, String>) -> Proof {
        let describe = |index| format!("n = {index}");
        Proof { domain: "(n)", size, covers: &["a", "b", "c"], budget_ms: 0, sweep, describe }
    }

    fn hang() -> ! {
        loop {
            thread::park();
        }
    }

    #[test]
    fn the_first_failure_is_reported_whatever_later_values_do() {
        let proof = proof(100_000, |at, end| {
            while *at < end {
                assert!(*at < 777 || *at >= 2_000, "too big");
                if *at >= 2_000 {
                    hang();
                }
                *at += 1;
            }
            Ok(Marks::NONE)
        });
        for threads in [1, 2, 7, 32] {
            let Ending::Refuted { counterexample, message } = proof.prove_on(threads, None) else {
                panic!("it held on {threads} threads");
            };
            assert_eq!(counterexample, "n = 777");
            assert!(message.contains("prover.rs") && message.ends_with("too big"), "{message}");
        }
    }

    #[test]
    fn every_value_is_tried_once_and_covers_are_gathered() {
        static TRIED: AtomicU64 = AtomicU64::new(0);
        let proof = proof(100_003, |at, end| {
            TRIED.fetch_add((*at..end).sum(), Relaxed);
            Ok(Marks { reached: 0b011, pending: 0, satisfied: u64::from(end == 100_003) })
        });
        let Ending::Proved { covers, .. } = proof.prove_on(3, None) else { panic!("it holds") };
        let states: Vec<_> = covers.into_iter().map(|(_, reach)| reach).collect();
        assert_eq!(states, [Reach::Satisfied, Reach::Unsatisfied, Reach::Unreachable]);
        assert_eq!(TRIED.load(Relaxed), (0..100_003).sum::<u64>());
    }

    #[test]
    fn an_overrun_or_an_uncountable_domain_is_undecided() {
        let stuck = proof(10, |_, _| hang()).prove(Some(Duration::from_millis(1)));
        let endless = proof(u64::MAX, |_, _| Ok(Marks::NONE)).prove(None);
        assert!(matches!((stuck, endless), (Ending::Undecided(_), Ending::Undecided(_))));
    }
}
