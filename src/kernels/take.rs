//! Looks up slices of a table by index, and adds a gradient back into them.

use crate::error::Result;
use crate::tensor::{Float, Lanes, Signature, Tensor, by_float, by_width, memory};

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
