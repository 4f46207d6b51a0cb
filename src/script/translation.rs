//! What a run of code is translated to: the inputs and steps of one scene.

use std::collections::{BTreeMap, BTreeSet};

use super::naming::Clue;
use super::scopes::LayerScope;
use super::training::{Position, WeightKey};
use super::{CodeOptimizer, Conditions, Occasion, Output};
use crate::error::Span;
use crate::frameworks::{Dialect, Rules};
use crate::mesh::Mesh;
use crate::ops::Step;
use crate::tensor::{Scalar, Signature, Tensor};
use crate::tiles::Placement;

/// Code as inputs and steps, each with the place in the text that made it.
#[derive(Clone, Debug)]
pub struct Script {
    pub code: String,
    /// Its `library` is that of the given tensors.
    pub conditions: Conditions,
    /// The scene's own rules, or else those of the result's library.
    pub rules: Rules,
    /// There is always at least one. If there are no steps, the first is the result.
    pub inputs: Vec<ScriptInput>,
    pub steps: Vec<ScriptStep>,
    /// The mesh on which the code places tensors. `shardings` has their placements, by name.
    pub mesh: Option<Mesh>,
    pub shardings: BTreeMap<String, Placement>,
    /// The names of the scene's own tensors, in the order in which the code was handed them.
    pub given: Vec<String>,
    /// If false, the code made no tensor, and the only input is an empty placeholder.
    pub has_tensors: bool,
    pub has_backward: bool,
    /// The gradient that the code passes to its backward pass.
    pub upstream: Option<Tensor>,
    /// Each further variable or path that holds a tensor, with that tensor's name.
    pub aliases: Vec<(String, String)>,
    /// For each variable that changed after the gradients were taken: the name of its tensor now,
    /// and of the one then.
    pub earlier: Vec<(String, String)>,
    /// The tensors whose gradients cannot be shown, each with the reason.
    pub unshown: Vec<(String, &'static str)>,
    /// Each expression and each statement whose value is a tensor, with that tensor's name.
    pub expressions: Vec<(Span, String)>,
    pub statements: Vec<(Span, String)>,
    pub warnings: Vec<(Span, String)>,
    pub was_excused: bool,
    /// If the run ended at an error, the scope of the layer that was running.
    pub unfinished: Option<usize>,
    /// The class of the tensor in each variable and path, such as `torch.Tensor`.
    pub classes: Vec<(String, &'static str)>,
    pub has_random: bool,
    /// Whether any random numbers are Tilescope's own, and not the library's.
    pub has_own_random: bool,
    pub scopes: Vec<LayerScope>,
    pub occasions: Vec<Occasion>,
    /// The name of each tensor, by its number in the run. That number is the same whenever the code
    /// is run.
    pub names: BTreeMap<usize, String>,
    /// For each tensor's name, what its title can be made from.
    pub clues: BTreeMap<String, Clue>,
    /// The names of the operands of the last step that was refused, where they are in the scene.
    pub refused: Vec<Option<String>>,
    pub calls: Vec<String>,
    pub output: Output,
    pub optimizer: Option<CodeOptimizer>,
    /// Which of its run's scenes it is.
    pub position: Position,
    /// How many iterations the scene covers. That is 1 for a single iteration, and for the closing
    /// scene.
    pub iterations: usize,
    /// The iteration that the steps are from, if any. `weights` has that iteration's weights, by
    /// name.
    pub iteration: Option<usize>,
    pub weights: Vec<(String, WeightKey)>,
    /// The names of the leaves that require gradients. Parameters are among them, and buffers are
    /// not.
    pub leaves: BTreeSet<String>,
}

#[derive(Clone, Debug)]
pub struct ScriptInput {
    pub name: String,
    pub source: InputSource,
    pub role: InputRole,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum InputRole {
    /// An input that the program works on.
    Data,
    /// An input that a layer makes as it runs, and assigns to a variable.
    Local,
    /// An input that an object holds, or that only serves a call.
    Weight,
}

#[derive(Clone, Debug)]
pub enum InputSource {
    /// One of the scene's own tensors, by the name that it has there.
    Given(String),
    Made(Tensor),
    /// An input without cells, in a scene that has shapes alone.
    Unknown(Signature),
}

#[derive(Clone, Debug)]
pub struct ScriptStep {
    pub name: String,
    pub step: Step,
    pub dialect: Dialect,
    /// Each operand is a tensor's name, or a number.
    pub inputs: Vec<std::result::Result<String, Scalar>>,
    /// The tensors that its gradient goes to through the code's own `backward` function.
    pub hidden: Vec<String>,
    pub scope: Option<usize>,
    pub occasion: Option<usize>,
    pub(super) is_whole_call: bool,
    /// How many tensors its call made, over all the times that the call ran.
    pub made_by_call: usize,
    /// Among all the tensors of the run.
    pub position: usize,
    pub span: Span,
}

impl Script {
    /// Whether step `k` is the only tensor that its call or operator made, each time that it ran.
    pub fn is_whole_call(&self, k: usize) -> bool {
        self.steps[k].is_whole_call
    }
}
