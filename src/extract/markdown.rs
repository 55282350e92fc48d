//! Parses CommonMark, with GitHub's tables, task lists and footnotes, into blocks.

use std::iter::Peekable;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, OffsetIter, Options, Parser, Tag, TagEnd};

use super::block::{Block, Body, DEEPEST_NESTING, Item, TooDeep};
use super::prose::{Prose, collapse};

pub(super) fn parse(text: &str) -> Result<Vec<Block>, TooDeep> {
    let start = body_start(text);
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_FOOTNOTES;
    let events = Parser::new_ext(&text[start..], options).into_offset_iter().peekable();
    Builder { text, start, events, quotes: 0 }.blocks(0)
}

/// The offset after any byte-order mark and front matter. The parser's own option for front
/// matter would also swallow whatever lies between two rules in the middle of a document.
fn body_start(text: &str) -> usize {
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut lines = text[start..].split_inclusive('\n').peekable();
    let Some(opening) = lines.next_if(|line| matches!(line.trim_end(), "---" | "+++")) else {
        return start;
    };
    let is_setting = |line: &&str| line.contains([':', '=']) && !line.starts_with(['-', '*']);
    let first = lines.clone().find(|line| !line.trim().is_empty() && !line.starts_with(['#', '[']));
    if !first.as_ref().is_some_and(is_setting) {
        return start;
    }
    let mut end = start + opening.len();
    for line in lines {
        end += line.len();
        if line.trim_end() == opening.trim_end() || line.trim_end() == "..." {
            return end;
        }
    }
    start
}

