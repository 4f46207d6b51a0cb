//! What each device holds, sends and computes in one step of training. All devices are alike.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::network::{Network, is_product};
use crate::error::Result;
use crate::mesh::Collective;
use crate::ops::{Read, Step};
use crate::scene::sharded::{Making, MeshPlan, OperandRole, Sharded};
use crate::scene::{Direction, Run};
use crate::tensor::shape;

/// The bytes of a float in mixed precision, and of one that its optimiser keeps.
const HALF: f64 = 2.0;
const SINGLE: f64 = 4.0;

/// How a network is trained.
#[derive(Clone, Copy, Default, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct Regime {
    pub optimizer: OptimizerKind,
    /// How many tensors the optimiser keeps for each weight. It overrides the count of `optimizer`.
    #[cfg_attr(target_family = "wasm", tsify(optional))]
    pub states: Option<u8>,
    /// Whether precision is mixed. Then every float has 16 bits, except in the optimiser, which
    /// also keeps a 32-bit copy of each weight.
    pub is_mixed: bool,
    /// ZeRO's stage. From 1 the optimiser is shared out, from 2 the gradients, and at 3 the weights.
    pub zero: u8,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum OptimizerKind {
    Sgd,
    Momentum,
    #[default]
    Adam,
}

#[derive(Default, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Sizes {
    pub devices: usize,
    /// The cells of the whole network's weights.
    pub parameters: f64,
    pub memory: DeviceMemory,
    pub per_parameter: Option<PerParameter>,
    /// Whether ZeRO finds any copies of a weight to share out.
    pub has_replicas: bool,
    pub traffic: Vec<Sent>,
    pub sent: f64,
    /// The operations in the products and convolutions of both passes. A multiply-add counts as
    /// two.
    pub operations: f64,
}

/// What one device holds, in bytes.
#[derive(Default, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct DeviceMemory {
    pub weights: f64,
    pub gradients: f64,
    pub optimizer: f64,
    /// The sum of the three fields above.
    pub state: f64,
    /// The other inputs: the batch, its labels, masks and buffers.
    pub inputs: f64,
    /// The results that the backward pass reads.
    pub activations: f64,
    /// The largest tensor that is gathered for one step, and then dropped.
    pub gathered: f64,
    pub total: f64,
}

/// The bytes of a device's state for each parameter of the network.
#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct PerParameter {
    pub bytes: f64,
    /// Such as `4 + 12/N` and that N, if every weight is shared out alike.
    pub formula: Option<(String, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Forward,
    Backward,
    Update,
}

/// The collectives of one kind.
#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Sent {
    pub phase: Phase,
    #[cfg_attr(target_family = "wasm", tsify(type = "CollectiveOp"))]
    pub op: Collective,
    pub over: String,
    pub count: usize,
    pub bytes: f64,
}

/// For a weight, its gradient and its optimiser: the bytes of a cell, and among how many devices they are shared.
type Shares = [(f64, usize); 3];

impl Sizes {
    pub fn of(run: &Run, regime: &Regime) -> Result<Self> {
        Self::of_network(&Network::of(run), regime)
    }

    pub fn of_network(network: &Network, &regime: &Regime) -> Result<Self> {
        let plan = network.run.mesh_plan()?;
        let sizes = Self { devices: plan.mesh.devices(), ..Self::default() };
        let mut counter = Counter { network, plan, regime, sizes };
        let replicas = counter.replicas();
        let reduced = counter.count_collectives(&replicas);
        counter.count_weights(&replicas, &reduced);
        counter.count_steps();
        let mut sizes = counter.sizes;
        sizes.traffic.sort_by_key(|own| own.phase);
        sizes.sent = sizes.traffic.iter().fold(0.0, |sum, own| sum + own.bytes);
        let own = &mut sizes.memory;
        own.total = own.state + own.inputs + own.activations + own.gathered;
        Ok(sizes)
    }
}

/// A bit for each mesh axis.
type AxisSet = u32;

struct Counter<'a> {
    network: &'a Network<'a>,
    plan: &'a MeshPlan,
    regime: Regime,
    sizes: Sizes,
}

