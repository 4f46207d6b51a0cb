//! The float32 matrix product. Other types go to ndarray, whose float32 kernel holds more sums than
//! a browser has registers for, and so takes twice as long.
//!
//! A matrix here is a list of rows. They may overlap, as a convolution's windows do.

use itertools::Itertools;
use ndarray::{ArrayView2, ArrayViewMut2, Axis, Slice};
use wide::f32x4;

use super::quad::splat;
use super::transpose::{transpose, turn};

/// A block of this many rows and terms stays in the second cache, and a panel in the first.
const ROWS: usize = 128;
pub const TERMS: usize = 512;
const COLUMNS: usize = 512;
/// The columns that are worked out together.
const PANEL: usize = 8;

/// Adds `a @ b` to `sums`. Each factor may be transposed.
pub fn multiply_add(a: ArrayView2<f32>, b: ArrayView2<f32>, mut sums: ArrayViewMut2<f32>) {
    let (mut a_copy, mut b_copy) = (vec![], vec![]);
    let blocks = a.axis_chunks_iter(Axis(1), TERMS).zip(b.axis_chunks_iter(Axis(0), TERMS));
    for (a, b) in blocks {
        for (i, b) in b.axis_chunks_iter(Axis(1), COLUMNS).enumerate() {
            let mut sums =
                sums.slice_axis_mut(Axis(1), Slice::from(i * COLUMNS..i * COLUMNS + b.ncols()));
            let b = rows_of(b, &mut b_copy);
            for (a, mut sums) in
                a.axis_chunks_iter(Axis(0), ROWS).zip(sums.axis_chunks_iter_mut(Axis(0), ROWS))
            {
                let rows =
                    sums.outer_iter_mut().map(|row| row.into_slice().expect("sums lie in rows"));
                multiply_rows(&rows_of(a, &mut a_copy), &b, &mut rows.collect_vec());
            }
        }
    }
}

/// Matrices of one shape, one after another.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub cells: &'a [f32],
    pub is_transposed: bool,
}

impl Batch<'_> {
    /// One of them by rows. If it is stored by columns, it is turned over into `copy`.
    fn matrix<'a>(
        &'a self,
        i: usize,
        [rows, columns]: [usize; 2],
        copy: &'a mut Vec<f32>,
    ) -> &'a [f32] {
        let cells = &self.cells[i * rows * columns..][..rows * columns];
        if !self.is_transposed {
            return cells;
        }
        copy.resize(cells.len(), 0.0);
        turn((cells, rows), (copy, columns), [columns, rows]);
        copy
    }
}

/// Whether [`multiply_each`] suits matrices of so many rows, terms and columns.
pub fn is_one_block([rows, terms, columns]: [usize; 3]) -> bool {
    rows > 1 && terms <= TERMS && rows.max(columns).saturating_mul(terms) <= ROWS * TERMS
}

/// Writes each product into `products`, with the same bits that [`multiply_add`] gives.
pub fn multiply_each(a: Batch, b: Batch, [m, k, n]: [usize; 3], products: &mut [f32]) {
    let (mut a_copy, mut b_copy, mut panel) = (vec![], vec![], vec![[f32x4::ZERO; 2]; k]);
    for (i, product) in products.chunks_exact_mut(m * n).enumerate() {
        let (a, b) = (a.matrix(i, [m, k], &mut a_copy), b.matrix(i, [k, n], &mut b_copy));
        for column in (0..n).step_by(PANEL) {
            // A last panel that is short runs on into the next row, and those sums are not kept.
            for term in 0..k {
                panel[term] = load(&b[term * n + column..]);
            }
            let mut top = 0;
            while top < m {
                let row = |i: usize| &a[if top + i < m { top + i } else { top } * k..];
                let tile = four_rows([row(0), row(1), row(2), row(3)], &panel);
                for i in 0..if top + 4 < m { 4 } else { m - top } {
                    store(&mut product[(top + i) * n..][column..n], tile[i]);
                }
                top += 4;
            }
        }
    }
}

/// A matrix that is stored by columns is first turned over into `copy`.
fn rows_of<'a>(matrix: ArrayView2<'a, f32>, copy: &'a mut Vec<f32>) -> Vec<&'a [f32]> {
    let along = |axis| -> Option<Vec<_>> {
        (0..matrix.len_of(axis)).map(|i| matrix.index_axis_move(axis, i).to_slice()).collect()
    };
    along(Axis(0)).unwrap_or_else(|| {
        copy.resize(matrix.len(), 0.0);
        let columns = along(Axis(1)).expect("a matrix lies in rows or in columns");
        transpose(&columns, &mut copy.chunks_exact_mut(columns.len()).collect_vec());
        copy.chunks_exact(columns.len()).collect()
    })
}

