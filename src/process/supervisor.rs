//! Runs one command to its end, within limits on time, memory and output.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::child::{self, Usage};
use super::shim::Shim;
use super::trace::{self, Trace, Watch};
use super::watchdog::Watchdog;

/// How often the limits are looked at. A child's end is never polled for.
const TICK: Duration = Duration::from_millis(50);
/// On standard output and standard error together.
const OUTPUT_LIMIT: u64 = 256 << 20;
/// Of a longer stream, half of this is kept from each end.
const OUTPUT_KEPT: u64 = 16 << 20;

/// What a command may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Wall time.
    pub time: Duration,
    /// Resident bytes of all its processes together. Held to on Linux only.
    pub memory: Option<u64>,
}

/// The limit that a command went over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    /// Wall time.
    #[error("it ran for more than {:.1} s", .0.as_secs_f64())]
    Time(Duration),
    /// Resident bytes.
    #[error("it used more than {} MiB of memory", .0 >> 20)]
    Memory(u64),
    /// Bytes printed.
    #[error("it printed more than {} MiB", OUTPUT_LIMIT >> 20)]
    Output,
}

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// By itself, with this status.
    Code(i32),
    /// By a signal that we did not send.
    Signal(u8),
    /// We killed it.
    Over(Limit),
}

impl std::fmt::Display for Exit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Code(code) => write!(formatter, "it exited with status {code}"),
            Self::Signal(signal) => write!(formatter, "it was ended by signal {signal}"),
            Self::Over(limit) => limit.fmt(formatter),
        }
    }
}

impl From<ExitStatus> for Exit {
    fn from(status: ExitStatus) -> Self {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Self::Signal(signal as u8);
        }
        Self::Code(status.code().unwrap_or(-1))
    }
}

/// A command that has ended, and of which nothing is left running.
#[derive(Debug)]
pub struct Finished {
    /// How it ended.
    pub exit: Exit,
    /// Its standard output.
    pub stdout: Vec<u8>,
    /// Its standard error.
    pub stderr: Vec<u8>,
    /// How long it took.
    pub wall: Duration,
    /// What it used.
    pub usage: Usage,
    /// Absent when its file accesses could not all be observed.
    pub trace: Option<Trace>,
    /// All of its standard output, when `stdout` holds only the two ends.
    pub overflow: Option<File>,
}

impl Finished {
    /// Its standard output with nothing left out of the middle, cut one byte past `limit`.
    pub fn whole_stdout(mut self, limit: usize) -> io::Result<Vec<u8>> {
        if let Some(mut file) = self.overflow {
            self.stdout.clear();
            file.rewind()?;
            file.take(limit as u64 + 1).read_to_end(&mut self.stdout)?;
        }
        Ok(self.stdout)
    }
}

/// How a command is dealt with while it runs.
#[derive(Debug, Default)]
pub struct Control<'a> {
    /// Its standard input; none when absent.
    pub input: Option<File>,
    /// Once this is set, it is killed.
    pub stop: Option<&'a AtomicBool>,
}

/// The owner of all children of one harvest.
pub struct Supervisor {
    watchdog: Watchdog,
}

/// The process groups of one command: its own, and those that its descendants started.
pub(super) struct Groups<'a> {
    leaders: Mutex<Vec<u32>>,
    watchdog: &'a Watchdog,
}

impl Groups<'_> {
    pub(super) fn add(&self, leader: u32) {
        self.watchdog.guard(leader);
        self.leaders.lock().unwrap_or_else(PoisonError::into_inner).push(leader);
    }

    fn leaders(&self) -> Vec<u32> {
        self.leaders.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn over_memory(&self, limit: u64) -> bool {
        #[cfg(target_os = "linux")]
        return super::census::resident_bytes(&self.leaders()) > limit;
        #[cfg(not(target_os = "linux"))]
        return (limit, false).1;
    }
}

enum News {
    Started(u32),
    Ended(io::Result<(ExitStatus, Usage)>),
}

impl Supervisor {
    /// `shims` is a folder made by [`super::shim::install`]. `lock` stays held until every child
    /// is gone, even if we are killed.
    pub fn start(shims: &Path, lock: File) -> io::Result<Self> {
        Ok(Self { watchdog: Watchdog::start(&Shim::Watchdog.path(shims), lock)? })
    }

    /// Whether the file accesses of children can be observed here.
    pub fn observes() -> bool {
        trace::is_available()
    }

    /// Runs `command` with no standard input, reporting its file accesses to `watch`.
    pub fn run(&self, command: Command, limits: Limits, watch: &dyn Watch) -> io::Result<Finished> {
        self.run_under(command, limits, watch, Control::default())
    }

