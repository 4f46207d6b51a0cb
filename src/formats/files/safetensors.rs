//! Hugging Face's `.safetensors`.

use prost::bytes::Bytes;
use safetensors::{Dtype, SafeTensors};

use super::{Entry, damaged};
use crate::error::{Result, refuse};
use crate::tensor::{DType, Tensor};

/// The file's tensors, in the order in which they are stored.
pub fn list(file: &Bytes) -> Result<Vec<Entry>> {
    let (header, metadata) =
        SafeTensors::read_metadata(file).map_err(damaged("a safetensors file"))?;
    let stored = file.slice(size_of::<u64>() + header..);
    let mut tensors: Vec<_> = metadata.tensors().into_iter().collect();
    tensors.sort_unstable_by(|a, b| (a.1.data_offsets, &a.0).cmp(&(b.1.data_offsets, &b.0)));
    let entry = |(name, info): (String, &safetensors::tensor::TensorInfo)| {
        let cells = stored.slice(info.data_offsets.0..info.data_offsets.1);
        let shape = info.shape.iter().map(|&size| size as u64).collect();
        Entry::new(&name, dtype(info.dtype), shape, move |of| Tensor::from_le_bytes(of, &cells))
    };
    Ok(tensors.into_iter().map(entry).collect())
}

fn dtype(stored: Dtype) -> Result<DType> {
    Ok(match stored {
        Dtype::BOOL => DType::Bool,
        Dtype::I8 => DType::Int8,
        Dtype::I16 => DType::Int16,
        Dtype::I32 => DType::Int32,
        Dtype::I64 => DType::Int64,
        Dtype::U8 => DType::Uint8,
        Dtype::U16 => DType::Uint16,
        Dtype::U32 => DType::Uint32,
        Dtype::U64 => DType::Uint64,
        Dtype::F16 => DType::Float16,
        Dtype::BF16 => DType::Bfloat16,
        Dtype::F32 => DType::Float32,
        Dtype::F64 => DType::Float64,
        other => refuse!("the tensor's type is {other:?}, which tensors here do not have"),
    })
}
