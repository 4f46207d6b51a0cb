//! The gradient that arrives at a scene's last result: written out, or picked by name.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::Source;
use super::json::{read, take_tag};
use crate::error::{At, Result, refuse};
use crate::ops::{Op, SoftmaxOp};
use crate::tensor::{Lanes, Signature, Tensor, Whole, shape};

#[derive(Clone, Debug)]
pub enum Upstream {
    Given(Source),
    Picked(UpstreamPick),
}

impl Default for Upstream {
    fn default() -> Self {
        Self::Picked(UpstreamPick::Ones)
    }
}

/// An upstream gradient that takes the result's type and shape, whatever they are.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum UpstreamPick {
    Ones,
    /// Ones, or a single cell where they would come to nothing. Code with a backward pass keeps its own.
    Auto,
    /// 1, 2, 3 and so on, in row-major order.
    Count,
    /// 1 in one cell and 0 elsewhere.
    Cell {
        index: Vec<Whole>,
    },
    /// The gradient of −Σ log y[…, label], along the last softmax's axis or else the last axis.
    CrossEntropy {
        #[cfg_attr(target_family = "wasm", tsify(type = "Whole | readonly Whole[]"))]
        label: ClassLabels,
    },
}

#[derive(Clone, Debug)]
pub enum ClassLabels {
    Shared(Whole),
    PerRow(Vec<Whole>),
}

impl<'de> Deserialize<'de> for ClassLabels {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            list @ Value::Array(_) => Deserialize::deserialize(list).map(Self::PerRow),
            one => Deserialize::deserialize(one).map(Self::Shared),
        }
        .map_err(serde::de::Error::custom)
    }
}

impl ClassLabels {
    fn of_row(&self, row: usize) -> i64 {
        match self {
            Self::Shared(label) => label.0,
            Self::PerRow(labels) => labels[row].0,
        }
    }

    fn check(&self, lanes: Lanes) -> Result<()> {
        let check = |&Whole(label): &Whole| {
            if !(0..lanes.len as i64).contains(&label) {
                refuse!("there is no class {label}: the labels run from 0 to {}", lanes.len - 1);
            }
            Ok(())
        };
        match self {
            Self::Shared(label) => check(label),
            Self::PerRow(labels) if labels.len() != lanes.count() => {
                refuse!(
                    "there are {} labels, but the result has {} rows",
                    labels.len(),
                    lanes.count()
                )
            }
            Self::PerRow(labels) => labels
                .iter()
                .enumerate()
                .try_for_each(|(i, label)| check(label).at(format_args!("[{i}]"))),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoPickOptions {}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CellOptions {
    index: Vec<Whole>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LabelOptions {
    label: ClassLabels,
}

impl Upstream {
    pub fn from_json(mut json: Value) -> Result<Self> {
        if json.get("kind").is_none() {
            return Source::from_json(json).map(Self::Given);
        }
        let pick = match take_tag(&mut json, "kind", "an upstream gradient")?.as_str() {
            "ones" => read(json).map(|NoPickOptions {}| UpstreamPick::Ones),
            "auto" => read(json).map(|NoPickOptions {}| UpstreamPick::Auto),
            "count" => read(json).map(|NoPickOptions {}| UpstreamPick::Count),
            "cell" => read(json).map(|CellOptions { index }| UpstreamPick::Cell { index }),
            "cross_entropy" => {
                read(json).map(|LabelOptions { label }| UpstreamPick::CrossEntropy { label })
            }
            other => {
                refuse!(at "kind", "there is no pick \"{other:.40}\"; there are ones, auto, count, cell and cross_entropy")
            }
        };
        pick.map(Self::Picked)
    }

    pub fn is_auto(&self) -> bool {
        matches!(self, Self::Picked(UpstreamPick::Auto))
    }

    pub fn given(&self) -> Option<Result<Tensor>> {
        if let Self::Given(source) = self { Some(source.build()) } else { None }
    }

    /// The lanes of the result that a cross-entropy label counts along.
    pub fn label_lanes(output: &Signature, last: Option<&Op>) -> Lanes {
        match last {
            Some(Op::Softmax(SoftmaxOp { lanes, .. })) => *lanes,
            _ => Lanes::along(output.rank().saturating_sub(1)..output.rank(), &output.shape),
        }
    }

    pub fn check(&self, output: &Signature, last: Option<&Op>) -> Result<()> {
        match self {
            Self::Given(source) => {
                let given = source.signature();
                if given != *output {
                    let key = if given.shape == output.shape { "dtype" } else { "shape" };
                    refuse!(at "{key}", "the upstream gradient is {given}, but the last result is {output}");
                }
                Ok(())
            }
            // An empty result has no cell to pick, and takes any pick.
            Self::Picked(_) if output.size() == 0 => Ok(()),
            Self::Picked(UpstreamPick::Cell { index }) => {
                shape::checked_index(index, &output.shape).map(drop).at("index")
            }
            Self::Picked(UpstreamPick::CrossEntropy { label }) => {
                label.check(Self::label_lanes(output, last)).at("label")
            }
            Self::Picked(UpstreamPick::Ones | UpstreamPick::Auto | UpstreamPick::Count) => Ok(()),
        }
    }

    /// The gradient for `output`, a float tensor that has passed [`Self::check`].
    pub fn build(&self, output: &Tensor, last: Option<&Op>) -> Result<Tensor> {
        let of = output.signature();
        let each =
            |cell: &dyn Fn(usize) -> f64| Tensor::from_fn(&of, &mut |offset| cell(offset).into());
        match self {
            Self::Given(source) => source.build(),
            Self::Picked(_) if of.size() == 0 => Ok(output.clone()),
            Self::Picked(UpstreamPick::Ones | UpstreamPick::Auto) => {
                Tensor::full(&of, of.dtype.encode_float(1.0))
            }
            Self::Picked(UpstreamPick::Count) => each(&|offset| (offset + 1) as f64),
            Self::Picked(UpstreamPick::Cell { index }) => {
                let chosen = shape::offset_of(&shape::checked_index(index, &of.shape)?, &of.shape);
                each(&|offset| u8::from(offset == chosen).into())
            }
            Self::Picked(UpstreamPick::CrossEntropy { label }) => {
                let (y, lanes) = (output.cells()?, Self::label_lanes(&of, last));
                each(&|offset| {
                    let (row, class) = lanes.locate(offset);
                    if class as i64 == label.of_row(row) { -1.0 / y.number(offset) } else { 0.0 }
                })
            }
        }
    }
}
