//! How version 1 numbered and named the steps of code, worked out from the steps that it has now.
//!
//! A step that no variable held was named after its operator, as `mul`, `mul_1` and so on. There
//! were fewer operators, so many of today's steps were several. Where it is not known how many, the
//! numbers and names after that point are not known either.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::doubts::Doubts;
use crate::error::Result;
use crate::frameworks::Rules;
use crate::ops::Step;
use crate::python;
use crate::scene::{Plan, Scene, Topology};
use crate::script::{ScriptInput, ScriptStep};

/// The operators of version 1 that other calls were built from.
const PARTS: &str = "add sub mul div pow maximum minimum less greater equal where exp log sqrt cast \
    reshape transpose broadcast concat gather sum mean max slice einsum max_pool";
/// The rest of its operators, which stood only for the calls of their names.
const WHOLES: &str = "pad subsample one_hot dropout softmax relu sigmoid tanh sin cos erf gelu matmul \
    cross_entropy conv conv_transpose avg_pool resize normalize";
/// Version 1 had at most this step number, and took any greater one to mean the last step.
const LAST_STEP: usize = 255;

pub struct Numbering {
    topology: Topology,
    /// The code's variables, whose names have not changed.
    variables: BTreeSet<String>,
    /// Further names that today's tensors answer to.
    aliases: BTreeSet<String>,
    /// For each old step, as far as they are known, the step that gives the same expression's result.
    steps: Vec<usize>,
    is_complete: bool,
    /// Whether the steps of the operators in [`WHOLES`] can still be counted, after others cannot.
    knows_wholes: bool,
    /// The old steps whose results are still there, by their numbers and by their generated names.
    results: BTreeSet<usize>,
    generated: BTreeMap<String, String>,
    /// Inputs whose generated names may have belonged to others.
    doubtful_inputs: BTreeSet<String>,
    /// Whether tensor 0 is the same. It was the result if the code made no steps.
    knows_first_input: bool,
    knows_input_ids: bool,
}

impl Numbering {
    pub fn of(scene: &Scene) -> Result<Self> {
        let script = scene.script.as_ref().expect("only code is numbered anew");
        let (program, plan) = (python::parse(&script.code)?, Plan::new(scene)?);
        let doubts = Doubts::new(script, &program, &plan);
        let mut numbering = Self {
            topology: Topology::new(scene)?,
            variables: program.assigned.clone(),
            aliases: script.aliases.iter().map(|(alias, _)| alias.clone()).collect(),
            steps: vec![],
            is_complete: true,
            knows_wholes: true,
            results: BTreeSet::new(),
            generated: BTreeMap::new(),
            doubtful_inputs: BTreeSet::new(),
            knows_first_input: true,
            knows_input_ids: false,
        };
        numbering.variables.extend(scene.given().into_iter().map(|(name, _)| name));
        // Version 1 kept the steps in the order of the run, even where the result was not the last.
        let steps = script.steps.iter().enumerate().sorted_by_key(|(_, step)| step.position);
        let (steps, gaps, mut counts) = (steps.collect_vec(), doubts.gaps(), BTreeMap::new());
        let mut known_until = gaps.iter().map(|gap| gap.after).min().unwrap_or(usize::MAX);
        for call in steps.chunk_by(|a, b| a.1.span == b.1.span) {
            let (first, (last, _)) = (call[0].1, call[call.len() - 1]);
            for gap in gaps.iter().filter(|gap| gap.after < first.position) {
                numbering.is_complete = false;
                numbering.knows_wholes &= !gap.is_dropped;
            }
            let may_be_input = doubts.may_have_been_input(first);
            numbering.knows_first_input &= !(may_be_input && numbering.steps.is_empty());
            if !doubts.is_known(call) && std::mem::take(&mut numbering.is_complete) {
                numbering.steps.extend((!may_be_input).then_some(last));
                let is_earlier = |input: &&ScriptInput| input.span.to <= first.span.from;
                let earlier = script.inputs.iter().filter(is_earlier);
                let positions = earlier.map(|input| script.clues[&input.name].position);
                known_until = known_until.min(positions.max().unwrap_or(0));
            }
            for &(k, step) in call {
                if !numbering.was_folded(step) {
                    numbering.count(k, step, &mut counts);
                }
            }
        }
        numbering.is_complete &= gaps.is_empty();
        if steps.is_empty() {
            numbering.knows_first_input = gaps.is_empty() && script.inputs.len() == 1;
        }
        for ScriptInput { name, .. } in &script.inputs {
            let clue = &script.clues[name];
            if clue.position > known_until && clue.variable.is_none() && clue.holders.is_empty() {
                numbering.doubtful_inputs.insert(name.clone());
            }
        }
        // These steps came with inputs of their own, and a result that was moved came with a step.
        let had_input = |&(k, step): &(usize, &ScriptStep)| {
            let is_float = plan.operands[plan.topology.result(k)].signature.dtype.is_float();
            has("triangle stop_gradient", step.step.name())
                || (step.step == Step::Where && !is_float)
        };
        numbering.knows_input_ids = numbering.is_complete
            && !steps.iter().any(had_input)
            && steps.is_sorted_by_key(|&(k, _)| k);
        Ok(numbering)
    }

