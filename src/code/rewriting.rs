//! Carries a form's new options into the code that made its step.
//!
//! Small edits are tried in turn, and the first that gives the step when it is run is taken. The
//! call is written afresh only if that loses nothing of the user's.

use itertools::Itertools;
use serde_json::json;

use super::edits::{Damage, Edit};
use super::imports::missing_imports;
use super::likeness::{are_close, are_equal, mean_the_same};
use super::offers::{OPERAND, Offers};
use super::tree::{Tree, expression, key};
use crate::error::{At, Error, Result, Span, refuse};
use crate::frameworks::{Rules, python};
use crate::ops::{Op, Operand, Step};
use crate::python::syntax::{Expr, ExprKind, StatementKind};
use crate::scene::{Run, Trainer};
use crate::script::{Attempt, Attempted, Position, Script};

/// The most edits that are tried. Each one runs the code as far as the step.
const MAX_TRIED_EDITS: usize = 160;

/// The scene's code with other options for step `k`.
pub fn rewritten(run: &Run, k: usize, step: Step) -> Result<String> {
    let rewrite = || {
        let (first, k) = in_the_first_iteration(run, k)?;
        let run = first.as_ref().unwrap_or(run);
        let script = run.scene().script.as_deref();
        let Some(script) = script.filter(|own| k < own.steps.len() && own.is_whole_call(k)) else {
            refuse!("this step is only a part of a call, so change it in the code");
        };
        let wanted = with_the_codes_seed(step, &script.steps[k].step)?;
        let operands = run.operands(k);
        let at = run.scene().setting(taken_by(&wanted, &operands));
        let op = run.scene().dialect(k).resolve(&wanted, at)?;
        let tree = Tree::new(&script.code, run.scene().given().into_iter().map(|(name, _)| name))?;
        let before = run.scene().attempt(&script.code, u64::MAX)?;
        let Some(old) = before.step(script.steps[k].position) else {
            refuse!("no call in the code makes this step");
        };
        Rewriter { run, k, script, tree: &tree, before: &before, old, wanted, op }.code()
    };
    rewrite().at(format_args!("steps[{k}]"))
}

/// Edits are tried from the program's start, so a step of a later iteration is looked for in the
/// first iteration that has its call. Returns that iteration, if it is another, and the step's
/// index there.
fn in_the_first_iteration(run: &Run, k: usize) -> Result<(Option<Run>, usize)> {
    /// Several backward passes may take turns, as a GAN's do.
    const SEARCHED: usize = 4;
    let is_later =
        |script: &&Script| script.iteration > Some(0) || script.position == Position::Closing;
    let Some(script) = run.scene().script.as_deref().filter(is_later) else { return Ok((None, k)) };
    let trainer = Trainer::default();
    let alike = |own: &Script| {
        own.steps
            .iter()
            .positions(|step| script.steps.get(k).is_some_and(|it| it.span == step.span))
            .collect_vec()
    };
    let place = alike(script).iter().position(|&own| own == k).unwrap_or(0);
    for first in (0..SEARCHED).map_while(|i| trainer.at(run.scene(), Position::Iteration(i)).ok()) {
        if let Some(&k) = first.scene().script.as_deref().map(alike).unwrap_or_default().get(place)
        {
            return Ok((Some(first), k));
        }
    }
    refuse!("this step comes only late in the run, so change it in the code")
}

/// A step of another operator keeps the first operands, as many as it takes.
fn taken_by<'a>(step: &Step, operands: &'a [Operand]) -> &'a [Operand] {
    &operands[..operands.len().min(step.arity().most)]
}

fn with_the_codes_seed(mut step: Step, old: &Step) -> Result<Step> {
    if let (Step::Dropout(new), Step::Dropout(old)) = (&mut step, old) {
        if new.seed.is_some() && new.seed != old.seed {
            refuse!(at "seed", "the mask follows from the code's own seed, so change that in the code");
        }
        new.seed = old.seed;
    }
    Ok(step)
}

struct Rewriter<'a> {
    run: &'a Run,
    k: usize,
    script: &'a Script,
    tree: &'a Tree<'a>,
    /// The whole run of the code as it stands.
    before: &'a Attempt,
    old: Attempted<'a>,
    wanted: Step,
    op: Op,
}

