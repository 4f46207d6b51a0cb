//! Products of matrices, and attention.

use itertools::Itertools;

use super::Row;
use crate::error::{Result, refuse};
use crate::ops::{Dropout, Softmax, Step};
use crate::script::arguments::Arguments;
use crate::script::graph::{Graph, Id};
use crate::script::tensor_algebra::signed;
use crate::script::value::Value;
use crate::tensor::DType;

const OTHER: &str = "b other mat2 vec x2 vec2";

pub const ROWS: &[Row] = &[
    ("matmul mm bmm mv", |g, a| {
        let mut factors = [a.input()?, a.tensor(OTHER)?];
        for (factor, keyword) in factors.iter_mut().zip(["transpose_a", "transpose_b"]) {
            if a.flag_or(keyword, false)? {
                *factor = g.swap_axes(*factor, -2, -1)?;
            }
        }
        Ok(g.binary(Step::Matmul, factors[0], factors[1])?.into())
    }),
    ("matvec", |g, a| Ok(g.einsum("...ij,...j->...i", &[a.input()?, a.tensor(OTHER)?])?.into())),
    ("dot", |g, a| {
        let (x, w) = (a.input()?, a.tensor(OTHER)?);
        Ok(match (g.rank(x), g.rank(w)) {
            ranks if a.library == crate::Rules::Pytorch && ranks != (1, 1) => {
                refuse!("torch.dot takes two vectors; use @ for matrices")
            }
            (0, _) | (_, 0) => g.binary(Step::Mul, x, w)?,
            (_, 1 | 2) => g.binary(Step::Matmul, x, w)?,
            _ => contracted(g, [x, w], [vec![-1], vec![-2]])?,
        }
        .into())
    }),
    ("inner", |g, a| {
        Ok(contracted(g, [a.input()?, a.tensor(OTHER)?], [vec![-1], vec![-1]])?.into())
    }),
    ("outer", |g, a| {
        Ok(g.einsum(
            "i,j->ij",
            &[g.reshape(a.input()?, &[-1])?, g.reshape(a.tensor(OTHER)?, &[-1])?],
        )?
        .into())
    }),
    ("tensordot", |g, a| {
        let factors = [a.input()?, a.tensor(OTHER)?];
        let axes = match a.optional("axes dims").unwrap_or(2.into()) {
            Value::List { items, .. } if items.len() == 2 => {
                [g.wholes(&items[0])?, g.wholes(&items[1])?]
            }
            count => g
                .whole(&count)
                .map(|count| count.clamp(0, 9))
                .map(|count| [(-count..0).collect(), (0..count).collect()])?,
        };
        Ok(contracted(g, factors, axes)?.into())
    }),
    ("einsum", |g, a| {
        let equation = a.required("equation subscripts")?;
        let operands = match a.positional.front() {
            Some(Value::List { items, .. }) if matches!(items.first(), Some(Value::Tensor(_))) => {
                a.tensors("operands")?
            }
            _ => (0..a.positional.len()).map(|_| a.input()).try_collect()?,
        };
        Ok(g.einsum(equation.text()?, &operands)?.into())
    }),
    ("linear", |g, a| {
        let (x, weight) = (a.input()?, a.tensor("weight")?);
        let product = g.binary(
            Step::Matmul,
            x,
            if g.rank(weight) > 1 { g.swap_axes(weight, -2, -1)? } else { weight },
        )?;
        Ok(a.optional_tensor("bias")?
            .map_or(Ok(product), |bias| g.binary(Step::Add, product, bias))?
            .into())
    }),
    ("scaled_dot_product_attention", torch_attention),
    ("dot_product_attention", jax_attention),
];

/// Sums over pairs of axes, one of each factor.
fn contracted(graph: &Graph, factors: [Id; 2], axes: [Vec<i64>; 2]) -> Result<Id> {
    let (summed, partners) = (graph.axes(factors[0], &axes[0])?, graph.axes(factors[1], &axes[1])?);
    if summed.len() != partners.len() {
        refuse!("{} axes cannot be paired with {}", summed.len(), partners.len());
    }
    let first = ('a'..).take(graph.rank(factors[0])).collect_vec();
    let letter = |(axis, own): (usize, char)| {
        partners.iter().position(|&partner| partner == axis).map_or(own, |i| first[summed[i]])
    };
    let second = ('i'..).take(graph.rank(factors[1])).enumerate().map(letter).collect_vec();
    let result = first
        .iter()
        .chain(&second)
        .filter(|letter| first.contains(letter) != second.contains(letter));
    graph.einsum(
        &format!(
            "{},{}->{}",
            first.iter().join(""),
            second.iter().join(""),
            result.into_iter().join("")
        ),
        &factors,
    )
}

