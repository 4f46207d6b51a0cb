//! A tensor's layout on the mesh, and the changes that one click can make to it.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Network, devices_of, names, placement, spelling};
use crate::error::Result;
use crate::mesh::{Layout, Mesh, Sharding};
use crate::scene::sharded::{Making, MeshPlan};
use crate::tensor::DType;
use crate::tiles::Placement;
use crate::writing::notation::grouped;

/// The most tensors that a search returns.
const MOST_FOUND: usize = 6;
/// The most blocks along one side of a picture. More could not be told apart.
const MOST_BLOCKS: usize = 16;

#[derive(Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum WhichTensors {
    /// A step's operands, the weights that those are views of, and its result.
    Step(usize),
    Names(Vec<String>),
    /// The first tensors whose titles contain this text, with inputs before results.
    Search(String),
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ChipRow {
    name: String,
    title: String,
    brief: String,
    dtype: DType,
    is_input: bool,
    axes: Vec<AxisChip>,
    /// By row and column of its picture, the first device that holds that block.
    blocks: Vec<Vec<usize>>,
    /// How many devices hold each block.
    copies: usize,
    shard: Vec<usize>,
    /// Its bytes on one device. The next field has those on all devices together.
    bytes: f64,
    all_bytes: f64,
    stored: Spellings,
    /// Set if the devices first compute partial sums of it.
    computed: Option<Spellings>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
struct Spellings {
    jax: String,
    dtensor: String,
    is_in_mesh_order: bool,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
struct AxisChip {
    size: usize,
    is_batch: bool,
    /// The mesh axes that split it, the coarsest first.
    over: Vec<String>,
    /// The placement that a click leads to. None if no mesh axis divides this axis.
    #[cfg_attr(target_family = "wasm", tsify(type = "Placement | undefined"))]
    next: Option<Placement>,
    /// One for each mesh axis.
    toggles: Vec<MeshToggle>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
struct MeshToggle {
    over: String,
    /// The placement with this mesh axis taken off, or else added as the finest cut.
    #[cfg_attr(target_family = "wasm", tsify(type = "Placement | undefined"))]
    to: Option<Placement>,
    /// Why there is no such placement.
    reason: Option<String>,
}

/// The rows, and how many more tensors a search found.
pub fn rows(network: &Network, which: &WhichTensors) -> Result<(Vec<ChipRow>, usize)> {
    let (run, topology) = (network.run, network.run.topology());
    let mut ids = match which {
        WhichTensors::Names(names) => names.iter().map(|name| run.id(name)).try_collect()?,
        &WhichTensors::Step(step) if step < topology.step_count() => {
            let operands = topology.inputs[step].iter().filter(|&&id| !topology.is_number(id));
            let stored = |id| Some(network.origin(id)).filter(|own| network.weights.contains(own));
            let all = operands.flat_map(|&id| stored(id).into_iter().chain([id]));
            all.chain([topology.result(step)]).unique().collect()
        }
        WhichTensors::Step(_) => network.inputs.clone(),
        WhichTensors::Search(text) => {
            let text = text.trim().to_lowercase();
            let (data, others): (Vec<_>, Vec<_>) =
                network.inputs.iter().partition(|&&id| network.is_fed[id]);
            let all = data.into_iter().chain(others).chain(topology.results());
            all.filter(|&id| run.title(id).to_lowercase().contains(&text)).collect_vec()
        }
    };
    let more = match which {
        WhichTensors::Search(_) => ids.drain(ids.len().min(MOST_FOUND)..).count(),
        WhichTensors::Step(_) | WhichTensors::Names(_) => 0,
    };
    let plan = run.mesh_plan()?;
    Ok((ids.into_iter().map(|id| row(network, plan, id)).collect(), more))
}

fn row(network: &Network, MeshPlan { mesh, all, values, .. }: &MeshPlan, id: usize) -> ChipRow {
    let (run, layout) = (network.run, &all[values[id]].layout);
    let (of, title) = (&run.plan().operands[id].signature, run.titles().value(id));
    let mut made = &all[values[id]];
    while let Making::Moved { source, .. } = made.making {
        made = &all[source];
    }
    let spellings = |layout: &Layout| Spellings {
        jax: spelling::jax(layout, mesh),
        dtensor: spelling::dtensor(layout, mesh),
        is_in_mesh_order: spelling::is_in_mesh_order(layout, mesh),
    };
    let batch = network.batch_axis(id).filter(|_| !network.layers.is_empty());
    let chip = |(axis, &size)| chip(layout, axis, size, batch == Some(axis), mesh);
    let shard = layout.shard(of, mesh);
    ChipRow {
        name: run.topology().names[id].clone(),
        title: title.whole.clone(),
        brief: title.brief.clone(),
        dtype: of.dtype,
        is_input: run.topology().producer(id).is_none(),
        axes: of.shape.iter().enumerate().map(chip).collect(),
        blocks: blocks(&layout.sharding, mesh),
        copies: mesh.devices() / mesh.parts(&layout.used()),
        bytes: shard.bytes() as f64,
        all_bytes: shard.bytes() as f64 * mesh.devices() as f64,
        shard: shard.shape,
        stored: spellings(layout),
        computed: (!made.layout.partial.is_empty()).then(|| spellings(&made.layout)),
    }
}

fn chip(layout: &Layout, axis: usize, size: usize, is_batch: bool, mesh: &Mesh) -> AxisChip {
    let (own, all) = (&layout.sharding[axis], 0..mesh.axes().len());
    let divides = |over: &[usize]| size.is_multiple_of(mesh.parts(over));
    // A tensor can use a mesh axis only once, so any other axis that has it gives it up.
    let split_over = |over: Vec<usize>| {
        let mut sharding = layout.sharding.clone();
        sharding.iter_mut().for_each(|axes| axes.retain(|own| !over.contains(own)));
        sharding[axis] = over;
        placement(&sharding, mesh)
    };
    let mut fitting = all.clone().filter(|&over| divides(&[over]));
    let mut free = fitting.clone().filter(|&over| layout.split_by(over).is_none());
    let next = match own[..] {
        [] => free.next().or(fitting.next()).map(|over| vec![over]),
        [only] => Some(free.find(|&over| over > only).into_iter().collect()),
        _ => Some(vec![]),
    };
    let toggle = |over: usize| {
        let mut axes = own.iter().copied().filter(|&other| other != over).collect_vec();
        axes.extend((!own.contains(&over)).then_some(over));
        let reason = (!divides(&axes)).then(|| {
            format!("{} does not divide among {}", grouped(size as u64), devices_of(mesh, &axes))
        });
        let to = reason.is_none().then(|| split_over(axes));
        MeshToggle { over: mesh.axes()[over].name.clone(), to, reason }
    };
    AxisChip {
        size,
        is_batch,
        over: names(mesh, own),
        next: next.map(&split_over),
        toggles: all.map(toggle).collect(),
    }
}

/// The last axis runs across, or else the last that is split if several are. All others run down.
fn blocks(sharding: &Sharding, mesh: &Mesh) -> Vec<Vec<usize>> {
    let split = sharding.iter().positions(|axes| !axes.is_empty()).collect_vec();
    let across = match split[..] {
        [_, .., last] => last,
        _ => sharding.len().saturating_sub(1),
    };
    let [down, across] = [&sharding[..across], &sharding[across..]]
        .map(|axes| mesh.first_holders(&axes.concat()).into_iter().take(MOST_BLOCKS).collect_vec());
    down.iter().map(|row| across.iter().map(|column| row + column).collect()).collect()
}
