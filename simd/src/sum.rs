//! Sums along rows and down columns. Totals are kept in float64, so a short sum is rounded only
//! once. In a long one, eight cells at a time are first added in pairs, in float32.

use bytemuck::cast;
use wide::{f32x4, f64x2};

use crate::quad::{splat, widened};

/// A sum of at least this many terms is long.
pub const LONG_SUM: usize = 256;

#[inline(always)]
fn in_pairs(quad: impl Fn(usize) -> f32x4) -> f32x4 {
    ((quad(0) + quad(1)) + (quad(2) + quad(3))) + ((quad(4) + quad(5)) + (quad(6) + quad(7)))
}

/// The sum of a term that is made from each cell.
#[inline(always)]
pub(crate) fn total_of(cells: &[f32], term: impl Fn(f32x4) -> f32x4) -> f64 {
    let (runs, rest) =
        if cells.len() < LONG_SUM { (&[][..], cells) } else { cells.as_chunks::<32>() };
    let mut sums = [f64x2::ZERO; 2];
    for run in runs {
        let [low, high] = widened(in_pairs(|i| term(f32x4::from_array(run.as_chunks().0[i]))));
        sums = [sums[0] + low, sums[1] + high];
    }
    let terms = rest.iter().map(|&cell| f64::from(term(splat(cell)).to_array()[0]));
    terms.fold((sums[0] + sums[1]).reduce_add(), |sum, term| sum + term)
}

#[inline(never)]
pub fn total(cells: &[f32]) -> f32 {
    total_of(cells, |quad| quad) as f32
}

#[inline(always)]
fn add_quad(sums: &mut [f64; 4], quad: f32x4) {
    let (old, [low, high]): ([f64x2; 2], _) = (cast(*sums), widened(quad));
    *sums = cast([old[0] + low, old[1] + high]);
}

/// Adds each row to `sums`, which is as wide as a row.
#[inline(never)]
pub fn add_rows(cells: &[f32], sums: &mut [f64]) {
    let (width, rows) = (sums.len(), cells.len() / sums.len());
    let banded = if rows >= LONG_SUM && width.is_multiple_of(4) { rows & !7 } else { 0 };
    let (bands, rest) = cells.split_at(banded * width);
    for band in bands.chunks_exact(8 * width) {
        let (quads, sums) = (band.as_chunks::<4>().0, sums.as_chunks_mut::<4>().0);
        let rows: [_; 8] = std::array::from_fn(|row| &quads[row * sums.len()..][..sums.len()]);
        for (i, sum) in sums.iter_mut().enumerate() {
            add_quad(sum, in_pairs(|row| f32x4::from_array(rows[row][i])));
        }
    }
    for row in rest.chunks_exact(width) {
        let ((sums, last_sums), (quads, last)) = (sums.as_chunks_mut(), row.as_chunks());
        sums.iter_mut().zip(quads).for_each(|(sum, &quad)| add_quad(sum, f32x4::from_array(quad)));
        last_sums.iter_mut().zip(last).for_each(|(sum, &cell)| *sum += f64::from(cell));
    }
}
