//! The last step of HTML and XML, which may be printed to a CI log.

use maud::Markup;

/// The document, with what a CI runner would obey written as character references.
/// A parser reads back the same text.
pub(super) fn finished(markup: Markup) -> String {
    let text = markup.into_string().replace("##[", "##&#91;").replace("##vso[", "##vso&#91;");
    let defuse = |line: &str| match line.trim_start().starts_with("::") {
        true => line.replacen(':', "&#58;", 1) + "\n",
        false => format!("{line}\n"),
    };
    text.lines().map(defuse).collect()
}
