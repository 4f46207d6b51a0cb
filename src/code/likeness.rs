//! Whether two steps or tensors are the same, apart from spelling and rounding.

use serde_json::{Value, json};

use crate::error::Result;
use crate::frameworks::{Dialect, Setting};
use crate::kernels::split_mix;
use crate::ops::{Operand, PadMode, Step};
use crate::tensor::{DType, Tensor};

/// Small tensors are tried several times, since a few cells can agree by chance.
const TRIED_CELLS: usize = 256;
const MAX_TRIALS: usize = 8;

/// Whether two steps do the same. Axes, sizes and pads can each be written in many ways, so they
/// are judged by what they do to random cells. Every other option must be equal. `inputs` supply
/// any indices.
pub fn mean_the_same(steps: [&Step; 2], dialect: Dialect, at: Setting, inputs: &[Tensor]) -> bool {
    let [own, other] = steps;
    if own.name() != other.name() {
        return false;
    }
    let (a, b) = (json!(own), json!(other));
    let is_unused = |key: &str| matches!(own, Step::Pad(pad) if key == "value" && pad.mode != PadMode::Constant);
    let agrees = |(key, value): (&String, &Value)| {
        let is_judged_by_effect = |value: &Value| value.is_null() || value.is_array();
        ["axis", "pads"].contains(&key.as_str())
            || is_unused(key)
            || [value, &b[key]].into_iter().any(is_judged_by_effect)
            || are_equal(value, &b[key])
    };
    let tried = || -> Result<bool> {
        let [own, other] = [dialect.resolve(own, at)?, dialect.resolve(other, at)?];
        if own.output() != other.output() {
            return Ok(false);
        }
        for trial in 0..(TRIED_CELLS / own.output().size().max(1)).clamp(1, MAX_TRIALS) {
            let cells = at.operands.iter().enumerate().map(|(slot, operand)| {
                let holds_indices = slot > 0 || matches!(steps[0], Step::OneHot(_));
                probe(operand, holds_indices, &inputs[slot], split_mix(trial as u64, slot as u64))
            });
            let cells = cells.collect::<Result<Vec<_>>>()?;
            if !are_within(&own.forward(&cells)?, &other.forward(&cells)?, 0.0)? {
                return Ok(false);
            }
        }
        Ok(true)
    };
    own == other || a.as_object().into_iter().flatten().all(agrees) && tried().unwrap_or(false)
}

/// Compares options as JSON, taking 1 and 1.0 for the same number.
pub fn are_equal(a: &Value, b: &Value) -> bool {
    a == b || (a.is_f64() || b.is_f64()) && a.as_f64() == b.as_f64()
}

fn probe(operand: &Operand, holds_indices: bool, own: &Tensor, seed: u64) -> Result<Tensor> {
    let of = &operand.signature;
    if operand.number.is_some() || holds_indices && !of.dtype.is_float() {
        return if own.signature() == *of { Ok(own.clone()) } else { Tensor::full(of, 0) };
    }
    Tensor::from_fn(of, &mut |offset| match (of.dtype, split_mix(seed, offset as u64)) {
        (DType::Bool, bits) => (bits % 2 == 0).into(),
        (dtype, bits) if dtype.is_float() => ((bits % 4096) as f64 / 1024.0 - 1.0).into(),
        (_, bits) => ((bits % 100) as i64).into(),
    })
}

/// Whether they differ by no more than the rounding of a few steps.
pub fn are_close(a: &Tensor, b: &Tensor) -> Result<bool> {
    let share = match a.dtype() {
        DType::Float64 => 1e-9,
        DType::Float32 => 1e-4,
        DType::Float16 => 4e-3,
        DType::Bfloat16 => 3e-2,
        _ => 0.0,
    };
    are_within(a, b, share)
}

/// Whether no cell differs by more than `share` of the largest finite cell, or of 1 if that is
/// larger.
fn are_within(a: &Tensor, b: &Tensor, share: f64) -> Result<bool> {
    if a.signature() != b.signature() {
        return Ok(false);
    }
    let (own, other) = (a.cells()?, b.cells()?);
    let sizes = (0..a.size()).map(|i| own.number(i).abs()).filter(|size| size.is_finite());
    let slack = share * sizes.fold(1.0, f64::max);
    Ok((0..a.size()).all(|i| {
        let (a, b) = (own.number(i), other.number(i));
        own.get(i) == other.get(i)
            || a.is_nan() && b.is_nan()
            || slack > 0.0 && (a - b).abs() <= slack
    }))
}
