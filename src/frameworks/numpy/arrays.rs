//! NumPy 2. It has no activations, so those are its usual idioms.

use crate::error::Result;
use crate::frameworks::Setting;
use crate::frameworks::arrays::calls::Form::{Flag, Text, Tuple, Type, Whole};
use crate::frameworks::arrays::calls::Parameter::{self, OperandList, Operands};
use crate::frameworks::arrays::calls::Written::{Function, Idiom, Infix};
use crate::frameworks::arrays::calls::{function, keyword, positional};
use crate::frameworks::arrays::{Library, unmodelled};
use crate::ops::{Gelu, Operand, Step, Typing, category};
use crate::tensor::DType::{
    self, Bool, Float16, Float32, Float64, Int16, Int32, Int64, Uint8, Uint16, Uint32, Uint64,
};
use crate::tensor::Scalar;

pub const REDUCTION: &[Parameter] =
    &[Operands, keyword("axes", "axis", Tuple), keyword("keepDims", "keepdims", Flag)];

pub const NUMPY: Library = Library {
    title: "NumPy",
    typing: Typing {
        common: |operands| Ok(with_weak_numbers(operands, promote)),
        inexact,
        quotient: |_| Float64,
        total,
    },
    check,
    calls: &[
        ("add", Infix("+", "np.add")),
        ("sub", Infix("-", "np.subtract")),
        ("mul", Infix("*", "np.multiply")),
        ("div", Infix("/", "np.divide")),
        ("pow", Infix("**", "np.power")),
        ("maximum", function("np.maximum")),
        ("minimum", function("np.minimum")),
        ("less", Infix("<", "np.less")),
        ("greater", Infix(">", "np.greater")),
        ("equal", Infix("==", "np.equal")),
        ("where", function("np.where")),
        ("relu", Idiom(|_, x, _| Ok(format!("np.maximum({}, 0)", x[0])))),
        ("sigmoid", Idiom(|_, x, _| Ok(format!("1 / (1 + np.exp(-{}))", x[0])))),
        ("tanh", function("np.tanh")),
        ("gelu", Idiom(|step, x, _| Ok(gelu(step, &x[0])))),
        ("erf", Idiom(|_, x, _| Ok(erf(&x[0], &x[0])))),
        ("sin", function("np.sin")),
        ("cos", function("np.cos")),
        ("exp", function("np.exp")),
        ("log", function("np.log")),
        ("sqrt", function("np.sqrt")),
        ("cast", Function("np.astype", &[Operands, positional("dtype", "dtype", Type)])),
        ("reshape", Function("np.reshape", &[Operands, positional("shape", "shape", Tuple)])),
        ("transpose", Function("np.transpose", &[Operands, positional("axes", "axes", Tuple)])),
        (
            "broadcast",
            Function("np.broadcast_to", &[Operands, positional("shape", "shape", Tuple)]),
        ),
        ("concat", Function("np.concatenate", &[OperandList, keyword("axis", "axis", Whole)])),
        ("gather", Function("np.take", &[Operands, keyword("axis", "axis", Whole)])),
        ("sum", Function("np.sum", REDUCTION)),
        ("mean", Function("np.mean", REDUCTION)),
        ("max", Function("np.max", REDUCTION)),
        ("matmul", Infix("@", "np.matmul")),
        ("einsum", Function("np.einsum", &[positional("equation", "subscripts", Text), Operands])),
    ],
    layers: &super::Numpy,
    type_name: |dtype| format!("np.{dtype}"),
    typed_number: |number, dtype| format!("np.{dtype}({number})"),
};

fn erf(x: &str, argument: &str) -> String {
    format!("np.vectorize(math.erf, [{x}.dtype])({argument})")
}

fn gelu(step: &Step, x: &str) -> String {
    match step {
        Step::Gelu(Gelu { approximate: true }) => {
            format!("{x} / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * ({x} + 0.044715 * {x}**3)))")
        }
        _ => format!("{x} / 2 * (1 + {})", erf(x, &format!("{x} / math.sqrt(2)"))),
    }
}

fn check(step: &Step, at: Setting) -> Result<()> {
    let what = match step {
        Step::Sigmoid | Step::Gelu(_) | Step::Erf if !at.input.dtype.is_float() => "integers",
        Step::Gather(_) if at.input.rank() == 0 => "a scalar",
        Step::Gather(_) if matches!(at.operands[1].signature.dtype, Bool | Uint64) => {
            "indices of this type"
        }
        _ if !numbers_fit(at.operands) => "a number that its tensor's type cannot hold",
        _ => return Ok(()),
    };
    Err(unmodelled("NumPy", step, what))
}

/// Whether every whole number fits each integer tensor beside it. Where one does not, a library
/// may wrap it, widen the type or raise an error, and differently from call to call.
pub fn numbers_fit(operands: &[Operand]) -> bool {
    let types = operands
        .iter()
        .filter(|operand| operand.number.is_none())
        .map(|operand| operand.signature.dtype);
    let fits = |number: Scalar| {
        types.clone().all(|dtype| category(dtype) != 1 || dtype.encode(number).is_ok())
    };
    operands
        .iter()
        .filter_map(|operand| operand.number)
        .all(|number| !matches!(number, Scalar::Int(_)) || fits(number))
}

/// Tensors decide, scalars too. A number counts only if it is of a higher category.
pub fn with_weak_numbers(operands: &[Operand], promote: fn(DType, DType) -> DType) -> DType {
    let of = |is_number: bool| {
        let group = operands.iter().filter(|operand| operand.number.is_some() == is_number);
        group.map(|operand| operand.signature.dtype).reduce(promote)
    };
    match (of(false), of(true)) {
        (Some(strong), Some(weak)) if category(weak) <= category(strong) => strong,
        (strong, weak) => weak.or(strong).expect("a step has an operand"),
    }
}

fn is_unsigned(dtype: DType) -> bool {
    matches!(dtype, Uint8 | Uint16 | Uint32 | Uint64)
}

/// The least type that holds every value of both.
pub fn promote(a: DType, b: DType) -> DType {
    let wider = |a, b| std::cmp::max_by_key(a, b, |dtype: &DType| dtype.width());
    match (a, b) {
        (Bool, other) | (other, Bool) => other,
        _ if a.is_float() || b.is_float() => wider(inexact(a), inexact(b)),
        _ if is_unsigned(a) == is_unsigned(b) => wider(a, b),
        _ => {
            let (unsigned, signed) = if is_unsigned(a) { (a, b) } else { (b, a) };
            wider(signed, [Int16, Int32, Int64, Float64][unsigned.width().ilog2() as usize])
        }
    }
}

fn inexact(dtype: DType) -> DType {
    match dtype.width() {
        _ if dtype.is_float() => dtype,
        1 => Float16,
        2 => Float32,
        _ => Float64,
    }
}

pub fn total(dtype: DType) -> DType {
    if is_unsigned(dtype) { Uint64 } else { Int64 }
}
