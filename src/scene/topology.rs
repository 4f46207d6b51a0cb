//! Which tensor each name means, and which tensors each step reads.
//!
//! Every tensor has an id, and x's is 0. Only this file knows how the others are given out: code that
//! goes between a step and its result asks [`Topology::result`] and [`Topology::producer`].
//!
//! The order is public through `Run::value`, and stored in a view's sliders, so it cannot change: x,
//! the results, the further inputs in order of first use, and the numbers that stand in for operands.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize};

use super::Scene;
use crate::error::{At, Result, refuse};
use crate::limits::{MAX_NAME_LETTERS, MAX_STEPS, MAX_TENSORS};
use crate::tensor::{DType, Scalar};
use crate::writing::notation;

/// How a step joins the graph.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Wiring {
    /// Names of inputs and earlier results, or numbers; the previous result by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(target_family = "wasm", tsify(type = "readonly Scalar[]"))]
    pub inputs: Option<Vec<Input>>,
    /// The name of the result; by default `h1`, `h2` and so on, and `y` for the last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The modules that it lies in, each relative to the one before, and last its node.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(target_family = "wasm", tsify(type = "readonly string[]"))]
    pub scope: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Input {
    Name(String),
    Number(Scalar),
}

impl From<&str> for Input {
    fn from(text: &str) -> Self {
        text.parse().map_or_else(|_| Self::Name(text.into()), Self::Number)
    }
}

impl<'de> Deserialize<'de> for Input {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(text) => Ok(text.as_str().into()),
            other => Scalar::deserialize(other)
                .map(Self::Number)
                .map_err(|_| serde::de::Error::custom("an input is a name or a number")),
        }
    }
}

/// Where a tensor's cells come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    X,
    Step(usize),
    /// One of the scene's `tensors`, by its position there.
    Given(usize),
    Number(Scalar),
}

#[derive(Clone, Debug)]
pub struct Topology {
    /// The name of each tensor, by id. A number is named by its digits.
    pub names: Vec<String>,
    pub origins: Vec<Origin>,
    /// For each step, the ids that it reads.
    pub inputs: Vec<Vec<usize>>,
    ids: FxHashMap<String, usize>,
    /// By id, each step that reads the tensor, and in which slot.
    uses: Vec<Vec<(usize, usize)>>,
}

impl Topology {
    pub fn new(scene: &Scene) -> Result<Self> {
        let (steps, given) = (scene.steps.len(), scene.tensors.len());
        if steps > MAX_STEPS {
            refuse!(as Limit, at "steps", "there are {steps} steps, past the limit of {MAX_STEPS}");
        }
        if given > MAX_TENSORS {
            refuse!(as Limit, at "tensors", "there are {given} tensors, past the limit of {MAX_TENSORS}");
        }
        let mut graph = Self {
            names: vec![scene.input_name().into()],
            origins: vec![Origin::X],
            inputs: vec![],
            ids: FxHashMap::from_iter([(scene.input_name().into(), 0)]),
            uses: vec![],
        };
        for (k, wiring) in scene.wiring.iter().enumerate() {
            let usual = if k + 1 == steps { "y".into() } else { format!("h{}", k + 1) };
            let name = wiring.name.clone().unwrap_or(usual);
            graph.declare(name, Origin::Step(k)).at(format_args!("steps[{k}].name"))?;
        }
        let mut first_uses = FxHashMap::default();
        for (place, input) in
            scene.wiring.iter().flat_map(|wiring| wiring.inputs.iter().flatten()).enumerate()
        {
            if let Input::Name(name) = input {
                first_uses.entry(name).or_insert(place);
            }
        }
        let first_use =
            |&i: &usize| first_uses.get(&scene.tensors[i].0).copied().unwrap_or(usize::MAX);
        for i in (0..given).sorted_by_cached_key(first_use) {
            let name = &scene.tensors[i].0;
            graph
                .declare(name.clone(), Origin::Given(i))
                .at(format_args!("tensors.{name:.MAX_NAME_LETTERS$}"))?;
        }
        for (k, wiring) in scene.wiring.iter().enumerate() {
            let ids = match &wiring.inputs {
                None => vec![graph.before(k)],
                Some(inputs) => {
                    scene.steps[k]
                        .arity()
                        .check_count(scene.steps[k].name(), inputs.len())
                        .at(format_args!("steps[{k}]"))?;
                    let id = |(i, input)| {
                        graph.read_by(k, input).at(format_args!("steps[{k}].inputs[{i}]"))
                    };
                    inputs.iter().enumerate().map(id).collect::<Result<_>>()?
                }
            };
            graph.inputs.push(ids);
        }
        graph.uses = vec![vec![]; graph.names.len()];
        for (k, ids) in graph.inputs.iter().enumerate() {
            ids.iter().enumerate().for_each(|(slot, &id)| graph.uses[id].push((k, slot)));
        }
        Ok(graph)
    }

