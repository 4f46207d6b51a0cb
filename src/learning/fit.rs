//! The picture of the data over the network's predictions on a grid.

use itertools::Itertools;
use serde::Serialize;

use super::answers::Answers;
use super::axis::{LearningAxis, Range, column_title, steady, step_along};
use super::features::Recipe;
use super::iteration::IterationScene;
use super::matrix::{Matrix, key, width_of};
use super::model::FittedModel;
use super::points::{DataPoint, PointRole, Samples, samples};
use super::replay::{Departures, Replay};
use super::rows::{RowFlow, RowTensor};
use crate::error::{Result, refuse};
use crate::writing::notation::{grouped, significant};

/// The sizes to choose from, finest first: points along each side of a grid, and along a curve. A
/// hidden unit uses every third point.
const SIDES: [usize; 4] = [61, 43, 31, 19];
const LENGTHS: [usize; 4] = [241, 181, 121, 61];
const UNIT_STRIDE: usize = 3;
/// In multiplications: what a picture should take, and the most that it may.
const BUDGET: [f64; 2] = [3e7, 2e9];
const MAX_POINTS: usize = 1500;
const MAX_UNITS: usize = 32;
const MAX_LAYERS: usize = 6;
/// More classes than this could not be told apart by colour.
const MAX_CLASSES: usize = 10;
/// The margins around the data and around the targets, as shares of their ranges.
const MARGINS: [f64; 2] = [0.1, 0.2];

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct FitPicture {
    /// One for each column of the data.
    pub axes: Vec<LearningAxis>,
    /// What the curves' heights or the heat map's colours stand for.
    pub height: LearningAxis,
    /// The number of points along each axis of the grid. The first axis changes fastest.
    pub side: usize,
    pub prediction: RowsPlace,
    /// For each output, its values on the grid. They are probabilities if the output stands for
    /// one.
    pub heights: Vec<Vec<f64>>,
    /// Empty for a regression.
    pub classes: Vec<FitClass>,
    pub are_probabilities: bool,
    pub levels: Vec<f64>,
    pub points: Vec<FitPoint>,
    /// The tensors that the points are rows of.
    pub places: Vec<RowsPlace>,
    /// Every tensor that has the batch's rows.
    pub batched: Vec<RowsPlace>,
    pub groups: Vec<FitGroup>,
    pub unit_side: usize,
    pub layers: Vec<HiddenLayer>,
    pub notes: Vec<String>,
}

