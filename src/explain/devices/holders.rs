//! Which devices hold a cell, whose parts it is the sum of, and which cells a device holds.

use std::ops::Range;

use itertools::Itertools;

use super::forms::stored;
use crate::error::Result;
use crate::explain::trace::Lit;
use crate::explain::{Explainer, Subject, Trace};
use crate::kernels::stretch;
use crate::mesh::{Layout, Mesh};
use crate::scene::sharded::{Making, MeshPlan};
use crate::tensor::{DType, Scalar, Signature, Tensor, shape};
use crate::writing::notation::{self, LISTED, and_list, counted, grouped};
use crate::writing::{Calculation, Working};

/// More devices than this are described, and not named.
const NAMED_DEVICES: usize = 4;

/// The first device that holds just what this one does.
pub fn first_copy(layout: &Layout, device: usize, mesh: &Mesh) -> usize {
    let used = layout.used();
    let kept = |over| if used.contains(&over) { mesh.position(device, over) } else { 0 };
    (0..mesh.axes().len()).fold(0, |first, over| first * mesh.size(over) + kept(over))
}

/// For each axis of a tensor, the first device that holds each of its parts. A cell's first holder
/// is the sum of these over its axes.
fn holders_by_axis(layout: &Layout, mesh: &Mesh) -> Vec<Vec<usize>> {
    layout.sharding.iter().map(|axes| mesh.first_holders(axes)).collect()
}

fn holder_of(index: &[usize], shape: &[usize], by_axis: &[Vec<usize>]) -> usize {
    let along =
        |((i, len), holders): ((&usize, &usize), &Vec<usize>)| holders[i / (len / holders.len())];
    index.iter().zip(shape).zip(by_axis).map(along).sum()
}

/// `X = 1, Y = 0`
fn coordinates(device: usize, axes: impl IntoIterator<Item = usize>, mesh: &Mesh) -> String {
    let at = |over: usize| format!("{} = {}", mesh.axes()[over].name, mesh.position(device, over));
    axes.into_iter().map(at).join(", ")
}

fn numbered(devices: &[usize]) -> String {
    let noun = if devices.len() == 1 { "device" } else { "devices" };
    format!("{noun} {}", and_list(&devices.iter().map(usize::to_string).collect_vec()))
}

/// The computed forms that are added up to make this one, as they were before they were moved.
fn summands(plan: &MeshPlan, form: usize) -> Vec<usize> {
    match &plan.all[form].making {
        Making::Moved { source, .. } => summands(plan, *source),
        Making::Added(shares) if plan.all[form].layout.partial.is_empty() => {
            shares.iter().flat_map(|&share| summands(plan, share)).collect()
        }
        Making::Given | Making::Computed { .. } | Making::Added(_) => vec![form],
    }
}

