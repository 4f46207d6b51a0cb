//! Sums and maxima over windows. Both can be taken one axis at a time, which is far less work.

use std::borrow::Cow;

use ndarray::LinalgScalar;

use super::{NOWHERE, WindowAxis, convert};
use crate::error::Result;
use crate::tensor::{DType, Float, Lanes, Scalar, Tensor, memory};

/// A float32 sum of more terms than this is made in float64.
const SHORT_SUM: usize = 64;

/// Combines `from` into `to` wherever a tap joins a cell and a stop. `is_spreading` says that
/// `from` holds the stops, and not the cells.
#[inline(always)]
fn along_axis<T: Copy>(
    (from, to): (&[T], &mut [T]),
    (axis, lanes): (&WindowAxis, Lanes),
    is_spreading: bool,
    combine: impl Fn(T, T) -> T,
) {
    let inner = lanes.inner;
    let inside: Vec<_> = (0..axis.taps.min(SHORT_SUM)).map(|tap| axis.stops_inside(tap)).collect();
    for block in 0..lanes.outer {
        for tap in 0..axis.taps {
            let stops = inside.get(tap).cloned().unwrap_or_else(|| axis.stops_inside(tap));
            let Some(cell) = axis.source(stops.start, tap) else { continue };
            let mut ends =
                [(block * axis.len + cell, axis.stride), (block * axis.stops + stops.start, 1)];
            ends.rotate_left(usize::from(is_spreading));
            let [(read, read_step), (write, write_step)] = ends;
            let (from, to) = (&from[read * inner..], &mut to[write * inner..]);
            if inner == 1 && axis.stride > 1 {
                for i in 0..stops.len() {
                    to[i * write_step] = combine(to[i * write_step], from[i * read_step]);
                }
                continue;
            }
            // At a stride of 1, the rows of all the stops lie side by side.
            let (count, len) =
                if axis.stride == 1 { (1, stops.len() * inner) } else { (stops.len(), inner) };
            for i in 0..count {
                let (from, to) = (
                    &from[i * read_step * inner..][..len],
                    &mut to[i * write_step * inner..][..len],
                );
                for j in 0..len {
                    to[j] = combine(to[j], from[j]);
                }
            }
        }
    }
}

/// Does [`along_axis`] for each axis in `order`, each time from `start`.
#[inline(always)]
fn along_each<T: Copy>(
    cells: &[T],
    (axes, order): (&[WindowAxis], impl Iterator<Item = usize>),
    is_spreading: bool,
    (start, combine): (T, impl Fn(T, T) -> T),
) -> Result<Vec<T>> {
    let sizes = |axis: &WindowAxis| {
        if is_spreading { [axis.stops, axis.len] } else { [axis.len, axis.stops] }
    };
    let mut shape: Vec<usize> = axes.iter().map(|axis| sizes(axis)[0]).collect();
    let mut cells = Cow::Borrowed(cells);
    for i in order.filter(|&i| axes[i] != WindowAxis::identity(axes[i].len)) {
        shape[i] = sizes(&axes[i])[1];
        let lanes = Lanes::along(i..i + 1, &shape);
        let mut next =
            memory::filled(shape.iter().fold(1, |size, &len| len.saturating_mul(size)), start)?;
        if !next.is_empty() && !cells.is_empty() {
            along_axis((&cells, &mut next), (&axes[i], lanes), is_spreading, &combine);
        }
        cells = next.into();
    }
    Ok(cells.into_owned())
}

fn stops_of(axes: &[WindowAxis]) -> Vec<usize> {
    axes.iter().map(|axis| axis.stops).collect()
}

/// The greatest cell of each window of a float32 tensor. NaN wins.
pub fn maxima(x: &Tensor, axes: &[WindowAxis]) -> Result<Tensor> {
    let (cells, order) = (x.floats()?, (axes, 0..axes.len()));
    let greater = |best: f32, cell: f32| if cell > best || cell.is_nan() { cell } else { best };
    let maxima = match halved(&cells, axes)? {
        Some(maxima) => maxima,
        None => along_each(&cells, order, false, (f32::NEG_INFINITY, greater))?,
    };
    Ok(Tensor::from_floats(&stops_of(axes), maxima))
}

