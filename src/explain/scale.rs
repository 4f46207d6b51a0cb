//! Colour scales. Tensors share one until a step changes what the numbers mean.

use serde::Serialize;

use super::{Explainer, Subject};
use crate::error::Result;
use crate::ops::ValueRange;
use crate::tensor::Tensor;

/// Paints 0 to this run along a palette. Being even, it puts zero exactly in the middle.
pub const LAST_PAINT: u8 = 252;
/// The paint of a cell that has nothing to show under the current colouring.
pub const BLANK_PAINT: u8 = 254;
pub const NAN_PAINT: u8 = 255;

/// Magnitudes past this multiple of the 80th percentile do not stretch the scale.
const OUTLIER_RATIO: f64 = 16.0;
const SAMPLES: usize = 2048;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Scale {
    /// From 0 to `limit`, for probabilities. Otherwise it diverges from 0 to ±`limit`.
    pub sequential: bool,
    pub limit: f64,
    /// The largest finite magnitude, which may lie past the limit.
    pub largest: f64,
    /// Whether any cell is negative.
    pub signed: bool,
}

impl Scale {
    pub fn of(tensors: &[Tensor], probabilities: bool) -> Result<Self> {
        let (mut sample, mut least, mut greatest) = (vec![], 0.0_f64, 0.0_f64);
        for tensor in tensors {
            let cells = tensor.cells()?;
            let finite =
                |offset| Some(cells.number(offset)).filter(|value: &f64| value.is_finite());
            cells.in_runs(0, 1, tensor.size(), &mut |run| {
                // Few cells set a record, so one test settles most.
                for &value in run {
                    if (value < least || value > greatest) && value.is_finite() {
                        (least, greatest) = (least.min(value), greatest.max(value));
                    }
                }
            });
            // An odd stride does not lock onto a column of the usual even widths.
            let sampled =
                (0..tensor.size()).step_by((tensor.size() / SAMPLES) | 1).filter_map(finite);
            sample.extend(sampled.filter(|&value| value != 0.0).map(|value| value.abs().to_bits()));
        }
        // Positive floats sort as their bits do.
        sample.sort_unstable();
        let largest = greatest.max(-least);
        let bulk = sample
            .get(sample.len().saturating_sub(1) * 4 / 5)
            .map_or(largest, |&bits| f64::from_bits(bits));
        let magnitudes = sample.into_iter().map(f64::from_bits).chain([largest]);
        let limit = magnitudes.filter(|&size| size <= OUTLIER_RATIO * bulk).fold(0.0, f64::max);
        let sequential = probabilities && least >= 0.0;
        let limit = if sequential { largest } else { limit };
        Ok(Self {
            sequential,
            limit: if limit > 0.0 { limit } else { 1.0 },
            largest,
            signed: least < 0.0,
        })
    }

    pub fn pinned(self, limit: Option<f64>) -> Self {
        Self { limit: limit.filter(|&limit| limit > 0.0).unwrap_or(self.limit), ..self }
    }

    pub fn paint(&self, value: f64) -> u8 {
        let share = value / self.limit;
        if value.is_nan() {
            NAN_PAINT
        } else {
            paint_at(if self.sequential { share } else { 0.5 + share / 2.0 })
        }
    }
}

/// The paint at a position from 0 to 1 along a palette.
pub fn paint_at(position: f64) -> u8 {
    (position.clamp(0.0, 1.0) * f64::from(LAST_PAINT) + 0.5) as u8
}

impl Explainer {
    /// The first of the tensors that share a scale with `subject`.
    fn scale_leader(&self, subject: Subject) -> Subject {
        let mut first = subject.id();
        while self.producer(first).is_some_and(|op| op.range() == ValueRange::Inherited) {
            first = self.run.topology().inputs[first - 1][0];
        }
        match subject {
            Subject::Value(_) => Subject::Value(first),
            Subject::Gradient(_) => Subject::Gradient(first),
            Subject::Mask(_) | Subject::Parameters(_) => subject,
        }
    }

    /// A scale that tells nothing of any other tensor.
    pub fn own_scale(&self, subject: Subject) -> Result<Scale> {
        Scale::of(&[self.values(subject)?], self.holds_shares(subject))
    }

    fn holds_shares(&self, subject: Subject) -> bool {
        match self.scale_leader(subject) {
            Subject::Value(id) => {
                self.producer(id).is_some_and(|op| op.range() == ValueRange::Shares)
            }
            Subject::Mask(_) => true,
            Subject::Gradient(_) | Subject::Parameters(_) => false,
        }
    }

    pub fn scale(&self, subject: Subject) -> Result<Scale> {
        let leader = self.scale_leader(subject);
        if let Some(&scale) = self.scales.borrow().get(&leader) {
            return Ok(scale);
        }
        let members = self.subjects().filter(|&other| self.scale_leader(other) == leader);
        let tensors = members.map(|member| self.values(member)).collect::<Result<Vec<_>>>()?;
        let scale = Scale::of(&tensors, self.holds_shares(leader))?;
        self.scales.borrow_mut().insert(leader, scale);
        Ok(scale)
    }
}
