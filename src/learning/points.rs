//! The points to draw: the batch, the rest of the data that it was taken from, and what is held out.
//!
//! The steps that made a batch may be long gone, so its rows are known again by their numbers.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::loss::Meaning;
use super::matrix::{Key, Matrix, key, width_of};
use super::model::FittedModel;
use super::rows::RowTensor;
use crate::error::Result;

/// The words by which programs name the parts of their data. Nothing else tells a test set from
/// points that are kept for a plot, or from the same data in other units.
const TRAINED_ON: [&str; 4] = ["training", "train", "trn", "tr"];
const HELD_OUT: [&str; 11] =
    ["validation", "valid", "val", "va", "testing", "test", "tst", "te", "dev", "holdout", "held"];

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum PointRole {
    Batch,
    Rest,
    HeldOut,
}

pub struct DataPoint {
    pub data: Vec<f64>,
    /// The class's number if the targets are one-hot. Otherwise it is the first of the target's
    /// numbers.
    pub target: f64,
    pub role: PointRole,
    /// The tensor that has it, and its row there.
    pub source: RowTensor,
    pub row: usize,
}

pub struct Samples {
    pub all: Vec<DataPoint>,
    /// The whole of the data, if the program holds it, and its targets.
    pub whole: Option<[RowTensor; 2]>,
    pub are_one_hot: bool,
}

struct DataSet {
    tensors: [RowTensor; 2],
    data: Matrix,
    targets: Vec<f64>,
}

impl DataSet {
    fn keys(&self) -> impl Iterator<Item = Key> {
        self.data.rows().zip(&self.targets).map(|(row, &target)| key(&[row, &[target]].concat()))
    }

    fn sample(&self, row: usize, role: PointRole) -> DataPoint {
        let (data, target) = (self.data.row(row).into(), self.targets[row]);
        DataPoint { data, target, role, source: self.tensors[0], row }
    }
}

pub fn position_of_greatest(row: &[f64]) -> Option<usize> {
    let greatest = row.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    row.iter().position(|&cell| cell == greatest).filter(|_| !row.iter().any(|cell| cell.is_nan()))
}

