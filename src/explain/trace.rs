//! Follows one cell through the whole graph, both ways.
//!
//! A gradient flows along the same connections as its value, reversed, so one set of cells per
//! tensor lights both rows.

use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::arithmetic::Arithmetic;
use super::blocks::{Block, Outlines};
use super::lines::Term;
use super::walk::{Following, Walk};
use super::{CellRef, Explainer, Subject};
use crate::error::Result;
use crate::ops::{Bits, CellSet, Footprint, Way};
use crate::tensor::shape;
use crate::writing::notation;

/// Two walks are kept: that of the pinned cell, and that of the cell under the pointer.
const KEPT_WALKS: usize = 2;

#[derive(Debug, Default, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Trace {
    pub lit: Vec<Lit>,
    /// The ids of all the tensors that have a cell which the selected cell depends on, including
    /// its own tensor.
    pub sources: Vec<usize>,
    /// The ids of all the tensors that have a cell which depends on it.
    pub readers: Vec<usize>,
    /// The arithmetic, with one sentence for each line.
    pub lines: Vec<String>,
    /// Each line again, cut at the cells that it names.
    pub terms: Vec<Vec<Term>>,
    /// If the first line is a sum of products, the indices of its terms from the largest down.
    #[serde(rename = "termsBySize")]
    pub terms_by_size: Vec<usize>,
    /// Where the cell is stored.
    pub place: String,
    /// Set if the cell is the result of one position of a sliding window.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop: Option<Stop>,
    /// Set if the trace lights all that this device of a mesh stores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<usize>,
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
#[serde(rename_all = "camelCase")]
pub struct Lit {
    pub tensor: String,
    pub blocks: Vec<Block>,
    /// Whether the cells are so scattered that the blocks hold others too.
    pub is_widened: bool,
    /// All the cells that are read, if some of them are cut off. It is given for the selection's
    /// neighbours and its receptive field.
    pub read: Vec<Block>,
    pub tiles: Vec<u16>,
}

/// What the page has on show.
#[derive(Default, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct InSight {
    /// For each tensor on the stage, the `[begin, end]` on each axis that is drawn.
    pub windows: Vec<(String, Vec<[usize; 2]>)>,
    /// The only tensor whose lit tiles are found, since that takes long.
    pub on_tiles: String,
}

/// All about a selected cell that does not depend on what is on show.
pub(super) struct Traced {
    cell: (Subject, Vec<usize>),
    walks: [Walk; 2],
    ids: [Vec<usize>; 2],
    /// The cells that are read, by their tensor's id.
    read: BTreeMap<usize, Bits>,
    arithmetic: Arithmetic,
}

impl InSight {
    /// A photograph's window has no axis for its channels.
    fn window(&self, tensor: &str, shape: &[usize]) -> Option<Vec<[usize; 2]>> {
        let (_, ranges) = self.windows.iter().find(|(own, _)| own == tensor)?;
        let range = |(axis, &len): (usize, &usize)| {
            ranges.get(axis).map_or([0, len], |range| range.map(|end| end.min(len)))
        };
        Some(shape.iter().enumerate().map(range).collect())
    }
}

impl Explainer {
    /// Traces a cell. With `ids` it lights only those tensors, since a network has far more than
    /// can be seen.
    pub fn trace(&self, cell: &CellRef, ids: Option<&[usize]>, sight: &InSight) -> Result<Trace> {
        let (subject, index) = self.resolve(cell)?;
        let traced = self.traced(subject, &index)?;
        let mut is_seen = vec![ids.is_none(); self.run.topology().tensors().end];
        for &id in ids.unwrap_or_default().iter().chain([&subject.id()]) {
            is_seen.get_mut(id).into_iter().for_each(|is_seen| *is_seen = true);
        }
        let (mut lit, mut blurred) = (vec![], vec![]);
        for other in is_seen.iter().positions(|&is_seen| is_seen).flat_map(|id| self.roles_of(id)) {
            let (tensor, cells) = (self.name(other), self.cells_lit(&traced, other)?);
            let window = sight.window(&tensor, &cells.shape);
            let drawn = Outlines::of(&cells, window.as_deref());
            let read = traced.read.get(&other.id()).filter(|&read| {
                !matches!(other, Subject::Parameters(_))
                    && !read.clone().without(&cells.bits).is_empty()
            });
            let read = read.map(|read| self.cell_set(other.id(), read.clone()));
            let read = read.map(|read| Outlines::of(&read, window.as_deref()));
            blurred.extend(drawn.is_widened_in_sight.then(|| self.mention(other)));
            lit.push(Lit {
                tiles: if tensor == sight.on_tiles && self.run.mesh().is_none() {
                    self.tiles_of(other, &cells)?
                } else {
                    vec![]
                },
                read: read
                    .filter(|read| !read.is_widened_in_sight)
                    .map_or(vec![], |read| read.blocks),
                is_widened: drawn.is_widened,
                blocks: drawn.blocks,
                tensor,
            });
        }
        let mut lines = traced.arithmetic.lines.clone();
        if let Some(parts) = self.parts_line(subject, &index) {
            lines.insert(1, parts);
        }
        if let Some(id) = traced.walks.iter().find_map(|walk| walk.doubt.get()) {
            lines.push(format!(
                "Through {} it lights all that is read: which terms a 0 cuts there would take too long to find",
                self.mention(Subject::Value(id))
            ));
        }
        if !blurred.is_empty() {
            lines.push(format!(
                "In {} its cells are too scattered to outline, so the outline holds others too. Zoom in to see which",
                notation::and_list(&blurred)
            ));
        }
        let [sources, readers] = traced.ids.clone();
        let (place, stop) = (self.place(subject, &index)?, self.stop(subject, &index)?);
        let terms_by_size = traced.arithmetic.terms_by_size.clone();
        Ok(Trace { lit, sources, readers, terms_by_size, place, stop, ..self.written(&lines) })
    }

