//! Sums, maxima and the other reductions over some axes.

mod explanation;
mod lowering;
mod passes;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::definition::floats;
use super::labels::Labels;
use super::{
    About, Arity, Definition, Family, Field, FieldKind, Op, Operand, Starter, Step, Typing,
};
use crate::error::{At, Result, refuse};
use crate::kernels::along::Extreme::{self, Greatest, Least};
use crate::kernels::labelled;
use crate::tensor::{DType, Signature, Tensor, Whole, shape};

/// The options of a sum, a mean, a max or another reduction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct Reduce {
    /// The axes to reduce; all of them by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) axes: Option<Vec<Whole>>,
    /// Whether each reduced axis stays, with one cell; false by default.
    #[serde(default)]
    pub(crate) keep_dims: bool,
}

impl Reduce {
    /// Reduces every axis.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the axes to reduce.
    pub fn axes(self, axes: impl IntoIterator<Item = i64>) -> Self {
        Self { axes: Some(Whole::list(axes)), ..self }
    }

    /// Chooses whether each reduced axis stays, with one cell.
    pub fn keep_dims(self, keep_dims: bool) -> Self {
        Self { keep_dims, ..self }
    }
}

/// The options of an argmax or an argmin. The first of equals wins, and NaN wins over all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct ArgReduce {
    /// The axis to search; the last by default. The first of equals wins, and NaN wins over all.
    #[serde(default = "Whole::last_axis")]
    pub(crate) axis: Whole,
    /// Whether that axis stays, with one cell; false by default.
    #[serde(default)]
    pub(crate) keep_dims: bool,
}

impl Default for ArgReduce {
    fn default() -> Self {
        Self::new()
    }
}

impl ArgReduce {
    /// Searches the last axis.
    pub fn new() -> Self {
        Self { axis: Whole::last_axis(), keep_dims: false }
    }

    /// Sets the axis to search.
    pub fn axis(self, axis: i64) -> Self {
        Self { axis: Whole(axis), ..self }
    }

    /// Chooses whether that axis stays, with one cell.
    pub fn keep_dims(self, keep_dims: bool) -> Self {
        Self { keep_dims, ..self }
    }
}

impl From<ArgReduce> for Reduce {
    fn from(ArgReduce { axis, keep_dims }: ArgReduce) -> Self {
        Self { axes: Some(vec![axis]), keep_dims }
    }
}

/// Gives each reduction its method of [`Tensor`], and a function of the same name for its definition.
macro_rules! reductions {
    ($($(#[$doc:meta])* $name:ident($Options:ty) => $Step:ident as $kind:expr;)+) => {
        impl Tensor {$(
            $(#[$doc])*
            pub fn $name(&self, options: &$Options) -> Result<Self> {
                Step::$Step(options.clone()).applied_to(&[self])
            }
        )+}

        $(pub(super) fn $name(options: &$Options) -> Reduction {
            Reduction($kind, options.clone().into(), NoughtOverNought::IsAvoided)
        })+
    };
}

reductions! {
    /// Adds up the cells along some axes. Integers give int64.
    sum(Reduce) => Sum as Kind::Sum;
    /// Averages the cells along some axes. Integers give float32.
    mean(Reduce) => Mean as Kind::Mean;
    /// The greatest cell along some axes. NaN wins.
    max(Reduce) => Max as Kind::Value(Greatest);
    /// The least cell along some axes. NaN wins.
    min(Reduce) => Min as Kind::Value(Least);
    /// Multiplies the cells along some axes. Integers give int64.
    prod(Reduce) => Prod as Kind::Product;
    /// Whether any cell along some axes is not 0.
    any(Reduce) => Any as Kind::Any;
    /// Whether no cell along some axes is 0.
    all(Reduce) => All as Kind::All;
    /// The logarithm of the sum of the exponentials along some axes.
    logsumexp(Reduce) => Logsumexp as Kind::LogSumExp;
    /// The root of the sum of the squares along some axes.
    norm(Reduce) => Norm as Kind::Norm;
    /// The position of the greatest cell along one axis, as int64.
    argmax(ArgReduce) => Argmax as Kind::Position(Greatest);
    /// The position of the least cell along one axis, as int64.
    argmin(ArgReduce) => Argmin as Kind::Position(Least);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Sum,
    Mean,
    Value(Extreme),
    Position(Extreme),
    Product,
    Any,
    All,
    LogSumExp,
    Norm,
}

impl Kind {
    /// Its title and its summary.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Sum => ("Sum", "adds up along axes"),
            Self::Mean => ("Mean", "averages along axes"),
            Self::Value(Greatest) => ("Max", "takes the greatest along axes, as amax does"),
            Self::Value(Least) => ("Min", "takes the least along axes, as amin does"),
            Self::Position(Greatest) => {
                ("Argmax", "finds where the greatest is, as a prediction does")
            }
            Self::Position(Least) => ("Argmin", "finds where the least is"),
            Self::Product => ("Product", "multiplies along axes, as prod does"),
            Self::Any => ("Any", "whether some cell along axes is true"),
            Self::All => ("All", "whether every cell along axes is true"),
            Self::LogSumExp => ("Logsumexp", "a smooth maximum: ln Σ exp, without overflow"),
            Self::Norm => ("Norm", "the length along axes: the 2-norm, √Σ x²"),
        }
    }
}

/// Two gradients come to 0 / 0: that of the norm of zeros, and that of a maximum or a minimum of NaN,
/// which no cell equals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum NoughtOverNought {
    /// The zeros get none, and the NaN gets all.
    IsAvoided,
    IsNan,
}

pub(crate) struct Reduction(Kind, Reduce, NoughtOverNought);

