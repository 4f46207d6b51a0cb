//! JAX with 64-bit types switched on. An integer takes the type of any float beside it.

use super::idioms;
use crate::error::{Result, refuse};
use crate::frameworks::Setting;
use crate::frameworks::arrays::calls::Form::{Flag, FlagUsuallyOn, Text, Tuple, Type, Whole};
use crate::frameworks::arrays::calls::Parameter::{self, OperandList, Operands};
use crate::frameworks::arrays::calls::Written::{Function, Idiom, Infix, Template};
use crate::frameworks::arrays::calls::{function, keyword, positional};
use crate::frameworks::arrays::{Library, unmodelled};
use crate::frameworks::numpy::arrays::{
    self as numpy, ALONG, POSITION, REDUCTION, ROLL, not_modelled, total, with_weak_numbers,
};
use crate::ops::{self, Definition, Op, Step, Typing, variants, with_nan_for_nought_over_nought};
use crate::tensor::DType::{self, Bool, Float32, Float64, Int64};

const SORT: &[Parameter] =
    &[Operands, keyword("axis", "axis", Whole), keyword("descending", "descending", Flag)];

pub const JAX: Library = Library {
    title: "JAX",
    typing: Typing {
        common: |operands| Ok(with_weak_numbers(operands, promote)),
        inexact,
        quotient: inexact,
        total,
    },
    check,
    variant,
    calls: &[
        ("add", Infix("+")),
        ("sub", Infix("-")),
        ("mul", Infix("*")),
        ("div", Infix("/")),
        ("pow", Infix("**")),
        ("maximum", function("jnp.maximum")),
        ("minimum", function("jnp.minimum")),
        ("less", Infix("<")),
        ("greater", Infix(">")),
        ("equal", Infix("==")),
        ("where", function("jnp.where")),
        ("relu", function("jax.nn.relu")),
        ("sigmoid", function("jax.nn.sigmoid")),
        ("tanh", function("jnp.tanh")),
        (
            "gelu",
            Function(
                "jax.nn.gelu",
                &[Operands, keyword("approximate", "approximate", FlagUsuallyOn)],
            ),
        ),
        ("erf", function("jax.scipy.special.erf")),
        ("sin", function("jnp.sin")),
        ("cos", function("jnp.cos")),
        ("exp", function("jnp.exp")),
        ("log", function("jnp.log")),
        ("sqrt", function("jnp.sqrt")),
        ("cast", Function("jnp.astype", &[Operands, positional("dtype", Type)])),
        ("reshape", Function("jnp.reshape", &[Operands, positional("shape", Tuple)])),
        ("transpose", Function("jnp.transpose", &[Operands, positional("axes", Tuple)])),
        ("broadcast", Function("jnp.broadcast_to", &[Operands, positional("shape", Tuple)])),
        ("concat", Function("jnp.concatenate", &[OperandList, keyword("axis", "axis", Whole)])),
        ("gather", Function("jnp.take", &[Operands, keyword("axis", "axis", Whole)])),
        ("sum", Function("jnp.sum", REDUCTION)),
        ("mean", Function("jnp.mean", REDUCTION)),
        ("max", Function("jnp.max", REDUCTION)),
        ("matmul", Infix("@")),
        ("einsum", Function("jnp.einsum", &[positional("equation", Text), Operands])),
        ("abs", function("jnp.abs")),
        ("sign", function("jnp.sign")),
        ("floor", function("jnp.floor")),
        ("ceil", function("jnp.ceil")),
        ("round", function("jnp.round")),
        ("trunc", function("jnp.trunc")),
        ("reciprocal", function("jnp.reciprocal")),
        ("log1p", function("jnp.log1p")),
        ("expm1", function("jnp.expm1")),
        ("log2", function("jnp.log2")),
        ("log10", function("jnp.log10")),
        ("tan", function("jnp.tan")),
        ("asin", function("jnp.arcsin")),
        ("acos", function("jnp.arccos")),
        ("atan", function("jnp.arctan")),
        ("atan2", function("jnp.arctan2")),
        ("sinh", function("jnp.sinh")),
        ("cosh", function("jnp.cosh")),
        ("asinh", function("jnp.arcsinh")),
        ("acosh", function("jnp.arccosh")),
        ("atanh", function("jnp.arctanh")),
        ("logaddexp", function("jnp.logaddexp")),
        ("fmod", function("jnp.fmod")),
        ("clamp", function("jnp.clip")),
        ("is_nan", function("jnp.isnan")),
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
        ("min", Function("jnp.min", REDUCTION)),
        ("prod", Function("jnp.prod", REDUCTION)),
        ("any", Function("jnp.any", REDUCTION)),
        ("all", Function("jnp.all", REDUCTION)),
        ("norm", Function("jnp.linalg.vector_norm", REDUCTION)),
        ("neg", Template("-{a}")),
        ("not", Template("~{a}")),
        ("argmax", Function("jnp.argmax", POSITION)),
        ("argmin", Function("jnp.argmin", POSITION)),
        ("flip", Function("jnp.flip", &[Operands, keyword("axes", "axis", Tuple)])),
        ("roll", Function("jnp.roll", ROLL)),
        ("take_along", Function("jnp.take_along_axis", ALONG)),
        ("rsqrt", function("jax.lax.rsqrt")),
        ("softplus", function("jax.nn.softplus")),
        ("silu", function("jax.nn.silu")),
        ("logsumexp", Function("jax.nn.logsumexp", REDUCTION)),
        ("log_softmax", Function("jax.nn.log_softmax", ALONG)),
        ("sort", Idiom(idioms::write)),
        ("argsort", Function("jnp.argsort", SORT)),
        ("trunc_div", Idiom(idioms::write)),
        ("stop_gradient", Idiom(idioms::write)),
        ("cumsum", Idiom(idioms::write)),
        ("cumprod", Idiom(idioms::write)),
        ("triangle", Idiom(idioms::write)),
        ("index", Idiom(idioms::write)),
        ("scatter", Idiom(idioms::write)),
    ],
    layers: &super::Jax,
    type_name: |dtype| format!("jnp.{dtype}"),
    typed_number: |number, dtype| format!("jnp.{dtype}({number})"),
};

