//! Colour scales. Tensors share one until a step changes what the numbers mean.

use itertools::Itertools;
use serde::Serialize;

use super::{Explainer, Subject, masks};
use crate::error::Result;
use crate::ops::ValueRange;
use crate::scene::Run;
use crate::tensor::{DType, Tensor};

/// Paints from 0 to this run along a palette. It is even, so that zero is exactly in the middle.
pub const LAST_PAINT: u8 = 252;
pub const MASKED_PAINT: u8 = 253;
/// The paint of a cell that has nothing to show under the current colouring.
pub const BLANK_PAINT: u8 = 254;
/// The paint of NaN, and of an infinity that is no mask.
pub const BROKEN_PAINT: u8 = 255;

/// Magnitudes past this multiple of the 80th percentile do not stretch the scale.
pub(super) const OUTLIER_RATIO: f64 = 16.0;
/// Up to this many units of rounding, a number is taken to be a zero that was not quite reached.
const NOISE_UNITS: f64 = 8.0;
const SAMPLES: usize = 2048;
/// With at least this many numbers, the largest fiftieth are kept from making all the others pale.
const CROWD: usize = 512;
/// In a tensor of up to this many cells each one counts, and only a huge number is an outlier.
const FEW: usize = 64;
const HUGE: f64 = 1000.0;
/// How many rows are searched for a dominant cell.
const SAMPLED_ROWS: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Scale {
    /// From 0 to `limit`, for probabilities. Otherwise it diverges from 0 to ±`limit`.
    pub sequential: bool,
    /// Gradients have colours of their own.
    pub gradient: bool,
    pub limit: f64,
    /// The largest finite magnitude that is no mask, which may lie past the limit.
    pub largest: f64,
    /// Whether any such cell is negative.
    pub signed: bool,
    /// Cells at or below this are masked.
    pub floor: Option<f64>,
    /// Whether any cell is NaN, or an infinity that is no mask.
    pub broken: bool,
}

/// The largest number that can be rounding noise among numbers of about 1.
fn noise(dtype: DType) -> f64 {
    let epsilon = match dtype {
        DType::Float64 => f64::EPSILON,
        DType::Float32 => f32::EPSILON.into(),
        DType::Float16 | DType::Bfloat16 => half::f16::EPSILON.into(),
        _ => 0.0,
    };
    NOISE_UNITS * epsilon
}

/// What a pass over some tensors finds.
pub(super) struct Census {
    /// A sample of their finite numbers.
    pub sample: Vec<f64>,
    /// The least of zero and the finite numbers.
    pub least: f64,
    pub greatest: f64,
    pub has_minus_infinity: bool,
    has_nan_or_infinity: bool,
}

impl Census {
    /// Surveys tensors, and ignores the numbers at or below `floor`.
    pub fn of(tensors: &[Tensor], floor: Option<f64>) -> Result<Self> {
        let (mut sample, mut least, mut greatest) = (vec![], 0.0_f64, 0.0_f64);
        let (mut has_minus_infinity, mut has_nan_or_infinity) = (false, false);
        let counts = |value: f64| floor.is_none_or(|floor| value > floor || value.is_nan());
        for tensor in tensors {
            let cells = tensor.cells()?;
            cells.in_runs(0, 1, tensor.size(), &mut |run| {
                for &value in run {
                    // Few cells are a new least or greatest, so one test settles most of them.
                    if (value >= least && value <= greatest) || !counts(value) {
                        continue;
                    }
                    match value {
                        f64::NEG_INFINITY => has_minus_infinity = true,
                        _ if !value.is_finite() => has_nan_or_infinity = true,
                        _ => (least, greatest) = (least.min(value), greatest.max(value)),
                    }
                }
            });
            // An odd stride does not lock onto a column of the usual even widths.
            let offsets = (0..tensor.size()).step_by((tensor.size() / SAMPLES) | 1);
            let numbers = offsets.map(|offset| cells.number(offset));
            sample.extend(numbers.filter(|&value| value.is_finite() && counts(value)));
        }
        Ok(Self { sample, least, greatest, has_minus_infinity, has_nan_or_infinity })
    }
}

impl Scale {
    pub fn of(tensors: &[Tensor], probabilities: bool) -> Result<Self> {
        Self::masked_if(tensors, probabilities, &|| Ok(true))
    }

