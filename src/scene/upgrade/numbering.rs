//! How version 1 numbered and named the steps of code, worked out from the steps that it has now.
//!
//! A step that no variable held was named after its operator, as `mul`, `mul_1` and so on. There
//! were fewer operators, so many of today's steps were several. Where it is not known how many, the
//! numbers and names after that point are not known either.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::Result;
use crate::frameworks::Rules;
use crate::python;
use crate::scene::{Scene, Topology};
use crate::script::{Script, ScriptStep};

/// The operators of version 1 that other calls were built from.
const PARTS: &str = "add sub mul div pow maximum minimum less greater equal where exp log sqrt cast \
    reshape transpose broadcast concat gather sum mean max slice einsum max_pool";
/// The rest of its operators, which stood only for the calls of their names.
const WHOLES: &str = "pad subsample one_hot dropout softmax relu sigmoid tanh sin cos erf gelu matmul \
    cross_entropy conv conv_transpose avg_pool resize normalize";
/// Calls that become only such operators, but other ones than they did.
const REBUILT: &str = "square square_ leaky_relu split chunk array_split unbind unstack meshgrid \
    select tile repeat full full_like outer clip_by_value insert abs std var";
/// It had at most so many steps, and took any later number for the last.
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
    /// The old steps whose results are still there, by their numbers and by their generated names.
    results: BTreeSet<usize>,
    generated: BTreeMap<String, String>,
}

impl Numbering {
    pub fn of(scene: &Scene) -> Result<Self> {
        let script = scene.script.as_ref().expect("only code is numbered anew");
        let mut numbering = Self {
            topology: Topology::new(scene)?,
            variables: python::parse(&script.code)?.assigned,
            aliases: script.aliases.iter().map(|(alias, _)| alias.clone()).collect(),
            steps: vec![],
            is_complete: true,
            results: BTreeSet::new(),
            generated: BTreeMap::new(),
        };
        numbering.variables.extend(scene.given().into_iter().map(|(name, _)| name));
        let (mut counts, mut first) = (BTreeMap::new(), 0);
        for call in script.steps.chunk_by(|a, b| a.span == b.span) {
            let is_known = is_known(script, call);
            if !is_known && std::mem::take(&mut numbering.is_complete) {
                numbering.steps.push(first + call.len() - 1);
            }
            for (i, step) in call.iter().enumerate() {
                if !numbering.was_folded(step) {
                    numbering.count(first + i, step, &mut counts);
                }
            }
            first += call.len();
        }
        Ok(numbering)
    }

    /// The weight of a layer that no variable held, as in a `Sequential`, was made ready transposed.
    fn was_folded(&self, step: &ScriptStep) -> bool {
        let [Ok(input)] = &step.inputs[..] else { return false };
        let is_loose =
            |layer: &str| !self.variables.contains(layer.strip_suffix('_').unwrap_or(layer));
        step.step.name() == "transpose"
            && !self.variables.contains(stem(input))
            && stem(input).strip_suffix("weight").is_some_and(is_loose)
    }

    /// Goes through the old steps that step `k` was.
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
            if is_result && (self.is_complete || has(WHOLES, operator)) {
                self.generated.insert(name, step.name.clone());
            }
        }
    }

    /// Of a value, a gradient or a dropout's mask.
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
        (self.topology.id(old).is_ok() || self.aliases.contains(old)).then(|| old.into())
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

    /// x came first, then each step's result, and then the further inputs.
    pub fn id(&self, old: usize) -> Option<usize> {
        let Some(step) = old.checked_sub(1) else { return Some(0) };
        match self.steps.get(step) {
            Some(&k) => self.results.contains(&step).then(|| self.topology.result(k)),
            None => self.is_complete.then(|| old - self.steps.len() + self.topology.step_count()),
        }
    }
}

fn has(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|own| own == word)
}

/// A name without the number that makes it distinct.
fn stem(name: &str) -> &str {
    let numbered = name.rsplit_once('_').filter(|(_, number)| number.parse::<u32>().is_ok());
    numbered.map_or(name, |(stem, _)| stem)
}

/// Whether the old steps of an expression follow from today's, one by one. Calls that cast on the
/// way, or that keep a norm's running statistics, were put together otherwise.
fn is_known(script: &Script, call: &[ScriptStep]) -> bool {
    let uses = |operator: &str| call.iter().any(|step| step.step.name() == operator);
    let is_reworked = call.len() > 1
        && (uses("cast")
            || uses("normalize") && (uses("mean") || uses("reshape"))
            || uses("gather") && uses("stop_gradient"));
    let is_rebuilt = callee(call[0].span.of(&script.code)).is_some_and(|name| has(REBUILT, name));
    call.iter().all(|step| operators_of(step).is_some())
        && !is_reworked
        && (!is_rebuilt || uses("abs"))
}

/// The name before the brackets that an expression ends in.
fn callee(expression: &str) -> Option<&str> {
    let mut depth = 1;
    let before = expression.strip_suffix(')')?.rsplit_once(|letter| {
        depth += i32::from(letter == ')') - i32::from(letter == '(');
        depth == 0
    })?;
    before.0.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').next()
}

/// The steps that one of today's was, where that did not depend on its operands.
fn operators_of(step: &ScriptStep) -> Option<&'static str> {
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
