//! Sums along rows and down columns. Float32 totals are kept in float64, so a short sum is rounded
//! only once. In a long one, eight cells at a time are first added in pairs, in float32.

use std::num::Wrapping;

use ndarray::{ArrayView2, ArrayViewMut2, LinalgScalar, linalg::general_mat_mul};
use wide::{f32x4, f64x2, f64x4};

use super::product;
use crate::error::Result;
use crate::tensor::{DType, memory};

pub(super) const LONG_SUM: usize = 256;

/// A type that sums and products are worked in.
pub(super) trait Number: LinalgScalar + bytemuck::Pod {
    const DTYPE: DType;

    fn total(cells: &[Self]) -> Self;

    /// Appends the sum of the rows, each of which has `width` cells.
    fn total_rows(cells: &[Self], width: usize, totals: &mut Vec<Self>) -> Result<()> {
        let start = totals.len();
        totals.resize(start + width, Self::zero());
        for row in cells.chunks_exact(width) {
            totals[start..].iter_mut().zip(row).for_each(|(total, &cell)| *total = *total + cell);
        }
        Ok(())
    }

    /// Adds `a @ b` to `sums`.
    fn multiply_add(a: ArrayView2<Self>, b: ArrayView2<Self>, mut sums: ArrayViewMut2<Self>) {
        general_mat_mul(Self::one(), &a, &b, Self::one(), &mut sums);
    }
}

#[inline(always)]
fn widened(quad: f32x4) -> [f64x2; 2] {
    let [a, b, c, d] = quad.to_array();
    [f64x2::from_array([a.into(), b.into()]), f64x2::from_array([c.into(), d.into()])]
}

#[inline(always)]
fn in_pairs(quad: impl Fn(usize) -> f32x4) -> f32x4 {
    ((quad(0) + quad(1)) + (quad(2) + quad(3))) + ((quad(4) + quad(5)) + (quad(6) + quad(7)))
}

impl Number for f32 {
    const DTYPE: DType = DType::Float32;

    fn total(cells: &[Self]) -> Self {
        let (runs, rest) =
            if cells.len() < LONG_SUM { (&[][..], cells) } else { cells.as_chunks::<32>() };
        let mut sums = [f64x2::ZERO; 2];
        for run in runs {
            let [low, high] = widened(in_pairs(|i| f32x4::from_array(run.as_chunks().0[i])));
            sums = [sums[0] + low, sums[1] + high];
        }
        rest.iter().fold((sums[0] + sums[1]).reduce_add(), |sum, &cell| sum + f64::from(cell))
            as f32
    }

    fn total_rows(cells: &[Self], width: usize, totals: &mut Vec<Self>) -> Result<()> {
        let (mut sums, rows) = (memory::filled(width, 0.0_f64)?, cells.len() / width);
        let banded = if rows >= LONG_SUM && width.is_multiple_of(4) { rows & !7 } else { 0 };
        let (bands, rest) = cells.split_at(banded * width);
        for band in bands.chunks_exact(8 * width) {
            let (quads, sums) = (band.as_chunks::<4>().0, sums.as_chunks_mut::<4>().0);
            let rows: [_; 8] = std::array::from_fn(|row| &quads[row * sums.len()..][..sums.len()]);
            for (i, sum) in sums.iter_mut().enumerate() {
                let [low, high] = widened(in_pairs(|row| f32x4::from_array(rows[row][i])));
                let old: [f64x2; 2] = bytemuck::cast(*sum);
                *sum = bytemuck::cast([old[0] + low, old[1] + high]);
            }
        }
        for row in rest.chunks_exact(width) {
            sums.iter_mut().zip(row).for_each(|(sum, &cell)| *sum += f64::from(cell));
        }
        totals.extend(sums.into_iter().map(|sum| sum as f32));
        Ok(())
    }

    fn multiply_add(a: ArrayView2<Self>, b: ArrayView2<Self>, sums: ArrayViewMut2<Self>) {
        product::multiply_add(a, b, sums);
    }
}

impl Number for f64 {
    const DTYPE: DType = DType::Float64;

    fn total(cells: &[Self]) -> Self {
        let (quads, rest) = cells.as_chunks::<4>();
        let sums = quads.iter().fold(f64x4::ZERO, |sums, &quad| sums + f64x4::from_array(quad));
        rest.iter().fold(sums.reduce_add(), |sum, cell| sum + cell)
    }
}

impl Number for Wrapping<i64> {
    const DTYPE: DType = DType::Int64;

    fn total(cells: &[Self]) -> Self {
        cells.iter().sum()
    }
}
