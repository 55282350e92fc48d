//! Runs a target's checks and proofs under libtest's command line.

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;
use std::{env, panic};

use libtest_mimic::{Arguments, Failed, Trial};

use super::channel::{self, Channel, Ending, Event, Listed, Reach};
use super::panics;
use super::prover::Proof;

/// libtest's options that take the next argument as their value.
const VALUED_OPTIONS: [&str; 6] =
    ["--test-threads", "--logfile", "--skip", "--color", "--format", "-Z"];

/// A function under one of our attributes.
#[derive(Debug)]
pub struct Entry {
    /// Its module's path, with the crate's name first.
    pub module: &'static str,
    /// Its own name.
    pub function: &'static str,
    /// It has `#[ignore]`.
    pub ignored: bool,
    /// How it is run.
    pub body: Body,
}

inventory::collect!(Entry);

/// How an entry is run.
#[derive(Clone, Copy, Debug)]
pub enum Body {
    /// Once.
    Check {
        /// Calls it, and gives the error that it returned.
        run: fn() -> Option<String>,
        /// It should panic, with a message that holds this.
        panics_with: Option<&'static str>,
    },
    /// On every value.
    Proof(Proof),
}

/// The whole of a target's `main`.
pub fn main() -> ExitCode {
    let channel = env::var_os(channel::VARIABLE).and_then(|path| {
        #[allow(unsafe_code, reason = "no process that a test starts may learn the path")]
        // SAFETY: `main!` calls this before anything else, so there is no other thread yet.
        unsafe {
            env::remove_var(channel::VARIABLE);
        }
        Channel::claim(path.as_ref()).map(Arc::new)
    });
    let (mut arguments, filters) = command_line(env::args());
    let threads = || env::var("RUST_TEST_THREADS").ok()?.parse().ok().filter(|&count| count > 0);
    arguments.test_threads = arguments.test_threads.or_else(threads);

    let mut entries: Vec<_> = inventory::iter::<Entry>().map(|it| (it.listed(), it.body)).collect();
    entries.sort_by(|(a, _), (b, _)| a.name.cmp(&b.name));
    if let Some(channel) = channel.as_ref().filter(|_| arguments.list) {
        entries.iter().for_each(|(listed, _)| channel.send(&Event::Listed(listed.clone())));
    }
    let trials = entries.into_iter().map(|(listed, body)| trial(listed, body, channel.clone()));
    let trials: Vec<_> = trials.collect();
    apply(&filters, &trials, &mut arguments);
    let conclusion = libtest_mimic::run(&arguments, trials);

    let Some(channel) = channel else { return conclusion.exit_code() };
    channel.send(&Event::Finished);
    if !arguments.list && conclusion.num_passed + conclusion.num_failed == 0 {
        eprintln!("error: no check ran");
        return ExitCode::from(101);
    }
    conclusion.exit_code()
}

/// Reads libtest's command line, which unlike libtest-mimic's has `--no-capture` and many filters.
fn command_line(mut words: impl Iterator<Item = String>) -> (Arguments, Vec<String>) {
    let (mut options, mut filters) = (Vec::from_iter(words.next()), Vec::new());
    while let Some(word) = words.next() {
        match word.as_str() {
            "--no-capture" | "--nocapture" => {}
            option if VALUED_OPTIONS.contains(&option) => {
                options.extend([word].into_iter().chain(words.next()));
            }
            option if option.starts_with('-') => options.push(word),
            _ => filters.push(word),
        }
    }
    (Arguments::from_iter(options), filters)
}

/// Skips by name each trial that no filter selects, so that it still counts as filtered out.
fn apply(filters: &[String], trials: &[Trial], arguments: &mut Arguments) {
    if filters.len() <= 1 {
        arguments.filter = filters.first().cloned();
        return;
    }
    let with = |filter: &String| Arguments { filter: Some(filter.clone()), ..arguments.clone() };
    let choices: Vec<_> = filters.iter().map(with).collect();
    let unchosen = trials.iter().filter(|it| choices.iter().all(|by| by.is_filtered_out(it)));
    arguments.skip = unchosen.map(|trial| trial.name().to_owned()).collect();
    arguments.exact = true;
}

