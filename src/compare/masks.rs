//! Infers the mask from a dropout's observed output. Masks are random, so the output is checked
//! against its own mask, if that has the step's shape and could have been drawn.

use itertools::Itertools;

use crate::error::Result;
use crate::kernels::{AxisRule, gather};
use crate::ops::{DropoutOp, Operator};
use crate::tensor::{DType, Lanes, Tensor, memory};
use crate::writing::notation::{grouped, term};

/// A mask that is less likely than this is not taken for a random one.
const LEAST_CHANCE: f64 = 1e-9;

/// A mask with the input's rank.
pub struct SeenMask {
    shape: Vec<usize>,
    /// For each cell, how many more of the cells that it covers are kept than dropped. Zero where
    /// the output cannot tell, as over an input of 0.
    votes: Vec<i32>,
}

impl SeenMask {
    pub fn of(op: &DropoutOp, input: &Tensor, observed: &Tensor) -> Result<Self> {
        let shape = op.broadcast.iter().map(|rule| rule.input_len).collect_vec();
        let mut votes = memory::zeroed(shape.iter().product())?;
        let (x, got) = (input.cells()?, observed.cells()?);
        for (offset, &cover) in covers(op, &shape)?.words::<u32>()?.iter().enumerate() {
            let [kept, dropped] = op.factors.map(|factor| x.number(offset) * factor);
            if dropped == 0.0 && kept != 0.0 {
                votes[cover as usize] += if got.number(offset) == 0.0 { -1 } else { 1 };
            } else if dropped.is_nan() && !kept.is_nan() {
                votes[cover as usize] += if got.number(offset).is_nan() { -1 } else { 1 };
            }
        }
        Ok(Self { shape, votes })
    }

    /// What the step gives under this mask.
    pub fn applied(&self, op: &DropoutOp, input: &Tensor) -> Result<Tensor> {
        let covers = covers(op, &self.shape)?;
        let (x, covers) = (input.cells()?, covers.words::<u32>()?);
        Tensor::from_fn(op.output(), &mut |offset| {
            let is_dropped = self.votes[covers[offset] as usize] < 0;
            (x.number(offset) * op.factors[usize::from(is_dropped)]).into()
        })
    }

    /// Why a random mask of this ratio would not look like this one.
    pub fn implausibility(&self, ratio: f64) -> Option<String> {
        let count = |sign| self.votes.iter().filter(|vote| vote.signum() == sign).count();
        let (dropped, total) = (count(-1), count(-1) + count(1));
        // Chernoff's bound on the chance of dropping this many cells, or this few.
        let share = dropped as f64 / total.max(1) as f64;
        let part =
            |seen: f64, wanted: f64| if seen > 0.0 { seen * (seen / wanted).ln() } else { 0.0 };
        let divergence = part(share, ratio) + part(1.0 - share, 1.0 - ratio);
        if -(total as f64) * divergence < LEAST_CHANCE.ln() {
            let [dropped, total] = [dropped, total].map(|count| grouped(count as u64));
            return Some(format!(
                "Its mask drops {dropped} of {total} cells, which is too far from a ratio of {} to be chance",
                term(ratio)
            ));
        }
        let is_suspect = |&axis: &usize| {
            self.chance_of_sharing(axis, ratio).is_some_and(|log| log < LEAST_CHANCE.ln())
        };
        let axes = (0..self.shape.len()).filter(is_suspect).join(" and axis ");
        (!axes.is_empty()).then(|| {
            format!("Its mask is the same all along axis {axes}, but this step draws each of those cells apart")
        })
    }

    /// The shape with 1 on each axis along which the mask never changes.
    pub fn least_shape(&self) -> Vec<usize> {
        let size = |(axis, &len)| if self.chance_of_sharing(axis, 0.5).is_some() { 1 } else { len };
        self.shape.iter().enumerate().map(size).collect()
    }

    /// If each lane of an axis is kept or dropped whole, the logarithm of the chance of that.
    fn chance_of_sharing(&self, axis: usize, ratio: f64) -> Option<f64> {
        let lanes = Lanes::along(axis..axis + 1, &self.shape);
        let chance = |lane: usize| {
            let votes = (0..lanes.len).map(|i| self.votes[lanes.offset(lane, i)].signum());
            let known = votes.filter(|&vote| vote != 0);
            let count = known.clone().all_equal().then(|| known.count().max(1) as i32)?;
            Some((ratio.powi(count) + (1.0 - ratio).powi(count)).ln())
        };
        (0..if self.votes.is_empty() { 0 } else { lanes.count() }).map(chance).sum()
    }
}

/// For each input cell, the offset of the mask cell that covers it.
fn covers(op: &DropoutOp, mask: &[usize]) -> Result<Tensor> {
    let offsets = memory::collected(0..mask.iter().product::<usize>() as u32)?;
    let rules = AxisRule::broadcast(mask, &op.output().shape);
    gather(&Tensor::from_words(DType::Uint32, mask, offsets), &rules, 0)
}
