//! Follows a set of cells through the whole graph, along each step's [`Paths`].

use std::cell::Cell;

use once_cell::unsync::OnceCell;

use super::Explainer;
use crate::error::Result;
use crate::ops::{Bits, CellSet, Cut, Paths, Uncut, Way};
use crate::tensor::memory;

/// Which paths are followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Following {
    /// Every path, whatever the numbers are.
    Reads,
    /// Only the paths that no mask, zero or choice cuts.
    Values,
    Gradients,
}

/// The paths from one input of a step, each kind worked out when it is first followed.
#[derive(Default)]
pub(super) struct InputPaths {
    all: OnceCell<Paths>,
    uncut: OnceCell<Option<Uncut>>,
}

/// The cells that some selected cells depend on, or that depend on them.
pub struct Walk {
    following: Following,
    /// The cells reached in each tensor, by id. Going back, an input's are worked out only when
    /// asked for, since a network's weights take far longer than all its results.
    reached: Vec<OnceCell<Option<Bits>>>,
    /// A result whose step may have cut some of the paths that were followed through it.
    pub doubt: Cell<Option<usize>>,
}

fn joined(so_far: Option<Bits>, more: Bits) -> Option<Bits> {
    match so_far {
        Some(so_far) => Some(so_far.or(&more)),
        None => (!more.is_empty()).then_some(more),
    }
}

impl Explainer {
    pub fn cell_set(&self, id: usize, bits: Bits) -> CellSet {
        CellSet { bits, shape: self.run.values()[id].shape().to_vec() }
    }

    pub fn only(&self, id: usize, index: &[usize]) -> Bits {
        CellSet::of_cells([index.to_vec()], self.run.values()[id].shape()).bits
    }

    /// The cells of input `slot` that a result cell of step `k` reads.
    pub fn read_by(&self, k: usize, slot: usize, result: &[usize]) -> Result<CellSet> {
        let cells = self.all_paths(k, slot)?.follow(Way::Back, self.only(self.result(k), result));
        Ok(self.cell_set(self.run.topology().inputs[k][slot], cells))
    }

    /// The result cells of step `k` that read a cell of input `slot`.
    pub fn readers_of(&self, k: usize, slot: usize, source: &[usize]) -> Result<CellSet> {
        let only = self.only(self.run.topology().inputs[k][slot], source);
        Ok(self.cell_set(self.result(k), self.all_paths(k, slot)?.follow(Way::Forward, only)))
    }

    pub fn all_paths(&self, k: usize, slot: usize) -> Result<&Paths> {
        let paths = || self.run.ops()[k].paths(&self.tensors_of(k)?, slot);
        self.edges[k][slot].all.get_or_try_init(paths)
    }

    /// None if every path is followed.
    pub fn uncut(&self, k: usize, slot: usize, following: Following) -> Result<Option<&Uncut>> {
        let (op, inputs) = (&self.run.ops()[k], &self.run.topology().inputs[k]);
        // In x × x, a 0 does not cut itself off.
        let is_square = matches!(inputs[..], [a, b] if a == b) && op.cell_function().is_some();
        if following == Following::Reads || is_square {
            return Ok(None);
        }
        let uncut = || op.uncut(&self.tensors_of(k)?, slot);
        let uncut = self.edges[k][slot].uncut.get_or_try_init(uncut)?.as_ref();
        Ok(uncut.filter(|uncut| following == Following::Values || uncut.cut != Cut::Infinity))
    }

    /// Grows wasm's memory in one go. It would otherwise grow a page at a time, which takes longer
    /// than the first walk itself.
    pub(super) fn make_room(&self) {
        const BYTES_PER_STEP: usize = 2048;
        let results = self.run.topology().results();
        let bytes = results.map(|id| BYTES_PER_STEP + self.run.values()[id].size() / 2);
        // If this fails, the walk may still fit.
        drop(std::hint::black_box(memory::reserve::<u8>(bytes.fold(0, usize::saturating_add))));
    }