    /// Whether a step transposes the weight of a layer that no variable held, as in a `Sequential`.
    /// Version 1 made such a weight already transposed.
    fn was_folded(&self, step: &ScriptStep) -> bool {
        let [Ok(input)] = &step.inputs[..] else { return false };
        let is_loose =
            |layer: &str| !self.variables.contains(layer.strip_suffix('_').unwrap_or(layer));
        step.step.name() == "transpose"
            && !self.variables.contains(stem(input))
            && stem(input).strip_suffix("weight").is_some_and(is_loose)
    }

    /// Counts the old steps that today's step `k` stands for.
    fn count(&mut self, k: usize, step: &ScriptStep, counts: &mut BTreeMap<&'static str, usize>) {
        let operators: Vec<_> = operators_of(step).unwrap_or_default().split_whitespace().collect();
        let is_held =
            self.variables.contains(stem(&step.name)) || self.variables.contains(&step.name);
        for (i, &operator) in operators.iter().enumerate() {
            let is_result = i + 1 == operators.len();
            if self.is_complete {
                self.results.extend(is_result.then_some(self.steps.len()));
                self.steps.push(k);
            }
            if is_result && (is_held || stem(&step.name) == "result") {
                continue;
            }
            let count = counts.entry(operator).or_default();
            let name = if *count == 0 { operator.into() } else { format!("{operator}_{count}") };
            *count += 1;
            if is_result && (self.is_complete || (self.knows_wholes && has(WHOLES, operator))) {
                self.generated.insert(name, step.name.clone());
            }
        }
    }

    /// Today's name of a value, a gradient or a dropout's mask.
    pub fn name(&self, old: &str) -> Option<String> {
        let gradient = || Some(format!("d{}", self.value(old.strip_prefix('d')?)?));
        let mask = || match old.strip_prefix("mask")? {
            "" => self.mask(1),
            id => self.mask(id.parse().ok()?),
        };
        let parameters = || (old == "dv").then(|| old.into());
        self.value(old).or_else(gradient).or_else(mask).or_else(parameters)
    }

    fn value(&self, old: &str) -> Option<String> {
        let is_operator = has(PARTS, stem(old)) || has(WHOLES, stem(old));
        if is_operator && !self.variables.contains(stem(old)) && !self.variables.contains(old) {
            return self.generated.get(old).cloned();
        }
        let exists = self.topology.id(old).is_ok() || self.aliases.contains(old);
        (exists && !self.doubtful_inputs.contains(old)).then(|| old.into())
    }

    fn mask(&self, old_id: usize) -> Option<String> {
        let id = self.id(old_id)?;
        self.topology.producer(id)?;
        Some(if self.topology.step_count() == 1 { "mask".into() } else { format!("mask{id}") })
    }

    pub fn step(&self, old: usize) -> Option<usize> {
        let is_past_the_last = self.is_complete || old >= LAST_STEP;
        let last = self.topology.step_count().saturating_sub(1);
        self.steps.get(old).copied().or(is_past_the_last.then_some(last))
    }

    /// The step that makes a value, or the value whose gradient this is, by today's name.
    pub fn maker(&self, name: &str) -> Option<usize> {
        let id = |name: &str| self.topology.id(name).ok();
        self.topology.producer(id(name).or_else(|| id(name.strip_prefix('d')?))?)
    }

    /// Today's id of a tensor. In version 1, x came first, then each step's result, and then the
    /// further inputs.
    pub fn id(&self, old: usize) -> Option<usize> {
        let Some(step) = old.checked_sub(1) else { return self.knows_first_input.then_some(0) };
        match self.steps.get(step) {
            Some(&k) => self.results.contains(&step).then(|| self.topology.result(k)),
            None => Some(old - self.steps.len() + self.topology.step_count()).filter(|id| {
                let is_read = || self.topology.uses(*id).next().is_some();
                self.knows_input_ids && self.topology.tensors().contains(id) && is_read()
            }),
        }
    }
}

pub fn has(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|own| own == word)
}

/// A name without the number that makes it distinct.
fn stem(name: &str) -> &str {
    let numbered = name.rsplit_once('_').filter(|(_, number)| number.parse::<u32>().is_ok());
    numbered.map_or(name, |(stem, _)| stem)
}

/// The operators that version 1 made in place of one of today's steps. None if that is not known,
/// or depended on the operands.
pub fn operators_of(step: &ScriptStep) -> Option<&'static str> {
    Some(match (step.step.name(), step.dialect.rules) {
        ("stop_gradient", _) => "",
        ("neg", _) => "mul",
        ("reciprocal", _) => "div",
        ("rsqrt", _) => "sqrt div",
        ("silu", _) => "sigmoid mul",
        ("abs", Rules::Jax) => "less mul where",
        ("abs", Rules::Numpy | Rules::Pytorch) => "mul maximum",
        ("not", _) => "equal",
        ("and" | "or" | "triangle", _) => "where",
        ("xor", _) => "equal where",
        ("not_equal" | "is_nan", _) => "equal equal",
        ("less_equal", _) => "less equal where",
        ("greater_equal", _) => "greater equal where",
        ("flip", Rules::Pytorch) => "pad",
        ("flip", _) => "slice",
        ("min", _) => "mul max mul",
        ("log_softmax", _) => "max sub exp sum log sub",
        (name, _) => return (has(PARTS, name) || has(WHOLES, name)).then_some(name),
    })
}
