//! `meter`: says where energy figures come from, and how to get better ones.

use serde::Serialize;

use super::options::Output;
use super::{Exit, Invocation};
use crate::meter::{Candidate, Meter, cpu_name};
use crate::project::Home;
use crate::report::text::row;
use crate::standard::Provenance;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Outcome {
    provenance: Provenance,
    #[serde(flatten)]
    in_use: Candidate,
    #[serde(skip_serializing_if = "Option::is_none")]
    cpu: Option<String>,
    unavailable: Vec<Candidate>,
}

pub fn run(args: Args, invocation: &Invocation) -> anyhow::Result<Exit> {
    let home = Home::search(invocation.manifest_path.as_deref())?;
    let models = home.map(|home| home.config()).transpose()?.map(|config| config.energy);
    let meter = Meter::detect().with_models(&models.unwrap_or_default());
    let (unavailable, in_use) = meter.survey();
    let provenance = meter.provenance();

    let mut text = row("Energy", &format!("is {provenance}")) + &row("Source", &in_use.to_string());
    for better in &unavailable {
        text += &row("Unavailable", &better.to_string());
        text.extend(better.command.iter().map(|command| row("", &format!("try: {command}"))));
    }
    let outcome = Outcome { provenance, in_use, cpu: cpu_name(), unavailable };
    invocation.emit(args.output, &outcome, text)?;
    Ok(Exit::PASSED)
}