pub fn samples(model: &FittedModel) -> Result<Samples> {
    let (rows, at) = (&model.rows, model.rows.at);
    let targets = rows.matrix(model.meeting.target)?;
    let is_one_hot = |row: &[f64]| row.iter().filter(|&&cell| cell != 0.0).eq([&1.0]);
    let are_one_hot = targets.width > 1
        && (model.meeting.meaning != Meaning::Estimate || targets.rows().all(is_one_hot));
    let labels = |matrix: Matrix| {
        let label = |row: &[f64]| match are_one_hot && row.len() > 1 {
            true => position_of_greatest(row).map_or(f64::NAN, |class| class as f64),
            false => row[0],
        };
        matrix.rows().map(label).collect_vec()
    };
    let target_widths = [targets.width, if are_one_hot { 1 } else { targets.width }];
    let tensors = [rows.data[0], model.meeting.target];
    let batch = DataSet { tensors, data: model.batch.clone(), targets: labels(targets) };

    let held = |widths: &[usize]| {
        let ids = at.graph.tensors().filter(|&id| !at.is_learned[id] && !at.holders(id).is_empty());
        let as_rows = |id: usize| {
            let shape = at.shape(id);
            let fits =
                |&axis: &usize| shape[axis] > 1 && widths.contains(&width_of(shape, Some(axis)));
            (0..shape.len())
                .find(fits)
                .map(|axis| (RowTensor { id, axis: Some(axis) }, shape[axis]))
        };
        ids.filter_map(as_rows).collect_vec()
    };
    let (all_data, all_targets) = (held(&[batch.data.width]), held(&target_widths));
    let set = |tensors: [RowTensor; 2]| -> Result<DataSet> {
        Ok(DataSet {
            tensors,
            data: rows.matrix(tensors[0])?,
            targets: labels(rows.matrix(tensors[1])?),
        })
    };

    let (in_batch, mut sources) = (batch.keys().collect::<FxHashSet<_>>(), vec![]);
    let places: FxHashSet<_> = batch.data.rows().map(key).collect();
    for &(data, len) in all_data.iter().filter(|(_, len)| *len >= rows.len) {
        let found =
            rows.matrix(data)?.rows().map(key).filter(|own| places.contains(own)).unique().count();
        for &(targets, _) in all_targets.iter().filter(|own| found == places.len() && own.1 == len)
        {
            let set = set([data, targets])?;
            if set.keys().filter(|own| in_batch.contains(own)).unique().count() == in_batch.len() {
                sources.push(set);
            }
        }
    }

    let names = |own: RowTensor| at.holders(own.id).iter().map(|name| parted(name)).collect_vec();
    let mut held_out: Vec<DataSet> = vec![];
    for source in &sources {
        let kin = |all: &[(RowTensor, usize)], side: usize| {
            let stems = names(source.tensors[side]);
            let part = |(stem, part): (String, Option<&'static str>)| {
                part.filter(|_| stems.iter().any(|own| own.0 == stem && own.1.is_none()))
            };
            let parts = |&(own, len)| {
                names(own).into_iter().filter_map(part).map(move |part| (own, (len, part)))
            };
            all.iter().flat_map(parts).collect_vec()
        };
        for ((data, a), (targets, b)) in
            kin(&all_data, 0).into_iter().cartesian_product(kin(&all_targets, 1))
        {
            let is_known = |own: &DataSet| own.tensors[0] == data;
            if a == b && !held_out.iter().chain(&sources).any(is_known) {
                held_out.push(set([data, targets])?);
            }
        }
    }

    let mut all = (0..rows.len).map(|row| batch.sample(row, PointRole::Batch)).collect_vec();
    let mut apart = Counts::default();
    for set in &held_out {
        let fresh =
            set.keys().enumerate().filter(|(_, own)| !apart.contains_key(own)).collect_vec();
        all.extend(fresh.iter().map(|&(row, _)| set.sample(row, PointRole::HeldOut)));
        fresh.into_iter().for_each(|(_, own)| *apart.entry(own).or_default() += 1);
    }
    let drawn: Counts = batch.keys().counts_with_hasher(Default::default());
    // Held-out rows are taken out only from a set that has them all. In any other set they are
    // coincidences.
    let rest_of = |set: &DataSet| {
        let (rest, _) = without(set.keys().enumerate().collect(), drawn.clone());
        let (fewer, has_all) = without(rest.clone(), apart.clone());
        if has_all { fewer } else { rest }
    };
    let size = |(set, rest): &(&DataSet, Vec<(usize, Key)>)| {
        let position = at.clue(set.tensors[0].id).map(|clue| clue.position);
        (rest.len(), std::cmp::Reverse((set.data.len(), position)))
    };
    let whole = sources.iter().map(|set| (set, rest_of(set))).max_by_key(size);
    if let Some((set, rest)) = &whole {
        all.extend(rest.iter().map(|&(row, _)| set.sample(row, PointRole::Rest)));
    }
    Ok(Samples { all, whole: whole.map(|(set, _)| set.tensors), are_one_hot })
}

type Counts = FxHashMap<Key, usize>;

/// Takes out each row as often as it is counted, and says whether all were there.
fn without(mut rows: Vec<(usize, Key)>, mut counts: Counts) -> (Vec<(usize, Key)>, bool) {
    rows.retain(|(_, own)| {
        counts.get_mut(own).filter(|count| **count > 0).map(|count| *count -= 1).is_none()
    });
    (rows, counts.values().all(|&count| count == 0))
}

/// Splits a name into its stem and its word for a part of the data. The word is returned only if
/// that part is held out.
fn parted(name: &str) -> (String, Option<&'static str>) {
    let (mut stem, mut part) = (String::new(), None);
    for word in name.to_lowercase().split(|letter: char| !letter.is_alphanumeric()) {
        // As in Xtr and testY.
        let beside = |known: &str| {
            let rest = word.strip_suffix(known).or(word.strip_prefix(known))?;
            ["", "x", "y"].contains(&rest).then_some(rest)
        };
        let held_out = HELD_OUT.into_iter().find_map(|known| Some((beside(known)?, known)));
        part = part.or(held_out.map(|(_, known)| known));
        stem += held_out
            .map(|(rest, _)| rest)
            .or(TRAINED_ON.into_iter().find_map(beside))
            .unwrap_or(word);
    }
    (stem, part)
}
