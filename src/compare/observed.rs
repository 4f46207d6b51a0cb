//! Compares an output from a real library with a step's, and finds what explains a difference.

use serde::Serialize;

use super::Comparer;
use super::causes::Cause;
use super::excerpt::{Differences, Excerpt};
use super::inputs;
use super::masks::SeenMask;
use super::near_misses;
use super::observation::Observation;
use super::reasons::names;
use super::search::Search;
use super::tolerance::{Judge, Tolerance};
use super::verdicts::{Candidate, Trial};
use crate::error::{ErrorKind, Result, refuse};
use crate::explain::{CellRef, Explainer, Subject};
use crate::frameworks::Rules;
use crate::ops::{Op, Step};
use crate::rounding::Bounded;
use crate::tensor::shape;
use crate::writing::notation::{counted, exact, grouped, significant, term};

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Finding {
    /// The step whose result it is about.
    pub step: usize,
    pub matches: bool,
    pub lines: Vec<String>,
    pub worst: Option<CellRef>,
    pub excerpt: Excerpt,
    /// Every set of rules that gives the observed output or, failing that, every near miss.
    pub reproducers: Vec<Reproducer>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Reproducer {
    pub name: String,
    pub rules: Rules,
    pub opset: i64,
    pub step: Step,
}

impl Comparer<'_> {
    pub fn observe(&self, k: usize, observed: &Observation, within: Tolerance) -> Result<Finding> {
        self.own(k)?;
        self.inquire(k, observed, within).or_else(|error| {
            if error.kind() == ErrorKind::Limit && within.absolute.or(within.relative).is_none() {
                refuse!(as Limit, "there is not enough memory to bound the rounding of so many cells; type a tolerance");
            }
            Err(error)
        })
    }

    fn inquire(&self, k: usize, observed: &Observation, within: Tolerance) -> Result<Finding> {
        let Some((run, note)) = inputs::as_they_were(&self.scene.run, k, observed)? else {
            return self.place(k, observed, within);
        };
        let theirs = Comparer { scene: &Explainer::new(run) };
        let mut finding = Inquiry::new(&theirs, k, observed, within)?.finding()?;
        finding.lines.push(note);
        Ok(finding)
    }

    /// Finds which step's result an output is. People paste a program's last result whichever step
    /// is on show, so a later result may be meant. An output that equals an earlier result is still
    /// wrong, since a step may be missing.
    fn place(&self, k: usize, observed: &Observation, within: Tolerance) -> Result<Finding> {
        let (run, last) = (&self.scene.run, self.scene.run.ops().len() - 1);
        let judge = |j: usize| Judge::new(observed, within, run.result(j).dtype());
        let fits = |j: usize| -> Result<bool> { Ok(judge(j)?.fits(run.result(j).shape())) };
        let is_result = |j: usize| -> Result<bool> {
            if !judge(j)?.might_accept(run.result(j))? {
                return Ok(false);
            }
            let inquiry = Inquiry::new(self, j, observed, within)?;
            let compared = inquiry.compared(&inquiry.own.step, &run.ops()[j])?;
            Ok(compared.is_some_and(|compared| compared.closeness().is_some()))
        };
        let name = |j: usize| self.scene.run.title(self.scene.result(j));

        let mut finding = Inquiry::new(self, k, observed, within)?.finding()?;
        if finding.matches || !observed.inputs.is_empty() {
            return Ok(finding);
        }
        let mut others = (0..=last).rev().filter(|&j| j != k);
        let equal = others.find_map(|j| is_result(j).map(|is| is.then_some(j)).transpose());
        let meant = match equal.transpose()? {
            Some(j) if j < k => {
                finding.lines.push(format!("It is {}, which comes before {}", name(j), name(k)));
                return Ok(finding);
            }
            Some(j) => j,
            None if !fits(k)? && fits(last)? => last,
            None => return Ok(finding),
        };
        let mut finding = Inquiry::new(self, meant, observed, within)?.finding()?;
        let note = format!("That is beside {}, and not {}, which is on show", name(meant), name(k));
        finding.lines.insert(1, note);
        Ok(finding)
    }
}

