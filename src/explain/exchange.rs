//! What travels between tiles in one pass: the routes, and the cells on them.

use std::ops::RangeInclusive;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::picture::{Cell, tile_paint};
use super::storage::{LoweredPass, PassRef};
use super::{Explainer, Subject, Trace};
use crate::error::Result;
use crate::lowering::{Flow, Focus, Tally, Transfer, View};
use crate::ops::{Bits, CellSet};
use crate::writing::notation::{self, and_list, counted, grouped};

/// Up to this many tiles are drawn one by one, with arrows. More make a matrix.
const MAX_DRAWN_TILES: usize = 16;
/// Past this many rows, neighbouring tiles share one.
const MAX_MATRIX_ROWS: usize = 64;
const MAX_FLYING_CELLS: usize = 5;

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ExchangeReport {
    /// How many tiles are shown, from tile 0. The rest take no part.
    pub tiles: usize,
    /// How many neighbouring tiles each end of a route stands for.
    pub span: usize,
    pub routes: Vec<Route>,
    pub summary: String,
    /// Each shown tile's operations, if there are few enough to draw one by one.
    pub work: Option<Vec<u64>>,
    /// The tensors whose placement decides the step's traffic.
    pub placeable: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Route {
    pub from: usize,
    pub to: usize,
    pub bytes: u64,
    /// The first few cells that travel along it, if tiles are drawn one by one.
    pub cells: Vec<Cell>,
}

/// One route or, without `from`, all that a tile receives.
#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Ends {
    pub tile: u16,
    #[serde(default)]
    pub from: Option<u16>,
}

/// Bytes, by what they carry.
#[derive(Default)]
struct Cargo(Vec<(String, u64)>);

impl Cargo {
    fn add(&mut self, what: String, bytes: u64) {
        match self.0.iter_mut().find(|(own, _)| *own == what) {
            Some((_, so_far)) => *so_far += bytes,
            None => self.0.extend((bytes > 0).then_some((what, bytes))),
        }
    }

    fn described(&self) -> Option<String> {
        let part = |(what, bytes): &(String, u64)| format!("{} of {what}", counted(*bytes, "byte"));
        (!self.0.is_empty()).then(|| and_list(&self.0.iter().map(part).collect_vec()))
    }
}

impl Explainer {
    pub fn exchange_report(&self, pass: PassRef) -> Result<ExchangeReport> {
        let lowered = self.lowered(pass)?;
        let (tiles, span) = lowered.shown_tiles()?;
        let (mut tally, mut cargo) = (Tally::new(tiles), Cargo::default());
        for shipment in lowered.shipments() {
            let (mut total, span) = (0, span as u16);
            let focus = Focus::spanning(span);
            shipment.count_in(&focus, lowered.graph, &lowered.values, |from, to, bytes| {
                tally.add(from, to / span * span, bytes);
                total += bytes;
            })?;
            cargo.add(self.cargo_of(pass, &lowered, shipment.first())?, total);
        }
        let mut routes = (tally.routes()?.into_iter())
            .map(|one| Route {
                from: one.from.into(),
                to: one.to.into(),
                bytes: one.bytes,
                cells: vec![],
            })
            .collect_vec();
        let is_drawn = tiles <= MAX_DRAWN_TILES;
        if is_drawn && lowered.is_small() {
            lowered.load(&mut routes)?;
        }
        let summary = match cargo.described() {
            Some(cargo) => format!("The tiles fetch {cargo}."),
            None => "Nothing travels: each tile holds all that it reads.".into(),
        };
        let work =
            is_drawn.then(|| lowered.work().map(|work| work[..tiles].to_vec())).transpose()?;
        Ok(ExchangeReport {
            tiles,
            span,
            routes,
            summary,
            work,
            placeable: self.placeable(pass.step),
        })
    }

