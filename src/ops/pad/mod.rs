//! Pad: flip, crop by the negative amounts, and extend by the positive ones.

mod definition;
pub(super) mod lowering;

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Indexed, MovesCells};
use crate::error::{At, Result, refuse};
use crate::kernels::{AxisRule, Border};
use crate::tensor::{DType, Scalar, Signature, Whole, shape};
use crate::writing::{Named, Working, notation};

/// What the new cells hold. The examples pad `1 2 3` by two on the left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PadMode {
    /// `0 0 | 1 2 3`
    #[default]
    Constant,
    /// `1 1 | 1 2 3`
    Edge,
    /// `3 2 | 1 2 3`
    Reflect,
    /// `2 1 | 1 2 3`
    Symmetric,
    /// `2 3 | 1 2 3`
    Wrap,
}

impl PadMode {
    pub(crate) const ALL: [Self; 5] =
        [Self::Constant, Self::Edge, Self::Reflect, Self::Symmetric, Self::Wrap];
}

impl fmt::Display for PadMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The options of a pad.
///
/// ```
/// use tilescope::{Pad, PadMode, Tensor};
///
/// let x = Tensor::from_vec(&[3], vec![1, 2, 3])?;
/// let y = x.pad(&Pad::new([[2, -1]]).mode(PadMode::Edge))?;
/// assert_eq!(y.to_vec::<i32>()?, [1, 1, 1, 2]);
/// # Ok::<(), tilescope::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct Pad {
    /// A `[lower, upper]` pair per axis. Negative amounts crop.
    pub(crate) pads: Vec<[Whole; 2]>,
    /// What fills the border; a constant by default.
    #[serde(default)]
    pub(crate) mode: PadMode,
    /// The value of a constant border; 0 by default.
    #[serde(default = "Scalar::zero")]
    pub(crate) value: Scalar,
    /// Axes to reverse before padding.
    #[serde(default)]
    pub(crate) flips: Vec<Whole>,
    /// Whether it shares the input's storage where it can; false by default.
    #[serde(default)]
    in_place: bool,
}

impl Pad {
    /// Pads with zeros, by a `[lower, upper]` pair per axis. Negative amounts crop.
    pub fn new(pads: impl IntoIterator<Item = [i64; 2]>) -> Self {
        let pads = pads.into_iter().map(|pair| pair.map(Whole)).collect();
        Self { pads, mode: PadMode::Constant, value: Scalar::ZERO, flips: vec![], in_place: false }
    }

    /// Sets what the new cells hold.
    pub fn mode(self, mode: PadMode) -> Self {
        Self { mode, ..self }
    }

    /// Sets the value of a constant border.
    pub fn value(self, value: impl Into<Scalar>) -> Self {
        Self { value: value.into(), ..self }
    }

    /// Sets the axes to reverse before padding.
    pub fn flips(self, axes: impl IntoIterator<Item = i64>) -> Self {
        Self { flips: Whole::list(axes), ..self }
    }

    /// Shares the input's storage where possible. Values and tiles stay the same.
    pub fn in_place(self, in_place: bool) -> Self {
        Self { in_place, ..self }
    }

    pub(crate) fn with_pads(self, pads: Vec<[Whole; 2]>) -> Self {
        Self { pads, ..self }
    }

    pub(crate) fn has_plain_value(&self) -> bool {
        self.value.to_f64().to_bits() == 0
    }

    /// With the value converted as C does, where `dtype` holds no fractions.
    pub(crate) fn truncated_for(&self, dtype: DType) -> Self {
        self.clone().value(match self.value {
            value if dtype == DType::Bool => Scalar::Bool(value.to_f64() != 0.0),
            Scalar::Float(value) if !dtype.is_float() => Scalar::Float(value.trunc()),
            value => value,
        })
    }
}

/// Whether a border may read cells that a negative amount removes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Crop {
    BeforePadding,
    AfterPadding,
}

#[derive(Clone, Debug)]
pub(crate) struct PadOp {
    pub mode: PadMode,
    pub flips: Vec<usize>,
    /// Whether any amount is negative.
    pub crops: bool,
    /// The rules that apply once the flips are done.
    pub after_flips: Vec<AxisRule>,
    pub indexed: Indexed,
}

