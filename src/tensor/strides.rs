//! How the cells of a view lie in the storage of another tensor.

use super::{Word, memory};
use crate::error::Result;

/// The positions `first`, `first + step` and so on, along one axis.
#[derive(Clone, Copy)]
pub struct Window {
    pub first: usize,
    pub step: isize,
    pub count: usize,
}

/// For each axis, how far it is from one cell to the next.
#[derive(Clone)]
pub struct Strides(Vec<isize>);

impl Strides {
    pub fn packed(shape: &[usize]) -> Self {
        let stride = |axis: usize| shape[axis + 1..].iter().product::<usize>() as isize;
        Self((0..shape.len()).map(stride).collect())
    }

    /// The first cell and the strides of what the windows leave. It has none if it lies in row-major order.
    pub fn through(&self, first: usize, windows: &[Window]) -> (usize, Option<Self>) {
        let (starts, shape): (Vec<_>, Vec<_>) =
            windows.iter().map(|own| (own.first, own.count)).unzip();
        if shape.contains(&0) {
            return (0, None);
        }
        let packed = Self::packed(&shape).0;
        // No step is taken along an axis of one cell, however long that step is.
        let stride = |(axis, window): (usize, &Window)| match window.count {
            1 => packed[axis],
            _ => self.0[axis] * window.step,
        };
        let strides: Vec<_> = windows.iter().enumerate().map(stride).collect();
        (self.offset_of(first, &starts), (strides != packed).then_some(Self(strides)))
    }

    pub fn offset_of(&self, first: usize, index: &[usize]) -> usize {
        first.wrapping_add_signed(
            index.iter().zip(&self.0).map(|(&i, stride)| i as isize * stride).sum(),
        )
    }

    /// A view's cells in row-major order.
    pub fn collect<W: Word>(&self, storage: &[W], first: usize, shape: &[usize]) -> Result<Vec<W>> {
        let mut words = memory::reserve(shape.iter().product())?;
        append(&mut words, storage, first, shape, &self.0);
        Ok(words)
    }
}

fn append<W: Word>(
    words: &mut Vec<W>,
    storage: &[W],
    first: usize,
    shape: &[usize],
    strides: &[isize],
) {
    let offsets = (0..shape[0] as isize).map(|i| first.wrapping_add_signed(i * strides[0]));
    match strides {
        [1] => words.extend_from_slice(&storage[first..][..shape[0]]),
        [_] => words.extend(offsets.map(|offset| storage[offset])),
        _ => offsets.for_each(|first| append(words, storage, first, &shape[1..], &strides[1..])),
    }
}
