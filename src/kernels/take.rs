//! Looks up slices of a table by index, or cells by offset, and adds a gradient back into them.

use super::convert;
use crate::error::Result;
use crate::tensor::{Float, Lanes, Signature, Tensor, Word, by_float, by_width, memory};

/// `table` is seen as `lanes`, and each of `rows` is a position along them.
pub fn take(table: &Tensor, lanes: Lanes, rows: &[u32], shape: &[usize]) -> Result<Tensor> {
    by_width!(table.dtype(), W => {
        let cells = table.words::<W>()?;
        let mut taken = memory::reserve(shape.iter().product())?;
        if !shape.contains(&0) {
            for block in cells.chunks_exact(lanes.len * lanes.inner) {
                for &row in rows {
                    taken.extend_from_slice(&block[row as usize * lanes.inner..][..lanes.inner]);
                }
            }
        }
        Ok(Tensor::from_words(table.dtype(), shape, taken))
    })
}

/// The adjoint of [`take`]. A row that is taken twice gets the sum, which is rounded once.
pub fn add_taken(taken: &Tensor, lanes: Lanes, rows: &[u32], table: &Signature) -> Result<Tensor> {
    let mut sums = memory::filled(table.size(), 0.0)?;
    by_float!(table.dtype, F => {
        if taken.size() > 0 {
            for (i, slice) in taken.floats::<F>()?.chunks_exact(lanes.inner).enumerate() {
                let row = i / rows.len() * lanes.len + rows[i % rows.len()] as usize;
                for (sum, cell) in sums[row * lanes.inner..].iter_mut().zip(slice) {
                    *sum += cell.widen();
                }
            }
        }
        Ok(Tensor::from_floats(&table.shape, memory::collected(sums.into_iter().map(F::narrow))?))
    })
}

/// In a table of offsets, a place that stands for no cell.
pub const NOWHERE: u32 = u32::MAX;

/// The cells at these flat offsets, with the bits `fill` for [`NOWHERE`].
pub fn pick(tensor: &Tensor, offsets: &[u32], shape: &[usize], fill: u64) -> Result<Tensor> {
    by_width!(tensor.dtype(), W => {
        let (cells, fill) = (tensor.words::<W>()?, W::from_low_bits(fill));
        let mut picked = memory::reserve(offsets.len())?;
        for &offset in offsets {
            picked.push(if offset == NOWHERE { fill } else { cells[offset as usize] });
        }
        Ok(Tensor::from_words(tensor.dtype(), shape, picked))
    })
}

/// The adjoint of [`pick`].
pub fn add_picked(picked: &Tensor, offsets: &[u32], whole: &Signature) -> Result<Tensor> {
    let (cells, mut sums) = (picked.cells()?, memory::filled(whole.size(), 0.0)?);
    for (i, &offset) in offsets.iter().enumerate() {
        if offset != NOWHERE {
            sums[offset as usize] += cells.number(i);
        }
    }
    convert(&Tensor::from_floats(&whole.shape, sums), whole.dtype)
}
