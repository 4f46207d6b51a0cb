//! Pads, windows, norms and losses. Their options are read by the rules that read a pasted call.

use itertools::Itertools;

use super::Row;
use super::reductions::log_softmax;
use super::selection::take_along;
use crate::error::{Result, refuse};
use crate::frameworks::python::{Call, Expr};
use crate::frameworks::{Rules, jax};
use crate::ops::{AvgPool, Normalize, Step};
use crate::script::arguments::Arguments;
use crate::script::graph::{Graph, Id, Term};
use crate::script::tensor_algebra::signed;
use crate::script::value::Value;

pub const ROWS: &[Row] = &[
    (
        "pad dropout dropout1d dropout2d dropout3d interpolate image.resize compat.v1.image.resize \
         max_pool max_pool1d max_pool2d max_pool3d avg_pool avg_pool1d avg_pool2d avg_pool3d",
        |g, a| Ok(by_the_rules(g, a, 1)?.into()),
    ),
    ("one_hot", |g, a| {
        // PyTorch takes the depth from the greatest index, unless it is given one.
        if let (Some(&Value::Tensor(indices)), 1, []) =
            (a.positional.front(), a.positional.len(), &a.keywords[..])
        {
            let greatest = g.cells(indices)?.max(&crate::Reduce::new())?.at(&[]).to_f64();
            a.positional.push_back(Value::Number((greatest as i64).saturating_add(1).into()));
        }
        if a.library == Rules::Jax && !a.keywords.iter().any(|(keyword, _)| keyword == "dtype") {
            a.keywords.push(("dtype".into(), Value::Text(a.usual_float().to_string())));
        }
        Ok(by_the_rules(g, a, 1)?.into())
    }),
    (
        "conv conv1d conv2d conv3d convolution conv_general_dilated conv_transpose conv_transpose1d conv_transpose2d \
         conv_transpose3d conv1d_transpose conv2d_transpose conv3d_transpose",
        |g, a| Ok(convolution(g, a)?.into()),
    ),
    ("reduce_window", |g, a| {
        let (call, operands) = as_call(g, a, 1)?;
        let (pool, is_max) = jax::layers::read_window(&call, g.setting(&g.operands(&operands)))?;
        let cells: f64 = pool.window.iter().map(|len| len.0 as f64).product();
        Ok(match is_max {
            true => g.step(Step::MaxPool(pool), &operands)?,
            false => g.binary(
                Step::Mul,
                g.step(Step::AvgPool(AvgPool::over(pool).count_pads(true)), &operands)?,
                cells,
            )?,
        }
        .into())
    }),
    ("adaptive_avg_pool1d adaptive_avg_pool2d", |g, a| {
        let (x, count) = (a.input()?, if a.name().ends_with("1d") { 1 } else { 2 });
        let (sizes, own) = (g.wholes(&a.required("output_size")?)?, signed(&g.shape(x)));
        let window = own[g.axis(x, -count)?..]
            .iter()
            .zip(sizes.iter().cycle())
            .map(|(len, &size)| (size > 0 && len % size == 0).then(|| len / size));
        let Some(window) = window.collect::<Option<Vec<_>>>() else {
            refuse!("an adaptive pool is read here only where its size divides the input's")
        };
        Ok(g.unary(Step::AvgPool(AvgPool::over(crate::MaxPool::new(window))), x)?.into())
    }),
    ("layer_norm", |g, a| {
        let mut read = Arguments::new(
            g,
            "F.layer_norm",
            vec![a.value()?, a.required("normalized_shape")?],
            vec![],
        );
        let affine = [a.optional_tensor("weight")?, a.optional_tensor("bias")?];
        read.keywords.extend(a.optional("eps").map(|eps| ("eps".into(), eps)));
        Ok(scaled(g, by_the_rules(g, &mut read, 1)?, affine, 0)?.into())
    }),
    ("batch_norm instance_norm", |g, a| {
        let (x, is_batch) = (a.input()?, a.name() == "batch_norm");
        let running = [a.optional_tensor("running_mean")?, a.optional_tensor("running_var")?];
        let affine = [a.optional_tensor("weight")?, a.optional_tensor("bias")?];
        let (uses_own, _, epsilon) = (
            a.flag_or("training use_input_stats", !is_batch)?,
            a.optional("momentum"),
            a.float_or("eps", 1e-5)?,
        );
        let after = g.rank(x) - g.axis(x, 1)? - 1;
        let normalized = match running {
            _ if uses_own => normalize(
                g,
                x,
                is_batch.then_some(0).into_iter().chain(2..g.rank(x) as i64),
                epsilon,
            )?,
            [Some(mean), Some(variance)] => standardized(
                g,
                x,
                by_channel(g, mean, after)?,
                by_channel(g, variance, after)?,
                epsilon,
            )?,
            _ => refuse!("{} needs a running mean and variance, or else training=True", a.title()),
        };
        Ok(scaled(g, normalized, affine, after)?.into())
    }),
    ("group_norm", |g, a| {
        let (x, groups) = (a.input()?, a.whole("num_groups")?);
        let (affine, sizes) =
            ([a.optional_tensor("weight")?, a.optional_tensor("bias")?], signed(&g.shape(x)));
        let channels = sizes[g.axis(x, 1)?];
        if groups < 1 || channels % groups != 0 {
            refuse!("{groups} groups do not divide the input's {channels} channels");
        }
        let normalized =
            normalize(g, g.reshape(x, &[sizes[0], groups, -1])?, [-1], a.float_or("eps", 1e-5)?)?;
        Ok(scaled(g, g.reshape(normalized, &sizes)?, affine, sizes.len() - 2)?.into())
    }),
    ("batch_normalization", |g, a| {
        let (x, mean, variance) = (a.input()?, a.tensor("mean")?, a.tensor("variance")?);
        let (shift, scale) = (a.optional_tensor("offset")?, a.optional_tensor("scale")?);
        Ok(scaled(
            g,
            standardized(g, x, mean, variance, a.float_or("variance_epsilon", 0.0)?)?,
            [scale, shift],
            0,
        )?
        .into())
    }),
    ("standardize", |g, a| {
        let (x, axes) = (a.input()?, a.wholes("axis")?.unwrap_or(vec![-1]));
        let (mean, variance, epsilon) = (
            a.optional_tensor("mean")?,
            a.optional_tensor("variance")?,
            a.float_or("epsilon", 1e-5)?,
        );
        Ok(match (mean, variance) {
            (None, None) => normalize(g, x, axes, epsilon)?,
            (_, Some(variance)) => standardized(
                g,
                x,
                mean.map_or_else(|| g.reduce(Step::Mean, x, Some(&axes), true), Ok)?,
                variance,
                epsilon,
            )?,
            (Some(_), None) => refuse!("with a mean, give the variance too"),
        }
        .into())
    }),
    ("cross_entropy nll_loss", |g, a| {
        let (x, labels, reduction) = (a.input()?, a.tensor("target")?, reduction(a)?);
        let is_soft = g.dtype(labels).is_float() && a.name() == "cross_entropy";
        let classes_last = |x| if g.rank(x) > 2 { g.move_axes(x, &[1], &[-1]) } else { Ok(x) };
        let x = classes_last(x)?;
        if a.name() == "cross_entropy" && reduction == "mean" && !is_soft {
            return Ok(g.binary(Step::CrossEntropy, x, labels)?.into());
        }
        let logs = if a.name() == "nll_loss" { x } else { log_softmax(g, x, -1)? };
        reduced(
            g,
            losses(g, logs, if is_soft { classes_last(labels)? } else { labels })?,
            &reduction,
        )
    }),
    ("sparse_softmax_cross_entropy_with_logits softmax_cross_entropy_with_logits", |g, a| {
        let (labels, logits) = (a.tensor("labels")?, a.tensor("logits")?);
        Ok(losses(g, log_softmax(g, logits, -1)?, labels)?.into())
    }),
    ("binary_cross_entropy_with_logits", |g, a| {
        // Each logit competes with a logit of 0.
        let (x, target) =
            (g.unsqueeze(a.input()?, &[-1])?, g.unsqueeze(a.tensor("target")?, &[-1])?);
        let logits =
            g.concat(&[x, g.helper("zeros", g.dtype(x), &signed(&g.shape(x)), |_| 0.into())?], -1)?;
        let shares = g.concat(&[target, g.binary(Step::Sub, 1, target)?], -1)?;
        reduced(
            g,
            losses(g, log_softmax(g, logits, -1)?, g.cast(shares, g.dtype(x))?)?,
            &reduction(a)?,
        )
    }),
    ("mse_loss l1_loss", |g, a| {
        let errors = g.of_terms("-", a.input()?.into(), a.tensor("target")?.into())?;
        reduced(
            g,
            if a.name() == "l1_loss" {
                g.abs(errors)?
            } else {
                g.binary(Step::Mul, errors, errors)?
            },
            &reduction(a)?,
        )
    }),
];

