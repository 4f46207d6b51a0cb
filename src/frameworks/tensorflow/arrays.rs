//! TensorFlow 2 on a CPU. It promotes no types, and a number takes the type of the tensor beside it.

use itertools::Itertools;

use super::idioms;
use crate::error::{Result, refuse};
use crate::frameworks::Setting;
use crate::frameworks::arrays::calls::CallParameter::{self, OperandList, Operands, TypedOperands};
use crate::frameworks::arrays::calls::Form::{AllAxes, Flag, Text, Tuple, Type, Whole};
use crate::frameworks::arrays::calls::Notation::{Function, Idiom, Template};
use crate::frameworks::arrays::calls::{function, keyword, positional};
use crate::frameworks::arrays::shared::{ALONG, OPERATORS, REDUCTION, ROLL};
use crate::frameworks::arrays::{
    Library, has_indices, unmodelled, value_operands, works_along_an_axis,
};
use crate::frameworks::numpy::arrays::numbers_fit;
use crate::ops::{
    Definition, Family, Op, Operand, Overwritten, Step, Typing, variants,
    with_nan_for_nought_over_nought,
};
use crate::tensor::DType::{self, Bool, Float32, Float64, Int16, Int32, Int64};
use crate::tensor::Scalar;

const SCAN: &[CallParameter] =
    &[Operands, keyword("axis", "axis", Whole), keyword("reverse", "reverse", Flag)];

pub const TENSORFLOW: Library = Library {
    title: "TensorFlow",
    typing: Typing { common, inexact: |dtype| dtype, quotient, total: |dtype| dtype },
    check,
    variant,
    module: "tf",
    shared_calls: &[OPERATORS],
    calls: &[
        ("maximum", Function("tf.maximum", &[TypedOperands])),
        ("minimum", Function("tf.minimum", &[TypedOperands])),
        ("where", Function("tf.where", &[TypedOperands])),
        ("relu", function("tf.nn.relu")),
        ("sigmoid", function("tf.sigmoid")),
        ("tanh", function("tf.tanh")),
        ("gelu", Function("tf.nn.gelu", &[Operands, keyword("approximate", "approximate", Flag)])),
        ("erf", function("tf.math.erf")),
        ("sin", function("tf.sin")),
        ("cos", function("tf.cos")),
        ("exp", function("tf.exp")),
        ("log", function("tf.math.log")),
        ("sqrt", function("tf.sqrt")),
        ("cast", Function("tf.cast", &[Operands, positional("dtype", Type)])),
        ("reshape", Function("tf.reshape", &[Operands, positional("shape", Tuple)])),
        ("transpose", Idiom(idioms::write)),
        ("broadcast", Function("tf.broadcast_to", &[Operands, positional("shape", Tuple)])),
        ("concat", Function("tf.concat", &[OperandList, keyword("axis", "axis", Whole)])),
        ("gather", Function("tf.gather", &[Operands, keyword("axis", "axis", Whole)])),
        ("sum", Function("tf.reduce_sum", REDUCTION)),
        ("mean", Function("tf.reduce_mean", REDUCTION)),
        ("max", Function("tf.reduce_max", REDUCTION)),
        ("einsum", Function("tf.einsum", &[positional("equation", Text), Operands])),
        ("abs", function("tf.abs")),
        ("sign", function("tf.sign")),
        ("floor", function("tf.floor")),
        ("round", function("tf.round")),
        ("tan", function("tf.tan")),
        ("asin", function("tf.asin")),
        ("acos", function("tf.acos")),
        ("atan", function("tf.atan")),
        ("sinh", function("tf.sinh")),
        ("cosh", function("tf.cosh")),
        ("asinh", function("tf.asinh")),
        ("acosh", function("tf.acosh")),
        ("atanh", function("tf.atanh")),
        ("silu", function("tf.nn.silu")),
        ("ceil", function("tf.math.ceil")),
        ("reciprocal", function("tf.math.reciprocal")),
        ("rsqrt", function("tf.math.rsqrt")),
        ("log1p", function("tf.math.log1p")),
        ("expm1", function("tf.math.expm1")),
        ("softplus", function("tf.math.softplus")),
        ("is_nan", function("tf.math.is_nan")),
        ("min", Function("tf.reduce_min", REDUCTION)),
        ("prod", Function("tf.reduce_prod", REDUCTION)),
        ("any", Function("tf.reduce_any", REDUCTION)),
        ("all", Function("tf.reduce_all", REDUCTION)),
        ("logsumexp", Function("tf.reduce_logsumexp", REDUCTION)),
        ("trunc", Template("tf.truncatediv({a}, 1)")),
        ("log2", Template("tf.math.log({a}) / math.log(2)")),
        ("log10", Template("tf.math.log({a}) / math.log(10)")),
        ("atan2", Function("tf.atan2", &[TypedOperands])),
        ("fmod", Function("tf.truncatemod", &[TypedOperands])),
        ("trunc_div", Function("tf.truncatediv", &[TypedOperands])),
        ("shift_left", Function("tf.bitwise.left_shift", &[TypedOperands])),
        ("shift_right", Function("tf.bitwise.right_shift", &[TypedOperands])),
        ("clamp", Function("tf.clip_by_value", &[TypedOperands])),
        ("norm", Function("tf.math.reduce_euclidean_norm", REDUCTION)),
        ("log_softmax", Function("tf.nn.log_softmax", ALONG)),
        ("cumsum", Function("tf.cumsum", SCAN)),
        ("cumprod", Function("tf.math.cumprod", SCAN)),
        ("flip", Function("tf.reverse", &[Operands, positional("axes", AllAxes)])),
        ("roll", Function("tf.roll", ROLL)),
        ("take_along", Function("tf.experimental.numpy.take_along_axis", ALONG)),
        ("stop_gradient", Idiom(idioms::write)),
        ("argmax", Idiom(idioms::write)),
        ("argmin", Idiom(idioms::write)),
        ("sort", Idiom(idioms::write)),
        ("argsort", Idiom(idioms::write)),
        ("triangle", Idiom(idioms::write)),
        ("index", Idiom(idioms::write)),
        ("scatter", Idiom(idioms::write)),
    ],
    layers: &super::Tensorflow,
    type_name: |dtype| format!("tf.{dtype}"),
    typed_number: |number, dtype| format!("tf.constant({number}, tf.{dtype})"),
};

