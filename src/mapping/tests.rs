//! What `harvest.toml` accepts, refuses and addresses.

use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::standard::{Anchor, Attestation, Grade};

const FULL: &str = r#"bar = "E2"

[spec]
path = "docs/spec.md"

[[check]]
clause = "S2"
test = "tests::long"
anchor = "specification"
target = "test:api"
package = "slugs"
features = ["b", "a, b"]
default-features = false
profile = "release"
timeout = 1.5
env.TZ = "UTC"

[[check.counter]]
name = "off by one"
file = "src/lib.rs"
find = """
len >
64"""
replace = "len > 65"

[[check.counter]]
patch = "counters/overlong.diff"

[[check.counter]]
mutant = "src/lib.rs: replace > with >= in truncate"
"#;

const MINIMAL: &str = "[[check]]\nclause = \"S1\"\ntest = \"t\"\n";

// The public keys of the first two test vectors in RFC 8032.
const ANA: &str = "ed25519:d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a";
const BEN: &str = "ed25519:3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c";

fn config(text: &str) -> Config {
    parse("harvest.toml", text).unwrap_or_else(|problems| panic!("{problems}"))
}

fn check(text: &str) -> Check {
    config(text).checks.remove(0)
}

/// Each problem as "line: message".
fn problems(text: &str) -> Vec<String> {
    let problems = parse("harvest.toml", text).unwrap_err();
    problems
        .all()
        .iter()
        .map(|each| format!("{}: {}", each.places[0].0.line, each.message))
        .collect()
}

#[test]
fn every_key_of_a_check_is_read() {
    let check = check(FULL);
    assert_eq!((&*check.clause, check.name()), ("S2", "tests::long".to_owned()));
    assert_eq!((check.place.line, check.clause_place.line), (6, 7));
    assert_eq!(check.anchor, Anchor::Specification);
    assert_eq!(check.timeout, Some(Duration::from_millis(1500)));
    assert_eq!(check.env["TZ"], "UTC");
    let build = Build {
        package: Some("slugs".into()),
        target: Some(Target::Test("api".into())),
        features: vec!["a".into(), "b".into()],
        no_default_features: true,
        profile: Some("release".into()),
    };
    assert_eq!(check.build, build);
    let counters: Vec<_> = check.counters.iter().map(|c| (&*c.name, c.place.line)).collect();
    let mutant = "src/lib.rs: replace > with >= in truncate";
    assert_eq!(counters, [("off by one", 18), ("counters/overlong.diff", 26), (mutant, 29)]);
}

#[test]
fn an_empty_file_means_the_defaults() {
    let config = config("");
    assert_eq!(config.spec.paths, ["SPEC.md"]);
    assert_eq!((config.bar, config.checks.len()), (None, 0));
}

#[test]
fn all_mistakes_are_reported_in_the_order_of_their_lines() {
    let text = "[spce]\n[[check]]\nclause = 3\ntset = 't'\nanchor = 'spec'\ntimeout = -1\n\
                target = 'tests'\n[[check.counter]]\nfind = 'a'\nfile = 'f'\n\
                [[check.counter]]\npatch = 'p'\nmutant = 'm'\n";
    let found = problems(text);
    let lines: Vec<_> = found.iter().map(|each| each.split(':').next().unwrap()).collect();
    assert_eq!(lines, ["1", "2", "3", "4", "5", "6", "7", "8", "13"], "{found:#?}");
    assert_eq!(found[7], "8: this `counter` has no `replace`");
    let rendered = parse("harvest.toml", text).unwrap_err().to_string();
    assert!(rendered.contains("harvest.toml:4:1") && rendered.contains("did you mean `test`?"));
}

#[test]
fn a_syntax_error_has_its_line() {
    assert!(problems("\u{feff}[spec]\r\npath = SPEC.md\r\n")[0].starts_with("2: invalid TOML"));
}

#[test]
fn the_bar_is_set_in_one_of_three_tables() {
    for table in ["", "[spec]\n", "[harvest]\n"] {
        let config = config(&format!("{table}bar = 'E2'\nattestation = 'A1'"));
        assert_eq!((config.bar, config.attestation), (Some(Grade::E2), Some(Attestation::A1)));
    }
    assert_eq!(problems("bar = 'E2'\n[spec]\nbar = 'E2'"), ["3: `bar` is set twice"]);
}

