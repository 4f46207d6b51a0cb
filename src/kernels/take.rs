//! Looks up slices of a table by index, or cells by offset, and adds a gradient back into them.

use simd::index::Indices;

use super::convert;
use crate::error::Result;
use crate::tensor::{
    DType, Float, Lanes, Signature, Tensor, Word, append_if_32_bit, by_float, by_width, memory,
};

/// `table` is seen as `lanes`, and each of `rows` is a position along them.
pub fn take(table: &Tensor, lanes: Lanes, rows: &[u32], shape: &[usize]) -> Result<Tensor> {
    by_width!(table.dtype(), W => {
        let cells = table.words::<W>()?;
        let mut taken = memory::reserve(shape.iter().product())?;
        if !shape.contains(&0) {
            for block in cells.chunks_exact(lanes.len * lanes.inner) {
                if lanes.inner == 1 {
                    append_picked(block, rows, W::default(), &mut taken);
                    continue;
                }
                for &row in rows {
                    taken.extend_from_slice(&block[row as usize * lanes.inner..][..lanes.inner]);
                }
            }
        }
        Ok(Tensor::from_words(table.dtype(), shape, taken))
    })
}

/// Each row of `table` is read at the positions in the same row of `shape`.
pub fn take_in_rows(table: &Tensor, positions: &[u32], shape: &[usize]) -> Result<Tensor> {
    let [len, width] = [table.shape(), shape].map(|shape| shape[shape.len() - 1].max(1));
    by_width!(table.dtype(), W => {
        let mut taken = memory::reserve(positions.len())?;
        for (row, positions) in table.words::<W>()?.chunks(len).zip(positions.chunks(width)) {
            append_picked(row, positions, W::default(), &mut taken);
        }
        Ok(Tensor::from_words(table.dtype(), shape, taken))
    })
}

/// The adjoint of [`take`]. A row that is taken twice gets the sum, which is rounded once.
pub fn add_taken(taken: &Tensor, lanes: Lanes, rows: &[u32], table: &Signature) -> Result<Tensor> {
    let mut sums = memory::zeroed::<f64>(table.size())?;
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
        append_picked(&cells, offsets, fill, &mut picked);
        Ok(Tensor::from_words(tensor.dtype(), shape, picked))
    })
}

fn append_picked<W: Word>(cells: &[W], offsets: &[u32], fill: W, picked: &mut Vec<W>) {
    let quickly = |picked: &mut _| {
        simd::index::append_picked(
            bytemuck::cast_slice(cells),
            offsets,
            fill.into() as u32,
            picked,
        );
    };
    if !append_if_32_bit(picked, quickly) {
        picked.extend(
            offsets.iter().map(|&at| if at == NOWHERE { fill } else { cells[at as usize] }),
        );
    }
}

/// A contiguous tensor's cells as the quick loops take them, if it has one of their types.
pub fn indices_of(tensor: &Tensor) -> Option<Indices<'_>> {
    match tensor.dtype() {
        DType::Int32 => Some(Indices::Int32(tensor.contiguous_as())),
        DType::Int64 => Some(Indices::Int64(tensor.contiguous_as())),
        _ => None,
    }
}

/// The adjoint of [`pick`].
pub fn add_picked(picked: &Tensor, offsets: &[u32], whole: &Signature) -> Result<Tensor> {
    let (cells, mut sums) = (picked.cells()?, memory::zeroed::<f64>(whole.size())?);
    for (i, &offset) in offsets.iter().enumerate() {
        if offset != NOWHERE {
            sums[offset as usize] += cells.number(i);
        }
    }
    convert(&Tensor::from_floats(&whole.shape, sums), whole.dtype)
}
