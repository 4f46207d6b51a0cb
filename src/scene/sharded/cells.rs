//! Runs a plan. Each device computes on its own shards, and collectives move their cells.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::{Making, MeshPlan, OperandRole, Sharded};
use crate::error::{Result, refuse};
use crate::kernels::from_bits;
use crate::limits::{MAX_RUNNING_DEVICES, MAX_SHARD_WORK};
use crate::mesh::choice::Choice;
use crate::mesh::{Mesh, Shards, block_of, in_place};
use crate::ops::{Labelling, OnShards, Op, Operand, Read, Typing};
use crate::scene::Run;
use crate::scene::plan::check_budget;
use crate::tensor::{Signature, Tensor};

/// The shards that have been worked out, by their indices in the plan.
#[derive(Default)]
pub struct Known {
    shards: BTreeMap<usize, Shards>,
    bytes: u64,
}

impl Run {
    /// What a device holds of one of the plan's tensors.
    pub(crate) fn held(&self, sharded: usize, device: usize) -> Result<Tensor> {
        let mesh = &self.mesh_plan()?.mesh;
        mesh.check_device(device)?;
        Ok(self.shards(sharded)?.on(device, mesh).clone())
    }

    pub(crate) fn shards(&self, wanted: usize) -> Result<Shards> {
        let (plan, mut known) = (self.mesh_plan()?, self.on_mesh.cells.borrow_mut());
        self.check_values()?;
        if plan.mesh.devices() > MAX_RUNNING_DEVICES {
            refuse!(as Limit, at "mesh", "the mesh {} has {} devices, and only those of up to {MAX_RUNNING_DEVICES} are run cell by cell", plan.mesh, plan.mesh.devices());
        }
        let (mut missing, mut open) = (BTreeSet::new(), vec![wanted]);
        while let Some(own) = open.pop() {
            if !known.shards.contains_key(&own) && missing.insert(own) {
                open.extend(plan.all[own].sources());
            }
        }
        let (bytes, work) = missing
            .iter()
            .map(|&own| self.cost_of(plan, own))
            .fold((0, 0.0), |sum, own| (sum.0 + own.0, sum.1 + own.1));
        check_budget(known.bytes + bytes)?;
        if work > MAX_SHARD_WORK {
            refuse!(as Limit, at "mesh", "running these shards on {} devices would go through {work:.1e} cells, past the limit of {MAX_SHARD_WORK:e}", plan.mesh.devices());
        }
        for own in missing {
            let shards = self.made(plan, &plan.all[own], &known.shards)?;
            known.bytes += self.cost_of(plan, own).0;
            known.shards.insert(own, shards);
        }
        Ok(known.shards[&wanted].clone())
    }

    /// The bytes of a tensor's distinct shards, and the cells that are gone through to make them.
    fn cost_of(&self, plan: &MeshPlan, own: usize) -> (u64, f64) {
        let Sharded { id, layout, making, .. } = &plan.all[own];
        let (of, terms) = (&self.plan().operands[*id].signature, plan.mesh.parts(&layout.partial));
        let cells = match making {
            Making::Computed { step, choice, .. }
                if matches!(plan.labellings[*step].on_shards, OnShards::InPlace) =>
            {
                let whole: usize =
                    self.operands(*step).iter().map(|own| own.signature.size()).sum();
                plan.mesh.parts(&choice.used()) as f64 * (whole + of.size()) as f64
            }
            _ => terms as f64 * of.size() as f64,
        };
        (of.bytes() * terms as u64, cells)
    }

    fn made(
        &self,
        plan: &MeshPlan,
        own: &Sharded,
        known: &BTreeMap<usize, Shards>,
    ) -> Result<Shards> {
        let mesh = &plan.mesh;
        match &own.making {
            Making::Given if own.is_gradient => {
                Shards::of(&self.backward(own.id)?, &own.layout, mesh)
            }
            Making::Given => Shards::of(&self.values()[own.id], &own.layout, mesh),
            Making::Moved { source, by, .. } => known[source].moved(by, mesh),
            Making::Added(shares) => Shards::new(own.layout.used(), mesh, |device| {
                let mut shares = shares.iter().map(|share| known[share].on(device, mesh));
                let first = shares.next().expect("a sum has shares").clone();
                shares.try_fold(first, |sum, share| sum.add(share))
            }),
            &Making::Computed { step, slot, ref choice, ref operands } => {
                let work = Work::new(self, step, &plan.labellings[step], choice, mesh)?;
                Shards::new(choice.used(), mesh, |device| {
                    let operands =
                        operands.iter().map(|(role, own)| (*role, known[own].on(device, mesh)));
                    work.on(device, slot, &operands.collect_vec())
                })
                .map_err(|error| self.scene().blame(step, error))
            }
        }
    }
}

