//! Damaged and oversized input is refused with its cause.

use super::*;

fn record() -> Vec<u8> {
    Record::from(sign(AUTHOR, Scene::new(&["R1"]).witness("R1", killing("t")))).to_bytes()
}

#[test]
fn every_truncation_of_a_record_or_receipt_is_refused() {
    let bytes = record();
    for length in 0..bytes.len() {
        assert_eq!(Record::from_bytes(&bytes[..length]), Err(DecodeError::Truncated), "{length}");
    }
    let receipt = Scene::new(&["R1"]).bundle().receipt;
    for length in 0..receipt.len() {
        assert!(Receipt::verify(&receipt[..length], &Signers::Any).is_err(), "{length}");
    }
}

#[test]
fn trailing_bytes_are_refused() {
    assert_eq!(Record::from_bytes(&[record(), vec![0]].concat()), Err(DecodeError::NotCanonical));
    let receipt = [Scene::new(&["R1"]).bundle().receipt, vec![0]].concat();
    assert_eq!(
        Receipt::verify(&receipt, &Signers::Any).err(),
        Some(DecodeError::NotCanonical.into())
    );
}

#[test]
fn no_second_encoding_of_a_value_is_accepted() {
    type Map = std::collections::BTreeMap<String, Option<u8>>;
    assert!(cbor::decode::<Map>(b"\xa2\x61a\x01\x61b\x02", 64).is_ok());
    for (what, bytes) in [
        ("unsorted keys", &b"\xa2\x61b\x02\x61a\x01"[..]),
        ("a repeated key", b"\xa2\x61a\x01\x61a\x01"),
        ("a long integer", b"\xa1\x61a\x18\x01"),
        ("an indefinite length", b"\xbf\x61a\x01\xff"),
        ("a null", b"\xa1\x61a\xf6"),
        ("a tag", b"\xc6\xa1\x61a\x01"),
    ] {
        assert_eq!(cbor::decode::<Map>(bytes, 64), Err(DecodeError::NotCanonical), "{what}");
    }
}

#[test]
fn input_over_the_limit_is_refused_unread() {
    let bytes = vec![0; MAX_RECORD_BYTES + 1];
    let expected = DecodeError::TooLarge { size: bytes.len(), limit: MAX_RECORD_BYTES };
    assert_eq!(Record::from_bytes(&bytes), Err(expected.clone()));
    assert_eq!(Receipt::verify(&bytes, &Signers::Any).err(), Some(expected.into()));
}

#[test]
fn a_length_that_the_input_cannot_fill_allocates_nothing() {
    let endless = b"\x9b\x00\x00\xff\xff\xff\xff\xff\xff";
    assert_eq!(cbor::decode::<Vec<Record>>(endless, 64), Err(DecodeError::Truncated));
    let endless = b"\xd2\x84\x5b\x00\x00\xff\xff\xff\xff\xff\xff";
    assert_eq!(Receipt::verify(endless, &Signers::Any).err(), Some(DecodeError::Truncated.into()));
}

#[test]
fn deep_nesting_is_refused_without_exhausting_the_stack() {
    assert_eq!(cbor::decode::<ciborium::Value>(&[0x81; 100], 100), Err(DecodeError::TooDeep));
    for opener in [0x81, 0xa1, 0x9f, 0xc6, 0x5f, 0x7f] {
        let nested = vec![opener; 100_000];
        assert!(Record::from_bytes(&nested).is_err());
        assert!(Bundle::from_bytes(&nested).is_err());
        let in_header = [b"\xd2\x84\x40", &nested[..]].concat();
        assert!(Receipt::verify(&in_header, &Signers::Any).is_err());
    }
}

#[test]
fn an_error_quotes_little_of_the_input_and_no_control_character() {
    let name = format!("\u{1b}[2J{}", "x".repeat(2000));
    let bytes = cbor::encode(&std::collections::BTreeMap::from([(name, 0)]));
    let message = Record::from_bytes(&bytes).unwrap_err().to_string();
    assert!(message.contains("unknown variant") && message.len() < 400, "{message}");
    assert!(!message.contains('\u{1b}'));
}

#[test]
fn long_text_survives_a_round_trip() {
    let note = Some("é".repeat(50_000));
    let record = Record::from(sign(AUTHOR, Scene::new(&["R1"]).witness("R1", Citation { note })));
    assert_eq!(Record::from_bytes(&record.to_bytes()), Ok(record));
}
