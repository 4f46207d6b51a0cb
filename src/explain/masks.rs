//! Tells a mask, such as the −∞ or −1e9 that hides a later token, from an overflow.

use std::collections::BTreeSet;
use std::slice::from_ref;

use itertools::Itertools;

use super::Explainer;
use super::scale::{Census, OUTLIER_RATIO};
use crate::error::Result;
use crate::ops::Op;

/// Just above the usual masks: −1e4, −1e9, and the least float32 or bfloat16.
const FLOORS: [f64; 3] = [-9e3, -9e8, -3e38];

/// The number at or below which cells look like a mask, because all the other cells are far smaller
/// in magnitude.
pub(super) fn floor(survey: &Census) -> Option<f64> {
    let parts = |&floor: &f64| {
        let others = survey.sample.iter().filter(|&&value| value > floor);
        let largest = others.clone().fold(survey.greatest, |most, value| value.abs().max(most));
        let stands_apart = others.count() > 0 || survey.sample.iter().all_equal();
        survey.least <= floor && stands_apart && largest * OUTLIER_RATIO < -floor
    };
    FLOORS.into_iter().find(parts).or(survey.has_minus_infinity.then_some(f64::MIN))
}

impl Explainer {
    /// Whether a value's hugely negative cells came from an input or a pad, and not from an
    /// overflow or the logarithm of zero.
    pub(super) fn holds_mask(&self, id: usize) -> Result<bool> {
        let (mut open, mut seen) = (vec![id], BTreeSet::new());
        while let Some(next) = open.pop() {
            let known = self.masks.borrow().get(&next).copied();
            if known == Some(false) || !seen.insert(next) {
                continue;
            }
            if known.is_none()
                && floor(&Census::of(from_ref(&self.run.values()[next]), None)?).is_none()
            {
                continue;
            }
            if known.is_some() || self.may_bring_mask(next) {
                self.masks.borrow_mut().insert(id, true);
                return Ok(true);
            }
            open.extend(self.run.topology().sources(next));
        }
        self.masks.borrow_mut().extend(seen.into_iter().map(|id| (id, false)));
        Ok(false)
    }

    /// Whether a tensor may be the source of a mask. A weight in training is not: if it is
    /// infinite, an update has overflowed.
    fn may_bring_mask(&self, id: usize) -> bool {
        let mut weights = self.run.scene().script.iter().flat_map(|script| &script.weights);
        matches!(self.producer(id), None | Some(Op::Pad(_)))
            && weights.all(|(name, _)| *name != self.run.topology().names[id])
    }
}
