//! A set of cells as blocks that can be outlined.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::kernels::Axes;
use crate::ops::{Bits, CellSet, Paths, Way};

/// A set that takes more runs than this is given as a block around it.
const MAX_RUNS: usize = 2048;
/// A set that takes more outlines than this in one picture is given as a block too, since they
/// would hide it.
const MAX_OUTLINES: usize = 2000;

/// The `[begin, end]` runs on each axis, whose product is a set of cells.
#[cfg_attr(target_family = "wasm", tsify::declare)]
pub type Block = Vec<Vec<[usize; 2]>>;

pub struct Outlines {
    pub blocks: Vec<Block>,
    /// Whether the blocks include cells outside the set: anywhere, and within the window.
    pub is_widened: bool,
    pub is_widened_in_sight: bool,
}

impl Outlines {
    /// A set that is too scattered as a whole may still be exact in a window.
    pub fn of(cells: &CellSet, window: Option<&[[usize; 2]]>) -> Self {
        let whole = exactly(cells);
        let Some(window) = window else {
            let is_widened = whole.is_none();
            let blocks = whole.unwrap_or_else(|| vec![around(cells)]);
            return Self { blocks, is_widened, is_widened_in_sight: false };
        };
        let can_be_drawn = |blocks: &Vec<Block>| {
            blocks.iter().map(|block| outlines(block, window)).sum::<f64>() <= MAX_OUTLINES as f64
        };
        if let Some(blocks) = whole.filter(can_be_drawn) {
            return Self { blocks, is_widened: false, is_widened_in_sight: false };
        }
        let seen = within(cells, window);
        let exact = exactly(&seen).filter(can_be_drawn);
        let is_widened_in_sight = exact.is_none();
        let mut blocks =
            exact.unwrap_or_else(|| vec![around(&seen).iter().map(|runs| span(runs)).collect()]);
        blocks.extend(outside(around(cells), window));
        Self { blocks, is_widened: true, is_widened_in_sight }
    }
}

fn exactly(cells: &CellSet) -> Option<Vec<Block>> {
    match cells.is_empty() {
        true => Some(vec![]),
        false => split(&cells.bits, &cells.shape, &mut { MAX_RUNS }),
    }
}

/// Splits cells into blocks. Indices of the first axis that have identical slabs share their
/// blocks. None once `room` runs are used up.
fn split(cells: &Bits, shape: &[usize], room: &mut usize) -> Option<Vec<Block>> {
    if cells.is_full() {
        *room = room.checked_sub(shape.len())?;
        return Some(vec![shape.iter().map(|&len| vec![[0, len]]).collect()]);
    }
    let slab = cells.size() / shape[0];
    if slab == 1 {
        let runs = cells.runs().take(*room + 1).collect_vec();
        *room = room.checked_sub(runs.len())?;
        return Some(vec![
            [runs].into_iter().chain(shape[1..].iter().map(|_| vec![[0, 1]])).collect(),
        ]);
    }
    let mut groups: Vec<(Vec<[usize; 2]>, Vec<Block>)> = vec![];
    let (mut known, mut next) = (BTreeMap::<Vec<u64>, usize>::new(), cells.first());
    while let Some(i) = next.map(|offset| offset / slab) {
        let part = cells.part(i * slab..(i + 1) * slab);
        let group = known.get(part.words()).copied().unwrap_or(groups.len());
        if group == groups.len() {
            groups.push((vec![], split(&part, &shape[1..], room)?));
            known.insert(part.words().to_vec(), group);
        }
        let (runs, rests) = &mut groups[group];
        match runs.last_mut() {
            Some([_, end]) if *end == i => *end += 1,
            _ => {
                *room = room.checked_sub(rests.len())?;
                runs.push([i, i + 1]);
            }
        }
        next = cells.first_in((i + 1) * slab..cells.size());
    }
    let mut blocks = vec![];
    for (runs, rests) in groups {
        blocks.extend(rests.into_iter().map(|rest| [vec![runs.clone()], rest].concat()));
    }
    Some(blocks)
}

/// One run, from the start of the first to the end of the last.
fn span(runs: &[[usize; 2]]) -> Vec<[usize; 2]> {
    Vec::from_iter(runs.first().zip(runs.last()).map(|(first, last)| [first[0], last[1]]))
}

fn around(cells: &CellSet) -> Block {
    let most = MAX_RUNS / cells.shape.len().max(1);
    let runs = |shadow: &Bits| {
        let runs = shadow.runs().collect_vec();
        if runs.len() > most { span(&runs) } else { runs }
    };
    cells.shadows().iter().map(runs).collect()
}

fn clipped(runs: &[[usize; 2]], [first, last]: [usize; 2]) -> Vec<[usize; 2]> {
    let runs = runs.iter().map(|&[begin, end]| [begin.max(first), end.min(last)]);
    runs.filter(|[begin, end]| begin < end).collect()
}

/// How many outlines a block takes in a window: one for each run of rows and run of columns, in
/// each slice.
fn outlines(block: &Block, window: &[[usize; 2]]) -> f64 {
    let (mut count, mut long_axes) = (1.0, 0);
    for (runs, &range) in block.iter().zip(window).rev() {
        let runs = clipped(runs, range);
        let slices = || runs.iter().map(|[begin, end]| end - begin).sum();
        count *= if long_axes < 2 { runs.len() } else { slices() } as f64;
        long_axes += usize::from(range[1] > range[0] + 1);
    }
    count
}

fn within(cells: &CellSet, window: &[[usize; 2]]) -> CellSet {
    let (mut bits, shape) = (cells.bits.clone(), &cells.shape);
    let all: Axes = (0..shape.len()).map(Some).collect();
    for (axis, &[begin, end]) in window.iter().enumerate() {
        let slices = Paths::default().relabelled(&[Some(axis)], &all, shape);
        bits = bits.and(&slices.follow(Way::Forward, Bits::at(begin..end, shape[axis])));
    }
    CellSet { bits, shape: shape.clone() }
}

/// The parts of a block that lie outside a window.
fn outside(mut block: Block, window: &[[usize; 2]]) -> Vec<Block> {
    let mut parts = vec![];
    for (axis, &[begin, end]) in window.iter().enumerate() {
        let runs = block[axis].clone();
        block[axis] = [clipped(&runs, [0, begin]), clipped(&runs, [end, usize::MAX])].concat();
        parts.extend(block.iter().all(|runs| !runs.is_empty()).then(|| block.clone()));
        block[axis] = clipped(&runs, [begin, end]);
    }
    parts
}
