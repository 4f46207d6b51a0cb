//! An exercise that asks for one cell of a weight after the update of the scene's iteration.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::by_hand::Digits;
use super::marking::{Verdict, matches, read_number};
use super::{Exercise, Question};
use crate::error::{Result, refuse};
use crate::explain::{CellRef, Explainer, Subject, WeightCell};
use crate::kernels::split_mix;
use crate::ops::all_cells;
use crate::script::update::{Derivation, Numerals, Update};
use crate::script::{Training, WeightMove};
use crate::tensor::{DType, shape};
use crate::writing::notation::{and_list, counted, read_back};

/// A problem with more lines than this would be a chore.
const MAX_LINES: usize = 10;
const MAX_DECIMALS: u8 = 7;
/// The weight must move by at least this many units of the last place that is asked for.
const LEAST_UNITS: f64 = 4.0;
/// How many cells are tried, where none is named or another is wanted.
const TRIES: usize = 64;
/// Another problem is drawn from this many iterations, or from those up to the first problem's if
/// they are more.
const ITERATIONS: usize = 8;

#[derive(Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct UpdateTask {
    /// The cell to ask about. By default it is the first that makes a fair problem.
    #[cfg_attr(target_family = "wasm", tsify(optional))]
    pub weight: Option<CellRef>,
    /// More decimals are asked for if the move would not show in this many.
    pub decimals: u8,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct MarkedUpdate {
    pub question: Question,
    pub cell: CellRef,
    /// What the question calls the answer, such as `w′`.
    pub asked: String,
    pub verdict: Verdict,
    pub key: String,
    /// Each line with its numbers.
    pub working: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct OtherUpdate {
    pub iteration: usize,
    pub weight: CellRef,
}

pub struct UpdateProblem<'a> {
    scene: &'a Explainer,
    cell: WeightCell,
    derivation: Derivation,
    decimals: u8,
    /// The significant digits of what is given.
    digits: usize,
}

impl<'a> UpdateProblem<'a> {
    /// Sets a problem, and refuses one that would be unfair.
    pub fn new(scene: &'a Explainer, training: &mut Training, task: &UpdateTask) -> Result<Self> {
        let first = scene.weight_cell(task.weight.as_ref())?;
        Self::at(scene, &first, scene.update(training, &first)?, task.decimals).or_else(|error| {
            let others = scene.weights().into_iter().filter(|_| task.weight.is_none());
            let cells = others.flat_map(|id| {
                let of = scene.run.values()[id].shape();
                all_cells(of).take(TRIES / 4).map(move |index| WeightCell { id, index })
            });
            let mut fair = cells.take(TRIES).filter_map(|cell| {
                Self::at(scene, &cell, scene.update(training, &cell).ok()?, task.decimals).ok()
            });
            fair.next().ok_or(error)
        })
    }

    fn at(scene: &'a Explainer, cell: &WeightCell, update: Update, decimals: u8) -> Result<Self> {
        let title = scene.title(Subject::Value(cell.id)).cell(&cell.index);
        let Update::Written(derivation) = update else {
            refuse!("{title} has no update to work out at this iteration")
        };
        if derivation.lines.len() > MAX_LINES {
            refuse!(as Limit, "the update of {title} has more than {MAX_LINES} lines, which is the limit in an exercise");
        }
        if !derivation.quantities.iter().all(|own| own.cell.is_none() || own.value.is_finite()) {
            refuse!("the update of {title} has numbers that are not finite");
        }
        let [old, new] = [0, derivation.result].map(|i| derivation.quantities[i].value);
        let shows = |&places: &u8| (new - old).abs() * 10_f64.powi(places.into()) >= LEAST_UNITS;
        let Some(decimals) = (decimals..=MAX_DECIMALS.max(decimals)).find(shows) else {
            refuse!("it would open solved, since {title} hardly moves at this iteration")
        };
        let mut problem = Self { scene, cell: cell.clone(), derivation, decimals, digits: 3 };
        // The old value must be shown with less rounding than the answer has.
        let is_enough = |own: &Self| {
            let error = (own.numerals().shown(0) - old).abs().max((own.by_hand() - new).abs());
            error * 10_f64.powi(decimals.into()) < 0.2
                && own.rounded(own.by_hand()) == own.rounded(new)
        };
        while !is_enough(&problem) && problem.digits < 9 {
            problem.digits += 1;
        }
        if (problem.by_hand() - new).abs() * 10_f64.powi(decimals.into()) > 1.0 {
            refuse!("the rounding of its type decides where {title} goes at this iteration");
        }
        Ok(problem)
    }

