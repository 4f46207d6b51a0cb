//! What the page asks about the devices of a mesh.

use tsify::Ts;
use wasm_bindgen::prelude::wasm_bindgen;

use super::programs::Survey;
use super::session::Session;
use super::{from_js, to_js, to_js_in_bulk};
use crate::error::Result;
use crate::explain::{DevicesReport, DevicesRequest, MeshOverview, Trace};

#[wasm_bindgen]
impl Session {
    pub fn devices(&self, request: Ts<DevicesRequest>) -> Result<Ts<DevicesReport>> {
        to_js_in_bulk(self.0.devices_report(&from_js(&request)?)?)
    }

    /// With `ids`, it lights only those tensors.
    #[wasm_bindgen(js_name = traceDevice)]
    pub fn trace_device(
        &self,
        device: usize,
        step: usize,
        ids: Option<Vec<usize>>,
    ) -> Result<Ts<Trace>> {
        to_js(self.0.trace_device(device, step, ids.as_deref())?)
    }
}

#[wasm_bindgen]
impl Survey {
    pub fn mesh(&self) -> Result<Option<Ts<MeshOverview>>> {
        MeshOverview::of(&self.0).map(to_js_in_bulk).transpose()
    }
}
