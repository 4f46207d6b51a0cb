//! Elementwise loops and maxima over float32, four cells at a time.

use wide::f32x4;

use super::exp::Exp;

/// Fills `result` from the same cell of each operand.
pub type Loop = fn(&[&[f32]], &mut [f32]);

#[inline(always)]
fn map<const N: usize>(
    operands: &[&[f32]],
    result: &mut [f32],
    cell: impl Fn([f32x4; N]) -> f32x4,
) {
    let (quads, rest) = result.as_chunks_mut::<4>();
    let mut loaded = [f32x4::ZERO; N];
    for (i, quad) in quads.iter_mut().enumerate() {
        for slot in 0..N {
            loaded[slot] = f32x4::from_array(operands[slot].as_chunks::<4>().0[i]);
        }
        *quad = cell(loaded).to_array();
    }
    for (i, last) in rest.iter_mut().enumerate() {
        for slot in 0..N {
            loaded[slot] = f32x4::splat(operands[slot][4 * quads.len() + i]);
        }
        *last = cell(loaded).to_array()[0];
    }
}

#[inline(always)]
fn greater_or_nan(a: f32x4, b: f32x4) -> f32x4 {
    (a.simd_gt(b) | a.is_nan()).select(a, b)
}

#[inline(always)]
fn where_positive(x: f32x4, then: f32x4) -> f32x4 {
    x.simd_le(f32x4::ZERO).select(f32x4::ZERO, then)
}

pub const ADD: Loop = |x, y| map(x, y, |[a, b]| a + b);
pub const SUB: Loop = |x, y| map(x, y, |[a, b]| a - b);
pub const MUL: Loop = |x, y| map(x, y, |[a, b]| a * b);
pub const DIV: Loop = |x, y| map(x, y, |[a, b]| a / b);
pub const MAXIMUM: Loop = |x, y| map(x, y, |[a, b]| greater_or_nan(a, b));
pub const MINIMUM: Loop = |x, y| map(x, y, |[a, b]| (a.simd_lt(b) | a.is_nan()).select(a, b));
pub const RELU: Loop = |x, y| map(x, y, |[a]| where_positive(a, a));
pub const SQRT: Loop = |x, y| map(x, y, |[a]| a.sqrt());
pub const EXP: Loop = |x, y| {
    let exp = Exp::new();
    map(x, y, |[a]| exp.of(a));
};
pub const SIGMOID: Loop = |x, y| {
    let exp = Exp::new();
    map(x, y, |[a]| f32x4::ONE / (f32x4::ONE + exp.of(-a)));
};

// Going back, the operands are dy, y and then the step's own.
pub const TIMES_A: Loop = |x, dx| map(x, dx, |[dy, _, a]| dy * a);
pub const TIMES_B: Loop = |x, dx| map(x, dx, |[dy, _, _, b]| dy * b);
pub const TIMES_Y: Loop = |x, dx| map(x, dx, |[dy, y]| dy * y);
pub const RELU_GRADIENT: Loop = |x, dx| map(x, dx, |[dy, _, a]| where_positive(a, dy));
pub const SIGMOID_GRADIENT: Loop = |x, dx| map(x, dx, |[dy, y]| dy * (y * (f32x4::ONE - y)));
pub const TANH_GRADIENT: Loop =
    |x, dx| map(x, dx, |[dy, y]| dy * ((f32x4::ONE - y) * (f32x4::ONE + y)));

/// The greatest of one or more cells, or NaN if any is.
pub fn greatest(cells: &[f32]) -> f32 {
    let (quads, rest) = cells.as_chunks::<4>();
    let mut best = f32x4::splat(cells[0]);
    for &quad in quads {
        best = greater_or_nan(best, f32x4::from_array(quad));
    }
    let candidates = best.to_array().into_iter().chain(rest.iter().copied());
    candidates.fold(cells[0], |best, cell| if best > cell || best.is_nan() { best } else { cell })
}
