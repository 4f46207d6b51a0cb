//! The exponential of four floats at once, with overflow, subnormals and NaN as IEEE has them.

use std::{f32::consts::LOG2_E, hint::black_box};

use bytemuck::cast;
use wide::{f32x4, i32x4};

use super::quad::splat;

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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::test;

    fn exp_one(x: f32) -> f32 {
        Exp::new().of(splat(x)).to_array()[0]
    }

    #[test]
    fn is_within_one_unit_in_the_last_place() {
        for step in -110_000..95_000 {
            let x = step as f32 / 1000.0;
            let wanted = f64::from(x).exp() as f32;
            assert!(exp_one(x).to_bits().abs_diff(wanted.to_bits()) <= 1, "exp({x})");
        }
    }

    #[test]
    fn the_short_way_gives_the_same_bits() {
        for step in -86_000..=86_000 {
            let x = step as f32 / 86_000.0 * TAME;
            let (n, r) = Exp::new().reduce(splat(x));
            assert_eq!(
                Exp::new().finish_tame(n, r).to_array()[0].to_bits(),
                exp_one(x).to_bits(),
                "exp({x})"
            );
        }
    }

    #[test]
    fn keeps_special_values() {
        assert_eq!(exp_one(0.0), 1.0);
        assert_eq!(exp_one(f32::NEG_INFINITY), 0.0);
        assert_eq!(exp_one(f32::INFINITY), f32::INFINITY);
        assert!(exp_one(f32::NAN).is_nan());
    }
}
