//! Changes to `harvest.toml` that keep its comments and layout.

use anyhow::{Context, Result, ensure};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike, Value};

use super::{Check, CounterForm, parse};
use crate::standard::Anchor;

/// What to do to one check.
#[derive(Clone, Debug)]
pub enum Amendment {
    /// Adds a counter-artifact after its others.
    Add {
        /// Left out when the form names itself.
        name: Option<String>,
        /// The edit.
        form: CounterForm,
    },
    /// Removes its `draft` key, and sets its anchor if one is given.
    Confirm(Option<Anchor>),
}

/// The text with these checks amended. They may have been read from an earlier text of the file.
pub fn amend(file_name: &str, text: &str, amendments: &[(&Check, Amendment)]) -> Result<String> {
    let config = parse(file_name, text)?;
    let mut written: Vec<_> = config.checks.iter().chain(&config.drafts).collect();
    written.sort_by_key(|check| check.place.span.start);
    let (mark, unmarked) = text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
    let mut document: DocumentMut = unmarked.replace("\r\n", "\n").parse()?;
    for (check, amendment) in amendments {
        let is_same = |it: &Check| it.clause == check.clause && it.identity() == check.identity();
        let namesakes = written.iter().enumerate().filter(|(_, it)| is_same(it));
        let index = namesakes.min_by_key(|(_, it)| it.place != check.place).map(|(index, _)| index);
        let table = index.and_then(|index| member(document.get_mut("check")?, index));
        let table = table.with_context(|| {
            let missing =
                format!("{file_name} has no [[check]] `{}` for {}", check.name(), check.clause);
            match &check.place {
                place if place.file == file_name => missing,
                place => format!("{missing}\nit is declared at {place}; make the change by hand"),
            }
        })?;
        match amendment {
            Amendment::Add { name, form } => add(table, counter(name.as_deref(), form))?,
            Amendment::Confirm(anchor) => confirm(table, *anchor)?,
        }
    }
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let amended = format!("{mark}{}", document.to_string().replace('\n', ending));
    let reread = parse(file_name, &amended).context("the change would make the file invalid")?;
    ensure!(reread.checks.len() + reread.drafts.len() == written.len(), "a check would be lost");
    Ok(amended)
}

/// A list of one may be written without its brackets.
fn member(list: &mut Item, index: usize) -> Option<&mut Item> {
    if list.is_table_like() { Some(list) } else { list.get_mut(index) }
}

fn keys(check: &mut Item) -> Result<&mut dyn TableLike> {
    check.as_table_like_mut().context("the check is not a table")
}

fn counter(name: Option<&str>, form: &CounterForm) -> Table {
    let keys = form.keys().into_iter().map(|(key, text)| (key, text.as_str()));
    let mut table: Table = name.map(|name| ("name", name)).into_iter().chain(keys).collect();
    table.decor_mut().set_prefix("\n");
    table
}

fn add(check: &mut Item, new: Table) -> Result<()> {
    let empty = match check.as_table().is_some_and(|table| !table.is_dotted()) {
        true => Item::ArrayOfTables(ArrayOfTables::new()),
        false => toml_edit::value(toml_edit::Array::new()),
    };
    let is_inline = empty.is_value();
    let counters = keys(check)?.entry("counter").or_insert(empty);
    *counters = match std::mem::take(counters) {
        Item::Table(mut only) if !is_inline => {
            only.set_dotted(false);
            Item::ArrayOfTables([only, new].into_iter().collect())
        }
        Item::ArrayOfTables(mut tables) => {
            tables.push(new);
            Item::ArrayOfTables(tables)
        }
        Item::Value(Value::Array(mut array)) => {
            let last = array.iter().last().and_then(|last| last.decor().prefix()?.as_str());
            let line = last.and_then(|prefix| Some(prefix[prefix.rfind('\n')?..].to_owned()));
            let gap = line.unwrap_or(if array.is_empty() { "" } else { " " }.to_owned());
            // What follows the last comma, such as a comment, stays on the line where it was.
            let trailing = array.trailing().as_str().unwrap_or_default().to_owned();
            let (before, after) = trailing.split_at(trailing.rfind('\n').unwrap_or(0));
            let gap = if before.is_empty() || gap.starts_with('\n') { gap } else { "\n".into() };
            let new = Value::from(new.into_inline_table());
            array.push_formatted(new.decorated(format!("{before}{gap}"), ""));
            array.set_trailing(after);
            Item::Value(array.into())
        }
        only => {
            let only = only.into_value().ok().context("the counter-artifact is not a table")?;
            let decor = only.decor().clone();
            let mut both: Value = [only, new.into_inline_table().into()].into_iter().collect();
            both.as_array_mut().into_iter().for_each(toml_edit::Array::fmt);
            *both.decor_mut() = decor;
            Item::Value(both)
        }
    };
    Ok(())
}

