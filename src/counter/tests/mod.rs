//! Tests of counter-artifacts, on workspaces held in memory.

mod arms;
mod guard;
mod mutants;
mod parts;
mod resolve;

use std::collections::BTreeMap;

use super::*;

struct Files(BTreeMap<String, Vec<u8>>);

impl Sources for Files {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.0.get(path).cloned()
    }

    fn paths(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    fn resolve(&self, path: &str) -> Option<String> {
        (path != "link-out.rs").then(|| path.replace("link-in.rs", "src/lib.rs"))
    }
}

impl Files {
    fn new(files: &[(&str, &str)]) -> Self {
        Self(files.iter().map(|&(path, text)| (path.to_owned(), text.into())).collect())
    }

    fn lib(text: &str) -> Self {
        Self::new(&[("src/lib.rs", text)])
    }

    fn replace(&self, file: &str, find: &str, replace: &str) -> Result<Edit, Inapplicable> {
        let form =
            CounterForm::Replace { file: file.into(), find: find.into(), replace: replace.into() };
        resolve(&form, "", self)
    }

    fn edited(&self, edit: &Edit, file: &str) -> String {
        String::from_utf8(edit.apply(self).remove(file).unwrap().unwrap()).unwrap()
    }

    fn outline(&self) -> Outline<'_> {
        let roots = [
            ("src/lib.rs", Role::Lib),
            ("tests/it.rs", Role::Test),
            ("checks/main.rs", Role::Test),
            ("build.rs", Role::BuildTime),
        ];
        let roots = roots.map(|(file, role)| CrateRoot {
            file: file.into(),
            package_dir: String::new(),
            role,
        });
        Outline::new(self, roots.into())
    }

    fn arm(&self, file: &str, find: &str, replace: &str) -> Result<Arm, NeedsRebuild> {
        self.outline().arm(&self.replace(file, find, replace).unwrap())
    }
}

fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
