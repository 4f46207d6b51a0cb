//! The kinds of whole number that options take. JSON may spell each as a number or a string.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Scalar;
use crate::error::{Error, Result, refuse};

fn whole(value: Scalar) -> Result<i128> {
    match value.to_integer() {
        Some(integer) if !matches!(value, Scalar::Bool(_)) => Ok(integer),
        _ => refuse!("{value} is not a whole number"),
    }
}

/// A size, an amount or an axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Scalar", into = "Scalar")]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(type = "number | bigint | string"))]
pub(crate) struct Whole(pub i64);

impl Whole {
    pub fn list(values: impl IntoIterator<Item = i64>) -> Vec<Self> {
        values.into_iter().map(Self).collect()
    }

    pub fn last_axis() -> Self {
        Self(-1)
    }
}

impl fmt::Display for Whole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.0 < 0 { "−" } else { "" }, self.0.unsigned_abs())
    }
}

impl TryFrom<Scalar> for Whole {
    type Error = Error;

    fn try_from(value: Scalar) -> Result<Self> {
        match whole(value)?.try_into() {
            Ok(integer) => Ok(Self(integer)),
            Err(_) => refuse!("{value} does not fit in 64 bits"),
        }
    }
}

impl From<Whole> for Scalar {
    fn from(value: Whole) -> Self {
        value.0.into()
    }
}

/// A slice's start, end or step. As in Python, any size is allowed and means "to the end".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Scalar", into = "Scalar")]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(type = "Whole"))]
pub(crate) struct Bound(pub i64);

impl TryFrom<Scalar> for Bound {
    type Error = Error;

    fn try_from(value: Scalar) -> Result<Self> {
        match value {
            Scalar::Float(end) if end.is_infinite() => Ok(Self(end as i64)),
            _ => Ok(Self(whole(value)?.clamp(i64::MIN.into(), i64::MAX.into()) as i64)),
        }
    }
}

impl From<Bound> for Scalar {
    fn from(value: Bound) -> Self {
        value.0.into()
    }
}

/// 64 bits, written signed or unsigned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Scalar", into = "Scalar")]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(type = "Whole"))]
pub struct Seed(pub u64);

impl TryFrom<Scalar> for Seed {
    type Error = Error;

    fn try_from(value: Scalar) -> Result<Self> {
        let integer = whole(value)?;
        if integer < i64::MIN.into() || integer > u64::MAX.into() {
            refuse!("{value} does not fit in 64 bits");
        }
        Ok(Self(integer as u64))
    }
}

impl From<Seed> for Scalar {
    fn from(value: Seed) -> Self {
        value.0.into()
    }
}
