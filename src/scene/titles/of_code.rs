//! What a program calls its tensors: by their variables, paths, layers and expressions.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::phrase::{GAP, Phrase};
use super::{Birth, TitleDraft, formulas};
use crate::error::Span;
use crate::ops::Step;
use crate::python::{self, TreePart};
use crate::scene::Topology;
use crate::script::{Clue, Occasion, OccasionKind, Script};
use crate::writing::{Title, dots};

/// If any path from a variable such as `model` is longer than this, all its paths leave that
/// variable out.
const LONGEST_WITH_ROOT: usize = 20;

pub fn write(script: &Script, draft: &mut TitleDraft) {
    let topology = draft.topology;
    let program = python::parse(&script.code).unwrap_or_default();
    let parts = program.statements.iter().flat_map(|own| TreePart::Statement(own).walk());
    let nodes: FxHashMap<_, _> =
        parts.filter_map(TreePart::node).map(|own| (own.span, own)).collect();
    let values: FxHashSet<_> = script.expressions.iter().map(|(span, own)| (*span, own)).collect();
    let mut written = FxHashMap::default();
    let mut expression = |span: Span, id: usize| {
        let node = nodes.get(&span).filter(|_| values.contains(&(span, &topology.names[id])))?;
        let write = || formulas::of_expression(node, &program, &script.code);
        Some(written.entry(span).or_insert_with(write).clone()).filter(|own| !own.is_gap())
    };

    let holders = Holders::new(script);
    for input in &script.inputs {
        let (id, clue) = (topology.find(&input.name).unwrap_or(0), &script.clues[&input.name]);
        draft.made[id] = Birth::at(input.span, clue);
        // A weight and its update are `w` and `w′`, even if the same line made both.
        draft.made[id].span.take_if(|_| script.weights.iter().any(|(name, _)| *name == input.name));
        match holders.of(clue, true) {
            Some(path) => draft.name(id, Title::path(holders.shortened(path))),
            None => {
                draft.phrase(id, expression(input.span, id).unwrap_or(Phrase::name(&clue.label)))
            }
        }
    }
    let mut outputs = layer_outputs(script, topology);
    for (k, step) in script.steps.iter().enumerate() {
        let (id, clue) = (topology.result(k), &script.clues[&step.name]);
        let layer = |scope: usize| holders.shortened(&script.scopes[scope].name);
        draft.made[id] = Birth::at(step.span, clue);
        let mut within = step.scope;
        if let Some(path) = holders.of(clue, false) {
            let around = std::iter::successors(step.scope, |&own| script.scopes[own].parent);
            let depth = if clue.variable.as_ref() == Some(path) { clue.depth } else { 0 };
            within = around.collect_vec().into_iter().rev().take(depth).next_back();
            draft.name(id, Title::path(holders.shortened(path)));
        } else if let Some((scope, read)) = outputs.remove(&k) {
            let is_fed = |&own: &usize| !holders.is_of_a_layer(&topology.names[own]);
            let argument = match read.into_iter().filter(is_fed).exactly_one() {
                Ok(only) => draft.phrases[only].clone(),
                Err(_) => Phrase::gap(),
            };
            within = script.scopes[scope].parent;
            let path = layer(scope);
            let word = &path[dots(path).last().map_or(0, |dot| dot + 1)..];
            draft.phrase(id, Phrase::call(word, &[argument]));
        } else if let Some(term) = &clue.term {
            draft.name(id, Title::word(term));
        } else if let Some(phrase) = expression(step.span, id) {
            draft.phrase(id, phrase);
        } else if clue.label != step.step.name() {
            draft.name(id, Title::word(&clue.label));
        } else if matches!(step.step, Step::Scatter(_))
            && draft.made[topology.inputs[k][0]].is_named
        {
            // A tensor keeps its title after a write in place.
            draft.name(id, draft.titles[topology.inputs[k][0]].clone());
        } else {
            draft.formula(k);
            if let Some(call) = call_around(script, k).filter(|_| says_nothing(draft, k)) {
                draft.phrase(id, Phrase::call(step.step.name(), &[Phrase::gap()]));
                let title = format!("{} in {call}", step.step.name());
                draft.titles[id] = Title { is_compound: true, ..Title::word(&title) };
            }
        }
        if let Some(scope) = within.filter(|_| draft.titles[id].within.is_empty()) {
            draft.titles[id].within = layer(scope).into();
        }
    }
}

/// The library's function that made a step, unless it has the step's own name.
fn call_around(script: &Script, k: usize) -> Option<&str> {
    let Occasion { kind, name, .. } = &script.occasions[script.steps[k].occasion?];
    let is_public = name.starts_with(char::is_alphabetic) && name != script.steps[k].step.name();
    (*kind == OccasionKind::Call && is_public).then_some(name)
}

/// Whether a step's formula has left something out and names no operand, as `where(~…, …)` does.
fn says_nothing(draft: &TitleDraft, k: usize) -> bool {
    let topology = draft.topology;
    let is_named = |&id: &usize| !topology.is_number(id) && draft.phrases[id].is_name();
    draft.titles[topology.result(k)].whole.contains(GAP) && !topology.inputs[k].iter().any(is_named)
}

