//! Mistakes in the user's files: where each is, what to do about it, and how it is shown.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

/// Problems past this many are listed with their file and line, without an excerpt.
const EXCERPTS: usize = 100;

/// Lines longer than this many bytes are not quoted.
const LONGEST_QUOTED_LINE: usize = 10_000;

/// A stretch of a file. It displays as `file:line`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The file's name, as the user would write it.
    pub file: String,
    /// Byte offsets into the file as it was read, byte-order mark included.
    pub span: Range<usize>,
    /// The line on which the span starts, from 1.
    pub line: usize,
}

impl Place {
    /// The top of a file, for what concerns all of it.
    pub fn start_of(file: &str) -> Self {
        Self { file: file.to_owned(), span: 0..0, line: 1 }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
}

/// A named text that places point into. Clones share the text.
#[derive(Clone, PartialEq, Eq)]
pub struct Source {
    name: String,
    text: Arc<str>,
    line_starts: Arc<[usize]>,
}

impl Source {
    /// Indexes the lines of a file.
    pub fn new(name: &str, text: &str) -> Self {
        let first = text.len() - text.trim_start_matches('\u{feff}').len();
        let later = text.match_indices('\n').map(|(offset, _)| offset + 1);
        let line_starts = std::iter::once(first).chain(later).collect();
        Self { name: name.to_owned(), text: text.into(), line_starts }
    }

    /// The file's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file's text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The place of these bytes.
    pub fn place(&self, span: Range<usize>) -> Place {
        let line = self.line_starts.partition_point(|&start| start <= span.start).max(1);
        Place { file: self.name.clone(), span, line }
    }

    /// The first line of a place, and the part of that line which the place covers.
    fn excerpt(&self, place: &Place) -> Option<(&str, Range<usize>)> {
        let start = *self.line_starts.get(place.line.checked_sub(1)?)?;
        let end = self.line_starts.get(place.line).copied().unwrap_or(self.text.len());
        let line = self.text[start..end].trim_end();
        let within = |offset: usize| offset.saturating_sub(start).min(line.len());
        let span = within(place.span.start)..within(place.span.end);
        line.get(span.clone())?;
        (line.len() <= LONGEST_QUOTED_LINE).then_some((line, span))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Source").field(&self.name).finish()
    }
}

/// One mistake.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// What is wrong.
    pub message: String,
    /// Where, the main place first, each with a note that may be empty.
    pub places: Vec<(Place, String)>,
    /// What to do about it.
    pub remedy: Option<String>,
}

impl Diagnostic {
    /// A mistake at one place.
    pub fn new(message: impl Into<String>, place: Place) -> Self {
        Self { message: message.into(), places: vec![(place, String::new())], remedy: None }
    }

    /// Adds another place that is involved.
    pub fn also(mut self, place: Place, note: impl Into<String>) -> Self {
        self.places.push((place, note.into()));
        self
    }

    /// Says what to do about it.
    pub fn remedy(mut self, remedy: impl Into<String>) -> Self {
        self.remedy = Some(remedy.into());
        self
    }
}

/// Every mistake that was found, with the files to quote. It displays as cargo's errors do,
/// each one opening with its own `error:`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics {
    sources: BTreeMap<String, Source>,
    found: Vec<Diagnostic>,
}

impl Diagnostics {
    /// Gathers mistakes in these files. A place in any other file is named but not quoted.
    pub fn new(
        sources: impl IntoIterator<Item = Source>,
        found: impl IntoIterator<Item = Diagnostic>,
    ) -> Self {
        let sources = sources.into_iter().map(|source| (source.name.clone(), source)).collect();
        Self { sources, found: found.into_iter().collect() }
    }

    /// A file is past its limit, which is in bytes.
    pub fn too_large(file: &str, limit: usize, remedy: &str) -> Self {
        let message = format!("`{file}` is larger than {} MiB", limit >> 20);
        Self::new([], [Diagnostic::new(message, Place::start_of(file)).remedy(remedy)])
    }

    /// Appends the mistakes of other files.
    pub fn merge(&mut self, other: Self) {
        self.sources.extend(other.sources);
        self.found.extend(other.found);
    }

    /// The mistakes, in order.
    pub fn all(&self) -> &[Diagnostic] {
        &self.found
    }

    /// `value`, if nothing was found.
    pub fn or_ok<T>(self, value: T) -> Result<T, Self> {
        if self.found.is_empty() { Ok(value) } else { Err(self) }
    }

    /// The text for a terminal, without a final newline.
    pub fn render(&self, coloured: bool) -> String {
        self.render_at(Level::ERROR, coloured)
    }

    /// The same in colour, for what is not an error.
    pub fn render_as_warnings(&self) -> String {
        self.render_at(Level::WARNING, true)
    }

    fn render_at(&self, level: Level<'static>, coloured: bool) -> String {
        let renderer = if coloured { Renderer::styled() } else { Renderer::plain() };
        let rendered = (self.found.iter().enumerate()).map(|(index, found)| {
            renderer.render(&[self.group(level.clone(), found, index < EXCERPTS)])
        });
        rendered.collect::<Vec<_>>().join("\n\n")
    }

    fn group<'a>(&'a self, level: Level<'a>, found: &'a Diagnostic, quote: bool) -> Group<'a> {
        let mut group = Group::with_title(level.primary_title(printable(&found.message)));
        for (index, (place, note)) in found.places.iter().enumerate() {
            let source = self.sources.get(&place.file).filter(|_| quote);
            let file = printable(&place.file);
            let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            group = match source.and_then(|source| source.excerpt(place)) {
                Some((line, span)) if !line.is_empty() => {
                    let note = (!note.is_empty()).then(|| printable(note));
                    let snippet = Snippet::source(line).line_start(place.line).path(file);
                    group.element(snippet.annotation(kind.span(span).label(note)))
                }
                _ => group.element(Origin::path(file).line(place.line)),
            };
        }
        group.elements(found.remedy.iter().map(|remedy| Level::HELP.message(printable(remedy))))
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostics {}

/// The candidate that `written` is most likely a slip for, if any is close.
pub fn nearest<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let written = written.to_lowercase();
    let allowed = (written.len() / 3).clamp(1, 4);
    (candidates.into_iter())
        .filter(|candidate| candidate.len().abs_diff(written.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&written, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// Messages quote the user's text, which must not be able to drive the terminal.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}
