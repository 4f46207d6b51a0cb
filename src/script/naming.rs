//! Gives each tensor of a run's scene a name, and puts them in order.

use std::collections::{BTreeMap, BTreeSet};

use itertools::{Either, Itertools};

use super::arrays::ArrayId;
use super::choosing::{Extent, bring_to_the_end, chosen, result_of};
use super::graph::{Graph, Id, Node, Origin, Term};
use super::runtime::Runtime;
use super::scopes::Scope;
use super::training::{Position, WeightKey};
use super::{CodeOptimizer, Conditions, Occasion, Output};
use crate::error::{Result, Span, refuse};
use crate::frameworks::{Dialect, Rules};
use crate::limits::{MAX_NAME_LETTERS, MAX_TENSORS};
use crate::mesh::Mesh;
use crate::ops::Step;
use crate::python::syntax::{Action, Statement};
use crate::python::{self, Machine, Outcome, Part, Paths};
use crate::tensor::{Scalar, Signature, Tensor};
use crate::tiles::Placement;

/// Code as inputs and steps, each with the place in the text that made it.
#[derive(Clone, Debug)]
pub struct Script {
    pub code: String,
    /// Its `library` is that of the given tensors.
    pub conditions: Conditions,
    /// The scene's own rules, or else those of the result's library.
    pub rules: Rules,
    /// There is always at least one. If there are no steps, the first is the result.
    pub inputs: Vec<Input>,
    pub steps: Vec<ScriptStep>,
    /// The mesh on which the code places tensors. `shardings` has their placements, by name.
    pub mesh: Option<Mesh>,
    pub shardings: BTreeMap<String, Placement>,
    /// The names of the scene's own tensors, in the order in which the code was handed them.
    pub given: Vec<String>,
    /// If false, the code made no tensor, and the only input is an empty placeholder.
    pub has_tensors: bool,
    pub has_backward: bool,
    /// The gradient that the code passes to its backward pass.
    pub upstream: Option<Tensor>,
    /// Each further variable or path that holds a tensor, with that tensor's name.
    pub aliases: Vec<(String, String)>,
    /// For each variable that changed after the gradients were taken: the name of its tensor now,
    /// and of the one then.
    pub earlier: Vec<(String, String)>,
    /// The tensors whose gradients cannot be shown, each with the reason.
    pub unshown: Vec<(String, &'static str)>,
    /// Each expression and each statement whose value is a tensor, with that tensor's name.
    pub expressions: Vec<(Span, String)>,
    pub statements: Vec<(Span, String)>,
    pub warnings: Vec<(Span, String)>,
    pub was_excused: bool,
    /// If the run ended at an error, the scope of the layer that was running.
    pub unfinished: Option<usize>,
    /// The class of the tensor in each variable and path, such as `torch.Tensor`.
    pub classes: Vec<(String, &'static str)>,
    pub has_random: bool,
    /// Whether any random numbers are Tilescope's own, and not the library's.
    pub has_own_random: bool,
    pub scopes: Vec<Scope>,
    pub occasions: Vec<Occasion>,
    /// The name of each tensor, by its number in the run. That number is the same whenever the code
    /// is run.
    pub names: BTreeMap<usize, String>,
    /// For each tensor's name, what its title can be made from.
    pub clues: BTreeMap<String, Clue>,
    /// The names of the operands of the last step that was refused, where they are in the scene.
    pub refused: Vec<Option<String>>,
    pub calls: Vec<String>,
    pub output: Output,
    pub optimizer: Option<CodeOptimizer>,
    /// Which of its run's scenes it is.
    pub position: Position,
    /// How many iterations the scene covers. That is 1 for a single iteration, and for the closing
    /// scene.
    pub iterations: usize,
    /// The iteration that the steps are from, if any. `weights` has that iteration's weights, by
    /// name.
    pub iteration: Option<usize>,
    pub weights: Vec<(String, WeightKey)>,
    /// The names of the leaves that require gradients. Parameters are among them, and buffers are
    /// not.
    pub leaves: BTreeSet<String>,
}

/// A tensor that a variable holds, or a path such as `model.fc1.weight`.
pub struct Held {
    pub path: String,
    pub node: Id,
    pub library: Rules,
}

/// Everything in the code that could give a tensor its title.
#[derive(Clone, Debug)]
pub struct Clue {
    /// The scene's name for it, if it is the scene's own.
    pub given: Option<String>,
    /// The first variable that it was assigned to, in any function.
    pub variable: Option<String>,
    /// How many layers were running when that variable was assigned.
    pub depth: usize,
    /// The global variables and the paths that hold it at the end, or did at the backward pass.
    pub holders: Vec<String>,
    /// What a library calls it, if it is an intermediate result of a call.
    pub term: Option<String>,
    /// The stem of its name, if nothing holds it.
    pub label: String,
    /// Among all the tensors of the run.
    pub position: usize,
}

#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub source: Source,
    pub role: InputRole,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum InputRole {
    /// An input that the program works on.
    Data,
    /// An input that a layer makes as it runs, and assigns to a variable.
    Local,
    /// An input that an object holds, or that only serves a call.
    Weight,
}

#[derive(Clone, Debug)]
pub enum Source {
    /// One of the scene's own tensors, by the name that it has there.
    Given(String),
    Made(Tensor),
    /// An input without cells, in a scene that has shapes alone.
    Unknown(Signature),
}

#[derive(Clone, Debug)]
pub struct ScriptStep {
    pub name: String,
    pub step: Step,
    pub dialect: Dialect,
    /// Each operand is a tensor's name, or a number.
    pub inputs: Vec<std::result::Result<String, Scalar>>,
    /// The tensors that its gradient goes to through the code's own `backward` function.
    pub hidden: Vec<String>,
    pub scope: Option<usize>,
    pub occasion: Option<usize>,
    is_whole_call: bool,
    /// How many tensors its call made, over all the times that the call ran.
    pub made_by_call: usize,
    /// Among all the tensors of the run.
    pub position: usize,
    pub span: Span,
}

impl Script {
    /// Whether step `k` is the only tensor that its call or operator made, each time that it ran.
    pub fn is_whole_call(&self, k: usize) -> bool {
        self.steps[k].is_whole_call
    }
}

pub fn held_in(runtime: &mut Runtime, paths: &[(String, u32)]) -> Result<Vec<Held>> {
    let held = |(path, array): &(String, u32)| {
        let (node, library) =
            (runtime.read(ArrayId(*array))?.node, runtime[ArrayId(*array)].library);
        Ok(Held { path: path.clone(), node, library })
    };
    paths.iter().map(held).collect()
}

/// Builds the script of a machine's run, after which the machine cannot go on. `paths` names its
/// layers, and `held` its tensors.
pub fn script(
    code: &str,
    m: &mut Machine,
    mut paths: Paths,
    held: Vec<Held>,
    (extent, weights): (&Extent, &[Id]),
) -> Outcome<Script> {
    let (printed, runtime) = (m.printed().into(), Runtime::of(m));
    let has_tensors = !runtime.graph.given.is_empty()
        || !held.is_empty()
        || runtime.record.last.is_some()
        || runtime.record.backward.is_some();
    let (result, library) = result_of(runtime, &held, extent)?;
    let mut kept = chosen(&mut runtime.graph, &runtime.record, result, &held, extent)?;
    if !matches!(extent, Extent::Whole(_)) {
        runtime.keep_surroundings_of(kept.iter().copied().collect());
        runtime.record.unfinished = runtime.record.unfinished.and(runtime.graph.now.scope);
    }
    let dialect = runtime.dialect(library);
    let result = bring_to_the_end(&mut runtime.graph, &mut kept, result, dialect)?;
    let mut script = named(code, runtime, held, (result, library), &kept, weights)?;
    let (scopes, occasions) = (runtime.scopes.clone(), std::mem::take(&mut runtime.occasions));
    let scopes = scopes.named(m, &mut paths)?;
    let of_steps = script.steps.iter_mut().map(|step| &mut step.occasion);
    let occasions = occasions.named(of_steps, m, &paths, code);
    let output = Output { printed, ..script.output };
    Ok(Script { has_tensors, scopes, occasions, output, ..script })
}

fn named(
    code: &str,
    runtime: &mut Runtime,
    held: Vec<Held>,
    (result, library): (Id, Rules),
    kept: &BTreeSet<Id>,
    weights: &[Id],
) -> Result<Script> {
    let class = |own: &Held| (own.path.clone(), super::catalog::tensor_class(own.library));
    let classes = held.iter().map(class).collect();
    let held = held.into_iter().map(|own| (own.path, own.node)).collect_vec();
    let leaves = runtime.required_leaves(kept);
    let Runtime { graph, record, .. } = runtime;
    let earlier = record.backward.as_ref().map_or(&[][..], |backward| &backward.variables);
    let (names, aliases) =
        names(graph, kept, [&held, earlier], &steady_paths(code, [&held, earlier], weights));
    let made_at = kept.iter().counts_by(|&id| graph[id].moment.span);
    let steps_made = kept.iter().filter(|&&id| graph[id].computed().is_some());
    let places = steps_made.map(|&id| (graph[id].moment.span, id));
    let given_at =
        places.filter(|own| record.expressions.contains(own)).counts_by(|(span, _)| span);
    let (mut inputs, mut steps) = (vec![], vec![]);
    let (in_objects, in_variables): (BTreeSet<_>, BTreeSet<_>) =
        held.iter().chain(earlier).partition_map(|(path, id)| match path.contains(['.', '[']) {
            true => Either::Left(*id),
            false => Either::Right(*id),
        });
    for &id in kept.iter().sorted_by_key(|&&id| id == result) {
        let (name, span) = (names[&id].clone(), graph[id].moment.span);
        let role = match (&graph[id].origin, graph[id].moment.scope, &graph[id].variable) {
            (Origin::Given(_), ..) => InputRole::Data,
            _ if in_variables.contains(&id) => InputRole::Data,
            _ if in_objects.contains(&id) => InputRole::Weight,
            (Origin::Helper, ..) | (_, Some(_), None) => InputRole::Weight,
            (_, Some(_), Some(_)) => InputRole::Local,
            (_, None, _) => InputRole::Data,
        };
        match &graph[id].origin {
            &Origin::Given(i) => inputs.push(Input {
                name,
                source: Source::Given(graph.given[i].name.clone()),
                role,
                span,
            }),
            Origin::Made | Origin::Helper if !graph.conditions.has_values => inputs.push(Input {
                name,
                source: Source::Unknown(graph[id].signature.clone()),
                role,
                span,
            }),
            Origin::Made | Origin::Helper => {
                inputs.push(Input { name, source: Source::Made(graph.cells(id)?), role, span })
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
                    scope: graph[id].moment.scope,
                    occasion: graph[id].moment.occasion,
                    is_whole_call: given_at.get(&span) == Some(&made_at[&span]),
                    made_by_call: made_at[&span],
                    position: id.0,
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
    let leaves = leaves.iter().filter_map(|id| names.get(id).cloned()).collect();
    let named = |&(span, id): &(Span, Id)| Some((span, names.get(&id)?.clone()));
    let now: BTreeMap<_, _> = held.iter().map(|(path, id)| (path, id)).collect();
    let changed = |(path, then): &(String, Id)| {
        let now = now.get(path).filter(|now| **now != then)?;
        Some((names.get(now)?.clone(), names.get(then)?.clone()))
    };
    let unshown = record.backward.iter().flat_map(|backward| &backward.unshown);
    let unshown =
        unshown.filter_map(|(id, reason)| Some((names.get(id)?.clone(), *reason))).collect();
    let name_of = |term: &Term| names.get(&term.tensor()?).cloned();
    let placed = |&id: &Id| graph.placement(id).map(|own| (names[&id].clone(), own));
    Ok(Script {
        clues: clues(graph, &names, held.iter().chain(earlier)),
        refused: graph.refused.iter().map(name_of).collect(),
        unshown,
        optimizer: record.optimizer.clone(),
        code: code.into(),
        conditions: Conditions { library: runtime.library, ..graph.conditions },
        rules: graph.conditions.rules.unwrap_or(library),
        inputs,
        steps,
        mesh: graph.mesh.as_ref().map(|own| own.mesh.clone()),
        shardings: kept.iter().filter_map(placed).collect(),
        given: graph.given.iter().map(|given| given.name.clone()).collect(),
        has_tensors: true,
        has_backward: record.backward.is_some(),
        upstream: record.backward.as_ref().and_then(|backward| backward.dy.clone()),
        earlier: earlier.iter().filter_map(changed).collect(),
        aliases,
        expressions: record.expressions.iter().filter_map(named).collect(),
        statements: record.statements.iter().filter_map(named).collect(),
        warnings: record.warnings.iter().cloned().collect(),
        was_excused: record.was_excused,
        unfinished: record.unfinished,
        classes,
        leaves,
        has_random: record.has_random,
        has_own_random: record.has_own_random,
        scopes: vec![],
        occasions: vec![],
        calls: record.calls.iter().cloned().collect(),
        names: names.into_iter().map(|(id, name)| (id.0, name)).collect(),
        output: std::mem::take(&mut runtime.output),
        position: Position::Whole,
        iterations: 1,
        iteration: None,
        weights: vec![],
    })
}

fn clues<'a>(
    graph: &Graph,
    names: &BTreeMap<Id, String>,
    held: impl Iterator<Item = &'a (String, Id)>,
) -> BTreeMap<String, Clue> {
    let mut holders = held.map(|(path, id)| (*id, path.clone())).into_group_map();
    let clue = |(id, name): (&Id, &String)| {
        let Node { origin, variable, depth, label, term, .. } = &graph[*id];
        let clue = Clue {
            given: if let &Origin::Given(i) = origin {
                Some(graph.given[i].name.clone())
            } else {
                None
            },
            variable: variable.clone(),
            holders: holders.remove(id).unwrap_or_default(),
            depth: *depth,
            term: term.clone(),
            label: label.clone(),
            position: id.0,
        };
        (name.clone(), clue)
    };
    names.iter().map(clue).collect()
}

/// For each weight, a path that holds it in every iteration. A loop's variable, as in
/// `for p in parameters`, holds one only by chance.
fn steady_paths<'a>(
    code: &str,
    [held, earlier]: [&'a [(String, Id)]; 2],
    weights: &[Id],
) -> BTreeMap<Id, &'a String> {
    if weights.is_empty() {
        return BTreeMap::new();
    }
    let program = python::parse(code).unwrap_or_default();
    let targets =
        program.statements.iter().flat_map(|own| Part::Statement(own).walk()).filter_map(|part| {
            match part {
                Part::Statement(Statement { action: Action::For { target, .. }, .. }) => {
                    Some(target)
                }
                Part::Statement(_) | Part::Node(_) => None,
            }
        });
    let passing: BTreeSet<_> =
        targets.flat_map(|target| target.walk()).filter_map(|own| own.name()).collect();
    let weights = BTreeSet::from_iter(weights);
    let is_lasting =
        |path: &str| path.split(['.', '[']).next().is_some_and(|root| !passing.contains(root));
    let paths =
        held.iter().chain(earlier).filter(|(path, id)| weights.contains(id) && is_lasting(path));
    paths.rev().map(|(path, id)| (*id, path)).collect()
}

/// Returns the name of each tensor, and the aliases: further variables and paths that hold one.
/// `earlier` has what the variables held when the backward pass began.
fn names(
    graph: &Graph,
    kept: &BTreeSet<Id>,
    [held, earlier]: [&[(String, Id)]; 2],
    steady: &BTreeMap<Id, &String>,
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
    let is_fit = |(name, id): &&(String, Id)| {
        is_usable(name) && steady.get(id).is_none_or(|own| *own == name)
    };
    for (variable, id) in held.clone().filter(is_fit).sorted_by_key(|own| !is_first_name(own)) {
        names.entry(*id).or_insert(variable.clone());
    }
    let mut taken: BTreeSet<String> = held.clone().map(|(name, _)| name.clone()).collect();
    // A path through an attribute makes a better name than a variable does. A path through lists
    // alone makes a worse one.
    let paths = earlier.iter().chain(held.clone()).rev().filter(|(path, _)| path.contains('.'));
    let paths: BTreeMap<_, _> = paths.map(|(path, id)| (*id, path)).chain(steady.clone()).collect();
    let mut numbers = BTreeMap::<String, usize>::new();
    for &id in kept.iter().filter(|id| !names.contains_key(id)).collect_vec() {
        // `model.blocks[0].weight` is called model_blocks_0_weight, or as much of that as fits.
        let stem =
            paths.get(&id).copied().or(graph[id].variable.as_ref()).unwrap_or(&graph[id].label);
        let stem = stem.split(|letter| !is_part(letter)).filter(|word| !word.is_empty()).join("_");
        let stem: String =
            stem.chars().skip(stem.chars().count().saturating_sub(MAX_NAME_LETTERS - 8)).collect();
        let stem = if stem.starts_with(|first: char| !first.is_ascii_digit()) {
            stem
        } else {
            format!("t{stem}")
        };
        let number = numbers.entry(stem.clone()).or_default();
        let mut candidates =
            std::iter::repeat_with(|| match std::mem::replace(number, *number + 1) {
                0 => stem.clone(),
                number => format!("{stem}_{number}"),
            });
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
