//! Mixes 8-bit colour levels.

/// The level that lies `weight` 255ths of the way from `from` to `to`.
pub fn blend(from: u8, to: u8, weight: u8) -> u8 {
    let (from, to, weight) = (u32::from(from), u32::from(to), u32::from(weight));
    let sum = from * (255 - weight) + to * weight;
    ((sum + 127) / 255) as u8
}
