//! The exponential of four floats at once, with overflow, subnormals and NaN as IEEE has them.

use std::f32::consts::LOG2_E;

use bytemuck::cast;
use wide::{f32x4, i32x4};

/// ln 2 in two parts. The first has few enough bits that its multiples are exact.
const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
/// A minimax fit of (e^r − 1 − r) / r² for |r| ≤ ln 2 / 2, lowest power first.
const TAIL: [f32; 5] = [0.499_999_94, 0.166_665_2, 0.041_668_393, 0.008_368_781, 0.001_381_446_7];
/// Adding this leaves the nearest integer in the low bits of the sum.
const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
/// Up to this magnitude, an exponential is a normal number.
pub const TAME: f32 = 86.0;

#[inline]
pub fn exp(x: f32x4) -> f32x4 {
    let splat = f32x4::splat;
    // Past these bounds the result is 0 or ∞ anyway. Both comparisons let NaN through.
    let x = x.simd_lt(splat(-104.0)).select(splat(-104.0), x);
    let x = x.simd_gt(splat(89.0)).select(splat(89.0), x);

    let (rounded, r) = reduce(x);
    // 2^n is applied in halves, since it may itself be out of range.
    let n = rounded - cast::<_, i32x4>(splat(ROUNDER));
    let power_of_two = |n: i32x4| cast::<i32x4, f32x4>((n + i32x4::splat(127)) << 23);
    let half: i32x4 = n >> 1;
    near_one(r) * power_of_two(half) * power_of_two(n - half)
}

/// x = n ln 2 + r, so e^x = 2^n e^r. This gives n, in the low bits of a word, and r.
#[inline(always)]
pub fn reduce(x: f32x4) -> (i32x4, f32x4) {
    let splat = f32x4::splat;
    let rounded = x * splat(LOG2_E) + splat(ROUNDER);
    let n = rounded - splat(ROUNDER);
    (cast(rounded), x - n * splat(LN_2[0]) - n * splat(LN_2[1]))
}

/// Finishes what [`reduce`] began, with the same bits as [`exp`], for x within ±[`TAME`].
#[inline(always)]
pub fn finish_tame(n: i32x4, r: f32x4) -> f32x4 {
    near_one(r) * cast::<i32x4, f32x4>((n << 23) + cast::<_, i32x4>(f32x4::ONE))
}

#[inline(always)]
fn near_one(r: f32x4) -> f32x4 {
    let term = |power: usize| f32x4::splat(TAIL[power]);
    let tail = (((term(4) * r + term(3)) * r + term(2)) * r + term(1)) * r + term(0);
    r * r * tail + r + f32x4::ONE
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::test;

    fn exp_one(x: f32) -> f32 {
        exp(f32x4::splat(x)).to_array()[0]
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
            let (n, r) = reduce(f32x4::splat(x));
            assert_eq!(finish_tame(n, r).to_array()[0].to_bits(), exp_one(x).to_bits(), "exp({x})");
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
