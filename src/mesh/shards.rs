//! The cells that the devices hold of one tensor.

use std::ops::Range;

use itertools::Itertools;

use super::ring::Ring;
use super::{Collective, Layout, Mesh, MeshAxes, Move};
use crate::error::Result;
use crate::kernels::{AxisRule, gather};
use crate::tensor::Tensor;

/// The shards of one tensor. Shards that are copies of each other are kept only once.
#[derive(Clone, Debug)]
pub struct Shards {
    /// The mesh axes along which devices differ, and a shard for each part that they cut.
    differing: MeshAxes,
    distinct: Vec<Tensor>,
}

impl Shards {
    /// `shard` is called only for the first device that has each part.
    pub fn new(
        differing: MeshAxes,
        mesh: &Mesh,
        shard: impl FnMut(usize) -> Result<Tensor>,
    ) -> Result<Self> {
        let distinct = mesh.first_holders(&differing).into_iter().map(shard).try_collect()?;
        Ok(Self { differing, distinct })
    }

    /// Cuts a whole tensor into its shards.
    pub fn of(whole: &Tensor, layout: &Layout, mesh: &Mesh) -> Result<Self> {
        Self::new(layout.used(), mesh, |device| {
            block_of(whole, &layout.block(whole.shape(), mesh, device))
        })
    }

    pub fn on(&self, device: usize, mesh: &Mesh) -> &Tensor {
        &self.distinct[mesh.part(device, &self.differing)]
    }

    /// The ring that a device belongs to in a collective.
    pub fn ring(&self, collective: Collective, of: &Move, device: usize, mesh: &Mesh) -> Ring {
        let group = mesh.group(device, of.over).into_iter();
        Ring::new(collective, of, group.map(|own| self.on(own, mesh).clone()).collect())
    }

    pub fn moved(&self, by: &Move, mesh: &Mesh) -> Result<Self> {
        Self::new(by.to.used(), mesh, |device| {
            let (own, position) = (self.on(device, mesh), mesh.position(device, by.over));
            match (by.collective, by.to.split_by(by.over)) {
                (Some(collective), _) => self.ring(collective, by, device, mesh).result(position),
                (None, Some(axis)) => {
                    let len = own.shape()[axis] / mesh.size(by.over);
                    cut(own, axis, position * len..(position + 1) * len)
                }
                (None, None) => unreachable!("a move that sends nothing splits an axis"),
            }
        })
    }
}

pub fn block_of(whole: &Tensor, block: &[Range<usize>]) -> Result<Tensor> {
    let rules =
        whole.shape().iter().zip(block).map(|(&len, range)| AxisRule::range(len, range.clone()));
    let rules = rules.collect_vec();
    if rules.iter().all(AxisRule::is_identity) {
        Ok(whole.clone())
    } else {
        gather(whole, &rules, 0)
    }
}

/// A shard in its place in a tensor of zeros.
pub fn in_place(shard: &Tensor, block: &[Range<usize>], shape: &[usize]) -> Result<Tensor> {
    let rule = |(range, &len): (&Range<usize>, &usize)| AxisRule {
        len,
        lead: range.start as isize,
        ..AxisRule::identity(range.len())
    };
    if shard.shape() == shape {
        Ok(shard.clone())
    } else {
        gather(shard, &block.iter().zip(shape).map(rule).collect_vec(), 0)
    }
}

pub(super) fn cut(whole: &Tensor, axis: usize, range: Range<usize>) -> Result<Tensor> {
    let mut block = whole.shape().iter().map(|&len| 0..len).collect_vec();
    block[axis] = range;
    block_of(whole, &block)
}