/// The call as if it had been pasted, and its operands. Those are its first `count` tensors; any
/// other is written out, as a list of pads may be.
fn as_call(graph: &Graph, arguments: &mut Arguments, count: usize) -> Result<(Call, Vec<Term>)> {
    fn literal(graph: &Graph, value: &Value) -> Result<Expr> {
        Ok(match graph.written_out(value)? {
            Value::None => Expr::None,
            Value::Number(number) => Expr::Number(number),
            Value::Text(text) => Expr::Text(text),
            Value::Path(path) => Expr::Name(path.trim_start_matches("builtins.").into()),
            Value::List { items, .. } => {
                Expr::List(items.iter().map(|item| literal(graph, item)).try_collect()?)
            }
            other => other.not("a number, a word or a list")?,
        })
    }
    let (mut operands, mut passed) =
        (vec![arguments.input()?.into()], vec![(String::new(), Expr::Name("x".into()))]);
    let positional =
        std::mem::take(&mut arguments.positional).into_iter().map(|value| (String::new(), value));
    for (keyword, value) in positional.chain(
        std::mem::take(&mut arguments.keywords)
            .into_iter()
            .sorted_by_key(|(keyword, _)| keyword == "bias"),
    ) {
        passed.push(match value {
            Value::Tensor(id) if operands.len() < count => {
                operands.push(id.into());
                (keyword, Expr::Name("w".into()))
            }
            _ => (keyword, literal(graph, &value)?),
        });
    }
    let path = arguments.path.replacen("torch.", "F.", 1);
    Ok((Call::named(path, passed), operands))
}

