//! Finds the node at which a model's shapes go wrong, and the part of the model that can still run.

use std::collections::{BTreeSet, VecDeque};

use itertools::Itertools;
use prost::Message;
use serde::Serialize;

use super::Model;
use super::analysis::Analysis;
use super::proto::{NodeProto, RawModel, ValueInfo};
use crate::error::{ErrorKind, Result};
use crate::formats::files::damaged;
use crate::tensor::shape;

const MAX_SUSPECTS: usize = 3;

/// Why a runtime refuses a model, by the operators' own shape rules.
#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Misfit {
    /// The position in the file of the node to look at first.
    pub node: usize,
    /// Whole sentences.
    pub explanation: String,
    /// The values that cannot be worked out.
    pub lost: BTreeSet<String>,
}

impl Model {
    /// None if every shape that is known fits.
    pub fn misfit(&self) -> Option<Misfit> {
        let (analysis, nodes) = (Analysis::new(self), &self.graph.node);
        let (mut changed, mut stopped, mut lost) = (None, None, BTreeSet::new());
        for i in analysis.links.running_order() {
            let node = &nodes[i];
            if node.input.iter().any(|value| lost.contains(value)) {
                lost.extend(node.output.iter().filter(|name| !name.is_empty()).cloned());
            } else if let Some(refusal) = refusal(&analysis, node) {
                stopped = stopped.or(Some((i, refusal)));
                lost.extend(node.output.iter().filter(|name| !name.is_empty()).cloned());
            } else if changed.is_none() {
                changed = against_its_record(&analysis, node).map(|sentence| (i, sentence));
            }
        }
        let (node, explanation) = match (changed, stopped) {
            (Some((i, changed)), Some((_, stopped))) => (i, format!("{changed} {stopped}")),
            (Some(changed), None) => changed,
            (None, Some((i, stopped))) => {
                let suspects = self.padding_before(&analysis, i);
                let labels = suspects.iter().map(|&suspect| titled(&nodes[suspect])).join(", ");
                match labels.is_empty() {
                    true => (i, stopped),
                    false => {
                        (i, format!("{stopped} The nearest padding before it is in {labels}."))
                    }
                }
            }
            (None, None) => return None,
        };
        Some(Misfit { node, explanation, lost })
    }

    /// The nodes that pad on the way to this one, the nearest first.
    fn padding_before(&self, analysis: &Analysis, start: usize) -> Vec<usize> {
        let (mut open, mut seen, mut found) = (VecDeque::from([start]), BTreeSet::new(), vec![]);
        while let Some(i) = open.pop_front().filter(|_| found.len() < MAX_SUSPECTS) {
            let node = &self.graph.node[i];
            let can_pad = matches!(
                &node.op_type[..],
                "Pad" | "Conv" | "ConvTranspose" | "MaxPool" | "AveragePool"
            );
            found.extend((can_pad && i != start).then_some(i));
            let writers = node.input.iter().flat_map(|value| analysis.links.writers(value));
            open.extend(writers.filter(|&&writer| seen.insert(writer)));
        }
        found
    }

    /// The model without the nodes that make `lost`, without recorded shapes, and with these outputs.
    pub fn runnable_part(&self, lost: &[String], outputs: Vec<String>) -> Result<Vec<u8>> {
        let lost: BTreeSet<_> = lost.iter().collect();
        let mut model = RawModel::decode(self.file.clone()).map_err(damaged("an ONNX model"))?;
        let graph = model.graph.get_or_insert_default();
        let mut nodes = self.graph.node.iter();
        graph.node.retain(|_| {
            nodes.next().is_some_and(|node| !node.output.iter().any(|value| lost.contains(value)))
        });
        graph.output = outputs.into_iter().map(|name| ValueInfo { name, r#type: None }).collect();
        Ok(model.encode_to_vec())
    }
}

fn titled(node: &NodeProto) -> String {
    format!("{:.80} ({:.40})", node.label(), node.op_type)
}

/// A sentence, if the node's operator refuses the shapes that it is given.
fn refusal(analysis: &Analysis, node: &NodeProto) -> Option<String> {
    let error = analysis.refusal(node).filter(|error| error.kind() == ErrorKind::Invalid)?;
    let operands = node.input.iter().filter(|value| !analysis.is_weight(value));
    let described = operands.filter_map(|value| {
        let sizes = shape::describe(&analysis.facts.signature(value)?.shape);
        let source = analysis.writer(value).map_or(value.as_str(), NodeProto::label);
        Some(format!("{sizes} from {source:.80}"))
    });
    let given = described.take(MAX_SUSPECTS).join(" and ");
    let given = if given.is_empty() { "its inputs" } else { &given };
    Some(format!("{} cannot take {given}: {}.", titled(node), error.reason()))
}

/// A sentence, if the node's result has another shape than the file records for it.
fn against_its_record(analysis: &Analysis, node: &NodeProto) -> Option<String> {
    node.output.iter().find_map(|value| {
        let (own, recorded) =
            (analysis.facts.signature(value)?.shape, analysis.facts.recorded(value));
        let (own, recorded) = (shape::describe(&own), recorded.sizes_unlike(&own)?);
        Some(format!("{} gives {own}, where the file records {recorded}.", titled(node)))
    })
}
