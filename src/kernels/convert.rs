//! Changes of element type, as frameworks make them.

use crate::error::{Result, refuse};
use crate::tensor::{DType, Scalar, Signature, Tensor, Word, by_width, memory};

/// Floats round to nearest, integers wrap around, and a float becomes an integer by dropping its
/// fraction. Frameworks disagree on a float that no integer of the type is near, so it is refused.
pub fn convert(tensor: &Tensor, dtype: DType) -> Result<Tensor> {
    if tensor.dtype() == dtype {
        return Ok(tensor.clone());
    }
    if (tensor.dtype(), dtype) == (DType::Float32, DType::Float64) {
        let cells = memory::collected(tensor.floats::<f32>()?.iter().map(|&cell| f64::from(cell)))?;
        return Ok(Tensor::from_floats(tensor.shape(), cells));
    }
    let cells = tensor.cells()?;
    from_bits(&Signature::new(dtype, tensor.shape()), |offset| bits_as(dtype, cells.get(offset)))
}

pub fn bits_as(dtype: DType, value: Scalar) -> Result<u64> {
    Ok(match value {
        _ if dtype == DType::Bool => (value.to_f64() != 0.0).into(),
        // Through float64, a large integer would be rounded twice.
        Scalar::Int(whole) if dtype == DType::Float32 => (whole as f32).to_bits().into(),
        _ if dtype.is_float() => dtype.encode_float(value.to_f64()),
        Scalar::Bool(flag) => flag.into(),
        Scalar::Int(whole) => whole as u64,
        Scalar::Float(float) => match dtype.encode(float.trunc().into()) {
            Ok(bits) => bits,
            Err(_) => refuse!(about "this value", "{value} is outside the range of {dtype}"),
        },
    })
}

/// Asks for each cell's bits by its offset, and keeps as many as the type has.
pub fn from_bits(of: &Signature, mut bits: impl FnMut(usize) -> Result<u64>) -> Result<Tensor> {
    by_width!(of.dtype, W => {
        let mut words = memory::reserve(of.size())?;
        for offset in 0..of.size() {
            words.push(W::from_low_bits(bits(offset)?));
        }
        Ok(Tensor::from_words(of.dtype, &of.shape, words))
    })
}
