//! JAX with 64-bit types switched on. An integer takes the type of any float beside it.

use crate::error::Result;
use crate::frameworks::Setting;
use crate::frameworks::arrays::calls::Form::{FlagUsuallyOn, Text, Tuple, Type, Whole};
use crate::frameworks::arrays::calls::Parameter::{OperandList, Operands};
use crate::frameworks::arrays::calls::Written::{Function, Infix};
use crate::frameworks::arrays::calls::{function, keyword, positional};
use crate::frameworks::arrays::{Library, unmodelled};
use crate::frameworks::numpy::arrays::{
    self as numpy, REDUCTION, numbers_fit, total, with_weak_numbers,
};
use crate::ops::{self, Step, Typing};
use crate::tensor::DType::{self, Bool, Float32, Float64};

pub const JAX: Library = Library {
    title: "JAX",
    typing: Typing {
        common: |operands| Ok(with_weak_numbers(operands, promote)),
        inexact,
        quotient: inexact,
        total,
    },
    check,
    calls: &[
        ("add", Infix("+", "jnp.add")),
        ("sub", Infix("-", "jnp.subtract")),
        ("mul", Infix("*", "jnp.multiply")),
        ("div", Infix("/", "jnp.divide")),
        ("pow", Infix("**", "jnp.power")),
        ("maximum", function("jnp.maximum")),
        ("minimum", function("jnp.minimum")),
        ("less", Infix("<", "jnp.less")),
        ("greater", Infix(">", "jnp.greater")),
        ("equal", Infix("==", "jnp.equal")),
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
        ("cast", Function("jnp.astype", &[Operands, positional("dtype", "dtype", Type)])),
        ("reshape", Function("jnp.reshape", &[Operands, positional("shape", "shape", Tuple)])),
        ("transpose", Function("jnp.transpose", &[Operands, positional("axes", "axes", Tuple)])),
        (
            "broadcast",
            Function("jnp.broadcast_to", &[Operands, positional("shape", "shape", Tuple)]),
        ),
        ("concat", Function("jnp.concatenate", &[OperandList, keyword("axis", "axis", Whole)])),
        ("gather", Function("jnp.take", &[Operands, keyword("axis", "axis", Whole)])),
        ("sum", Function("jnp.sum", REDUCTION)),
        ("mean", Function("jnp.mean", REDUCTION)),
        ("max", Function("jnp.max", REDUCTION)),
        ("matmul", Infix("@", "jnp.matmul")),
        ("einsum", Function("jnp.einsum", &[positional("equation", "subscripts", Text), Operands])),
    ],
    layers: &super::Jax,
    type_name: |dtype| format!("jnp.{dtype}"),
    typed_number: |number, dtype| format!("jnp.{dtype}({number})"),
};

fn check(step: &Step, at: Setting) -> Result<()> {
    let what = match step {
        Step::Sigmoid if !at.input.dtype.is_float() => "integers",
        Step::Gather(_) if at.operands[1].signature.dtype == Bool => "indices of this type",
        _ if !numbers_fit(at.operands) => "a number that its tensor's type cannot hold",
        _ => return Ok(()),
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
