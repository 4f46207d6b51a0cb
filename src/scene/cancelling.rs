//! Whether an upstream gradient of ones comes to nothing.
//!
//! The cells of a softmax add up to 1 and those of a norm to 0, so their sum has no gradient. There
//! are many ways to write either, so this goes by the numbers: it takes ones back through the last
//! few steps, and sets them against an uneven gradient.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Run;
use crate::error::Result;
use crate::ops::{Family, Step};
use crate::tensor::Tensor;

/// The most steps that are examined. The search also stops at a product, since those take long.
const MAX_STEPS: usize = 48;
/// A gradient counts as nothing if it is this small a share of the gradient from an uneven
/// upstream. The second share is for 16-bit types.
const NOISE: [f64; 2] = [1e-3, 5e-2];
/// A single cell's gradient is worth showing if it is at least this share of the uneven one, and
/// the gradient from ones is at most this share of it.
const WORTH_SHOWING: f64 = 1e-2;

pub struct Cancelling {
    /// The last tensor whose gradient would be 0.
    pub id: usize,
    /// The offset of a cell of the last result from which that tensor does get a gradient.
    pub cell: usize,
}

/// The largest magnitude of any cell, or NaN if there is one.
fn magnitude(tensor: &Tensor) -> Result<f64> {
    let mut greatest = 0.0;
    tensor.cells()?.in_runs(0, 1, tensor.size(), &mut |run| {
        for cell in run {
            if cell.abs() > greatest || cell.is_nan() {
                greatest = cell.abs();
            }
        }
    });
    Ok(greatest)
}

fn is_even(tensor: &Tensor) -> Result<bool> {
    let cells = tensor.cells()?;
    Ok((1..tensor.size()).all(|offset| cells.number(offset) == cells.number(0)))
}

/// The last steps that a gradient goes through, last first.
struct Ending<'a> {
    run: &'a Run,
    steps: Vec<usize>,
}

impl Ending<'_> {
    fn last(&self) -> &Tensor {
        &self.run.values()[self.run.topology().last()]
    }

    /// The gradient of each tensor that is as large as the last result and gets all its gradient
    /// from these steps. Smaller ones are left out: a row's maximum may have no gradient whatever
    /// the upstream is.
    fn gradients(&self, upstream: &dyn Fn(usize) -> f64) -> Result<BTreeMap<usize, Tensor>> {
        let (run, topology) = (self.run, self.run.topology());
        let dy = Tensor::from_fn(&self.last().signature(), &mut |offset| upstream(offset).into())?;
        let mut found = BTreeMap::from([(topology.last(), dy)]);
        for &k in &self.steps {
            let Some(dy) = found.get(&topology.result(k)).cloned() else { continue };
            for (slot, &id) in topology.inputs[k].iter().enumerate() {
                let reach = run.reach(id);
                if reach.refusal.is_none() && reach.contributions.contains(&(k, slot)) {
                    let share = run.ops()[k].backward(slot, &run.inputs(k), run.result(k), &dy)?;
                    let sum = found.remove(&id).map_or(Ok(share.clone()), |sum| sum.add(&share))?;
                    found.insert(id, sum);
                }
            }
        }
        found.retain(|&id, gradient| {
            gradient.size() >= self.last().size()
                && run.reach(id).contributions.iter().all(|(k, _)| self.steps.contains(k))
        });
        Ok(found)
    }

    /// The tensor whose gradient cancels, and the least magnitude at which a gradient of it is
    /// worth showing.
    fn cancelled(&self) -> Result<Option<(usize, f64)>> {
        let (run, topology) = (self.run, self.run.topology());
        let of_ones = self.gradients(&|_| 1.0)?;
        let of_uneven = self.gradients(&|offset| (offset as f64 * 0.618).fract())?;
        let noise = NOISE[usize::from(self.last().dtype().width() < 4)];
        for (k, &id) in
            self.steps.iter().flat_map(|&k| topology.inputs[k].iter().map(move |id| (k, id)))
        {
            let (Some(own), Some(uneven)) = (of_ones.get(&id), of_uneven.get(&id)) else {
                continue;
            };
            let (left, scale) = (magnitude(own)?, magnitude(uneven)?);
            // After a very sharp softmax, rounding is not far below what any gradient would give.
            let is_known = matches!(run.scene().steps[k], Step::Softmax(_) | Step::Normalize(_))
                && run.reach(id).contributions.len() == 1
                && of_ones.get(&topology.result(k)).map_or(Ok(false), is_even)?;
            if scale > 0.0 && (is_known || left <= noise * scale) {
                return Ok(Some((id, (WORTH_SHOWING * scale).max(left / WORTH_SHOWING))));
            }
        }
        Ok(None)
    }

    /// Chooses the cell to start from. It tries the first cell of the last row, since in a sequence
    /// only the last position reads all the others. It takes another if that shows nothing either,
    /// as when a mask has left it 0 or 1.
    fn cell_for(&self, id: usize, enough: f64) -> Result<usize> {
        let (y, size, top) = (self.last().cells()?, self.last().size(), magnitude(self.last())?);
        let last_row = size - self.last().shape().last().unwrap_or(&size);
        let nearest = |from: usize, wanted: f64| {
            let distance = |offset: usize| (y.number(offset).abs() - wanted).abs();
            (from..size)
                .fold(from, |best, own| if distance(own) < distance(best) { own } else { best })
        };
        let cells = [last_row, 0]
            .map(|from| [from, nearest(from, top), nearest(from, top / 2.0), size - 1]);
        let mut best = (last_row, 0.0);
        for cell in cells.into_iter().flatten().unique() {
            let gradients = self.gradients(&|offset| u8::from(offset == cell).into())?;
            match magnitude(&gradients[&id])? {
                shown if shown >= enough => return Ok(cell),
                shown if shown > best.1 => best = (cell, shown),
                _ => {}
            }
        }
        Ok(best.0)
    }
}

impl Cancelling {
    pub fn of(run: &Run) -> Result<Option<Self>> {
        let is_reached = |&k: &usize| run.reach(run.topology().result(k)).is_reached;
        let steps = (0..run.ops().len()).rev().filter(is_reached).take(MAX_STEPS);
        let steps = steps.take_while(|&k| run.ops()[k].multiplications() == 0.0).collect();
        let ending = Ending { run, steps };
        let sums_cells = |&k: &usize| match &run.scene().steps[k] {
            Step::Softmax(_) | Step::LogSoftmax(_) => true,
            step => step.about().family == Family::Reduction,
        };
        if ending.last().size() < 2 || !ending.steps.iter().any(sums_cells) {
            return Ok(None);
        }
        let Some((id, enough)) = ending.cancelled()? else { return Ok(None) };
        Ok(Some(Self { id, cell: ending.cell_for(id, enough)? }))
    }
}
