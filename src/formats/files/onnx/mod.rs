//! ONNX models: which nodes can be opened as scenes, and what the model leaves open.

mod facts;
mod fold;
mod proto;
mod steps;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use itertools::Itertools;
use prost::Message;
use prost::bytes::Bytes;
use serde::Serialize;
use serde_json::{Value, json};

use self::facts::{Fact, Facts, MAX_FOLDED_CELLS};
use self::proto::{GraphProto, ModelProto, Node, TensorProto, ValueInfo, is_standard};
use self::steps::Need;
use super::{Entry, check_size, damaged};
use crate::error::{Result, refuse};
use crate::ops::{Op, Operator};
use crate::rules::DEFAULT_OPSET;
use crate::scene::{Plan, json as scene_json};
use crate::tensor::{DType, Signature, Tensor, Whole};

/// A node lists this many of its neighbours on each side.
const MAX_NEIGHBOURS: usize = 8;

pub struct Model {
    graph: GraphProto,
    opset: i64,
    feeds: BTreeMap<String, Fact<'static>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub opset: i64,
    pub nodes: Vec<NodeReport>,
    /// How many nodes are of other operators. Subgraphs and functions are not entered.
    pub not_examined: usize,
    /// The graph's inputs whose shapes the model leaves open.
    pub open_inputs: Vec<OpenInput>,
}

#[derive(Serialize)]
pub struct OpenInput {
    name: String,
    dtype: Option<DType>,
    /// Such as `batch × 128`.
    sizes: String,
}

#[derive(Serialize)]
pub struct NodeReport {
    pub name: String,
    pub op: String,
    /// Its input has generated values, which `cells` replaces if they are known.
    pub scene: Option<Value>,
    #[serde(skip)]
    pub cells: Option<Tensor>,
    pub needs: Vec<Need>,
    /// Why a node that needs nothing has no scene.
    pub problem: Option<String>,
    /// The node that feeds it, and those that read its result.
    pub before: Vec<String>,
    pub after: Vec<String>,
}

impl Model {
    pub fn new(file: Vec<u8>) -> Result<Self> {
        check_size("the model", file.len() as u64)?;
        Self::decode(file.into())
    }

    fn decode(file: Bytes) -> Result<Self> {
        let model = ModelProto::decode(file).map_err(damaged("an ONNX model"))?;
        let Some(graph) = model.graph else {
            refuse!("this is not an ONNX model: it has no graph")
        };
        let opset = model
            .opset_import
            .iter()
            .find(|set| is_standard(&set.domain))
            .map_or(DEFAULT_OPSET, |set| set.version);
        Ok(Self { graph, opset, feeds: BTreeMap::new() })
    }

    pub fn feed_value(&mut self, name: &str, value: Tensor) -> Result<()> {
        self.feed(name, Fact::Value(value))
    }

    pub fn feed_shape(&mut self, name: &str, signature: Signature) -> Result<()> {
        self.feed(name, Fact::Shape(signature))
    }

    pub fn clear_feeds(&mut self) {
        self.feeds.clear();
    }

    fn feed(&mut self, name: &str, fact: Fact<'static>) -> Result<()> {
        let of_nodes =
            self.graph.node.iter().flat_map(|node| node.input.iter().chain(&node.output));
        if !of_nodes
            .chain(self.graph.input.iter().map(|input| &input.name))
            .any(|known| known == name)
        {
            refuse!("the model has no value named \"{name:.80}\"");
        }
        self.feeds.insert(name.into(), fact);
        Ok(())
    }

    /// Nodes are stored in an order in which they can run, so one pass settles everything.
    pub fn report(&self) -> Report {
        let GraphProto { node: all, initializer, input, output, value_info } = &self.graph;
        let mut facts = Facts::default();
        for info in input.iter().chain(output).chain(value_info) {
            info.signature().into_iter().for_each(|of| facts.set(&info.name, Fact::Shape(of)));
        }
        initializer.iter().for_each(|weights| facts.set(&weights.name, Fact::Stored(weights)));
        let open_inputs = input
            .iter()
            .filter(|info| facts.signature(&info.name).is_none())
            .map(open_input)
            .collect();
        self.feeds.iter().for_each(|(name, fact)| facts.set(name, fact.clone()));

        let (writers, readers) =
            (by_value(all, |node| &node.output), by_value(all, |node| &node.input));
        let neighbours = |value: Option<&String>, nodes: &BTreeMap<&str, Vec<&Node>>| {
            let found = value.and_then(|value| nodes.get(value.as_str())).into_iter().flatten();
            found
                .take(MAX_NEIGHBOURS)
                .map(|node| format!("{} ({})", node.label(), node.op_type))
                .collect()
        };
        let mut nodes = vec![];
        for node in all {
            let mut result = None;
            if steps::is_supported(node) {
                let needs = steps::needs(node, &facts);
                let opened = needs.is_empty().then(|| self.scene(node, &facts));
                let problem =
                    opened.as_ref().and_then(|opened| Some(opened.as_ref().err()?.to_string()));
                let scene = opened.and_then(Result::ok);
                let cells = scene.as_ref().and(node.input(0)).and_then(|name| facts.value(name));
                result = scene.as_ref().and_then(|scene| outcome(scene, cells.as_ref()));
                let (before, after) = (
                    neighbours(node.input.first(), &writers),
                    neighbours(node.output.first(), &readers),
                );
                nodes.push(NodeReport {
                    name: node.label().into(),
                    op: node.op_type.clone(),
                    scene,
                    cells,
                    needs,
                    problem,
                    before,
                    after,
                });
            } else if is_standard(&node.domain) {
                result = fold::fold(node, &facts);
            }
            let is_fed = |name: &&String| {
                matches!(self.feeds.get(*name), Some(Fact::Value(_)))
                    || (self.feeds.contains_key(*name) && matches!(result, Some(Fact::Shape(_))))
            };
            if let Some((name, fact)) = node.output.first().filter(|name| !is_fed(name)).zip(result)
            {
                facts.set(name, fact);
            }
        }
        Report { opset: self.opset, not_examined: all.len() - nodes.len(), nodes, open_inputs }
    }