/// A max, a min or a norm whose gradient is NaN where it comes to 0 / 0. None for any other step.
pub(crate) fn with_nan_for_nought_over_nought(step: &Step) -> Option<Reduction> {
    let Reduction(kind, options, _) = match step {
        Step::Max(options) => max(options),
        Step::Min(options) => min(options),
        Step::Norm(options) => norm(options),
        _ => return None,
    };
    Some(Reduction(kind, options, NoughtOverNought::IsNan))
}

impl Reduction {
    fn reduced_axes(&self, rank: usize) -> Result<Vec<usize>> {
        match (self.0, self.1.axes.as_deref()) {
            (Kind::Position(_), Some(&[axis])) => {
                shape::lane_axis(axis, rank).at("axis").map(Vec::from_iter)
            }
            (_, Some(axes)) => shape::distinct_axes(axes, rank).at("axes"),
            (_, None) => Ok((0..rank).collect()),
        }
    }
}

impl Definition for Reduction {
    fn about(&self) -> About {
        const KEEP: Field = Field::optional("keepDims", FieldKind::Flag, "false");
        const OF_AXES: &[Field] = &[
            Field::optional("axes", FieldKind::Wholes, "all"),
            KEEP.labelled("keep the axes, with one cell"),
        ];
        const OF_ONE_AXIS: &[Field] = &[
            Field::optional("axis", FieldKind::Whole, "-1"),
            KEEP.labelled("keep the axis, with one cell"),
        ];
        let (title, summary) = self.0.words();
        About {
            title,
            family: Family::Reduction,
            summary,
            operands: &["input"],
            arity: Arity::tensors(1),
            fields: if let Kind::Position(_) = self.0 { OF_ONE_AXIS } else { OF_AXES },
        }
    }

    fn resolve(&self, operands: &[Operand], typing: &Typing) -> Result<Op> {
        let (Self(kind, options, corner), Signature { dtype, shape }) =
            (self, &operands[0].signature);
        let (all, reduced) = ((0..shape.len()).collect_vec(), self.reduced_axes(shape.len())?);
        if let Kind::Value(extreme) | Kind::Position(extreme) = *kind
            && let Some(axis) = reduced.iter().find(|&&axis| shape[axis] == 0)
        {
            let key = self.about().fields[0].key;
            let most = if extreme == Greatest { "greatest" } else { "least" };
            refuse!(about "an empty axis", at "{key}", "axis {axis} is empty, so it has no {most} cell");
        }
        let result = all.iter().map(|axis| (!reduced.contains(axis)).then_some(*axis));
        let result = result.filter(|label| options.keep_dims || label.is_some()).collect();
        let labels = Labels { sizes: shape.clone(), inputs: vec![labelled(&all)], result };
        let dtype = match kind {
            Kind::Position(_) => DType::Int64,
            Kind::Any | Kind::All => DType::Bool,
            _ if dtype.is_float() => *dtype,
            Kind::Value(_) => *dtype,
            Kind::Sum | Kind::Product => (typing.total)(*dtype),
            Kind::Mean | Kind::Norm => (typing.quotient)(*dtype),
            Kind::LogSumExp => (typing.inexact)(*dtype),
        };
        let count = reduced.iter().map(|&axis| shape[axis]).fold(1, usize::saturating_mul);
        let output = Signature::new(dtype, labels.result_shape()?);
        Ok(Op::array(ReduceOp { kind: *kind, corner: *corner, labels, count, output }))
    }

    fn describe(&self, operands: &[String]) -> String {
        let (x, along) = (&operands[0], shape::listed_axes(self.1.axes.as_deref()));
        let kept = if self.1.keep_dims { ", each kept with one cell" } else { "" };
        match self.0 {
            Kind::Any => format!("whether some cell of {x} is true over {along}{kept}"),
            Kind::All => format!("whether every cell of {x} is true over {along}{kept}"),
            kind => format!("the {} of {x} over {along}{kept}", kind.words().0.to_lowercase()),
        }
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        let has_a_choice = shape.len() > 1 && !matches!(self.0, Kind::Position(_));
        if has_a_choice { Starter::options(json!({"axes": [-1]})) } else { Starter::default() }
    }

    fn example(&self) -> Value {
        let input = floats(&[3, 4], &[3.0, 1.0, 4.0, 0.0, 5.0, 9.0, 2.0, 6.0, 5.0, -3.0, 5.0, 1.0]);
        let step = json!({"axes": [1], "keepDims": true});
        match self.0 {
            Kind::Position(_) => json!({"input": input, "step": {"keepDims": true}}),
            Kind::Any | Kind::All => {
                let data = [0, 0, 0, 0, 1, 0, 1, 1, 1];
                json!({"input": {"dtype": "bool", "shape": [3, 3], "data": data}, "step": step})
            }
            _ => json!({"input": input, "step": step, "upstream": {"kind": "count"}}),
        }
    }
}

#[derive(Clone, Debug)]
struct ReduceOp {
    kind: Kind,
    corner: NoughtOverNought,
    labels: Labels,
    /// How many cells make one of the result.
    count: usize,
    output: Signature,
}

impl ReduceOp {
    /// Whether a cell shares the gradient of its lane's maximum or minimum.
    fn wins(&self, cell: f64, extreme: f64) -> bool {
        cell == extreme || (cell.is_nan() && self.corner == NoughtOverNought::IsAvoided)
    }

    /// Whether a lane with this maximum or minimum gets NaN throughout.
    fn has_no_winner(&self, extreme: f64) -> bool {
        extreme.is_nan() && self.corner == NoughtOverNought::IsNan
    }

    /// Whether a lane with this norm gets no gradient.
    fn is_stopped(&self, norm: f64) -> bool {
        norm == 0.0 && self.corner == NoughtOverNought::IsAvoided
    }
}
