//! Every form that a scene's tensors and gradients take on its mesh, and how each is made.

use itertools::Itertools;

use super::Direction;
use crate::mesh::choice::{Choice, LabelledTensor};
use crate::mesh::moves::moves;
use crate::mesh::{Layout, Mesh, Move, Sharding};
use crate::ops::{Labelling, Read};
use crate::scene::Run;
use crate::script::InputRole;

pub struct MeshPlan {
    pub mesh: Mesh,
    /// Every form, in the order in which they are made. The other fields are indices into this
    /// list.
    pub all: Vec<Sharded>,
    /// By id, the form in which each tensor is stored. `gradients` has the same for its gradient.
    pub values: Vec<usize>,
    pub gradients: Vec<Option<usize>>,
    /// The labels of each step's axes.
    pub labellings: Vec<Labelling>,
}

/// A tensor, or a share of its gradient, in one layout.
pub struct Sharded {
    pub id: usize,
    pub is_gradient: bool,
    pub layout: Layout,
    pub making: Making,
}

pub enum Making {
    /// The devices start with it: an input, the upstream gradient, or a gradient of zeros.
    Given,
    /// Each device runs a step on its shards. With a slot, it works out that input's gradient.
    Computed {
        step: usize,
        slot: Option<usize>,
        choice: Choice,
        operands: Vec<(OperandRole, usize)>,
    },
    /// It is `source` after one move. `purpose` is the computation that reads it, unless it is on
    /// its way to being stored.
    Moved { source: usize, by: Move, pass: Direction, step: usize, purpose: Option<usize> },
    /// The sum of some shares of one gradient, which all have the same layout.
    Added(Vec<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandRole {
    /// The gradient that arrives at the step's result.
    Gradient,
    Read(Read),
}

impl OperandRole {
    /// The tensor whose axis labels this operand has.
    pub fn like(self) -> Read {
        if let Self::Read(read) = self { read } else { Read::Result }
    }
}

impl Sharded {
    /// What it is made from.
    pub fn sources(&self) -> Vec<usize> {
        match &self.making {
            Making::Given => vec![],
            Making::Computed { operands, .. } => operands.iter().map(|(_, own)| *own).collect(),
            Making::Moved { source, .. } => vec![*source],
            Making::Added(shares) => shares.clone(),
        }
    }
}

impl MeshPlan {
    pub fn new(run: &Run, mesh: &Mesh) -> Self {
        let (topology, count) = (run.topology(), run.topology().names.len());
        let labellings = run.ops().iter().enumerate().map(|(k, op)| op.labelling(&run.operands(k)));
        let (values, gradients) = (vec![0; count], vec![None; count]);
        let plan = Self {
            mesh: mesh.clone(),
            all: vec![],
            values,
            gradients,
            labellings: labellings.collect(),
        };
        let mut planner = Planner { run, plan, brought: vec![] };
        for id in (0..count).filter(|&id| topology.producer(id).is_none()) {
            let copied = || Layout::copied(run.plan().operands[id].shape().len());
            let layout = run.plan().sharded[id].clone().map_or_else(copied, Layout::from);
            planner.plan.values[id] = planner.add(id, false, layout, Making::Given);
        }
        (0..topology.step_count()).for_each(|step| planner.forward(step));
        planner.backward();
        planner.plan
    }
}

struct Planner<'a> {
    run: &'a Run,
    plan: MeshPlan,
    /// What the current pass of the current step has moved: pairs of a stored tensor and a form of
    /// it.
    brought: Vec<(usize, usize)>,
}

impl Planner<'_> {
    fn add(&mut self, id: usize, is_gradient: bool, layout: Layout, making: Making) -> usize {
        self.plan.all.push(Sharded { id, is_gradient, layout, making });
        self.plan.all.len() - 1
    }

    fn sharding(&self, id: usize) -> Sharding {
        self.plan.all[self.plan.values[id]].layout.sharding.clone()
    }

    fn forward(&mut self, step: usize) {
        let (id, placed) = (self.run.topology().result(step), &self.run.plan().sharded);
        self.brought.clear();
        let made = self.computed(step, None, placed[id].as_ref());
        let stored =
            placed[id].clone().unwrap_or_else(|| self.plan.all[made].layout.sharding.clone());
        self.plan.values[id] = self.moved(made, &stored, Direction::Forward, step);
    }

    /// By id, whether a tensor depends on neither the weights that code trains nor its data. No device
    /// works out the gradient of a buffer, a frozen weight, or a mask that is broadcast over the batch.
    fn constants(&self) -> Vec<bool> {
        let (run, topology) = (self.run, self.run.topology());
        let script = run.scene().script.as_ref().filter(|script| !script.leaves.is_empty());
        let mut is_constant = vec![script.is_some(); topology.names.len()];
        let Some(script) = script else { return is_constant };
        let size = |id: usize| run.plan().operands[id].signature.size();
        let mut is_broadcast = vec![false; is_constant.len()];
        let results = (0..topology.step_count()).rev().map(|step| topology.result(step));
        for id in results.chain(topology.given()) {
            let broadcasts = |(step, _): (usize, usize)| {
                let result = topology.result(step);
                is_broadcast[result]
                    || (self.plan.labellings[step].is_elementwise && size(id) < size(result))
            };
            is_broadcast[id] = topology.uses(id).count() > 0 && topology.uses(id).all(broadcasts);
        }
        for input in script.inputs.iter().filter(|input| input.role == InputRole::Data) {
            let is_given = script.given.contains(&input.name);
            if let Some(id) = topology.find(&input.name) {
                is_constant[id] = is_broadcast[id] && !is_given;
            }
        }
        script
            .leaves
            .iter()
            .filter_map(|name| topology.find(name))
            .for_each(|id| is_constant[id] = false);
        for id in topology.results() {
            is_constant[id] =
                is_constant[id] && topology.sources(id).iter().all(|&own| is_constant[own]);
        }
        is_constant
    }

