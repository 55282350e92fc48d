//! The plain build of the user's unmodified source, and the finding of each test in it.

use super::bench::{Bench, by_selection};
use super::lookup::Binary;
use super::session::{Halted, Session};
use super::site::Stage;
use super::tally::Finding;
use super::{Event, Stumble};
use crate::cargo::BuildFailure;
use crate::check::{Doctests, Listing, Probe};
use crate::mapping::{CheckKind, Target};
use crate::process::Depth;
use crate::standard::CheckOutcome;
use crate::tree::{Overrides, Slot, load_index, save_index};
use anyhow::anyhow;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

const PLAIN_BUILD_TIME: Duration = Duration::from_secs(3_600);

pub(super) struct PlainBuild<'a> {
    pub bench: Bench<'a>,
    /// The longest that a build of this copy has ever taken, which a cold one may take again.
    pub longest: Duration,
    listings: BTreeMap<Binary, Result<Listing, BuildFailure>>,
}

pub(super) type Located = (Box<dyn Probe>, Option<Binary>);

impl PlainBuild<'_> {
    /// With lints capped, an edited constant can keep the compiler busy for good.
    pub(super) fn time_for_edited_build(longest: Duration) -> Duration {
        Duration::from_secs(30) + 5 * longest
    }

    /// Whether every target built.
    pub(super) fn is_whole(&self) -> bool {
        self.listings.values().all(Result::is_ok)
    }

    fn matches<'b>(&self, test: &str, among: &'b [Binary]) -> Vec<(&'b Binary, Box<dyn Probe>)> {
        let find = |binary: &Binary, listing: &Listing| match binary.target {
            Target::Doc => {
                Doctests::find(listing, test).map(|probe| Box::new(probe) as Box<dyn Probe>)
            }
            _ => listing.test(test),
        };
        among
            .iter()
            .filter_map(|binary| {
                Some((binary, find(binary, self.listings.get(binary)?.as_ref().ok()?)?))
            })
            .collect()
    }

    fn failure<'b>(&'b self, among: &'b [Binary]) -> Option<(&'b Binary, &'b BuildFailure)> {
        among.iter().find_map(|binary| Some((binary, self.listings.get(binary)?.as_ref().err()?)))
    }
}

