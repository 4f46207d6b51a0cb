//! An ONNX node as the table of operators reads it, whether it comes from a file or a pasted call.

use super::OnnxOperator;
use crate::error::{Result, refuse};
use crate::tensor::{DType, Scalar, Signature};

pub struct OnnxNode {
    pub operator: OnnxOperator,
    pub opset: i64,
    /// An input that is left out is None.
    pub inputs: Vec<Option<NodeInput>>,
    pub attributes: Vec<(String, Attribute)>,
    pub output_count: usize,
}

#[derive(Clone)]
pub struct NodeInput {
    pub of: Signature,
    /// The cells of an option, or the cell of a scalar that may be written as a number.
    pub cells: Option<Vec<Scalar>>,
}

pub enum Attribute {
    /// One number, or a list of them.
    Numbers(Vec<Scalar>),
    Text(String),
    /// Such as a tensor or a graph, which no row reads.
    Other,
}

/// ONNX's number and name for each element type that tensors have here.
const ELEMENT_TYPES: [(i64, &str, DType); 13] = [
    (1, "FLOAT", DType::Float32),
    (2, "UINT8", DType::Uint8),
    (3, "INT8", DType::Int8),
    (4, "UINT16", DType::Uint16),
    (5, "INT16", DType::Int16),
    (6, "INT32", DType::Int32),
    (7, "INT64", DType::Int64),
    (9, "BOOL", DType::Bool),
    (10, "FLOAT16", DType::Float16),
    (11, "DOUBLE", DType::Float64),
    (12, "UINT32", DType::Uint32),
    (13, "UINT64", DType::Uint64),
    (16, "BFLOAT16", DType::Bfloat16),
];

pub fn element_type(code: i64) -> Result<DType> {
    match (ELEMENT_TYPES.iter().find(|known| known.0 == code), code) {
        (Some(known), _) => Ok(known.2),
        (None, 8) => refuse!(as Unmodelled, "the tensor holds strings"),
        (None, 14 | 15) => refuse!(as Unmodelled, "the tensor holds complex numbers"),
        (None, _) => {
            refuse!(as Unmodelled, "the tensor's ONNX type is number {code}, which tensors here do not have")
        }
    }
}

/// The number of the type that Python calls `TensorProto.FLOAT` or `np.float32`.
pub fn type_code(written: &str) -> Option<i64> {
    let (last, dtype) = (written.rsplit('.').next()?, DType::in_python(written));
    ELEMENT_TYPES
        .iter()
        .find(|known| known.1 == last || Some(known.2) == dtype)
        .map(|known| known.0)
}
