//! Where NaN first appears.

use super::{Explainer, Subject};
use crate::error::Result;

impl Explainer {
    /// In the order of working: each step's operands and result, and then the gradients from the last back.
    pub fn first_nan(&self) -> Result<Option<String>> {
        let topology = self.run.topology();
        let mut is_seen = vec![false; topology.names.len()];
        let steps =
            topology.results().flat_map(|id| topology.sources(id).iter().copied().chain([id]));
        let ids: Vec<_> = steps.filter(|&id| !std::mem::replace(&mut is_seen[id], true)).collect();
        let values = ids.iter().map(|&id| Subject::Value(id));
        let gradients = ids.iter().rev().map(|&id| Subject::Gradient(id));
        for subject in values.chain(gradients).filter(|&subject| self.exists(subject)) {
            let (tensor, mut has_nan) = (self.values(subject)?, false);
            if tensor.dtype().is_float() {
                tensor.cells()?.in_runs(0, 1, tensor.size(), &mut |run| {
                    for value in run {
                        has_nan |= value.is_nan();
                    }
                });
            }
            if has_nan {
                return Ok(Some(self.name(subject)));
            }
        }
        Ok(None)
    }
}