impl PadOp {
    pub fn new(pad: &Pad, input: &Signature, crop: Crop) -> Result<Self> {
        let (pairs, rank) = (pad.pads.len(), input.rank());
        if pairs != rank {
            refuse!(at "pads", "the input has rank {rank}, so pads takes {rank} pairs, not {pairs}");
        }
        let flips = shape::distinct_axes(&pad.flips, rank).at("flips")?;
        let amounts = |axis: usize| pad.pads[axis].map(|amount| i128::from(amount.0));
        let lens = (0..rank).map(|axis| padded_len(axis, input.shape[axis], amounts(axis)));
        let output = shape::checked(lens.collect::<Result<Vec<_>>>()?).at("pads")?;

        let rule =
            |axis| axis_rule(axis, input.shape[axis], output[axis], amounts(axis), pad.mode, crop);
        let after_flips = (0..rank).map(rule).collect::<Result<Vec<_>>>()?;
        let mut rules = after_flips.clone();
        for &axis in &flips {
            let rule = &mut rules[axis];
            if rule.count > 0 {
                (rule.first, rule.step) = (rule.input_len - 1 - rule.first, -1);
            }
        }
        let fill = match pad.mode {
            PadMode::Constant => input.dtype.encode(pad.value).at("value")?,
            _ => 0,
        };
        let indexed = Indexed::new(input.dtype, rules, pad.in_place).filled_with(fill);
        let crops = pad.pads.as_flattened().iter().any(|amount| amount.0 < 0);
        Ok(Self { mode: pad.mode, flips, crops, after_flips, indexed })
    }
}

fn padded_len(axis: usize, len: usize, [lower, upper]: [i128; 2]) -> Result<i128> {
    let padded = len as i128 + lower + upper;
    if padded < 0 {
        refuse!(
            at "pads[{axis}]",
            "axis {axis} has {len} cells, so pads of {lower} and {upper} would leave {padded}"
        );
    }
    Ok(padded)
}

fn axis_rule(
    axis: usize,
    input_len: usize,
    len: usize,
    [lower, upper]: [i128; 2],
    mode: PadMode,
    crop: Crop,
) -> Result<AxisRule> {
    let border = match mode {
        PadMode::Constant => Border::Constant,
        PadMode::Edge => Border::Edge,
        PadMode::Reflect => Border::Reflect,
        PadMode::Symmetric => Border::Symmetric,
        PadMode::Wrap => Border::Wrap,
    };
    // A constant border reads nothing, so for it the order makes no difference.
    let crops_first = crop == Crop::BeforePadding && mode != PadMode::Constant;
    let [front, back] = [lower, upper].map(|amount| if crops_first { (-amount).max(0) } else { 0 });
    let kept = input_len as i128 - front - back;
    if kept < 0 {
        refuse!(about "to crop this much", at "pads[{axis}]", "axis {axis} has {input_len} cells, too few to crop {}", front + back);
    }
    if kept == 0 && len > 0 && mode != PadMode::Constant {
        refuse!(about "to copy from an axis with no cells left", at "pads[{axis}]", "axis {axis} has no cells left for {mode} padding to copy");
    }
    // A reflection that is cropped afterwards may start up to a period outside the output.
    let slack = if crops_first || mode != PadMode::Reflect { 0 } else { 2 * kept };
    let lead = (lower + front).clamp(-kept - slack, len as i128 + slack) as isize;
    Ok(AxisRule {
        len,
        lead,
        border,
        ..AxisRule::window(input_len, front as usize, 1, kept as usize)
    })
}

impl MovesCells for PadOp {
    fn indexed(&self) -> &Indexed {
        &self.indexed
    }

    fn working(&self, x: &Named, index: &[usize]) -> Working {
        let (op, mode) = (&self.indexed, self.mode);
        let Some(source) = op.source(index) else { return Working::reason("the pad value".into()) };
        let outside = op.rules.iter().zip(index).zip(&source).enumerate();
        let outside = outside.filter(|(_, ((rule, i), _))| !rule.core().contains(i)).map(
            |(axis, ((rule, &i), source))| {
                let position = rule.first as isize + (i as isize - rule.lead) * rule.step;
                format!(
                    "{} to {source} on axis {axis}",
                    notation::exact((position as i64).into(), DType::Int64)
                )
            },
        );
        let reason = match outside.collect_vec() {
            turns if turns.is_empty() => "a core cell".into(),
            turns => format!("{mode} mode sends index {}", turns.join(", and ")),
        };
        Working { reason, ..Working::formula(x.cell(&source)) }
    }
}
