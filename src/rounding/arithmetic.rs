//! The precision of the other library's arithmetic.

use super::{Bounded, joint, numbers};
use crate::error::Result;
use crate::tensor::{DType, Tensor};

/// The bound for one rounding on each side, in units of the type's spacing at 1. The two can differ
/// by at most 1. The rest is a margin, which keeps the bound sound when many are added as squares.
const ONE_ROUNDING: f64 = 1.5;

/// The spacing of float32, in which ONNX keeps an epsilon and TensorFlow the √2 of its GELU,
/// whatever the type of the cells.
pub(super) const CONSTANTS: f64 = f32::EPSILON as f64;

/// How the other library does its arithmetic. By default it works in each tensor's own type, and
/// keeps sums in float32 or better.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Precision {
    /// The type that it stores floats in. This matters only if it is coarser than the tensor's.
    pub stored_as: Option<DType>,
    /// A type that it is more precise than. So its constants are not rounded to this type, and it
    /// never casts to it.
    pub finer_than: Option<DType>,
    pub shortcut: Option<Shortcut>,
}

/// A way to lose more precision than a tensor's type calls for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shortcut {
    /// Sums of 16-bit floats are kept in 16 bits.
    ShortSums,
    /// The factors of a float32 product are cut to 10 bits.
    Tf32,
}

/// The sizes of rounding in one step. All but the last are relative to a value.
#[derive(Clone, Copy)]
pub(super) struct Units {
    /// The spacing of the floats that hold the result.
    pub stored: f64,
    /// The spacing of the floats in which functions are worked out.
    pub worked: f64,
    /// The spacing of the floats that hold running sums.
    pub summed: f64,
    /// The error that truncating a product's factors may cause in each term.
    pub factors: f64,
    /// Below this, a result may have been flushed to zero.
    pub underflow: f64,
}

impl Units {
    /// The bound on the error of storing a value.
    #[inline]
    pub fn of_storing(self, value: f64) -> f64 {
        ONE_ROUNDING * self.stored * value.abs() + self.underflow
    }
}

fn spacing(dtype: DType) -> f64 {
    match dtype {
        DType::Bfloat16 => half::bf16::EPSILON.into(),
        DType::Float16 => half::f16::EPSILON.into(),
        DType::Float32 => f32::EPSILON.into(),
        DType::Float64 => f64::EPSILON,
        _ => 0.0,
    }
}

fn underflow(dtype: DType) -> f64 {
    match dtype {
        DType::Float16 => 2.0 * f64::from(half::f16::MIN_POSITIVE_SUBNORMAL),
        DType::Bfloat16 | DType::Float32 => 2.0 * f64::from(f32::MIN_POSITIVE),
        DType::Float64 => 2.0 * f64::MIN_POSITIVE,
        _ => 0.0,
    }
}

impl Precision {
    /// The arithmetic of a library whose result has the type `theirs`, where ours has the type
    /// `ours`.
    pub fn giving(theirs: DType, ours: DType) -> Self {
        let is_coarser = ours.is_float() && spacing(theirs) > spacing(ours);
        let is_finer = theirs.is_float() && spacing(theirs) < spacing(ours);
        Self {
            stored_as: is_coarser.then_some(theirs),
            finer_than: is_finer.then_some(ours),
            shortcut: None,
        }
    }

    /// This arithmetic, for a library that is known to keep some floats in `dtype`.
    pub fn also_storing(self, dtype: DType) -> Self {
        let is_coarser = dtype.width() == 2 && spacing(dtype) > self.stored_as.map_or(0.0, spacing);
        if is_coarser { Self { stored_as: Some(dtype), ..self } } else { self }
    }

    /// This arithmetic with the shortcut that libraries take for `dtype`, and a description of the
    /// shortcut.
    pub fn with_shortcut(self, dtype: DType) -> Option<(Self, &'static str)> {
        let (shortcut, words) = match self.stored_as.unwrap_or(dtype) {
            DType::Float16 | DType::Bfloat16 => {
                (Shortcut::ShortSums, "sums that are kept in 16 bits")
            }
            DType::Float32 => (Shortcut::Tf32, "TF32, which a GPU may use in products"),
            _ => return None,
        };
        Some((Self { shortcut: Some(shortcut), ..self }, words))
    }

    /// The coarser ways of working that could have given `theirs`, the likeliest first. Each has words
    /// that can follow "the rounding of".
    pub fn coarser(self, theirs: &Tensor, ours: &Tensor) -> Result<Vec<(Self, &'static str)>> {
        let storing = |dtype| Self { stored_as: Some(dtype), ..self };
        let dtype = self.stored_as.unwrap_or(ours.dtype());
        let (shortcut, mut found) = (self.with_shortcut(ours.dtype()), vec![]);
        // A result may have been widened since, as bfloat16 must be for NumPy.
        let (theirs, ours) = (numbers(theirs)?, numbers(ours)?);
        let narrower = [
            (DType::Float32, "float32"),
            (DType::Float16, "float16"),
            (DType::Bfloat16, "bfloat16"),
        ];
        for (narrow, name) in narrower {
            let holds = |cells: &[f64]| cells.iter().all(|&c| c.is_nan() || narrow.round(c) == c);
            if dtype.is_float()
                && spacing(narrow) > spacing(dtype)
                && holds(&theirs)
                && !holds(&ours)
            {
                found.push((storing(narrow), name));
            }
        }
        found.extend(shortcut);
        Ok(found)
    }

    /// An input, as a library that keeps floats in another type would hold it.
    pub fn receiving(self, input: Bounded) -> Result<Bounded> {
        let (own, units) = (input.cells.dtype(), self.units(input.cells.dtype()));
        let coarser =
            self.stored_as.filter(|&dtype| own.is_float() && spacing(dtype) > spacing(own));
        if coarser.is_none() && self.finer_than != Some(own) {
            return Ok(input);
        }
        input.rebounded(&|cell, bound| {
            let is_kept = coarser.map_or(cell.fract() == 0.0, |dtype| dtype.round(cell) == cell);
            if is_kept || !cell.is_finite() { bound } else { joint(bound, units.of_storing(cell)) }
        })
    }

    /// The relative error that rounding stays below, through a whole network.
    pub fn rough_share(self, dtype: DType) -> f64 {
        let of = |dtype: DType| match dtype {
            DType::Bfloat16 => 0.1_f64,
            DType::Float16 => 0.02,
            _ => 1e-3,
        };
        if dtype.is_float() { of(dtype).max(self.stored_as.map_or(0.0, of)) } else { 0.0 }
    }

    pub(super) fn units(self, dtype: DType) -> Units {
        if !dtype.is_float() {
            return Units { stored: 0.0, worked: 0.0, summed: 0.0, factors: 0.0, underflow: 0.0 };
        }
        let worst = |of: fn(DType) -> f64| of(dtype).max(self.stored_as.map_or(0.0, of));
        let (stored, worked) = (worst(spacing), worst(|dtype| spacing(dtype.accumulator())));
        let is_cut = self.shortcut == Some(Shortcut::Tf32) && dtype == DType::Float32;
        Units {
            stored,
            worked,
            summed: if self.shortcut == Some(Shortcut::ShortSums) { stored } else { worked },
            factors: if is_cut { 2.0 * spacing(DType::Float16) } else { 0.0 },
            underflow: worst(underflow),
        }
    }
}
