//! The `schema` rule: JSON or YAML files fit a JSON Schema. Nothing is ever fetched.

use std::collections::BTreeMap;
use std::error::Error;

use anyhow::Result;
use boon::{CompileError, Compiler, ErrorKind, SchemaIndex, Schemas, UrlLoader, ValidationError};
use serde_json::Value as Json;
use url::Url;

use super::files::{self, Obstacle};
use super::{Observation, Probe, Site, Verdict};
use crate::mapping::SchemaRule;
use crate::mapping::tree::{Node, Value};
use crate::standard::Exhibit;

/// Stands for the folder of `harvest.toml`, deep enough for references that lead up from it.
const BASE: &str = "workspace:/-/-/-/-/-/-/-/-/-/-/-/-/-/-/-/-/";
/// How many files one schema may be spread over.
const MOST_PARTS: usize = 200;

impl Probe for SchemaRule {
    fn observe(&self, site: &dyn Site) -> Result<Observation> {
        files::in_process(site, || {
            let mut exhibits = Vec::new();
            let (schemas, root) = self.compile(site, &mut exhibits)?;
            let (mut faults, mut unparsed, mut fitting) = (Vec::new(), Vec::new(), Vec::new());
            for path in files::all(site, &self.files)? {
                let bytes = files::read(site, &path)?;
                exhibits.push(Exhibit::of_bytes(&path, &bytes));
                let documents = documents(&path, &bytes).map_err(|why| unparsed.push(why));
                for document in documents.iter().flatten() {
                    match schemas.validate(document, root) {
                        Ok(()) => fitting.push(format!("`{path}` fits `{}`", self.schema)),
                        Err(error) => describe(&path, &error, &mut faults)?,
                    }
                }
            }
            let (verdict, findings) = match unparsed.first() {
                Some(why) => (Verdict::Unmet(why.clone()), [unparsed, faults].concat()),
                None if faults.is_empty() => (Verdict::Passed, fitting),
                None => (Verdict::Failed(None), faults),
            };
            let exhibits = files::condensed(exhibits);
            Ok(Observation { exhibits, ..Observation::new(verdict, files::shown(&findings)) })
        })
    }
}

struct Unfetched;

impl UrlLoader for Unfetched {
    fn load(&self, _: &str) -> Result<Json, Box<dyn Error>> {
        Err("nothing is fetched".into())
    }
}

impl SchemaRule {
    /// The compiler asks for each file that a `$ref` names by failing, and then starts again.
    fn compile(
        &self,
        site: &dyn Site,
        exhibits: &mut Vec<Exhibit>,
    ) -> Result<(Schemas, SchemaIndex), Obstacle> {
        let broken = |why: &dyn std::fmt::Display| {
            let why = format!("{why:#}").replace(BASE, "");
            let why = why.split_whitespace().collect::<Vec<_>>().join(" ");
            format!("the schema `{}` cannot be used: {why}", self.schema)
        };
        let base = Url::parse(BASE).map_err(|error| broken(&error))?;
        let escaped = self.schema.replace('%', "%25").replace('#', "%23").replace('?', "%3F");
        let root = base.join(&format!("./{escaped}")).map_err(|error| broken(&error))?;
        let (mut parts, mut wanted) = (BTreeMap::new(), (root.to_string(), self.schema.clone()));
        for _ in 0..MOST_PARTS {
            let (url, path) = wanted;
            site.rely_on(path.as_ref());
            let bytes = files::read(site, &path).map_err(|why| broken(&why))?;
            exhibits.push(Exhibit::of_bytes(&path, &bytes));
            parts.insert(url, documents(&path, &bytes).map_err(|why| broken(&why))?.swap_remove(0));

            let (mut schemas, mut compiler) = (Schemas::new(), Compiler::new());
            compiler.use_loader(Box::new(Unfetched));
            if self.formats {
                compiler.enable_format_assertions();
            }
            for (url, part) in &parts {
                compiler.add_resource(url, part.clone()).map_err(|error| broken(&error))?;
            }
            let url = match compiler.compile(root.as_str(), &mut schemas) {
                Ok(root) => return Ok((schemas, root)),
                Err(CompileError::LoadUrlError { url, .. }) => url,
                Err(error) => return Err(broken(&error)),
            };
            let local = Url::parse(&url).ok().and_then(|url| base.make_relative(&url));
            let local = local.ok_or_else(|| {
                broken(&format!("it refers to {url}, and nothing is fetched; refer to a copy"))
            })?;
            wanted = (url, percent_encoding::percent_decode_str(&local).decode_utf8_lossy().into());
        }
        Err(broken(&format!("it is spread over more than {MOST_PARTS} files")))
    }
}

/// Notes the innermost causes of an error.
fn describe(
    path: &str,
    error: &ValidationError<'_, '_>,
    faults: &mut Vec<String>,
) -> Result<(), Obstacle> {
    if matches!(error.kind, ErrorKind::RefCycle { .. }) {
        return Err("the schema cannot be used: its references run in a circle".into());
    }
    if error.causes.is_empty() {
        faults.push(format!("{path}#{}: {}", error.instance_location, error.kind));
    }
    error.causes.iter().try_for_each(|cause| describe(path, cause, faults))
}

/// The documents of a file, of which there is at least one. Its name says whether it is YAML.
fn documents(path: &str, bytes: &[u8]) -> Result<Vec<Json>, String> {
    let text =
        String::from_utf8(files::clean(bytes)).map_err(|_| format!("`{path}` is not UTF-8"))?;
    if !path.ends_with(".yaml") && !path.ends_with(".yml") {
        let document = serde_json::from_str(&text);
        return Ok(vec![document.map_err(|error| format!("`{path}` is not JSON: {error}"))?]);
    }
    let nodes = Node::from_yaml(&text, &|offset| offset).map_err(|error| {
        let line = text[..error.span.start].split('\n').count();
        format!("`{path}` is not YAML: {} at line {line}", error.message)
    })?;
    if nodes.is_empty() {
        return Err(format!("`{path}` holds no document"));
    }
    let documents = nodes.into_iter().map(json).collect::<Option<_>>();
    documents.ok_or_else(|| format!("`{path}` holds a number that JSON does not have"))
}

fn json(node: Node) -> Option<Json> {
    Some(match node.value {
        Value::Text(text) => text.into(),
        Value::Integer(number) => number.into(),
        Value::Float(number) => serde_json::Number::from_f64(number)?.into(),
        Value::Boolean(flag) => flag.into(),
        Value::List(nodes) => nodes.into_iter().map(json).collect::<Option<_>>()?,
        Value::Table(entries) => {
            entries.into_iter().map(|it| Some((it.key, json(it.node)?))).collect::<Option<_>>()?
        }
        Value::Other(_) => Json::Null,
    })
}
