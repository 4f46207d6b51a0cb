//! What the page shows of a scene, as plain data: cells, rasters, traces, tiles and lowerings. All
//! that is particular to an operator comes from its [`crate::ops::Explain`].

mod arithmetic;
mod axes;
mod blocks;
mod cost;
mod depth;
mod devices;
mod examples;
mod exchange;
#[cfg(test)]
mod exchange_tests;
mod lines;
mod listing;
mod masks;
mod memory;
mod nan;
mod overview;
mod parameters;
mod picture;
mod raster;
mod scale;
mod statistics;
mod steps;
mod storage;
mod strides;
mod subject;
#[cfg(test)]
mod tests;
mod tiles;
mod trace;
mod updates;
mod walk;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use once_cell::unsync::OnceCell;

pub use self::{
    cost::{Cost, CostReport},
    depth::{Layer, LayerReport},
    devices::{DevicesReport, DevicesRequest, MeshOverview},
    examples::examples,
    exchange::{Ends, ExchangeReport},
    listing::Listing,
    memory::MemoryReport,
    overview::{Overview, TensorInfo},
    picture::{Cell, Colouring, Window},
    raster::Raster,
    scale::Scale,
    steps::StepsReport,
    storage::PassRef,
    subject::{CellRef, Subject},
    tiles::TileReport,
    trace::{InSight, Trace},
    updates::{UpdateReport, WeightCell},
    walk::Following,
};
use crate::error::Result;
use crate::lowering::View;
use crate::scene::Run;
use crate::tensor::Tensor;

/// A finished run, and the tables that the page has asked for so far.
pub struct Explainer {
    pub run: Run,
    /// Every tensor that can be shown.
    names: BTreeMap<Subject, String>,
    kin: scale::Kin,
    views: OnceCell<BTreeMap<View, Subject>>,
    tables: RefCell<BTreeMap<(CellTable, Subject), Tensor>>,
    scales: RefCell<BTreeMap<Subject, Scale>>,
    tile_totals: OnceCell<Vec<u64>>,
    /// The paths through each input of each step.
    edges: Vec<Vec<walk::InputPaths>>,
    /// The traces that are kept, the latest first.
    traces: RefCell<Vec<Rc<trace::Traced>>>,
    /// By id, whether a tensor is known to hold a mask.
    masks: RefCell<BTreeMap<usize, bool>>,
    /// The steps that update its weights.
    moves: OnceCell<RefCell<crate::script::Moves>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum CellTable {
    Values,
    Tiles,
    Origins,
}

impl Explainer {
    pub fn new(run: Run) -> Self {
        let (names, kin) = (subject::names(&run), scale::Kin::new(&run));
        let edges = |inputs: &Vec<usize>| inputs.iter().map(|_| Default::default()).collect();
        Self {
            edges: run.topology().inputs.iter().map(edges).collect(),
            traces: RefCell::default(),
            run,
            names,
            kin,
            views: OnceCell::new(),
            tile_totals: OnceCell::new(),
            tables: RefCell::default(),
            scales: RefCell::default(),
            masks: RefCell::default(),
            moves: OnceCell::new(),
        }
    }

    fn table(
        &self,
        table: CellTable,
        subject: Subject,
        make: impl FnOnce() -> Result<Tensor>,
    ) -> Result<Tensor> {
        if let Some(made) = self.tables.borrow().get(&(table, subject)) {
            return Ok(made.clone());
        }
        let made = make()?;
        self.tables.borrow_mut().insert((table, subject), made.clone());
        Ok(made)
    }
}
