//! Works out every value's shape by the operators' own rules, and opens nodes as scenes.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Serialize;

use super::draft::{Draft, Opened};
use super::facts::{Fact, Facts, MAX_FOLDED_CELLS};
use super::links::Links;
use super::proto::{NodeProto, TensorProto, is_standard};
use super::recorded::Recorded;
use super::{Model, fold, places};
use crate::error::{Error, Result, refuse};
use crate::frameworks::Rules;
use crate::ops::Step;
use crate::scene::Plan;
use crate::tensor::Tensor;

/// The most missing weights that are asked for at a time, for a value that is made of many.
const MAX_ABSENT: usize = 8;

/// Something that the model leaves open.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Need {
    pub name: String,
    /// `shape` or `value`.
    #[cfg_attr(target_family = "wasm", tsify(type = "\"shape\" | \"value\""))]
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

pub struct Analysis<'m> {
    model: &'m Model,
    pub facts: Facts<'m>,
    pub links: Links<'m>,
    /// The graph's inputs whose shapes the model leaves open.
    pub open_inputs: Vec<Need>,
    /// The values that follow from weights and shapes alone, whatever cells come in.
    fixed: BTreeSet<&'m str>,
    /// For each of those that is made of weights in a missing file, the weights and their files.
    absent: BTreeMap<&'m str, Vec<(&'m str, &'m str)>>,
}

impl<'m> Analysis<'m> {
    pub fn new(model: &'m Model) -> Self {
        let (graph, mut facts) = (&model.graph, Facts::default());
        model.records().for_each(|info| facts.record(info));
        graph
            .initializer
            .iter()
            .for_each(|weights| facts.set(&weights.name, Fact::Stored(weights)));
        let open = graph.input.iter().filter(|info| facts.signature(&info.name).is_none());
        let open_inputs = open.map(|info| Need::new(&info.name, "shape", &facts)).collect();
        model.feeds.iter().for_each(|(name, fact)| facts.set(name, fact.clone()));

        let fixed = graph.initializer.iter().map(|weights| weights.name.as_str()).collect();
        let links = Links::new(&graph.node);
        let mut analysis =
            Self { model, facts, links, open_inputs, fixed, absent: BTreeMap::new() };
        for weights in &graph.initializer {
            analysis.note_absent(&weights.name, Some(weights), &[]);
        }
        for node in analysis.links.running_order().into_iter().map(|i| &graph.node[i]) {
            let mut read = node.input.iter().filter(|name| !name.is_empty());
            if matches!(&node.op_type[..], "Shape" | "Size") {
                analysis.fixed.extend(node.output.iter().map(String::as_str));
            } else if read.all(|name| analysis.fixed.contains(&name[..])) {
                let own = node.attribute("value").and_then(|value| value.t.as_deref());
                for name in node.output.iter().filter(|name| !name.is_empty()) {
                    analysis.fixed.insert(name);
                    analysis.note_absent(name, own, &node.input);
                }
            }
            for (output, name) in node.output.iter().enumerate() {
                let result = analysis.outcome(node, output);
                let is_fed = match model.feeds.get(name) {
                    Some(Fact::Value(_)) => true,
                    feed => feed.is_some() && matches!(result, Some(Fact::Shape(_))),
                };
                result
                    .filter(|_| !is_fed)
                    .into_iter()
                    .for_each(|fact| analysis.facts.set(name, fact));
            }
        }
        analysis
    }

    /// Notes the missing weights behind a value that is made of `stored` and of the values that are
    /// `read`.
    fn note_absent(&mut self, name: &'m str, stored: Option<&'m TensorProto>, read: &[String]) {
        let own = stored.and_then(TensorProto::missing_file).map(|file| (name, file));
        let inherited = read.iter().filter_map(|value| self.absent.get(&value[..])).flatten();
        let absent =
            own.into_iter().chain(inherited.copied()).unique().take(MAX_ABSENT).collect_vec();
        if !absent.is_empty() && !matches!(self.model.feeds.get(name), Some(Fact::Value(_))) {
            self.absent.insert(name, absent);
        }
    }

