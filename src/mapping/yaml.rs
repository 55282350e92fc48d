//! Parses YAML into the tree that TOML shares, by the core schema of YAML 1.2.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, Span, StrInput};

use super::tree::{Entry, Node, Value};

/// How deep collections may nest.
const DEEPEST_NESTING: usize = 100;
/// Anchors and aliases may copy this many times the text's length, and a little more.
const MOST_COPIES: usize = 20;
const FREE_BYTES: usize = 4 << 10;

/// A mistake in YAML text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct YamlError {
    /// What is wrong.
    pub message: String,
    /// Where.
    pub span: Range<usize>,
}

impl Node {
    /// Parses each document of `text`, whose lines end in LF. `locate` turns an offset in it into
    /// one in the file that holds it.
    pub fn from_yaml(text: &str, locate: &dyn Fn(usize) -> usize) -> Result<Vec<Self>, YamlError> {
        let offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
        let line_ends = text.chars().zip(1..).filter(|(character, _)| *character == '\n');
        let mut builder = Builder {
            parser: Parser::new_from_str(text),
            offsets: offsets.collect(),
            lines: [0].into_iter().chain(line_ends.map(|(_, next)| next)).collect(),
            locate,
            anchors: HashMap::new(),
            budget: MOST_COPIES * (text.len() + FREE_BYTES),
        };
        let mut documents = Vec::new();
        loop {
            match builder.next()? {
                (Event::StreamEnd, _) => return Ok(documents),
                (Event::DocumentStart(_), _) => {
                    let first = builder.next()?;
                    documents.push(builder.node(first, 0)?);
                }
                _ => {}
            }
        }
    }
}

struct Builder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    /// The offset of each character, since the parser counts characters.
    offsets: Vec<usize>,
    /// The first character of each line.
    lines: Vec<usize>,
    locate: &'a dyn Fn(usize) -> usize,
    anchors: HashMap<usize, Node>,
    budget: usize,
}

type Placed<'a> = (Event<'a>, Range<usize>);

impl<'a> Builder<'a> {
    fn offset(&self, marker: &Marker) -> usize {
        let line = self.lines.get(marker.line().saturating_sub(1)).unwrap_or(&usize::MAX);
        let character = line.saturating_add(marker.col()).min(self.offsets.len() - 1);
        (self.locate)(self.offsets[character])
    }

    fn next(&mut self) -> Result<Placed<'a>, YamlError> {
        match self.parser.next_event().unwrap_or(Ok((Event::StreamEnd, Span::default()))) {
            Ok((event, span)) => {
                let start = self.offset(&span.start);
                Ok((event, start..self.offset(&span.end).max(start)))
            }
            Err(error) => {
                let at = self.offset(error.marker());
                Err(mistake(error.info(), &(at..at)))
            }
        }
    }

    fn node(&mut self, (event, mut span): Placed<'a>, depth: usize) -> Result<Node, YamlError> {
        if depth > DEEPEST_NESTING {
            return Err(mistake(format!("it nests more than {DEEPEST_NESTING} deep"), &span));
        }
        let (value, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                let is_text =
                    style != ScalarStyle::Plain || tag.is_some_and(|it| it.suffix == "str");
                (if is_text { Value::Text(text.into()) } else { plain(&text) }, anchor)
            }
            Event::Alias(anchor) => {
                let node = self.anchors.get(&anchor).cloned();
                let node = node.ok_or_else(|| mistake("an alias lies inside its anchor", &span))?;
                self.charge(&node, depth, &span)?;
                (node.value, 0)
            }
            Event::SequenceStart(anchor, _) => {
                let mut nodes = Vec::new();
                loop {
                    match self.next()? {
                        (Event::SequenceEnd, _) => break,
                        first => nodes.push(self.node(first, depth + 1)?),
                    }
                }
                span.end = nodes.last().map_or(span.end, |last| last.span.end.max(span.end));
                (Value::List(nodes), anchor)
            }
            Event::MappingStart(anchor, _) => {
                let entries = self.entries(depth)?;
                span.end = entries.iter().map(|it| it.node.span.end).fold(span.end, usize::max);
                (Value::Table(entries), anchor)
            }
            _ => return Err(mistake("a value is missing", &span)),
        };
        let node = Node { span, value };
        if anchor != 0 {
            self.charge(&node, depth, &node.span)?;
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    fn entries(&mut self, depth: usize) -> Result<Vec<Entry>, YamlError> {
        let (mut entries, mut merged, mut keys) = (Vec::new(), Vec::new(), HashSet::new());
        loop {
            let (key, merges, key_span) = match self.next()? {
                (Event::MappingEnd, _) => break,
                (Event::Scalar(key, style, ..), span) => {
                    (key.to_string(), key == "<<" && style == ScalarStyle::Plain, span)
                }
                (_, span) => return Err(mistake("a key must be a word or a string", &span)),
            };
            let first = self.next()?;
            let node = self.node(first, depth + 1)?;
            match node.value {
                Value::List(tables) if merges => merged.extend(tables),
                _ if merges => merged.push(node),
                _ if keys.insert(key.clone()) => entries.push(Entry { key, key_span, node }),
                _ => return Err(mistake(format!("the key `{key}` is written twice"), &key_span)),
            }
        }
        for Node { value, span } in merged {
            let Value::Table(more) = value else { return Err(mistake("`<<` takes tables", &span)) };
            entries.extend(more.into_iter().filter(|entry| keys.insert(entry.key.clone())));
        }
        Ok(entries)
    }

    /// Pays for a copy of a node, so that a short text cannot stand for a vast one.
    fn charge(&mut self, node: &Node, depth: usize, at: &Range<usize>) -> Result<(), YamlError> {
        let (bytes, children): (usize, Vec<&Node>) = match &node.value {
            Value::Text(text) => (text.len(), Vec::new()),
            Value::List(nodes) => (0, nodes.iter().collect()),
            Value::Table(entries) => (
                entries.iter().map(|entry| entry.key.len()).sum(),
                entries.iter().map(|entry| &entry.node).collect(),
            ),
            _ => (0, Vec::new()),
        };
        let left = self.budget.checked_sub(bytes + 1).filter(|_| depth <= DEEPEST_NESTING);
        self.budget = left.ok_or_else(|| mistake("its aliases expand too far", at))?;
        children.into_iter().try_for_each(|child| self.charge(child, depth + 1, at))
    }
}

fn mistake(message: impl Into<String>, span: &Range<usize>) -> YamlError {
    YamlError { message: message.into(), span: span.clone() }
}

/// What a scalar without quotes stands for.
fn plain(text: &str) -> Value {
    let in_radix = |prefix, radix| i64::from_str_radix(text.strip_prefix(prefix)?, radix).ok();
    // Rust would also read `inf` and `nan` as numbers.
    let float = || text.parse().ok().filter(|_| text.contains(|c: char| c.is_ascii_digit()));
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Other("nothing"),
        "true" | "True" | "TRUE" => Value::Boolean(true),
        "false" | "False" | "FALSE" => Value::Boolean(false),
        ".nan" | ".NaN" | ".NAN" => Value::Float(f64::NAN),
        "-.inf" | "-.Inf" | "-.INF" => Value::Float(f64::NEG_INFINITY),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Value::Float(f64::INFINITY),
        _ => (text.parse().ok().or(in_radix("0x", 16)).or(in_radix("0o", 8)))
            .map(Value::Integer)
            .or_else(|| float().map(Value::Float))
            .unwrap_or_else(|| Value::Text(text.to_owned())),
    }
}
