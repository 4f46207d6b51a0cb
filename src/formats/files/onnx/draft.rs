//! A scene being written from one node of a model, or from many.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::facts::Facts;
use crate::error::{Result, refuse};
use crate::scene::{Run, check_name, json as scene_json, run};
use crate::tensor::{DType, Signature, Tensor};

const MAX_STEM_LETTERS: usize = 24;

/// A scene, and which of the model's values its tensors stand for.
#[derive(Clone, Serialize)]
pub struct Opened {
    /// Its inputs have generated cells, for real ones to replace.
    pub scene: Value,
    /// Each is a name in the scene, and then one in the model.
    pub inputs: Vec<[String; 2]>,
    pub results: Vec<[String; 2]>,
}

impl Opened {
    /// Runs the scene on real cells, which `cells_of` gives by the model's names.
    pub fn run_on(&self, cells_of: &dyn Fn(&str) -> Option<Tensor>) -> Result<Run> {
        let (mut written, mut held) = (self.scene.clone(), scene_json::Held::default());
        for [name, value] in &self.inputs {
            let Some(cells) = cells_of(value) else {
                refuse!("the cells of {value:.80} are not known")
            };
            let further = written.get_mut("tensors").and_then(Value::as_object_mut);
            match further.and_then(|further| further.remove(name)) {
                Some(_) => held.tensors.push((name.clone(), cells)),
                None => held.input = Some(cells),
            }
        }
        run(&scene_json::scene(written, held)?)
    }
}

pub struct Draft<'a> {
    pub facts: &'a Facts<'a>,
    pub opset: i64,
    /// By their names in the scene. The first is x.
    tensors: Vec<(String, Value)>,
    steps: Vec<Value>,
    inputs: Vec<[String; 2]>,
    results: Vec<[String; 2]>,
    /// From the model's names to the scene's.
    names: BTreeMap<String, String>,
}

impl<'a> Draft<'a> {
    pub fn new(facts: &'a Facts<'a>, opset: i64) -> Self {
        Self {
            facts,
            opset,
            tensors: vec![],
            steps: vec![],
            inputs: vec![],
            results: vec![],
            names: BTreeMap::new(),
        }
    }

    pub fn has(&self, value: &str) -> bool {
        self.names.contains_key(value)
    }

    /// The scene's name for a value, which becomes an input unless a step has made it.
    pub fn read(&mut self, value: &str) -> Result<Value> {
        if !self.has(value) {
            let Some(of) = self.facts.signature(value) else {
                refuse!("the shape of {value:.80} is not known")
            };
            // Of all integers, only 0 is sure to be a valid index.
            // PyTorch's exporter only numbers the weights that it has worked on.
            let wanted = if !value.starts_with("onnx::") {
                stem(value)
            } else if of.rank() > 1 {
                "w".into()
            } else {
                "b".into()
            };
            let name =
                self.tensor(&wanted, generated(&of, if of.dtype == DType::Bool { 2 } else { 1 }));
            self.inputs.push([name.clone(), value.into()]);
            self.names.insert(value.into(), name);
        }
        Ok(json!(self.names[value]))
    }

    /// Adds an input, as a scene writes one, and gives its name.
    pub fn tensor(&mut self, wanted: &str, written: Value) -> String {
        let name = if self.tensors.is_empty() { "x".into() } else { self.free_name(wanted) };
        self.tensors.push((name.clone(), written));
        name
    }

    /// Adds a step, and gives the name by which later ones read it. Null options are left out.
    pub fn step(&mut self, op: &str, inputs: &[Value], options: Value) -> Value {
        let options =
            options.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let mut step: Map<_, _> =
            options.map(|(key, value)| (key.clone(), value.clone())).collect();
        step.extend([("op".into(), json!(op)), ("inputs".into(), json!(inputs))]);
        self.steps.push(step.into());
        json!(format!("h{}", self.steps.len()))
    }

    /// Notes that the last step gives this value. Without a name, it must stay the last.
    pub fn conclude(&mut self, value: &str, wanted: Option<&str>) {
        let name = wanted.map(|wanted| self.free_name(&stem(wanted)));
        if let Some((step, name)) = self.steps.last_mut().zip(name.as_ref()) {
            step["name"] = json!(name);
        }
        let name = name.unwrap_or("y".into());
        self.results.push([name.clone(), value.into()]);
        self.names.insert(value.into(), name);
    }

    fn free_name(&self, wanted: &str) -> String {
        let used = self
            .tensors
            .iter()
            .map(|(name, _)| name)
            .chain(self.results.iter().map(|[name, _]| name));
        let taken = used.cloned().chain(["x".into(), "y".into()]).collect_vec();
        let is_usual =
            |name: &str| name.strip_prefix('h').is_some_and(|rest| rest.parse::<u32>().is_ok());
        let wanted = if check_name(wanted, &[]).is_err() || is_usual(wanted) {
            format!("t_{wanted}")
        } else {
            wanted.into()
        };
        let numbered = (2..).map(|count| format!("{wanted}_{count}"));
        let mut names = [wanted.clone()].into_iter().chain(numbered);
        names.find(|name| !taken.contains(name)).expect("there is no end to them")
    }

    pub fn finish(self) -> Result<Opened> {
        let mut tensors = self.tensors.into_iter();
        let Some((_, input)) = tensors.next() else { refuse!("there is no tensor to work on") };
        let mut scene = json!({"version": 1, "input": input, "steps": self.steps});
        if tensors.len() > 0 {
            scene["tensors"] = tensors.collect();
        }
        Ok(Opened { scene, inputs: self.inputs, results: self.results })
    }
}

/// A tensor of random cells below `high`.
pub fn generated(of: &Signature, high: i64) -> Value {
    let low = if of.dtype.is_float() { -1 } else { 0 };
    json!({"dtype": of.dtype, "shape": of.shape, "fill": {"kind": "uniform", "seed": 1, "low": low, "high": high}})
}

/// The telling end of a long name: `query_bias` of `layer.0.attention.query.bias`.
fn stem(name: &str) -> String {
    let last = name.rsplit(['/', ':']).next().unwrap_or(name).trim_end_matches("_output_0");
    let parts = last.rsplit('.').take(2).collect_vec().into_iter().rev().join("_");
    let plain =
        parts.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' });
    plain.take(MAX_STEM_LETTERS).collect()
}
