//! What the page shows of a scene, as plain data: cells, rasters, traces, tiles, lowerings,
//! comparisons, code and exercises.

mod arithmetic;
mod code;
mod compare;
mod exercise;
mod memory;
mod notation;
mod overview;
mod picture;
mod raster;
mod scale;
mod steps;
mod storage;
mod subject;
#[cfg(test)]
mod tests;
mod tiles;
mod trace;
mod working;

use std::cell::RefCell;
use std::collections::BTreeMap;

pub use self::{
    code::code,
    compare::dissenters,
    exercise::{another, check_page},
    raster::Raster,
};
use self::{
    scale::Scale,
    subject::{CellRef, Subject},
};
use crate::error::Result;
use crate::scene::Run;
use crate::tensor::Tensor;

/// A finished run, and the tables that the page has asked for so far.
pub struct Explainer {
    run: Run,
    tables: RefCell<BTreeMap<(Table, Subject), Tensor>>,
    scales: RefCell<BTreeMap<Subject, Scale>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Table {
    Values,
    Tiles,
    Origins,
}

impl Explainer {
    pub fn new(run: Run) -> Self {
        Self { run, tables: RefCell::default(), scales: RefCell::default() }
    }

    fn table(
        &self,
        table: Table,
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
