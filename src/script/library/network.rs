//! The layers of `torch.nn` and Keras. Each is a function with some of its arguments given, its
//! weights among them. Weights are random, in the range that the library starts them in.

use super::creation::{normal, uniform};
use super::{Row, call, layers};
use crate::error::{Result, refuse};
use crate::ops::Step;
use crate::script::arguments::Arguments;
use crate::script::graph::{Graph, Id};
use crate::script::tensor_algebra::signed;
use crate::script::value::Value;
use crate::tensor::DType;

pub const ROWS: &[Row] = &[
    ("nn.Linear", |g, a| {
        let (given, made) = (a.whole("in_features")?, a.whole("out_features")?);
        Ok(Value::partial(
            "F.linear",
            vec![],
            weights(g, &[made, given], a.flag_or("bias", true)?.then_some(made))?,
        ))
    }),
    (
        "nn.Conv1d nn.Conv2d nn.Conv3d nn.ConvTranspose1d nn.ConvTranspose2d nn.ConvTranspose3d",
        |g, a| {
            let (given, made, taps) = (
                a.whole("in_channels")?,
                a.whole("out_channels")?,
                g.wholes(&a.required("kernel_size")?)?,
            );
            let (is_transposed, suffix) =
                (a.path.contains("Transpose"), a.path[a.path.len() - 2..].to_string());
            let mut options = by_name(
                a,
                if is_transposed {
                    "stride padding output_padding groups bias dilation"
                } else {
                    "stride padding dilation groups bias"
                },
            );
            let has_bias = options
                .iter()
                .position(|(name, _)| name == "bias")
                .map_or(Ok(true), |at| g.is_true(&options.remove(at).1))?;
            let groups = options
                .iter()
                .find(|(name, _)| name == "groups")
                .map_or(Ok(1), |(_, groups)| g.whole(groups))?
                .max(1);
            let channels =
                if is_transposed { [given, made / groups] } else { [made, given / groups] };
            let sizes: Vec<i64> = channels
                .into_iter()
                .chain(taps.into_iter().cycle().take(suffix[..1].parse().unwrap_or(1)))
                .collect();
            options.extend(weights(g, &sizes, has_bias.then_some(made))?);
            Ok(Value::partial(
                &format!("F.conv{}{suffix}", if is_transposed { "_transpose" } else { "" }),
                vec![],
                options,
            ))
        },
    ),
    ("nn.Embedding", |g, a| {
        let (sizes, seed) =
            ([a.whole("num_embeddings")?, a.whole("embedding_dim")?], g.next_seed());
        Ok(Value::partial(
            "F.embedding",
            vec![],
            vec![(
                "weight".into(),
                g.made("weight", DType::Float32, &sizes, |i| normal(seed, i).into())?.into(),
            )],
        ))
    }),
    ("nn.LayerNorm", |g, a| {
        let (sizes, mut options) = (a.required("normalized_shape")?, by_name(a, "eps"));
        if a.flag_or("elementwise_affine", true)? {
            options.extend(unit_scale(g, &g.wholes(&sizes)?)?);
        }
        Ok(Value::partial(
            "F.layer_norm",
            vec![],
            [options, vec![("normalized_shape".into(), sizes)]].concat(),
        ))
    }),
    ("nn.BatchNorm1d nn.BatchNorm2d nn.BatchNorm3d", |g, a| {
        let (scale, options) =
            (unit_scale(g, &[a.whole("num_features")?])?, by_name(a, "eps momentum"));
        Ok(Value::partial(
            "F.batch_norm",
            vec![],
            [scale, options, vec![("training".into(), Value::Number(true.into()))]].concat(),
        ))
    }),
    ("nn.Flatten layers.Flatten", |_, a| {
        let first = ("start_dim".into(), a.optional("start_dim").unwrap_or(1.into()));
        Ok(Value::partial("torch.flatten", vec![], [vec![first], by_name(a, "end_dim")].concat()))
    }),
    (
        "nn.ReLU nn.LeakyReLU nn.GELU nn.SiLU nn.Sigmoid nn.Tanh nn.Softmax nn.LogSoftmax nn.Dropout nn.Dropout2d nn.Identity \
         nn.MaxPool1d nn.MaxPool2d nn.AvgPool1d nn.AvgPool2d nn.AdaptiveAvgPool2d nn.Upsample nn.CrossEntropyLoss nn.NLLLoss nn.MSELoss",
        |_, a| {
            let (function, parameters) = match &a.path["nn.".len()..] {
                "LeakyReLU" => ("leaky_relu".into(), "negative_slope"),
                "GELU" => ("gelu".into(), "approximate"),
                "Softmax" => ("softmax".into(), "dim"),
                "LogSoftmax" => ("log_softmax".into(), "dim"),
                "AdaptiveAvgPool2d" => ("adaptive_avg_pool2d".into(), "output_size"),
                "Upsample" => ("interpolate".into(), "size scale_factor mode align_corners"),
                "CrossEntropyLoss" => ("cross_entropy".into(), "reduction"),
                "NLLLoss" => ("nll_loss".into(), "reduction"),
                "MSELoss" => ("mse_loss".into(), "reduction"),
                name if name.starts_with("Dropout") => (name.to_lowercase(), "p"),
                name if name.starts_with("Max") => {
                    (name.replace("MaxP", "max_p"), "kernel_size stride padding dilation ceil_mode")
                }
                name if name.starts_with("Avg") => (
                    name.replace("AvgP", "avg_p"),
                    "kernel_size stride padding ceil_mode count_include_pad",
                ),
                name => (name.to_lowercase(), "inplace"),
            };
            let mut options = by_name(a, parameters);
            options.extend(a.keyword("inplace").map(|flag| ("inplace".into(), flag)));
            Ok(Value::partial(&format!("F.{function}"), vec![], options))
        },
    ),
    // Keras makes a layer's weights once it sees the input. Its seed is fixed here, so that each call has the same ones.
    ("layers.Dense", |g, a| keras(g, a, "Dense", "units activation use_bias")),
    ("layers.Conv1D layers.Conv2D", |g, a| {
        keras(g, a, "Conv", "filters kernel_size strides padding activation use_bias")
    }),
    (
        "layers.MaxPooling1D layers.MaxPooling2D layers.MaxPool2D layers.AveragePooling2D layers.LayerNormalization",
        |_, a| {
            let options = by_name(
                a,
                if a.path.ends_with('D') { "pool_size strides padding" } else { "axis epsilon" },
            );
            Ok(Value::partial("keras.applied", vec![Value::Text(a.path.clone())], options))
        },
    ),
    ("layers.Dropout", |_, a| {
        Ok(Value::partial("keras.Dropout", vec![a.required("rate")?], vec![]))
    }),
    ("keras.Dropout", |g, a| {
        let (rate, x) = (a.required("rate")?, a.value()?);
        if a.flag_or("training", false)? {
            call(g, Arguments::new(g, "tf.nn.dropout", vec![x, rate], vec![]))
        } else {
            Ok(x)
        }
    }),
    ("keras.applied", |g, a| {
        let (path, x) = (a.required("layer")?, a.value()?);
        let mut read = Arguments::new(g, path.text()?, vec![x], std::mem::take(&mut a.keywords));
        Ok(layers::by_the_rules(g, &mut read, 1)?.into())
    }),
    ("keras.Dense keras.Conv", |g, a| {
        let (seed, x) = (a.whole("seed")? as u64, a.input()?);
        let (given, made) = (signed(&g.shape(x))[g.axis(x, -1)?], a.whole("units filters")?);
        let taps = a
            .wholes("kernel_size")?
            .unwrap_or_default()
            .into_iter()
            .cycle()
            .take(g.rank(x).saturating_sub(2));
        let sizes: Vec<i64> = taps.chain([given, made]).collect();
        let fans = (given as f64 + made as f64)
            * sizes[..sizes.len() - 2].iter().map(|&len| len as f64).product::<f64>();
        let kernel = within(g, "kernel", &sizes, (6.0 / fans).sqrt(), seed)?;
        let (activation, has_bias) = (a.keyword("activation"), a.flag_or("use_bias", true)?);
        let mut y = match a.path.as_str() {
            "keras.Dense" => g.binary(Step::Matmul, x, kernel)?,
            _ => layers::convolution(
                g,
                &mut Arguments::new(
                    g,
                    "tf.nn.convolution",
                    vec![x.into(), kernel.into()],
                    std::mem::take(&mut a.keywords),
                ),
            )?,
        };
        if has_bias {
            y = g.binary(Step::Add, y, g.made("bias", DType::Float32, &[made], |_| 0.into())?)?;
        }
        match activation {
            None => Ok(y.into()),
            Some(Value::Text(name)) => {
                call(g, Arguments::new(g, &format!("tf.nn.{name}"), vec![y.into()], vec![]))
            }
            Some(Value::Path(path)) => call(g, Arguments::new(g, &path, vec![y.into()], vec![])),
            Some(_) => refuse!("an activation is read here by its name, such as \"relu\""),
        }
    }),
];