/// The comparison of one output with step `k`.
pub(super) struct Inquiry<'a> {
    pub comparer: &'a Comparer<'a>,
    pub k: usize,
    pub judge: Judge<'a>,
    /// The scene's tensors by id, with bounds on those that lead to the step.
    pub tensors: Vec<Bounded>,
    trial: Trial,
    own: Candidate,
}

impl<'a> Inquiry<'a> {
    fn new(
        comparer: &'a Comparer<'a>,
        k: usize,
        observed: &'a Observation,
        tolerance: Tolerance,
    ) -> Result<Self> {
        let ours = comparer.scene.run.result(k).dtype();
        Self::by(comparer, k, Judge::new(observed, tolerance, ours)?)
    }

    fn by(comparer: &'a Comparer<'a>, k: usize, judge: Judge<'a>) -> Result<Self> {
        let tensors = inputs::bounded(&comparer.scene.run, k, judge, Ok)?;
        Ok(Self { comparer, k, judge, tensors, trial: comparer.trial(k)?, own: comparer.own(k)? })
    }

    fn finding(&self) -> Result<Finding> {
        let (scene, observed) = (self.comparer.scene, &self.judge.observed.cells);
        let subject = Subject::Value(scene.result(self.k));
        // The scene's own rules come first.
        let (agreements, _) = self.trial.sort(&self.own);
        let mut compared = vec![self.compared(&self.own.step, &scene.run.ops()[self.k])?];
        for agreement in agreements.iter().skip(1) {
            compared.push(self.compared(&self.own.step, &agreement.op).unwrap_or(None));
        }
        let closeness = compared.iter().map(|one| one.as_ref().and_then(Compared::closeness));
        let agreeing =
            closest(agreements.into_iter().map(|one| one.members).zip(closeness)).concat();
        let own = compared.swap_remove(0);

        let (mut lines, mut worst) = (vec![], None);
        let excerpt = match &own {
            None => {
                let shapes = [observed.shape(), scene.run.result(self.k).shape()];
                let ([theirs, ours], name) =
                    (shapes.map(shape::describe), scene.title(subject).whole);
                lines.push(format!("Its shape is {theirs}, but that of {name} is {ours}"));
                Excerpt::new(observed, None, 0, scene.scale(subject)?)
            }
            Some(own) => {
                let observed = observed.with_shape(own.expected.cells.shape())?;
                let (offset, largest) = own.found.worst.unwrap_or_default();
                lines.extend(own.tally());
                if largest > 0.0 {
                    let index = shape::index_of(offset, observed.shape());
                    let cell = scene.title(subject).cell(&index);
                    let [got, wanted] =
                        [&observed, &own.expected.cells].map(|of| exact(of.at(&index), of.dtype()));
                    let bound =
                        own.expected.bounds.as_ref().map(|bounds| bounds.at(&index).to_f64());
                    let allowed = match bound.filter(|bound| *bound > 0.0 && bound.is_finite()) {
                        Some(bound) if own.found.count == 0 && largest > bound => {
                            Some(", which is as near as its digits go".into())
                        }
                        bound => bound.map(|bound| {
                            format!(", where rounding accounts for up to {}", significant(bound, 2))
                        }),
                    };
                    let (largest, allowed) = (term(largest), allowed.unwrap_or_default());
                    lines.push(format!(
                        "The largest error is {largest}, at {cell}: {got} for {wanted}{allowed}"
                    ));
                    worst = Some(scene.cell_ref(subject, &index));
                }
                lines.extend(self.limits(&own.expected)?);
                lines.extend(self.few_digits(own)?);
                Excerpt::new(&observed, Some(&own.found), offset, scene.scale(subject)?)
            }
        };
        let (verdict, found) = match agreeing.is_empty() {
            false => (vec![format!("It is what {} would give", names(&agreeing))], agreeing),
            true => self.explanations()?,
        };
        lines.extend(verdict);
        if scene.dropout(scene.result(self.k)).is_some() {
            lines.push(
                "Masks differ by nature, so any will do that has this step’s shape and ratio"
                    .into(),
            );
        }
        let reproducer =
            |Candidate { name, rules, opset, step }| Reproducer { name, rules, opset, step };
        Ok(Finding {
            step: self.k,
            matches: own.is_some_and(|own| own.closeness().is_some()),
            lines,
            worst,
            excerpt,
            reproducers: found.into_iter().map(reproducer).collect(),
        })
    }

