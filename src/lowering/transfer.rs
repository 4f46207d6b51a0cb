//! What crosses between tiles in one action. It is a count in the model, not measured traffic.

use std::ops::RangeInclusive;
use std::sync::Arc;

use itertools::Itertools;

use super::blocks::{Block, Reads, for_each_read};
use super::matching::Matching;
use super::{Evaluator, Focus, Graph, View};
use crate::error::{Result, refuse};
use crate::kernels::NOWHERE;
use crate::tensor::{DType, Tensor, memory};

/// The fetches from a view with aliases are visited one by one, to count each element once.
const MAX_VISITED_FETCHES: u64 = 1 << 28;

type Keys = Arc<dyn Fn(&[Tensor]) -> Result<[Tensor; 2]> + Send + Sync>;

/// How two views are connected. All but the last two kinds join two of one shape, cell to cell.
#[derive(Clone)]
pub enum Flow {
    /// Every cell whose tiles differ is sent.
    Copy,
    /// An element is sent once to each other tile that reads it.
    Operand,
    /// Each tile sums its share first, and sends one partial per result element.
    Partial,
    /// Like `Operand`, but a cell is read by every cell with the same key. `keys` gives a uint32
    /// table for each end, from the values of the views `on`. Key 0 matches nothing.
    Matched { on: Vec<View>, keys: Keys },
    /// Like `Operand`, but a function gives the cells that a block of the receiver reads.
    Read(Reads),
}

impl Flow {
    pub fn read(reads: impl Fn(&Block) -> Vec<Block> + Send + Sync + 'static) -> Self {
        Self::Read(Arc::new(reads))
    }

    pub fn matched(
        on: Vec<View>,
        keys: impl Fn(&[Tensor]) -> Result<[Tensor; 2]> + Send + Sync + 'static,
    ) -> Self {
        Self::Matched { on, keys: Arc::new(keys) }
    }

    /// Between a view of `size` cells and another, each of whose cells is linked to one of those or to
    /// none. `links` gives their offsets, and `is_fetch` says whether the first view sends.
    pub fn linked(
        on: Vec<View>,
        size: usize,
        is_fetch: bool,
        links: impl Fn(&[Tensor]) -> Result<Vec<u32>> + Send + Sync + 'static,
    ) -> Self {
        Self::matched(on, move |values| {
            let table = |keys: Vec<u32>| Tensor::from_words(DType::Uint32, &[keys.len()], keys);
            let mut linked = links(values)?;
            linked.iter_mut().for_each(|key| *key = if *key == NOWHERE { 0 } else { *key + 1 });
            let (own, linked) = (table(memory::collected(1..size as u32 + 1)?), table(linked));
            Ok(if is_fetch { [own, linked] } else { [linked, own] })
        })
    }
}

#[derive(Clone)]
pub struct Transfer {
    pub from: View,
    pub to: View,
    pub flow: Flow,
}

impl Transfer {
    pub fn is_cell_to_cell(&self) -> bool {
        !matches!(self.flow, Flow::Matched { .. } | Flow::Read(_))
    }

    /// The view whose elements the messages are.
    pub fn carried(&self) -> View {
        if let Flow::Partial = self.flow { self.to } else { self.from }
    }

    pub(super) fn bytes(&self, graph: &Graph, values: &Evaluator) -> Result<u64> {
        let mut total = 0;
        self.count(&Focus::RECEIVERS, graph, values, |_, _, bytes| total += bytes)?;
        Ok(total)
    }

    /// A lower bound on the pairs of tiles that take part. Only matched cells can make far more
    /// pairs than there are cells.
    pub(super) fn fewest_pairs(&self, graph: &Graph, values: &Evaluator) -> Result<u64> {
        let Flow::Matched { on, keys } = &self.flow else { return Ok(0) };
        let (from, to) = (graph.tiles(self.from)?, graph.tiles(self.to)?);
        matching(on, keys, values, &to.words::<u16>()?)?.fewest_pairs(&from.words::<u16>()?)
    }

