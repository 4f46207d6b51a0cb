//! The scene format, and running its steps forward and backward.

mod backprop;
mod cancelling;
mod captions;
mod coded;
mod counts;
pub(crate) mod json;
mod plan;
mod program;
mod run;
pub(crate) mod sharded;
mod source;
#[cfg(test)]
mod tests;
mod titles;
mod topology;
mod trainer;
mod upgrade;
mod upstream;

#[cfg(target_family = "wasm")]
#[cfg(any(feature = "package", feature = "page"))]
pub(crate) use self::upgrade::Upgrade;
pub(crate) use self::{
    backprop::GradientReach,
    captions::Captions,
    plan::Plan,
    program::{LoweredScene, Pass},
    source::{Fill, Source, TensorJson},
    titles::Titles,
    topology::{Input, Origin, Topology, Wiring, check_name},
    upstream::{ClassLabels, Upstream, UpstreamPick},
};
pub use self::{
    counts::ModuleCounts,
    run::{Run, run},
    sharded::{CollectiveCall, Direction},
    trainer::Trainer,
};
use std::collections::BTreeMap;
use std::sync::Arc;

use crate::error::Result;
use crate::frameworks::{DEFAULT_OPSET, Rules, Setting};
use crate::mesh::Mesh;
use crate::ops::{Operand, Step};
use crate::script::Script;
use crate::tensor::Tensor;
use crate::tiles::{Placement, Target};

/// Inputs, the steps that compute from them, and the machine and rules that they run under.
///
/// ```
/// use tilescope::{Scene, run};
///
/// let scene = Scene::from_json(r#"{
///     "version": 2,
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
    pub(crate) tensors: Vec<(String, Source)>,
    pub(crate) steps: Vec<Step>,
    /// One for each step.
    pub(crate) wiring: Vec<Wiring>,
    pub(crate) captions: Captions,
    pub(crate) upstream: Upstream,
    pub(crate) target: Target,
    /// If set, tensors are sharded over its devices, and not placed on the target's tiles.
    pub(crate) mesh: Option<Mesh>,
    /// Where each placed tensor lies, by its name.
    pub(crate) placement: BTreeMap<String, Placement>,
    pub(crate) rules: Rules,
    pub(crate) opset: i64,
    /// If false, tensors have shapes but no cells.
    pub(crate) has_values: bool,
    /// Set if the inputs and the steps were made from code.
    pub(crate) script: Option<Arc<Script>>,
}

impl Scene {
    /// A scene with no steps yet, on the default target and under the default rules.
    pub fn new(input: Tensor) -> Self {
        let (upstream, target, rules) = Default::default();
        Self {
            input: Source::Tensor(input),
            tensors: vec![],
            steps: vec![],
            wiring: vec![],
            captions: Captions::default(),
            upstream,
            target,
            rules,
            opset: DEFAULT_OPSET,
            mesh: None,
            placement: BTreeMap::new(),
            has_values: true,
            script: None,
        }
    }

    /// Reads a scene as the playground, links and the npm package write it.
    pub fn from_json(text: &str) -> Result<Self> {
        json::scene(json::parse(text)?, json::Supplied::default())
    }

    /// Adds a further input. The first is named `x`.
    pub fn tensor(mut self, name: &str, tensor: Tensor) -> Self {
        self.tensors.push((name.into(), Source::Tensor(tensor)));
        self
    }

    /// Adds a step that reads the previous result.
    pub fn step(mut self, step: Step) -> Self {
        self.steps.push(step);
        self.wiring.push(Wiring::default());
        self
    }

    /// Adds a step that reads `inputs`, and names its result. An input is the name of a tensor or
    /// of an earlier result, or a number such as `"0.5"`.
    ///
    /// ```
    /// use tilescope::{Scene, Step, Tensor, run};
    ///
    /// let x = Tensor::from_vec(&[2], vec![1.0_f32, 2.0])?;
    /// let w = Tensor::from_vec(&[2], vec![3.0_f32, -4.0])?;
    /// let scene = Scene::new(x)
    ///     .tensor("w", w)
    ///     .named_step("z", Step::Mul, &["x", "w"])
    ///     .named_step("y", Step::Add, &["z", "x"]);
    /// let result = run(&scene)?;
    /// assert_eq!(result.gradient(result.id("x")?)?.unwrap().to_vec::<f32>()?, [4.0, -3.0]);
    /// # Ok::<(), tilescope::Error>(())
    /// ```
    pub fn named_step(mut self, name: &str, step: Step, inputs: &[&str]) -> Self {
        let inputs = inputs.iter().map(|&input| input.into()).collect();
        self.steps.push(step);
        self.wiring.push(Wiring { inputs: Some(inputs), name: Some(name.into()), scope: vec![] });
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

    /// Sets the devices over which [`Placement::shard`] splits tensors.
    pub fn mesh(self, mesh: Mesh) -> Self {
        Self { mesh: Some(mesh), ..self }
    }

    /// Sets where an input or a computed result lies.
    pub fn place(mut self, name: &str, placement: Placement) -> Self {
        self.placement.insert(name.into(), placement);
        self
    }

    /// Sets whose behaviour to follow.
    pub fn rules(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    /// Sets the operator set that [`Rules::Onnx`] and [`Rules::Onnxruntime`] follow; 21 by default.
    pub fn opset(self, opset: u32) -> Self {
        Self { opset: opset.into(), ..self }
    }

    /// The steps, in order.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The id of a tensor by any of its names. Code can give it several.
    pub(crate) fn id(&self, topology: &Topology, name: &str) -> Result<usize> {
        if let Some(id) = topology.find(name) {
            return Ok(id);
        }
        // A module's child is `layers[0]` in code, and `layers.0` among its parameters.
        let words = |path| str::split(path, ['.', '[', ']']).filter(|word: &&str| !word.is_empty());
        let mut aliases = self.script.iter().flat_map(|script| &script.aliases);
        let alias = aliases.find(|(alias, _)| words(alias).eq(words(name)));
        topology.id(alias.map_or(name, |(_, own)| own))
    }

    pub(crate) fn setting<'a>(&'a self, operands: &'a [Operand]) -> Setting<'a> {
        Setting::new(operands, self.opset, &self.target)
    }

    /// A step as a scene writes it, with the wiring of step `k`.
    pub(crate) fn written(&self, k: usize, step: &Step) -> serde_json::Value {
        #[derive(serde::Serialize)]
        struct WrittenStep<'a> {
            #[serde(flatten)]
            step: &'a Step,
            #[serde(flatten)]
            wiring: &'a Wiring,
        }
        serde_json::json!(WrittenStep { step, wiring: &self.wiring[k] })
    }
}
