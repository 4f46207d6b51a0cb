//! PyTorch on a CPU. The default rules promote types as it does, but it refuses more.

use itertools::Itertools;

use super::idioms;
use crate::error::{Result, refuse};
use crate::frameworks::Setting;
use crate::frameworks::arrays::calls::CallParameter::{self, OperandList, Operands, TypedOperands};
use crate::frameworks::arrays::calls::Form::{
    AllAxes, Flag, Permutation, Tanh, Text, Tuple, Whole,
};
use crate::frameworks::arrays::calls::Notation::{Function, Idiom, Template};
use crate::frameworks::arrays::calls::{function, keyword, positional};
use crate::frameworks::arrays::shared::OPERATORS;
use crate::frameworks::arrays::{Library, has_indices, reduction, unmodelled};
use crate::frameworks::numpy::arrays::numbers_fit;
use crate::ops::{
    Definition, Op, Overwritten, Reduce, Step, Typing, variants, with_nan_for_nought_over_nought,
};
use crate::tensor::DType::{Bool, Int32, Int64, Uint8, Uint16, Uint32, Uint64};

const REDUCTION: &[CallParameter] =
    &[Operands, keyword("axes", "dim", AllAxes), keyword("keepDims", "keepdim", Flag)];

const POSITION: &[CallParameter] =
    &[Operands, keyword("axis", "dim", Whole), keyword("keepDims", "keepdim", Flag)];
const ALONG: &[CallParameter] = &[Operands, keyword("axis", "dim", Whole)];

pub const PYTORCH: Library = Library {
    title: "PyTorch",
    typing: Typing::DEFAULT,
    check,
    variant,
    module: "torch",
    shared_calls: &[OPERATORS],
    calls: &[
        ("maximum", Function("torch.maximum", &[TypedOperands])),
        ("minimum", Function("torch.minimum", &[TypedOperands])),
        ("where", function("torch.where")),
        ("relu", function("F.relu")),
        ("sigmoid", function("torch.sigmoid")),
        ("tanh", function("torch.tanh")),
        ("gelu", Function("F.gelu", &[Operands, keyword("approximate", "approximate", Tanh)])),
        ("erf", function("torch.erf")),
        ("sin", function("torch.sin")),
        ("cos", function("torch.cos")),
        ("exp", function("torch.exp")),
        ("log", function("torch.log")),
        ("sqrt", function("torch.sqrt")),
        ("cast", Idiom(idioms::write)),
        ("reshape", Function("torch.reshape", &[Operands, positional("shape", Tuple)])),
        ("transpose", Function("torch.permute", &[Operands, positional("axes", Permutation)])),
        ("broadcast", Function("torch.broadcast_to", &[Operands, positional("shape", Tuple)])),
        ("concat", Function("torch.cat", &[OperandList, keyword("axis", "dim", Whole)])),
        ("gather", Idiom(idioms::write)),
        ("sum", Function("torch.sum", REDUCTION)),
        ("mean", Function("torch.mean", REDUCTION)),
        ("max", Idiom(idioms::write)),
        ("einsum", Function("torch.einsum", &[positional("equation", Text), Operands])),
        ("abs", function("torch.abs")),
        ("sign", function("torch.sign")),
        ("floor", function("torch.floor")),
        ("ceil", function("torch.ceil")),
        ("round", function("torch.round")),
        ("trunc", function("torch.trunc")),
        ("reciprocal", function("torch.reciprocal")),
        ("rsqrt", function("torch.rsqrt")),
        ("log1p", function("torch.log1p")),
        ("expm1", function("torch.expm1")),
        ("log2", function("torch.log2")),
        ("log10", function("torch.log10")),
        ("tan", function("torch.tan")),
        ("asin", function("torch.asin")),
        ("acos", function("torch.acos")),
        ("atan", function("torch.atan")),
        ("sinh", function("torch.sinh")),
        ("cosh", function("torch.cosh")),
        ("asinh", function("torch.asinh")),
        ("acosh", function("torch.acosh")),
        ("atanh", function("torch.atanh")),
        ("is_nan", function("torch.isnan")),
        ("softplus", function("F.softplus")),
        ("silu", function("F.silu")),
        // With a bare number on its left, % has no gradient.
        ("mod", Template("{A} % {b}")),
        ("min", Idiom(idioms::write)),
        ("any", Function("torch.any", REDUCTION)),
        ("all", Function("torch.all", REDUCTION)),
        ("logsumexp", Function("torch.logsumexp", REDUCTION)),
        ("atan2", Function("torch.atan2", &[TypedOperands])),
        ("logaddexp", Function("torch.logaddexp", &[TypedOperands])),
        ("fmod", Function("torch.fmod", &[TypedOperands])),
        ("floor_div", Template("torch.div({A}, {b}, rounding_mode=\"floor\")")),
        ("trunc_div", Template("torch.div({A}, {b}, rounding_mode=\"trunc\")")),
        ("norm", Function("torch.linalg.vector_norm", REDUCTION)),
        ("argmax", Function("torch.argmax", POSITION)),
        ("argmin", Function("torch.argmin", POSITION)),
        ("log_softmax", Function("F.log_softmax", ALONG)),
        ("take_along", Function("torch.take_along_dim", ALONG)),
        ("flip", Function("torch.flip", &[Operands, positional("axes", AllAxes)])),
        (
            "roll",
            Function(
                "torch.roll",
                &[Operands, positional("shifts", Tuple), keyword("axes", "dims", Tuple)],
            ),
        ),
        ("clamp", Idiom(idioms::write)),
        ("stop_gradient", Idiom(idioms::write)),
        ("prod", Idiom(idioms::write)),
        ("cumsum", Idiom(idioms::write)),
        ("cumprod", Idiom(idioms::write)),
        ("sort", Idiom(idioms::write)),
        ("argsort", Idiom(idioms::write)),
        ("triangle", Idiom(idioms::write)),
        ("index", Idiom(idioms::write)),
        ("scatter", Idiom(idioms::write)),
    ],
    layers: &super::Pytorch,
    type_name: |dtype| format!("torch.{dtype}"),
    typed_number: |number, dtype| format!("torch.tensor({number}, dtype=torch.{dtype})"),
};

