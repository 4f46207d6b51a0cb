//! Gives a long row a mean of 0 and a variance of 1, in float32 but for its totals.

use crate::quad::{append_mapped, splat};
use crate::sum::{LONG_SUM, total_of};

/// Appends the result, unless the row is short or float32 would lose digits. Returns whether it did.
#[inline(never)]
pub fn append(row: &[f32], epsilon: f64, result: &mut Vec<f32>) -> bool {
    if row.len() < LONG_SUM {
        return false;
    }
    // The first mean is rough. The mean of what is left over corrects it.
    let count = row.len() as f64;
    let rough = splat((total_of(row, |x| x) / count) as f32);
    let correction = total_of(row, |x| x - rough) / count;
    let square = total_of(row, |x| (x - rough) * (x - rough)) / count;
    let is_in_range = (1e-30..1e30).contains(&square) && epsilon < 1e30;
    if !(is_in_range && 4.0 * correction * correction < square) {
        return false;
    }
    let scale = splat((square - correction * correction + epsilon).sqrt().recip() as f32);
    let correction = splat(correction as f32);
    append_mapped([row, row], result, |x, _| (x - rough - correction) * scale);
    true
}