    /// Lights the cells that travel along a route, or to a tile.
    pub fn trace_exchange(&self, pass: PassRef, Ends { tile, from }: Ends) -> Result<Trace> {
        let lowered = self.lowered(pass)?;
        let span = if from.is_some() { lowered.shown_tiles()?.1 as u16 } else { 1 };
        let last_tile = (lowered.graph.target.tile_count() - 1) as u16;
        let from_first = |first: u16| first..=first.saturating_add(span - 1).min(last_tile);
        let (senders, receivers) = (from.map_or(0..=last_tile, from_first), from_first(tile));

        let (mut cargo, mut sources) = (Cargo::default(), vec![]);
        for shipment in lowered.shipments() {
            let mut total = 0;
            let focus = Focus { span, receivers: receivers.clone() };
            shipment.count_in(&focus, lowered.graph, &lowered.values, |from, _, bytes| {
                if senders.contains(&from) {
                    total += bytes;
                    sources.push(from);
                }
            })?;
            cargo.add(self.cargo_of(pass, &lowered, shipment.first())?, total);
        }
        let lines = match from {
            Some(_) => {
                let cargo = cargo.described().unwrap_or("nothing".into());
                vec![format!("From {} to {}: {cargo}", named(&senders), named(&receivers))]
            }
            None => self.story_of(pass, &lowered, tile, &cargo, sources)?,
        };

        // Scratch storage has no cells on the stage, so the tensor that it is copied into is lit
        // instead.
        let mut lit = vec![];
        for end in [|transfer: &Transfer| transfer.from, |transfer: &Transfer| transfer.to] {
            let elements = lowered.elements_sent(&senders, &receivers, end)?;
            for subject in self.subjects_of(pass) {
                let shape = self.shape(subject)?;
                let own = lowered.elements(self.view(subject)?)?.into_iter();
                let sent = own.positions(|element| elements.binary_search(&element).is_ok());
                let cells = CellSet { bits: Bits::at(sent, shape.iter().product()), shape };
                lit.extend((!cells.is_empty()).then(|| self.lit(subject, &cells)).transpose()?);
            }
            if !lit.is_empty() {
                break;
            }
        }
        Ok(Trace { lit, ..self.written(&lines) })
    }

    /// What a tile holds, fetches and computes.
    fn story_of(
        &self,
        pass: PassRef,
        lowered: &LoweredPass,
        tile: u16,
        fetched: &Cargo,
        sources: Vec<u16>,
    ) -> Result<Vec<String>> {
        let mut held = Cargo::default();
        for subject in self.subjects_of(pass) {
            held.add(self.title(subject).brief, self.bytes_on(subject, tile)?);
        }
        let sources = sources
            .into_iter()
            .sorted_unstable()
            .dedup()
            .map(|from| from.to_string())
            .collect_vec();
        let noun = if sources.len() == 1 { "tile" } else { "tiles" };
        let listed = notation::list(sources.iter().cloned(), sources.len(), ", ");
        let work = lowered.work()?.get(usize::from(tile)).copied().unwrap_or(0);
        Ok(vec![
            format!(
                "Tile {tile} holds {}",
                held.described().unwrap_or("none of this step's tensors".into())
            ),
            fetched.described().map_or("It fetches nothing".into(), |cargo| {
                format!("It fetches {cargo}, from {noun} {listed}")
            }),
            if work == 0 {
                "It computes nothing".into()
            } else {
                format!("It does {}", counted(work, "operation"))
            },
        ])
    }

    /// The step's operands and result and, going back, their gradients.
    fn subjects_of(&self, PassRef { step, backward }: PassRef) -> Vec<Subject> {
        let ids =
            self.run.topology().inputs[step].iter().copied().chain([self.result(step)]).unique();
        let gradients = ids.clone().filter(|_| backward).map(Subject::Gradient);
        let subjects =
            ids.map(Subject::Value).chain([Subject::Mask(self.result(step))]).chain(gradients);
        subjects.filter(|&subject| self.exists(subject)).collect()
    }

    /// The title of the tensor that a transfer's messages are a view of.
    fn cargo_of(
        &self,
        pass: PassRef,
        lowered: &LoweredPass,
        transfer: &Transfer,
    ) -> Result<String> {
        let subjects = self.subjects_of(pass).into_iter();
        let known: Vec<_> =
            subjects.map(|subject| Ok((self.view(subject)?, subject))).collect::<Result<_>>()?;
        let (graph, mut view) = (lowered.graph, transfer.carried());
        let name = loop {
            match (known.iter().find(|(own, _)| *own == view), graph.parents(view)) {
                (Some(&(_, subject)), _) => break self.title(subject).brief,
                (None, &[parent]) => view = parent,
                (None, []) => break graph.variables[graph.variables_under(view)[0]].name.clone(),
                (None, _) => break self.title(lowered.result).brief,
            }
        };
        Ok(if let Flow::Partial = transfer.flow {
            format!("partial results for {name}")
        } else {
            name
        })
    }

