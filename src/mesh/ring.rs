//! A collective among the devices along one mesh axis, hop by hop.
//!
//! What is sent is cut into as many chunks as there are devices. In each hop every device sends one
//! chunk: to its next neighbour round the ring, or in an all-to-all straight to where it belongs.

use std::ops::Range;

use itertools::Itertools;

use super::shards::cut;
use super::{Collective, Move};
use crate::error::Result;
use crate::kernels::concat;
use crate::tensor::Tensor;

/// One collective among the devices of one ring. They are numbered by their positions along the
/// mesh axis.
pub struct Ring {
    collective: Collective,
    /// What each device holds before the first hop.
    shards: Vec<Tensor>,
    /// The axis of the tensor that is split before the collective, and the one that is split after
    /// it.
    axes: [Option<usize>; 2],
}

/// What one device sends in one hop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message {
    pub from: usize,
    pub to: usize,
    pub chunk: usize,
    /// Whether the receiver adds it to its own, and does not just keep it.
    pub is_added: bool,
}

impl Ring {
    pub fn new(collective: Collective, of: &Move, shards: Vec<Tensor>) -> Self {
        Self { collective, shards, axes: [&of.from, &of.to].map(|own| own.split_by(of.over)) }
    }

    fn size(&self) -> usize {
        self.shards.len()
    }

    /// An all-reduce is a reduce-scatter and then an all-gather.
    pub fn hops(&self) -> usize {
        (self.size() - 1) * if self.collective == Collective::AllReduce { 2 } else { 1 }
    }

    /// Hops count from 0.
    pub fn message(&self, hop: usize, from: usize) -> Message {
        let n = self.size();
        let (next, back) = ((from + 1) % n, |by: usize| (from + 2 * n - by) % n);
        let (to, chunk, is_added) = match self.collective {
            Collective::AllGather => (next, back(hop), false),
            Collective::AllToAll => ((from + hop + 1) % n, (from + hop + 1) % n, false),
            Collective::ReduceScatter | Collective::AllReduce => (next, back(hop + 1), hop < n - 1),
        };
        Message { from, to, chunk, is_added }
    }

    /// The devices whose terms `device` has in a chunk after this many hops, in the order in which
    /// they were added. If nothing is added, it is the one device that the chunk came from, once
    /// the chunk has arrived.
    pub fn sources(&self, hops: usize, device: usize, chunk: usize) -> Vec<usize> {
        let n = self.size();
        let ahead = (device + n - chunk) % n;
        // A chunk's sum starts at the device after its owner, and goes round to the owner.
        let sum = |terms: usize| (1..=terms).map(|by| (chunk + by) % n).collect();
        let terms = if ahead == 0 { n } else { ahead };
        match self.collective {
            Collective::AllGather | Collective::AllToAll => {
                Vec::from_iter((ahead <= hops).then_some(chunk))
            }
            Collective::AllReduce if ahead + n - 1 <= hops => sum(n),
            Collective::ReduceScatter | Collective::AllReduce if terms <= hops + 1 => sum(terms),
            Collective::ReduceScatter | Collective::AllReduce => vec![device],
        }
    }

    /// Where a chunk lies in a device's first shard: along the axis that is split afterwards, or in
    /// an all-reduce among its cells in row-major order.
    pub fn span(&self, chunk: usize) -> Range<usize> {
        let shard = &self.shards[0];
        let len = self.axes[1].map_or(shard.size(), |axis| shard.shape()[axis]) as u64;
        let start = |chunk: usize| (chunk as u64 * len / self.size() as u64) as usize;
        start(chunk)..start(chunk + 1)
    }

    /// A device's cells of a chunk after this many hops, if it has any. In an all-to-all, a chunk
    /// that has arrived is numbered by the device that it came from.
    pub fn held(&self, hops: usize, device: usize, chunk: usize) -> Result<Option<Tensor>> {
        let piece = |source: usize| {
            let shard = &self.shards[source];
            let span =
                self.span(if self.collective == Collective::AllToAll { device } else { chunk });
            match (self.collective, self.axes[1]) {
                (Collective::AllGather, _) => Ok(shard.clone()),
                (_, Some(axis)) => cut(shard, axis, span),
                (_, None) => cut(&shard.with_shape(&[shard.size()])?, 0, span),
            }
        };
        let mut pieces = self.sources(hops, device, chunk).into_iter().map(piece);
        pieces.next().map(|first| pieces.try_fold(first?, |sum, next| sum.add(&next?))).transpose()
    }

    /// What a device holds after the last hop.
    pub fn result(&self, device: usize) -> Result<Tensor> {
        let chunks = match self.collective {
            Collective::ReduceScatter => device..device + 1,
            Collective::AllGather | Collective::AllToAll | Collective::AllReduce => 0..self.size(),
        };
        let held = chunks.map(|chunk| self.held(self.hops(), device, chunk)).flatten_ok();
        let mut held: Vec<_> = held.try_collect()?;
        match (self.collective, self.axes[0]) {
            (_, Some(axis)) => concat(&held, axis),
            (Collective::AllReduce, None) => concat(&held, 0)?.with_shape(self.shards[0].shape()),
            (_, None) => Ok(held.swap_remove(0)),
        }
    }
}
