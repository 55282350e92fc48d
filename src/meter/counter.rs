//! Several hardware counters as one running total, which notes when it cannot be relied on.

use std::fmt::Debug;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{io, thread};

use super::survey::Obstacle;

/// How often RAPL updates its counters.
const RAPL_RESOLUTION: Duration = Duration::from_millis(1);
/// A package's counter that stands still for this long is stuck.
const PATIENCE: Duration = Duration::from_millis(200);
/// How often counters are read unasked. powercap's take minutes to wrap, so no lap is missed.
const SAMPLING: Duration = Duration::from_millis(250);
/// No package draws this. A counter that seems to was reset, as by a suspend.
const IMPOSSIBLE_WATTS: u128 = 5_000;
/// Amounts are kept in 2^-48 µJ, of which RAPL's 2^-32 J is a whole number.
const FRACTION_BITS: u32 = 48;

/// One hardware counter.
pub(super) trait Register: Debug + Send {
    fn count(&mut self) -> io::Result<u64>;
}

/// The part of a socket that a counter covers. `cores` lies within the package and `psys` around
/// it, so adding either would count twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Domain {
    Package,
    /// Many machines list it and leave it at zero.
    Memory,
}

/// A register, and how to understand it.
#[derive(Debug)]
pub(super) struct Channel {
    pub register: Box<dyn Register>,
    pub domain: Domain,
    pub joules_per_count: f64,
    /// After this count it starts again.
    pub largest: u64,
}

#[derive(Debug)]
struct Dial {
    channel: Channel,
    count: u64,
    moved: Instant,
    moves: u64,
    total: u128,
}

/// The counters at one moment.
#[derive(Clone, Debug)]
pub(super) struct Reading {
    /// Since they were opened.
    pub microjoules: u64,
    /// How often each package's counter has been seen to advance.
    moves: Vec<u64>,
    faults: u64,
}

#[derive(Debug)]
struct Panel {
    dials: Vec<Dial>,
    faults: u64,
}

#[derive(Debug)]
pub(super) struct Counter {
    panel: Arc<Mutex<Panel>>,
    resolution: Duration,
    /// Dropping it ends the thread that samples.
    _sampling: mpsc::Sender<()>,
}

impl Reading {
    /// Whether every package advanced since then, and nothing went wrong in between.
    pub fn follows_steadily(&self, earlier: &Self) -> bool {
        self.faults == earlier.faults && self.advanced_since(earlier)
    }

    fn advanced_since(&self, earlier: &Self) -> bool {
        self.moves.iter().zip(&earlier.moves).all(|(now, then)| now > then)
    }
}

impl Dial {
    fn new(mut channel: Channel) -> io::Result<Self> {
        let count = channel.register.count()?;
        Ok(Self { channel, count, moved: Instant::now(), moves: 0, total: 0 })
    }

    /// Takes in the latest count, and says whether all is well.
    fn update(&mut self) -> bool {
        let asked = Instant::now();
        let Ok(count) = self.channel.register.count() else { return false };
        let before = std::mem::replace(&mut self.count, count);
        if count == before {
            return self.channel.domain == Domain::Memory || asked - self.moved < PATIENCE;
        }
        let wrapped = || self.channel.largest.saturating_sub(before) + count;
        let counts = count.checked_sub(before).unwrap_or_else(wrapped);
        let unit = self.channel.joules_per_count * 1e6 * (1u64 << FRACTION_BITS) as f64;
        let amount = u128::from(counts).saturating_mul(unit as u128);
        let since = std::mem::replace(&mut self.moved, Instant::now()).elapsed();
        let possible = amount >> FRACTION_BITS <= IMPOSSIBLE_WATTS * (since + PATIENCE).as_micros();
        if possible {
            self.total += amount;
            self.moves += 1;
        }
        possible
    }
}

impl Panel {
    fn read(&mut self) -> Reading {
        for dial in &mut self.dials {
            self.faults += u64::from(!dial.update());
        }
        let total: u128 = self.dials.iter().map(|dial| dial.total).sum();
        let packages = self.dials.iter().filter(|dial| dial.channel.domain == Domain::Package);
        Reading {
            microjoules: (total >> FRACTION_BITS) as u64,
            moves: packages.map(|dial| dial.moves).collect(),
            faults: self.faults,
        }
    }

