//! The path of one or two parameters over the loss.

use itertools::Itertools;
use serde::Serialize;

use super::axis::{LearningAxis, Range, column_title, extent, step_along};
use super::iteration::IterationScene;
use super::matrix::numbers;
use super::surface::{Makings, Surface};
use crate::error::{Result, refuse};
use crate::tensor::Tensor;

const SIDES: [usize; 4] = [57, 41, 29, 19];
const LENGTHS: [usize; 4] = [241, 181, 121, 61];
/// In multiplications: what a surface should take once, what it should take anew for each batch,
/// and the most that it may.
const BUDGET: [f64; 3] = [1e8, 2e7, 2e9];
const LEVELS: usize = 12;
/// The window grows by this factor at a time. `MOST_GROWTHS` says how often, for a path that rises
/// and for one that falls.
const GROWTH: f64 = 1.5;
const MOST_GROWTHS: [i32; 2] = [2, 14];
/// A path of minibatches has diverged once a parameter is this many times the size of the start.
const FARTHEST: f64 = 100.0;
/// A path has no two points in a row that are nearer than this share of the window.
const NEAREST: f64 = 1e-3;

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct LandscapePicture {
    /// An axis for each parameter. Two axes have the same scale, so that the gradient is at right
    /// angles to the contours.
    pub axes: Vec<LearningAxis>,
    pub height: LearningAxis,
    /// The number of points along each axis of the grid of `losses`. The first axis changes
    /// fastest.
    pub side: usize,
    pub losses: Vec<f64>,
    /// A number that changes whenever the losses do.
    pub stamp: u32,
    pub levels: Vec<f64>,
    /// From the start up to the present point, for as long as the parameters are finite.
    pub path: Vec<PathStop>,
    pub here: Vec<f64>,
    pub loss: f64,
    pub gradient: Vec<f64>,
    #[cfg_attr(target_family = "wasm", tsify(optional))]
    pub minimum: Option<Vec<f64>>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct PathStop {
    pub iteration: usize,
    /// Both parameters, or the only one and the loss.
    pub at: [f64; 2],
}

/// The part of the landscape that is drawn. It is kept, so that the picture stays steady and need
/// not be worked out again.
pub struct Viewport {
    start: Vec<f64>,
    centre: Vec<f64>,
    reach: f64,
    growths: i32,
    /// The window has made room for the path up to this iteration.
    seen: usize,
    minimum: Option<Vec<f64>>,
    /// Whether the surface has differed between two iterations.
    changes: bool,
    /// The levels, and the range of the heights.
    scale: Option<(Vec<f64>, Range)>,
    drawn: Option<(Makings, usize, Vec<f64>)>,
    stamp: u32,
}

impl Viewport {
    /// The window depends only on the start and the minimum, so it is the same at any learning
    /// rate.
    fn new(surface: &Surface, start: Vec<f64>) -> Self {
        let minimum = surface.minimum_from(&start);
        let largest =
            |numbers: &mut dyn Iterator<Item = f64>| numbers.map(f64::abs).fold(0.0, f64::max);
        let (centre, reach) = match &minimum {
            Some(minimum) => {
                let ways = || start.iter().zip(minimum).map(|(from, to)| to - from);
                let share = if start.len() == 1 { 1.0 } else { 0.8 };
                let centre = start.iter().zip(ways()).map(|(from, way)| from + share * way);
                (centre.collect(), 1.3 * share * largest(&mut ways()))
            }
            None => (start.clone(), largest(&mut start.iter().copied()).max(1.0)),
        };
        let (scale, drawn) = (None, None);
        Self {
            start,
            centre,
            reach,
            growths: 0,
            seen: 0,
            minimum,
            changes: false,
            scale,
            drawn,
            stamp: 0,
        }
    }

    fn ranges(&self) -> Vec<Range> {
        let reach = self.reach * GROWTH.powi(self.growths);
        self.centre.iter().map(|centre| [centre - reach, centre + reach]).collect()
    }

    fn holds(&self, point: &[f64]) -> bool {
        self.ranges().iter().zip(point).all(|(&[low, high], own)| (low..=high).contains(own))
    }

    /// The minimum of one minibatch may lie far from any that the path goes to, so this frames the
    /// path itself, as far as it has not diverged.
    fn frame_path(&mut self, path: &[(usize, Vec<f64>)]) {
        let size = self.start.iter().fold(1.0, |most: f64, own| most.max(own.abs()));
        let is_near = |point: &&Vec<f64>| point.iter().all(|own| own.abs() <= FARTHEST * size);
        let points = path.iter().map(|(_, point)| point).take_while(is_near).collect_vec();
        if self.drawn.is_some() && points.iter().all(|point| self.holds(point)) {
            return;
        }
        let along = |axis: usize| extent(points.iter().map(|point| point[axis]));
        let ranges = (0..self.start.len()).filter_map(along).collect_vec();
        let half = ranges.iter().map(|[low, high]| (high - low) / 2.0).fold(0.0, f64::max);
        self.centre = ranges.iter().map(|[low, high]| (low + high) / 2.0).collect();
        self.reach = if half > 0.0 { 1.3 * half } else { size / 4.0 };
        (self.growths, self.scale, self.drawn, self.changes) = (0, None, None, true);
    }

    fn make_room(&mut self, surface: &Surface, path: &[(usize, Vec<f64>)]) {
        let (before, seen, at_first) = (self.growths, self.seen, surface.loss_at(&self.start));
        for (iteration, point) in path.iter().filter(|(iteration, _)| *iteration >= seen) {
            if !self.holds(point) {
                let most = MOST_GROWTHS[usize::from(surface.loss_at(point) < at_first)];
                while self.growths < most && !self.holds(point) {
                    self.growths += 1;
                }
            }
            self.seen = iteration + 1;
        }
        if self.growths > before {
            (self.scale, self.drawn) = (None, None);
        }
    }

    fn redraw(&mut self, surface: &Surface) -> Result<()> {
        let makings = surface.makings()?;
        match &self.drawn {
            Some((known, ..)) if *known == makings => return Ok(()),
            drawn => self.changes |= drawn.is_some(),
        }
        let (ranges, cost) = (self.ranges(), surface.cost());
        let size = |side: usize| side.pow(ranges.len() as u32);
        let is_quick =
            |&side: &usize| size(side) as f64 * cost <= BUDGET[usize::from(self.changes)];
        let sides = if ranges.len() == 1 { LENGTHS } else { SIDES };
        let side = sides.into_iter().find_or_last(is_quick).expect("there are some");
        let loss = |i: usize| {
            let point = ranges.iter().zip([i % side, i / side]);
            surface.loss_at(&point.map(|(&range, i)| step_along(range, i, side)).collect_vec())
        };
        let losses = (0..size(side)).map(loss).collect_vec();
        self.scale.get_or_insert_with(|| scale_of(&losses));
        (self.drawn, self.stamp) = (Some((makings, side, losses)), self.stamp + 1);
        Ok(())
    }
}

/// Chooses the contour levels. The area within a level grows as a square, so a bowl has evenly
/// spaced rings, and a narrow valley gets its share of them.
fn scale_of(losses: &[f64]) -> (Vec<f64>, Range) {
    let sorted = losses
        .iter()
        .copied()
        .filter(|loss| loss.is_finite())
        .sorted_by(f64::total_cmp)
        .collect_vec();
    let level = |i: usize| {
        let share = (i as f64 / (LEVELS + 1) as f64).powi(2);
        sorted.get((share * sorted.len() as f64) as usize).copied()
    };
    let [low, high] = extent(sorted.iter().copied()).unwrap_or([0.0, 1.0]);
    let room = if high > low { 0.08 * (high - low) } else { 1.0 };
    ((1..=LEVELS).filter_map(level).dedup().collect(), [low - room, high + room])
}

/// `history` gives a weight's values by iteration, and `now` is the iteration on show.
pub fn landscape(
    at: &IterationScene,
    surface: &Surface,
    history: &dyn Fn(usize) -> Vec<(usize, Tensor)>,
    now: usize,
    is_of_minibatch: bool,
    kept: &mut Option<Viewport>,
) -> Result<LandscapePicture> {
    let here = surface.here()?;
    if surface.cost() * SIDES[SIDES.len() - 1].pow(2) as f64 > BUDGET[2] {
        refuse!("the loss takes too long to work out on a grid of weights");
    }
    let mut path = std::collections::BTreeMap::<usize, Vec<f64>>::new();
    for (iteration, value) in surface.weights.iter().flat_map(|own| history(own[0])) {
        path.entry(iteration).or_default().extend(numbers(&value)?);
    }
    let stride = path.keys().tuple_windows().map(|(a, b)| b - a).min().unwrap_or(1);
    path.insert(now, here.clone());
    let is_sound =
        |point: &[f64]| point.len() == here.len() && point.iter().all(|own| own.is_finite());
    let path = path.into_iter().filter(|(_, point)| is_sound(point)).collect_vec();
    let Some((_, start)) = path.first() else {
        refuse!("the weights are NaN or infinite from the start")
    };

    kept.take_if(|window| window.start != *start);
    let window = kept.get_or_insert_with(|| Viewport::new(surface, start.clone()));
    if is_of_minibatch {
        window.frame_path(&path);
    } else {
        window.make_room(surface, &path);
    }
    window.redraw(surface)?;
    let (ranges, (_, side, losses)) =
        (window.ranges(), window.drawn.as_ref().expect("it was drawn"));
    let (levels, range) = window.scale.clone().expect("it was drawn");

    let (mut stops, nearest) = (Vec::<PathStop>::new(), NEAREST * (ranges[0][1] - ranges[0][0]));
    for (iteration, point) in path.iter().filter(|(iteration, _)| *iteration <= now) {
        let is_apart =
            |last: &PathStop| point.iter().zip(last.at).any(|(a, b)| (a - b).abs() > nearest);
        if *iteration == now || stops.last().is_none_or(is_apart) {
            let second = point.get(1).copied().unwrap_or_else(|| surface.loss_at(point));
            stops.push(PathStop { iteration: *iteration, at: [point[0], second] });
        }
    }
    let notes = [
        (!is_sound(&here), "The weights have become NaN or infinite.".into()),
        (is_sound(&here) && !window.holds(&here), "The weights have left the picture.".into()),
        (
            window.changes,
            "The loss differs between iterations, and this is the present one’s.".into(),
        ),
        (stride > 1, format!("The path has one point in {stride} iterations.")),
    ];
    let cells =
        surface.weights.iter().flat_map(|&[id, _]| (0..at.value(id).size()).map(move |i| (id, i)));
    let axis = |((id, column), range)| LearningAxis {
        title: column_title(at, id, None, column),
        range,
        tensors: vec![],
        column,
    };
    Ok(LandscapePicture {
        axes: cells.zip(ranges).map(axis).collect(),
        height: LearningAxis {
            title: loss_title(at, surface.loss),
            range,
            tensors: vec![],
            column: 0,
        },
        side: *side,
        losses: losses.clone(),
        stamp: window.stamp,
        levels,
        path: stops,
        loss: surface.loss_at(&here),
        gradient: surface.gradient_at(&here)?,
        minimum: window.minimum.clone().filter(|_| !window.changes),
        notes: notes.into_iter().filter(|(is_so, _)| *is_so).map(|(_, note)| note).collect(),
        here,
    })
}

fn loss_title(at: &IterationScene, loss: usize) -> String {
    at.clue(loss).and_then(|clue| clue.variable.clone()).unwrap_or("loss".into())
}
