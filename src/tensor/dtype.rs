//! Element types, and how a number is stored in each.

use std::fmt;

use half::{bf16, f16};
use serde::{Deserialize, Serialize};

use super::{Float, Scalar};
use crate::error::{Result, refuse};

/// The type of a tensor's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum DType {
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    Uint8,
    Uint16,
    Uint32,
    Uint64,
    Float16,
    Bfloat16,
    Float32,
    Float64,
}

impl DType {
    /// The bytes that one cell takes.
    pub fn width(self) -> usize {
        match self {
            Self::Bool | Self::Int8 | Self::Uint8 => 1,
            Self::Int16 | Self::Uint16 | Self::Float16 | Self::Bfloat16 => 2,
            Self::Int32 | Self::Uint32 | Self::Float32 => 4,
            Self::Int64 | Self::Uint64 | Self::Float64 => 8,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int8 => "int8",
            Self::Int16 => "int16",
            Self::Int32 => "int32",
            Self::Int64 => "int64",
            Self::Uint8 => "uint8",
            Self::Uint16 => "uint16",
            Self::Uint32 => "uint32",
            Self::Uint64 => "uint64",
            Self::Float16 => "float16",
            Self::Bfloat16 => "bfloat16",
            Self::Float32 => "float32",
            Self::Float64 => "float64",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }

    /// The type that Python code means by `np.int32`, `torch.long`, `float` and their like.
    pub(crate) fn in_python(name: &str) -> Option<Self> {
        match name {
            "float" | "torch.double" | "np.double" => Some(Self::Float64),
            "torch.float" | "np.single" => Some(Self::Float32),
            "torch.half" | "np.half" => Some(Self::Float16),
            "int" | "torch.long" => Some(Self::Int64),
            "torch.int" => Some(Self::Int32),
            "torch.short" => Some(Self::Int16),
            _ => Self::named(name.rsplit('.').next()?.trim_end_matches('_')),
        }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::Float16 | Self::Bfloat16 | Self::Float32 | Self::Float64)
    }

    /// The type that sums of these cells are accumulated in.
    pub(crate) fn accumulator(self) -> Self {
        if self == Self::Float64 { self } else { Self::Float32 }
    }

    /// The least and greatest value of an integer type or `bool`.
    pub(crate) fn range(self) -> (i128, i128) {
        let bits = 8 * self.width();
        match self {
            Self::Bool => (0, 1),
            Self::Int8 | Self::Int16 | Self::Int32 | Self::Int64 => {
                (-1 << (bits - 1), (1 << (bits - 1)) - 1)
            }
            _ => (0, (1 << bits) - 1),
        }
    }

    /// The least and the greatest finite number that it holds.
    pub(crate) fn finite_range(self) -> [Scalar; 2] {
        let greatest = match self {
            Self::Float16 => f16::MAX.into(),
            Self::Bfloat16 => bf16::MAX.into(),
            Self::Float32 => f32::MAX.into(),
            Self::Float64 => f64::MAX,
            _ => return <[i128; 2]>::from(self.range()).map(Scalar::Int),
        };
        [-greatest, greatest].map(Scalar::Float)
    }

    /// The bits of `value` as a cell. Floats round to nearest; integers must fit exactly.
    pub(crate) fn encode(self, value: Scalar) -> Result<u64> {
        if self.is_float() {
            return Ok(self.encode_float(value.to_f64()));
        }
        let (least, greatest) = self.range();
        match value.to_integer() {
            Some(integer) if (least..=greatest).contains(&integer) => Ok(integer as u64),
            _ => refuse!(about "this value",
                "{value} does not fit {self}, which holds whole numbers from {least} to {greatest}"
            ),
        }
    }

    /// [`Self::encode`] for the float types, where it cannot fail.
    pub(crate) fn encode_float(self, value: f64) -> u64 {
        match self {
            Self::Float16 => f16::narrow(value).to_bits().into(),
            Self::Bfloat16 => bf16::narrow(value).to_bits().into(),
            Self::Float32 => f32::narrow(value).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    #[inline]
    pub(crate) fn decode(self, bits: u64) -> Scalar {
        match self {
            Self::Bool => Scalar::Bool(bits as u8 != 0),
            Self::Int8 => Scalar::Int((bits as i8).into()),
            Self::Int16 => Scalar::Int((bits as i16).into()),
            Self::Int32 => Scalar::Int((bits as i32).into()),
            Self::Int64 => Scalar::Int((bits as i64).into()),
            Self::Uint8 | Self::Uint16 | Self::Uint32 | Self::Uint64 => Scalar::Int(bits.into()),
            Self::Float16 => Scalar::Float(f16::from_bits(bits as u16).widen()),
            Self::Bfloat16 => Scalar::Float(bf16::from_bits(bits as u16).widen()),
            Self::Float32 => Scalar::Float(f32::from_bits(bits as u32).widen()),
            Self::Float64 => Scalar::Float(f64::from_bits(bits)),
        }
    }

    /// The nearest value of this float type.
    pub(crate) fn round(self, value: f64) -> f64 {
        self.decode(self.encode_float(value)).to_f64()
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().fmt(f)
    }
}
