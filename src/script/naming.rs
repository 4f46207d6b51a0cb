//! Gives each tensor of the code a name, and puts them in a scene's order.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::graph::{Graph, Id, Origin, Term};
use super::interpreter::Record;
use crate::error::{Result, Span, refuse};
use crate::frameworks::Rules;
use crate::limits::{MAX_NAME_LETTERS, MAX_TENSORS};
use crate::ops::{Reshape, Step};
use crate::tensor::{Scalar, Tensor};

/// Code as inputs and steps, with the way back from each to the text.
#[derive(Clone, Debug)]
pub struct Script {
    pub code: String,
    /// Whose methods its tensors have.
    pub library: Rules,
    pub rules: Rules,
    /// There is at least one, and it is the result if there is no step.
    pub inputs: Vec<Input>,
    pub steps: Vec<ScriptStep>,
    /// The gradient that the code passes to its backward pass.
    pub upstream: Option<Tensor>,
    /// Further variables for a tensor, each with that tensor's name.
    pub aliases: Vec<(String, String)>,
    /// Each expression and each statement whose value is a tensor, with that tensor's name.
    pub expressions: Vec<(Span, String)>,
    pub statements: Vec<(Span, String)>,
    pub warnings: Vec<(Span, String)>,
    pub has_random: bool,
    pub calls: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub source: Source,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Source {
    /// One that the scene gave, by the name that it has there.
    Given(String),
    Made(Tensor),
}

#[derive(Clone, Debug)]
pub struct ScriptStep {
    pub name: String,
    pub step: Step,
    /// Names, or numbers.
    pub inputs: Vec<std::result::Result<String, Scalar>>,
    pub span: Span,
}

impl Script {
    /// Whether a step is all that some call or operator became.
    pub fn is_whole_call(&self, k: usize) -> bool {
        let own = &self.steps[k];
        self.steps.iter().filter(|step| step.span == own.span).count() == 1
            && self.inputs.iter().all(|input| input.span != own.span)
            && self.expressions.iter().any(|(span, name)| *span == own.span && *name == own.name)
    }
}

pub fn script(code: &str, graph: &Graph, mut record: Record) -> Result<Script> {
    let result = settle_result(graph, &mut record)?;
    let upstream = graph.backward.get().and_then(|(_, dy)| dy);
    let upstream = upstream
        .map(|dy| graph.cells(graph.detached("upstream", dy)?)?.in_type(graph.dtype(result)))
        .transpose()?;
    let (names, aliases) = names(graph, &record, result);
    let nodes = graph.nodes.borrow();
    let (mut inputs, mut steps) = (vec![], vec![]);
    for (&id, name) in &names {
        let (node, name) = (&nodes[id.0], name.clone());
        let input = |source| Input { name: name.clone(), source, span: node.span };
        match &node.origin {
            &Origin::Given(i) => inputs.push(input(Source::Given(graph.given[i].name.into()))),
            Origin::Made | Origin::Helper => inputs
                .push(input(Source::Made(node.cells.clone().expect("what is made has its cells")))),
            Origin::Step(step, _, terms) => {
                let operand = |term: &Term| match *term {
                    Term::Tensor(id) => Ok(names[&id].clone()),
                    Term::Number(number) => Err(number),
                };
                steps.push(ScriptStep {
                    name,
                    step: step.clone(),
                    inputs: terms.iter().map(operand).collect(),
                    span: node.span,
                });
            }
        }
    }
    if inputs.len() > MAX_TENSORS {
        refuse!(as Limit, "the code makes {} tensors, past the limit of {MAX_TENSORS}", inputs.len());
    }
    let first = if steps.is_empty() { &names[&result] } else { "x" };
    let place = inputs.iter().position(|input| input.name == first).unwrap_or(0);
    inputs[..=place].rotate_right(1);
    let named = |spans: Vec<(Span, Id)>| {
        spans.into_iter().filter_map(|(span, id)| Some((span, names.get(&id)?.clone()))).collect()
    };
    Ok(Script {
        code: code.into(),
        library: graph.library,
        rules: graph.rules,
        inputs,
        steps,
        upstream,
        aliases,
        expressions: named(record.expressions),
        statements: named(record.statements),
        warnings: graph.warnings.take(),
        has_random: graph.has_random.get(),
        calls: record.calls,
    })
}

/// A scene's result is its last step's. Where the code's is an earlier tensor, a step that changes
/// nothing brings it to the end.
fn settle_result(graph: &Graph, record: &mut Record) -> Result<Id> {
    let (result, variable) = match (graph.backward.get(), record.last.take()) {
        (Some((y, _)), _) => (y, None),
        (None, Some(last)) => last,
        (None, None) if !graph.given.is_empty() => (Id(0), None),
        (None, None) => refuse!("the code makes no tensor yet; try x = np.arange(6).reshape(2, 3)"),
    };
    let last_step =
        graph.nodes.borrow().iter().rposition(|node| matches!(node.origin, Origin::Step(..)));
    if last_step.is_none_or(|last| last == result.0) {
        return Ok(result);
    }
    let (span, held_by) = {
        let node = &mut graph.nodes.borrow_mut()[result.0];
        // A tensor with a name is never folded into an input.
        (node.span, node.variable.get_or_insert(node.label.clone()).clone())
    };
    graph.span.set(span);
    let same = graph.unary(
        Step::Reshape(Reshape::new(super::tensor_algebra::signed(&graph.shape(result)))),
        result,
    )?;
    graph.nodes.borrow_mut()[same.0].label = "result".into();
    if let Some(held) = record
        .variables
        .iter_mut()
        .find(|(name, _)| Some(name) == variable.as_ref() && *name != held_by)
    {
        held.1 = same;
    }
    Ok(same)
}

/// The name of each tensor that the scene needs, and the further variables that hold one of them.
fn names(
    graph: &Graph,
    record: &Record,
    result: Id,
) -> (BTreeMap<Id, String>, Vec<(String, String)>) {
    let nodes = graph.nodes.borrow();
    let (mut names, mut aliases) = (BTreeMap::<Id, String>::new(), vec![]);
    let is_first_name = |(name, id): &&(String, Id)| {
        let node = &nodes[id.0];
        if let Origin::Given(_) = node.origin {
            node.label == *name
        } else {
            node.variable.as_ref() == Some(name)
        }
    };
    for (variable, id) in record.variables.iter().sorted_by_key(|held| !is_first_name(held)) {
        let is_usable = variable.parse::<Scalar>().is_err()
            && variable.chars().count() <= MAX_NAME_LETTERS
            && variable
                .chars()
                .all(|letter| letter.is_alphabetic() || letter.is_ascii_digit() || letter == '_');
        if is_usable && !names.contains_key(id) {
            names.insert(*id, variable.clone());
        } else {
            aliases.push((variable.clone(), *id));
        }
    }
    let mut needed: Vec<Id> = aliases.iter().map(|&(_, id)| id).chain([result]).collect();
    for (i, node) in nodes.iter().enumerate() {
        match &node.origin {
            Origin::Step(_, _, terms) => {
                needed.extend(
                    terms
                        .iter()
                        .filter_map(
                            |term| if let Term::Tensor(id) = term { Some(*id) } else { None },
                        )
                        .chain([Id(i)]),
                );
            }
            Origin::Given(_) => needed.push(Id(i)),
            Origin::Made | Origin::Helper => {}
        }
    }
    for id in needed.into_iter().sorted().dedup().filter(|id| !names.contains_key(id)).collect_vec()
    {
        let node = &nodes[id.0];
        let stem: String = node
            .variable
            .as_ref()
            .unwrap_or(&node.label)
            .chars()
            .filter(|letter| letter.is_alphabetic() || letter.is_ascii_digit() || *letter == '_')
            .take(MAX_NAME_LETTERS - 8)
            .collect();
        let stem = if stem.starts_with(|first: char| !first.is_ascii_digit()) {
            stem
        } else {
            format!("t{stem}")
        };
        let is_free = |name: &String| {
            name.parse::<Scalar>().is_err()
                && !names.values().contains(name)
                && !record.variables.iter().any(|(variable, _)| variable == name)
        };
        let name = [stem.clone()]
            .into_iter()
            .chain((1..).map(|number| format!("{stem}_{number}")))
            .find(is_free);
        names.insert(id, name.expect("the numbers never end"));
    }
    let aliases =
        aliases.into_iter().map(|(variable, id)| (variable, names[&id].clone())).collect();
    (names, aliases)
}
