//! What a generated training loop minimises: the scene's result, or its distance from a target.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{free_name, literals};
use crate::error::{At, Result, refuse};
use crate::frameworks::{Rules, python};
use crate::ops::{LogSoftmax, Softmax, Step};
use crate::scene::{ClassLabels, Input, Run, Scene, Upstream, UpstreamPick, json};
use crate::tensor::{DType, Scalar, Signature, Tensor, shape};

/// More labels than this would not fit in a field.
const MAX_SUGGESTED_LABELS: usize = 16;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum LoopLoss {
    /// The last result, which is one number.
    Own,
    SquaredError,
    CrossEntropy,
}

impl LoopLoss {
    pub fn possible(forms: &Run) -> Result<Vec<Self>> {
        let size = forms.value(forms.topology().last())?.size();
        let all = [
            (Self::Own, size == 1),
            (Self::SquaredError, true),
            (Self::CrossEntropy, Scores::of(forms).is_some()),
        ];
        Ok(all.into_iter().filter_map(|(loss, fits)| fits.then_some(loss)).collect())
    }

    fn likely(forms: &Run) -> Result<Self> {
        let (last, y) = (forms.scene().steps.last(), forms.value(forms.topology().last())?);
        let is_classifier = own_labels(forms).is_some()
            || matches!(last, Some(Step::Softmax(_) | Step::LogSoftmax(_)));
        let is_total = matches!(last, Some(Step::Sum(_) | Step::Mean(_) | Step::Norm(_)));
        // A lone neuron's result is one number too, but it has no minimum to descend to.
        let is_neuron = matches!(
            last,
            Some(Step::Matmul | Step::Einsum(_) | Step::Relu | Step::Sigmoid | Step::Tanh)
        );
        Ok(if is_classifier && Scores::of(forms).is_some() {
            Self::CrossEntropy
        } else if y.size() == 1 && (is_total || y.shape().is_empty() && !is_neuron) {
            Self::Own
        } else {
            Self::SquaredError
        })
    }
}

fn own_labels(forms: &Run) -> Option<&ClassLabels> {
    match &forms.scene().upstream {
        Upstream::Picked(UpstreamPick::CrossEntropy { label }) => Some(label),
        _ => None,
    }
}

/// What cross-entropy reads: the input of a last softmax, or else the last result.
struct Scores {
    id: usize,
    axis: usize,
    shape: Vec<usize>,
}

impl Scores {
    fn of(forms: &Run) -> Option<Self> {
        let last = forms.topology().last();
        let shape = forms.shape(last).ok()?.to_vec();
        let (id, axis) = match forms.scene().steps.last()? {
            Step::Softmax(Softmax { axis, .. }) | Step::LogSoftmax(LogSoftmax { axis }) => {
                (forms.topology().sources(last)[0], shape::axis(*axis, shape.len()).ok()?)
            }
            _ => (last, shape.len().checked_sub(1)?),
        };
        (*shape.get(axis)? > 1).then_some(Self { id, axis, shape })
    }

    fn classes(&self) -> usize {
        self.shape[self.axis]
    }

    fn rows(&self) -> usize {
        shape::size_of(&self.shape) / self.classes()
    }

    /// The scores as an expression with a row for each label.
    fn written(&self, name: &str) -> String {
        let (rank, rows) = (self.shape.len(), format!(".reshape(-1, {})", self.classes()));
        match (self.axis + 1 == rank, rank == 2) {
            (true, true) => name.into(),
            (true, false) => format!("{name}{rows}"),
            (false, true) => format!("{name}.T"),
            (false, false) => format!("{name}.movedim({}, -1){rows}", self.axis),
        }
    }
}

enum Measure {
    Own,
    SquaredError(Tensor),
    /// The scene's own cross-entropy is a sum, and the loop keeps it one, so that its first gradients are the scene's.
    CrossEntropy {
        scores: Scores,
        labels: Tensor,
        is_sum: bool,
    },
}

pub struct Objective {
    pub loss: LoopLoss,
    /// The goal as it was chosen or suggested.
    pub goal: Vec<Input>,
    /// The id of the scene's input that is the goal, if one is.
    pub input: Option<usize>,
    is_suggested: bool,
    measure: Measure,
}

