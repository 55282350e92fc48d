//! Base 32, as in sections 6 and 7 of RFC 4648.

const SYMBOL_BITS: u32 = 5;
const BLOCK_SYMBOLS: usize = 8;

/// Which symbols stand for the values 0 to 31.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alphabet {
    /// `A` to `Z`, then `2` to `7`.
    Standard,
    /// `0` to `9`, then `A` to `V`.
    Hex,
}

/// Why a text is not Base 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// Its length is not a multiple of eight.
    Length,
    /// It ends in a number of `=` that no input gives.
    Padding,
    /// The byte at this offset is not in the alphabet.
    Symbol(usize),
    /// The bits that fill its last symbol are not zero.
    SpareBits,
}

impl Alphabet {
    fn symbol(self, value: u32) -> char {
        let value = (value % 32) as u8;
        char::from(match self {
            Self::Standard if value < 26 => b'A' + value,
            Self::Standard => b'2' + (value - 26),
            Self::Hex if value < 10 => b'0' + value,
            Self::Hex => b'A' + (value - 10),
        })
    }

    fn value(self, symbol: u8) -> Option<u32> {
        (0..32).find(|&value| self.symbol(value) == char::from(symbol))
    }
}

/// The padded text of `bytes`.
pub fn encode(bytes: &[u8], alphabet: Alphabet) -> String {
    let (mut text, mut buffer, mut bits) = (String::new(), 0, 0);
    for &byte in bytes {
        buffer = (buffer << 8) | u32::from(byte);
        bits += 8;
        while bits >= SYMBOL_BITS {
            bits -= SYMBOL_BITS;
            text.push(alphabet.symbol(buffer >> bits));
        }
    }
    if bits > 0 {
        text.push(alphabet.symbol(buffer << (SYMBOL_BITS - bits)));
    }
    let padding = text.len().next_multiple_of(BLOCK_SYMBOLS) - text.len();
    text + &"=".repeat(padding)
}

/// The bytes of a text, which must be exactly what [`encode`] writes for them.
pub fn decode(text: &str, alphabet: Alphabet) -> Result<Vec<u8>, Error> {
    let (mut bytes, mut buffer, mut bits) = (Vec::new(), 0, 0);
    for (offset, symbol) in unpadded(text)?.bytes().enumerate() {
        let value = alphabet.value(symbol).ok_or(Error::Symbol(offset))?;
        buffer = (buffer << SYMBOL_BITS) | value;
        bits += SYMBOL_BITS;
        if bits >= 8 {
            bits -= 8;
            bytes.push((buffer >> bits) as u8);
            buffer %= 1 << bits;
        }
    }
    if buffer == 0 { Ok(bytes) } else { Err(Error::SpareBits) }
}

fn unpadded(text: &str) -> Result<&str, Error> {
    if !text.len().is_multiple_of(BLOCK_SYMBOLS) {
        return Err(Error::Length);
    }
    let symbols = text.trim_end_matches('=');
    match text.len() - symbols.len() {
        0 | 1 | 3 | 4 | 6 => Ok(symbols),
        _ => Err(Error::Padding),
    }
}
