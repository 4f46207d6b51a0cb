//! The scenes of a run: each iteration's, the closing one, and that of the whole.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Training;
use super::by_hand::last_loss;
use super::checkpoints::effort;
use super::clock::{Closed, Closing};
use crate::error::{Error, Result, refuse};
use crate::python::{Machine, Outcome};
use crate::script::Script;
use crate::script::assembling::{held_in, script};
use crate::script::choosing::{Extent, clashing};
use crate::script::graph::{Id, NodeOrigin};
use crate::script::runtime::Runtime;
use crate::tensor::shape;

/// A program does not end soon if it passes this many iterations, or this much effort after two.
const BRIEF: (usize, u64) = (16, 30_000_000);

/// Which of a run's scenes is meant.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Position {
    /// The last iteration, with the variables as the program left them.
    #[default]
    Whole,
    /// The whole if the program ends soon, and otherwise its first iteration.
    Early,
    Iteration(usize),
    /// The steps after the last iteration.
    Closing,
}

impl Training {
    /// Returns the script at a position. If two shapes do not fit, it returns what ran before
    /// together with the error, so that the error can use that scene's titles. With
    /// `ends_at_error`, it returns what ran before any error, and no error.
    pub fn script_at(
        &mut self,
        position: Position,
        ends_at_error: bool,
    ) -> Result<(Script, Option<Error>)> {
        if let Position::Iteration(iteration) = position {
            self.reach(iteration)?;
        }
        let found = shape::with_values(self.conditions.has_values, || match position {
            Position::Iteration(_) if self.iterations() == 0 => self.of_the_end(false, false),
            Position::Iteration(iteration) => Ok((self.of_iteration(iteration)?, None)),
            Position::Early if !self.ends_soon()? => Ok((self.of_iteration(0)?, None)),
            Position::Whole | Position::Early | Position::Closing => {
                self.of_the_end(position == Position::Closing, ends_at_error)
            }
        });
        let in_code = |error: Error| error.in_code(&self.code);
        let (mut script, clash) = found.map_err(in_code)?;
        script.conditions.ends_at_error = ends_at_error;
        Ok((script, clash.map(in_code)))
    }

    pub fn script(&mut self, iteration: usize) -> Result<Script> {
        Ok(self.script_at(Position::Iteration(iteration), false)?.0)
    }

    /// Calls a global function on a text, with the weights that there were at `position`. The run
    /// itself is not changed.
    pub fn call(&mut self, position: Position, function: &str, text: &str) -> Result<String> {
        let mut m = match position {
            Position::Iteration(iteration) => {
                self.reach(iteration).and_then(|()| self.closed(iteration))?.machine.clone()
            }
            Position::Whole | Position::Early | Position::Closing => {
                self.finished_iterations().map_err(|error| error.in_code(&self.code))?;
                self.head.clone()
            }
        };
        let Some(function) = m.global(function) else {
            refuse!(
                "the code has no function {function:.40} at this point; define it before the loop"
            )
        };
        Runtime::of(&mut m).clock.journal = None;
        Runtime::of(&mut m).graph.renew_limit();
        m.renew_limit();
        m.leave_calls();
        let text = m.new_text(text);
        let answer = m.call(function, &[text]).and_then(|answer| m.str(answer));
        answer.map_err(|stop| m.report(*stop).in_code(&self.code))
    }

    /// Returns a machine that is paused where the previous iteration closed. It keeps no journal.
    pub fn machine_before(&mut self, iteration: usize) -> Result<Machine> {
        self.run_until(|own| own.iterations() >= iteration)?;
        let mut machine =
            shape::with_values(self.conditions.has_values, || self.before(iteration))?;
        let clock = &mut Runtime::of(&mut machine).clock;
        (clock.journal, clock.wanted, clock.caught) = (None, None, None);
        Ok(machine)
    }

    pub fn finished_iterations(&mut self) -> Result<usize> {
        self.run_until(|_| false).map(|()| self.iterations())
    }

    fn ends_soon(&mut self) -> Result<bool> {
        self.run_until(|own| {
            let is_enough = own.iterations() > BRIEF.0
                || own.iterations() > 1 && effort(&mut own.head) > BRIEF.1;
            is_enough && own.is_training()
        })?;
        super::super::prepare_as(&self.head);
        Ok(self.ending.is_some())
    }

    /// Runs until this iteration has closed, and it is known whether the program trains.
    pub(super) fn reach(&mut self, iteration: usize) -> Result<()> {
        let run = self.run_until(|own| own.iterations() > iteration && own.is_training());
        run.map_err(|error| error.in_code(&self.code))?;
        match (&self.ending, self.iterations()) {
            (_, count) if iteration < count => Ok(()),
            (Some(Err(error)), _) => Err(error.clone().in_code(&self.code)),
            // With no backward pass, the whole is the one iteration.
            _ if iteration == 0 => Ok(()),
            (_, count) => Err(past_the_end(iteration, count.max(1))),
        }
    }

    fn of_iteration(&mut self, iteration: usize) -> Result<Script> {
        let (closed, is_training) = (self.closed(iteration)?, self.is_training());
        let mut m = closed.machine.clone();
        let paths = m.paths_in_sight();
        let mut held = held_in(Runtime::of(&mut m), &paths.foreign)?;
        if let Closing::Turn { read, .. } = &closed.iteration.closing {
            for own in &mut held {
                own.node =
                    read.iter().find(|(path, _)| *path == own.path).map_or(own.node, |own| own.1);
            }
        }
        if let Some(backward) = &mut Runtime::of(&mut m).record.backward {
            backward.variables.clear();
        }
        let extent = if is_training { closed.extent() } else { Extent::Whole(None) };
        let weights = if is_training { closed.weights() } else { vec![] };
        let script = reported(&mut m, |m| script(&self.code, m, paths, held, (&extent, &weights)))?;
        Ok(Script { position: Position::Iteration(iteration), ..closed.with_weights(script) })
    }