impl<'a> Session<'a> {
    pub(super) fn plain(&self, lane: usize) -> Result<&PlainBuild<'a>, Halted> {
        self.plain[lane].get_or_init(|| self.build_plain(lane)).as_ref().map_err(|&halted| halted)
    }

    /// What [`PlainBuild::longest`] was before this harvest.
    pub(super) fn longest_build(&self, lane: usize) -> Option<Duration> {
        load_index(&self.timing_file(lane))
    }

    fn timing_file(&self, lane: usize) -> std::path::PathBuf {
        self.setup.snapshot.scratch().join(format!("longest{}.json", self.work.lanes[lane]))
    }

    fn build_plain(&self, lane: usize) -> Result<PlainBuild<'a>, Halted> {
        let mut bench =
            self.open_bench(&format!("{}{}", Slot::FIRST, self.work.lanes[lane]), false)?;
        self.load(&mut bench, Overrides::new())?;
        let longest = self.longest_build(lane).unwrap_or_default();
        let mut plain = PlainBuild { bench, longest, listings: BTreeMap::new() };
        let subjects =
            || self.work.subjects.iter().enumerate().filter(|(_, subject)| subject.lane == lane);
        self.build_and_list(
            &mut plain,
            subjects().map(|(index, subject)| (index, subject.search.likely.as_slice())).collect(),
        )?;
        let is_lost = |test: &str, likely| {
            plain.matches(test, likely).is_empty() && plain.failure(likely).is_none()
        };
        let lost = subjects()
            .filter(|(_, subject)| is_lost(&subject.check.name(), &subject.search.likely));
        let lost =
            lost.map(|(index, subject)| (index, subject.search.unlikely.as_slice())).collect();
        self.build_and_list(&mut plain, lost)?;
        self.keep_resolution(&plain.bench);
        if plain.bench.build_time > plain.longest {
            plain.longest = plain.bench.build_time;
            let _ = save_index(&self.timing_file(lane), &plain.longest);
        }
        Ok(plain)
    }

    fn build_and_list(
        &self,
        plain: &mut PlainBuild<'a>,
        wanted: Vec<(usize, &[Binary])>,
    ) -> Result<(), Halted> {
        let mut askers: BTreeMap<&Binary, Vec<usize>> = BTreeMap::new();
        for (subject, binaries) in wanted {
            for binary in binaries.iter().filter(|binary| !plain.listings.contains_key(binary)) {
                askers.entry(binary).or_default().push(subject);
            }
        }
        let payers = |binaries: &[&Binary]| {
            let subjects: BTreeSet<_> =
                binaries.iter().flat_map(|binary| &askers[binary]).collect();
            subjects
                .into_iter()
                .flat_map(|&subject| self.work.subjects[subject].tasks.clone())
                .collect::<Vec<_>>()
        };
        let mut groups = by_selection(askers.keys().copied());
        for group in &groups {
            let targets: Vec<_> = group.iter().map(|binary| binary.target.to_string()).collect();
            let subject = format!("{} ({})", group[0].selection.package, targets.join(", "));
            self.report(Finding::Event(Event::Step { verb: "Building", subject }));
        }
        while let Some(group) = groups.pop() {
            match self.build(&mut plain.bench, &group, PLAIN_BUILD_TIME, &payers(&group))? {
                Ok(()) => {}
                Err(BuildFailure::Refused(text)) => {
                    return Err(self.halt(anyhow!(
                        "cargo cannot build {}:\n{}",
                        group[0],
                        plain.bench.excerpt(&text).unwrap_or_default()
                    )));
                }
                // A macro may have missed something beside the copy, for want of being seen to look.
                Err(BuildFailure::Rejected(_) | BuildFailure::Script(_))
                    if plain.bench.units.watch_closely() =>
                {
                    groups.push(group)
                }
                // One broken target must not hide the others.
                Err(_) if group.len() > 1 => {
                    groups.extend(group.into_iter().map(|binary| vec![binary]))
                }
                Err(failure) => drop(plain.listings.insert(group[0].clone(), Err(failure))),
            }
        }
        for (&binary, subjects) in &askers {
            let Some(built) = plain.bench.built.get(binary) else { continue };
            let listing = match built.listing.clone() {
                Some(listing) => listing,
                None => {
                    let (bench, subject, payers) = (&plain.bench, subjects[0], &payers(&[binary]));
                    let stage = Stage {
                        bench,
                        subject,
                        binary: Some(binary),
                        limits: self.plain_limits(subject, None),
                        arm: None,
                        payers,
                        depth: Depth::Full,
                    };
                    self.undisturbed(stage, &Listing::ask, |_| true)?.seen
                }
            };
            plain.listings.insert(binary.clone(), Ok(listing));
        }
        Ok(())
    }

    pub(super) fn locate_test(
        &self,
        index: usize,
        test: &str,
    ) -> Result<Result<Located, Stumble>, Halted> {
        let subject = &self.work.subjects[index];
        let (plain, search, place) =
            (self.plain(subject.lane)?, &subject.search, &subject.check.place);
        let mut matches = plain.matches(test, &search.likely);
        if matches.is_empty() && plain.failure(&search.likely).is_none() {
            matches = plain.matches(test, &search.unlikely);
        }
        if matches.len() > 1 {
            let places = matches.iter().map(|(binary, _)| {
                format!(
                    "\n  package = \"{}\", target = \"{}\"",
                    binary.selection.package, binary.target
                )
            });
            let places: String = places.collect();
            let at = format!("{}:{}", place.file, place.line);
            return Err(self.halt(anyhow!(
                "{at}: the test `{test}` is in several targets; add one of these:{places}"
            )));
        }
        if let Some((binary, probe)) = matches.pop() {
            let is_proof = plain.listings[binary].as_ref().is_ok_and(|it| it.is_proof(test));
            if is_proof != matches!(subject.check.kind, CheckKind::Proof(_)) {
                let (is, key) = if is_proof { ("a", "proof") } else { ("no", "test") };
                let reason = format!("`{test}` is {is} proof; map it with `{key} = \"{test}\"`");
                return Ok(Err(Stumble::new(CheckOutcome::NotRun, reason)));
            }
            return Ok(Ok((probe, Some(binary.clone()))));
        }
        if let Some((binary, failure)) =
            plain.failure(&search.likely).or(plain.failure(&search.unlikely))
        {
            let outcome = if matches!(failure, BuildFailure::Over(_)) {
                CheckOutcome::Timeout
            } else {
                CheckOutcome::BuildFailed
            };
            return Ok(Err(Stumble {
                output: plain.bench.excerpt(&failure.text()),
                ..Stumble::new(outcome, format!("{binary} does not build"))
            }));
        }
        let listed = search
            .likely
            .iter()
            .chain(&search.unlikely)
            .filter_map(|binary| Some((binary, plain.listings.get(binary)?.as_ref().ok()?)));
        let names = listed.flat_map(|(binary, listing)| match binary.target {
            Target::Doc => Doctests::items(listing).collect(),
            _ => listing.names.clone(),
        });
        let likeness = |name: &String| {
            if name.ends_with(&format!("::{test}")) {
                1.0
            } else {
                strsim::normalized_damerau_levenshtein(name, test)
            }
        };
        let nearest = names
            .map(|name| (likeness(&name), name))
            .filter(|(likeness, _)| *likeness > 0.6)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let hint = match (nearest, &search.missing_feature) {
            (Some((_, name)), _) => format!("; did you mean `{name}`?"),
            (None, Some(feature)) => {
                format!("; a target that needs the feature `{feature}` was left out")
            }
            (None, None) => " in this build".into(),
        };
        Ok(Err(Stumble::new(CheckOutcome::NotRun, format!("there is no test `{test}`{hint}"))))
    }
}
