//! ONNX models: which nodes can be opened as scenes, and what the model leaves open.

mod analysis;
mod divergence;
mod draft;
mod external;
mod facts;
mod fold;
mod links;
mod misfit;
mod places;
mod proto;
mod recorded;
mod report;
mod second_set;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use prost::Message;
use prost::bytes::Bytes;

use self::facts::Fact;
use self::proto::{GraphProto, ModelProto, TensorProto, ValueInfo, is_standard};
use self::recorded::Recorded;
pub use self::{
    analysis::Analysis,
    divergence::{Pair, Summary},
    draft::Opened,
    misfit::Misfit,
    report::{Report, Scope},
    second_set::{Difference, SecondSet, Side},
};
use super::{Entry, check_size, damaged};
use crate::error::{Result, refuse};
use crate::frameworks::{DEFAULT_OPSET, onnx::nodes::element_type};
use crate::tensor::{Signature, Tensor};

pub struct Model {
    file: Bytes,
    graph: GraphProto,
    opset: i64,
    feeds: BTreeMap<String, Fact<'static>>,
}

impl Model {
    pub fn new(file: Vec<u8>) -> Result<Self> {
        check_size("the model", file.len() as u64)?;
        Self::decode(file.into())
    }

    fn decode(file: Bytes) -> Result<Self> {
        let model = ModelProto::decode(file.clone()).map_err(damaged("an ONNX model"))?;
        let Some(graph) = model.graph else {
            refuse!("this is not an ONNX model: it has no graph")
        };
        // Of several imports of one domain, the highest binds.
        let imports = model.opset_import.iter().filter(|set| is_standard(&set.domain));
        let opset = imports.map(|set| set.version).max().unwrap_or(DEFAULT_OPSET);
        Ok(Self { file, graph, opset, feeds: BTreeMap::new() })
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

    /// A height × width × channel image, as this input takes one.
    pub fn picture_for(&self, name: &str, pixels: &Tensor) -> Result<Tensor> {
        self.records()
            .rfind(|info| info.name == name)
            .map(Recorded::of)
            .unwrap_or_default()
            .picture(pixels)
    }

    /// Bytes that make these values outputs too, when they are appended to the file. Protobuf
    /// merges messages that follow one another.
    pub fn as_outputs(&self, names: Vec<String>) -> Vec<u8> {
        let new = names
            .into_iter()
            .filter(|name| !self.graph.output.iter().any(|info| info.name == *name));
        let output = new.map(|name| ValueInfo { name, r#type: None }).collect();
        ModelProto {
            graph: Some(GraphProto { output, ..Default::default() }),
            opset_import: vec![],
        }
        .encode_to_vec()
    }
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
    Entry::new(&name, element_type(proto.data_type.into()), shape, move |_| proto.read())
}
