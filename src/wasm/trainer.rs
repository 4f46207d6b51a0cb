//! What the page's worker asks about a program that trains.

use tsify::Ts;
use wasm_bindgen::prelude::wasm_bindgen;

use super::to_js;
use crate::error::Result;
use crate::scene::Trainer;
use crate::script::{Curve, Output, Status, Training};

/// Keeps one program's run between scenes. It is empty unless the last one that it ran trains.
#[wasm_bindgen(js_name = Trainer)]
#[derive(Default)]
pub struct TrainerHandle(pub(super) Trainer);

#[wasm_bindgen(js_class = Trainer)]
impl TrainerHandle {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs on for about so long. The last iteration that has closed is then quick to look at.
    pub fn advance(&self, milliseconds: f64) {
        let start = js_sys::Date::now();
        self.0.with(|training| {
            training.advance(&|| (js_sys::Date::now() - start) / milliseconds.max(1.0))
        });
    }

    pub fn status(&self) -> Result<Option<Ts<Status>>> {
        self.0.with(Training::status).map(to_js).transpose()
    }

    pub fn curves(&self) -> Result<Vec<Ts<Curve>>> {
        self.0.with(|training| training.curves()).into_iter().flatten().map(to_js).collect()
    }

    pub fn output(&self) -> Result<Option<Ts<Output>>> {
        self.0.with(Training::output).map(to_js).transpose()
    }
}