    fn numerals(&self) -> Numerals<'_> {
        Numerals::with_digits(&self.derivation, self.digits)
    }

    /// The answer that the numbers on show give.
    fn by_hand(&self) -> f64 {
        let numerals = self.numerals();
        self.derivation.worked_out(self.derivation.result, &|i| numerals.shown(i))
    }

    fn rounded(&self, number: f64) -> String {
        Digits::Key(self.decimals).write(number.into(), DType::Float64)
    }

    fn name(&self, i: usize) -> String {
        self.derivation.quantities[i].name.clone()
    }

    fn rule(&self) -> Vec<String> {
        let numerals = self.numerals();
        let line = |&i: &usize| {
            Some(format!("{} = {}", self.name(i), numerals.in_symbols(i, &|own| self.name(own))?))
        };
        self.derivation.lines.iter().filter_map(line).collect()
    }

    fn question(&self) -> Result<Question> {
        let (scene, WeightCell { id, index }, numerals) = (self.scene, &self.cell, self.numerals());
        let (title, symbol) = (scene.title(Subject::Value(*id)).cell(index), self.name(0));
        let subject = if title == symbol { title } else { format!("{title}, written {symbol},") };
        let given = self.derivation.given().into_iter().filter(|&i| !self.name(i).is_empty());
        let given = given.map(|i| format!("{} = {}", self.name(i), numerals.text(i))).collect_vec();
        let mut setting =
            vec![format!("At iteration {}, {subject} is updated by", scene.iteration()?)];
        setting.extend(self.rule().into_iter().map(|line| format!("{line},")));
        setting.push(format!("where {}.", and_list(&given)));
        let shown = [Subject::Value(*id), Subject::Gradient(*id)].into_iter();
        let shown = shown.filter(|&own| scene.exists(own));
        Ok(Question {
            tensor: scene.name(Subject::Value(*id)),
            setting,
            request: format!(
                "What is {}, to {}?",
                self.name(self.derivation.result),
                counted(self.decimals.into(), "decimal place")
            ),
            given: shown.map(|own| Exercise { scene }.given_info(own)).collect::<Result<_>>()?,
            blank: vec![],
        })
    }

    pub fn mark(&self, answer: &str) -> Result<MarkedUpdate> {
        let (derivation, given) = (&self.derivation, self.numerals());
        let reworked = derivation.reworked(&|i| given.shown(i));
        let numerals = Numerals::new(&reworked);
        let worked = |&i: &usize| {
            let (numbers, sign) =
                (numerals.in_numbers(i)?, if numerals.is_exact(i) { '=' } else { '≈' });
            Some(format!("{} = {numbers} {sign} {}", self.name(i), numerals.text(i)))
        };
        Ok(MarkedUpdate {
            question: self.question()?,
            cell: self.scene.cell_ref(Subject::Value(self.cell.id), &self.cell.index),
            asked: self.name(derivation.result),
            verdict: match answer.trim() {
                "" => Verdict::Blank,
                text => read_number(text).map_or_else(
                    |error| Verdict::Unreadable { reason: error.reason().into() },
                    |number| self.judge(number.to_f64()),
                ),
            },
            key: self.rounded(derivation.quantities[derivation.result].value),
            working: derivation.lines.iter().filter_map(worked).collect(),
        })
    }

    /// A hint names a common slip, or else sets up the first line.
    fn judge(&self, answer: f64) -> Verdict {
        let (derivation, numerals) = (&self.derivation, self.numerals());
        let (old, new, symbol) = (numerals.shown(0), self.by_hand(), self.name(0));
        let is = |number: f64| matches(answer.into(), number.into(), DType::Float64, self.decimals);
        if is(new) || is(derivation.quantities[derivation.result].value) {
            return Verdict::Right;
        }
        let first = derivation.lines.iter().find_map(|&i| Some((i, numerals.in_numbers(i)?)));
        let is_near = (answer - new).abs() < (new - old).abs() / 3.0;
        let remark = match first {
            _ if is(old) => format!("That is {symbol} before its update"),
            _ if is(2.0 * old - new) => {
                format!("That moves {symbol} the wrong way. Look at the signs")
            }
            _ if is(new - old) || is(old - new) => {
                format!("That is the size of the step. Now apply it to {symbol}")
            }
            _ if is_near && read_back(&self.rounded(answer)) == answer => format!(
                "That is close. Keep more digits on the way, and give {}",
                counted(self.decimals.into(), "decimal place")
            ),
            Some((i, numbers)) => format!("Begin with {} = {numbers}", self.name(i)),
            None => unreachable!("a written update has a line"),
        };
        Verdict::Wrong { remark: Some(remark) }
    }

    /// Problem number `draw`: the same rule on another cell of this weight, or at another iteration.
    pub fn another(&self, training: &mut Training, decimals: u8, draw: u32) -> Result<OtherUpdate> {
        let (scene, id, own) = (self.scene, self.cell.id, self.scene.iteration()?);
        let (of, seed) = (scene.run.values()[id].shape(), split_mix(draw.into(), 0));
        let (name, symbol) = (scene.name(Subject::Value(id)), self.name(0));
        let span = own.max(ITERATIONS - 1) + 1;
        // Successive draws take the iterations in turn, so that a problem is not like the last one.
        for iteration in (0..span.min(2 * ITERATIONS)).map(|i| (own + draw as usize + i) % span) {
            let found =
                training.script(iteration).and_then(|own| Ok((own, training.moves(iteration)?)));
            let Ok((script, mut moves)) = found else { continue };
            // The scene of a whole program has other names than that of its iteration.
            let set = scene.run.scene().script.as_deref().filter(|_| iteration == own);
            let script = set.unwrap_or(&script);
            let is_it = |own: &WeightMove| {
                script.names.get(&own.before.0) == Some(&name)
                    && moves.graph[own.before].signature.shape == of
            };
            let Some(place) = moves.weights.iter().position(is_it) else { continue };
            for roll in 0..TRIES.min(2 * shape::size_of(of)) {
                let offset = split_mix(seed, roll as u64) % shape::size_of(of) as u64;
                let cell = WeightCell { id, index: shape::index_of(offset as usize, of) };
                let update = moves.update(&script.code, (place, &cell.index), &symbol)?;
                let Ok(other) = Self::at(scene, &cell, update, decimals) else { continue };
                if other.rule() == self.rule()
                    && other.rounded(other.by_hand()) != self.rounded(self.by_hand())
                {
                    let weight = scene.cell_ref(Subject::Value(id), &cell.index);
                    return Ok(OtherUpdate { iteration, weight });
                }
            }
        }
        refuse!("no other problem like this one was found")
    }
}