#[test]
fn same_party_is_one_list_or_a_list_of_lists() {
    let sizes = |value: String| -> Vec<usize> {
        config(&format!("trust.same-party = {value}"))
            .trust
            .same_party
            .iter()
            .map(|party| party.len())
            .collect()
    };
    assert_eq!(sizes(format!("['{ANA}', '{BEN}']")), [2]);
    assert_eq!(sizes(format!("[['{BEN}'], ['{ANA}', '{BEN}']]")), [1, 2]);
    assert_eq!(problems(&format!("trust.same-party = ['{ANA}', ['{BEN}']]")).len(), 1);
    assert!(
        problems("[trust]\nkeys = ['ed25519:00']")[0].starts_with("2: `keys` holds an invalid")
    );
    assert_eq!(problems("[trust]\nkeys = []"), ["2: `keys` is empty"]);
}

#[test]
fn a_draft_is_kept_out_of_the_checks() {
    let config = config(&format!("{MINIMAL}draft = true\n{MINIMAL}draft = false\n"));
    assert_eq!((config.drafts[0].place.line, config.checks[0].place.line), (1, 5));
    assert_eq!((config.drafts.len(), config.checks.len()), (1, 1));
}

#[test]
fn one_clause_cannot_have_a_check_twice_but_two_clauses_can_share_it() {
    let twice = format!("{MINIMAL}{MINIMAL}anchor = 'state'");
    assert_eq!(problems(&twice), ["4: clause `S1` has the check `t` twice"]);
    assert_eq!(config(&format!("{MINIMAL}{}", MINIMAL.replace("S1", "S2"))).checks.len(), 2);
}

#[test]
fn spelling_and_defaults_move_no_address() {
    let saved_on_windows = format!("\u{feff}{}", FULL.replace('\n', "\r\n").replace("S2", "S9"));
    assert_eq!(check(&saved_on_windows).address(), check(FULL).address());
    let inline = "check = [{ test = 't', clause = 'S7', features = [], env = {}, counter = [], \
                  default-features = true, anchor = 'unstated' }]";
    assert_eq!(check(inline).address(), check(MINIMAL).address());
}

#[test]
fn every_declared_value_moves_the_address_and_few_move_the_identity() {
    let original = check(FULL);
    let settings = ["\"specification\"", "release", "1.5", "UTC", "TZ", "a, b", "false", "off by"];
    let counters = ["src/lib.rs\"", "64", "65", "overlong", "truncate"];
    let replacement = |part: &str| match part {
        "\"specification\"" => "'state'".to_owned(),
        "false" => "true".to_owned(),
        _ => format!("7{part}"),
    };
    for (parts, same_identity) in
        [(&settings[..], true), (&counters, true), (&["::long", "api", "slugs"], false)]
    {
        for part in parts {
            let edited = check(&FULL.replace(part, &replacement(part)));
            assert_ne!(edited.address(), original.address(), "{part}");
            assert_eq!(edited.identity() == original.identity(), same_identity, "{part}");
        }
    }
}

#[test]
fn stored_addresses_stay_as_they_are() {
    let document = b"\xa1\x64test\x61t";
    assert_eq!(check(MINIMAL).address(), crate::standard::Address::of_bytes(document));
    assert_eq!(
        check(FULL).address().to_string(),
        "sha256:25e992a0e4beadd6405ea8f8e4682f40713aed1c65c69cfcd4e57a8408e1383f"
    );
}

#[test]
fn control_characters_in_a_file_do_not_reach_the_terminal() {
    let problems = parse("harvest.toml", "\"\\u001b[2J\" = 1\n").unwrap_err();
    assert!(!problems.render(false).contains('\u{1b}'));
    assert!(problems.render(true).contains('\u{1b}'));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_is_read_or_refused_with_a_place(
        at in 0..FULL.len(), cut in 0..20_usize, added in "[\\[\\]{}=.,'\"\\\\\n\r a1é\u{feff}]{0,4}"
    ) {
        let text = format!("{}{added}{}", &FULL[..at], &FULL[(at + cut).min(FULL.len())..]);
        if let Err(problems) = parse("harvest.toml", &text) {
            prop_assert!(problems.to_string().contains("harvest.toml:"));
        }
    }
}