fn variant(step: &Step, at: Setting, typing: &Typing) -> Option<Result<Op>> {
    let by = |variant: &dyn Definition| Some(variant.resolve(at.operands, typing));
    let row = match step {
        Step::Maximum => variants::MAXIMUM_WITH_TIES_TO_THE_FIRST,
        Step::Minimum => variants::MINIMUM_WITH_TIES_TO_THE_FIRST,
        Step::Relu => variants::RELU_STOPPING_AT_NAN,
        Step::Abs => variants::ABS_BY_ITS_SIGN,
        Step::Sqrt => variants::SQRT_KEEPING_NOUGHT,
        Step::Rsqrt => variants::RSQRT_KEEPING_NOUGHT,
        Step::Reciprocal => variants::RECIPROCAL_KEEPING_NOUGHT,
        Step::Pow => variants::POW_WITH_NO_LOGARITHM_BELOW_ZERO,
        Step::Acosh => variants::ACOSH_SLOPED_BY_ITS_RESULT,
        Step::Atan2 => variants::ATAN2_WITH_NAN_AT_THE_ORIGIN,
        Step::Clamp => variants::CLAMP_WHERE_LOW_WINS,
        Step::FloorDiv => variants::FLOOR_OF_THE_QUOTIENT,
        Step::Mod => variants::MOD_SLOPED_BY_THE_QUOTIENT,
        Step::ShiftLeft => variants::SHIFT_LEFT_WITHIN_THE_TYPE,
        Step::ShiftRight => variants::SHIFT_RIGHT_WITHIN_THE_TYPE,
        Step::Scatter(options) => {
            return Some(options.resolved(at.operands, Overwritten::GetsTheGradient));
        }
        _ => return by(&with_nan_for_nought_over_nought(step)?),
    };
    by(&row)
}

fn common(operands: &[Operand]) -> Result<DType> {
    let tensors = operands.iter().filter(|operand| operand.number.is_none());
    let has_fraction =
        operands.iter().any(|operand| matches!(operand.number, Some(Scalar::Float(_))));
    match tensors.map(|operand| operand.signature.dtype).unique().collect_vec()[..] {
        [] => Ok(if has_fraction { Float32 } else { Int32 }),
        [only] if has_fraction && !only.is_float() => {
            refuse!(about "these types together", "TensorFlow takes no float beside a tensor of {only}; use tf.cast")
        }
        [only] => Ok(only),
        [a, b, ..] => {
            refuse!(about "these types together", "TensorFlow promotes no types, so {a} and {b} need a tf.cast")
        }
    }
}

fn quotient(dtype: DType) -> DType {
    if dtype.width() > 2 { Float64 } else { Float32 }
}

