//! Elementwise nodes, reductions and products.

use itertools::Itertools;
use serde_json::{Value, json};

use super::super::proto::dtype;
use super::{ALL, Row, Source};
use crate::error::{Result, refuse};

pub const TABLE: &[Row] = &[
    ("Add Sub Mul Less Greater Equal Where", ALL, |s| {
        let (op, operands) = (s.op().to_lowercase(), operands(s)?);
        Ok(s.step(&op, &operands))
    }),
    ("Relu Sigmoid Tanh Erf Exp Log Sqrt Sin Cos", 1, |s| {
        s.only(&s.op().to_lowercase(), Value::Null)
    }),
    ("Gelu", 1, |s| {
        s.only("gelu", json!({"approximate": s.text("approximate", "none") == "tanh"}))
    }),
    ("Div", 2, |s| {
        let (mut operands, is_whole) = (operands(s)?, !s.of(0)?.dtype.is_float());
        if is_whole {
            operands[0] = s.with("cast", operands[0].clone(), json!({"dtype": "float64"}));
        }
        let quotient = s.step("div", &operands);
        s.in_own_type(quotient, is_whole)
    }),
    ("Pow", 2, |s| {
        let operands = operands(s)?;
        let power = s.step("pow", &operands);
        s.in_own_type(power, s.of(0)?.dtype != s.of(1)?.dtype)
    }),
    ("Max", ALL, |s| folded(s, "maximum")),
    ("Min", ALL, |s| folded(s, "minimum")),
    ("Sum", ALL, |s| folded(s, "add")),
    ("Mean", ALL, |s| {
        let sum = folded(s, "add")?;
        Ok(s.step("div", &[sum, json!(s.node.input.len())]))
    }),
    ("LessOrEqual GreaterOrEqual", 2, |s| {
        let (op, operands) = (s.op().trim_end_matches("OrEqual").to_lowercase(), operands(s)?);
        let (strictly, equal) = (s.step(&op, &operands), s.step("equal", &operands));
        Ok(s.step("where", &[strictly.clone(), strictly, equal]))
    }),
    ("And Or", 2, |s| {
        let (a, b) = (s.input(0)?, s.input(1)?);
        let choices = if s.op() == "And" { [a.clone(), b, a] } else { [a.clone(), a, b] };
        Ok(s.step("where", &choices))
    }),
    ("Not", 1, |s| with_number(s, "equal", json!(0))),
    ("IsNaN", 1, |s| {
        let x = s.input(0)?;
        let is_number = s.step("equal", &[x.clone(), x]);
        Ok(s.step("equal", &[is_number, json!(0)]))
    }),
    ("Neg", 1, |s| with_number(s, "mul", json!(-1))),
    ("Abs", 1, |s| {
        let (x, negated) = (s.input(0)?, with_number(s, "mul", json!(-1))?);
        let is_negative = with_number(s, "less", json!(0))?;
        Ok(s.step("where", &[is_negative, negated, x]))
    }),
    ("Reciprocal", 1, |s| {
        let x = s.input(0)?;
        Ok(s.step("div", &[json!(1), x]))
    }),
    ("LeakyRelu PRelu", 2, |s| {
        let x = s.input(0)?;
        let slope = if s.op() == "PRelu" { s.input(1)? } else { json!(s.float("alpha", 0.01)) };
        let (scaled, is_negative) =
            (s.step("mul", &[x.clone(), slope]), with_number(s, "less", json!(0))?);
        Ok(s.step("where", &[is_negative, scaled, x]))
    }),
    ("Clip", 3, |s| {
        let mut clipped = s.input(0)?;
        let mut is_bounded = false;
        for (op, name, position) in [("maximum", "min", 1), ("minimum", "max", 2)] {
            let given = s.node.input(position).map(|_| s.operand(position)).transpose()?;
            if let Some(bound) = given.or(s.node.float(name).map(|bound| json!(bound.as_typed()))) {
                (clipped, is_bounded) = (s.step(op, &[clipped, bound]), true);
            }
        }
        s.in_own_type(clipped, !is_bounded)
    }),
    ("HardSigmoid", 1, |s| hard_sigmoid(s, s.float("alpha", 0.2), s.float("beta", 0.5))),
    ("HardSwish", 1, |s| {
        let factors = [s.input(0)?, hard_sigmoid(s, 1.0 / 6.0, 0.5)?];
        Ok(s.step("mul", &factors))
    }),
    ("Cast", 1, |s| s.only("cast", json!({"dtype": dtype(s.node.int("to").unwrap_or(0))?}))),
    ("CastLike", 2, |s| s.only("cast", json!({"dtype": s.of(1)?.dtype}))),
    ("ReduceSum ReduceMean ReduceMax", 1, |s| {
        let (op, x) = (s.op().trim_start_matches("Reduce").to_lowercase(), s.input(0)?);
        let reduced = reduced(s, &op, x)?;
        s.in_own_type(reduced, op != "max" && !s.of(0)?.dtype.is_float())
    }),
    ("ReduceL2", 1, |s| {
        let squares = with_number(s, "pow", json!(2))?;
        let sum = reduced(s, "sum", squares)?;
        let root = s.step("sqrt", &[sum]);
        s.in_own_type(root, !s.of(0)?.dtype.is_float())
    }),
    ("MatMul", 2, |s| {
        let factors = s.inputs()?;
        Ok(s.step("matmul", &factors))
    }),
    ("Einsum", ALL, |s| {
        let (factors, equation) = (s.inputs()?, s.text("equation", ""));
        Ok(s.draft.step("einsum", &factors, json!({"equation": equation})))
    }),
    ("Gemm", 3, gemm),
];

