//! Python's operators, and what they do to its numbers.

use std::cmp::Ordering;

use super::failure::{Outcome, fail};
use super::value::Value;
use crate::tensor::Scalar;

macro_rules! operators {
    ($($BinaryOperator:ident $symbol:literal $own:literal $reflected:literal $in_place:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum BinaryOperator { $($BinaryOperator),+ }

        impl BinaryOperator {
            pub fn written(symbol: &str) -> Option<Self> {
                match symbol { $($symbol => Some(Self::$BinaryOperator),)+ _ => None }
            }

            /// Its symbol, and the names of its plain, reflected and in-place methods.
            pub fn names(self) -> [&'static str; 4] {
                match self { $(Self::$BinaryOperator => [$symbol, $own, $reflected, $in_place]),+ }
            }
        }
    };
}

operators! {
    Add "+" "__add__" "__radd__" "__iadd__",
    Sub "-" "__sub__" "__rsub__" "__isub__",
    Mul "*" "__mul__" "__rmul__" "__imul__",
    Div "/" "__truediv__" "__rtruediv__" "__itruediv__",
    FloorDiv "//" "__floordiv__" "__rfloordiv__" "__ifloordiv__",
    Mod "%" "__mod__" "__rmod__" "__imod__",
    Pow "**" "__pow__" "__rpow__" "__ipow__",
    Matmul "@" "__matmul__" "__rmatmul__" "__imatmul__",
    And "&" "__and__" "__rand__" "__iand__",
    Or "|" "__or__" "__ror__" "__ior__",
    Xor "^" "__xor__" "__rxor__" "__ixor__",
    ShiftLeft "<<" "__lshift__" "__rlshift__" "__ilshift__",
    ShiftRight ">>" "__rshift__" "__rrshift__" "__irshift__",
    Less "<" "__lt__" "__gt__" "",
    LessEqual "<=" "__le__" "__ge__" "",
    Greater ">" "__gt__" "__lt__" "",
    GreaterEqual ">=" "__ge__" "__le__" "",
    Equal "==" "__eq__" "__eq__" "",
    NotEqual "!=" "__ne__" "__ne__" "",
}

impl BinaryOperator {
    /// Applies a comparison to an ordering, which is None beside a NaN. Returns None for any other
    /// operator.
    #[inline]
    pub fn judge(self, order: Option<Ordering>) -> Option<bool> {
        Some(match self {
            Self::Less => order.is_some_and(Ordering::is_lt),
            Self::LessEqual => order.is_some_and(Ordering::is_le),
            Self::Greater => order.is_some_and(Ordering::is_gt),
            Self::GreaterEqual => order.is_some_and(Ordering::is_ge),
            Self::Equal => order.is_some_and(Ordering::is_eq),
            Self::NotEqual => !order.is_some_and(Ordering::is_eq),
            _ => return None,
        })
    }
}

/// The commonest cases, which can neither fail nor overflow.
#[inline(always)]
pub fn quickly(operator: BinaryOperator, left: Value, right: Value) -> Option<Value> {
    const EXACT: std::ops::Range<i64> = -(1 << 53)..1 << 53;
    let (a, b) = match (left, right) {
        (Value::Int(a), Value::Int(b)) => {
            return Some(Value::Int(match operator {
                BinaryOperator::Add => a.checked_add(b)?,
                BinaryOperator::Sub => a.checked_sub(b)?,
                // Checking a wider product for overflow is slow in wasm.
                BinaryOperator::Mul => {
                    i64::from(i32::try_from(a).ok()?) * i64::from(i32::try_from(b).ok()?)
                }
                BinaryOperator::FloorDiv if b > 0 => a.div_euclid(b),
                BinaryOperator::Mod if b > 0 => a.rem_euclid(b),
                BinaryOperator::And => a & b,
                _ => return operator.judge(Some(a.cmp(&b))).map(Value::Bool),
            }));
        }
        (Value::Float(a), Value::Float(b)) => (a, b),
        (Value::Float(a), Value::Int(b)) if EXACT.contains(&b) => (a, b as f64),
        (Value::Int(a), Value::Float(b)) if EXACT.contains(&a) => (a as f64, b),
        _ => return None,
    };
    Some(Value::Float(match operator {
        BinaryOperator::Add => a + b,
        BinaryOperator::Sub => a - b,
        BinaryOperator::Mul => a * b,
        BinaryOperator::Div if b != 0.0 => a / b,
        _ => return operator.judge(a.partial_cmp(&b)).map(Value::Bool),
    }))
}

/// An integer and a float are compared exactly.
pub fn compare(a: Scalar, b: Scalar) -> Option<Ordering> {
    match (a, b) {
        (Scalar::Float(a), Scalar::Float(b)) => a.partial_cmp(&b),
        (Scalar::Float(_), _) => compare(b, a).map(Ordering::reverse),
        (_, Scalar::Float(float)) => {
            Some(a.to_f64().partial_cmp(&float)?.then_with(|| a.to_integer().cmp(&b.to_integer())))
        }
        _ => Some(a.to_integer().cmp(&b.to_integer())),
    }
}

/// None if these numbers do not have the operator.
pub fn calculate(operator: BinaryOperator, a: Scalar, b: Scalar) -> Outcome<Option<Scalar>> {
    if let Some(truth) = operator.judge(compare(a, b)) {
        return Ok(Some(truth.into()));
    }
    let whole =
        |number: Scalar| number.to_integer().filter(|_| !matches!(number, Scalar::Float(_)));
    let (x, y) = match (whole(a), whole(b)) {
        (Some(_), Some(0)) if operator == BinaryOperator::Div => {
            fail!(ZeroDivisionError, "division by zero")
        }
        (Some(x), Some(y))
            if operator != BinaryOperator::Div && (operator != BinaryOperator::Pow || y >= 0) =>
        {
            (x, y)
        }
        _ => return Ok(of_floats(operator, a.to_f64(), b.to_f64())?.map(Scalar::Float)),
    };
    let are_truths = matches!(
        (a, b, operator),
        (
            Scalar::Bool(_),
            Scalar::Bool(_),
            BinaryOperator::And | BinaryOperator::Or | BinaryOperator::Xor
        )
    );
    Ok(of_integers(operator, x, y)?
        .map(|result| if are_truths { (result != 0).into() } else { Scalar::Int(result) }))
}

fn of_integers(operator: BinaryOperator, a: i128, b: i128) -> Outcome<Option<i128>> {
    let rounds_down = |remainder: i128| remainder != 0 && (remainder < 0) != (b < 0);
    let result = match operator {
        BinaryOperator::FloorDiv if b == 0 => {
            fail!(ZeroDivisionError, "integer division or modulo by zero")
        }
        BinaryOperator::Mod if b == 0 => fail!(ZeroDivisionError, "integer modulo by zero"),
        BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight if b < 0 => {
            fail!(ValueError, "negative shift count")
        }
        BinaryOperator::Add => a.checked_add(b),
        BinaryOperator::Sub => a.checked_sub(b),
        BinaryOperator::Mul => a.checked_mul(b),
        BinaryOperator::FloorDiv => {
            a.checked_div(b).map(|quotient| quotient - i128::from(rounds_down(a % b)))
        }
        BinaryOperator::Mod => a
            .checked_rem(b)
            .map(|remainder| if rounds_down(remainder) { remainder + b } else { remainder }),
        BinaryOperator::Pow => a.checked_pow(if b > 200 { 200 + (b % 2) as u32 } else { b as u32 }),
        BinaryOperator::And => Some(a & b),
        BinaryOperator::Or => Some(a | b),
        BinaryOperator::Xor => Some(a ^ b),
        BinaryOperator::ShiftLeft => {
            2_i128.checked_pow(b.min(200) as u32).and_then(|factor| a.checked_mul(factor))
        }
        BinaryOperator::ShiftRight => Some(a >> b.min(127)),
        _ => return Ok(None),
    };
    if result.is_none() {
        fail!(as Limit, "this whole number is past 128 bits");
    }
    Ok(result)
}

fn of_floats(operator: BinaryOperator, a: f64, b: f64) -> Outcome<Option<f64>> {
    Ok(Some(match operator {
        BinaryOperator::Div if b == 0.0 => fail!(ZeroDivisionError, "float division by zero"),
        BinaryOperator::FloorDiv if b == 0.0 => {
            fail!(ZeroDivisionError, "float floor division by zero")
        }
        BinaryOperator::Mod if b == 0.0 => fail!(ZeroDivisionError, "float modulo"),
        BinaryOperator::Pow if a == 0.0 && b < 0.0 && b.is_finite() => {
            fail!(ZeroDivisionError, "0.0 cannot be raised to a negative power")
        }
        BinaryOperator::Add => a + b,
        BinaryOperator::Sub => a - b,
        BinaryOperator::Mul => a * b,
        BinaryOperator::Div => a / b,
        BinaryOperator::FloorDiv => quotient_and_remainder(a, b).0,
        BinaryOperator::Mod => quotient_and_remainder(a, b).1,
        BinaryOperator::Pow => match libm::pow(a, b) {
            power if power.is_finite() || !(a.is_finite() && b.is_finite()) => power,
            power if power.is_nan() => {
                fail!(as Unmodelled, "{a} ** {b} is a complex number, of which Tilescope has no model")
            }
            _ => fail!(OverflowError, "(34, 'Numerical result out of range')"),
        },
        _ => return Ok(None),
    }))
}

/// The quotient follows from the exact remainder, so that `1 // 0.1` is 9.
fn quotient_and_remainder(a: f64, b: f64) -> (f64, f64) {
    let truncated = a % b;
    let rounds_down = truncated != 0.0 && (truncated < 0.0) != (b < 0.0);
    let quotient = ((a - truncated) / b - f64::from(u8::from(rounds_down))).round();
    let remainder = if rounds_down { truncated + b } else { truncated };
    (if quotient == 0.0 { quotient.copysign(a / b) } else { quotient }, remainder.copysign(b))
}
