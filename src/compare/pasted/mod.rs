//! A pasted call, beside the current step.

mod fitting;
mod reading;
mod steps;
#[cfg(test)]
mod tests;
mod text;

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use self::reading::CallReader;
use self::steps::{CallMeaning, PastedOperand};
use self::text::Pasted;
use super::excerpt::Excerpt;
use super::verdicts::{Agreement, Candidate};
use super::{Comparer, Group, Member};
use crate::error::{ErrorKind, Result, refuse};
use crate::explain::Subject;
use crate::frameworks::{Rules, python};
use crate::ops::{Field, PadMode, Step};
use crate::scene::{Input, Source, check_name};
use crate::tensor::{Signature, Whole, shape};

/// A call's own tensors are written into the scene, and so into its link.
const MAX_NEW_CELLS: usize = 1 << 16;

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct PastedCall {
    pub rules: Rules,
    /// The step that gives the call's result.
    pub step: Step,
    /// All the call's steps. None if it is that one step alone, on the current step's operands.
    pub graph: Option<PastedGraph>,
    pub options: Vec<OptionRow>,
    /// Either this or the refusal is set, depending on whether the framework accepts the call.
    pub result: Option<Group>,
    pub refusal: Option<Member>,
    /// How the call as it was written differs from the step.
    pub caveat: Option<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct PastedGraph {
    /// The steps as a scene would write them. Each names its inputs, and all but the last have new
    /// names.
    #[cfg_attr(target_family = "wasm", tsify(type = "(Step & Wiring)[]"))]
    pub steps: Vec<Value>,
    /// The inputs that the call itself makes, as JSON by their names.
    pub tensors: String,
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
        let (run, topology) = (&self.scene.run, self.scene.run.topology());
        // Past the last step, a pasted call is tried on the last result.
        let ids = topology.inputs.get(k).cloned().unwrap_or_else(|| vec![topology.last()]);
        let reader = CallReader { run, k, pasted: Pasted::new(text)?, ids };
        let mut reading = reader.fitted()?;
        for (step, _) in &mut reading.steps {
            if let Step::Dropout(dropout) = step {
                dropout.seed = Some(run.seeds().get(k).copied().flatten().unwrap_or_default());
            }
        }
        let (step, terms) = reading.steps.last().expect("a reading has a step").clone();
        let is_plain =
            reading.plain().is_some() && terms.len() == reader.ids.len().min(step.arity().most);
        let (rules, input) = (reading.rules, run.values()[reader.ids[0]].signature());
        let mut sides = [
            run.scene().steps.get(k).map_or(vec![], |own| options(run.scene().rules, own, &input)),
            options(rules, &step, &input),
        ];
        let (graph, outcome) = if is_plain {
            (None, self.as_the_step(k, rules, &step)?)
        } else {
            let (graph, inputs) = wired(&reader, &reading)?;
            if reading.steps.len() > 1 {
                sides[1].truncate(1);
                sides[1].push((
                    "step".into(),
                    reading.steps.iter().map(|(own, _)| own.name()).join(", "),
                ));
            }
            sides[0].push((
                "inputs".into(),
                reader.ids.iter().map(|&id| reader.run.title(id)).join(", "),
            ));
            sides[1].push(("inputs".into(), inputs));
            (Some(graph), self.as_steps(&reader, &reading)?)
        };
        let (caveat, options) = (reading.caveat.filter(|_| outcome.is_ok()), rows(&sides));
        let (result, refusal) = match outcome {
            Ok(result) => (Some(result), None),
            Err(refusal) => (None, Some(refusal)),
        };
        Ok(PastedCall { rules, step, graph, options, result, refusal, caveat })
    }

    fn as_the_step(&self, k: usize, rules: Rules, step: &Step) -> Result<Result<Group, Member>> {
        let mut trial = self.trial(k)?;
        trial.keep_operands(step.arity().most);
        let who = Candidate::new(rules, self.scene.run.scene().opset, step);
        let op = match trial.verdict(&who).and_then(|op| trial.if_known(&who, op)) {
            Ok(op) => op,
            Err(error) => return Ok(Err(trial.member(&who, Some(&error)))),
        };
        let agreement = Agreement { op, members: vec![who] };
        let result = self.shown(&trial, &agreement)?;
        let found = self.differences(k, result.as_ref())?;
        let centre = found.as_ref().and_then(|found| found.first);
        self.group(k, &trial, &agreement, result.as_ref(), found, centre).map(Ok)
    }

    fn as_steps(
        &self,
        reader: &CallReader,
        reading: &CallMeaning,
    ) -> Result<Result<Group, Member>> {
        let (run, rules, cells) = (&self.scene.run, reading.rules, reader.cells());
        let member = Member {
            name: rules.title().into(),
            rules,
            opset: run.scene().opset,
            spelling: Some(reader.pasted.call.span.of(reader.pasted.text).into()),
            refusal: None,
            unmodelled: false,
        };
        let result = match reading.result(rules, run, &cells, &reader.operands(&cells)) {
            Ok(result) => result,
            Err(error) => {
                let unmodelled = error.kind() == ErrorKind::Unmodelled;
                let remedy =
                    if unmodelled { " as a step. The call can be typed as code" } else { "" };
                return Ok(Err(Member {
                    refusal: Some(format!("{}{remedy}", error.reason())),
                    unmodelled,
                    ..member
                }));
            }
        };
        let found = self.differences(reader.k, Some(&result))?;
        let own = if reader.k < run.ops().len() {
            self.scene.result(reader.k)
        } else {
            self.scene.last()
        };
        let centre = found.as_ref().and_then(|found| found.first).unwrap_or(0);
        let excerpt =
            Excerpt::new(&result, found.as_ref(), centre, self.scene.scale(Subject::Value(own))?);
        let caption = super::caption(&result.signature(), found.as_ref());
        Ok(Ok(Group { members: vec![member], caption, excerpt: Some(excerpt) }))
    }
}