/// Adds `a @ b` to `sums`. The rows of `b` may be longer than those of `sums`.
pub fn multiply_rows(a: &[&[f32]], b: &[&[f32]], sums: &mut [&mut [f32]]) {
    let width = sums[0].len();
    // A single row would not repay the copying of panels.
    let done = if let ([a], [sums]) = (a, &mut *sums) { one_row(a, b, sums) } else { 0 };
    let mut panel = vec![];
    for column in (done..width).step_by(PANEL) {
        panel.clear();
        panel.extend(b.iter().map(|row| load(&row[column..])));
        for (a, sums) in a.chunks(4).zip(sums.chunks_mut(4)) {
            let row = |i: usize| a[i.min(a.len() - 1)];
            for (sums, tile) in
                sums.iter_mut().zip(four_rows([row(0), row(1), row(2), row(3)], &panel))
            {
                add_to(&mut sums[column..], tile);
            }
        }
    }
}

/// Eight sums fill half of the vector registers, which leaves room for their factors.
#[inline(never)]
fn four_rows([a, b, c, d]: [&[f32]; 4], panel: &[[f32x4; 2]]) -> [[f32x4; 2]; 4] {
    #[inline(always)]
    fn add_term(sums: &mut [f32x4; 2], factor: f32, [left, right]: [f32x4; 2]) {
        let factor = splat(factor);
        *sums = [sums[0] + factor * left, sums[1] + factor * right];
    }
    let (terms, mut sums) = (panel.len(), [[f32x4::ZERO; 2]; 4]);
    let (a, b, c, d) = (&a[..terms], &b[..terms], &c[..terms], &d[..terms]);
    for k in 0..terms {
        add_term(&mut sums[0], a[k], panel[k]);
        add_term(&mut sums[1], b[k], panel[k]);
        add_term(&mut sums[2], c[k], panel[k]);
        add_term(&mut sums[3], d[k], panel[k]);
    }
    sums
}

/// Returns how many columns it has done, which is a multiple of 16.
fn one_row(a: &[f32], b: &[&[f32]], sums: &mut [f32]) -> usize {
    let (runs, _) = sums.as_chunks_mut::<16>();
    for (i, run) in runs.iter_mut().enumerate() {
        let [mut p, mut q, mut r, mut s] = [f32x4::ZERO; 4];
        for k in 0..b.len().min(a.len()) {
            let cells: [f32x4; 4] = bytemuck::cast(b[k].as_chunks::<16>().0[i]);
            let factor = splat(a[k]);
            (p, q) = (p + factor * cells[0], q + factor * cells[1]);
            (r, s) = (r + factor * cells[2], s + factor * cells[3]);
        }
        let old: [f32x4; 4] = bytemuck::cast(*run);
        *run = bytemuck::cast([old[0] + p, old[1] + q, old[2] + r, old[3] + s]);
    }
    16 * runs.len()
}

/// The first eight cells, with zeros for any that are missing.
#[inline(always)]
fn load(cells: &[f32]) -> [f32x4; 2] {
    if let Some(&whole) = cells.first_chunk::<PANEL>() {
        return bytemuck::cast(whole);
    }
    let mut padded = [0.0; PANEL];
    padded[..cells.len()].copy_from_slice(cells);
    bytemuck::cast(padded)
}

#[inline(always)]
fn add_to(sums: &mut [f32], [left, right]: [f32x4; 2]) {
    let old = load(sums);
    store(sums, [old[0] + left, old[1] + right]);
}

/// Into the first eight cells, or as many as there are.
#[inline(always)]
fn store(cells: &mut [f32], new: [f32x4; 2]) {
    let new: [f32; PANEL] = bytemuck::cast(new);
    if let Some(whole) = cells.first_chunk_mut() {
        *whole = new;
        return;
    }
    // A copy of a slice would be a call out of the wasm module.
    for i in 0..PANEL - 1 {
        if i < cells.len() {
            cells[i] = new[i];
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, ShapeBuilder};

    use super::*;
    use crate::testing::test;

    #[test]
    fn it_agrees_with_ndarray_across_the_edges_of_every_block() {
        let sizes = [[1, 9, 37], [5, 1, 3], [130, 7, 1], [3, 515, 9], [6, 2, 521], [9, 13, 17]];
        for ([m, k, n], by_columns) in sizes.into_iter().cartesian_product(0..4) {
            let whole = |(i, j)| ((i * 7 + j * 3) % 11) as f32 - 5.0;
            let a = Array2::from_shape_fn((m, k).set_f(by_columns & 1 == 1), whole);
            let b = Array2::from_shape_fn((k, n).set_f(by_columns & 2 == 2), whole);
            let mut sums = Array2::ones((m, n));
            multiply_add(a.view(), b.view(), sums.view_mut());
            assert_eq!(sums, a.dot(&b) + 1.0, "{m}×{k}×{n}");
        }
    }
}
