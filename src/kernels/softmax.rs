//! Softmax along lanes: subtract the maximum, exponentiate, sum, take the reciprocal, cast it and
//! multiply, rounding after each.

use wide::f32x4;

use super::exp::exp;
use crate::error::Result;
use crate::tensor::{DType, Float, Lanes, Tensor, by_float, memory};

/// Where a softmax of 16-bit floats rounds. Wider floats always round as `EachStep` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// The sum and its reciprocal are float32, and all else has the input's type.
    EachStep,
    /// All is float32 until the end.
    Once,
    /// The float32 sum is rounded to the input's type, and then divides.
    SumThenDivide,
    /// The sum has the input's type throughout, and then divides.
    EachAddition,
}

pub fn forward(input: &Tensor, lanes: Lanes, stable: bool, rounding: Rounding) -> Result<Tensor> {
    let dtype = input.dtype();
    let rounding = if dtype.width() == 2 { rounding } else { Rounding::EachStep };
    if dtype == DType::Float32 || rounding == Rounding::Once {
        let wide = input.cast(DType::Float32)?;
        return each_lane(&wide, lanes, &|lane| normalise_f32(lane, stable))?.cast(dtype);
    }
    by_float!(dtype, F => each_lane::<F>(input, lanes, &|lane| normalise(lane, stable, rounding)))
}

/// `y · (dy − Σ dy · y)`, worked in `f64` and rounded once.
pub fn backward(output: &Tensor, upstream: &Tensor, lanes: Lanes) -> Result<Tensor> {
    by_float!(output.dtype(), F => {
        let (y, dy) = (output.floats::<F>()?, upstream.floats::<F>()?);
        let mut dx = memory::filled(y.len(), F::narrow(0.0))?;
        for lane in 0..lanes.count() {
            let start = lanes.offset(lane, 0);
            let offsets = (0..lanes.len).map(|position| start + position * lanes.inner);
            let mean: f64 = offsets.clone().map(|i| dy[i].widen() * y[i].widen()).sum();
            offsets.for_each(|i| dx[i] = F::narrow(y[i].widen() * (dy[i].widen() - mean)));
        }
        Ok(Tensor::from_floats(output.shape(), dx))
    })
}

/// A copy of `input` with `update` applied to each lane, laid out contiguously for it.
fn each_lane<F: Float>(input: &Tensor, lanes: Lanes, update: &dyn Fn(&mut [F])) -> Result<Tensor> {
    let cells = input.floats::<F>()?;
    let mut output = memory::reserve(cells.len())?;
    if cells.is_empty() {
        return Ok(input.clone());
    }
    let mut scratch = memory::reserve(if lanes.inner == 1 { 0 } else { lanes.len })?;
    for block in cells.chunks_exact(lanes.len * lanes.inner) {
        let start = output.len();
        output.extend_from_slice(block);
        let block = &mut output[start..];
        if lanes.inner == 1 {
            update(block);
            continue;
        }
        for lane in 0..lanes.inner {
            scratch.clear();
            scratch.extend(block[lane..].iter().step_by(lanes.inner));
            update(&mut scratch);
            let slots = block[lane..].iter_mut().step_by(lanes.inner);
            slots.zip(&scratch).for_each(|(slot, &cell)| *slot = cell);
        }
    }
    Ok(Tensor::from_floats(input.shape(), output))
}

/// Sums are taken in blocks of this many terms, so that long lanes do not lose their small terms.
const BLOCK: usize = 1024;

fn normalise<F: Float>(lane: &mut [F], stable: bool, rounding: Rounding) {
    let shift = match stable {
        true => lane.iter().map(|cell| cell.widen()).fold(f64::NEG_INFINITY, f64::max),
        false => 0.0,
    };
    for cell in lane.iter_mut() {
        *cell = F::narrow(F::narrow(cell.widen() - shift).widen().exp());
    }
    let wide = F::DTYPE.accumulator();
    let add = |sum: f64, term: f64| wide.round(sum + term);
    let block_sum = |block: &[F]| block.iter().map(|cell| cell.widen()).fold(0.0, add);
    let sum = match rounding {
        Rounding::EachAddition => {
            lane.iter().fold(0.0, |sum, cell| F::narrow(sum + cell.widen()).widen())
        }
        _ => lane.chunks(BLOCK).map(block_sum).fold(0.0, add),
    };
    let (reciprocal, divisor) = (F::narrow(wide.round(1.0 / sum)), F::narrow(sum).widen());
    for cell in lane {
        *cell = match rounding {
            Rounding::EachStep => *cell * reciprocal,
            _ => F::narrow(cell.widen() / divisor),
        };
    }
}

fn normalise_f32(lane: &mut [f32], stable: bool) {
    let (quads, rest) = lane.as_chunks_mut::<4>();
    // −∞ neither wins the maximum nor adds to the sum.
    let mut last = [f32::NEG_INFINITY; 4];
    last[..rest.len()].copy_from_slice(rest);

    let shift = f32x4::splat(if stable { maximum(quads, last) } else { 0.0 });
    let exponentiate = |sum: f32x4, quad: &mut [f32; 4]| {
        let terms = exp(f32x4::from(*quad) - shift);
        *quad = terms.to_array();
        sum + terms
    };
    let mut sums = f32x4::ZERO;
    for block in quads.chunks_mut(BLOCK) {
        sums += block.iter_mut().fold(f32x4::ZERO, exponentiate);
    }
    if !rest.is_empty() {
        sums = exponentiate(sums, &mut last);
        rest.copy_from_slice(&last[..rest.len()]);
    }
    let [a, b, c, d] = sums.to_array();
    let reciprocal = 1.0 / (a + b + c + d);
    lane.iter_mut().for_each(|cell| *cell *= reciprocal);
}

/// A NaN may or may not win: either way it reaches the sum, and through it every cell.
fn maximum(quads: &[[f32; 4]], last: [f32; 4]) -> f32 {
    let greatest = quads.iter().fold(f32x4::from(last), |max, &quad| max.fast_max(quad.into()));
    greatest.to_array().into_iter().fold(f32::NEG_INFINITY, f32::max)
}
