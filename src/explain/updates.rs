//! A weight's history, and its update at the scene's iteration.

use itertools::Itertools;
use serde::Serialize;

use super::lines::Term;
use super::{CellRef, Explainer, Subject};
use crate::error::{Error, Result, refuse};
use crate::script::update::{Derivation, Numerals, QuantityRole, Update};
use crate::script::{Moves, Script, Training};
use crate::writing::{mention, mentions};

/// A weight whose title has more letters than this is written as `w`.
const LONGEST_SYMBOL: usize = 6;

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct UpdateReport {
    pub cell: CellRef,
    /// The cell's title, such as `fc1.weight[0,1]`. `symbol` is what the lines call it.
    pub title: String,
    pub symbol: String,
    pub iteration: usize,
    /// The weight's value and gradient at this iteration. A turn of a loop has no gradient.
    pub value: f64,
    #[cfg_attr(target_family = "wasm", tsify(optional))]
    pub gradient: Option<f64>,
    /// Empty if the weight did not move or its update cannot be written out. `outcome` then says
    /// so.
    pub lines: Vec<UpdateLine>,
    pub outcome: String,
    pub history: WeightHistory,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct UpdateLine {
    pub name: Term,
    /// Its right-hand side in symbols, and then in numbers. Both are empty for what is not worked out here.
    pub formula: Vec<Term>,
    pub numbers: String,
    /// Whether the printed numbers give the result exactly.
    pub is_exact: bool,
    pub result: String,
    /// A description of the line, which may be empty.
    pub about: String,
    /// A note on rounding. Empty unless the element type's arithmetic gave another result than the
    /// printed numbers do.
    pub rounding: String,
}

/// A weight's cell at evenly spaced iterations.
#[derive(Default, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct WeightHistory {
    pub iterations: Vec<usize>,
    pub values: Vec<f64>,
    /// Empty if the weight has no gradient.
    pub gradients: Vec<f64>,
}

/// A cell of a weight.
#[derive(Clone)]
pub struct WeightCell {
    pub id: usize,
    pub index: Vec<usize>,
}

impl Explainer {
    fn script(&self) -> Result<&Script> {
        let script = self.run.scene().script.as_deref();
        script.ok_or_else(|| Error::new("only a scene of code has weights that are updated"))
    }

    /// The ids of the weights of a program that trains, or that changes some after its one backward pass.
    pub fn weights(&self) -> Vec<usize> {
        let Ok(script) = self.script() else { return vec![] };
        let id = |name: &String| self.run.id(name).ok();
        let is_leaf =
            |&id: &usize| self.exists(Subject::Gradient(id)) && self.producer(id).is_none();
        let weights: Vec<_> = match script.iteration {
            Some(_) => script.weights.iter().filter_map(|(name, _)| id(name)).collect(),
            None => {
                script.earlier.iter().filter_map(|(_, then)| id(then)).filter(is_leaf).collect()
            }
        };
        weights.into_iter().filter(|&id| self.run.values()[id].size() > 0).unique().collect()
    }

    pub fn iteration(&self) -> Result<usize> {
        self.script().map(|script| script.iteration.unwrap_or(script.iterations.saturating_sub(1)))
    }

    /// The weight's cell that a selected cell of a weight or of its gradient stands for. With no
    /// selection, it is the first cell of the first weight.
    pub fn weight_cell(&self, cell: Option<&CellRef>) -> Result<WeightCell> {
        let weights = self.weights();
        let Some(&first) = weights.first() else {
            refuse!("this scene has no weight that the code updates")
        };
        match cell.map(|cell| self.resolve(cell)).transpose()? {
            None => {
                Ok(WeightCell { id: first, index: vec![0; self.run.values()[first].shape().len()] })
            }
            Some((subject, index)) if weights.contains(&subject.id()) => {
                Ok(WeightCell { id: subject.id(), index })
            }
            Some((subject, _)) => refuse!("{} is not a weight", self.title(subject).whole),
        }
    }

    pub fn weight_symbol(&self, id: usize) -> String {
        let title = self.title(Subject::Value(id)).whole;
        let word = title.trim_end_matches(|mark| matches!(mark, '′' | '″' | '‴' | '₀'..='₉'));
        let is_word = word.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        if is_word && word.chars().count() <= LONGEST_SYMBOL { word } else { "w" }.into()
    }

