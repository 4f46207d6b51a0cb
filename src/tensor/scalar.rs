//! One number of any element type, and how JSON spells it.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::DType;
use crate::error::{Error, Result, refuse};

/// JSON readers keep integers exact only up to here.
const MAX_SAFE_INTEGER: u128 = (1 << 53) - 1;

/// A number that has not been given an element type yet, such as a pad value. In a scene,
/// `"nan"`, `"inf"`, `"-inf"` and decimal strings spell what JSON cannot.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    target_family = "wasm",
    derive(tsify::Tsify),
    tsify(type = "number | bigint | boolean | string")
)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Scalar {
    Bool(bool),
    Int(i128),
    Float(f64),
}

impl Scalar {
    pub(crate) const ZERO: Self = Self::Int(0);
    pub(crate) const ONE: Self = Self::Int(1);

    #[inline]
    pub(crate) fn to_f64(self) -> f64 {
        match self {
            Self::Bool(value) => u8::from(value).into(),
            // wasm converts 128-bit integers in software, and few need it.
            Self::Int(value) => {
                i64::try_from(value).map_or_else(|_| wide_to_f64(value), |v| v as f64)
            }
            Self::Float(value) => value,
        }
    }

    /// The value, if it is a whole number.
    pub(crate) fn to_integer(self) -> Option<i128> {
        match self {
            Self::Bool(value) => Some(value.into()),
            Self::Int(value) => Some(value),
            Self::Float(value) => (value.fract() == 0.0).then_some(value as i128),
        }
    }

    /// The fewest digits that identify this value among those of float32, or of `dtype` if wider.
    pub(crate) fn written_as(self, dtype: DType) -> String {
        match self {
            Self::Float(value) if dtype != DType::Float64 && value.is_finite() => {
                format!("{:?}", value as f32).trim_end_matches(".0").into()
            }
            _ => self.to_string(),
        }
    }

    /// The number that someone typed, if this is one that has been through float32: 0.1 for
    /// 0.10000000149011612.
    pub(crate) fn as_typed(self) -> Self {
        match self {
            Self::Float(value) if f64::from(value as f32) == value => {
                Self::Float(self.written_as(DType::Float32).parse().unwrap_or(value))
            }
            _ => self,
        }
    }

    pub(crate) fn zero() -> Self {
        Self::ZERO
    }

    pub(crate) fn one() -> Self {
        Self::ONE
    }
}

/// Kept apart, or the compiler would work it out ahead of the test that makes it needless.
#[cold]
#[inline(never)]
fn wide_to_f64(value: i128) -> f64 {
    value as f64
}

macro_rules! scalar_from {
    ($variant:ident: $($source:ty),+) => {$(
        impl From<$source> for Scalar {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}
scalar_from!(Bool: bool);
scalar_from!(Int: i8, i16, i32, i64, u8, u16, u32, u64);
scalar_from!(Float: f32, f64);

impl FromStr for Scalar {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = text.trim().to_ascii_lowercase().replace('−', "-").replace('∞', "inf");
        // An integer has no negative zero, so "-0" is read as a float.
        match (plain.parse(), plain.parse::<i128>(), plain.parse()) {
            (Ok(flag), _, _) => Ok(Self::Bool(flag)),
            (_, Ok(integer), _) if integer != 0 || !plain.starts_with('-') => {
                Ok(Self::Int(integer))
            }
            (_, _, Ok(float)) => Ok(Self::Float(float)),
            _ if plain.is_empty() => refuse!("a number is needed here"),
            _ => refuse!("\"{text:.40}\" is not a number"),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) if value.is_nan() => f.write_str("nan"),
            Self::Float(value) => f.write_str(format!("{value:?}").trim_end_matches(".0")),
        }
    }
}

impl Serialize for Scalar {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Bool(value) => serializer.serialize_bool(value),
            Self::Int(value) if value.unsigned_abs() <= MAX_SAFE_INTEGER => {
                serializer.serialize_i64(value as i64)
            }
            Self::Float(value) if value.is_finite() && value.to_bits() != (-0.0_f64).to_bits() => {
                serializer.serialize_f64(value)
            }
            _ => serializer.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ScalarVisitor)
    }
}

struct ScalarVisitor;

impl de::Visitor<'_> for ScalarVisitor {
    type Value = Scalar;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Scalar, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Scalar, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Scalar, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Scalar, E> {
        Ok(value.into())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Scalar, E> {
        text.parse().map_err(E::custom)
    }
}