fn operands(s: &mut Source) -> Result<Vec<Value>> {
    (0..s.node.input.len().max(1)).map(|position| s.operand(position)).collect()
}

fn with_number(s: &mut Source, op: &str, number: Value) -> Result<Value> {
    let x = s.input(0)?;
    Ok(s.step(op, &[x, number]))
}

fn folded(s: &mut Source, op: &str) -> Result<Value> {
    let (first, mut operands) = (s.operand(0)?, operands(s)?.into_iter().skip(1));
    let is_alone = operands.len() == 0;
    let result = operands.by_ref().fold(first, |so_far, next| s.step(op, &[so_far, next]));
    s.in_own_type(result, is_alone)
}

fn hard_sigmoid(s: &mut Source, slope: f64, offset: f64) -> Result<Value> {
    let scaled = with_number(s, "mul", json!(slope))?;
    let rest = [("add", offset), ("maximum", 0.0), ("minimum", 1.0)];
    Ok(rest.into_iter().fold(scaled, |so_far, (op, number)| s.step(op, &[so_far, json!(number)])))
}

fn reduced(s: &mut Source, op: &str, x: Value) -> Result<Value> {
    let axes = s.list("axes", 1)?.filter(|axes| !axes.is_empty());
    let axes = axes.or(s.is_set("noop_with_empty_axes").then(Vec::new));
    Ok(s.with(op, x, json!({"axes": axes, "keepDims": s.node.int("keepdims") != Some(0)})))
}

/// alpha × A @ B + beta × C, where either factor may be transposed first.
fn gemm(s: &mut Source) -> Result<Value> {
    if !s.of(0)?.dtype.is_float() {
        refuse!("Tilescope has steps for a Gemm of floats only");
    }
    let mut factors = [s.input(0)?, s.input(1)?];
    for (position, flag) in ["transA", "transB"].into_iter().enumerate() {
        let mut axes = (0..s.of(position)?.rank()).collect_vec();
        if let ([.., rows, columns], true) = (&mut axes[..], s.is_set(flag)) {
            std::mem::swap(rows, columns);
            factors[position] =
                s.with("transpose", factors[position].clone(), json!({"axes": axes}));
        }
    }
    let scaled = |s: &mut Source, term: Value, name: &str| match s.float(name, 1.0) {
        1.0 => term,
        factor => s.step("mul", &[term, json!(factor)]),
    };
    let product = s.step("matmul", &factors);
    let product = scaled(s, product, "alpha");
    if s.node.input(2).is_none() {
        return Ok(product);
    }
    let bias = s.input(2)?;
    let bias = scaled(s, bias, "beta");
    Ok(s.step("add", &[product, bias]))
}
