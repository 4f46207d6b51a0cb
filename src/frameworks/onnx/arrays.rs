//! ONNX from opset 20, as far as ONNX Runtime's CPU provider runs it. Nothing is promoted, so a
//! quotient of integers drops its fraction.

use itertools::Itertools;

use super::idioms;
use crate::error::{Result, refuse};
use crate::frameworks::Setting;
use crate::frameworks::arrays::calls::CallParameter::{self, Fixed, Operands, TypedOperands};
use crate::frameworks::arrays::calls::Form::{BitUsuallyOn, Int64s, List, Tanh, Text, Type, Whole};
use crate::frameworks::arrays::calls::Notation::{self, Function, Idiom, Template};
use crate::frameworks::arrays::calls::{function, keyword, positional};
use crate::frameworks::arrays::shared::ALONG;
use crate::frameworks::arrays::{
    Library, has_indices, reduction, unmodelled, value_operands, works_along_an_axis,
};
use crate::frameworks::onnx::array_type;
use crate::ops::{Definition, Op, Operand, Step, Typing, variants};
use crate::tensor::DType::{self, Bool, Float32, Float64, Int32, Int64, Uint8, Uint32, Uint64};

/// The first opset with every operator in the table, and with axes as inputs.
pub const FIRST_OPSET: i64 = 20;
const REDUCTION: &[CallParameter] =
    &[Operands, positional("axes", Int64s), keyword("keepDims", "keepdims", BitUsuallyOn)];

const POSITION: &[CallParameter] =
    &[Operands, keyword("axis", "axis", Whole), keyword("keepDims", "keepdims", BitUsuallyOn)];

const fn typed(name: &'static str) -> Notation {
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
    variant,
    module: "",
    shared_calls: &[],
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
            Function("Reshape", &[Operands, positional("shape", Int64s), Fixed("allowzero=1")]),
        ),
        ("transpose", Function("Transpose", &[Operands, keyword("axes", "perm", List)])),
        ("broadcast", Function("Expand", &[Operands, positional("shape", Int64s)])),
        ("concat", Function("Concat", &[Operands, keyword("axis", "axis", Whole)])),
        ("gather", Function("Gather", &[Operands, keyword("axis", "axis", Whole)])),
        ("sum", Function("ReduceSum", REDUCTION)),
        ("mean", Function("ReduceMean", REDUCTION)),
        ("max", Function("ReduceMax", REDUCTION)),
        ("matmul", function("MatMul")),
        ("einsum", Function("Einsum", &[Operands, keyword("equation", "equation", Text)])),
        ("neg", function("Neg")),
        ("abs", function("Abs")),
        ("sign", function("Sign")),
        ("floor", function("Floor")),
        ("ceil", function("Ceil")),
        ("round", function("Round")),
        ("reciprocal", function("Reciprocal")),
        ("tan", function("Tan")),
        ("asin", function("Asin")),
        ("acos", function("Acos")),
        ("atan", function("Atan")),
        ("sinh", function("Sinh")),
        ("cosh", function("Cosh")),
        ("asinh", function("Asinh")),
        ("acosh", function("Acosh")),
        ("atanh", function("Atanh")),
        ("softplus", function("Softplus")),
        ("is_nan", function("IsNaN")),
        ("min", Function("ReduceMin", REDUCTION)),
        ("prod", Function("ReduceProd", REDUCTION)),
        ("logsumexp", Function("ReduceLogSumExp", REDUCTION)),
        ("norm", Function("ReduceL2", REDUCTION)),
        ("less_equal", typed("LessOrEqual")),
        ("greater_equal", typed("GreaterOrEqual")),
        ("not_equal", Template("Not(Equal({A}, {B}))")),
        ("trunc", Template("Mul(Sign({a}), Floor(Abs({a})))")),
        ("rsqrt", Template("Reciprocal(Sqrt({a}))")),
        ("log2", Template("Div(Log({a}), np.log(np.array(2, {a}.dtype)))")),
        ("log10", Template("Div(Log({a}), np.log(np.array(10, {a}.dtype)))")),
        ("silu", Template("Mul({a}, Sigmoid({a}))")),
        ("mod", Template("Mod({A}, {B})")),
        ("fmod", Template("Mod({A}, {B}, fmod=1)")),
        ("shift_left", Template("BitShift({A}, {B}, direction=\"LEFT\")")),
        ("shift_right", Template("BitShift({A}, {B}, direction=\"RIGHT\")")),
        ("stop_gradient", Template("Identity({a})")),
        ("any", Function("ReduceMax", REDUCTION)),
        ("all", Function("ReduceMin", REDUCTION)),
        ("argmax", Function("ArgMax", POSITION)),
        ("argmin", Function("ArgMin", POSITION)),
        ("log_softmax", Function("LogSoftmax", ALONG)),
        ("take_along", Function("GatherElements", ALONG)),
        ("and", Idiom(idioms::write)),
        ("or", Idiom(idioms::write)),
        ("xor", Idiom(idioms::write)),
        ("not", Idiom(idioms::write)),
        ("floor_div", Idiom(idioms::write)),
        ("trunc_div", Idiom(idioms::write)),
        ("clamp", Idiom(idioms::write)),
        ("cumsum", Idiom(idioms::write)),
        ("flip", Idiom(idioms::write)),
        ("roll", Idiom(idioms::write)),
        ("triangle", Idiom(idioms::write)),
        ("index", Idiom(idioms::write)),
        ("scatter", Idiom(idioms::write)),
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

