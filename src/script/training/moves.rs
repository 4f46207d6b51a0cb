//! The steps by which an iteration's weights became those of the next.

use super::clock::{Closing, Weight, WeightKey};
use super::stretch::Tidying;
use super::{Training, until_closed};
use crate::error::Result;
use crate::python::Machine;
use crate::script::arrays::ArrayId;
use crate::script::graph::{Id, RunGraph};
use crate::script::runtime::Runtime;
use crate::tensor::shape;

pub struct Moves {
    /// The iteration's steps, and all that follow until the next iteration closed or the program
    /// ended.
    pub graph: RunGraph,
    /// The first tensor of the update. Earlier ones count as given.
    pub start: Id,
    pub weights: Vec<WeightMove>,
}

pub struct WeightMove {
    pub key: WeightKey,
    pub before: Id,
    /// The gradient from this backward pass alone. None if the iteration is a turn.
    pub gradient: Option<Id>,
    /// The weight after the update. None if it did not move, or if nothing holds it any more.
    pub after: Option<Id>,
}

impl Training {
    pub fn moves(&mut self, iteration: usize) -> Result<Moves> {
        self.reach(iteration)?;
        shape::with_values(self.conditions.has_values, || self.moves_of(iteration))
    }

    fn moves_of(&mut self, iteration: usize) -> Result<Moves> {
        let mut machine = self.before(iteration)?;
        let closed = until_closed(&mut machine, Tidying::Never)?;
        let closed = closed.map_or_else(|| self.closed(iteration), Ok)?;
        let (mut then, own) = (closed.machine.clone(), &closed.iteration);
        let moved = |weight: &Weight, after: Option<Id>| WeightMove {
            key: weight.key,
            before: weight.node,
            gradient: weight.gradient,
            after,
        };
        if let Closing::Turn { .. } = own.closing {
            let weights = own.weights.iter().map(|weight| moved(weight, weight.after)).collect();
            return Ok(Moves {
                graph: Runtime::of(&mut then).graph.clone(),
                start: own.start,
                weights,
            });
        }
        // Where one statement runs many passes, as `scan` does, the next has closed already.
        if Runtime::of(&mut machine).clock.closed > iteration + 1 {
            machine = self.before(iteration)?;
        }
        Runtime::of(&mut machine).clock.wanted = Some(iteration + 1);
        let next = match Runtime::of(&mut machine).clock.closed > iteration + 1 {
            true => Some(self.closed(iteration + 1)?),
            // An error after the update does not undo it.
            false => until_closed(&mut machine, Tidying::Never).unwrap_or(None),
        };
        let successors = next.as_ref().map_or(&[][..], |next| &next.iteration.weights);
        let mut now = next.as_ref().map_or(machine, |next| next.machine.clone());
        let [held_then, held_now] = [&mut then, &mut now].map(held);
        let runtime = Runtime::of(&mut now);
        let mut weights = vec![];
        let is_kept = |weight: &&Weight| runtime.graph.nodes.get(weight.node.0).is_some();
        for weight in Vec::from_iter(own.weights.iter().filter(is_kept)) {
            let array =
                weight.key.array.filter(|array| runtime.arrays.get(array.0 as usize).is_some());
            let in_place = array.map(|array| runtime.read(array)).transpose()?;
            let is_at = |key: WeightKey| {
                (key.place, key.position) == (weight.key.place, weight.key.position)
            };
            let successor = successors.iter().find(|next| is_at(next.key)).map(|next| next.node);
            let paths = held_then.iter().filter(|(_, node)| *node == weight.node);
            let by_path =
                paths.filter_map(|(path, _)| held_now.iter().find(|(own, _)| own == path));
            let candidates = in_place.map(|content| content.node).into_iter().chain(successor);
            let graph = &runtime.graph;
            let mut changed =
                candidates.chain(by_path.map(|&(_, node)| node)).map(|id| unstopped(graph, id));
            let is_its_own = |&id: &Id| {
                id > weight.gradient.unwrap_or(weight.node)
                    && graph[id].signature == graph[weight.node].signature
            };
            weights.push(moved(weight, changed.find(is_its_own)));
        }
        let gradients = own.weights.iter().filter_map(|weight| weight.gradient);
        let start = gradients.min().unwrap_or(runtime.graph.end());
        Ok(Moves { graph: runtime.graph.clone(), start, weights })
    }
}

fn held(m: &mut Machine) -> Vec<(String, Id)> {
    let (paths, runtime) = (m.paths_in_sight().foreign, Runtime::of(m));
    paths.into_iter().map(|(path, array)| (path, runtime[ArrayId(array)].content.node)).collect()
}

/// Looks behind any `stop_gradient` steps, through which the next forward pass reads a weight.
fn unstopped(graph: &RunGraph, id: Id) -> Id {
    let source = |&id: &Id| graph[id].sources().next().filter(|_| graph[id].is_stop());
    std::iter::successors(Some(id), source).last().unwrap_or(id)
}
