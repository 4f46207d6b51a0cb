//! What the devices of a mesh hold of one tensor, in one of its forms or in the middle of a collective.

mod forms;
mod holders;
mod hops;
mod overview;
mod pieces;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use self::forms::{FormRef, FormRow, PassForms};
use self::hops::{Hops, HopsReport};
pub use self::overview::MeshOverview;
use self::pieces::{Held, Holding, Sampling};
use super::{Explainer, Subject};
use crate::error::Result;
use crate::mesh::{Layout, Mesh};
use crate::scene::sharded::{Making, Sharded};
use crate::tensor::{Signature, shape};
use crate::writing::notation::{and_list, counted};

/// If a mesh has more devices than this, only a corner of it is drawn.
const MAX_DRAWN_DEVICES: usize = 256;
/// With more devices than this, each is too small to show any cells.
const MAX_FILLED_DEVICES: usize = 64;

#[derive(Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct DevicesRequest {
    pub step: usize,
    #[serde(default)]
    pub backward: bool,
    #[serde(default)]
    pub form: Option<FormRef>,
    /// How many hops the form's collective has made. Without it, its result is shown.
    #[serde(default)]
    pub hop: Option<usize>,
    /// The tensor to show as it is stored, if the step has no such form.
    #[serde(default)]
    pub tensor: Option<String>,
    /// A pinned end for the scale of values.
    #[serde(default)]
    pub limit: Option<f64>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct DevicesReport {
    pub form: FormRef,
    /// Such as `y, as computed`.
    pub heading: String,
    /// What the form is, or why its collective is needed.
    pub sentence: String,
    /// How much each device holds.
    pub summary: String,
    pub shape: Vec<usize>,
    pub backward: bool,
    /// The forms of the pass, with a row for each tensor.
    pub rows: Vec<FormRow>,
    /// The form that the other pass opens on, if the step has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_pass: Option<FormRef>,
    pub axes: Vec<DrawnAxis>,
    /// The devices, in row-major order.
    pub devices: Vec<Device>,
    /// How many terms make a whole cell. It is 1 unless there are partial sums.
    pub terms: usize,
    /// The rows and columns of each device's cells. They are a sample, unless they have text.
    pub matrix: [usize; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hops: Option<HopsReport>,
    /// Why there are no cells, or no hops.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lack: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct DrawnAxis {
    pub name: String,
    pub size: usize,
    /// How many of its first positions are drawn.
    pub drawn: usize,
    pub role: AxisRole,
    /// Such as `splits axis 0`.
    pub caption: String,
}

/// What neighbours along a mesh axis are to one another.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum AxisRole {
    Split,
    Copied,
    Partial,
    Ring,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Device {
    pub number: usize,
    pub position: Vec<usize>,
    /// The first device that holds just what it does.
    pub first: usize,
    /// The `[begin, end]` on each axis of what it holds, or held before the first hop.
    pub block: Vec<[usize; 2]>,
    /// The `[begin, end]` on each axis that its drawn cells cover. In a collective, that is all
    /// that passes through its ring.
    pub extent: Vec<[usize; 2]>,
    pub bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held: Option<Held>,
}

impl Explainer {
    pub fn devices_report(&self, request: &DevicesRequest) -> Result<DevicesReport> {
        let plan = self.run.mesh_plan()?;
        let (pass, other, form) = self.form_in_hand(plan, request)?;
        let (mesh, own) = (&plan.mesh, &plan.all[form]);
        let (subject, of) = (subject_of(own), &self.run.plan().operands[own.id].signature);
        let by = match &own.making {
            Making::Moved { by, .. } => self.run.collective(form).map(|_| by),
            Making::Given | Making::Computed { .. } | Making::Added(_) => None,
        };
        let mut whole_ring = own.layout.clone();
        for axes in &mut whole_ring.sharding {
            axes.retain(|&axis| by.is_none_or(|by| by.over != axis));
        }
        let drawn = corner(mesh);
        let numbers = devices_within(&drawn, mesh);
        let sampling = Sampling::new(
            &whole_ring.shard(of, mesh).shape,
            numbers.len(),
            self.scale(subject)?.pinned(request.limit),
        );

        // A picture of where the blocks lie is still useful without their cells, so a refusal is
        // only shown as a note.
        let (hops, holdings, lack) = match self.holdings(form, request.hop, &numbers) {
            Ok(found) => found,
            Err(error) => (None, vec![], Some(format!("No cells are shown: {}.", error.reason()))),
        };
        let moving = by.filter(|_| hops.as_ref().is_some_and(|hops| hops.hop.is_some()));
        let layout = moving.map_or(&own.layout, |by| &by.from);
        let spans = |layout: &Layout, device| {
            let block = layout.block(&of.shape, mesh, device);
            block.into_iter().map(|range| [range.start, range.end]).collect_vec()
        };
        let device = |(i, &number): (usize, &usize)| {
            let extent = spans(&whole_ring, number);
            Device {
                number,
                position: (0..drawn.len()).map(|axis| mesh.position(number, axis)).collect(),
                first: holders::first_copy(layout, number, mesh),
                block: spans(layout, number),
                bytes: layout.shard(of, mesh).bytes(),
                held: holdings.get(i).map(|holding| sampling.of(holding, &extent)),
                extent,
            }
        };
        let axis = |(over, &drawn): (usize, &usize)| {
            let (role, caption) = match (moving, layout.split_by(over)) {
                (Some(by), _) if by.over == over => (AxisRole::Ring, "is the ring".into()),
                (_, Some(axis)) => (AxisRole::Split, format!("splits axis {axis}")),
                _ if layout.partial.contains(&over) => {
                    (AxisRole::Partial, "has partial sums".into())
                }
                _ => (AxisRole::Copied, "has copies".into()),
            };
            let name = mesh.axes()[over].name.clone();
            DrawnAxis { name, size: mesh.size(over), drawn, role, caption }
        };
        Ok(DevicesReport {
            form: pass.reference(form, self),
            heading: format!("{}, {}", self.title(subject).whole, pass.label(form)),
            sentence: self.sentence_about(&pass, form),
            summary: summary(&own.layout, of, mesh),
            shape: of.shape.clone(),
            backward: pass.backward,
            rows: pass.rows(self),
            other_pass: other.opening().map(|form| other.reference(form, self)),
            axes: drawn.iter().enumerate().map(axis).collect(),
            devices: numbers.iter().enumerate().map(device).collect(),
            terms: mesh.parts(&layout.partial),
            matrix: sampling.matrix,
            hops,
            lack,
        })
    }

    /// A form's hops, what each of these devices holds, and why either is missing.
    fn holdings(
        &self,
        form: usize,
        hop: Option<usize>,
        devices: &[usize],
    ) -> Result<(Option<HopsReport>, Vec<Holding>, Option<String>)> {
        if devices.len() > MAX_FILLED_DEVICES {
            let lack =
                format!("Past {MAX_FILLED_DEVICES} devices, each shows only its block’s place.");
            return Ok((None, vec![], Some(lack)));
        }
        let (hops, lack) = match Hops::of(&self.run, form)? {
            Some(hops) if hops.is_playable() => (Some(hops), None),
            Some(_) => (None, Some("This collective is too large to play hop by hop.".into())),
            None => (None, None),
        };
        let hop = hop.filter(|&hop| hops.as_ref().is_some_and(|hops| hop <= hops.count()));
        let (plan, shards) = (self.run.mesh_plan()?, self.run.shards(form)?);
        let Sharded { id, layout, .. } = &plan.all[form];
        let holding = |&device: &usize| match (&hops, hop) {
            (Some(hops), Some(hop)) => hops.holding(hop, device),
            _ => Ok(Holding::of_shard(&shards, layout, self.run.shape(*id)?, device, &plan.mesh)),
        };
        let holdings = devices.iter().map(holding).try_collect()?;
        Ok((hops.map(|hops| hops.report(hop)).transpose()?, holdings, lack))
    }

    fn sentence_about(&self, pass: &PassForms, form: usize) -> String {
        if let Some(call) = self.run.collective(form) {
            return call.why;
        }
        let (mesh, Sharded { layout, making, .. }) = (&pass.plan.mesh, &pass.plan.all[form]);
        let partial = layout.partial.iter().filter(|&&over| mesh.size(over) > 1);
        let partial = and_list(&partial.map(|&over| mesh.axes()[over].name.clone()).collect_vec());
        match making {
            _ if !pass.makes(form) => String::new(),
            Making::Given => String::new(),
            Making::Moved { .. } => {
                "Each device keeps only its own part of its copy, so nothing is sent.".into()
            }
            Making::Added(shares) => format!(
                "Each device adds up its {} of this gradient, which needs no collective.",
                counted(shares.len() as u64, "share")
            ),
            Making::Computed { .. } if partial.is_empty() => {
                "Each device works its part out from what it holds.".into()
            }
            Making::Computed { .. } => format!(
                "Each device has summed only the terms that it holds. The answer is the sum along {partial}."
            ),
        }
    }
}

fn subject_of(own: &Sharded) -> Subject {
    if own.is_gradient { Subject::Gradient(own.id) } else { Subject::Value(own.id) }
}

/// How many positions are drawn along each mesh axis.
fn corner(mesh: &Mesh) -> Vec<usize> {
    let mut sizes = mesh.axes().iter().map(|axis| axis.size).collect_vec();
    while sizes.iter().product::<usize>() > MAX_DRAWN_DEVICES {
        let longest = sizes.iter_mut().max().expect("a mesh has an axis");
        *longest = longest.div_ceil(2);
    }
    sizes
}

fn devices_within(corner: &[usize], mesh: &Mesh) -> Vec<usize> {
    let sizes = mesh.axes().iter().map(|axis| axis.size).collect_vec();
    let number = |offset| shape::offset_of(&shape::index_of(offset, corner), &sizes);
    (0..shape::size_of(corner)).map(number).collect()
}

fn summary(layout: &Layout, of: &Signature, mesh: &Mesh) -> String {
    let (shard, devices) = (layout.shard(of, mesh), mesh.devices() as u64);
    let all = shard.bytes() * devices;
    let round = [(30, "GiB"), (20, "MiB"), (10, "KiB")]
        .into_iter()
        .find(|(bits, _)| all > 0 && all.trailing_zeros() >= *bits)
        .map_or(String::new(), |(bits, unit)| format!(" ({} {unit})", all >> bits));
    format!(
        "Each device holds {}, which is {}. In all they hold {}{round}.",
        if shard.rank() == 0 { "one cell".into() } else { shard.to_string() },
        counted(shard.bytes(), "byte"),
        counted(all, "byte")
    )
}
