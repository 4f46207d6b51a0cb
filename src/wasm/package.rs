//! What the npm package's classes wrap.

use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

use super::{TensorHandle, to_js};
use crate::error::Result;
use crate::ops::Step;
use crate::scene::{Run, json, run};
use crate::tensor::{DType, Tensor};

/// Operators put their result in a handle that is passed in, so that handles can be used again.
#[wasm_bindgen]
impl TensorHandle {
    /// Lets go of the cells, but not of the handle.
    pub fn clear(&mut self) {
        thread_local!(static EMPTY: Tensor = Tensor::from_words::<u8>(DType::Bool, &[0], vec![]));
        self.0 = EMPTY.with(Tensor::clone);
    }

    fn apply(&self, step: &Step, result: &mut Self) -> Result<()> {
        result.0 = self.0.apply(step)?;
        Ok(())
    }

    pub fn pad(&self, options: &str, result: &mut TensorHandle) -> Result<()> {
        self.apply(&Step::Pad(read_options(options)?), result)
    }

    pub fn slice(&self, options: &str, result: &mut TensorHandle) -> Result<()> {
        self.apply(&Step::Slice(read_options(options)?), result)
    }

    pub fn subsample(&self, options: &str, result: &mut TensorHandle) -> Result<()> {
        self.apply(&Step::Subsample(read_options(options)?), result)
    }

    #[wasm_bindgen(js_name = oneHot)]
    pub fn one_hot(&self, options: &str, result: &mut TensorHandle) -> Result<()> {
        self.apply(&Step::OneHot(read_options(options)?), result)
    }

    pub fn dropout(&self, options: &str, result: &mut TensorHandle) -> Result<()> {
        self.apply(&Step::Dropout(read_options(options)?), result)
    }

    pub fn softmax(&self, options: &str, result: &mut TensorHandle) -> Result<()> {
        self.apply(&Step::Softmax(read_options(options)?), result)
    }
}

/// Building a tree takes longer than a small operator does, so it is left for options that are
/// wrong and need a path.
fn read_options<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).or_else(|_| json::read(json::parse(text)?))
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
