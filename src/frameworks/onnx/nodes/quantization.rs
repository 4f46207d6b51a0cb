//! Floats as small integers, with a scale and a zero point for the tensor, for an axis or for blocks.

use super::writing::Repeat;
use super::{NodeReader, OperatorRow, Wire, row};
use crate::error::{Result, refuse};
use crate::ops::Step;
use crate::tensor::DType;

pub const TABLE: &[OperatorRow] = &[
    row("QuantizeLinear", ["x y_scale y_zero_point", ""], quantize),
    row("DequantizeLinear", ["x x_scale x_zero_point", ""], dequantize),
];

/// A scale or a zero point, shaped to meet the first input.
fn spread(s: &NodeReader, parameter: Wire) -> Result<Wire> {
    let (of, block) = (s.of(parameter)?, s.whole("block_size")?.unwrap_or(0));
    s.pass_over(&["axis"]);
    if of.size() == 1 && of.rank() <= 1 {
        return if s.first.rank() == 0 { s.reshape(parameter, &[]) } else { Ok(parameter) };
    }
    let axis = s.axis(1)?;
    let (len, mut blocks) = (s.first.shape[axis], s.first.shape.clone());
    let Some(block) = usize::try_from(block).ok().filter(|&block| block > 0) else {
        if of.shape != [len] {
            refuse!("axis {axis} has {len} cells, so it takes that many scales, not {of}");
        }
        return s.along(parameter, axis);
    };
    blocks[axis] = len.div_ceil(block);
    if of.shape != blocks {
        refuse!("{of} does not have a cell for each block of {block} along axis {axis}");
    }
    s.slice(s.repeat(parameter, axis, block.min(len), Repeat::EachCell)?, axis, 0..len)
}

fn quantize(s: &NodeReader) -> Result<Wire> {
    let (scale, zero) = (s.input(1)?, s.optional(2));
    let of_zero = zero.map(|zero| s.of(zero)).transpose()?.map(|of| of.dtype);
    let dtype = s.dtype("output_dtype")?.or(of_zero).unwrap_or(DType::Uint8);
    if dtype.is_float()
        || dtype == DType::Bool
        || dtype.width() > 2
        || of_zero.unwrap_or(dtype) != dtype
    {
        refuse!(
            "QuantizeLinear makes integers of 8 or 16 bits, in its zero point's type, not {dtype}"
        );
    }
    // Integers always saturate.
    s.pass_over(&["saturate"]);
    // Before opset 23 the division's type is left open, and ONNX Runtime takes float32.
    let usual = if s.node.opset < 23 { DType::Float32 } else { s.of(scale)?.dtype };
    let precision = s.dtype("precision")?.unwrap_or(usual);
    let operands = [s.cast(s.input(0)?, precision)?, s.cast(spread(s, scale)?, precision)?];
    let mut levels = s.widened(s.step(Step::Round, &[s.step(Step::Div, &operands)]))?;
    if let Some(zero) = zero {
        levels = s.step(Step::Add, &[levels, spread(s, zero)?]);
    }
    let [least, greatest] = dtype.finite_range().map(Wire::Number);
    s.cast(s.step(Step::Clamp, &[levels, least, greatest]), dtype)
}

fn dequantize(s: &NodeReader) -> Result<Wire> {
    let (mut levels, scale) = (s.input(0)?, s.input(1)?);
    if s.first.dtype.is_float() {
        refuse!("DequantizeLinear takes integers, not {}", s.first.dtype);
    }
    let dtype = s.dtype("output_dtype")?.unwrap_or(s.of(scale)?.dtype);
    if let Some(zero) = s.optional(2) {
        s.check_one_type(&[levels, zero])?;
        let operands = [s.cast(levels, DType::Int32)?, s.cast(spread(s, zero)?, DType::Int32)?];
        levels = s.step(Step::Sub, &operands);
    }
    let factors = [s.cast(levels, DType::Float32)?, s.widened(spread(s, scale)?)?];
    s.cast(s.step(Step::Mul, &factors), dtype)
}
