//! Which edits a rule cannot be tried on, since its failure under them would show nothing.

use super::baseline::Baseline;
use super::session::Session;
use super::work::Trial;
use crate::counter::Inapplicable;
use crate::mapping::{CheckKind, PacketSource, Rule};
use crate::tree::Standing;

impl Session<'_> {
    pub(super) fn refusal_for_rule(
        &self,
        trial: &Trial,
        baseline: &Baseline,
    ) -> Option<Inapplicable> {
        let kind = &self.work.subjects[trial.subject].check.kind;
        match kind {
            CheckKind::Packet(PacketSource::Stored(_)) => {
                let reason = "a stored packet runs none of the code; have a command print it";
                return Some(Inapplicable { reason: reason.into(), nearest: None });
            }
            CheckKind::Rule(rule) if rule.asks_outside() => {
                let reason = "a server that is already running never sees the edit; add `start`";
                return Some(Inapplicable { reason: reason.into(), nearest: None });
            }
            CheckKind::Rule(_) | CheckKind::Packet(_) => {}
            _ => return None,
        }
        let own = trial.edit.files().find(|file| {
            baseline.means.contains(*file) || self.setup.snapshot.standing(file) == Standing::Own
        });
        if let Some(file) = own {
            let reason =
                format!("it edits the check itself: {file}; edit what it examines instead");
            return Some(Inapplicable { reason, nearest: None });
        }
        let CheckKind::Rule(Rule::Command(command)) = kind else { return None };
        let mut words = command.run.words().iter().flat_map(|word| word.split_whitespace());
        let runs_tests = words.any(|word| word == "cargo")
            && words.any(|word| ["test", "nextest"].contains(&word));
        runs_tests.then(|| self.outline.edits_the_check(&trial.edit, "", false)).flatten()
    }
}
