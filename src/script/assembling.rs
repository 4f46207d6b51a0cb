//! Puts together the script of one of a run's scenes.

use std::collections::{BTreeMap, BTreeSet};

use itertools::{Either, Itertools};

use super::arrays::ArrayId;
use super::choosing::{Extent, bring_to_the_end, chosen, result_of};
use super::graph::{Argument, Id, NodeOrigin};
use super::naming::{clues, names, steady_paths};
use super::runtime::Runtime;
use super::training::Position;
use super::translation::{InputRole, InputSource, Script, ScriptInput, ScriptStep};
use super::{Conditions, Output};
use crate::error::{Result, Span, refuse};
use crate::frameworks::Rules;
use crate::limits::MAX_TENSORS;
use crate::python::{Machine, Outcome, VariablePaths};

/// A tensor that a variable holds, or a path such as `model.fc1.weight`.
pub struct HeldTensor {
    pub path: String,
    pub node: Id,
    pub library: Rules,
}

pub fn held_in(runtime: &mut Runtime, paths: &[(String, u32)]) -> Result<Vec<HeldTensor>> {
    let held = |(path, array): &(String, u32)| {
        let (node, library) =
            (runtime.read(ArrayId(*array))?.node, runtime[ArrayId(*array)].library);
        Ok(HeldTensor { path: path.clone(), node, library })
    };
    paths.iter().map(held).collect()
}

/// Builds the script of a machine's run, after which the machine cannot go on. `paths` names its
/// layers, and `held` its tensors.
pub fn script(
    code: &str,
    m: &mut Machine,
    mut paths: VariablePaths,
    held: Vec<HeldTensor>,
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
    held: Vec<HeldTensor>,
    (result, library): (Id, Rules),
    kept: &BTreeSet<Id>,
    weights: &[Id],
) -> Result<Script> {
    let class = |own: &HeldTensor| (own.path.clone(), super::catalog::tensor_class(own.library));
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
            (NodeOrigin::Given(_), ..) => InputRole::Data,
            _ if in_variables.contains(&id) => InputRole::Data,
            _ if in_objects.contains(&id) => InputRole::Weight,
            (NodeOrigin::Helper, ..) | (_, Some(_), None) => InputRole::Weight,
            (_, Some(_), Some(_)) => InputRole::Local,
            (_, None, _) => InputRole::Data,
        };
        match &graph[id].origin {
            &NodeOrigin::Given(i) => inputs.push(ScriptInput {
                name,
                source: InputSource::Given(graph.given[i].name.clone()),
                role,
                span,
            }),
            NodeOrigin::Made | NodeOrigin::Helper if !graph.conditions.has_values => {
                inputs.push(ScriptInput {
                    name,
                    source: InputSource::Unknown(graph[id].signature.clone()),
                    role,
                    span,
                })
            }
            NodeOrigin::Made | NodeOrigin::Helper => inputs.push(ScriptInput {
                name,
                source: InputSource::Made(graph.cells(id)?),
                role,
                span,
            }),
            NodeOrigin::Step(computed) => {
                let operand = |term: &Argument| match *term {
                    Argument::Tensor(id) => Ok(names[&id].clone()),
                    Argument::Number(number) => Err(number),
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
    let name_of = |term: &Argument| names.get(&term.tensor()?).cloned();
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