    /// Sentences on what makes the verdict less sharp than the scene's type would allow.
    fn limits(&self, expected: &Bounded) -> Result<Vec<String>> {
        let coarser = self.judge.arithmetic.stored_as.filter(|_| self.judge.typed.is_none());
        let coarser = coarser.map(|dtype| {
            format!("It was worked out in {dtype}, so it may round as that type does")
        });
        let vague = Some(expected.vague_cells()? as u64).filter(|&count| count > 0).map(|count| {
            format!(
                "Rounding alone could move {} by more than a tenth, so a slip there may pass",
                counted(count, "cell")
            )
        });
        Ok(coarser.into_iter().chain(vague).collect())
    }

    /// A note for a print with few digits. It is not accepted, since it would hide most slips, but
    /// it may well be right.
    fn few_digits(&self, own: &Compared) -> Result<Option<String>> {
        let decimals = self.judge.observed.print.and_then(|print| print.few_decimals());
        let is_open = own.found.count > 0 && self.judge.typed.is_none();
        let Some(decimals) = decimals.filter(|_| is_open) else { return Ok(None) };
        let rounded = Judge { typed: Some([0.501 / 10_f64.powi(decimals), 0.0]), ..self.judge };
        Ok(rounded.accepts(&own.expected)?.then(|| {
            let shown = counted(decimals as u64, "decimal place");
            format!("It is right to the {shown} that it shows. Print more, or type a tolerance")
        }))
    }

    /// Explains an output that no framework gives for the step as it stands. Returns sentences, and
    /// the steps that do give it.
    fn explanations(&self) -> Result<(Vec<String>, Vec<Candidate>)> {
        let (trial, own) = (&self.trial, &self.own);
        let tried = |who: Candidate| {
            let compared = trial.verdict(&who).and_then(|op| self.compared(&who.step, &op));
            (who, compared.ok().flatten().and_then(|compared| compared.closeness()))
        };
        let misses = near_misses::of(trial, own, Some(&self.judge.observed.cells));
        let mut near = closest(misses.into_iter().map(tried));
        let (causes, remarks) = self.causes(near.is_empty())?;
        let mut sentences = vec![];
        for Cause { sentence, step } in causes {
            sentences.push(sentence);
            if let Some((name, step)) =
                step.filter(|(_, step)| near.iter().all(|miss| miss.step != *step))
            {
                let is_accepted = own.rules.resolve(&step, trial.setting(own.opset)).is_ok();
                let rules = if is_accepted { own.rules } else { Rules::Default };
                near.push(Candidate { name, rules, opset: own.opset, step });
            }
        }
        if sentences.is_empty() {
            let but = if near.is_empty() { "" } else { ", but other options do" };
            sentences.push(format!("No framework gives it for this step{but}"));
        }
        sentences.extend(remarks);
        Ok((sentences, near))
    }