pub fn by_the_rules(graph: &Graph, arguments: &mut Arguments, count: usize) -> Result<Id> {
    let (call, operands) = as_call(graph, arguments, count)?;
    let step =
        match arguments.library.read_call(&call, graph.setting(&graph.operands(&operands)))? {
            Some(Step::Dropout(dropout)) => Step::Dropout(dropout.seed(graph.next_seed() >> 32)),
            Some(step) => step,
            None => refuse!("{} is not a call that is known here", arguments.title()),
        };
    graph.step(step, &operands)
}

pub fn convolution(graph: &Graph, arguments: &mut Arguments) -> Result<Id> {
    let x = arguments.tensor("input lhs inputs")?;
    let kernel = arguments.tensor("weight filters rhs")?;
    let count = ["1d", "2d", "3d"]
        .iter()
        .position(|suffix| arguments.path.to_lowercase().contains(suffix))
        .map(|i| i + 1);
    // PyTorch also takes one example with no batch axis.
    let is_single = arguments.library == Rules::Pytorch && count == graph.rank(x).checked_sub(1);
    if count.is_some_and(|count| graph.rank(x) != count + 2) && !is_single {
        refuse!(
            "{} takes an input with {} axes, a batch and channels included, but this has {}",
            arguments.title(),
            count.unwrap_or(0) + 2,
            graph.rank(x)
        );
    }
    // A step takes a flat kernel for a picture's colours, but no library's call does.
    if arguments.library != Rules::Pytorch && graph.rank(kernel) != graph.rank(x) {
        refuse!(
            "the kernel needs as many axes as the input, which has {}, but it has {}",
            graph.rank(x),
            graph.rank(kernel)
        );
    }
    let kernel = if arguments.path == "jax.lax.conv_transpose" {
        as_transposed(graph, arguments, kernel)?
    } else {
        kernel
    };
    arguments.positional.push_front(kernel.into());
    arguments.positional.push_front(if is_single { graph.unsqueeze(x, &[0])? } else { x }.into());
    let y =
        by_the_rules(graph, arguments, if arguments.library == Rules::Pytorch { 3 } else { 2 })?;
    if is_single { graph.resize_axes(y, 0..1, &[]) } else { Ok(y) }
}

