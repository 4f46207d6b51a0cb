//! The functions that code can call. One row serves every library that has the function, as a
//! method too, and asks whose it is only where the libraries differ.

mod arithmetic;
mod creation;
mod einops;
mod layers;
mod network;
mod plain;
mod products;
mod reductions;
mod selection;
mod shapes;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::arguments::Arguments;
use super::graph::Graph;
use super::modules;
use super::value::Value;
use crate::error::{Result, refuse};
use crate::frameworks::Rules;
use crate::tensor::DType;

/// Its names, with spaces between, and what it does.
type Row = (&'static str, fn(&Graph, &mut Arguments) -> Result<Value>);

fn rows() -> impl Iterator<Item = &'static Row> {
    [
        plain::ROWS,
        creation::ROWS,
        shapes::ROWS,
        selection::ROWS,
        arithmetic::ROWS,
        reductions::ROWS,
        products::ROWS,
        layers::ROWS,
        network::ROWS,
        einops::ROWS,
    ]
    .into_iter()
    .flatten()
}

pub fn names() -> impl Iterator<Item = &'static str> {
    rows().flat_map(|(names, _)| names.split_whitespace())
}

fn row(name: &str) -> Option<&'static Row> {
    static BY_NAME: LazyLock<BTreeMap<&str, &Row>> = LazyLock::new(|| {
        let mut by_name = BTreeMap::new();
        for row in rows() {
            for name in row.0.split_whitespace() {
                by_name.entry(name).or_insert(row);
            }
        }
        by_name
    });
    BY_NAME.get(name).copied()
}

pub fn call(graph: &Graph, mut arguments: Arguments) -> Result<Value> {
    // PyTorch's methods that work in place end in _.
    if arguments.is_method() && arguments.path.ends_with('_') {
        arguments.path.pop();
    }
    let (path, name) = (arguments.path.clone(), arguments.name().to_string());
    let result = match (row(&path).or(row(&name)), DType::in_python(&path)) {
        (Some((_, function)), _) => function(graph, &mut arguments)?,
        (None, Some(dtype)) => {
            graph.tensor(&arguments.value()?, arguments.library, Some(dtype))?.into()
        }
        (None, None) => {
            let module = arguments.title().strip_suffix(&name).unwrap_or_default();
            let candidates = names().filter(|known| known.contains('.') == name.contains('.'));
            // Among so many names, a faint likeness is chance.
            let hint = nearest(&name, candidates)
                .filter(|near| strsim::jaro_winkler(&name, near) > 0.85)
                .map(|near| format!(". The nearest that is known is {module}{near}"));
            refuse!(
                "{:.60} is not a call that is known here{}",
                arguments.title(),
                hint.unwrap_or_default()
            )
        }
    };
    arguments.finish().map(|()| result)
}

/// The candidate that is most like a name, unless none is much like it.
pub fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.chars().take(64).collect::<String>().to_lowercase();
    let scored = candidates.map(|candidate| {
        (
            strsim::jaro_winkler(
                &name,
                &candidate.chars().take(64).collect::<String>().to_lowercase(),
            ),
            candidate,
        )
    });
    scored
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|&(likeness, _)| likeness > 0.72)
        .map(|(_, candidate)| candidate)
}

/// Calls whose arguments are not even worked out, since they change nothing.
pub fn only_shows(callee: &Value) -> bool {
    matches!(callee, Value::Path(path) if ["builtins.print", "builtins.display", "tf.print"].contains(&path.as_str()) || path.starts_with("matplotlib."))
}

pub fn without_import(name: &str) -> Option<Value> {
    let path = match name {
        _ if modules::USUAL.contains(&name) => modules::shortened(name),
        "inf" | "nan" => format!("math.{name}"),
        "plt" => "matplotlib.pyplot".into(),
        "rearrange" | "reduce" | "repeat" | "einsum" => format!("einops.{name}"),
        "sliding_window_view" => format!("np.{name}"),
        "print" | "display" | "abs" | "len" | "int" | "float" | "bool" | "min" | "max" | "sum"
        | "range" | "tuple" | "list" | "slice" => format!("builtins.{name}"),
        _ => return None,
    };
    Some(at_path(&path))
}

pub fn at_path(path: &str) -> Value {
    use std::f64::consts::{E, PI};
    let is_a_modules = modules::bare(path) != path;
    match modules::bare(path) {
        "pi" if is_a_modules => Value::Number(PI.into()),
        "e" if is_a_modules => Value::Number(E.into()),
        "inf" if is_a_modules => Value::Number(f64::INFINITY.into()),
        "nan" if is_a_modules => Value::Number(f64::NAN.into()),
        "newaxis" if is_a_modules => Value::None,
        _ => Value::Path(path.into()),
    }
}

pub fn attribute(graph: &Graph, base: &Value, name: &str) -> Result<Value> {
    Ok(match (base, name) {
        (Value::Path(path), _) => at_path(&modules::shortened(&format!("{path:.200}.{name}"))),
        (&Value::Tensor(x), "shape") => Value::tuple(graph.shape(x)),
        (&Value::Tensor(x), "ndim") => graph.rank(x).into(),
        (&Value::Tensor(x), "size") if matches!(graph.library, Rules::Numpy | Rules::Jax) => {
            graph.signature(x).size().into()
        }
        (&Value::Tensor(x), "dtype") => Value::Path(format!("np.{}", graph.dtype(x))),
        (&Value::Tensor(x), "T") => {
            graph.permute(x, &(0..graph.rank(x)).rev().collect::<Vec<_>>())?.into()
        }
        (&Value::Tensor(x), "mT") => graph.swap_axes(x, -2, -1)?.into(),
        (&Value::Tensor(x), "data") => graph.detached("detached", x)?.into(),
        (Value::Tensor(_), "grad") => Value::GRADIENT,
        (Value::Tensor(_), "device" | "requires_grad" | "grad_fn") => Value::Text("cpu".into()),
        (Value::Tensor(_), _) => {
            Value::partial(&format!("Tensor.{name}"), vec![base.clone()], vec![])
        }
        (Value::Extremes { .. }, "values" | "indices") => {
            graph.subscript(base, &usize::from(name == "indices").into())?
        }
        (Value::Partial(at), "set" | "add") if at.path == "Tensor.at" => {
            Value::partial(&format!("at.{name}"), at.leading.clone(), vec![])
        }
        (Value::Partial(layer), _) if layer.keywords.iter().any(|(keyword, _)| keyword == name) => {
            layer
                .keywords
                .iter()
                .find(|(keyword, _)| keyword == name)
                .map_or(Value::None, |(_, value)| value.clone())
        }
        (Value::Unusable(_), _) => base.clone(),
        (Value::Partial(_), "eval" | "train") => {
            refuse!(
                "a layer's mode cannot be changed here; call its function with training=…, as in F.batch_norm"
            )
        }
        _ => refuse!("{} has no {name:.40} here", base.described()),
    })
}
