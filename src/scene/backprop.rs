//! Which tensors have gradients, and by which steps those arrive.

use super::{Plan, Scene};
use crate::error::{Error, ErrorKind};
use crate::ops::GradientFlow;

/// What the upstream gradient means for one tensor.
#[derive(Clone, Debug, Default)]
pub struct GradientReach {
    /// Each step that passes it a gradient, the last first, with the slot in which that step reads
    /// it.
    pub contributions: Vec<(usize, usize)>,
    /// Whether the upstream gradient flows to it. If not, its gradient is zeros or there is none.
    pub is_reached: bool,
    pub has_gradient: bool,
    /// Set if its gradient cannot be given, as when the rules give none to a step on the way.
    pub refusal: Option<Error>,
}

/// Works out the [`GradientReach`] of every tensor, by id.
pub fn reach(plan: &Plan, scene: &Scene) -> Vec<GradientReach> {
    let (topology, last) = (&plan.topology, plan.topology.last());
    let is_float =
        |id: usize| plan.operands[id].signature.dtype.is_float() && !topology.is_number(id);
    let mut reach = vec![GradientReach::default(); topology.names.len()];
    let mut feeds_indices = vec![false; reach.len()];
    reach[last].is_reached = is_float(last);
    for (name, reason) in scene.script.iter().flat_map(|script| &script.unshown) {
        let error = Error::new(*reason).of_kind(ErrorKind::Unmodelled);
        topology.find(name).into_iter().for_each(|id| reach[id].refusal = Some(error.clone()));
    }
    for (k, op) in plan.ops.iter().enumerate().rev() {
        let result = topology.result(k);
        let GradientReach { is_reached, refusal, .. } = reach[result].clone();
        let read = topology.of_inputs(k, &plan.operands);
        let refusal = refusal.or_else(|| {
            scene
                .dialect(k)
                .rules
                .check_gradient(&scene.steps[k], op, scene.setting(&read))
                .err()
                .map(|error| scene.blame(k, error))
        });
        let hidden = scene
            .script
            .iter()
            .filter_map(|script| script.steps.get(k))
            .flat_map(|step| &step.hidden);
        for id in hidden
            .filter_map(|name| topology.id(name).ok())
            .filter(|&id| is_reached && is_float(id))
        {
            let reason = "this gradient comes through the code's own backward function, which only the code can run; look at its .grad";
            reach[id].is_reached = true;
            reach[id].refusal =
                Some(scene.blame(k, Error::new(reason).of_kind(ErrorKind::Unmodelled)));
        }
        for (slot, &id) in topology.inputs[k].iter().enumerate() {
            let flow = op.gradient_flow(slot);
            feeds_indices[id] |= feeds_indices[result] || flow == GradientFlow::Undefined;
            if is_reached && is_float(id) && flow == GradientFlow::Flows {
                let input = &mut reach[id];
                input.contributions.push((k, slot));
                input.is_reached = true;
                input.refusal = input.refusal.take().or(refusal.clone());
            }
        }
    }
    for (id, reach) in reach.iter_mut().enumerate() {
        reach.has_gradient =
            reach.is_reached || (is_float(last) && is_float(id) && !feeds_indices[id]);
    }
    reach
}