    fn traced(&self, subject: Subject, index: &[usize]) -> Result<Rc<Traced>> {
        let (mut kept, cell) = (self.traces.borrow_mut(), (subject, index.to_vec()));
        let traced = match kept.iter().position(|traced| traced.cell == cell) {
            Some(i) => kept.remove(i),
            None => Rc::new(self.trace_afresh(subject, index)?),
        };
        kept.insert(0, traced.clone());
        kept.truncate(KEPT_WALKS);
        Ok(traced)
    }

    fn trace_afresh(&self, subject: Subject, index: &[usize]) -> Result<Traced> {
        let (id, topology) = (subject.id(), self.run.topology());
        self.make_room();
        let selected = self.selected_cells(subject, index);
        let following = match subject {
            Subject::Value(_) | Subject::Mask(_) => Following::Values,
            Subject::Gradient(_) | Subject::Parameters(_) => Following::Gradients,
        };
        let walk = |way| self.walk(way, following, id, selected.clone());
        let (back, forward) = (walk(Way::Back)?, walk(Way::Forward)?);

        let mut read = BTreeMap::new();
        let mut note = |id: usize, cells: Bits| {
            let all = read.remove(&id).map_or(cells.clone(), |so_far: Bits| so_far.or(&cells));
            read.insert(id, all);
        };
        let before = topology.producer(id).into_iter().flat_map(|k| {
            let inputs = topology.inputs[k].iter().enumerate();
            inputs.map(move |(slot, &input)| (Way::Back, k, slot, input))
        });
        let after = topology.uses(id).map(|(k, slot)| (Way::Forward, k, slot, topology.result(k)));
        for (way, k, slot, end) in before.chain(after) {
            if !topology.is_number(end) && self.uncut(k, slot, following)?.is_some() {
                note(end, self.all_paths(k, slot)?.follow(way, selected.clone()));
            }
        }
        let field = self.receptive_field(subject, index)?;
        field.iter().for_each(|field| note(self.data()[0], field.bits.clone()));

        Ok(Traced {
            cell: (subject, index.to_vec()),
            arithmetic: self.arithmetic(subject, index, &back, field.as_ref())?,
            ids: [back.ids(self)?, forward.ids(self)?],
            walks: [back, forward],
            read,
        })
    }

    fn cells_lit(&self, traced: &Traced, subject: Subject) -> Result<CellSet> {
        let ([back, forward], id) = (&traced.walks, subject.id());
        let mut cells = back.cell_set(self, id)?;
        if let Some(after) = forward.cells(self, id)? {
            cells.bits = cells.bits.or(after);
        }
        if let Subject::Parameters(_) = subject {
            return Ok(match &traced.cell {
                (own, index) if *own == subject => CellSet::of_cells([index.clone()], &[2]),
                _ => self.parameters_reached(id, &cells),
            });
        }
        if let Some(factors) = traced.arithmetic.factors.get(&self.name(subject)) {
            cells.bits = cells.bits.or(&factors.bits);
        }
        Ok(cells)
    }

    /// The window that a cell comes from. For a gradient, it lies on the gradient at the step's
    /// other end.
    fn stop(&self, subject: Subject, index: &[usize]) -> Result<Option<Stop>> {
        let topology = self.run.topology();
        let ends = |k: usize| {
            let inputs = &topology.inputs[k];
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
        let readers = topology.uses(subject.id()).map(|(k, _)| k);
        let Some((step, under)) =
            topology.producer(subject.id()).into_iter().chain(readers).find_map(ends)
        else {
            return Ok(None);
        };
        let mut footprints = self.run.ops()[step].footprint(&self.tensors_of(step)?, index);
        if let Subject::Gradient(_) = subject {
            footprints.iter_mut().for_each(|footprint| footprint.sum = None);
        }
        Ok(Some(Stop { step, tensor: self.name(under), footprints }))
    }

    pub fn lit(&self, subject: Subject, cells: &CellSet) -> Result<Lit> {
        let Outlines { blocks, is_widened, .. } = Outlines::of(cells, None);
        let (tensor, tiles) = (self.name(subject), self.tiles_of(subject, cells)?);
        Ok(Lit { tensor, blocks, is_widened, read: vec![], tiles })
    }

    fn tiles_of(&self, subject: Subject, cells: &CellSet) -> Result<Vec<u16>> {
        let (layout, mut tiles) = (self.tiles(subject)?, Bits::none(1 << u16::BITS));
        let layout = layout.words::<u16>()?;
        for [begin, end] in cells.bits.runs() {
            layout[begin..end].iter().for_each(|&tile| tiles.set(tile.into()));
        }
        Ok(tiles.offsets().map(|tile| tile as u16).collect())
    }

    fn place(&self, subject: Subject, index: &[usize]) -> Result<String> {
        if self.run.mesh().is_some() {
            return self.place_on_mesh(subject, index);
        }
        let tile = self.tiles(subject)?.at(index);
        let (index, shape) = match (subject, self.dropout(subject.id())) {
            (Subject::Mask(_), Some(op)) => (op.mask_index(index), op.mask.mask.shape.clone()),
            _ => (index.to_vec(), self.shape(subject)?),
        };
        let (cell, offset) = (self.title(subject).cell(&index), shape::offset_of(&index, &shape));
        Ok(format!("{cell} is at offset {}, on tile {tile}", notation::grouped(offset as u64)))
    }
}
