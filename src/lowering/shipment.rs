//! The transfers of one action that read the same storage, as both sides of `x @ x.T` do. A tile
//! fetches an element once, however many operands it serves.

use itertools::Itertools;

use super::{Action, Evaluator, Flow, Focus, Graph, Transfer};
use crate::error::{Result, refuse};
use crate::limits::MAX_ROUTES;
use crate::tensor::memory;

/// A bit is kept for each pair of an element and a tile.
const MAX_PAIRS: u64 = 1 << 31;

pub struct Shipment<'a> {
    action: &'a Action,
    transfers: Vec<&'a Transfer>,
}

impl Action {
    pub fn shipments(&self, graph: &Graph) -> Vec<Shipment<'_>> {
        let storage = |transfer: &Transfer| match transfer.flow {
            Flow::Operand | Flow::Matched { .. } | Flow::Read(_) => {
                graph.variables_under(transfer.from)
            }
            Flow::Copy | Flow::Partial => vec![],
        };
        let mut groups: Vec<(Vec<usize>, Vec<&Transfer>)> = vec![];
        for transfer in &self.transfers {
            let mut joined = (storage(transfer), vec![transfer]);
            while let Some(i) = groups
                .iter()
                .position(|(held, _)| held.iter().any(|variable| joined.0.contains(variable)))
            {
                let (held, transfers) = groups.remove(i);
                joined = ([held, joined.0].concat(), [transfers, joined.1].concat());
            }
            groups.push(joined);
        }
        groups.into_iter().map(|(_, transfers)| Shipment { action: self, transfers }).collect()
    }
}

impl Shipment<'_> {
    pub fn first(&self) -> &Transfer {
        self.transfers[0]
    }

    /// Calls `send` with a sender, another tile that receives, and some of the bytes between them.
    /// It refuses at once if any transfer of the action is sure to have too many such pairs.
    pub fn count(
        &self,
        graph: &Graph,
        values: &Evaluator,
        send: impl FnMut(u16, u16, u64),
    ) -> Result<()> {
        let tiles = graph.target.tile_count();
        for transfer in
            self.action.transfers.iter().filter(|_| tiles * (tiles - 1) > MAX_ROUTES as u64)
        {
            let pairs = transfer.fewest_pairs(graph, values)?;
            if pairs > MAX_ROUTES as u64 {
                refuse!(as Limit, "this step joins at least {pairs} pairs of tiles, past the limit of {MAX_ROUTES} that can be listed");
            }
        }
        self.count_in(&Focus::PAIRS, graph, values, send)
    }

    /// Like [`Self::count`], but within a focus, and however many pairs there are.
    pub fn count_in(
        &self,
        focus: &Focus,
        graph: &Graph,
        values: &Evaluator,
        mut send: impl FnMut(u16, u16, u64),
    ) -> Result<()> {
        let mut moving = vec![];
        match self.transfers[..] {
            [only] => return only.count(focus, graph, values, send),
            _ => {
                for &transfer in &self.transfers {
                    moving.extend((transfer.bytes(graph, values)? > 0).then_some(transfer));
                }
            }
        }
        let elements: Vec<Vec<u32>> =
            moving.iter().map(|transfer| graph.elements(transfer.from)?.to_vec()).try_collect()?;
        let Some((&least, &most)) = elements.iter().flatten().minmax().into_option() else {
            return Ok(());
        };
        let span = u64::from(most - least) + 1;
        let pairs = span * graph.target.tile_count();
        if pairs > MAX_PAIRS {
            refuse!(as Limit, "this step reads one tensor twice, and its elements times the tiles make {pairs}, past the limit of {MAX_PAIRS} that can be counted");
        }
        let mut fetched = memory::filled(pairs.div_ceil(32) as usize, 0_u32)?;
        for (transfer, elements) in moving.into_iter().zip(&elements) {
            let width = graph.signature(transfer.from).dtype.width() as u64;
            transfer.for_each_sent(graph, values, focus.receivers.clone(), |cell, from, to| {
                let pair = u64::from(to) * span + u64::from(elements[cell] - least);
                let (word, bit) = (&mut fetched[(pair / 32) as usize], 1 << (pair % 32));
                if *word & bit == 0 {
                    *word |= bit;
                    send(from - from % focus.span, to, width);
                }
            })?;
        }
        Ok(())
    }
}
