//! Arithmetic, comparisons and casts, cell by cell.

use super::writing::number;
use super::{ANY_NUMBER, NodeReader, OperatorRow, Under, Wire, no_such, row};
use crate::error::{Result, refuse};
use crate::ops::{Cast, Step};
use crate::tensor::{DType, Scalar, shape};

const ONE: [&str; 2] = ["X", ""];
const TWO: [&str; 2] = ["A B", ""];
const MANY: [&str; 2] = [ANY_NUMBER, ""];

pub const TABLE: &[OperatorRow] = &[
    row("Add", TWO, |s| binary(s, Step::Add)),
    row("Sub", TWO, |s| binary(s, Step::Sub)),
    row("Mul", TWO, |s| binary(s, Step::Mul)),
    row("Div", TWO, |s| {
        let keeps_its_type = s.first.dtype.is_float() || s.under == Under::OwnRules;
        binary(s, if keeps_its_type { Step::Div } else { Step::TruncDiv })
    }),
    row("Mod", TWO, |s| binary(s, if s.flag("fmod", false)? { Step::Fmod } else { Step::Mod })),
    row("Pow", ["X Y", ""], power),
    row("Less", TWO, |s| binary(s, Step::Less)),
    row("Greater", TWO, |s| binary(s, Step::Greater)),
    row("Equal", TWO, |s| binary(s, Step::Equal)),
    row("LessOrEqual", TWO, |s| binary(s, Step::LessEqual)),
    row("GreaterOrEqual", TWO, |s| binary(s, Step::GreaterEqual)),
    row("And BitwiseAnd", TWO, |s| binary(s, Step::And)),
    row("Or BitwiseOr", TWO, |s| binary(s, Step::Or)),
    row("Xor BitwiseXor", TWO, |s| binary(s, Step::Xor)),
    row("Not BitwiseNot", ONE, |s| s.only(Step::Not)),
    row("BitShift", ["X Y", ""], |s| match s.text("direction", "")? {
        "LEFT" => binary(s, Step::ShiftLeft),
        "RIGHT" => binary(s, Step::ShiftRight),
        other => no_such("direction", other),
    }),
    row("Neg", ONE, |s| s.only(Step::Neg)),
    row("Abs", ONE, |s| s.only(Step::Abs)),
    row("Sign", ["input", ""], |s| s.only(Step::Sign)),
    row("IsNaN", ONE, |s| s.only(Step::IsNan)),
    row("IsInf", ONE, |s| {
        let x = s.floats()?;
        let (x, wanted) = match [s.flag("detect_negative", true)?, s.flag("detect_positive", true)?]
        {
            [true, true] => (s.step(Step::Abs, &[x]), f64::INFINITY),
            [true, false] => (x, f64::NEG_INFINITY),
            [false, true] => (x, f64::INFINITY),
            // No cell equals NaN.
            [false, false] => (x, f64::NAN),
        };
        Ok(s.step(Step::Equal, &[x, number(wanted)]))
    }),
    row("Where", ["condition X Y", ""], |s| {
        let inputs = [s.input(0)?, s.input(1)?, s.input(2)?];
        s.check_one_type(&inputs[1..])?;
        Ok(s.step(Step::Where, &inputs))
    }),
    row("Max", MANY, |s| folded(s, &Step::Maximum, s.inputs()?)),
    row("Min", MANY, |s| folded(s, &Step::Minimum, s.inputs()?)),
    row("Sum", MANY, |s| match s.inputs()? {
        terms if terms.len() <= 2 => folded(s, &Step::Add, terms),
        _ => s.in_own_type(wide_sum(s)?),
    }),
    row("Mean", MANY, |s| {
        s.floats()?;
        s.in_own_type(s.step(Step::Div, &[wide_sum(s)?, number(s.node.inputs.len() as i64)]))
    }),
    row("Clip", ["input min max", ""], clip),
    row("Cast", ["input", ""], |s| cast(s, s.required("to", NodeReader::dtype)?)),
    row("CastLike", ["input target_type", ""], |s| cast(s, s.of(s.input(1)?)?.dtype)),
];

