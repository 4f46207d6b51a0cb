//! Triangle: the cells on one side of a diagonal, and zeros on the other.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{PickOp, Rule};
use crate::error::{Result, refuse};
use crate::kernels::NOWHERE;
use crate::ops::definition::counting;
use crate::ops::labels::Labels;
use crate::ops::{About, Arity, Definition, Family, Field, FieldKind, Op, Operand, Step, Typing};
use crate::tensor::{Signature, Tensor, Whole, memory};

/// The options of a triangle, which lies in the last two axes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Triangle {
    /// Whether the cells above the diagonal are kept, and not those below it; false by default.
    #[serde(default)]
    pub(crate) upper: bool,
    /// How far above the main diagonal the edge lies, which is kept too; 0 by default.
    #[serde(default)]
    pub(crate) diagonal: Whole,
}

impl Triangle {
    /// Keeps the main diagonal and what lies below it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses whether the cells above the diagonal are kept, and not those below it.
    pub fn upper(self, upper: bool) -> Self {
        Self { upper, ..self }
    }

    /// Sets how far above the main diagonal the edge lies.
    pub fn diagonal(self, diagonal: i64) -> Self {
        Self { diagonal: Whole(diagonal), ..self }
    }

    /// `index` ends with a row and a column.
    pub(super) fn keeps(&self, index: &[usize]) -> bool {
        let above = index[index.len() - 1] as i64 - index[index.len() - 2] as i64;
        if self.upper { above >= self.diagonal.0 } else { above <= self.diagonal.0 }
    }

    pub(super) fn offsets(&self, of: &Signature) -> Result<Vec<u32>> {
        let (rows, columns) = (of.shape[of.rank() - 2], of.shape[of.rank() - 1]);
        let keeps = |offset: usize| self.keeps(&[offset / columns % rows, offset % columns]);
        memory::collected((0..of.size()).map(|i| if keeps(i) { i as u32 } else { NOWHERE }))
    }
}

impl Tensor {
    /// Keeps a triangle of the last two axes, and zeroes the rest.
    pub fn triangle(&self, options: &Triangle) -> Result<Self> {
        Step::Triangle(options.clone()).applied_to(&[self])
    }
}

impl Definition for Triangle {
    fn about(&self) -> About {
        const FIELDS: &[Field] = &[
            Field::optional("upper", FieldKind::Flag, "false").labelled("keep the upper side"),
            Field::optional("diagonal", FieldKind::Whole, "0"),
        ];
        About {
            title: "Triangle",
            family: Family::Rearranging,
            summary: "zeroes one side of a diagonal, as tril, triu and a causal mask do",
            operands: &["input"],
            arity: Arity::tensors(1),
            fields: FIELDS,
        }
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        let input = operands[0].signature.clone();
        if input.rank() < 2 {
            refuse!(about "this rank", "a triangle needs rows and columns, but the input has rank {}", input.rank());
        }
        let (rule, labels) = (Rule::Triangle(self.clone()), Labels::broadcast(&[&input.shape])?);
        Ok(Op::array(PickOp { rule, labels, output: input.clone(), input }))
    }

    fn describe(&self, operands: &[String]) -> String {
        let side = if self.upper { "below" } else { "above" };
        match self.diagonal.0 {
            0 => format!("{} with zeros {side} its diagonal", operands[0]),
            _ => format!("{} with zeros {side} diagonal {}", operands[0], self.diagonal),
        }
    }

    fn example(&self) -> Value {
        json!({"input": counting(&[4, 4])})
    }
}