    fn of_the_end(
        &mut self,
        is_closing: bool,
        ends_at_error: bool,
    ) -> Result<(Script, Option<Error>)> {
        self.run_until(|_| false)?;
        let (count, is_training) = (self.iterations(), self.is_training());
        let error = self.ending.clone().and_then(Result::err).map(|error| match is_training {
            true => {
                error.clone().reworded(format!("{} (after {count} iterations)", error.reason()))
            }
            false => error,
        });
        if let Some(error) = error.clone().filter(|error| !ends_at_error && error.clash().is_none())
        {
            return Err(error);
        }
        if is_training && !is_closing && error.is_none() {
            return Ok((Script { iterations: count, ..self.of_the_whole(count - 1)? }, None));
        }
        let is_tail = is_training || (is_closing && count > 0);
        let mut copy = is_tail.then(|| self.head.clone());
        let m = copy.as_mut().unwrap_or(&mut self.head);
        let Runtime { graph, record, clock, .. } = Runtime::of(m);
        if let Some(error) = &error {
            record.unfinished = graph.now.scope;
            record.clashing = error.clash().map_or(vec![], |clash| clashing(graph, clash));
        }
        let clash = error.filter(|_| !ends_at_error);
        // The scene must lead up to the clash, and not to an earlier backward pass.
        record.backward.take_if(|_| is_tail || clash.is_some());
        let (start, is_complete) = (clock.start, self.ending == Some(Ok(())));
        let (loss, updates) = is_complete.then(|| last_loss(Runtime::of(m))).flatten().unzip();
        let extent = if is_tail { Extent::Since(start, None) } else { Extent::Whole(loss) };
        let paths = m.global_paths();
        let held = held_in(Runtime::of(m), &paths.foreign);
        match held
            .and_then(|held| reported(m, |m| script(&self.code, m, paths, held, (&extent, &[]))))
        {
            Ok(script) if is_tail => Ok((Script { position: Position::Closing, ..script }, clash)),
            Ok(mut script) => {
                let names = |[then, now]: [Id; 2]| {
                    Some((script.names.get(&now.0)?.clone(), script.names.get(&then.0)?.clone()))
                };
                script.earlier.extend(updates.into_iter().flatten().filter_map(names));
                Ok((Script { iterations: count.max(1), ..script }, clash))
            }
            Err(error) => Err(clash.unwrap_or(error)),
        }
    }

    /// The script of the last iteration, with what the variables hold at the program's end as
    /// further inputs.
    fn of_the_whole(&mut self, last: usize) -> Result<Script> {
        let (closed, mut ended) = (self.closed(last)?, self.head.clone());
        let (mut m, paths) = (closed.machine.clone(), ended.global_paths());
        let variables = crate::script::backward::variables(&mut m);
        let (printed, [then, now]) =
            (ended.printed().into(), [&mut m, &mut ended].map(Runtime::of));
        let (held, known) = (held_in(now, &paths.foreign)?, then.graph.end());
        for id in held.iter().map(|own| own.node).filter(|&id| id >= known) {
            now.graph.freeze(id, NodeOrigin::Made)?;
            let mut node = now.graph[id].clone();
            (node.moment.scope, node.moment.occasion) = (None, None);
            then.graph.nodes.adopt(id.0, node);
        }
        then.record
            .backward
            .iter_mut()
            .for_each(|backward| backward.variables.clone_from(&variables));
        then.record.take_remarks_from(&now.record);
        let (output, paths) = (std::mem::take(&mut now.output), m.paths_in_sight());
        let script =
            reported(&mut m, |m| script(&self.code, m, paths, held, (&closed.extent(), &[])))?;
        Ok(Script {
            output: crate::script::Output { printed, ..output },
            ..closed.with_weights(script)
        })
    }
}

impl Closed {
    fn extent(&self) -> Extent {
        let start = self.iteration.start;
        match &self.iteration.closing {
            Closing::Pass { taped, .. } => {
                Extent::Pass(start, BTreeSet::from_iter(taped.iter().copied()))
            }
            Closing::Turn { loss, .. } => Extent::Since(start, *loss),
        }
    }

    fn weights(&self) -> Vec<Id> {
        self.iteration.weights.iter().map(|own| own.node).collect()
    }

    fn with_weights(&self, mut script: Script) -> Script {
        if let Closing::Turn { lacks_loss: true, .. } = self.iteration.closing {
            let reason = "this turn works out no loss, so there is nothing to take gradients of";
            script.unshown.extend(script.steps.last().map(|last| (last.name.clone(), reason)));
        }
        let name = |Id(node): Id| script.names.get(&node).cloned();
        let weights =
            self.iteration.weights.iter().filter_map(|own| Some((name(own.node)?, own.key)));
        Script { weights: weights.collect_vec(), iteration: Some(self.iteration.number), ..script }
    }
}

fn past_the_end(iteration: usize, count: usize) -> Error {
    let reason = format!(
        "there is no iteration {iteration}: this program has iterations 0 to {}",
        count - 1
    );
    Error::new(reason).at("iteration")
}

fn reported<T>(m: &mut Machine, work: impl FnOnce(&mut Machine) -> Outcome<T>) -> Result<T> {
    work(m).map_err(|stop| m.report(*stop))
}
