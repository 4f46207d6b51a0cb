//! Tensors as scenes write them: with their cells, or with a recipe for them.

use serde::ser::{Error as _, SerializeMap};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::json::{read, take_tag};
use crate::error::{At, Error, Result, refuse};
use crate::kernels::split_mix;
use crate::tensor::{DType, Scalar, Seed, Signature, Tensor, Whole, check_cell_count, shape};

/// A tensor whose type and shape are known, though its cells may not exist yet.
#[derive(Clone, Debug)]
pub enum Source {
    Tensor(Tensor),
    Filled(Signature, Fill),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with dtype, shape and data")]
pub struct TensorJson {
    dtype: DType,
    shape: Vec<Whole>,
    data: Option<Vec<Scalar>>,
    fill: Option<Value>,
}

impl TensorJson {
    pub fn signature(&self) -> Result<Signature> {
        Ok(Signature::new(self.dtype, shape::from_options(&self.shape).at("shape")?))
    }
}

impl Source {
    pub fn from_json(json: Value) -> Result<Self> {
        let written: TensorJson = read(json)?;
        let signature = written.signature()?;
        match (written.data, written.fill) {
            (Some(data), None) => {
                check_cell_count(&signature.shape, data.len())?;
                Tensor::from_fn(&signature, &mut |offset| data[offset]).at("data").map(Self::Tensor)
            }
            (None, Some(fill)) => Ok(Self::Filled(signature, Fill::from_json(fill).at("fill")?)),
            (None, None) => refuse!(at "data", "a tensor needs data or a fill"),
            (Some(_), Some(_)) => refuse!(at "fill", "a tensor takes data or a fill, not both"),
        }
    }

    pub fn signature(&self) -> Signature {
        match self {
            Self::Tensor(tensor) => tensor.signature(),
            Self::Filled(signature, _) => signature.clone(),
        }
    }

    /// Whether both are written the same, bit for bit.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.signature() == other.signature()
            && match (self, other) {
                (Self::Tensor(a), Self::Tensor(b)) => a.has_bits_of(b),
                (Self::Filled(_, a), Self::Filled(_, b)) => {
                    serde_json::json!(a) == serde_json::json!(b)
                }
                (Self::Tensor(_), Self::Filled(..)) | (Self::Filled(..), Self::Tensor(_)) => false,
            }
    }

    pub fn build(&self) -> Result<Tensor> {
        match self {
            Self::Tensor(tensor) => Ok(tensor.clone()),
            Self::Filled(signature, fill) => fill.build(signature).at("fill"),
        }
    }
}

impl Serialize for Source {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (of, mut fields) = (self.signature(), serializer.serialize_map(Some(3))?);
        fields.serialize_entry("dtype", &of.dtype)?;
        fields.serialize_entry("shape", &of.shape)?;
        match self {
            Self::Tensor(tensor) => {
                let cells = tensor.cells().map_err(S::Error::custom)?;
                let data: Vec<_> = (0..of.size()).map(|offset| cells.get(offset)).collect();
                fields.serialize_entry("data", &data)?;
            }
            Self::Filled(_, fill) => fields.serialize_entry("fill", fill)?,
        }
        fields.end()
    }
}

/// A recipe for a tensor's cells, which keeps large scenes short.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Fill {
    Count(CountFill),
    Constant(ConstantFill),
    Uniform(UniformFill),
}

/// `start + offset · step`; from 0 in ones by default.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields)]
pub struct CountFill {
    #[serde(default = "Scalar::zero")]
    pub start: Scalar,
    #[serde(default = "Scalar::one")]
    pub step: Scalar,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields)]
pub struct ConstantFill {
    #[serde(default = "Scalar::zero")]
    pub value: Scalar,
}

/// From `low` up to `high`, 0 and 1 by default. Integer types round down.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields)]
pub struct UniformFill {
    #[serde(default)]
    seed: Seed,
    #[serde(default = "Scalar::zero")]
    low: Scalar,
    #[serde(default = "Scalar::one")]
    high: Scalar,
}

impl Fill {
    pub fn count(start: i64) -> Self {
        Self::Count(CountFill { start: start.into(), step: Scalar::ONE })
    }

    pub fn uniform(seed: u64, low: i64, high: i64) -> Self {
        Self::Uniform(UniformFill { seed: Seed(seed), low: low.into(), high: high.into() })
    }

    fn from_json(mut json: Value) -> Result<Self> {
        match take_tag(&mut json, "kind", "a fill")?.as_str() {
            "count" => read(json).map(Self::Count),
            "constant" => read(json).map(Self::Constant),
            "uniform" => read(json).map(Self::Uniform),
            other => {
                refuse!(at "kind", "there is no fill \"{other:.40}\"; there are count, constant and uniform")
            }
        }
    }

    pub fn build(&self, of: &Signature) -> Result<Tensor> {
        let generated = match self {
            Self::Constant(fill) => {
                return Tensor::full(of, of.dtype.encode(fill.value).at("value")?);
            }
            Self::Count(fill) => Tensor::from_fn(of, &mut |offset| fill.cell(of.dtype, offset)),
            Self::Uniform(fill) => {
                fill.check()?;
                Tensor::from_fn(of, &mut |offset| fill.cell(of.dtype, offset))
            }
        };
        // The error's path is the offset of a cell, which is no place in the scene, so it is
        // dropped.
        generated.map_err(|error| Error::new(error.reason()).of_kind(error.kind()))
    }
}

impl CountFill {
    fn cell(&self, dtype: DType, offset: usize) -> Scalar {
        let exact = || {
            self.step
                .to_integer()?
                .checked_mul(offset as i128)?
                .checked_add(self.start.to_integer()?)
        };
        match (!dtype.is_float()).then(exact).flatten() {
            Some(integer) => Scalar::Int(integer),
            None if offset == 0 => self.start,
            None => Scalar::Float(self.start.to_f64() + offset as f64 * self.step.to_f64()),
        }
    }
}

impl UniformFill {
    fn check(&self) -> Result<()> {
        let Self { low, high, .. } = self;
        if !(0.0..f64::INFINITY).contains(&(high.to_f64() - low.to_f64())) {
            refuse!(at "high", "{low} to {high} is not a finite, rising range");
        }
        Ok(())
    }

    fn cell(&self, dtype: DType, offset: usize) -> Scalar {
        let unit = (split_mix(self.seed.0, offset as u64) >> 11) as f64 / (1_u64 << 53) as f64;
        let value = self.low.to_f64() + unit * (self.high.to_f64() - self.low.to_f64());
        Scalar::Float(if dtype.is_float() { value } else { value.floor() })
    }
}
