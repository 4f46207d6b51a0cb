//! A scene of forms as a PyTorch program that trains it.

mod literals;
mod objective;
mod rate;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use self::objective::{LoopLoss, Objective};
use super::Forward;
use super::from_forms::converted;
use super::imports::{free_names, imports};
use crate::error::{Result, refuse};
use crate::frameworks::{Rules, python};
use crate::ops::Step;
use crate::scene::{Input, Plan, Run, Scene, run};
use crate::tensor::Scalar;

const ITERATIONS: usize = 200;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum LoopOptimizer {
    Sgd,
    Momentum,
    #[default]
    Adam,
}

/// The user's choices for a loop. Whatever is left out is chosen to suit the scene.
#[derive(Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct LoopChoices {
    #[cfg_attr(target_family = "wasm", tsify(optional))]
    weights: Option<Vec<String>>,
    #[cfg_attr(target_family = "wasm", tsify(optional))]
    loss: Option<LoopLoss>,
    /// The target or the labels: an input's name, one number for all, or a number for each.
    #[cfg_attr(target_family = "wasm", tsify(optional, type = "Scalar[]"))]
    goal: Option<Vec<Input>>,
    #[cfg_attr(target_family = "wasm", tsify(optional))]
    optimizer: Option<LoopOptimizer>,
    #[cfg_attr(target_family = "wasm", tsify(optional, type = "Scalar"))]
    rate: Option<Input>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct WrittenLoop {
    /// The inputs that could be weights, and the losses that could be chosen.
    trainable: Vec<String>,
    losses: Vec<LoopLoss>,
    weights: Vec<String>,
    loss: LoopLoss,
    #[cfg_attr(target_family = "wasm", tsify(type = "Scalar[]"))]
    goal: Vec<Input>,
    optimizer: LoopOptimizer,
    rate: f64,
    /// What the loop will do, in a sentence or two.
    summary: String,
    code: String,
    /// The variable of the code that holds the rate.
    rate_variable: String,
    /// The inputs that are too large to write out, which the code reads from the scene.
    kept: Vec<String>,
    /// The tensors that code has to call something else, each with that name.
    renamed: Vec<(String, String)>,
    /// A sentence on each thing that will be different, and why.
    changes: Vec<String>,
}

pub fn as_loop(forms: &Run, choices: LoopChoices) -> Result<WrittenLoop> {
    let (scene, topology) = (forms.scene(), forms.topology());
    if scene.script.is_some() {
        refuse!("this scene is code already");
    }
    if topology.find("range").is_some() {
        refuse!("the loop needs Python's range, so rename the tensor that is called range");
    }
    Plan::new(&without_chance(scene).rules(Rules::Pytorch))?;
    let mut changes = converted(&run(&without_chance(scene))?, Rules::Pytorch)?.changes;
    if !scene.placement.is_empty() {
        changes.push("the placements are left out".into());
    }
    let Forward { lines, differentiated: trainable } =
        Forward::new(scene, topology, Rules::Pytorch)?;
    if trainable.is_empty() || forms.value(topology.last())?.size() == 0 {
        refuse!("no gradient of {} reaches an input", forms.title(topology.last()));
    }
    let objective = Objective::new(forms, choices.loss, choices.goal)?;
    let trainable = trainable.into_iter().filter(|&id| Some(id) != objective.input).collect_vec();
    let weights = match &choices.weights {
        Some(chosen) => {
            trainable.iter().copied().filter(|&id| chosen.contains(&topology.names[id])).collect()
        }
        None => likely_weights(forms, &trainable, objective.loss),
    };
    if weights.is_empty() {
        refuse!(at "weights", "at least one input has to be a weight");
    }
    let optimizer = choices.optimizer.unwrap_or_default();
    let start = rate::Start::new(forms, &objective, &weights)?;
    let rate = match choices.rate {
        None => start.rate(optimizer)?,
        Some(Input::Number(rate)) if rate.to_f64() > 0.0 && rate.to_f64().is_finite() => {
            rate.to_f64()
        }
        Some(_) => refuse!(at "rate", "the rate is a number above 0, such as 0.01"),
    };

    let mut summary = objective.summary(forms);
    if start.is_level()? {
        summary += " The weights' gradient is 0 at the start, so they may never move.";
    }
    let names = |ids: &[usize]| ids.iter().map(|&id| topology.names[id].clone()).collect_vec();
    let (inputs, kept) = literals::inputs(forms, &weights, objective.input)?;
    let body = TrainingLoop { forms, objective: &objective, weights: &weights, optimizer, rate }
        .written(inputs, lines)?;
    let renamed = topology.tensors().map(|id| &topology.names[id]);
    let renamed = renamed.map(|name| (name.clone(), python::variable(name)));
    Ok(WrittenLoop {
        trainable: names(&trainable),
        losses: LoopLoss::possible(forms)?,
        weights: names(&weights),
        loss: objective.loss,
        goal: objective.goal,
        optimizer,
        rate,
        summary,
        code: format!("{}\n{body}", imports(&free_names(&body)?, Rules::Pytorch)),
        rate_variable: free_name(forms, "lr"),
        kept: names(&kept),
        renamed: renamed.filter(|(old, new)| old != new).collect(),
        changes,
    })
}

