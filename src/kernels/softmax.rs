//! Softmax along lanes: subtract the maximum, exponentiate, sum, take the reciprocal, cast it and
//! multiply, rounding after each.

use std::any::Any;

use bytemuck::cast_slice;
use itertools::izip;
use simd::softmax::{BLOCK, Workspace, append_gradient};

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
        let mut workspace = Workspace::for_lanes_of(lanes.len);
        let mut append = |lane: &[f32], output: &mut _| workspace.append(lane, stable, output);
        return each_lane(&input.in_type(DType::Float32)?, lanes, &mut append)?.in_type(dtype);
    }
    by_float!(dtype, F => each_lane::<F>(input, lanes, &mut |lane, output| {
        let start = output.len();
        output.extend_from_slice(lane);
        normalise(&mut output[start..], stable, rounding);
    }))
}

/// `y · (dy − Σ dy · y)`, worked in `f64` and rounded once.
pub fn backward(output: &Tensor, upstream: &Tensor, lanes: Lanes) -> Result<Tensor> {
    if output.size() == 0 {
        return Ok(output.clone());
    }
    by_float!(output.dtype(), F => {
        let (y, dy) = (output.floats::<F>()?, upstream.floats::<F>()?);
        let (mut dx, block) = (memory::reserve::<F>(y.len())?, lanes.len * lanes.inner);
        let mut means = memory::zeroed::<f64>(lanes.inner)?;
        let slope = |y: F, dy: F, mean: f64| F::narrow(y.widen() * (dy.widen() - mean));
        for (y, dy) in y.chunks_exact(block).zip(dy.chunks_exact(block)) {
            if let (1, Some(dx)) = (lanes.inner, (&mut dx as &mut dyn Any).downcast_mut()) {
                append_gradient(cast_slice(y), cast_slice(dy), dx);
                continue;
            }
            let rows = y.chunks(lanes.inner).zip(dy.chunks(lanes.inner));
            means.fill(0.0);
            for (y, dy) in rows.clone() {
                izip!(&mut means, y, dy).for_each(|(mean, y, dy)| *mean += dy.widen() * y.widen());
            }
            for (y, dy) in rows {
                dx.extend(izip!(y, dy, &means).map(|(&y, &dy, &mean)| slope(y, dy, mean)));
            }
        }
        Ok(Tensor::from_floats(output.shape(), dx))
    })
}

/// Appends the result of a lane, which is laid out contiguously for it.
type Append<'a, F> = &'a mut dyn FnMut(&[F], &mut Vec<F>);

fn each_lane<F: Float>(input: &Tensor, lanes: Lanes, append: Append<F>) -> Result<Tensor> {
    let cells = input.floats::<F>()?;
    let mut output = memory::reserve(cells.len())?;
    if cells.is_empty() {
        return Ok(input.clone());
    }
    let scratch = || memory::reserve::<F>(if lanes.inner == 1 { 0 } else { lanes.len });
    let (mut given, mut made) = (scratch()?, scratch()?);
    for block in cells.chunks_exact(lanes.len * lanes.inner) {
        if lanes.inner == 1 {
            append(block, &mut output);
            continue;
        }
        let start = output.len();
        output.resize(start + block.len(), F::zeroed());
        for lane in 0..lanes.inner {
            given.clear();
            given.extend((0..lanes.len).map(|i| block[i * lanes.inner + lane]));
            made.clear();
            append(&given, &mut made);
            (0..lanes.len).for_each(|i| output[start + i * lanes.inner + lane] = made[i]);
        }
    }
    Ok(Tensor::from_floats(input.shape(), output))
}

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
