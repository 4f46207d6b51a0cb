//! Where a program's tensors lie among JAX's devices.
//!
//! The code places some of them. The others follow the scene's own rule as they are made, so that a
//! weight still lies in its place once the steps that updated it are forgotten.

use itertools::Itertools;

use super::graph::{Argument, Id, NodeOrigin, RunGraph};
use super::primitives::{array_of, read, runtime};
use super::runtime::Runtime;
use crate::error::{Result, refuse};
use crate::frameworks::Rules;
use crate::mesh::choice::{Choice, LabelledTensor};
use crate::mesh::{Layout, Mesh, Sharding};
use crate::ops::{Labelling, Op, Step};
use crate::python::{Machine, Native, Outcome, Value};
use crate::tiles::{Placement, Spec};

#[derive(Clone)]
pub struct ProgramMesh {
    pub mesh: Mesh,
    /// Whether its axes are JAX's Explicit ones, under which an ambiguous step is an error.
    is_explicit: bool,
    /// Whether `jax.set_mesh` has made it the one on which every step runs.
    is_set: bool,
}

#[derive(Clone, PartialEq)]
pub enum Lying {
    OnMesh { sharding: Sharding, is_asked: bool },
    OnDevice(usize),
}

/// Why the code places a tensor.
#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum PlacingReason {
    /// The tensor comes from outside the mesh, so the devices start with it.
    Arrival,
    /// The step that makes the tensor must leave it in this sharding.
    Constraint,
    /// The tensor is already stored, and is now resharded.
    Move,
}

pub static SHARDINGS: &[Native] = &[
    Native("use_mesh", 3..=3, |m, [axes, is_explicit, is_set, ..]| {
        let mesh = Mesh::new(read::<Vec<(String, i64)>>(m, axes)?)?;
        let (is_explicit, is_set) = (m.truth(is_explicit)?, m.truth(is_set)?);
        runtime(m)?.graph.mesh = Some(ProgramMesh { mesh, is_explicit, is_set });
        Ok(Value::None)
    }),
    Native("place", 3..=3, |m, [x, specs, how, ..]| {
        let (id, specs, how) = (node_of(m, x)?, read::<Vec<Spec>>(m, specs)?, read(m, how)?);
        Ok(runtime(m)?.graph.place(id, &specs, how)?.into())
    }),
    Native("spread", 1..=2, |m, [x, model, ..]| {
        let (id, model) = (node_of(m, x)?, model.given().map(|own| node_of(m, own)).transpose()?);
        let graph = &mut runtime(m)?.graph;
        match model {
            Some(model) => graph.lay_like(id, model),
            None => graph.spread(id),
        }
        Ok(x)
    }),
    Native("pin", 2..=2, |m, [x, device, ..]| {
        let (id, device) = (node_of(m, x)?, m.index(device)? as usize);
        runtime(m)?.graph.nodes[id.0].lying = Some(Lying::OnDevice(device).into());
        Ok(x)
    }),
    Native("lying", 1..=1, |m, [x, ..]| {
        let id = node_of(m, x)?;
        Ok(match Runtime::of(m).graph[id].lying.as_deref() {
            None => Value::None,
            Some(&Lying::OnDevice(device)) => device.into(),
            Some(Lying::OnMesh { .. }) => m.literal_text("mesh"),
        })
    }),
    Native("has_jax_begun", 0..=0, |m, _| {
        let Runtime { arrays, graph, .. } = m.host::<Runtime>()?;
        let mut made = arrays.iter().filter(|&(id, _)| id >= graph.given.len());
        Ok(made.any(|(_, array)| array.library == Rules::Jax).into())
    }),
];

fn node_of(m: &mut Machine, x: Value) -> Outcome<Id> {
    let array = array_of(m, x)?;
    Ok(runtime(m)?.read(array)?.node)
}

impl RunGraph {
    fn sharding(&self, id: Id) -> Option<&Sharding> {
        match self[id].lying.as_deref()? {
            Lying::OnMesh { sharding, .. } => Some(sharding),
            Lying::OnDevice(_) => None,
        }
    }

    /// Shards a tensor. Returns false if it must stay as it is, so that only a copy can be placed.
    fn place(&mut self, id: Id, specs: &[Spec], how: PlacingReason) -> Result<bool> {
        let Some(ProgramMesh { mesh, .. }) = &self.mesh else { refuse!("there is no mesh yet") };
        let node = &self[id];
        let sharding = Layout::read(specs, &node.signature.shape, mesh)?.sharding;
        let is_bound = match node.lying.as_deref() {
            None => false,
            Some(Lying::OnDevice(_)) => true,
            Some(&Lying::OnMesh { is_asked, .. }) => {
                is_asked || how == PlacingReason::Move && node.variable.is_some()
            }
        };
        if self.sharding(id) != Some(&sharding) && (is_bound || node.is_read) {
            return Ok(false);
        }
        if how == PlacingReason::Arrival && node.computed().is_some() && !node.is_read {
            self.freeze(id, NodeOrigin::Made)?;
        }
        let node = &mut self.nodes[id.0];
        node.lying = Some(Lying::OnMesh { sharding, is_asked: true }.into());
        Ok(true)
    }

    /// Copies a tensor to every device, unless it lies somewhere already.
    pub fn spread(&mut self, id: Id) {
        let node = &mut self.nodes[id.0];
        let sharding = Layout::copied(node.signature.rank()).sharding;
        node.lying.get_or_insert(Lying::OnMesh { sharding, is_asked: false }.into());
    }

