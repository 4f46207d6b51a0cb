//! A graph as a network: its batch, its weights and its layers. They are found from what the steps
//! do to each axis, and never from a name.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::ops::{Labelling, Step};
use crate::scene::Run;
use crate::script::InputRole;

/// An axis of the tensor with this id.
pub type Axis = (usize, usize);

/// Only the steps that lead to the last result count, and so not an optimiser's.
pub struct Network<'a> {
    pub run: &'a Run,
    pub steps: Vec<usize>,
    /// The inputs, in the order in which they are first read.
    pub inputs: Vec<usize>,
    /// The labels of each step's axes.
    pub labellings: Vec<Labelling>,
    pub dimensions: Vec<Dimension>,
    /// By id, the index of the dimension that each axis belongs to.
    places: Vec<Vec<usize>>,
    pub batch: Option<Axis>,
    /// By id, whether it is data or comes from data.
    pub is_fed: Vec<bool>,
    /// By id, whether it is a weight that has a gradient, or comes from one.
    pub is_trained: Vec<bool>,
    /// All the weights, including frozen ones.
    pub weights: Vec<usize>,
    pub layers: Vec<WeightProduct>,
}

/// Axes that are one and the same from step to step, as those of the batch or of the heads are.
#[derive(Clone, Default)]
pub struct Dimension {
    pub axes: Vec<Axis>,
    /// How many products keep it.
    kept: usize,
    /// The products that sum over it.
    pub summed_in: Vec<usize>,
    /// The first step that sums over it and is no product.
    pub reduced_in: Option<usize>,
    /// The first step that needs it whole.
    pub whole_in: Option<usize>,
}

/// A product of data and a weight.
#[derive(Clone, Copy)]
pub struct WeightProduct {
    pub step: usize,
    /// Which of the step's inputs is the weight, or a view of it.
    pub slot: usize,
}

pub fn is_product(step: &Step) -> bool {
    matches!(step, Step::Matmul | Step::Einsum(_) | Step::Conv(_) | Step::ConvTranspose(_))
}

impl<'a> Network<'a> {
    pub fn of(run: &'a Run) -> Self {
        let (topology, count) = (run.topology(), run.topology().names.len());
        let mut is_needed = vec![false; count];
        is_needed[topology.last()] = true;
        let mut steps = vec![];
        for step in (0..topology.step_count()).rev() {
            if is_needed[topology.result(step)] {
                topology.inputs[step].iter().for_each(|&id| is_needed[id] = true);
                steps.push(step);
            }
        }
        steps.reverse();
        let read = steps.iter().flat_map(|&step| topology.inputs[step].iter().copied());
        let is_input = |&id: &usize| topology.producer(id).is_none() && !topology.is_number(id);
        let labellings = run.ops().iter().enumerate().map(|(k, op)| op.labelling(&run.operands(k)));
        let mut network = Self {
            run,
            inputs: read.chain([topology.last()]).filter(is_input).unique().collect(),
            steps,
            labellings: labellings.collect(),
            dimensions: vec![],
            places: vec![],
            batch: None,
            is_fed: vec![false; count],
            is_trained: vec![false; count],
            weights: vec![],
            layers: vec![],
        };
        network.join_axes();
        network.note_uses();
        network.sort_inputs();
        network
    }

