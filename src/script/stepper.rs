//! Goes through a program statement by statement, forward and back.

use std::rc::Rc;
use std::sync::Arc;

use serde::Serialize;

use super::arrays::ArrayId;
use super::runtime::Runtime;
use super::{Given, Script};
use crate::error::{Result, Span, refuse};
use crate::python::{Activation, Machine, Progress};
use crate::tensor::shape;

/// Statements past these cannot be stepped to.
const MAX_STOPS: usize = 1 << 16;
/// Going back starts again from the nearest of at most so many copies of the machine.
const MAX_COPIES: usize = 16;
const MAX_VISITS: usize = 500;

pub struct Stepper {
    script: Arc<Script>,
    stops: Vec<Stop>,
    /// Machines that are paused at evenly spaced stops, the first among them.
    copies: Vec<Machine>,
    spacing: usize,
    /// The stop that was last asked for, and the machine that is paused there.
    current: (usize, Machine),
}

/// A moment at which a statement is about to run.
struct Stop {
    /// How many pauses came before it.
    pause: u64,
    span: Span,
    depth: usize,
    /// The innermost call that led to it, and the layer that it runs in.
    caller: Option<Span>,
    layer: Option<Rc<str>>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(rename = "CodeMoment"))]
#[serde(rename_all = "camelCase")]
pub struct Moment {
    /// How many stops there are. At the one with this number, the program has ended.
    pub stops: usize,
    /// The calls that are under way, the program first.
    pub calls: Vec<CallInHand>,
    pub printed: String,
    /// The nearest stops before and after that lie in no deeper call.
    pub previous_here: Option<usize>,
    pub next_here: Option<usize>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct CallInHand {
    pub function: Option<String>,
    #[cfg_attr(target_family = "wasm", tsify(type = "CodeSpan"))]
    pub span: Span,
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

/// One time that a line ran.
#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Visit {
    pub stop: usize,
    pub called_from: Option<usize>,
    pub layer: Option<String>,
}

impl Stepper {
    /// Runs the code again, as far as it goes.
    pub fn new(script: Arc<Script>, given: Vec<Given>) -> Result<Self> {
        shape::with_values(script.conditions.has_values, || Self::recorded(script, given))
    }

    fn recorded(script: Arc<Script>, given: Vec<Given>) -> Result<Self> {
        let mut machine = super::started(&script.code, given, script.conditions)?;
        let (mut stops, mut copies, mut spacing) = (vec![], vec![], 256);
        let layers: Vec<Rc<str>> = script.scopes.iter().map(|scope| (*scope.name).into()).collect();
        for pause in 0.. {
            if stops.len() == MAX_STOPS || machine.resume(pause.min(1)) != Ok(Progress::Paused) {
                break;
            }
            let Some((span, depth)) = machine.upcoming() else { continue };
            if stops.len() == MAX_COPIES * spacing {
                (copies, spacing) = (copies.into_iter().step_by(2).collect(), 2 * spacing);
            }
            copies.extend((stops.len() % spacing == 0).then(|| machine.clone()));
            let (caller, within) = (machine.user_spans().nth(1), machine.layers().collect());
            let scope = runtime_of(&mut machine).scopes.enter(within);
            let layer = scope.and_then(|scope| layers.get(scope).cloned());
            stops.push(Stop { pause, span, depth, caller, layer });
        }
        Ok(Self {
            current: (stops.len(), machine.clone()),
            script,
            stops,
            copies: [copies, vec![machine]].concat(),
            spacing,
        })
    }

    /// Each time that the statement at this offset ran. The offset is as JavaScript counts.
    pub fn visits(&self, offset: usize) -> Vec<Visit> {
        let code = &self.script.code;
        let mut units = 0;
        let mut letters = code.char_indices().skip_while(|(_, letter)| {
            units += letter.len_utf16();
            units <= offset
        });
        let at = letters.next().map_or(code.len(), |(at, _)| at);
        let line_end = code[at..].find('\n').map_or(code.len(), |length| at + length);
        let line_start = code[..at].rfind('\n').map_or(0, |end| end + 1);
        let spans = self.stops.iter().map(|stop| stop.span);
        let innermost = spans
            .filter(|span| span.from <= line_end && line_start < span.to)
            .max_by_key(|span| span.from);
        let found = self.stops.iter().enumerate().filter(|(_, stop)| Some(stop.span) == innermost);
        let visit = |(stop, own): (usize, &Stop)| Visit {
            stop,
            called_from: own.caller.map(|span| span.line_in(code)),
            layer: own.layer.as_deref().map(String::from),
        };
        found.take(MAX_VISITS).map(visit).collect()
    }

    pub fn moment(&mut self, stop: usize) -> Result<Moment> {
        let has_values = self.script.conditions.has_values;
        let mut machine = shape::with_values(has_values, || self.machine_at(stop))?;
        let runtime = runtime_of(&mut machine).clone();
        let (script, depth) = (&self.script, self.stops.get(stop).map_or(0, |own| own.depth));
        let mut calls = vec![];
        for Activation { function, span, variables } in machine.activations() {
            let variable = |(name, value): (String, _)| {
                let described = |array| runtime.signature(ArrayId(array)).to_string();
                let node = machine.foreign(value).and_then(|array| runtime.latest(ArrayId(array)));
                let tensor = node.and_then(|node| script.names.get(&node.0).cloned());
                let text =
                    machine.sketch(value, 2, &described).filter(|_| !name.starts_with("__"))?;
                Some(Variable { name, text, tensor })
            };
            let variables = variables.into_iter().filter_map(variable).collect();
            calls.push(CallInHand { function, span: span.in_utf16(&script.code), variables });
        }
        let is_here = |own: &Stop| own.depth <= depth;
        let after = self.stops.iter().skip(stop + 1).position(is_here);
        Ok(Moment {
            stops: self.stops.len(),
            calls,
            printed: machine.printed().into(),
            previous_here: self.stops[..stop].iter().rposition(is_here),
            next_here: (stop < self.stops.len())
                .then(|| after.map_or(self.stops.len(), |after| stop + 1 + after)),
        })
    }

    fn machine_at(&mut self, stop: usize) -> Result<Machine> {
        let Some(wanted) = self.stops.get(stop) else {
            return match self.copies.last().filter(|_| stop == self.stops.len()) {
                Some(ended) => Ok(ended.clone()),
                None => refuse!("there is no stop {stop}: this run has {}", self.stops.len()),
            };
        };
        let copied = stop / self.spacing;
        if !(copied * self.spacing..=stop).contains(&self.current.0) {
            self.current = (copied * self.spacing, self.copies[copied].clone());
        }
        self.current.1.resume(wanted.pause - self.stops[self.current.0].pause)?;
        self.current.0 = stop;
        Ok(self.current.1.clone())
    }
}

fn runtime_of(machine: &mut Machine) -> &mut Runtime {
    machine.host().ok().expect("a program has its runtime")
}
