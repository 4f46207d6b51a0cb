//! What the page's worker asks while a scene is being edited, and may not run.

use tsify::Ts;
use wasm_bindgen::prelude::wasm_bindgen;

use super::session::Session;
use super::{from_js, to_js_in_bulk};
use crate::code::{LoopChoices, WrittenLoop, as_loop};
use crate::error::{Result, refuse};
use crate::explain;
use crate::formats::{self, Edges, LabelJudge, TypedTensor};
use crate::limits::ROOMY_CELLS;
use crate::ops::catalog::{self, CatalogEntry, FirstStep};
use crate::ops::photo::{self, OnEachColour};
use crate::ops::{Refit, Step};
use crate::scene::json;

/// Reads typed or pasted numbers. A caller that will put the doubts to the user gives the choices
/// so far.
#[wasm_bindgen(js_name = readText)]
pub fn read_text(text: &str, edges: Option<Ts<Edges>>) -> Result<Ts<TypedTensor>> {
    const MAX_TYPED_BYTES: usize = 32 << 20;
    if text.len() > MAX_TYPED_BYTES {
        refuse!(as Limit, "a text box takes up to {MAX_TYPED_BYTES} bytes (32 MiB); open the text as a file");
    }
    let chosen = edges.as_ref().map(from_js).transpose()?;
    let judge = LabelJudge::new(chosen.unwrap_or_default(), chosen.is_some());
    to_js_in_bulk(formats::from_text_with(text, judge)?)
}

#[wasm_bindgen]
pub fn catalog() -> Result<Vec<Ts<CatalogEntry>>> {
    explain::examples()?.into_iter().map(to_js_in_bulk).collect()
}

#[wasm_bindgen(js_name = checkName)]
pub fn check_name(name: &str, taken: Vec<String>) -> Result<()> {
    crate::scene::check_name(name, &taken)
}

#[wasm_bindgen(js_name = firstStep)]
pub fn first_step(
    op: &str,
    input: &str,
    shape: &[usize],
    taken: Vec<String>,
) -> Result<Ts<FirstStep>> {
    to_js_in_bulk(catalog::first_step(op, input, shape, &taken)?)
}

#[wasm_bindgen(js_name = refitStep)]
pub fn refit_step(step: &str, shape: &[usize]) -> Result<Option<Ts<Refit>>> {
    readable(step).and_then(|step| step.refit(shape)).map(to_js_in_bulk).transpose()
}

#[wasm_bindgen(js_name = onEachColour)]
pub fn on_each_colour(step: &str) -> Result<Option<Ts<OnEachColour>>> {
    readable(step).as_ref().and_then(photo::on_each_colour).map(to_js_in_bulk).transpose()
}

/// Whether this many floats leave room for their gradient.
#[wasm_bindgen(js_name = isRoomy)]
pub fn is_roomy(cells: f64) -> bool {
    cells <= ROOMY_CELLS as f64
}

#[wasm_bindgen]
impl Session {
    /// A scene of forms as a program that trains it.
    #[wasm_bindgen(js_name = asLoop)]
    pub fn as_loop(&self, choices: Ts<LoopChoices>) -> Result<Ts<WrittenLoop>> {
        to_js_in_bulk(as_loop(&self.0.run, from_js(&choices)?)?)
    }
}

/// A step with a field that cannot be read is left as it was typed. Running the scene says why.
fn readable(step: &str) -> Option<Step> {
    json::parse(step).and_then(json::step).ok()
}
