//! Concat: tensors side by side along one axis.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::definition::{counting, weights};
use super::labels::clash;
use super::{
    About, Arity, Definition, Explain, Family, Field, FieldKind, Labelling, Op, Operand, Operator,
    Paths, Slope, Starter, Step, Tensors, Typing, ValueRange,
};
use crate::error::{At, Result, refuse};
use crate::kernels::{self, AxisRule, convert};
use crate::limits::MAX_OPERANDS;
use crate::lowering::{Graph, Lower, Mapping, Site, View};
use crate::tensor::{DType, Lanes, Signature, Tensor, Whole, shape};
use crate::writing::{Working, notation};

/// The options of a concatenation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Concat {
    /// The axis to join along; 0 by default.
    #[serde(default)]
    pub(crate) axis: Whole,
}

impl Concat {
    /// Joins along the first axis.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the axis to join along.
    pub fn axis(self, axis: i64) -> Self {
        Self { axis: Whole(axis) }
    }
}

impl Tensor {
    /// Joins `others` onto this tensor along one axis.
    pub fn concat(&self, others: &[&Self], options: &Concat) -> Result<Self> {
        Step::Concat(options.clone()).applied_to(&[&[self], others].concat())
    }
}

impl Definition for Concat {
    fn about(&self) -> About {
        About {
            title: "Concat",
            family: Family::Rearranging,
            summary: "joins tensors along one axis, as cat does",
            operands: &["part"],
            arity: Arity { most: MAX_OPERANDS, ..Arity::tensors(1) },
            fields: &[Field {
                key: "axis",
                label: "axis",
                kind: FieldKind::Whole,
                default: Some("0"),
            }],
        }
    }

    fn resolve(&self, operands: &[Operand], typing: &Typing) -> Result<Op> {
        let shapes: Vec<&[usize]> = operands.iter().map(Operand::shape).collect();
        let rank = shapes[0].len();
        let axis = shape::axis(self.axis, rank).at("axis")?;
        let mut parts: Vec<Range<usize>> = vec![];
        let mut sizes: Vec<i128> = shapes[0].iter().map(|&len| len as i128).collect();
        sizes[axis] = 0;
        for (slot, own) in shapes.iter().enumerate() {
            if own.len() != rank {
                refuse!(at "inputs[{slot}]", "this part has rank {}, but the first has rank {rank}", own.len());
            }
            if let Some(other) = (0..rank).find(|&i| i != axis && own[i] != shapes[0][i]) {
                return Err(clash(&shapes, [[0, other], [slot, other]], false));
            }
            parts.push(sizes[axis] as usize..(sizes[axis] as usize).saturating_add(own[axis]));
            sizes[axis] += own[axis] as i128;
        }
        let dtype = (typing.common)(operands).at("inputs")?;
        let output = Signature::new(dtype, shape::checked(sizes).at("inputs")?);
        Ok(Op::array(ConcatOp { axis, parts, output }))
    }

    fn describe(&self, operands: &[String]) -> String {
        format!("{} joined along axis {}", notation::and_list(operands), self.axis)
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        Starter::default().with("b", weights(shape))
    }

    fn example(&self) -> Value {
        json!({"input": counting(&[3, 3]), "tensors": {"b": weights(&[3, 2])}, "step": {"axis": 1}, "upstream": {"kind": "count"}})
    }
}

#[derive(Clone, Debug)]
struct ConcatOp {
    axis: usize,
    /// Where each input lies along the axis.
    parts: Vec<Range<usize>>,
    output: Signature,
}

impl ConcatOp {
    fn window(&self, slot: usize) -> Vec<AxisRule> {
        let mut rules: Vec<_> = self.output.shape.iter().copied().map(AxisRule::identity).collect();
        rules[self.axis] = AxisRule::range(self.output.shape[self.axis], self.parts[slot].clone());
        rules
    }
}

impl Operator for ConcatOp {
    fn is_view(&self) -> bool {
        true
    }

    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, operands: &[Operand]) -> Labelling {
        Labelling::along(operands, self.axis..=self.axis)
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        let parts = inputs.iter().map(|input| convert(input, self.output.dtype));
        kernels::concat(&parts.collect::<Result<Vec<_>>>()?, self.axis)
    }

    fn backward(&self, slot: usize, inputs: &[Tensor], _: &Tensor, dy: &Tensor) -> Result<Tensor> {
        convert(&kernels::gather(dy, &self.window(slot), 0)?, inputs[slot].dtype())
    }
}

/// The view itself, or a copy of it on the same tiles if it is of another type.
fn in_type(graph: &mut Graph, name: &str, view: View, dtype: DType) -> View {
    if graph.signature(view).dtype == dtype {
        return view;
    }
    let storage =
        graph.allocate(name, Signature::new(dtype, graph.shape(view)), Mapping::Like(view));
    graph.compute(&format!("Cast to {dtype}"), storage, &[view], move |values| {
        convert(&values[0], dtype)
    })
}

impl Lower for ConcatOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let name = format!("part of {}", site.name);
        let parts = site
            .inputs
            .iter()
            .map(|&part| in_type(graph, &name, part, self.output.dtype))
            .collect();
        let view = graph.concat_sharing(parts, self.axis);
        Ok(graph.noted_view("Concat", view, "A view: each part keeps its storage and its tiles."))
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let part = graph.index(site.incoming, &self.window(site.slot));
        graph.noted_view(&format!("Slice out {}", site.name), part, "A view of the gradient.");
        Ok(in_type(graph, site.name, part, graph.signature(site.x()).dtype))
    }
}

impl Explain for ConcatOp {
    fn paths(&self, at: &Tensors, slot: usize) -> Result<Paths> {
        let (part, shape) = (&self.parts[slot], at.inputs[slot].values.shape());
        let (lanes, len) =
            (Lanes::along(self.axis..self.axis + 1, shape), self.output.shape[self.axis]);
        Ok(Paths::default().in_runs(lanes, len, vec![[0, part.start, part.len()]]))
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        let slot = self.parts.partition_point(|part| part.end <= result[self.axis]);
        let mut source = result.to_vec();
        source[self.axis] -= self.parts[slot].start;
        Working::formula(at.inputs[slot].cell(&source))
    }

    fn slope<'a>(&self, _: &'a Tensors, _: usize, _: &[usize], _: &[usize]) -> Slope<'a> {
        Slope::one()
    }

    fn source_axis(&self, _: usize, result_axis: usize) -> Option<usize> {
        Some(result_axis)
    }

    fn origins(&self, _: &Tensors, of_inputs: &[Tensor]) -> Result<Tensor> {
        kernels::concat(of_inputs, self.axis)
    }

    fn range(&self) -> ValueRange {
        ValueRange::Own
    }

    fn keeps_units(&self, _: usize) -> bool {
        true
    }
}
