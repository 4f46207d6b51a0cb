//! Each operator, written the slow and obvious way: lists of indices, built as NumPy describes.

use itertools::Itertools;
use serde_json::Value;

/// The input indices that an output axis reads, where none stands for the pad value 1.
type Picks = Vec<Option<usize>>;

pub struct Array {
    pub shape: Vec<usize>,
    pub cells: Vec<f64>,
}

impl Array {
    fn at(&self, index: &[usize]) -> f64 {
        self.cells[index.iter().zip(&self.shape).fold(0, |offset, (i, len)| offset * len + i)]
    }

    fn from_fn(shape: Vec<usize>, cell: impl Fn(Vec<usize>) -> f64) -> Self {
        Self {
            cells: shape.iter().map(|&len| 0..len).multi_cartesian_product().map(cell).collect(),
            shape,
        }
    }

    fn take(&self, picks: &[Picks]) -> Self {
        Self::from_fn(picks.iter().map(Vec::len).collect(), |index| {
            let source: Option<Vec<usize>> =
                index.iter().zip(picks).map(|(&i, picks)| picks[i]).collect();
            source.map_or(1.0, |source| self.at(&source))
        })
    }
}

fn integers(list: &Value) -> Vec<i64> {
    list.as_array().unwrap().iter().map(|item| item.as_i64().unwrap()).collect()
}

/// None where the step has no meaning.
pub fn apply(step: &Value, x: &Array) -> Option<Array> {
    let rank = x.shape.len();
    let each_axis = |picks: fn(&Value, usize, usize) -> Option<Picks>| {
        Some(x.take(
            &(0..rank).map(|axis| picks(step, axis, x.shape[axis])).collect::<Option<Vec<_>>>()?,
        ))
    };
    let axis_among = |rank: usize| step["axis"].as_i64().unwrap().rem_euclid(rank as i64) as usize;
    match step["op"].as_str().unwrap() {
        "pad" => each_axis(pad),
        "slice" => each_axis(slice),
        "subsample" => each_axis(|step, axis, len| {
            Some((0..len).step_by(integers(&step["strides"])[axis] as usize).map(Some).collect())
        }),
        "one_hot" => (rank < 8).then(|| one_hot(step, axis_among(rank + 1), x)),
        _ if rank == 0 => Some(Array { shape: vec![], cells: vec![1.0] }),
        _ => Some(softmax(axis_among(rank), x)),
    }
}

fn pad(step: &Value, axis: usize, len: usize) -> Option<Picks> {
    let [lower, upper] = integers(&step["pads"][axis])[..] else { unreachable!() };
    let mut cells: Vec<_> = (0..len).map(Some).collect();
    if integers(&step["flips"]).contains(&(axis as i64)) {
        cells.reverse();
    }
    let ([grow_front, grow_back], [cut_front, cut_back]) =
        ([lower, upper].map(|n| n.max(0) as usize), [lower, upper].map(|n| (-n).max(0) as usize));
    let crop = |cells: &[Option<usize>]| {
        Some(cells.get(cut_front..cells.len().checked_sub(cut_back)?)?.to_vec())
    };
    let mode = step["mode"].as_str().unwrap();
    if mode == "constant" {
        return crop(&[vec![None; grow_front], cells, vec![None; grow_back]].concat());
    }
    let core = crop(&cells)?;
    if core.is_empty() {
        return (grow_front + grow_back == 0).then_some(core);
    }
    let after = |core: &[Option<usize>], count: usize| {
        let back = || core.iter().rev();
        let period: Vec<_> = match mode {
            "reflect" if core.len() > 1 => back().skip(1).chain(&core[1..]).collect(),
            "symmetric" => back().chain(core).collect(),
            "wrap" => core.iter().collect(),
            _ => back().take(1).collect(),
        };
        period.into_iter().cycle().take(count).copied().collect_vec()
    };
    let reversed = |cells: &[Option<usize>]| cells.iter().rev().copied().collect_vec();
    Some(
        [reversed(&after(&reversed(&core), grow_front)), core.clone(), after(&core, grow_back)]
            .concat(),
    )
}

fn slice(step: &Value, axis: usize, len: usize) -> Option<Picks> {
    let Some(i) = integers(&step["axes"]).iter().position(|&listed| listed == axis as i64) else {
        return Some((0..len).map(Some).collect());
    };
    let from_front = |key: &str| {
        integers(&step[key])[i] + if integers(&step[key])[i] < 0 { len as i64 } else { 0 }
    };
    let (start, end, stride) =
        (from_front("starts"), from_front("ends"), integers(&step["steps"])[i]);
    let between: Vec<i64> = match stride > 0 {
        true => (0..len as i64).filter(|&j| start <= j && j < end).collect(),
        false => (0..len as i64).rev().filter(|&j| end < j && j <= start).collect(),
    };
    Some(
        between
            .into_iter()
            .step_by(stride.unsigned_abs() as usize)
            .map(|j| Some(j as usize))
            .collect(),
    )
}

fn one_hot(step: &Value, axis: usize, x: &Array) -> Array {
    let mut shape = x.shape.clone();
    shape.insert(axis, step["depth"].as_u64().unwrap() as usize);
    Array::from_fn(shape, |mut index| {
        let position = index.remove(axis);
        step[if x.at(&index).trunc() == position as f64 { "on" } else { "off" }].as_f64().unwrap()
    })
}

fn softmax(axis: usize, x: &Array) -> Array {
    Array::from_fn(x.shape.clone(), |index| {
        let term =
            |position| x.at(&[&index[..axis], &[position], &index[axis + 1..]].concat()).exp();
        x.at(&index).exp() / (0..x.shape[axis]).map(term).sum::<f64>()
    })
}