    fn scene(&self, node: &Node, facts: &Facts) -> Result<Value> {
        let Some(of) = node.input(0).and_then(|name| facts.signature(name)) else {
            refuse!("the node has no input")
        };
        let step = steps::step(node, self.opset, &of, facts)?;
        let high = match of.dtype {
            DType::Bool => 2,
            _ => step["depth"]
                .as_i64()
                .unwrap_or(if of.dtype.is_float() { 1 } else { 10 })
                .clamp(1, 127),
        };
        let low = if of.dtype.is_float() && step["op"] != "one_hot" { -1 } else { 0 };
        let input = json!({"dtype": of.dtype, "shape": of.shape, "fill": {"kind": "uniform", "seed": 1, "low": low, "high": high}});
        Ok(match is_standard(&node.domain) {
            true => {
                json!({"version": 1, "input": input, "steps": [step], "rules": "onnx", "opset": Whole(self.opset)})
            }
            false => json!({"version": 1, "input": input, "steps": [step], "rules": "popart"}),
        })
    }
}

/// What a scene's step gives the nodes after it: its cells if they are few and fixed, else its shape.
fn outcome(scene: &Value, cells: Option<&Tensor>) -> Option<Fact<'static>> {
    let plan = Plan::new(&scene_json::scene(scene.clone(), None, None).ok()?).ok()?;
    let op = plan.ops.first()?;
    let cells = cells.filter(|_| op.output().size() <= MAX_FOLDED_CELLS);
    // A dropout is never fixed, and naming the others keeps its kernel out of this module.
    let value = match (op, op.indexed()) {
        (_, Some(indexed)) => cells.map(|cells| indexed.forward(cells)),
        (Op::OneHot(op), _) => cells.map(|cells| op.forward(cells)),
        (Op::Softmax(op), _) => cells.map(|cells| op.forward(cells)),
        _ => None,
    };
    Some(value.and_then(Result::ok).map_or_else(|| Fact::Shape(op.output().clone()), Fact::Value))
}

fn by_value(nodes: &[Node], values: fn(&Node) -> &Vec<String>) -> BTreeMap<&str, Vec<&Node>> {
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for node in nodes {
        values(node).iter().for_each(|value| found.entry(value.as_str()).or_default().push(node));
    }
    found
}

fn open_input(info: &ValueInfo) -> OpenInput {
    let recorded = info.tensor_type();
    let dims = recorded
        .and_then(|recorded| recorded.shape.as_ref())
        .into_iter()
        .flat_map(|shape| &shape.dim);
    let size = |dim: &proto::Dimension| {
        dim.value.map_or_else(
            || if dim.name.is_empty() { "?".into() } else { dim.name.clone() },
            |size| size.to_string(),
        )
    };
    let dtype = recorded.and_then(|recorded| proto::dtype(recorded.elem_type.into()).ok());
    OpenInput { name: info.name.clone(), dtype, sizes: dims.map(size).join(" × ") }
}

/// A `.pb` file, as ONNX's test data has them.
pub fn tensor_file(name: &str, file: Bytes) -> Result<Entry> {
    let proto = TensorProto::decode(file).map_err(damaged("an ONNX tensor"))?;
    if proto.data_type == 0 {
        refuse!("this is not an ONNX tensor: it names no element type");
    }
    Ok(entry(name, proto))
}

pub fn weights(file: Bytes) -> Result<Vec<Entry>> {
    Ok(Model::decode(file)?.graph.initializer.into_iter().map(|proto| entry("", proto)).collect())
}

fn entry(fallback: &str, proto: TensorProto) -> Entry {
    let name = if proto.name.is_empty() { fallback.into() } else { proto.name.clone() };
    let shape = proto.dims.iter().map(|&size| size.max(0) as u64).collect();
    Entry::new(&name, proto::dtype(proto.data_type.into()), shape, move |_| proto.read())
}
