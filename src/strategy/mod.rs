//! Choosing how a scene lies on its mesh, and what that costs. It all takes shapes alone.
//!
//! A [`Network`] finds the batch, the weights and the layers of a graph. The [`presets`] place it as
//! the usual strategies do, the [`chips`] offer each other way to split a tensor, and [`Sizes`] has
//! what a device then holds and sends.

pub mod chips;
mod megatron;
mod network;
pub mod presets;
mod sizes;
pub mod spelling;
mod times;

use std::collections::BTreeMap;

pub use self::network::Network;
pub use self::sizes::{Regime, Sizes};
pub use self::times::{Speeds, Times};
use crate::error::Result;
use crate::mesh::{Layout, Mesh};
use crate::scene::{Run, Scene};
use crate::tiles::Placement;

/// The same graph on another mesh. Placements that do not fit there are dropped, and their names
/// are returned.
pub fn rearranged(
    run: &Run,
    mesh: Mesh,
    mut placement: BTreeMap<String, Placement>,
) -> Result<(Run, Vec<String>)> {
    let fits = |name: &str, own: &Placement| {
        let shape = run.id(name).and_then(|id| run.shape(id));
        shape
            .ok()
            .zip(own.specs())
            .is_some_and(|(of, specs)| Layout::read(specs, of, &mesh).is_ok())
    };
    let misfits = placement.iter().filter(|(name, own)| !fits(name, own));
    let misfits: Vec<_> = misfits.map(|(name, _)| name.clone()).collect();
    for name in &misfits {
        placement.remove(name);
    }
    let scene = Scene { mesh: Some(mesh), placement, has_values: false, ..run.scene().clone() };
    Ok((crate::scene::run(&scene)?, misfits))
}

fn names(mesh: &Mesh, axes: &[usize]) -> Vec<String> {
    axes.iter().map(|&over| mesh.axes()[over].name.clone()).collect()
}

fn placement(sharding: &[Vec<usize>], mesh: &Mesh) -> Placement {
    Placement::shard(sharding.iter().map(|axes| names(mesh, axes)))
}

/// Such as `the 8 devices of X and Y`.
fn devices_of(mesh: &Mesh, axes: &[usize]) -> String {
    use crate::writing::notation::{and_list, counted};
    format!(
        "the {} of {}",
        counted(mesh.parts(axes) as u64, "device"),
        and_list(&names(mesh, axes))
    )
}
