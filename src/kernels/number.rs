//! The types that sums and products are worked in.

use std::num::Wrapping;

use ndarray::{ArrayView2, ArrayViewMut2, LinalgScalar, ShapeBuilder, linalg::general_mat_mul};
use simd::product::{Matrix, Multiplier, Sums};
use wide::f64x4;

use crate::error::Result;
use crate::tensor::{DType, memory};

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

    /// Adds `a @ b` to `sums`, whose rows are `stride` apart. `shape` is its rows, terms and columns.
    fn multiply_add(
        _: &mut Multiplier,
        [a, b]: [Matrix<Self>; 2],
        [rows, terms, columns]: [usize; 3],
        (sums, stride): (&mut [Self], usize),
    ) {
        let shape = (rows, columns).strides((stride, 1));
        let mut sums = ArrayViewMut2::from_shape(shape, sums).expect("it has the cells");
        let (a, b) = (view(a, rows, terms), view(b, terms, columns));
        // Packing the factors for one row or one term would cost more than the product does.
        if rows > 1 && terms > 1 {
            general_mat_mul(Self::one(), &a, &b, Self::one(), &mut sums);
        } else if b.strides()[1] == 1 && columns > 1 {
            for ((row, term), &weight) in a.indexed_iter() {
                sums.row_mut(row).scaled_add(weight, &b.row(term));
            }
        } else {
            for ((row, column), sum) in sums.indexed_iter_mut() {
                *sum = *sum + a.row(row).dot(&b.column(column));
            }
        }
    }
}

fn view<T>(matrix: Matrix<'_, T>, rows: usize, columns: usize) -> ArrayView2<'_, T> {
    let strides = if matrix.is_transposed { (1, matrix.stride) } else { (matrix.stride, 1) };
    ArrayView2::from_shape((rows, columns).strides(strides), matrix.cells)
        .expect("it has the cells")
}

impl Number for f32 {
    const DTYPE: DType = DType::Float32;

    fn total(cells: &[Self]) -> Self {
        simd::sum::total(cells)
    }

    fn total_rows(cells: &[Self], width: usize, totals: &mut Vec<Self>) -> Result<()> {
        let mut sums = memory::zeroed(width)?;
        simd::sum::add_rows(cells, &mut sums);
        totals.extend(sums.into_iter().map(|sum| sum as f32));
        Ok(())
    }

    /// ndarray's float32 kernel holds more sums than a browser has registers for, and takes twice as long.
    fn multiply_add(
        multiplier: &mut Multiplier,
        [a, b]: [Matrix<Self>; 2],
        shape: [usize; 3],
        (cells, stride): (&mut [Self], usize),
    ) {
        multiplier.multiply_add(a, b, shape, Sums { cells, stride });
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
