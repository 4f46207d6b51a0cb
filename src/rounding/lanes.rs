//! The error bounds of steps in which every cell of a lane affects every other.

use super::arithmetic::CONSTANTS;
use super::sums::Summing;
use super::{AppliedStep, Bounds, joint, numbers};
use crate::kernels::{Axes, labelled, rearrange};
use crate::ops::Normalize;
use crate::tensor::{Lanes, Tensor, memory};

impl AppliedStep<'_> {
    /// The bounds of a softmax. Each share is greatest when its own score is at the top of its
    /// bound, and the others are at the bottom.
    pub(super) fn of_softmax(&self, lanes: Lanes) -> Bounds {
        let (input, units) = (&self.inputs[0], self.units);
        let (scores, mut bounds) = (numbers(&input.cells)?, input.bounds_or_zeros()?);
        let (shares, summing) = (numbers(self.y)?, Summing::over(lanes.len, &input.cells)?);
        let mut powers = memory::filled(lanes.len, [0.0; 3])?;
        for lane in 0..lanes.count() {
            let offsets = (0..lanes.len).map(|i| lanes.offset(lane, i));
            let top = offsets.clone().map(|at| scores[at]).fold(f64::NEG_INFINITY, f64::max);
            let mut totals = [0.0; 3];
            for (at, power) in offsets.clone().zip(&mut powers) {
                // The score less the maximum is stored, and an exponential magnifies its last bit.
                let below = scores[at] - top;
                let off =
                    if below.is_finite() { joint(bounds[at], units.stored * -below) } else { 0.0 };
                *power = [(below - off).exp(), below.exp(), (below + off).exp()];
                (0..3).for_each(|end| totals[end] += power[end]);
            }
            // Equal scores all have the power 1, and those add up exactly.
            let is_counted = powers.iter().all(|power| power[1].fract() == 0.0)
                && totals[1] * units.summed <= 2.0;
            let own =
                4.0 * units.worked + if is_counted { 0.0 } else { summing.bound(units, 1.0, 1.0) };
            for (at, [low, middle, high]) in offsets.zip(&powers) {
                let (share, y) = (middle / totals[1], shares[at]);
                let least = low / (low + (totals[2] - high).max(0.0));
                let most = high / (high + (totals[0] - low).max(0.0));
                let carried = match least.is_nan() || most.is_nan() {
                    true => 1.0,
                    false => (most - share).max(share - least),
                };
                // The exponential, the sum and the quotient may each be stored.
                let stored = units.of_storing(1.75 * y);
                bounds[at] = if y.is_finite() { joint(carried, stored + own * y) } else { 0.0 };
            }
        }
        Ok(Some(bounds))
    }

    pub(super) fn of_normalize(&self, options: &Normalize) -> Bounds {
        let (input, units, shape) = (&self.inputs[0], self.units, self.y.shape());
        let shared = options.axes_of(shape.len())?;
        let kept = (0..shape.len()).filter(|axis| !shared.contains(axis));
        let own: Axes = (0..shape.len()).map(Some).collect();
        let rows = labelled(&kept.chain(shared.iter().copied()).collect::<Vec<_>>());
        let as_rows = |tensor: &Tensor| numbers(&rearrange(tensor, &own, &rows, shape)?);
        let cells = as_rows(&input.cells)?;
        let mut bounds = as_rows(&Tensor::from_floats(shape, input.bounds_or_zeros()?))?;
        let len: usize = shared.iter().map(|&axis| shape[axis]).product();
        let summing = Summing::over(len, &input.cells)?;
        for (row, bounds) in cells.chunks(len).zip(bounds.chunks_mut(len)) {
            let mean_of = |of: &[f64], term: &dyn Fn(f64) -> f64| {
                of.iter().map(|&cell| term(cell)).sum::<f64>() / len as f64
            };
            let (mean, size) = (mean_of(row, &|x| x), mean_of(row, &f64::abs));
            let variance = mean_of(row, &|x| (x - mean) * (x - mean));
            let (square, safe) = (variance + mean * mean, variance + options.epsilon.to_f64());
            let shared = (mean_of(bounds, &|bound| bound * bound) / len as f64).sqrt();
            let shift = joint(summing.bound(units, size, mean), units.of_storing(mean));
            // Some libraries take the variance as the mean square less the squared mean.
            let stretch = (summing.bound(units, square, square)
                + shift * shift
                + CONSTANTS * options.epsilon.to_f64())
                / safe
                / 2.0;
            for (x, bound) in row.iter().zip(bounds) {
                let y = ((x - mean) / safe.sqrt()).abs();
                let moved =
                    joint(joint(*bound, shared * (1.0 + y)), shift + units.worked * x.abs());
                let own = units.of_storing(2.0 * y) + y * stretch;
                *bound = if y.is_finite() { joint(moved / safe.sqrt(), own) } else { 0.0 };
            }
        }
        let by_rows: Vec<usize> = rows.iter().flatten().map(|&axis| shape[axis]).collect();
        numbers(&rearrange(&Tensor::from_floats(&by_rows, bounds), &rows, &own, shape)?).map(Some)
    }

    pub(super) fn of_cross_entropy(&self) -> Bounds {
        let (logits, labels, units) = (&self.inputs[0], &self.inputs[1], self.units);
        if labels.bounds.is_some() {
            return Ok(Some(vec![f64::INFINITY]));
        }
        let (cells, bounds) = (numbers(&logits.cells)?, logits.bounds_or_zeros()?);
        let (rows, classes) = (labels.cells.size(), cells.len() / labels.cells.size());
        let of_powers = Summing::over(classes, &logits.cells)?.bound(units, 1.0, 1.0);
        let mut total = 0.0;
        for ((row, bounds), label) in
            cells.chunks(classes).zip(bounds.chunks(classes)).zip(numbers(&labels.cells)?)
        {
            let top = row.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let log_sum = |way: f64| {
                let power = |(x, off): (&f64, &f64)| (x - top + way * off).exp();
                row.iter().zip(bounds).map(power).sum::<f64>().ln()
            };
            let (label, exact) = (label as usize, log_sum(0.0));
            let carried = bounds[label] + (log_sum(1.0) - exact).max(exact - log_sum(-1.0));
            // The logarithm of the sum may be stored with the maximum added back.
            let terms = 1.0 + exact + top.abs().max(top - row[label]);
            total += joint(carried, units.of_storing(terms) + of_powers);
        }
        let summing = Summing::over(rows, &logits.cells)?;
        self.each_finite(&mut |_, y| {
            joint(total / rows as f64, summing.bound(units, y.abs(), y) + units.of_storing(y))
        })
    }
}
