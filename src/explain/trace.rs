//! Follows one cell through the whole chain, both ways.
//!
//! A gradient flows along the same connections as its value, reversed, so one set of cells per
//! level lights both rows.

use itertools::Itertools;
use serde::Serialize;

use super::{CellRef, Explainer, Subject, notation};
use crate::error::Result;
use crate::ops::{Op, Operator, Region};
use crate::tensor::shape;

/// Past these, a trace is drawn as its bounding box.
const MAX_RUNS: usize = 512;
const MAX_REGIONS: usize = 256;
/// Tiles are looked up for this many of a trace's cells.
const MAX_LOCATED: usize = 1 << 16;

/// The `[begin, end]` runs on each axis, whose product is a set of cells.
#[cfg_attr(target_family = "wasm", tsify::declare)]
pub type Block = Vec<Vec<[usize; 2]>>;

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Trace {
    pub lit: Vec<Lit>,
    /// The arithmetic, a sentence to a line.
    pub lines: Vec<String>,
    /// Where the cell is stored.
    pub place: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Lit {
    pub tensor: String,
    pub blocks: Vec<Block>,
    pub tiles: Vec<u16>,
}

impl Explainer {
    pub fn trace(&self, cell: &CellRef) -> Result<Trace> {
        let (subject, index) = self.resolve(cell)?;
        let starts = self.starts(subject, &index)?;
        let chains: Vec<Vec<Region>> =
            starts.into_iter().map(|start| self.spread(subject.level(), start)).collect();
        let lit = |other: Subject| {
            let at_level = chains.iter().map(|chain| chain[other.level()].clone());
            let regions: Vec<Region> = match other {
                Subject::Parameters(_) if other == subject => vec![Region::cell(&index, &[2])],
                Subject::Parameters(k) => self.sums_reached(k, at_level)?,
                _ => at_level.filter(|region| !region.is_empty()).collect(),
            };
            self.lit(other, &regions)
        };
        Ok(Trace {
            lit: self.subjects().map(lit).collect::<Result<_>>()?,
            lines: self.arithmetic(subject, &index)?,
            place: self.place(subject, &index)?,
        })
    }

    /// The cells at the subject's level that the selection stands for.
    pub(super) fn starts(&self, subject: Subject, index: &[usize]) -> Result<Vec<Region>> {
        let k = subject.level();
        let shape = self.shape(Subject::Value(k))?;
        Ok(match (subject, self.producer(k)) {
            (Subject::Mask(_), Some(Op::Dropout(op))) => {
                vec![Region::cell(index, &shape).edited(|axes| {
                    let stretched =
                        axes.iter_mut().zip(&op.broadcast).filter(|(_, rule)| rule.repeats());
                    stretched.for_each(|(members, _)| members.fill(true));
                })]
            }
            (Subject::Parameters(_), Some(Op::OneHot(op))) if op.lanes.count() <= MAX_REGIONS => {
                let indices = self.run.value(k - 1)?;
                let summed = |lane: Vec<usize>| {
                    let hot = op.hot(indices.at(&lane));
                    let members = (0..op.lanes.len)
                        .map(|position| (hot == Some(position)) == (index[0] == 1));
                    op.readers(&Region::cell(&lane, indices.shape()))
                        .edited(|axes| axes[op.axis] = members.collect())
                };
                Region::all(indices.shape()).cells().map(summed).collect()
            }
            (Subject::Parameters(_), _) => vec![Region::all(&shape)],
            _ => vec![Region::cell(index, &shape)],
        })
    }

    /// What a region at level `k` reaches at every level.
    pub(super) fn spread(&self, k: usize, start: Region) -> Vec<Region> {
        let (before, after) = self.run.ops().split_at(k);
        let mut regions = vec![start];
        for op in before.iter().rev() {
            regions.insert(0, op.sources(&regions[0]));
        }
        for op in after {
            regions.push(op.readers(&regions[regions.len() - 1]));
        }
        regions
    }

    /// Which of d off and d on these cells of a one-hot's result add into.
    fn sums_reached(&self, k: usize, regions: impl Iterator<Item = Region>) -> Result<Vec<Region>> {
        let mut reached = [false; 2];
        for region in regions {
            for index in region.cells().take(MAX_LOCATED) {
                reached[usize::from(self.is_hot(k, &index)?)] = true;
            }
        }
        Ok((0..2).filter(|&sum| reached[sum]).map(|sum| Region::cell(&[sum], &[2])).collect())
    }

    /// Whether this cell of level `k` was lit by a one-hot.
    pub(super) fn is_hot(&self, k: usize, index: &[usize]) -> Result<bool> {
        let Some(Op::OneHot(op)) = self.producer(k) else { return Ok(false) };
        let mut lane = index.to_vec();
        let position = lane.remove(op.axis);
        Ok(op.hot(self.run.value(k - 1)?.at(&lane)) == Some(position))
    }

    fn lit(&self, subject: Subject, regions: &[Region]) -> Result<Lit> {
        let layout = self.tiles(subject)?;
        let block = |region: &Region| {
            let runs = |axis| {
                let runs: Vec<_> = region.runs(axis).map(|run| [run.start, run.end]).collect();
                if runs.len() > MAX_RUNS {
                    vec![[runs[0][0], runs[runs.len() - 1][1]]]
                } else {
                    runs
                }
            };
            (0..layout.shape().len()).map(runs).collect()
        };
        let cells = regions.iter().flat_map(Region::cells).take(MAX_LOCATED);
        let tiles =
            cells.map(|index| layout.at(&index).to_f64() as u64).dedup().sorted_unstable().dedup();
        let (blocks, tiles) =
            (regions.iter().map(block).collect(), tiles.map(|tile| tile as u16).collect());
        Ok(Lit { tensor: self.name(subject), blocks, tiles })
    }

    fn place(&self, subject: Subject, index: &[usize]) -> Result<String> {
        let tile = self.tiles(subject)?.at(index);
        let (index, shape) = match (subject, self.dropout(subject.level())) {
            (Subject::Mask(_), Some(op)) => (op.mask_index(index), op.mask.mask.shape.clone()),
            _ => (index.to_vec(), self.shape(subject)?),
        };
        let (cell, offset) =
            (notation::cell(&self.name(subject), &index), shape::offset_of(&index, &shape));
        Ok(format!("{cell} is at offset {}, on tile {tile}", notation::grouped(offset as u64)))
    }
}
