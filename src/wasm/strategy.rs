//! What the page asks as someone chooses how a scene lies on its mesh.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::wasm_bindgen;

use super::programs::Survey;
use super::session::Session;
use super::{from_js, to_js_in_bulk};
use crate::error::Result;
use crate::mesh::{Mesh, MeshAxis};
use crate::scene::{Run, json};
use crate::strategy::chips::{self, ChipRow, WhichTensors};
use crate::strategy::presets::{Preset, presets};
use crate::strategy::{Network, Regime, Sizes, Speeds, Times, rearranged};
use crate::tensor::Whole;
use crate::tiles::Placement;

/// The answer has only the parts that are asked for.
#[derive(Default, Deserialize, Tsify)]
#[serde(default)]
pub struct StrategyQuestion {
    /// In place of the scene's own.
    arrangement: Option<Arrangement>,
    presets: bool,
    tensors: Option<WhichTensors>,
    regime: Option<Regime>,
    speeds: Speeds,
}

#[derive(Deserialize, Tsify)]
pub struct Arrangement {
    mesh: MeshEntries,
    #[serde(default)]
    #[tsify(type = "Record<string, Placement> | undefined")]
    placement: Map<String, Value>,
}

/// Each axis with its size, as they were typed.
#[derive(Deserialize, Tsify)]
pub struct MeshEntries(#[tsify(type = "[string, unknown][]")] Value);

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct StrategyReport {
    /// These two have what the code says too.
    mesh: Vec<MeshAxis>,
    #[tsify(type = "Record<string, Placement>")]
    placement: BTreeMap<String, Placement>,
    /// Whether the code makes a mesh of its own.
    is_of_code: bool,
    /// The tensors whose placements were left out, since they do not fit.
    misfits: Vec<String>,
    presets: Vec<Preset>,
    rows: Vec<ChipRow>,
    more_rows: usize,
    sizes: Option<Sizes>,
    times: Option<Times>,
}

impl MeshEntries {
    fn read(self) -> Result<Mesh> {
        let axes: Vec<(String, Whole)> = json::read(self.0)?;
        Mesh::new(axes.into_iter().map(|(name, size)| (name, size.0)))
    }
}

fn report(run: &Run, question: &Ts<StrategyQuestion>) -> Result<Ts<StrategyReport>> {
    let StrategyQuestion { arrangement, presets: has_presets, tensors, regime, speeds } =
        from_js(question)?;
    let other = |Arrangement { mesh, placement }| {
        rearranged(run, mesh.read()?, json::placements(placement)?)
    };
    let (other, misfits) = arrangement.map(other).transpose()?.unzip();
    let run = other.as_ref().unwrap_or(run);
    let (mesh, network) = (&run.mesh_plan()?.mesh, Network::of(run));
    let rows = tensors.map(|which| chips::rows(&network, &which)).transpose()?;
    let (rows, more_rows) = rows.unwrap_or_default();
    let sizes = regime.map(|regime| Sizes::of_network(&network, &regime)).transpose()?;
    to_js_in_bulk(StrategyReport {
        mesh: mesh.axes().into(),
        placement: run.scene().placement.clone(),
        is_of_code: run.scene().script.as_ref().is_some_and(|script| script.mesh.is_some()),
        misfits: misfits.unwrap_or_default(),
        presets: if has_presets { presets(&network, mesh) } else { vec![] },
        rows,
        more_rows,
        times: sizes.as_ref().map(|sizes| Times::of(sizes, &speeds)),
        sizes,
    })
}

#[wasm_bindgen]
impl Session {
    pub fn strategy(&self, question: Ts<StrategyQuestion>) -> Result<Ts<StrategyReport>> {
        report(&self.0.run, &question)
    }
}

#[wasm_bindgen]
impl Survey {
    pub fn strategy(&self, question: Ts<StrategyQuestion>) -> Result<Ts<StrategyReport>> {
        report(&self.0, &question)
    }
}

#[wasm_bindgen(js_name = checkMesh)]
pub fn check_mesh(axes: Ts<MeshEntries>) -> Result<()> {
    from_js(&axes)?.read().map(drop)
}
