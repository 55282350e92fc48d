//! The energy that a step took: read from a counter, else worked out from its CPU time.

mod counter;
mod estimate;
#[cfg(target_os = "linux")]
mod perf;
mod pool;
mod powercap;
mod survey;
mod sysfs;

use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::mapping::EnergyModel;
use crate::process;
use crate::standard::{Energy, Provenance};
use counter::{Counter, Reading};
use estimate::Estimate;
use pool::{Pool, Ticket};

pub use estimate::cpu_name;
pub use survey::{Candidate, Source};

/// Less CPU time than this calibrates nothing.
const SHORTEST_CALIBRATION: Duration = Duration::from_millis(100);

/// The best source of energy figures that this machine offers.
#[derive(Debug)]
pub struct Meter {
    counter: Option<Counter>,
    /// What became of each counter that was tried.
    counters_tried: Vec<Candidate>,
    estimate: Estimate,
    books: Mutex<Books>,
}

#[derive(Debug, Default)]
struct Books {
    pool: Pool,
    steps: usize,
    measured_uj: u64,
    measured_cpu: Duration,
    doubt: Option<Doubt>,
}

/// Why a step was not measured, though a counter is being read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Doubt {
    /// The counter cannot be relied on for that time.
    #[error("the counter stood still, jumped or could not be read during a step")]
    Stuck,
    /// The step fell between two of the counter's updates, or could have.
    #[error("a step was shorter than the millisecond that the counter takes to advance")]
    TooShort,
    /// The reading had to be divided.
    #[error("steps overlapped")]
    Shared,
}

/// A step that is being metered.
#[derive(Debug)]
pub struct Window<'a> {
    meter: &'a Meter,
    start: Option<Start>,
}

#[derive(Debug)]
struct Start {
    ticket: Ticket,
    reading: Reading,
    time: Instant,
}

impl Meter {
    /// Finds the source.
    pub fn detect() -> Self {
        Self::with_sysfs(Path::new("/sys"))
    }

    /// Looks for counters under this root. It must never come from a user's setting, which would
    /// let any figure be signed as a reading.
    pub fn with_sysfs(root: &Path) -> Self {
        let (counter, counters_tried) = survey::counters(root);
        Self { counter, counters_tried, estimate: Estimate::default(), books: Mutex::default() }
    }

    /// Uses whichever of these is for this CPU in place of the guess.
    pub fn with_models(self, models: &[EnergyModel]) -> Self {
        Self { estimate: Estimate::among(models), ..self }
    }

    /// Whether figures come from a counter, which overlapping steps would have to share.
    pub fn reads_a_counter(&self) -> bool {
        self.counter.is_some()
    }

    /// The best that a figure can be.
    pub fn provenance(&self) -> Provenance {
        if self.reads_a_counter() { Provenance::Measured } else { self.estimate.provenance() }
    }

    /// The source in use, and before it each better one with the reason why not.
    pub fn survey(&self) -> (Vec<Candidate>, Candidate) {
        let mut passed_over = self.counters_tried.clone();
        if let Some(counter) = passed_over.pop_if(|_| self.reads_a_counter()) {
            return (passed_over, counter);
        }
        let (model, estimate) = self.estimate.survey();
        passed_over.extend(model);
        (passed_over, estimate)
    }

    /// How many steps have been metered.
    pub fn steps(&self) -> usize {
        self.books().steps
    }

    /// Why the latest step that was not measured was not.
    pub fn doubt(&self) -> Option<Doubt> {
        self.books().doubt
    }

    /// The model that the steps measured so far bear out.
    pub fn calibration(&self) -> Option<EnergyModel> {
        let Books { measured_uj, measured_cpu, .. } = *self.books();
        if measured_cpu < SHORTEST_CALIBRATION {
            return None;
        }
        let (joules, seconds) = (measured_uj as f64 / 1e6, measured_cpu.as_secs_f64());
        Some(EnergyModel {
            cpu: cpu_name()?,
            milliwatts: (joules / seconds * 100.0).round().max(1.0) as u64 * 10,
            source: format!("RAPL read {joules:.1} J over {seconds:.2} CPU-seconds of a harvest"),
        })
    }

    /// Starts a step.
    pub fn open(&self) -> Window<'_> {
        let start = self.counter.as_ref().map(|counter| {
            // Reading under the lock keeps the pool's readings in order.
            let mut books = self.books();
            let reading = counter.read();
            Start { ticket: books.pool.join(reading.microjoules), reading, time: Instant::now() }
        });
        Window { meter: self, start }
    }

    /// Runs a command on our own standard streams, as one step with all that it starts. This
    /// process must have no other children meanwhile.
    pub fn run(&self, command: &mut Command) -> io::Result<(ExitStatus, Energy)> {
        let window = self.open();
        let (status, cpu) = process::run_family(command)?;
        Ok((status, window.close(cpu)))
    }

    fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Window<'_> {
    /// Ends a step that used this much CPU time. The figure is final.
    pub fn close(mut self, cpu: Duration) -> Energy {
        let mut books = self.meter.books();
        books.steps += 1;
        let estimate = self.meter.estimate.of(cpu);
        let (Some(start), Some(counter)) = (self.start.take(), &self.meter.counter) else {
            return estimate;
        };
        let too_short = start.time.elapsed() < counter.resolution();
        let end = counter.read();
        let others = process::cpu_of_running_descendants;
        let share = books.pool.leave(start.ticket, end.microjoules, cpu, others);
        let read = |provenance| Energy { microjoules: share.microjoules, provenance };
        if !end.follows_steadily(&start.reading) {
            books.doubt = Some(if too_short { Doubt::TooShort } else { Doubt::Stuck });
            // What the counter did show was still spent.
            Energy { microjoules: estimate.microjoules.max(share.microjoules), ..estimate }
        } else if too_short || !share.alone {
            books.doubt = Some(if too_short { Doubt::TooShort } else { Doubt::Shared });
            read(Provenance::Modelled)
        } else {
            books.measured_uj += share.microjoules;
            books.measured_cpu += cpu;
            read(Provenance::Measured)
        }
    }
}

impl Drop for Window<'_> {
    /// An abandoned step must not count as company for all later ones.
    fn drop(&mut self) {
        if let (Some(start), Some(counter)) = (self.start.take(), &self.meter.counter) {
            let mut books = self.meter.books();
            let now = counter.read().microjoules;
            books.pool.leave(start.ticket, now, Duration::ZERO, || Duration::MAX);
        }
    }
}