impl Counter<'_> {
    fn width(&self, id: usize) -> f64 {
        let dtype = self.network.run.plan().operands[id].signature.dtype;
        if self.regime.is_mixed && dtype.is_float() { HALF } else { dtype.width() as f64 }
    }

    fn cells(&self, id: usize) -> f64 {
        shape::cell_count(self.network.shape(id)) as f64
    }

    /// The bytes of one device's shard of a form.
    fn bytes(&self, form: usize) -> f64 {
        let Sharded { id, layout, .. } = &self.plan.all[form];
        self.cells(*id) / self.plan.mesh.parts(&layout.sharding.concat()) as f64 * self.width(*id)
    }

    /// Whether a form is really worked out. The plan may give a mask or a frozen weight a gradient,
    /// which nobody needs.
    fn is_wanted(&self, form: usize) -> bool {
        let form = match self.plan.all[form].making {
            Making::Moved { purpose: Some(reader), .. } => reader,
            _ => form,
        };
        let Sharded { id, is_gradient, .. } = self.plan.all[form];
        !is_gradient || self.network.is_fed[id] || self.network.is_trained[id]
    }

    /// By id, the mesh axes that split the batch and along which a weight, or one that it comes from, is copied.
    fn replicas(&self) -> Vec<AxisSet> {
        let (network, MeshPlan { mesh, all, values, .. }) = (self.network, self.plan);
        let of_batch =
            network.batch.map_or(&[][..], |(id, axis)| &all[values[id]].layout.sharding[axis]);
        let mut replicas = vec![0; values.len()];
        for &id in &network.weights {
            let is_copied = |&&over: &&usize| {
                mesh.size(over) > 1 && all[values[id]].layout.split_by(over).is_none()
            };
            replicas[id] = of_batch.iter().filter(is_copied).map(|over| 1 << over).sum();
        }
        let topology = network.run.topology();
        for id in topology.results().filter(|&id| !network.is_fed[id]) {
            replicas[id] = topology.sources(id).iter().fold(0, |set, &own| set | replicas[own]);
        }
        replicas
    }

    fn send(&mut self, phase: Phase, op: Collective, over: usize, bytes: f64) {
        let (traffic, over) = (&mut self.sizes.traffic, &self.plan.mesh.axes()[over].name);
        match traffic.iter_mut().find(|own| (own.phase, own.op, &own.over) == (phase, op, over)) {
            Some(own) => (own.count, own.bytes) = (own.count + 1, own.bytes + bytes),
            None => traffic.push(Sent { phase, op, over: over.clone(), count: 1, bytes }),
        }
    }

    /// Counts the collectives, except the all-reduces that ZeRO replaces. Returns the mesh axes of
    /// those, by id.
    fn count_collectives(&mut self, replicas: &[AxisSet]) -> Vec<AxisSet> {
        let (run, MeshPlan { mesh, all, .. }) = (self.network.run, self.plan);
        let (mut reduced, mut rings) = (vec![0; replicas.len()], vec![1; all.len()]);
        for (form, &Sharded { id, is_gradient, ref making, .. }) in all.iter().enumerate() {
            let Making::Moved { source, by, pass, purpose, .. } = making else { continue };
            let Some(op) = by.collective.filter(|_| mesh.size(by.over) > 1 && self.is_wanted(form))
            else {
                continue;
            };
            let is_among_replicas = is_gradient && replicas[id] & (1 << by.over) != 0;
            if self.regime.zero > 0 && op == Collective::AllReduce && is_among_replicas {
                reduced[id] |= 1 << by.over;
                continue;
            }
            let of = &run.plan().operands[id].signature;
            let phase = if *pass == Direction::Forward { Phase::Forward } else { Phase::Backward };
            // All-reduces of one tensor in a row are one ring, so each further axis has only a share to add up.
            let shares = if op == Collective::AllReduce { rings[*source] } else { 1 };
            if op == Collective::AllReduce {
                rings[form] = shares * mesh.size(by.over);
            }
            let cells = by.bytes(of, mesh) / of.dtype.width() as f64 / shares as f64;
            self.send(phase, op, by.over, cells * self.width(id));
            if op == Collective::AllGather && purpose.is_some() {
                self.sizes.memory.gathered = self.sizes.memory.gathered.max(self.bytes(form));
            }
        }
        for step in (0..run.topology().step_count()).rev() {
            let own = reduced[run.topology().result(step)];
            run.topology().inputs[step].iter().for_each(|&id| reduced[id] |= own);
        }
        reduced
    }

    fn count_weights(&mut self, replicas: &[AxisSet], reduced: &[AxisSet]) {
        let (network, MeshPlan { mesh, all, values, .. }) = (self.network, self.plan);
        let mut kinds: Vec<Shares> = vec![];
        for &id in &network.weights {
            let copies =
                (0..mesh.axes().len()).filter(|over| replicas[id] & (1 << over) != 0).collect_vec();
            let parts = mesh.parts(&all[values[id]].layout.used());
            let among =
                |stage: u8| parts * if self.regime.zero >= stage { mesh.parts(&copies) } else { 1 };
            let [gradient, optimizer] = if network.is_trained[id] {
                [self.width(id), self.optimizer_width(id)]
            } else {
                [0.0; 2]
            };
            let shares = [(self.width(id), among(3)), (gradient, among(2)), (optimizer, among(1))];
            let cells = self.cells(id);
            let DeviceMemory { weights, gradients, optimizer, state, .. } = &mut self.sizes.memory;
            for (sum, (width, among)) in [weights, gradients, optimizer].into_iter().zip(shares) {
                *sum += cells * width / among as f64;
                *state += cells * width / among as f64;
            }
            self.sizes.parameters += cells;
            self.sizes.has_replicas |= !copies.is_empty();
            self.count_zero(id, &copies, reduced[id]);
            kinds.push(shares);
        }
        let Sizes { parameters, memory, per_parameter, .. } = &mut self.sizes;
        *per_parameter = (*parameters > 0.0).then(|| PerParameter {
            bytes: memory.state / *parameters,
            formula: kinds.iter().all_equal_value().ok().and_then(formula),
        });
    }

    fn optimizer_width(&self, id: usize) -> f64 {
        let moments = match self.regime.optimizer {
            OptimizerKind::Sgd => 0.0,
            OptimizerKind::Momentum => 1.0,
            OptimizerKind::Adam => 2.0,
        };
        let moments = self.regime.states.map_or(moments, f64::from);
        if self.regime.is_mixed { (1.0 + moments) * SINGLE } else { moments * self.width(id) }
    }

    /// Counts ZeRO's traffic for one weight. A device needs the sum of only its share of the
    /// gradient. It updates that share of the weight, which is then gathered at once, or at stage 3
    /// for each pass.
    fn count_zero(&mut self, id: usize, copies: &[usize], reduced: AxisSet) {
        let gathers: &[Phase] = match self.regime.zero {
            0 => return,
            1 | 2 if self.network.is_trained[id] => &[Phase::Update],
            1 | 2 => &[],
            _ => &[Phase::Forward, Phase::Backward],
        };
        let mut held = self.bytes(self.plan.values[id]);
        if gathers.contains(&Phase::Forward) && !copies.is_empty() {
            self.sizes.memory.gathered = self.sizes.memory.gathered.max(held);
        }
        for &over in copies {
            let share = held / self.plan.mesh.size(over) as f64;
            for &phase in gathers {
                self.send(phase, Collective::AllGather, over, held - share);
            }
            if self.network.is_trained[id] && reduced & (1 << over) != 0 {
                self.send(Phase::Backward, Collective::ReduceScatter, over, held - share);
            }
            held = share;
        }
    }

    fn count_steps(&mut self) {
        let (network, MeshPlan { mesh, all, values, .. }) = (self.network, self.plan);
        let (run, mut is_kept) = (network.run, vec![false; all.len()]);
        for (form, Sharded { making, .. }) in all.iter().enumerate() {
            let &Making::Computed { step, slot, ref choice, ref operands } = making else {
                continue;
            };
            if !self.is_wanted(form) {
                continue;
            }
            let is_bias = slot.is_some() && slot == network.labellings[step].addend;
            if is_product(&run.scene().steps[step]) && !is_bias {
                self.sizes.operations +=
                    2.0 * run.ops()[step].multiplications() / mesh.parts(&choice.used()) as f64;
            }
            for (role, _) in operands.iter().filter(|_| slot.is_some()) {
                let id = match *role {
                    OperandRole::Gradient => continue,
                    OperandRole::Read(Read::Input(slot)) => run.topology().inputs[step][slot],
                    OperandRole::Read(Read::Result) => run.topology().result(step),
                };
                is_kept[self.storage(values[id])] = true;
            }
        }
        for form in is_kept.into_iter().positions(|is_kept| is_kept) {
            if !matches!(all[form].making, Making::Given) {
                self.sizes.memory.activations += self.bytes(form);
            }
        }
        for &id in network.inputs.iter().filter(|id| !network.weights.contains(id)) {
            self.sizes.memory.inputs += self.bytes(values[id]);
        }
    }

    /// The form whose memory this one shares, as a view does.
    fn storage(&self, mut form: usize) -> usize {
        use Step::{Broadcast, Reshape, Slice, StopGradient, Subsample, Transpose};
        loop {
            form = match &self.plan.all[form].making {
                Making::Moved { source, by, .. }
                    if by.collective.is_none() || self.plan.mesh.size(by.over) == 1 =>
                {
                    *source
                }
                Making::Computed { step, operands, .. }
                    if matches!(
                        self.network.run.scene().steps[*step],
                        Reshape(_)
                            | Transpose(_)
                            | Broadcast(_)
                            | Slice(_)
                            | Subsample(_)
                            | StopGradient
                    ) =>
                {
                    operands[0].1
                }
                _ => return form,
            };
        }
    }
}

fn formula(shares: &Shares) -> Option<(String, usize)> {
    let shares = shares.iter().filter(|(width, _)| *width > 0.0);
    let (whole, shared): (Vec<_>, Vec<_>) = shares.partition(|(_, among)| *among == 1);
    let among = shared.iter().map(|(_, among)| *among).all_equal_value().ok()?;
    let sum = |part: &[(f64, usize)]| part.iter().map(|(width, _)| width).sum::<f64>();
    let first = if whole.is_empty() { String::new() } else { format!("{} + ", sum(&whole)) };
    Some((format!("{first}{}/N", sum(&shared)), among))
}
