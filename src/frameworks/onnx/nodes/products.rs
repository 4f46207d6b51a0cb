//! Products of matrices.

use super::writing::number;
use super::{ANY_NUMBER, NodeReader, OperatorRow, Wire, row};
use crate::error::{Result, refuse};
use crate::ops::{Einsum, Step};

pub const TABLE: &[OperatorRow] = &[
    row("MatMul", ["A B", ""], |s| product(s, Step::Matmul, &[s.input(0)?, s.input(1)?])),
    row("Einsum", [ANY_NUMBER, ""], |s| {
        product(s, Step::Einsum(Einsum::new(s.text("equation", "")?)), &s.inputs()?)
    }),
    row("Gemm", ["A B C", ""], gemm),
];

fn product(s: &NodeReader, step: Step, factors: &[Wire]) -> Result<Wire> {
    s.check_one_type(factors)?;
    s.in_own_type(s.step(step, factors))
}

/// alpha × A @ B + beta × C, where either factor may be transposed first.
fn gemm(s: &NodeReader) -> Result<Wire> {
    let (alpha, beta) = (s.float("alpha", 1.0)?, s.float("beta", 1.0)?);
    // As in BLAS, C is not looked at when beta is 0, so not even a NaN in it counts.
    let bias = s.optional(2).filter(|_| beta != 0.0);
    s.check_one_type(&[&[s.input(0)?, s.input(1)?], bias.as_slice()].concat())?;
    let is_scaled = alpha != 1.0 || bias.is_some() && beta != 1.0;
    if is_scaled && !s.first.dtype.is_float() {
        refuse!(as Unmodelled, "Tilescope has no steps for a Gemm that scales integers");
    }
    let working = |x| if is_scaled { s.widened(x) } else { Ok(x) };
    let factor = |position, flag| {
        let x = working(s.input(position)?)?;
        let (rank, is_transposed) = (s.of(x)?.rank(), s.flag(flag, false)?);
        if rank != 2 && (position == 1 || s.node.opset < 29) {
            refuse!("Gemm takes matrices, and only from opset 29 may A have another rank");
        }
        let swapped = || s.transpose(x, (0..rank - 2).chain([rank - 1, rank - 2]));
        Ok(if is_transposed && rank >= 2 { swapped() } else { x })
    };
    let scaled = |x, by: f64| if by == 1.0 { x } else { s.step(Step::Mul, &[x, number(by)]) };
    let mut y = scaled(s.step(Step::Matmul, &[factor(0, "transA")?, factor(1, "transB")?]), alpha);
    // Before opset 7 this said whether C needs stretching, which its shape tells.
    s.pass_over(&["broadcast"]);
    if let Some(bias) = bias {
        let bias = working(s.check_stretches(bias, &s.of(y)?.shape)?)?;
        y = s.step(Step::Add, &[y, scaled(bias, beta)]);
    }
    s.in_own_type(y)
}