    pub fn shape(&self, id: usize) -> &'a [usize] {
        self.run.plan().operands[id].shape()
    }

    /// The index of the dimension that an axis belongs to.
    pub fn place(&self, (id, axis): Axis) -> usize {
        self.places[id][axis]
    }

    pub fn batch_axis(&self, id: usize) -> Option<usize> {
        let batch = self.place(self.batch?);
        self.places[id].iter().position(|&own| own == batch).filter(|_| self.is_fed[id])
    }

    /// The input that a tensor is only another form of, such as a weight under its transpose.
    pub fn origin(&self, mut id: usize) -> usize {
        let topology = self.run.topology();
        let tensors = |id| topology.sources(id).iter().filter(|&&own| !topology.is_number(own));
        while let Ok(&source) = tensors(id).exactly_one() {
            id = source;
        }
        id
    }

    /// The axes of a step's input that its result has, or else those that it sums over.
    pub fn axes_of(&self, step: usize, slot: usize, are_kept: bool) -> Vec<Axis> {
        let (Labelling { inputs, result, .. }, id) =
            (&self.labellings[step], self.run.topology().inputs[step][slot]);
        let fits = |label: &Option<usize>| label.is_some() && result.contains(label) == are_kept;
        inputs[slot].iter().positions(fits).map(|axis| (id, axis)).collect()
    }

    /// Each step that picks rows from a table that is not data, with the axis of those rows.
    pub fn lookups(&self) -> impl Iterator<Item = (usize, Axis)> {
        let is_lookup = |&step: &usize| matches!(self.run.scene().steps[step], Step::Gather(_));
        let rows = |step| Some((step, *self.axes_of(step, 0, false).first()?));
        let all = self.steps.iter().copied().filter(is_lookup).filter_map(rows);
        all.filter(|&(_, (table, _))| !self.is_fed[table] && self.shape(table).len() > 1)
    }

    pub fn has_fed_result(&self, step: usize) -> bool {
        self.is_fed[self.run.topology().result(step)]
    }

    /// Joins into one dimension any axes that share a label in some step.
    fn join_axes(&mut self) {
        let (topology, mut count) = (self.run.topology(), 0);
        for id in 0..topology.names.len() {
            let rank = self.shape(id).len();
            self.places.push((count..count + rank).collect());
            count += rank;
        }
        let mut parents = (0..count).collect_vec();
        fn root(parents: &mut [usize], mut own: usize) -> usize {
            while parents[own] != own {
                parents[own] = parents[parents[own]];
                own = parents[own];
            }
            own
        }
        for &step in &self.steps {
            let Labelling { inputs, result, .. } = &self.labellings[step];
            let ids = topology.inputs[step].iter().copied().chain([topology.result(step)]);
            let mut firsts: Vec<(usize, usize)> = vec![];
            for (id, labels) in ids.zip(inputs.iter().chain([result])) {
                for (&place, &label) in self.places[id].iter().zip(labels) {
                    let Some(label) = label else { continue };
                    match firsts.iter().find(|(own, _)| *own == label) {
                        Some(&(_, first)) => {
                            let own = root(&mut parents, place);
                            parents[own] = root(&mut parents, first);
                        }
                        None => firsts.push((label, place)),
                    }
                }
            }
        }
        self.dimensions = vec![Dimension::default(); count];
        for (id, places) in self.places.iter_mut().enumerate() {
            for (axis, place) in places.iter_mut().enumerate() {
                *place = root(&mut parents, *place);
                self.dimensions[*place].axes.push((id, axis));
            }
        }
    }

    fn note_uses(&mut self) {
        for &step in &self.steps {
            let Labelling { inputs, result, .. } = &self.labellings[step];
            let is_product = is_product(&self.run.scene().steps[step]);
            for (&id, labels) in self.run.topology().inputs[step].iter().zip(inputs) {
                for (&place, label) in self.places[id].iter().zip(labels) {
                    let own = &mut self.dimensions[place];
                    match label {
                        None => own.whole_in = own.whole_in.or(Some(step)),
                        _ if result.contains(label) => own.kept += usize::from(is_product),
                        _ if is_product => own.summed_in.push(step),
                        _ => own.reduced_in = own.reduced_in.or(Some(step)),
                    }
                }
            }
        }
    }

    /// Finds the batch's axis. The batch is the tensor that goes through the most products, and its
    /// axis is one whose rows are never combined.
    fn find_batch(&self, candidates: &[usize]) -> Option<Axis> {
        let dimensions = |id: usize| self.places[id].iter().map(|&own| &self.dimensions[own]);
        let ranked = candidates.iter().copied().filter(|&id| !self.shape(id).is_empty());
        let id = ranked.min_by_key(|&id| Reverse(dimensions(id).map(|own| own.kept).max()))?;
        let merit = |(own, &size): (&Dimension, &usize)| {
            // A reshape loses an axis of one cell, which has no rows to meet.
            let meets = !own.summed_in.is_empty() || (own.whole_in.is_some() && size > 1);
            Reverse((own.kept > 0 && !meets, own.kept))
        };
        Some((id, dimensions(id).zip(self.shape(id)).map(merit).position_min()?))
    }

    /// The inputs that the scene or its code calls weights, and those that it calls data.
    fn declared(&self) -> [Vec<usize>; 2] {
        let (scene, topology) = (self.run.scene(), self.run.topology());
        let ids = |names: Vec<&String>| {
            let mut is_named = vec![false; topology.names.len()];
            names.iter().filter_map(|name| topology.find(name)).for_each(|id| is_named[id] = true);
            self.inputs.iter().copied().filter(|&id| is_named[id]).collect_vec()
        };
        let Some(script) = &scene.script else {
            return [ids(scene.captions.weights.iter().collect()), ids(vec![&topology.names[0]])];
        };
        let data = script.inputs.iter().filter(|input| input.role == InputRole::Data);
        [ids(script.leaves.iter().collect()), ids(data.map(|input| &input.name).collect())]
    }

    fn sort_inputs(&mut self) {
        let (run, [mut declared, data]) = (self.run, self.declared());
        let others =
            |ids: &[usize]| ids.iter().copied().filter(|id| !declared.contains(id)).collect_vec();
        // Data may require a gradient too, so the inputs that are not declared weights need not
        // include the batch.
        let candidates = [others(&data), data.clone(), others(&self.inputs)];
        let batches = candidates.iter().filter_map(|ids| self.find_batch(ids)).collect_vec();
        let kept = |&axis: &Axis| Reverse(self.dimensions[self.place(axis)].kept);
        self.batch = batches.into_iter().min_by_key(kept);
        if let Some(batch) = self.batch {
            declared.retain(|&id| id != batch.0);
            for &(id, _) in &self.dimensions[self.place(batch)].axes {
                self.is_fed[id] = run.topology().producer(id).is_none() && !declared.contains(&id);
            }
        }
        for &id in self.inputs.iter().filter(|&&id| !self.is_fed[id] && run.reach(id).is_reached) {
            self.is_trained[id] = declared.is_empty() || declared.contains(&id);
        }
        for id in run.topology().results() {
            let sources = run.topology().sources(id);
            self.is_fed[id] = sources.iter().any(|&own| self.is_fed[own]);
            self.is_trained[id] = sources.iter().any(|&own| self.is_trained[own]);
        }
        self.layers = self.steps.iter().filter_map(|&step| self.layer(step)).collect();
        let mut is_weight = self.is_trained.clone();
        let matrices = self.layers.iter().map(|own| run.topology().inputs[own.step][own.slot]);
        let tables = self.lookups().filter(|&(step, _)| self.has_fed_result(step));
        for id in matrices.chain(tables.map(|(_, (table, _))| table)) {
            is_weight[self.origin(id)] = true;
        }
        self.weights = self.inputs.iter().copied().filter(|&id| is_weight[id]).collect();
    }

    fn layer(&self, step: usize) -> Option<WeightProduct> {
        let is_matrix = |&id: &usize| !self.is_fed[id] && self.shape(id).len() > 1;
        let slot = self.run.topology().inputs[step].iter().position(is_matrix)?;
        (is_product(&self.run.scene().steps[step]) && self.has_fed_result(step))
            .then_some(WeightProduct { step, slot })
    }
}
