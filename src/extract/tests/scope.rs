//! Sections, levels, exclusions and repeated sentences.

use super::*;

const DOORS: &str = "# Doors
## 1. Opening
- **S1** It MUST open and MAY creak.
### 1.1 Speed
- **S2** It SHOULD be quick, not `MUST`.
## 10. Closing
- **S3** It SHALL NOT slam.
- **S4** It is quiet.
";

const REPEATS: &str =
    "# Doors\n## 1. Front\nIt MUST lock.\n## 2. Back\nIt MUST lock. It MUST lock.";

fn labels(settings: &str) -> Vec<String> {
    read(settings, DOORS).unwrap().clauses.into_iter().map(|c| c.clause.label).collect()
}

#[test]
fn a_section_is_selected_by_number_or_title_with_its_subsections() {
    for name in ["1", "'1.'", "'opening'", "['1. Opening']"] {
        assert_eq!(labels(&format!("sections = {name}")), ["S1", "S2"]);
    }
    assert_eq!(labels("sections = ['1.1', 'Closing']"), ["S2", "S3", "S4"]);
}

#[test]
fn a_clause_has_its_strongest_level_and_one_without_a_keyword_stays() {
    assert_eq!(labels("levels = ['must']"), ["S1", "S3", "S4"]);
    assert_eq!(labels("levels = ['RECOMMENDED', 'MAY']"), ["S2", "S4"]);
}

#[test]
fn the_scope_records_what_was_left_out_and_why() {
    for exclude in ["exclude.S1 = 'Later.'", "[[spec.exclude]]\nclause = 'S1'\nreason = 'Later.'"] {
        let settings = format!("sections = ['1']\nlevels = ['SHOULD', 'SHALL']\n{exclude}");
        assert_eq!(labels(&settings), ["S2"]);
        let scope = Scope {
            sections: vec!["1".into()],
            levels: vec!["MUST".into(), "SHOULD".into()],
            exclusions: vec![crate::standard::Exclusion {
                label: "S1".into(),
                reason: "Later.".into(),
            }],
        };
        assert_eq!(read(&settings, DOORS).unwrap().scope, scope);
    }
    assert!(read("", DOORS).unwrap().scope.is_whole());
}

#[test]
fn a_setting_that_matches_nothing_is_refused_at_its_line() {
    let refused = refusal("sections = ['1', 'Closeing']\nexclude.S9 = 'Gone.'", DOORS);
    assert_mentions(&refused, &["harvest.toml:2", "mean `closing`", "harvest.toml:3", "`S9`"]);
    assert_mentions(&refusal("sections = '1.1'\nlevels = 'MAY'", DOORS), &["no clauses in scope"]);
    assert_mentions(&refusal("levels = ['MSUT']\nsections = []", DOORS), &["`MUST`?", "is empty"]);
}

#[test]
fn an_exclusion_needs_a_reason() {
    for exclude in ["exclude = ['S1']", "exclude.S1 = ' '", "exclude = [{ clause = 'S1' }]"] {
        assert_mentions(&refusal(exclude, DOORS), &["harvest.toml:2"]);
    }
}

#[test]
fn the_exclusions_that_a_refusal_offers_can_be_pasted() {
    let refused = refusal("convention = 'rfc2119'", REPEATS);
    assert_mentions(&refused, &["SPEC.md:3", "SPEC.md:5"]);
    let offered: Vec<_> = refused.lines().filter(|line| line.contains("exclude.")).collect();
    let settings = format!("convention = 'rfc2119'\n{}", offered.join("\n"));
    assert_eq!(texts(&settings, REPEATS), ["It MUST lock."]);
    let merged = read("convention = 'rfc2119'\nduplicates = 'merge'", REPEATS).unwrap();
    assert_eq!(merged, read(&settings, REPEATS).unwrap());
}

#[test]
fn distinguished_repeats_all_stay_owed() {
    let expected = [
        "(Doors / Front) It MUST lock.",
        "(Doors / Back) It MUST lock.",
        "(Doors / Back #2) It MUST lock.",
    ];
    assert_eq!(texts("convention = 'rfc2119'\nduplicates = 'distinguish'", REPEATS), expected);
}
