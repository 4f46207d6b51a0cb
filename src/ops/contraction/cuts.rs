//! Finds the paths through a sum of products that no zero factor cuts.

use itertools::Itertools;

use super::ContractionOp;
use crate::error::Result;
use crate::kernels::Axes;
use crate::limits::{MAX_CELLS, MAX_MULTIPLICATIONS};
use crate::ops::paths::distinct;
use crate::ops::{Bits, Cut, Number, Paths, Tensors, Uncut, Way};

/// An operand, and those of its cells that let a path through.
type Gate = (usize, Bits);

impl ContractionOp {
    pub(super) fn paths_left(&self, at: &Tensors, slot: usize) -> Result<Option<Uncut>> {
        let holding = |slot: usize, kind| Bits::of(&at.inputs[slot].values, kind);
        let others = (0..at.inputs.len()).filter(|&other| other != slot);
        let mut gates = vec![];
        for other in others.clone() {
            let zeros = holding(other, Number::Zero)?;
            gates.extend((!zeros.is_empty()).then(|| (other, zeros.complement())));
        }
        if gates.is_empty() || self.labels.sizes.contains(&0) {
            return Ok(None);
        }
        // 0 times an infinity is NaN, so a term with one keeps all its factors.
        let mut paths = self.past(slot, gates);
        let own = holding(slot, Number::NotFinite)?;
        if !own.is_empty() {
            paths = paths.map(|paths| paths.or(Paths::through(own).then(self.labels.paths(slot))));
        }
        for other in others.filter(|_| at.inputs.len() > 2) {
            let theirs = holding(other, Number::NotFinite)?;
            if !theirs.is_empty() {
                paths = paths.zip(self.past(slot, vec![(other, theirs)])).map(|(a, b)| a.or(b));
            }
        }
        Ok(match paths {
            Some(paths) => Cut::Zero.leaving(paths),
            None => Cut::Unknown.leaving(self.labels.paths(slot)),
        })
    }

    /// The paths from one operand that pass every gate, taken one at a time. None if three or more
    /// operands make that far more work than the product itself.
    fn past(&self, slot: usize, mut gates: Vec<Gate>) -> Option<Paths> {
        let (inputs, result, sizes) =
            (&self.labels.inputs, &self.labels.result, &self.labels.sizes);
        let size =
            |axes: &Axes| axes.iter().flatten().map(|&own| sizes[own] as f64).product::<f64>();
        let (mut paths, mut held) = (Paths::default(), inputs[slot].clone());
        while !gates.is_empty() {
            let joined = |axes: &Axes| distinct(held.iter().chain(axes).copied());
            let work = gates.iter().map(|&(other, _)| size(&joined(&inputs[other])));
            let (other, open) = gates.remove(work.position_min_by(f64::total_cmp)?);
            let is_wanted = |label: &Option<usize>| {
                result.contains(label)
                    || gates.iter().any(|&(later, _)| inputs[later].contains(label))
            };
            let needed = |axes: &Axes, beside: &Axes| {
                distinct(axes.iter().copied().filter(|own| beside.contains(own) || is_wanted(own)))
            };
            let (from, mut gate) = (needed(&held, &inputs[other]), needed(&inputs[other], &held));
            let all = distinct(result.iter().chain(&from).chain(&gate).copied());
            let all: Axes =
                all.into_iter().filter(|own| from.contains(own) || gate.contains(own)).collect();
            let mut to: Axes = all.iter().copied().filter(is_wanted).collect();
            if size(&to) > MAX_CELLS as f64 || size(&all) > MAX_MULTIPLICATIONS {
                return None;
            }
            // A label that is always the last axis is processed 64 cells at a time.
            let last = from.iter().flatten().copied().rfind(|&own| sizes[own] > 1);
            for axes in [&mut to, &mut gate] {
                if let Some(axis) = axes.iter().position(|&own| own == last) {
                    axes[axis..].rotate_left(1);
                }
            }
            let laid_out = Paths::default().relabelled(&inputs[other], &gate, sizes);
            let open = laid_out.follow(Way::Forward, open);
            paths = paths.relabelled(&held, &from, sizes).gated([&from, &to, &gate], open, sizes);
            held = to;
        }
        Some(paths.relabelled(&held, result, sizes))
    }
}
