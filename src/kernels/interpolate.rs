//! Linear interpolation along one axis, and its adjoint.

use ndarray::LinalgScalar;

use super::convert;
use crate::error::Result;
use crate::tensor::{DType, Float, Lanes, Tensor, memory};

/// A position between two cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub below: u32,
    /// The weight of the cell after `below`, which is not read if this is 0.
    pub share: f64,
}

/// Reads an axis at each of `samples`. The result is float32 or float64.
pub fn interpolate(tensor: &Tensor, axis: usize, samples: &[Sample]) -> Result<Tensor> {
    match tensor.dtype() {
        DType::Float64 => forward::<f64>(tensor, axis, samples),
        _ => forward::<f32>(tensor, axis, samples),
    }
}

fn forward<F: Float + LinalgScalar>(
    tensor: &Tensor,
    axis: usize,
    samples: &[Sample],
) -> Result<Tensor> {
    let (tensor, mut shape) = (convert(tensor, F::DTYPE)?, tensor.shape().to_vec());
    let Lanes { outer, len, inner } = Lanes::along(axis..axis + 1, &shape);
    shape[axis] = samples.len();
    let mut result = memory::filled((outer * inner).saturating_mul(samples.len()), F::zero())?;
    if !result.is_empty() {
        let cells = tensor.floats::<F>()?;
        for (from, to) in
            cells.chunks_exact(len * inner).zip(result.chunks_exact_mut(samples.len() * inner))
        {
            if inner == 1 {
                for (cell, &Sample { below, share }) in to.iter_mut().zip(samples) {
                    let (low, [keep, take]) =
                        (from[below as usize], [F::narrow(1.0 - share), F::narrow(share)]);
                    *cell = if share == 0.0 {
                        low
                    } else {
                        low * keep + from[below as usize + 1] * take
                    };
                }
                continue;
            }
            for (row, &Sample { below, share }) in to.chunks_exact_mut(inner).zip(samples) {
                let (low, rest) = from[below as usize * inner..].split_at(inner);
                if share == 0.0 {
                    row.copy_from_slice(low);
                    continue;
                }
                let (high, [keep, take]) =
                    (&rest[..inner], [F::narrow(1.0 - share), F::narrow(share)]);
                for i in 0..inner {
                    row[i] = low[i] * keep + high[i] * take;
                }
            }
        }
    }
    Ok(Tensor::from_floats(&shape, result))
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
    let mut sums = memory::filled((outer * inner).saturating_mul(len), 0.0)?;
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
