//! Shaped dropout: the input times a broadcast random mask, times 1 / (1 − ratio).

mod definition;
mod explanation;
mod lowering;

use serde::{Deserialize, Serialize};

use super::Operator;
use super::definition::yes;
use super::typing::require_floats;
use super::{Labelling, OnShards, Operand};
use crate::error::{At, Error, Result, refuse};
use crate::kernels::{AxisRule, Bernoulli, Seeding, multiply_broadcast};
use crate::tensor::{Scalar, Seed, Signature, Tensor, Whole, shape};
use crate::tiles::{Spread, Target};

/// The options of a dropout. The mask depends on the seed and the target, never on the input's
/// values or layout.
///
/// ```
/// use tilescope::{Dropout, Tensor};
///
/// let x = Tensor::from_vec(&[4, 2], vec![1.0_f32; 8])?;
/// let y = x.dropout(&Dropout::new(0.5).shape([4, 1]).seed(7))?.to_vec::<f32>()?;
/// assert!(y.chunks(2).all(|row| row == [0.0, 0.0] || row == [2.0, 2.0]));
/// # Ok::<(), tilescope::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Dropout {
    /// The share of cells to drop, from 0 to 1; 0.5 by default.
    #[serde(default = "one_half")]
    pub(crate) ratio: Scalar,
    /// The mask's shape, aligned with the input's from the right; the input's by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) shape: Option<Vec<Whole>>,
    /// A 64-bit integer; fresh by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) seed: Option<Seed>,
    /// When false, the input passes through unchanged.
    #[serde(default = "yes")]
    pub(crate) training: bool,
}

fn one_half() -> Scalar {
    Scalar::Float(0.5)
}

impl Dropout {
    /// Drops this share of the cells, with a full-sized mask and a fresh seed.
    pub fn new(ratio: f64) -> Self {
        Self { ratio: ratio.into(), shape: None, seed: None, training: true }
    }

    /// Sets the mask's shape, which is broadcast to the input's.
    pub fn shape(self, shape: impl IntoIterator<Item = i64>) -> Self {
        Self { shape: Some(Whole::list(shape)), ..self }
    }

    /// Makes the mask repeatable.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(Seed(seed)), ..self }
    }

    /// Chooses between training and inference, where the input passes through unchanged.
    pub fn training(self, training: bool) -> Self {
        Self { training, ..self }
    }
}

/// The factor of a dropped cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dropped {
    Zero,
    /// NaN, if the scale overflows the element type.
    ZeroTimesScale,
}

/// A cell is decided by 16 random bits.
const OUTCOMES: u32 = 1 << 16;

#[derive(Clone, Debug)]
pub(crate) struct DropoutOp {
    pub ratio: f64,
    pub training: bool,
    pub mask: Bernoulli,
    /// What multiplies a kept cell and a dropped one.
    pub factors: [f64; 2],
    /// From the input's axes to the mask's, once it has leading unit axes to match.
    pub broadcast: Vec<AxisRule>,
    output: Signature,
}

impl DropoutOp {
    pub fn new(
        options: &Dropout,
        input: &Signature,
        target: &Target,
        seeding: Seeding,
        dropped: Dropped,
    ) -> Result<Self> {
        require_floats("dropout", input)?;
        let ratio = options.ratio.to_f64();
        if !(0.0..=1.0).contains(&ratio) {
            refuse!(at "ratio", "the ratio is {}, but must lie from 0 to 1", options.ratio);
        }
        let mask = Signature::new(input.dtype, mask_shape(options, &input.shape).at("shape")?);
        let aligned = [vec![1; input.rank() - mask.rank()], mask.shape.clone()].concat();

        let scale = input.dtype.round(exact_scale(ratio));
        let factors = [scale, if dropped == Dropped::Zero { 0.0 } else { 0.0 * scale }];
        let parts = Spread::of(&mask, target).intervals();
        let mask = Bernoulli {
            tiles: parts.map(|part| (part.tile, part.begin as usize..part.end as usize)).collect(),
            seed: options.seed.map_or_else(fresh_seed, |seed| Ok(seed.0))?,
            threshold: threshold(ratio),
            seeding,
            mask,
        };
        let broadcast = AxisRule::broadcast(&aligned, &input.shape);
        Ok(Self {
            ratio,
            training: options.training,
            mask,
            factors,
            broadcast,
            output: input.clone(),
        })
    }

    /// Whether the step uses a mask at all.
    pub fn drops(&self) -> bool {
        self.training && self.mask.threshold < OUTCOMES
    }

    /// What multiplies a kept cell, before it is rounded to the element type.
    pub fn exact_scale(&self) -> f64 {
        exact_scale(self.ratio)
    }

    /// The mask as ones and zeros.
    pub fn indicator(&self) -> Result<Tensor> {
        self.mask.draw([1.0, 0.0])
    }

    /// The mask cell that covers an input cell.
    pub fn mask_index(&self, index: &[usize]) -> Vec<usize> {
        let aligned = self.broadcast.iter().zip(index).filter_map(|(rule, &i)| rule.source(i));
        aligned.skip(index.len() - self.mask.mask.rank()).collect()
    }
}

/// A cell is kept if its random bits are below this.
fn threshold(ratio: f64) -> u32 {
    ((1.0 - ratio) * f64::from(OUTCOMES)) as u32
}

fn exact_scale(ratio: f64) -> f64 {
    if ratio == 1.0 { 0.0 } else { 1.0 / (1.0 - ratio) }
}

fn mask_shape(options: &Dropout, input: &[usize]) -> Result<Vec<usize>> {
    let Some(written) = &options.shape else { return Ok(input.to_vec()) };
    let mask = shape::from_options(written)?;
    let Some(skipped) = input.len().checked_sub(mask.len()) else {
        refuse!("the mask has rank {}, more than the input's {}", mask.len(), input.len());
    };
    for (i, (&size, &full)) in mask.iter().zip(&input[skipped..]).enumerate() {
        if size != 1 && size != full {
            let axis = skipped + i;
            refuse!(at "[{i}]", "axis {axis} has {full} cells, so its mask takes 1 or {full}, not {size}");
        }
    }
    Ok(mask)
}

fn fresh_seed() -> Result<u64> {
    getrandom::u64()
        .map_err(|cause| Error::new(format!("no fresh seed is available: {cause}")).at("seed"))
}

impl Operator for DropoutOp {
    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, operands: &[Operand]) -> Labelling {
        Labelling::alike(operands).elementwise().on_shards(OnShards::InPlace)
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        let input = &inputs[0];
        match self.drops() {
            true => multiply_broadcast(input, &self.mask, self.factors, &self.broadcast),
            false => Ok(input.clone()),
        }
    }

    fn backward(&self, _: usize, _: &[Tensor], _: &Tensor, dy: &Tensor) -> Result<Tensor> {
        self.forward(std::slice::from_ref(dy))
    }
}