impl Entry {
    fn listed(&self) -> Listed {
        let path: Vec<_> = self.module.split("::").skip(1).chain([self.function]).collect();
        let budget_ms =
            if let Body::Proof(proof) = self.body { Some(proof.budget_ms) } else { None };
        Listed { name: path.join("::"), ignored: self.ignored, budget_ms }
    }
}

fn trial(Listed { name, ignored, .. }: Listed, body: Body, channel: Option<Arc<Channel>>) -> Trial {
    let trial = Trial::test(name.clone(), move || {
        let send = |event| channel.iter().for_each(|channel| channel.send(&event));
        send(Event::Started(name.clone()));
        let ending = match body {
            Body::Check { run, panics_with } => check(run, panics_with),
            // A harvest keeps the time itself, and harvest.toml may allow more.
            Body::Proof(proof) => {
                proof.prove(channel.is_none().then(|| Duration::from_millis(proof.budget_ms)))
            }
        };
        send(Event::Ended(name.clone(), ending.clone()));
        conclude(&name, ending)
    });
    trial.with_ignored_flag(ignored)
}

fn check(run: fn() -> Option<String>, panics_with: Option<&str>) -> Ending {
    let failure = match (panic::catch_unwind(run), panics_with) {
        (Ok(failure), None) => failure,
        (Ok(_), Some(_)) => Some("it did not panic as expected".into()),
        (Err(_), None) => Some(String::new()),
        (Err(payload), Some(expected)) => {
            let is_text = payload.is::<String>() || payload.is::<&str>();
            let matches =
                expected.is_empty() || is_text && panics::message(&*payload).contains(expected);
            (!matches).then(|| format!("its panic does not say {expected:?}"))
        }
    };
    failure.map_or(Ending::Passed, Ending::Failed)
}

fn conclude(name: &str, ending: Ending) -> Result<(), Failed> {
    match ending {
        Ending::Passed => Ok(()),
        Ending::Failed(message) if message.is_empty() => Err("it panicked, as shown above".into()),
        Ending::Failed(message) => Err(message.into()),
        Ending::Proved { covers, .. } => {
            if covers.is_empty() {
                eprintln!("warning: `{name}` may be vacuous: it has no `cover!`");
            }
            for (cover, reach) in covers.iter().filter(|(_, reach)| *reach != Reach::Satisfied) {
                eprintln!("warning: `{name}` may be vacuous: `{cover}` is {}", reach.word());
            }
            Ok(())
        }
        Ending::Refuted { counterexample, message } => {
            Err(format!("counterexample: {counterexample}\n{message}").into())
        }
        Ending::Undecided(reason) => Err(format!("undecided: {reason}").into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selected(line: &str) -> Vec<String> {
        let trials = ["add", "add_one", "sub", "mul"].map(|name| Trial::test(name, || Ok(())));
        let (mut arguments, filters) = command_line(line.split(' ').map(str::to_owned));
        apply(&filters, &trials, &mut arguments);
        let selected = trials.iter().filter(|trial| !arguments.is_filtered_out(trial));
        selected.map(|trial| trial.name().to_owned()).collect()
    }

    #[test]
    fn filters_select_as_they_do_under_libtest() {
        assert_eq!(selected("t --no-capture --test-threads 1").len(), 4);
        assert_eq!(selected("t add"), ["add", "add_one"]);
        assert_eq!(selected("t add sub --exact"), ["add", "sub"]);
        assert_eq!(selected("t one ul su --skip b"), ["add_one", "mul"]);
    }

    #[test]
    fn a_check_that_should_panic_must_say_the_expected_text() {
        assert_eq!(check(|| panic!("too big"), Some("big")), Ending::Passed);
        assert_ne!(check(|| panic!("too small"), Some("big")), Ending::Passed);
        assert_ne!(check(|| None, Some("")), Ending::Passed);
    }
}