    /// Calls `work` with the iteration's moves and this weight's index among them. The moves take a
    /// replay, so they are kept.
    fn with_moves<T>(
        &self,
        training: &mut Training,
        id: usize,
        work: impl FnOnce(&mut Moves, usize) -> Result<T>,
    ) -> Result<T> {
        let moves =
            self.moves.get_or_try_init(|| training.moves(self.iteration()?).map(Into::into))?;
        let (moves, names) = (&mut moves.borrow_mut(), &self.script()?.names);
        let name = Some(&self.run.topology().names[id]);
        match moves.weights.iter().position(|own| names.get(&own.before.0) == name) {
            Some(place) => work(moves, place),
            None => refuse!("the last backward pass did not reach {}", self.run.title(id)),
        }
    }

    pub fn update(&self, training: &mut Training, cell: &WeightCell) -> Result<Update> {
        let (code, symbol) = (&self.script()?.code, self.weight_symbol(cell.id));
        self.with_moves(training, cell.id, |moves, place| {
            moves.update(code, (place, &cell.index), &symbol)
        })
    }

    pub fn update_report(
        &self,
        training: &mut Training,
        cell: &WeightCell,
    ) -> Result<UpdateReport> {
        let (update, WeightCell { id, index }) = (self.update(training, cell)?, cell);
        let (key, gradient, lines) = self.with_moves(training, *id, |moves, place| {
            let lines = match &update {
                Update::Written(derivation) => self.update_lines(derivation, moves)?,
                Update::Unwritten(_) => vec![],
            };
            let (key, gradient) = (moves.weights[place].key, moves.weights[place].gradient);
            Ok((key, gradient.map(|own| moves.graph.cells(own)).transpose()?, lines))
        })?;
        let (value, mut history) = (&self.run.values()[*id], WeightHistory::default());
        for (iteration, then, gradient) in training.history(key) {
            if then.shape() == value.shape() {
                history.iterations.push(iteration);
                history.values.push(then.at(index).to_f64());
                history.gradients.extend(gradient.map(|own| own.at(index).to_f64()));
            }
        }
        Ok(UpdateReport {
            cell: self.cell_ref(Subject::Value(*id), index),
            title: self.title(Subject::Value(*id)).cell(index),
            symbol: self.weight_symbol(*id),
            iteration: self.iteration()?,
            value: value.at(index).to_f64(),
            gradient: gradient.map(|own| own.at(index).to_f64()),
            outcome: match update {
                Update::Written(derivation) => derivation.outcome(),
                Update::Unwritten(why) => why,
            },
            lines,
            history,
        })
    }

    fn update_lines(&self, derivation: &Derivation, moves: &Moves) -> Result<Vec<UpdateLine>> {
        let (numerals, names) = (Numerals::new(derivation), &self.script()?.names);
        let in_scene = |i: usize| {
            let (node, index) = derivation.quantities[i].cell.as_ref()?;
            let id = |node: usize| self.run.id(names.get(&node)?).ok();
            let subject = match moves.with_gradient(*node) {
                Some(weight) => Subject::Gradient(id(weight.0)?),
                None => Subject::Value(id(node.0)?),
            };
            self.exists(subject).then(|| self.cell_ref(subject, index))
        };
        let term = |i: usize| Term {
            text: derivation.quantities[i].name.clone(),
            cell: in_scene(i),
            tie: 0,
        };
        let plain = |text: &str| Term { text: text.into(), cell: None, tie: 0 };
        let line = |&i: &usize| {
            let written = numerals.in_symbols(i, &|own| mention(&own.to_string()));
            let formula = written.map_or(vec![], |written| {
                let (start, rest) = mentions(&written);
                let rest = rest.into_iter().flat_map(|(own, after)| {
                    [term(own.parse().expect("it was written as a number")), plain(after)]
                });
                [plain(start)].into_iter().chain(rest).filter(|own| !own.text.is_empty()).collect()
            });
            let (own, unrounded) = (&derivation.quantities[i], numerals.before_rounding(i));
            let rounding = |_| format!("{} arithmetic makes that {}", own.dtype, numerals.text(i));
            UpdateLine {
                name: term(i),
                formula,
                numbers: numerals.in_numbers(i).unwrap_or_default(),
                is_exact: numerals.is_exact(i),
                rounding: unrounded.as_ref().map(rounding).unwrap_or_default(),
                result: unrounded.unwrap_or_else(|| numerals.text(i)),
                about: match &own.role {
                    QuantityRole::Stage(_, about) => about.clone(),
                    QuantityRole::Whole(step) => format!("{step}, not cell by cell"),
                    QuantityRole::Weight | QuantityRole::Gradient | QuantityRole::Given => {
                        String::new()
                    }
                },
            }
        };
        Ok(derivation.lines.iter().map(line).collect())
    }
}
