//! Broadcast: copies along new axes, and along axes of one cell.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::definition::counting;
use super::labels::Labels;
use super::rearrange::RearrangeOp;
use super::{
    About, Arity, Definition, Family, Field, FieldKind, Op, Operand, Starter, Step, Typing,
};
use crate::error::{At, Result, refuse};
use crate::limits::MAX_RANK;
use crate::tensor::{Signature, Tensor, Whole, shape};

/// The options of a broadcast.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Broadcast {
    /// The result's shape, aligned with the input's from the right.
    pub(crate) shape: Vec<Whole>,
}

impl Broadcast {
    /// Stretches to this shape, aligned with the input's from the right.
    pub fn new(shape: impl IntoIterator<Item = i64>) -> Self {
        Self { shape: Whole::list(shape) }
    }
}

impl Tensor {
    /// Repeats the cells along new axes, and along axes of one cell.
    pub fn broadcast(&self, options: &Broadcast) -> Result<Self> {
        Step::Broadcast(options.clone()).applied_to(&[self])
    }
}

impl Definition for Broadcast {
    fn about(&self) -> About {
        About {
            title: "Broadcast",
            family: Family::Rearranging,
            summary: "repeats along new axes and axes of one cell, as expand does",
            operands: &["input"],
            arity: Arity::tensors(1),
            fields: &[Field {
                key: "shape",
                label: "to shape",
                kind: FieldKind::Wholes,
                default: None,
            }],
        }
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        let (input, full) = (&operands[0].signature, shape::from_options(&self.shape).at("shape")?);
        let Some(added) = full.len().checked_sub(input.rank()) else {
            refuse!(at "shape", "a broadcast cannot drop axes, but the input has rank {}", input.rank());
        };
        for (axis, &len) in input.shape.iter().enumerate() {
            let (i, wanted) = (added + axis, full[added + axis]);
            if len != 1 && len != wanted {
                refuse!(at "shape[{i}]", "axis {axis} has {len} cells, and only an axis of 1 can be stretched to {wanted}");
            }
        }
        let labels = Labels::stretching(&input.shape, &full);
        Ok(Op::array(RearrangeOp {
            labels,
            permutation: None,
            output: Signature::new(input.dtype, full),
        }))
    }

    fn describe(&self, operands: &[String]) -> String {
        format!("{} broadcast to {}", operands[0], shape::describe(&self.shape))
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        let added = if shape.len() < MAX_RANK { &[2][..] } else { &[] };
        Starter::options(json!({"shape": ([added, shape].concat())}))
    }

    fn example(&self) -> Value {
        json!({"input": counting(&[3, 1]), "step": {"shape": [3, 4]}, "upstream": {"kind": "count"}})
    }
}