fn binary(s: &NodeReader, step: Step) -> Result<Wire> {
    let operands = [s.input(0)?, second_operand(s)?];
    s.check_one_type(&operands)?;
    Ok(s.step(step, &operands))
}

/// Before opset 7 only B is broadcast, and only if the node says so. `axis` says where it begins in
/// A.
fn second_operand(s: &NodeReader) -> Result<Wire> {
    let b = s.input(1)?;
    if s.node.opset >= 7 {
        return Ok(b);
    }
    let (own, axis) = (s.of(b)?.shape, s.whole("axis")?);
    if !s.flag("broadcast", false)? {
        if own != s.first.shape {
            let [a, b] = [&s.first.shape, &own].map(|sizes| shape::describe(sizes));
            refuse!("before opset 7, {a} meets {b} only with broadcast=1");
        }
        return Ok(b);
    }
    let end = if axis.is_some() { s.axis(0)? + own.len() } else { s.first.rank() };
    let Some(after) = s.first.rank().checked_sub(end) else {
        refuse!("from that axis on, A has fewer axes than B")
    };
    s.check_stretches(s.reshape(b, &[own, vec![1; after]].concat())?, &s.first.shape)
}

/// The exponent may have any type, and the result has the base's.
fn power(s: &NodeReader) -> Result<Wire> {
    let (base, exponent) = (s.input(0)?, second_operand(s)?);
    let (own, other) = (s.first.dtype, s.of(exponent)?.dtype);
    if own == other || s.under == Under::OwnRules {
        return Ok(s.step(Step::Pow, &[base, exponent]));
    }
    let is_exact = |cell: &Scalar| own.is_float() && own.round(cell.to_f64()) == cell.to_f64();
    if let Some(cell) = s.known_scalar(exponent).filter(is_exact) {
        return Ok(s.step(Step::Pow, &[base, number(cell)]));
    }
    let both = if own.is_float() || other.is_float() { DType::Float64 } else { DType::Int64 };
    s.in_own_type(s.step(Step::Pow, &[s.cast(base, both)?, s.cast(exponent, both)?]))
}

fn folded(s: &NodeReader, step: &Step, operands: Vec<Wire>) -> Result<Wire> {
    s.check_one_type(&operands)?;
    Ok(operands[1..]
        .iter()
        .fold(operands[0], |so_far, &next| s.step(step.clone(), &[so_far, next])))
}

fn wide_sum(s: &NodeReader) -> Result<Wire> {
    let terms = s.inputs()?;
    s.check_one_type(&terms)?;
    folded(s, &Step::Add, terms.into_iter().map(|term| s.widened(term)).collect::<Result<_>>()?)
}

fn clip(s: &NodeReader) -> Result<Wire> {
    let (x, dtype) = (s.input(0)?, s.first.dtype);
    // A bound that is left out is the type's last finite number, so it still clips an infinity.
    let widest = if s.node.opset < 11 && dtype == DType::Float64 { DType::Float32 } else { dtype };
    let bound = |position, name, usual| -> Result<Wire> {
        let given = s.number(name)?.map(|_| s.float(name, 0.0)).transpose()?;
        Ok(given.map(number).or_else(|| s.optional(position)).unwrap_or(Wire::Number(usual)))
    };
    let [least, greatest] = widest.finite_range();
    let operands = [x, bound(1, "min", least)?, bound(2, "max", greatest)?];
    s.check_one_type(&operands)?;
    Ok(s.step(Step::Clamp, &operands))
}

fn cast(s: &NodeReader, dtype: DType) -> Result<Wire> {
    // These are for 8-bit floats, which tensors here do not have.
    s.pass_over(&["saturate", "round_mode"]);
    s.only(Step::Cast(Cast::new(dtype)))
}
