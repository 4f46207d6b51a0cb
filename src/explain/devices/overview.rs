//! A scene's mesh and its collectives, for the map and for a list. It takes shapes alone.

use std::collections::HashMap;

use serde::Serialize;

use super::forms::{FormKind, FormRef};
use super::subject_of;
use crate::explain::subject::names;
use crate::mesh::MeshAxis;
use crate::scene::sharded::Making;
use crate::scene::{CollectiveCall, Direction, Run};

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct MeshOverview {
    pub(crate) axes: Vec<MeshAxis>,
    /// The collectives, in the order in which they run.
    pub collectives: Vec<ListedCollective>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ListedCollective {
    pub call: CollectiveCall,
    /// Such as `all-gather`.
    pub name: String,
    /// The title of the tensor that it moves.
    pub title: String,
    /// Whether it moves one of its step's operands, or the gradient of one.
    pub is_of_operand: bool,
    pub form: FormRef,
}

impl MeshOverview {
    pub fn of(run: &Run) -> Option<Self> {
        let (plan, mut counts) = (run.mesh_plan().ok()?, HashMap::new());
        let names = names(run);
        let moved = |form: &usize| matches!(plan.all[*form].making, Making::Moved { .. });
        let listed = |form: usize| {
            let (call, own) = (run.collective(form)?, &plan.all[form]);
            let kind = FormKind::from(call.op);
            let key = (call.step, call.pass == Direction::Backward, own.id, own.is_gradient, kind);
            let nth = *counts.entry(key).and_modify(|count| *count += 1).or_insert(0);
            Some(ListedCollective {
                name: call.op.to_string(),
                title: run.title_of_sharded(own),
                is_of_operand: own.id != run.topology().result(call.step),
                form: FormRef { tensor: names.get(&subject_of(own))?.clone(), kind, nth },
                call,
            })
        };
        let collectives = (0..plan.all.len()).filter(moved).filter_map(listed).collect();
        Some(Self { axes: plan.mesh.axes().to_vec(), collectives })
    }
}
