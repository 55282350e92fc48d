//! What a TypeScript or JavaScript module exports, following `export … from` through its neighbours.

use std::collections::HashSet;

use tree_sitter::{Node, Parser};
use tree_sitter_typescript::{LANGUAGE_TSX, LANGUAGE_TYPESCRIPT};

use super::{Answer, Doubt, Sources, any, folder_of};
use crate::mapping::SymbolRule;
use crate::tree::path_from;

/// What an import's path may leave out.
const ENDINGS: &[&str] = &[
    ".ts",
    ".tsx",
    ".d.ts",
    ".mts",
    ".js",
    ".jsx",
    ".mjs",
    "/index.ts",
    "/index.tsx",
    "/index.js",
];

struct Search<'a> {
    sources: &'a Sources<'a>,
    kind: Option<&'a str>,
    /// Modules may export each other.
    asked: HashSet<(String, String)>,
}

pub(super) fn exports(sources: &Sources<'_>, rule: &SymbolRule) -> Answer {
    Search { sources, kind: rule.kind, asked: HashSet::new() }.find(&rule.path, &rule.name)
}

impl Search<'_> {
    fn find(&mut self, file: &str, name: &str) -> Answer {
        if !self.asked.insert((file.into(), name.into())) {
            return Ok(false);
        }
        let text = self.sources.text(file)?;
        let language = if file.ends_with("ts") { LANGUAGE_TYPESCRIPT } else { LANGUAGE_TSX };
        let mut parser = Parser::new();
        let tree =
            parser.set_language(&language.into()).ok().and_then(|()| parser.parse(&text, None));
        let tree = tree.ok_or_else(|| Doubt::Unknown("the parser gave no result".into()))?;
        let root = tree.root_node();
        if root.has_error() {
            let wrong = children(root).into_iter().find(Node::has_error).unwrap_or(root);
            let line = wrong.start_position().row + 1;
            return Err(Doubt::Syntax(format!("{file}:{line}: this does not parse")));
        }
        let statements = children(root);
        let exports: Vec<_> =
            statements.iter().filter(|it| it.kind() == "export_statement").collect();
        if exports.is_empty() && (text.contains("module.exports") || text.contains("exports.")) {
            return Err(Doubt::Unknown(format!(
                "`{file}` exports in the CommonJS way, at run time"
            )));
        }
        any(exports.into_iter().map(|&export| self.through(export, &statements, file, &text, name)))
    }

    /// Whether one `export` statement provides the name.
    fn through(
        &mut self,
        export: Node<'_>,
        statements: &[Node<'_>],
        file: &str,
        text: &str,
        name: &str,
    ) -> Answer {
        let word = |node: Node<'_>| text[node.byte_range()].trim_matches(['"', '\'']);
        let wanted = self.kind;
        let is_kind = |kind: &str| wanted.is_none_or(|wanted| wanted == kind);
        let declares = |statement: Node<'_>, name: &str| {
            declared(statement).into_iter().any(|(kind, it)| word(it) == name && is_kind(kind))
        };
        let parts: Vec<_> = export.children(&mut export.walk()).collect();
        let part = |kind: &str| parts.iter().copied().find(|part| part.kind() == kind);
        let source = export.child_by_field_name("source").map(word);
        if part("default").is_some() {
            let value =
                ["declaration", "value"].iter().find_map(|it| export.child_by_field_name(it));
            return Ok(name == "default" && is_kind(value.and_then(kind_of).unwrap_or_default()));
        }
        if let Some(namespace) = part("namespace_export") {
            return Ok(children(namespace).into_iter().any(|it| word(it) == name) && is_kind("mod"));
        }
        let Some(clause) = part("export_clause") else {
            return match source {
                Some(source) if name != "default" => self.follow(file, source, name),
                _ => Ok(declares(export, name)),
            };
        };
        any(children(clause).into_iter().map(|specifier| {
            let Some(local) = specifier.child_by_field_name("name") else { return Ok(false) };
            let (alias, local) = (specifier.child_by_field_name("alias"), word(local));
            let is_imported =
                |it: &Node<'_>| it.kind() == "import_statement" && word(*it).contains(local);
            match source {
                _ if alias.map_or(local, word) != name => Ok(false),
                _ if wanted.is_none() => Ok(true),
                Some(source) => self.follow(file, source, local),
                None if statements.iter().any(|&it| declares(it, local)) => Ok(true),
                None if statements.iter().any(is_imported) => Err(Doubt::Unknown(format!(
                    "`{file}` imports `{local}`, so its kind is not known"
                ))),
                None => Ok(false),
            }
        }))
    }

    fn follow(&mut self, file: &str, source: &str, name: &str) -> Answer {
        let written = path_from("".as_ref(), format!("{}{source}", folder_of(file)).as_ref());
        let stem = [".js", ".jsx", ".mjs"].iter().find_map(|it| written.strip_suffix(it));
        let stem = stem.unwrap_or(&written);
        let mut candidates = ENDINGS.iter().chain(&[""]).map(|ending| format!("{stem}{ending}"));
        match candidates.find(|path| source.starts_with('.') && self.sources.exists(path)) {
            Some(path) => self.find(path.trim_start_matches("./"), name),
            None => Err(Doubt::Unknown(format!("`{file}` exports from `{source}`, out of sight"))),
        }
    }
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

fn kind_of(node: Node<'_>) -> Option<&'static str> {
    Some(match node.kind() {
        "function_declaration" | "generator_function_declaration" | "function_signature" => "fn",
        "function_expression" | "arrow_function" => "fn",
        "class_declaration" | "abstract_class_declaration" | "class" => "class",
        "interface_declaration" => "interface",
        "type_alias_declaration" => "type",
        "enum_declaration" => "enum",
        "internal_module" | "module" => "mod",
        "lexical_declaration" if node.child(0)?.kind() == "const" => "const",
        "lexical_declaration" | "variable_declaration" => "let",
        _ => return None,
    })
}

/// The kind and the name of everything that a statement declares.
fn declared(node: Node<'_>) -> Vec<(&'static str, Node<'_>)> {
    match (node.kind(), kind_of(node)) {
        ("export_statement" | "ambient_declaration" | "expression_statement", _) => {
            children(node).into_iter().flat_map(declared).collect()
        }
        (_, Some(kind @ ("const" | "let"))) => {
            children(node).into_iter().flat_map(bound).map(|name| (kind, name)).collect()
        }
        (_, kind) => kind.zip(node.child_by_field_name("name")).into_iter().collect(),
    }
}

/// The names that a declarator or a pattern binds.
fn bound(node: Node<'_>) -> Vec<Node<'_>> {
    let field = match node.kind() {
        "identifier" | "shorthand_property_identifier_pattern" => return vec![node],
        "variable_declarator" => "name",
        "pair_pattern" => "value",
        "assignment_pattern" | "object_assignment_pattern" => "left",
        _ => return children(node).into_iter().flat_map(bound).collect(),
    };
    node.child_by_field_name(field).into_iter().flat_map(bound).collect()
}
