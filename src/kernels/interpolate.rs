//! Linear interpolation along some axes, and its adjoint.

use std::borrow::Cow;

use bytemuck::{cast, cast_slice, cast_slice_mut};
use itertools::{Itertools, izip};
use ndarray::LinalgScalar;
use wide::f32x4;

use super::convert;
use super::quad::splat;
use crate::error::Result;
use crate::tensor::{DType, Float, Lanes, Tensor, memory};

/// A position between two cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub below: u32,
    /// The weight of the cell after `below`, which is not read if this is 0.
    pub share: f64,
}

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
        passes.push((Lanes::along(*axis..axis + 1, &shape), &samples[..]));
        shape[*axis] = samples.len();
    }
    let size = shape.iter().product();
    let (cells, mut result) = (tensor.floats::<F>()?, memory::reserve(size)?);
    if let Some((&(lanes, samples), earlier)) = passes.split_last().filter(|_| size > 0) {
        let step =
            if earlier.is_empty() { cells.len() } else { CACHED_CELLS.next_multiple_of(block) };
        for chunk in cells.chunks(step) {
            let mut so_far = Cow::Borrowed(chunk);
            for &(lanes, samples) in earlier {
                let mut next = memory::reserve(so_far.len() / lanes.len * samples.len())?;
                append_samples(&so_far, lanes, samples, &mut next)?;
                so_far = next.into();
            }
            append_samples(&so_far, lanes, samples, &mut result)?;
        }
    }
    Ok(Tensor::from_floats(&shape, result))
}

/// `cells` holds any number of the outer blocks of `lanes`.
fn append_samples<F: Float + LinalgScalar>(
    cells: &[F],
    Lanes { len, inner, .. }: Lanes,
    samples: &[Sample],
    result: &mut Vec<F>,
) -> Result<()> {
    let is_by_fours = inner == 1 && F::DTYPE == DType::Float32;
    let (fours, rest) =
        cells.split_at(if is_by_fours { cells.len() / len / 4 * 4 * len } else { 0 });
    if !fours.is_empty() {
        let start = result.len();
        result.resize(start + fours.len() / len * samples.len(), F::zero());
        along_rows(cast_slice(fours), len, samples, cast_slice_mut(&mut result[start..]))?;
    }
    rest.chunks_exact(len * inner).for_each(|rows| blend(rows, inner, samples, result));
    Ok(())
}

/// The cells of one row are not read in order, so four rows are read at once, one in each lane.
fn along_rows(rows: &[f32], len: usize, samples: &[Sample], result: &mut [f32]) -> Result<()> {
    // With no share, −0 stands in for the cell after, since adding it changes nothing.
    let tap = |&Sample { below, share }: &Sample| {
        let above = if share == 0.0 { len } else { below as usize + 1 };
        (below as usize, above, splat((1.0 - share) as f32), splat(share as f32))
    };
    let (taps, mut columns) =
        (memory::collected(samples.iter().map(tap))?, memory::filled(len + 1, splat(-0.0))?);
    for (from, to) in rows.chunks_exact(4 * len).zip(result.chunks_exact_mut(4 * samples.len())) {
        let [a, b, c, d] = from.chunks_exact(len).next_array().expect("there are four rows");
        let quads = izip!(a.as_chunks().0, b.as_chunks().0, c.as_chunks().0, d.as_chunks().0);
        for (four, (&a, &b, &c, &d)) in columns.as_chunks_mut().0.iter_mut().zip(quads) {
            *four = f32x4::transpose(cast::<[[f32; 4]; 4], _>([a, b, c, d]));
        }
        for i in len - len % 4..len {
            columns[i] = f32x4::from_array([a[i], b[i], c[i], d[i]]);
        }
        let read = |(below, above, keep, take): (usize, usize, f32x4, f32x4)| {
            columns[below] * keep + columns[above] * take
        };
        let [a, b, c, d] =
            to.chunks_exact_mut(samples.len()).next_array().expect("there are four rows");
        let (quads, rest) = taps.as_chunks::<4>();
        let lines = izip!(
            a.as_chunks_mut().0,
            b.as_chunks_mut().0,
            c.as_chunks_mut().0,
            d.as_chunks_mut().0
        );
        for (&[p, q, r, s], (a, b, c, d)) in quads.iter().zip(lines) {
            [*a, *b, *c, *d] =
                cast::<_, [[f32; 4]; 4]>(f32x4::transpose([read(p), read(q), read(r), read(s)]));
        }
        for (i, &tap) in (4 * quads.len()..).zip(rest) {
            [a[i], b[i], c[i], d[i]] = read(tap).to_array();
        }
    }
    Ok(())
}

/// Appends a row for each sample, from rows of `width` cells.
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
