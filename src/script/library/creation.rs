//! Calls that make a tensor. Random cells are Tilescope's own, and follow from the seed and from
//! how many random tensors came before.

use std::f64::consts::TAU;

use super::Row;
use crate::error::{Result, refuse};
use crate::frameworks::Rules;
use crate::kernels::split_mix;
use crate::script::arguments::Arguments;
use crate::script::graph::{Graph, Id};
use crate::script::tensor_algebra::signed;
use crate::script::value::{MAX_ITEMS, Value};
use crate::tensor::{DType, Scalar};

pub const ROWS: &[Row] = &[
    (
        "array tensor asarray as_tensor constant convert_to_tensor Variable from_numpy nn.Parameter",
        |g, a| {
            let (value, dtype) = (a.required("data object value initial_value a")?, a.dtype()?);
            let x = g.tensor(&value, a.library, dtype.or(narrowed(g, a, &value)))?;
            let is_shared = matches!(value, Value::Tensor(given) if given == x)
                && ["array", "tensor"].contains(&a.name());
            Ok(match a.wholes("shape")? {
                Some(sizes) if g.signature(x).size() == 1 => {
                    g.broadcast(g.reshape(x, &[])?, &sizes)?
                }
                Some(sizes) => g.reshape(x, &sizes)?,
                None if is_shared => g.copy(x)?,
                None => x,
            }
            .into())
        },
    ),
    ("torch.Tensor FloatTensor", |g, a| match a.value()? {
        Value::Number(_) => refuse!("{} of a size has no set cells; use torch.zeros", a.title()),
        cells => Ok(g.tensor(&cells, a.library, Some(DType::Float32))?.into()),
    }),
    ("LongTensor", |g, a| Ok(g.tensor(&a.value()?, a.library, Some(DType::Int64))?.into())),
    ("load", |g, a| {
        let file = a.required("file")?;
        let name = file.text()?.trim_end_matches(".npy");
        match g.given.iter().position(|given| given.name == name) {
            Some(i) => Ok(Id(i).into()),
            None => {
                refuse!("code opens no files; open {name:.40}.npy as an input named {name:.40}")
            }
        }
    }),
    ("arange range", arange),
    ("linspace", |g, a| {
        let (start, end) =
            (a.float_or("start", 0.0)?, g.number(&a.required("stop end")?)?.to_f64());
        let (count, has_end) = (a.whole_or("num steps", 50)?, a.flag_or("endpoint", true)?);
        let (gaps, dtype) = (
            (count.saturating_sub(has_end.into())).max(1) as f64,
            a.dtype()?.unwrap_or(a.usual_float()),
        );
        let cell = |i: usize| {
            if i as f64 == gaps { end } else { start + i as f64 * ((end - start) / gaps) }
        };
        Ok(g.made("linspace", dtype, &[count], |i| cell(i).into())?.into())
    }),
    ("zeros ones full fill zeros_like ones_like full_like new_zeros new_ones new_full", filled),
    ("eye np.identity", |g, a| {
        let rows = a.whole("N n num_rows")?;
        let (columns, offset) = (a.whole_or("M m num_columns", rows)?, a.whole_or("k", 0)?);
        let cell = |i: usize| i32::from((i as i64 % columns - i as i64 / columns) == offset).into();
        Ok(g.made("eye", a.dtype()?.unwrap_or(a.usual_float()), &[rows, columns], cell)?.into())
    }),
    ("tri", |g, a| {
        let rows = a.whole("N")?;
        let (columns, offset) = (a.whole_or("M", rows)?, a.whole_or("k", 0)?);
        let cell = |i: usize| i32::from((i as i64 % columns - i as i64 / columns) <= offset).into();
        Ok(g.made("tri", a.dtype()?.unwrap_or(a.usual_float()), &[rows, columns], cell)?.into())
    }),
    ("manual_seed random.seed random.set_seed random.default_rng random.RandomState", |g, a| {
        g.random.set((a.whole_or("seed", 0)? as u64, 0));
        Ok(Value::Path("np.random".into()))
    }),
    ("random.key random.PRNGKey", |_, a| a.required("seed")),
    ("random.split", |_, a| {
        let (key, count) = (a.whole("key")?, a.whole_or("num", 2)?.clamp(0, MAX_ITEMS as i64));
        Ok(Value::tuple(
            (0..count).map(|i| Value::Number((split_mix(key as u64, i as u64) as i64).into())),
        ))
    }),
    (
        "rand randn randint rand_like randn_like random.rand random.randn random.random random.standard_normal \
         random.normal random.uniform random.randint random.integers random.bernoulli",
        random,
    ),
];

/// JAX narrows what it is handed, unless 64 bits are switched on.
fn narrowed(graph: &Graph, arguments: &Arguments, value: &Value) -> Option<DType> {
    let &Value::Tensor(x) = value else { return None };
    arguments.as_type(&Value::Text(graph.dtype(x).to_string())).ok()
}