/// Each parameter that is given, in turn.
fn by_name(arguments: &mut Arguments, parameters: &str) -> Vec<(String, Value)> {
    parameters
        .split(' ')
        .filter_map(|name| Some((name.into(), arguments.optional(name)?)))
        .collect()
}

fn keras(graph: &Graph, arguments: &mut Arguments, kind: &str, parameters: &str) -> Result<Value> {
    arguments.keyword("input_shape");
    Ok(Value::partial(
        &format!("keras.{kind}"),
        vec![Value::Number((graph.next_seed() as i64).into())],
        by_name(arguments, parameters),
    ))
}

fn within(graph: &Graph, label: &str, sizes: &[i64], bound: f64, seed: u64) -> Result<Id> {
    graph.made(label, DType::Float32, sizes, |i| (bound * (2.0 * uniform(seed, i) - 1.0)).into())
}

/// PyTorch's lie within ±1/√(the cells that one result reads).
fn weights(graph: &Graph, sizes: &[i64], biases: Option<i64>) -> Result<Vec<(String, Value)>> {
    let bound = 1.0 / sizes[1..].iter().map(|&len| len as f64).product::<f64>().max(1.0).sqrt();
    let drawn = |label: &str, sizes: &[i64]| {
        Ok((label.into(), within(graph, label, sizes, bound, graph.next_seed())?.into()))
    };
    [drawn("weight", sizes)]
        .into_iter()
        .chain(biases.map(|count| drawn("bias", &[count])))
        .collect()
}

fn unit_scale(graph: &Graph, sizes: &[i64]) -> Result<Vec<(String, Value)>> {
    [("weight", 1), ("bias", 0)]
        .into_iter()
        .map(|(label, cell)| {
            Ok((label.into(), graph.made(label, DType::Float32, sizes, |_| cell.into())?.into()))
        })
        .collect()
}
