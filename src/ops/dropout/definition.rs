use itertools::Itertools;
use serde_json::{Value, json};

use super::{Dropout, DropoutOp, Dropped, OUTCOMES, one_half, threshold};
use crate::error::Result;
use crate::kernels::Seeding;
use crate::ops::definition::{counting, selecting};
use crate::ops::photo::is_photo;
use crate::ops::{About, Definition, Field, FieldKind, Op, Operand, Refit, Starter, Step, Typing};
use crate::tensor::{DType, Signature, Tensor};
use crate::tiles::Target;
use crate::writing::{notation::exact, working};

impl Tensor {
    /// Zeroes cells at random, and scales up the rest.
    pub fn dropout(&self, options: &Dropout) -> Result<Self> {
        Step::Dropout(options.clone()).applied_to(&[self])
    }
}

impl Default for Dropout {
    fn default() -> Self {
        Self::new(one_half().to_f64())
    }
}

impl Dropout {
    /// Each tile draws its own part of the mask, so this alone of the operators depends on the target.
    pub(crate) fn resolve_on(&self, input: &Signature, target: &Target) -> Result<Op> {
        DropoutOp::new(self, input, target, Seeding::Mixed, Dropped::Zero).map(Op::Dropout)
    }
}

impl Definition for Dropout {
    fn about(&self) -> About {
        const FIELDS: &[Field] = &[
            Field::optional("ratio", FieldKind::Number, "0.5"),
            Field::optional("shape", FieldKind::Wholes, "the input’s"),
            Field::optional("seed", FieldKind::Whole, "fresh"),
            Field::optional("training", FieldKind::Flag, "true"),
        ];
        About::core("Dropout", "zeroes cells at random, and scales the rest up", FIELDS)
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        self.resolve_on(&operands[0].signature, &Target::default())
    }

    fn describe(&self, operands: &[String]) -> String {
        let (x, ratio) = (&operands[0], self.ratio.to_f64());
        if self.training && threshold(ratio) < OUTCOMES {
            let ratio = working::ratio(ratio);
            return format!("{x} after dropout with ratio {ratio}, where the mask keeps its ones");
        }
        let mode = if self.training { "training" } else { "inference" };
        format!("{x} after dropout with ratio {}, in {mode}", exact(self.ratio, DType::Float64))
    }

    /// On a photograph it drops whole channels, so that the effect is visible.
    fn starter(&self, shape: &[usize]) -> Starter {
        Starter::options(match is_photo(shape) {
            true => json!({"ratio": 0.5, "seed": 9, "shape": shape[2..]}),
            false => json!({"ratio": 0.5, "seed": 9}),
        })
    }

    /// The mask stays one cell long where it was, and elsewhere takes the input's size.
    fn refit(&self, shape: &[usize]) -> Option<Refit> {
        let aligned = self.shape.as_ref()?.iter().rev().zip(shape.iter().rev());
        let mask = aligned.map(|(own, &len)| if own.0 == 1 { 1 } else { len }).rev();
        Some(Refit::of(self, shape, json!({"shape": mask.collect_vec()})))
    }

    fn added_axes(&self) -> Option<usize> {
        Some(0)
    }

    fn example(&self) -> Value {
        let step = json!({"ratio": 0.5, "shape": [5, 1], "seed": 11});
        json!({"input": counting(&[5, 4]), "step": step, "view": selecting("y", &[3, 1])})
    }
}
