//! A document as a tree of blocks, and the normal form in which blocks become a clause's text.
//!
//! Obligations are addresses of that text, so any change to it needs a new convention version.

use std::ops::Range;

use super::prose::Prose;

/// How deep lists and quotations may nest.
pub(super) const DEEPEST_NESTING: usize = 64;

/// The place where nesting passed [`DEEPEST_NESTING`].
pub(super) struct TooDeep(pub Range<usize>);

/// A block and the bytes of the file that hold it.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub span: Range<usize>,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub(super) enum Body {
    Heading {
        level: usize,
        title: Prose,
    },
    Paragraph(Prose),
    List(Vec<Item>),
    Quote(Vec<Block>),
    Code {
        info: String,
        code: String,
    },
    /// Rows of cells, the header first.
    Table(Vec<Vec<Prose>>),
    /// Raw HTML without its comments.
    Html(String),
}

#[derive(Clone, Debug)]
pub(super) struct Item {
    pub span: Range<usize>,
    /// The number as written, in a numbered list.
    pub number: Option<u64>,
    pub blocks: Vec<Block>,
}

impl Block {
    /// The blocks inside it: those of a quotation, or of each item of a list.
    pub fn children(&self) -> impl Iterator<Item = &[Block]> {
        let (quoted, items) = match &self.body {
            Body::Quote(blocks) => (Some(&blocks[..]), &[][..]),
            Body::List(items) => (None, &items[..]),
            _ => (None, &[][..]),
        };
        quoted.into_iter().chain(items.iter().map(|item| &item.blocks[..]))
    }

    /// Whether it is a paragraph that opens with a picture, as a row of badges does.
    pub fn is_badge(&self) -> bool {
        matches!(&self.body, Body::Paragraph(prose) if prose.text.trim_start_matches('[').starts_with("!["))
    }
}

/// The bytes from the first of these blocks to the last.
pub(super) fn span_of(blocks: &[Block]) -> Range<usize> {
    blocks.first().zip(blocks.last()).map_or(0..0, |(first, last)| first.span.start..last.span.end)
}

/// The text of a clause that opens with `lead` and owns `blocks`.
pub(super) fn normal_form(lead: &str, blocks: &[Block]) -> String {
    let mut text = lead.to_owned();
    // Paragraphs run together, since a blank line between them is only whitespace.
    let mut after_prose = true;
    for block in blocks {
        let is_prose = matches!(block.body, Body::Paragraph(_));
        if !text.is_empty() {
            text.push(if is_prose && after_prose { ' ' } else { '\n' });
        }
        text.push_str(&block.body.normal_form());
        after_prose = is_prose;
    }
    text
}

impl Body {
    fn normal_form(&self) -> String {
        match self {
            Self::Heading { title, .. } => format!("# {}", title.text),
            Self::Paragraph(prose) => prose.text.clone(),
            Self::List(items) => lines(items.iter().zip(1..).map(|(item, number)| {
                let marker =
                    if item.number.is_some() { format!("{number}.") } else { "-".to_owned() };
                prefixed(&marker, &" ".repeat(marker.len()), &normal_form("", &item.blocks))
            })),
            Self::Quote(blocks) => prefixed(">", ">", &normal_form("", blocks)),
            Self::Code { info, code } => {
                let longest = code.split(|character| character != '`').map(str::len).max();
                let fence = "`".repeat(longest.unwrap_or(0).max(2) + 1);
                let code = lines(code.lines().map(|line| line.trim_end().to_owned()));
                format!("{fence}{info}\n{code}\n{fence}")
            }
            Self::Table(rows) => lines(rows.iter().map(|cells| row(cells))),
            Self::Html(html) => html.clone(),
        }
    }
}

/// The normal form of a table's row.
pub(super) fn row(cells: &[Prose]) -> String {
    cells.iter().fold("|".to_owned(), |row, cell| row + " " + &cell.text + " |")
}

fn prefixed(first: &str, later: &str, text: &str) -> String {
    lines(text.split('\n').enumerate().map(|(index, line)| {
        let prefix = if index == 0 { first } else { later };
        format!("{prefix} {line}").trim_end().to_owned()
    }))
}

fn lines(lines: impl Iterator<Item = String>) -> String {
    lines.collect::<Vec<_>>().join("\n")
}
