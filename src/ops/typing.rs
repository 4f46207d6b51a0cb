//! Which element type a result has. The default is PyTorch's; other frameworks bring their own.

use super::Operand;
use crate::error::{Result, refuse};
use crate::tensor::{DType, Scalar, Signature};

#[derive(Clone, Copy)]
pub struct Typing {
    /// The type in which operands of several types meet.
    pub common: fn(&[Operand]) -> Result<DType>,
    /// The float type that integers become in an exponential and its like.
    pub inexact: fn(DType) -> DType,
    /// The type of a quotient or a mean of integers.
    pub quotient: fn(DType) -> DType,
    /// The type of a sum of integers.
    pub total: fn(DType) -> DType,
}

impl Typing {
    pub const DEFAULT: Self = Self {
        common: by_priority,
        inexact: |_| DType::Float32,
        quotient: |_| DType::Float32,
        total: |_| DType::Int64,
    };
}

/// Truth values, integers and floats, in rising order.
pub fn category(dtype: DType) -> u8 {
    u8::from(dtype != DType::Bool) + u8::from(dtype.is_float())
}

/// Tensors with axes decide, then scalar tensors, then numbers. A later group counts only if it
/// is of a higher category.
fn by_priority(operands: &[Operand]) -> Result<DType> {
    let mut groups: [Option<DType>; 3] = [None; 3];
    for Operand { signature, number } in operands {
        let (group, dtype) = match number {
            Some(Scalar::Float(_)) => (2, DType::Float32),
            Some(_) => (2, signature.dtype),
            None => (usize::from(signature.rank() == 0), signature.dtype),
        };
        groups[group] = Some(groups[group].map_or(Ok(dtype), |so_far| promote(so_far, dtype))?);
    }
    let higher = |a: DType, b: DType| if category(b) > category(a) { b } else { a };
    Ok(groups.into_iter().flatten().reduce(higher).expect("a step has an operand"))
}

/// PyTorch's `promote_types`.
pub fn promote(a: DType, b: DType) -> Result<DType> {
    use DType::{Float32, Int8, Int16, Uint8, Uint16, Uint32, Uint64};
    Ok(match (a, b) {
        _ if a == b => a,
        _ if category(a) != category(b) => std::cmp::max_by_key(a, b, |&dtype| category(dtype)),
        (Uint16 | Uint32 | Uint64, _) | (_, Uint16 | Uint32 | Uint64) => {
            refuse!(about "these types together", "{a} and {b} have no common type; cast one of them")
        }
        (Uint8, Int8) | (Int8, Uint8) => Int16,
        _ if a.width() == b.width() => Float32,
        _ => std::cmp::max_by_key(a, b, |dtype| dtype.width()),
    })
}

pub fn require_floats(operator: &str, input: &Signature) -> Result<()> {
    if !input.dtype.is_float() {
        refuse!(about "this type", "{operator} takes floats, but its input is {}", input.dtype);
    }
    Ok(())
}

pub fn require_indices(operands: &[Operand], slot: usize) -> Result<()> {
    let dtype = operands[slot].signature.dtype;
    if category(dtype) != 1 {
        refuse!(about "this type", at "inputs[{slot}]", "indices are integers, not {dtype}");
    }
    Ok(())
}
