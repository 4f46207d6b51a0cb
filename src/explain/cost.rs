//! What a placement costs, pass by pass: bytes moved, work and memory. These are counts in a model.

use std::iter::zip;

use itertools::Itertools;
use serde::Serialize;

use super::Explainer;
use super::storage::{LoweredPass, PassRef};
use crate::error::Result;
use crate::lowering::{Focus, Graph, View};
use crate::scene::LoweredScene;
use crate::tiles::Occupancy;
use crate::writing::notation::grouped;

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct CostReport {
    /// Such as `x split 2×2`, for each tensor that is placed.
    pub placement: Vec<String>,
    /// The passes, in the order in which they run.
    pub passes: Vec<(PassRef, Cost)>,
    /// The total. Tiles wait for one another after each pass, so its work is the sum of the passes'
    /// work.
    pub whole: Cost,
    pub warning: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Cost {
    /// The bytes of all that travels between tiles.
    pub bytes: u64,
    /// The operations of the busiest tile.
    pub work: u64,
    /// The bytes on the fullest tile: its live tensors, and what it has fetched.
    pub memory: u64,
}

impl Explainer {
    pub fn cost_report(&self, with_gradients: bool) -> Result<CostReport> {
        let program = self.run.full_program()?;
        let graph = &program.graph;
        let back = program.backward.iter().positions(|pass| with_gradients && pass.is_some()).rev();
        let order = (0..program.forward.len()).map(|step| PassRef { step, backward: false });
        let order = order.chain(back.map(|step| PassRef { step, backward: true })).collect_vec();
        let lowered: Vec<_> = order.iter().map(|&pass| self.lowered(pass)).try_collect()?;
        let freed = self.last_uses(program, &order, &lowered).into_iter().zip(0..).into_group_map();

        let mut live = vec![0; graph.target.tile_count() as usize];
        let (mut passes, mut allocated, mut fullest) = (vec![], 0, (0, 0));
        for (moment, (&pass, lowered)) in zip(&order, &lowered).enumerate() {
            let is_stored = |&variable: &usize| !is_scalar_constant(graph, variable);
            for variable in (allocated..lowered.pass.variables.end).filter(is_stored) {
                zip(&mut live, bytes_by_tile(graph, variable)?)
                    .for_each(|(live, bytes)| *live += bytes);
            }
            allocated = lowered.pass.variables.end;

            let (mut held, mut bytes) = (live.clone(), 0);
            for shipment in lowered.shipments() {
                shipment.count_in(&Focus::RECEIVERS, graph, &lowered.values, |_, to, sent| {
                    held[usize::from(to)] += sent;
                    bytes += sent;
                })?;
            }
            let (tile, &memory) = held
                .iter()
                .enumerate()
                .rev()
                .max_by_key(|&(_, bytes)| bytes)
                .expect("a machine has a tile");
            if memory > fullest.1 {
                fullest = (tile, memory);
            }
            passes.push((
                pass,
                Cost { bytes, work: lowered.work()?.into_iter().max().unwrap_or(0), memory },
            ));

            let unneeded = freed.get(&moment).into_iter().flatten().copied();
            for variable in unneeded.filter(|&variable| variable < allocated).filter(is_stored) {
                zip(&mut live, bytes_by_tile(graph, variable)?)
                    .for_each(|(live, bytes)| *live -= bytes);
            }
        }

        let sum = |of: fn(&Cost) -> u64| passes.iter().map(|(_, cost)| of(cost)).sum();
        let (tile, memory) = fullest;
        let overflow = |capacity| {
            format!(
                "At its peak, tile {tile} needs {} bytes, but it has only {}.",
                grouped(memory),
                grouped(capacity)
            )
        };
        Ok(CostReport {
            placement: self
                .run
                .scene()
                .placement
                .iter()
                .map(|(name, placement)| format!("{} {placement}", self.title_of(name)))
                .collect(),
            whole: Cost { bytes: sum(|cost| cost.bytes), work: sum(|cost| cost.work), memory },
            warning: graph.target.capacity().filter(|&capacity| memory > capacity).map(overflow),
            passes,
        })
    }

    /// For each variable, the last of the passes that needs it. Inputs, the last result and the
    /// inputs' gradients stay to the end, and a backward pass needs its step's operands and result.
    fn last_uses(
        &self,
        program: &LoweredScene,
        order: &[PassRef],
        lowered: &[LoweredPass],
    ) -> Vec<usize> {
        let (graph, topology, mut last_uses) = (&program.graph, self.run.topology(), vec![]);
        let used = |last_uses: &mut Vec<usize>, view: View, moment: usize| {
            for variable in graph.variables_under(view) {
                last_uses.get_mut(variable).into_iter().for_each(|last| *last = moment);
            }
        };
        for (moment, (&PassRef { step, .. }, lowered)) in zip(order, lowered).enumerate() {
            last_uses.resize(lowered.pass.variables.end, moment);
            let values = topology.inputs[step]
                .iter()
                .copied()
                .chain([topology.result(step)])
                .map(|id| program.values[id]);
            let read = lowered
                .transfers()
                .map(|transfer| transfer.from)
                .chain(lowered.pass.incoming.iter().copied());
            values.chain(read).for_each(|view| used(&mut last_uses, view, moment));
        }
        let has_gradients = order.iter().any(|pass| pass.backward);
        let gradients =
            topology.given().filter(|_| has_gradients).filter_map(|id| program.gradients[id]);
        let kept = topology.given().chain([topology.last()]).map(|id| program.values[id]);
        kept.chain(gradients).for_each(|view| used(&mut last_uses, view, order.len()));
        last_uses
    }
}

/// Whether a variable is a single constant, which counts as part of the program and not as a
/// tensor.
fn is_scalar_constant(graph: &Graph, variable: usize) -> bool {
    let variable = &graph.variables[variable];
    variable.constant.is_some() && graph.signature(variable.view).rank() == 0
}

fn bytes_by_tile(graph: &Graph, variable: usize) -> Result<Vec<u64>> {
    let view = graph.variables[variable].view;
    let width = graph.signature(view).dtype.width() as u64;
    Ok(cells_by_tile(graph, view)?.into_iter().map(|cells| cells * width).collect())
}

fn cells_by_tile(graph: &Graph, view: View) -> Result<Vec<u64>> {
    let tiles = graph.tiles(view)?;
    Ok(Occupancy::new(graph.target.tile_count(), tiles.words::<u16>()?.iter().copied()).counts)
}

impl LoweredPass<'_> {
    /// Each tile's operations. A multiply-add is one, and so is any other function of a cell.
    pub fn work(&self) -> Result<Vec<u64>> {
        let mut work = vec![0; self.graph.target.tile_count() as usize];
        for (view, terms) in self.actions.iter().filter_map(|action| action.work()) {
            for (work, cells) in zip(&mut work, cells_by_tile(self.graph, view)?) {
                *work += (cells as f64 * terms).round() as u64;
            }
        }
        Ok(work)
    }
}
