//! `report`: writes the result of a project or a bundle in a form for people, CI or an agent.

use std::collections::BTreeMap;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, ensure};
use clap::ValueEnum;

use super::baseline::BaselineArgs;
use super::options::BarArgs;
use super::verify::{SignerArgs, Unverified, accepted_signers, open_bundle, read};
use super::{Exit, Invocation};
use crate::project::{Evidence, Home, git};
use crate::report::{
    self, Gate, Link, Origin, Publication, Report, agent, github, html, junit, markdown,
};

#[derive(clap::Args)]
pub struct Args {
    /// Report on this bundle, verified as `verify` does, and not on the project
    #[arg(conflicts_with_all = ["baseline", "bar", "attestation"])]
    bundle: Option<PathBuf>,
    /// What to write [default: as the output's extension says, else markdown]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file, not to stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Where readers get the evidence bundle [default: in GitHub Actions, the run's artifacts]
    #[arg(long, value_name = "URL")]
    bundle_url: Option<Link>,
    /// For check-run: the commit [default: the one that is checked out]
    #[arg(long, value_name = "SHA")]
    head_sha: Option<String>,
    /// For check-run: which 50 annotations to include
    #[arg(long, value_name = "N", default_value = "1")]
    page: NonZeroUsize,
    #[command(flatten)]
    bar: BarArgs,
    #[command(flatten)]
    baseline: BaselineArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// One offline page with all the evidence
    Html,
    /// For a pull request or a wiki
    #[value(alias = "md")]
    Markdown,
    /// JUnit XML, with a test case for each clause
    Junit,
    /// Annotations and a job summary for GitHub Actions
    Github,
    /// The payload for GitHub's Checks API
    CheckRun,
    /// Short and plain, for a coding agent
    Agent,
    /// The JSON result, as `status` gives it
    Json,
}

impl Format {
    fn of(file: &Path) -> Option<Self> {
        match file.extension()?.to_str()?.to_lowercase().as_str() {
            "html" | "htm" => Some(Self::Html),
            "xml" => Some(Self::Junit),
            "json" => Some(Self::Json),
            _ => None,
        }
    }
}

pub fn run(args: Args, invocation: &Invocation) -> anyhow::Result<Exit> {
    let output = args.output.filter(|file| file != Path::new("-"));
    let mut publication = match &args.bundle {
        Some(file) => of_bundle(file, &args.baseline.signers, invocation)?,
        None => of_project(args.bar, args.baseline, output.as_deref(), invocation)?,
    };
    publication.bundle = args.bundle_url.or_else(artifacts_of_this_run);
    let format = args.format.or_else(|| Format::of(output.as_ref()?));
    let text = match format.unwrap_or(Format::Markdown) {
        Format::Html => html::render(&publication),
        Format::Markdown => markdown::render(&publication),
        Format::Junit => junit::render(&publication),
        Format::Github => github::commands(&publication) + &job_summary(&publication)?,
        Format::CheckRun => {
            let in_project = args.bundle.is_none();
            let commit = args.head_sha.or_else(|| in_project.then(|| checked_out(invocation))?);
            if commit.is_none() {
                invocation.shell.warn("the payload names no commit: pass --head-sha");
            }
            report::json(&github::check_run(&publication, commit, args.page.get() - 1))?
        }
        Format::Agent => agent::render(&publication),
        Format::Json => report::json(&publication.report)?,
    };
    match output {
        Some(file) => {
            refuse_to_overwrite(&file, args.bundle)?;
            write(&file, &text).with_context(|| format!("could not write {}", file.display()))?;
            invocation.shell.step("Wrote", &file.display().to_string());
        }
        None => invocation.shell.print_raw(text.as_bytes())?,
    }
    Ok(Exit::PASSED)
}

