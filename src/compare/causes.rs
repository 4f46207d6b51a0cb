//! Finds the convention, in this step or an earlier one, that explains an observed output.

use super::conventions::{self, Change, Convention};
use super::observed::fits;
use super::tolerance::Tolerance;
use super::{Comparer, MAX_VARIED_CELLS};
use crate::error::Result;
use crate::explain::Subject;
use crate::ops::Step;
use crate::rules::Rules;
use crate::tensor::Tensor;

/// Of the steps before the current one, this many are tried.
const MAX_EARLIER_STEPS: usize = 24;

pub struct Cause {
    pub sentence: String,
    /// Options for the current step that give the output, and what to call them.
    pub step: Option<(String, Step)>,
}

impl Comparer<'_> {
    /// The conventions of step `k`, unless its tensors are too large to run again and again.
    pub(super) fn conventions(&self, k: usize) -> Result<Vec<Convention>> {
        let (run, inputs) = (&self.scene.run, self.scene.run.inputs(k));
        if inputs
            .iter()
            .chain([&run.values()[k + 1]])
            .any(|tensor| tensor.size() > MAX_VARIED_CELLS)
        {
            return Ok(vec![]);
        }
        let mut found =
            conventions::of(&self.trial(k)?, &run.scene().steps[k], &inputs).unwrap_or_default();
        found.retain(|convention| {
            !matches!(convention.change, Change::Tie(_)) || self.passes_gradient(k)
        });
        Ok(found)
    }

    fn passes_gradient(&self, k: usize) -> bool {
        let (run, x) = (&self.scene.run, self.scene.run.topology().inputs[k][0]);
        self.scene.exists(Subject::Gradient(x)) && run.reach(x).contributions.contains(&(k, 0))
    }

    /// What step `k` adds to its first input's gradient.
    pub(super) fn own_gradient(&self, k: usize) -> Result<Tensor> {
        let run = &self.scene.run;
        run.ops()[k].backward(0, &run.inputs(k), &run.values()[k + 1], &run.backward(k + 1)?)
    }

    /// Every convention under which step `k` would give `observed`. The nearest step's come first.
    pub(super) fn causes(
        &self,
        k: usize,
        observed: &Tensor,
        tolerance: Tolerance,
    ) -> Result<Vec<Cause>> {
        let (run, steps) = (&self.scene.run, &self.scene.run.scene().steps);
        let gives_it = |result: Result<Tensor>| {
            result.is_ok_and(|result| tolerance.accepts(&steps[k], &result, observed))
        };
        let mut causes = vec![];
        for earlier in (k.saturating_sub(MAX_EARLIER_STEPS)..=k).rev() {
            let (trial, inputs, mut tried) =
                (self.trial(earlier)?, run.inputs(earlier), self.conventions(earlier)?);
            if earlier == k && observed.size() <= MAX_VARIED_CELLS {
                tried.extend(conventions::seen_mask(&trial, &steps[k], &inputs[0], observed)?);
                tried.extend(conventions::other_layouts(&run.values()[k + 1])?);
            }
            for convention in tried {
                let Convention { who, meaning, change } = &convention;
                let result = || {
                    self.carried(earlier, convention.result(&trial, &steps[earlier], &inputs)?, k)
                };
                let is_moved = || {
                    result()
                        .and_then(|result| conventions::other_layouts(&result))
                        .unwrap_or_default()
                        .into_iter()
                        .find(|layout| gives_it(layout.result(&trial, &steps[k], &inputs)))
                };
                let place = if earlier == k {
                    String::new()
                } else {
                    format!(" at {}", run.topology().names[earlier + 1])
                };
                let sentence = match change {
                    Change::Tie(tie) if earlier == k && gives_it(tie.gradient(self.scene, k)) => {
                        format!("It is the input's gradient with {meaning} ({who})")
                    }
                    Change::Tie(_) => continue,
                    _ if gives_it(result()) => {
                        format!("It is what you get with {meaning}{place} ({who})")
                    }
                    // A port often changes the layout as well. That alone is a cause of its own.
                    Change::Step(step)
                        if *step != steps[earlier]
                            && !self.is_only_moved(k, observed, tolerance)? =>
                    {
                        match is_moved() {
                            Some(layout) => format!(
                                "It is what you get with {meaning}{place} ({who}), and with {}",
                                layout.meaning
                            ),
                            None => continue,
                        }
                    }
                    _ => continue,
                };
                let step = if let (Change::Step(step), true) = (change, earlier == k) {
                    Some((capitalized(meaning), step.clone()))
                } else {
                    None
                };
                causes.push(Cause { sentence, step });
            }
            if !causes.is_empty() {
                return Ok(causes);
            }
        }
        if self.passes_gradient(k) && gives_it(self.own_gradient(k)) {
            causes.push(Cause {
                sentence: "It is the gradient of this step's input, and not its result".into(),
                step: None,
            });
        }
        Ok(causes)
    }

    fn is_only_moved(&self, k: usize, observed: &Tensor, tolerance: Tolerance) -> Result<bool> {
        let run = &self.scene.run;
        let gives_it = |layout: &Convention| matches!(&layout.change, Change::Result(moved) if tolerance.accepts(&run.scene().steps[k], moved, observed));
        Ok(conventions::other_layouts(&run.values()[k + 1])?.iter().any(gives_it))
    }

    /// The result of step `last`, had step `first` given `result`.
    fn carried(&self, first: usize, result: Tensor, last: usize) -> Result<Tensor> {
        let (run, scene) = (&self.scene.run, self.scene.run.scene());
        let mut values = run.values().to_vec();
        values[first + 1] = result;
        for k in first + 1..=last {
            let (inputs, mut operands) = (run.topology().of_inputs(k, &values), run.operands(k));
            operands
                .iter_mut()
                .zip(&inputs)
                .for_each(|(operand, input)| operand.signature = input.signature());
            values[k + 1] = Rules::Default
                .resolve(&scene.steps[k], scene.setting(&operands))?
                .forward(&inputs)?;
        }
        Ok(values.swap_remove(last + 1))
    }
}

impl Tolerance {
    fn accepts(self, step: &Step, expected: &Tensor, observed: &Tensor) -> bool {
        let (Ok(matcher), Ok(wanted), Ok(got)) =
            (self.matcher(step, expected), expected.cells(), observed.cells())
        else {
            return false;
        };
        fits(observed.shape(), expected.shape())
            && (0..expected.size()).all(|i| matcher.matches(wanted.get(i), got.get(i)))
    }
}

fn capitalized(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
