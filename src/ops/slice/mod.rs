//! Slice, by Python's rules.

mod definition;
mod lowering;

use serde::{Deserialize, Serialize};

use super::{Indexed, MovesCells};
use crate::error::{At, Result, refuse};
use crate::kernels::AxisRule;
use crate::tensor::{Bound, Signature, Whole, shape};

/// The options of a slice. Starts and ends count from the end when negative, and may overshoot.
///
/// ```
/// use tilescope::{Slice, Tensor};
///
/// let x = Tensor::from_vec(&[5], vec![0, 1, 2, 3, 4])?;
/// let y = x.slice(&Slice::new([-1], [i64::MIN]).steps([-2]))?;
/// assert_eq!(y.to_vec::<i32>()?, [4, 2, 0]);
/// # Ok::<(), tilescope::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct Slice {
    /// The first index on each axis. A negative one counts from the end.
    pub(crate) starts: Vec<Bound>,
    /// The index to stop before. `inf` and `-inf` go all the way.
    pub(crate) ends: Vec<Bound>,
    /// The axes to slice; the leading ones by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) axes: Option<Vec<Whole>>,
    /// How far to move each time, backwards if negative; ones by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) steps: Option<Vec<Bound>>,
    /// Whether it is a view of the input's storage; false by default.
    #[serde(default)]
    in_place: bool,
}

fn bounds(values: impl IntoIterator<Item = i64>) -> Vec<Bound> {
    values.into_iter().map(Bound).collect()
}

impl Slice {
    /// Slices the leading axes, from each start up to but not including each end.
    pub fn new(starts: impl IntoIterator<Item = i64>, ends: impl IntoIterator<Item = i64>) -> Self {
        Self {
            starts: bounds(starts),
            ends: bounds(ends),
            axes: None,
            steps: None,
            in_place: false,
        }
    }

    /// Sets the axis that each start and end applies to.
    pub fn axes(self, axes: impl IntoIterator<Item = i64>) -> Self {
        Self { axes: Some(Whole::list(axes)), ..self }
    }

    /// Sets the step along each sliced axis. Negative steps walk backwards.
    pub fn steps(self, steps: impl IntoIterator<Item = i64>) -> Self {
        Self { steps: Some(bounds(steps)), ..self }
    }

    /// Returns a view of the input's storage. Values and tiles stay the same.
    pub fn in_place(self, in_place: bool) -> Self {
        Self { in_place, ..self }
    }
}

/// What a backward slice does when it starts before the first cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EarlyStart {
    TakesNothing,
    TakesFirstCell,
}

#[derive(Clone, Debug)]
pub(crate) struct SliceOp {
    pub indexed: Indexed,
}

impl SliceOp {
    pub fn new(slice: &Slice, input: &Signature, early: EarlyStart) -> Result<Self> {
        let (count, rank) = (slice.starts.len(), input.rank());
        let lists = [
            ("ends", Some(slice.ends.len())),
            ("axes", slice.axes.as_ref().map(Vec::len)),
            ("steps", slice.steps.as_ref().map(Vec::len)),
        ];
        for (name, len) in lists {
            if let Some(len) = len.filter(|&len| len != count) {
                refuse!(at "{name}", "{name} has {len} entries, but starts has {count}");
            }
        }
        if count > rank {
            refuse!(at "starts", "starts has {count} entries, but the input has rank {rank}");
        }
        let axes = match &slice.axes {
            Some(axes) => shape::distinct_axes(axes, rank).at("axes")?,
            None => (0..count).collect(),
        };
        let mut rules: Vec<_> = input.shape.iter().map(|&len| AxisRule::identity(len)).collect();
        for (i, axis) in axes.into_iter().enumerate() {
            let step = slice.steps.as_ref().map_or(1, |steps| steps[i].0);
            if step == 0 {
                refuse!(at "steps[{i}]", "the step along axis {axis} is 0, which never moves");
            }
            let (len, Bound(start)) = (input.shape[axis], slice.starts[i]);
            let start =
                if early == EarlyStart::TakesFirstCell { start.max(-(len as i64)) } else { start };
            rules[axis] = axis_rule(len, start, slice.ends[i].0, step);
        }
        Ok(Self { indexed: Indexed::new(input.dtype, rules, slice.in_place) })
    }
}

fn axis_rule(input_len: usize, start: i64, end: i64, step: i64) -> AxisRule {
    let len = input_len as i64;
    let (least, greatest) = if step > 0 { (0, len) } else { (-1, len - 1) };
    let position = |bound: i64| if bound < 0 { bound + len } else { bound }.clamp(least, greatest);
    let distance = (position(end) - position(start)) * step.signum();
    let count = (distance.max(0) as u64).div_ceil(step.unsigned_abs());
    AxisRule::window(input_len, position(start) as usize, step as isize, count as usize)
}

impl MovesCells for SliceOp {
    fn indexed(&self) -> &Indexed {
        &self.indexed
    }
}
