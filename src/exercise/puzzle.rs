//! A puzzle shows inputs and a target, and asks for the line of code that gives it.

use itertools::Itertools;

use super::marking::Verdict;
use super::puzzle_code::{self, Inputs, TopStatement, together};
use super::{MAX_READ_CELLS, Question};
use crate::error::{Result, refuse};
use crate::explain::{Explainer, Subject, TensorInfo};
use crate::frameworks::Rules;
use crate::kernels::split_mix;
use crate::scene::{Scene, Source, run};
use crate::tensor::{Tensor, shape};
use crate::writing::notation::{self, and_list, counted};

/// A line is also tried on this many further inputs, so that it cannot just copy the target.
const FURTHER_TRIALS: u64 = 6;
/// Asking for a shape, or counting, cannot solve a puzzle, so these calls are always allowed.
const ALWAYS_ALLOWED: [&str; 8] =
    ["size", "len", "shape", "range", "slice", "tuple", "list", "print"];
/// The most letters that the box for the answer takes.
const MAX_LINE_LETTERS: usize = 400;
/// Longer code could not be typed on a line, so no time is spent on shortening it.
const MAX_PRUNED_STATEMENTS: usize = 48;

pub struct Puzzle<'a> {
    pub scene: &'a Explainer,
    /// The only functions and methods that may be called, if the author chose any.
    pub calls: Option<Vec<String>>,
}

impl Puzzle<'_> {
    fn inputs(&self) -> Inputs {
        puzzle_code::inputs(self.scene.run.scene())
    }

    pub fn question(&self) -> Result<Question> {
        let (run, inputs) = (&self.scene.run, self.inputs());
        let (target, names) = (
            self.scene.name(Subject::Value(self.scene.last())),
            inputs.iter().map(|(name, _)| name.clone()).collect_vec(),
        );
        if self.scene.run.ops().is_empty() || inputs.is_empty() || names.contains(&target) {
            refuse!(
                "a puzzle needs inputs, and a result with a name of its own that is worked out from them"
            );
        }
        let shown = |name: &String| {
            let subject = Subject::Value(run.id(name)?);
            if run.values()[subject.id()].size() > MAX_READ_CELLS {
                refuse!(as Limit, "{name} has more than the {MAX_READ_CELLS} cells that a puzzle can show");
            }
            // The answer has to be written in these names.
            Ok(TensorInfo {
                title: name.clone(),
                brief: name.clone(),
                is_compound: false,
                scale: self.scene.own_scale(subject)?,
                core: None,
                ..self.scene.info(subject)?
            })
        };
        let library = if run.scene().rules == Rules::Default {
            "NumPy or PyTorch"
        } else {
            run.scene().rules.title()
        };
        let limit = self.calls.as_ref().map(|calls| {
            let always = ["operators", "subscripts"].map(String::from);
            format!("Use only {}.", and_list(&[&always[..], calls].concat()))
        });
        Ok(Question {
            request: format!(
                "Write one line of {library} that makes {target} from {}.",
                and_list(&names)
            ),
            given: names.iter().chain([&target]).map(shown).try_collect()?,
            setting: limit.into_iter().collect(),
            tensor: target,
            blank: vec![],
        })
    }

    /// The author's own answer, on one line and without any statements that it does not need.
    pub fn solution(&self) -> Result<String> {
        let (scene, inputs) = (self.scene.run.scene(), self.inputs());
        let code = match &scene.script {
            Some(script) => puzzle_code::on_inputs(script, &inputs),
            None => crate::code::as_calls(scene)?,
        };
        // Which calls are allowed has no bearing on which statements are needed.
        let free = Puzzle { scene: self.scene, calls: None };
        let is_right =
            |lines: &[TopStatement]| free.mark(&together(lines.iter())) == Verdict::Right;
        let pruned = |mut lines: Vec<TopStatement>| {
            for i in (0..lines.len()).rev().take_while(|&i| i < MAX_PRUNED_STATEMENTS) {
                let rest = [&lines[..i], &lines[i + 1..]].concat();
                if is_right(&rest) {
                    lines = rest;
                }
            }
            lines
        };
        let mut lines = pruned(puzzle_code::lines(&code)?);
        // A loop or a function fits on no line, but the steps that it became may.
        if lines.iter().any(|line| line.has_block) {
            let mut unrolled = crate::code::in_each_library(scene)
                .flat_map(|(_, code)| puzzle_code::lines(&code?));
            lines = unrolled.find(|own| is_right(own)).map_or(lines, pruned);
        }
        Ok(together(lines.iter()))
    }

    /// Refuses a puzzle that needs no work, or whose own `line` a student could not find or type.
    pub(super) fn check_fair(&self, line: &str) -> Result<()> {
        let (target, inputs) = (self.question()?.tensor, self.inputs());
        if let Some((name, _)) = inputs.iter().find(|(name, _)| self.mark(name) == Verdict::Right) {
            refuse!("it would open solved, since {target} is just {name}");
        }
        if line.contains('\n') {
            refuse!(
                "its own answer has a loop, a branch or a function, and does not fit on a line"
            );
        }
        let letters = line.chars().count();
        if letters > MAX_LINE_LETTERS {
            refuse!(as Limit, "its own answer has {letters} characters, past the limit of {MAX_LINE_LETTERS} on a line");
        }
        let answer = self.scene.run.scene().with_code(line, inputs);
        if answer.is_ok_and(|answer| answer.script.is_some_and(|script| script.has_random)) {
            refuse!("{target} depends on random numbers that the puzzle does not show");
        }
        Ok(())
    }

    pub fn mark(&self, line: &str) -> Verdict {
        if line.trim().is_empty() {
            return Verdict::Blank;
        }
        match self.fault(line.trim()) {
            Ok(None) => Verdict::Right,
            Ok(remark) => Verdict::Wrong { remark },
            Err(error) => Verdict::Unreadable { reason: error.reason_without_line().into() },
        }
    }

    fn fault(&self, line: &str) -> Result<Option<String>> {
        let (scene, inputs) = (self.scene.run.scene(), self.inputs());
        let answer = scene.with_code(line, inputs.clone())?;
        if let Some(allowed) = &self.calls {
            let is_allowed = |call: &str| {
                ALWAYS_ALLOWED.contains(&call)
                    || allowed.iter().any(|own| own.rsplit('.').next() == Some(call))
            };
            if let Some(call) = puzzle_code::calls(line)?.iter().find(|call| !is_allowed(call)) {
                refuse!("this puzzle is to be solved without {call:.40}");
            }
        }
        let name = self.scene.name(Subject::Value(self.scene.last()));
        if let fault @ Some(_) = difference(&name, &result(scene)?, &result(&answer)?)? {
            return Ok(fault);
        }
        for trial in 0..FURTHER_TRIALS {
            let drawn = inputs.iter().zip(0..).map(|((name, source), i)| {
                Ok((name.clone(), Source::Tensor(redrawn(&source.build()?, split_mix(trial, i))?)))
            });
            let drawn: Inputs = drawn.collect::<Result<_>>()?;
            // If the author's own line cannot take these numbers, they prove nothing.
            let Ok(wanted) = on_other_inputs(scene, &drawn).and_then(|scene| result(&scene)) else {
                continue;
            };
            let got = scene.with_code(line, drawn).and_then(|answer| result(&answer));
            if got.map_or(Ok(true), |got| {
                difference(&name, &wanted, &got).map(|fault| fault.is_some())
            })? {
                return Ok(Some("It is right for these numbers, but not for others".into()));
            }
        }
        Ok(None)
    }
}

