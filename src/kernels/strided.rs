//! Copies between tensors whose axes carry labels, as in an einsum. A transpose, a broadcast and a
//! diagonal are each such a copy.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use simd::transpose::turn;

use crate::error::Result;
use crate::tensor::{Tensor, by_width, memory};

/// The label of each axis of a tensor. An axis of one cell may have none.
pub type Axes = Vec<Option<usize>>;

pub fn labelled(labels: &[usize]) -> Axes {
    labels.iter().copied().map(Some).collect()
}

fn shape_of(axes: &[Option<usize>], sizes: &[usize]) -> Vec<usize> {
    axes.iter().map(|label| label.map_or(1, |label| sizes[label])).collect()
}

/// How far one step of a label moves in a row-major tensor. A repeated label walks the diagonal.
pub fn stride_of(label: usize, axes: &[Option<usize>], sizes: &[usize]) -> usize {
    axes.iter().flatten().fold(0, |stride, &own| stride * sizes[own] + usize::from(own == label))
}

/// The cells of `from` laid out as `to`, which has every label that `from` has. Cells are repeated
/// along a new label, and are zero off the diagonal of a repeated one.
pub fn relabel<T: Pod>(
    cells: &[T],
    from: &[Option<usize>],
    to: &[Option<usize>],
    sizes: &[usize],
) -> Result<Vec<T>> {
    let mut result = memory::zeroed(shape_of(to, sizes).iter().product())?;
    let mut loops: Vec<Loop> = vec![];
    for (axis, label) in to.iter().enumerate() {
        if let Some(label) = label.filter(|&own| sizes[own] > 1 && !to[..axis].contains(label)) {
            let [read, write] = [from, to].map(|axes| stride_of(label, axes, sizes));
            let len = sizes[label];
            // Axes that are neighbours on both sides make one longer loop.
            match loops.last_mut() {
                Some(outer) if (outer.read, outer.write) == (len * read, len * write) => {
                    *outer = Loop { len: outer.len * len, read, write }
                }
                _ => loops.push(Loop { len, read, write }),
            }
        }
    }
    // The loop that reads cells in a row goes next to the one that writes them so.
    if let Some(at) = loops.iter().position(|one| one.read == 1).filter(|at| at + 2 < loops.len()) {
        let end = loops.len() - 1;
        loops[at..end].rotate_left(1);
    }
    if !result.is_empty() {
        copy(cells, &mut result, &loops);
    }
    Ok(result)
}

/// A transposed matrix is copied in bands of this many rows, which stay in the cache.
const BAND: usize = 32;

struct Loop {
    len: usize,
    read: usize,
    write: usize,
}

fn copy<T: Pod>(from: &[T], to: &mut [T], loops: &[Loop]) {
    match *loops {
        [] => to[0] = from[0],
        [Loop { len, read: 1, write: 1 }] => to[..len].copy_from_slice(&from[..len]),
        [Loop { len, read: 0, write: 1 }] => to[..len].fill(from[0]),
        [Loop { len, read, write }] => {
            for i in 0..len {
                to[i * write] = from[i * read];
            }
        }
        [Loop { len: columns, read: 1, write }, Loop { len: rows, read, write: 1 }]
            if size_of::<T>() == 4 =>
        {
            turn((cast_slice(from), read), (cast_slice_mut(to), write), [rows, columns]);
        }
        [Loop { len: columns, read: 1, write }, Loop { len: rows, read, write: 1 }] => {
            for top in (0..rows).step_by(BAND) {
                for column in 0..columns {
                    for row in top..rows.min(top + BAND) {
                        to[column * write + row] = from[row * read + column];
                    }
                }
            }
        }
        [Loop { len, read, write }, ref inner @ ..] => {
            for i in 0..len {
                copy(&from[i * read..], &mut to[i * write..], inner);
            }
        }
    }
}

/// [`relabel`] for a tensor of any type.
pub fn rearrange(
    tensor: &Tensor,
    from: &[Option<usize>],
    to: &[Option<usize>],
    sizes: &[usize],
) -> Result<Tensor> {
    let shape = shape_of(to, sizes);
    let long = |axes: &[Option<usize>]| -> Vec<usize> {
        axes.iter().flatten().copied().filter(|&label| sizes[label] != 1).collect()
    };
    if long(from) == long(to) {
        return tensor.with_shape(&shape);
    }
    by_width!(tensor.dtype(), W => {
        let words = relabel::<W>(&tensor.words()?, from, to, sizes)?;
        Ok(Tensor::from_words(tensor.dtype(), &shape, words))
    })
}

/// NumPy's `transpose`.
pub fn permute(tensor: &Tensor, axes: &[usize]) -> Result<Tensor> {
    let in_order: Axes = (0..axes.len()).map(Some).collect();
    rearrange(tensor, &in_order, &labelled(axes), tensor.shape())
}

/// NumPy's `broadcast_to`.
pub fn stretch(tensor: &Tensor, shape: &[usize]) -> Result<Tensor> {
    let to: Axes = (0..shape.len()).map(Some).collect();
    rearrange(tensor, &aligned(tensor.shape(), shape), &to, shape)
}

/// For each axis of `shape`, the axis of `full` that it meets from the right, unless it is stretched.
pub fn aligned(shape: &[usize], full: &[usize]) -> Axes {
    let added = full.len() - shape.len();
    let label = |(axis, &len)| (full[added + axis] == len).then_some(added + axis);
    shape.iter().enumerate().map(label).collect()
}
