//! A scene on a mesh. Its [`plan`] takes shapes alone, and its [`cells`] wait until they are asked for.

mod cells;
mod plan;
mod reasons;
#[cfg(test)]
mod tests;

use serde::Serialize;

pub(crate) use self::plan::{Making, MeshPlan, OperandRole, Sharded};
use super::Run;
use crate::error::{Result, refuse};
use crate::mesh::{Collective, Mesh};
use crate::tensor::Tensor;

/// Which way a step is being run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Direction {
    Forward,
    Backward,
}

/// One collective that a scene runs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CollectiveCall {
    /// The pass that it belongs to.
    pub pass: Direction,
    /// What the devices do.
    #[cfg_attr(target_family = "wasm", tsify(type = "CollectiveOp"))]
    pub op: Collective,
    /// The mesh axis along which they do it.
    pub over: String,
    /// What each device sends.
    pub bytes: f64,
    /// The name of the tensor that is moved, or whose gradient is.
    pub tensor: String,
    /// Whether it is that tensor's gradient.
    pub is_gradient: bool,
    /// The step that needs it, from 0.
    pub step: usize,
    /// Why it is needed, in a sentence.
    pub why: String,
}

impl Run {
    /// For each axis of tensor `k`, the names of the mesh axes that split it. Its gradient is split
    /// in the same way.
    pub fn sharding(&self, k: usize) -> Result<Vec<Vec<String>>> {
        let (plan, _) = (self.mesh_plan()?, self.shape(k)?);
        let written = plan.all[plan.values[k]].layout.written(&plan.mesh);
        Ok(written.iter().map(|spec| spec.names().to_vec()).collect())
    }

    /// What a device holds of tensor `k`. The devices work it out from their own shards.
    pub fn shard(&self, k: usize, device: usize) -> Result<Tensor> {
        let (plan, _) = (self.mesh_plan()?, self.shape(k)?);
        self.held(plan.values[k], device)
    }

    /// What a device holds of the gradient of tensor `k`. None if the devices work out no gradient
    /// for it, as for a buffer.
    pub fn gradient_shard(&self, k: usize, device: usize) -> Result<Option<Tensor>> {
        let (plan, _) = (self.mesh_plan()?, self.shape(k)?);
        let k = self.when_differentiated(k)?;
        self.check_backward(k)?;
        plan.gradients[k].map(|gradient| self.held(gradient, device)).transpose()
    }

    /// The collectives of both passes, in the order in which they run. This needs no values.
    pub fn collectives(&self) -> Result<Vec<CollectiveCall>> {
        Ok((0..self.mesh_plan()?.all.len()).filter_map(|own| self.collective(own)).collect())
    }

    /// The collective that makes a sharded tensor, if one does. A mesh axis of one device needs
    /// none.
    pub(crate) fn collective(&self, sharded: usize) -> Option<CollectiveCall> {
        let MeshPlan { mesh, all, .. } = self.mesh_plan().ok()?;
        let &Sharded { id, is_gradient, making: Making::Moved { ref by, pass, step, .. }, .. } =
            &all[sharded]
        else {
            return None;
        };
        Some(CollectiveCall {
            pass,
            op: by.collective.filter(|_| mesh.size(by.over) > 1)?,
            over: mesh.axes()[by.over].name.clone(),
            bytes: by.bytes(&self.plan().operands[id].signature, mesh),
            tensor: self.topology().names[id].clone(),
            is_gradient,
            step,
            why: self.reason_for(sharded),
        })
    }

    pub(crate) fn mesh(&self) -> Option<&Mesh> {
        self.scene().mesh.as_ref()
    }

    pub(crate) fn mesh_plan(&self) -> Result<&MeshPlan> {
        let Some(mesh) = self.mesh() else { refuse!(at "mesh", "this scene has no mesh") };
        Ok(self.on_mesh.plan.get_or_init(|| MeshPlan::new(self, mesh)))
    }
}

/// What a run keeps about its mesh.
#[derive(Default)]
pub(super) struct OnMesh {
    plan: once_cell::unsync::OnceCell<MeshPlan>,
    cells: std::cell::RefCell<cells::Known>,
}
