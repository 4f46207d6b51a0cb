//! TensorFlow 2 on a CPU. It promotes no types, and a number takes the type of the tensor beside it.

use itertools::Itertools;

use crate::error::{Result, refuse};
use crate::frameworks::Setting;
use crate::frameworks::arrays::calls::Form::{Flag, Text, Tuple, Type, Whole};
use crate::frameworks::arrays::calls::Parameter::{self, OperandList, Operands, TypedOperands};
use crate::frameworks::arrays::calls::Written::{Function, Idiom, Infix};
use crate::frameworks::arrays::calls::{function, keyword, positional};
use crate::frameworks::arrays::{Library, unmodelled, value_operands};
use crate::frameworks::numpy::arrays::numbers_fit;
use crate::ops::{Operand, Step, Typing};
use crate::tensor::DType::{self, Bool, Float32, Float64, Int16, Int32, Int64};
use crate::tensor::Scalar;

const REDUCTION: &[Parameter] =
    &[Operands, keyword("axes", "axis", Tuple), keyword("keepDims", "keepdims", Flag)];

pub const TENSORFLOW: Library = Library {
    title: "TensorFlow",
    typing: Typing { common, inexact: |dtype| dtype, quotient, total: |dtype| dtype },
    check,
    calls: &[
        ("add", Infix("+", "tf.add")),
        ("sub", Infix("-", "tf.subtract")),
        ("mul", Infix("*", "tf.multiply")),
        ("div", Infix("/", "tf.divide")),
        ("pow", Infix("**", "tf.pow")),
        ("maximum", Function("tf.maximum", &[TypedOperands])),
        ("minimum", Function("tf.minimum", &[TypedOperands])),
        ("less", Infix("<", "tf.less")),
        ("greater", Infix(">", "tf.greater")),
        ("equal", Infix("==", "tf.equal")),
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
        ("cast", Function("tf.cast", &[Operands, positional("dtype", "dtype", Type)])),
        ("reshape", Function("tf.reshape", &[Operands, positional("shape", "shape", Tuple)])),
        ("transpose", Idiom(transpose)),
        ("transpose", Function("tf.transpose", &[Operands, positional("axes", "perm", Tuple)])),
        (
            "broadcast",
            Function("tf.broadcast_to", &[Operands, positional("shape", "shape", Tuple)]),
        ),
        ("concat", Function("tf.concat", &[OperandList, keyword("axis", "axis", Whole)])),
        ("gather", Function("tf.gather", &[Operands, keyword("axis", "axis", Whole)])),
        ("sum", Function("tf.reduce_sum", REDUCTION)),
        ("mean", Function("tf.reduce_mean", REDUCTION)),
        ("max", Function("tf.reduce_max", REDUCTION)),
        ("matmul", Infix("@", "tf.matmul")),
        ("einsum", Function("tf.einsum", &[positional("equation", "equation", Text), Operands])),
    ],
    layers: &super::Tensorflow,
    type_name: |dtype| format!("tf.{dtype}"),
    typed_number: |number, dtype| format!("tf.constant({number}, tf.{dtype})"),
};

/// Negative axes are written as positive ones, since with those it has no gradient.
fn transpose(step: &Step, x: &[String], at: Setting) -> Result<String> {
    let Step::Transpose(crate::Transpose { axes: Some(axes) }) = step else {
        return Ok(format!("tf.transpose({})", x[0]));
    };
    let axes =
        axes.iter().map(|axis| if axis.0 < 0 { axis.0 + at.input.rank() as i64 } else { axis.0 });
    Ok(format!("tf.transpose({}, {})", x[0], crate::frameworks::python::tuple(axes)))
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
        Step::Equal if is_mixed => "operands of two types",
        _ if !numbers_fit(at.operands) => "a number that its tensor's type cannot hold",
        Step::Sigmoid
        | Step::Sin
        | Step::Cos
        | Step::Tanh
        | Step::Gelu(_)
        | Step::Erf
        | Step::Exp
        | Step::Log
        | Step::Sqrt
            if !at.input.dtype.is_float() =>
        {
            refuse!(about "this type", "TensorFlow's {} takes floats, not {}", step.name(), at.input.dtype)
        }
        Step::Matmul if at.operands.iter().any(|operand| operand.signature.rank() < 2) => {
            refuse!(about "this rank", "tf.matmul takes no vectors; tf.linalg.matvec does")
        }
        Step::Less | Step::Greater | Step::Sum(_) | Step::Max(_) if is_given(Bool) => {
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
        Step::Max(_) | Step::Gather(_) | Step::Concat(_)
            if at.operands.iter().any(|operand| operand.signature.size() == 0) =>
        {
            "empty tensors"
        }
        _ => return common(values).map(drop),
    };
    Err(unmodelled("TensorFlow", step, what))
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
