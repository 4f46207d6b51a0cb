//! NumPy's matrix product, with vectors and broadcast batches.

use serde_json::{Value, json};

use crate::error::{Result, refuse};
use crate::ops::definition::{counting, weights};
use crate::ops::labels::Labels;
use crate::ops::{About, Arity, Definition, Family, Op, Operand, Starter, Step, Typing};
use crate::tensor::Tensor;

pub(crate) struct Matmul;

impl Tensor {
    /// The matrix product over the last two axes. Any before them are batches, and are broadcast.
    ///
    /// ```
    /// use tilescope::Tensor;
    ///
    /// let x = Tensor::from_vec(&[2, 2], vec![1.0_f32, 2.0, 3.0, 4.0])?;
    /// assert_eq!(x.matmul(&x)?.to_vec::<f32>()?, [7.0, 10.0, 15.0, 22.0]);
    /// # Ok::<(), tilescope::Error>(())
    /// ```
    pub fn matmul(&self, other: &Self) -> Result<Self> {
        Step::Matmul.applied_to(&[self, other])
    }
}

impl Definition for Matmul {
    fn about(&self) -> About {
        About {
            title: "Matrix product",
            family: Family::Product,
            summary: "multiplies rows by columns, as in a linear or dense layer",
            operands: &["left", "right"],
            arity: Arity::tensors(2),
            fields: &[],
        }
    }

    fn resolve(&self, operands: &[Operand], typing: &Typing) -> Result<Op> {
        let shapes = [operands[0].shape(), operands[1].shape()];
        if let Some(slot) = shapes.iter().position(|shape| shape.is_empty()) {
            refuse!(about "this rank", at "inputs[{slot}]", "a matrix product takes no scalar; multiply by it");
        }
        let batches = shapes.map(|shape| shape.len().saturating_sub(2));
        let batch = batches[0].max(batches[1]);
        let [row, inner, column] = [batch, batch + 1, batch + 2];
        // A vector has only the inner axis.
        let rows = if shapes[0].len() > 1 { vec![row] } else { vec![] };
        let columns = if shapes[1].len() > 1 { vec![column] } else { vec![] };
        let batched =
            |count: usize, rest: &[&[usize]]| (batch - count..batch).chain(rest.concat()).collect();
        let inputs =
            [batched(batches[0], &[&rows, &[inner]]), batched(batches[1], &[&[inner], &columns])];
        let labels =
            Labels::meeting(&shapes, &inputs, batched(batch, &[&rows, &columns]), &[inner])?;
        super::resolve(labels, operands, typing)
    }

    fn describe(&self, operands: &[String]) -> String {
        format!("{} @ {}", operands[0], operands[1])
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        Starter::default().with("w", weights(&[shape.last().copied().unwrap_or(1), 2]))
    }

    fn example(&self) -> Value {
        json!({"input": counting(&[2, 3]), "tensors": {"w": weights(&[3, 4])}, "upstream": {"kind": "count"}})
    }
}