fn confirm(check: &mut Item, anchor: Option<Anchor>) -> Result<()> {
    let keys = keys(check)?;
    keys.remove("draft");
    if let Some(anchor) = anchor {
        let mut value = Value::from(anchor.as_str());
        let slot = keys.entry("anchor").or_insert(Item::None);
        *value.decor_mut() = slot.as_value().map(|old| old.decor().clone()).unwrap_or_default();
        *slot = Item::Value(value);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn amended(text: &str, amendment: Amendment) -> String {
        let config = parse("harvest.toml", text).unwrap();
        let mut checks = config.checks.iter().chain(&config.drafts);
        let check = checks.find(|check| check.clause == "S1").unwrap();
        amend("harvest.toml", text, &[(check, amendment)]).unwrap()
    }

    fn added(text: &str) -> String {
        amended(text, Amendment::Add { name: None, form: CounterForm::Mutant("new".into()) })
    }

    #[test]
    fn a_counter_goes_under_its_own_check_and_nothing_else_moves() {
        let first = "# Mine.\n[[check]]\nclause = 'S0'\ntest = 'z'\ndraft = true\n\n\
                     [[check]]\nclause   = 'S1'  # aligned\ntest = \"a\"\n";
        let rest = "\n# The second.\n[[check]]\nclause = 'S2'\ntest = 'b'\n\n[spec]\n# The end.\n";
        let expected = format!("{first}\n[[check.counter]]\nmutant = \"new\"\n{rest}");
        assert_eq!(added(&format!("{first}{rest}")), expected);
        let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(added(&saved(&format!("{first}{rest}"))), saved(&expected));
    }

    #[test]
    fn every_spelling_of_a_list_takes_one_more() {
        let check = "clause = 'S1'\ntest = 'a'\n";
        for text in [
            format!("[[check]]\n{check}[[check.counter]] # kept\npatch = 'old'\n"),
            format!("[check]\n{check}[check.counter] # kept\npatch = 'old'\n"),
            format!("[[check]]\n{check}counter.patch = 'old' # kept\n"),
            format!("[[check]]\n{check}counter = {{ patch = 'old' }} # kept\n"),
            format!("[[check]]\n{check}counter = [\n  {{ patch = 'old' }}, # kept\n]\n"),
            "check = [{ clause = 'S1', test = 'a', counter = [{ patch = 'old' }] }] # kept\n"
                .into(),
            "check.clause = 'S1' # kept\ncheck.test = 'a'\ncheck.counter.patch = 'old'\n".into(),
        ] {
            let text = added(&text);
            let counters = parse("harvest.toml", &text).unwrap().checks.remove(0).counters;
            assert_eq!(
                Vec::from_iter(counters.iter().map(|it| &it.name)),
                ["old", "new"],
                "{text}"
            );
            assert!(text.contains("# kept"), "{text}");
        }
    }

    #[test]
    fn confirming_removes_the_draft_key_and_sets_the_anchor() {
        let draft = "[[check]] # why\nclause = 'S1'\ntest = 'a'\ndraft = true\n";
        let confirmed = amended(draft, Amendment::Confirm(Some(Anchor::State)));
        assert_eq!(confirmed, draft.replace("draft = true", "anchor = \"state\""));
    }
}