    pub fn walk(&self, way: Way, following: Following, id: usize, cells: Bits) -> Result<Walk> {
        let topology = self.run.topology();
        let reached = topology.tensors().map(|_| OnceCell::new()).collect();
        let walk = Walk { following, reached, doubt: Cell::new(None) };
        walk.reached[id].get_or_init(|| joined(None, cells));
        if way == Way::Back {
            for k in (0..topology.step_count()).rev() {
                walk.cells(self, topology.result(k))?;
            }
            return Ok(walk);
        }
        for input in topology.given() {
            walk.reached[input].get_or_init(|| None);
        }
        for k in 0..topology.step_count() {
            walk.reached[topology.result(k)].get_or_try_init(|| walk.made_by(self, k))?;
        }
        Ok(walk)
    }
}

impl Walk {
    fn known(&self, id: usize) -> Option<&Bits> {
        self.reached.get(id)?.get()?.as_ref()
    }

    fn cross(
        &self,
        scene: &Explainer,
        way: Way,
        edge: (usize, usize),
        cells: Bits,
    ) -> Result<Bits> {
        let (k, slot) = edge;
        let Some(Uncut { paths, cut }) = scene.uncut(k, slot, self.following)? else {
            return Ok(scene.all_paths(k, slot)?.follow(way, cells));
        };
        if *cut == Cut::Unknown {
            self.doubt.set(Some(scene.result(k)));
        }
        Ok(paths.follow(way, cells))
    }

    /// Going forward, the cells of a step's result.
    fn made_by(&self, scene: &Explainer, k: usize) -> Result<Option<Bits>> {
        let mut found = None;
        for (slot, &input) in scene.run.topology().inputs[k].iter().enumerate() {
            if let Some(cells) = self.known(input) {
                found = joined(found, self.cross(scene, Way::Forward, (k, slot), cells.clone())?);
            }
        }
        Ok(found)
    }

    /// Going back, the cells reached in a tensor, once those of all its readers are known.
    fn read_of(&self, scene: &Explainer, id: usize) -> Result<Option<Bits>> {
        let mut found: Option<Bits> = None;
        for edge in scene.run.topology().uses(id) {
            if let Some(cells) = self.known(scene.result(edge.0))
                && !found.as_ref().is_some_and(Bits::is_full)
            {
                found = joined(found, self.cross(scene, Way::Back, edge, cells.clone())?);
            }
        }
        Ok(found)
    }

    /// The cells that the walk reaches in a tensor. None if there are none.
    pub fn cells(&self, scene: &Explainer, id: usize) -> Result<Option<&Bits>> {
        Ok(self.reached[id].get_or_try_init(|| self.read_of(scene, id))?.as_ref())
    }

    pub fn cell_set(&self, scene: &Explainer, id: usize) -> Result<CellSet> {
        let none = || Bits::none(scene.run.values()[id].size());
        Ok(scene.cell_set(id, self.cells(scene, id)?.cloned().unwrap_or_else(none)))
    }

    /// The ids of the tensors in which it reaches some cell.
    pub fn ids(&self, scene: &Explainer) -> Result<Vec<usize>> {
        let mut ids = vec![];
        for id in scene.run.topology().tensors() {
            if self.is_sure_to_reach(scene, id)? || self.cells(scene, id)?.is_some() {
                ids.push(id);
            }
        }
        Ok(ids)
    }

    /// One cell of a reader is nearly always enough to show that an input is reached.
    fn is_sure_to_reach(&self, scene: &Explainer, id: usize) -> Result<bool> {
        if self.reached[id].get().is_some() {
            return Ok(false);
        }
        let read = |edge: (usize, usize)| Some((edge, self.known(scene.result(edge.0))?));
        let Some((edge, cells)) = scene.run.topology().uses(id).find_map(read) else {
            return Ok(false);
        };
        let one = Bits::at(cells.first(), cells.size());
        Ok(!self.cross(scene, Way::Back, edge, one)?.is_empty())
    }
}
