//! `#[joulespec::proof]`.
//!
//! The loop over the values is generated here, around a body that is always inlined, so that it
//! makes no calls of its own even in an unoptimised build.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, FnArg, Lifetime, LitStr, Meta, Pat, Result, ReturnType, Type, parse_quote};

use crate::arguments::Arguments;
use crate::domain::Product;
use crate::function::Function;

/// Each cover is one bit of a word.
const MOST_COVERS: usize = 64;
const DEFAULT_BUDGET_MS: u64 = 300_000;

pub fn expand(arguments: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let budget_ms = Arguments::parse(arguments, &["clause", "anchor", "budget"])?.budget_ms;
    let mut function = Function::parse(item, "proof")?;
    if let Some(next) = function.repeat("proof") {
        if let Some(seconds) = budget_ms.map(|budget| budget as f64 / 1000.0) {
            let rest = if let Meta::List(list) = &next.meta { Some(&list.tokens) } else { None };
            let path = next.path();
            next.meta = parse_quote!(#path(budget = #seconds, #rest));
        }
        return Ok(function.item.into_token_stream());
    }
    if let Some(attribute) = function.take("should_panic") {
        return Err(Error::new_spanned(attribute, "a proof holds of every value; it cannot panic"));
    }
    let signature = function.item.sig.clone();
    let (names, types): (Vec<_>, Vec<_>) =
        signature.inputs.iter().map(argument).collect::<Result<_>>()?;
    if types.is_empty() {
        let message = "a proof ranges over its arguments; without any, use `#[joulespec::check]`";
        return Err(Error::new(signature.paren_token.span.join(), message));
    }

    let mut body = Body::new();
    let statements = body.link(function.item.block.to_token_stream())?;
    let Body { marks, discard, covers } = body;
    let expansion = quote!(::joulespec::harness::expansion);
    let outcome = quote_spanned!(signature.output.span()=> ::joulespec::harness::Outcome);
    let item = &mut function.item;
    item.attrs.push(parse_quote!(#[inline(always)]));
    item.attrs.push(parse_quote!(#[allow(unreachable_code, unused_braces, unused_labels)]));
    item.sig.inputs.push(parse_quote!(#marks: &mut #expansion::Marks));
    item.block = parse_quote!({
        #discard: { return #statements; }
        #marks.pending = 0;
        #outcome::passed()
    });

    let Product { domain, pattern, parts } = Product::of(&types);
    let [at, end, index, failure] =
        ["at", "end", "index", "failure"].map(|name| Ident::new(name, Span::mixed_site()));
    let name = &signature.ident;
    let call = quote!(#name(#(#parts,)* &mut #marks));
    let step = match signature.output {
        ReturnType::Default => quote!(#call;),
        ReturnType::Type(..) => quote! {
            if let ::core::option::Option::Some(#failure) = #outcome::failure(#call) {
                return ::core::result::Result::Err(#failure);
            }
        },
    };
    let written = names.iter().zip(&types).map(|(name, kind)| format!("{name}: {}", text(kind)));
    let written = format!("({})", written.collect::<Vec<_>>().join(", "));
    let format = names.iter().map(|name| format!("{name} = {{:?}}")).collect::<Vec<_>>().join(", ");
    let budget_ms = budget_ms.unwrap_or(DEFAULT_BUDGET_MS);
    Ok(function.register(quote! {
        #expansion::Body::Proof(#expansion::Proof {
            domain: #written,
            size: #domain::SIZE,
            covers: &[#(#covers),*],
            budget_ms: #budget_ms,
            sweep: |#at, #end| {
                let (mut #marks, mut #index) = (#expansion::Marks::NONE, *#at);
                while #index < #end {
                    *#at = #index;
                    let #pattern = #domain::nth(#index);
                    #step
                    #marks.satisfied |= #marks.pending;
                    #index += 1;
                }
                ::core::result::Result::Ok(#marks)
            },
            describe: |#index| {
                let #pattern = #domain::nth(#index);
                ::std::format!(#format, #(#parts),*)
            },
        })
    }))
}

fn argument(input: &FnArg) -> Result<(String, &Type)> {
    let FnArg::Typed(typed) = input else {
        return Err(Error::new_spanned(input, "a proof is a free function"));
    };
    let name = match &*typed.pat {
        Pat::Ident(binding) => binding.ident.to_string(),
        Pat::Tuple(tuple) if !text(tuple).contains('{') => text(tuple),
        _ => "_".to_owned(),
    };
    Ok((name, &typed.ty))
}

/// A type or a pattern, spaced as people write it.
fn text(tokens: &impl ToTokens) -> String {
    let spaced = tokens.to_token_stream().to_string();
    spaced.split_whitespace().collect::<String>().replace(',', ", ").replace(';', "; ")
}

/// Ties each `assume!` and `cover!` in a proof's body to that proof. Finding the covers in the
/// text is what lets the harness report one that no value reaches.
struct Body {
    marks: Ident,
    /// Labels the whole body. Unlike a `return`, a `break` cannot leave a closure by mistake.
    discard: Lifetime,
    covers: Vec<String>,
}

impl Body {
    fn new() -> Self {
        Self {
            marks: Ident::new("marks", Span::mixed_site()),
            discard: Lifetime::new("'body_of_the_proof", Span::mixed_site()),
            covers: Vec::new(),
        }
    }

    fn link(&mut self, tokens: TokenStream) -> Result<TokenStream> {
        let mut linked: Vec<TokenTree> = Vec::new();
        for token in tokens {
            let TokenTree::Group(group) = token else {
                linked.push(token);
                continue;
            };
            let called = match linked.as_slice() {
                [.., TokenTree::Ident(name), bang] if is_mark(bang, '!') => name.to_string(),
                _ => String::new(),
            };
            let (inner, discard) = (self.link(group.stream())?, &self.discard);
            let inner = match called.as_str() {
                "assume" => quote!(@linked #discard, #inner),
                "cover" => self.cover(inner, group.span())?,
                _ => inner,
            };
            let mut copy = Group::new(group.delimiter(), inner);
            copy.set_span(group.span());
            linked.push(copy.into());
        }
        Ok(linked.into_iter().collect())
    }

    /// Both the condition and the message after it are optional.
    fn cover(&mut self, arguments: TokenStream, span: Span) -> Result<TokenStream> {
        if self.covers.len() == MOST_COVERS {
            return Err(Error::new(span, format!("a proof has at most {MOST_COVERS} covers")));
        }
        let mut tokens: Vec<_> = arguments.into_iter().collect();
        tokens.pop_if(|last| is_mark(last, ','));
        let message = match tokens.as_slice() {
            [only] => syn::parse2::<LitStr>(only.to_token_stream()).ok(),
            [.., comma, last] if is_mark(comma, ',') => syn::parse2(last.to_token_stream()).ok(),
            _ => None,
        };
        if message.is_some() {
            tokens.truncate(tokens.len().saturating_sub(2));
        }
        let condition = if tokens.is_empty() { quote!(true) } else { tokens.into_iter().collect() };
        let (marks, bit) = (&self.marks, 1u64 << self.covers.len());
        let written = || condition.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        self.covers.push(message.map_or_else(written, |message| message.value()));
        Ok(quote!(@linked #marks, #bit, #condition))
    }
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(found) if found.as_char() == mark)
}
