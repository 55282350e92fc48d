//! Divides one counter's readings among steps that overlap, by CPU time and to the microjoule.
//!
//! What the counter shows while any step is open goes into a pool. A step that ends draws its
//! part of the CPU time used by all open steps so far, and the last one takes what is left.

use std::collections::BTreeMap;
use std::time::Duration;

#[derive(Debug, Default)]
pub(super) struct Pool {
    /// The reading at which each open step began, oldest first.
    open: BTreeMap<u64, u64>,
    issued: u64,
    latest: u64,
    undrawn: u64,
}

/// A step's claim on the pool.
#[derive(Debug)]
pub(super) struct Ticket {
    number: u64,
    began_alone: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Share {
    pub microjoules: u64,
    /// No other step was open at any time during this one.
    pub alone: bool,
}

impl Pool {
    pub fn join(&mut self, reading: u64) -> Ticket {
        self.advance(reading);
        self.issued += 1;
        let ticket = Ticket { number: self.issued, began_alone: self.open.is_empty() };
        self.open.insert(ticket.number, reading);
        ticket
    }

    /// `others` gives the CPU time so far of the steps that stay open, and is asked only if any do.
    pub fn leave(
        &mut self,
        ticket: Ticket,
        reading: u64,
        cpu: Duration,
        others: impl FnOnce() -> Duration,
    ) -> Share {
        self.advance(reading);
        let own_span = reading - self.open.remove(&ticket.number).unwrap_or(reading);
        let microjoules = match self.open.first_key_value() {
            None => self.undrawn,
            Some((_, oldest)) => {
                let (own, all) = (cpu.as_micros(), cpu.saturating_add(others()).as_micros());
                let by_cpu = (u128::from(self.undrawn) * own).checked_div(all).unwrap_or(0);
                // Neither this step nor the rest can have used more than was read while they ran.
                let at_least = self.undrawn.saturating_sub(reading - oldest);
                (by_cpu as u64).min(own_span).max(at_least)
            }
        };
        self.undrawn -= microjoules;
        Share { microjoules, alone: ticket.began_alone && ticket.number == self.issued }
    }

    fn advance(&mut self, reading: u64) {
        if !self.open.is_empty() {
            self.undrawn += reading - self.latest;
        }
        self.latest = reading;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    fn shared(microjoules: u64) -> Share {
        Share { microjoules, alone: false }
    }

    #[test]
    fn a_lone_step_gets_its_reading_and_none_of_the_time_before() {
        let mut pool = Pool::default();
        let ticket = pool.join(500);
        let share = pool.leave(ticket, 800, SECOND, || unreachable!());
        assert_eq!(share, Share { microjoules: 300, alone: true });
    }

    #[test]
    fn steps_side_by_side_divide_by_cpu_time_whichever_ends_first() {
        for (first, second, expected) in [(3, 1, 750), (1, 3, 250)] {
            let mut pool = Pool::default();
            let (one, other) = (pool.join(0), pool.join(0));
            assert_eq!(pool.leave(one, 1000, SECOND * first, || SECOND * second), shared(expected));
            assert_eq!(
                pool.leave(other, 1000, SECOND * second, || SECOND),
                shared(1000 - expected)
            );
        }
    }

    #[test]
    fn an_idle_step_keeps_what_was_read_before_it_had_company() {
        let mut pool = Pool::default();
        let (idle, busy) = (pool.join(0), pool.join(900));
        assert_eq!(pool.leave(idle, 1000, Duration::ZERO, || SECOND), shared(900));
        assert_eq!(pool.leave(busy, 1100, SECOND, || SECOND), shared(200));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), ..Default::default() })]

        #[test]
        fn shares_sum_to_what_was_read_and_none_exceeds_its_own_span(
            moves in prop::collection::vec((any::<bool>(), 0..1000u64, 0..50u32, 0..50u32), 0..60),
        ) {
            let (mut pool, mut open) = (Pool::default(), Vec::new());
            let (mut now, mut read, mut drawn) = (0, 0, 0);
            let endings = vec![(false, 7, 1, 1); moves.len()];
            for (starts, advance, own, others) in moves.into_iter().chain(endings) {
                now += advance;
                read += if open.is_empty() { 0 } else { advance };
                if starts {
                    open.push((pool.join(now), now));
                } else if !open.is_empty() {
                    let (ticket, began) = open.remove(advance as usize % open.len());
                    let share = pool.leave(ticket, now, SECOND * own, || SECOND * others);
                    prop_assert!(share.microjoules <= now - began);
                    drawn += share.microjoules;
                }
            }
            prop_assert_eq!(drawn, read);
        }
    }
}
