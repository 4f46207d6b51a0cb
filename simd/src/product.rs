//! The matrix product. Some columns of the second factor are first copied into panels, which are
//! then read in order for each four rows of the first.
//!
//! Each sum adds its terms in order, in blocks of [`TERMS`], whatever way its factors lie.

use bytemuck::cast;
use wide::f32x4;

use crate::quad::splat;
use crate::transpose::{turn, turned};

/// Four rows of this many terms stay in the first cache.
const TERMS: usize = 768;
/// The panels at hand hold this many cells, and stay in the second cache.
const PANEL_CELLS: usize = 1 << 16;
/// The columns of a panel.
const PANEL: usize = 8;
/// The rows of a transposed first factor that are turned over at a time.
const TURNED_ROWS: usize = 16;

/// One row of a panel.
type Eight = [f32x4; 2];

/// A factor. `stride` is the distance between its rows, or between its columns if it is transposed.
#[derive(Clone, Copy)]
pub struct Matrix<'a, T = f32> {
    pub cells: &'a [T],
    pub stride: usize,
    pub is_transposed: bool,
}

impl<'a, T> Matrix<'a, T> {
    pub fn by_rows(cells: &'a [T], stride: usize) -> Self {
        Self { cells, stride, is_transposed: false }
    }

    pub fn transposed(self) -> Self {
        Self { is_transposed: !self.is_transposed, ..self }
    }
}

/// The matrix that a product is added to, by rows.
pub struct Sums<'a> {
    pub cells: &'a mut [f32],
    pub stride: usize,
}

/// Scratch memory, which a batch of products shares.
#[derive(Default)]
pub struct Multiplier {
    panels: Vec<Eight>,
    turned: Vec<f32>,
}

/// The part of a product that one set of panels serves.
#[derive(Clone, Copy)]
struct Block {
    first_term: usize,
    terms: usize,
    first_column: usize,
    columns: usize,
}

fn blocks(all_terms: usize, all_columns: usize) -> impl Iterator<Item = Block> {
    (0..all_terms).step_by(TERMS).flat_map(move |first_term| {
        let terms = TERMS.min(all_terms - first_term);
        let most = (PANEL_CELLS / terms).next_multiple_of(2 * PANEL);
        (0..all_columns).step_by(most).map(move |first_column| Block {
            first_term,
            terms,
            first_column,
            columns: most.min(all_columns - first_column),
        })
    })
}

impl Multiplier {
    /// Adds `a @ b` to `sums`.
    #[inline(never)]
    pub fn multiply_add(&mut self, a: Matrix, b: Matrix, shape: [usize; 3], mut sums: Sums) {
        let [rows, terms, columns] = shape;
        if rows * columns == 1 {
            return sums.cells[0] += dot(a, b, terms);
        }
        if !b.is_transposed {
            return self.by_rows(a, |term| &b.cells[term * b.stride..], shape, sums);
        }
        for block in blocks(terms, columns) {
            self.pack_columns(b, block);
            self.add_block(a, rows, block, &mut sums);
        }
    }

    /// The same, where the rows of `b` begin at `starts`. They may overlap, as a convolution's do.
    #[inline(never)]
    pub fn multiply_add_shifted(
        &mut self,
        a: Matrix,
        (b, starts): (&[f32], &[usize]),
        [rows, columns]: [usize; 2],
        sums: Sums,
    ) {
        self.by_rows(a, |term| &b[starts[term]..], [rows, starts.len(), columns], sums);
    }

