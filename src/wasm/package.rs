//! What the npm package's classes wrap.

use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

use super::{TensorHandle, to_js};
use crate::error::Result;
use crate::scene::{Run, json, run};

#[wasm_bindgen]
impl TensorHandle {
    pub fn apply(&self, op: &str, options: &str) -> Result<Self> {
        self.0.apply(&json::step_of(op, options)?).map(Self)
    }
}

#[wasm_bindgen]
pub struct RunHandle(Run);

#[wasm_bindgen]
impl RunHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(
        scene: &str,
        input: Option<TensorHandle>,
        upstream: Option<TensorHandle>,
    ) -> Result<Self> {
        let [input, upstream] = [input, upstream].map(|handle| handle.map(|handle| handle.0));
        run(&json::scene(json::parse(scene)?, input, upstream)?).map(Self)
    }

    pub fn value(&self, k: usize) -> Result<TensorHandle> {
        self.0.value(k).map(TensorHandle)
    }

    pub fn gradient(&self, k: usize) -> Result<Option<TensorHandle>> {
        Ok(self.0.gradient(k)?.map(TensorHandle))
    }

    #[wasm_bindgen(js_name = parameterGradient)]
    pub fn parameter_gradient(&self, k: usize) -> Result<Option<TensorHandle>> {
        Ok(self.0.parameter_gradient(k)?.map(TensorHandle))
    }

    pub fn layout(&self, k: usize) -> Result<TensorHandle> {
        self.0.layout(k).map(TensorHandle)
    }

    #[wasm_bindgen(js_name = gradientLayout)]
    pub fn gradient_layout(&self, k: usize) -> Result<Option<TensorHandle>> {
        Ok(self.0.gradient_layout(k)?.map(TensorHandle))
    }

    /// The upstream gradient, if the scene wrote one out.
    pub fn upstream(&self) -> Result<Option<TensorHandle>> {
        Ok(self.0.scene().upstream.given().transpose()?.map(TensorHandle))
    }

    /// For each step, its seed if it is a dropout.
    #[wasm_bindgen(unchecked_return_type = "(Seed | undefined)[]")]
    pub fn seeds(&self) -> Result<JsValue> {
        to_js(Ok(self.0.seeds()))
    }
}

#[wasm_bindgen(js_name = linearMapping, unchecked_return_type = "Interval[]")]
pub fn linear_mapping(request: &str) -> Result<JsValue> {
    to_js(crate::tiles::linear_mapping(&json::linear_mapping(json::parse(request)?)?))
}
