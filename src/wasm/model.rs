//! The formats module's bindings for models.

use std::collections::BTreeMap;

use itertools::Itertools;
use js_sys::{Function, Uint8Array};
use tsify::Ts;
use wasm_bindgen::convert::TryFromJsValue;
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

use super::files::copied;
use super::{TensorHandle, from_js, to_js_in_bulk};
use crate::error::{At, Result, refuse};
use crate::formats::files::onnx::{
    Analysis, Difference, Misfit, Model, Opened, Pair, Report, Scope, SecondSet, Side, Summary,
};
use crate::frameworks::onnx::nodes::OnnxOperator;
use crate::rounding::Bounded;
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

    pub fn report(&mut self, all_nodes: bool, with_cells: bool) -> Result<Ts<Report>> {
        let mut report = self.model.report(Scope { all_nodes, with_cells });
        self.cells = std::mem::take(&mut report.cells);
        to_js_in_bulk(report)
    }

    /// With no module, the whole model.
    #[wasm_bindgen(js_name = openModule)]
    pub fn open_module(&self, module: Option<String>) -> Result<Ts<Opened>> {
        to_js_in_bulk(Analysis::new(&self.model).open_module(module.as_deref())?)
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

    pub fn misfit(&self) -> Result<Option<Ts<Misfit>>> {
        self.model.misfit().map(to_js_in_bulk).transpose()
    }

    #[wasm_bindgen(js_name = runnablePart)]
    pub fn runnable_part(&self, lost: Vec<String>, outputs: Vec<String>) -> Result<Vec<u8>> {
        self.model.runnable_part(&lost, outputs)
    }

    pub fn pair(&self, ours: Vec<Ts<Summary>>, theirs: Vec<Ts<Summary>>) -> Result<Vec<Ts<Pair>>> {
        let read =
            |summaries: &[Ts<Summary>]| summaries.iter().map(from_js).collect::<Result<Vec<_>>>();
        self.model.pair(&read(&ours)?, &read(&theirs)?)?.into_iter().map(to_js_in_bulk).collect()
    }

    /// The values whose cells the next two will look up for `values`. A second set has `matched`.
    pub fn needs(&self, matched: Vec<String>, values: Vec<String>) -> Vec<String> {
        let set = SecondSet::new(&self.model, matched);
        values.iter().flat_map(|value| set.needs(value)).unique().collect()
    }

    pub fn differences(
        &self,
        matched: Vec<String>,
        values: Vec<String>,
        #[wasm_bindgen(
            unchecked_param_type = "(value: string, isTheirs: boolean) => TensorHandle"
        )]
        lookup: &Function,
    ) -> Result<Vec<Ts<Difference>>> {
        let set = SecondSet::new(&self.model, matched);
        let of =
            |value: &String| set.difference(value, &|side, name| looked_up(lookup, side, name));
        values.iter().map(|value| to_js_in_bulk(of(value)?)).collect()
    }

    pub fn estimate(
        &self,
        matched: Vec<String>,
        value: &str,
        #[wasm_bindgen(
            unchecked_param_type = "(value: string, isTheirs: boolean) => TensorHandle"
        )]
        lookup: &Function,
    ) -> Result<EstimateHandle> {
        let set = SecondSet::new(&self.model, matched);
        set.estimate(value, &|side, name| looked_up(lookup, side, name)).map(EstimateHandle)
    }
}

/// The names of the ONNX operators that steps stand for.
#[wasm_bindgen(js_name = onnxOperators)]
pub fn onnx_operators() -> Vec<String> {
    OnnxOperator::all().filter(|own| own.is_standard()).map(|own| own.name.into()).collect()
}

#[wasm_bindgen]
pub fn summarise(name: &str, tensor: TensorHandle) -> Result<Ts<Summary>> {
    to_js_in_bulk(Summary::of(name, &tensor.0)?)
}

/// What a second set would have for a value.
#[wasm_bindgen]
pub struct EstimateHandle(Bounded);

#[wasm_bindgen]
impl EstimateHandle {
    pub fn cells(&self) -> TensorHandle {
        TensorHandle(self.0.cells.clone())
    }

    pub fn bounds(&self) -> Option<TensorHandle> {
        self.0.bounds.clone().map(TensorHandle)
    }
}

fn looked_up(lookup: &Function, side: Side, value: &str) -> Result<Tensor> {
    let found = lookup.call2(&JsValue::NULL, &value.into(), &(side == Side::Theirs).into());
    match found.and_then(TensorHandle::try_from_js_value) {
        Ok(handle) => Ok(handle.0),
        Err(_) => refuse!("the cells of {value:.80} could not be had"),
    }
}
