//! Rust's side of the element types. Cells are stored as unsigned words of their width, so code
//! that only moves them is compiled four times and not thirteen.

use std::{any::Any, ops::Mul};

use bytemuck::Pod;
use half::{bf16, f16};

use super::DType;

pub enum Storage {
    W1(Vec<u8>),
    W2(Vec<u16>),
    W4(Vec<u32>),
    W8(Vec<u64>),
}

/// The bits of one cell.
pub trait Word: Pod + Default + Eq + Into<u64> {
    fn from_low_bits(bits: u64) -> Self;
    fn store(words: Vec<Self>) -> Storage;
    fn stored(storage: &Storage) -> &[Self];
}

/// Runs one of the `simd` crate's loops if the words have 32 bits. Returns whether it did.
#[expect(clippy::ptr_arg, reason = "the vector grows")]
pub fn append_if_32_bit<W: Word>(words: &mut Vec<W>, append: impl FnOnce(&mut Vec<u32>)) -> bool {
    (words as &mut dyn Any).downcast_mut().map(append).is_some()
}

macro_rules! words {
    ($($word:ty: $variant:ident),+) => {$(
        impl Word for $word {
            fn from_low_bits(bits: u64) -> Self {
                bits as Self
            }

            fn store(words: Vec<Self>) -> Storage {
                Storage::$variant(words)
            }

            fn stored(storage: &Storage) -> &[Self] {
                let Storage::$variant(words) = storage else {
                    unreachable!("the word type follows from the dtype")
                };
                words
            }
        }
    )+};
}
words!(u8: W1, u16: W2, u32: W4, u64: W8);

/// The private half of [`Element`], which also keeps other crates from implementing it.
pub trait Stored: Copy {
    type Word: Word;
    fn to_word(self) -> Self::Word;
    fn from_word(word: Self::Word) -> Self;
}

/// A Rust type that a tensor can hold: `bool`, the integers, `f32`, `f64`, and the `half` crate's
/// `f16` and `bf16`.
pub trait Element: Stored {
    /// The matching element type.
    const DTYPE: DType;
}

macro_rules! elements {
    ($($element:ty: $dtype:ident in $word:ty),+) => {$(
        impl Element for $element {
            const DTYPE: DType = DType::$dtype;
        }

        impl Stored for $element {
            type Word = $word;

            fn to_word(self) -> $word {
                bytemuck::cast(self)
            }

            fn from_word(word: $word) -> Self {
                bytemuck::checked::cast(word)
            }
        }
    )+};
}
elements!(
    bool: Bool in u8,
    i8: Int8 in u8, i16: Int16 in u16, i32: Int32 in u32, i64: Int64 in u64,
    u8: Uint8 in u8, u16: Uint16 in u16, u32: Uint32 in u32, u64: Uint64 in u64,
    f16: Float16 in u16, bf16: Bfloat16 in u16, f32: Float32 in u32, f64: Float64 in u64
);

pub trait Float: Element + Pod + Mul<Output = Self> {
    fn widen(self) -> f64;
    /// Rounds once, to nearest with ties to even.
    fn narrow(value: f64) -> Self;
}

macro_rules! floats {
    ($($float:ty: $narrow:expr),+) => {$(
        impl Float for $float {
            #[inline]
            fn widen(self) -> f64 {
                self.into()
            }

            #[inline]
            fn narrow(value: f64) -> Self {
                $narrow(value)
            }
        }
    )+};
}
floats!(
    f16: |value| f16::from_f32(round_to_odd(value)),
    bf16: |value| bf16::from_f32(round_to_odd(value)),
    f32: |value| value as f32,
    f64: |value| value
);

/// Narrows to `f32` so that narrowing again is exact. `half`'s own `from_f64` drops the low bits
/// first, and so rounds values just past a tie the wrong way.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    let settled = f64::from(nearest) == value || !nearest.is_finite() || nearest.to_bits() & 1 == 1;
    match settled {
        true => nearest,
        false if f64::from(nearest) < value => nearest.next_up(),
        false => nearest.next_down(),
    }
}

/// Evaluates `$body` with `$W` as the [`Word`] type of `$dtype`.
macro_rules! by_width {
    ($dtype:expr, $W:ident => $body:expr) => {
        match $dtype.width() {
            1 => {
                type $W = u8;
                $body
            }
            2 => {
                type $W = u16;
                $body
            }
            4 => {
                type $W = u32;
                $body
            }
            _ => {
                type $W = u64;
                $body
            }
        }
    };
}

/// Evaluates `$body` with `$F` as the [`Float`] type of `$dtype`, which must be a float type.
macro_rules! by_float {
    ($dtype:expr, $F:ident => $body:expr) => {
        match $dtype {
            $crate::DType::Float16 => {
                type $F = half::f16;
                $body
            }
            $crate::DType::Bfloat16 => {
                type $F = half::bf16;
                $body
            }
            $crate::DType::Float32 => {
                type $F = f32;
                $body
            }
            _ => {
                type $F = f64;
                $body
            }
        }
    };
}
pub(crate) use {by_float, by_width};
