//! Convolutions and pools, whose channels come first.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Row, Source};
use crate::error::{Result, refuse};
use crate::frameworks::PadOrder;
use crate::tensor::Whole;

pub const TABLE: &[Row] = &[
    ("Conv", 3, |s| convolved(s, "conv", json!({"pads": pads(s)?}))),
    ("ConvTranspose", 3, |s| convolved(s, "conv_transpose", crops(s)?)),
    ("MaxPool", 1, |s| s.only("max_pool", pool(s)?)),
    ("AveragePool", 1, |s| {
        let mut options = pool(s)?;
        options["countPads"] = json!(s.is_set("count_include_pad"));
        s.only("avg_pool", options)
    }),
    ("GlobalAveragePool GlobalMaxPool", 1, |s| {
        let op = if s.op() == "GlobalMaxPool" { "max" } else { "mean" };
        s.only(op, json!({"axes": (2..s.of(0)?.rank()).collect_vec(), "keepDims": true}))
    }),
];

/// An attribute with an entry for each spatial axis.
fn per_axis(s: &Source, name: &str, usual: i64) -> Result<Vec<i64>> {
    let count = s.of(0)?.rank().saturating_sub(2);
    match s.node.ints(name) {
        Some(given) if given.len() != count => {
            refuse!("{name} has {} numbers, for {count} spatial axes", given.len())
        }
        given => Ok(given.unwrap_or(vec![usual; count])),
    }
}

fn pads(s: &Source) -> Result<Value> {
    Ok(match (s.text("auto_pad", "NOTSET").as_str(), s.node.ints("pads")) {
        ("SAME_UPPER", _) => json!("same"),
        ("SAME_LOWER", _) => json!("same_lower"),
        ("VALID", _) | ("NOTSET" | "", None) => Value::Null,
        ("NOTSET" | "", Some(amounts)) => PadOrder::LowersThenUppers
            .read(&amounts)
            .into_iter()
            .map(|pair| json!(pair.map(Whole)))
            .collect(),
        (other, _) => refuse!("there is no auto_pad \"{other:.40}\""),
    })
}

fn convolved(s: &mut Source, op: &str, mut options: Value) -> Result<Value> {
    for name in ["strides", "dilations"] {
        let given = per_axis(s, name, 1)?;
        options[name] = json!(given.iter().any(|&one| one != 1).then(|| Whole::list(given)));
    }
    options["groups"] = json!(s.node.int("group").filter(|&groups| groups != 1).map(Whole));
    let inputs = s.inputs()?;
    Ok(s.draft.step(op, &inputs, options))
}

/// A transposed convolution may give the size of its result, from which its pads follow.
fn crops(s: &Source) -> Result<Value> {
    let (extra, mode) = (per_axis(s, "output_padding", 0)?, s.text("auto_pad", "NOTSET"));
    let wanted = s.node.ints("output_shape");
    if wanted.is_none() && !mode.starts_with("SAME") {
        return Ok(json!({"pads": pads(s)?, "outputPadding": Whole::list(extra)}));
    }
    let (strides, dilations) = (per_axis(s, "strides", 1)?, per_axis(s, "dilations", 1)?);
    let (input, kernel) = (s.of(0)?.shape, s.of(1)?.shape);
    if kernel.len() != input.len() || wanted.as_ref().is_some_and(|sizes| sizes.len() < extra.len())
    {
        refuse!("the kernel or output_shape does not have the input's spatial axes");
    }
    let along = |i: usize| {
        let [len, taps, stride, dilation, extra] =
            [input[2 + i] as i64, kernel[2 + i] as i64, strides[i], dilations[i], extra[i]]
                .map(i128::from);
        let size = wanted
            .as_ref()
            .map_or(len * stride, |sizes| sizes[sizes.len() - strides.len() + i].into());
        let excess = (len - 1) * stride + (taps - 1) * dilation + 1 + extra - size;
        let (cropped, added) = (excess.max(0), extra - excess.min(0));
        let before = if mode == "SAME_UPPER" { cropped / 2 } else { cropped - cropped / 2 };
        (json!([before as f64, (cropped - before) as f64]), added as f64)
    };
    let (pads, extra): (Vec<_>, Vec<_>) = (0..extra.len()).map(along).unzip();
    Ok(json!({"pads": pads, "outputPadding": extra}))
}

fn pool(s: &Source) -> Result<Value> {
    if per_axis(s, "dilations", 1)?.iter().any(|&dilation| dilation != 1) {
        refuse!("Tilescope's pools have no dilation");
    }
    let (window, strides) = (s.required("kernel_shape", usize::MAX)?, per_axis(s, "strides", 1)?);
    Ok(
        json!({"window": Whole::list(window), "strides": Whole::list(strides), "pads": pads(s)?, "ceil": s.is_set("ceil_mode")}),
    )
}
