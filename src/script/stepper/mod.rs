//! Goes through a program statement by statement, forward and back.

mod stops;
#[cfg(test)]
mod tests;

use std::mem::take;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use self::stops::{Pause, Stops};
use super::arrays::ArrayId;
use super::graph::Id;
use super::runtime::Runtime;
use super::{Position, Script, Training};
use crate::error::{Result, Span, refuse};
use crate::python::{Activation, Machine, RunState, Underway};
use crate::tensor::{Signature, shape};

/// Statements past these cannot be stepped to.
const MAX_STOPS: usize = 1 << 16;
/// Going back starts again from the nearest of at most so many copies of the machine.
const MAX_COPIES: usize = 16;
/// The most runs of one statement that are listed, around the present one.
const MAX_VISITS: usize = 200;

pub struct Stepper {
    script: Arc<Script>,
    stops: Stops,
    /// Whether the program goes on past the last stop.
    is_cut: bool,
    /// The type and shape of each tensor, by its number in the run.
    signatures: FxHashMap<usize, Signature>,
    /// Copies of the machine, paused at evenly spaced stops from the first on.
    copies: Vec<Machine>,
    spacing: usize,
    /// The stop that was last asked for, and the machine that is paused there.
    current: (usize, Machine),
}

/// The state of the program at one stop. Its offsets count UTF-16 units, as JavaScript's do.
#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(rename = "CodeMoment"))]
#[serde(rename_all = "camelCase")]
pub struct Moment {
    pub stop: usize,
    /// How many stops there are. At the stop with this number the program has ended, unless it was
    /// cut short.
    pub stops: usize,
    pub is_cut: bool,
    /// The calls that are under way, the program first.
    pub calls: Vec<CallInHand>,
    pub printed: String,
    /// The nearest stops before and after this one that are not inside a deeper call.
    pub previous_here: Option<usize>,
    pub next_here: Option<usize>,
    /// The times that the statement ran, and how many there are in all.
    pub visits: Vec<Visit>,
    pub visit_count: usize,
    /// What each statement and each expression gives, in the calls that belong with this moment.
    pub shapes: Vec<Sighted>,
    pub expressions: Vec<Sighted>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Sighted {
    pub from: usize,
    pub to: usize,
    pub text: String,
    /// An expression's name in the scene, if the scene has it.
    pub tensor: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct CallInHand {
    pub function: Option<String>,
    #[cfg_attr(target_family = "wasm", tsify(type = "CodeSpan"))]
    pub span: Span,
    #[cfg_attr(target_family = "wasm", tsify(type = "CodeVariable[]"))]
    pub variables: Vec<Variable>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(rename = "CodeVariable"))]
pub struct Variable {
    pub name: String,
    pub text: String,
    /// The name in the scene of the tensor that it holds, if the scene has it.
    pub tensor: Option<String>,
}

/// One time that a statement ran.
#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Visit {
    /// Counted from 1.
    pub number: usize,
    pub stop: usize,
    pub called_from: Option<usize>,
    pub layer: Option<String>,
}

impl Stepper {
    /// Runs the code again, as far as it goes. For one iteration of training, it runs from the
    /// previous backward pass to the next.
    pub fn new(script: Arc<Script>, training: &mut Training) -> Result<Self> {
        let (first, last) = match script.position {
            Position::Iteration(iteration) => (iteration, iteration + 1),
            Position::Closing => (training.finished_iterations()?, usize::MAX),
            Position::Whole | Position::Early => (0, usize::MAX),
        };
        let machine = training.machine_before(first)?;
        shape::with_values(script.conditions.has_values, || {
            Ok(Self::recorded(script, machine, last))
        })
    }

    fn recorded(script: Arc<Script>, mut machine: Machine, last: usize) -> Self {
        let record = &mut Runtime::of(&mut machine).record;
        (record.expressions, record.statements) = Default::default();
        let (mut stops, mut copies, mut spacing) = (Stops::default(), vec![], 256);
        let (mut within, mut is_cut) = (vec![], false);
        for pause in 0.. {
            let is_paused = machine.resume(pause.min(1)) == Ok(RunState::Paused);
            let record = &mut Runtime::of(&mut machine).record;
            for (span, node) in take(&mut record.expressions) {
                stops.note_expression(span, node);
            }
            for (span, node) in take(&mut record.statements) {
                stops.note_result(span, node);
            }
            if !is_paused {
                break;
            }
            let Some(upcoming) = machine.upcoming() else { continue };
            let count = stops.0.len();
            if count == MAX_STOPS || Runtime::of(&mut machine).clock.closed > last {
                is_cut = true;
                break;
            }
            if count == MAX_COPIES * spacing {
                (copies, spacing) = (copies.into_iter().step_by(2).collect(), 2 * spacing);
            }
            copies.extend((count % spacing == 0).then(|| machine.clone()));
            stops.push(pause, upcoming, machine.is_entering());
            within.push(machine.underway().iter().filter_map(Underway::layer).collect_vec());
        }
        // A layer is known to the run only once it has made a tensor.
        let scopes = &Runtime::of(&mut machine).scopes;
        for (stop, within) in stops.0.iter_mut().zip(within) {
            stop.scope = scopes.find(within);
        }
        let nodes = &Runtime::of(&mut machine).graph.nodes;
        let signatures = nodes.iter().map(|(id, node)| (id, node.signature.clone())).collect();
        copies.push(machine.clone());
        let current = (stops.0.len(), machine);
        Self { script, stops, is_cut, signatures, copies, spacing, current }
    }