/// The scene without its random masks and placements. The loop draws its own masks and places
/// nothing, so neither is a difference to report.
fn without_chance(scene: &Scene) -> Scene {
    let mut plain = scene.clone();
    plain.placement.clear();
    for step in &mut plain.steps {
        if let Step::Dropout(dropout) = step {
            dropout.training = false;
        }
    }
    plain
}

/// The weights that the scene names, if it does. Otherwise they are all the inputs except x and
/// whatever a loss compares a result with.
fn likely_weights(forms: &Run, trainable: &[usize], loss: LoopLoss) -> Vec<usize> {
    let (scene, topology) = (forms.scene(), forms.topology());
    let is_compared = |id: usize| {
        topology.uses(id).all(|(k, _)| {
            let is_twin = |&other: &usize| {
                topology.producer(other).is_some()
                    && forms.values()[other].shape() == forms.values()[id].shape()
            };
            match scene.steps[k] {
                Step::Sub => true,
                Step::Add => false,
                _ => {
                    forms.ops()[k].cell_function().is_some()
                        && topology.inputs[k].iter().any(is_twin)
                }
            }
        })
    };
    let guesses: [&dyn Fn(usize) -> bool; 4] = [
        &|id| scene.captions.weights.contains(&topology.names[id]),
        &|id| id != 0 && !(loss == LoopLoss::Own && is_compared(id)),
        &|id| id == 0,
        &|_| true,
    ];
    let mut found =
        guesses.iter().map(|fits| trainable.iter().copied().filter(|&id| fits(id)).collect_vec());
    found.find(|weights| !weights.is_empty()).unwrap_or_default()
}

/// A variable of the loop's own, which no tensor of the scene has.
fn free_name(forms: &Run, wanted: &str) -> String {
    let mut name = wanted.to_string();
    while forms.topology().find(&name).is_some() {
        name.push('_');
    }
    name
}

struct TrainingLoop<'a> {
    forms: &'a Run,
    objective: &'a Objective,
    weights: &'a [usize],
    optimizer: LoopOptimizer,
    rate: f64,
}

impl TrainingLoop<'_> {
    fn written(&self, inputs: Vec<String>, forward: Vec<String>) -> Result<String> {
        let (forms, names) = (self.forms, &self.forms.topology().names);
        let [lr, optimizer, step] = ["lr", "optimizer", "step"].map(|own| free_name(forms, own));
        let weights = python::list(self.weights.iter().map(|&id| python::variable(&names[id])));
        let call = match self.optimizer {
            LoopOptimizer::Sgd => format!("SGD({weights}, lr={lr})"),
            LoopOptimizer::Momentum => format!("SGD({weights}, lr={lr}, momentum=0.9)"),
            LoopOptimizer::Adam => format!("Adam({weights}, lr={lr})"),
        };
        let (goal, scoring, loss) = self.objective.written(forms)?;
        let has_dropout = forms.ops().iter().any(|op| op.masking().is_some());

        let mut lines = inputs;
        lines.extend(goal);
        lines.push(String::new());
        lines.extend(has_dropout.then(|| "torch.manual_seed(0)  # for dropout's masks".into()));
        lines.push(format!("{lr} = {}", python::number(Scalar::Float(self.rate))));
        lines.push(format!("{optimizer} = torch.optim.{call}"));
        lines.push(format!("for {step} in range({ITERATIONS}):"));
        let update = [
            format!("{optimizer}.zero_grad()"),
            format!("{loss}.backward()"),
            format!("{optimizer}.step()"),
        ];
        let turn = forward.into_iter().chain(scoring).chain(update);
        lines.extend(turn.map(|line| format!("    {line}")));
        lines.push(format!("print(f\"loss {{{loss}.item():.4g}}\")"));
        Ok(lines.join("\n") + "\n")
    }
}
