//! What a step's numbers would mean if they were copied, as they stand, into another framework.

use itertools::Itertools;
use serde::Serialize;

use super::Comparer;
use super::conventions::{Change, Convention};
use super::excerpt::Differences;
use super::verdicts::{Candidate, Trial};
use crate::error::Result;
use crate::frameworks::{
    Rules,
    torch::{implicit_dim, listed_axes},
};
use crate::ops::Step;
use crate::tensor::{Tensor, Whole, shape};
use crate::writing::notation::{brief, counted, list};

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Elsewhere {
    pub title: String,
    pub readings: Vec<Reading>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Reading {
    pub name: String,
    pub meaning: String,
    pub outcome: String,
}

/// Each order in which frameworks list pad amounts.
pub const ORDERS: [(Rules, &str, &str); 3] = [
    (Rules::Numpy, "NumPy, JAX, TensorFlow", "a pair for each axis in turn"),
    (Rules::Onnx, "ONNX", "every before, then every after"),
    (Rules::Pytorch, "PyTorch", "pairs from the last axis back"),
];

pub fn of(trial: &Trial, own: &Candidate) -> Option<Elsewhere> {
    let (input, rank) = (&trial.input, trial.input.rank());
    let tensor = shape::describe(&input.shape);
    match &own.step {
        Step::Pad(pad) if rank > 1 => {
            // PyTorch's call lists only the last axes, so only those amounts would be copied
            // elsewhere.
            let listed = if own.rules == Rules::Pytorch { listed_axes(pad).max(2) } else { rank };
            let (unlisted, listed) = pad.pads.split_at(rank - listed);
            let numbers = own.rules.pad_order().write(listed);
            let reading = |(rules, name, meaning): (Rules, &str, &str)| {
                let read = rules.pad_order().read(&numbers).into_iter().map(|pair| pair.map(Whole));
                let step = Step::Pad(
                    pad.clone().with_pads(unlisted.iter().copied().chain(read).collect()),
                );
                let outcome = match Rules::Default.resolve(&step, trial.setting(own.opset)) {
                    Ok(op) => shape::describe(&op.output().shape),
                    Err(_) => "refused".into(),
                };
                Reading { name: name.into(), meaning: meaning.into(), outcome }
            };
            let title = format!("Pads {} on a {tensor} tensor", numbers.iter().join(", "));
            Some(Elsewhere { title, readings: ORDERS.map(reading).into() })
        }
        Step::Softmax(_) if rank > 1 => {
            let usual = [
                ("JAX, TensorFlow, ONNX from opset 13", "the last axis", rank as i64 - 1),
                ("ONNX before opset 13", "with every axis after it", 1),
                ("PyTorch", "0 at ranks 1 and 3, and else 1", implicit_dim(rank)),
            ];
            let reading = |(name, meaning, axis): (&str, &str, i64)| Reading {
                name: name.into(),
                meaning: meaning.into(),
                outcome: format!("axis {axis}"),
            };
            let title = format!("A softmax of a {tensor} tensor with no axis given");
            Some(Elsewhere { title, readings: usual.map(reading).into() })
        }
        _ => None,
    }
}

/// With more cells than this, a step is not run again under each convention at every edit.
const MAX_VARIED_CELLS: usize = 1 << 20;
/// Ties are found cell by cell, which is too slow with more cells than this.
const MAX_TIED_CELLS: usize = 1 << 12;

impl Comparer<'_> {
    /// What step `k` gives under each library's conventions, unless they all come to the same.
    pub(super) fn under_each_convention(
        &self,
        k: usize,
        trial: &Trial,
    ) -> Result<Option<Elsewhere>> {
        let run = &self.scene.run;
        let (step, inputs) = (&run.scene().steps[k], run.inputs(k));
        if inputs.iter().chain([run.result(k)]).any(|one| one.size() > MAX_VARIED_CELLS) {
            return Ok(None);
        }
        let reading = |convention: Convention| {
            let (name, own, theirs) = match convention.change {
                Change::Tie(_) if inputs[0].size() > MAX_TIED_CELLS => return None,
                Change::Tie(tie) => (
                    "the gradient: ",
                    self.own_gradient(k).ok()?,
                    tie.gradient(self.scene, k).ok()?,
                ),
                _ => ("", run.result(k).clone(), convention.result(trial, step, &inputs).ok()?),
            };
            let outcome = difference(&own, &theirs).ok()?.map(|words| format!("{name}{words}"));
            let Convention { who, meaning, .. } = convention;
            Some((
                outcome.is_some(),
                Reading { name: who.into(), meaning, outcome: outcome.unwrap_or("as here".into()) },
            ))
        };
        let (differ, readings): (Vec<bool>, Vec<_>) =
            self.conventions(k)?.into_iter().filter_map(reading).unzip();
        let title = "The same layer, as it is usually written elsewhere".into();
        Ok(differ.contains(&true).then_some(Elsewhere { title, readings }))
    }
}

/// None if the two are equal.
fn difference(own: &Tensor, theirs: &Tensor) -> Result<Option<String>> {
    if own.shape() != theirs.shape() {
        return Ok(Some(format!("shape {}", shape::describe(theirs.shape()))));
    }
    let cells = theirs.cells()?;
    Ok(match Differences::exact(own, theirs)?.count as u64 {
        0 => None,
        _ if theirs.size() <= 4 => {
            Some(list((0..theirs.size()).map(|i| brief(cells.get(i))), theirs.size(), ", "))
        }
        count => Some(format!("{} different", counted(count, "cell"))),
    })
}
