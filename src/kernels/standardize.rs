//! Gives each row a mean of 0 and a variance of 1. Sums are made in float64.

use std::any::Any;

use wide::f64x4;

use crate::error::Result;
use crate::tensor::{Float, Tensor, by_float, memory};

#[derive(Clone, Copy, Debug)]
pub struct Moments {
    pub mean: f64,
    /// The biased one.
    pub variance: f64,
}

impl Moments {
    fn of<F: Float>(row: &[F]) -> Self {
        let mean = mean_of(row, row, |x, _| x);
        let centre = f64x4::splat(mean);
        Self { mean, variance: mean_of(row, row, |x, _| (x - centre) * (x - centre)) }
    }

    pub fn deviation(self, epsilon: f64) -> f64 {
        (self.variance + epsilon).sqrt()
    }
}

/// The mean of a term that is made from the same cell of two rows.
#[inline(always)]
fn mean_of<F: Float>(a: &[F], b: &[F], term: impl Fn(f64x4, f64x4) -> f64x4) -> f64 {
    let widen =
        |[a, b, c, d]: [F; 4]| f64x4::from_array([a.widen(), b.widen(), c.widen(), d.widen()]);
    let ((a_quads, a_rest), (b_quads, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = f64x4::ZERO;
    for (&a, &b) in a_quads.iter().zip(b_quads) {
        sums += term(widen(a), widen(b));
    }
    let one = |(a, b): (&F, &F)| term(a.widen().into(), b.widen().into()).to_array()[0];
    (sums.reduce_add() + a_rest.iter().zip(b_rest).map(one).sum::<f64>()) / a.len() as f64
}

/// Of each run of `len` cells.
pub fn moments(rows: &Tensor, len: usize) -> Result<Vec<Moments>> {
    by_float!(rows.dtype(), F => {
        memory::collected(rows.floats::<F>()?.chunks_exact(len.max(1)).map(Moments::of))
    })
}

pub fn forward(rows: &Tensor, len: usize, epsilon: f64) -> Result<Tensor> {
    by_float!(rows.dtype(), F => {
        let mut result = memory::reserve::<F>(rows.size())?;
        for row in rows.floats::<F>()?.chunks_exact(len.max(1)) {
            if let Some(result) = (&mut result as &mut dyn Any).downcast_mut()
                && simd::standardize::append(bytemuck::cast_slice(row), epsilon, result)
            {
                continue;
            }
            let moments = Moments::of(row);
            let scale = 1.0 / moments.deviation(epsilon);
            result.extend(row.iter().map(|x| F::narrow((x.widen() - moments.mean) * scale)));
        }
        Ok(Tensor::from_floats(rows.shape(), result))
    })
}

/// `(dy − mean(dy) − y · mean(dy · y)) / deviation`, with y worked out afresh and left unrounded.
pub fn backward(rows: &Tensor, upstream: &Tensor, len: usize, epsilon: f64) -> Result<Tensor> {
    by_float!(rows.dtype(), F => {
        let (cells, upstream) = (rows.floats::<F>()?, upstream.floats::<F>()?);
        let mut result = memory::reserve(rows.size())?;
        for (row, dy) in cells.chunks_exact(len.max(1)).zip(upstream.chunks_exact(len.max(1))) {
            let moments = Moments::of(row);
            let (scale, centre) = (1.0 / moments.deviation(epsilon), f64x4::splat(moments.mean));
            let shift = mean_of(dy, dy, |dy, _| dy);
            let tilt = mean_of(row, dy, |x, dy| (x - centre) * dy) * scale * scale;
            let cell = |(x, dy): (&F, &F)| (dy.widen() - shift - (x.widen() - moments.mean) * tilt) * scale;
            result.extend(row.iter().zip(dy).map(cell).map(F::narrow));
        }
        Ok(Tensor::from_floats(rows.shape(), result))
    })
}