    /// Finds a stop at the statement on the line of `offset`: the one that belongs with the stop
    /// `near`, or else the nearest. The offset counts UTF-16 units.
    pub fn stop_at(&self, offset: usize, near: usize) -> Option<usize> {
        let (code, all) = (&self.script.code, &self.stops.0);
        let mut units = 0;
        let mut letters = code.char_indices().skip_while(|(_, letter)| {
            units += letter.len_utf16();
            units <= offset
        });
        let at = letters.next().map_or(code.len(), |(at, _)| at);
        let line_end = code[at..].find('\n').map_or(code.len(), |length| at + length);
        let line_start = code[..at].rfind('\n').map_or(0, |end| end + 1);
        let spans = all.iter().map(|stop| stop.span);
        let innermost = spans
            .filter(|span| span.from <= line_end && line_start < span.to)
            .max_by_key(|span| span.from)?;
        let is_it = |&stop: &usize| all[stop].span == innermost;
        let nearest = || (0..all.len()).filter(is_it).min_by_key(|stop| stop.abs_diff(near));
        self.stops.around(near).into_iter().find(is_it).or_else(nearest)
    }

    pub fn moment(&mut self, stop: usize) -> Result<Moment> {
        let has_values = self.script.conditions.has_values;
        let mut machine = shape::with_values(has_values, || self.machine_at(stop))?;
        let all = &self.stops.0;
        let depth = all.get(stop).map_or(0, |own| own.depth);
        let is_here = |own: &Pause| own.depth <= depth;
        let after = all.iter().skip(stop + 1).position(is_here);
        let around = self.stops.around(stop).into_iter().map(|own| &all[own]).collect_vec();
        let expressions = around.iter().flat_map(|own| &own.expressions);
        let (visits, visit_count) = self.visits(stop);
        Ok(Moment {
            stop,
            stops: all.len(),
            is_cut: self.is_cut,
            calls: self.calls(&mut machine),
            printed: machine.printed().into(),
            previous_here: all[..stop].iter().rposition(is_here),
            next_here: (stop < all.len()).then(|| after.map_or(all.len(), |by| stop + 1 + by)),
            visits,
            visit_count,
            shapes: around.iter().filter_map(|own| self.shapes(own)).collect(),
            expressions: expressions.map(|&(span, node)| self.expression(span, node)).collect(),
        })
    }

    fn calls(&self, machine: &mut Machine) -> Vec<CallInHand> {
        let (script, runtime) = (&self.script, Runtime::of(machine).clone());
        let activations = machine.activations();
        let call = |Activation { function, span, variables }| {
            let variable = |(name, value): (String, _)| {
                let described = |array| runtime.signature(ArrayId(array)).to_string();
                let node = machine.foreign(value).and_then(|array| runtime.latest(ArrayId(array)));
                let tensor = node.and_then(|node| script.names.get(&node.0).cloned());
                let text =
                    machine.sketch(value, 2, &described).filter(|_| !name.starts_with("__"))?;
                Some(Variable { name, text, tensor })
            };
            let variables = variables.into_iter().filter_map(variable).collect();
            CallInHand { function, span: span.in_utf16(&script.code), variables }
        };
        activations.into_iter().map(call).collect()
    }

    fn visits(&self, stop: usize) -> (Vec<Visit>, usize) {
        let all = &self.stops.0;
        let Some(own) = all.get(stop) else { return (vec![], 0) };
        let times = all.iter().positions(|other| other.span == own.span).collect_vec();
        let first = times.partition_point(|&time| time < stop).saturating_sub(MAX_VISITS / 2);
        let visit = |(&stop, number): (&usize, usize)| Visit {
            number,
            stop,
            called_from: all[stop].parent.map(|parent| all[parent].span.line_in(&self.script.code)),
            layer: all[stop].scope.and_then(|own| Some(self.script.scopes.get(own)?.name.clone())),
        };
        (times.iter().zip(1..).skip(first).take(MAX_VISITS).map(visit).collect(), times.len())
    }

    fn shapes(&self, stop: &Pause) -> Option<Sighted> {
        let Span { from, to } = stop.results.first()?.0.in_utf16(&self.script.code);
        let nodes = stop.results.iter().map(|(_, node)| node.0).unique();
        let text = nodes.map(|node| shape::describe(&self.signatures[&node].shape)).join(", ");
        Some(Sighted { from, to, text, tensor: None })
    }

    fn expression(&self, span: Span, Id(node): Id) -> Sighted {
        let Span { from, to } = span.in_utf16(&self.script.code);
        let tensor = self.script.names.get(&node).cloned();
        Sighted { from, to, text: self.signatures[&node].to_string(), tensor }
    }

    fn machine_at(&mut self, stop: usize) -> Result<Machine> {
        let all = &self.stops.0;
        let Some(wanted) = all.get(stop) else {
            return match self.copies.last().filter(|_| stop == all.len()) {
                Some(ended) => Ok(ended.clone()),
                None => refuse!("there is no stop {stop}: this run has {}", all.len()),
            };
        };
        let copied = stop / self.spacing;
        if !(copied * self.spacing..=stop).contains(&self.current.0) {
            self.current = (copied * self.spacing, self.copies[copied].clone());
        }
        self.current.1.resume(wanted.pause - all[self.current.0].pause)?;
        self.current.0 = stop;
        Ok(self.current.1.clone())
    }
}
