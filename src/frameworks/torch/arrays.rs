//! PyTorch on a CPU. The default rules promote types as it does, but it refuses more.

use itertools::Itertools;

use crate::error::{Result, refuse};
use crate::frameworks::Setting;
use crate::frameworks::arrays::calls::Form::{
    AllAxes, Flag, Permutation, Tanh, Text, Tuple, Whole,
};
use crate::frameworks::arrays::calls::Parameter::{self, OperandList, Operands, TypedOperands};
use crate::frameworks::arrays::calls::Written::{Function, Idiom, Infix};
use crate::frameworks::arrays::calls::{function, keyword, positional};
use crate::frameworks::arrays::{Library, unmodelled};
use crate::frameworks::numpy::arrays::numbers_fit;
use crate::ops::{Reduce, Step, Typing};
use crate::tensor::DType::{Bool, Int32, Int64, Uint16, Uint32, Uint64};
use crate::tensor::shape;

const REDUCTION: &[Parameter] =
    &[Operands, keyword("axes", "dim", AllAxes), keyword("keepDims", "keepdim", Flag)];

pub const PYTORCH: Library = Library {
    title: "PyTorch",
    typing: Typing::DEFAULT,
    check,
    calls: &[
        ("add", Infix("+", "torch.add")),
        ("sub", Infix("-", "torch.sub")),
        ("mul", Infix("*", "torch.mul")),
        ("div", Infix("/", "torch.div")),
        ("pow", Infix("**", "torch.pow")),
        ("maximum", Function("torch.maximum", &[TypedOperands])),
        ("minimum", Function("torch.minimum", &[TypedOperands])),
        ("less", Infix("<", "torch.lt")),
        ("greater", Infix(">", "torch.gt")),
        ("equal", Infix("==", "torch.eq")),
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
        ("cast", Idiom(method_or_subscript)),
        ("reshape", Function("torch.reshape", &[Operands, positional("shape", "shape", Tuple)])),
        (
            "transpose",
            Function("torch.permute", &[Operands, positional("axes", "dims", Permutation)]),
        ),
        (
            "broadcast",
            Function("torch.broadcast_to", &[Operands, positional("shape", "size", Tuple)]),
        ),
        ("concat", Function("torch.cat", &[OperandList, keyword("axis", "dim", Whole)])),
        ("gather", Idiom(method_or_subscript)),
        ("sum", Function("torch.sum", REDUCTION)),
        ("mean", Function("torch.mean", REDUCTION)),
        ("max", Function("torch.amax", REDUCTION)),
        ("matmul", Infix("@", "torch.matmul")),
        ("einsum", Function("torch.einsum", &[positional("equation", "equation", Text), Operands])),
    ],
    layers: &super::Pytorch,
    type_name: |dtype| format!("torch.{dtype}"),
    typed_number: |number, dtype| format!("torch.tensor({number}, dtype=torch.{dtype})"),
};

fn method_or_subscript(step: &Step, x: &[String], at: Setting) -> Result<String> {
    Ok(match step {
        Step::Cast(cast) => format!("{}.to(torch.{})", x[0], cast.dtype),
        Step::Gather(gather) => {
            format!(
                "{}[{}{}]",
                x[0],
                ":, ".repeat(shape::axis(gather.axis, at.input.rank())?),
                x[1]
            )
        }
        other => refuse!("PyTorch has no idiom for {}", other.name()),
    })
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
        Step::Mean(_) | Step::Gelu(_) if !dtype.is_float() => {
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
        Step::Sum(Reduce { axes: Some(axes), .. })
        | Step::Mean(Reduce { axes: Some(axes), .. })
        | Step::Max(Reduce { axes: Some(axes), .. })
            if axes.is_empty() || at.input.rank() == 0 =>
        {
            "no axes, or a scalar's"
        }
        _ => return Ok(()),
    };
    Err(unmodelled("PyTorch", step, what))
}
