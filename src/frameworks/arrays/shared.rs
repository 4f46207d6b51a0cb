//! The rows that several libraries' tables of calls have in common.

use super::calls::CallParameter::{self, OperandList, Operands};
use super::calls::Form::{Flag, Text, Tuple, Type, Whole};
use super::calls::Notation::{Function, Infix, Template};
use super::calls::{Calls, function, keyword, positional};

pub const KEEP_DIMS: CallParameter = keyword("keepDims", "keepdims", Flag);
pub const REDUCTION: &[CallParameter] = &[Operands, keyword("axes", "axis", Tuple), KEEP_DIMS];
const POSITION: &[CallParameter] = &[Operands, keyword("axis", "axis", Whole), KEEP_DIMS];
pub const ALONG: &[CallParameter] = &[Operands, keyword("axis", "axis", Whole)];
pub const ROLL: &[CallParameter] =
    &[Operands, positional("shifts", Tuple), keyword("axes", "axis", Tuple)];

/// Python's own operators.
pub const OPERATORS: Calls = &[
    ("add", Infix("+")),
    ("sub", Infix("-")),
    ("mul", Infix("*")),
    ("div", Infix("/")),
    ("pow", Infix("**")),
    ("less", Infix("<")),
    ("greater", Infix(">")),
    ("equal", Infix("==")),
    ("matmul", Infix("@")),
    ("floor_div", Infix("//")),
    ("mod", Infix("%")),
    ("less_equal", Infix("<=")),
    ("greater_equal", Infix(">=")),
    ("not_equal", Infix("!=")),
    ("and", Infix("&")),
    ("or", Infix("|")),
    ("xor", Infix("^")),
    ("shift_left", Infix("<<")),
    ("shift_right", Infix(">>")),
    ("neg", Template("-{a}")),
    ("not", Template("~{a}")),
];

/// The functions of `np` that `jnp` has too.
pub const NUMPY_FUNCTIONS: Calls = &[
    ("maximum", function(".maximum")),
    ("minimum", function(".minimum")),
    ("where", function(".where")),
    ("tanh", function(".tanh")),
    ("sin", function(".sin")),
    ("cos", function(".cos")),
    ("exp", function(".exp")),
    ("log", function(".log")),
    ("sqrt", function(".sqrt")),
    ("cast", Function(".astype", &[Operands, positional("dtype", Type)])),
    ("reshape", Function(".reshape", &[Operands, positional("shape", Tuple)])),
    ("transpose", Function(".transpose", &[Operands, positional("axes", Tuple)])),
    ("broadcast", Function(".broadcast_to", &[Operands, positional("shape", Tuple)])),
    ("concat", Function(".concatenate", &[OperandList, keyword("axis", "axis", Whole)])),
    ("gather", Function(".take", &[Operands, keyword("axis", "axis", Whole)])),
    ("sum", Function(".sum", REDUCTION)),
    ("mean", Function(".mean", REDUCTION)),
    ("max", Function(".max", REDUCTION)),
    ("einsum", Function(".einsum", &[positional("equation", Text), Operands])),
    ("abs", function(".abs")),
    ("sign", function(".sign")),
    ("floor", function(".floor")),
    ("ceil", function(".ceil")),
    ("round", function(".round")),
    ("trunc", function(".trunc")),
    ("reciprocal", function(".reciprocal")),
    ("log1p", function(".log1p")),
    ("expm1", function(".expm1")),
    ("log2", function(".log2")),
    ("log10", function(".log10")),
    ("tan", function(".tan")),
    ("asin", function(".arcsin")),
    ("acos", function(".arccos")),
    ("atan", function(".arctan")),
    ("atan2", function(".arctan2")),
    ("sinh", function(".sinh")),
    ("cosh", function(".cosh")),
    ("asinh", function(".arcsinh")),
    ("acosh", function(".arccosh")),
    ("atanh", function(".arctanh")),
    ("logaddexp", function(".logaddexp")),
    ("fmod", function(".fmod")),
    ("clamp", function(".clip")),
    ("is_nan", function(".isnan")),
    ("min", Function(".min", REDUCTION)),
    ("prod", Function(".prod", REDUCTION)),
    ("any", Function(".any", REDUCTION)),
    ("all", Function(".all", REDUCTION)),
    ("norm", Function(".linalg.vector_norm", REDUCTION)),
    ("argmax", Function(".argmax", POSITION)),
    ("argmin", Function(".argmin", POSITION)),
    ("flip", Function(".flip", &[Operands, keyword("axes", "axis", Tuple)])),
    ("roll", Function(".roll", ROLL)),
    ("take_along", Function(".take_along_axis", ALONG)),
];
