//! Counts fetches where an operator can say which block of cells a block of its result reads.
//! It goes tile by tile, and so needs no table of pairs of cells.

use std::sync::Arc;

use itertools::Itertools;

use super::{Graph, View};
use crate::error::Result;
use crate::tensor::{memory, shape};

/// The indices on each axis, in rising order. The block is their product.
pub type Block = Vec<Vec<usize>>;

pub type Reads = Arc<dyn Fn(&Block) -> Vec<Block> + Send + Sync>;

pub fn only(index: &[usize]) -> Block {
    index.iter().map(|&i| vec![i]).collect()
}

/// Calls `fetch` with the sender and the receiver of each element that a tile of `to` reads.
pub fn for_each_fetch(
    graph: &Graph,
    [from, to]: [View; 2],
    reads: &Reads,
    fetch: &mut dyn FnMut(u16, u16),
) -> Result<()> {
    let (senders, receivers) = (graph.tiles(from)?, graph.tiles(to)?);
    let (from_shape, to_shape) = (senders.shape(), receivers.shape());
    let (senders, receivers) = (senders.words::<u16>()?, receivers.words::<u16>()?);
    let elements = graph.may_alias(from).then(|| graph.elements(from)).transpose()?;
    let elements = elements.as_ref().map(|table| table.words::<u32>()).transpose()?;
    let (least, most) = match &elements {
        Some(elements) => elements.iter().copied().minmax().into_option().unwrap_or_default(),
        None => (0, senders.len() as u32),
    };
    // No tile has the number that this starts with.
    let mut last_reader = memory::filled((most - least) as usize + 1, u16::MAX)?;

    for (tile, block) in blocks_by_tile(&receivers, to_shape) {
        for read in reads(&block) {
            for_each_offset(&read, from_shape, 0, &mut |cell| {
                let element = elements.as_ref().map_or(cell, |of| (of[cell] - least) as usize);
                if std::mem::replace(&mut last_reader[element], tile) != tile {
                    fetch(senders[cell], tile);
                }
            });
        }
    }
    Ok(())
}

/// The cells of each tile in turn. Runs that stand under one another make one block.
fn blocks_by_tile(tiles: &[u16], shape: &[usize]) -> impl Iterator<Item = (u16, Block)> {
    let (width, mut runs) = (shape.last().map_or(1, |&len| len.max(1)), vec![]);
    for (row, cells) in tiles.chunks(width).enumerate() {
        let mut start = row * width;
        for run in cells.chunk_by(|a, b| a == b) {
            runs.push((run[0], start, run.len()));
            start += run.len();
        }
    }
    runs.sort_unstable();
    let blocks = runs.into_iter().map(move |(tile, start, len)| {
        let mut block = only(&shape::index_of(start, shape));
        block.last_mut().into_iter().for_each(|last| *last = (last[0]..last[0] + len).collect());
        (tile, block)
    });
    blocks.coalesce(|(tile, mut block), (next_tile, next)| {
        let differing =
            (0..block.len()).filter(|&axis| block[axis] != next[axis]).exactly_one().ok();
        match differing.filter(|_| tile == next_tile) {
            Some(axis) => {
                block[axis].extend(&next[axis]);
                Ok((tile, block))
            }
            None => Err(((tile, block), (next_tile, next))),
        }
    })
}

fn for_each_offset(
    block: &[Vec<usize>],
    shape: &[usize],
    outer: usize,
    visit: &mut impl FnMut(usize),
) {
    match block {
        [] => visit(outer),
        [last] => last.iter().for_each(|&i| visit(outer * shape[0] + i)),
        [first, rest @ ..] => {
            for &i in first {
                for_each_offset(rest, &shape[1..], outer * shape[0] + i, visit);
            }
        }
    }
}
