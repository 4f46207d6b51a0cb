//! Megatron's split. One layer is split by its outputs and the next by its inputs, so that what
//! lies between them stays split, and the pair needs one all-reduce each way.

use itertools::Itertools;

use super::devices_of;
use super::network::{Axis, Dimension, Network, WeightProduct};
use crate::error::{Result, refuse};
use crate::mesh::Mesh;
use crate::ops::Step;
use crate::tensor::shape;
use crate::writing::notation::{counted, grouped};

pub struct Megatron<'a> {
    network: &'a Network<'a>,
    mesh: &'a Mesh,
    over: &'a [usize],
    /// By id, the axis that is split.
    pub split: Vec<Option<usize>>,
    /// The results that need a placement, since the rule alone would not split them as intended.
    pub placed: Vec<usize>,
    pub notes: Vec<String>,
    /// The layers that make several things at once, such as q, k and v.
    fused: Vec<WeightProduct>,
}

impl<'a> Megatron<'a> {
    pub fn new(network: &'a Network, mesh: &'a Mesh, over: &'a [usize]) -> Result<Self> {
        let split = vec![None; network.is_fed.len()];
        let mut own =
            Self { network, mesh, over, split, placed: vec![], notes: vec![], fused: vec![] };
        for &layer in &network.layers {
            for axis in own.outputs(layer) {
                own.try_pair(axis)?;
            }
            for axis in network.axes_of(layer.step, layer.slot, false) {
                own.try_fused(axis)?;
            }
        }
        if own.split.iter().all(Option::is_none) {
            refuse!(
                "it takes two linear layers with nothing between them that mixes their features, and this scene has {}",
                match network.layers.len() {
                    0 => "no linear layer".into(),
                    1 => "only one linear layer".into(),
                    count => format!("no such pair among its {count}"),
                }
            );
        }
        own.note_fused();
        own.split_vocabulary();
        own.note_copies();
        Ok(own)
    }

    fn weight(&self, WeightProduct { step, slot }: WeightProduct) -> usize {
        self.network.run.topology().inputs[step][slot]
    }

    fn title(&self, id: usize) -> &str {
        self.network.run.title(id)
    }