/// The products of the queries and the keys, scaled, with tokens on the second last axis of each.
fn scores(graph: &Graph, [query, key]: [Id; 2], scale: Option<Value>) -> Result<Id> {
    let products = graph.binary(Step::Matmul, query, graph.swap_axes(key, -2, -1)?)?;
    let usual = 1.0 / (graph.shape(query)[graph.axis(query, -1)?] as f64).sqrt();
    graph.binary(Step::Mul, products, scale.map_or(Ok(usual.into()), |scale| graph.number(&scale))?)
}

fn causal_mask(graph: &Graph, scores: Id) -> Result<Id> {
    let &[.., rows, columns] = &signed(&graph.shape(scores))[..] else {
        refuse!("attention needs a matrix of scores")
    };
    graph.helper("causal", DType::Bool, &[rows, columns], |i| {
        (i as i64 % columns <= i as i64 / columns).into()
    })
}

fn torch_attention(graph: &Graph, arguments: &mut Arguments) -> Result<Value> {
    let (query, key, value) =
        (arguments.tensor("query")?, arguments.tensor("key")?, arguments.tensor("value")?);
    let (mask, ratio, is_causal) = (
        arguments.optional_tensor("attn_mask")?,
        arguments.float_or("dropout_p", 0.0)?,
        arguments.flag_or("is_causal", false)?,
    );
    let mut scores = scores(graph, [query, key], arguments.optional("scale"))?;
    for mask in is_causal.then(|| causal_mask(graph, scores)).transpose()?.into_iter().chain(mask) {
        scores = if graph.dtype(mask) == DType::Bool {
            graph.select(mask, scores, f64::NEG_INFINITY)?
        } else {
            graph.binary(Step::Add, scores, mask)?
        };
    }
    let softmax = |scores| graph.unary(Step::Softmax(Softmax::new()), scores);
    // A row that is wholly masked gives zeros, and not NaN.
    let mut weights = match mask.map(|mask| has_masked_row(graph, mask, is_causal)).transpose()? {
        Some(true) => {
            let is_masked = graph.binary(
                Step::Equal,
                graph.reduce(Step::Max, scores, Some(&[-1]), true)?,
                f64::NEG_INFINITY,
            )?;
            graph.select(is_masked, 0, softmax(graph.select(is_masked, 0, scores)?)?)?
        }
        _ => softmax(scores)?,
    };
    if ratio > 0.0 {
        weights = graph
            .unary(Step::Dropout(Dropout::new(ratio).seed(graph.next_seed() >> 32)), weights)?;
    }
    Ok(graph.binary(Step::Matmul, weights, value)?.into())
}

/// Beside a causal mask, it is enough that a row's first cell is masked.
fn has_masked_row(graph: &Graph, mask: Id, is_causal: bool) -> Result<bool> {
    let (tensor, hidden) = (
        graph.cells(mask)?,
        if graph.dtype(mask) == DType::Bool { 0.0 } else { f64::NEG_INFINITY },
    );
    let (cells, columns) = (tensor.cells()?, tensor.shape().last().map_or(1, |&len| len.max(1)));
    let judged = if is_causal { 1 } else { columns };
    Ok((0..tensor.size())
        .step_by(columns)
        .any(|start| (start..start + judged).all(|offset| cells.number(offset) == hidden)))
}

/// Its tokens come before its heads, and its mask is a finite number, so that a wholly masked row has equal shares.
fn jax_attention(graph: &Graph, arguments: &mut Arguments) -> Result<Value> {
    let mut by_head = |name| graph.swap_axes(arguments.tensor(name)?, -3, -2);
    let (query, key, value) = (by_head("query")?, by_head("key")?, by_head("value")?);
    let (bias, mask, is_causal) = (
        arguments.optional_tensor("bias")?,
        arguments.optional_tensor("mask")?,
        arguments.flag_or("is_causal", false)?,
    );
    let scaled = scores(graph, [query, key], arguments.keyword("scale"))?;
    let mut scores = bias.map_or(Ok(scaled), |bias| graph.binary(Step::Add, scaled, bias))?;
    for mask in is_causal.then(|| causal_mask(graph, scores)).transpose()?.into_iter().chain(mask) {
        scores = graph.select(mask, scores, -0.7 * f64::from(f32::MAX))?;
    }
    let weights = graph.unary(Step::Softmax(Softmax::new()), scores)?;
    Ok(graph.swap_axes(graph.binary(Step::Matmul, weights, value)?, -3, -2)?.into())
}
