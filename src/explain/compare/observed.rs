//! Holds an output that someone got elsewhere against a step's, and finds what would give it.

use serde::Serialize;

use super::elsewhere;
use super::excerpt::{Differences, Excerpt, Tolerance, error};
use super::reasons::names;
use super::verdicts::{Contender, Trial};
use crate::error::{Result, refuse};
use crate::explain::notation::{self, counted, exact, grouped, term};
use crate::explain::{CellRef, Explainer, Subject};
use crate::ops::{Op, Operator, PadMode, Step};
use crate::rules::Rules;
use crate::tensor::{Tensor, shape};

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Finding {
    pub matches: bool,
    pub lines: Vec<String>,
    pub worst: Option<CellRef>,
    pub excerpt: Excerpt,
    /// Every set of rules that gives the observed output or, failing that, every near miss.
    pub reproducers: Vec<Reproducer>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Reproducer {
    pub name: String,
    pub rules: Rules,
    pub opset: i64,
    pub step: Step,
}

impl Explainer {
    pub fn observe(&self, k: usize, observed: &Tensor, tolerance: Tolerance) -> Result<Finding> {
        let bounds = [tolerance.absolute, tolerance.relative].map(|bound| bound.to_f64());
        if !bounds.iter().all(|bound| (0.0..f64::INFINITY).contains(bound)) {
            refuse!("a tolerance is a finite number, 0 or more");
        }
        let (trial, own, subject) = (self.trial(k)?, self.own(k)?, Subject::Value(k + 1));
        let reproduces = |who: &Contender| {
            let Ok(op) = trial.verdict(who) else { return false };
            let found = differences(&trial, &op, observed, bounds);
            matches!(found, Ok(Some((_, found))) if found.count == 0)
        };
        let exact_ones: Vec<_> = own.field().into_iter().filter(reproduces).collect();
        let (verdict, found) = match exact_ones.is_empty() {
            false => (format!("It is what {} would give", names(&exact_ones)), exact_ones),
            true => {
                let near: Vec<_> =
                    near_misses(&trial, &own).into_iter().filter(reproduces).collect();
                let but = if near.is_empty() { "" } else { ", but other options do" };
                (format!("No framework gives it for this step{but}"), near)
            }
        };

        let (name, op, scale) = (self.name(subject), &self.run.ops()[k], self.scale(subject)?);
        let compared = differences(&trial, op, observed, bounds)?;
        let (mut lines, mut worst) = (vec![], None);
        let excerpt = match &compared {
            None => {
                let shapes = [observed.shape(), &op.output().shape].map(shape::describe);
                lines.push(format!(
                    "Its shape is {}, but that of {name} is {}",
                    shapes[0], shapes[1]
                ));
                Excerpt::new(observed, None, 0, scale)
            }
            Some((expected, found)) => {
                let (cells, observed) =
                    (expected.size() as u64, observed.reshape(expected.shape())?);
                lines.push(match found.count as u64 {
                    0 => format!("No mismatch in {}", counted(cells, "cell")),
                    1 => format!("1 mismatch in {}", counted(cells, "cell")),
                    count => format!("{} mismatches in {}", grouped(count), counted(cells, "cell")),
                });
                let (offset, largest) = found.worst.unwrap_or_default();
                if largest > 0.0 {
                    let index = shape::index_of(offset, expected.shape());
                    let [got, wanted] =
                        [&observed, expected].map(|of| exact(of.at(&index), of.dtype()));
                    let (largest, cell) = (term(largest), notation::cell(&name, &index));
                    lines.push(format!(
                        "The largest error is {largest}, at {cell}: {got} for {wanted}"
                    ));
                    worst = Some(self.cell_ref(subject, &index));
                }
                Excerpt::new(&observed, Some(found), offset, scale)
            }
        };
        lines.push(verdict);
        if self.dropout(k + 1).is_some() {
            lines.push(
                "Masks differ by nature, so a cell matches if it is dropped or rightly scaled"
                    .into(),
            );
        }
        let reproducer =
            |Contender { name, rules, opset, step }| Reproducer { name, rules, opset, step };
        let matches = compared.is_some_and(|(_, found)| found.count == 0);
        Ok(Finding {
            matches,
            lines,
            worst,
            excerpt,
            reproducers: found.into_iter().map(reproducer).collect(),
        })
    }
}

/// An operator's result, and how `observed` differs from it. None if their shapes cannot be
/// matched; text often loses unit axes, or all but one.
fn differences(
    trial: &Trial,
    op: &Op,
    observed: &Tensor,
    bounds: [f64; 2],
) -> Result<Option<(Tensor, Differences)>> {
    let output = op.output();
    let long = |shape: &[usize]| shape.iter().copied().filter(|&len| len != 1).collect::<Vec<_>>();
    let fits = long(observed.shape()) == long(&output.shape) || observed.shape() == [output.size()];
    let (true, Some(input)) = (fits, &trial.cells) else { return Ok(None) };
    let expected = match op {
        Op::Dropout(op) if op.drops() => {
            let (x, got) = (input.cells()?, observed.cells()?);
            Tensor::from_fn(output, &mut |offset| {
                let [kept, dropped] = op.factors.map(|factor| (x.number(offset) * factor).into());
                let is_dropped = error(dropped, got.get(offset)) == 0.0;
                if is_dropped { dropped } else { kept }
            })?
        }
        _ => op.forward(input)?,
    };
    let found = Differences::within(bounds, &expected, observed)?;
    Ok(Some((expected, found)))
}

/// The steps that this one is easily mistaken for.
fn near_misses(trial: &Trial, own: &Contender) -> Vec<Contender> {
    let mut steps: Vec<(String, Step)> = vec![];
    match &own.step {
        Step::Pad(pad) => {
            let readings = elsewhere::of(trial, own).into_iter().flat_map(|found| found.readings);
            steps.extend(readings.map(|read| {
                (format!("The same numbers in the order of {}", read.name), read.step)
            }));
            steps.extend(
                PadMode::ALL
                    .map(|mode| (format!("Mode {mode}"), Step::Pad(pad.clone().mode(mode)))),
            );
        }
        Step::Softmax(softmax) => {
            let along = |axis| (format!("Axis {axis}"), Step::Softmax(softmax.clone().axis(axis)));
            steps.extend((0..trial.input.rank() as i64).map(along));
        }
        Step::OneHot(one_hot) => {
            let along = |axis| (format!("Axis {axis}"), Step::OneHot(one_hot.clone().axis(axis)));
            steps.extend((0..=trial.input.rank() as i64).map(along));
        }
        Step::Dropout(dropout) => {
            let name = if dropout.training { "Inference" } else { "Training" };
            steps.push((name.into(), Step::Dropout(dropout.clone().training(!dropout.training))));
        }
        Step::Slice(_) | Step::Subsample(_) => {}
    }
    let contender = |(name, step): (String, Step)| {
        let is_accepted = own.rules.resolve(&step, trial.setting(own.opset)).is_ok();
        let rules = if is_accepted { own.rules } else { Rules::Default };
        Contender { name, rules, opset: own.opset, step }
    };
    steps.into_iter().map(contender).collect()
}
