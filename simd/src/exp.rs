//! The exponential of four floats at once, with overflow, subnormals and NaN as IEEE has them.

use std::{f32::consts::LOG2_E, hint::black_box};

use bytemuck::cast;
use wide::{f32x4, f64x2, i32x4, i64x2};

use crate::quad::splat;

/// Up to this magnitude, an exponential is a normal number.
pub const TAME: f32 = 86.0;

/// The constants, as values that the compiler cannot see. V8 keeps those in registers, but builds
/// a literal vector afresh on each turn of a loop.
#[derive(Clone, Copy)]
pub struct Exp {
    one: f32x4,
    log2_e: f32x4,
    /// Adding this leaves the nearest integer in the low bits of the sum.
    rounder: f32x4,
    /// ln 2 in two parts. The first has few enough bits that its multiples are exact.
    ln_2: [f32x4; 2],
    /// A minimax fit of (e^r − 1 − r) / r² for |r| ≤ ln 2 / 2, lowest power first.
    tail: [f32x4; 5],
}

impl Default for Exp {
    fn default() -> Self {
        Self::new()
    }
}

impl Exp {
    pub fn new() -> Self {
        black_box(Self {
            one: f32x4::ONE,
            log2_e: splat(LOG2_E),
            rounder: splat(1.5 * (1 << 23) as f32),
            ln_2: [355.0 / 512.0, -2.121_944_4e-4].map(splat),
            tail: [0.499_999_94, 0.166_665_2, 0.041_668_393, 0.008_368_781, 0.001_381_446_7]
                .map(splat),
        })
    }

    #[inline(always)]
    pub fn of(&self, x: f32x4) -> f32x4 {
        // Past these bounds the result is 0 or ∞ anyway. Both comparisons let NaN through.
        let x = x.simd_lt(splat(-104.0)).select(splat(-104.0), x);
        let x = x.simd_gt(splat(89.0)).select(splat(89.0), x);
        let (rounded, r) = self.reduce(x);
        // 2^n is applied in halves, since it may itself be out of range.
        let n = rounded - cast::<_, i32x4>(self.rounder);
        let half: i32x4 = n >> 1;
        self.near_one(r) * self.power_of_two(half) * self.power_of_two(n - half)
    }

    /// x = n ln 2 + r, so e^x = 2^n e^r. This gives n, in the low bits of a word, and r.
    #[inline(always)]
    pub fn reduce(&self, x: f32x4) -> (i32x4, f32x4) {
        let rounded = x * self.log2_e + self.rounder;
        let n = rounded - self.rounder;
        (cast(rounded), x - n * self.ln_2[0] - n * self.ln_2[1])
    }

    /// Finishes what [`Self::reduce`] began, with the bits of [`Self::of`], for x within ±[`TAME`].
    #[inline(always)]
    pub fn finish_tame(&self, n: i32x4, r: f32x4) -> f32x4 {
        self.near_one(r) * self.power_of_two(n)
    }

    #[inline(always)]
    fn near_one(&self, r: f32x4) -> f32x4 {
        let [a, b, c, d, e] = self.tail;
        r * r * ((((e * r + d) * r + c) * r + b) * r + a) + r + self.one
    }

    #[inline(always)]
    fn power_of_two(&self, n: i32x4) -> f32x4 {
        cast::<i32x4, _>((n << 23) + cast::<_, i32x4>(self.one))
    }
}

/// Replaces numbers that are not above 0 by their exponentials, to 15 digits.
pub fn exponentiate(cells: &mut [f64]) {
    /// Below this an exponential is no longer a normal number.
    const LEAST: f64 = -708.0;
    /// ln 2 in two parts, as above.
    const LN_2: [f64; 2] = [0.693_145_751_953_125, 1.428_606_820_309_417_3e-6];
    let pair = |cell| f64x2::from_array([cell, cell]);
    let [log2_e, rounder, high, low] = black_box(
        [std::f64::consts::LOG2_E, 1.5 * (1_u64 << 52) as f64, LN_2[0], LN_2[1]].map(pair),
    );
    let mut series = [f64x2::ONE; 14];
    (1..series.len()).for_each(|i| series[i] = series[i - 1] / pair(i as f64));
    let [a, b, c, d, e, f, g, h, i, j, k, l, m, n] = black_box(series);
    let (pairs, rest) = cells.as_chunks_mut::<2>();
    for own in pairs {
        if !(own[0] >= LEAST && own[1] >= LEAST) {
            *own = [own[0].exp(), own[1].exp()];
            continue;
        }
        let x = f64x2::from_array(*own);
        let rounded = x * log2_e + rounder;
        let r = x - (rounded - rounder) * high - (rounded - rounder) * low;
        // Two short chains overlap in the processor.
        let square = r * r;
        let even =
            (((((m * square + k) * square + i) * square + g) * square + e) * square + c) * square;
        let odd = (((((n * square + l) * square + j) * square + h) * square + f) * square + d)
            * square
            + b;
        let power: i64x2 = (cast::<_, i64x2>(rounded) << 52) + cast::<_, i64x2>(f64x2::ONE);
        *own = ((even + odd * r + a) * cast::<_, f64x2>(power)).to_array();
    }
    rest.iter_mut().for_each(|cell| *cell = cell.exp());
}
