use serde_json::{Value, json};

use super::{Softmax, SoftmaxOp, Span};
use crate::error::Result;
use crate::kernels::softmax::Rounding;
use crate::ops::definition::{floats, selecting};
use crate::ops::{About, Definition, Field, FieldKind, Op, Operand, Refit, Step, Typing};
use crate::tensor::{Tensor, Whole, shape};

impl Tensor {
    /// Turns each lane of one axis into probabilities.
    pub fn softmax(&self, options: &Softmax) -> Result<Self> {
        Step::Softmax(options.clone()).applied_to(&[self])
    }
}

impl Definition for Softmax {
    fn about(&self) -> About {
        const FIELDS: &[Field] = &[
            Field::optional("axis", FieldKind::Whole, "-1"),
            Field::optional("stable", FieldKind::Flag, "true"),
        ];
        About::core("Softmax", "turns scores into probabilities", FIELDS)
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        SoftmaxOp::new(self, &operands[0].signature, Span::OneAxis, Rounding::EachStep)
            .map(Op::Softmax)
    }

    fn describe(&self, operands: &[String]) -> String {
        let remark = if self.stable { "" } else { ", without subtracting the maximum" };
        format!("the softmax of {} along axis {}{remark}", operands[0], self.axis)
    }

    fn refit(&self, shape: &[usize]) -> Option<Refit> {
        let is_gone = shape::axis(self.axis, shape.len().max(1)).is_err();
        is_gone.then(|| Refit::of(self, shape, json!({"axis": Whole::last_axis()})))
    }

    fn added_axes(&self) -> Option<usize> {
        Some(0)
    }

    fn example(&self) -> Value {
        let scores = [2.0, 1.0, 0.0, -1.0, 1.0, 1.0, 1.0, 1.0, -2.0, 3.0, 0.5, 1.0];
        json!({
            "input": floats(&[3, 4], &scores),
            "upstream": {"kind": "cross_entropy", "label": 1},
            "view": selecting("y", &[0, 1]),
        })
    }
}
