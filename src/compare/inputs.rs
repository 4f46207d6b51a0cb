//! How the inputs behind an observed output differ, or may differ, from the scene's.

use super::excerpt::Differences;
use super::observation::{Observation, PRINTED_DECIMALS, last_place};
use super::observed::Inquiry;
use super::tolerance::Judge;
use crate::error::{Result, refuse};
use crate::rounding::{self, Bounded, numbers};
use crate::scene::Run;
use crate::tensor::{Tensor, shape};
use crate::writing::notation::{and_list, significant};

/// The scene run on the inputs that the output was made from, with a sentence that says so. None
/// if those that lead to step `k` are the scene's own.
pub fn as_they_were(run: &Run, k: usize, observed: &Observation) -> Result<Option<(Run, String)>> {
    let (topology, leading) = (run.topology(), rounding::steps_leading_to(run, k));
    let (mut changed, mut gaps) = (vec![], vec![]);
    for (name, theirs) in &observed.inputs {
        // Code may have stopped reading an input.
        let Ok(id) = run.id(name) else { continue };
        let ours = &run.values()[id];
        if theirs.cells.shape() != ours.shape() {
            let [theirs, ours] = [&theirs.cells, ours].map(|one| shape::describe(one.shape()));
            refuse!("it was made from a {name} of shape {theirs}, but this scene's is {ours}");
        }
        let cells = theirs.cells.in_type(ours.dtype())?;
        if let Some((_, gap)) = Differences::exact(ours, &cells)?.worst
            && topology.uses(id).any(|(step, _)| leading.contains(&step))
        {
            gaps.push(format!("{name} is off by up to {}", significant(gap, 2)));
            changed.push((id, cells));
        }
    }
    if changed.is_empty() {
        return Ok(None);
    }
    let note =
        format!("It is judged on the inputs that it was made from, where {}", and_list(&gaps));
    Ok(Some((run.with_inputs(changed)?, note)))
}

/// The scene's tensors by id, with bounds on those that lead to step `k`. `loosened` may widen each
/// input's bounds.
pub fn bounded(
    run: &Run,
    k: usize,
    judge: Judge,
    loosened: fn(Bounded) -> Result<Bounded>,
) -> Result<Vec<Bounded>> {
    if judge.typed.is_some() {
        return Ok(run.values().iter().cloned().map(Bounded::exact).collect());
    }
    let given = |id: usize| {
        let theirs = judge.observed.inputs.iter().find(|(name, _)| run.id(name) == Ok(id));
        let ours = &run.values()[id];
        let input = match theirs {
            Some((_, theirs)) => theirs.in_type(ours.dtype())?,
            None => judge.arithmetic.receiving(Bounded::exact(ours.clone()))?,
        };
        loosened(input)
    };
    rounding::before_step(run, k, judge.arithmetic, &given)
}

/// Whether a tensor looks to have been pasted from one of PyTorch's prints.
fn is_printed(tensor: &Tensor) -> Result<bool> {
    let mut places =
        numbers(tensor)?.into_iter().filter_map(|cell| last_place(cell, tensor.dtype()));
    let mut has_last_decimal = false;
    let has_no_more = places.all(|place| {
        has_last_decimal |= place == -PRINTED_DECIMALS;
        place >= -PRINTED_DECIMALS
    });
    Ok(has_no_more && has_last_decimal)
}

fn as_printed(input: Bounded) -> Result<Bounded> {
    // Half a unit of the last decimal, with a margin so that the bound still holds when errors add
    // as squares.
    let lost = 1.5 * 10_f64.powi(-PRINTED_DECIMALS);
    if is_printed(&input.cells)? { input.rebounded(&|_, bound| bound + lost) } else { Ok(input) }
}

/// A sentence on the least loss of precision that would account for the output, if any would.
pub fn coarser_rounding(inquiry: &Inquiry) -> Result<Option<String>> {
    let (&Inquiry { k, judge, .. }, run) = (inquiry, &inquiry.comparer.scene.run);
    let y = run.result(k);
    if judge.typed.is_some() || !judge.might_accept(y)? {
        return Ok(None);
    }
    let accepts = |judge: Judge, loosened| {
        let inputs = run.topology().of_inputs(k, &bounded(run, k, judge, loosened)?);
        judge.accepts(&judge.bounded(&run.scene().steps[k], &run.ops()[k], &inputs, y.clone())?)
    };
    let said = |cause| Some(format!("Its errors are small enough to be the rounding of {cause}"));
    let mut has_printed_input = false;
    for id in run.topology().given() {
        has_printed_input |= is_printed(&run.values()[id])?;
    }
    if has_printed_input && accepts(judge, as_printed)? {
        return Ok(said("inputs that were copied from a print with 4 decimals"));
    }
    for (arithmetic, cause) in judge.arithmetic.coarser(&judge.observed.cells, y)? {
        if accepts(Judge { arithmetic, ..judge }, Ok)? {
            return Ok(said(cause));
        }
    }
    Ok(None)
}
