//! The verifier's checks, in order, and the verdict that follows from them.

use serde_json::Value;

use super::comparison::{Compared, Figures};
use super::{Code, Failure, Packet, Verdict, Verification, fields};
use crate::standard::Address;

pub(super) fn verify(packet: &Packet) -> Verification {
    let (mut result, figures) = (Verification::start(), Figures::of(packet));
    let missing = fields::missing(packet);
    let complete = missing.is_empty();
    result.note("check.required_fields", Some(missing));
    let (labels, types): (Vec<_>, Vec<_>) = fields::mistyped(packet)
        .into_iter()
        .partition(|it| ["receipt.backend_maturity", "receipt.effect_class"].contains(&it.path));
    result.note("check.field_types", Some(types));
    let has_all = |paths: &[&str]| paths.iter().all(|path| packet.has(path));
    let has_labels = has_all(&["receipt.backend_maturity", "receipt.effect_class"]);
    result.note("check.backend_label", (has_labels || !labels.is_empty()).then_some(labels));

    let digest = packet.source_digest().filter(|_| packet.has("receipt.source_digest"));
    let code = Code::SourceDigestMismatch;
    let found = digest.map(|digest| differs(packet, "receipt.source_digest", digest, code));
    result.note("check.source_digest", found);

    let is_empty = packet.get("run.samples").and_then(Value::as_array).map(Vec::is_empty);
    let no_samples = || Failure::new(Code::NoRunSamples, "run.samples", "the run holds no sample");
    result.note("check.run_samples", is_empty.map(|is_empty| is_empty.then(no_samples)));

    let has_run = complete && is_empty != Some(true);
    let has_control =
        has_all(&["negative_fixture.samples", "negative_fixture.conservation_tolerance"]);
    let is_number = |path| packet.number(path).is_some();
    let is_decided = figures.goal_holds().and(figures.condition_holds()).is_some();
    let mut compare = |name, wanted: bool, whole: bool, compared: Compared| {
        let found = compared.unwrap_or_else(|obstacle| vec![obstacle]);
        // A comparison that was made only in part has not passed.
        result.note(name, (wanted && (whole || !found.is_empty())).then_some(found));
    };
    compare("check.invariant", has_run, is_number("invariant.value"), figures.invariant());
    compare("check.drift", has_run, is_number("drift.value"), figures.drift());
    compare("check.negative_fixture", has_control, true, figures.control());
    compare("check.boundary_run", complete, is_decided, figures.boundary());

    result.hash = complete.then(|| packet.hash());
    let hash = result.hash.as_ref().map(|hash| hash.digest);
    let found = hash.map(|hash| differs(packet, "packet_hash", hash, Code::PacketHashMismatch));
    result.note("check.packet_hash", found);

    result.note("check.verdict_derivation", Some(embedded(packet, result.verdict)));
    result
}

fn differs(packet: &Packet, path: &'static str, computed: Address, code: Code) -> Option<Failure> {
    let computed = computed.to_string();
    (packet.text(path) != Some(&computed))
        .then(|| Failure::new(code, path, format!("the content gives {computed}")))
}

fn embedded(packet: &Packet, derived: Verdict) -> Option<Failure> {
    let stated = packet.get("verifier")?.get("verdict")?;
    let reason = format!("the verdict that follows from the packet is {derived}");
    (stated != derived.as_str()).then(|| Failure {
        verdict: if derived == Verdict::Match { Verdict::Drift } else { derived },
        ..Failure::new(Code::EmbeddedVerdictNotDerived, "verifier.verdict", reason)
    })
}
