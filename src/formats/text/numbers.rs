//! The numbers of a text, before they are given an element type.

use serde::{Serialize, Serializer};

use crate::error::Result;
use crate::tensor::{DType, Scalar, Signature, Tensor, memory};

/// `f64` holds every integer up to this size.
pub const MAX_EXACT_INTEGER: u64 = 1 << 53;

#[derive(Debug, PartialEq)]
pub enum Numbers {
    /// A large table nearly always holds only these, which take a quarter of the room.
    Floats(Vec<f64>),
    Any(Vec<Scalar>),
}

impl Numbers {
    pub fn len(&self) -> usize {
        match self {
            Self::Floats(floats) => floats.len(),
            Self::Any(scalars) => scalars.len(),
        }
    }

    fn get(&self, i: usize) -> Scalar {
        match self {
            Self::Floats(floats) => Scalar::Float(floats[i]),
            Self::Any(scalars) => scalars[i],
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Scalar> {
        (0..self.len()).map(|i| self.get(i))
    }

    /// float64, so that `12` and `12.0` read alike, unless only another type holds the cells exactly.
    pub fn exact_type(&self) -> DType {
        let Self::Any(cells) = self else { return DType::Float64 };
        if !cells.is_empty() && cells.iter().all(|cell| matches!(cell, Scalar::Bool(_))) {
            return DType::Bool;
        }
        let is_wide = |cell: &Scalar| matches!(cell, Scalar::Int(integer) if integer.unsigned_abs() > MAX_EXACT_INTEGER.into());
        let holds = |dtype: DType| cells.iter().all(|&cell| dtype.encode(cell).is_ok());
        let has_wide = cells.iter().any(is_wide);
        [DType::Int64, DType::Uint64]
            .into_iter()
            .find(|&dtype| has_wide && holds(dtype))
            .unwrap_or(DType::Float64)
    }

    pub fn to_tensor(&self, of: &Signature) -> Result<Tensor> {
        match (self, of.dtype) {
            (Self::Floats(floats), DType::Float64) => {
                Ok(Tensor::from_floats(&of.shape, memory::collected(floats.iter().copied())?))
            }
            _ => Tensor::from_fn(of, &mut |offset| self.get(offset)),
        }
    }
}

impl Serialize for Numbers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
