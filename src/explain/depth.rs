//! One layer of a network in numbers: its values, its gradient, and how much of it is idle.

use serde::{Deserialize, Serialize};

use super::statistics::Statistics;
use super::{Explainer, Subject};
use crate::error::{Result, refuse};
use crate::ops::Step;

/// A tanh or a sigmoid is saturated this near to an end of its range.
const MARGIN: f64 = 0.01;

#[derive(Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Layer {
    pub tensor: String,
    /// The steps that it is made of, each with the axis along which its result's units lie.
    /// Without one, the result is a single unit.
    #[cfg_attr(target_family = "wasm", tsify(type = "[number, number | null][]"))]
    pub steps: Vec<(usize, Option<usize>)>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct LayerReport {
    pub values: Statistics,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gradient: Option<Statistics>,
    /// The idle cells of its last activation that can be idle, together with its others of the same
    /// kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idle: Option<Idleness>,
}

/// A cell is idle where its activation is flat, and a unit is if all of its cells are.
#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Idleness {
    pub kind: IdleKind,
    /// How many are idle, and how many there are.
    pub cells: [usize; 2],
    pub units: [usize; 2],
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum IdleKind {
    Dead,
    Saturated,
}

/// Tells whether an activation is flat where it gives this result.
type Flat = fn(f64) -> bool;

impl Explainer {
    pub fn layer_report(&self, layer: &Layer) -> Result<LayerReport> {
        let subject = self.named(&layer.tensor)?;
        let gradient = Some(Subject::Gradient(subject.id())).filter(|&own| self.exists(own));
        let mut idle: Option<Idleness> = None;
        for &(step, axis) in layer.steps.iter().rev() {
            match (&mut idle, self.idleness(step, axis)?) {
                (None, own) => idle = own,
                (Some(all), Some(own)) if all.kind == own.kind => {
                    all.cells = [0, 1].map(|i| all.cells[i] + own.cells[i]);
                    all.units = [0, 1].map(|i| all.units[i] + own.units[i]);
                }
                _ => {}
            }
        }
        Ok(LayerReport {
            values: Statistics::of(&self.values(subject)?)?,
            gradient: gradient.map(|own| Statistics::of(&self.values(own)?)).transpose()?,
            idle,
        })
    }

    /// Where a step is flat, if it is an activation. A maximum with 0, or a clamp from 0, counts as
    /// a ReLU.
    fn flat_part(&self, step: usize) -> Option<(IdleKind, Flat)> {
        let topology = self.run.topology();
        let is_zero = |slot: usize| {
            let id = topology.inputs[step][slot];
            topology.is_number(id) && self.run.values()[id].at(&[]).to_f64() == 0.0
        };
        let dead: (IdleKind, Flat) = (IdleKind::Dead, |y| y == 0.0);
        match self.run.scene().steps[step] {
            Step::Relu => Some(dead),
            Step::Maximum if is_zero(0) || is_zero(1) => Some(dead),
            Step::Clamp if is_zero(1) => Some(dead),
            Step::Tanh => Some((IdleKind::Saturated, |y| y.abs() > 1.0 - MARGIN)),
            Step::Sigmoid => Some((IdleKind::Saturated, |y| (y - 0.5).abs() > 0.5 - MARGIN)),
            _ => None,
        }
    }

    fn idleness(&self, step: usize, axis: Option<usize>) -> Result<Option<Idleness>> {
        if step >= self.run.ops().len() {
            refuse!("this scene has no step {step}");
        }
        let result = self.run.result(step);
        let Some((kind, is_flat)) = self.flat_part(step).filter(|_| result.size() > 0) else {
            return Ok(None);
        };
        let (units, stretch) = match axis.and_then(|axis| result.shape().get(axis..)) {
            Some([units, inner @ ..]) => (*units, inner.iter().product()),
            _ => (1, 1),
        };
        let (mut is_idle, mut idle_cells, mut offset) = (vec![true; units], 0, 0);
        result.cells()?.in_runs(0, 1, result.size(), &mut |run| {
            for &cell in run {
                match is_flat(cell) {
                    true => idle_cells += 1,
                    false => is_idle[offset / stretch % units] = false,
                }
                offset += 1;
            }
        });
        let idle_units = is_idle.into_iter().filter(|&is_idle| is_idle).count();
        Ok(Some(Idleness { kind, cells: [idle_cells, result.size()], units: [idle_units, units] }))
    }
}
