//! The usual strategies, as placements of a network's tensors.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::megatron::Megatron;
use super::{Network, devices_of, names, placement};
use crate::error::{Result, refuse};
use crate::mesh::{Mesh, Sharding};
use crate::tensor::shape;
use crate::tiles::Placement;
use crate::writing::notation::{and_list, counted, grouped};

#[derive(Clone, Copy)]
struct Strategy {
    title: &'static str,
    splits_batch: bool,
    /// Whether the weights are split too, over the mesh axes that split the batch.
    splits_weights: bool,
    splits_layers: bool,
}

const fn strategy(
    title: &'static str,
    [splits_batch, splits_weights, splits_layers]: [bool; 3],
) -> Strategy {
    Strategy { title, splits_batch, splits_weights, splits_layers }
}

const STRATEGIES: [Strategy; 5] = [
    strategy("Data parallel", [true, false, false]),
    strategy("FSDP", [true, true, false]),
    strategy("Megatron", [false, false, true]),
    strategy("Data + Megatron", [true, false, true]),
    strategy("FSDP + Megatron", [true, true, true]),
];

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Preset {
    pub title: &'static str,
    /// None if it does not fit.
    #[cfg_attr(target_family = "wasm", tsify(type = "Record<string, Placement> | undefined"))]
    pub placement: Option<BTreeMap<String, Placement>>,
    /// Sentences on what it does and where it falls short, or else on why it does not fit.
    pub notes: Vec<String>,
    /// Whether the scene's tensors are already placed in this way.
    pub is_applied: bool,
}

pub fn presets(network: &Network, mesh: &Mesh) -> Vec<Preset> {
    let run = network.run;
    // What the code places stays so unless a placement says otherwise.
    let coded = run.scene().script.iter().flat_map(|script| script.shardings.keys());
    let coded = coded.filter_map(|name| run.id(name).ok()).collect_vec();
    let preset = |strategy: Strategy| {
        let title = strategy.title;
        let Placer { placed, notes, .. } = match Placer::new(network, mesh, strategy, &coded) {
            Ok(placer) => placer,
            Err(error) => {
                let notes = vec![format!("{title} does not fit: {}.", error.reason())];
                return Preset { title, placement: None, notes, is_applied: false };
            }
        };
        // Placing an input as copied is the same as not placing it.
        let said = |id: usize, own: &Option<Sharding>| {
            let is_result = run.topology().producer(id).is_some();
            own.clone().filter(|axes| is_result || axes.iter().any(|over| !over.is_empty()))
        };
        let mut pairs = placed.iter().zip(&run.plan().sharded).enumerate();
        let is_applied = pairs.all(|(id, (own, scenes))| said(id, own) == said(id, scenes));
        let named = placed.iter().enumerate().filter_map(|(id, own)| {
            let sharding = if coded.contains(&id) { own.clone() } else { said(id, own) };
            Some((run.topology().names[id].clone(), placement(&sharding?, mesh)))
        });
        Preset { title, placement: Some(named.collect()), notes, is_applied }
    };
    STRATEGIES.into_iter().map(preset).collect()
}

struct Placer<'a> {
    network: &'a Network<'a>,
    mesh: &'a Mesh,
    /// The mesh axes that split the batch, and those that split the layers.
    data: Vec<usize>,
    model: Vec<usize>,
    /// By id, the axis of each tensor that the layers' mesh axes split.
    features: Vec<Option<usize>>,
    /// The sharding that is chosen for each tensor, by id.
    placed: Vec<Option<Sharding>>,
    notes: Vec<String>,
}

impl<'a> Placer<'a> {
    fn new(
        network: &'a Network,
        mesh: &'a Mesh,
        strategy: Strategy,
        coded: &[usize],
    ) -> Result<Self> {
        let (count, mut data) = (network.is_fed.len(), (0..mesh.axes().len()).collect_vec());
        let model = match (strategy.splits_batch, strategy.splits_layers) {
            (true, true) if data.len() == 1 => {
                refuse!(
                    "it takes one mesh axis for the batch and another for the layers, and the mesh has only {mesh}"
                )
            }
            (true, true) => data.split_off(data.len() - 1),
            (true, false) => vec![],
            (false, _) => std::mem::take(&mut data),
        };
        let (features, placed) = (vec![None; count], vec![None; count]);
        let mut placer = Self { network, mesh, data, model, features, placed, notes: vec![] };
        let (mut results, mut shortfalls) = (vec![], vec![]);
        if strategy.splits_batch {
            shortfalls.extend(placer.check_batch(strategy)?);
        }
        if strategy.splits_layers {
            let Megatron { split, placed, notes, .. } =
                Megatron::new(network, mesh, &placer.model)?;
            (placer.features, results) = (split, placed);
            shortfalls.extend(notes);
            placer.notes.push(format!(
                "Each pair of layers is split over {}: the first by its outputs, or heads, and the second by its inputs. A pair takes one all-reduce each way.",
                and_list(&names(mesh, &placer.model))
            ));
        }
        if strategy.splits_weights {
            results.extend(placer.results_led_by_weights());
        }
        for id in network.inputs.iter().chain(coded).copied().chain(results) {
            placer.placed[id] = Some(placer.meant(id));
        }
        if strategy.splits_weights {
            shortfalls.extend(placer.split_weights()?);
        }
        if placer.data.len().max(placer.model.len()) > 1 {
            shortfalls.push("A collective runs along one mesh axis at a time, so one long axis would need fewer.".into());
        }
        placer.notes = [placer.notes.join(" ")].into_iter().chain(shortfalls).collect();
        Ok(placer)
    }