/// One step as its devices run it.
struct Work<'a> {
    labelling: &'a Labelling,
    choice: &'a Choice,
    mesh: &'a Mesh,
    /// The types and shapes of the whole inputs.
    inputs: Vec<Operand>,
    output: &'a Signature,
    op: Op,
}

impl<'a> Work<'a> {
    fn new(
        run: &'a Run,
        step: usize,
        labelling: &'a Labelling,
        choice: &'a Choice,
        mesh: &'a Mesh,
    ) -> Result<Self> {
        let (scene, op) = (run.scene(), &run.ops()[step]);
        let whole = Self {
            labelling,
            choice,
            mesh,
            inputs: run.operands(step),
            output: op.output(),
            op: op.clone(),
        };
        let shard = |(slot, own): (usize, &Operand)| Operand {
            signature: whole.shard(Read::Input(slot)),
            ..*own
        };
        let shards = whole.inputs.iter().enumerate().map(shard).collect_vec();
        let op = match labelling.on_shards {
            _ if choice.used().is_empty() => return Ok(whole),
            OnShards::InPlace => return Ok(whole),
            OnShards::Same => {
                scene.dialect(step).resolve(&scene.steps[step], scene.setting(&shards))
            }
            OnShards::Shaped(step) => {
                let shape = whole.shard(Read::Result).shape.iter().map(|&len| len as i64).collect();
                step(shape).resolve(&shards, &Typing::DEFAULT)
            }
        };
        Ok(Self { op: op.map_err(|error| scene.blame(step, error))?, ..whole })
    }

    fn whole(&self, read: Read) -> &Signature {
        match read {
            Read::Input(slot) => &self.inputs[slot].signature,
            Read::Result => self.output,
        }
    }

    fn shard(&self, read: Read) -> Signature {
        self.choice.needed(self.labelling.axes(read)).shard(self.whole(read), self.mesh)
    }

    /// Runs the step on one device. With a slot, it returns that input's gradient instead.
    fn on(
        &self,
        device: usize,
        slot: Option<usize>,
        held: &[(OperandRole, &Tensor)],
    ) -> Result<Tensor> {
        let Self { labelling, choice, mesh, op, .. } = self;
        let is_in_place = matches!(labelling.on_shards, OnShards::InPlace);
        let block =
            |read| choice.needed(labelling.axes(read)).block(&self.whole(read).shape, mesh, device);
        let summed = choice.made(&labelling.result).partial;
        // What the formula does not read is not sent, and zeros stand in for it.
        let operand = |role: OperandRole| {
            let is_left_out = slot.is_none()
                && mesh.part(device, &summed) > 0
                && labelling.addend.is_some_and(|own| role == OperandRole::Read(Read::Input(own)));
            let shard = held
                .iter()
                .find(|(own, _)| *own == role && !is_left_out)
                .map(|(_, shard)| (*shard).clone());
            let shard = shard.map_or_else(|| Tensor::full(&self.shard(role.like()), 0), Ok)?;
            if is_in_place {
                in_place(&shard, &block(role.like()), &self.whole(role.like()).shape)
            } else {
                Ok(shard)
            }
        };
        let inputs: Vec<_> = (0..self.inputs.len())
            .map(|slot| operand(OperandRole::Read(Read::Input(slot))))
            .try_collect()?;
        let made = match slot {
            None => op.forward(&inputs)?,
            Some(slot) => {
                // Some elementwise gradients read the result too. A device that has all the
                // operands works it out again.
                let has_operands = labelling.is_elementwise
                    && labelling.reads[slot].len() == inputs.len()
                    && !labelling.reads[slot].contains(&Read::Result);
                let y = if has_operands {
                    op.forward(&inputs)?
                } else {
                    operand(OperandRole::Read(Read::Result))?
                };
                op.backward(slot, &inputs, &y, &operand(OperandRole::Gradient)?)?
            }
        };
        let made = if is_in_place {
            block_of(&made, &block(slot.map_or(Read::Result, Read::Input)))?
        } else {
            made
        };
        if !labelling.is_mean || summed.is_empty() {
            return Ok(made);
        }
        // Each device has divided by its own count of cells, which is only a part of the whole
        // count.
        let (cells, parts) = (made.cells()?, mesh.parts(&summed) as f64);
        from_bits(&made.signature(), |i| Ok(made.dtype().encode_float(cells.number(i) / parts)))
    }
}