    #[inline(always)]
    fn by_rows<'b>(
        &mut self,
        a: Matrix,
        row_of_b: impl Fn(usize) -> &'b [f32],
        [rows, terms, columns]: [usize; 3],
        mut sums: Sums,
    ) {
        for block in blocks(terms, columns) {
            let row = |term| &row_of_b(block.first_term + term)[block.first_column..];
            // A single row would not repay the copying of panels.
            if rows == 1 && columns >= 2 * PANEL && !a.is_transposed {
                let sums = &mut sums.cells[block.first_column..][..block.columns];
                add_one_row(&a.cells[block.first_term..][..block.terms], row, sums);
            } else {
                self.pack_rows(row, block);
                self.add_block(a, rows, block, &mut sums);
            }
        }
    }

    fn room_for(&mut self, Block { terms, columns, .. }: Block) -> &mut [Eight] {
        let len = terms * columns.div_ceil(PANEL);
        if self.panels.len() < len {
            self.panels.resize(len, [f32x4::ZERO; 2]);
        }
        &mut self.panels[..len]
    }

    /// Four rows are copied at a time, so that each panel is written in whole cache lines.
    #[inline(always)]
    fn pack_rows<'b>(&mut self, row: impl Fn(usize) -> &'b [f32], block: Block) {
        let (Block { terms, columns, .. }, panels) = (block, self.room_for(block));
        let whole = columns / PANEL;
        for term in (0..terms & !3).step_by(4) {
            let [a, b, c, d] = [0, 1, 2, 3].map(|i| &row(term + i).as_chunks::<PANEL>().0[..whole]);
            for i in 0..whole {
                let four: [Eight; 4] = cast([a[i], b[i], c[i], d[i]]);
                panels[i * terms + term..][..4].copy_from_slice(&four);
            }
        }
        for term in terms & !3..terms {
            for (i, &eight) in row(term).as_chunks::<PANEL>().0[..whole].iter().enumerate() {
                panels[i * terms + term] = cast(eight);
            }
        }
        for (term, eight) in panels[whole * terms..].iter_mut().enumerate() {
            *eight = padded(&row(term)[whole * PANEL..columns]);
        }
    }

    fn pack_columns(&mut self, b: Matrix, block: Block) {
        let Block { first_term, terms, first_column, columns } = block;
        for (i, panel) in self.room_for(block).chunks_exact_mut(terms).enumerate() {
            let (fours, rest) = panel.as_chunks_mut::<4>();
            for half in 0..2 {
                // Past the last column it is read again, and those sums are not kept.
                let column = |j: usize| first_column + (i * PANEL + 4 * half + j).min(columns - 1);
                let read = [0, 1, 2, 3].map(|j| &b.cells[column(j) * b.stride + first_term..]);
                let [p, q, r, s] = read.map(|cells| &cells.as_chunks::<4>().0[..fours.len()]);
                for (k, four) in fours.iter_mut().enumerate() {
                    let quads = turned([p[k], q[k], r[k], s[k]]);
                    (0..4).for_each(|term| four[term][half] = quads[term]);
                }
                for (term, eight) in (4 * fours.len()..).zip(&mut *rest) {
                    eight[half] = read.map(|cells| cells[term]).into();
                }
            }
        }
    }

    #[inline(never)]
    fn add_block(&mut self, a: Matrix, rows: usize, block: Block, sums: &mut Sums) {
        let Block { first_term, terms, first_column, columns } = block;
        let panels = &self.panels[..terms * columns.div_ceil(PANEL)];
        for top in (0..rows).step_by(TURNED_ROWS) {
            let height = TURNED_ROWS.min(rows - top);
            let (cells, stride) = if a.is_transposed {
                self.turned.resize(TURNED_ROWS * terms, 0.0);
                let from = &a.cells[first_term * a.stride + top..];
                turn((from, a.stride), (&mut self.turned, terms), [terms, height]);
                (&self.turned[..], terms)
            } else {
                (&a.cells[top * a.stride + first_term..], a.stride)
            };
            for first in (0..height).step_by(4) {
                let count = (height - first).min(4);
                // Past the last row it is read again, and those sums are not kept.
                let four = [0, 1, 2, 3].map(|i| &cells[(first + i.min(count - 1)) * stride..]);
                let to = &mut sums.cells[(top + first) * sums.stride + first_column..];
                let whole = if count == 4 { columns / PANEL } else { 0 };
                if whole > 0 {
                    let mut rows = to.chunks_mut(sums.stride);
                    let to =
                        four.map(|_| rows.next().expect("there are four rows").as_chunks_mut().0);
                    add_tiles(four, &panels[..whole * terms], terms, to);
                }
                for i in whole..columns.div_ceil(PANEL) {
                    let (panel, width) =
                        (&panels[i * terms..][..terms], PANEL.min(columns - i * PANEL));
                    add_part_of_tile(
                        four,
                        panel,
                        (&mut to[i * PANEL..], sums.stride),
                        [count, width],
                    );
                }
            }
        }
    }
}