    /// The missing weights that a value is made of.
    fn absent_from(&self, value: &str) -> impl Iterator<Item = Need> {
        self.absent.get(value).into_iter().flatten().map(|&(name, file)| Need {
            file: Some(file.into()),
            ..Need::new(name, "value", &self.facts)
        })
    }

    /// What later nodes can know of a node's output: its cells if they are few and known, or else
    /// its shape.
    fn outcome(&self, node: &'m NodeProto, output: usize) -> Option<Fact<'m>> {
        let folded = (is_standard(&node.domain) && output == 0)
            .then(|| fold::fold(node, &self.facts))
            .flatten();
        if folded.is_some() {
            return folded;
        }
        let opened = self.drafted(node, output).ok()?;
        let plan = Plan::new(&opened.scene).ok()?;
        let shape = plan.ops.last()?.output().clone();
        // A dropout's result is never fixed.
        let is_foldable = shape.size() <= MAX_FOLDED_CELLS
            && !opened.scene.steps.iter().any(|step| matches!(step, Step::Dropout(_)));
        let cells = || {
            opened.run_on(&|value| self.facts.small_value(value)).ok()?.value(plan.ops.len()).ok()
        };
        Some(is_foldable.then(cells).flatten().map_or(Fact::Shape(shape), Fact::Value))
    }

    pub fn is_weight(&self, name: &str) -> bool {
        self.fixed.contains(name)
    }

    pub fn writer(&self, value: &str) -> Option<&'m NodeProto> {
        self.links.writers(value).first().map(|&i| &self.model.graph.node[i])
    }

