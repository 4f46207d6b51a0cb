//! Index and take along: single cells, looked up by tensors of indices.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{PickOp, Rule};
use crate::error::{At, Result, refuse};
use crate::kernels::{indices_of, rearrange, take_in_rows};
use crate::limits::MAX_RANK;
use crate::ops::definition::counting;
use crate::ops::labels::Labels;
use crate::ops::typing::require_indices;
use crate::ops::{
    About, Arity, Definition, Family, Field, FieldKind, Op, Operand, Starter, Step, Typing,
};
use crate::tensor::{DType, Signature, Tensor, Whole, memory, shape};

/// The options of an index, which is NumPy's advanced indexing of adjacent axes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Index {
    /// The axis that the first tensor of indices counts along; 0 by default. The others take the axes
    /// after it, and the shape that they broadcast to takes the place of all these axes.
    #[serde(default)]
    pub(crate) axis: Whole,
}

impl Index {
    /// Indexes the leading axes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the axis that the first tensor of indices counts along.
    pub fn axis(self, axis: i64) -> Self {
        Self { axis: Whole(axis) }
    }
}

/// The options of a take along, which is NumPy's `take_along_axis`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct TakeAlong {
    /// The axis that the indices count along; the last by default. The other axes are broadcast.
    #[serde(default = "Whole::last_axis")]
    pub(crate) axis: Whole,
}

impl Default for TakeAlong {
    fn default() -> Self {
        Self::new()
    }
}

impl TakeAlong {
    /// Along the last axis.
    pub fn new() -> Self {
        Self { axis: Whole::last_axis() }
    }

    /// Sets the axis that the indices count along.
    pub fn axis(self, axis: i64) -> Self {
        Self { axis: Whole(axis) }
    }
}

impl Tensor {
    /// Looks up adjacent axes, each in one of `indices`. A negative index counts from the end.
    pub fn index(&self, indices: &[&Self], options: &Index) -> Result<Self> {
        Step::Index(options.clone()).applied_to(&[&[self], indices].concat())
    }

    /// Looks up each of `indices` in its own lane. A negative index counts from the end.
    pub fn take_along(&self, indices: &Self, options: &TakeAlong) -> Result<Self> {
        Step::TakeAlong(options.clone()).applied_to(&[self, indices])
    }
}

fn indices(shape: &[usize], data: &[i8]) -> Value {
    json!({"dtype": "int64", "shape": shape, "data": data})
}

impl Definition for Index {
    fn about(&self) -> About {
        About {
            title: "Index",
            family: Family::Indexing,
            summary: "looks up several axes at once, as x[rows, columns] does",
            operands: &["input", "indices", "next indices"],
            arity: Arity { least: 2, most: MAX_RANK + 1, numbers: false },
            fields: const { &[Field::optional("axis", FieldKind::Whole, "0").labelled("first axis")] },
        }
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        let (rank, count) = (operands[0].signature.rank(), operands.len() - 1);
        let first = shape::axis(self.axis, rank).at("axis")?;
        if first + count > rank {
            refuse!(at "inputs", "there are {count} tensors of indices, but the input has only {} from axis {first} on", crate::writing::notation::counted((rank - first) as u64, "dimension"));
        }
        let own = operands[1..].iter().map(|indices| indices.signature.rank()).max().unwrap_or(0);
        let (end, result_rank) = (first + own, rank - count + own);
        let of_input = (0..first).chain(result_rank..result_rank + count).chain(end..result_rank);
        let of_indices =
            operands[1..].iter().map(|one| (end - one.signature.rank()..end).collect());
        let labels = [of_input.collect()].into_iter().chain(of_indices).collect_vec();
        lookup(operands, first, &labels, result_rank)
    }

    fn describe(&self, operands: &[String]) -> String {
        let indices = operands[1..].join(", ");
        format!("{} looked up at ({indices}), from axis {} on", operands[0], self.axis)
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        let rows = Starter::default().with("rows", indices(&[3], &[0, -1, 0]));
        if shape.len() > 1 { rows.with("columns", indices(&[3], &[-1, 0, -1])) } else { rows }
    }

    fn example(&self) -> Value {
        json!({
            "input": counting(&[3, 4]),
            "tensors": {"rows": indices(&[3], &[0, 2, 2]), "columns": indices(&[3], &[1, 3, 0])},
            "step": {"inputs": ["x", "rows", "columns"]},
            "upstream": {"kind": "count"},
        })
    }
}

impl Definition for TakeAlong {
    fn about(&self) -> About {
        About {
            title: "Take along",
            family: Family::Indexing,
            summary: "looks up cells in each row, as take_along_axis and torch.gather do",
            operands: &["input", "indices"],
            arity: Arity::tensors(2),
            fields: const { &[Field::optional("axis", FieldKind::Whole, "-1")] },
        }
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        let [rank, own] = [0, 1].map(|slot| operands[slot].signature.rank());
        if own != rank {
            refuse!(about "this rank", at "inputs[1]", "the input has rank {rank}, so the indices need that rank too, not {own}");
        }
        let axis = shape::axis(self.axis, rank).at("axis")?;
        let of_input = (0..rank).map(|own| if own == axis { rank } else { own }).collect();
        lookup(operands, axis, &[of_input, (0..rank).collect()], rank)
    }

