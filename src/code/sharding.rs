//! A scene's mesh and shardings, as JAX writes them.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::json;

use crate::error::{At, Result, refuse};
use crate::frameworks::{Rules, python};
use crate::mesh::Mesh;
use crate::scene::{Scene, Topology};
use crate::tiles::Spec;
use crate::writing::notation::and_list;

pub struct Sharder<'a> {
    mesh: &'a Mesh,
    topology: &'a Topology,
    /// The variable that holds the mesh. No tensor has this name.
    variable: String,
    /// The sharding of each placed tensor, by id.
    placed: BTreeMap<usize, &'a [Spec]>,
}

impl<'a> Sharder<'a> {
    /// None unless the scene has a mesh, and the library can write one.
    pub fn new(scene: &'a Scene, topology: &'a Topology, library: Rules) -> Result<Option<Self>> {
        let (Some(mesh), Rules::Jax) = (&scene.mesh, library) else { return Ok(None) };
        let mut placed = BTreeMap::new();
        for (name, placement) in &scene.placement {
            let Some(specs) = placement.specs() else {
                refuse!(at "placement.{name:.64}", "on a mesh a tensor is placed by a sharding")
            };
            placed
                .insert(scene.id(topology, name).at(format_args!("placement.{name:.64}"))?, specs);
        }
        let mut variable = "mesh".to_string();
        while topology.names.contains(&variable) {
            variable.push('_');
        }
        Ok(Some(Self { mesh, topology, variable, placed }))
    }

    /// The statements that make the mesh. They must come before any array is made.
    pub fn opening(&self) -> String {
        let (axes, variable) = (self.mesh.axes(), &self.variable);
        let sizes = python::tuple(axes.iter().map(|axis| axis.size));
        let names = python::tuple(axes.iter().map(|axis| json!(axis.name)));
        let count = if axes.len() > 1 { format!(" * {}", axes.len()) } else { String::new() };
        format!(
            "jax.config.update(\"jax_num_cpu_devices\", {})\n\
             {variable} = jax.make_mesh({sizes}, {names}, (jax.sharding.AxisType.Auto,){count})\n",
            self.mesh.devices()
        )
    }

    /// A statement for each input. One that is not placed is copied to every device.
    pub fn inputs(&self) -> Vec<String> {
        self.topology.given().map(|id| self.statement("jax.device_put", id)).collect()
    }

    /// Follows the line of each step whose result is placed with a statement that says where.
    pub fn constrain(&self, lines: &mut [String]) {
        for (line, id) in lines.iter_mut().zip(self.topology.results()) {
            if self.placed.contains_key(&id) {
                *line += &format!("\n{}", self.statement("jax.lax.with_sharding_constraint", id));
            }
        }
    }

    fn statement(&self, call: &str, id: usize) -> String {
        let written = |spec: &Spec| match spec.names() {
            [] => "None".into(),
            [one] => json!(one).to_string(),
            several => python::tuple(several.iter().map(|name| json!(name))),
        };
        let specs =
            self.placed.get(&id).copied().unwrap_or_default().iter().map(written).join(", ");
        let name = python::variable(&self.topology.names[id]);
        format!("{name} = {call}({name}, jax.NamedSharding({}, jax.P({specs})))", self.variable)
    }
}

/// A comment on the mesh and the shardings, which a program in any other library leaves out.
pub fn left_out(scene: &Scene, topology: &Topology, library: Rules) -> Option<String> {
    let mesh = scene.mesh.as_ref().filter(|_| library != Rules::Jax)?;
    // Only what has been checked may stand in a comment.
    let is_known = |spec: &Spec| {
        spec.names().iter().all(|name| mesh.axes().iter().any(|axis| axis.name == *name))
    };
    let placed = scene.placement.iter().filter_map(|(name, placement)| {
        let name = &topology.names[scene.id(topology, name).ok()?];
        placement.specs()?.iter().all(is_known).then(|| format!("{name} is {placement}"))
    });
    let placed = placed.collect_vec();
    let lying =
        if placed.is_empty() { String::new() } else { format!(", where {}", and_list(&placed)) };
    Some(format!(
        "This runs on one device. Only the JAX and JavaScript programs have the mesh ({mesh}){lying}."
    ))
}
