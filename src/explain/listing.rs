//! The steps that a scene's code made, and where each tensor appears in the code.

use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

use crate::error::Span;
use crate::frameworks::Rules;
use crate::limits::MAX_TENSORS;
use crate::scene::{ModuleCounts, Run};
use crate::script::{CodeOptimizer, InputRole, InputSource, Occasion, Output};
use crate::tensor::shape;

/// The most shapes that are shown at the end of one line.
const MAX_SHAPES: usize = 4;
const SEEDING: [&str; 6] = ["manual_seed", "seed", "default_rng", "RandomState", "key", "PRNGKey"];

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    pub rules: Rules,
    /// The steps as a scene would write them, each with its inputs and its name.
    #[cfg_attr(target_family = "wasm", tsify(type = "(Step & Wiring)[]"))]
    pub steps: Vec<Value>,
    /// For each step, whether it is the whole of one call, whose arguments a form can then change.
    pub is_whole_call: Vec<bool>,
    /// For each step, how many steps its call made. A call in a loop makes one at each turn.
    pub steps_of_call: Vec<usize>,
    /// One for each step.
    pub situations: Vec<Situation>,
    pub occasions: Vec<Occasion>,
    pub inputs: Vec<String>,
    pub input_roles: Vec<InputRole>,
    /// Those inputs that are the scene's own tensors, under their own names.
    pub given: Vec<String>,
    /// The scene's own tensors that the code never reads, by their names as inputs.
    pub unread: Vec<String>,
    /// Every expression that gives a tensor. `definitions` has only the one that made each tensor.
    /// Their `text` is the tensor's name.
    pub expressions: Vec<Remark>,
    pub definitions: Vec<Remark>,
    /// The shapes that each statement gives.
    pub shapes: Vec<Remark>,
    pub warnings: Vec<Remark>,
    /// Whether the code went on where its library would have stopped, as `"strict": false` allows.
    pub was_excused: bool,
    /// Whether the code sets a seed whose draws can be the library's own.
    pub is_seeded: bool,
    /// The class of the tensor in each variable, such as `torch.Tensor`.
    pub classes: Vec<(String, &'static str)>,
    /// Whether the code draws random numbers that are Tilescope's own, and not its library's.
    pub has_random: bool,
    pub modules: Vec<ModuleCounts>,
    /// The first of PyTorch's optimisers that the code builds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub optimizer: Option<CodeOptimizer>,
    /// If false, the scene has only an empty placeholder for an input, and there is nothing to
    /// draw.
    pub has_tensors: bool,
    #[cfg_attr(target_family = "wasm", tsify(type = "CodeOutput"))]
    pub output: Output,
}

/// The innermost occasion that a step lies in, and the variable that was given its result.
#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Situation {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub occasion: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variable: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Remark {
    pub from: usize,
    pub to: usize,
    pub text: String,
}

impl Run {
    pub(crate) fn listing(&self) -> Option<Listing> {
        let (scene, script) = (self.scene(), self.scene().script.as_ref()?);
        // For each byte of the code, its offset in UTF-16 units, as JavaScript counts.
        let mut places = vec![0];
        for letter in script.code.chars() {
            let next = places[places.len() - 1] + letter.len_utf16();
            places.resize(places.len() + letter.len_utf8(), next);
        }
        let remark = |(span, text): (Span, String)| Remark {
            from: places[span.from],
            to: places[span.to],
            text,
        };
        let shape = |name: &String| {
            self.id(name).and_then(|id| self.shape(id)).map_or(String::new(), shape::describe)
        };
        // A line in a loop may give thousands of tensors in a row.
        let shapes = |parts: &[(Span, String)]| {
            let all = parts.iter().map(|(_, name)| name).unique().map(shape).collect_vec();
            if all.len() <= MAX_SHAPES {
                return all.join(", ");
            }
            all.iter().map(String::as_str).unique().take(MAX_SHAPES).chain(["…"]).join(", ")
        };
        let statements =
            script.statements.chunk_by(|a, b| a.0 == b.0).unique_by(|parts| parts[0].0.from);
        let inputs = script.inputs.iter().map(|input| (input.span, input.name.clone()));
        let is_own = |input: &&crate::script::ScriptInput| matches!(&input.source, InputSource::Given(name) if *name == input.name);
        let is_unread = |input: &&crate::script::ScriptInput| {
            matches!(input.source, InputSource::Given(_))
                && script.expressions.iter().all(|(_, name)| *name != input.name)
        };
        Some(Listing {
            rules: scene.rules,
            steps: scene.steps.iter().enumerate().map(|(k, step)| scene.written(k, step)).collect(),
            is_whole_call: (0..scene.steps.len()).map(|k| script.is_whole_call(k)).collect(),
            steps_of_call: script.steps.iter().map(|step| step.made_by_call).collect(),
            inputs: script.inputs.iter().map(|input| input.name.clone()).collect(),
            input_roles: script.inputs.iter().map(|input| input.role).collect(),
            situations: script
                .steps
                .iter()
                .map(|step| Situation {
                    occasion: step.occasion,
                    variable: script.clues[&step.name].variable.clone(),
                })
                .collect(),
            occasions: script.occasions.clone(),
            given: script.inputs.iter().filter(is_own).map(|input| input.name.clone()).collect(),
            unread: script
                .inputs
                .iter()
                .filter(is_unread)
                .map(|input| input.name.clone())
                .collect(),
            expressions: script.expressions.iter().cloned().map(remark).collect(),
            definitions: inputs
                .chain(script.steps.iter().map(|step| (step.span, step.name.clone())))
                .map(remark)
                .collect(),
            shapes: statements.map(|parts| remark((parts[0].0, shapes(parts)))).collect(),
            warnings: script.warnings.iter().cloned().map(remark).collect(),
            was_excused: script.was_excused,
            is_seeded: script.calls.iter().any(|call| SEEDING.contains(&call.as_str())),
            classes: script.classes.iter().take(MAX_TENSORS).cloned().collect(),
            has_random: script.has_own_random,
            modules: self.modules(),
            optimizer: script.optimizer.clone(),
            has_tensors: script.has_tensors,
            output: script.output.clone(),
        })
    }
}
