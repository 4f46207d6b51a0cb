//! What the page asks about a weight's update.

use tsify::Ts;
use wasm_bindgen::prelude::wasm_bindgen;

use super::session::Session;
use super::{from_js, to_js};
use crate::error::Result;
use crate::exercise::{MarkedUpdate, OtherUpdate, UpdateProblem, UpdateTask};
use crate::explain::{CellRef, Subject, UpdateReport};
use crate::script::Training;

impl Session {
    fn training<T>(&self, work: impl FnOnce(&mut Training) -> Result<T>) -> Result<T> {
        self.0.run.scene().in_training(&self.1, work)
    }
}

#[wasm_bindgen]
impl Session {
    /// The names of those that the code updates.
    pub fn weights(&self) -> Vec<String> {
        self.0.weights().into_iter().map(|id| self.0.name(Subject::Value(id))).collect()
    }

    pub fn update(&self, cell: Ts<CellRef>) -> Result<Ts<UpdateReport>> {
        let cell = self.0.weight_cell(Some(&from_js(&cell)?))?;
        to_js(self.training(|training| self.0.update_report(training, &cell))?)
    }

    #[wasm_bindgen(js_name = updateProblem)]
    pub fn update_problem(&self, task: Ts<UpdateTask>, answer: &str) -> Result<Ts<MarkedUpdate>> {
        let task = from_js(&task)?;
        to_js(self.training(|training| UpdateProblem::new(&self.0, training, &task)?.mark(answer))?)
    }

    #[wasm_bindgen(js_name = anotherUpdate)]
    pub fn another_update(&self, task: Ts<UpdateTask>, draw: u32) -> Result<Ts<OtherUpdate>> {
        let task: UpdateTask = from_js(&task)?;
        to_js(self.training(|training| {
            UpdateProblem::new(&self.0, training, &task)?.another(training, task.decimals, draw)
        })?)
    }
}
