//! JAX with 64-bit types switched on. An integer takes the type of any float beside it.

use super::idioms;
use crate::error::{Result, refuse};
use crate::frameworks::Setting;
use crate::frameworks::arrays::calls::CallParameter::{self, Operands};
use crate::frameworks::arrays::calls::Form::{Flag, FlagUsuallyOn, Whole};
use crate::frameworks::arrays::calls::Notation::{Function, Idiom};
use crate::frameworks::arrays::calls::{function, keyword};
use crate::frameworks::arrays::shared::{ALONG, NUMPY_FUNCTIONS, OPERATORS, REDUCTION};
use crate::frameworks::arrays::{Library, unmodelled};
use crate::frameworks::numpy::arrays::{self as numpy, not_modelled, total, with_weak_numbers};
use crate::ops::{self, Definition, Op, Step, Typing, variants, with_nan_for_nought_over_nought};
use crate::tensor::DType::{self, Bool, Float32, Float64, Int64};

const SORT: &[CallParameter] =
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
    module: "jnp",
    shared_calls: &[OPERATORS, NUMPY_FUNCTIONS],
    calls: &[
        ("relu", function("jax.nn.relu")),
        ("sigmoid", function("jax.nn.sigmoid")),
        (
            "gelu",
            Function(
                "jax.nn.gelu",
                &[Operands, keyword("approximate", "approximate", FlagUsuallyOn)],
            ),
        ),
        ("erf", function("jax.scipy.special.erf")),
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
