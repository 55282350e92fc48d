//! Makes the last segment of a page's address out of its title.

/// The slug of a title.
pub fn slug(title: &str) -> String {
    let words = title.split(|character: char| !character.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let mut slug = words.join("-").to_ascii_lowercase();
    slug.truncate(64);
    slug.trim_end_matches('-').to_owned()
}

#[cfg(test)]
mod tests {
    use super::slug;

    #[test]
    fn capitals_and_signs_go() {
        assert_eq!(slug("Rust 2024!"), "rust-2024");
        assert_eq!(slug("Café"), "caf");
    }

    #[test]
    fn gaps_become_one_hyphen() {
        assert_eq!(slug("  one -- two"), "one-two");
    }

    #[test]
    fn long_titles_are_cut() {
        assert_eq!(slug(&"a".repeat(65)).len(), 64);
    }

    #[test]
    fn a_cut_leaves_no_hyphen() {
        let word = "a".repeat(63);
        assert_eq!(slug(&format!("{word} b")), word);
    }
}
