//! Linear interpolation along some axes, and its adjoint.

use std::{any::Any, borrow::Cow};

use bytemuck::cast_slice;
use ndarray::LinalgScalar;
use simd::interpolate::{RowReader, Sample, between_rows};

use super::convert;
use crate::error::Result;
use crate::tensor::{DType, Float, Lanes, Tensor, memory};

/// This many cells of the input go through every axis together, and stay in cache on the way.
const CACHED_CELLS: usize = 1 << 13;

/// Reads each axis in turn at its samples. The result is float32 or float64.
pub fn interpolate(tensor: &Tensor, axes: &[(usize, Vec<Sample>)]) -> Result<Tensor> {
    match tensor.dtype() {
        DType::Float64 => forward::<f64>(tensor, axes),
        _ => forward::<f32>(tensor, axes),
    }
}

fn forward<F: Float + LinalgScalar>(
    tensor: &Tensor,
    axes: &[(usize, Vec<Sample>)],
) -> Result<Tensor> {
    let (tensor, mut shape) = (convert(tensor, F::DTYPE)?, tensor.shape().to_vec());
    let Some(outermost) = axes.iter().map(|&(axis, _)| axis).min() else { return Ok(tensor) };
    let block: usize = shape[outermost..].iter().product();
    let mut passes = vec![];
    for (axis, samples) in axes {
        let lanes = Lanes::along(*axis..axis + 1, &shape);
        let is_along_rows = lanes.inner == 1 && F::DTYPE == DType::Float32;
        let reader = is_along_rows.then(|| RowReader::new(lanes.outer, lanes.len, samples));
        passes.push(Pass { lanes, samples, reader });
        shape[*axis] = samples.len();
    }
    let size = shape.iter().product();
    let (cells, mut result) = (tensor.floats::<F>()?, memory::reserve(size)?);
    if let Some((last, earlier)) = passes.split_last().filter(|_| size > 0) {
        let step =
            if earlier.is_empty() { cells.len() } else { CACHED_CELLS.next_multiple_of(block) };
        for chunk in cells.chunks(step) {
            let mut so_far = Cow::Borrowed(chunk);
            for pass in earlier {
                let mut next = memory::reserve(so_far.len() / pass.lanes.len * pass.samples.len())?;
                pass.append(&so_far, &mut next);
                so_far = next.into();
            }
            last.append(&so_far, &mut result);
        }
    }
    Ok(Tensor::from_floats(&shape, result))
}

/// The reading of one axis.
struct Pass<'a> {
    lanes: Lanes,
    samples: &'a [Sample],
    /// If it is the last axis of a float32 tensor.
    reader: Option<RowReader<'a>>,
}

impl Pass<'_> {
    /// `cells` holds any number of the outer blocks of the lanes.
    fn append<F: Float + LinalgScalar>(&self, cells: &[F], result: &mut Vec<F>) {
        let (Lanes { len, inner, .. }, samples) = (self.lanes, self.samples);
        let blocks = cells.chunks_exact(len * inner);
        match ((result as &mut dyn Any).downcast_mut::<Vec<f32>>(), &self.reader) {
            (Some(result), Some(reader)) => reader.append(cast_slice(cells), result),
            (Some(result), None) => {
                blocks.for_each(|rows| between_rows(cast_slice(rows), inner, samples, result))
            }
            (None, _) => blocks.for_each(|rows| blend(rows, inner, samples, result)),
        }
    }
}

/// [`between_rows`] for any float type.
fn blend<F: Float + LinalgScalar>(
    rows: &[F],
    width: usize,
    samples: &[Sample],
    result: &mut Vec<F>,
) {
    for &Sample { below, share } in samples {
        let (low, high) = rows[below as usize * width..].split_at(width);
        if share == 0.0 {
            result.extend_from_slice(low);
        } else {
            let [keep, take] = [F::narrow(1.0 - share), F::narrow(share)];
            result.extend(low.iter().zip(high).map(|(&low, &high)| low * keep + high * take));
        }
    }
}

/// The adjoint of [`interpolate`], onto an axis of `len` cells. The result is float64.
pub fn spread_samples(
    tensor: &Tensor,
    axis: usize,
    samples: &[Sample],
    len: usize,
) -> Result<Tensor> {
    let (tensor, mut shape) = (convert(tensor, DType::Float64)?, tensor.shape().to_vec());
    let Lanes { outer, inner, .. } = Lanes::along(axis..axis + 1, &shape);
    shape[axis] = len;
    let mut sums = memory::zeroed::<f64>((outer * inner).saturating_mul(len))?;
    for (i, row) in tensor.floats::<f64>()?.chunks_exact(inner.max(1)).enumerate() {
        let Sample { below, share } = samples[i % samples.len()];
        let start = (i / samples.len() * len + below as usize) * inner;
        for (j, cell) in row.iter().enumerate() {
            sums[start + j] += cell * (1.0 - share);
            if share != 0.0 {
                sums[start + inner + j] += cell * share;
            }
        }
    }
    Ok(Tensor::from_floats(&shape, sums))
}
