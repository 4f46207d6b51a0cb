//! Tensors as files that read back to the same cells.

use itertools::Itertools;
use serde::Deserialize;

use super::text::{SHAPE_COMMENT, check_cells};
use crate::error::{Result, refuse};
use crate::limits::MAX_FILE_BYTES;
use crate::tensor::{DType, Scalar, Tensor, by_width, memory};

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum SavedFormat {
    Npy,
    Csv,
    Json,
}

pub const NPY_MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's code for each type that it has, less the byte order.
pub const NPY_TYPES: [(&str, DType); 12] = [
    ("b1", DType::Bool),
    ("i1", DType::Int8),
    ("i2", DType::Int16),
    ("i4", DType::Int32),
    ("i8", DType::Int64),
    ("u1", DType::Uint8),
    ("u2", DType::Uint16),
    ("u4", DType::Uint32),
    ("u8", DType::Uint64),
    ("f2", DType::Float16),
    ("f4", DType::Float32),
    ("f8", DType::Float64),
];

/// Writes a tensor as a file. It refuses one that could not be opened again.
pub fn to_file(tensor: &Tensor, format: SavedFormat) -> Result<Vec<u8>> {
    let text = |write: fn(&Tensor) -> Result<String>| {
        check_cells(tensor.size())?;
        write(tensor).map(String::into_bytes)
    };
    match format {
        SavedFormat::Npy => npy(tensor),
        SavedFormat::Csv => text(csv),
        SavedFormat::Json => text(json),
    }
}

/// NumPy has no bfloat16, so that is widened to float32, which is exact.
fn npy(tensor: &Tensor) -> Result<Vec<u8>> {
    let Some((code, dtype)) = NPY_TYPES.into_iter().find(|&(_, dtype)| dtype == tensor.dtype())
    else {
        return npy(&tensor.in_type(DType::Float32)?);
    };
    let sizes = tensor.shape().iter().map(|size| format!("{size},")).join(" ");
    let header = format!("{{'descr': '<{code}', 'fortran_order': False, 'shape': ({sizes}), }}");
    // Ten bytes come before the header, and the cells start on a multiple of 64.
    let padded = (header.len() + 11).next_multiple_of(64) - 10;
    let bytes = (10 + padded) as u64 + tensor.signature().bytes();
    if bytes > MAX_FILE_BYTES {
        refuse!(as Limit, "the file would take {bytes} bytes, past the limit of {MAX_FILE_BYTES} (512 MiB)");
    }
    let mut file = memory::reserve(bytes as usize)?;
    file.extend([NPY_MAGIC, &[1, 0], &(padded as u16).to_le_bytes()].concat());
    file.extend(format!("{header:0$}\n", padded - 1).bytes());
    by_width!(dtype, W => file.extend(tensor.words::<W>()?.iter().flat_map(|word| word.to_le_bytes())));
    Ok(file)
}

/// Writes one row on each line. A comment gives the shape if the lines alone would not.
fn csv(tensor: &Tensor) -> Result<String> {
    let (cells, dtype, shape) = (tensor.cells()?, tensor.dtype(), tensor.shape());
    let (columns, is_plain) = match *shape {
        [] => (1, true),
        [columns] => (columns, columns > 1),
        [rows, columns] => (columns, rows > 1 && columns > 0),
        [.., columns] => (columns, false),
    };
    let mut text = if is_plain {
        String::new()
    } else {
        format!("{SHAPE_COMMENT}{}\n", shape.iter().join("x"))
    };
    for offset in 0..tensor.size() {
        let cell = cells.get(offset).written_as(dtype);
        // With a point, a first row of 0, 1, 2 cannot be taken for column numbers.
        let point = if dtype.is_float() && !cell.contains(['.', 'e', 'n']) { ".0" } else { "" };
        text.extend([cell.as_str(), point, if (offset + 1) % columns == 0 { "\n" } else { "," }]);
    }
    Ok(text)
}

/// As a scene writes a tensor.
fn json(tensor: &Tensor) -> Result<String> {
    let cells = tensor.cells()?;
    let spelled = |cell: Scalar| serde_json::json!(cell);
    let data = (0..tensor.size()).map(|offset| spelled(cells.get(offset))).join(",");
    Ok(format!(
        "{{\"dtype\":\"{}\",\"shape\":{:?},\"data\":[{data}]}}\n",
        tensor.dtype(),
        tensor.shape()
    ))
}