fn variant(step: &Step, at: Setting, typing: &Typing) -> Option<Result<Op>> {
    let by = |variant: &dyn Definition| Some(variant.resolve(at.operands, typing));
    match step {
        Step::Sign => by(&variants::SIGN_WITH_ZERO_FOR_NAN),
        Step::Softplus => by(&variants::SOFTPLUS_STRAIGHT_PAST_20),
        // These are torch.max and torch.min, which give the gradient to a NaN. amax and amin do not.
        Step::Max(options) | Step::Min(options) if *options == Reduce::new() => None,
        Step::Max(_) | Step::Min(_) => by(&with_nan_for_nought_over_nought(step)?),
        Step::Scatter(options) => Some(options.resolved(at.operands, Overwritten::GetsTheGradient)),
        _ => None,
    }
}

fn check(step: &Step, at: Setting) -> Result<()> {
    let tensors = at.operands.iter().filter(|operand| operand.number.is_none());
    let (mut types, dtype) = (tensors.map(|operand| operand.signature.dtype), at.input.dtype);
    let what = match step {
        _ if types.clone().any(|dtype| matches!(dtype, Uint16 | Uint32 | Uint64)) => {
            "unsigned types past 8 bits"
        }
        _ if !numbers_fit(at.operands) => "a number that its tensor's type cannot hold",
        Step::Sub if at.operands.iter().any(|operand| operand.signature.dtype == Bool) => {
            refuse!(about "this type", "PyTorch subtracts no truth values")
        }
        Step::Mean(_) | Step::Norm(_) | Step::Gelu(_) | Step::Softplus | Step::Silu
            if !dtype.is_float() =>
        {
            refuse!(about "this type", "PyTorch's {} takes floats, not {dtype}", step.name())
        }
        Step::Matmul if !types.all_equal() => {
            refuse!(about "these types together", "PyTorch multiplies only matrices of one type; cast one of them")
        }
        Step::Einsum(_) if !types.all_equal() => "operands of several types",
        Step::Einsum(_) if !dtype.is_float() && dtype != Int64 => "narrow integers",
        Step::Where if dtype != Bool || at.operands[0].number.is_some() => {
            "a condition that is not a bool tensor"
        }
        Step::Gather(_) if !matches!(at.operands[1].signature.dtype, Int32 | Int64) => {
            "indices of this type"
        }
        Step::Index(_) if has_indices(at, |dtype| !matches!(dtype, Int32 | Int64)) => {
            "indices of this type"
        }
        Step::TakeAlong(_) if has_indices(at, |dtype| dtype != Int64) => {
            refuse!(about "this type", at "inputs[1]", "torch.take_along_dim takes only int64 indices")
        }
        Step::Argmax(_) | Step::Argmin(_) if dtype == Bool => {
            refuse!(about "this type", "PyTorch's {} takes no truth values", step.name())
        }
        Step::Logaddexp if !(PYTORCH.typing.common)(at.operands)?.is_float() => {
            refuse!(about "this type", "PyTorch's logaddexp takes floats")
        }
        Step::Any(_) | Step::All(_) if dtype == Uint8 => "uint8, which it gives back as uint8",
        Step::Roll(options) if options.axes.is_empty() => "no axes",
        _ if reduction(step).is_some_and(|Reduce { axes, .. }| match axes {
            Some(axes) => axes.is_empty() || at.input.rank() == 0,
            None => at.input.rank() == 0 && matches!(step, Step::Prod(_) | Step::Logsumexp(_)),
        }) =>
        {
            "no axes, or a scalar's"
        }
        _ => return Ok(()),
    };
    Err(unmodelled("PyTorch", step, what))
}
