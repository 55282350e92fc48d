//! The places in a file that a cargo-mutants name can stand for, each with the words of its name.

use std::ops::Range;

use proc_macro2::Span;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, Pat, Signature};

/// One piece of code that a mutant replaces or deletes.
pub(super) struct Site {
    /// Its name without the file, the replacement or any blank, since printers differ in spacing.
    pub key: String,
    /// As names give it; empty outside any function.
    pub function: String,
    pub bytes: Range<usize>,
    pub line: usize,
    pub column: usize,
    /// cargo-mutants passes over it by default, so its users do not expect it to share a name.
    pub unlisted: bool,
}

pub(super) fn key(parts: &[&str]) -> String {
    parts.iter().flat_map(|part| part.split_whitespace()).collect()
}

/// In the order of the text.
pub(super) fn sites(file: &syn::File, text: &str) -> Vec<Site> {
    let mut walk =
        Walk { text, scopes: Vec::new(), function: String::new(), unlisted: false, sites: vec![] };
    walk.visit_file(file);
    walk.sites.sort_by_key(|site| site.bytes.start);
    walk.sites
}

struct Walk<'t> {
    text: &'t str,
    scopes: Vec<String>,
    function: String,
    unlisted: bool,
    sites: Vec<Site>,
}

fn printed(node: &impl ToTokens) -> String {
    node.to_token_stream().to_string()
}

fn ends_with(path: &syn::Path, name: &str) -> bool {
    path.segments.last().is_some_and(|segment| segment.ident == name)
}

fn is_skipped(attributes: &[Attribute]) -> bool {
    attributes.iter().filter(|it| !it.path().is_ident("doc")).any(|attribute| {
        let written = key(&[&printed(&attribute.meta)]);
        written == "cfg(test)"
            || written.contains("mutants::skip")
            || ends_with(attribute.path(), "test")
    })
}

impl Walk<'_> {
    fn add(&mut self, key: String, first: Span, last: Span) {
        self.sites.push(Site {
            key,
            function: self.function.clone(),
            bytes: first.byte_range().start..last.byte_range().end,
            line: first.start().line,
            column: first.start().column + 1,
            unlisted: self.unlisted,
        });
    }

    /// A site whose name ends with the function that holds it.
    fn add_inner(&mut self, words: &[&str], first: Span, last: Span) {
        let within = if self.function.is_empty() { "" } else { "in" };
        self.add(key(&[words, &[within, &self.function]].concat()), first, last);
    }

    /// A site whose name quotes it.
    fn add_quoted(&mut self, verb: &str, span: Span) {
        let text = self.text;
        self.add_inner(&[verb, text.get(span.byte_range()).unwrap_or_default()], span, span);
    }

    fn unlisted_if(&mut self, unlisted: bool, walk: impl FnOnce(&mut Self)) {
        let before = self.unlisted;
        self.unlisted |= unlisted;
        walk(self);
        self.unlisted = before;
    }

    fn scope(&mut self, name: String, unlisted: bool, walk: impl FnOnce(&mut Self)) {
        self.scopes.push(name);
        self.unlisted_if(unlisted, walk);
        self.scopes.pop();
    }

    fn function(&mut self, signature: &Signature, body: &Block, unlisted: bool) {
        let unlisted = unlisted || matches!(signature.safety, syn::Safety::Unsafe(_));
        self.scope(signature.ident.to_string(), unlisted, |walk| {
            let outer = std::mem::replace(&mut walk.function, walk.scopes.join("::"));
            if let Some((first, last)) = body.stmts.first().zip(body.stmts.last()) {
                let key = key(&["replace", &walk.function, &printed(&signature.output)]);
                walk.add(key, first.span(), last.span());
            }
            walk.visit_signature(signature);
            walk.visit_block(body);
            walk.function = outer;
        });
    }
}

impl<'ast> Visit<'ast> for Walk<'_> {
    fn visit_item_mod(&mut self, node: &'ast syn::ItemMod) {
        let name = node.ident.unraw().to_string();
        self.scope(name, is_skipped(&node.attrs), |walk| visit::visit_item_mod(walk, node));
    }

    fn visit_item_trait(&mut self, node: &'ast syn::ItemTrait) {
        let name = node.ident.to_string();
        self.scope(name, is_skipped(&node.attrs), |walk| visit::visit_item_trait(walk, node));
    }

    fn visit_item_impl(&mut self, node: &'ast syn::ItemImpl) {
        let (owner, implemented) = (printed(&node.self_ty), node.trait_.as_ref().map(|it| &it.0));
        let name = match implemented {
            Some(path) => format!("<impl {} for {owner}>", printed(path)),
            None => owner,
        };
        let unlisted =
            is_skipped(&node.attrs) || implemented.is_some_and(|path| ends_with(path, "Default"));
        self.scope(name, unlisted, |walk| visit::visit_item_impl(walk, node));
    }

    fn visit_item_fn(&mut self, node: &'ast syn::ItemFn) {
        self.function(&node.sig, &node.block, is_skipped(&node.attrs));
    }

    fn visit_impl_item_fn(&mut self, node: &'ast syn::ImplItemFn) {
        self.function(&node.sig, &node.block, is_skipped(&node.attrs) || node.sig.ident == "new");
    }

    fn visit_trait_item_fn(&mut self, node: &'ast syn::TraitItemFn) {
        if let Some(body) = &node.default {
            self.function(&node.sig, body, is_skipped(&node.attrs) || node.sig.ident == "new");
        }
    }

    fn visit_expr_call(&mut self, node: &'ast syn::ExprCall) {
        let reserves =
            matches!(&*node.func, Expr::Path(it) if ends_with(&it.path, "with_capacity"));
        let unlisted = reserves || is_skipped(&node.attrs);
        self.unlisted_if(unlisted, |walk| visit::visit_expr_call(walk, node));
    }

    fn visit_expr_method_call(&mut self, node: &'ast syn::ExprMethodCall) {
        let unlisted = node.method == "with_capacity" || is_skipped(&node.attrs);
        self.unlisted_if(unlisted, |walk| visit::visit_expr_method_call(walk, node));
    }

    fn visit_expr_binary(&mut self, node: &'ast syn::ExprBinary) {
        self.add_quoted("replace", node.op.span());
        visit::visit_expr_binary(self, node);
    }

    fn visit_expr_unary(&mut self, node: &'ast syn::ExprUnary) {
        self.add_quoted("delete", node.op.span());
        visit::visit_expr_unary(self, node);
    }

    fn visit_expr_match(&mut self, node: &'ast syn::ExprMatch) {
        let has_default = node.arms.iter().any(|arm| matches!(arm.pat, Pat::Wild(_)));
        self.unlisted_if(is_skipped(&node.attrs), |walk| {
            for arm in &node.arms {
                match &arm.pat {
                    Pat::Guard(it) => walk.add_quoted("replace match guard", it.guard.span()),
                    pattern => walk.unlisted_if(!has_default, |walk| {
                        let span = arm.span();
                        walk.add_inner(&["delete match arm", &printed(pattern)], span, span);
                    }),
                }
            }
            visit::visit_expr_match(walk, node);
        });
    }

    fn visit_expr_struct(&mut self, node: &'ast syn::ExprStruct) {
        for pair in node.fields.pairs().filter(|_| node.rest.is_some()) {
            let (field, owner) = (printed(&pair.value().member), printed(&node.path));
            let first = pair.value().span();
            let last = pair.punct().map_or(first, |comma| comma.span());
            let words = ["delete field", &field, "from struct", &owner, "expression"];
            self.add_inner(&words, first, last);
        }
        visit::visit_expr_struct(self, node);
    }
}