    fn dimension(&self, axis: Axis) -> &'a Dimension {
        &self.network.dimensions[self.network.place(axis)]
    }

    /// The axes that a layer's result has from its weight alone.
    fn outputs(&self, WeightProduct { step, slot }: WeightProduct) -> Vec<Axis> {
        let inputs = &self.network.labellings[step].inputs;
        let ids = &self.network.run.topology().inputs[step];
        let fed = || inputs.iter().zip(ids).filter(|(_, id)| self.network.is_fed[**id]);
        let mut axes = self.network.axes_of(step, slot, true);
        axes.retain(|&(_, axis)| fed().all(|(labels, _)| !labels.contains(&inputs[slot][axis])));
        axes
    }

    /// The layers whose outputs make up a dimension.
    fn makers(&self, dimension: &Dimension) -> Vec<WeightProduct> {
        let makes = |&layer: &WeightProduct| {
            let weight = self.weight(layer);
            let mut own = dimension.axes.iter().filter(|(id, _)| *id == weight);
            own.any(|axis| self.outputs(layer).contains(axis))
        };
        self.network.layers.iter().copied().filter(makes).collect()
    }

    /// Whether a dimension can stay split until some layers sum over it, and none of its tensors is
    /// split already.
    fn runs_into_layers(
        &self,
        Dimension { axes, summed_in, whole_in, reduced_in, .. }: &Dimension,
    ) -> bool {
        let (network, topology) = (self.network, self.network.run.topology());
        let is_data = |id: usize| network.is_fed[id] && topology.producer(id).is_none();
        axes.iter()
            .all(|&(id, _)| self.split[id].is_none() && !is_data(id) && id != topology.last())
            && whole_in.or(*reduced_in).is_none()
            && !summed_in.is_empty()
            && summed_in.iter().all(|&step| network.layers.iter().any(|own| own.step == step))
            && axes.iter().map(|(id, _)| id).all_unique()
    }

    fn try_pair(&mut self, axis: Axis) -> Result<()> {
        let dimension = self.dimension(axis);
        if !self.runs_into_layers(dimension) {
            return Ok(());
        }
        // A residual stream is one that later layers add to after others have read it. It stays
        // copied.
        let makers = self.makers(dimension).into_iter();
        let mut firsts = makers.unique_by(|&layer| self.network.origin(self.weight(layer)));
        if firsts.any(|layer| layer.step > dimension.summed_in[0]) {
            return Ok(());
        }
        self.split_all(dimension)
    }

    /// The heads may instead be cut from the result of one fused layer, whose equal blocks are not
    /// whole heads.
    fn try_fused(&mut self, axis: Axis) -> Result<()> {
        let dimension = self.dimension(axis);
        if !self.runs_into_layers(dimension) || !self.makers(dimension).is_empty() {
            return Ok(());
        }
        let starts = self.starts(dimension).into_iter().filter(|&id| self.network.is_fed[id]);
        let sources: Option<Vec<_>> = starts.map(|id| self.cut_from(id)).collect();
        let Some(sources) = sources.filter(|all| !all.is_empty()) else { return Ok(()) };
        self.split_all(dimension)?;
        for (layer, whole) in sources.into_iter().unique_by(|(layer, _)| layer.step) {
            self.fused.push(layer);
            if let [output] = self.outputs(layer)[..]
                && self.split_weights(output)
            {
                self.placed.extend(whole);
            }
        }
        Ok(())
    }

    /// The results in which a dimension begins, since their steps make that axis anew.
    fn starts(&self, dimension: &Dimension) -> Vec<usize> {
        let is_new = |&&(id, axis): &&Axis| {
            let step = self.network.run.topology().producer(id);
            step.is_some_and(|step| self.network.labellings[step].result[axis].is_none())
        };
        dimension.axes.iter().filter(is_new).map(|&(id, _)| id).collect()
    }

    /// The layer that a tensor is a piece of, and that layer's result after its bias, if it has
    /// one.
    fn cut_from(&self, mut id: usize) -> Option<(WeightProduct, Option<usize>)> {
        let (network, mut biased) = (self.network, None);
        loop {
            let step = network.run.topology().producer(id)?;
            if let Some(&layer) = network.layers.iter().find(|own| own.step == step) {
                return Some((layer, biased));
            }
            match network.run.scene().steps[step] {
                Step::Add => biased = Some(id),
                Step::Slice(_) | Step::Reshape(_) | Step::Transpose(_) | Step::Gather(_) => {}
                _ => return None,
            }
            let fed = network.run.topology().sources(id).iter().filter(|&&own| network.is_fed[own]);
            id = *fed.exactly_one().ok()?;
        }
    }

    fn misfit(&self, axes: &[Axis]) -> Option<String> {
        let len = |&(id, axis): &Axis| self.network.shape(id)[axis];
        let uneven = axes.iter().filter(|own| len(own) % self.mesh.parts(self.over) != 0);
        // An input's name is more informative than that of a view of it.
        let is_result = |&(id, _): &Axis| self.network.run.topology().producer(id).is_some();
        let own @ &(id, axis) = uneven.min_by_key(|own| (len(own), is_result(own)))?;
        Some(format!(
            "axis {axis} of {} ({}) has size {}, which does not divide among {}",
            self.title(id),
            shape::describe(self.network.shape(id)),
            grouped(len(own) as u64),
            devices_of(self.mesh, self.over)
        ))
    }

    fn split_all(&mut self, dimension: &Dimension) -> Result<()> {
        if let Some(reason) = self.misfit(&dimension.axes) {
            refuse!("{reason}");
        }
        dimension.axes.iter().for_each(|&(id, axis)| self.split[id] = Some(axis));
        self.placed.extend(self.starts(dimension));
        Ok(())
    }

    /// Splits only the weights of a dimension and their layers' results. Returns whether it could.
    fn split_weights(&mut self, axis: Axis) -> bool {
        let (network, dimension) = (self.network, self.dimension(axis));
        let makers = self.makers(dimension);
        let is_made = |id| makers.iter().any(|own| network.run.topology().result(own.step) == id);
        let mut axes = dimension.axes.clone();
        axes.retain(|&(id, _)| !network.is_fed[id] || is_made(id));
        let can =
            self.misfit(&axes).is_none() && axes.iter().all(|&(id, _)| self.split[id].is_none());
        if can {
            axes.iter().for_each(|&(id, axis)| self.split[id] = Some(axis));
        }
        can
    }

    fn note_fused(&mut self) {
        let Some(&first) = self.fused.first() else { return };
        let (title, others) =
            (self.title(self.network.origin(self.weight(first))), self.fused.len() - 1);
        let subject = match others {
            0 => format!("{title} is a fused layer"),
            _ => format!("{title} and {} more are fused layers", grouped(others as u64)),
        };
        self.notes.push(format!(
            "{subject}, whose parts (such as q, k and v) lie end to end. An even block of that is not a device’s heads, so the result is gathered and cut again. Separate layers need no such gather, and Megatron avoids it by interleaving the weight."
        ));
    }

    /// An embedding is split by its rows, and the last layer by the words that it scores.
    fn split_vocabulary(&mut self) {
        let network = self.network;
        let tables = network.lookups().filter(|&(step, _)| network.has_fed_result(step));
        let tables = tables.map(|(_, rows)| rows).collect_vec();
        let size = |&(id, axis): &Axis| network.shape(id)[axis];
        let is_of_words = |axis: &Axis| {
            self.dimension(*axis).summed_in.is_empty()
                && tables.iter().any(|rows| size(rows) == size(axis))
        };
        let head = network
            .layers
            .last()
            .and_then(|&last| self.outputs(last).into_iter().find(is_of_words));
        let done = tables.iter().chain(&head).filter(|&&axis| self.split_weights(axis)).count();
        if done == 0 {
            return;
        }
        let is_gathered = head.is_some_and(|axis| {
            self.split[axis.0].is_some() && self.dimension(axis).whole_in.is_some()
        });
        self.notes.push(format!(
            "The vocabulary is split too, which adds an all-reduce after an embedding and, backward, one before a last layer.{}",
            if is_gathered { " The logits are then gathered, which Megatron’s own loss avoids." } else { "" }
        ));
    }

    fn note_copies(&mut self) {
        let network = self.network;
        let matrices = network.layers.iter().map(|&layer| self.weight(layer));
        let all = matrices.chain(network.lookups().map(|(_, (table, _))| table));
        let copied = all.map(|id| network.origin(id)).filter(|&id| self.split[id].is_none());
        let copied = copied.filter(|id| network.weights.contains(id)).unique().collect_vec();
        let Some(&first) = copied.first() else { return };
        let subject = format!("{} ({})", self.title(first), shape::describe(network.shape(first)));
        self.notes.push(match copied.len() - 1 {
            0 => format!("{subject} stays copied, as norms do."),
            others => format!(
                "{subject} and {} stay copied, as norms do.",
                counted(others as u64, "more weight")
            ),
        });
    }
}
