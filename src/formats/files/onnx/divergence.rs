//! Pairs a model's activations with those of a second set.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Model;
use super::links::Links;
use crate::error::{Result, refuse};
use crate::rounding::{self, MASK, Precision};
use crate::tensor::{DType, Tensor};

/// This many cells stand for a tensor while the two sets are matched.
const SAMPLED: usize = 64;
const MAX_PAIRS: usize = 1 << 25;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Summary {
    pub name: String,
    pub dtype: DType,
    pub shape: Vec<usize>,
    /// The least and the greatest finite cell, if there are any.
    pub range: Option<[f64; 2]>,
    pub nan: usize,
    pub infinite: usize,
    /// Cells from all over the tensor, with 0 for any that is not finite or is a mask.
    sample: Vec<f64>,
}

impl Summary {
    pub fn of(name: &str, tensor: &Tensor) -> Result<Self> {
        let (cells, size) = (tensor.cells()?, tensor.size());
        let (mut least, mut most, mut nan, mut infinite) = (f64::INFINITY, f64::NEG_INFINITY, 0, 0);
        for cell in (0..size).map(|offset| cells.number(offset)) {
            match cell {
                _ if cell.is_nan() => nan += 1,
                _ if cell.is_infinite() => infinite += 1,
                _ => (least, most) = (least.min(cell), most.max(cell)),
            }
        }
        let sample = rounding::sample(tensor, SAMPLED)?.into_iter();
        let sample = sample.map(|cell| if cell.abs() < MASK { cell } else { 0.0 });
        let (name, dtype, shape) = (name.into(), tensor.dtype(), tensor.shape().into());
        Ok(Self {
            name,
            dtype,
            shape,
            range: (least <= most).then_some([least, most]),
            nan,
            infinite,
            sample: sample.collect(),
        })
    }

    fn distance(&self, other: &Self) -> f64 {
        match self.shape == other.shape {
            true => relative_error(self.sample.iter().copied().zip(other.sample.iter().copied())),
            false => f64::INFINITY,
        }
    }
}

/// Libraries mask a score with any number that is low enough.
pub fn are_masks(a: f64, b: f64) -> bool {
    a <= -MASK && b <= -MASK
}

/// The largest difference, as a share of the largest magnitude.
pub fn relative_error(pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (mut difference, mut magnitude) = (0.0_f64, f64::MIN_POSITIVE);
    for (a, b) in pairs.filter(|&(a, b)| !(a.is_nan() && b.is_nan())) {
        if a.is_finite() && b.is_finite() && !are_masks(a, b) {
            (difference, magnitude) =
                (difference.max((a - b).abs()), magnitude.max(a.abs()).max(b.abs()));
        } else if a != b && !are_masks(a, b) {
            return f64::INFINITY;
        }
    }
    difference / magnitude
}