    /// As [`Self::run`], for a command that reads an input or does not end by itself.
    pub fn run_under(
        &self,
        mut command: Command,
        limits: Limits,
        watch: &dyn Watch,
        Control { input, stop }: Control<'_>,
    ) -> io::Result<Finished> {
        // Files, unlike pipes, need no reader and cannot be held open by an orphan.
        let streams = [capture_file()?, capture_file()?];
        command.stdin(input.map_or_else(Stdio::null, Stdio::from));
        command.stdout(streams[0].try_clone()?).stderr(streams[1].try_clone()?);
        child::lead_group(&mut command);
        self.watchdog.mark(&mut command);

        let groups = Groups { leaders: Mutex::default(), watchdog: &self.watchdog };
        let (filter, listener) = trace::prepare();
        let (sender, news) = mpsc::channel();
        let started = Instant::now();
        let (ended, wall, over, trace) = thread::scope(|scope| {
            let groups = &groups;
            let listening = scope.spawn(move || listener.serve(watch, groups));
            // The filter binds the thread that installs it and that thread's children, so the
            // child needs no code of ours between fork and exec.
            scope.spawn(move || {
                let _filter = filter.install(watch.depth());
                let ended = command.spawn().and_then(|child| {
                    groups.add(child.id());
                    let _ = sender.send(News::Started(child.id()));
                    child::wait_for_group(child)
                });
                let _ = sender.send(News::Ended(ended));
            });
            let (mut leader, mut over) = (None, None);
            let ended = loop {
                match news.recv_timeout(TICK) {
                    Ok(News::Started(pid)) => leader = Some(pid),
                    Ok(News::Ended(ended)) => break ended,
                    Err(RecvTimeoutError::Disconnected) => break Err(io::ErrorKind::Other.into()),
                    Err(RecvTimeoutError::Timeout) => {
                        over = over.or_else(|| exceeded(limits, started, &streams, groups));
                        if over.is_some() || stop.is_some_and(|stop| stop.load(Ordering::SeqCst)) {
                            groups.leaders().into_iter().for_each(child::kill_group);
                        }
                    }
                }
            };
            let wall = started.elapsed();
            let trace = listening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            for group in groups.leaders() {
                if Some(group) != leader {
                    child::kill_group(group);
                }
                self.watchdog.release(group);
            }
            (ended, wall, over, trace)
        });
        let (status, usage) = ended?;
        let is_cut = streams[0].metadata()?.len() > OUTPUT_KEPT;
        let overflow = is_cut.then(|| streams[0].try_clone()).transpose()?;
        let [stdout, stderr] = streams.map(read_capture);
        let exit = over.map_or(status.into(), Exit::Over);
        Ok(Finished { exit, stdout: stdout?, stderr: stderr?, wall, usage, trace, overflow })
    }
}

fn exceeded(limits: Limits, started: Instant, streams: &[File], groups: &Groups) -> Option<Limit> {
    let printed: u64 = streams.iter().flat_map(File::metadata).map(|stream| stream.len()).sum();
    if started.elapsed() > limits.time {
        Some(Limit::Time(limits.time))
    } else if printed > OUTPUT_LIMIT {
        Some(Limit::Output)
    } else {
        limits.memory.filter(|&limit| groups.over_memory(limit)).map(Limit::Memory)
    }
}

fn capture_file() -> io::Result<File> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{MemfdFlags, OFlags, fcntl_setfl, memfd_create};
        let file = memfd_create("joulespec-output", MemfdFlags::CLOEXEC)?;
        // Several processes write to it at once.
        fcntl_setfl(&file, OFlags::APPEND)?;
        Ok(file.into())
    }
    #[cfg(not(target_os = "linux"))]
    tempfile::tempfile()
}

fn read_capture(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    if file.metadata()?.len() > OUTPUT_KEPT {
        (&file).take(OUTPUT_KEPT / 2).read_to_end(&mut bytes)?;
        bytes.extend(b"\n[...]\n");
        file.seek(io::SeekFrom::End(-(OUTPUT_KEPT as i64) / 2))?;
    }
    file.take(OUTPUT_KEPT).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The memory that this machine, or our container, has. Known on Linux only.
pub fn physical_memory() -> Option<u64> {
    #[cfg(target_os = "linux")]
    {
        let system = rustix::system::sysinfo();
        let machine = system.totalram as u64 * u64::from(system.mem_unit);
        let container = std::fs::read_to_string("/sys/fs/cgroup/memory.max").unwrap_or_default();
        Some(machine.min(container.trim().parse().unwrap_or(u64::MAX)))
    }
    #[cfg(not(target_os = "linux"))]
    None
}
