//! Text files: tables, nested lists, prints, and tensors as scenes write them.

use super::Entry;
use crate::error::{Result, refuse};
use crate::formats::text::{MAX_TEXT_BYTES, from_text};
use crate::scene::{Source, json};
use crate::tensor::{DType, Scalar, Tensor, check_cell_count};

pub fn entry(name: &str, file: &[u8]) -> Result<Entry> {
    if file.len() > MAX_TEXT_BYTES {
        refuse!(
            "the text takes {} bytes, past the limit of {MAX_TEXT_BYTES} (32 MiB). Save it as .npy",
            file.len()
        );
    }
    let (text, ..) = encoding_rs::UTF_8.decode(file);
    let sizes = |shape: &[usize]| shape.iter().map(|&size| size as u64).collect();
    if text.trim_start().starts_with('{') {
        let source = Source::from_json(json::parse(&text)?)?;
        let of = source.signature();
        return Ok(Entry::new(name, Ok(of.dtype), sizes(&of.shape), move |_| source.build()));
    }
    let read = from_text(&text)?;
    check_cell_count(&read.shape, read.data.len())?;
    let dtype = read.dtype.unwrap_or_else(|| exact_type(&read.data));
    let entry = Entry::new(name, Ok(dtype), sizes(&read.shape), move |of| {
        Tensor::from_fn(of, &mut |offset| read.data[offset])
    });
    Ok(Entry { skipped: read.skipped, ..entry })
}

/// float64, so that `12` and `12.0` read alike, unless only another type holds the cells exactly.
fn exact_type(cells: &[Scalar]) -> DType {
    let holds = |dtype: DType| cells.iter().all(|&cell| dtype.encode(cell).is_ok());
    let is_wide = cells
        .iter()
        .any(|cell| matches!(cell, Scalar::Int(integer) if integer.unsigned_abs() > 1 << 53));
    if !cells.is_empty() && cells.iter().all(|cell| matches!(cell, Scalar::Bool(_))) {
        return DType::Bool;
    }
    [DType::Int64, DType::Uint64]
        .into_iter()
        .find(|&dtype| is_wide && holds(dtype))
        .unwrap_or(DType::Float64)
}
