//! Reshape: the same cells in the same flat order, under another shape.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::definition::counting;
use super::{
    About, Arity, Definition, Explain, Family, Field, FieldKind, Labelling, OnShards, Op, Operand,
    Operator, Paths, Picture, Slope, Starter, Step, Tensors, Typing, ValueRange,
};
use crate::error::{At, Result, refuse};
use crate::lowering::{Graph, Lower, Site, View};
use crate::tensor::{Signature, Tensor, Whole, shape};
use crate::writing::{Working, notation::grouped};

/// The options of a reshape.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Reshape {
    /// The result's shape. One size may be −1, which takes what is left.
    pub(crate) shape: Vec<Whole>,
}

impl Reshape {
    /// Takes the result's shape. One size may be −1, which takes what is left.
    pub fn new(shape: impl IntoIterator<Item = i64>) -> Self {
        Self { shape: Whole::list(shape) }
    }

    fn result_shape(&self, input: &Signature) -> Result<Vec<usize>> {
        let open = self.shape.iter().positions(|size| size.0 == -1).collect_vec();
        let sizes = self.shape.iter().map(|size| if size.0 == -1 { 1 } else { size.0.into() });
        let mut shape = shape::checked(sizes)?;
        let (cells, known) = (shape::cell_count(&input.shape), shape::cell_count(&shape));
        let from = shape::describe(&input.shape);
        match open[..] {
            [] if known != cells => {
                refuse!("{from} has {cells} cells, but {} has {known}", shape::describe(&shape))
            }
            [] => {}
            [i] if known == 0 => refuse!(at "[{i}]", "beside a size of 0, −1 could be any size"),
            [i] if cells % known != 0 => {
                refuse!(at "[{i}]", "{from} has {cells} cells, which is no multiple of {known}")
            }
            [i] => shape[i] = shape::checked([(cells / known).into()])?[0],
            [_, i, ..] => refuse!(at "[{i}]", "only one size may be −1"),
        }
        Ok(shape)
    }
}

impl Tensor {
    /// Gives the same cells, in the same flat order, another shape.
    pub fn reshape(&self, options: &Reshape) -> Result<Self> {
        Step::Reshape(options.clone()).applied_to(&[self])
    }
}

impl Definition for Reshape {
    fn about(&self) -> About {
        About {
            title: "Reshape",
            family: Family::Rearranging,
            summary: "keeps the flat order under another shape, as view and flatten do",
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
        let input = &operands[0].signature;
        let output = Signature::new(input.dtype, self.result_shape(input).at("shape")?);
        Ok(Op::array(ReshapeOp { from: input.shape.clone(), output }))
    }

    fn describe(&self, operands: &[String]) -> String {
        format!("{} reshaped to ({})", operands[0], self.shape.iter().join(", "))
    }

    fn starter(&self, _: &[usize]) -> Starter {
        Starter::options(json!({"shape": [-1]}))
    }

    fn example(&self) -> Value {
        json!({"input": counting(&[3, 4]), "step": {"shape": [2, -1]}, "upstream": {"kind": "count"}})
    }
}

#[derive(Clone, Debug)]
struct ReshapeOp {
    from: Vec<usize>,
    output: Signature,
}

impl Operator for ReshapeOp {
    fn is_view(&self) -> bool {
        true
    }

    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, _: &[Operand]) -> Labelling {
        let (from, to) = (&self.from, &self.output.shape);
        // Two axes that start at one place in the flat order have their coarsest cuts in common.
        let start = |shape: &[usize], axis: usize| {
            shape[..axis].iter().map(|&len| len as u64).product::<u64>()
        };
        let partner = |axis: usize| {
            (0..to.len())
                .find(|&own| to[own] > 1 && from[axis] > 1 && start(to, own) == start(from, axis))
        };
        let input: Vec<_> =
            (0..from.len()).map(|axis| partner(axis).filter(|_| !from.contains(&0))).collect();
        let result =
            (0..to.len()).map(|axis| Some(axis).filter(|_| input.contains(&Some(axis)))).collect();
        Labelling::new(vec![input], result)
            .on_shards(OnShards::Shaped(|shape| Step::Reshape(Reshape::new(shape))))
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        inputs[0].with_shape(&self.output.shape)
    }

    fn backward(&self, _: usize, _: &[Tensor], _: &Tensor, dy: &Tensor) -> Result<Tensor> {
        dy.with_shape(&self.from)
    }
}

impl Lower for ReshapeOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let view = graph.reshape(site.x(), &self.output.shape);
        Ok(graph.noted_view("Reshape", view, "A view: every cell keeps its element and its tile."))
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let view = graph.reshape(site.incoming, &self.from);
        Ok(graph.noted_view("Reshape back", view, "A view of the gradient."))
    }
}

impl Explain for ReshapeOp {
    fn paths(&self, _: &Tensors, _: usize) -> Result<Paths> {
        Ok(Paths::default())
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        let offset = shape::offset_of(result, &self.output.shape);
        Working {
            reason: format!("both are number {} in the flat order", grouped(offset as u64)),
            ..Working::formula(at.inputs[0].cell(&shape::index_of(offset, &self.from)))
        }
    }

    fn slope<'a>(&self, _: &'a Tensors, _: usize, _: &[usize], _: &[usize]) -> Slope<'a> {
        Slope::one()
    }

    /// An axis lives on if it has the same size, with as many cells before it.
    fn source_axis(&self, _: usize, result_axis: usize) -> Option<usize> {
        let place =
            |shape: &[usize], axis: usize| (shape[..axis].iter().product::<usize>(), shape[axis]);
        (0..self.from.len())
            .find(|&axis| place(&self.from, axis) == place(&self.output.shape, result_axis))
    }

    fn origins(&self, _: &Tensors, of_inputs: &[Tensor]) -> Result<Tensor> {
        self.forward(of_inputs)
    }

    fn range(&self) -> ValueRange {
        ValueRange::Inherited
    }

    fn picture(&self) -> Picture {
        Picture::Order
    }
}
