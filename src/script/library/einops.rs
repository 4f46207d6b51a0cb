//! einops. A pattern becomes a reshape that splits axes, a reduction or a broadcast, a transpose,
//! and a reshape that merges them.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Row;
use crate::error::{Result, refuse};
use crate::ops::Step;
use crate::script::arguments::Arguments;
use crate::script::graph::{Graph, Id};
use crate::script::tensor_algebra::signed;
use crate::script::value::Value;
use crate::tensor::shape;

pub const ROWS: &[Row] =
    &[("einops.rearrange einops.reduce einops.repeat", transformed), ("einops.einsum", einsum)];

/// For each axis of a tensor, the names of the axes that it is made of.
type Side = Vec<Vec<String>>;

/// `...` stands for `spanned` axes. A number is an axis of its own, named apart by `tag`.
fn side(text: &str, tag: char, spanned: usize, sizes: &mut BTreeMap<String, i64>) -> Result<Side> {
    let (mut groups, mut open): (Side, Option<Vec<String>>) = (vec![], None);
    for (i, word) in text.replace('(', " ( ").replace(')', " ) ").split_whitespace().enumerate() {
        let names = match (word, word.parse::<i64>()) {
            ("(", _) if open.replace(vec![]).is_none() => continue,
            (")", _) if open.is_some() => {
                groups.extend(open.take());
                continue;
            }
            ("...", _) => (0..spanned).map(|axis| format!("…{axis}")).collect(),
            (_, Ok(1)) if open.is_none() => {
                groups.push(vec![]);
                continue;
            }
            (_, Ok(1)) => vec![],
            (_, Ok(size @ 2..)) => {
                sizes.insert(format!("{size} ({tag}{i})"), size);
                vec![format!("{size} ({tag}{i})")]
            }
            _ if word.starts_with(char::is_alphabetic)
                && word.chars().all(|letter| letter.is_alphanumeric() || letter == '_') =>
            {
                vec![word.into()]
            }
            _ => refuse!("\"{word:.20}\" has no meaning there in a pattern"),
        };
        match &mut open {
            Some(group) => group.extend(names),
            None => groups.extend(names.into_iter().map(|name| vec![name])),
        }
    }
    if open.is_some() {
        refuse!("a bracket in the pattern is never closed");
    }
    match groups.iter().flatten().duplicates().next() {
        Some(name) => refuse!("{name:.20} stands twice on one side of the pattern"),
        None => Ok(groups),
    }
}

/// Finds the size of each name from the tensor's shape.
fn measure(groups: &Side, own: &[i64], sizes: &mut BTreeMap<String, i64>) -> Result<()> {
    if groups.len() != own.len() {
        refuse!(
            "the pattern has {} axes on its left, but the tensor's shape is {}",
            groups.len(),
            shape::describe(own)
        );
    }
    for (group, &len) in groups.iter().zip(own) {
        let known = group
            .iter()
            .filter_map(|name| sizes.get(name))
            .fold(1_i64, |product, &size| product.saturating_mul(size));
        match group.iter().filter(|name| !sizes.contains_key(*name)).collect_vec()[..] {
            [] if known == len => {}
            [unknown] if known > 0 && len % known == 0 => {
                sizes.insert(unknown.clone(), len / known);
            }
            [first, second, ..] => refuse!(
                "the sizes of {first:.20} and {second:.20} cannot both be worked out; give one, as in {first:.20}=2"
            ),
            _ => refuse!(
                "an axis of {len} cells cannot be split as ({}), whose known sizes make {known}",
                group.join(" ")
            ),
        }
    }
    Ok(())
}

