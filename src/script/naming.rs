//! Gives each tensor of a run's scene a name, and gathers the clues to its title.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::graph::{Id, Node, NodeOrigin, RunGraph};
use crate::limits::MAX_NAME_LETTERS;
use crate::python::syntax::{Statement, StatementKind};
use crate::python::{self, TreePart};
use crate::tensor::Scalar;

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

pub fn clues<'a>(
    graph: &RunGraph,
    names: &BTreeMap<Id, String>,
    held: impl Iterator<Item = &'a (String, Id)>,
) -> BTreeMap<String, Clue> {
    let mut holders = held.map(|(path, id)| (*id, path.clone())).into_group_map();
    let clue = |(id, name): (&Id, &String)| {
        let Node { origin, variable, depth, label, term, .. } = &graph[*id];
        let clue = Clue {
            given: if let &NodeOrigin::Given(i) = origin {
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
pub fn steady_paths<'a>(
    code: &str,
    [held, earlier]: [&'a [(String, Id)]; 2],
    weights: &[Id],
) -> BTreeMap<Id, &'a String> {
    if weights.is_empty() {
        return BTreeMap::new();
    }
    let program = python::parse(code).unwrap_or_default();
    let targets = program
        .statements
        .iter()
        .flat_map(|own| TreePart::Statement(own).walk())
        .filter_map(|part| match part {
            TreePart::Statement(Statement {
                action: StatementKind::For { target, .. }, ..
            }) => Some(target),
            TreePart::Statement(_) | TreePart::Node(_) => None,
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
pub fn names(
    graph: &RunGraph,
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
        NodeOrigin::Given(_) => graph[*id].label == *name,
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
