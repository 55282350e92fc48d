//! A function under one of our attributes, and its entry in the harness.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Error, ItemFn, Result, Safety};

pub struct Function {
    pub item: ItemFn,
}

impl Function {
    /// Reads the item under `#[attribute]`, refusing what the harness could not call.
    pub fn parse(tokens: TokenStream, attribute: &str) -> Result<Self> {
        let item = match syn::parse2(tokens)? {
            syn::Item::Fn(item) => item,
            other => {
                let message = format!("`#[joulespec::{attribute}]` goes on a function");
                return Err(Error::new_spanned(other, message));
            }
        };
        let signature = &item.sig;
        let refuse =
            |tokens, what| Err(Error::new_spanned(tokens, format!("a {attribute} {what}")));
        if let Some(keyword) = &signature.asyncness {
            return refuse(quote!(#keyword), "cannot be async; block on the future in its body");
        }
        if let Safety::Unsafe(keyword) = &signature.safety {
            return refuse(quote!(#keyword), "cannot be unsafe; use an unsafe block in its body");
        }
        if let Some(parameter) = signature.generics.params.first() {
            return refuse(quote!(#parameter), "cannot be generic");
        }
        if let Some(test) = item.attrs.iter().find(|it| is_named(it, "test")) {
            return refuse(quote!(#test), "is run by joulespec's harness; remove `#[test]`");
        }
        let other = if attribute == "check" { "proof" } else { "check" };
        if let Some(other) = item.attrs.iter().find(|it| is_named(it, other)) {
            return Err(Error::new_spanned(other, "a function is a check or a proof, not both"));
        }
        Ok(Self { item })
    }

    /// The next use of the same attribute, which is left to register the function.
    pub fn repeat(&mut self, attribute: &str) -> Option<&mut Attribute> {
        self.item.attrs.iter_mut().find(|it| is_named(it, attribute))
    }

    /// Removes an attribute that only a harness understands.
    pub fn take(&mut self, name: &str) -> Option<Attribute> {
        let position = self.item.attrs.iter().position(|it| it.path().is_ident(name))?;
        Some(self.item.attrs.remove(position))
    }

    /// The function, and its entry with this `Body`.
    pub fn register(mut self, body: TokenStream) -> TokenStream {
        let ignored = self.take("ignore").is_some();
        let (item, name) = (&self.item, self.item.sig.ident.to_string());
        quote! {
            #item

            // The compiler keeps a `#[test]` only under libtest, which would never run the entry.
            const _: () = {
                #[test]
                fn under_libtest() {
                    const _: () = ::core::panic!(
                        "joulespec's checks and proofs need a [[test]] target with `harness = false`"
                    );
                }
            };

            ::joulespec::harness::expansion::submit! {
                ::joulespec::harness::expansion::Entry {
                    module: ::core::module_path!(),
                    function: #name,
                    ignored: #ignored,
                    body: #body,
                }
            }
        }
    }
}

fn is_named(attribute: &Attribute, name: &str) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident == name)
}