/// Unless told otherwise, JAX flips a transposed convolution's kernel, and swaps its channels.
fn as_transposed(graph: &Graph, arguments: &mut Arguments, kernel: Id) -> Result<Id> {
    let is_told =
        arguments.keyword("transpose_kernel").map_or(Ok(false), |flag| graph.is_true(&flag))?;
    arguments.keywords.push(("transpose_kernel".into(), Value::Number(true.into())));
    let numbers = arguments
        .keywords
        .iter()
        .find(|(keyword, _)| keyword == "dimension_numbers")
        .map(|(_, value)| value)
        .or(arguments.positional.get(3));
    let is_first = matches!(numbers, Some(Value::List { items, .. }) if items.first().is_some_and(|input| input.text().is_ok_and(|input| input.starts_with("NC"))));
    let (rank, first) =
        (graph.rank(kernel) as i64, if is_first { 0 } else { graph.rank(kernel) as i64 - 2 });
    let spatial = (0..rank).filter(|axis| !(first..first + 2).contains(axis)).collect_vec();
    if is_told {
        Ok(kernel)
    } else {
        graph.swap_axes(graph.flip(kernel, &spatial)?, first, first + 1)
    }
}

fn normalize(
    graph: &Graph,
    x: Id,
    axes: impl IntoIterator<Item = i64>,
    epsilon: f64,
) -> Result<Id> {
    graph.unary(Step::Normalize(Normalize::new().axes(axes).epsilon(epsilon)), x)
}

fn standardized(graph: &Graph, x: Id, mean: Id, variance: Id, epsilon: f64) -> Result<Id> {
    graph.binary(
        Step::Div,
        graph.binary(Step::Sub, x, mean)?,
        graph.unary(Step::Sqrt, graph.binary(Step::Add, variance, epsilon)?)?,
    )
}

/// Lines a vector up with the channels, which `after` axes follow.
fn by_channel(graph: &Graph, vector: Id, after: usize) -> Result<Id> {
    graph.resize_axes(vector, graph.rank(vector)..graph.rank(vector), &vec![1; after])
}

fn scaled(graph: &Graph, x: Id, [scale, shift]: [Option<Id>; 2], after: usize) -> Result<Id> {
    let x = scale
        .map_or(Ok(x), |scale| graph.binary(Step::Mul, x, by_channel(graph, scale, after)?))?;
    shift.map_or(Ok(x), |shift| graph.binary(Step::Add, x, by_channel(graph, shift, after)?))
}

/// Of each row, from the logarithms of its probabilities. Labels are classes, or else probabilities.
fn losses(graph: &Graph, logs: Id, labels: Id) -> Result<Id> {
    graph.negative(match graph.dtype(labels).is_float() {
        true => {
            graph.reduce(Step::Sum, graph.binary(Step::Mul, logs, labels)?, Some(&[-1]), false)?
        }
        false => graph.reshape(
            take_along(graph, logs, graph.unsqueeze(labels, &[-1])?, -1)?,
            &signed(&graph.shape(labels)),
        )?,
    })
}

fn reduction(arguments: &mut Arguments) -> Result<String> {
    arguments.keyword("reduction").map_or(Ok("mean".into()), |word| word.text().map(String::from))
}

fn reduced(graph: &Graph, losses: Id, reduction: &str) -> Result<Value> {
    Ok(match reduction {
        "mean" => graph.reduce(Step::Mean, losses, None, false)?,
        "sum" => graph.reduce(Step::Sum, losses, None, false)?,
        "none" => losses,
        other => refuse!("a reduction is mean, sum or none, not {other:.40}"),
    }
    .into())
}
