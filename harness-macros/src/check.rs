//! `#[joulespec::check]`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Error, LitStr, Meta, Result, ReturnType};

use crate::arguments::Arguments;
use crate::function::Function;

pub fn expand(arguments: TokenStream, item: TokenStream) -> Result<TokenStream> {
    if Arguments::parse(arguments, &["clause", "anchor"])?.clause.is_none() {
        let message = "a check names its clause: `#[joulespec::check(clause = \"S1\")]`";
        return Err(Error::new(Span::call_site(), message));
    }
    let mut function = Function::parse(item, "check")?;
    if function.repeat("check").is_some() {
        return Ok(function.item.into_token_stream());
    }
    let should_panic = function.take("should_panic");
    let signature = &function.item.sig;
    if !signature.inputs.is_empty() {
        let message = "a check takes no arguments; `#[joulespec::proof]` runs on all their values";
        return Err(Error::new_spanned(&signature.inputs, message));
    }
    let panics_with = match (should_panic, &signature.output) {
        (None, _) => quote!(::core::option::Option::None),
        (Some(_), ReturnType::Type(_, output)) if quote!(#output).to_string() != "()" => {
            return Err(Error::new_spanned(output, "a check that should panic returns `()`"));
        }
        (Some(attribute), _) => {
            let text = expected_text(&attribute)?;
            quote!(::core::option::Option::Some(#text))
        }
    };
    let name = &signature.ident;
    let run = quote_spanned!(signature.output.span()=>
        ::joulespec::harness::Outcome::failure(#name())
    );
    Ok(function.register(quote! {
        ::joulespec::harness::expansion::Body::Check { run: || #run, panics_with: #panics_with }
    }))
}

/// What the panic's message must hold, in any of the three spellings of `#[should_panic]`.
fn expected_text(attribute: &Attribute) -> Result<String> {
    let text: LitStr = match &attribute.meta {
        Meta::Path(_) => return Ok(String::new()),
        Meta::NameValue(pair) => syn::parse2(pair.value.to_token_stream())?,
        Meta::List(list) => match list.parse_args::<syn::MetaNameValue>()? {
            pair if pair.path.is_ident("expected") => syn::parse2(pair.value.to_token_stream())?,
            pair => return Err(Error::new_spanned(pair.path, "write `expected = \"text\"`")),
        },
    };
    Ok(text.value())
}
