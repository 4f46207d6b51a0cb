use serde_json::{Value, json};

use super::{Combine, OneHot, OneHotOp};
use crate::error::Result;
use crate::kernels::one_hot::Lookup;
use crate::limits::ROOMY_CELLS;
use crate::ops::definition::selecting;
use crate::ops::{About, Definition, Field, FieldKind, Op, Operand, Refit, Starter, Step, Typing};
use crate::tensor::{DType, Tensor, Whole, shape};
use crate::writing::notation::exact;

impl Tensor {
    /// Encodes each cell, read as an index, along a new axis.
    pub fn one_hot(&self, options: &OneHot) -> Result<Self> {
        Step::OneHot(options.clone()).applied_to(&[self])
    }
}

/// Two classes.
impl Default for OneHot {
    fn default() -> Self {
        Self::new(2)
    }
}

impl Definition for OneHot {
    fn about(&self) -> About {
        const FIELDS: &[Field] = &[
            Field::required("depth", FieldKind::Whole),
            Field::optional("axis", FieldKind::Whole, "-1"),
            Field::optional("off", FieldKind::Number, "0"),
            Field::optional("on", FieldKind::Number, "1"),
            Field::optional("dtype", FieldKind::Type, "float32").labelled("type"),
        ];
        About::core("One-hot", "turns indices into rows of 0s and a 1", FIELDS)
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        OneHotOp::new(self, &operands[0].signature, Combine::Select, Lookup::FromZero)
            .map(Op::OneHot)
    }

    fn describe(&self, operands: &[String]) -> String {
        let (Self { depth, axis, .. }, x) = (self, &operands[0]);
        let [off, on] = [self.off, self.on].map(|value| exact(value, DType::Float64));
        format!("the one-hot of {x} to depth {depth} on axis {axis}, with off {off} and on {on}")
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        let lanes = shape.iter().product::<usize>().max(1);
        Starter::options(json!({"depth": (ROOMY_CELLS / lanes).clamp(1, 4)}))
    }

    fn refit(&self, shape: &[usize]) -> Option<Refit> {
        let is_gone = shape::axis(self.axis, shape.len() + 1).is_err();
        is_gone.then(|| Refit::of(self, shape, json!({"axis": Whole::last_axis()})))
    }

    fn added_axes(&self) -> Option<usize> {
        Some(1)
    }

    fn example(&self) -> Value {
        json!({
            "input": {"dtype": "int32", "shape": [4], "data": [2, 0, 4, 2]},
            "step": {"depth": 5},
            "upstream": {"kind": "count"},
            "view": selecting("y", &[2, 4]),
        })
    }
}
