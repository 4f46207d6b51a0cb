//! ONNX from opset 20, as far as ONNX Runtime's CPU provider runs it. Nothing is promoted, so a
//! quotient of integers drops its fraction.

use itertools::Itertools;

use crate::error::{Result, refuse};
use crate::frameworks::Setting;
use crate::frameworks::arrays::calls::Form::{BitUsuallyOn, Int64s, List, Tanh, Text, Type, Whole};
use crate::frameworks::arrays::calls::Parameter::{self, Fixed, Operands, TypedOperands};
use crate::frameworks::arrays::calls::Written::{self, Function};
use crate::frameworks::arrays::calls::{function, keyword, positional};
use crate::frameworks::arrays::{Library, unmodelled, value_operands};
use crate::frameworks::onnx::array_type;
use crate::ops::{Operand, Reduce, Step, Typing};
use crate::tensor::DType::{self, Bool, Float32, Float64, Int32, Int64};

/// The first opset with every operator in the table, and with axes as inputs.
pub const FIRST_OPSET: i64 = 20;
const REDUCTION: &[Parameter] =
    &[Operands, positional("axes", "axes", Int64s), keyword("keepDims", "keepdims", BitUsuallyOn)];

const fn typed(name: &'static str) -> Written {
    Function(name, &[TypedOperands])
}

pub const ONNX: Library = Library {
    title: "ONNX",
    typing: Typing {
        common,
        inexact: |dtype| dtype,
        quotient: |dtype| dtype,
        total: |dtype| dtype,
    },
    check,
    calls: &[
        ("add", typed("Add")),
        ("sub", typed("Sub")),
        ("mul", typed("Mul")),
        ("div", typed("Div")),
        ("pow", typed("Pow")),
        ("maximum", typed("Max")),
        ("minimum", typed("Min")),
        ("less", typed("Less")),
        ("greater", typed("Greater")),
        ("equal", typed("Equal")),
        ("where", typed("Where")),
        ("relu", function("Relu")),
        ("sigmoid", function("Sigmoid")),
        ("tanh", function("Tanh")),
        ("gelu", Function("Gelu", &[Operands, keyword("approximate", "approximate", Tanh)])),
        ("erf", function("Erf")),
        ("sin", function("Sin")),
        ("cos", function("Cos")),
        ("exp", function("Exp")),
        ("log", function("Log")),
        ("sqrt", function("Sqrt")),
        ("cast", Function("Cast", &[Operands, keyword("dtype", "to", Type)])),
        (
            "reshape",
            Function(
                "Reshape",
                &[Operands, positional("shape", "shape", Int64s), Fixed("allowzero=1")],
            ),
        ),
        ("transpose", Function("Transpose", &[Operands, keyword("axes", "perm", List)])),
        ("broadcast", Function("Expand", &[Operands, positional("shape", "shape", Int64s)])),
        ("concat", Function("Concat", &[Operands, keyword("axis", "axis", Whole)])),
        ("gather", Function("Gather", &[Operands, keyword("axis", "axis", Whole)])),
        ("sum", Function("ReduceSum", REDUCTION)),
        ("mean", Function("ReduceMean", REDUCTION)),
        ("max", Function("ReduceMax", REDUCTION)),
        ("matmul", function("MatMul")),
        ("einsum", Function("Einsum", &[Operands, keyword("equation", "equation", Text)])),
    ],
    layers: &super::Onnx,
    type_name: |dtype| format!("helper.np_dtype_to_tensor_dtype(np.dtype({}))", array_type(dtype)),
    typed_number: |number, dtype| format!("np.array({number}, {})", array_type(dtype)),
};

/// A number is written in the type of the tensors beside it.
fn common(operands: &[Operand]) -> Result<DType> {
    let tensors = operands.iter().filter(|operand| operand.number.is_none());
    match tensors.map(|operand| operand.signature.dtype).unique().collect_vec()[..] {
        [] => (Typing::DEFAULT.common)(operands),
        [only] => Ok(only),
        [a, b, ..] => {
            refuse!(about "these types together", "ONNX promotes no types, so {a} and {b} need a Cast")
        }
    }
}

fn check(step: &Step, at: Setting) -> Result<()> {
    let (values, first) = (value_operands(step, at.operands), at.input);
    let fits_default = || step.resolve(at.operands, &Typing::DEFAULT).is_ok();
    let is_mixed = common(values).is_err();
    let what = match step {
        Step::Pow if is_mixed => "operands of two types",
        _ if !types_of(step).contains(&common(values)?) => "this type",
        _ if at.operands.iter().any(|operand| operand.signature.size() == 0) => "empty tensors",
        _ if values
            .iter()
            .filter_map(|operand| operand.number)
            .any(|number| common(values).and_then(|dtype| dtype.encode(number)).is_err()) =>
        {
            "a number that its tensor's type cannot hold"
        }
        Step::Where if first.dtype != Bool || at.operands[0].number.is_some() => {
            "a condition that is not a bool tensor"
        }
        Step::Gather(_) if !matches!(at.operands[1].signature.dtype, Int32 | Int64) => {
            "indices of this type"
        }
        Step::Cast(cast) if !types_of(step).contains(&cast.dtype) => "this type",
        Step::Transpose(transpose)
            if transpose
                .axes
                .as_ref()
                .is_some_and(|axes| axes.is_empty() || axes.iter().any(|axis| axis.0 < 0)) =>
        {
            "no axes, or negative ones"
        }
        // Expand stretches the shape that it is given too, and the reductions let an axis repeat.
        Step::Broadcast(_) | Step::Sum(_) | Step::Mean(_) | Step::Max(_) | Step::Einsum(_)
            if !fits_default() =>
        {
            "options that the default rules refuse"
        }
        Step::Sum(Reduce { axes: Some(axes), .. })
        | Step::Mean(Reduce { axes: Some(axes), .. })
        | Step::Max(Reduce { axes: Some(axes), .. })
            if axes.is_empty() =>
        {
            "an empty list of axes"
        }
        _ => return Ok(()),
    };
    Err(unmodelled("ONNX", step, what))
}

/// The element types for which a step is modelled.
fn types_of(step: &Step) -> &'static [DType] {
    match step {
        Step::Erf | Step::Gelu(_) | Step::Sin | Step::Cos => &[Float32],
        Step::Relu
        | Step::Sigmoid
        | Step::Tanh
        | Step::Exp
        | Step::Log
        | Step::Sqrt
        | Step::Pow
        | Step::Mean(_) => &[Float32, Float64],
        Step::Cast(_)
        | Step::Reshape(_)
        | Step::Transpose(_)
        | Step::Broadcast(_)
        | Step::Concat(_)
        | Step::Gather(_) => &[Float32, Float64, DType::Float16, Int32, Int64, DType::Uint8, Bool],
        _ => &[Float32, Float64, Int32, Int64],
    }
}
