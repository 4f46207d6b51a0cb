//! The one rule by which every step is split, forward and backward. For each mesh axis it chooses:
//!
//! 1. a kept label that some operand has split on that axis;
//! 2. or else a summed label that all the operands which have it have split there;
//! 3. or else none.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Layout, Mesh, MeshAxes, Sharding};
use crate::kernels::Axes;

/// An operand or a result.
#[derive(Clone, Copy)]
pub struct LabelledTensor<'a> {
    pub axes: &'a Axes,
    pub shape: &'a [usize],
    /// The sharding that an operand is stored in, or that the result is placed in if it is placed.
    pub sharding: Option<&'a Sharding>,
}

/// For each label that is split, the mesh axes that split it.
#[derive(Clone, Debug, Default)]
pub struct Choice(Vec<(usize, MeshAxes)>);

impl LabelledTensor<'_> {
    /// The label of the axis that this mesh axis splits.
    fn split_on(&self, over: usize) -> Option<usize> {
        self.axes[self.sharding?.iter().position(|axes| axes.contains(&over))?]
    }

    fn axis_of(&self, label: usize) -> Option<usize> {
        self.axes.iter().position(|&own| own == Some(label))
    }
}

impl Choice {
    pub fn new(
        operands: &[LabelledTensor],
        result: LabelledTensor,
        is_elementwise: bool,
        mesh: &Mesh,
    ) -> Self {
        let (mut choice, all) = (Self::default(), || operands.iter().chain([&result]));
        let cells =
            |own: &&LabelledTensor| own.shape.iter().map(|&len| len as u64).product::<u64>();
        let preferred = operands
            .iter()
            .sorted_by_key(|own| Reverse(if is_elementwise { cells(own) } else { 0 }));
        for over in 0..mesh.axes().len() {
            // An axis has the same label before and after a reshape, but may not have the same
            // size.
            let divides = |&label: &usize| {
                let parts = mesh.parts(choice.splitting(Some(label))) * mesh.size(over);
                all().all(|own| own.axis_of(label).is_none_or(|axis| own.shape[axis] % parts == 0))
            };
            let split = preferred.clone().filter_map(|own| own.split_on(over)).filter(divides);
            let (kept, summed): (Vec<_>, Vec<_>) =
                split.partition(|&label| result.axis_of(label).is_some());
            let is_shared = |&label: &usize| {
                operands
                    .iter()
                    .all(|own| own.axis_of(label).is_none() || own.split_on(over) == Some(label))
            };
            let asked = result.split_on(over).filter(|label| kept.contains(label));
            let Some(label) =
                asked.or(kept.first().copied()).or(summed.into_iter().find(is_shared))
            else {
                continue;
            };
            match choice.0.iter_mut().find(|(own, _)| *own == label) {
                Some((_, axes)) => axes.push(over),
                None => choice.0.push((label, vec![over])),
            }
        }
        // Several mesh axes on one label cut it in the order in which an operand has them already.
        for (label, axes) in &mut choice.0 {
            let orders =
                preferred.clone().filter_map(|own| Some(&own.sharding?[own.axis_of(*label)?]));
            if let Some(order) =
                orders.clone().find(|own| axes.iter().all(|over| own.contains(over)))
            {
                axes.sort_by_key(|over| order.iter().position(|own| own == over));
            }
        }
        choice
    }

    fn splitting(&self, label: Option<usize>) -> &[usize] {
        self.0.iter().find(|(own, _)| Some(*own) == label).map_or(&[], |(_, axes)| axes)
    }

    /// The label that a mesh axis splits.
    pub fn label_on(&self, over: usize) -> Option<usize> {
        self.0.iter().find(|(_, axes)| axes.contains(&over)).map(|(label, _)| *label)
    }

    /// The mesh axes that split any label, in the mesh's order.
    pub fn used(&self) -> MeshAxes {
        self.0.iter().flat_map(|(_, axes)| axes).copied().sorted().collect()
    }

    /// The layout that an operand with these labels must have.
    pub fn needed(&self, axes: &Axes) -> Layout {
        axes.iter().map(|&label| self.splitting(label).to_vec()).collect_vec().into()
    }

    /// The layout in which a result with these labels is computed. It is partial wherever a label
    /// that it lacks is split.
    pub fn made(&self, axes: &Axes) -> Layout {
        let needed = self.needed(axes);
        let partial = self.used().into_iter().filter(|&over| needed.split_by(over).is_none());
        Layout { partial: partial.collect(), ..needed }
    }
}
