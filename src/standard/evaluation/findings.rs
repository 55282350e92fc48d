//! Collects what becomes of the records that do not count, so that none is dropped quietly.

use crate::standard::{
    Address, CrossCheck, Flag, FlagKind, Record, RecordKind, SetAside, SetAsideReason, Setback,
    Verified, VerifyError, Witness, Work,
};

/// A document that can be set aside.
pub(super) trait Listed {
    const KIND: RecordKind;

    fn about(&self) -> Option<Address>;
}

impl Listed for Witness {
    const KIND: RecordKind = RecordKind::Witness;

    fn about(&self) -> Option<Address> {
        Some(self.obligation)
    }
}

impl Listed for Setback {
    const KIND: RecordKind = RecordKind::Setback;

    fn about(&self) -> Option<Address> {
        Some(self.obligation)
    }
}

impl Listed for CrossCheck {
    const KIND: RecordKind = RecordKind::CrossCheck;

    fn about(&self) -> Option<Address> {
        Some(self.obligation)
    }
}

impl Listed for Work {
    const KIND: RecordKind = RecordKind::Work;

    fn about(&self) -> Option<Address> {
        None
    }
}

#[derive(Default)]
pub(super) struct Findings {
    flags: Vec<Flag>,
    set_aside: Vec<SetAside>,
}

impl Findings {
    pub fn unverifiable(&mut self, position: usize, record: &Record, error: &VerifyError) {
        let reason = match record {
            Record::Unreadable(unreadable) => unreadable.reason.clone(),
            _ => error.to_string(),
        };
        self.flags.push(Flag {
            kind: FlagKind::Unverifiable,
            record: record.address(),
            obligation: None,
            label: None,
            position: Some(position),
            reason: Some(reason),
        });
    }

    pub fn flag(&mut self, kind: FlagKind, witness: Verified<Witness>, label: Option<&str>) {
        self.flags.push(Flag {
            kind,
            record: witness.address(),
            obligation: Some(witness.obligation),
            label: label.map(str::to_owned),
            position: None,
            reason: None,
        });
    }

    pub fn set_aside<T: Listed>(&mut self, record: Verified<T>, reason: SetAsideReason) {
        self.set_aside.push(SetAside {
            record: record.address(),
            kind: T::KIND,
            author: record.author,
            obligation: record.about(),
            reason,
        });
    }

    pub fn absorb(&mut self, other: Self) {
        self.flags.extend(other.flags);
        self.set_aside.extend(other.set_aside);
    }

    pub fn into_sorted(mut self) -> (Vec<Flag>, Vec<SetAside>) {
        self.flags.sort_unstable();
        self.set_aside.sort_unstable();
        (self.flags, self.set_aside)
    }
}
