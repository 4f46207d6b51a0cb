//! Tensors as every module hands them to JavaScript.

use js_sys::Uint8Array;
use tsify::Ts;
use wasm_bindgen::prelude::wasm_bindgen;

use super::to_js;
use crate::error::{At, Result};
use crate::scene::{Source, TensorJson, json};
use crate::tensor::{DType, Tensor, by_width, check_cell_count, memory};

#[wasm_bindgen]
pub struct TensorHandle(pub(super) Tensor);

#[wasm_bindgen]
impl TensorHandle {
    /// `path` says where in a scene the tensor stands, for errors.
    #[wasm_bindgen(js_name = fromJson)]
    pub fn from_json(text: &str, path: &str) -> Result<Self> {
        json::parse(text)
            .and_then(Source::from_json)
            .and_then(|source| source.build())
            .map(Self)
            .at(path)
    }

    /// `header` is a tensor without its data, and `bytes` are those of a typed array of `held`.
    #[wasm_bindgen(js_name = fromBytes)]
    pub fn from_bytes(header: &str, held: &str, bytes: &Uint8Array, path: &str) -> Result<Self> {
        let read = || {
            let wanted = json::read::<TensorJson>(json::parse(header)?)?.signature()?;
            let held: DType = json::read(held.into())?;
            check_cell_count(&wanted.shape, bytes.length() as usize / held.width())?;
            let given = by_width!(held, W => {
                let mut words = memory::filled::<W>(wanted.size(), 0)?;
                bytes.copy_to(bytemuck::cast_slice_mut(&mut words));
                Tensor::from_words(held, &wanted.shape, words)
            });
            given.in_type(wanted.dtype).at("data")
        };
        read().map(Self).at(path)
    }

    /// Another handle on the same cells, for calls that consume one.
    pub fn share(&self) -> Self {
        Self(self.0.clone())
    }

    pub fn dtype(&self) -> Result<Ts<DType>> {
        to_js(self.0.dtype())
    }

    pub fn shape(&self) -> Vec<usize> {
        self.0.shape().to_vec()
    }

    /// A row-major copy, with 16-bit floats widened to float32.
    pub fn bytes(&self) -> Result<Uint8Array> {
        let dtype = self.0.dtype();
        let tensor = self.0.in_type(if dtype.is_float() { dtype.accumulator() } else { dtype })?;
        by_width!(tensor.dtype(), W => Ok(Uint8Array::from(bytemuck::cast_slice::<W, u8>(&tensor.words()?))))
    }
}
