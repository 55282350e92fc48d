//! Times a harvest beside the standard's own loop and cargo-gamma, on any crates with a `harvest.toml`.
//!
//!     cargo bench --bench harvest -- [--rounds N] [--without loop|gamma] FOLDER...

mod contenders;
mod subject;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

use contenders::{Contender, Cost, Gamma, Harvest, Loop};
use subject::Subject;

#[derive(Parser)]
struct Options {
    /// Workspace roots that hold a `harvest.toml`. They are copied, never changed.
    #[arg(default_value = "examples/slugs")]
    folders: Vec<PathBuf>,
    /// How many edits to time. The median is shown. The loop is timed once.
    #[arg(long, default_value_t = 3)]
    rounds: usize,
    /// Leaves out a peer.
    #[arg(long, value_parser = ["loop", "gamma"])]
    without: Vec<String>,
    /// Passed by cargo.
    #[arg(long, hide = true)]
    bench: bool,
}

fn median(mut costs: Vec<Cost>) -> Cost {
    costs.sort_by_key(|cost| cost.wall);
    costs[costs.len() / 2]
}

fn main() -> Result<()> {
    let options = Options::parse();
    let wants = |peer: &str| !options.without.iter().any(|left_out| left_out == peer);
    let with_gamma = wants("gamma") && Gamma::is_installed();
    if wants("gamma") && !with_gamma {
        eprintln!("cargo-gamma is not installed, and is left out");
    }
    println!(
        "| crate | edits | tool | cold s (CPU s) | after an edit s (CPU s) | against a harvest |\n|---|---|---|---|---|---|"
    );
    let mut ratios = std::collections::BTreeMap::<&str, Vec<f64>>::new();
    for folder in &options.folders {
        let subject = Subject::copy_of(folder)?;
        let mut contenders: Vec<Box<dyn Contender>> = vec![Box::new(Harvest)];
        if with_gamma {
            contenders.push(Box::new(Gamma::aim(&subject)?));
        }
        if wants("loop") {
            contenders.push(Box::new(Loop));
        }
        let cold = contenders
            .iter()
            .map(|contender| contender.warm_up(&subject))
            .collect::<Result<Vec<_>>>()?;
        // The tools take turns, so that a drifting machine treats them alike.
        let mut warm = vec![Vec::new(); contenders.len()];
        for round in 1..=options.rounds.max(1) {
            subject.edit(round)?;
            for (contender, costs) in contenders
                .iter()
                .zip(&mut warm)
                .filter(|(contender, _)| round == 1 || !contender.is_slow())
            {
                costs.push(contender.run(&subject)?);
            }
        }
        let warm: Vec<_> = warm.into_iter().map(median).collect();
        let (name, edits) = (&subject.name, subject.trials.len());
        for ((contender, cold), cost) in contenders.iter().zip(cold).zip(&warm) {
            let ratio = cost.wall.div_duration_f64(warm[0].wall);
            let cold = cold.map_or("-".into(), |cold| cold.to_string());
            println!("| {name} | {edits} | {} | {cold} | {cost} | {ratio:.1}× |", contender.name());
            ratios.entry(contender.name()).or_default().push(ratio);
        }
        let unchanged = median((0..5).map(|_| Harvest.run(&subject)).collect::<Result<_>>()?);
        println!("| {name} | {edits} | harvest, nothing changed | - | {unchanged} | - |");
    }
    for (name, ratios) in ratios.into_iter().filter(|(name, _)| *name != Harvest.name()) {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!("\n{name} takes {mean:.1} times as long as a harvest (geometric mean).");
    }
    Ok(())
}