    /// The causes, and sentences on what else may explain the output. Those are sought only if it
    /// `is_open`.
    fn causes(&self, is_open: bool) -> Result<(Vec<Cause>, Vec<String>)> {
        let search = Search::new(self);
        let causes = search.causes(is_open)?;
        if !causes.is_empty() || !is_open {
            return Ok((causes, vec![]));
        }
        if let Some(rounding) = inputs::coarser_rounding(self)? {
            return Ok((causes, search.left_untried().into_iter().chain([rounding]).collect()));
        }
        // The slip may have been made on a GPU, or by a library that keeps its sums in 16 bits.
        let (run, k) = (&self.comparer.scene.run, self.k);
        let shortcut = self.judge.arithmetic.with_shortcut(run.result(k).dtype());
        if let Some((arithmetic, _)) =
            shortcut.filter(|_| search.came_near.get() && self.judge.typed.is_none())
        {
            let lenient = Inquiry::by(self.comparer, k, Judge { arithmetic, ..self.judge })?;
            let causes = Search::new(&lenient).causes(true)?;
            if !causes.is_empty() {
                return Ok((causes, vec![]));
            }
        }
        Ok((causes, search.left_untried().into_iter().collect()))
    }

    /// None if the shapes cannot be matched.
    fn compared(&self, step: &Step, op: &Op) -> Result<Option<Compared>> {
        let (run, judge) = (&self.comparer.scene.run, self.judge);
        if !judge.fits(&op.output().shape) {
            return Ok(None);
        }
        let cells = run.inputs(self.k);
        let (y, odd_mask) = match op.masking() {
            Some(op) => {
                let mask = SeenMask::of(op, &cells[0], &judge.observed.cells)?;
                (mask.applied(op, &cells[0])?, mask.implausibility(op.ratio))
            }
            None if std::ptr::eq(op, &run.ops()[self.k]) => (run.result(self.k).clone(), None),
            None => (op.forward(&cells)?, None),
        };
        let inputs = run.topology().of_inputs(self.k, &self.tensors);
        let expected = judge.bounded(step, op, &inputs, y)?;
        let found = judge.differences(&expected)?;
        let is_strict = found.count == 0
            && (expected.cells.dtype().width() != 2
                || judge.accepts(&Bounded::exact(expected.cells.clone()))?);
        // Wrong cells are more informative than a mask that was read from them.
        let odd_mask = odd_mask.filter(|_| found.count == 0);
        Ok(Some(Compared { expected, found, is_strict, odd_mask }))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    WithinRounding,
    /// With no allowance for another way of rounding a 16-bit float.
    Strict,
}

/// The candidates that give the output. If some give it to the last bit, only those are kept.
fn closest<T>(tried: impl Iterator<Item = (T, Option<Closeness>)>) -> Vec<T> {
    let tried: Vec<_> = tried.filter(|(_, closeness)| closeness.is_some()).collect();
    let best = tried.iter().filter_map(|(_, closeness)| *closeness).max();
    tried.into_iter().filter(|(_, closeness)| *closeness == best).map(|(who, _)| who).collect()
}

/// An operator's result, and how the observed one differs from it.
struct Compared {
    expected: Bounded,
    found: Differences,
    is_strict: bool,
    /// Why a dropout's mask cannot be this step's, whatever its cells are.
    odd_mask: Option<String>,
}

impl Compared {
    /// None unless it matches.
    fn closeness(&self) -> Option<Closeness> {
        let closeness = if self.is_strict { Closeness::Strict } else { Closeness::WithinRounding };
        (self.found.count == 0 && self.odd_mask.is_none()).then_some(closeness)
    }

    fn tally(&self) -> Vec<String> {
        let cells = counted(self.expected.cells.size() as u64, "cell");
        let count = match self.found.count as u64 {
            0 if self.odd_mask.is_some() => "Each cell is dropped or rightly scaled".into(),
            0 => format!("No mismatch in {cells}"),
            1 => format!("1 mismatch in {cells}"),
            count => format!("{} mismatches in {cells}", grouped(count)),
        };
        self.odd_mask.iter().cloned().chain([count]).collect()
    }
}
