//! Chooses the tensors of a run that make its scene, gives each a name, and puts them in order.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::arrays::ArrayId;
use super::graph::{Graph, Id, Origin, Term};
use super::runtime::Runtime;
use super::{Conditions, Output};
use crate::error::{Error, ErrorKind, Result, Span, refuse};
use crate::frameworks::{Dialect, Rules};
use crate::limits::{MAX_NAME_LETTERS, MAX_STEPS, MAX_TENSORS};
use crate::ops::{Reshape, Step};
use crate::tensor::{DType, Scalar, Signature, Tensor};

/// Code as inputs and steps, with the way back from each to the text.
#[derive(Clone, Debug)]
pub struct Script {
    pub code: String,
    /// Its `library` is that of the given tensors.
    pub conditions: Conditions,
    /// The scene's own, or else those of its result's library.
    pub rules: Rules,
    /// There is at least one, and it is the result if there is no step.
    pub inputs: Vec<Input>,
    pub steps: Vec<ScriptStep>,
    /// If not, its only input is an empty one that stands in.
    pub has_tensors: bool,
    /// The gradient that the code passes to its backward pass.
    pub upstream: Option<Tensor>,
    /// Further variables and paths for a tensor, each with that tensor's name.
    pub aliases: Vec<(String, String)>,
    /// For each tensor whose variable held another when the backward pass began, the names of both.
    pub earlier: Vec<(String, String)>,
    /// Each expression and each statement whose value is a tensor, with that tensor's name.
    pub expressions: Vec<(Span, String)>,
    pub statements: Vec<(Span, String)>,
    pub warnings: Vec<(Span, String)>,
    pub was_excused: bool,
    /// The class of the tensor in each variable and path, such as `torch.Tensor`.
    pub classes: Vec<(String, &'static str)>,
    pub has_random: bool,
    pub calls: Vec<String>,
    pub output: Output,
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
    pub dialect: Dialect,
    /// Names, or numbers.
    pub inputs: Vec<std::result::Result<String, Scalar>>,
    /// The tensors that its gradient goes to through the code's own `backward` function.
    pub hidden: Vec<String>,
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

/// `held` has each tensor that the code ends with, by its variable or its path.
pub fn script(
    code: &str,
    runtime: &mut Runtime,
    held: &[(String, u32)],
    printed: String,
) -> Result<Script> {
    let has_tensors = !runtime.graph.given.is_empty()
        || !held.is_empty()
        || runtime.record.last.is_some()
        || runtime.record.backward.is_some();
    let (mut result, library) = result_of(runtime, held)?;
    let class = |array: u32| super::catalog::tensor_class(runtime[ArrayId(array)].library);
    let classes = held.iter().map(|(path, array)| (path.clone(), class(*array))).collect();
    let held: Vec<_> = held
        .iter()
        .map(|(path, array)| Ok((path.clone(), runtime.read(ArrayId(*array))?.node)))
        .collect::<Result<_>>()?;
    let dialect = runtime.dialect(library);
    let Runtime { graph, record, .. } = runtime;
    let mut kept = chosen(graph, result, &held, record.statements.iter().map(|&(_, id)| id))?;
    result = bring_to_the_end(graph, &mut kept, result, dialect)?;
    let (names, aliases) = names(graph, &kept, &held);
    let (mut inputs, mut steps) = (vec![], vec![]);
    for &id in kept.iter().sorted_by_key(|&&id| id == result) {
        let (name, span) = (names[&id].clone(), graph[id].moment.span);
        match &graph[id].origin {
            &Origin::Given(i) => inputs.push(Input {
                name,
                source: Source::Given(graph.given[i].name.clone()),
                span,
            }),
            Origin::Made | Origin::Helper => {
                inputs.push(Input { name, source: Source::Made(graph.cells(id)?), span })
            }
            Origin::Step(computed) => {
                let operand = |term: &Term| match *term {
                    Term::Tensor(id) => Ok(names[&id].clone()),
                    Term::Number(number) => Err(number),
                };
                let (inputs, hidden) = (
                    computed.terms.iter().map(operand).collect(),
                    computed.hidden.iter().map(|id| names[id].clone()).collect(),
                );
                steps.push(ScriptStep {
                    name,
                    step: computed.step.clone(),
                    dialect: computed.dialect,
                    inputs,
                    hidden,
                    span,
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
    let named = |&(span, id): &(Span, Id)| Some((span, names.get(&id)?.clone()));
    let changed = |(path, then): &(String, Id)| {
        let (_, now) = held.iter().find(|(own, now)| own == path && now != then)?;
        Some((names.get(now)?.clone(), names.get(then)?.clone()))
    };
    Ok(Script {
        code: code.into(),
        conditions: Conditions { library: runtime.library, ..graph.conditions },
        rules: graph.conditions.rules.unwrap_or(library),
        inputs,
        steps,
        has_tensors,
        upstream: record.backward.as_ref().and_then(|backward| backward.dy.clone()),
        earlier: record
            .backward
            .iter()
            .flat_map(|backward| &backward.variables)
            .filter_map(changed)
            .collect(),
        aliases,
        expressions: record.expressions.iter().filter_map(named).collect(),
        statements: record.statements.iter().filter_map(named).collect(),
        warnings: record.warnings.iter().cloned().collect(),
        was_excused: record.was_excused,
        classes,
        has_random: runtime.has_random,
        calls: record.calls.iter().cloned().collect(),
        output: Output { printed, ..std::mem::take(&mut runtime.output) },
    })
}

/// Where the code's last backward pass began, or else its last assignment; and its library.
fn result_of(runtime: &mut Runtime, held: &[(String, u32)]) -> Result<(Id, Rules)> {
    if let Some(backward) = &runtime.record.backward {
        return Ok((backward.y, backward.library));
    }
    let any = if runtime.graph.given.is_empty() {
        held.last().map(|&(_, array)| ArrayId(array))
    } else {
        Some(ArrayId(0))
    };
    match runtime.record.last.map(|(array, _)| array).or(any) {
        Some(array) => Ok((runtime.operand(array)?.node, runtime[array].library)),
        None => {
            runtime.graph.now.span = Span::default();
            let nothing = runtime.graph.add_input(
                Origin::Helper,
                "nothing",
                Signature::new(DType::Float32, [0]),
                |of| Tensor::full(of, 0),
            )?;
            Ok((nothing, runtime.library))
        }
    }
}

/// `roots`, and all that they are computed from.
fn with_sources(
    graph: &Graph,
    roots: impl Iterator<Item = Id>,
    goes_through: impl Fn(Id) -> bool,
) -> BTreeSet<Id> {
    let (mut found, mut open) = (BTreeSet::new(), roots.collect_vec());
    while let Some(id) = open.pop() {
        if found.insert(id)
            && goes_through(id)
            && let Some(computed) = graph[id].computed()
        {
            open.extend(
                computed
                    .terms
                    .iter()
                    .filter_map(Term::tensor)
                    .chain(computed.hidden.iter().copied()),
            );
        }
    }
    found
}

/// Everything that a statement gave, if that fits in a scene. If not, as after a loop of training,
/// only the steps that the result's gradient passes through, and the variables as inputs.
fn chosen(
    graph: &mut Graph,
    result: Id,
    held: &[(String, Id)],
    stated: impl Iterator<Item = Id>,
) -> Result<BTreeSet<Id>> {
    let lasting =
        held.iter().map(|&(_, id)| id).chain((0..graph.given.len()).map(Id)).collect_vec();
    let all = with_sources(graph, stated.chain(lasting.iter().copied()).chain([result]), |_| true);
    let count = all.iter().filter(|&&id| graph[id].computed().is_some()).count();
    if count < MAX_STEPS + usize::from(all.last() == Some(&result))
        && all.len() - count <= MAX_TENSORS
    {
        return Ok(all);
    }
    let mut kept = with_sources(graph, [result].into_iter(), |id| !graph[id].is_stop());
    let steps: BTreeSet<_> = kept
        .iter()
        .copied()
        .filter(|&id| graph[id].computed().is_some() && !graph[id].is_stop())
        .collect();
    if let Some(&past) = steps.iter().nth(MAX_STEPS) {
        let error = Error::new(format!(
            "the result takes {} steps, past the limit of {MAX_STEPS}",
            steps.len()
        ));
        return Err(error.of_kind(ErrorKind::Limit).within(graph[past].moment.span));
    }
    let (variables, paths): (Vec<_>, Vec<_>) =
        held.iter().partition(|(path, _)| !path.contains(['.', '[']));
    kept.extend(variables.iter().map(|(_, id)| id).chain(&lasting[held.len()..]));
    kept.extend(
        paths.iter().map(|(_, id)| id).take((MAX_TENSORS + steps.len()).saturating_sub(kept.len())),
    );
    for &id in kept.difference(&steps) {
        if graph[id].computed().is_some() {
            graph.cells(id)?;
            graph.nodes[id.0].origin = Origin::Made;
        }
    }
    Ok(kept)
}

/// A scene's result is its last step's. If other steps must come after the code's, then a step that
/// changes nothing brings it to the end.
fn bring_to_the_end(
    graph: &mut Graph,
    kept: &mut BTreeSet<Id>,
    result: Id,
    dialect: Dialect,
) -> Result<Id> {
    let mut steps = kept.iter().filter_map(|&id| graph[id].computed());
    let is_last = match graph[result].computed() {
        Some(_) => {
            steps.all(|computed| computed.terms.iter().all(|term| term.tensor() != Some(result)))
        }
        None => steps.next().is_none(),
    };
    if is_last {
        return Ok(result);
    }
    graph.now = graph[result].moment;
    let sizes = graph[result].signature.shape.iter().map(|&size| size as i64);
    let same = graph.add_step(
        Step::Reshape(Reshape::new(sizes.collect_vec())),
        dialect,
        vec![Term::Tensor(result)],
    )?;
    graph.nodes[same.0].label = "result".into();
    kept.insert(same);
    Ok(same)
}

/// The name of each tensor, and the further variables and paths that hold one of them.
fn names(
    graph: &Graph,
    kept: &BTreeSet<Id>,
    held: &[(String, Id)],
) -> (BTreeMap<Id, String>, Vec<(String, String)>) {
    let is_part = |letter: char| letter.is_alphabetic() || letter.is_ascii_digit() || letter == '_';
    let is_usable = |name: &str| {
        name.parse::<Scalar>().is_err()
            && name.chars().count() <= MAX_NAME_LETTERS
            && name.chars().all(is_part)
    };
    let is_first_name = |(name, id): &&(String, Id)| match graph[*id].origin {
        Origin::Given(_) => graph[*id].label == *name,
        _ => graph[*id].variable.as_ref() == Some(name),
    };
    let (mut names, held) =
        (BTreeMap::<Id, String>::new(), held.iter().filter(|(_, id)| kept.contains(id)));
    for (variable, id) in
        held.clone().filter(|(name, _)| is_usable(name)).sorted_by_key(|own| !is_first_name(own))
    {
        names.entry(*id).or_insert(variable.clone());
    }
    let mut taken: BTreeSet<String> = held.clone().map(|(name, _)| name.clone()).collect();
    for &id in kept.iter().filter(|id| !names.contains_key(id)).collect_vec() {
        // `fc.weight` is called fc_weight.
        let path = held
            .clone()
            .find(|(path, own)| *own == id && path.matches(['.', '[']).eq(["."]))
            .map(|(path, _)| path.replace('.', "_"));
        let stem = path.as_ref().or(graph[id].variable.as_ref()).unwrap_or(&graph[id].label);
        let stem: String =
            stem.chars().filter(|&letter| is_part(letter)).take(MAX_NAME_LETTERS - 8).collect();
        let stem = if stem.starts_with(|first: char| !first.is_ascii_digit()) {
            stem
        } else {
            format!("t{stem}")
        };
        let mut candidates =
            [stem.clone()].into_iter().chain((1..).map(|number| format!("{stem}_{number}")));
        names.insert(
            id,
            candidates
                .find(|name| is_usable(name) && taken.insert(name.clone()))
                .expect("the numbers never end"),
        );
    }
    let aliases = held
        .filter(|(name, id)| names[id] != *name)
        .map(|(name, id)| (name.clone(), names[id].clone()))
        .collect();
    (names, aliases)
}
