//! ONNX models: which nodes can be opened as scenes, and what the model leaves open.

mod facts;
mod fold;
mod links;
mod proto;
mod recorded;
mod steps;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use prost::Message;
use prost::bytes::Bytes;
use serde::Serialize;
use serde_json::{Value, json};

use self::facts::{Fact, Facts, MAX_FOLDED_CELLS};
use self::links::Links;
use self::proto::{GraphProto, ModelProto, Node, TensorProto, ValueInfo, is_standard};
use self::recorded::Recorded;
use self::steps::Need;
use super::{Entry, check_size, damaged};
use crate::error::{Error, Result, refuse};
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
    pub open_inputs: Vec<Need>,
}

#[derive(Serialize)]
pub struct NodeReport {
    pub name: String,
    pub op: String,
    /// Its input has generated values, which `cells` replaces if they are known.
    pub scene: Option<Value>,
    #[serde(skip)]
    pub cells: Option<Tensor>,
    /// The name of that input, which other nodes may share.
    pub input: Option<String>,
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
        // Of several imports of one domain, the highest binds.
        let imports = model.opset_import.iter().filter(|set| is_standard(&set.domain));
        let opset = imports.map(|set| set.version).max().unwrap_or(DEFAULT_OPSET);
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

    /// Gives a feed the type that the model records for it, and refuses it if it breaks a fixed size.
    pub fn conform_feed(&mut self, name: &str) -> Result<()> {
        let recorded = self.records().rfind(|info| info.name == name).map(Recorded::of);
        if let Some((recorded, feed)) = recorded.zip(self.feeds.get_mut(name)) {
            *feed = recorded.conform(feed.clone())?;
        }
        Ok(())
    }

    fn records(&self) -> impl DoubleEndedIterator<Item = &ValueInfo> {
        let GraphProto { input, output, value_info, .. } = &self.graph;
        input.iter().chain(output).chain(value_info)
    }

    pub fn report(&self) -> Report {
        let GraphProto { node: all, initializer, input, .. } = &self.graph;
        let mut facts = Facts::default();
        self.records().for_each(|info| facts.record(info));
        initializer.iter().for_each(|weights| facts.set(&weights.name, Fact::Stored(weights)));
        let open = input.iter().filter(|info| facts.signature(&info.name).is_none());
        let open_inputs = open.map(|info| Need::new(&info.name, "shape", &facts)).collect();
        self.feeds.iter().for_each(|(name, fact)| facts.set(name, fact.clone()));

        let links = Links::new(all);
        let mut listed = BTreeMap::new();
        for i in links.running_order() {
            let node = &all[i];
            let result = if steps::is_supported(node) {
                let report = listed.entry(i).or_insert(self.examine(node, &facts, &links));
                report.scene.as_ref().and_then(|scene| outcome(scene, report.cells.as_ref()))
            } else {
                is_standard(&node.domain).then(|| fold::fold(node, &facts)).flatten()
            };
            let is_fed = |name: &&String| {
                matches!(self.feeds.get(*name), Some(Fact::Value(_)))
                    || (self.feeds.contains_key(*name) && matches!(result, Some(Fact::Shape(_))))
            };
            if let Some((name, fact)) = node.output.first().filter(|name| !is_fed(name)).zip(result)
            {
                facts.set(name, fact);
            }
        }
        let nodes: Vec<_> = listed.into_values().collect();
        Report { opset: self.opset, not_examined: all.len() - nodes.len(), nodes, open_inputs }
    }

    fn examine(&self, node: &Node, facts: &Facts, links: &Links) -> NodeReport {
        let (input, output) = (node.input(0), node.output.first());
        let labels = |neighbours: &[usize]| {
            let nodes = neighbours.iter().take(MAX_NEIGHBOURS).map(|&i| &self.graph.node[i]);
            nodes.map(|node| format!("{} ({})", node.label(), node.op_type)).collect()
        };
        let needs = steps::needs(node, facts);
        let open = || Ok((self.scene(node, facts)?, facts.value(input.unwrap_or_default())?));
        let (scene, cells, problem) = match needs.is_empty().then(open) {
            Some(Ok((scene, cells))) => (Some(scene), cells, None),
            Some(Err::<_, Error>(error)) => (None, None, Some(error.to_string())),
            None => (None, None, None),
        };
        NodeReport {
            name: node.label().into(),
            op: node.op_type.clone(),
            scene,
            cells,
            input: input.map(String::from),
            needs,
            problem,
            before: labels(input.map_or(&[], |value| links.writers(value))),
            after: labels(output.map_or(&[], |value| links.readers(value))),
        }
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
    let plan = Plan::new(&scene_json::scene(scene.clone(), Default::default()).ok()?).ok()?;
    let op = plan.ops.first()?;
    let cells = cells.filter(|_| op.output().size() <= MAX_FOLDED_CELLS);
    // A dropout's result is never fixed.
    let is_fixed = !matches!(op, Op::Dropout(_));
    let value = cells.filter(|_| is_fixed).map(|cells| op.forward(std::slice::from_ref(cells)));
    Some(value.and_then(Result::ok).map_or_else(|| Fact::Shape(op.output().clone()), Fact::Value))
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