    /// Puts a new input on the same devices as `model`, and splits it in the same way if it can be.
    pub fn lay_like(&mut self, id: Id, model: Id) {
        let is_alike = self[id].signature.shape == self[model].signature.shape;
        match self[model].lying.as_deref().cloned() {
            None => {}
            Some(Lying::OnMesh { .. }) if !is_alike => self.spread(id),
            Some(Lying::OnMesh { sharding, .. }) => {
                self.nodes[id.0].lying = Some(Lying::OnMesh { sharding, is_asked: false }.into());
            }
            Some(device) => self.nodes[id.0].lying = Some(device.into()),
        }
    }

    /// Places a gradient like its tensor, or else where the result `y` was worked out.
    pub fn lay_gradient(&mut self, gradient: Id, of: Id, y: Id) {
        match self[y].lying.as_deref() {
            _ if self[of].lying.is_some() => self.lay_like(gradient, of),
            Some(Lying::OnMesh { .. }) => self.spread(gradient),
            Some(Lying::OnDevice(_)) | None => self.lay_like(gradient, y),
        }
    }

    /// Works out where one of JAX's steps leaves its result.
    pub(super) fn lying_after(
        &self,
        step: &Step,
        op: &Op,
        terms: &[Argument],
    ) -> Result<Option<Lying>> {
        let mut lyings = terms.iter().filter_map(|term| self[term.tensor()?].lying.as_deref());
        let Some(first) = lyings.next() else { return Ok(None) };
        let is_on_mesh = |own: &Lying| matches!(own, Lying::OnMesh { .. });
        // Handing an array to NumPy stops its gradient here, but JAX runs no step for that.
        let is_set =
            self.mesh.as_ref().is_some_and(|own| own.is_set) && *step != Step::StopGradient;
        let is_apart = match is_on_mesh(first) {
            true => !lyings.all(is_on_mesh),
            false => is_set || lyings.any(|own| own != first),
        };
        if is_apart {
            refuse!(as Unmodelled, "this takes an array that is committed to other devices, and JAX does not move one unasked; use jax.device_put or np.asarray");
        }
        let Some(ProgramMesh { mesh, is_explicit, .. }) =
            self.mesh.as_ref().filter(|_| is_on_mesh(first))
        else {
            return Ok(Some(first.clone()));
        };
        let operands = self.operands(terms);
        let labelling = op.labelling(&operands);
        let inputs = (labelling.inputs.iter().zip(&operands).zip(terms))
            .map(|((axes, operand), term)| LabelledTensor {
                axes,
                shape: operand.shape(),
                sharding: term.tensor().and_then(|id| self.sharding(id)),
            })
            .collect_vec();
        let result =
            LabelledTensor { axes: &labelling.result, shape: &op.output().shape, sharding: None };
        let choice = Choice::new(&inputs, result, labelling.is_elementwise, mesh);
        let sharding = choice.made(result.axes).sharding;
        let made = LabelledTensor { sharding: Some(&sharding), ..result };
        if *is_explicit && !is_unambiguous(step, &labelling, &inputs, made) {
            refuse!(as Unmodelled, "this mesh has Explicit axes, as jax.make_mesh gives by default, and under those JAX may reject this {}. Pass axis_types=(jax.sharding.AxisType.Auto,) * {} to the mesh", step.name(), mesh.axes().len());
        }
        Ok(Some(Lying::OnMesh { sharding, is_asked: false }))
    }

    /// The placement that the scene needs for a tensor, if the code placed it or it is a split
    /// input.
    pub fn placement(&self, id: Id) -> Option<Placement> {
        let Lying::OnMesh { sharding, is_asked } = self[id].lying.as_deref()? else { return None };
        let is_split = sharding.iter().any(|axes| !axes.is_empty());
        let specs = Layout::from(sharding.clone()).written(&self.mesh.as_ref()?.mesh);
        (*is_asked || is_split && self[id].computed().is_none())
            .then(|| Placement::shard(specs.iter().map(Spec::names)))
    }
}

/// Whether JAX's own rules for Explicit axes are known to take a step, and to give this result.
fn is_unambiguous(
    step: &Step,
    labelling: &Labelling,
    inputs: &[LabelledTensor],
    made: LabelledTensor,
) -> bool {
    fn splits<'a>(
        own: &LabelledTensor<'a>,
    ) -> impl Iterator<Item = (Option<usize>, &'a [usize])> + use<'a> {
        let axes = own.axes.iter().zip(own.sharding.into_iter().flatten());
        axes.filter(|(_, over)| !over.is_empty()).map(|(label, over)| (*label, &over[..]))
    }
    let long_axes = |shape: &[usize]| shape.iter().copied().filter(|&len| len != 1).collect_vec();
    let has_rule = match step {
        Step::Matmul | Step::Einsum(_) => inputs.len() <= 2,
        Step::Reshape(_) => long_axes(inputs[0].shape) == long_axes(made.shape),
        Step::Where => {
            let arrays = inputs.iter().filter(|own| !own.shape.is_empty());
            arrays.map(|own| splits(own).collect_vec()).all_equal()
        }
        Step::Cast(_) | Step::StopGradient | Step::Transpose(_) => true,
        Step::Sum(_) | Step::Mean(_) | Step::Max(_) | Step::Min(_) => true,
        Step::Softmax(_) | Step::LogSoftmax(_) => true,
        _ => labelling.is_elementwise,
    };
    let all = inputs.iter().flat_map(splits).collect_vec();
    has_rule
        && all.iter().all(|&(label, over)| {
            let is_clear = match made.axes.contains(&label) {
                true => splits(&made).contains(&(label, over)),
                false => all.iter().filter(|(other, _)| *other == label).count() == 1,
            };
            label.is_some() && is_clear
        })
}
