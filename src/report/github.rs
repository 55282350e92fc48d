//! For GitHub: workflow commands that annotate, and the payload of a check run.

use serde::Serialize;

use super::findings::{Finding, findings};
use super::text::{clipped, count, inert};
use super::{Publication, facts, markdown};
use crate::standard::Address;

/// GitHub drops a step's summary whole if it has more bytes than this.
pub const LARGEST_SUMMARY: usize = 1 << 20;
/// A step shows this many annotations of each level.
const ANNOTATIONS_PER_LEVEL: usize = 10;
/// The Checks API takes this many annotations in a request.
const ANNOTATIONS_PER_REQUEST: usize = 50;
const LARGEST_CHECK_SUMMARY: usize = 65_535;
/// The API's limit is 255, which leaves room for the mark of a cut.
const LONGEST_TITLE: usize = 250;
/// In characters of up to four bytes, under the API's 64 KB.
const LONGEST_MESSAGE: usize = 15_000;
const EXCERPT_LINES: usize = 12;

/// Workflow commands that annotate each finding at its clause's line, and lines for the log.
///
/// What fails the gate is an error, and the rest a warning. When a level is full, its findings
/// take the next, since GitHub would drop them.
pub fn commands(publication: &Publication) -> String {
    let report = &publication.report;
    let findings = findings(report);
    let mut levels = ["error", "warning", "notice"].map(|level| (level, ANNOTATIONS_PER_LEVEL));
    let (mut out, mut shown) = (String::new(), 0);
    for finding in &findings {
        let mut open = levels.iter_mut().skip(usize::from(!finding.blocks));
        let Some((level, room)) = open.find(|(_, room)| *room > 0) else { break };
        *room -= 1;
        shown += 1;
        let place = finding.location.and_then(|location| publication.in_repository(location));
        let place =
            place.map(|at| format!("file={},line={},", property(&inert(&at.file)), at.line));
        let (title, message) = (property(&title(&finding.title)), data(&message(finding)));
        out += &format!("::{level} {}title={title}::{message}\n", place.unwrap_or_default());
    }
    let mut lines = vec![facts::headline(report), facts::tally(report)];
    lines.extend(report.baseline.iter().map(|comparison| comparison.headline()));
    if let more @ 1.. = findings.len() - shown {
        lines.push(format!("See the summary for {}.", count(more, "more finding")));
    }
    lines.extend(publication.bundle.iter().map(|link| format!("Evidence bundle: {link}")));
    out + &lines.iter().map(|line| inert(line) + "\n").collect::<String>()
}

/// Text between the commands that make a runner obey nothing in it.
pub fn fenced(text: &str) -> String {
    // A text cannot hold its own hash, and so cannot end its own fence.
    let token = Address::of_bytes(text.as_bytes()).to_hex();
    format!("::stop-commands::{token}\n{text}::{token}::\n")
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

fn title(text: &str) -> String {
    clipped(&inert(text), LONGEST_TITLE)
}

fn message(finding: &Finding<'_>) -> String {
    let lines: Vec<_> = finding.lines(EXCERPT_LINES).iter().map(|line| inert(line)).collect();
    clipped(&lines.join("\n"), LONGEST_MESSAGE)
}

/// The body of a request that creates or updates a check run.
#[derive(Debug, Serialize)]
pub struct CheckRun {
    name: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    head_sha: Option<String>,
    status: &'static str,
    conclusion: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    details_url: Option<String>,
    output: Output,
}

#[derive(Debug, Serialize)]
struct Output {
    title: String,
    summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    annotations: Vec<Annotation>,
}

#[derive(Debug, Serialize)]
struct Annotation {
    path: String,
    start_line: usize,
    end_line: usize,
    annotation_level: &'static str,
    title: String,
    message: String,
}

/// The payload with one page of the annotations, counting from 0. Past the last, it has none.
pub fn check_run(publication: &Publication, head_sha: Option<String>, page: usize) -> CheckRun {
    let report = &publication.report;
    let findings = findings(report);
    let placed =
        findings.iter().filter_map(|it| Some((it, publication.in_repository(it.location?)?)));
    let all = placed.clone().count();
    let annotations = placed
        .skip(page.saturating_mul(ANNOTATIONS_PER_REQUEST))
        .take(ANNOTATIONS_PER_REQUEST)
        .map(|(finding, place)| Annotation {
            path: place.file,
            start_line: place.line,
            end_line: place.line,
            annotation_level: if finding.blocks { "failure" } else { "warning" },
            title: title(&finding.title),
            message: message(finding),
        });
    let headline = report.baseline.as_ref().map_or(facts::headline(report), |it| it.headline());
    CheckRun {
        name: "joulespec",
        head_sha,
        status: "completed",
        conclusion: if report.gate_passed() { "success" } else { "failure" },
        details_url: publication.bundle.as_ref().map(ToString::to_string),
        output: Output {
            title: title(&headline),
            summary: markdown::render_within(publication, LARGEST_CHECK_SUMMARY),
            text: (all > ANNOTATIONS_PER_REQUEST).then(|| {
                format!("There are {all} annotations, sent {ANNOTATIONS_PER_REQUEST} at a time.")
            }),
            annotations: annotations.collect(),
        },
    }
}
