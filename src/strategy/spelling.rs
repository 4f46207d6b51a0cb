//! A layout as JAX and as PyTorch's DTensor write it.

use itertools::Itertools;

use crate::mesh::{Layout, Mesh};

/// Such as `P('X', None)`.
pub fn jax(layout: &Layout, mesh: &Mesh) -> String {
    let quoted = |axes: &[usize]| {
        axes.iter().map(|&over| format!("'{}'", mesh.axes()[over].name)).join(", ")
    };
    let entries = layout.sharding.iter().map(|axes| match axes.len() {
        0 => "None".into(),
        1 => quoted(axes),
        _ => format!("({})", quoted(axes)),
    });
    let unreduced =
        (!layout.partial.is_empty()).then(|| format!("unreduced={{{}}}", quoted(&layout.partial)));
    format!("P({})", entries.chain(unreduced).join(", "))
}

/// Such as `[Shard(0), Replicate()]`, with an entry for each axis of the mesh.
pub fn dtensor(layout: &Layout, mesh: &Mesh) -> String {
    let entry = |over: usize| match (layout.split_by(over), split_factor(layout, mesh, over)) {
        (Some(axis), 1) => format!("Shard({axis})"),
        (Some(axis), factor) => format!("_StridedShard({axis}, split_factor={factor})"),
        (None, _) if layout.partial.contains(&over) => "Partial()".into(),
        (None, _) => "Replicate()".into(),
    };
    format!("[{}]", (0..mesh.axes().len()).map(entry).join(", "))
}

/// Whether DTensor's `Shard` can express a layout. It cuts an axis in the order of the mesh's axes.
pub fn is_in_mesh_order(layout: &Layout, mesh: &Mesh) -> bool {
    (0..mesh.axes().len()).all(|over| split_factor(layout, mesh, over) == 1)
}

/// Into how many parts later mesh axes have cut an axis before this one cuts it.
fn split_factor(layout: &Layout, mesh: &Mesh, over: usize) -> usize {
    let Some(axis) = layout.split_by(over).filter(|_| mesh.size(over) > 1) else { return 1 };
    let coarser = layout.sharding[axis].iter().take_while(|&&own| own != over);
    coarser.filter(|&&own| own > over).map(|&own| mesh.size(own)).product()
}
