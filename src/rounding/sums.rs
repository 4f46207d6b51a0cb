//! The bounds of sums and products. The step's own kernel adds up the sizes of each cell's terms.

use itertools::Itertools;

use super::arithmetic::Units;
use super::cells::are_whole;
use super::{AppliedStep, Bounded, Bounds, joint, numbers, sample};
use crate::error::Result;
use crate::ops::{MaxPool, Operand, Pads, Pooling, Resize, Step};
use crate::tensor::{DType, Lanes, Tensor, memory};

/// Libraries work on products in blocks, so the partial sums that cancel are never longer than this.
const LONGEST_BLOCK: f64 = 256.0;
/// A library that lets the rounding of more terms than this drift one way is no longer counted as
/// right.
const LONGEST_DRIFT: f64 = 16_384.0;
/// Past this many multiplications, sizes are added up in float32, which is four times as fast.
const MANY_MULTIPLICATIONS: f64 = 1e6;
/// The product of two smaller shares would be subnormal in float32, and slow.
const LEAST_SHARE: f64 = 1e-18;
/// JAX adds up a window in the cells' own type, which up to this size costs little.
const SHORT_WINDOW: usize = 16;
const SAMPLED: usize = 256;

/// The way in which rounding builds up along a sum.
#[derive(Clone, Copy)]
pub(super) struct Summing {
    terms: f64,
    /// How many terms a partial sum may gather before they cancel.
    block: f64,
    /// Whether the errors add up. Equal terms round the same way again and again, while others
    /// round up as often as down.
    drifts: bool,
}

impl Summing {
    /// How a sum of `terms` cells of a tensor is rounded, or a sum of something made from each.
    pub fn over(terms: usize, cells: &Tensor) -> Result<Self> {
        Ok(Self { terms: terms as f64, block: terms as f64, drifts: repeats(cells)? })
    }

    /// The same, for another number of terms.
    pub fn of(self, terms: f64) -> Self {
        Self { terms, block: terms, ..self }
    }

    /// The bound of a sum in any order, before it is stored. `size` is the sum of its terms' sizes.
    #[inline]
    pub fn bound(self, units: Units, size: f64, sum: f64) -> f64 {
        let random = (1.0 + self.block.sqrt() / 2.0) * size + self.terms.sqrt() / 2.0 * sum.abs();
        let drift = if self.drifts { self.terms.min(LONGEST_DRIFT) / 4.0 * size } else { 0.0 };
        units.summed * random.max(drift)
    }
}

/// Whether a few values make up most of a tensor, zeros apart.
fn repeats(tensor: &Tensor) -> Result<bool> {
    let sizes = sample(tensor, SAMPLED)?.into_iter().map(|cell| cell.abs().to_bits());
    let mut sample = sizes.filter(|&bits| bits != 0).collect_vec();
    let count = sample.len();
    sample.sort_unstable();
    sample.dedup();
    Ok(sample.len() * 4 <= count)
}

fn sizes(tensor: &Tensor) -> Result<Vec<f64>> {
    let mut cells = numbers(tensor)?;
    cells.iter_mut().for_each(|cell| *cell = cell.abs());
    Ok(cells)
}

