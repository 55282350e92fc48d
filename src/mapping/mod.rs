//! `harvest.toml`: which check stands for which clause, and which edits it must notice.

mod check;

pub use check::{Build, Check, CheckKind, Counter, CounterForm, Target};
