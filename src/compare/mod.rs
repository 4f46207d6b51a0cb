//! One step under every framework: who agrees, who does not, and why.

mod causes;
mod conventions;
mod elsewhere;
mod epsilons;
mod excerpt;
mod extremes;
mod inputs;
mod layouts;
mod masks;
mod near_misses;
mod observation;
mod observed;
mod pasted;
mod reasons;
mod search;
mod slips;
#[cfg(test)]
mod tests;
mod ties;
mod tolerance;
mod verdicts;

use serde::Serialize;

use self::elsewhere::Elsewhere;
use self::excerpt::{Differences, Excerpt};
pub use self::observation::Observation;
pub use self::observed::Finding;
pub use self::pasted::PastedCall;
use self::verdicts::{Agreement, Candidate, Trial};
pub use self::verdicts::{dissenters, same_result};
use crate::error::{Result, refuse};
use crate::explain::{Explainer, Subject};
use crate::frameworks::Rules;
use crate::tensor::{Signature, Tensor};
use crate::writing::notation::counted;

/// Results with more cells than this are compared by their operators alone, and are not computed
/// again to be shown.
const MAX_SHOWN_CELLS: usize = 1 << 22;

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Comparison {
    pub why: String,
    /// The frameworks, grouped by equal results, with the scene's own first.
    pub groups: Vec<Group>,
    pub refusals: Vec<Member>,
    /// What the step's own numbers mean to each framework.
    pub elsewhere: Option<Elsewhere>,
    /// What the layer gives with each framework's usual options.
    pub usual: Option<Elsewhere>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Group {
    pub members: Vec<Member>,
    /// Such as `5×8 float32, 3 cells differ`.
    pub caption: String,
    pub excerpt: Option<Excerpt>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Member {
    pub name: String,
    pub rules: Rules,
    pub opset: i64,
    /// None if the framework has no way to write the step.
    pub spelling: Option<String>,
    pub refusal: Option<String>,
    /// Whether the refusal is only that Tilescope does not know what the framework does.
    pub unmodelled: bool,
}

/// Runs a scene's steps under other frameworks' rules.
pub struct Comparer<'a> {
    pub scene: &'a Explainer,
}

impl Comparer<'_> {
    /// The frameworks that refuse step `k`, or give another result.
    pub fn dissenters(&self, k: usize) -> Result<Vec<String>> {
        Ok(self.trial(k)?.dissenters(&self.own(k)?))
    }

    pub fn comparison(&self, k: usize) -> Result<Comparison> {
        let (trial, own) = (self.trial(k)?, self.own(k)?);
        let (agreements, refused) = trial.sort(&own);
        let results = agreements.iter().map(|agreement| self.shown(&trial, agreement));
        let results: Vec<Option<Tensor>> = results.collect::<Result<_>>()?;
        let differences = results.iter().map(|result| self.differences(k, result.as_ref()));
        let differences: Vec<_> = differences.collect::<Result<_>>()?;
        // Every excerpt shows the same cells, which include the first that differs.
        let centre = differences.iter().flatten().find_map(|found| found.first);
        let group = |((agreement, result), found): ((&Agreement, Option<Tensor>), _)| {
            self.group(k, &trial, agreement, result.as_ref(), found, centre)
        };
        Ok(Comparison {
            why: reasons::why(&own.step, &agreements, &refused),
            groups: agreements
                .iter()
                .zip(results)
                .zip(differences)
                .map(group)
                .collect::<Result<_>>()?,
            refusals: refused.iter().map(|(who, why)| trial.member(who, Some(why))).collect(),
            elsewhere: elsewhere::of(&trial, &own),
            usual: self.under_each_convention(k, &trial)?,
        })
    }

    fn trial(&self, k: usize) -> Result<Trial> {
        let run = &self.scene.run;
        // Past the last step, a pasted call is tried on the last result.
        if k >= run.ops().len() {
            let input = run.value(run.topology().before(k))?;
            return Ok(Trial::new(run.scene(), vec![input.signature().into()], Some(vec![input])));
        }
        let topology = run.topology();
        // If a title could not be a variable, the call is spelled with the operator's own word for
        // that operand.
        let roles = run.scene().steps[k].about().operands;
        let name = |(slot, &id): (usize, &usize)| match run.title(id) {
            title if title == topology.names[id] => title.to_string(),
            _ => {
                roles.get(slot).map_or(format!("input{}", slot + 1), |role| role.replace(' ', "_"))
            }
        };
        let names = (topology.inputs[k].len() > 1)
            .then(|| topology.inputs[k].iter().enumerate().map(name).collect());
        Ok(Trial::new(run.scene(), run.operands(k), Some(run.inputs(k))).with_names(names))
    }

    fn own(&self, k: usize) -> Result<Candidate> {
        let scene = self.scene.run.scene();
        let Some(step) = scene.steps.get(k) else { refuse!("there is no step to compare") };
        Ok(Candidate::new(scene.rules, scene.opset, step))
    }

    fn shown(&self, trial: &Trial, agreement: &Agreement) -> Result<Option<Tensor>> {
        let is_small = agreement.op.output().size() <= MAX_SHOWN_CELLS;
        // There is no result if these rules refuse some cells, as in an integer division by 0.
        Ok(if is_small { trial.result(&agreement.op).unwrap_or(None) } else { None })
    }

    /// How a result differs from that of step `k`, if the two have one shape.
    fn differences(&self, k: usize, result: Option<&Tensor>) -> Result<Option<Differences>> {
        let run = &self.scene.run;
        match result.filter(|_| k < run.ops().len()) {
            Some(result) if run.result(k).shape() == result.shape() => {
                Differences::exact(run.result(k), result).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn group(
        &self,
        k: usize,
        trial: &Trial,
        agreement: &Agreement,
        result: Option<&Tensor>,
        differences: Option<Differences>,
        centre: Option<usize>,
    ) -> Result<Group> {
        let caption = caption(agreement.op.output(), differences.as_ref());
        let is_step = k < self.scene.run.ops().len();
        let own = if is_step { self.scene.result(k) } else { self.scene.last() };
        let scale = self.scene.scale(Subject::Value(own))?;
        let centre = centre.filter(|_| differences.is_some()).unwrap_or(0);
        let excerpt =
            result.map(|result| Excerpt::new(result, differences.as_ref(), centre, scale));
        let members = agreement.members.iter().map(|who| trial.member(who, None)).collect();
        Ok(Group { members, caption, excerpt })
    }
}

fn caption(result: &Signature, differences: Option<&Differences>) -> String {
    match differences.map(|found| found.count as u64) {
        Some(count @ 1..) => format!("{result}, {} marked as different", counted(count, "cell")),
        _ => result.to_string(),
    }
}
