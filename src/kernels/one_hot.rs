//! One-hot encoding, and the two sums that are its gradient.

use crate::error::Result;
use crate::tensor::{Lanes, Signature, Tensor, Word, by_width, memory};

/// How an index finds its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup {
    /// Fractions are truncated.
    FromZero,
    /// Fractions are truncated, and then a negative index counts from the end.
    FromEitherEnd,
    /// A fraction matches no position.
    Exact,
}

/// The position that an index lights in a lane of `depth` cells.
#[inline]
pub fn hot_position(written: f64, depth: usize, lookup: Lookup) -> Option<usize> {
    let (index, depth) = (written.trunc(), depth as f64);
    if lookup == Lookup::Exact && index != written {
        return None;
    }
    let wraps = index < 0.0 && lookup == Lookup::FromEitherEnd;
    let position = if wraps { index + depth } else { index };
    (0.0..depth).contains(&position).then_some(position as usize)
}

/// Fills `output` with the bits of `off`, then lights one cell in each lane with those of `on`.
pub fn encode(
    indices: &Tensor,
    output: &Signature,
    lanes: Lanes,
    lookup: Lookup,
    [off, on]: [u64; 2],
) -> Result<Tensor> {
    /// Filling only this far ahead leaves a cell in cache until it is lit.
    const AHEAD: usize = 1 << 16;
    /// Past this many bytes no cache holds the result, and a single fill goes straight to memory.
    const CACHED: usize = 32 << 20;
    let (indices, size) = (indices.cells()?, lanes.size());
    by_width!(output.dtype, W => {
        let ([off, on], mut words) = ([off, on].map(W::from_low_bits), memory::reserve(size)?);
        if size > CACHED / size_of::<W>() {
            memory::fill_to(&mut words, size, off);
        }
        let (mut block, mut column) = (0, 0);
        indices.in_runs(0, 1, lanes.count(), &mut |run| {
            for &index in run {
                if let Some(position) = hot_position(index, lanes.len, lookup) {
                    let offset = block + position * lanes.inner + column;
                    if offset >= words.len() {
                        memory::fill_to(&mut words, size.min(offset + AHEAD), off);
                    }
                    words[offset] = on;
                }
                column += 1;
                if column == lanes.inner {
                    (block, column) = (block + lanes.len * lanes.inner, 0);
                }
            }
        });
        memory::fill_to(&mut words, size, off);
        Ok(Tensor::from_words(output.dtype, &output.shape, words))
    })
}

/// Folds `upstream` in index order into `[off, on]`, telling `add` whether each cell is hot.
pub fn fold(
    indices: &Tensor,
    upstream: &Tensor,
    lanes: Lanes,
    lookup: Lookup,
    add: impl Fn([f64; 2], f64, bool) -> [f64; 2],
) -> Result<[f64; 2]> {
    let (indices, upstream) = (indices.cells()?, upstream.cells()?);
    let mut sums = [0.0; 2];
    for lane in 0..lanes.count() {
        let (start, hot) =
            (lanes.offset(lane, 0), hot_position(indices.number(lane), lanes.len, lookup));
        let mut position = 0;
        upstream.in_runs(start, lanes.inner, lanes.len, &mut |run| {
            let cells = (position..).zip(run);
            sums = cells.fold(sums, |sums, (i, &cell)| add(sums, cell, hot == Some(i)));
            position += run.len();
        });
    }
    Ok(sums)
}
