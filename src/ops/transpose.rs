//! Transpose: the same cells with the axes in another order.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::definition::counting;
use super::labels::Labels;
use super::rearrange::RearrangeOp;
use super::{About, Arity, Definition, Family, Field, FieldKind, Op, Operand, Step, Typing};
use crate::error::{At, Result, refuse};
use crate::tensor::{Signature, Tensor, Whole, shape};

/// The options of a transpose.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Transpose {
    /// The input axis that each axis of the result is; all of them in reverse by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) axes: Option<Vec<Whole>>,
}

impl Transpose {
    /// Reverses the order of the axes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the input axis that each axis of the result is.
    pub fn axes(self, axes: impl IntoIterator<Item = i64>) -> Self {
        Self { axes: Some(Whole::list(axes)) }
    }

    /// Whether it is what `.T` does.
    pub(crate) fn reverses(&self) -> bool {
        self.axes.iter().flatten().rev().zip(0..).all(|(axis, place)| axis.0 == place)
    }

    pub(crate) fn permutation(&self, rank: usize) -> Result<Vec<usize>> {
        let Some(axes) = &self.axes else { return Ok((0..rank).rev().collect()) };
        if axes.len() != rank {
            refuse!(at "axes", "the input has rank {rank}, so axes takes {rank} entries, not {}", axes.len());
        }
        shape::distinct_axes(axes, rank).at("axes")
    }
}

impl Tensor {
    /// Puts the axes in another order.
    pub fn transpose(&self, options: &Transpose) -> Result<Self> {
        Step::Transpose(options.clone()).applied_to(&[self])
    }
}

impl Definition for Transpose {
    fn about(&self) -> About {
        About {
            title: "Transpose",
            family: Family::Rearranging,
            summary: "puts the axes in another order, as permute does",
            operands: &["input"],
            arity: Arity::tensors(1),
            fields: &[Field {
                key: "axes",
                label: "axes",
                kind: FieldKind::Wholes,
                default: Some("reversed"),
            }],
        }
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        let Signature { dtype, shape } = &operands[0].signature;
        let permutation = self.permutation(shape.len())?;
        let labels =
            Labels::meeting(&[shape], &[(0..shape.len()).collect()], permutation.clone(), &[])?;
        let output = Signature::new(*dtype, labels.result_shape()?);
        Ok(Op::array(RearrangeOp { labels, permutation: Some(permutation), output }))
    }

    fn describe(&self, operands: &[String]) -> String {
        match &self.axes {
            Some(axes) => {
                format!("{} with its axes in the order ({})", operands[0], axes.iter().join(", "))
            }
            None => format!("{} transposed", operands[0]),
        }
    }

    fn example(&self) -> Value {
        json!({"input": counting(&[2, 3]), "upstream": {"kind": "count"}})
    }
}
