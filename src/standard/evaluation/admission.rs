//! Verifies the records, and files each under its clause or says why not (§3.1).

use std::collections::HashMap;

use super::findings::Findings;
use crate::standard::lineage::{Kinship, Lineage};
use crate::standard::party::Parties;
use crate::standard::staleness::Today;
use crate::standard::{
    Address, Context, CrossCheck, FlagKind, Inputs, PublicKey, Record, Revision, SetAsideReason,
    Setback, Verified, VerifiedRecord, Witness, Work,
};

/// The records that bear on one clause, by address.
#[derive(Default)]
pub(super) struct Docket<'a> {
    pub witnesses: Vec<Verified<'a, Witness>>,
    pub setbacks: Vec<Verified<'a, Setback>>,
    pub cross_checks: Vec<Verified<'a, CrossCheck>>,
}

pub(super) struct Admitted<'a> {
    /// Every distinct input, admitted or not.
    pub records: Vec<Address>,
    pub today: Today,
    pub parties: Parties<'a>,
    pub work: Vec<Verified<'a, Work>>,
    /// One for each stated obligation.
    pub dockets: HashMap<Address, Docket<'a>>,
}

enum Refusal {
    Foreign,
    Unbound,
    Aside(SetAsideReason),
}

impl Refusal {
    /// Only a witness raises a flag. Any other record is just set aside.
    fn reason(self) -> SetAsideReason {
        match self {
            Self::Foreign => SetAsideReason::OtherSpecification,
            Self::Unbound => SetAsideReason::Retired,
            Self::Aside(reason) => reason,
        }
    }
}

struct Gate<'a> {
    context: &'a Context,
    lineage: Lineage,
    dockets: HashMap<Address, Docket<'a>>,
}

impl<'a> Gate<'a> {
    fn trust(&self, author: PublicKey) -> Result<(), Refusal> {
        self.context.trusts(&author).then_some(()).ok_or(Refusal::Aside(SetAsideReason::Untrusted))
    }

    fn admit(&self, author: PublicKey, spec: Address) -> Result<(), Refusal> {
        self.trust(author)?;
        match self.lineage.kinship(spec) {
            Kinship::Ours => Ok(()),
            Kinship::OtherBranch => Err(Refusal::Aside(SetAsideReason::OtherBranch)),
            Kinship::Foreign => Err(Refusal::Foreign),
        }
    }

    fn docket(
        &mut self,
        obligation: Address,
        mapping: Option<Address>,
    ) -> Result<&mut Docket<'a>, Refusal> {
        match self.dockets.get_mut(&obligation) {
            None if self.context.retired.contains(&obligation) => {
                Err(Refusal::Aside(SetAsideReason::Retired))
            }
            None => Err(Refusal::Unbound),
            Some(_) if mapping.is_some_and(|mapping| !self.context.maps(obligation, mapping)) => {
                Err(Refusal::Aside(SetAsideReason::Unmapped))
            }
            Some(docket) => Ok(docket),
        }
    }

    fn file_witness(&mut self, witness: Verified<'a, Witness>) -> Result<(), Refusal> {
        self.admit(witness.author, witness.spec)?;
        let mapping = witness.evidence.check().map(|check| check.mapping);
        self.docket(witness.obligation, mapping)?.witnesses.push(witness);
        Ok(())
    }

    fn file_setback(&mut self, setback: Verified<'a, Setback>) -> Result<(), Refusal> {
        self.admit(setback.author, setback.spec)?;
        self.docket(setback.obligation, Some(setback.mapping))?.setbacks.push(setback);
        Ok(())
    }

    fn file_cross_check(&mut self, cross_check: Verified<'a, CrossCheck>) -> Result<(), Refusal> {
        self.trust(cross_check.author)?;
        self.docket(cross_check.obligation, None)?.cross_checks.push(cross_check);
        Ok(())
    }
}