    /// The cells of those values that the file holds, or that follow from it and the feeds.
    pub fn cells<'n>(
        &self,
        names: impl Iterator<Item = &'n String>,
    ) -> Result<Vec<(String, Tensor)>> {
        names
            .filter_map(|name| {
                self.facts.value(name).transpose().map(|cells| Ok((name.clone(), cells?)))
            })
            .collect()
    }

    /// What must still be given before a node can be opened.
    pub fn needs(&self, node: &NodeProto) -> Vec<Need> {
        let read = node.input.iter().filter(|_| node.operator().is_some());
        let mut unknown = self.unknown(node);
        unknown.retain(|need| !self.absent.contains_key(&need.name[..]));
        let needs = read.flat_map(|value| self.absent_from(value)).chain(unknown);
        needs.unique_by(|need| need.name.clone()).collect()
    }

    /// The shapes and options without which a node's steps cannot be written.
    fn unknown(&self, node: &NodeProto) -> Vec<Need> {
        let Some(operator) = node.operator() else { return vec![] };
        let need = |position: usize| {
            let name = node.input(position)?;
            let (kind, is_known) = match operator.is_option(position) {
                true => ("value", self.facts.small_value(name).is_some()),
                false => ("shape", self.facts.signature(name).is_some()),
            };
            (!is_known).then(|| Need::new(name, kind, &self.facts))
        };
        // Graphcore's operators take only a seed after their tensor, and no step reads that.
        let count = if operator.is_standard() { node.input.len() } else { 1 };
        (0..count).filter_map(need).collect()
    }

    /// The scene whose last result is the node's output with this number.
    pub fn open(&self, node: &NodeProto, output: usize) -> Result<Opened> {
        let opened = self.drafted(node, output)?;
        // Under a framework's rules, a refusal is worth seeing on the stage.
        if opened.scene.rules == Rules::Default {
            Plan::new(&opened.scene)?;
        }
        Ok(opened)
    }

    /// Why a node whose inputs are known has no valid steps, if it has none.
    pub fn refusal(&self, node: &NodeProto) -> Option<Error> {
        let planned = || Plan::new(&self.drafted(node, 0)?.scene);
        self.unknown(node).is_empty().then(planned)?.err()
    }

    /// A node's scene, which may not be valid.
    fn drafted(&self, node: &NodeProto, output: usize) -> Result<Opened> {
        self.drafted_under(node.operator().map_or(Rules::Default, |own| own.rules), node, output)
    }

    fn drafted_under(&self, rules: Rules, node: &NodeProto, output: usize) -> Result<Opened> {
        if let Some(need) = self.unknown(node).first() {
            refuse!("the {} of {:.80} is not known", need.kind, need.name);
        }
        let mut draft = Draft::new(&self.facts, self.model.opset, rules);
        draft.add(node, output, None)?;
        draft.finish()
    }

    /// Opens a module's nodes as one graph. Nodes that only work out options are left out, and the
    /// result of a node that has no steps becomes an input. With no module it opens the whole
    /// model, and then such a node is refused, since the gradients before it would be wrong.
    pub fn open_module(&self, module: Option<&str>) -> Result<Opened> {
        let unfed = self.open_inputs.iter().find(|need| self.facts.signature(&need.name).is_none());
        if let (None, Some(need)) = (module, unfed) {
            refuse!("the shape of the input {:.80} is not known yet", need.name);
        }
        let nodes = &self.model.graph.node;
        let holds = |node: &NodeProto| {
            module.is_none_or(|module| node.modules().iter().any(|own| own == module))
        };
        let is_inside = nodes.iter().map(holds).collect_vec();
        let (mut wanted, mut chosen) = (BTreeSet::new(), vec![]);
        for i in self.links.running_order().into_iter().rev().filter(|&i| is_inside[i]) {
            for (output, value) in nodes[i].output.iter().enumerate().rev() {
                let leaves = self.links.readers(value).iter().any(|&reader| !is_inside[reader])
                    || self.model.graph.output.iter().any(|info| info.name == *value);
                let is_constant = self.fixed.contains(&value[..]) && self.facts.has_cells(value);
                if !(leaves || wanted.contains(value)) || is_constant {
                    continue;
                }
                let alone = self.drafted_under(Rules::Default, &nodes[i], output);
                match alone.and_then(|alone| Plan::new(&alone.scene)) {
                    Ok(_) => {
                        let count = nodes[i].operator().map_or(0, |own| own.tensor_count());
                        wanted.extend(nodes[i].input.iter().take(count));
                        chosen.push((&nodes[i], output));
                    }
                    Err(error) if module.is_none() => {
                        refuse!(as Unmodelled, "the model cannot open whole, because its {:.40} that gives {value:.80} has no steps: {}", nodes[i].op_type, error.reason())
                    }
                    Err(_) => {}
                }
            }
        }
        if chosen.is_empty() {
            refuse!("no node of {:.80} can be opened yet", module.unwrap_or("the model"));
        }
        let mut draft = Draft::new(&self.facts, self.model.opset, Rules::Default);
        let mut inputs = self.model.graph.input.iter().map(|input| &input.name);
        if let Some(first) =
            inputs.find(|name| module.is_none() && wanted.contains(name) && !self.is_weight(name))
        {
            draft.read(first, None);
        }
        chosen.reverse();
        // A node with several outputs is chosen once for each.
        let by_node = chosen.chunk_by(|a, b| std::ptr::eq(a.0, b.0)).collect_vec();
        let scopes = places::scopes(&by_node.iter().map(|own| own[0].0).collect_vec());
        let mut first_readers = BTreeMap::new();
        for (outputs, scope) in by_node.into_iter().zip(scopes) {
            let node = outputs[0].0;
            for value in &node.input {
                first_readers.entry(&value[..]).or_insert(node);
            }
            let within = node.modules().pop().filter(|own| Some(&own[..]) != module);
            let within = within.map(|own| format!("{own}."));
            let name = format!("{}{}", within.unwrap_or_default(), node.op_type.to_lowercase());
            outputs.iter().try_for_each(|&(_, output)| draft.add(node, output, Some(&name)))?;
            draft.enclose(&scope);
        }
        let captions = draft
            .captions(|value| (self.title(value, first_readers[value]), self.is_weight(value)));
        let mut opened = draft.finish()?;
        opened.scene.captions = captions;
        let absent = opened.inputs.iter().find_map(|[_, value]| self.absent_from(value).next());
        if let Some(Need { name, file: Some(file), .. }) = absent {
            refuse!("{name:.80} is in {file:.80}, which has not been given");
        }
        Plan::new(&opened.scene).map(|_| opened)
    }
}
