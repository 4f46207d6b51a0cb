//! Reads a node's options, in the form that its opset gives them, as a step.

use serde::Serialize;
use serde_json::{Value, json};

use super::facts::{Facts, scalars};
use super::proto::{Node, is_standard};
use super::recorded::Recorded;
use crate::error::{Result, refuse};
use crate::frameworks::onnx::pairs;
use crate::tensor::{DType, Scalar, Signature, Whole};

/// Something that the model leaves open.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Need {
    pub name: String,
    /// `shape` or `value`.
    pub kind: &'static str,
    pub recorded: Recorded,
    /// For weights, the file that holds them and has not been given.
    pub file: Option<String>,
}

impl Need {
    pub fn new(name: &str, kind: &'static str, facts: &Facts) -> Self {
        Self { name: name.into(), kind, recorded: facts.recorded(name), file: None }
    }
}

pub fn is_supported(node: &Node) -> bool {
    let op = node.op_type.as_str();
    match is_standard(&node.domain) {
        true => matches!(op, "Pad" | "Slice" | "OneHot" | "Dropout" | "Softmax"),
        false => matches!(op, "Subsample" | "ShapedDropout" | "SoftmaxV3"),
    }
}

/// A node's first input is its tensor, and all the others are options.
pub fn needs(node: &Node, facts: &Facts) -> Vec<Need> {
    let need = |name: &str, kind| Need::new(name, kind, facts);
    let shape = node
        .input(0)
        .filter(|name| facts.signature(name).is_none())
        .map(|name| need(name, "shape"));
    // Graphcore's operators take only a seed that way, and their masks are a model anyway.
    let options = (1..node.input.len())
        .filter(|_| is_standard(&node.domain))
        .filter_map(|position| node.input(position));
    shape
        .into_iter()
        .chain(
            options
                .filter(|name| facts.small_value(name).is_none())
                .map(|name| need(name, "value")),
        )
        .collect()
}

/// For a supported node that needs nothing more.
pub fn step(node: &Node, opset: i64, input: &Signature, facts: &Facts) -> Result<Value> {
    let options = Options { node, facts };
    let mut step = match node.op_type.as_str() {
        "Pad" => pad(&options, input.rank())?,
        "Slice" => json!({
            "op": "slice",
            "starts": options.required("starts", 1)?,
            "ends": options.required("ends", 2)?,
            "axes": options.list("axes", 3),
            "steps": options.list("steps", 4),
        }),
        "OneHot" => one_hot(&options)?,
        "Dropout" => {
            // From opset 7 to 11 the runtime decided, and runtimes run models for inference.
            let training = match options.single(2) {
                Some(mode) => mode.to_f64() != 0.0,
                None => opset < 7 && node.int("is_test").unwrap_or(0) == 0,
            };
            let ratio = node.float("ratio").or(options.single(1)).map(Scalar::as_typed);
            json!({"op": "dropout", "ratio": ratio, "seed": node.int("seed").map(Scalar::from), "training": training})
        }
        "Softmax" => {
            json!({"op": "softmax", "axis": Whole(node.int("axis").unwrap_or(if opset < 13 { 1 } else { -1 }))})
        }
        "Subsample" => {
            json!({"op": "subsample", "strides": options.required("strides", usize::MAX)?})
        }
        "ShapedDropout" => {
            json!({"op": "dropout", "ratio": node.float("ratio").map(Scalar::as_typed), "shape": options.required("shape", usize::MAX)?})
        }
        "SoftmaxV3" => {
            json!({"op": "softmax", "axis": node.int("axis").map(Whole), "stable": node.int("stable_mode").unwrap_or(0) != 0})
        }
        other => refuse!("{other:.40} is not an operator that can be opened"),
    };
    if let Some(fields) = step.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    Ok(step)
}

struct Options<'a> {
    node: &'a Node,
    facts: &'a Facts<'a>,
}

impl Options<'_> {
    fn input(&self, position: usize) -> Option<Vec<Scalar>> {
        scalars(&self.facts.small_value(self.node.input(position)?)?)
    }

    fn single(&self, position: usize) -> Option<Scalar> {
        self.input(position)?.first().copied()
    }

    /// An attribute in early opsets, and an input in later ones.
    fn list(&self, name: &str, position: usize) -> Option<Vec<Scalar>> {
        self.node
            .ints(name)
            .map(|ints| ints.into_iter().map(Scalar::from).collect())
            .or_else(|| self.input(position))
    }

    fn required(&self, name: &str, position: usize) -> Result<Vec<Scalar>> {
        match self.list(name, position) {
            Some(list) => Ok(list),
            None => refuse!("the node has no {name}"),
        }
    }
}

fn pad(options: &Options, rank: usize) -> Result<Value> {
    let node = options.node;
    let amounts = options
        .required(if node.attribute("paddings").is_some() { "paddings" } else { "pads" }, 1)?;
    let wholes =
        |list: Vec<Scalar>| list.into_iter().map(Whole::try_from).collect::<Result<Vec<_>>>();
    let axes = options.input(3).map_or(Ok(Whole::list(0..rank as i64)), wholes)?;
    let amounts: Vec<i64> = wholes(amounts)?.iter().map(|amount| amount.0).collect();
    let pads: Vec<_> = pairs(&amounts, &axes, rank)?.iter().map(|pair| pair.map(Whole)).collect();
    let mode = node.attribute("mode").map(|mode| String::from_utf8_lossy(&mode.s));
    Ok(
        json!({"op": "pad", "pads": pads, "mode": mode, "value": node.float("value").or(options.single(2))}),
    )
}

fn one_hot(options: &Options) -> Result<Value> {
    let (Some(depth), Some(&[off, on])) = (options.single(1), options.input(2).as_deref()) else {
        refuse!("the node needs a depth, and exactly two values");
    };
    let dtype: Option<DType> =
        options.node.input(2).and_then(|name| options.facts.signature(name)).map(|of| of.dtype);
    let depth = Scalar::Int(depth.to_f64() as i128);
    Ok(
        json!({"op": "one_hot", "depth": depth, "axis": options.node.int("axis").map(Whole), "off": off, "on": on, "dtype": dtype}),
    )
}