fn check(step: &Step, at: Setting) -> Result<()> {
    let values = value_operands(step, at.operands);
    let is_given = |dtype| {
        values.iter().any(|operand| operand.number.is_none() && operand.signature.dtype == dtype)
    };
    let is_mixed = common(values).is_err();
    let what = match step {
        Step::Where if at.input.dtype != Bool || at.operands[0].number.is_some() => {
            "a condition that is not a bool tensor"
        }
        Step::Equal | Step::NotEqual if is_mixed => "operands of two types",
        _ if !numbers_fit(at.operands) => "a number that its tensor's type cannot hold",
        _ if takes_only_floats(step) && !common(values)?.is_float() => {
            refuse!(about "this type", "TensorFlow's {} takes floats, not {}", step.name(), common(values)?)
        }
        Step::Neg | Step::Abs | Step::Sign
            if at.input.dtype.range().0 == 0 && !at.input.dtype.is_float() =>
        {
            refuse!(about "this type", "TensorFlow's {} takes no {}", step.name(), at.input.dtype)
        }
        Step::Any(_) | Step::All(_) if !is_given(Bool) => {
            refuse!(about "this type", "TensorFlow's {} takes only truth values", step.name())
        }
        Step::Fmod if !matches!(common(values)?, Int32 | Int64 | Float32 | Float64) => {
            refuse!(about "this type", "tf.truncatemod takes no {}", common(values)?)
        }
        Step::And | Step::Or | Step::Xor
            if is_given(Bool)
                && values.iter().any(|one| matches!(one.number, Some(Scalar::Int(_)))) =>
        {
            refuse!(about "these types together", "TensorFlow takes no integer beside a tensor of bool")
        }
        Step::Index(_)
            if at.operands.len() > 2
                && at.operands[1..].iter().all(|one| one.shape().is_empty()) =>
        {
            "several scalar indices"
        }
        Step::Norm(_) if !matches!(at.input.dtype, Float32 | Float64) => "this type",
        Step::Index(_) | Step::TakeAlong(_) if has_indices(at, |dtype| dtype != Int64) => {
            "indices that are not int64"
        }
        _ if at.input.rank() == 0
            && (works_along_an_axis(step) || matches!(step, Step::Flip(_) | Step::Roll(_))) =>
        {
            "a scalar"
        }
        Step::Roll(options) if options.axes.is_empty() => "no axes",
        Step::Flip(options) if options.axes.as_ref().is_some_and(Vec::is_empty) => "no axes",
        Step::Clamp
            if step
                .resolve(at.operands, &TENSORFLOW.typing)
                .is_ok_and(|op| op.output().shape != at.input.shape) =>
        {
            "bounds that are larger than the input"
        }
        Step::Matmul if at.operands.iter().any(|operand| operand.signature.rank() < 2) => {
            refuse!(about "this rank", "tf.matmul takes no vectors; tf.linalg.matvec does")
        }
        Step::Less
        | Step::Greater
        | Step::LessEqual
        | Step::GreaterEqual
        | Step::Sum(_)
        | Step::Max(_)
        | Step::Min(_)
        | Step::Prod(_)
        | Step::Cumsum(_)
        | Step::Cumprod(_)
        | Step::Sort(_)
        | Step::Argsort(_)
        | Step::Triangle(_)
        | Step::Scatter(_)
            if is_given(Bool) =>
        {
            "truth values"
        }
        Step::Mean(_) | Step::Pow | Step::Matmul | Step::Einsum(_)
            if !common(values)?.is_float()
                && !matches!(step, Step::Matmul if is_given(Int32) || is_given(Int64)) =>
        {
            "integers"
        }
        Step::Concat(_) if at.input.rank() == 0 => "scalars",
        Step::Einsum(_)
            if step.resolve(at.operands, &Typing::DEFAULT).is_ok() && stretches(step, at) =>
        {
            "an axis of one cell that has to stretch"
        }
        Step::Gather(_) if !matches!(at.operands[1].signature.dtype, Int16 | Int32 | Int64) => {
            "indices of this type"
        }
        Step::Max(_)
        | Step::Min(_)
        | Step::Gather(_)
        | Step::Concat(_)
        | Step::Index(_)
        | Step::TakeAlong(_)
        | Step::Scatter(_)
        | Step::LogSoftmax(_)
        | Step::Sort(_)
        | Step::Argsort(_)
            if at.operands.iter().any(|operand| operand.signature.size() == 0) =>
        {
            "empty tensors"
        }
        _ => return common(values).map(drop),
    };
    Err(unmodelled("TensorFlow", step, what))
}

fn takes_only_floats(step: &Step) -> bool {
    match step.about().family {
        Family::Function | Family::Activation => *step != Step::Relu,
        _ => matches!(
            step,
            Step::Floor | Step::Ceil | Step::Reciprocal | Step::IsNan | Step::Logsumexp(_)
        ),
    }
}

/// Whether one letter of an einsum stands for axes of two sizes.
fn stretches(step: &Step, at: Setting) -> bool {
    let Step::Einsum(options) = step else { return false };
    let terms = options.equation.split("->").next().unwrap_or_default().split(',');
    let sizes = terms.zip(at.operands).flat_map(|(term, operand)| {
        let (before, after) = term.trim().split_once("...").unwrap_or((term.trim(), ""));
        before
            .chars()
            .zip(operand.shape())
            .chain(after.chars().rev().zip(operand.shape().iter().rev()))
    });
    sizes.unique().duplicates_by(|&(letter, _)| letter).next().is_some()
}
