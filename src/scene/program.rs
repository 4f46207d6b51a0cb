//! A whole scene lowered onto one graph of variables and views.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{GradientReach, Plan, Titles};
use crate::error::Result;
use crate::lowering::{ActionKind, Flow, Graph, Site, Transfer, View};
use crate::ops::Op;

/// One step, lowered in one direction.
#[derive(Clone)]
pub struct Pass {
    /// The step's input tensors going forward, and the gradient of its result going back.
    pub incoming: Vec<View>,
    /// The step's result. Going back, it is the first input's gradient so far, or that of the
    /// parameters.
    pub result: View,
    /// Going back, the id of the input whose gradient that is.
    pub gradient_of: Option<usize>,
    /// Dropout's mask, broadcast to the result's shape.
    pub mask: Option<View>,
    pub actions: Range<usize>,
    pub variables: Range<usize>,
    /// Every view before this one was made by an earlier pass.
    pub first_view: View,
}

/// A scene, lowered as far as has been asked for.
pub struct LoweredScene {
    pub graph: Graph,
    /// The view that holds each tensor's values, by id.
    pub values: Vec<View>,
    pub gradients: Vec<Option<View>>,
    /// The id of the tensor whose values a view holds.
    pub ids: BTreeMap<View, usize>,
    /// The forward pass of each step.
    pub forward: Vec<Pass>,
    pub backward: Vec<Option<Pass>>,
}

impl LoweredScene {
    pub fn new(plan: &Plan, titles: &Titles, mut graph: Graph) -> Result<Self> {
        let Plan { topology, operands, .. } = plan;
        let mut values = vec![graph.next_view(); operands.len()];
        for id in topology.given() {
            let mapping =
                plan.placed[id].clone().unwrap_or_else(|| graph.rotating(&operands[id].signature));
            values[id] =
                graph.allocate(&titles.value(id).brief, operands[id].signature.clone(), mapping);
        }
        for (id, operand) in operands.iter().enumerate() {
            if let (Some(number), of) = (operand.number, &operand.signature) {
                values[id] = graph.constant(
                    &topology.names[id],
                    of.clone(),
                    graph.linear(of),
                    of.dtype.encode(number)?,
                );
            }
        }
        let (gradients, backward) = (vec![None; values.len()], vec![None; plan.ops.len()]);
        let mut program =
            Self { graph, values, gradients, ids: BTreeMap::new(), forward: vec![], backward };
        for (k, op) in plan.ops.iter().enumerate() {
            let (inputs, is_number) = program.inputs(plan, k);
            let result = topology.result(k);
            let (name, x, placed) =
                (&titles.value(result).brief, inputs[0], plan.placed[result].as_ref());
            let site = Site {
                name,
                incoming: x,
                inputs: &inputs,
                is_number: &is_number,
                y: x,
                slot: 0,
                placed,
            };
            let pass = program
                .pass(site.tensors().collect(), |program| lowered(op, &mut program.graph, &site))?;
            program.values[result] = pass.result;
            program.forward.push(pass);
        }
        program.ids = program.values.iter().copied().zip(0..).collect();
        Ok(program)
    }

    /// Adds every backward pass that the rules allow.
    pub fn with_gradients(
        mut self,
        plan: &Plan,
        titles: &Titles,
        reach: &[GradientReach],
    ) -> Result<Self> {
        let name = |id: usize| titles.gradient(id).brief;
        let is_given = |id: usize| id == plan.topology.last() || !reach[id].is_reached;
        for id in plan.topology.tensors().filter(|&id| reach[id].has_gradient && is_given(id)) {
            self.gradients[id] = Some(self.graph.allocate_like(&name(id), self.values[id]));
        }
        for (k, op) in plan.ops.iter().enumerate().rev() {
            let result = plan.topology.result(k);
            let Some(incoming) = self.gradients[result].filter(|_| reach[result].is_reached) else {
                continue;
            };
            let is_wanted = |&(slot, id): &(usize, usize)| {
                reach[id].refusal.is_none() && reach[id].contributions.contains(&(k, slot))
            };
            let wanted: Vec<_> =
                plan.topology.inputs[k].iter().copied().enumerate().filter(is_wanted).collect();
            let gradient_of = wanted.first().map(|&(_, id)| id);
            if gradient_of.is_none() && !op.has_parameters() {
                continue;
            }
            let ((inputs, is_number), y) = (self.inputs(plan, k), self.values[result]);
            let site = Site {
                name: "",
                incoming,
                inputs: &inputs,
                is_number: &is_number,
                y,
                slot: 0,
                placed: None,
            };
            let pass = self.pass(vec![incoming], |program| {
                for &(slot, id) in &wanted {
                    let share = op.lower_gradient(
                        &mut program.graph,
                        &Site { name: &name(id), slot, ..site },
                    )?;
                    program.accumulate(&name(id), id, share);
                }
                match gradient_of.and_then(|id| program.gradients[id]) {
                    Some(gradient) => Ok(gradient),
                    None => op.lower_gradient(&mut program.graph, &site),
                }
            })?;
            self.backward[k] = Some(Pass { gradient_of, ..pass });
        }
        Ok(self)
    }

    fn accumulate(&mut self, name: &str, id: usize, share: View) {
        let graph = &mut self.graph;
        self.gradients[id] = Some(self.gradients[id].map_or(share, |so_far| {
            let storage = graph.allocate_like(name, self.values[id]);
            let sum =
                graph.map(&format!("Add to {name} so far"), storage, [so_far, share], |[a, b]| {
                    a + b
                });
            graph.note("A tensor that is used twice gets the sum of both gradients.");
            sum
        }));
    }

    fn inputs(&self, plan: &Plan, step: usize) -> (Vec<View>, Vec<bool>) {
        plan.topology.inputs[step]
            .iter()
            .map(|&id| (self.values[id], plan.topology.is_number(id)))
            .unzip()
    }

    fn pass(
        &mut self,
        incoming: Vec<View>,
        lower: impl FnOnce(&mut Self) -> Result<View>,
    ) -> Result<Pass> {
        let (action, variable, first_view) =
            (self.graph.actions.len(), self.graph.variables.len(), self.graph.next_view());
        let result = lower(self)?;
        let (actions, variables) =
            (action..self.graph.actions.len(), variable..self.graph.variables.len());
        Ok(Pass {
            incoming,
            result,
            gradient_of: None,
            mask: self.graph.mask.take(),
            actions,
            variables,
            first_view,
        })
    }
}

/// The first six operators keep the lowerings that PopART has, so a placed result is copied into place.
fn lowered(op: &Op, graph: &mut Graph, site: &Site) -> Result<View> {
    let from = op.lower(graph, site)?;
    if site.placed.is_none() || matches!(op, Op::Array(_)) {
        return Ok(from);
    }
    let to = site.allocate(graph, op.output(), None);
    let (copied, _) = graph.assign(from, to);
    let fetch = Transfer { from, to, flow: Flow::Operand };
    graph.record(ActionKind::Copy, "Copy into place", copied, vec![fetch]);
    graph.note(site.whereabouts(None));
    Ok(copied)
}