    /// The shortest step that it can measure, once it has been seen to advance.
    fn resolution(&mut self) -> Option<Duration> {
        let burst: Vec<_> = (0..8).map(|_| self.read()).collect();
        if burst.windows(2).all(|pair| pair[1].advanced_since(&pair[0])) {
            return Some(Duration::ZERO);
        }
        let deadline = Instant::now() + PATIENCE;
        loop {
            let late = Instant::now() > deadline;
            if self.read().advanced_since(&burst[0]) {
                return Some(RAPL_RESOLUTION);
            } else if late {
                return None;
            }
            thread::sleep(RAPL_RESOLUTION / 2);
        }
    }
}

impl Counter {
    /// Accepts channels whose packages are all seen to advance.
    pub fn start(channels: Vec<Channel>) -> Result<Self, Obstacle> {
        let dials = channels.into_iter().map(Dial::new).collect::<io::Result<_>>();
        let dials = dials.map_err(|error| Obstacle::new(format!("it cannot be read: {error}")))?;
        let mut panel = Panel { dials, faults: 0 };
        let resolution =
            panel.resolution().ok_or_else(|| Obstacle::new("its counter does not advance"))?;
        let panel = Arc::new(Mutex::new(panel));
        let (sampling, stopped) = mpsc::channel();
        let sampled = Arc::clone(&panel);
        thread::spawn(move || {
            while stopped.recv_timeout(SAMPLING) == Err(RecvTimeoutError::Timeout) {
                read(&sampled);
            }
        });
        Ok(Self { panel, resolution, _sampling: sampling })
    }

    pub fn read(&self) -> Reading {
        read(&self.panel)
    }

    pub fn resolution(&self) -> Duration {
        self.resolution
    }
}

fn read(panel: &Mutex<Panel>) -> Reading {
    panel.lock().unwrap_or_else(PoisonError::into_inner).read()
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Register for std::vec::IntoIter<u64> {
        fn count(&mut self) -> io::Result<u64> {
            self.next().ok_or(io::ErrorKind::UnexpectedEof.into())
        }
    }

    fn panel(joules_per_count: f64, largest: u64, scripts: &[(Domain, &[u64])]) -> Panel {
        let dial = |&(domain, counts): &(Domain, &[u64])| {
            let register = Box::new(Vec::from(counts).into_iter());
            Dial::new(Channel { register, domain, joules_per_count, largest }).unwrap()
        };
        Panel { dials: scripts.iter().map(dial).collect(), faults: 0 }
    }

    fn is_steady(mut panel: Panel) -> bool {
        let start = panel.read();
        panel.read().follows_steadily(&start)
    }

    #[test]
    fn rapl_units_convert_exactly_however_often_they_are_read() {
        let counts: Vec<u64> = (0..=4096).map(|step| step << 20).collect();
        let mut panel = panel(2f64.powi(-32), u64::MAX, &[(Domain::Package, &counts)]);
        let readings: Vec<_> = (0..4096).map(|_| panel.read().microjoules).collect();
        assert_eq!(readings[4095], 1_000_000);
    }

    #[test]
    fn every_lap_of_a_wrapping_counter_is_counted() {
        let mut panel = panel(1e-6, 1000, &[(Domain::Package, &[900, 100, 950, 50])]);
        assert_eq!([(); 3].map(|()| panel.read().microjoules), [200, 1050, 1150]);
    }

    #[test]
    fn a_counter_that_was_reset_is_not_taken_to_have_wrapped() {
        let mut panel = panel(1e-6, 262_143_328_850, &[(Domain::Package, &[10, 20, 5, 15])]);
        let [start, _, end] = [(); 3].map(|()| panel.read());
        assert_eq!(end.microjoules, 20);
        assert!(!end.follows_steadily(&start));
    }

    #[test]
    fn every_package_must_advance_but_memory_need_not() {
        let moving = (Domain::Package, &[1, 2, 3][..]);
        assert!(is_steady(panel(1e-6, 9, &[moving, (Domain::Memory, &[0, 0, 0])])));
        assert!(!is_steady(panel(1e-6, 9, &[moving, (Domain::Package, &[1, 2, 2])])));
    }

    #[test]
    fn a_failed_read_spoils_the_step() {
        let scripts = [(Domain::Package, &[1, 2, 3][..]), (Domain::Memory, &[1, 2])];
        assert!(!is_steady(panel(1e-6, 9, &scripts)));
    }

    #[test]
    fn a_counter_that_stops_partway_spoils_the_step() {
        let mut panel = panel(1e-6, 9, &[(Domain::Package, &[1, 2, 3, 3, 4])]);
        let [start, _] = [(); 2].map(|()| panel.read());
        panel.dials[0].moved -= PATIENCE;
        let [_, end] = [(); 2].map(|()| panel.read());
        assert!(end.advanced_since(&start) && !end.follows_steadily(&start));
    }
}
