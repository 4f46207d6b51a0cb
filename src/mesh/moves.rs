//! The collectives that bring a tensor from one layout to another, one mesh axis at a time.

use std::fmt;

use serde::Serialize;

use super::{Layout, Mesh, Sharding};
use crate::tensor::Signature;

/// What the devices along one mesh axis do together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(rename = "CollectiveOp"))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Collective {
    /// Each gets the shards of all.
    AllGather,
    /// Each trades its shard along one axis for a shard along another.
    AllToAll,
    /// Each gets one shard of the sum.
    ReduceScatter,
    /// Each gets all of the sum.
    AllReduce,
}

#[derive(Clone, Debug)]
pub struct Move {
    /// None if each device only drops what it no longer needs.
    pub collective: Option<Collective>,
    /// The mesh axis.
    pub over: usize,
    pub from: Layout,
    pub to: Layout,
}

impl Move {
    /// What each device sends of a tensor with this signature.
    pub fn bytes(&self, of: &Signature, mesh: &Mesh) -> f64 {
        let (held, n) = (self.from.shard(of, mesh).bytes() as f64, mesh.size(self.over) as f64);
        match self.collective {
            None => 0.0,
            Some(Collective::AllGather) => held * (n - 1.0),
            Some(Collective::AllToAll | Collective::ReduceScatter) => held * (n - 1.0) / n,
            Some(Collective::AllReduce) => 2.0 * held * (n - 1.0) / n,
        }
    }
}

/// Plans the moves between two layouts. Moves that make shards smaller go first, and those that
/// make them larger last, so that the least is sent.
pub fn moves(from: &Layout, to: &Sharding) -> Vec<Move> {
    std::iter::successors(next_move(from, to), |last| next_move(&last.to, to)).collect()
}

/// A mesh axis can only be added as the finest cut of an axis, and can only be taken off while it
/// is the finest.
fn next_move(from: &Layout, to: &Sharding) -> Option<Move> {
    let axes = || from.sharding.iter().zip(to).enumerate();
    let wanted = || {
        axes().filter_map(|(axis, (has, needs))| {
            Some((axis, *needs.strip_prefix(&has[..])?.first()?))
        })
    };
    let unwanted = || {
        axes()
            .filter(|(_, (has, needs))| !needs.starts_with(has))
            .filter_map(|(_, (has, _))| has.last().copied())
    };
    let is_needed = |over: &usize| to.iter().flatten().any(|own| own == over);
    let onto = |collective, is_it: &dyn Fn(usize) -> bool| {
        wanted().find(|&(_, over)| is_it(over)).map(|(axis, over)| (collective, over, Some(axis)))
    };
    let (collective, over, axis) = onto(None, &|over| !from.used().contains(&over))
        .or_else(|| onto(Some(Collective::ReduceScatter), &|over| from.partial.contains(&over)))
        .or_else(|| onto(Some(Collective::AllToAll), &|over| unwanted().any(|own| own == over)))
        .or_else(|| {
            Some((
                Some(Collective::AllReduce),
                *from.partial.iter().find(|over| !is_needed(over))?,
                None,
            ))
        })
        .or_else(|| Some((Some(Collective::AllGather), unwanted().min_by_key(is_needed)?, None)))?;
    let mut layout = from.clone();
    layout
        .sharding
        .iter_mut()
        .chain([&mut layout.partial])
        .for_each(|axes| axes.retain(|&own| own != over));
    axis.into_iter().for_each(|axis| layout.sharding[axis].push(over));
    Some(Move { collective, over, from: from.clone(), to: layout })
}

impl fmt::Display for Collective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::AllGather => "all-gather",
            Self::AllToAll => "all-to-all",
            Self::ReduceScatter => "reduce-scatter",
            Self::AllReduce => "all-reduce",
        })
    }
}