/// For each step that gives a layer's output: the outermost such layer, and the tensors that it
/// reads from outside.
fn layer_outputs(script: &Script, topology: &Topology) -> BTreeMap<usize, (usize, Vec<usize>)> {
    let mut calls: Vec<(usize, std::ops::Range<usize>)> = vec![];
    let mut latest = vec![usize::MAX; script.scopes.len()];
    for (k, step) in script.steps.iter().enumerate() {
        for scope in std::iter::successors(step.scope, |&own| script.scopes[own].parent) {
            match calls.get_mut(latest[scope]) {
                Some((_, steps)) if steps.end == k => steps.end += 1,
                _ => {
                    latest[scope] = calls.len();
                    calls.push((scope, k..k + 1));
                }
            }
        }
    }
    // A scope comes after its parent. Outer layers are added last, so they replace inner ones with
    // the same output.
    let inner_first = calls.into_iter().sorted_by_key(|&(scope, _)| usize::MAX - scope);
    let output = |(scope, steps): (usize, std::ops::Range<usize>)| {
        let leaves = |&k: &usize| topology.uses(topology.result(k)).any(|(by, _)| by >= steps.end);
        let is_outside = |&id: &usize| {
            !topology.is_number(id) && topology.producer(id).is_none_or(|k| k < steps.start)
        };
        let read = steps.clone().flat_map(|k| topology.inputs[k].iter().copied());
        let read: BTreeSet<_> = read.filter(is_outside).collect();
        // If several results leave the layer, none is titled as its output.
        let last = steps.clone().filter(leaves).at_most_one().ok()?.unwrap_or(steps.end - 1);
        let mut unfinished =
            std::iter::successors(script.unfinished, |&own| script.scopes[own].parent);
        if !leaves(&last) && unfinished.contains(&scope) {
            return None;
        }
        // If its first step recurs, the layer has been called on its own output.
        let start = |k: usize| (&script.steps[k].step, script.steps[k].scope);
        let is_once = steps.clone().skip(1).all(|k| start(k) != start(steps.start));
        Some((last, (scope, read.into_iter().filter(|_| is_once).collect())))
    };
    let mut outputs = BTreeMap::new();
    outputs.extend(inner_first.filter_map(output));
    outputs
}

/// Chooses among the variables and paths that hold a tensor.
struct Holders<'a> {
    script: &'a Script,
    layers: FxHashSet<&'a str>,
    /// The variables that were each the first to hold several inputs, such as `p` in `for p in
    /// parameters`.
    shared: FxHashSet<&'a str>,
    /// The variable that is left out at the start of paths.
    root: Option<&'a str>,
}

fn is_variable(path: &str) -> bool {
    !path.contains(['.', '['])
}

impl<'a> Holders<'a> {
    fn new(script: &'a Script) -> Self {
        let of_inputs = || script.inputs.iter().map(|input| &script.clues[&input.name]);
        let first_path = |clue: &'a Clue| clue.holders.iter().find(|path| !is_variable(path));
        let held = of_inputs().filter_map(|clue| clue.variable.as_deref().zip(first_path(clue)));
        let layers = || script.scopes.iter().map(|scope| &scope.name);
        let long = of_inputs().filter_map(first_path).chain(layers());
        let long = long.filter(|path| path.len() > LONGEST_WITH_ROOT);
        let roots = long.filter_map(|path| path.split(['.', '[']).next());
        Self {
            script,
            layers: layers().map(String::as_str).collect(),
            shared: held.unique().map(|(variable, _)| variable).duplicates().collect(),
            root: roots.unique().exactly_one().ok(),
        }
    }

    fn shortened<'p>(&self, path: &'p str) -> &'p str {
        let rest = self.root.and_then(|root| path.strip_prefix(root)?.strip_prefix('.'));
        rest.unwrap_or(path)
    }

    fn in_a_layer(&self, clue: &'a Clue) -> Option<&'a String> {
        let owners = |path: &'a str| path.match_indices(['.', '[']).map(|(at, _)| &path[..at]);
        clue.holders.iter().find(|path| owners(path).any(|owner| self.layers.contains(owner)))
    }

    fn is_of_a_layer(&self, name: &str) -> bool {
        self.in_a_layer(&self.script.clues[name]).is_some()
    }

    fn of(&self, clue: &'a Clue, is_input: bool) -> Option<&'a String> {
        let first = clue.variable.as_ref();
        let is_telling = |own: &&String| is_variable(own) && !self.shared.contains(&own[..]);
        let global =
            first.filter(|own| clue.holders.contains(own)).into_iter().chain(&clue.holders);
        let is_attribute = |path: &&String| {
            path.rsplit_once('.').is_some_and(|(_, last)| first.is_some_and(|own| own == last))
        };
        clue.given
            .as_ref()
            .or(self.in_a_layer(clue).filter(|_| is_input))
            .or_else(|| global.into_iter().find(is_telling))
            .or_else(|| clue.holders.iter().find(is_attribute))
            .or(first.filter(is_telling))
            .or_else(|| clue.holders.iter().find(|path| !is_variable(path)))
            .or(clue.holders.first())
            .or(first)
    }
}
