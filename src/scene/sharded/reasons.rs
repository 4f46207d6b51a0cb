//! Says in a sentence why a collective is needed.

use super::{Making, MeshPlan, OperandRole, Sharded};
use crate::mesh::Move;
use crate::ops::Read;
use crate::scene::Run;

impl Run {
    /// What people call one of the plan's tensors.
    pub(crate) fn title_of_sharded(&self, own: &Sharded) -> String {
        if own.is_gradient {
            self.titles().gradient(own.id).whole
        } else {
            self.title(own.id).into()
        }
    }

    /// Why one of the plan's tensors is needed. Empty unless a move makes it.
    pub(super) fn reason_for(&self, sharded: usize) -> String {
        let Ok(plan) = self.mesh_plan() else { return String::new() };
        let Making::Moved { by, purpose, .. } = &plan.all[sharded].making else {
            return String::new();
        };
        let (own, over) = (&plan.all[sharded], &plan.mesh.axes()[by.over].name);
        let title = self.title_of_sharded(own);
        let afterwards = match by.to.split_by(by.over) {
            Some(axis) => format!("each keeps its own part of axis {axis}"),
            None => "each gets the total".into(),
        };
        match (by.from.split_by(by.over), purpose) {
            (None, _) => format!(
                "Each device along {over} has summed only its own share of the terms of {title}, so the partial sums are added, and {afterwards}."
            ),
            (Some(axis), Some(purpose)) => format!(
                "{title} is split over {over} along axis {axis}, but {}.",
                self.need(plan, own, by, *purpose, axis)
            ),
            (Some(axis), None) => {
                let tensor = self.title(own.id);
                let stored = match by.to.split_by(by.over) {
                    Some(wanted) => format!("split along axis {wanted}"),
                    None if plan.all[plan.values[own.id]].layout.split_by(by.over).is_some() => {
                        "cut in another order".into()
                    }
                    None => format!("copied along {over}"),
                };
                let rule = if own.is_gradient {
                    format!("a gradient lies like its tensor, and {tensor} is")
                } else {
                    "it is to be".into()
                };
                format!(
                    "{title} comes out split over {over} along axis {axis}, but {rule} {stored}."
                )
            }
        }
    }

    /// Why a computation cannot take an operand as it is stored.
    fn need(
        &self,
        plan: &MeshPlan,
        operand: &Sharded,
        by: &Move,
        purpose: usize,
        axis: usize,
    ) -> String {
        let Making::Computed { step, slot, choice, operands } = &plan.all[purpose].making else {
            unreachable!("a purpose is a computation")
        };
        let (labelling, over) = (&plan.labellings[*step], &plan.mesh.axes()[by.over].name);
        let is_it = |own: &Sharded| (own.id, own.is_gradient) == (operand.id, operand.is_gradient);
        let role = operands
            .iter()
            .find(|(_, own)| is_it(&plan.all[*own]))
            .map_or(OperandRole::Gradient, |own| own.0);
        let (result, made) = (
            self.title_of_sharded(&plan.all[purpose]),
            labelling.axes(slot.map_or(Read::Result, Read::Input)),
        );
        let chosen = choice.label_on(by.over);
        match (
            labelling.axes(role.like())[axis],
            made.iter().position(|&own| own.is_some() && own == chosen),
        ) {
            (None, _) => format!("a device needs all of that axis to work out {result}"),
            (label, _) if label == chosen => {
                format!("{result} needs that axis cut by its mesh axes in another order")
            }
            (_, Some(kept)) => format!(
                "the devices along {over} share out axis {kept} of {result}, and each needs all of that axis for its part"
            ),
            (label, None) if made.contains(&label) => {
                format!("{result} cannot be cut evenly there")
            }
            (Some(_), None) => {
                format!("{result} sums over that axis, and another operand is not split there")
            }
        }
    }
}
