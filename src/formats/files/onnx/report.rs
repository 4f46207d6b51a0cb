//! The list of a model's nodes.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Model;
use super::analysis::{Analysis, Need};
use super::draft::Opened;
use super::proto::NodeProto;
use crate::error::Result;
use crate::frameworks::Rules;
use crate::tensor::{DType, Tensor};

/// A node lists this many of its neighbours on each side.
const MAX_NEIGHBOURS: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct Scope {
    /// Whether to list every node but constants, and not only those of the first six operators.
    pub all_nodes: bool,
    /// Whether to read the cells that the file holds for each scene.
    pub with_cells: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Report {
    pub opset: i64,
    pub nodes: Vec<NodeReport>,
    /// How many nodes are not listed. Subgraphs and functions are not entered.
    pub not_examined: usize,
    /// The graph's inputs that are not weights, each with what the model records of it.
    pub inputs: Vec<Need>,
    /// The inputs whose shapes the model leaves open.
    pub open_inputs: Vec<Need>,
    /// The files that hold weights and have not been given.
    pub missing_files: Vec<String>,
    /// By a value's name, the cells that are known.
    #[serde(skip)]
    pub cells: BTreeMap<String, Tensor>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct NodeReport {
    /// Its position in the file.
    pub index: usize,
    pub name: String,
    pub op: String,
    /// The modules that it is in, from the outermost, such as `layer1` and `layer1.0`.
    pub modules: Vec<String>,
    pub reads: Vec<String>,
    pub outputs: Vec<NodeOutput>,
    pub opened: Option<Opened>,
    pub needs: Vec<Need>,
    /// Why a node that needs nothing has no scene.
    pub problem: Option<String>,
    /// The node that feeds it, and those that read its result.
    pub before: Vec<String>,
    pub after: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct NodeOutput {
    pub name: String,
    pub dtype: Option<DType>,
    pub shape: Option<Vec<usize>>,
}

impl Model {
    pub fn report(&self, scope: Scope) -> Report {
        let (analysis, mut cells) = (Analysis::new(self), BTreeMap::new());
        let is_listed = |node: &NodeProto| match scope.all_nodes {
            true => node.op_type != "Constant",
            false => node.operator().is_some_and(|operator| operator.rules != Rules::Default),
        };
        let listed = (0..self.graph.node.len()).filter(|&i| is_listed(&self.graph.node[i]));
        let nodes: Vec<_> = listed
            .map(|i| self.examine(i, &analysis, scope.with_cells.then_some(&mut cells)))
            .collect();
        let given = self.graph.input.iter().filter(|info| !analysis.is_weight(&info.name));
        Report {
            opset: self.opset,
            not_examined: self.graph.node.len() - nodes.len(),
            inputs: given.map(|info| Need::new(&info.name, "shape", &analysis.facts)).collect(),
            open_inputs: analysis.open_inputs,
            missing_files: self.missing_files(),
            nodes,
            cells,
        }
    }

    fn examine(
        &self,
        index: usize,
        analysis: &Analysis,
        cells: Option<&mut BTreeMap<String, Tensor>>,
    ) -> NodeReport {
        let (node, Analysis { facts, links, .. }) = (&self.graph.node[index], analysis);
        let labels = |neighbours: &[usize]| {
            let nodes = neighbours.iter().take(MAX_NEIGHBOURS).map(|&i| &self.graph.node[i]);
            nodes.map(|node| format!("{} ({})", node.label(), node.op_type)).collect()
        };
        let output = |name: &String| {
            let (dtype, shape) = facts.signature(name).map(|of| (of.dtype, of.shape)).unzip();
            NodeOutput { name: name.clone(), dtype, shape }
        };
        let open = || -> Result<Opened> {
            let opened = analysis.open(node, 0)?;
            if let Some(cells) = cells {
                cells.extend(analysis.cells(opened.inputs.iter().map(|[_, value]| value))?);
            }
            Ok(opened)
        };
        let needs = analysis.needs(node);
        let opened = needs.is_empty().then(open).transpose();
        NodeReport {
            index,
            name: node.label().into(),
            op: node.op_type.clone(),
            modules: node.modules(),
            reads: node.input.iter().filter(|name| !name.is_empty()).cloned().collect(),
            outputs: node.output.iter().filter(|name| !name.is_empty()).map(output).collect(),
            problem: opened.as_ref().err().map(ToString::to_string),
            opened: opened.ok().flatten(),
            needs,
            before: labels(node.input(0).map_or(&[], |value| links.writers(value))),
            after: labels(node.output.first().map_or(&[], |value| links.readers(value))),
        }
    }
}
