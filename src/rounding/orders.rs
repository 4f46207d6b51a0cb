//! The error bounds of other reductions, scans, sorts and scatters. Most are monotonic in each term
//! or in its magnitude, so their own kernels can propagate the bounds.

use super::arithmetic::Units;
use super::cells::are_whole;
use super::sums::Summing;
use super::{AppliedStep, Bounds, distance, joint, numbers};
use crate::error::Result;
use crate::kernels::stretch;
use crate::ops::{Combining, LogSoftmax, Reduce, Scatter, Sort, Step};
use crate::tensor::{Lanes, Tensor, Whole, shape};

/// Takes a cell and its bound, and returns the cell to use in its place.
type CellChange<'a> = &'a dyn Fn(f64, f64) -> f64;

impl AppliedStep<'_> {
    fn changed(&self, slot: usize, change: CellChange) -> Result<Tensor> {
        let (input, mut cells) = (&self.inputs[slot], numbers(&self.inputs[slot].cells)?);
        let bounds = input.bounds_or_zeros()?;
        cells.iter_mut().zip(bounds).for_each(|(cell, bound)| *cell = change(*cell, bound));
        Ok(Tensor::from_floats(input.cells.shape(), cells))
    }

    /// Runs a step's kernel on changed cells. A scatter's offsets stay as they are.
    fn run_changed(&self, step: &Step, change: CellChange) -> Result<Vec<f64>> {
        let operand = |slot: usize| match slot {
            1 => Ok(self.inputs[1].cells.clone()),
            _ => self.changed(slot, change),
        };
        let operands: Vec<_> = (0..self.inputs.len()).map(operand).collect::<Result<_>>()?;
        numbers(&step.applied_to(&operands.iter().collect::<Vec<_>>())?)
    }

    /// How far each cell moves when every input goes to either end of its bound.
    fn carried(&self, step: &Step) -> Result<Vec<f64>> {
        let [least, middle, most] = [-1.0, 0.0, 1.0].map(|way| {
            self.run_changed(step, &|cell, bound| {
                if way == 0.0 { cell } else { cell + way * bound }
            })
        });
        let (least, mut middle, most) = (least?, middle?, most?);
        for (i, cell) in middle.iter_mut().enumerate() {
            *cell = distance(*cell, least[i]).max(distance(*cell, most[i]));
        }
        Ok(middle)
    }

    /// The bounds of a step that picks cells by their order. A cell that cannot be picked adds
    /// nothing, however large its own bound is.
    pub(super) fn of_picking(&self) -> Bounds {
        if self.has_exact_inputs() {
            return Ok(None);
        }
        let carried = self.carried(self.step)?;
        self.each_finite(&mut |i, _| carried[i])
    }

    pub(super) fn of_truths(&self) -> Bounds {
        if self.has_exact_inputs() {
            return Ok(None);
        }
        let surely = self.run_changed(self.step, &|x, off| (x.abs() > off || x.is_nan()).into())?;
        let maybe = self.run_changed(self.step, &|x, off| (x != 0.0 || off > 0.0).into())?;
        self.each_finite(&mut |i, _| maybe[i] - surely[i])
    }

    /// The bounds of an argsort, or of an argmax or an argmin, which is an argsort's first
    /// position. A position is certain if its cell's bound does not overlap those of its neighbours
    /// in the order.
    pub(super) fn of_positions(&self, axis: Whole, descending: bool) -> Bounds {
        if self.has_exact_inputs() {
            return Ok(None);
        }
        let shape = self.inputs[0].cells.shape();
        let lanes = Lanes::along(shape::lane_axis(axis, shape.len())?, shape);
        let (sort, sign) =
            (Step::Sort(Sort::new().axis(axis.0)), if descending { -1.0 } else { 1.0 });
        let least = self.run_changed(&sort, &|cell, bound| sign * cell - bound)?;
        let most = self.run_changed(&sort, &|cell, bound| sign * cell + bound)?;
        let own = Lanes { len: self.y.size() / lanes.count(), ..lanes };
        self.each_finite(&mut |offset, _| {
            let (lane, position) = own.locate(offset);
            let overlaps =
                |i: usize| most[lanes.offset(lane, i - 1)] > least[lanes.offset(lane, i)];
            let mut gaps = position.max(1)..lanes.len.min(position + 2);
            if gaps.any(overlaps) { f64::INFINITY } else { 0.0 }
        })
    }

    /// The bounds of a running sum, or of a scatter that adds. A library may store every partial
    /// sum.
    pub(super) fn of_stored_sums(&self) -> Bounds {
        let (carried, units) = (self.carried(self.step)?, self.units);
        let size = self.run_changed(self.step, &|cell, _| cell.abs())?;
        let terms = self.run_changed(self.step, &|_, _| 1.0)?;
        let addends = &self.inputs[self.inputs.len() - 1].cells;
        let whole = are_whole(&self.inputs[0].cells)? && are_whole(addends)?;
        let (summing, units) =
            (Summing::over(1, addends)?, Units { summed: units.stored, ..units });
        self.each_finite(&mut |i, y| match terms[i] == 1.0 || self.is_counted(whole, size[i]) {
            true => carried[i],
            false => joint(carried[i], summing.of(terms[i]).bound(units, size[i], y)),
        })
    }

    /// The bounds of a product, a running product or a scatter that multiplies. `counting` is the
    /// same step with addition in place of multiplication.
    pub(super) fn of_factors(&self, counting: &Step) -> Bounds {
        let size = self.run_changed(self.step, &|cell, _| cell.abs())?;
        let most = self.run_changed(self.step, &|cell, bound| cell.abs() + bound)?;
        let (factors, units) = (self.run_changed(counting, &|_, _| 1.0)?, self.units);
        self.each_finite(&mut |i, y| {
            let own = if factors[i] > 1.0 { units.of_storing(factors[i] * y) } else { 0.0 };
            joint(distance(most[i], size[i]), own)
        })
    }

    pub(super) fn of_norm(&self) -> Bounds {
        let (x, units) = (&self.inputs[0].cells, self.units);
        let carried = self.run_changed(self.step, &|_, bound| bound)?;
        let share = Summing::over(x.size() / self.y.size(), x)?.bound(units, 1.0, 1.0);
        self.each_finite(&mut |i, y| joint(carried[i], share * y + units.of_storing(2.0 * y)))
    }

    /// The logarithm of the sum is stored, and the maximum is added back.
    pub(super) fn of_log_sum_exp(&self, options: &Reduce) -> Bounds {
        let (x, units) = (&self.inputs[0].cells, self.units);
        let tops = self.run_changed(&Step::Max(options.clone()), &|cell, _| cell)?;
        let of_powers = Summing::over(x.size() / self.y.size(), x)?.bound(units, 1.0, 1.0);
        let carried = self.carried(self.step)?;
        self.each_finite(&mut |i, y| {
            joint(carried[i], of_powers + units.of_storing(2.0 + (y - tops[i]) + y.abs()))
        })
    }

    pub(super) fn of_log_softmax(&self, options: &LogSoftmax) -> Bounds {
        let (x, units) = (&self.inputs[0], self.units);
        let axes = shape::lane_axis(options.axis, self.y.shape().len())?;
        let lanes = Lanes::along(axes.clone(), self.y.shape());
        let log_sum = Step::Logsumexp(Reduce::new().axes(axes.map(|axis| axis as i64)));
        let (shared, own) = (self.carried(&log_sum)?, x.bounds_or_zeros()?);
        let of_powers = Summing::over(lanes.len, &x.cells)?.bound(units, 1.0, 1.0);
        self.each_finite(&mut |i, y| {
            let carried = own[i] + shared[lanes.locate(i).0];
            joint(carried, of_powers + units.of_storing(2.0 + 2.0 * y.abs()))
        })
    }

    /// If rounding could have changed an offset, its value could have gone anywhere.
    pub(super) fn of_scatter(&self, options: &Scatter) -> Bounds {
        match options.combine {
            _ if self.inputs[1].bounds.is_some() => self.each_finite(&mut |_, _| f64::INFINITY),
            Combining::Set => Ok(Some(self.run_changed(self.step, &|_, bound| bound)?)),
            Combining::Max | Combining::Min => self.of_picking(),
            Combining::Add => self.of_stored_sums(),
            Combining::Mul => {
                self.of_factors(&Step::Scatter(Scatter::new().combine(Combining::Add)))
            }
        }
    }

    /// The bounds of an index or a take along. The result has `trailing` axes after those of the
    /// indices.
    pub(super) fn of_lookup(&self, trailing: usize) -> Bounds {
        if self.has_exact_inputs() {
            return Ok(None);
        }
        let mut operands: Vec<_> = self.inputs.iter().map(|input| input.cells.clone()).collect();
        operands[0] = self.changed(0, &|_, bound| bound)?;
        let mut bounds = self.run_on(&operands)?;
        for unsure in self.inputs[1..].iter().filter_map(|indices| indices.bounds.as_ref()) {
            let column = unsure.with_shape(&[unsure.shape(), &vec![1; trailing]].concat())?;
            for (bound, off) in bounds.iter_mut().zip(numbers(&stretch(&column, self.y.shape())?)?)
            {
                *bound = if off > 0.0 { f64::INFINITY } else { *bound };
            }
        }
        Ok(Some(bounds))
    }
}