fn variant(step: &Step, at: Setting, typing: &Typing) -> Option<Result<Op>> {
    let by = |variant: &dyn Definition| Some(variant.resolve(at.operands, typing));
    match step {
        Step::Maximum => by(&variants::MAXIMUM_STOPPING_AT_NAN),
        Step::Minimum => by(&variants::MINIMUM_STOPPING_AT_NAN),
        Step::Relu => by(&variants::RELU_STOPPING_AT_NAN),
        Step::Abs => by(&variants::ABS_RISING_AT_ZERO),
        Step::Atan2 => by(&variants::ATAN2_WITH_NAN_AT_THE_ORIGIN),
        Step::Clamp => by(&variants::CLAMP_IN_TWO_STEPS),
        Step::Mod => by(&variants::MOD_OR_ZERO),
        Step::Fmod => by(&variants::FMOD_OR_ZERO),
        Step::Cumsum(_) | Step::Cumprod(_) if at.input.dtype != Bool => {
            Some(step.resolve(at.operands, &Typing { total: |dtype| dtype, ..*typing }))
        }
        // The norm of any integers has the widest float type that is switched on.
        Step::Norm(_) if (typing.inexact)(Int64) == Float64 => {
            let typing = Typing { quotient: |_| Float64, ..*typing };
            Some(with_nan_for_nought_over_nought(step)?.resolve(at.operands, &typing))
        }
        _ => by(&with_nan_for_nought_over_nought(step)?),
    }
}

fn check(step: &Step, at: Setting) -> Result<()> {
    let what = match step {
        Step::Sigmoid if !at.input.dtype.is_float() => "integers",
        Step::Gather(_) if at.operands[1].signature.dtype == Bool => "indices of this type",
        Step::Rsqrt if !at.input.dtype.is_float() => {
            refuse!(about "this type", "jax.lax.rsqrt takes floats, not {}", at.input.dtype)
        }
        Step::Scatter(_) if at.input.dtype == Bool => "truth values",
        _ => match not_modelled(step, at) {
            Some(what) => what,
            None => return Ok(()),
        },
    };
    Err(unmodelled("JAX", step, what))
}

fn promote(a: DType, b: DType) -> DType {
    match a.is_float() || b.is_float() {
        true => ops::promote(a, b).expect("any type meets a float"),
        false => numpy::promote(a, b),
    }
}

fn inexact(dtype: DType) -> DType {
    if dtype.width() == 8 { Float64 } else { Float32 }
}
