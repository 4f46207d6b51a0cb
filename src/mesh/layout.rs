//! How a tensor lies on a mesh.

use std::ops::Range;

use itertools::Itertools;

use super::Mesh;
use crate::error::{Result, refuse};
use crate::tensor::{Signature, shape};
use crate::tiles::Spec;
use crate::writing::notation::and_list;

/// Indices of mesh axes. If several cut one axis of a tensor, the first makes the coarsest cut.
pub type MeshAxes = Vec<usize>;

/// For each axis of a tensor, the mesh axes that split it. It is copied along all the others.
pub type Sharding = Vec<MeshAxes>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub sharding: Sharding,
    /// The mesh axes along which the devices hold terms of a sum, in the mesh's order.
    pub partial: MeshAxes,
}

impl From<Sharding> for Layout {
    fn from(sharding: Sharding) -> Self {
        Self { sharding, partial: vec![] }
    }
}

impl Layout {
    /// The layout in which every device has the whole tensor.
    pub fn copied(rank: usize) -> Self {
        vec![vec![]; rank].into()
    }

    /// Reads a sharding as a scene writes it, for a tensor of this shape.
    pub fn read(written: &[Spec], of: &[usize], mesh: &Mesh) -> Result<Self> {
        if written.len() != of.len() {
            refuse!(
                "the tensor has rank {} ({}), so its sharding needs {0} entries, not {}",
                of.len(),
                shape::describe(of),
                written.len()
            );
        }
        let mut sharding: Sharding = vec![];
        for (axis, (spec, &len)) in written.iter().zip(of).enumerate() {
            sharding.push(vec![]);
            for name in spec.names() {
                let Some(over) = mesh.axes().iter().position(|own| own.name == *name) else {
                    refuse!(at "[{axis}]", "there is no mesh axis {name:.64}: the mesh has {mesh}")
                };
                if let Some(other) = sharding.iter().position(|axes| axes.contains(&over)) {
                    refuse!(at "[{axis}]", "{name}, with its {} devices, splits axis {other} of {} already, and a tensor uses a mesh axis once", mesh.size(over), shape::describe(of));
                }
                sharding[axis].push(over);
            }
            let parts = mesh.parts(&sharding[axis]);
            if len % parts != 0 {
                refuse!(at "[{axis}]", "axis {axis} of {} has {len} cells, which do not divide evenly among the {parts} devices of {}", shape::describe(of), and_list(spec.names()));
            }
        }
        Ok(sharding.into())
    }

    /// Its sharding as a scene writes it.
    pub fn written(&self, mesh: &Mesh) -> Vec<Spec> {
        let names =
            |axes: &MeshAxes| axes.iter().map(|&over| mesh.axes()[over].name.clone()).collect();
        self.sharding.iter().map(|axes| Spec::of(names(axes))).collect()
    }

    /// The mesh axes along which devices hold different things, in the mesh's order.
    pub fn used(&self) -> MeshAxes {
        self.sharding.iter().flatten().chain(&self.partial).copied().sorted().collect()
    }

    /// The axis of the tensor that a mesh axis splits.
    pub fn split_by(&self, over: usize) -> Option<usize> {
        self.sharding.iter().position(|axes| axes.contains(&over))
    }

    /// What one device holds of a tensor.
    pub fn shard(&self, of: &Signature, mesh: &Mesh) -> Signature {
        let sizes = of.shape.iter().zip(&self.sharding).map(|(len, axes)| len / mesh.parts(axes));
        Signature::new(of.dtype, sizes.collect_vec())
    }

    /// Where a device's shard lies along each axis.
    pub fn block(&self, of: &[usize], mesh: &Mesh, device: usize) -> Vec<Range<usize>> {
        let range = |(len, axes): (&usize, &MeshAxes)| {
            let (len, part) = (len / mesh.parts(axes), mesh.part(device, axes));
            part * len..(part + 1) * len
        };
        of.iter().zip(&self.sharding).map(range).collect()
    }
}