impl AppliedStep<'_> {
    /// Whole numbers add up exactly, in any order, as long as no partial sum outgrows the type.
    pub(super) fn is_counted(&self, are_whole: bool, size: f64) -> bool {
        are_whole && size * self.units.stored <= 2.0
    }

    /// The bounds of a sum, a mean or an average pool.
    pub(super) fn of_total(&self) -> Bounds {
        let (x, units) = (&self.inputs[0], self.units);
        if !self.y.dtype().is_float() {
            return self.of_rearranging();
        }
        let total = |cells| self.run_on(&[Tensor::from_floats(x.cells.shape(), cells)]);
        let terms = match self.step {
            Step::AvgPool(options) => {
                let pooling = Pooling::new(&options.windows(), x.cells.shape())?;
                pooling.windows.iter().map(|axis| axis.taps.min(axis.len)).product()
            }
            _ => x.cells.size() / self.y.size(),
        };
        let is_short = matches!(self.step, Step::AvgPool(_)) && terms <= SHORT_WINDOW;
        let units = Units { summed: if is_short { units.stored } else { units.summed }, ..units };
        let (size, whole) = (total(sizes(&x.cells)?)?, x.bounds.is_none() && are_whole(&x.cells)?);
        let carried = x.bounds.is_some().then(|| total(x.bound_list()?)).transpose()?;
        let (summing, is_sum) =
            (Summing::over(terms, &x.cells)?, matches!(self.step, Step::Sum(_)));
        // Whole numbers that are too large to add exactly follow a pattern, and so drift.
        let summing = Summing { drifts: summing.drifts || whole, ..summing };
        self.each_finite(&mut |i, y| {
            let own = match is_sum {
                true if self.is_counted(whole, size[i]) => 0.0,
                true => joint(summing.bound(units, size[i], y), units.of_storing(y)),
                // A mean is stored as a sum and again as a quotient, or has each term divided.
                false if self.is_counted(whole, size[i] * terms as f64) => {
                    joint(2.0 * units.summed * size[i], units.of_storing(1.5 * y))
                }
                false => joint(summing.bound(units, size[i], y), units.of_storing(1.5 * y)),
            };
            joint(carried.as_ref().map_or(0.0, |carried| carried[i]), own)
        })
    }

    /// The bounds of a matrix product, an einsum or a convolution.
    pub(super) fn of_product(&self) -> Bounds {
        let (units, is_float) = (self.units, self.y.dtype().is_float());
        if !is_float && self.has_exact_inputs() {
            return Ok(None);
        }
        let bias = self.bias()?;
        let factors = &self.inputs[..self.inputs.len() - usize::from(bias.is_some())];
        let magnitudes: Vec<_> = factors.iter().map(|one| sizes(&one.cells)).try_collect()?;
        let operands = magnitudes.iter().map(Vec::as_slice).collect_vec();
        let size = self.sums_of(&operands, 1)?;

        // Errors of random sign add as squares. Errors that are proportional to their terms cancel
        // only as far as the terms do.
        let (mut scattered, mut in_step) = (vec![], vec![]);
        for (slot, factor) in factors.iter().enumerate().filter(|(_, one)| one.bounds.is_some()) {
            let bounds = factor.bound_list()?;
            let mut operands = operands.clone();
            operands[slot] = &bounds;
            scattered.push(self.sums_of(&operands, 2)?);
            in_step.push(self.sums_of(&operands, 1)?);
        }
        let pieces = self.stored_pieces(factors.len())?;
        let needs_spread = units.factors > 0.0 || pieces > 1.0;
        let spread = needs_spread.then(|| self.sums_of(&operands, 2)).transpose()?;

        let (mut whole, mut drifts) = (self.has_exact_inputs(), true);
        for input in self.inputs {
            whole = whole && are_whole(&input.cells)?;
        }
        for factor in factors {
            drifts = drifts && repeats(&factor.cells)?;
        }
        let most_cells = factors.iter().map(|one| one.cells.size()).max().unwrap_or(0) as f64;
        let terms = (self.op.multiplications().max(most_cells) / self.y.size() as f64).max(1.0);
        let block = if factors.len() > 1 { terms.min(LONGEST_BLOCK) } else { terms };
        let summing = Summing { terms, block, drifts };
        self.each_finite(&mut |i, y| {
            let [b, b_bound] = bias.as_ref().map_or([0.0; 2], |bias| bias.at(i));
            let uncancelled = if size[i] > 0.0 { ((y - b).abs() / size[i]).min(1.0) } else { 1.0 };
            let mut carried = b_bound;
            for (scattered, in_step) in scattered.iter().zip(&in_step) {
                carried = joint(carried, scattered[i].max(in_step[i] * uncancelled));
                carried = if in_step[i].is_finite() { carried } else { f64::INFINITY };
            }
            if !is_float {
                return in_step.iter().map(|sums| sums[i]).sum::<f64>() + b_bound;
            }
            if units.factors == 0.0 && self.is_counted(whole, size[i] + b.abs()) {
                return 0.0;
            }
            // How large a sum of some of the terms may be.
            let part = spread.as_ref().map_or(0.0, |spread| spread[i] + (y - b).abs());
            // A product may be stored before its bias joins it.
            let unbiased = if bias.is_some() { units.of_storing(y - b) } else { 0.0 };
            let stored = joint(units.of_storing(y), unbiased);
            let cut = joint(units.factors * part, units.of_storing((pieces - 1.0).sqrt() * part));
            joint(joint(carried, cut), joint(summing.bound(units, size[i] + b.abs(), y), stored))
        })
    }

    /// For each cell, the sum of its terms' magnitudes or, with a `power` of 2, the root of the sum
    /// of their squares.
    fn sums_of(&self, operands: &[&[f64]], power: u8) -> Result<Vec<f64>> {
        let is_quick = self.op.multiplications() > MANY_MULTIPLICATIONS
            && self.y.dtype() != DType::Float64
            && operands.len() <= 2;
        let (mut tensors, mut scale) = (vec![], 1.0);
        for (cells, input) in operands.iter().zip(self.inputs) {
            // The cells are scaled to at most 1, so that no square overflows.
            let finite = cells.iter().copied().filter(|cell| cell.is_finite());
            let largest = finite.fold(f64::MIN_POSITIVE, f64::max);
            let raised = |cell: &f64| {
                let share = cell / largest;
                if power == 2 { share * share } else { share }
            };
            let single = |cell: &f64| match raised(cell) {
                share if share > 0.0 => share.max(LEAST_SHARE) as f32,
                share => share as f32,
            };
            let is_tiny = |cell: &&f64| **cell > 0.0 && raised(cell) < LEAST_SHARE;
            // Beside a mask, most cells would be too small for float32.
            let is_even = || cells.iter().filter(is_tiny).count() * 4 < cells.len();
            let shape = input.cells.shape();
            tensors.push(match is_quick && is_even() {
                true => Tensor::from_floats(shape, memory::collected(cells.iter().map(single))?),
                false => Tensor::from_floats(shape, memory::collected(cells.iter().map(raised))?),
            });
            scale *= largest;
        }
        let mut sums = self.run_on(&tensors)?;
        for sum in &mut sums {
            *sum = scale * if power == 2 { sum.sqrt() } else { *sum };
        }
        Ok(sums)
    }

    fn operands(&self) -> Vec<Operand> {
        self.inputs.iter().map(|one| one.cells.signature().into()).collect()
    }

    /// How many times a 16-bit sum is stored on the way: after each factor of an einsum, and after
    /// each tap of a transposed convolution.
    fn stored_pieces(&self, factors: usize) -> Result<f64> {
        Ok(match self.step {
            _ if self.units.stored == self.units.worked => 1.0,
            Step::ConvTranspose(options) => {
                let axes = options.layout(&self.operands())?.sizes.axes;
                axes.iter()
                    .map(|axis| axis.span().div_ceil(axis.stride).min(axis.taps) as f64)
                    .product()
            }
            _ if factors > 2 => factors as f64,
            _ => 1.0,
        })
    }

    fn bias(&self) -> Result<Option<Bias>> {
        let operands = self.operands();
        let (layout, bias) = match (self.step, self.inputs.get(2)) {
            (Step::Conv(options), Some(bias)) => (options.layout(&operands)?, bias),
            (Step::ConvTranspose(options), Some(bias)) => (options.layout(&operands)?, bias),
            _ => return Ok(None),
        };
        let channels = layout.order(layout.result()).axis(1).map_or(0..0, |axis| axis..axis + 1);
        Bias::new(bias, Lanes::along(channels, self.y.shape())).map(Some)
    }

    /// A position is worked out in floats, so a little of a neighbouring cell may be blended in.
    pub(super) fn of_interpolation(&self, options: &Resize) -> Bounds {
        let (x, units) = (&self.inputs[0], self.units);
        let (shape, (axes, _)) = (x.cells.shape(), options.axes_and_shape(x.cells.shape())?);
        let around = MaxPool::new(vec![3; axes.len()])
            .axes(axes.iter().map(|&axis| axis as i64))
            .strides(vec![1; axes.len()])
            .pads(Pads::Same);
        let nearby =
            self.run_on(&[Tensor::from_floats(shape, sizes(&x.cells)?).max_pool(&around)?])?;
        let carried = self.of_rearranging()?;
        let positions = axes.iter().map(|&axis| shape[axis] as f64).sum::<f64>() * units.worked;
        self.each_finite(&mut |i, _| {
            let own = units.of_storing(1.5 * nearby[i]) + 2.0 * positions * nearby[i];
            joint(carried.as_ref().map_or(0.0, |carried| carried[i]), own)
        })
    }
}

struct Bias {
    cells: Vec<f64>,
    bounds: Vec<f64>,
    /// The result, seen from its axis of channels.
    channels: Lanes,
}

impl Bias {
    fn new(bias: &Bounded, channels: Lanes) -> Result<Self> {
        Ok(Self { cells: numbers(&bias.cells)?, bounds: bias.bounds_or_zeros()?, channels })
    }

    /// What is added to the result's cell at this offset, and its bound.
    fn at(&self, offset: usize) -> [f64; 2] {
        let channel = offset / self.channels.inner % self.channels.len;
        [self.cells[channel], self.bounds[channel]]
    }
}
