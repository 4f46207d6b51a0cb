//! The formats module's bindings for files of tensors.

use js_sys::Uint8Array;
use prost::bytes::Bytes;
use serde_json::json;
use wasm_bindgen::prelude::wasm_bindgen;

use super::TensorHandle;
use crate::error::{Result, refuse};
use crate::formats::Judge;
use crate::formats::files::{self, Entry};
use crate::scene::json as scene_json;
use crate::tensor::memory;

#[wasm_bindgen]
extern "C" {
    /// It gives UTF-8, since a long string takes several times as long to cross into wasm.
    #[wasm_bindgen(typescript_type = "{ toUtf8(bytes: Uint8Array): Uint8Array }")]
    pub type Decoder;

    #[wasm_bindgen(method, js_name = toUtf8)]
    fn to_utf8(this: &Decoder, bytes: &[u8]) -> Vec<u8>;
}

/// Unlike wasm-bindgen's own copy, this refuses where there is no room, and does not trap.
pub(super) fn copied(file: &Uint8Array) -> Result<Vec<u8>> {
    let mut bytes = memory::filled(file.length() as usize, 0)?;
    file.copy_to(&mut bytes);
    Ok(bytes)
}

#[wasm_bindgen]
pub struct FileHandle {
    bytes: Bytes,
    entries: Vec<Entry>,
}

#[wasm_bindgen]
impl FileHandle {
    /// `edges` is JSON, and `can_ask` says that a table's doubts will be put to the user.
    #[wasm_bindgen(constructor)]
    pub fn new(
        file: &Uint8Array,
        name: &str,
        decoder: &Decoder,
        edges: &str,
        can_ask: bool,
    ) -> Result<Self> {
        let judge = Judge::new(scene_json::read(scene_json::parse(edges)?)?, can_ask);
        let bytes = Bytes::from(copied(file)?);
        let decode = |text: &[u8]| String::from_utf8(decoder.to_utf8(text)).expect("it is UTF-8");
        Ok(Self { entries: files::list(bytes.clone(), name, &decode, judge)?, bytes })
    }

    /// A copy of the whole file.
    pub fn bytes(&self) -> Uint8Array {
        Uint8Array::from(&self.bytes[..])
    }

    /// As JSON.
    pub fn entries(&self) -> String {
        let listed = |entry: &Entry| json!({"name": entry.name, "dtype": entry.dtype, "shape": entry.shape, "notes": entry.notes, "doubts": entry.doubts, "implied": entry.implied});
        serde_json::Value::from_iter(self.entries.iter().map(listed)).to_string()
    }

    pub fn read(&self, entry: usize) -> Result<TensorHandle> {
        let Some(entry) = self.entries.get(entry) else { refuse!("the file has no entry {entry}") };
        entry.read().map(TensorHandle)
    }
}