impl Explainer {
    /// A mask has the layout in which its step is worked out. A one-hot's two gradients are not in
    /// the plan, and have none.
    fn layout_of<'a>(&self, plan: &'a MeshPlan, subject: Subject) -> Option<&'a Layout> {
        let form = match subject {
            Subject::Mask(id) => summands(plan, plan.values[id])[0],
            Subject::Value(_) | Subject::Gradient(_) | Subject::Parameters(_) => {
                stored(plan, subject)?
            }
        };
        Some(&plan.all[form].layout)
    }

    /// The first device that holds each cell.
    pub(in crate::explain) fn first_holders(&self, subject: Subject) -> Result<Tensor> {
        let (plan, shape) = (self.run.mesh_plan()?, self.shape(subject)?);
        let copied = Layout::copied(shape.len());
        let by_axis = holders_by_axis(self.layout_of(plan, subject).unwrap_or(&copied), &plan.mesh);
        // The holder is the same all along an axis that is not split.
        let narrow = shape.iter().zip(&by_axis).map(|(&len, holders)| match holders.len() {
            1 => len.min(1),
            _ => len,
        });
        let dtype =
            if plan.mesh.devices() > 1 << u16::BITS { DType::Uint32 } else { DType::Uint16 };
        let of = Signature::new(dtype, narrow.collect_vec());
        let holder = &mut |offset| {
            Scalar::from(holder_of(&shape::index_of(offset, &of.shape), &shape, &by_axis) as f64)
        };
        stretch(&Tensor::from_fn(&of, holder)?, &shape)
    }

    pub(in crate::explain) fn place_on_mesh(
        &self,
        subject: Subject,
        index: &[usize],
    ) -> Result<String> {
        let (plan, cell) = (self.run.mesh_plan()?, self.title(subject).cell(index));
        let Some(layout) = self.layout_of(plan, subject) else {
            return Ok(format!("{cell} is not placed on the mesh"));
        };
        let (mesh, split) = (&plan.mesh, layout.used());
        let first = holder_of(index, &self.shape(subject)?, &holders_by_axis(layout, mesh));
        let copied = (0..mesh.axes().len()).filter(|over| !split.contains(over)).collect_vec();
        let holders = match mesh.parts(&copied) {
            1 => format!("device {first} alone"),
            count if count == mesh.devices() => "every device".into(),
            count if count > NAMED_DEVICES => {
                format!(
                    "the {} devices at {}",
                    grouped(count as u64),
                    coordinates(first, split, mesh)
                )
            }
            _ => numbered(&mesh.first_holders(&copied).iter().map(|by| first + by).collect_vec()),
        };
        Ok(format!("{cell} is on {holders}"))
    }

    /// A cell as the sum of the devices' parts, if it was a partial sum.
    pub(in crate::explain) fn parts_line(
        &self,
        subject: Subject,
        index: &[usize],
    ) -> Option<String> {
        let plan = self.run.mesh_plan().ok()?;
        let (mesh, form, shape) = (&plan.mesh, stored(plan, subject)?, self.shape(subject).ok()?);
        let (summands, layout) = (summands(plan, form), |form: usize| &plan.all[form].layout);
        let first = |form: usize| holder_of(index, &shape, &holders_by_axis(layout(form), mesh));
        let parts = summands.iter().flat_map(|&own| {
            let first = first(own);
            mesh.first_holders(&layout(own).partial).into_iter().map(move |by| (own, first + by))
        });
        let parts = parts.collect_vec();
        if parts.len() == summands.len() {
            return None;
        }
        let number = |form: usize, device: usize| {
            let block = layout(form).block(&shape, mesh, device);
            let place = index.iter().zip(block).map(|(i, range)| i - range.start).collect_vec();
            self.run.held(form, device).map(|shard| shard.at(&place))
        };
        let over = summands.iter().flat_map(|&own| &layout(own).partial).sorted().dedup();
        let over =
            over.filter(|&&over| mesh.size(over) > 1).map(|&over| mesh.axes()[over].name.clone());
        let over = and_list(&over.collect_vec());
        let whose = match summands.len() {
            1 if parts.len() <= LISTED => {
                format!("the parts of {}", numbered(&parts.iter().map(|part| part.1).collect_vec()))
            }
            1 => format!("the parts of {} devices", grouped(parts.len() as u64)),
            count => format!("the devices’ parts of its {count} shares"),
        };
        let (cell, reason) =
            (notation::cell(&self.mention(subject), index), format!("{whose}, added along {over}"));
        let terms =
            parts.iter().take(LISTED).map(|&(own, device)| Ok(vec![number(own, device)?.to_f64()]));
        Some(
            match terms
                .collect::<Result<Vec<_>>>()
                .and_then(|terms| Ok((terms, number(form, first(form))?)))
            {
                Ok((terms, total)) => {
                    let calculation = Some(Calculation::sum(terms.into_iter(), parts.len()));
                    let dtype = self.run.plan().operands[subject.id()].signature.dtype;
                    Working { calculation, reason, ..Default::default() }
                        .equation(cell, total, dtype)
                }
                Err(error) => format!("{cell} is {reason}. They are not shown: {}", error.reason()),
            },
        )
    }

    /// Lights the cells that a device stores of the tensors with these ids, and says what it has of
    /// one step's.
    pub fn trace_device(&self, device: usize, step: usize, ids: Option<&[usize]>) -> Result<Trace> {
        let (plan, topology) = (self.run.mesh_plan()?, self.run.topology());
        plan.mesh.check_device(device)?;
        let block = |subject: Subject| {
            let shape = self.run.shape(subject.id()).ok()?;
            Some(self.layout_of(plan, subject)?.block(shape, &plan.mesh, device))
        };
        let lit = |subject: Subject| {
            let runs = block(subject)?.into_iter().map(|range| vec![[range.start, range.end]]);
            let (tensor, blocks) = (self.name(subject), vec![runs.collect()]);
            Some(Lit { tensor, blocks, is_widened: false, read: vec![], tiles: vec![] })
        };
        let seen = ids.map_or_else(
            || topology.tensors().collect(),
            |ids| ids.iter().copied().unique().collect_vec(),
        );
        let lit = seen.into_iter().flat_map(|id| self.roles_of(id)).filter_map(lit).collect();

        let of_step = match topology.inputs.get(step) {
            Some(inputs) => inputs.iter().copied().chain([self.result(step)]).unique().collect(),
            None => vec![0],
        };
        let part = |id: usize| {
            let (subject, of) = (Subject::Value(id), &self.run.plan().operands[id].signature);
            let (name, block) = (self.mention(subject), block(subject)?);
            let bytes =
                counted(self.layout_of(plan, subject)?.shard(of, &plan.mesh).bytes(), "byte");
            let span = |(range, &len): (&Range<usize>, &usize)| match range.len() == len {
                true => ":".into(),
                false => format!("{}:{}", range.start, range.end),
            };
            Some(match block.iter().map(Range::len).eq(of.shape.iter().copied()) {
                true => format!("all of {name} ({bytes})"),
                false => format!(
                    "{name}[{}] ({bytes})",
                    block.iter().zip(&of.shape).map(span).join(", ")
                ),
            })
        };
        let parts = of_step.into_iter().filter(|&id| !topology.is_number(id)).filter_map(part);
        let lines = [
            format!(
                "Device {device} stores {}",
                notation::and_list(&parts.take(LISTED).collect_vec())
            ),
            "Its cells are lit in every tensor. A gradient lies like its tensor".into(),
        ];
        let at = coordinates(device, 0..plan.mesh.axes().len(), &plan.mesh);
        let place = format!("Device {device} is at {at}");
        Ok(Trace { lit, place, device: Some(device), ..self.written(&lines) })
    }
}
