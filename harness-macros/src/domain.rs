//! `#[derive(Domain)]`, and the product of several domains.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Result, Type, parse_quote};

/// Several domains as one, made of nested pairs so that there is no limit on how many.
pub struct Product {
    /// The type, as a `Domain`.
    pub domain: TokenStream,
    /// Takes one of its values apart.
    pub pattern: TokenStream,
    /// What the pattern binds, in order.
    pub parts: Vec<Ident>,
}

impl Product {
    pub fn of(types: &[&Type]) -> Self {
        let part = |at| format_ident!("part{}", at, span = Span::mixed_site());
        let parts: Vec<_> = (0..types.len()).map(part).collect();
        let nested = nest(types.iter().map(|it| quote!(#it)));
        let span = types.first().map_or_else(Span::call_site, Spanned::span);
        let domain = quote_spanned!(span=> <#nested as ::joulespec::harness::Domain>);
        Self { domain, pattern: nest(parts.iter().map(|it| quote!(#it))), parts }
    }
}

fn nest(members: impl DoubleEndedIterator<Item = TokenStream>) -> TokenStream {
    members.rev().reduce(|rest, first| quote!((#first, #rest))).unwrap_or_else(|| quote!(()))
}

pub fn expand(item: TokenStream) -> Result<TokenStream> {
    let mut item: DeriveInput = syn::parse2(item)?;
    let shapes: Vec<_> = match &item.data {
        Data::Struct(data) => vec![(quote!(Self), &data.fields)],
        Data::Enum(data) => (data.variants.iter())
            .map(|syn::Variant { ident, fields, .. }| (quote!(Self::#ident), fields))
            .collect(),
        Data::Union(data) => {
            return Err(Error::new_spanned(data.union_token, "a union's values cannot be listed"));
        }
    };
    let index = Ident::new("index", Span::mixed_site());
    let (mut sizes, mut arms) = (Vec::new(), Vec::new());
    for (path, fields) in shapes {
        let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
        let (Product { domain, pattern, parts }, members) = (Product::of(&types), fields.members());
        sizes.push(quote!(#domain::SIZE));
        arms.push(quote! {
            let ::core::option::Option::Some(#index) = #index.checked_sub(#domain::SIZE) else {
                let #pattern = #domain::nth(#index);
                return #path { #(#members: #parts),* };
            };
        });
    }
    for parameter in item.generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(::joulespec::harness::Domain));
    }
    let (name, (generics, arguments, bounds)) = (&item.ident, item.generics.split_for_impl());
    Ok(quote! {
        #[automatically_derived]
        impl #generics ::joulespec::harness::Domain for #name #arguments #bounds {
            const SIZE: u64 = 0u64 #(.saturating_add(#sizes))*;

            #[inline]
            fn nth(#index: u64) -> Self {
                #(#arms)*
                ::core::panic!("the index is {} past the end of the domain", #index)
            }
        }
    })
}