    fn describe(&self, operands: &[String]) -> String {
        format!(
            "each lane of {} along axis {}, looked up at {}",
            operands[0], self.axis, operands[1]
        )
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        let own = [vec![1; shape.len().saturating_sub(1)], vec![3]].concat();
        Starter::default().with("ids", indices(&own, &[-1, 0, -1]))
    }

    fn example(&self) -> Value {
        let ids = indices(&[3, 2], &[1, 0, 3, 3, 0, 2]);
        json!({"input": counting(&[3, 4]), "tensors": {"ids": ids}, "upstream": {"kind": "count"}})
    }
}

/// The result's axes have the labels below `rank`, and those that are looked up have the others.
fn lookup(operands: &[Operand], first: usize, labels: &[Vec<usize>], rank: usize) -> Result<Op> {
    (1..operands.len()).try_for_each(|slot| require_indices(operands, slot))?;
    let (input, axes) = (operands[0].signature.clone(), first..first + operands.len() - 1);
    let shapes = operands.iter().map(Operand::shape).collect_vec();
    let mut labels = Labels::meeting(&shapes, labels, (0..rank).collect(), &[])?;
    labels.inputs[0][axes.clone()].fill(None);
    labels.sizes.truncate(rank);
    let output = Signature::new(input.dtype, labels.result_shape().at("inputs")?);
    Ok(Op::array(PickOp { rule: Rule::Lookup(axes), labels, input, output }))
}

impl PickOp {
    /// Each axis of the input adds its own part to an offset.
    pub(super) fn looked_up(&self, first: usize, indices: &[Tensor]) -> Result<Vec<u32>> {
        let (Labels { sizes, inputs, result }, shape) = (&self.labels, &self.input.shape);
        let mut offsets = vec![];
        for (axis, &len) in shape.iter().enumerate() {
            let (positions, axes) = match axis.checked_sub(first).filter(|&i| i < indices.len()) {
                Some(i) => (self.positions(&indices[i], axis, i + 1)?, &inputs[i + 1][..]),
                None => (memory::collected(0..len as u32)?, &inputs[0][axis..=axis]),
            };
            // The first axis's positions are the offsets so far, and often need no stretching.
            if axis == 0 && axes == result {
                offsets = positions;
            } else if self.output.size() > 0 {
                if axis == 0 {
                    offsets = memory::zeroed(self.output.size())?;
                }
                let positions = Tensor::from_words(DType::Uint32, &[positions.len()], positions);
                let spread = rearrange(&positions, axes, result, sizes)?;
                simd::index::add_axis(&mut offsets, len as u32, &spread.words()?);
            }
        }
        Ok(offsets)
    }

    /// The result, where each row of it reads one row of the input. That needs no table of offsets.
    pub(super) fn row_by_row(&self, x: &Tensor, indices: &[Tensor]) -> Result<Option<Tensor>> {
        let (Rule::Lookup(axes), [indices]) = (&self.rule, indices) else { return Ok(None) };
        let (shape, axis) = (&self.output.shape, axes.start);
        let is_last = axis + 1 == x.shape().len() && axis + 1 == shape.len();
        if !(is_last && indices.shape() == &shape[..] && x.shape()[..axis] == shape[..axis]) {
            return Ok(None);
        }
        let positions = self.positions(indices, axis, 1)?;
        take_in_rows(x, &positions, shape).map(Some)
    }

    /// The indices, each counted from the start.
    fn positions(&self, indices: &Tensor, axis: usize, slot: usize) -> Result<Vec<u32>> {
        let (cells, len) = (indices.cells()?, self.input.shape[axis] as f64);
        // Indices that broadcast to nothing look nothing up.
        let mut labels = self.labels.inputs[1..].iter().flatten().flatten();
        let count =
            if labels.any(|&label| self.labels.sizes[label] == 0) { 0 } else { indices.size() };
        let (mut positions, indices) = (memory::reserve(count)?, indices.contiguous()?);
        if let Some(all) = indices_of(&indices).filter(|_| count > 0)
            && simd::index::append_positions(all, len as u32, &mut positions)
        {
            return Ok(positions);
        }
        positions.clear();
        for offset in 0..count {
            let index = cells.number(offset);
            if !(-len..len).contains(&index) {
                refuse!(about "an index outside the table", at "inputs[{slot}]", "there is no index {} on axis {axis} of the input, which has {len} cells", cells.get(offset));
            }
            positions.push(if index < 0.0 { index + len } else { index } as u32);
        }
        Ok(positions)
    }
}
