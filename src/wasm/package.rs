//! What the npm package's classes wrap.

use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::wasm_bindgen;

use super::{TensorHandle, to_js, to_js_in_bulk};
use crate::error::{At, Result};
use crate::lowering::Traffic;
use crate::ops::{Operand, Step, Typing};
use crate::scene::{CollectiveCall, ModuleCounts, Run, Trainer, Upgrade, json, run};
use crate::tensor::{DType, Seed, Tensor, memory};
use crate::tiles::{self, Interval, Spec};

/// Operators put their result in a handle that is passed in, so that handles can be used again.
#[wasm_bindgen]
impl TensorHandle {
    /// Lets go of the cells, but not of the handle.
    pub fn clear(&mut self) {
        thread_local!(static EMPTY: Tensor = Tensor::from_words::<u8>(DType::Bool, &[0], vec![]));
        self.0 = EMPTY.with(Tensor::clone);
    }

    /// Runs an operator whose only input is this tensor.
    pub fn apply(&self, op: &str, options: &str, result: &mut TensorHandle) -> Result<()> {
        result.0 = read_step(op, options)?.applied_to(&[&self.0])?;
        Ok(())
    }
}

/// The inputs of an operator that takes several, gathered one by one.
#[wasm_bindgen]
#[derive(Default)]
pub struct Operands(Vec<Operand>, Vec<Tensor>);

#[wasm_bindgen]
impl Operands {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn tensor(&mut self, tensor: &TensorHandle) {
        self.0.push(tensor.0.signature().into());
        self.1.push(tensor.0.clone());
    }

    /// `number` is JSON.
    pub fn number(&mut self, number: &str) -> Result<()> {
        let number =
            json::read(json::parse(number)?).at(format_args!("inputs[{}]", self.0.len()))?;
        self.1.push(Tensor::from_fn(&Operand::number(number).signature, &mut |_| number)?);
        self.0.push(Operand::number(number));
        Ok(())
    }

    pub fn apply(&self, op: &str, options: &str) -> Result<TensorHandle> {
        let op = read_step(op, options)?.resolve(&self.0, &Typing::DEFAULT)?;
        op.forward(&self.1).map(TensorHandle)
    }
}

/// Building a tree takes longer than a small operator does, so it is left for options that are
/// wrong and need a path.
fn read_step(op: &str, options: &str) -> Result<Step> {
    match Step::read(op, &mut serde_json::Deserializer::from_str(options)) {
        Some(Ok(step)) => Ok(step),
        Some(Err(_)) | None => json::options(op, json::parse(options)?),
    }
}

#[wasm_bindgen]
pub struct RunHandle(Run, Upgrade, Trainer);

#[wasm_bindgen]
impl RunHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(
        scene: &str,
        input: Option<TensorHandle>,
        upstream: Option<TensorHandle>,
        names: Vec<String>,
        tensors: Vec<TensorHandle>,
    ) -> Result<Self> {
        let [input, upstream] = [input, upstream].map(|handle| handle.map(|handle| handle.0));
        let tensors = names.into_iter().zip(tensors.into_iter().map(|handle| handle.0)).collect();
        let held = json::Supplied { input, tensors, upstream, ..Default::default() };
        let trainer = held.trainer.clone();
        let (upgrade, scene) = json::opened(json::parse(scene)?, held);
        Ok(Self(run(&scene?)?, upgrade, trainer))
    }

    pub fn iterations(&self) -> usize {
        self.0.iterations()
    }

    pub fn iteration(&self, i: usize) -> Result<Self> {
        Ok(Self(self.2.iteration(self.0.scene(), i)?, self.1.clone(), Trainer::default()))
    }

    pub fn upgrade(&self) -> Result<Ts<Upgrade>> {
        to_js_in_bulk(self.1.clone())
    }

    pub fn printed(&self) -> String {
        self.0.printed().into()
    }

    pub fn id(&self, name: &str) -> Result<usize> {
        self.0.id(name)
    }

    pub fn shape(&self, k: usize) -> Result<Vec<usize>> {
        self.0.shape(k).map(<[usize]>::to_vec)
    }

    pub fn dtype(&self, k: usize) -> Result<Ts<DType>> {
        to_js(self.0.dtype(k)?)
    }

    pub fn modules(&self) -> Result<Vec<Ts<ModuleCounts>>> {
        self.0.modules().into_iter().map(to_js).collect()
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

    /// The sender, the receiver and the bytes of each route in turn. Millions of them cross faster so.
    pub fn exchange(&self, k: usize) -> Result<Vec<u32>> {
        let routes = self.0.exchange(k)?;
        let mut numbers = memory::reserve(3 * routes.len())?;
        for Traffic { from, to, bytes } in routes {
            numbers.extend([
                from.into(),
                to.into(),
                u32::try_from(bytes).expect("a scene is too small to fill a route so"),
            ]);
        }
        Ok(numbers)
    }

    pub fn sharding(&self, k: usize) -> Result<Ts<Sharding>> {
        to_js_in_bulk(Sharding(self.0.sharding(k)?.into_iter().map(Spec::of).collect()))
    }

    pub fn shard(&self, k: usize, device: usize) -> Result<TensorHandle> {
        self.0.shard(k, device).map(TensorHandle)
    }

    #[wasm_bindgen(js_name = gradientShard)]
    pub fn gradient_shard(&self, k: usize, device: usize) -> Result<Option<TensorHandle>> {
        Ok(self.0.gradient_shard(k, device)?.map(TensorHandle))
    }

    pub fn collectives(&self) -> Result<Vec<Ts<CollectiveCall>>> {
        self.0.collectives()?.into_iter().map(to_js).collect()
    }

    /// A tensor that the scene was given, which code may since have given another name.
    pub fn given(&self, name: &str) -> Result<Option<TensorHandle>> {
        let source = self.0.scene().given().into_iter().find(|(own, _)| own == name);
        Ok(source.map(|(_, source)| source.build()).transpose()?.map(TensorHandle))
    }

    /// The upstream gradient, if the scene wrote one out.
    pub fn upstream(&self) -> Result<Option<TensorHandle>> {
        Ok(self.0.scene().upstream.given().transpose()?.map(TensorHandle))
    }

    /// For each step, its seed if it is a dropout.
    pub fn seeds(&self) -> Result<Ts<Seeds>> {
        to_js(Seeds(self.0.seeds()))
    }
}

#[derive(Serialize, Tsify)]
pub struct Sharding(#[tsify(type = "AxisSharding[]")] Vec<Spec>);

#[derive(Serialize, Tsify)]
pub struct Seeds(Vec<Option<Seed>>);

#[derive(Serialize, Tsify)]
pub struct Intervals(Vec<Interval>);

#[wasm_bindgen(js_name = linearMapping)]
pub fn linear_mapping(request: &str) -> Result<Ts<Intervals>> {
    to_js(Intervals(tiles::linear_mapping(&json::linear_mapping(json::parse(request)?)?)?))
}