    fn declare(&mut self, name: String, origin: Origin) -> Result<()> {
        let namesake = self.ids.insert(name.clone(), self.names.len());
        check_name(&name, namesake.map_or(&[], |id| &self.names[id..=id]))?;
        self.names.push(name);
        self.origins.push(origin);
        Ok(())
    }

    fn read_by(&mut self, step: usize, input: &Input) -> Result<usize> {
        match input {
            Input::Number(number) => {
                self.names.push(notation::exact(*number, DType::Float64));
                self.origins.push(Origin::Number(*number));
                Ok(self.names.len() - 1)
            }
            Input::Name(name) => match self.id(name).map(|id| (id, self.origins[id]))? {
                (_, Origin::Step(k)) if k == step => {
                    refuse!("{name} is this step's own result, and a graph can have no cycle")
                }
                (_, Origin::Step(k)) if k > step => {
                    refuse!(
                        "{name} is the result of the later step {}; a step reads only what comes before it, so that there is no cycle",
                        k + 1
                    )
                }
                (id, _) => Ok(id),
            },
        }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.ids.get(name).copied()
    }

    pub fn id(&self, name: &str) -> Result<usize> {
        match self.find(name) {
            Some(id) => Ok(id),
            None => {
                let known = notation::list(
                    self.tensors().map(|id| self.names[id].clone()),
                    self.tensors().len(),
                    ", ",
                );
                refuse!("there is no tensor named \"{name:.MAX_NAME_LETTERS$}\"; there are {known}")
            }
        }
    }

    /// The id of the last result, which is x's if there is no step.
    pub fn last(&self) -> usize {
        self.before(self.step_count())
    }

    pub fn step_count(&self) -> usize {
        self.inputs.len()
    }

    /// The id of a step's result.
    pub fn result(&self, step: usize) -> usize {
        step + 1
    }

    /// The ids of the steps' results, in order.
    pub fn results(&self) -> impl Iterator<Item = usize> {
        (0..self.step_count()).map(|k| self.result(k))
    }

    /// The id of what a step reads unless it says otherwise: the previous result, or else x.
    pub fn before(&self, step: usize) -> usize {
        step.checked_sub(1).map_or(0, |previous| self.result(previous))
    }

    /// Every id but those of numbers.
    pub fn tensors(&self) -> std::ops::Range<usize> {
        0..self.origins.partition_point(|origin| !matches!(origin, Origin::Number(_)))
    }

    /// The ids of x and of the further inputs.
    pub fn given(&self) -> impl Iterator<Item = usize> + use<> {
        [0].into_iter().chain(self.last() + 1..self.tensors().end)
    }

    pub fn is_number(&self, id: usize) -> bool {
        matches!(self.origins[id], Origin::Number(_))
    }

    /// The step that makes a tensor.
    pub fn producer(&self, id: usize) -> Option<usize> {
        if let Origin::Step(k) = self.origins[id] { Some(k) } else { None }
    }

    /// The ids that a result is made from. An input has none.
    pub fn sources(&self, id: usize) -> &[usize] {
        self.producer(id).map_or(&[], |k| &self.inputs[k])
    }

    /// Each step that reads a tensor, and in which slot.
    pub fn uses(&self, id: usize) -> impl Iterator<Item = (usize, usize)> {
        self.uses[id].iter().copied()
    }

    /// Whether the only tensor that each step reads is the previous result.
    pub fn is_chain(&self) -> bool {
        let reads_previous = |(k, inputs): (usize, &Vec<usize>)| {
            inputs.iter().filter(|&&id| !self.is_number(id)).eq([&self.before(k)])
        };
        self.given().count() == 1 && self.inputs.iter().enumerate().all(reads_previous)
    }

    /// What `by_id` holds for each input of a step.
    pub fn of_inputs<T: Clone>(&self, step: usize, by_id: &[T]) -> Vec<T> {
        self.inputs[step].iter().map(|&id| by_id[id].clone()).collect()
    }
}

/// Refuses a name that a further tensor cannot have.
pub fn check_name(name: &str, taken: &[String]) -> Result<()> {
    let is_part = |letter: char| letter.is_alphabetic() || letter.is_ascii_digit() || letter == '_';
    if name.chars().count() > MAX_NAME_LETTERS {
        refuse!(as Limit, "the name \"{name:.20}…\" is past the limit of {MAX_NAME_LETTERS} letters");
    }
    if name.is_empty()
        || name.starts_with(|first: char| first.is_ascii_digit())
        || !name.chars().all(is_part)
    {
        refuse!("\"{name}\" is not a name: use letters, digits and _, and start with no digit");
    }
    if name.parse::<Scalar>().is_ok() {
        refuse!("\"{name}\" would be read as a number, so it cannot be a name");
    }
    if taken.iter().any(|other| other == name) {
        refuse!("two tensors are named {name}");
    }
    Ok(())
}
