//! The formats module's bindings for models. Lists and reports cross as JSON.

use std::collections::BTreeMap;

use js_sys::Uint8Array;
use serde_json::json;
use wasm_bindgen::prelude::wasm_bindgen;

use super::TensorHandle;
use super::files::copied;
use crate::error::{At, Result};
use crate::formats::files::onnx::{Analysis, Difference, Model, Scope, Summary};
use crate::scene::{TensorJson, json as scene_json};
use crate::tensor::Tensor;

#[wasm_bindgen]
pub struct ModelHandle {
    model: Model,
    /// By name, the cells that the last report or question found.
    cells: BTreeMap<String, Tensor>,
}

#[wasm_bindgen]
impl ModelHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(file: &Uint8Array) -> Result<Self> {
        Ok(Self { model: Model::new(copied(file)?)?, cells: BTreeMap::new() })
    }

    #[wasm_bindgen(js_name = clearFeeds)]
    pub fn clear_feeds(&mut self) {
        self.model.clear_feeds();
    }

    /// `path` is what errors call the feed.
    #[wasm_bindgen(js_name = feedValue)]
    pub fn feed_value(&mut self, name: &str, value: TensorHandle, path: &str) -> Result<()> {
        self.model.feed_value(name, value.0).at(path)
    }

    #[wasm_bindgen(js_name = feedShape)]
    pub fn feed_shape(&mut self, name: &str, header: &str, path: &str) -> Result<()> {
        let signature = scene_json::parse(header)
            .and_then(scene_json::read::<TensorJson>)
            .and_then(|json| json.signature());
        signature.and_then(|signature| self.model.feed_shape(name, signature)).at(path)
    }

    #[wasm_bindgen(js_name = conformFeed)]
    pub fn conform_feed(&mut self, name: &str) -> Result<()> {
        self.model.conform_feed(name).at(name)
    }

    #[wasm_bindgen(js_name = pictureFor)]
    pub fn picture_for(&self, name: &str, pixels: TensorHandle) -> Result<TensorHandle> {
        self.model.picture_for(name, &pixels.0).map(TensorHandle)
    }

    pub fn attach(&mut self, location: &str, file: &Uint8Array) -> Result<()> {
        self.model.attach(location, copied(file)?)
    }

    pub fn report(&mut self, all_nodes: bool, with_cells: bool) -> String {
        let mut report = self.model.report(Scope { all_nodes, with_cells });
        self.cells = std::mem::take(&mut report.cells);
        json!(report).to_string()
    }

    #[wasm_bindgen(js_name = openModule)]
    pub fn open_module(&self, module: &str) -> Result<String> {
        Ok(json!(Analysis::new(&self.model).open_module(module)?).to_string())
    }

    /// Looks up the cells of these values, for `cells` to give.
    pub fn find(&mut self, names: Vec<String>) -> Result<()> {
        self.cells = Analysis::new(&self.model).cells(names.iter())?.into_iter().collect();
        Ok(())
    }

    pub fn cells(&self, name: &str) -> Option<TensorHandle> {
        self.cells.get(name).cloned().map(TensorHandle)
    }

    #[wasm_bindgen(js_name = asOutputs)]
    pub fn as_outputs(&self, names: Vec<String>) -> Vec<u8> {
        self.model.as_outputs(names)
    }

    pub fn misfit(&self) -> String {
        json!(self.model.misfit()).to_string()
    }

    #[wasm_bindgen(js_name = runnablePart)]
    pub fn runnable_part(&self, lost: Vec<String>, outputs: Vec<String>) -> Result<Vec<u8>> {
        self.model.runnable_part(&lost, outputs)
    }

    pub fn pair(&self, ours: &str, theirs: &str) -> Result<String> {
        let read = |text| scene_json::read::<Vec<Summary>>(scene_json::parse(text)?);
        Ok(json!(self.model.pair(&read(ours)?, &read(theirs)?)?).to_string())
    }
}

#[wasm_bindgen]
pub fn summarise(name: &str, tensor: TensorHandle) -> Result<String> {
    Ok(json!(Summary::of(name, &tensor.0)?).to_string())
}

#[wasm_bindgen]
pub fn difference(ours: TensorHandle, theirs: TensorHandle) -> Result<String> {
    Ok(json!(Difference::between(&ours.0, &theirs.0)?).to_string())
}
