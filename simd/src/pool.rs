//! The commonest max pool.

use bytemuck::cast;
use wide::f32x4;

use crate::quad::evens_and_odds;

/// The maxima of 2×2 windows, of which a row has `stops`, a multiple of 4. False if it meets NaN.
#[inline(never)]
pub fn halve(cells: &[f32], stops: usize, maxima: &mut [f32]) -> bool {
    let (eights, len, mut sum) = (cells.as_chunks::<8>().0, stops / 4, f32x4::ZERO);
    for (rows, quads) in
        eights.chunks_exact(2 * len).zip(maxima.as_chunks_mut::<4>().0.chunks_exact_mut(len))
    {
        for ((&above, &below), quad) in rows.iter().zip(&rows[len..]).zip(quads) {
            let ([a, b], [c, d]): ([f32x4; 2], [f32x4; 2]) = (cast(above), cast(below));
            // Any NaN reaches this sum. So may two infinities, which only costs time.
            sum += (a + b) + (c + d);
            let [evens, odds] = evens_and_odds(a.fast_max(c), b.fast_max(d));
            *quad = evens.fast_max(odds).to_array();
        }
    }
    !sum.reduce_add().is_nan()
}