/// A tensor, and the axis along which its rows lie.
#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct RowsPlace {
    pub tensor: String,
    pub title: String,
    pub shape: Vec<usize>,
    #[cfg_attr(target_family = "wasm", tsify(optional))]
    pub axis: Option<usize>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct FitClass {
    pub target: f64,
    /// On a grid of two axes, how far it leads the others.
    pub leads: Vec<f64>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct FitPoint {
    pub at: Vec<f64>,
    pub target: f64,
    #[cfg_attr(target_family = "wasm", tsify(optional))]
    pub class: Option<usize>,
    /// The number of the class that the network chooses, or else its estimate.
    pub answer: f64,
    pub role: PointRole,
    /// An index into the picture's `places`. `row` is the row in that tensor.
    pub place: usize,
    pub row: usize,
}

/// The training data, or a set that is held out.
#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct FitGroup {
    pub title: String,
    pub is_held_out: bool,
    /// Such as `97 of 100 right`.
    pub score: String,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct HiddenLayer {
    pub place: RowsPlace,
    pub width: usize,
    /// The first few units, each as its values on the coarser grid.
    pub units: Vec<Vec<f64>>,
}

/// The ranges of the two columns, and of the heights.
pub type Ranges = [Option<Range>; 3];

fn place(at: &IterationScene, RowTensor { id, axis }: RowTensor) -> RowsPlace {
    let (tensor, title) = (at.graph.names[id].clone(), at.run.titles().value(id).brief.clone());
    RowsPlace { tensor, title, shape: at.shape(id).into(), axis }
}

/// `recipes` are for a model of more than two columns. The first makes its features.
pub fn fit(model: &FittedModel, recipes: &[Recipe], ranges: &mut Ranges) -> Result<FitPicture> {
    let (rows, at, prediction) = (&model.rows, model.rows.at, model.meeting.prediction);
    let mut samples = samples(model)?;
    let outputs = width_of(at.shape(prediction.id), prediction.axis);
    let answers = Answers::of(model.meeting.meaning, outputs, &samples);
    if answers.classes().len() > MAX_CLASSES {
        refuse!("there are {outputs} classes, and no more than {MAX_CLASSES} can be told apart");
    }
    let mut notes = vec![];
    let count = samples.all.len();
    if count > MAX_POINTS {
        samples.all = thinned(samples.all);
        let [some, all] = [samples.all.len(), count].map(|count| grouped(count as u64));
        notes.push(format!("Of {all} points, {some} are drawn and scored."));
    }
    let places = locate(model, recipes, &mut samples)?;
    let mut axes = axes(model, recipes.first(), &samples);
    for (i, axis) in axes.iter_mut().enumerate() {
        axis.range = steady(&mut ranges[i], places.column(i), MARGINS[0]);
    }

    let hidden = model.hidden_layers();
    let wanted = [prediction].into_iter().chain(hidden.iter().copied().take(MAX_LAYERS));
    let (replay, last_only) =
        (Replay::new(rows, wanted.collect())?, Replay::new(rows, vec![prediction])?);
    let size = |side: usize| side.pow(axes.len() as u32);
    let sides = if axes.len() == 1 { LENGTHS } else { SIDES };
    let is_quick = |&side: &usize| size(side) as f64 * replay.cost <= BUDGET[0];
    let side = sides.into_iter().find_or_last(is_quick).expect("there are some");
    if size(side) as f64 * replay.cost > BUDGET[1] {
        refuse!("the network is too large to run on a grid of points");
    }
    let features = recipes.first().map(Recipe::replay).transpose()?;
    let on_grid = |replay: &Replay, side: usize| {
        let cell = |point: usize, i: usize| {
            step_along(axes[i].range, if i == 0 { point % side } else { point / side }, side)
        };
        let grid = Matrix::from_fn(size(side), axes.len(), &cell);
        replay.on(&match &features {
            Some(features) => features.on(&grid)?.remove(0),
            None => with_bias(model, &grid),
        })
    };
    let unit_side = (side - 1) / UNIT_STRIDE + 1;
    let grid = on_grid(&last_only, side)?.remove(0);
    let units = if hidden.is_empty() { vec![] } else { on_grid(&replay, unit_side)?.split_off(1) };
    let data = samples.all.iter().flat_map(|sample| sample.data.iter().copied());
    let at_points =
        last_only.on(&Matrix { width: model.batch.width, cells: data.collect() })?.remove(0);

    notes.extend(remarks(replay.departures).map(String::from));
    if matches!(answers, Answers::Numbers) && outputs > 1 {
        notes.push(format!("This is the first of {outputs} outputs."));
    }
    if hidden.len() > MAX_LAYERS {
        notes.push(format!("These are the first {MAX_LAYERS} of {} hidden layers.", hidden.len()));
    }
    if grid.cells.iter().any(|cell| !cell.is_finite()) {
        let is_all = !grid.cells.iter().any(|cell| cell.is_finite());
        let extent =
            if is_all { "everywhere, so only the data is drawn" } else { "where it is blank" };
        notes.push(format!("The prediction is NaN or infinite {extent}."));
    }

    let source = |sample: &DataPoint| {
        if sample.role == PointRole::Batch { prediction } else { sample.source }
    };
    let sources = samples.all.iter().map(source).unique_by(|own| own.id).collect_vec();
    let point = |(i, sample): (usize, &DataPoint)| FitPoint {
        at: places.row(i).into(),
        target: sample.target,
        class: answers.class_of(sample.target),
        answer: match answers {
            Answers::Numbers => at_points.row(i)[0],
            _ => answers.chosen(at_points.row(i)).map_or(f64::NAN, |class| class as f64),
        },
        role: sample.role,
        place: sources.iter().position(|own| own.id == source(sample).id).expect("it is one"),
        row: sample.row,
    };
    let points = samples.all.iter().enumerate().map(point).collect_vec();
    let leads = if axes.len() == 2 { answers.leads(&grid) } else { vec![] };
    let leads = leads.into_iter().chain(std::iter::repeat(vec![]));
    let layer = |(&batch, units): (&RowTensor, Matrix)| HiddenLayer {
        place: place(at, batch),
        width: units.width,
        units: (0..units.width.min(MAX_UNITS)).map(|unit| units.column(unit).collect()).collect(),
    };
    let is_function = |&id: &usize| matches!(rows.flows[id], RowFlow::Function(..));
    let batched = at.graph.tensors().filter(is_function).filter_map(|id| rows.batch(id));
    Ok(FitPicture {
        height: height(model, &samples, answers, axes.len(), &mut ranges[2]),
        side,
        prediction: place(at, prediction),
        heights: answers.heights(&grid),
        classes: answers
            .classes()
            .into_iter()
            .zip(leads)
            .map(|(target, leads)| FitClass { target, leads })
            .collect(),
        are_probabilities: answers.are_probabilities(),
        levels: answers.levels(),
        groups: groups(at, &samples, &points, answers),
        points,
        places: sources.into_iter().map(|own| place(at, own)).collect(),
        batched: batched.chain([model.meeting.target]).map(|own| place(at, own)).collect(),
        unit_side,
        layers: hidden.iter().zip(units).map(layer).collect(),
        notes,
        axes,
    })
}

/// Keeps evenly spaced samples. Those from the whole data are chosen by their rows there, so that
/// the same ones stay from batch to batch.
fn thinned(all: Vec<DataPoint>) -> Vec<DataPoint> {
    let stride = all.len().div_ceil(MAX_POINTS);
    let is_small = all.iter().filter(|own| own.role == PointRole::Batch).count() <= MAX_POINTS / 4;
    let is_kept = |own: &DataPoint| {
        own.row.is_multiple_of(stride) || (own.role == PointRole::Batch && is_small)
    };
    all.into_iter().filter(is_kept).collect()
}

/// Where each sample lies in the picture. Those with no place, or no target, are taken out.
fn locate(model: &FittedModel, recipes: &[Recipe], samples: &mut Samples) -> Result<Matrix> {
    let origins = recipes.first().map(|first| first.origins(recipes)).transpose()?;
    let mut places = Matrix::default();
    samples.all.retain(|sample| {
        let place = match &origins {
            Some(origins) => origins.get(&key(&sample.data)).cloned(),
            None => Some(model.columns.iter().map(|&column| sample.data[column]).collect()),
        };
        let is_drawn =
            |place: &Vec<f64>| place.iter().chain([&sample.target]).all(|own| own.is_finite());
        let Some(place) = place.filter(is_drawn) else { return false };
        places.width = place.len();
        places.cells.extend(place);
        true
    });
    if samples.all.is_empty() {
        refuse!("every row of the data has NaN or infinity in it");
    }
    Ok(places)
}

fn with_bias(model: &FittedModel, grid: &Matrix) -> Matrix {
    let cell = |point, column| {
        model.columns.iter().position(|&own| own == column).map_or(1.0, |i| grid.row(point)[i])
    };
    Matrix::from_fn(grid.len(), model.batch.width, &cell)
}

/// The picture's axes, whose ranges are not set yet.
fn axes(model: &FittedModel, recipe: Option<&Recipe>, samples: &Samples) -> Vec<LearningAxis> {
    let whole = samples.whole.map(|[data, _]| vec![data]).filter(|_| model.rows.data.len() == 1);
    let (at, data) = match recipe {
        Some(recipe) => (recipe.rows.at, recipe.rows.data.clone()),
        None => (model.rows.at, whole.unwrap_or(model.rows.data.clone())),
    };
    let columns = data.iter().flat_map(|&RowTensor { id, axis }| {
        (0..width_of(at.shape(id), axis)).map(move |column| LearningAxis {
            title: column_title(at, id, axis, column),
            range: [0.0; 2],
            tensors: at.holders(id).into(),
            column,
        })
    });
    let is_drawn = |(i, _): &(usize, LearningAxis)| recipe.is_some() || model.columns.contains(i);
    columns.enumerate().filter(is_drawn).map(|(_, axis)| axis).collect()
}

fn height(
    model: &FittedModel,
    samples: &Samples,
    answers: Answers,
    columns: usize,
    kept: &mut Option<Range>,
) -> LearningAxis {
    let (at, RowTensor { id, axis }) =
        (model.rows.at, samples.whole.map_or(model.meeting.target, |own| own[1]));
    let (targets, margin) =
        (samples.all.iter().map(|own| own.target), if columns == 1 { MARGINS[1] } else { 0.0 });
    let (title, range) = match answers {
        Answers::Numbers => (column_title(at, id, axis, 0), steady(kept, targets, margin)),
        _ if answers.are_probabilities() => ("probability".into(), [-0.1, 1.1]),
        _ => {
            let ends = [answers.classes()[0], 1.0].into_iter();
            (at.run.title(model.meeting.prediction.id).into(), steady(kept, ends, 2.0 * margin))
        }
    };
    let tensors = if matches!(answers, Answers::Numbers) { at.holders(id).into() } else { vec![] };
    LearningAxis { title, range, tensors, column: 0 }
}

fn groups(
    at: &IterationScene,
    samples: &Samples,
    points: &[FitPoint],
    answers: Answers,
) -> Vec<FitGroup> {
    let set_of =
        |sample: &DataPoint| (sample.role == PointRole::HeldOut).then_some(sample.source.id);
    let group = |set: Option<usize>| {
        let own = samples.all.iter().zip(points).filter(|(sample, _)| set_of(sample) == set);
        let own = own.map(|(_, point)| point).collect_vec();
        let score = if let Answers::Numbers = answers {
            let squares: f64 = own.iter().map(|point| (point.answer - point.target).powi(2)).sum();
            format!("RMS error {}", significant((squares / own.len() as f64).sqrt(), 3))
        } else {
            let classes = own.iter().filter_map(|point| Some((point.class? as f64, point.answer)));
            let right = classes.clone().filter(|(class, answer)| class == answer).count();
            format!("{} of {} right", grouped(right as u64), grouped(classes.count() as u64))
        };
        let id = set.or(samples.whole.map(|[data, _]| data.id));
        let title = id.map_or("this batch", |id| at.run.title(id)).into();
        FitGroup { title, is_held_out: set.is_some(), score }
    };
    samples.all.iter().map(set_of).unique().sorted().map(group).collect()
}

fn remarks(departures: Departures) -> impl Iterator<Item = &'static str> {
    let all = [
        (departures.leaves_out_dropout, "It is drawn without dropout, as in evaluation."),
        (
            departures.uses_running_statistics,
            "Batch norm uses its running statistics, as in evaluation.",
        ),
        (
            departures.holds_statistics,
            "What is taken over the rows, such as a mean, keeps this batch’s value.",
        ),
    ];
    all.into_iter().filter(|(is_so, _)| *is_so).map(|(_, remark)| remark)
}