    /// Makes a scale. If some numbers look like a mask, `is_meant` says whether they are one.
    fn masked_if(
        tensors: &[Tensor],
        probabilities: bool,
        is_meant: &dyn Fn() -> Result<bool>,
    ) -> Result<Self> {
        let whole = Census::of(tensors, None)?;
        let floor = match masks::floor(&whole) {
            Some(floor) if is_meant()? => Some(floor),
            _ => None,
        };
        let Census { sample, least, greatest, has_minus_infinity, has_nan_or_infinity } =
            if floor.is_some() { Census::of(tensors, floor)? } else { whole };
        let (largest, sequential) = (greatest.max(-least), probabilities && least >= 0.0);
        let noise = tensors.first().map_or(0.0, |tensor| noise(tensor.dtype()));
        let is_small = largest < HUGE && tensors.iter().all(|tensor| tensor.size() <= FEW);
        let mut limit =
            if sequential || is_small { largest } else { limit_for(sample, largest, noise) };
        for tensor in tensors {
            if limit < largest && has_winners(tensor, limit, floor)? {
                limit = largest;
            }
        }
        Ok(Self {
            sequential,
            gradient: false,
            limit: if limit > 0.0 { limit } else { 1.0 },
            largest,
            signed: least < 0.0,
            floor,
            broken: has_minus_infinity || has_nan_or_infinity,
        })
    }

    pub fn pinned(self, limit: Option<f64>) -> Self {
        Self { limit: limit.filter(|&limit| limit > 0.0).unwrap_or(self.limit), ..self }
    }

    #[inline(always)]
    pub fn is_masked(&self, value: f64) -> bool {
        matches!(self.floor, Some(floor) if value <= floor)
    }

    #[inline(always)]
    pub fn paint(&self, value: f64) -> u8 {
        let share = value / self.limit;
        if self.is_masked(value) {
            MASKED_PAINT
        } else if !value.is_finite() {
            BROKEN_PAINT
        } else {
            paint_at(if self.sequential { share } else { 0.5 + share / 2.0 })
        }
    }
}

/// The end of a scale that suits the ordinary numbers, ignoring noise and outliers.
fn limit_for(mut sample: Vec<f64>, top: f64, noise: f64) -> f64 {
    let largest = |numbers: &mut dyn Iterator<Item = &f64>| {
        numbers.fold(0.0, |most, value| value.abs().max(most))
    };
    sample.retain(|value| value.abs() > noise * top.min(1.0));
    // Positive floats sort as their bits do.
    let sorted = sample.iter().map(|value| value.abs().to_bits()).sorted_unstable().collect_vec();
    let bulk = sorted
        .get(sorted.len().saturating_sub(1) * 4 / 5)
        .map_or(top, |&bits| f64::from_bits(bits));
    let limit = largest(
        &mut sample.iter().chain([&top]).filter(|value| value.abs() <= OUTLIER_RATIO * bulk),
    );
    match sorted.get(sorted.len() * 49 / 50).map(|&bits| f64::from_bits(bits)) {
        Some(most) if sorted.len() >= CROWD && 2.0 * most < limit => most,
        _ => limit,
    }
}

/// Whether most rows have just one cell far past `limit`, as a cross-entropy's gradient does.
/// If those all lie in one column, they are one outlying feature instead.
fn has_winners(tensor: &Tensor, limit: f64, floor: Option<f64>) -> Result<bool> {
    let Some(&width) = tensor.shape().last().filter(|&&width| width > 1) else { return Ok(false) };
    let (cells, count) = (tensor.cells()?, tensor.size() / width);
    let wins = |value: f64| {
        value.is_finite() && value.abs() > 2.0 * limit && floor.is_none_or(|floor| value > floor)
    };
    let winner = |row: usize| {
        (0..width).filter(|column| wins(cells.number(row * width + column))).exactly_one().ok()
    };
    let rows = (0..count).step_by(count.div_ceil(SAMPLED_ROWS).max(1));
    let columns = rows.clone().filter_map(winner).collect_vec();
    Ok(4 * columns.len() >= 3 * rows.len() && !columns.iter().all_equal())
}

/// The paint at a position from 0 to 1 along a palette.
#[inline(always)]
pub fn paint_at(position: f64) -> u8 {
    // The cast takes anything below 0 to 0.
    let paint = (position * f64::from(LAST_PAINT) + 0.5) as u8;
    if paint > LAST_PAINT { LAST_PAINT } else { paint }
}

/// Which tensors share a scale, because one only moves the cells of another. Both lists are indexed
/// by id.
pub struct Kin {
    leaders: Vec<usize>,
    /// For the first tensor of each group, all the group's tensors.
    followers: Vec<Vec<usize>>,
}