/// The steps with names for all that they read, and a list of the inputs among those.
fn wired(reader: &CallReader, reading: &CallMeaning) -> Result<(PastedGraph, String)> {
    let (topology, operands) = (reader.run.topology(), reader.operands(&reader.cells()));
    let mut taken = topology.names.clone();
    // Steps that have no names are called y, h1, h2 and so on.
    taken.extend(
        (1..=topology.step_count() + reading.steps.len())
            .map(|i| format!("h{i}"))
            .chain(["y".into()]),
    );
    let mut fresh = |stem: &str| {
        let mut names = [stem.into()].into_iter().chain((2..).map(|i| format!("{stem:.24}{i}")));
        let name: String =
            names.find(|name| check_name(name, &taken).is_ok()).expect("the numbers never end");
        taken.push(name.clone());
        name
    };
    let (mut steps, mut results, mut listed) = (vec![], Vec::<String>::new(), vec![]);
    let mut made = BTreeMap::<&String, (String, Source)>::new();
    for (step, terms) in &reading.steps {
        let mut inputs = vec![];
        for term in terms {
            let input = match *term {
                PastedOperand::Operand(slot) => operands[slot]
                    .number
                    .map_or(Input::Name(topology.names[reader.ids[slot]].clone()), Input::Number),
                PastedOperand::Tensor(id) => Input::Name(topology.names[id].clone()),
                PastedOperand::Made(_, ref cells) if cells.size() > MAX_NEW_CELLS => {
                    refuse!(as Limit, "this call makes a tensor of over {MAX_NEW_CELLS} cells, so type it as code")
                }
                PastedOperand::Made(ref name, ref cells) => Input::Name(
                    made.entry(name)
                        .or_insert_with(|| (fresh(name), Source::Tensor(cells.clone())))
                        .0
                        .clone(),
                ),
                PastedOperand::Number(number) => Input::Number(number),
                PastedOperand::Step(i) => Input::Name(results[i].clone()),
            };
            match &input {
                _ if matches!(term, PastedOperand::Step(_)) => {}
                Input::Name(name) => listed.push(
                    topology.find(name).map_or(&name[..], |id| reader.run.title(id)).to_string(),
                ),
                Input::Number(number) => listed.push(number.to_string()),
            }
            inputs.push(input);
        }
        let mut written = json!(step);
        written["inputs"] = json!(inputs);
        if steps.len() + 1 < reading.steps.len() {
            results.push(fresh(step.name()));
            written["name"] = json!(results.last());
        }
        steps.push(written);
    }
    let tensors = json!(made.into_values().collect::<BTreeMap<_, _>>()).to_string();
    Ok((PastedGraph { steps, tensors }, listed.into_iter().unique().join(", ")))
}

/// Each option that either side has.
fn rows(sides: &[Vec<(String, String)>; 2]) -> Vec<OptionRow> {
    let row = |name: &String| {
        let value = |side: &Vec<(String, String)>| {
            side.iter().find(|(key, _)| key == name).map(|(_, value)| value.clone())
        };
        let [current, pasted] = sides.each_ref().map(|side| value(side).unwrap_or_default());
        OptionRow { name: name.clone(), current, pasted }
    };
    sides.iter().flatten().map(|(name, _)| name).unique().map(row).collect()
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
            let written = json!(step);
            let row = |field: &Field| match &written[field.key] {
                Value::Null => (field.key, field.default.unwrap_or_default().into()),
                value => (field.key, value.to_string()),
            };
            (step.name(), step.about().fields.iter().map(row).collect(), vec![])
        }
    };
    let named = [("rules", rules.title().into()), ("step", op.into())].into_iter().chain(named);
    let per_axis = per_axis.into_iter().enumerate().map(|(i, text)| (format!("axis {i}"), text));
    named.map(|(name, value)| (name.into(), value)).chain(per_axis).collect()
}
