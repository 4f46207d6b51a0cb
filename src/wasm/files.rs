//! The formats module's bindings for files of tensors.

use js_sys::Uint8Array;
use prost::bytes::Bytes;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::wasm_bindgen;

use super::{TensorHandle, from_js, to_js_in_bulk};
use crate::error::{Result, refuse};
use crate::formats::files::{self, Entry};
use crate::formats::{Doubt, Edges, LabelJudge};
use crate::tensor::{DType, memory};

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
    let mut bytes = memory::zeroed(file.length() as usize)?;
    file.copy_to(&mut bytes);
    Ok(bytes)
}

/// A tensor in a file, before its cells are read.
#[derive(Serialize, Tsify)]
#[tsify(missing_as_null)]
pub struct Listed {
    name: String,
    dtype: Option<DType>,
    shape: Vec<u64>,
    /// A sentence on each thing in a text file that was skipped or filled in.
    notes: Vec<String>,
    /// A table's first row or column, where it could be read the other way.
    doubts: Vec<Doubt>,
    /// The type that a printed tensor had, though its print may name none.
    implied: Option<DType>,
}

#[derive(Serialize, Tsify)]
pub struct Entries(Vec<Listed>);

#[wasm_bindgen]
pub struct FileHandle {
    bytes: Bytes,
    entries: Vec<Entry>,
}

#[wasm_bindgen]
impl FileHandle {
    /// `can_ask` says that a table's doubts will be put to the user.
    #[wasm_bindgen(constructor)]
    pub fn new(
        file: &Uint8Array,
        name: &str,
        decoder: &Decoder,
        edges: Ts<Edges>,
        can_ask: bool,
    ) -> Result<Self> {
        let judge = LabelJudge::new(from_js(&edges)?, can_ask);
        let bytes = Bytes::from(copied(file)?);
        let decode = |text: &[u8]| String::from_utf8(decoder.to_utf8(text)).expect("it is UTF-8");
        Ok(Self { entries: files::list(bytes.clone(), name, &decode, judge)?, bytes })
    }

    /// A copy of the whole file.
    pub fn bytes(&self) -> Uint8Array {
        Uint8Array::from(&self.bytes[..])
    }

    pub fn entries(&self) -> Result<Ts<Entries>> {
        let listed = |entry: &Entry| Listed {
            name: entry.name.clone(),
            dtype: entry.dtype,
            shape: entry.shape.clone(),
            notes: entry.notes.clone(),
            doubts: entry.doubts.clone(),
            implied: entry.implied,
        };
        to_js_in_bulk(Entries(self.entries.iter().map(listed).collect()))
    }

    pub fn read(&self, entry: usize) -> Result<TensorHandle> {
        let Some(entry) = self.entries.get(entry) else { refuse!("the file has no entry {entry}") };
        entry.read().map(TensorHandle)
    }
}
