//! The operators as the page's picker lists them, and how a new step of one begins.

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use super::{About, Family, Starter, Step};
use crate::error::{Result, refuse};

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct CatalogEntry {
    pub op: &'static str,
    pub about: About,
    /// How many more axes its result has than its operand, if that is always the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub added_axes: Option<usize>,
    /// An example scene.
    #[cfg_attr(target_family = "wasm", tsify(type = "object"))]
    pub example: Value,
}

pub fn catalog() -> Vec<CatalogEntry> {
    let entry = |step: Step| {
        let definition = step.definition();
        let mut example = definition.example();
        let scene = example.as_object_mut().expect("an example is an object");
        let mut written = scene.remove("step").unwrap_or(json!({}));
        written["op"] = step.name().into();
        if let Some(Value::Object(tensors)) =
            scene.get("tensors").filter(|_| written.get("inputs").is_none())
        {
            written["inputs"] =
                ["x"].into_iter().chain(tensors.keys().map(String::as_str)).collect();
        }
        scene.insert("steps".into(), json!([written]));
        let (about, added_axes) = (definition.about(), definition.added_axes());
        CatalogEntry { op: step.name(), about, added_axes, example }
    };
    Step::all()
        .into_iter()
        .map(entry)
        .sorted_by_key(|one| one.about.family != Family::Core)
        .collect()
}

/// A step, and the further inputs that it brings with it.
#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct FirstStep {
    #[cfg_attr(target_family = "wasm", tsify(type = "Step & Wiring"))]
    pub step: Value,
    #[cfg_attr(target_family = "wasm", tsify(type = "Record<string, object>"))]
    pub tensors: Value,
}

/// A step of `op` on the tensor `input`. Its further inputs get names that are not `taken`.
pub fn first_step(op: &str, input: &str, shape: &[usize], taken: &[String]) -> Result<FirstStep> {
    let Some(usual) = Step::named(op) else { refuse!("there is no operator \"{op:.40}\"") };
    let Starter { options, tensors, inputs } = usual.definition().starter(shape);
    let free = |wanted: &str| {
        let numbered = (2..).map(|number| format!("{wanted}{number}"));
        let mut names = [wanted.into()].into_iter().chain(numbered);
        names.find(|name| !taken.contains(name)).expect("the numbers never end")
    };
    let usual =
        || [Value::Null].into_iter().chain(tensors.iter().map(|(name, _)| json!(name))).collect();
    let operand = |written: &Value| match written {
        Value::Null => json!(input),
        Value::String(name) => json!(free(name)),
        number => number.clone(),
    };
    let inputs: Vec<Value> =
        inputs.unwrap_or_else(usual).as_array().into_iter().flatten().map(operand).collect();
    let mut step = options.unwrap_or(json!({}));
    step["op"] = op.into();
    if inputs.len() > 1 {
        step["inputs"] = inputs.into();
    }
    let tensors: Value =
        tensors.iter().map(|(name, tensor)| (free(name), tensor.clone())).collect();
    Ok(FirstStep { step, tensors })
}
