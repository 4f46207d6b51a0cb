//! Features that are made before the loop, such as powers of x. An iteration has them only as an
//! input, so the code above the loop is run again by itself to see how they follow from the data.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::iteration::IterationScene;
use super::matrix::{Key, Matrix, key, width_of};
use super::model::batches;
use super::replay::Replay;
use super::rows::{RowAnalysis, RowTensor};
use super::unrolled::outermost_turn;
use crate::error::Result;
use crate::explain::Explainer;
use crate::python;
use crate::scene::run;

/// A point is left out unless its features can be made again to within this share of their size.
const TOLERANCE: f64 = 1e-3;

/// Runs the code above the training loop. None if the loop is in a function, or if that code cannot
/// run alone.
pub fn preamble(at: &IterationScene) -> Option<Explainer> {
    let (scene, script) = (at.run.scene(), at.run.scene().script.as_deref()?);
    let (_, turn) = at.steps.clone().find_map(|k| outermost_turn(script, k))?;
    let statements = python::parse(&script.code).ok()?.statements;
    let starts = statements.iter().map(|statement| statement.span.from);
    let end =
        starts.take_while(|&start| start <= turn.at).last().filter(|_| turn.parent.is_none())?;
    let above = scene.with_code(&script.code[..end], scene.given()).ok()?;
    run(&above).ok().map(Explainer::new)
}

/// A tensor of features, as a function of data with one or two columns.
pub struct Recipe<'a> {
    pub rows: RowAnalysis<'a>,
    pub features: RowTensor,
}

/// The recipe of each variable that has rows of this width, where there is one.
pub fn recipes<'a>(at: &'a IterationScene<'a>, width: usize) -> Result<Vec<Recipe<'a>>> {
    let is_held = |id: usize| !at.holders(id).is_empty();
    let mut found = vec![];
    for id in at.results().filter(|&id| is_held(id) && at.shape(id).contains(&width)) {
        let within = at.ancestry(&[id]);
        let is_narrow =
            |own: &RowTensor| own.axis.is_some() && width_of(at.shape(own.id), own.axis) <= 2;
        let narrow = batches(at, &within).into_iter().filter(is_narrow);
        // A tensor that no variable holds any more may be only the noise that the data was made
        // from.
        for data in
            narrow.sorted_by_key(|own| if is_held(own.id) { (0, own.id) } else { (1, !own.id) })
        {
            let rows = RowAnalysis::follow(at, &[data], &within)?;
            let features =
                rows.function(id).filter(|own| width_of(at.shape(id), own.axis) == width);
            if let Some(features) = features {
                found.push(Recipe { rows, features });
                break;
            }
        }
    }
    Ok(found)
}

impl Recipe<'_> {
    pub fn makes(&self, features: &[f64]) -> bool {
        let wanted = key(features);
        self.rows.matrix(self.features).is_ok_and(|all| all.rows().any(|row| key(row) == wanted))
    }

    pub fn replay(&self) -> Result<Replay<'_>> {
        Replay::new(&self.rows, vec![self.features])
    }

    /// For each row of features, the data from which this recipe makes it. The rows of `all` are
    /// tried.
    pub fn origins(&self, all: &[Self]) -> Result<FxHashMap<Key, Vec<f64>>> {
        let (replay, mut origins) = (self.replay()?, FxHashMap::default());
        let width = self.rows.matrix(self.rows.data[0])?.width;
        for other in all {
            let (data, made) =
                (other.rows.matrix(other.rows.data[0])?, other.rows.matrix(other.features)?);
            let again =
                if data.width == width { replay.on(&data)?.remove(0) } else { Matrix::default() };
            for ((data, made), again) in data.rows().zip(made.rows()).zip(again.rows()) {
                let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= TOLERANCE * (1.0 + a.abs());
                if made.iter().zip(again).all(is_near) {
                    origins.entry(key(made)).or_insert_with(|| data.to_vec());
                }
            }
        }
        Ok(origins)
    }
}
