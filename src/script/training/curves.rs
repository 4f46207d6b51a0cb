//! The history of each scalar that the code computes, by iteration.

use std::rc::Rc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::clock::{Closing, Iteration};
use crate::python::{Machine, NumberReading, ReadNumber};
use crate::script::arrays::ArrayId;
use crate::script::graph::{Id, RunGraph};
use crate::script::runtime::Runtime;

/// The most numbers that are watched, and the most of those that get a curve by changing.
const MAX_WATCHED: usize = 1024;
const MAX_CURVES: usize = 64;
/// A curve with this many points is thinned out.
const MAX_POINTS: usize = 1 << 15;

pub struct Curves {
    code: Rc<str>,
    watched: IndexMap<String, Watched, FxBuildHasher>,
    /// The name of the loss at each place that has a backward pass.
    losses: Vec<String>,
    changing: usize,
    /// How many iterations there were, once the program has ended.
    count: Option<usize>,
    /// Two buffers that are reused: the paths joined together, and each reading with the end of its
    /// path.
    paths: String,
    readings: Vec<(usize, NumberReading)>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Curve {
    /// A variable, a path such as `losses[-1]`, or an expression as it is written.
    pub name: String,
    /// Whether an iteration's gradients start from it.
    pub is_loss: bool,
    pub is_whole: bool,
    /// The curve has a point in each iteration that worked out its number.
    pub iterations: Vec<u32>,
    pub values: Vec<f64>,
}

struct Watched {
    curve: Curve,
    /// The latest reading: its iteration, its bits, and a version that tells it from an earlier,
    /// equal one.
    latest: (usize, u64, usize),
    has_changed: bool,
}

#[derive(Clone, Copy)]
struct CurvePoint {
    value: f64,
    version: usize,
    is_whole: bool,
    is_loss: bool,
    /// Whether it is a plain number that the code has assigned since the last iteration closed.
    is_assigned: bool,
}

impl CurvePoint {
    fn new(value: f64, version: usize) -> Self {
        Self { value, version, is_whole: false, is_loss: false, is_assigned: false }
    }

    /// None if the tensor is not one number, or cannot be worked out. The program will meet that
    /// error itself.
    fn of(graph: &mut RunGraph, id: Id) -> Option<Self> {
        let is_whole = Some(&graph[id].signature).filter(|of| of.size() == 1)?.dtype;
        let value = graph.cells(id).ok()?.cells().ok()?.number(0);
        Some(Self { is_whole: !is_whole.is_float(), ..Self::new(value, id.0) })
    }
}

impl Curves {
    pub fn new(code: Rc<str>) -> Self {
        let (watched, losses, paths, readings) = Default::default();
        Self { code, watched, losses, changing: 0, count: None, paths, readings }
    }

    /// The losses, and then whatever else has changed.
    pub fn all(&self) -> Vec<Curve> {
        let shown =
            self.watched.values().filter(|own| own.has_changed).map(|own| own.curve.clone());
        shown.sorted_by_key(|curve| (!curve.is_loss, curve.is_whole)).collect()
    }

    pub fn bytes(&self) -> u64 {
        self.watched.values().map(|own| 12 * own.curve.values.capacity() as u64).sum()
    }

    /// Adds a point for a number that the code has no variable for, such as the learning rate.
    pub fn chart(&mut self, name: &str, iteration: usize, value: f64) {
        self.add(name, iteration, CurvePoint::new(value, iteration));
    }

