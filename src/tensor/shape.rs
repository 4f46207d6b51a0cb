//! Shapes: their limits, their axes and their row-major order.

use std::cell::Cell;
use std::fmt::{self, Display};

use itertools::Itertools;

use super::{DType, Whole};
use crate::error::{Result, refuse};
use crate::limits::{
    MAX_CELLS, MAX_MULTIPLICATIONS, MAX_RANK, MAX_UNVALUED_CELLS, MAX_UNVALUED_LENGTH,
};

/// A tensor's type and shape, which are known before any of its cells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub dtype: DType,
    pub shape: Vec<usize>,
}

impl Signature {
    pub fn new(dtype: DType, shape: impl Into<Vec<usize>>) -> Self {
        Self { dtype, shape: shape.into() }
    }

    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    pub fn size(&self) -> usize {
        size_of(&self.shape)
    }

    pub fn bytes(&self) -> u64 {
        cell_count(&self.shape) * self.dtype.width() as u64
    }
}

impl Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", describe(&self.shape), self.dtype)
    }
}

/// `2×3`, or `scalar` for rank 0.
pub fn describe(shape: &[impl Display]) -> String {
    if shape.is_empty() { "scalar".into() } else { shape.iter().join("×") }
}

pub fn cell_count(shape: &[usize]) -> u64 {
    shape.iter().map(|&size| size as u64).product()
}

/// Only a tensor without cells can have more than a usize counts, and for that it is the greatest.
pub fn size_of(shape: &[usize]) -> usize {
    cell_count(shape).try_into().unwrap_or(usize::MAX)
}

thread_local!(static HAS_VALUES: Cell<bool> = const { Cell::new(true) });

/// Refuses an operator that would take too long. `what` is a noun for it.
pub fn check_work(what: &str, multiplications: f64) -> Result<()> {
    if multiplications > MAX_MULTIPLICATIONS && HAS_VALUES.get() {
        refuse!(as Size, "this {what} takes {multiplications:.1e} multiplications, past the limit of {MAX_MULTIPLICATIONS:e}");
    }
    Ok(())
}

/// Does work on tensors that have cells, or else on shapes alone, which may be far larger.
pub fn with_values<T>(has_values: bool, work: impl FnOnce() -> T) -> T {
    let before = HAS_VALUES.replace(has_values);
    let result = work();
    HAS_VALUES.set(before);
    result
}

/// Turns sizes that may be negative or vast into a shape within the limits.
pub fn checked(sizes: impl IntoIterator<Item = i128>) -> Result<Vec<usize>> {
    let sizes: Vec<i128> = sizes.into_iter().collect();
    if sizes.len() > MAX_RANK {
        refuse!(as Limit, "rank {} is past the limit of {MAX_RANK} axes", sizes.len());
    }
    if let Some((axis, size)) = sizes.iter().find_position(|&&size| size < 0) {
        refuse!(at "[{axis}]", "axis {axis} has size {size}, but a size cannot be negative");
    }
    let cells = sizes.iter().fold(1_i128, |cells, &size| cells.saturating_mul(size.max(1)));
    let is_vast = cells > MAX_UNVALUED_CELLS.into()
        || sizes.iter().any(|&size| size > MAX_UNVALUED_LENGTH.into());
    if HAS_VALUES.get() && cells > MAX_CELLS.into() {
        let shape = describe(&sizes);
        refuse!(as Size, "shape {shape} spans {cells} cells, past the limit of {MAX_CELLS} (2^26)");
    }
    if is_vast {
        refuse!(as Limit, "shape {} is past the limit of 2^53 cells, and of 2^31 on an axis", describe(&sizes));
    }
    Ok(sizes.into_iter().map(|size| size as usize).collect())
}

pub fn from_options(sizes: &[Whole]) -> Result<Vec<usize>> {
    checked(sizes.iter().map(|size| size.0.into()))
}

/// Reads an axis that may count from the end.
pub fn axis(Whole(axis): Whole, rank: usize) -> Result<usize> {
    let rank = rank as i64;
    match rank {
        0 => refuse!("there is no axis {axis}: a scalar has no axes"),
        _ if (-rank..rank).contains(&axis) => Ok(axis.rem_euclid(rank) as usize),
        _ => refuse!("there is no axis {axis}: rank {rank} has axes {} to {}", -rank, rank - 1),
    }
}

/// Reads the axis that lanes lie along. A scalar is one lane of one cell, and gives no axis.
pub fn lane_axis(written: Whole, rank: usize) -> Result<std::ops::Range<usize>> {
    let axis = axis(written, rank.max(1))?;
    Ok(axis..rank.min(axis + 1))
}

/// `axis 0 and axis 2`. No list at all stands for every axis.
pub fn listed_axes(axes: Option<&[Whole]>) -> String {
    match axes {
        None => "all axes".into(),
        Some([]) => "no axis".into(),
        Some(axes) => format!("axis {}", axes.iter().join(" and axis ")),
    }
}

/// Reads a list of axes, none of which may repeat.
pub fn distinct_axes(axes: &[Whole], rank: usize) -> Result<Vec<usize>> {
    let mut read = Vec::new();
    for (i, &written) in axes.iter().enumerate() {
        let axis = axis(written, rank).map_err(|error| error.at(format_args!("[{i}]")))?;
        if read.contains(&axis) {
            refuse!(at "[{i}]", "axis {axis} is listed twice");
        }
        read.push(axis);
    }
    Ok(read)
}

pub fn offset_of(index: &[usize], shape: &[usize]) -> usize {
    index.iter().zip(shape).fold(0, |offset, (i, size)| offset * size + i)
}

pub fn index_of(mut offset: usize, shape: &[usize]) -> Vec<usize> {
    let mut index = vec![0; shape.len()];
    for (i, size) in index.iter_mut().zip(shape).rev() {
        (*i, offset) = (offset % size, offset / size);
    }
    index
}

/// A shape seen from some adjacent axes: `outer × len × inner`, with lanes of `len` cells.
#[derive(Clone, Copy, Debug)]
pub struct Lanes {
    pub outer: usize,
    pub len: usize,
    pub inner: usize,
}

impl Lanes {
    pub fn along(axes: std::ops::Range<usize>, shape: &[usize]) -> Self {
        Self {
            outer: shape[..axes.start].iter().product(),
            inner: shape[axes.end..].iter().product(),
            len: shape[axes].iter().product(),
        }
    }

    pub fn count(self) -> usize {
        self.outer * self.inner
    }

    pub fn size(self) -> usize {
        self.count() * self.len
    }

    /// The offset of the cell at `position` in lane number `lane`.
    pub fn offset(self, lane: usize, position: usize) -> usize {
        (lane / self.inner * self.len + position) * self.inner + lane % self.inner
    }

    /// The lane and the position of the cell at `offset`.
    pub fn locate(self, offset: usize) -> (usize, usize) {
        let row = offset / self.inner;
        (row / self.len * self.inner + offset % self.inner, row % self.len)
    }
}

/// Reads the index of one cell.
pub fn checked_index(index: &[Whole], shape: &[usize]) -> Result<Vec<usize>> {
    if index.len() != shape.len() {
        refuse!("a cell of a rank {0} tensor has {0} indices, not {1}", shape.len(), index.len());
    }
    let within = |(axis, (&Whole(i), &len)): (usize, (&Whole, &usize))| {
        if !(0..len as i64).contains(&i) {
            refuse!(at "[{axis}]", "there is no index {i} on axis {axis}, which has {len} cells");
        }
        Ok(i as usize)
    };
    index.iter().zip(shape).enumerate().map(within).collect()
}
