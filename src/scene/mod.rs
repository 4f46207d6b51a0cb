//! The scene format, and running its steps forward and backward.

pub(crate) mod json;
mod methods;
mod plan;
mod run;
mod source;
#[cfg(test)]
mod tests;
mod upstream;

pub use self::run::{Run, run};
pub(crate) use self::{
    plan::Plan,
    source::{Source, TensorJson},
    upstream::{Upstream, UpstreamPick},
};
use crate::error::Result;
use crate::ops::Step;
use crate::rules::{DEFAULT_OPSET, Rules, Setting};
use crate::tensor::{Signature, Tensor};
use crate::tiles::Target;

/// An input, a chain of steps, and the machine and rules that they run under.
///
/// ```
/// use tilescope::{Scene, run};
///
/// let scene = Scene::from_json(r#"{
///     "version": 1,
///     "input": { "dtype": "float32", "shape": [3], "data": [1, 2, 3] },
///     "steps": [{ "op": "pad", "pads": [[2, 0]], "mode": "reflect" }]
/// }"#)?;
/// let result = run(&scene)?;
/// assert_eq!(result.value(1)?.to_vec::<f32>()?, [3.0, 2.0, 1.0, 2.0, 3.0]);
/// assert_eq!(result.gradient(0)?.unwrap().to_vec::<f32>()?, [1.0, 2.0, 2.0]);
/// # Ok::<(), tilescope::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) input: Source,
    pub(crate) steps: Vec<Step>,
    pub(crate) upstream: Upstream,
    pub(crate) target: Target,
    pub(crate) rules: Rules,
    pub(crate) opset: i64,
}

impl Scene {
    /// A scene with no steps yet, on the default target and under the default rules.
    pub fn new(input: Tensor) -> Self {
        let (upstream, target, rules) = Default::default();
        Self {
            input: Source::Tensor(input),
            steps: vec![],
            upstream,
            target,
            rules,
            opset: DEFAULT_OPSET,
        }
    }

    /// Reads a scene as the playground, links and the npm package write it.
    pub fn from_json(text: &str) -> Result<Self> {
        json::scene(json::parse(text)?, None, None)
    }

    /// Adds a step to the end of the chain.
    pub fn step(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }

    /// Sets the gradient that arrives at the last result, in place of ones.
    pub fn upstream(self, gradient: Tensor) -> Self {
        Self { upstream: Upstream::Given(Source::Tensor(gradient)), ..self }
    }

    /// Sets the machine.
    pub fn target(self, target: Target) -> Self {
        Self { target, ..self }
    }

    /// Sets whose behaviour to follow.
    pub fn rules(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    /// Sets the operator set that [`Rules::Onnx`] and [`Rules::Onnxruntime`] follow; 21 by default.
    pub fn opset(self, opset: u32) -> Self {
        Self { opset: opset.into(), ..self }
    }

    /// The chain.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub(crate) fn setting<'a>(&'a self, input: &'a Signature) -> Setting<'a> {
        Setting { input, opset: self.opset, target: &self.target }
    }
}
