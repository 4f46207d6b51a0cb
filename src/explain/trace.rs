//! Follows one cell through the whole graph, both ways.
//!
//! A gradient flows along the same connections as its value, reversed, so one set of cells per
//! tensor lights both rows.

use itertools::Itertools;
use serde::Serialize;

use super::lines::Term;
use super::{CellRef, Explainer, Subject};
use crate::error::Result;
use crate::ops::{CellSet, Footprint, Region};
use crate::tensor::shape;
use crate::writing::notation;

/// Past this, a trace is drawn as its bounding box.
const MAX_RUNS: usize = 512;
/// Tiles are looked up for this many of a trace's cells.
const MAX_LOCATED: usize = 1 << 16;

/// The `[begin, end]` runs on each axis, whose product is a set of cells.
#[cfg_attr(target_family = "wasm", tsify::declare)]
pub type Block = Vec<Vec<[usize; 2]>>;

#[derive(Debug, Default, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Trace {
    pub lit: Vec<Lit>,
    /// The arithmetic, a sentence to a line.
    pub lines: Vec<String>,
    /// Each line again, cut at the cells that it names.
    pub terms: Vec<Vec<Term>>,
    /// Where the cell is stored.
    pub place: String,
    /// Set where the cell is one stop of a step's window.
    pub stop: Option<Stop>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Stop {
    pub step: usize,
    /// The tensor that the window lies on.
    pub tensor: String,
    pub footprints: Vec<Footprint>,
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
        self.trace_among(cell, |_| true, |_| true)
    }

    /// It lights only the tensors with some ids, since a network has far more than can be seen.
    /// Finding tiles takes longest, so those are for fewer still.
    pub fn trace_among(
        &self,
        cell: &CellRef,
        is_seen: impl Fn(usize) -> bool,
        is_located: impl Fn(usize) -> bool,
    ) -> Result<Trace> {
        let (subject, index) = self.resolve(cell)?;
        let seen =
            self.subjects().filter(|other| other.id() == subject.id() || is_seen(other.id()));
        let reached = self.connected(subject.id(), self.selected_cells(subject, &index)?)?;
        let arithmetic = self.arithmetic(subject, &index, &reached)?;
        let factors = arithmetic.factors.into_iter().into_group_map();
        let lit = |other: Subject| {
            let mut cells = match other {
                Subject::Parameters(_) if other == subject => Region::cell(&index, &[2]).into(),
                Subject::Parameters(id) => self.parameters_reached(id, &reached[id]),
                Subject::Value(id) | Subject::Gradient(id) | Subject::Mask(id) => {
                    reached[id].clone()
                }
            };
            if let Some(factors) = factors.get(&self.name(other)) {
                cells.extend(CellSet::of_cells(factors.iter().cloned(), &self.shape(other)?));
            }
            if is_located(other.id()) {
                self.lit(other, cells.regions())
            } else {
                self.unlocated(other, cells.regions())
            }
        };
        Ok(Trace {
            lit: seen.map(lit).collect::<Result<_>>()?,
            place: self.place(subject, &index)?,
            stop: self.stop(subject, &index)?,
            ..self.written(&arithmetic.lines)
        })
    }

    /// A gradient's window lies on the gradient at the step's other end.
    fn stop(&self, subject: Subject, index: &[usize]) -> Result<Option<Stop>> {
        let ends = |(k, inputs): (usize, &Vec<usize>)| {
            let is_transposed = self.run.ops()[k].sliding()?.is_transposed;
            let [stops, under] = if is_transposed {
                [inputs[0], self.result(k)]
            } else {
                [self.result(k), inputs[0]]
            };
            let under = match subject {
                Subject::Value(id) if id == stops => Subject::Value(under),
                Subject::Gradient(id) if id == stops => Subject::Gradient(under),
                _ => return None,
            };
            self.exists(under).then_some((k, under))
        };
        let Some((step, under)) = self.run.topology().inputs.iter().enumerate().find_map(ends)
        else {
            return Ok(None);
        };
        let mut footprints = self.run.ops()[step].footprint(&self.tensors_of(step)?, index);
        if let Subject::Gradient(_) = subject {
            footprints.iter_mut().for_each(|footprint| footprint.sum = None);
        }
        Ok(Some(Stop { step, tensor: self.name(under), footprints }))
    }

    /// By id, the cells that these are made from and the cells that are made from these.
    pub fn connected(&self, id: usize, cells: CellSet) -> Result<Vec<CellSet>> {
        let mut before = vec![CellSet::default(); self.run.values().len()];
        before[id] = cells;
        let mut after = before.clone();
        let steps = self.run.ops().iter().zip(&self.run.topology().inputs).enumerate();
        for (k, (op, inputs)) in steps.clone().rev() {
            let (at, results) = (self.tensors_of(k)?, before[self.result(k)].clone());
            for (slot, &input) in inputs.iter().enumerate() {
                before[input].extend(results.mapped(|region| op.sources(&at, slot, region))?);
            }
        }
        for (k, (op, inputs)) in steps {
            let at = self.tensors_of(k)?;
            for (slot, &input) in inputs.iter().enumerate() {
                let readers = after[input].mapped(|region| op.readers(&at, slot, region))?;
                after[self.result(k)].extend(readers);
            }
        }
        before.iter_mut().zip(after).for_each(|(before, after)| before.extend(after));
        Ok(before)
    }

    pub fn lit(&self, subject: Subject, regions: &[Region]) -> Result<Lit> {
        let layout = self.tiles(subject)?;
        let cells = regions.iter().flat_map(Region::cells).take(MAX_LOCATED);
        let tiles =
            cells.map(|index| layout.at(&index).to_f64() as u64).dedup().sorted_unstable().dedup();
        Ok(Lit {
            tiles: tiles.map(|tile| tile as u16).collect(),
            ..self.unlocated(subject, regions)?
        })
    }

    fn unlocated(&self, subject: Subject, regions: &[Region]) -> Result<Lit> {
        let rank = self.shape(subject)?.len();
        let block = |region: &Region| {
            let runs = |axis| {
                let runs: Vec<_> = region.runs(axis).map(|run| [run.start, run.end]).collect();
                if runs.len() > MAX_RUNS {
                    vec![[runs[0][0], runs[runs.len() - 1][1]]]
                } else {
                    runs
                }
            };
            (0..rank).map(runs).collect()
        };
        Ok(Lit {
            tensor: self.name(subject),
            blocks: regions.iter().map(block).collect(),
            tiles: vec![],
        })
    }

    fn place(&self, subject: Subject, index: &[usize]) -> Result<String> {
        let tile = self.tiles(subject)?.at(index);
        let (index, shape) = match (subject, self.dropout(subject.id())) {
            (Subject::Mask(_), Some(op)) => (op.mask_index(index), op.mask.mask.shape.clone()),
            _ => (index.to_vec(), self.shape(subject)?),
        };
        let (cell, offset) = (self.title(subject).cell(&index), shape::offset_of(&index, &shape));
        Ok(format!("{cell} is at offset {}, on tile {tile}", notation::grouped(offset as u64)))
    }
}