impl Objective {
    pub fn new(forms: &Run, loss: Option<LoopLoss>, goal: Option<Vec<Input>>) -> Result<Self> {
        let loss = loss.map_or_else(|| LoopLoss::likely(forms), Ok)?;
        let y = forms.value(forms.topology().last())?.signature();
        let (wanted, scores) = match (loss, Scores::of(forms)) {
            (LoopLoss::Own, _) if y.size() == 1 => {
                let measure = Measure::Own;
                return Ok(Self { loss, goal: vec![], input: None, is_suggested: false, measure });
            }
            (LoopLoss::SquaredError, _) => (y, None),
            (LoopLoss::CrossEntropy, Some(scores)) => {
                (Signature::new(DType::Int64, [scores.rows()]), Some(scores))
            }
            _ => refuse!(at "loss", "this loss does not suit a result that is {y}"),
        };
        let known = goal.or_else(|| in_scene(forms, &wanted, scores.is_some()));
        let is_suggested = known.is_none();
        let goal = known.unwrap_or_else(|| suggested(scores.as_ref()));
        let (input, cells) = read(forms, &goal, &wanted).at("goal")?;
        let measure = match scores {
            None => Measure::SquaredError(cells),
            Some(scores) => {
                let classes = 0..scores.classes() as i64;
                if let Some(label) =
                    cells.to_vec::<i64>()?.iter().find(|one| !classes.contains(one))
                {
                    refuse!(at "goal", "there is no class {label}: the labels run from 0 to {}", classes.end - 1);
                }
                let is_sum = own_labels(forms).is_some() && scores.rows() > 1;
                Measure::CrossEntropy { scores, labels: cells, is_sum }
            }
        };
        Ok(Self { loss, goal, input, is_suggested, measure })
    }

    pub fn summary(&self, forms: &Run) -> String {
        let y = forms.title(forms.topology().last());
        let goal = |several: &str| match (self.input, &self.goal[..]) {
            (Some(id), _) => forms.title(id).into(),
            (_, [Input::Number(number)]) => format!("{number}"),
            _ => several.to_string(),
        };
        let (aim, lacking) = match &self.measure {
            Measure::Own => (format!("make {y} as small as it can be"), ""),
            Measure::SquaredError(_) => {
                (format!("bring the cells of {y} near to {}", goal("the target's")), "target")
            }
            Measure::CrossEntropy { scores, .. } => {
                let which = if self.input.is_some() { "its class in" } else { "class" };
                let aim = match (&self.goal[..], scores.rows()) {
                    ([_], 1) => format!("make {y} choose {which} {}", goal("")),
                    ([_], _) => format!("make each row of {y} choose {which} {}", goal("")),
                    _ => format!("make each row of {y} choose its label"),
                };
                (aim, "labels")
            }
        };
        let caveat = format!(" The scene has no {lacking}, so this is only a suggestion.");
        format!("The loop will {aim}.{}", if self.is_suggested { &caveat } else { "" })
    }

    /// The line that makes the goal, the line that makes the loss, and the loss's variable.
    pub fn written(&self, forms: &Run) -> Result<(Option<String>, Option<String>, String)> {
        let variable = |id: usize| python::variable(&forms.topology().names[id]);
        let (y, loss) = (variable(forms.topology().last()), free_name(forms, "loss"));
        let goal = |name: &str, cells: &Tensor| -> Result<(Option<String>, String)> {
            let name = free_name(forms, name);
            Ok(match self.input {
                Some(id) => (None, variable(id)),
                None => (Some(format!("{name} = {}", literals::tensor(cells, false)?)), name),
            })
        };
        let (made, call) = match &self.measure {
            Measure::Own => return Ok((None, None, y)),
            Measure::SquaredError(target) => {
                let (made, target) = goal("target", target)?;
                (made, format!("F.mse_loss({y}, {target})"))
            }
            Measure::CrossEntropy { scores, labels, is_sum } => {
                let (made, labels) = goal("labels", labels)?;
                let (scores, sum) = (scores.written(&variable(scores.id)), ", reduction=\"sum\"");
                (
                    made,
                    format!(
                        "F.cross_entropy({scores}, {labels}{})",
                        if *is_sum { sum } else { "" }
                    ),
                )
            }
        };
        Ok((made, Some(format!("{loss} = {call}")), loss))
    }