    fn backward(&mut self) {
        let (run, topology) = (self.run, self.run.topology());
        let is_constant = self.constants();
        let is_wanted =
            |id: usize| run.has_gradient(id) && run.reach(id).refusal.is_none() && !is_constant[id];
        let is_given = |id: usize| id == topology.last() || run.reach(id).contributions.is_empty();
        for id in topology.tensors().filter(|&id| is_wanted(id) && is_given(id)) {
            self.plan.gradients[id] =
                Some(self.add(id, true, self.sharding(id).into(), Making::Given));
        }
        let mut shares = vec![vec![]; topology.names.len()];
        for step in (0..topology.step_count()).rev() {
            self.brought.clear();
            for (slot, &id) in topology.inputs[step].iter().enumerate() {
                let contributions = &run.reach(id).contributions;
                if !is_wanted(id) || is_given(id) || !contributions.contains(&(step, slot)) {
                    continue;
                }
                let stored = self.sharding(id);
                let share = self.computed(step, Some(slot), Some(&stored));
                // A partial share waits for any others like it, so that they need one collective.
                let is_partial = !self.plan.all[share].layout.partial.is_empty();
                shares[id].push(if is_partial {
                    share
                } else {
                    self.moved(share, &stored, Direction::Backward, step)
                });
                if shares[id].len() == contributions.len() {
                    self.plan.gradients[id] =
                        Some(self.total(std::mem::take(&mut shares[id]), &stored, step));
                }
            }
        }
    }

    fn total(&mut self, shares: Vec<usize>, stored: &Sharding, step: usize) -> usize {
        let layouts =
            shares.iter().map(|&own| self.plan.all[own].layout.clone()).unique().collect_vec();
        let mut sums = vec![];
        for layout in layouts {
            let alike = shares.iter().copied().filter(|&own| self.plan.all[own].layout == layout);
            let sum = self.added(alike.collect());
            sums.push(self.moved(sum, stored, Direction::Backward, step));
        }
        self.added(sums)
    }

    fn added(&mut self, shares: Vec<usize>) -> usize {
        let Sharded { id, layout, .. } = &self.plan.all[shares[0]];
        if let [only] = shares[..] {
            only
        } else {
            self.add(*id, true, layout.clone(), Making::Added(shares))
        }
    }

    /// Moves a step's operands to the layouts that the rule chooses, and adds the form that the
    /// devices then compute.
    fn computed(&mut self, step: usize, slot: Option<usize>, placed: Option<&Sharding>) -> usize {
        let (run, labelling) = (self.run, self.plan.labellings[step].clone());
        let id_of = |read| match read {
            Read::Input(slot) => run.topology().inputs[step][slot],
            Read::Result => run.topology().result(step),
        };
        let roles = match slot {
            None => (0..labelling.inputs.len())
                .map(|slot| OperandRole::Read(Read::Input(slot)))
                .collect_vec(),
            Some(slot) => [OperandRole::Gradient]
                .into_iter()
                .chain(labelling.reads[slot].iter().copied().map(OperandRole::Read))
                .collect(),
        };
        let stored = |role: OperandRole| match role {
            OperandRole::Gradient => self.plan.gradients[id_of(Read::Result)]
                .expect("a gradient is whole before it is read"),
            OperandRole::Read(read) => self.plan.values[id_of(read)],
        };
        let stored = roles.into_iter().map(|role| (role, stored(role))).collect_vec();
        let labelled = |read, sharding| LabelledTensor {
            axes: labelling.axes(read),
            shape: run.plan().operands[id_of(read)].shape(),
            sharding,
        };
        let operands = stored
            .iter()
            .map(|&(role, own)| labelled(role.like(), Some(&self.plan.all[own].layout.sharding)));
        let (made, pass) = slot.map_or((Read::Result, Direction::Forward), |slot| {
            (Read::Input(slot), Direction::Backward)
        });
        let choice = Choice::new(
            &operands.collect_vec(),
            labelled(made, placed),
            labelling.is_elementwise,
            &self.plan.mesh,
        );
        let (first, mut operands) = (self.plan.all.len(), vec![]);
        for (role, own) in stored {
            let needed = choice.needed(labelling.axes(role.like()));
            let mut forms =
                self.brought.iter().filter(|(source, _)| *source == own).map(|(_, form)| *form);
            let known = forms.find(|&form| self.plan.all[form].layout == needed);
            let form = known.unwrap_or_else(|| self.moved(own, &needed.sharding, pass, step));
            self.brought.push((own, form));
            operands.push((role, form));
        }
        let (layout, own) = (choice.made(labelling.axes(made)), self.plan.all.len());
        for sharded in &mut self.plan.all[first..] {
            if let Making::Moved { purpose, .. } = &mut sharded.making {
                *purpose = Some(own);
            }
        }
        self.add(
            id_of(made),
            slot.is_some(),
            layout,
            Making::Computed { step, slot, choice, operands },
        )
    }

    fn moved(&mut self, source: usize, to: &Sharding, pass: Direction, step: usize) -> usize {
        let Sharded { id, is_gradient, ref layout, .. } = self.plan.all[source];
        moves(layout, to).into_iter().fold(source, |source, by| {
            self.add(
                id,
                is_gradient,
                by.to.clone(),
                Making::Moved { source, by, pass, step, purpose: None },
            )
        })
    }
}
