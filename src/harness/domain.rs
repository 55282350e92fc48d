//! The types that a proof can range over.

use std::fmt::Debug;

/// A type whose values can be listed. Enums and structs can derive it.
///
/// A proof tries the values in this order, and its counterexample is the first that fails.
///
/// ```
/// #[derive(Debug)]
/// struct Percent(u8);
///
/// impl joulespec::Domain for Percent {
///     const SIZE: u64 = 101;
///
///     fn nth(index: u64) -> Self {
///         Percent(index as u8)
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "a proof cannot range over `{Self}`",
    note = "use `bool`, `char`, integers of up to 32 bits, or options, tuples and arrays of them",
    note = "for a type of your own, derive or implement `joulespec::Domain`"
)]
pub trait Domain: Debug + Sized {
    /// How many values there are. `u64::MAX` stands for too many to count.
    const SIZE: u64;

    /// The value at an index below [`Self::SIZE`]. It is always the same one.
    fn nth(index: u64) -> Self;
}

/// Everything is inlined, since a call costs more than a simple property in an unoptimised build.
macro_rules! domain {
    ([$($generics:tt)*] $type:ty, $size:expr, |$index:pat_param| $value:expr) => {
        impl<$($generics)*> Domain for $type {
            const SIZE: u64 = $size;

            #[inline(always)]
            fn nth($index: u64) -> Self {
                $value
            }
        }
    };
}

const SURROGATES: std::ops::Range<u32> = 0xD800..0xE000;

domain!([](), 1, |_| {});
domain!([] bool, 2, |index| index != 0);
domain!([] u8, 1 << 8, |index| index as u8);
domain!([] u16, 1 << 16, |index| index as u16);
domain!([] u32, 1 << 32, |index| index as u32);
domain!([] i8, 1 << 8, |index| index as i8 ^ i8::MIN);
domain!([] i16, 1 << 16, |index| index as i16 ^ i16::MIN);
domain!([] i32, 1 << 32, |index| index as i32 ^ i32::MIN);
domain!([] char, (char::MAX as u32 + 1 - (SURROGATES.end - SURROGATES.start)) as u64, |index| {
    let index = index as u32;
    let skipped = if index < SURROGATES.start { 0 } else { SURROGATES.end - SURROGATES.start };
    char::from_u32(index + skipped).expect("the index is within the domain")
});
domain!([T: Domain] Option<T>, T::SIZE.saturating_add(1), |index| match index {
    0 => None,
    _ => Some(T::nth(index - 1)),
});
domain!([T: Domain, E: Domain] Result<T, E>, T::SIZE.saturating_add(E::SIZE), |index| {
    if index < T::SIZE { Ok(T::nth(index)) } else { Err(E::nth(index - T::SIZE)) }
});
domain!([T: Domain, const N: usize] [T; N], T::SIZE.saturating_pow(N as u32), |index| {
    let mut weight = Self::SIZE;
    std::array::from_fn(|_| {
        weight /= T::SIZE;
        T::nth(index / weight % T::SIZE)
    })
});
domain!([A: Domain] (A,), A::SIZE, |index| (A::nth(index),));
domain!([A: Domain, B: Domain] (A, B), A::SIZE.saturating_mul(B::SIZE), |index| {
    (A::nth(index / B::SIZE), B::nth(index % B::SIZE))
});

/// A longer tuple is the pair of its first member and the rest.
macro_rules! tuples {
    ($A:ident $a:ident, $B:ident $b:ident) => {};
    ($A:ident $a:ident, $($T:ident $t:ident),+) => {
        domain!([$A: Domain, $($T: Domain),+] ($A, $($T),+), <($A, ($($T),+))>::SIZE, |index| {
            let ($a, ($($t),+)) = <($A, ($($T),+))>::nth(index);
            ($a, $($t),+)
        });
        tuples!($($T $t),+);
    };
}

tuples!(A a, B b, C c, D d, E e, F f, G g, H h, I i, J j, K k, L l);

#[cfg(test)]
mod tests {
    use super::*;

    /// Strictly ascending, so no value comes twice, and as many as the type has.
    fn lists_in_order<T: Domain + Ord>(size: usize) {
        let values: Vec<_> = (0..T::SIZE).map(T::nth).collect();
        assert!(values.is_sorted_by(|a, b| a < b), "{}", std::any::type_name::<T>());
        assert_eq!(values.len(), size);
    }

    #[test]
    fn every_value_comes_once_in_ascending_order() {
        lists_in_order::<i8>(256);
        lists_in_order::<i16>(65_536);
        lists_in_order::<u16>(65_536);
        lists_in_order::<char>((char::MIN..=char::MAX).count());
        lists_in_order::<(bool, Option<i8>, Result<bool, ()>, (bool,))>(2 * 257 * 3 * 2);
        lists_in_order::<[Option<bool>; 4]>(81);
        lists_in_order::<[u32; 0]>(1);
    }

    #[test]
    fn the_widest_integers_run_from_end_to_end() {
        assert_eq!((u32::nth(0), u32::nth(u32::SIZE - 1)), (u32::MIN, u32::MAX));
        assert_eq!((i32::nth(0), i32::nth(i32::SIZE - 1)), (i32::MIN, i32::MAX));
    }

    #[test]
    fn a_size_never_wraps_around() {
        assert_eq!([<(u32, u32)>::SIZE, <Option<[u8; 9]>>::SIZE], [u64::MAX; 2]);
    }
}
