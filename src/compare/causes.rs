//! Finds the change, to this step or an earlier one, that explains an observed output.

use itertools::Itertools;

use super::conventions::{self, Change, Convention};
use super::observed::Inquiry;
use super::search::{Search, Variant};
use super::verdicts::Candidate;
use super::{Comparer, epsilons, layouts, near_misses, slips};
use crate::error::Result;
use crate::explain::Subject;
use crate::ops::{Op, Step};
use crate::rounding::Bounded;
use crate::tensor::Tensor;

pub struct Cause {
    pub sentence: String,
    /// Options for the current step that give the output, and what to call them.
    pub step: Option<(String, Step)>,
}

impl Comparer<'_> {
    pub(super) fn conventions(&self, k: usize) -> Result<Vec<Convention>> {
        let (run, inputs) = (&self.scene.run, self.scene.run.inputs(k));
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
        run.ops()[k].backward(0, &run.inputs(k), run.result(k), &run.result_gradient(k)?)
    }
}

impl<'a> Search<'a> {
    /// Finds every change that gives the output, at the nearest step that has any. Slips and
    /// earlier steps are tried only if nothing else has explained the output, which `is_open` says.
    pub fn causes(&self, is_open: bool) -> Result<Vec<Cause>> {
        let (&Inquiry { k, comparer, .. }, y) = (self.inquiry, self.run.result(self.inquiry.k));
        let plain = |sentence| vec![Cause { sentence, step: None }];
        if let Some(Some(layout)) = self.outcome(&self.own_variant(k, Some(y.clone()))) {
            return Ok(plain(format!(
                "It is what you get with {} ({})",
                layout.meaning, layout.who
            )));
        }
        // There are many slips, so those of earlier steps are tried only after every convention.
        type Stage<'a> = fn(&Search<'a>, usize) -> Result<Vec<Cause>>;
        let (usual, slips): (Stage, Stage) = (Self::usual_causes, Self::slips);
        let earlier = self.leading.iter().rev().skip(1).copied();
        let later_stages = [usual, slips].into_iter().cartesian_product(earlier);
        let stages = [(usual, k), (slips, k)].into_iter().chain(later_stages);
        for (stage, at) in stages.take(if is_open { usize::MAX } else { 1 }) {
            let causes = stage(self, at)?;
            if !causes.is_empty() {
                return Ok(causes);
            }
            if self.stopped_at.get().is_some() {
                break;
            }
        }
        if comparer.passes_gradient(k) && self.is_gradient(&|| comparer.own_gradient(k)) {
            return Ok(plain("It is the gradient of this step's input, and not its result".into()));
        }
        Ok(vec![])
    }

    fn usual_causes(&self, at: usize) -> Result<Vec<Cause>> {
        let (&Inquiry { k, comparer, judge, .. }, run) = (self.inquiry, self.run);
        if let Some(cause) = epsilons::fitted(self, at).iter().find_map(|one| self.cause(at, one)) {
            return Ok(vec![cause]);
        }
        let (trial, own, inputs) = (comparer.trial(at)?, comparer.own(at)?, run.inputs(at));
        let mut usual = comparer.conventions(at)?;
        if at == k {
            usual.extend(conventions::seen_mask(
                &trial,
                &own.step,
                &inputs[0],
                &judge.observed.cells,
            )?);
        }
        let mut causes = usual.iter().filter_map(|one| self.cause(at, one)).collect_vec();
        if causes.is_empty() && at < k {
            let misses = near_misses::of(&trial, &own, None).into_iter();
            causes.extend(
                misses.filter_map(|miss| self.near_miss(at, &miss, trial.verdict(&miss).ok()?)),
            );
        }
        Ok(causes)
    }

    /// The first slip at step `at` that gives the output.
    fn slips(&self, at: usize) -> Result<Vec<Cause>> {
        let (trial, step) = (self.inquiry.comparer.trial(at)?, &self.run.scene().steps[at]);
        let slips = slips::of(&trial, step, &self.run.inputs(at)).unwrap_or_default();
        Ok(Vec::from_iter(slips.iter().find_map(|slip| self.cause(at, slip))))
    }

    fn place(&self, at: usize) -> String {
        let name = self.run.title(self.run.topology().result(at));
        if at == self.inquiry.k { String::new() } else { format!(" at {name}") }
    }

    fn cause(&self, at: usize, Convention { who, meaning, change }: &Convention) -> Option<Cause> {
        let (scene, is_current) = (self.inquiry.comparer.scene, at == self.inquiry.k);
        let who = if who.is_empty() { String::new() } else { format!(" ({who})") };
        if let Change::Tie(tie) = change {
            let sentence = format!("It is the input's gradient with {meaning}{who}");
            let gives_it = is_current && self.is_gradient(&|| tie.gradient(scene, at));
            return gives_it.then_some(Cause { sentence, step: None });
        }
        let moved = also(self.outcome(&self.variant(at, change).ok()?)?);
        let step = match change {
            Change::Step(step) if is_current => Some((capitalized(meaning), step.clone())),
            _ => None,
        };
        let sentence = format!("It is what you get with {meaning}{}{who}{moved}", self.place(at));
        Some(Cause { sentence, step })
    }

    fn near_miss(&self, at: usize, miss: &Candidate, op: Op) -> Option<Cause> {
        let variant = Variant { step: miss.step.clone(), op, ..self.own_variant(at, None) };
        let (moved, place) = (also(self.outcome(&variant)?), self.place(at));
        let sentence =
            format!("It is what you get with other options{place}: {}{moved}", miss.name);
        Some(Cause { sentence, step: None })
    }

    /// Gradients have no bounds of their own, so this is only a rough check.
    fn is_gradient(&self, gradient: &dyn Fn() -> Result<Tensor>) -> bool {
        let (&Inquiry { k, judge, .. }, run) = (self.inquiry, self.run);
        let accepts = || judge.accepts(&Bounded::exact(gradient()?).roughly(judge.arithmetic)?);
        judge.fits(run.inputs(k)[0].shape()) && accepts().unwrap_or(false)
    }
}

fn also(layout: Option<layouts::ChannelMove>) -> String {
    layout.map(|layout| format!(", and with {}", layout.meaning)).unwrap_or_default()
}

fn capitalized(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
