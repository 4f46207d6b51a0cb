//! The formats module's bindings: files of tensors, and models.

use serde_json::json;
use wasm_bindgen::prelude::wasm_bindgen;

use super::TensorHandle;
use crate::error::{At, Result, refuse};
use crate::formats::files::{self, Entry, onnx::Model};
use crate::scene::{TensorJson, json as scene_json};
use crate::tensor::Tensor;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "{ decode(bytes: Uint8Array): string }")]
    pub type Decoder;

    #[wasm_bindgen(method)]
    fn decode(this: &Decoder, bytes: &[u8]) -> String;
}

#[wasm_bindgen]
pub struct FileHandle(Vec<Entry>);

#[wasm_bindgen]
impl FileHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: Vec<u8>, name: &str, decoder: &Decoder) -> Result<Self> {
        files::list(bytes, name, &|text| decoder.decode(text)).map(Self)
    }

    /// As JSON.
    pub fn entries(&self) -> String {
        let listed = |entry: &Entry| json!({"name": entry.name, "dtype": entry.dtype, "shape": entry.shape, "skipped": entry.skipped});
        serde_json::Value::from_iter(self.0.iter().map(listed)).to_string()
    }

    pub fn read(&self, entry: usize) -> Result<TensorHandle> {
        let Some(entry) = self.0.get(entry) else { refuse!("the file has no entry {entry}") };
        entry.read().map(TensorHandle)
    }
}

#[wasm_bindgen]
pub struct ModelHandle {
    model: Model,
    /// The input of each node of the last report, where it is known.
    inputs: Vec<Option<Tensor>>,
}

#[wasm_bindgen]
impl ModelHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        Ok(Self { model: Model::new(bytes)?, inputs: vec![] })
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

    /// As JSON.
    pub fn report(&mut self) -> String {
        let report = self.model.report();
        self.inputs = report.nodes.iter().map(|node| node.cells.clone()).collect();
        json!(report).to_string()
    }

    pub fn input(&self, node: usize) -> Option<TensorHandle> {
        self.inputs.get(node)?.clone().map(TensorHandle)
    }
}
