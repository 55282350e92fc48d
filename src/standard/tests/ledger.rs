//! The hash chain names its first bad entry.

use super::*;

fn chain() -> Vec<Signed<LedgerEntry>> {
    ledger(address("spec"), &["a", "b", "c"])
}

fn fault(entries: &[Signed<LedgerEntry>]) -> (u64, LedgerFault) {
    let error = verify_ledger(entries, Some(LedgerHead::at(&chain()[2]))).unwrap_err();
    (error.position, error.fault)
}

#[test]
fn a_ledger_may_have_grown_since_it_was_sealed() {
    let entries = chain();
    let head = verify_ledger(&entries, Some(LedgerHead::at(&entries[0])));
    assert_eq!(head, Ok(Some(LedgerHead { entries: 3, hash: entries[2].address() })));
}

#[test]
fn an_altered_entry_is_named() {
    let mut entries = chain();
    entries[1].body.outcome = Some(CheckOutcome::Failed);
    assert_eq!(fault(&entries), (1, LedgerFault::Unverifiable(VerifyError::BadSignature)));
}

#[test]
fn a_removed_or_signed_again_entry_breaks_the_next_link() {
    assert_eq!(fault(&chain()[1..]), (0, LedgerFault::BrokenLink));
    let mut entries = chain();
    entries[1] = sign(AUTHOR, LedgerEntry { actor: Actor::Ci, ..entries[1].body.clone() });
    assert_eq!(fault(&entries), (2, LedgerFault::BrokenLink));
}

#[test]
fn a_cut_or_rewritten_tail_shows_against_the_sealed_head() {
    assert_eq!(fault(&chain()[..2]), (2, LedgerFault::Missing));
    assert_eq!(fault(&ledger(address("spec"), &["a", "b", "d"])), (2, LedgerFault::Replaced));
}

#[test]
fn an_entry_verifies_after_a_round_trip_through_json() {
    let line = serde_json::to_string(&chain()[1]).unwrap();
    let entry: Signed<LedgerEntry> = serde_json::from_str(&line).unwrap();
    assert_eq!(entry.verify().unwrap().address(), chain()[2].previous.unwrap());
}
