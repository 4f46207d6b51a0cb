//! A pasted call, beside the current step.

use itertools::Itertools;
use serde::Serialize;

use super::Comparer;
use super::verdicts::{Agreement, Candidate, Trial};
use super::{Group, Member, layouts};
use crate::error::Result;
use crate::frameworks::{ReadCall, Rules, layers, python};
use crate::ops::{Field, PadMode, Step};
use crate::tensor::{Signature, Whole, shape};

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct PastedCall {
    pub rules: Rules,
    pub opset: i64,
    pub step: Step,
    pub options: Vec<OptionRow>,
    /// One of these two, as its framework accepts the call or refuses it.
    pub result: Option<Group>,
    pub refusal: Option<Member>,
    /// How the call as it was written differs from the step.
    pub caveat: Option<String>,
}

/// An option in the current step and in the pasted one. It is empty where a step lacks it.
#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct OptionRow {
    pub name: String,
    pub current: String,
    pub pasted: String,
}

impl Comparer<'_> {
    pub fn pasted(&self, k: usize, text: &str) -> Result<PastedCall> {
        let (mut trial, scene) = (self.trial(k)?, self.scene.run.scene());
        let ReadCall { rules, opset, mut step, caveat } = self.read(k, text, &mut trial)?;
        if let Step::Dropout(dropout) = &mut step {
            dropout.seed =
                Some(self.scene.run.seeds().get(k).copied().flatten().unwrap_or_default());
        }
        let current = scene.steps.get(k).map(|step| options(scene.rules, step, &trial.input));
        let sides = [current.unwrap_or_default(), options(rules, &step, &trial.input)];
        let row = |name: &String| {
            let value = |side: &Vec<(String, String)>| {
                side.iter().find(|(key, _)| key == name).map(|(_, value)| value.clone())
            };
            let [current, pasted] = sides.each_ref().map(|side| value(side).unwrap_or_default());
            OptionRow { name: name.clone(), current, pasted }
        };
        let mut names: Vec<&String> = vec![];
        for (name, _) in sides.iter().flatten() {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        let options = names.into_iter().map(row).collect();

        let who = Candidate::new(rules, opset, &step);
        let (result, refusal) = match trial.verdict(&who).and_then(|op| trial.if_known(&who, op)) {
            Err(error) => (None, Some(trial.member(&who, Some(&error)))),
            Ok(op) => {
                let agreement = Agreement { op, members: vec![who] };
                let result = self.shown(&trial, &agreement)?;
                let found = self.differences(k, result.as_ref())?;
                let centre = found.as_ref().and_then(|found| found.first);
                (Some(self.group(k, &trial, &agreement, result.as_ref(), found, centre)?), None)
            }
        };
        let caveat = caveat.filter(|_| result.is_some());
        Ok(PastedCall { rules, opset, step, options, result, refusal, caveat })
    }

    /// The call as a step for the scene's tensors. The trial loses the operands that it does not take.
    fn read(&self, k: usize, text: &str, trial: &mut Trial) -> Result<ReadCall> {
        let (run, scene) = (&self.scene.run, self.scene.run.scene());
        let moved = layouts::read_for_the_scene(run, k, text, &trial.operands);
        let is_moved = moved.is_some();
        let mut call =
            moved.map_or_else(|| scene.rules.read(text, trial.setting(scene.opset)), Ok)?;
        trial.keep_operands(call.step.arity().most);
        if !is_moved {
            let at = trial.setting(call.opset);
            match layers::in_the_scenes_layout(&call.step, scene.steps.get(k), at) {
                Some((moved, note)) => (call.step, call.caveat) = (moved, Some(note)),
                None => {
                    call.caveat =
                        layouts::misread_channels(run, k, &call, &trial.operands).or(call.caveat)
                }
            }
        }
        Ok(call)
    }
}

/// A step's options, written so that two ways of saying the same thing look the same.
fn options(rules: Rules, step: &Step, input: &Signature) -> Vec<(String, String)> {
    let rank = input.rank();
    let axis = |axis: Whole, rank| shape::axis(axis, rank).map_or(axis.0, |axis| axis as i64);
    let (op, named, per_axis): (_, Vec<(&str, String)>, Vec<String>) = match step {
        Step::Pad(pad) => {
            let mut named = vec![("mode", pad.mode.to_string())];
            named.extend(
                (pad.mode == PadMode::Constant)
                    .then(|| ("value", pad.value.as_typed().to_string())),
            );
            let flips = pad.flips.iter().map(|&flip| axis(flip, rank)).join(", ");
            named.extend((!flips.is_empty()).then_some(("flips", flips)));
            ("pad", named, pad.pads.iter().map(|[a, b]| format!("{}, {}", a.0, b.0)).collect())
        }
        Step::Slice(_) | Step::Subsample(_) => {
            let written = python::subscript(step, "", rank).unwrap_or_default();
            let ranges = written.trim_matches(['[', '.', ']']).split_terminator(", ");
            ("slice", vec![], ranges.map(String::from).pad_using(rank, |_| ":".into()).collect())
        }
        Step::OneHot(options) => {
            let named = vec![
                ("depth", options.depth.0.to_string()),
                ("axis", axis(options.axis, rank + 1).to_string()),
                ("off, on", format!("{}, {}", options.off.as_typed(), options.on.as_typed())),
                ("type", options.dtype.to_string()),
            ];
            ("one-hot", named, vec![])
        }
        Step::Dropout(options) => {
            let mask = options.shape.as_deref().and_then(|mask| shape::from_options(mask).ok());
            let named = vec![
                ("ratio", options.ratio.as_typed().to_string()),
                ("mask", shape::describe(mask.as_ref().unwrap_or(&input.shape))),
                ("training", options.training.to_string()),
            ];
            ("dropout", named, vec![])
        }
        Step::Softmax(options) => {
            let axis = axis(options.axis, rank).to_string();
            ("softmax", vec![("axis", axis), ("stable", options.stable.to_string())], vec![])
        }
        _ => {
            let written = serde_json::json!(step);
            let row = |field: &Field| match &written[field.key] {
                serde_json::Value::Null => (field.key, field.default.unwrap_or_default().into()),
                value => (field.key, value.to_string()),
            };
            (step.name(), step.about().fields.iter().map(row).collect(), vec![])
        }
    };
    let named = [("rules", rules.title().into()), ("step", op.into())].into_iter().chain(named);
    let per_axis = per_axis.into_iter().enumerate().map(|(i, text)| (format!("axis {i}"), text));
    named.map(|(name, value)| (name.into(), value)).chain(per_axis).collect()
}