    /// The scene with further steps that work out the loss, as PyTorch would.
    pub fn scene(&self, forms: &Run) -> Result<Scene> {
        let (topology, mut scene) = (forms.topology(), forms.scene().clone().rules(Rules::Pytorch));
        scene.placement.clear();
        scene.upstream = Upstream::default();
        // The last result would lose its default name once it is no longer last.
        for (wiring, id) in scene.wiring.iter_mut().zip(topology.results()) {
            wiring.name = Some(topology.names[id].clone());
        }
        let [goal, a, b, c, d] = ["goal", "a", "b", "c", "d"].map(|name| free_name(forms, name));
        let step = |written: Value| json::step(written);
        Ok(match &self.measure {
            Measure::Own => scene,
            Measure::SquaredError(target) => scene
                .tensor(&goal, target.clone())
                .named_step(&a, Step::Sub, &[&topology.names[topology.last()], &goal])
                .named_step(&b, Step::Mul, &[&a, &a])
                .named_step(&c, step(json!({"op": "mean"}))?, &[&b]),
            Measure::CrossEntropy { scores, labels, is_sum } => {
                let others = (0..scores.shape.len()).filter(|&axis| axis != scores.axis);
                let axes = others.chain([scores.axis]).collect_vec();
                let (shape, count) =
                    ([scores.rows(), scores.classes()], if *is_sum { scores.rows() } else { 1 });
                scene
                    .tensor(&goal, labels.clone())
                    .named_step(
                        &a,
                        step(json!({"op": "transpose", "axes": axes}))?,
                        &[&topology.names[scores.id]],
                    )
                    .named_step(&b, step(json!({"op": "reshape", "shape": shape}))?, &[&a])
                    .named_step(&c, Step::CrossEntropy, &[&b, &goal])
                    .named_step(&d, Step::Mul, &[&c, &count.to_string()])
            }
        })
    }
}

/// The labels of the scene's upstream gradient, or else an input that fits and that no step reads.
fn in_scene(forms: &Run, wanted: &Signature, is_of_labels: bool) -> Option<Vec<Input>> {
    let topology = forms.topology();
    let labels = own_labels(forms).filter(|_| is_of_labels).map(|labels| match labels {
        ClassLabels::Shared(label) => std::slice::from_ref(label),
        ClassLabels::PerRow(labels) => &labels[..],
    });
    if let Some(labels) = labels {
        return Some(labels.iter().map(|label| Input::Number(label.0.into())).collect());
    }
    let is_spare = |&id: &usize| {
        topology.uses(id).next().is_none() && forms.values()[id].signature() == *wanted
    };
    topology.given().find(is_spare).map(|id| vec![Input::Name(topology.names[id].clone())])
}

/// The classes in turn, or else ones.
fn suggested(scores: Option<&Scores>) -> Vec<Input> {
    let Some(scores) = scores else { return vec![Input::Number(Scalar::ONE)] };
    let rows = if scores.rows() > MAX_SUGGESTED_LABELS { 1 } else { scores.rows() };
    (0..rows).map(|row| Input::Number(((row % scores.classes()) as i64).into())).collect()
}

/// The goal's cells, and its id if it is an input.
fn read(forms: &Run, goal: &[Input], wanted: &Signature) -> Result<(Option<usize>, Tensor)> {
    if let [Input::Name(name)] = goal {
        let topology = forms.topology();
        let Some(id) = topology
            .given()
            .find(|&id| [&topology.names[id], forms.title(id)].contains(&name.as_str()))
        else {
            refuse!("\"{name:.40}\" is neither a number nor an input");
        };
        let cells = forms.value(id)?;
        if cells.signature() != *wanted {
            refuse!("this has to be {wanted}, but {name} is {}", cells.signature());
        }
        return Ok((Some(id), cells));
    }
    let number = |input: &Input| match input {
        Input::Number(number) if number.to_f64().is_finite() => Ok(*number),
        Input::Number(number) => refuse!("{number} is not a finite number"),
        Input::Name(text) => refuse!("\"{text:.40}\" is not a number"),
    };
    let numbers: Vec<Scalar> = goal.iter().map(number).collect::<Result<_>>()?;
    if ![1, wanted.size()].contains(&numbers.len()) {
        refuse!("this takes one number or {}, and not {}", wanted.size(), numbers.len());
    }
    Ok((None, Tensor::from_fn(wanted, &mut |offset| numbers[offset % numbers.len()])?))
}
