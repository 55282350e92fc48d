//! Today's artifact state, as wide as the evidence on record needs and no wider.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::standard::{Context, Footprint, Record, State};
use crate::tree::Snapshot;

/// The state, with an answer for every input that the records name.
///
/// An ignored or outside file that only stale evidence read stays out of its address: otherwise two
/// checkouts of one commit would differ by what their stores happen to remember.
pub(super) fn today(snapshot: &Snapshot, records: &[Record], context: &Context) -> State {
    let footprints = records.iter().filter_map(|record| match record {
        Record::Footprint(footprint) => Some(footprint),
        _ => None,
    });
    let wide = snapshot.state(footprints.clone(), false);
    let whole = has_unobserved_run(records, context);
    if wide.extra.is_empty() && !whole {
        return wide;
    }
    let (intact, broken): (Vec<&Footprint>, Vec<_>) =
        footprints.partition(|footprint| footprint.inputs.iter().all(|input| wide.holds(input)));
    let extra: BTreeSet<_> = if whole {
        snapshot.state([], true).extra
    } else {
        let read = intact.iter().flat_map(|footprint| &footprint.inputs);
        read.filter(|input| wide.extra.contains(input)).cloned().collect()
    };

    // Evidence applies at the address that it observed. If a file that it found missing has since
    // appeared, leaving that file out would bring the address back.
    let address = State::address_of(wide.checkout_address(), &extra);
    let broken: HashSet<_> = broken.into_iter().map(Footprint::address).collect();
    let would_revive = records.iter().any(|record| {
        matches!(record, Record::Witness(witness) if witness.artifact == address)
            && record.footprints().any(|footprint| broken.contains(&footprint))
    });
    if would_revive {
        return State { extra: &extra | &wide.extra, ..wide };
    }
    State { implied: &wide.implied | &(&wide.extra - &extra), extra, ..wide }
}

/// Whether some key's latest run of a declared check could have read anything.
fn has_unobserved_run(records: &[Record], context: &Context) -> bool {
    let mut latest = HashMap::new();
    for record in records {
        let (author, pair, sequence) = match record {
            Record::Witness(witness) => {
                let Some(check) = witness.evidence.check() else { continue };
                (witness.author, (witness.obligation, check.mapping), witness.sequence)
            }
            Record::Setback(it) => (it.author, (it.obligation, it.mapping), it.sequence),
            _ => continue,
        };
        let is_declared = context.mappings.as_ref().is_none_or(|pairs| pairs.contains(&pair));
        if is_declared && context.trusts(&author) {
            let run = (sequence, record.footprints().next().is_none());
            let newest = latest.entry((author, pair)).or_insert(run);
            *newest = run.max(*newest);
        }
    }
    latest.values().any(|&(_, unobserved)| unobserved)
}