fn result(scene: &Scene) -> Result<Tensor> {
    run(scene)?.value(scene.steps.len())
}

fn on_other_inputs(scene: &Scene, inputs: &Inputs) -> Result<Scene> {
    // Code is run again, since the indices of a sort or a mask depend on the cells.
    if let Some(script) = &scene.script {
        let reread = scene.with_code(&puzzle_code::on_inputs(script, inputs), inputs.clone());
        // Code that picks cells from its inputs must not be judged by the cells that it picked
        // before.
        if reread.is_ok() || !scene.given().is_empty() {
            return reread;
        }
    }
    let (mut scene, first) = (scene.clone(), scene.input_name().to_string());
    for (name, source) in inputs {
        let own = scene.tensors.iter_mut().find(|(own, _)| own == name).map(|(_, source)| source);
        *own.filter(|_| *name != first).unwrap_or(&mut scene.input) = source.clone();
    }
    Ok(scene)
}

/// Integers stay in their range, since they may be indices. Floats keep their sign if they share one.
fn redrawn(old: &Tensor, seed: u64) -> Result<Tensor> {
    let cells = old.cells()?;
    let (least, most) =
        (0..old.size()).map(|i| cells.number(i)).minmax().into_option().unwrap_or_default();
    let (least, most) = match old.dtype() {
        dtype if !dtype.is_float() => (least, most.min(least + 1e9)),
        _ if least > 0.0 => (1.0, 19.0),
        _ => (if least == 0.0 { 0.0 } else { -9.0 }, 9.0),
    };
    Tensor::from_fn(&old.signature(), &mut |i| {
        (least + (split_mix(seed, i as u64) % (most - least + 1.0) as u64) as f64).into()
    })
}

fn difference(name: &str, wanted: &Tensor, got: &Tensor) -> Result<Option<String>> {
    if wanted.shape() != got.shape() {
        return Ok(Some(format!(
            "Your line gives shape {}, but {name} has shape {}",
            shape::describe(got.shape()),
            shape::describe(wanted.shape())
        )));
    }
    let (a, b) = (wanted.cells()?, got.cells()?);
    let is_close = |a: f64, b: f64| {
        a == b
            || a.is_nan() && b.is_nan()
            || a.is_finite() && (a - b).abs() <= 1e-4 * a.abs().max(1.0)
    };
    let wrong = (0..wanted.size()).filter(|&i| !is_close(a.number(i), b.number(i))).collect_vec();
    Ok(wrong.first().map(|&i| {
        let (cell, count) = (
            notation::cell(name, &shape::index_of(i, wanted.shape())),
            counted(wrong.len() as u64, "cell"),
        );
        format!(
            "The shape is right, but it differs in {count}: {cell} should be {}, and you get {}",
            notation::brief(a.get(i)),
            notation::brief(b.get(i))
        )
    }))
}