fn variant(step: &Step, at: Setting, typing: &Typing) -> Option<Result<Op>> {
    let by = |variant: &dyn Definition| Some(variant.resolve(at.operands, typing));
    if *step == Step::FloorDiv { by(&variants::FLOOR_OF_THE_QUOTIENT) } else { None }
}

/// Whether a take along's tensors differ on an axis that is not looked up. GatherElements then crops.
fn stretches(step: &Step, at: Setting) -> bool {
    let Step::TakeAlong(options) = step else { return false };
    let looked_up = crate::tensor::shape::axis(options.axis, at.input.rank()).ok();
    let sizes = at.input.shape.iter().zip(at.operands[1].shape()).enumerate();
    sizes.into_iter().any(|(axis, (own, other))| own != other && Some(axis) != looked_up)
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
        _ if (matches!(step, Step::Broadcast(_) | Step::Einsum(_))
            || reduction(step).is_some())
            && !fits_default() =>
        {
            "options that the default rules refuse"
        }
        _ if reduction(step)
            .is_some_and(|options| options.axes.as_ref().is_some_and(Vec::is_empty)) =>
        {
            "an empty list of axes"
        }
        _ if works_along_an_axis(step) && first.rank() == 0 => "a scalar",
        Step::Index(_) | Step::TakeAlong(_) if has_indices(at, |dtype| dtype != Int64) => {
            "indices that are not int64"
        }
        Step::TakeAlong(_) if stretches(step, at) => "tensors that differ on another axis",
        _ => return Ok(()),
    };
    Err(unmodelled("ONNX", step, what))
}

/// The element types for which a step is modelled.
fn types_of(step: &Step) -> &'static [DType] {
    match step {
        Step::Erf
        | Step::Gelu(_)
        | Step::Sin
        | Step::Cos
        | Step::Tan
        | Step::Asin
        | Step::Acos
        | Step::Atan
        | Step::Sinh
        | Step::Cosh
        | Step::Asinh
        | Step::Acosh
        | Step::Atanh
        | Step::Softplus
        | Step::Silu => &[Float32],
        Step::Any(_) | Step::All(_) => &[Bool],
        Step::Mod => &[Int32, Int64, Uint8],
        Step::And | Step::Or | Step::Xor | Step::Not => &[Bool, Int32, Int64, Uint8],
        Step::ShiftLeft | Step::ShiftRight => &[Uint8, Uint32, Uint64],
        Step::Relu
        | Step::Sigmoid
        | Step::Tanh
        | Step::Exp
        | Step::Log
        | Step::Sqrt
        | Step::Pow
        | Step::Floor
        | Step::Ceil
        | Step::Round
        | Step::Trunc
        | Step::Reciprocal
        | Step::Rsqrt
        | Step::Log2
        | Step::Log10
        | Step::IsNan
        | Step::Logsumexp(_)
        | Step::Norm(_)
        | Step::LogSoftmax(_)
        | Step::Mean(_) => &[Float32, Float64],
        Step::Cast(_)
        | Step::Reshape(_)
        | Step::Transpose(_)
        | Step::Broadcast(_)
        | Step::Concat(_)
        | Step::Flip(_)
        | Step::Roll(_)
        | Step::Index(_)
        | Step::TakeAlong(_)
        | Step::StopGradient
        | Step::Gather(_) => &[Float32, Float64, DType::Float16, Int32, Int64, Uint8, Bool],
        _ => &[Float32, Float64, Int32, Int64],
    }
}
