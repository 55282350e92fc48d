//! Writes the vectors of `conformance/v1`. What each one expects is stated here, not computed.
//!
//! `cargo run --no-default-features --example vectors`

mod documents;
mod evaluations;
#[path = "../../src/standard/tests/scene.rs"]
#[allow(dead_code, reason = "the unit tests use the rest")]
mod scene;

use std::path::Path;

use joulespec::standard::*;

/// A file's name and its content.
type Vector = (&'static str, serde_json::Value);

fn main() -> std::io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("conformance/v1/vectors");
    for (name, vector) in documents::all().into_iter().chain(evaluations::all()) {
        let kind = vector["type"].as_str().expect("every vector has a type");
        std::fs::write(folder.join(format!("{kind}-{name}.json")), format!("{vector:#}\n"))?;
    }
    Ok(())
}
