//! Counts fetches where an operator can say which block of cells a block of its result reads.
//! It goes tile by tile, and so needs no table of pairs of cells.

use std::ops::RangeInclusive;
use std::sync::Arc;

use itertools::Itertools;

use crate::tensor::shape;

/// The indices on each axis, in rising order. The block is their product.
pub type Block = Vec<Vec<usize>>;

pub type Reads = Arc<dyn Fn(&Block) -> Vec<Block> + Send + Sync>;

pub fn only(index: &[usize]) -> Block {
    index.iter().map(|&i| vec![i]).collect()
}

/// For each of `readers` in turn, calls `read` with each cell that its own cells read. `tiles` is
/// the layout of the reading view. `from` is the shape of the view that is read, and `to` that of
/// the reading one.
pub fn for_each_read(
    tiles: &[u16],
    readers: RangeInclusive<u16>,
    [from, to]: [Vec<usize>; 2],
    reads: &Reads,
    mut read: impl FnMut(u16, usize),
) {
    for (tile, block) in blocks_by_tile(tiles, &to).filter(|(tile, _)| readers.contains(tile)) {
        for cells in reads(&block) {
            for_each_offset(&cells, &from, 0, &mut |cell| read(tile, cell));
        }
    }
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