    /// Calls `send` with a sender, another tile that receives, and some of the bytes between them.
    pub(super) fn count(
        &self,
        focus: &Focus,
        graph: &Graph,
        values: &Evaluator,
        mut send: impl FnMut(u16, u16, u64),
    ) -> Result<()> {
        let width = graph.signature(self.carried()).dtype.width() as u64;
        let mut cross = |from: u16, to: u16, cells: u64| {
            if from != to && cells > 0 && focus.receivers.contains(&to) {
                send(from - from % focus.span, to, cells * width);
            }
        };
        let (from, to) = (graph.tiles(self.from)?, graph.tiles(self.to)?);
        let (from, to) = (from.words::<u16>()?, to.words::<u16>()?);
        let crossing = || (0..from.len()).filter(|&cell| from[cell] != to[cell]);
        let carried = self.carried();
        match &self.flow {
            Flow::Operand | Flow::Partial if graph.may_alias(carried) => {
                let far = if let Flow::Partial = self.flow { &from } else { &to };
                for (_, _, cell) in
                    distinct(graph, carried, crossing().map(|cell| (far[cell], cell)))?
                {
                    cross(from[cell as usize], to[cell as usize], 1);
                }
            }
            Flow::Copy | Flow::Operand | Flow::Partial => {
                crossing().for_each(|cell| cross(from[cell], to[cell], 1));
            }
            Flow::Read(reads) => {
                let mut elements = FirstReads::new(graph, self.from)?;
                let shapes = [self.from, self.to].map(|view| graph.shape(view));
                for_each_read(&to, 0..=u16::MAX, shapes, reads, |tile, cell| {
                    if elements.is_new(tile, cell) {
                        cross(from[cell], tile, 1);
                    }
                });
            }
            Flow::Matched { on, keys } => {
                let matching = matching(on, keys, values, &to)?;
                if graph.first_references(self.from)?.is_none() {
                    let mut fetch = |from, to, cells| send(from, to, cells * width);
                    return matching.count(focus, &from, &mut fetch);
                }
                if matching.fetches() > MAX_VISITED_FETCHES {
                    refuse!(as Limit, "this step reads {} cells of a view with aliases, past the limit of {MAX_VISITED_FETCHES} that can be counted", matching.fetches());
                }
                let mut elements = FirstReads::new(graph, self.from)?;
                for (tile, cells) in matching.reads() {
                    let new = cells.iter().filter(|&&cell| elements.is_new(tile, cell as usize));
                    new.for_each(|&cell| cross(from[cell as usize], tile, 1));
                }
            }
        }
        Ok(())
    }

    /// Calls `send` with each cell of `from` that one of `receivers` needs from another tile, and
    /// then with that tile and the receiver. A cell may come more than once.
    pub fn for_each_sent(
        &self,
        graph: &Graph,
        values: &Evaluator,
        receivers: RangeInclusive<u16>,
        mut send: impl FnMut(usize, u16, u16),
    ) -> Result<()> {
        let (from, to) = (graph.tiles(self.from)?, graph.tiles(self.to)?);
        let (from, to) = (from.words::<u16>()?, to.words::<u16>()?);
        let mut read = |tile: u16, cell: usize| {
            if receivers.contains(&tile) && from[cell] != tile {
                send(cell, from[cell], tile);
            }
        };
        match &self.flow {
            Flow::Copy | Flow::Operand | Flow::Partial => {
                to.iter().enumerate().for_each(|(cell, &tile)| read(tile, cell));
            }
            Flow::Read(reads) => {
                let shapes = [self.from, self.to].map(|view| graph.shape(view));
                for_each_read(&to, receivers.clone(), shapes, reads, read);
            }
            Flow::Matched { on, keys } => {
                let matching = matching(on, keys, values, &to)?;
                for (tile, cells) in matching.reads().filter(|(tile, _)| receivers.contains(tile)) {
                    cells.iter().for_each(|&cell| read(tile, cell as usize));
                }
            }
        }
        Ok(())
    }
}

fn matching(on: &[View], keys: &Keys, values: &Evaluator, receivers: &[u16]) -> Result<Matching> {
    let on = on.iter().map(|&view| values.evaluate(view)).collect::<Result<Vec<_>>>()?;
    let [sent, wanted] = keys(&on)?;
    Matching::new(&sent.words::<u32>()?, &wanted.words::<u32>()?, receivers)
}

/// Takes messages that are each a tile and a cell of `view`, and keeps one for each tile and
/// element.
fn distinct(
    graph: &Graph,
    view: View,
    messages: impl Iterator<Item = (u16, usize)> + Clone,
) -> Result<Vec<(u16, u32, u32)>> {
    let mut listed = memory::reserve(messages.clone().count())?;
    if listed.capacity() > 0 {
        let elements = graph.elements(view)?;
        let elements = elements.words::<u32>()?;
        listed.extend(messages.map(|(tile, cell)| (tile, elements[cell], cell as u32)));
    }
    listed.dedup_by_key(|&mut (tile, element, _)| (tile, element));
    listed.sort_unstable();
    listed.dedup_by_key(|&mut (tile, element, _)| (tile, element));
    Ok(listed)
}

/// Tells a tile's first read of an element from its later ones. Tiles must read one after another.
struct FirstReads {
    /// Each cell's element, counted from the view's lowest. None if no two cells share one.
    elements: Option<Vec<u32>>,
    last_reader: Vec<u16>,
}

impl FirstReads {
    fn new(graph: &Graph, view: View) -> Result<Self> {
        let elements = graph.may_alias(view).then(|| graph.elements(view)?.to_vec::<u32>());
        let (mut elements, mut count) = (elements.transpose()?, graph.signature(view).size());
        if let Some(elements) = &mut elements {
            let (least, most) = elements.iter().copied().minmax().into_option().unwrap_or_default();
            elements.iter_mut().for_each(|element| *element -= least);
            count = (most - least) as usize + 1;
        }
        // No tile has the number `u16::MAX`.
        Ok(Self { elements, last_reader: memory::filled(count, u16::MAX)? })
    }

    fn is_new(&mut self, tile: u16, cell: usize) -> bool {
        let element = self.elements.as_ref().map_or(cell, |elements| elements[cell] as usize);
        std::mem::replace(&mut self.last_reader[element], tile) != tile
    }
}
