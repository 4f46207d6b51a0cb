//! Four float32 cells in one register.

use wide::f32x4;

/// `f32x4::splat` is a loop, which a build for size neither unrolls nor inlines.
#[inline(always)]
pub const fn splat(cell: f32) -> f32x4 {
    f32x4::from_array([cell, cell, cell, cell])
}
