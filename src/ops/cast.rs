//! Cast: the same numbers in another element type.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::definition::floats;
use super::operator::{computed, differentiated};
use super::{
    About, Arity, Definition, Explain, Family, Field, FieldKind, Labelling, Op, Operand, Operator,
    Paths, Slope, Starter, Step, Tensors, Typing, ValueRange,
};
use crate::error::Result;
use crate::kernels::convert;
use crate::lowering::{Flow, Graph, Lower, Site, Transfer, View};
use crate::tensor::{DType, Signature, Tensor};
use crate::writing::Working;

/// The options of a cast. Floats round to nearest, integers wrap around, and a float becomes an
/// integer by dropping its fraction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Cast {
    /// The result's type.
    pub(crate) dtype: DType,
}

impl Cast {
    /// Converts to this type.
    pub fn new(dtype: DType) -> Self {
        Self { dtype }
    }
}

impl Default for Cast {
    fn default() -> Self {
        Self::new(DType::Float32)
    }
}

impl Tensor {
    /// Converts the cells to another element type.
    pub fn cast(&self, options: &Cast) -> Result<Self> {
        Step::Cast(options.clone()).applied_to(&[self])
    }
}

impl Definition for Cast {
    fn about(&self) -> About {
        About {
            title: "Cast",
            family: Family::Arithmetic,
            summary: "converts to another element type, as astype does",
            operands: &["input"],
            arity: Arity::tensors(1),
            fields: &[Field { key: "dtype", label: "type", kind: FieldKind::Type, default: None }],
        }
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        Ok(Op::array(CastOp { output: Signature::new(self.dtype, operands[0].shape()) }))
    }

    fn describe(&self, operands: &[String]) -> String {
        format!("{} as {}", operands[0], self.dtype)
    }

    fn starter(&self, _: &[usize]) -> Starter {
        Starter::options(json!({"dtype": "float16"}))
    }

    fn example(&self) -> Value {
        let input = floats(&[2, 3], &[0.1, -1.5, 2.7, 257.0, 2049.0, 70_000.0]);
        json!({"input": input, "step": {"dtype": "float16"}})
    }
}

#[derive(Clone, Debug)]
struct CastOp {
    output: Signature,
}

impl Operator for CastOp {
    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, operands: &[Operand]) -> Labelling {
        Labelling::alike(operands).elementwise()
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        convert(&inputs[0], self.output.dtype)
    }

    fn backward(&self, _: usize, inputs: &[Tensor], _: &Tensor, dy: &Tensor) -> Result<Tensor> {
        convert(dy, inputs[0].dtype())
    }
}

impl Lower for CastOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let storage = site.allocate(graph, &self.output, Some(site.x()));
        let local = Transfer { from: site.x(), to: storage, flow: Flow::Operand };
        Ok(computed(
            self,
            graph,
            site,
            &format!("Cast to {}", self.output.dtype),
            storage,
            vec![local],
        ))
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let storage = graph.allocate_like(site.name, site.x());
        let fetch = Transfer { from: site.incoming, to: storage, flow: Flow::Operand };
        Ok(differentiated(self, graph, site, "Cast the gradient back", storage, vec![fetch]))
    }
}

impl Explain for CastOp {
    fn paths(&self, _: &Tensors, _: usize) -> Result<Paths> {
        Ok(Paths::default())
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        let (x, dtype) = (&at.inputs[0], self.output.dtype);
        Working::formula(format!("{dtype}({}) = {dtype}({})", x.cell(result), x.exact(result)))
    }

    fn slope<'a>(&self, _: &'a Tensors, _: usize, _: &[usize], _: &[usize]) -> Slope<'a> {
        Slope::one()
    }

    fn source_axis(&self, _: usize, result_axis: usize) -> Option<usize> {
        Some(result_axis)
    }

    fn origins(&self, _: &Tensors, of_inputs: &[Tensor]) -> Result<Tensor> {
        Ok(of_inputs[0].clone())
    }

    fn range(&self) -> ValueRange {
        ValueRange::Inherited
    }
}