impl Kin {
    pub fn new(run: &Run) -> Self {
        let topology = run.topology();
        let mut leaders = (0..topology.names.len()).collect_vec();
        for k in run.ops().iter().positions(|op| op.range() == ValueRange::Inherited) {
            leaders[topology.result(k)] = leaders[topology.inputs[k][0]];
        }
        let mut followers = vec![vec![]; leaders.len()];
        topology.tensors().for_each(|id| followers[leaders[id]].push(id));
        Self { leaders, followers }
    }
}

impl Explainer {
    /// The first of the tensors that share a scale with `subject`.
    pub(super) fn scale_leader(&self, subject: Subject) -> Subject {
        let first = self.kin.leaders[subject.id()];
        match subject {
            Subject::Value(_) => Subject::Value(first),
            Subject::Gradient(_) => Subject::Gradient(first),
            Subject::Mask(_) | Subject::Parameters(_) => subject,
        }
    }

    /// A scale that depends on no other tensor.
    pub fn own_scale(&self, subject: Subject) -> Result<Scale> {
        self.scale_of(&[self.values(subject)?], subject)
    }

    fn scale_of(&self, tensors: &[Tensor], subject: Subject) -> Result<Scale> {
        let gradient = matches!(subject, Subject::Gradient(_) | Subject::Parameters(_));
        let is_meant = || {
            let kin = &self.kin.followers[self.kin.leaders[subject.id()]];
            Ok(!gradient
                && kin.iter().map(|&id| self.holds_mask(id)).fold_ok(false, |a, b| a || b)?)
        };
        Ok(Scale { gradient, ..Scale::masked_if(tensors, self.holds_shares(subject), &is_meant)? })
    }

    /// If a tensor holds only rounding errors, the size of the numbers some steps back that left
    /// them.
    fn size_behind_noise(
        &self,
        mut subject: Subject,
        mut largest: f64,
        noise: f64,
    ) -> Result<Option<f64>> {
        /// Without this limit, a deep network whose values all vanish would be walked again from
        /// each tensor.
        const MAX_STEPS_BACK: usize = 64;
        for _ in 0..MAX_STEPS_BACK {
            if !(largest > 0.0 && largest < noise.sqrt()) {
                break;
            }
            let Some((source, size)) = self.smallest_source(subject)? else { break };
            if largest <= noise * size {
                return Ok(Some(size));
            }
            (subject, largest) = (source, size);
        }
        Ok(None)
    }

    /// Among the tensors that `subject` is worked out from, the one whose largest magnitude is
    /// least.
    fn smallest_source(&self, subject: Subject) -> Result<Option<(Subject, f64)>> {
        let topology = self.run.topology();
        let sources = match (subject, topology.producer(subject.id())) {
            (Subject::Value(_), Some(k)) => {
                topology.inputs[k].iter().map(|&id| Subject::Value(id)).collect()
            }
            (Subject::Gradient(id), _) => {
                topology.uses(id).map(|(k, _)| Subject::Gradient(topology.result(k))).collect()
            }
            _ => vec![],
        };
        let known = sources
            .into_iter()
            .filter(|&source| self.exists(source) || matches!(source, Subject::Value(_)));
        let sizes = known.map(|source| Ok((source, self.own_scale(source)?.largest)));
        sizes.process_results(|sizes| sizes.min_by(|a, b| a.1.total_cmp(&b.1)))
    }

    fn holds_shares(&self, subject: Subject) -> bool {
        match self.scale_leader(subject) {
            Subject::Value(id) => {
                self.producer(id).is_some_and(|op| op.range() == ValueRange::Shares)
            }
            Subject::Mask(_) => true,
            Subject::Gradient(_) | Subject::Parameters(_) => false,
        }
    }

    pub fn scale(&self, subject: Subject) -> Result<Scale> {
        let leader = self.scale_leader(subject);
        if let Some(&scale) = self.scales.borrow().get(&leader) {
            return Ok(scale);
        }
        let kin = self.kin.followers[leader.id()].iter().flat_map(|&id| self.roles_of(id));
        let members = kin
            .filter(|&other| self.scale_leader(other) == leader)
            .chain([leader])
            .sorted()
            .dedup();
        let members = members.filter(|&member| self.exists(member));
        let tensors = members.map(|member| self.values(member)).collect::<Result<Vec<_>>>()?;
        let mut scale = self.scale_of(&tensors, leader)?;
        // Where all that is left is rounding, it is drawn as the zero that it stands for.
        let noise = tensors.first().map_or(0.0, |tensor| noise(tensor.dtype()));
        if !scale.sequential {
            scale.limit =
                self.size_behind_noise(leader, scale.largest, noise)?.unwrap_or(scale.limit);
        }
        self.scales.borrow_mut().insert(leader, scale);
        Ok(scale)
    }
}