    /// Adds the points of an iteration that is closing. `iteration` is None once the program has
    /// ended.
    pub fn note(&mut self, m: &mut Machine, iteration: Option<&Iteration>) {
        let (mut paths, mut readings) =
            (std::mem::take(&mut self.paths), std::mem::take(&mut self.readings));
        m.readings(&mut |path, reading| {
            paths.push_str(path);
            readings.push((paths.len(), reading));
        });
        // A plain number that was assigned before this statement belongs to the previous iteration.
        let first_statement = match iteration.map(|own| &own.closing) {
            Some(Closing::Pass { .. }) => m.start_of_new_turn().unwrap_or(0),
            Some(Closing::Turn { .. }) => 0,
            None => u64::MAX,
        };
        m.watch_assignments();
        let runtime = Runtime::of(m);
        let (number, mut seen, mut from) = (runtime.clock.closed, vec![], 0);
        self.count = iteration.is_none().then_some(number);
        let loss = iteration.and_then(|own| match own.closing {
            Closing::Pass { place, .. } => Some((runtime.record.backward.as_ref()?.y, place)),
            Closing::Turn { loss, .. } => Some((loss?, 0)),
        });
        seen.extend(loss.and_then(|(y, place)| self.note_loss(runtime, y, place)));
        // A tensor made after the last backward pass and before this turn, such as a clipped norm,
        // belongs to the previous iteration.
        let tail = runtime.clock.start..iteration.map_or(runtime.graph.end(), |own| own.start);
        let is_weight =
            |id| iteration.iter().flat_map(|own| &own.weights).any(|own| own.node == id);
        let number_of =
            |id: Id| number.saturating_sub(usize::from(tail.contains(&id) && !is_weight(id)));
        for (to, reading) in readings.drain(..) {
            let is_earlier = reading.assigned_at.is_some_and(|at| at < first_statement);
            let mut number = number.saturating_sub(is_earlier.into());
            let is_assigned = reading.assigned_at.is_some();
            let plain = |value, is_whole| CurvePoint {
                is_whole,
                is_assigned,
                ..CurvePoint::new(value, reading.len)
            };
            let point = match reading.number {
                ReadNumber::Float(value) => Some(plain(value, false)),
                ReadNumber::Whole(whole) => Some(plain(whole as f64, true)),
                ReadNumber::Foreign(array) => runtime.latest(ArrayId(array)).and_then(|id| {
                    let point =
                        CurvePoint::of(&mut runtime.graph, id).filter(|_| !seen.contains(&id))?;
                    seen.push(id);
                    number = number_of(id);
                    Some(point)
                }),
            };
            point.into_iter().for_each(|point| self.add(&paths[from..to], number, point));
            from = to;
        }
        paths.clear();
        (self.paths, self.readings) = (paths, readings);
        self.note_expressions(runtime, &seen, &number_of);
    }

    fn note_loss(&mut self, runtime: &mut Runtime, y: Id, place: usize) -> Option<Id> {
        if place == self.losses.len() {
            let stem = runtime.graph[y].variable.as_deref().unwrap_or("loss");
            let calls = runtime.clock.places.get_index(place);
            let line = calls.and_then(|calls| calls.last()).map_or(0, |at| at.line_in(&self.code));
            let names =
                [stem.into(), format!("{stem} (line {line})"), format!("{stem} {}", place + 1)];
            self.losses.push(names.into_iter().find_or_last(|name| !self.losses.contains(name))?);
        }
        let point = CurvePoint { is_loss: true, ..CurvePoint::of(&mut runtime.graph, y)? };
        let point = CurvePoint { version: runtime.clock.closed, ..point };
        self.add(&self.losses.get(place)?.clone(), runtime.clock.closed, point);
        Some(y)
    }

    /// Adds points for scalars that no variable holds any more, as in a function that has returned.
    /// Only an expression's latest value counts.
    fn note_expressions(
        &mut self,
        runtime: &mut Runtime,
        seen: &[Id],
        number_of: &dyn Fn(Id) -> usize,
    ) {
        let Runtime { graph, record, clock, .. } = runtime;
        let (code, mut places) = (self.code.clone(), vec![]);
        for &(span, id) in record.expressions.iter().skip(clock.sightings).rev() {
            let node = &graph[id];
            if node.signature.size() == 1
                && node.computed().is_some()
                && !(id < clock.start
                    || node.is_stop()
                    || seen.contains(&id)
                    || places.contains(&span))
            {
                places.push(span);
                let name = node.variable.clone().unwrap_or_else(|| {
                    format!("{:.60}", span.of(&code).split_whitespace().join(" "))
                });
                CurvePoint::of(graph, id)
                    .into_iter()
                    .for_each(|point| self.add(&name, number_of(id), point));
            }
        }
    }

