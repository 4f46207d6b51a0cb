//! The weights and their gradients at evenly spaced iterations, within a budget of memory.

use itertools::Itertools;

use super::clock::{Closing, Iteration, WeightKey};
use crate::error::Result;
use crate::limits::MAX_SNAPSHOT_BYTES;
use crate::script::graph::RunGraph;
use crate::tensor::Tensor;

const MAX_SNAPSHOTS: usize = 2048;
/// About how much memory a tensor takes, apart from its cells.
const TENSOR_BYTES: u64 = 256;

pub struct Snapshots {
    kept: Vec<Snapshot>,
    /// How many iterations each place has closed. Two places that alternate are thus thinned out
    /// equally.
    counts: Vec<usize>,
    stride: usize,
    pub bytes: u64,
}

struct Snapshot {
    iteration: usize,
    /// Its number among the iterations of the same place.
    ordinal: usize,
    weights: Vec<(WeightKey, Tensor, Option<Tensor>)>,
    bytes: u64,
}

impl Default for Snapshots {
    fn default() -> Self {
        Self { kept: vec![], counts: vec![], stride: 1, bytes: 0 }
    }
}

impl Snapshots {
    pub fn note(&mut self, graph: &mut RunGraph, iteration: &Iteration) -> Result<()> {
        let place = match iteration.closing {
            Closing::Pass { place, .. } => place,
            Closing::Turn { .. } => 0,
        };
        self.counts.resize(self.counts.len().max(place + 1), 0);
        let ordinal = self.counts[place];
        self.counts[place] += 1;
        let tensors = iteration.weights.iter().flat_map(|own| [Some(own.node), own.gradient]);
        let bytes: u64 =
            tensors.flatten().map(|id| graph[id].signature.bytes() + TENSOR_BYTES).sum();
        if !ordinal.is_multiple_of(self.stride) || 2 * bytes > MAX_SNAPSHOT_BYTES {
            return Ok(());
        }
        let mut weights = vec![];
        for own in &iteration.weights {
            let gradient = own.gradient.map(|id| graph.cells(id)).transpose()?;
            weights.push((own.key, graph.cells(own.node)?, gradient));
        }
        self.kept.push(Snapshot { iteration: iteration.number, ordinal, weights, bytes });
        self.bytes += bytes;
        if self.bytes > MAX_SNAPSHOT_BYTES || self.kept.len() > MAX_SNAPSHOTS {
            self.stride = self.stride.saturating_mul(2);
            self.kept.retain(|own| own.ordinal.is_multiple_of(self.stride));
            self.bytes = self.kept.iter().map(|own| own.bytes).sum();
        }
        Ok(())
    }

    /// Each kept iteration that has this weight, with its value and its gradient there.
    pub fn history(&self, key: WeightKey) -> Vec<(usize, Tensor, Option<Tensor>)> {
        let with = |is_it: &dyn Fn(&WeightKey) -> bool| {
            let found = |own: &Snapshot| {
                let (_, value, gradient) = own.weights.iter().find(|(key, ..)| is_it(key))?;
                Some((own.iteration, value.clone(), gradient.clone()))
            };
            self.kept.iter().filter_map(found).collect_vec()
        };
        let in_place = with(&|own| own.array.is_some() && own.array == key.array);
        if in_place.len() > 1 {
            return in_place;
        }
        // An array that lasts from one iteration to the next belongs to some other model.
        let arrays =
            self.kept.iter().flat_map(|own| &own.weights).filter_map(|(key, ..)| key.array);
        let counts = arrays.counts_by(|array| array.0);
        let is_made_anew = |own: &WeightKey| own.array.is_none_or(|array| counts[&array.0] == 1);
        with(&|own| (own.place, own.position) == (key.place, key.position) && is_made_anew(own))
    }
}
