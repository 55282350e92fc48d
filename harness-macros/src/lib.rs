//! The attributes of joulespec's test harness. Use them through the `joulespec` crate.

mod arguments;
mod check;
mod domain;
mod function;
mod proof;

use proc_macro::TokenStream;

/// Makes a function a test, and maps it to a clause.
///
/// `clause` is the clause's label. `anchor` is `"specification"` or `"state"`. Repeat the attribute
/// for each further clause. `#[ignore]`, `#[should_panic]` and `Result` work as with `#[test]`.
#[proc_macro_attribute]
pub fn check(arguments: TokenStream, item: TokenStream) -> TokenStream {
    finish(check::expand(arguments.into(), item.into()))
}

/// Runs a function on every value of its arguments, each of which is a `Domain`.
///
/// `budget` is the longest that this may take, in seconds. `clause` and `anchor` map it to a
/// clause, as for `check`; without them, `harvest.toml` does.
#[proc_macro_attribute]
pub fn proof(arguments: TokenStream, item: TokenStream) -> TokenStream {
    finish(proof::expand(arguments.into(), item.into()))
}

/// Lets a proof range over an enum or a struct whose fields are all domains.
#[proc_macro_derive(Domain)]
pub fn domain(item: TokenStream) -> TokenStream {
    finish(domain::expand(item.into()))
}

fn finish(expansion: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    expansion.unwrap_or_else(syn::Error::into_compile_error).into()
}