    /// The step's tensors that can be placed. A view is replaced by the tensor that it refers to.
    fn placeable(&self, step: usize) -> Vec<String> {
        let (plan, topology) = (self.run.plan(), self.run.topology());
        let (mut open, mut found) =
            ([&topology.inputs[step][..], &[self.result(step)]].concat(), vec![]);
        while !open.is_empty() {
            let (views, own): (Vec<_>, Vec<_>) =
                open.into_iter().unique().partition(|&id| plan.is_view(id));
            open = views.into_iter().flat_map(|id| topology.sources(id).to_vec()).collect();
            found.splice(..0, own);
        }
        found
            .into_iter()
            .unique()
            .filter(|&id| !topology.is_number(id))
            .map(|id| topology.names[id].clone())
            .collect()
    }
}

fn named(tiles: &RangeInclusive<u16>) -> String {
    let [first, last] = [tiles.start(), tiles.end()].map(|&tile| grouped(tile.into()));
    if first == last { format!("tile {first}") } else { format!("tiles {first}–{last}") }
}

impl LoweredPass<'_> {
    /// How many tiles to show, and how many of them share a row of the matrix.
    fn shown_tiles(&self) -> Result<(usize, usize)> {
        let mut tiles = self.graph.target.tile_count() as usize;
        if tiles > MAX_DRAWN_TILES {
            tiles = 1;
            let ends = self.transfers().flat_map(|transfer| [transfer.from, transfer.to]);
            for view in ends.chain(self.pass.incoming.iter().copied()).chain([self.pass.result]) {
                let last = self.graph.tiles(view)?.words::<u16>()?.iter().copied().max();
                tiles = tiles.max(last.map_or(0, usize::from) + 1);
            }
        }
        Ok((tiles, tiles.div_ceil(MAX_MATRIX_ROWS)))
    }

    /// Gives each route the first cells that travel along it, in their senders' colours.
    fn load(&self, routes: &mut [Route]) -> Result<()> {
        for transfer in self.transfers() {
            let (values, mut sent) = (self.value(transfer.from)?, vec![]);
            let elements = self.elements(transfer.from)?;
            transfer.for_each_sent(self.graph, &self.values, 0..=u16::MAX, |cell, from, to| {
                sent.push((cell, from, to))
            })?;
            let cells = values.cells()?;
            for (cell, from, to) in
                sent.into_iter().unique_by(|&(cell, _, to)| (elements[cell], to))
            {
                let route = routes
                    .iter_mut()
                    .find(|route| [route.from, route.to] == [from, to].map(usize::from));
                let Some(route) = route.filter(|route| route.cells.len() < MAX_FLYING_CELLS) else {
                    continue;
                };
                // A partial result is no cell of any tensor, so it is drawn without a number.
                if !matches!(transfer.flow, Flow::Partial) {
                    route.cells.push(Cell::new(
                        cells.get(cell),
                        values.dtype(),
                        tile_paint(from),
                        from,
                    ));
                }
            }
        }
        Ok(())
    }

    /// In rising order, the elements at one end of what these tiles send one another.
    fn elements_sent(
        &self,
        senders: &RangeInclusive<u16>,
        receivers: &RangeInclusive<u16>,
        end: fn(&Transfer) -> View,
    ) -> Result<Vec<u32>> {
        let mut sent = vec![];
        for transfer in self.transfers().filter(|one| end(one) == one.from || one.is_cell_to_cell())
        {
            let elements = self.elements(end(transfer))?;
            let mut is_sent = vec![false; elements.len()];
            transfer.for_each_sent(
                self.graph,
                &self.values,
                receivers.clone(),
                |cell, from, _| {
                    is_sent[cell] |= senders.contains(&from);
                },
            )?;
            sent.extend(
                elements
                    .into_iter()
                    .zip(is_sent)
                    .filter_map(|(element, is_sent)| is_sent.then_some(element)),
            );
        }
        sent.sort_unstable();
        Ok(sent)
    }
}
