//! Holds an output that someone got elsewhere against a step's, and finds what would give it.

use serde::Serialize;

use super::Comparer;
use super::causes::Cause;
use super::excerpt::{Differences, Excerpt};
use super::masks::SeenMask;
use super::near_misses;
use super::reasons::names;
use super::tolerance::{Rounding, Tolerance};
use super::verdicts::{Candidate, Trial};
use crate::error::Result;
use crate::explain::{CellRef, Subject};
use crate::ops::{Op, Step};
use crate::rules::Rules;
use crate::tensor::{Tensor, shape};
use crate::writing::notation::{self, counted, exact, grouped, term};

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

impl Comparer<'_> {
    pub fn observe(&self, k: usize, observed: &Tensor, tolerance: Tolerance) -> Result<Finding> {
        tolerance.check()?;
        let tolerance = Tolerance { inherited: Rounding::before(&self.scene.run, k), ..tolerance };
        let (trial, own, subject) = (self.trial(k)?, self.own(k)?, Subject::Value(k + 1));
        let exact_ones = reproducers(&trial, own.with_every_framework(), observed, tolerance);
        let (verdict, found) = match exact_ones.is_empty() {
            false => (vec![format!("It is what {} would give", names(&exact_ones))], exact_ones),
            true => self.explanations(k, &trial, &own, observed, tolerance)?,
        };
        let (name, op, scale) =
            (self.scene.name(subject), &self.scene.run.ops()[k], self.scene.scale(subject)?);
        let compared = Compared::new(&trial, &own.step, op, observed, tolerance)?;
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
            Some(Compared { expected, found, odd_mask, .. }) => {
                let (cells, observed) =
                    (expected.size() as u64, observed.with_shape(expected.shape())?);
                lines.extend(odd_mask.clone());
                lines.push(match found.count as u64 {
                    0 if odd_mask.is_some() => "Each cell is dropped or rightly scaled".into(),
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
                    worst = Some(self.scene.cell_ref(subject, &index));
                }
                Excerpt::new(&observed, Some(found), offset, scale)
            }
        };
        lines.extend(verdict);
        if self.scene.dropout(k + 1).is_some() {
            lines.push(
                "Masks differ by nature, so any will do that has this step’s shape and ratio"
                    .into(),
            );
        }
        let reproducer =
            |Candidate { name, rules, opset, step }| Reproducer { name, rules, opset, step };
        let matches = compared.is_some_and(|compared| compared.matches());
        Ok(Finding {
            matches,
            lines,
            worst,
            excerpt,
            reproducers: found.into_iter().map(reproducer).collect(),
        })
    }

    /// For an output that no framework gives for the step as it stands: what does, in sentences
    /// and as steps.
    fn explanations(
        &self,
        k: usize,
        trial: &Trial,
        own: &Candidate,
        observed: &Tensor,
        tolerance: Tolerance,
    ) -> Result<(Vec<String>, Vec<Candidate>)> {
        let mut near =
            reproducers(trial, near_misses::of(trial, own, observed), observed, tolerance);
        let mut sentences = vec![];
        for Cause { sentence, step } in self.causes(k, observed, tolerance)? {
            sentences.push(sentence);
            if let Some((name, step)) =
                step.filter(|(_, step)| near.iter().all(|miss| miss.step != *step))
            {
                let is_accepted = own.rules.resolve(&step, trial.setting(own.opset)).is_ok();
                near.push(Candidate {
                    name,
                    rules: if is_accepted { own.rules } else { Rules::Default },
                    opset: own.opset,
                    step,
                });
            }
        }
        if sentences.is_empty() {
            let but = if near.is_empty() { "" } else { ", but other options do" };
            sentences.push(format!("No framework gives it for this step{but}"));
        }
        Ok((sentences, near))
    }
}

/// Those that give `observed`. Where some give it to the last bit, the others are left out.
fn reproducers(
    trial: &Trial,
    candidates: Vec<Candidate>,
    observed: &Tensor,
    tolerance: Tolerance,
) -> Vec<Candidate> {
    let matching = |who: Candidate| {
        let compared =
            Compared::new(trial, &who.step, &trial.verdict(&who).ok()?, observed, tolerance)
                .ok()??;
        compared.matches().then_some((who, compared.is_strict))
    };
    let found: Vec<_> = candidates.into_iter().filter_map(matching).collect();
    let has_strict = found.iter().any(|&(_, is_strict)| is_strict);
    found
        .into_iter()
        .filter(|&(_, is_strict)| is_strict == has_strict)
        .map(|(who, _)| who)
        .collect()
}

/// Text often loses unit axes, or all but one.
pub(super) fn fits(observed: &[usize], expected: &[usize]) -> bool {
    let long = |shape: &[usize]| shape.iter().copied().filter(|&len| len != 1).collect::<Vec<_>>();
    long(observed) == long(expected) || observed == [expected.iter().product::<usize>()]
}

/// An operator's result, and how the observed one differs from it.
struct Compared {
    expected: Tensor,
    found: Differences,
    /// Whether it matches with no allowance for another way of rounding.
    is_strict: bool,
    /// Why a dropout's mask cannot be this step's, whatever its cells are.
    odd_mask: Option<String>,
}

impl Compared {
    /// None if the shapes cannot be matched.
    fn new(
        trial: &Trial,
        step: &Step,
        op: &Op,
        observed: &Tensor,
        tolerance: Tolerance,
    ) -> Result<Option<Self>> {
        let (true, Some(inputs)) = (fits(observed.shape(), &op.output().shape), &trial.cells)
        else {
            return Ok(None);
        };
        let input = &inputs[0];
        let (expected, odd_mask) = match op {
            Op::Dropout(op) if op.drops() => {
                let mask = SeenMask::of(op, input, observed)?;
                (mask.applied(op, input)?, mask.implausibility(op.ratio))
            }
            _ => (op.forward(inputs)?, None),
        };
        let matcher = tolerance.matcher(step, &expected)?;
        let found =
            Differences::unless(&|wanted, got| matcher.matches(wanted, got), &expected, observed)?;
        let strict = matcher.strict();
        let is_strict = found.count == 0
            && Differences::unless(
                &|wanted, got| strict.matches(wanted, got),
                &expected,
                observed,
            )?
            .count
                == 0;
        // Where cells are wrong, that says more than the mask that was read from them.
        let odd_mask = odd_mask.filter(|_| found.count == 0);
        Ok(Some(Self { expected, found, is_strict, odd_mask }))
    }

    fn matches(&self) -> bool {
        self.found.count == 0 && self.odd_mask.is_none()
    }
}