impl Rewriter<'_> {
    fn code(&self) -> Result<String> {
        let span = self.old.span;
        let Some(call) = self.tree.nodes().find(|node| node.span == span) else {
            refuse!("no call in the code makes this step");
        };
        if *self.old.step == self.wanted {
            return Ok(self.script.code.clone());
        }
        // An option may be typed that makes no difference yet. Then the edit must give exactly that
        // value.
        let is_idle = self.means_it(&self.old);
        let mut refusal = None;
        for edit in self.edits(call).iter().take(MAX_TRIED_EDITS) {
            if edit.loss.is_some() && refusal.is_some() {
                break;
            }
            let Some(code) = edit.applied_to(self.tree.text) else { continue };
            if self.gives_it(edit, &code, is_idle) {
                match self.check_harmless(edit, &code) {
                    Ok(()) => return Ok(code),
                    Err(error) => refusal = refusal.or(Some(error)),
                }
            }
        }
        match refusal {
            _ if is_idle => Ok(self.script.code.clone()),
            Some(error) => Err(error),
            None => self.afresh(call),
        }
    }

    fn position(&self) -> usize {
        self.script.steps[self.k].position
    }

    fn is_repeated(&self) -> bool {
        self.before.values_of(self.old.span).count() > 1
    }

    fn spelled(&self, step: &Step, operands: &[String]) -> Result<String> {
        let own = self.script.steps[self.k].dialect.rules;
        let library = if own.is_library() { own } else { self.script.conditions.library };
        let library = if library.is_library() { library } else { Rules::Pytorch };
        library.spell(step, operands, self.run.scene().setting(taken_by(step, &self.old.operands)))
    }

    fn edits(&self, call: &Expr) -> Vec<Edit> {
        let steps = [self.old.step, &self.wanted];
        if let [Ok(Some(old)), Ok(Some(new))] =
            steps.map(|step| python::ranges(step, self.old.operands[0].shape().len()))
            && matches!(call.kind, ExprKind::Index(..))
        {
            return self.tree.edits_of_subscript(call, [&old, &new]);
        }
        if self.old.step.name() != self.wanted.name() {
            return vec![];
        }
        let names = vec![OPERAND.to_string(); self.old.operands.len()];
        let spellings = steps.map(|step| self.spelled(step, &names).ok());
        self.tree.edits_of_call(call, &Offers::new(self.old.step, &self.wanted, spellings))
    }

    fn means_it(&self, made: &Attempted) -> bool {
        let (scene, inputs) = (self.run.scene(), self.run.inputs(self.k));
        let at = scene.setting(&made.operands);
        mean_the_same([made.step, &self.wanted], scene.dialect(self.k), at, &inputs)
    }

    /// Whether the edited code makes the wanted step. Later lines are not run: if they no longer
    /// fit, they will report that themselves.
    fn gives_it(&self, edit: &Edit, code: &str, is_exact: bool) -> bool {
        let Ok(attempt) = self.run.scene().attempt(code, self.old.statement) else { return false };
        let Some(made) = attempt.step(self.position()) else { return false };
        // An earlier turn of the same call may have given this one an input of another shape.
        let fixed = usize::from(self.is_repeated());
        let operands = |own: &Attempted| {
            let each = own.operands.iter().skip(fixed);
            each.map(|one| (one.signature.clone(), one.number.map(|own| own.to_f64().to_bits())))
                .collect_vec()
        };
        let [was, wanted, is] = [self.old.step, &self.wanted, made.step].map(|step| json!(step));
        let has_typed_values = wanted
            .as_object()
            .into_iter()
            .flatten()
            .all(|(key, value)| are_equal(value, &was[key]) || are_equal(value, &is[key]));
        attempt.values_of(edit.moved(self.old.span)).contains(&self.position())
            && made.sources == self.old.sources
            && operands(&made) == operands(&self.old)
            && (!is_exact || has_typed_values && is != was)
            && self.means_it(&made)
    }

    /// Refuses an edit that would destroy something, or change more than this call.
    fn check_harmless(&self, edit: &Edit, code: &str) -> Result<()> {
        if let Some(loss) = edit.loss {
            return Err(self.refusal(loss));
        }
        if edit.variables.is_empty() && !edit.is_of_layer {
            return Ok(());
        }
        let scene = self.run.scene();
        let after = scene.attempt(code, u64::MAX)?;
        let elsewhere = |position: &usize| {
            let step = self.before.step(*position);
            step.is_none_or(|own| own.span != self.old.span)
                && !after.agrees_at(self.before, *position)
        };
        let changed = (0..after.count().min(self.before.count())).filter(elsewhere).collect_vec();
        let mut twins = changed.iter().filter_map(|&position| self.before.step(position));
        if let Some(twin) =
            twins.find(|own| edit.is_of_layer && own.step.name() == self.wanted.name())
        {
            let line = twin.span.line_in(self.tree.text);
            refuse!("this layer is also applied on line {line}, so change it in the code");
        }
        let Some(&(variable, _)) = edit.variables.first() else { return Ok(()) };
        let keeps_other_steps =
            !after.has_failed && after.count() == self.before.count() && changed.is_empty();
        if keeps_other_steps && after.has_output_of(self.before) {
            return Ok(());
        }
        // Later steps and prints may depend on this step's result. They change in the same way if
        // the new value is written in the call itself.
        let inlined = || {
            let call = self
                .tree
                .nodes()
                .filter(|node| matches!(node.kind, ExprKind::Call(..) | ExprKind::Index(..)));
            let around =
                call.filter(|node| node.span.holds(variable) && node.span != variable).last()?;
            let within = if edit.is_of_layer { around.span } else { self.old.span };
            scene.attempt(&edit.inlined(within).applied_to(self.tree.text)?, u64::MAX).ok()
        };
        let has_same_steps = |other: &Attempt| {
            (after.count(), after.has_failed) == (other.count(), other.has_failed)
                && (0..after.count()).all(|position| after.agrees_at(other, position))
        };
        // Where the run stops short, or no inlined value gives it, only the text can tell what else
        // reads the variable.
        let is_read_once = edit.variables.iter().all(|&(own, _)| self.is_read_once(own));
        let is_harmless = match inlined().filter(has_same_steps) {
            Some(inlined) => after.has_output_of(&inlined) && (!after.has_failed || is_read_once),
            None => keeps_other_steps && is_read_once,
        };
        if is_harmless {
            return Ok(());
        }
        refuse!(
            "this value is {:.40}, on which more than this step depends, so change it in the code",
            variable.of(self.tree.text)
        )
    }

    /// Whether a variable appears only here and where it is assigned.
    fn is_read_once(&self, variable: Span) -> bool {
        let name = self.tree.nodes().find(|node| node.span == variable).and_then(key);
        self.tree.nodes().filter(|node| key(node) == name).count() <= 2
    }

    fn refusal(&self, loss: Damage) -> Error {
        Error::new(match loss {
            Damage::Comment(span) => format!(
                "this change would delete a comment in the call on line {}, so make it in the code",
                span.line_in(self.tree.text)
            ),
            Damage::Expression(span) => format!(
                "this change would replace {:.40} on line {}, so make it in the code",
                span.of(self.tree.text),
                span.line_in(self.tree.text)
            ),
        })
    }

    /// The code with the whole call in the library's own spelling.
    fn afresh(&self, call: &Expr) -> Result<String> {
        let (text, span, run) = (self.tree.text, self.old.span, self.run);
        if self.is_repeated() {
            refuse!(
                "this call runs several times, and no one argument gives this step, so change it in the code"
            );
        }
        if json!(self.old.step)["inPlace"] != json!(self.wanted)["inPlace"]
            && self.old.step.name() == self.wanted.name()
        {
            refuse!(at "inPlace", "code cannot set this option, since its library decides what is a view");
        }
        let operand = |source: &Option<usize>| {
            let gives =
                |node: &&Expr| self.before.values_of(node.span).any(|own| Some(own) == *source);
            call.walk().skip(1).find(gives).map(|node| node.span)
        };
        let count = taken_by(&self.wanted, &self.old.operands).len();
        let kept = self.old.sources[..count].iter().map(operand).collect_vec();
        let is_kept = |own: Span| kept.iter().flatten().any(|kept| kept.holds(own));
        // A tensor that the new step does not take is meant to go.
        let dropped = self.old.sources[count..].iter().filter_map(operand).collect_vec();
        let is_lost = |own: Span| !is_kept(own) && !dropped.contains(&own);
        if let Some(lost) =
            call.walk().find(|node| self.tree.is_variable(node) && is_lost(node.span))
        {
            refuse!(
                "no argument gives this step, and a new call would lose {:.40}, so change it in the code",
                lost.span.of(text)
            );
        }
        let is_comment = |(at, _): (usize, &str)| {
            !is_kept(Span { from: span.from + at, to: span.from + at + 1 })
        };
        if span.of(text).match_indices('#').any(is_comment) {
            return Err(self.refusal(Damage::Comment(span)));
        }
        if writes_in_place(call) {
            refuse!(
                "no argument gives this step, and a new call would not work in place, so change it in the code"
            );
        }
        let numbers = python::operands(&vec![String::new(); count], &self.old.operands);
        let mut names = vec![];
        for ((own, number), source) in kept.iter().zip(numbers).zip(&self.old.sources) {
            names.push(match (own, source) {
                (_, None) => number,
                (Some(own), _) => bracketed(own.of(text)),
                (None, _) => refuse!("no argument gives this step, and the call has tensors of its own, so change it in the code"),
            });
        }
        let spelled = self.spelled(&self.wanted, &names)?;
        let replaced = Edit::replacing(span, bracketed(&spelled));
        let (edit, imports) = self.with_imports(replaced, &spelled)?;
        let code = edit.applied_to(text).expect("imports lie apart from the call");
        let mut attempt = run.scene().attempt(&code, self.old.statement + imports)?;
        let moved = edit.moved(span);
        let inner = Span { from: moved.from + 1, to: moved.to - 1 };
        let result = attempt.values_of(moved).chain(attempt.values_of(inner)).max();
        let wanted = self.op.forward(&run.inputs(self.k)[..count])?;
        let is_it = match result.map(|position| attempt.cells(position)).transpose()? {
            // The library draws a mask of its own.
            Some(cells) if self.op.masking().is_some() => cells.signature() == wanted.signature(),
            Some(cells) => are_close(&wanted, &cells)?,
            None => false,
        };
        if !is_it {
            refuse!("no call was found that gives this step here, so change it in the code");
        }
        Ok(code)
    }

    /// Adds any imports that a new call needs, if the code imports anything and so is meant to run
    /// elsewhere too. Also returns how many statements were added.
    fn with_imports(&self, edit: Edit, spelled: &str) -> Result<(Edit, u64)> {
        let above =
            self.tree.program.statements.iter().take_while(|own| own.span.to <= self.old.span.from);
        let Some(last) = above.filter(|own| matches!(own.action, StatementKind::Import(_))).last()
        else {
            return Ok((edit, 0));
        };
        let lines = missing_imports(spelled, &self.tree.program)?;
        let rest = &self.tree.text[last.span.to..self.old.span.from];
        let (at, gap) =
            rest.find('\n').map_or((last.span.to, "; "), |end| (last.span.to + end, "\n"));
        let added = lines.iter().map(|line| format!("{gap}{line}")).join("");
        Ok((edit.and(&Edit::inserting(at, added)), lines.len() as u64))
    }
}

/// Whether a call writes in place, going by PyTorch's and NumPy's conventions.
fn writes_in_place(call: &Expr) -> bool {
    let ExprKind::Call(callee, passed) = &call.kind else { return false };
    key(callee).is_some_and(|name| name.ends_with('_'))
        || passed.iter().any(|one| ["inplace", "out"].contains(&one.keyword.as_str()))
}

/// Puts an expression in brackets if it needs them before a dot or beside an operator.
fn bracketed(text: &str) -> String {
    match expression(text).map(|node| node.kind) {
        Some(
            ExprKind::Binary(..)
            | ExprKind::Comparison(..)
            | ExprKind::Unary(..)
            | ExprKind::Choice(_)
            | ExprKind::Named(..),
        )
        | None => format!("({text})"),
        Some(_) => text.into(),
    }
}
