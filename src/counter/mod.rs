//! Counter-artifacts as values: edits, and their weaving into one switch build.
