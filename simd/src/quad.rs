//! Four float32 cells in one register, and sixteen in a cache line.

use wide::{f32x4, f64x2};

pub type Quad = [f32; 4];

/// A loop takes a line a turn where it can, since a browser checks for interrupts at each turn.
pub type Line = [f32; LINE];
pub const LINE: usize = 16;

#[inline(always)]
pub const fn splat(cell: f32) -> f32x4 {
    f32x4::from_array([cell; 4])
}

#[inline(always)]
pub fn quads(line: Line) -> [f32x4; 4] {
    bytemuck::cast(line)
}

/// Of eight cells, those at even positions and those at odd ones.
#[inline(always)]
pub fn evens_and_odds(a: f32x4, b: f32x4) -> [f32x4; 2] {
    let (low, high) = (a.interleave_low(b), a.interleave_high(b));
    [low.interleave_low(high), low.interleave_high(high)]
}

#[inline(always)]
pub fn widened(quad: f32x4) -> [f64x2; 2] {
    let [a, b, c, d] = quad.to_array();
    [f64x2::from_array([a.into(), b.into()]), f64x2::from_array([c.into(), d.into()])]
}

/// Appends `cell` of each cell of `a` and the same cell of `b`, which may be longer.
#[inline(always)]
pub fn append_mapped(
    [a, b]: [&[f32]; 2],
    result: &mut Vec<f32>,
    cell: impl Fn(f32x4, f32x4) -> f32x4,
) {
    let ((a_lines, a_rest), (b_lines, b_rest)) = (a.as_chunks(), b[..a.len()].as_chunks());
    result.extend(a_lines.iter().zip(b_lines).flat_map(|(&a, &b)| {
        let (a, b) = (quads(a), quads(b));
        bytemuck::cast::<[f32x4; 4], Line>(std::array::from_fn(|i| cell(a[i], b[i])))
    }));
    result.extend(a_rest.iter().zip(b_rest).map(|(&a, &b)| cell(splat(a), splat(b)).to_array()[0]));
}
