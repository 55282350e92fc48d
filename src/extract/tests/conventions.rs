//! The `marker`, `heading` and `numbered` conventions, and telling them apart.

use super::*;
use crate::standard::Kind;

const MARKED: &str = "r[door]
# Doors

r[door.open+2]
A door MUST open:

- inwards

It stays open.

> r[door.lock]
> A door MUST lock.
>
> ```markdown
> r[example.quoted]
> Not a clause.
> ```

Commentary on r[door.lock] and more.

hinge[i] is no marker.

r[door.parts]

req[handle status=draft]
* It has a handle.

## Windows
<!--
r[example.commented]
-->
";

const HEADED: &str = "# Doors
## Requirements
### Requirement: Size constraint
A door SHALL fit.
#### Scenario: Narrow frame
- **WHEN** it is narrow
```
### Requirement: Example
```
### Requirement 1.2
> A door **MUST** lock.

Commentary.
### Condition 1.3
> It is a fire door.
#### Conditional Requirement 1.3.1
> It **MUST** close.
### Requirement levels
Not a clause.
";

const CRITERIA: &str = "# Requirements Document
### Requirement 1
**User Story:** As a guest, I want a door.
#### Acceptance Criteria
1. WHEN pushed THEN it SHALL open
   1. slowly
3. WHEN left THEN it SHALL close
### Requirement 2: Locks
#### Acceptance Criteria
1. It SHALL lock
";

#[test]
fn a_marker_owns_its_quotation_or_all_up_to_the_next_marker() {
    let expected = [
        "door.open+2 | A door MUST open:\n- inwards\nIt stays open.",
        "door.lock | A door MUST lock.\n```markdown\nr[example.quoted]\nNot a clause.\n```",
        "handle | - It has a handle.",
    ];
    assert_eq!(clauses("convention = 'marker'", MARKED), expected);
}

#[test]
fn a_heading_owns_its_scenarios_and_inherits_its_condition() {
    let expected = [
        "Size constraint | A door SHALL fit.\n# Scenario: Narrow frame\n- **WHEN** it is narrow\n\
         ```\n### Requirement: Example\n```",
        "1.2 | A door **MUST** lock.",
        "1.3.1 | It is a fire door. It **MUST** close.",
    ];
    assert_eq!(clauses("convention = 'heading'", HEADED), expected);
    let first = read("convention = 'heading'", HEADED).unwrap().clauses.remove(0);
    assert_eq!((first.clause.kind, first.place.line), (Kind::Requirement, 3));
}

#[test]
fn headings_may_open_with_an_identifier() {
    let text = "# Doors\n## 1. Overview\nAbout.\n## REQ-1: Opening\nIt opens.\n## REQ-2\nIt shuts.";
    let expected = ["REQ-1 | Opening It opens.", "REQ-2 | It shuts."];
    assert_eq!(clauses("convention = 'heading'", text), expected);
}

#[test]
fn numbered_items_take_their_section_number_and_keep_gaps() {
    let expected = [
        "1.1 | WHEN pushed THEN it SHALL open\n1. slowly",
        "1.3 | WHEN left THEN it SHALL close",
        "2.1 | It SHALL lock",
    ];
    assert_eq!(clauses("convention = 'numbered'", CRITERIA), expected);
}

#[test]
fn a_summary_is_skipped_and_later_lists_get_labels_of_their_own() {
    let text = "# Doors\n## Summary\n1. Open\n## Rules\n1. It MUST open.\n1. It is red.\n\nAlso:\n\n\
                3. It MUST shut.\n## Non-goals\n1. Windows.\n\nNor:\n\n1. Roofs.";
    let expected = [
        "1 | It MUST open.",
        "2 | It is red.",
        "3 | It MUST shut.",
        "non-goals.1 | Windows.",
        "non-goals.2 | Roofs.",
    ];
    assert_eq!(clauses("convention = 'numbered'", text), expected);
}

#[test]
fn numbered_labels_of_several_files_open_with_a_short_name() {
    let file = |path: &str| Document { path: path.into(), text: format!("# T\n1. In {path}") };
    let spec = SpecConfig { convention: Convention::Numbered, ..SpecConfig::default() };
    let extracted = extract(&[file("specs/door/requirements.md"), file("specs/lock.md")], &spec);
    let labels: Vec<_> = extracted.unwrap().clauses.into_iter().map(|c| c.clause.label).collect();
    assert_eq!(labels, ["door/1", "lock/1"]);
}

#[test]
fn each_convention_is_detected() {
    assert_eq!(detected("It MUST be read.\n- **S1** a"), Some((Convention::Labelled, 1)));
    assert_eq!(detected(MARKED), Some((Convention::Marker, 3)));
    assert_eq!(detected(HEADED), Some((Convention::Heading, 3)));
    assert_eq!(detected(CRITERIA), Some((Convention::Numbered, 3)));
    assert_eq!(detected("It MUST open. It MAY shut.\n\n1. Push"), Some((Convention::Rfc2119, 2)));
    assert_eq!(detected("# Install\n1. Download it.\n2. Run it."), None);
}

#[test]
fn the_wrong_convention_is_answered_with_the_right_one() {
    assert_mentions(&refusal("", MARKED), &["no clauses", "convention = \"marker\""]);
}
