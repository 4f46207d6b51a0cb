//! Stop gradient: the same cells, with the gradient held back or sent elsewhere.

use serde_json::{Value, json};

use super::definition::floats;
use super::{
    About, Arity, Definition, Explain, Family, GradientFlow, Labelling, Op, Operand, Operator,
    Paths, Slope, Step, Tensors, Typing, ValueRange,
};
use crate::error::{Result, refuse};
use crate::lowering::{Graph, Lower, Site, View};
use crate::tensor::{Signature, Tensor};
use crate::writing::Working;

pub(super) struct StopGradient;

impl Tensor {
    /// The same cells. As a step of a scene, it passes no gradient back.
    pub fn stop_gradient(&self) -> Result<Self> {
        Step::StopGradient.applied_to(&[self])
    }
}

impl Definition for StopGradient {
    fn about(&self) -> About {
        About {
            title: "Stop gradient",
            family: Family::Rearranging,
            summary: "passes no gradient back, as detach does; a second input gets it instead",
            operands: &["input", "straight through to"],
            arity: Arity { least: 1, most: 2, numbers: false },
            fields: &[],
        }
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        let output = operands[0].signature.clone();
        if let Some(other) = operands.get(1).filter(|other| other.signature != output) {
            refuse!(at "inputs[1]", "the gradient is {output}, so it cannot go straight through to {}", other.signature);
        }
        Ok(Op::array(StopGradientOp { output }))
    }

    fn describe(&self, operands: &[String]) -> String {
        match operands.get(1) {
            Some(other) => format!("{}, with its gradient sent to {other}", operands[0]),
            None => format!("{}, with its gradient stopped", operands[0]),
        }
    }

    fn example(&self) -> Value {
        let rounded = floats(&[4], &[0.0, 1.0, 2.0, -1.0]);
        json!({
            "input": floats(&[4], &[0.2, 0.9, 1.7, -1.2]),
            "tensors": {"rounded": rounded},
            "step": {"inputs": ["rounded", "x"]},
            "upstream": {"kind": "count"},
        })
    }
}

#[derive(Clone, Debug)]
struct StopGradientOp {
    output: Signature,
}

impl Operator for StopGradientOp {
    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, operands: &[Operand]) -> Labelling {
        Labelling::alike(operands).elementwise()
    }

    fn is_view(&self) -> bool {
        true
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        Ok(inputs[0].clone())
    }

    fn backward(&self, slot: usize, _: &[Tensor], _: &Tensor, dy: &Tensor) -> Result<Tensor> {
        if slot == 0 { Tensor::full(&self.output, 0) } else { Ok(dy.clone()) }
    }

    fn gradient_flow(&self, slot: usize) -> GradientFlow {
        if slot == 0 { GradientFlow::Zero } else { GradientFlow::Flows }
    }
}

impl Lower for StopGradientOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        Ok(graph.noted_view(
            "Stop gradient",
            site.x(),
            "A view: nothing is stored, and nothing moves.",
        ))
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        Ok(graph.noted_view("Pass straight through", site.incoming, "A view of the gradient."))
    }
}

impl Explain for StopGradientOp {
    fn paths(&self, _: &Tensors, _: usize) -> Result<Paths> {
        Ok(Paths::default())
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        let reason = match at.inputs.get(1) {
            Some(other) => format!("its gradient goes to {} instead", other.cell(result)),
            None => "its gradient stops here".into(),
        };
        Working { reason, ..Working::formula(at.inputs[0].cell(result)) }
    }

    fn slope<'a>(&self, _: &'a Tensors, slot: usize, _: &[usize], _: &[usize]) -> Slope<'a> {
        if slot == 0 { Slope::none("the gradient is stopped".into()) } else { Slope::one() }
    }

    fn source_axis(&self, _: usize, result_axis: usize) -> Option<usize> {
        Some(result_axis)
    }

    fn origins(&self, _: &Tensors, of_inputs: &[Tensor]) -> Result<Tensor> {
        self.forward(of_inputs)
    }

    fn range(&self) -> ValueRange {
        ValueRange::Inherited
    }
}
