//! Expected values come from the RFC's tables and test vectors, or were worked out from its rules.

use base32::Alphabet::{Hex, Standard};
use base32::{Error, decode, encode};

/// The values 0 to 31, at five bits each.
const EVERY_VALUE: &[u8] =
    b"\x00\x44\x32\x14\xc7\x42\x54\xb6\x35\xcf\x84\x65\x3a\x56\xd7\xc6\x75\xbe\x77\xdf";

/// From section 10.
const VECTORS: [(&str, &str); 7] = [
    ("", ""),
    ("f", "MY======"),
    ("fo", "MZXQ===="),
    ("foo", "MZXW6==="),
    ("foob", "MZXW6YQ="),
    ("fooba", "MZXW6YTB"),
    ("foobar", "MZXW6YTBOI======"),
];

#[test]
fn five_bytes_become_eight_symbols() {
    assert_eq!(encode(b"fooba", Standard), "MZXW6YTB");
}

#[test]
fn the_last_group_is_filled_with_zeros() {
    assert_eq!(encode(&[0xff], Standard), "74======");
    assert_eq!(encode(&[0xff, 0xff], Standard), "777Q====");
}

#[test]
fn texts_are_padded_to_whole_blocks() {
    for (bytes, text) in VECTORS {
        assert_eq!(encode(bytes.as_bytes(), Standard), text);
    }
}

#[test]
fn the_standard_alphabet_is_letters_then_digits() {
    assert_eq!(encode(EVERY_VALUE, Standard), "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567");
}

#[test]
fn the_hex_alphabet_is_digits_then_letters() {
    assert_eq!(encode(EVERY_VALUE, Hex), "0123456789ABCDEFGHIJKLMNOPQRSTUV");
}

#[test]
fn the_vectors_decode() {
    for (bytes, text) in VECTORS {
        assert_eq!(decode(text, Standard), Ok(bytes.into()));
    }
    assert_eq!(decode("CPNMUOJ1E8======", Hex), Ok("foobar".into()));
}

#[test]
fn a_foreign_character_is_refused_with_its_offset() {
    assert_eq!(decode("MZX\nW6YT", Standard), Err(Error::Symbol(3)));
    assert_eq!(decode("MZXW1YTB", Standard), Err(Error::Symbol(4)));
    assert_eq!(decode("MY======MY======", Standard), Err(Error::Symbol(2)));
    assert_eq!(decode("W0000000", Hex), Err(Error::Symbol(0)));
}

#[test]
fn a_partial_block_is_refused() {
    for text in ["MY", "MZXQ", "MY=====", "MZXW6YTBO"] {
        assert_eq!(decode(text, Standard), Err(Error::Length));
    }
}

#[test]
fn impossible_padding_is_refused() {
    for text in ["AAAAAA==", "AAA=====", "A=======", "========"] {
        assert_eq!(decode(text, Standard), Err(Error::Padding));
    }
}

#[test]
fn spare_bits_must_be_zero() {
    assert_eq!(decode("MZ======", Standard), Err(Error::SpareBits));
    assert_eq!(decode("MZXR====", Standard), Err(Error::SpareBits));
}