struct Builder<'a> {
    text: &'a str,
    /// Where the parser's input starts in `text`.
    start: usize,
    events: Peekable<OffsetIter<'a>>,
    /// How many quotations are open.
    quotes: usize,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Option<(Event<'a>, Range<usize>)> {
        let (event, span) = self.events.next()?;
        Some((event, span.start + self.start..span.end + self.start))
    }

    fn at_inline(&mut self) -> bool {
        use TagEnd::{Emphasis, Image, Link, Strong};
        match self.events.peek() {
            Some((Event::Start(tag), _)) => {
                matches!(tag.to_end(), Emphasis | Strong | Link | Image)
            }
            Some((Event::End(tag), _)) => matches!(tag, Emphasis | Strong | Link | Image),
            Some((Event::Rule | Event::Html(_), _)) | None => false,
            Some(_) => true,
        }
    }

    /// The blocks up to the end of the open container.
    fn blocks(&mut self, depth: usize) -> Result<Vec<Block>, TooDeep> {
        let mut blocks = Vec::new();
        loop {
            // The parser leaves out paragraph tags in a tight list, so text is taken as it comes.
            if self.at_inline() {
                let prose = self.prose();
                if !prose.text.is_empty() {
                    let span = prose.origin(0..prose.text.len());
                    blocks.push(Block { span, body: Body::Paragraph(prose) });
                }
            }
            match self.next() {
                Some((Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph), _)) => {}
                Some((Event::Start(_), span)) if depth > DEEPEST_NESTING => {
                    return Err(TooDeep(span));
                }
                Some((Event::Start(tag), span)) => {
                    blocks.extend(self.body(tag, depth)?.map(|body| Block { span, body }));
                }
                Some((Event::End(_), _)) | None => return Ok(blocks),
                Some(_) => {}
            }
        }
    }

    fn body(&mut self, tag: Tag<'a>, depth: usize) -> Result<Option<Body>, TooDeep> {
        Ok(Some(match tag {
            Tag::Heading { level, .. } => {
                Body::Heading { level: level as usize, title: self.closed_prose() }
            }
            Tag::List(first) => {
                let mut items = Vec::new();
                while let Some((Event::Start(_), span)) = self.next() {
                    let marker = self.text[span.clone()].trim_start_matches([' ', '\t', '>']);
                    let digits = marker.split(['.', ')']).next().filter(|_| first.is_some());
                    let number = digits.and_then(|digits| digits.parse().ok()).or(first);
                    items.push(Item { span, number, blocks: self.blocks(depth + 1)? });
                }
                Body::List(items)
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                Body::Code { info: collapse(&info), code: self.literal() }
            }
            Tag::CodeBlock(_) => Body::Code { info: String::new(), code: self.literal() },
            Tag::HtmlBlock => return Ok(html(&self.literal())),
            Tag::Table(_) => {
                let mut rows = Vec::new();
                while let Some((Event::Start(_), _)) = self.next() {
                    let mut cells = Vec::new();
                    while let Some((Event::Start(_), _)) = self.next() {
                        cells.push(self.closed_prose());
                    }
                    rows.push(cells);
                }
                Body::Table(rows)
            }
            _ => {
                self.quotes += 1;
                let blocks = self.blocks(depth + 1)?;
                self.quotes -= 1;
                if blocks.is_empty() {
                    return Ok(None);
                }
                Body::Quote(blocks)
            }
        }))
    }

    fn literal(&mut self) -> String {
        let mut literal = String::new();
        while let Some((Event::Text(text) | Event::Html(text), _)) = self.next() {
            literal.push_str(&text);
        }
        literal
    }

    fn closed_prose(&mut self) -> Prose {
        let prose = self.prose();
        self.next();
        prose
    }

    fn prose(&mut self) -> Prose {
        let mut prose = Prose::default();
        // What closes each open span, and whether that span opened the text.
        let mut open: Vec<(String, bool)> = Vec::new();
        let mut text_end = 0;
        while self.at_inline() {
            let Some((event, span)) = self.next() else { break };
            let written = &self.text[span.clone()];
            match event {
                Event::Text(_) => {
                    // The backslash of an escape lies between events, and `\*a\*` is not `*a*`.
                    let escaped = span.start > text_end && self.text[..span.start].ends_with('\\');
                    let start = span.start - usize::from(escaped);
                    prose.push_words(&self.text[start..span.end], start);
                    text_end = span.end;
                }
                Event::InlineHtml(_) if written.starts_with("<!--") => {}
                Event::Code(_) | Event::InlineHtml(_) | Event::FootnoteReference(_) => {
                    prose.push_opaque(&self.unwrapped(written), span);
                }
                Event::SoftBreak | Event::HardBreak => prose.push_space(),
                Event::Start(tag) => {
                    let (opening, closing) = delimiters(&tag, written);
                    open.push((closing, prose.text.is_empty() && tag == Tag::Strong));
                    prose.push_words(opening, span.start);
                }
                Event::End(_) => {
                    let (closing, leads) = open.pop().unwrap_or_default();
                    prose.push_opaque(&closing, span);
                    if leads {
                        prose.bold_lead = Some(prose.text.len());
                    }
                }
                _ => {}
            }
        }
        prose
    }

    /// A code span or tag on one line: a line break, with the margins around it, is one space.
    fn unwrapped(&self, written: &str) -> String {
        let mut lines = written.lines();
        let mut joined = lines.next().unwrap_or_default().to_owned();
        for mut line in lines {
            for _ in 0..self.quotes {
                line = line.trim_start().strip_prefix('>').unwrap_or(line);
            }
            joined.truncate(joined.trim_end().len());
            joined.push(' ');
            joined.push_str(line.trim_start());
        }
        joined
    }
}

/// What opens and closes an inline span. A reference link is written out, so that editing its
/// definition changes the clause.
fn delimiters<'a>(tag: &Tag<'_>, written: &'a str) -> (&'a str, String) {
    let target = |url: &str, title: &str| match collapse(title) {
        title if title.is_empty() => format!("]({url})"),
        title => format!("]({url} \"{title}\")"),
    };
    match tag {
        Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. } => ("<", ">".to_owned()),
        Tag::Link { dest_url, title, .. } => ("[", target(dest_url, title)),
        Tag::Image { dest_url, title, .. } => ("![", target(dest_url, title)),
        _ => {
            let delimiter = written.get(..if *tag == Tag::Strong { 2 } else { 1 }).unwrap_or("*");
            (delimiter, delimiter.to_owned())
        }
    }
}

fn html(mut rest: &str) -> Option<Body> {
    let mut visible = String::new();
    while let Some((before, comment)) = rest.split_once("<!--") {
        visible.push_str(before);
        rest = comment.split_once("-->").map_or("", |(_, after)| after);
    }
    visible.push_str(rest);
    if visible.trim_start().starts_with("<pre") {
        return Some(Body::Code { info: "html".to_owned(), code: visible.trim().to_owned() });
    }
    Some(collapse(&visible)).filter(|visible| !visible.is_empty()).map(Body::Html)
}
