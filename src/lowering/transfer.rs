//! What crosses between tiles in one action. It is a count in the model, not measured traffic.

use std::sync::Arc;

use super::blocks::{Block, Reads, for_each_fetch};
use super::{Evaluator, Graph, View};
use crate::error::{Result, refuse};
use crate::tensor::{Tensor, memory};

/// The fetches from a view with aliases are listed one by one, to count each element once.
const MAX_LISTED_FETCHES: u64 = 1 << 26;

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
    /// As an operand, where a cell is read by every cell with the same key. From the values of the
    /// views `on`, `keys` gives a uint32 table for either end. Key 0 matches nothing.
    Matched { on: Vec<View>, keys: Keys },
    /// As an operand, where a function gives the cells that a block of the receiver reads.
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

    pub fn bytes(&self, graph: &Graph, values: &Evaluator) -> Result<u64> {
        let (from, to) = (graph.tiles(self.from)?, graph.tiles(self.to)?);
        let (from, to) = (from.words::<u16>()?, to.words::<u16>()?);
        let crossing = || (0..from.len()).filter(|&cell| from[cell] != to[cell]);
        let once_each = |carried: View, far_tiles: &[u16]| match graph.may_alias(carried) {
            true => distinct(
                graph,
                carried,
                crossing().count(),
                crossing().map(|cell| (cell, far_tiles[cell])),
            ),
            false => Ok(crossing().count() as u64),
        };
        let (carried, messages) = match &self.flow {
            Flow::Copy => (self.from, crossing().count() as u64),
            Flow::Operand => (self.from, once_each(self.from, &to)?),
            Flow::Partial => (self.to, once_each(self.to, &from)?),
            Flow::Read(reads) => {
                let mut count = 0;
                for_each_fetch(graph, [self.from, self.to], reads, &mut |from, to| {
                    count += u64::from(from != to)
                })?;
                (self.from, count)
            }
            Flow::Matched { on, keys } => {
                let on =
                    on.iter().map(|&view| values.evaluate(view)).collect::<Result<Vec<_>>>()?;
                (self.from, self.fetches(graph, keys(&on)?, &from, &to)?)
            }
        };
        Ok(messages * graph.signature(carried).dtype.width() as u64)
    }

    fn fetches(
        &self,
        graph: &Graph,
        [sent, wanted]: [Tensor; 2],
        from: &[u16],
        to: &[u16],
    ) -> Result<u64> {
        let (sent, wanted) = (sent.words::<u32>()?, wanted.words::<u32>()?);
        let mut wants = memory::collected(wanted.iter().copied().zip(to.iter().copied()))?;
        wants.retain(|&(key, _)| key != 0);
        wants.sort_unstable();
        wants.dedup();
        let readers = |cell: usize| {
            let [first, end] =
                [sent[cell], sent[cell] + 1].map(|key| wants.partition_point(|want| want.0 < key));
            &wants[first..end]
        };
        let far = |cell: usize| {
            let readers = readers(cell);
            readers.len() as u64
                - u64::from(readers.binary_search(&(sent[cell], from[cell])).is_ok())
        };
        let count = (0..from.len()).map(far).sum();
        if !graph.may_alias(self.from) {
            return Ok(count);
        }
        if count > MAX_LISTED_FETCHES {
            refuse!(as Limit, "this step fetches {count} cells of a view with aliases, past the limit of {MAX_LISTED_FETCHES} that can be counted");
        }
        let all = (0..from.len())
            .flat_map(|cell| readers(cell).iter().map(move |&(_, tile)| (cell, tile)));
        distinct(graph, self.from, count as usize, all.filter(|&(cell, tile)| tile != from[cell]))
    }
}

/// How many of `count` messages, each a cell of `view` and a tile, differ in their element or tile.
fn distinct(
    graph: &Graph,
    view: View,
    count: usize,
    messages: impl Iterator<Item = (usize, u16)>,
) -> Result<u64> {
    if count == 0 {
        return Ok(0);
    }
    let elements = graph.elements(view)?;
    let elements = elements.words::<u32>()?;
    let mut listed = memory::reserve(count)?;
    listed.extend(messages.map(|(cell, tile)| u64::from(elements[cell]) << 16 | u64::from(tile)));
    listed.dedup();
    listed.sort_unstable();
    listed.dedup();
    Ok(listed.len() as u64)
}
