//! Meshes of devices, on which a cell may have copies, or be a sum of parts.
//!
//! A [`Layout`] says how a tensor lies on a [`Mesh`]. [`choice`] decides how a step is split,
//! [`moves`] finds the collectives that bring a tensor from one layout to another, and [`Shards`]
//! has the cells, which [`ring`] sends from device to device.

pub mod choice;
mod layout;
pub mod moves;
pub mod ring;
mod shards;

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use self::layout::{Layout, MeshAxes, Sharding};
pub use self::moves::{Collective, Move};
pub use self::shards::{Shards, block_of, in_place};
use crate::error::{Result, refuse};
use crate::limits::{MAX_DEVICES, MAX_MESH_AXES, MAX_NAME_LETTERS};

/// Devices in a grid with named axes. They are numbered in row-major order.
///
/// ```
/// use tilescope::{Mesh, Placement, Scene, Step, Tensor, run};
///
/// let x = Tensor::from_vec(&[4], vec![1.0_f32, 2.0, 3.0, 4.0])?;
/// let scene = Scene::new(x)
///     .step(Step::Sum(Default::default()))
///     .mesh(Mesh::new([("X", 2)])?)
///     .place("x", Placement::shard([["X"]]));
/// let result = run(&scene)?;
/// assert_eq!(result.shard(0, 1)?.to_vec::<f32>()?, [3.0, 4.0]);
/// assert_eq!(result.collectives()?[0].op.to_string(), "all-reduce");
/// # Ok::<(), tilescope::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Mesh(Vec<MeshAxis>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub(crate) struct MeshAxis {
    pub name: String,
    pub size: usize,
}

impl Mesh {
    /// Makes a mesh from the name and the size of each axis.
    pub fn new<Name: Into<String>>(axes: impl IntoIterator<Item = (Name, i64)>) -> Result<Self> {
        let axes = axes.into_iter().map(|(name, size)| (name.into(), size)).collect_vec();
        if !(1..=MAX_MESH_AXES).contains(&axes.len()) {
            refuse!(as Limit, "a mesh has 1 to {MAX_MESH_AXES} axes, and this has {}", axes.len());
        }
        for (i, (name, size)) in axes.iter().enumerate() {
            let is_word = name.starts_with(|first: char| first.is_alphabetic() || first == '_')
                && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
            if !is_word || name.chars().count() > MAX_NAME_LETTERS {
                refuse!("a mesh axis needs a name such as X or data, not \"{name:.64}\"");
            }
            if axes[..i].iter().any(|(earlier, _)| earlier == name) {
                refuse!(at "{name}", "the mesh has two axes named {name}");
            }
            if *size < 1 {
                refuse!(at "{name}", "{name} needs at least one device, and has {size}");
            }
        }
        let devices: f64 = axes.iter().map(|(_, size)| *size as f64).product();
        if devices > MAX_DEVICES as f64 {
            let sizes = axes.iter().map(|(_, size)| size).join("×");
            refuse!(as Limit, "a mesh of {sizes} has {devices} devices, past the limit of {MAX_DEVICES}");
        }
        Ok(Self(
            axes.into_iter().map(|(name, size)| MeshAxis { name, size: size as usize }).collect(),
        ))
    }

    /// How many devices it has.
    pub fn devices(&self) -> usize {
        self.0.iter().map(|axis| axis.size).product()
    }

    pub(crate) fn axes(&self) -> &[MeshAxis] {
        &self.0
    }

    pub(crate) fn size(&self, axis: usize) -> usize {
        self.0[axis].size
    }

    /// Into how many parts these axes cut something.
    pub(crate) fn parts(&self, axes: &[usize]) -> usize {
        axes.iter().map(|&axis| self.size(axis)).product()
    }

    fn stride(&self, axis: usize) -> usize {
        self.0[axis + 1..].iter().map(|axis| axis.size).product()
    }

    /// Where a device lies along an axis.
    pub(crate) fn position(&self, device: usize, axis: usize) -> usize {
        device / self.stride(axis) % self.size(axis)
    }

    /// Which part a device has of something that these axes cut. The first axis makes the coarsest
    /// cut.
    pub(crate) fn part(&self, device: usize, axes: &[usize]) -> usize {
        axes.iter().fold(0, |part, &axis| part * self.size(axis) + self.position(device, axis))
    }

    /// The first device that has each part of what these axes cut.
    pub(crate) fn first_holders(&self, axes: &[usize]) -> Vec<usize> {
        let finer = |devices: Vec<usize>, &axis: &usize| {
            devices.into_iter().flat_map(|device| self.group(device, axis)).collect()
        };
        axes.iter().fold(vec![0], finer)
    }

    /// The devices that differ from this one only along an axis, in their order there.
    pub(crate) fn group(&self, device: usize, axis: usize) -> Vec<usize> {
        let first = device - self.position(device, axis) * self.stride(axis);
        (0..self.size(axis)).map(|position| first + position * self.stride(axis)).collect()
    }

    pub(crate) fn check_device(&self, device: usize) -> Result<()> {
        if device >= self.devices() {
            refuse!(
                "there is no device {device}: the mesh {self} has devices 0 to {}",
                self.devices() - 1
            );
        }
        Ok(())
    }
}

/// Such as `X = 2, Y = 4`.
impl fmt::Display for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}",
            self.0.iter().map(|MeshAxis { name, size }| format!("{name} = {size}")).join(", ")
        )
    }
}
