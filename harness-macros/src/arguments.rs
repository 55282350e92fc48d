//! What stands between an attribute's brackets. The mapping is only validated here: `cargo
//! joulespec` reads it from the source, so that it needs no build.

use proc_macro2::TokenStream;
use syn::parse::Parser;
use syn::{Error, Lit, LitStr, Result};

const ANCHORS: [&str; 3] = ["specification", "state", "unstated"];
/// From a millisecond to a week.
const BUDGET_SECONDS: std::ops::RangeInclusive<f64> = 0.001..=604_800.0;

#[derive(Default)]
pub struct Arguments {
    pub clause: Option<LitStr>,
    pub budget_ms: Option<u64>,
}

impl Arguments {
    /// Reads `key = value` pairs with these keys.
    pub fn parse(tokens: TokenStream, keys: &[&str]) -> Result<Self> {
        let (mut arguments, mut anchor, mut seen) = (Self::default(), None, Vec::new());
        let parser = syn::meta::parser(|meta| {
            let Some(&key) = keys.iter().find(|key| meta.path.is_ident(key)) else {
                let known = keys.join("`, `");
                return Err(meta.error(format!("unknown key; expected one of `{known}`")));
            };
            if seen.contains(&key) {
                return Err(meta.error(format!("`{key}` is set twice; keep one")));
            }
            seen.push(key);
            let value = meta.value()?;
            match key {
                "clause" => arguments.clause = Some(label(value.parse()?)?),
                "anchor" => anchor = Some(known_anchor(value.parse()?)?),
                _ => arguments.budget_ms = Some(milliseconds(&value.parse()?)?),
            }
            Ok(())
        });
        parser.parse2(tokens)?;
        match anchor.filter(|_| arguments.clause.is_none()) {
            Some(anchor) => Err(Error::new(anchor.span(), "`anchor` needs a `clause` beside it")),
            None => Ok(arguments),
        }
    }
}

fn label(label: LitStr) -> Result<LitStr> {
    match label.value().trim() {
        "" => Err(Error::new(label.span(), "`clause` is empty; give it a clause's label")),
        _ => Ok(label),
    }
}

fn known_anchor(anchor: LitStr) -> Result<LitStr> {
    if ANCHORS.contains(&anchor.value().as_str()) {
        return Ok(anchor);
    }
    Err(Error::new(anchor.span(), "unknown anchor; expected \"specification\" or \"state\""))
}

fn milliseconds(budget: &Lit) -> Result<u64> {
    let seconds = match budget {
        Lit::Int(number) => number.base10_parse().ok(),
        Lit::Float(number) => number.base10_parse().ok(),
        _ => None,
    };
    match seconds.filter(|seconds: &f64| BUDGET_SECONDS.contains(seconds)) {
        Some(seconds) => Ok((seconds * 1000.0).round() as u64),
        None => Err(Error::new(budget.span(), "`budget` is in seconds, from 0.001 to 604800")),
    }
}
