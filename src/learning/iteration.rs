//! An iteration's scene, and the facts about its tensors that help to identify the data.

use std::ops::Range;

use super::matrix::numbers;
use crate::error::Result;
use crate::explain::Explainer;
use crate::ops::Step;
use crate::scene::{Origin, Run, Topology};
use crate::script::Clue;
use crate::tensor::Tensor;

pub struct IterationScene<'a> {
    pub scene: &'a Explainer,
    pub run: &'a Run,
    pub graph: &'a Topology,
    /// The iteration's steps: all the scene's, unless that has a whole loop unrolled. Any other
    /// step's result counts as an input.
    pub steps: Range<usize>,
    pub weights: Vec<usize>,
    /// By id, whether it depends on a weight.
    pub is_learned: Vec<bool>,
    /// By id, for an input that is a detached copy of a result, that result.
    pub originals: Vec<Option<usize>>,
}

impl<'a> IterationScene<'a> {
    pub fn new(scene: &'a Explainer, steps: Range<usize>, weights: Vec<usize>) -> Result<Self> {
        let (run, graph) = (&scene.run, scene.run.topology());
        let mut is_learned = vec![false; graph.names.len()];
        weights.iter().for_each(|&id| is_learned[id] = true);
        let originals = vec![None; is_learned.len()];
        let mut own = Self { scene, run, graph, steps, weights, is_learned, originals };
        for id in own.results() {
            for &source in graph.sources(id) {
                if own.is_detached(source) && !own.is_learned[source] {
                    own.originals[source] = own.learned_twin(source, id)?;
                    own.is_learned[source] = own.originals[source].is_some();
                }
            }
            own.is_learned[id] = graph.sources(id).iter().any(|&source| own.is_learned[source]);
        }
        Ok(own)
    }

    /// Whether it is an input only because no gradient passes through it.
    pub fn is_detached(&self, id: usize) -> bool {
        self.graph.producer(id).is_none()
            && self.clue(id).is_some_and(|clue| clue.label == Step::StopGradient.name())
    }

    fn learned_twin(&self, id: usize, reader: usize) -> Result<Option<usize>> {
        let cells = numbers(self.value(id))?;
        for other in self.results().take_while(|&other| other != reader) {
            if self.is_learned[other]
                && self.shape(other) == self.shape(id)
                && numbers(self.value(other))? == cells
            {
                return Ok(Some(other));
            }
        }
        Ok(None)
    }

    pub fn results(&self) -> impl DoubleEndedIterator<Item = usize> + use<'a> {
        let graph = self.graph;
        self.steps.clone().map(move |k| graph.result(k))
    }

    pub fn value(&self, id: usize) -> &'a Tensor {
        &self.run.values()[id]
    }

    pub fn shape(&self, id: usize) -> &'a [usize] {
        self.value(id).shape()
    }

    /// The step that makes a tensor, and its operands.
    pub fn making(&self, id: usize) -> Option<(&'a Step, &'a [usize])> {
        let k = self.graph.producer(id).filter(|k| self.steps.contains(k))?;
        Some((&self.run.scene().steps[k], self.graph.sources(id)))
    }

    /// The results of the steps that read a tensor.
    pub fn readers(&self, id: usize) -> impl Iterator<Item = usize> {
        let steps = self.graph.uses(id).map(|(k, _)| k).filter(|k| self.steps.contains(k));
        steps.map(|k| self.graph.result(k))
    }

    pub fn number(&self, id: usize) -> Option<f64> {
        if let Origin::Number(number) = self.graph.origins[id] {
            Some(number.to_f64())
        } else {
            None
        }
    }

    pub fn clue(&self, id: usize) -> Option<&'a Clue> {
        self.run.scene().script.as_ref()?.clues.get(&self.graph.names[id])
    }

    /// The variables and the paths by which the program can reach it.
    pub fn holders(&self, id: usize) -> &'a [String] {
        self.clue(id).map_or(&[], |clue| &clue.holders)
    }

    /// By id, whether a tensor is one of `ends`, or one that they are computed from.
    pub fn ancestry(&self, ends: &[usize]) -> Vec<bool> {
        let (mut found, mut open) = (vec![false; self.is_learned.len()], ends.to_vec());
        while let Some(id) = open.pop() {
            if !std::mem::replace(&mut found[id], true) {
                open.extend(self.making(id).map_or(&[][..], |(_, sources)| sources));
                open.extend(self.originals[id]);
            }
        }
        found
    }
}