impl<'a> Admitted<'a> {
    pub fn new(inputs: &'a Inputs, spec: Address, findings: &mut Findings) -> Self {
        let (verified, records) = verify(&inputs.records, findings);
        let (mut revisions, mut footprints) = (HashMap::new(), Vec::new());
        for record in &verified {
            match *record {
                VerifiedRecord::Revision(revision) => {
                    revisions.insert(revision.address(), revision.signed());
                }
                VerifiedRecord::Footprint(address, inputs) => footprints.push((address, inputs)),
                _ => {}
            }
        }

        let context = &inputs.context;
        let dockets = inputs.spec.obligations().iter().map(|&key| (key, Docket::default()));
        let lineage = Lineage::new(spec, &inputs.spec, &revisions);
        let mut gate = Gate { context, lineage, dockets: dockets.collect() };
        let mut labels = FormerLabels { revisions, indexed: HashMap::new() };
        let (mut parties, mut admitted_work) = (Parties::new(context), Vec::new());
        for record in verified {
            match record {
                VerifiedRecord::Witness(witness) => {
                    parties.note_witness(&witness);
                    match gate.file_witness(witness) {
                        Ok(()) => {}
                        Err(Refusal::Aside(reason)) => findings.set_aside(witness, reason),
                        Err(Refusal::Foreign) => {
                            findings.flag(FlagKind::ForeignSpec, witness, None)
                        }
                        Err(Refusal::Unbound) => {
                            findings.flag(FlagKind::Unbound, witness, labels.of(&witness));
                        }
                    }
                }
                VerifiedRecord::Setback(setback) => {
                    if let Err(refusal) = gate.file_setback(setback) {
                        findings.set_aside(setback, refusal.reason());
                    }
                }
                VerifiedRecord::Work(work) => {
                    if gate.lineage.kinship(work.spec) != Kinship::Foreign {
                        parties.note_work(&work);
                    }
                    match gate.admit(work.author, work.spec) {
                        Ok(()) => admitted_work.push(work),
                        Err(refusal) => findings.set_aside(work, refusal.reason()),
                    }
                }
                VerifiedRecord::CrossCheck(cross_check) => {
                    if let Err(refusal) = gate.file_cross_check(cross_check) {
                        findings.set_aside(cross_check, refusal.reason());
                    }
                }
                VerifiedRecord::Revision(_) | VerifiedRecord::Footprint(..) => {}
            }
        }
        let today = Today::new(&inputs.state, &footprints);
        Self { records, today, parties, work: admitted_work, dockets: gate.dockets }
    }
}

/// The distinct records that verify, by address, and the addresses of all the inputs.
fn verify<'a>(
    records: &'a [Record],
    findings: &mut Findings,
) -> (Vec<VerifiedRecord<'a>>, Vec<Address>) {
    let (mut verified, mut addresses) = (Vec::with_capacity(records.len()), Vec::new());
    for (position, result) in Record::verify_all(records).into_iter().enumerate() {
        match result {
            Ok(record) => verified.push(record),
            Err(error) => {
                findings.unverifiable(position, &records[position], &error);
                // The whole record, since a bad signature is outside the document's address.
                addresses.push(Address::of(&records[position]));
            }
        }
    }
    verified.sort_unstable_by_key(VerifiedRecord::address);
    verified.dedup_by_key(|record| record.address());
    addresses.extend(verified.iter().map(VerifiedRecord::address));
    addresses.sort_unstable();
    addresses.dedup();
    (verified, addresses)
}

/// Finds what an obligation was called in the revision that a witness names.
struct FormerLabels<'a> {
    revisions: HashMap<Address, &'a Revision>,
    indexed: HashMap<Address, HashMap<Address, &'a str>>,
}

impl<'a> FormerLabels<'a> {
    fn of(&mut self, witness: &Witness) -> Option<&'a str> {
        let revision = *self.revisions.get(&witness.spec)?;
        let labels = self.indexed.entry(witness.spec).or_insert_with(|| {
            revision.addressed_clauses().map(|(key, clause)| (key, &*clause.label)).collect()
        });
        labels.get(&witness.obligation).copied()
    }
}
