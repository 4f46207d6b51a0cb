//! The elementwise functions as methods of [`Tensor`].

use super::Gelu;
use crate::error::Result;
use crate::ops::Step;
use crate::tensor::Tensor;

/// Makes each function a method of [`Tensor`].
macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident($($other:ident),*) => $Step:ident;)+) => {
        impl Tensor {$(
            $(#[$doc])*
            pub fn $name(&self, $($other: &Self),*) -> Result<Self> {
                Step::$Step.applied_to(&[self, $($other),*])
            }
        )+}
    };
}

methods! {
    /// Adds, with NumPy's broadcasting and PyTorch's promotion of types.
    add(other) => Add;
    /// Subtracts `other`.
    sub(other) => Sub;
    /// Multiplies cell by cell.
    mul(other) => Mul;
    /// Divides by `other`. Integers give float32.
    div(other) => Div;
    /// Raises each cell to a power.
    pow(exponent) => Pow;
    /// The greater of each pair of cells. NaN wins.
    maximum(other) => Maximum;
    /// The lesser of each pair of cells. NaN wins.
    minimum(other) => Minimum;
    /// Whether each cell is less than that of `other`.
    less(other) => Less;
    /// Whether each cell is greater than that of `other`.
    greater(other) => Greater;
    /// Whether each cell equals that of `other`.
    equal(other) => Equal;
    /// Selects `then` where this tensor is true, and `otherwise` elsewhere.
    r#where(then, otherwise) => Where;
    /// Zeroes what is negative.
    relu() => Relu;
    /// The logistic function.
    sigmoid() => Sigmoid;
    /// The hyperbolic tangent.
    tanh() => Tanh;
    /// The sine of each cell.
    sin() => Sin;
    /// The cosine of each cell.
    cos() => Cos;
    /// The error function.
    erf() => Erf;
    /// The exponential.
    exp() => Exp;
    /// The natural logarithm.
    log() => Log;
    /// The square root.
    sqrt() => Sqrt;
    /// Changes the sign.
    neg() => Neg;
    /// The absolute value.
    abs() => Abs;
    /// −1, 0 or 1. NaN stays NaN.
    sign() => Sign;
    /// Rounds down.
    floor() => Floor;
    /// Rounds up.
    ceil() => Ceil;
    /// Rounds to the nearest whole number, and a half to the even one.
    round() => Round;
    /// Rounds towards 0.
    trunc() => Trunc;
    /// 1 over each cell. Integers give float32.
    reciprocal() => Reciprocal;
    /// 1 over the square root.
    rsqrt() => Rsqrt;
    /// The natural logarithm of 1 plus each cell.
    log1p() => Log1p;
    /// The exponential, less 1.
    expm1() => Expm1;
    /// The logarithm to base 2.
    log2() => Log2;
    /// The logarithm to base 10.
    log10() => Log10;
    /// The tangent.
    tan() => Tan;
    /// The inverse of the sine.
    asin() => Asin;
    /// The inverse of the cosine.
    acos() => Acos;
    /// The inverse of the tangent.
    atan() => Atan;
    /// The angle of the point whose height is this tensor.
    atan2(x) => Atan2;
    /// The hyperbolic sine.
    sinh() => Sinh;
    /// The hyperbolic cosine.
    cosh() => Cosh;
    /// The inverse of the hyperbolic sine.
    asinh() => Asinh;
    /// The inverse of the hyperbolic cosine.
    acosh() => Acosh;
    /// The inverse of the hyperbolic tangent.
    atanh() => Atanh;
    /// The logarithm of 1 plus the exponential.
    softplus() => Softplus;
    /// Each cell times its sigmoid.
    silu() => Silu;
    /// The logarithm of the sum of both exponentials.
    logaddexp(other) => Logaddexp;
    /// The quotient rounded down, as in Python.
    floor_div(divisor) => FloorDiv;
    /// The remainder with the sign of the divisor.
    r#mod(divisor) => Mod;
    /// The remainder with the sign of this tensor.
    fmod(divisor) => Fmod;
    /// The quotient rounded towards 0.
    trunc_div(divisor) => TruncDiv;
    /// Keeps each cell between two bounds. `high` wins if they cross, and NaN passes.
    clamp(low, high) => Clamp;
    /// Whether each cell is at most that of `other`.
    less_equal(other) => LessEqual;
    /// Whether each cell is at least that of `other`.
    greater_equal(other) => GreaterEqual;
    /// Whether each cell differs from that of `other`.
    not_equal(other) => NotEqual;
    /// Whether each cell is NaN.
    is_nan() => IsNan;
    /// Logical on truth values, and bitwise on integers.
    and(other) => And;
    /// Logical on truth values, and bitwise on integers.
    or(other) => Or;
    /// Logical on truth values, and bitwise on integers.
    xor(other) => Xor;
    /// Logical on truth values, and bitwise on integers.
    not() => Not;
    /// Moves the bits up. A negative count shifts them all out.
    shift_left(count) => ShiftLeft;
    /// Moves the bits down, and keeps the sign. A negative count shifts them all out.
    shift_right(count) => ShiftRight;
}

impl Tensor {
    /// The Gaussian error linear unit.
    pub fn gelu(&self, options: &Gelu) -> Result<Self> {
        Step::Gelu(options.clone()).applied_to(&[self])
    }
}