/// A product of one cell, which is worked out in float64.
fn dot(a: Matrix, b: Matrix, terms: usize) -> f32 {
    let (a_step, b_step) =
        (if a.is_transposed { a.stride } else { 1 }, if b.is_transposed { 1 } else { b.stride });
    let term = |i: usize| f64::from(a.cells[i * a_step]) * f64::from(b.cells[i * b_step]);
    (0..terms).fold(0.0, |sum, i| sum + term(i)) as f32
}

/// Eight sums fill half of the vector registers, which leaves room for their factors. With more
/// sums, or more terms a turn, Chromium spills some of them and the loop is slower.
#[inline(always)]
fn tile_of(rows: [&[f32]; 4], panel: &[Eight]) -> [Eight; 4] {
    let (rows, mut sums) = (rows.map(|row| &row[..panel.len()]), [[f32x4::ZERO; 2]; 4]);
    for (term, &[left, right]) in panel.iter().enumerate() {
        for (sums, row) in sums.iter_mut().zip(rows) {
            let factor = splat(row[term]);
            *sums = [sums[0] + factor * left, sums[1] + factor * right];
        }
    }
    sums
}

#[inline(never)]
fn add_tiles(rows: [&[f32]; 4], mut panels: &[Eight], terms: usize, to: [&mut [[f32; PANEL]]; 4]) {
    let (rows, [a, b, c, d]) = (rows.map(|row| &row[..terms]), to);
    for (((a, b), c), d) in a.iter_mut().zip(b).zip(c).zip(d) {
        let Some(panel) = panels.split_off(..terms) else { return };
        for (sums, [left, right]) in [a, b, c, d].into_iter().zip(tile_of(rows, panel)) {
            let old: Eight = cast(*sums);
            *sums = cast([old[0] + left, old[1] + right]);
        }
    }
}

/// At the bottom or the right edge.
#[inline(never)]
fn add_part_of_tile(
    rows: [&[f32]; 4],
    panel: &[Eight],
    (sums, stride): (&mut [f32], usize),
    [height, width]: [usize; 2],
) {
    for (row, &eight) in tile_of(rows, panel)[..height].iter().enumerate() {
        let sums = &mut sums[row * stride..][..width];
        sums.iter_mut().zip(cast::<_, [f32; PANEL]>(eight)).for_each(|(sum, new)| *sum += new);
    }
}

#[inline(always)]
fn padded(cells: &[f32]) -> Eight {
    cast::<[f32; PANEL], _>(std::array::from_fn(|i| cells.get(i).copied().unwrap_or(0.0)))
}

#[inline(always)]
fn add_one_row<'b>(a: &[f32], row_of_b: impl Fn(usize) -> &'b [f32], sums: &mut [f32]) {
    /// Does as many runs of `N` cells as there are, and returns where they end.
    #[inline(always)]
    fn in_runs<'b, const N: usize, const QUADS: usize>(
        a: &[f32],
        row_of_b: &impl Fn(usize) -> &'b [f32],
        sums: &mut [f32],
        mut start: usize,
    ) -> usize {
        for run in sums[start..].as_chunks_mut::<N>().0 {
            let mut totals = [f32x4::ZERO; QUADS];
            for (term, &factor) in a.iter().enumerate() {
                let cells = row_of_b(term)[start..][..N].as_chunks::<4>().0;
                (0..QUADS).for_each(|i| totals[i] += splat(factor) * f32x4::from(cells[i]));
            }
            for (quad, total) in run.as_chunks_mut::<4>().0.iter_mut().zip(totals) {
                *quad = (f32x4::from(*quad) + total).to_array();
            }
            start += N;
        }
        start
    }
    let done = in_runs::<32, 8>(a, &row_of_b, sums, 0);
    let done = in_runs::<16, 4>(a, &row_of_b, sums, done);
    let done = in_runs::<8, 2>(a, &row_of_b, sums, done);
    for (column, sum) in sums.iter_mut().enumerate().skip(done) {
        *sum += (0..a.len()).fold(0.0, |total, term| total + a[term] * row_of_b(term)[column]);
    }
}
