//! Where NaN, or an infinity, first appears.

use super::{Explainer, Subject};
use crate::error::Result;

impl Explainer {
    pub fn first_nan(&self) -> Result<Option<String>> {
        Ok(self.first_broken(false)?.map(|(name, _)| name))
    }

    /// Finds the first NaN, or the first infinity that is no mask, as a tensor and an offset. It
    /// searches in the order of the work: each step's operands and result, and then the gradients
    /// from the last one back.
    pub fn first_broken(&self, is_infinite: bool) -> Result<Option<(String, usize)>> {
        let topology = self.run.topology();
        let mut is_seen = vec![false; topology.names.len()];
        let steps =
            topology.results().flat_map(|id| topology.sources(id).iter().copied().chain([id]));
        let ids: Vec<_> = steps.filter(|&id| !std::mem::replace(&mut is_seen[id], true)).collect();
        let values = ids.iter().map(|&id| Subject::Value(id));
        let gradients = ids.iter().rev().map(|&id| Subject::Gradient(id));
        for subject in values.chain(gradients).filter(|&subject| self.exists(subject)) {
            let tensor = self.values(subject)?;
            if !tensor.dtype().is_float() {
                continue;
            }
            let scale = is_infinite.then(|| self.scale(subject)).transpose()?;
            let is_sought = |value: f64| match scale {
                Some(scale) => value.is_infinite() && !scale.is_masked(value),
                None => value.is_nan(),
            };
            let (cells, mut has_one) = (tensor.cells()?, false);
            cells.in_runs(0, 1, tensor.size(), &mut |run| {
                for &value in run {
                    has_one |= is_sought(value);
                }
            });
            if has_one {
                let offset = (0..tensor.size()).find(|&offset| is_sought(cells.number(offset)));
                return Ok(offset.map(|offset| (self.name(subject), offset)));
            }
        }
        Ok(None)
    }
}
