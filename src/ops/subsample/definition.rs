use itertools::Itertools;
use serde_json::{Value, json};

use super::{Subsample, SubsampleOp};
use crate::error::Result;
use crate::ops::definition::{IN_PLACE, counting, selecting};
use crate::ops::photo::is_spatial;
use crate::ops::{About, Definition, Field, FieldKind, Op, Operand, Refit, Starter, Step, Typing};
use crate::tensor::Tensor;

impl Tensor {
    /// Keeps every so many cells along each axis.
    pub fn subsample(&self, options: &Subsample) -> Result<Self> {
        Step::Subsample(options.clone()).applied_to(&[self])
    }
}

impl Default for Subsample {
    fn default() -> Self {
        Self::new([])
    }
}

impl Definition for Subsample {
    fn about(&self) -> About {
        const FIELDS: &[Field] = &[Field::required("strides", FieldKind::Wholes), IN_PLACE];
        About::core("Subsample", "keeps every nth cell, as a stride does", FIELDS)
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        SubsampleOp::new(self, &operands[0].signature).map(Op::Subsample)
    }

    fn describe(&self, operands: &[String]) -> String {
        format!("{} subsampled with strides ({})", operands[0], self.strides.iter().join(", "))
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        let strides = (0..shape.len()).map(|axis| if is_spatial(axis, shape) { 2 } else { 1 });
        Starter::options(json!({"strides": strides.collect_vec()}))
    }

    fn refit(&self, shape: &[usize]) -> Option<Refit> {
        let strides = self.strides.iter().take(shape.len()).collect_vec();
        Some(Refit::of(self, shape, json!({"strides": strides})))
    }

    fn added_axes(&self) -> Option<usize> {
        Some(0)
    }

    fn example(&self) -> Value {
        json!({
            "input": counting(&[6, 6]),
            "step": {"strides": [2, 3]},
            "upstream": {"kind": "count"},
            "view": selecting("y", &[1, 1]),
        })
    }
}
