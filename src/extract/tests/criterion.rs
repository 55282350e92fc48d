//! The `criterion` convention.

use crate::diagnostic::Diagnostics;
use crate::extract::{Convention, Document, Extracted, SpecConfig, detect, extract};
use crate::standard::Kind;

const SPEC: &str = "\
# Café

Brews.

```criterion
id: 3.10
statement: >
  The café shall
  print `a  b`.
priority: must
checks:
  - test: tests::limit
    counter:
      - { file: src/lib.rs, find: '64', replace: '65' }
  - file: LICENSE
  - command: [make, lint]
    draft: true
```

## Constraints

> - In a list in a quotation:
>   ```criterion
>   id: AC-2
>   statement: The café shall close.
>   checks:
>   ```

````markdown
```criterion
id: example
```
````
";

fn document(text: &str) -> Document {
    Document { path: "SPEC.md".into(), text: text.into() }
}

fn read(text: &str) -> Result<Extracted, Diagnostics> {
    extract(
        &[document(text)],
        &SpecConfig { convention: Convention::Criterion, ..Default::default() },
    )
}

#[test]
fn a_block_gives_a_clause_and_its_checks_in_order() {
    for text in [SPEC.to_owned(), format!("\u{feff}{}", SPEC.replace('\n', " \r\n"))] {
        let Extracted { clauses, criteria, .. } = read(&text).unwrap();
        let clauses = clauses
            .iter()
            .map(|it| (&*it.clause.label, it.clause.kind, &*it.clause.text, it.place.line));
        let expected = [
            ("3.10", Kind::Requirement, "The café shall print `a  b`.", 5),
            ("AC-2", Kind::Constraint, "The café shall close.", 23),
        ];
        assert_eq!(clauses.collect::<Vec<_>>(), expected);
        let checks = criteria["3.10"].checks.iter().map(|it| format!("{} {}", it.place, it.name()));
        assert_eq!(
            checks.collect::<Vec<_>>(),
            ["SPEC.md:12 tests::limit", "SPEC.md:15 file LICENSE"]
        );
        assert_eq!(criteria["3.10"].drafts.len(), 1);
        assert_eq!(&text[criteria["AC-2"].statement.span.clone()], "The café shall close.");
    }
    assert_eq!(detect(&document(SPEC)), Some((Convention::Criterion, 2)));
}

#[test]
fn only_the_kind_and_the_statement_are_addressed() {
    let obligation =
        |old, new| read(&SPEC.replace(old, new)).unwrap().clauses[0].clause.obligation();
    for (old, new) in
        [("3.10", "A1"), ("must", "low"), ("LICENSE", "COPYING"), (">\n  The", "|\n  The")]
    {
        assert_eq!(obligation(old, new), obligation("", ""), "{new}");
    }
    for (old, new) in [("print", "show"), ("priority: must", "kind: constraint")] {
        assert_ne!(obligation(old, new), obligation("", ""), "{new}");
    }
}

#[test]
fn the_mistakes_of_every_block_are_reported_at_their_lines() {
    let text = SPEC.replace("priority", "priorty").replace("file: LICENSE", "file: 3");
    let found = read(&text.replace("id: AC-2", "statement: a")).unwrap_err();
    let found = found.all().iter().map(|it| format!("{} {}", it.places[0].0.line, it.message));
    let expected = [
        "10 unknown key `priorty` in `criterion`",
        "15 `file` must be a string, not a number",
        "25 invalid YAML: the key `statement` is written twice",
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn a_block_that_is_empty_cut_short_or_vast_is_refused() {
    let doubling = (1..40).map(|at| format!("k{at}: &k{at} [*k{0}, *k{0}]\n", at - 1));
    let vast = format!("k0: &k0 x\n{}", doubling.collect::<String>());
    for code in ["", "id: [", "- a\n", "id: é\n---\nid: b\n", &vast, &"- ".repeat(500)] {
        assert!(read(&format!("# T\n```criterion\n{code}")).is_err(), "{code}");
    }
}