    fn described(&self, id: usize) -> String {
        format!("{} ({})", self.network.run.title(id), shape::describe(self.network.shape(id)))
    }

    /// Gives a note if the rows of the batch meet somewhere.
    fn check_batch(&mut self, strategy: Strategy) -> Result<Option<String>> {
        let (network, over) = (self.network, and_list(&names(self.mesh, &self.data)));
        let Some(batch @ (id, axis)) = network.batch else {
            refuse!("it splits a batch, and no input of this scene has an axis")
        };
        let (size, run) = (network.shape(id)[axis], network.run);
        if size % self.mesh.parts(&self.data) != 0 {
            refuse!(
                "the batch is axis {axis} of {}, and its size of {} does not divide among {}",
                self.described(id),
                grouped(size as u64),
                devices_of(self.mesh, &self.data)
            );
        }
        let weights = match strategy {
            _ if network.weights.is_empty() => "",
            Strategy { splits_weights: true, .. } => {
                " So is each weight: it is gathered whenever it is read, and its gradient is reduce-scattered."
            }
            _ => " The weights are copied along that, and their gradients are all-reduced.",
        };
        self.notes.push(format!(
            "The batch, axis {axis} of {}, is split over {over}.{weights}",
            run.title(id)
        ));
        let dimension = &network.dimensions[network.place(batch)];
        let first = dimension.whole_in.iter().chain(&dimension.summed_in).min();
        Ok(first.map(|&step| {
            let title = run.title(run.topology().result(step));
            format!("The step that makes {title} works across the batch, so the devices exchange activations there too.")
        }))
    }

    /// A tensor's intended sharding, apart from FSDP's split of a weight.
    fn meant(&self, id: usize) -> Sharding {
        let shape = self.network.shape(id);
        let mut sharding = vec![vec![]; shape.len()];
        let batch = self.network.batch_axis(id);
        if let Some(axis) =
            batch.filter(|&axis| shape[axis].is_multiple_of(self.mesh.parts(&self.data)))
        {
            sharding[axis].clone_from(&self.data);
        }
        if let Some(axis) = self.features[id] {
            sharding[axis].clone_from(&self.model);
        }
        sharding
    }

    /// The results that must be placed to keep the batch's split. The rule prefers the earliest
    /// operand's split, and for these that is a weight's.
    fn results_led_by_weights(&self) -> Vec<usize> {
        let (network, topology) = (self.network, self.network.run.topology());
        let is_led = |&&step: &&usize| {
            !network.labellings[step].is_elementwise && !network.is_fed[topology.inputs[step][0]]
        };
        let results = network.steps.iter().filter(is_led).map(|&step| topology.result(step));
        results.filter(|&id| network.batch_axis(id).is_some()).collect()
    }

    /// Splits each weight along its first axis that divides. Returns a note if some weight has
    /// none.
    fn split_weights(&mut self) -> Result<Option<String>> {
        let (network, mesh) = (self.network, self.mesh);
        // If a table of positions were split by its rows, it would give partial sums, and would not
        // be gathered.
        let of_positions = network.lookups().filter(|&(step, _)| !network.has_fed_result(step));
        let avoided = of_positions.map(|(_, rows)| rows).collect_vec();
        let mut copied = vec![];
        for &id in &network.weights {
            let (mut sharding, shape) = (self.meant(id), network.shape(id));
            let divides = |&axis: &usize| {
                shape[axis] % (mesh.parts(&sharding[axis]) * mesh.parts(&self.data)) == 0
            };
            let cost = |&axis: &usize| (avoided.contains(&(id, axis)), !sharding[axis].is_empty());
            match (0..shape.len()).filter(divides).min_by_key(cost) {
                Some(axis) => sharding[axis].extend(&self.data),
                None => copied.push(id),
            }
            self.placed[id] = Some(sharding);
        }
        let Some(&first) = copied.first() else {
            if network.weights.is_empty() {
                refuse!("it splits the weights, and this scene has none");
            }
            return Ok(None);
        };
        let subject = match copied.len() - 1 {
            0 => self.described(first),
            others => {
                format!("{} or of {}", self.described(first), counted(others as u64, "more weight"))
            }
        };
        let among = devices_of(mesh, &self.data);
        if copied.len() == network.weights.len() {
            refuse!("no axis of {subject} divides among {among}");
        }
        Ok(Some(format!(
            "No axis of {subject} divides among {among}. Such a weight stays copied, where a real FSDP would pad it."
        )))
    }
}