/// The commonest pool, of 2×2 at a stride of 2, in one pass. None for any other, or if it meets NaN.
fn halved(cells: &[f32], axes: &[WindowAxis]) -> Result<Option<Vec<f32>>> {
    let halves = |axis: &WindowAxis| {
        (axis.taps, axis.stride, axis.dilation, axis.pads[0], axis.len)
            == (2, 2, 1, 0, 2 * axis.stops)
    };
    let [others @ .., down, across] = axes else { return Ok(None) };
    let is_whole = others.iter().all(|axis| *axis == WindowAxis::identity(axis.len));
    if !(is_whole && halves(down) && halves(across) && across.stops.is_multiple_of(4))
        || cells.is_empty()
    {
        return Ok(None);
    }
    let mut maxima = memory::zeroed(cells.len() / 4)?;
    Ok(simd::pool::halve(cells, across.stops, &mut maxima).then_some(maxima))
}

/// Whether a cell takes the place of an earlier one as the maximum.
pub fn beats(cell: Scalar, best: Scalar) -> bool {
    match (cell, best) {
        (Scalar::Int(cell), Scalar::Int(best)) => cell > best,
        _ => !best.to_f64().is_nan() && (cell.to_f64() > best.to_f64() || cell.to_f64().is_nan()),
    }
}

/// The offset of each window's first maximum. Taking the last axis first keeps to row-major order.
pub fn winners(x: &Tensor, axes: &[WindowAxis]) -> Result<Vec<u32>> {
    fn by(
        size: usize,
        axes: &[WindowAxis],
        beats: impl Fn(usize, usize) -> bool,
    ) -> Result<Vec<u32>> {
        let better = |best: u32, cell: u32| {
            if best == NOWHERE || beats(cell as usize, best as usize) { cell } else { best }
        };
        let offsets = memory::collected(0..size as u32)?;
        along_each(&offsets, (axes, (0..axes.len()).rev()), false, (NOWHERE, better))
    }
    if x.dtype() == DType::Float32 {
        let cells = x.floats::<f32>()?;
        return by(x.size(), axes, |cell, best| {
            !cells[best].is_nan() && (cells[cell] > cells[best] || cells[cell].is_nan())
        });
    }
    let cells = x.cells()?;
    by(x.size(), axes, |cell, best| beats(cells.get(cell), cells.get(best)))
}

/// The sum of each window, over its divisor: the product of one count from each axis.
/// With `is_spreading`, the adjoint of that.
pub fn averages(
    tensor: &Tensor,
    axes: &[WindowAxis],
    counts: &[Vec<u32>],
    is_spreading: bool,
) -> Result<Tensor> {
    let is_short = axes.iter().all(|axis| axis.taps <= SHORT_SUM);
    match tensor.dtype() != DType::Float64 && is_short {
        true => averages_as::<f32>(tensor, axes, counts, is_spreading),
        false => averages_as::<f64>(tensor, axes, counts, is_spreading),
    }
}

fn averages_as<F: Float + LinalgScalar>(
    tensor: &Tensor,
    axes: &[WindowAxis],
    counts: &[Vec<u32>],
    is_spreading: bool,
) -> Result<Tensor> {
    let (tensor, zero) = (convert(tensor, F::DTYPE)?, F::narrow(0.0));
    let mut cells = tensor.floats::<F>()?;
    if is_spreading {
        divide(cells.to_mut(), counts, 1.0);
    }
    let mut sums = along_each(&cells, (axes, 0..axes.len()), is_spreading, (zero, |a, b| a + b))?;
    if !is_spreading {
        divide(&mut sums, counts, 1.0);
    }
    let shape =
        if is_spreading { axes.iter().map(|axis| axis.len).collect() } else { stops_of(axes) };
    Ok(Tensor::from_floats(&shape, sums))
}

fn divide<F: Float + LinalgScalar>(cells: &mut [F], counts: &[Vec<u32>], so_far: f64) {
    match counts {
        _ if cells.is_empty() => {}
        [] => cells[0] = cells[0] / F::narrow(so_far),
        [last] => cells
            .iter_mut()
            .zip(last)
            .for_each(|(cell, &count)| *cell = *cell / F::narrow(so_far * f64::from(count))),
        [first, rest @ ..] => {
            for (block, &count) in cells.chunks_exact_mut(cells.len() / first.len()).zip(first) {
                divide(block, rest, so_far * f64::from(count));
            }
        }
    }
}
