//! A clause as a row of words, marks and code spans.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use pulldown_cmark::{Event, Parser};

/// One word, one mark of punctuation, or one piece of code.
pub(super) struct Word<'a> {
    pub written: &'a str,
    /// In lower case. Empty for code, which therefore equals no keyword.
    pub key: String,
}

impl Word<'_> {
    pub fn is_any(&self, keys: &[&str]) -> bool {
        keys.contains(&self.key.as_str())
    }

    pub fn is_code(&self) -> bool {
        self.key.is_empty()
    }

    pub fn is_shall(&self) -> bool {
        self.is_any(&["shall", "must"])
    }

    pub fn ends_sentence(&self) -> bool {
        self.is_any(&[".", "!", "?"])
    }
}

/// The words of Markdown text. Each word inside code is a piece of code.
pub(super) fn of(text: &str) -> Vec<Word<'_>> {
    let mut code = Vec::new();
    let mut prose_from = 0;
    for (event, span) in Parser::new(text).into_offset_iter() {
        let is_block = matches!(event, Event::Start(pulldown_cmark::Tag::CodeBlock(_)));
        if (is_block || matches!(event, Event::Code(_))) && span.start >= prose_from {
            prose_from = span.end;
            code.push(span);
        }
    }
    let word = |span: Range<usize>| {
        let next = code.partition_point(|code| code.end <= span.start);
        let is_code = code.get(next).is_some_and(|code| code.start <= span.start);
        let written = &text[span];
        Word { written, key: if is_code { String::new() } else { written.to_lowercase() } }
    };
    split(text).into_iter().map(word).collect()
}

/// Runs of letters and digits with what joins them, as in `fail-fast` and `1.5`; the marks that
/// part a sentence; and backticks, so that no code span is without a word.
fn split(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    let mut characters = text.char_indices().peekable();
    let mut in_word = false;
    while let Some((at, character)) = characters.next() {
        let end = at + character.len_utf8();
        let goes_on = characters.peek().is_some_and(|(_, next)| next.is_alphanumeric());
        let is_part =
            character.is_alphanumeric() || in_word && goes_on && "-_.,/'".contains(character);
        match spans.last_mut() {
            Some(last) if is_part && in_word => last.end = end,
            _ if is_part || ".,;!?`".contains(character) => spans.push(at..end),
            _ => {}
        }
        in_word = is_part;
    }
    spans
}

/// Where each word stands in the text that the clause was read from, which differs from the
/// clause in its layout: the nth use of a word there is taken for its nth use here.
pub(super) fn origins(words: &[Word<'_>], written: &str) -> Vec<Option<Range<usize>>> {
    let mut uses: HashMap<&str, VecDeque<Range<usize>>> = HashMap::new();
    for span in split(written) {
        uses.entry(&written[span.clone()]).or_default().push_back(span);
    }
    words.iter().map(|word| uses.get_mut(word.written)?.pop_front()).collect()
}
