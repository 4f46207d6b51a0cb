//! The calls that code knows.

use tsify::Ts;
use wasm_bindgen::prelude::wasm_bindgen;

use super::to_js_in_bulk;
use crate::error::Result;
use crate::python::Call;
use crate::script;

#[wasm_bindgen(js_name = knownCalls)]
pub fn known_calls(path: &str) -> Result<Vec<Ts<Call>>> {
    script::members(path)?.into_iter().map(to_js_in_bulk).collect()
}

#[derive(serde::Serialize, tsify::Tsify)]
pub struct UsualName(&'static str, &'static str);

/// The names that need no import, each with the path that it stands for.
#[wasm_bindgen(js_name = usualNames)]
pub fn usual_names() -> Result<Vec<Ts<UsualName>>> {
    script::usual_names().iter().map(|&(name, path)| to_js_in_bulk(UsualName(name, path))).collect()
}
