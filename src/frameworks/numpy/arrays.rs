//! NumPy 2. It has no activations, so those are its usual idioms.

use super::idioms;
use crate::error::Result;
use crate::frameworks::Setting;
use crate::frameworks::arrays::calls::CallParameter::Operands;
use crate::frameworks::arrays::calls::Form::AllAxes;
use crate::frameworks::arrays::calls::Notation::{Function, Idiom, Template};
use crate::frameworks::arrays::calls::keyword;
use crate::frameworks::arrays::shared::{KEEP_DIMS, NUMPY_FUNCTIONS, OPERATORS};
use crate::frameworks::arrays::{Library, has_indices, unmodelled, works_along_an_axis};
use crate::ops::{Definition, Op, Operand, Overwritten, Step, Typing, category, variants};
use crate::tensor::DType::{
    self, Bool, Float16, Float32, Float64, Int16, Int32, Int64, Uint8, Uint16, Uint32, Uint64,
};
use crate::tensor::Scalar;

pub const NUMPY: Library = Library {
    title: "NumPy",
    typing: Typing {
        common: |operands| Ok(with_weak_numbers(operands, promote)),
        inexact,
        quotient: |_| Float64,
        total,
    },
    check,
    variant,
    module: "np",
    shared_calls: &[OPERATORS, NUMPY_FUNCTIONS],
    calls: &[
        ("relu", Template("np.maximum({a}, 0)")),
        ("sigmoid", Template("1 / (1 + np.exp(-{a}))")),
        ("gelu", Idiom(idioms::write)),
        ("erf", Idiom(idioms::write)),
        ("rsqrt", Template("1 / np.sqrt({a})")),
        ("softplus", Template("np.logaddexp({a}, 0)")),
        ("silu", Template("{a} / (1 + np.exp(-{a}))")),
        ("stop_gradient", Template("{a}")),
        (
            "logsumexp",
            Function(
                "np.logaddexp.reduce",
                &[Operands, keyword("axes", "axis", AllAxes), KEEP_DIMS],
            ),
        ),
        ("trunc_div", Idiom(idioms::write)),
        ("log_softmax", Idiom(idioms::write)),
        ("cumsum", Idiom(idioms::write)),
        ("cumprod", Idiom(idioms::write)),
        ("sort", Idiom(idioms::write)),
        ("argsort", Idiom(idioms::write)),
        ("triangle", Idiom(idioms::write)),
        ("index", Idiom(idioms::write)),
        ("scatter", Idiom(idioms::write)),
    ],
    layers: &super::Numpy,
    type_name: |dtype| format!("np.{dtype}"),
    typed_number: |number, dtype| format!("np.{dtype}({number})"),
};

fn variant(step: &Step, at: Setting, typing: &Typing) -> Option<Result<Op>> {
    let by = |variant: &dyn Definition| Some(variant.resolve(at.operands, typing));
    match step {
        // Each integer type becomes a float before the two meet.
        Step::Atan2 | Step::Logaddexp => {
            let common = |operands: &[Operand]| {
                Ok(with_weak_numbers(operands, |a, b| promote(inexact(a), inexact(b))))
            };
            Some(step.resolve(at.operands, &Typing { common, ..*typing }))
        }
        Step::FloorDiv => by(&variants::FLOOR_DIV_OR_ZERO),
        Step::Mod => by(&variants::MOD_OR_ZERO),
        Step::TruncDiv => by(&variants::TRUNC_DIV_OR_ZERO),
        Step::Fmod => by(&variants::FMOD_OR_ZERO),
        Step::Scatter(options) => Some(options.resolved(at.operands, Overwritten::GetsTheGradient)),
        _ => None,
    }
}

/// What is modelled neither for NumPy nor for JAX, which follows it.
pub fn not_modelled(step: &Step, at: Setting) -> Option<&'static str> {
    Some(match step {
        _ if works_along_an_axis(step) && at.input.rank() == 0 => "a scalar",
        Step::Silu | Step::LogSoftmax(_) if !at.input.dtype.is_float() => "integers",
        Step::LogSoftmax(_) if at.input.size() == 0 => "empty tensors",
        Step::Triangle(_) if at.input.rank() < 2 => "a vector or a scalar",
        Step::Norm(_) if at.input.dtype.is_float() && at.input.dtype.width() == 2 => {
            "16-bit floats, whose squares it rounds to 16 bits"
        }
        Step::Index(_) | Step::TakeAlong(_)
            if has_indices(at, |dtype| matches!(dtype, Bool | Uint64)) =>
        {
            "indices of this type"
        }
        _ if !numbers_fit(at.operands) => "a number that its tensor's type cannot hold",
        _ => return None,
    })
}

fn check(step: &Step, at: Setting) -> Result<()> {
    let what = match step {
        Step::Sigmoid | Step::Gelu(_) | Step::Erf | Step::Reciprocal
            if !at.input.dtype.is_float() =>
        {
            "integers"
        }
        Step::Gather(_) if at.input.rank() == 0 => "a scalar",
        Step::Gather(_) if matches!(at.operands[1].signature.dtype, Bool | Uint64) => {
            "indices of this type"
        }
        _ => match not_modelled(step, at) {
            Some(what) => what,
            None => return Ok(()),
        },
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

/// The common type under NumPy's rules. Tensors decide it, including scalars. A Python number
/// counts only if it is of a higher category.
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

/// The smallest type that holds every value of both.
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