fn arange(graph: &Graph, arguments: &mut Arguments) -> Result<Value> {
    let mut next = |names| arguments.optional(names).map(|value| graph.number(&value)).transpose();
    let (start, end) = match (next("start")?, next("stop end limit")?) {
        (Some(start), Some(end)) => (start, end),
        (Some(end), None) | (None, Some(end)) => (Scalar::ZERO, end),
        (None, None) => refuse!("{} needs its end", arguments.title()),
    };
    let step = next("step delta")?.unwrap_or(Scalar::ONE);
    let has_float = [start, end, step].iter().any(|number| matches!(number, Scalar::Float(_)));
    let dtype = arguments.dtype()?.unwrap_or(
        graph.usual_type(arguments.library, if has_float { 0.0.into() } else { 0.into() }),
    );
    let [start, end, step] = [start, end, step].map(Scalar::to_f64);
    let count = ((end - start) / step).ceil();
    if !count.is_finite() {
        refuse!("a range from {start} to {end} in steps of {step} never ends");
    }
    Ok(graph
        .made("arange", dtype, &[count.max(0.0) as i64], |i| (start + i as f64 * step).into())?
        .into())
}

fn filled(graph: &Graph, arguments: &mut Arguments) -> Result<Value> {
    let name = arguments.name().to_string();
    let model = (name.ends_with("_like") || name.starts_with("new_"))
        .then(|| arguments.input())
        .transpose()?;
    let is_given = name.contains("ful") || name == "fill";
    let sizes = match model {
        Some(model) if name.ends_with("_like") => signed(&graph.shape(model)),
        _ if is_given || !arguments.is_torch() => {
            graph.wholes(&arguments.required("shape size dims")?)?
        }
        _ => arguments.shape()?,
    };
    let cell = if is_given {
        graph.number(&arguments.required("fill_value value")?)?
    } else {
        f64::from(name.contains("ones")).into()
    };
    let dtype = arguments
        .dtype()?
        .or(model.map(|model| graph.dtype(model)))
        .unwrap_or(graph.usual_type(arguments.library, cell));
    Ok(graph.made(&name, dtype, &sizes, |_| cell)?.into())
}

/// From 0 up to 1.
pub fn uniform(seed: u64, index: usize) -> f64 {
    (split_mix(seed, index as u64) >> 11) as f64 / (1_u64 << 53) as f64
}

/// By the Box–Muller transform.
pub fn normal(seed: u64, index: usize) -> f64 {
    (-2.0 * libm::log(1.0 - uniform(seed, 2 * index))).sqrt()
        * libm::cos(TAU * uniform(seed, 2 * index + 1))
}

fn random(graph: &Graph, arguments: &mut Arguments) -> Result<Value> {
    let (name, library) =
        (arguments.name().trim_start_matches("random.").to_string(), arguments.library);
    let (is_normal, is_whole) = (
        name.starts_with("randn") || name.ends_with("normal"),
        ["randint", "integers"].contains(&name.as_str()),
    );
    let mut seed = graph.next_seed();
    if library == Rules::Jax {
        seed = split_mix(arguments.whole("key")? as u64, 0);
    }
    let range = |arguments: &mut Arguments| {
        Ok::<_, crate::Error>([
            arguments.float_or("low loc mean minval", 0.0)?,
            arguments.float_or("high scale stddev maxval", 1.0)?,
        ])
    };
    let (mut dtype, shape) = (None, |arguments: &mut Arguments| {
        Ok::<_, crate::Error>(arguments.wholes("size shape")?.unwrap_or_default())
    });
    let (sizes, [first, second]) = match (name.as_str(), library) {
        ("rand_like" | "randn_like", _) => {
            let model = arguments.input()?;
            dtype = Some(graph.dtype(model));
            (signed(&graph.shape(model)), [0.0, 1.0])
        }
        ("rand" | "randn" | "random" | "standard_normal", _) => {
            (arguments.sizes("size")?.unwrap_or_default(), [0.0, 1.0])
        }
        ("bernoulli", _) => {
            let (share, sizes) = (arguments.float_or("p", 0.5)?, shape(arguments)?);
            return Ok(graph
                .made("random", DType::Bool, &sizes, |i| (uniform(seed, i) < share).into())?
                .into());
        }
        ("uniform" | "normal", Rules::Jax) => {
            let sizes = shape(arguments)?;
            dtype = arguments.dtype()?;
            (sizes, range(arguments)?)
        }
        (_, Rules::Jax | Rules::Tensorflow) => (shape(arguments)?, range(arguments)?),
        _ => {
            // One bound alone is the upper one.
            let is_bound = |value: Option<&Value>| matches!(value, Some(Value::Number(_)));
            if is_whole
                && is_bound(arguments.positional.front())
                && !is_bound(arguments.positional.get(1))
                && !arguments.keywords.iter().any(|(keyword, _)| keyword == "high")
            {
                arguments.positional.push_front(Value::None);
            }
            let bounds = range(arguments)?;
            (shape(arguments)?, bounds)
        }
    };
    let dtype = arguments
        .dtype()?
        .or(dtype)
        .unwrap_or(graph.usual_type(library, if is_whole { 0.into() } else { 0.0.into() }));
    arguments.keyword("seed");
    let cell = |i| match if is_normal {
        first + second * normal(seed, i)
    } else {
        first + (second - first) * uniform(seed, i)
    } {
        number if dtype.is_float() && !is_whole => number.into(),
        number => number.floor().into(),
    };
    Ok(graph.made("random", dtype, &sizes, cell)?.into())
}