fn of_bundle(
    file: &Path,
    signers: &SignerArgs,
    invocation: &Invocation,
) -> anyhow::Result<Publication> {
    let accepted = accepted_signers(signers, invocation)?;
    let (bundle, verified) = open_bundle(&read(file)?, &accepted)
        .map_err(|why| Unverified { file: file.display().to_string(), why: why.to_string() })?;
    Ok(Publication {
        report: Report::derive(&bundle.inputs, &verified.verdict),
        subject: file.file_name().unwrap_or_default().display().to_string(),
        origin: Origin::Bundle { signer: verified.signer, accepted: !signers.any_signer },
        bundle: None,
    })
}

fn of_project(
    bar: BarArgs,
    baseline: BaselineArgs,
    output: Option<&Path>,
    invocation: &Invocation,
) -> anyhow::Result<Publication> {
    let session = invocation.read()?;
    let (project, dir) = (&session.project, &session.project.home.dir);
    if let Some(output) = output {
        let own = [crate::project::MAPPING_FILE, crate::project::LOCK_FILE];
        let own =
            project.spec_files.iter().map(String::as_str).chain(own).map(|name| dir.join(name));
        refuse_to_overwrite(output, own.chain(baseline.baseline.clone()))?;
    }
    let baseline = baseline.open(project, invocation)?;
    let evidence = Evidence::gather(&session, bar.over(project), invocation.secrets())?;
    let mut report =
        evidence.report(&session, &evidence.inputs.preview(), BTreeMap::new(), &Gate::All);
    report.baseline = baseline.map(|baseline| baseline.compare(&session, &report));

    // A checkout made without git has no `.git`, but the runner still says where it is.
    let workspace = env::var_os("GITHUB_WORKSPACE").and_then(|root| dunce::canonicalize(root).ok());
    let below = git::top(dir).or(workspace.as_deref()).and_then(|top| dir.strip_prefix(top).ok());
    let folder = below.into_iter().flatten().map(|name| name.display().to_string()).collect();
    let subject = match &project.spec_files[..] {
        [only] => only.clone(),
        several => report::text::count(several.len(), "document"),
    };
    Ok(Publication { report, subject, origin: Origin::Project { folder }, bundle: None })
}

fn refuse_to_overwrite(
    output: &Path,
    inputs: impl IntoIterator<Item = PathBuf>,
) -> anyhow::Result<()> {
    let Ok(target) = dunce::canonicalize(output) else { return Ok(()) };
    let is_input =
        inputs.into_iter().any(|input| dunce::canonicalize(input).is_ok_and(|it| it == target));
    ensure!(!is_input, "the report is made from {}; write it to another file", output.display());
    Ok(())
}

fn write(file: &Path, text: &str) -> std::io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(file, text)
}

fn checked_out(invocation: &Invocation) -> Option<String> {
    let start = Home::start(invocation.manifest_path.as_deref()).ok()?;
    git::head(&start).commit.or_else(|| env::var("GITHUB_SHA").ok())
}

fn artifacts_of_this_run() -> Option<Link> {
    let [server, repository, run] =
        ["GITHUB_SERVER_URL", "GITHUB_REPOSITORY", "GITHUB_RUN_ID"].map(env::var);
    format!("{}/{}/actions/runs/{}#artifacts", server.ok()?, repository.ok()?, run.ok()?)
        .parse()
        .ok()
}

/// Adds the summary to the step's file. Outside a runner there is none, so it is returned to print.
fn job_summary(publication: &Publication) -> anyhow::Result<String> {
    let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(github::fenced(&markdown::render_within(publication, github::LARGEST_SUMMARY)));
    };
    let append = || {
        let mut file = fs::File::options().create(true).append(true).open(&path)?;
        let used = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
        let gap = if used == 0 { "" } else { "\n\n" };
        let room = github::LARGEST_SUMMARY.saturating_sub(used).saturating_sub(gap.len());
        match markdown::render_within(publication, room) {
            summary if summary.is_empty() => Ok(()),
            summary => write!(file, "{gap}{summary}"),
        }
    };
    append().with_context(|| format!("could not write the job summary to {}", path.display()))?;
    Ok(String::new())
}
