//! Python's own functions, and the calls that ask about a tensor or start its backward pass.

use super::Row;
use crate::error::{Result, refuse};
use crate::script::arguments::Arguments;
use crate::script::graph::{Graph, Id};
use crate::script::operators::of_numbers;
use crate::script::value::{MAX_ITEMS, Value};
use crate::tensor::{DType, Scalar};

pub const ROWS: &[Row] = &[
    ("builtins.len", |g, a| match a.value()? {
        Value::Tensor(x) => Ok(g.shape(x)[g.axis(x, 0)?].into()),
        other => Ok(g.items(&other)?.len().into()),
    }),
    ("builtins.float", |g, a| match a.value()? {
        Value::Text(text) => Ok(Value::Number(text.parse::<Scalar>()?.to_f64().into())),
        other => Ok(Value::Number(g.number(&other)?.to_f64().into())),
    }),
    ("builtins.int", |g, a| rounded(g, a, f64::trunc)),
    ("math.floor", |g, a| rounded(g, a, f64::floor)),
    ("math.ceil", |g, a| rounded(g, a, f64::ceil)),
    ("builtins.min builtins.max", |g, a| {
        let (mut values, symbol) = (
            Vec::from(std::mem::take(&mut a.positional)),
            if a.name() == "min" { "<" } else { ">" },
        );
        if let [only] = &values[..] {
            values = g.items(only)?;
        }
        let first = values.first().cloned().unwrap_or(Value::None);
        values.into_iter().try_fold(first, |best, value| {
            Ok(if of_numbers(symbol, g.number(&value)?, g.number(&best)?)? == true.into() {
                value
            } else {
                best
            })
        })
    }),
    ("builtins.sum", |g, a| {
        g.items(&a.value()?)?
            .into_iter()
            .map(Ok)
            .reduce(|sum, item| g.infix("+", &sum?, &item?))
            .unwrap_or(Ok(0.into()))
    }),
    ("prod", |g, a| match a.value()? {
        Value::List { items, .. } => {
            items.iter().try_fold(1.into(), |product, item| g.infix("*", &product, item))
        }
        _ => refuse!("a product is read here only over a list of numbers, such as a shape"),
    }),
    ("builtins.tuple builtins.list torch.Size", |g, a| {
        Ok(Value::List { items: g.items(&a.value()?)?.into(), is_tuple: a.name() != "list" })
    }),
    ("builtins.range", |g, a| {
        let [start, end, step] = range(g, a)?;
        let (start, end, step) = (start.unwrap_or(0), end.unwrap_or(0), step.unwrap_or(1));
        let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
        let numbers = numbers
            .take_while(|&number| if step > 0 { number < end } else { number > end })
            .take(MAX_ITEMS);
        Ok(Value::List {
            items: numbers.map(|number| Value::Number(number.into())).collect(),
            is_tuple: false,
        })
    }),
    ("builtins.slice", |g, a| range(g, a).map(Value::Range)),
    ("shape", |g, a| Ok(Value::tuple(g.shape(a.input()?)))),
    ("size", |g, a| match (a.input()?, a.wholes("dim axis")?.as_deref()) {
        (x, Some(&[axis])) => Ok(g.shape(x)[g.axis(x, axis)?].into()),
        (x, _) if a.is_method() => Ok(Value::tuple(g.shape(x))),
        (x, _) => Ok(g.signature(x).size().into()),
    }),
    ("numel", |g, a| Ok(g.signature(a.input()?).size().into())),
    ("dim ndim rank", |g, a| Ok(g.rank(a.input()?).into())),
    ("item", |g, a| g.number(&a.value()?).map(Value::Number)),
    ("tolist", |g, a| g.written_out(&a.value()?)),
    ("finfo", |_, a| {
        let (largest, precision) = match a.dtype()? {
            Some(DType::Float16) => (half::f16::MAX.into(), half::f16::EPSILON.into()),
            Some(DType::Bfloat16) => (half::bf16::MAX.into(), half::bf16::EPSILON.into()),
            Some(DType::Float32) | None => (f32::MAX.into(), f32::EPSILON.into()),
            Some(DType::Float64) => (f64::MAX, f64::EPSILON),
            Some(other) => refuse!("finfo takes a float type, not {other}"),
        };
        let limits = [("min", -largest), ("max", largest), ("eps", precision)];
        Ok(Value::partial(
            "finfo",
            vec![],
            limits.map(|(name, limit)| (name.into(), Value::Number(limit.into()))).into(),
        ))
    }),
    ("backward", |g, a| {
        a.keyword("retain_graph");
        backward(g, a.input()?, a.optional_tensor("gradient")?)
    }),
    ("autograd.grad tape.gradient", |g, a| {
        let (y, _) = (a.tensor("outputs target")?, a.required("inputs sources")?);
        backward(g, y, a.optional_tensor("grad_outputs output_gradients")?)
    }),
    ("GradientTape", |_, a| {
        a.optional("persistent");
        Ok(Value::Path("tape".into()))
    }),
    ("jax.config.update", |g, a| {
        if let ("jax_enable_x64", is_on) = (a.required("name")?.text()?, a.flag_or("value", true)?)
        {
            g.is_narrow.set(!is_on);
        }
        Ok(Value::None)
    }),
    ("no_grad inference_mode", |g, _| {
        g.warn("PyTorch records no gradients here, but they are still shown. Use .detach() to stop one.".into());
        Ok(Value::None)
    }),
    ("tape.watch retain_grad set_printoptions", |_, a| {
        a.positional.clear();
        a.keywords.clear();
        Ok(Value::None)
    }),
];

fn backward(graph: &Graph, y: Id, dy: Option<Id>) -> Result<Value> {
    if !graph.dtype(y).is_float() {
        refuse!("a tensor of {} has no gradient", graph.dtype(y));
    }
    if let Some(dy) = dy.filter(|&dy| graph.shape(dy) != graph.shape(y)) {
        refuse!(
            "the gradient is {}, but its tensor is {}",
            graph.signature(dy),
            graph.signature(y)
        );
    }
    graph.backward.set(Some((y, dy)));
    Ok(Value::GRADIENT)
}

fn rounded(graph: &Graph, arguments: &mut Arguments, round: fn(f64) -> f64) -> Result<Value> {
    match graph.number(&arguments.value()?)? {
        Scalar::Float(number) if !number.is_finite() => refuse!("{number} has no whole part"),
        Scalar::Float(number) => Ok(Value::Number(Scalar::Int(round(number) as i128))),
        whole => Ok(Value::Number(Scalar::Int(whole.to_integer().unwrap_or_default()))),
    }
}

/// One number alone is the end.
fn range(graph: &Graph, arguments: &mut Arguments) -> Result<[Option<i64>; 3]> {
    if arguments.positional.len() == 1 {
        arguments.positional.push_front(Value::None);
    }
    let mut next = || arguments.optional("").map(|value| graph.whole(&value)).transpose();
    Ok([next()?, next()?, next()?])
}