/// Two samples that are this near are taken for the same value.
fn tolerance([ours, theirs]: [DType; 2]) -> f64 {
    Precision::giving(theirs, ours).rough_share(ours)
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Pair {
    /// Its index in our list, and in theirs.
    pub ours: usize,
    pub theirs: usize,
    pub is_by_name: bool,
}

impl Model {
    /// Pairs the model's values with another set, each in the order in which it was computed.
    pub fn pair(&self, ours: &[Summary], theirs: &[Summary]) -> Result<Vec<Pair>> {
        if ours.len().saturating_mul(theirs.len()) > MAX_PAIRS {
            refuse!(as Limit, "{} and {} tensors are too many to match", ours.len(), theirs.len());
        }
        let links = Links::new(&self.graph.node);
        let writer = |own: &Summary| links.writers(&own.name).first().map(|&i| &self.graph.node[i]);
        let by_name = theirs.iter().enumerate().map(|(j, one)| (&one.name[..], j)).into_group_map();
        let modules = ours
            .iter()
            .map(|own| writer(own).map(|node| node.modules()).unwrap_or_default())
            .collect_vec();
        // Each module, with the last value that it makes.
        let lasts: BTreeMap<&str, usize> = (modules.iter().enumerate())
            .flat_map(|(i, own)| own.iter().map(move |module| (&module[..], i)))
            .collect();
        let named = |(i, own): (usize, &Summary)| {
            // PyTorch's exporter calls a value `linear` or `relu_1`, which may also name some module.
            let stem = own.name.trim_end_matches(char::is_numeric).trim_end_matches('_');
            if lasts.contains_key(&own.name[..]) || lasts.contains_key(stem) {
                return None;
            }
            let node = writer(own).filter(|node| node.output.first() == Some(&own.name));
            let found = by_name.get(&own.name[..]).or_else(|| by_name.get(&node?.name[..]))?;
            Some(Pair { ours: i, theirs: found[0], is_by_name: true })
        };
        let mut pairs = ours.iter().enumerate().filter_map(named).collect_vec();

        // A module's name fits any of its nodes, and an exporter may have fused it with the next.
        // So a matching name is only some evidence, and cells that agree are more.
        let worth = |i: usize, j: usize| {
            let (own, other) = (&ours[i], &theirs[j]);
            let (distance, is_named) = (own.distance(other), modules[i].contains(&other.name));
            let agrees = distance <= tolerance([own.dtype, other.dtype]);
            let likeness =
                if own.shape == other.shape { 1.0 + 2.0 * (1.0 - distance).max(0.0) } else { 0.0 };
            let is_last = lasts.get(&other.name[..]) == Some(&i);
            let naming = 2.0 * f64::from(is_named) + 0.25 * f64::from(is_last);
            (likeness + 4.0 * f64::from(agrees) + naming) as f32
        };
        let left = |count: usize, side: fn(&Pair) -> usize| {
            (0..count).filter(|&k| !pairs.iter().any(|pair| side(pair) == k)).collect_vec()
        };
        let guessed = aligned(
            &left(ours.len(), |pair| pair.ours),
            &left(theirs.len(), |pair| pair.theirs),
            worth,
        );
        pairs.extend(guessed.into_iter().map(|[i, j]| Pair {
            ours: i,
            theirs: j,
            is_by_name: false,
        }));
        pairs.sort_by_key(|pair| pair.ours);

        // An error spreads to all that is made from it. So if a later value agrees, a guessed pair
        // that differs was guessed wrongly.
        let agrees = |pair: &Pair| {
            let (own, other) = (&ours[pair.ours], &theirs[pair.theirs]);
            own.dtype.is_float() && own.distance(other) <= tolerance([own.dtype, other.dtype])
        };
        let sound = links.ancestors(
            pairs.iter().filter(|pair| agrees(pair)).map(|pair| &ours[pair.ours].name[..]),
        );
        pairs.retain(|pair| {
            let is_a_size = !ours[pair.ours].dtype.is_float()
                && ours[pair.ours].distance(&theirs[pair.theirs]) == 0.0;
            agrees(pair)
                || is_a_size
                || pair.is_by_name
                || !sound.contains(&ours[pair.ours].name[..])
        });
        for pair in &mut pairs {
            pair.is_by_name |= modules[pair.ours].contains(&theirs[pair.theirs].name);
        }
        Ok(pairs)
    }
}

/// The pairs, in the order of both lists, that are worth the most together.
fn aligned(
    ours: &[usize],
    theirs: &[usize],
    worth: impl Fn(usize, usize) -> f32,
) -> Vec<[usize; 2]> {
    let width = theirs.len() + 1;
    let mut best = vec![0.0_f32; (ours.len() + 1) * width];
    for (i, j) in (0..ours.len()).rev().cartesian_product((0..theirs.len()).rev()) {
        let at = i * width + j;
        best[at] = best[at + 1]
            .max(best[at + width])
            .max(best[at + width + 1] + worth(ours[i], theirs[j]));
    }
    let (mut i, mut j, mut pairs) = (0, 0, vec![]);
    while i < ours.len() && j < theirs.len() {
        let (at, own) = (i * width + j, worth(ours[i], theirs[j]));
        if own > 0.0 && best[at] == best[at + width + 1] + own {
            pairs.push([ours[i], theirs[j]]);
            (i, j) = (i + 1, j + 1);
        } else if best[at] == best[at + width] {
            i += 1;
        } else {
            j += 1;
        }
    }
    pairs
}
