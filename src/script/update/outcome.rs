//! What an update did to a cell, in a sentence.

use super::derivation::{Derivation, Quantity, QuantityRole, UpdateEnds};
use crate::error::Result;
use crate::script::graph::Id;
use crate::script::training::Moves;
use crate::writing::notation::significant;

/// One cell's update, or why there is nothing to write out.
pub enum Update {
    Written(Derivation),
    Unwritten(String),
}

impl Moves {
    /// Writes out one cell's update. `weight` is an index among these moves, and `symbol` is what
    /// to call it.
    pub fn update(
        &mut self,
        code: &str,
        (weight, index): (usize, &[usize]),
        symbol: &str,
    ) -> Result<Update> {
        let own = &self.weights[weight];
        let Some(after) = own.after else {
            return Ok(Update::Unwritten(
                match self.weights.iter().any(|own| own.after.is_some()) {
                    true => format!(
                        "{symbol} did not move: the code updates other weights after this backward pass, but not this one. An optimiser moves only the tensors that it was given."
                    ),
                    false => format!(
                        "{symbol} did not move: the code updates no weight before it ends or runs its next backward pass. Gradients may be accumulated over several batches, or a call of step() may be missing."
                    ),
                },
            ));
        };
        let ends =
            UpdateEnds { before: own.before, gradient: own.gradient, after, first: self.start };
        let [old, new] = [ends.before, after].map(|id| self.graph.cells(id));
        let (old, new) = (old?.at(index).to_f64(), new?.at(index).to_f64());
        let unwritten = |why: &str| {
            let outcome = moved(symbol, old, new).unwrap_or(format!("{symbol} did not move."));
            Update::Unwritten(format!("{outcome} Its update cannot be written out, since {why}."))
        };
        Ok(match Derivation::new(&mut self.graph, code, &ends, index, symbol) {
            Err(error) => unwritten(error.reason()),
            Ok(found) => match found.quantities[found.result].role {
                QuantityRole::Stage(..) => Update::Written(found),
                QuantityRole::Weight => Update::Unwritten(format!(
                    "{symbol} did not move: the code writes to its tensor, but leaves this cell as it was."
                )),
                QuantityRole::Whole(step) => {
                    unwritten(&format!("it ends in a call that does not go cell by cell ({step})"))
                }
                QuantityRole::Given | QuantityRole::Gradient => unwritten(
                    "the code copies it from another tensor, or sets it from plain numbers",
                ),
            },
        })
    }

    /// The weight that a tensor of the run is the gradient of.
    pub fn with_gradient(&self, gradient: Id) -> Option<Id> {
        self.weights.iter().find(|own| own.gradient == Some(gradient)).map(|own| own.before)
    }
}

impl Derivation {
    pub fn outcome(&self) -> String {
        let [old, new] = [0, self.result].map(|i| &self.quantities[i]);
        if let Some(moved) = moved(&old.name, old.value, new.value) {
            return moved;
        }
        let step = self.worked_out(self.result, &|i| self.quantities[i].value) - old.value;
        let mut given = self.given().into_iter().map(|i| &self.quantities[i]);
        let gradient = given.clone().find(|own| matches!(own.role, QuantityRole::Gradient));
        let is_nought = |own: &&Quantity| own.value == 0.0 && !own.name.is_empty();
        let why = match gradient
            .filter(is_nought)
            .or(given.rfind(|own| own.cell.is_none() && is_nought(own)))
        {
            _ if !old.value.is_finite() => "it is no longer a finite number".into(),
            _ if step != 0.0 => format!(
                "a step of {} is too small to change a {} of its size",
                significant(step, 2),
                new.dtype
            ),
            Some(nought) => format!("{} is 0", nought.name),
            None => "its step comes to nothing".into(),
        };
        format!("{} did not move: {why}.", old.name)
    }
}

fn moved(symbol: &str, old: f64, new: f64) -> Option<String> {
    let by = significant((new - old).abs(), 3);
    Some(match () {
        _ if old == new || (old.is_nan() && new.is_nan()) => return None,
        _ if !(new - old).is_finite() => format!("{symbol} became {}.", significant(new, 5)),
        _ if new > old => format!("{symbol} rose by {by}."),
        _ => format!("{symbol} fell by {by}."),
    })
}
