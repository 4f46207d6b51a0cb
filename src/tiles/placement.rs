//! Where a scene asks for a tensor to lie, in place of where the lowering would put it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Target;
use crate::error::{Result, refuse};
use crate::tensor::{DType, Tensor, Whole, memory, shape};
use crate::writing::notation::{and_list, counted};

/// Which tiles hold a tensor's cells.
///
/// ```
/// use tilescope::{Placement, Scene, Tensor, run};
///
/// let x = Tensor::from_vec(&[2, 3], vec![0.0_f32; 6])?;
/// let scene = Scene::new(x).place("x", Placement::split([2, 2]));
/// assert_eq!(run(&scene)?.layout(0)?.to_vec::<u16>()?, [0, 1, 1, 2, 3, 3]);
/// # Ok::<(), tilescope::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Placement(pub(crate) Rule);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(rename = "Placement"))]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    /// The linear mapping, from tile 0.
    Linear,
    /// How many parts each axis is cut into. The blocks go to tiles 0, 1, … in row-major order.
    Split(Vec<Whole>),
    Tile(Whole),
    /// On a mesh: for each axis, the mesh axes that split it. It is copied along the others.
    Shard(#[cfg_attr(target_family = "wasm", tsify(type = "AxisSharding[]"))] Vec<Spec>),
}

/// What splits one axis of a tensor, as in JAX's `PartitionSpec`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(rename = "AxisSharding"))]
#[serde(untagged, expecting = "this takes the name of a mesh axis, a list of names, or null")]
pub enum Spec {
    One(String),
    /// The first makes the coarsest cut.
    Several(Vec<String>),
    Whole(#[cfg_attr(target_family = "wasm", tsify(type = "null"))] ()),
}

impl Spec {
    pub fn of(mut names: Vec<String>) -> Self {
        match names.len() {
            0 => Self::Whole(()),
            1 => Self::One(names.remove(0)),
            _ => Self::Several(names),
        }
    }

    pub fn names(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Several(names) => names,
            Self::Whole(()) => &[],
        }
    }
}

impl Placement {
    /// The linear mapping, from tile 0.
    pub fn linear() -> Self {
        Self(Rule::Linear)
    }

    /// Cuts each axis into this many parts. The blocks go to tiles 0, 1, … in row-major order.
    pub fn split(parts: impl IntoIterator<Item = u16>) -> Self {
        Self(Rule::Split(parts.into_iter().map(|count| Whole(count.into())).collect()))
    }

    /// All of it on one tile.
    pub fn tile(tile: u16) -> Self {
        Self(Rule::Tile(Whole(tile.into())))
    }

    /// For a scene with a [`Mesh`](crate::Mesh): for each axis, the names of the mesh axes that split it.
    pub fn shard<Name: Into<String>>(
        axes: impl IntoIterator<Item = impl IntoIterator<Item = Name>>,
    ) -> Self {
        let specs =
            axes.into_iter().map(|names| Spec::of(names.into_iter().map(Into::into).collect()));
        Self(Rule::Shard(specs.collect()))
    }

    pub(crate) fn specs(&self) -> Option<&[Spec]> {
        if let Rule::Shard(specs) = &self.0 { Some(specs) } else { None }
    }

    /// The blocks that it cuts a tensor into, or none if it is linear.
    pub(crate) fn blocks(&self, of: &[usize], target: &Target) -> Result<Option<Blocks>> {
        let tiles = target.tile_count() as i64;
        match self.0 {
            Rule::Linear => Ok(None),
            Rule::Shard(_) => {
                refuse!(at "shard", "a sharding needs a mesh, and this scene has none")
            }
            Rule::Tile(Whole(tile)) if (0..tiles).contains(&tile) => {
                Ok(Some(Blocks { parts: vec![1; of.len()], first_tile: tile as u16 }))
            }
            Rule::Tile(Whole(tile)) => {
                refuse!(at "tile", "there is no tile {tile}: the machine has tiles 0 to {}", tiles - 1)
            }
            Rule::Split(ref parts) => {
                if parts.len() != of.len() {
                    let (given, shape) =
                        (counted(parts.len() as u64, "number"), shape::describe(of));
                    refuse!(at "split", "the split has {given}, but the tensor has rank {} ({shape}) and needs one for each axis", of.len());
                }
                if let Some(axis) = parts.iter().position(|count| count.0 < 1) {
                    refuse!(at "split[{axis}]", "an axis cannot be cut into {} parts", parts[axis].0);
                }
                if parts.iter().map(|count| count.0 as f64).product::<f64>() > tiles as f64 {
                    let (blocks, tiles) = (shape::describe(parts), counted(tiles as u64, "tile"));
                    refuse!(at "split", "a split of {blocks} makes more blocks than the machine's {tiles}");
                }
                let parts = parts.iter().map(|count| count.0 as usize).collect();
                Ok(Some(Blocks { parts, first_tile: 0 }))
            }
        }
    }
}

/// A description that can follow "x is".
impl fmt::Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Rule::Linear => write!(f, "linear"),
            Rule::Split(parts) => write!(f, "split {}", shape::describe(parts)),
            Rule::Tile(tile) => write!(f, "on tile {tile}"),
            Rule::Shard(specs) if specs.iter().all(|spec| spec.names().is_empty()) => {
                write!(f, "copied")
            }
            Rule::Shard(specs) => {
                let split = specs.iter().enumerate().filter(|(_, spec)| !spec.names().is_empty());
                let words = split.map(|(axis, spec)| {
                    format!("over {} along axis {axis}", spec.names().join("·"))
                });
                write!(f, "split {}", and_list(&words.collect::<Vec<_>>()))
            }
        }
    }
}

/// A tensor cut along each axis, with its blocks on consecutive tiles.
#[derive(Clone, Debug)]
pub struct Blocks {
    parts: Vec<usize>,
    first_tile: u16,
}

impl Blocks {
    /// Each cell's tile. Part p of P starts at ⌊p·n / P⌋, so a part may be empty.
    pub fn layout(&self, of: &[usize]) -> Result<Tensor> {
        let mut tiles = if of.contains(&0) { vec![] } else { vec![0_u16] };
        for (&len, &parts) in of.iter().zip(&self.parts) {
            let start = |part: usize| (part as u64 * len as u64 / parts as u64) as usize;
            let mut longer = memory::reserve(tiles.len() * len)?;
            for outer in tiles {
                for part in 0..parts {
                    let block = usize::from(outer) * parts + part;
                    longer.resize(longer.len() + start(part + 1) - start(part), block as u16);
                }
            }
            tiles = longer;
        }
        tiles.iter_mut().for_each(|tile| *tile += self.first_tile);
        Ok(Tensor::from_words(DType::Uint16, of, tiles))
    }
}