fn transformed(graph: &Graph, arguments: &mut Arguments) -> Result<Value> {
    let (x, pattern, name) =
        (arguments.input()?, arguments.required("pattern")?, arguments.name().to_string());
    let reduction =
        (name == "einops.reduce").then(|| arguments.required("reduction")).transpose()?;
    let Some((left, right)) = pattern
        .text()?
        .split_once("->")
        .filter(|_| pattern.text().is_ok_and(|text| text.len() <= 1024))
    else {
        refuse!("a pattern is short, and has two sides with -> between")
    };
    let given = std::mem::take(&mut arguments.keywords)
        .into_iter()
        .map(|(name, size)| Ok((name, graph.whole(&size)?)));
    let mut sizes = given.collect::<Result<BTreeMap<_, _>>>()?;
    let spanned = graph.rank(x).saturating_sub(side(left, 'a', 0, &mut sizes.clone())?.len());
    let (left, right) =
        (side(left, 'a', spanned, &mut sizes)?, side(right, 'b', spanned, &mut sizes)?);
    measure(&left, &signed(&graph.shape(x)), &mut sizes)?;

    let (before, after) = (left.concat(), right.concat());
    let (kept, gone): (Vec<_>, Vec<_>) = before.iter().partition(|name| after.contains(name));
    let is_repeat = name == "einops.repeat";
    if let Some(name) = gone.first().filter(|_| reduction.is_none()).copied().or(after
        .iter()
        .find(|name| !before.contains(name) && (!is_repeat || !sizes.contains_key(*name))))
    {
        refuse!(
            "{name:.20} stands on only one side of the pattern{}",
            if is_repeat { ", and has no size" } else { "" }
        );
    }
    if let Some(name) = sizes.keys().find(|name| !before.contains(name) && !after.contains(name)) {
        refuse!("{name:.20} is not in the pattern");
    }
    let sizes_of = |names: &[String]| names.iter().map(|name| sizes[name]).collect_vec();
    let mut y = graph.reshape(x, &sizes_of(&before))?;
    if let Some(reduction) = reduction {
        y = reduced(
            graph,
            y,
            &signed(&before.iter().positions(|name| gone.contains(&name)).collect_vec()),
            reduction.text()?,
        )?;
    }
    y = graph.permute(
        y,
        &after.iter().filter_map(|name| kept.iter().position(|own| *own == name)).collect_vec(),
    )?;
    y = graph.unsqueeze(
        y,
        &signed(&after.iter().positions(|name| !before.contains(name)).collect_vec()),
    )?;
    y = graph.broadcast(y, &sizes_of(&after))?;
    Ok(graph
        .reshape(y, &right.iter().map(|group| sizes_of(group).iter().product()).collect_vec())?
        .into())
}

fn reduced(graph: &Graph, x: Id, axes: &[i64], reduction: &str) -> Result<Id> {
    match reduction {
        "sum" => graph.reduce(Step::Sum, x, Some(axes), false),
        "mean" => graph.reduce(Step::Mean, x, Some(axes), false),
        "max" => graph.reduce(Step::Max, x, Some(axes), false),
        "min" => graph.negative(graph.reduce(Step::Max, graph.negative(x)?, Some(axes), false)?),
        other => refuse!("a reduction here is sum, mean, max or min, not {other:.20}"),
    }
}

/// Its pattern comes last, and has words for letters.
fn einsum(graph: &Graph, arguments: &mut Arguments) -> Result<Value> {
    let pattern = arguments.positional.pop_back().unwrap_or(Value::None);
    let (spaced, mut names) = (pattern.text()?.replace(',', " , ").replace("->", " -> "), vec![]);
    let letter = |word| match word {
        "," | "->" | "..." => word.to_string(),
        _ => {
            names.extend((!names.contains(&word)).then_some(word));
            ('a'..='z')
                .nth(names.iter().position(|name| *name == word).unwrap_or(0))
                .unwrap_or('?')
                .into()
        }
    };
    let equation: String = spaced.split_whitespace().take(256).map(letter).collect();
    let operands: Vec<Id> =
        (0..arguments.positional.len()).map(|_| arguments.input()).try_collect()?;
    Ok(graph.einsum(&equation, &operands)?.into())
}
