//! The libraries' own random numbers on a CPU. Rarer draws are made of these, in each `random.py`.

use serde::Deserialize;

use super::{jax, numpy, torch};
use crate::error::{Result, refuse};
use crate::kernels::from_bits;
use crate::tensor::{Scalar, Signature, Tensor};

#[derive(Clone)]
pub enum RandomGenerator {
    Torch(torch::random::TorchGenerator),
    Numpy(numpy::random::NumpyGenerator),
    Jax(jax::random::JaxKey),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Maker {
    Torch,
    /// NumPy's `RandomState`, and its `default_rng`.
    RandomState,
    DefaultRng,
    /// The seed holds a key's two words, with the first in the upper half.
    Jax,
}

/// The distribution to draw from. Each has two parameters.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Law {
    /// From the first parameter up to the second.
    Uniform,
    Integers,
    /// The parameters are the mean and the deviation. For JAX they are the bounds of a standard
    /// normal.
    Normal,
    Permutation,
    /// JAX's random bits, and its pairs of words for keys that are numbered from the first number.
    Bits,
    Keys,
}

impl RandomGenerator {
    pub fn new(maker: Maker, seed: u128) -> Self {
        match maker {
            Maker::Torch => Self::Torch(torch::random::TorchGenerator::new(seed as u32)),
            Maker::RandomState => Self::Numpy(numpy::random::NumpyGenerator::legacy(seed as u32)),
            Maker::DefaultRng => Self::Numpy(numpy::random::NumpyGenerator::new(seed)),
            Maker::Jax => Self::Jax(jax::random::JaxKey([(seed >> 32) as u32, seed as u32])),
        }
    }

    pub fn draw(&mut self, law: Law, of: &Signature, numbers: [Scalar; 2]) -> Result<Tensor> {
        match self {
            Self::Torch(generator) => generator.draw(law, of, numbers),
            Self::Numpy(generator) => generator.draw(law, of, numbers),
            Self::Jax(key) => key.draw(law, of, numbers),
        }
    }
}

/// The least of some whole numbers, and how far above it the greatest lies.
pub(super) fn range_of([low, high]: [Scalar; 2]) -> Result<(i128, u64)> {
    let span =
        |(low, high): (i128, i128)| u64::try_from(high.checked_sub(low)?.checked_sub(1)?).ok();
    match low.to_integer().zip(high.to_integer()).and_then(|ends| Some((ends.0, span(ends)?))) {
        Some(range) => Ok(range),
        None => refuse!("there are no whole numbers to draw from {low} up to {high}"),
    }
}

pub(super) fn floats(of: &Signature, mut cell: impl FnMut(usize) -> f64) -> Result<Tensor> {
    if !of.dtype.is_float() {
        refuse!("these random numbers are floats, not {}", of.dtype);
    }
    from_bits(of, |offset| Ok(of.dtype.encode_float(cell(offset))))
}