    fn add(&mut self, name: &str, iteration: usize, point: CurvePoint) {
        let CurvePoint { value, version, is_whole, is_loss, is_assigned } = point;
        // At the end of the program, a curve that already has a point for the last iteration gets
        // this one after it.
        let is_taken = self.count == Some(iteration + 1)
            && self.watched.get(name).is_some_and(|own| own.latest.0 == iteration);
        let iteration = iteration + usize::from(is_taken);
        let (latest, has_room) =
            ((iteration, value.to_bits(), version), self.watched.len() < MAX_WATCHED);
        // The loss replaces any earlier curve of the same name, which would tell nothing more.
        let earlier = self.watched.get_mut(name).filter(|own| own.curve.is_loss || !is_loss);
        let Some(own) = earlier else {
            let (iterations, values) = (vec![iteration as u32], vec![value]);
            let curve = Curve { name: name.into(), is_loss, is_whole, iterations, values };
            let watched = Watched { curve, latest, has_changed: is_loss };
            self.watched.extend(has_room.then(|| (name.into(), watched)));
            return;
        };
        let (then, bits, old_version) = own.latest;
        let is_stale = !is_assigned && (bits, old_version) == (latest.1, version);
        if own.curve.is_loss != is_loss || is_stale {
            return;
        }
        if iteration <= then {
            // An accuracy that starts as 0 and is then worked out has the later value.
            if is_assigned && own.curve.iterations.last() == Some(&(iteration as u32)) {
                own.curve.values.pop();
                own.curve.values.push(value);
                (own.latest, own.curve.is_whole) = (latest, own.curve.is_whole && is_whole);
            }
            return;
        }
        if !own.has_changed && bits != latest.1 && self.changing < MAX_CURVES {
            (own.has_changed, self.changing) = (true, self.changing + 1);
        }
        own.latest = latest;
        own.curve.is_whole &= is_whole;
        if own.has_changed {
            own.push(iteration, value, (then, f64::from_bits(bits)));
        }
    }
}

impl Watched {
    /// Adds a point. Equal points are not kept until the number first changes, and `before` is the
    /// last of those.
    fn push(&mut self, iteration: usize, value: f64, before: (usize, f64)) {
        let Curve { iterations, values, .. } = &mut self.curve;
        if iterations.len() == 1 && iterations[0] as usize != before.0 {
            iterations.push(before.0 as u32);
            values.push(before.1);
        }
        iterations.push(iteration as u32);
        values.push(value);
        if values.len() >= MAX_POINTS {
            self.curve.thin_out();
        }
    }
}

impl Curve {
    /// Keeps the least and the greatest point of each stretch of iterations, so that no spike is lost.
    fn thin_out(&mut self) {
        let last = self.iterations.last().copied().unwrap_or(0);
        let width = (last / (MAX_POINTS / 4) as u32 + 1).next_power_of_two();
        let points = self.iterations.iter().copied().zip(self.values.iter().copied()).collect_vec();
        (self.iterations, self.values) = (vec![], vec![]);
        for stretch in points.chunk_by(|a, b| a.0 / width == b.0 / width) {
            // A NaN sorts to one end or the other.
            let order = |a: &usize, b: &usize| stretch[*a].1.total_cmp(&stretch[*b].1);
            let (least, greatest) =
                ((0..stretch.len()).min_by(order), (0..stretch.len()).max_by(order));
            for i in [least.min(greatest), least.max(greatest)].into_iter().flatten().dedup() {
                self.iterations.push(stretch[i].0);
                self.values.push(stretch[i].1);
            }
        }
    }
}
