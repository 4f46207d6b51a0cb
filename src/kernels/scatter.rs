//! Index rules run backwards: each cell goes to the place that a gather would read it from.

use super::axis_rule::{AxisRule, without_whole_tail};
use crate::error::Result;
use crate::tensor::{Float, Signature, Tensor, Word, by_float, by_width, memory};

/// The adjoint of a gather. Float cells that land together are summed in `f64` and rounded once.
pub fn scatter_add(cells: &Tensor, rules: &[AxisRule]) -> Result<Tensor> {
    let shape: Vec<usize> = rules.iter().map(|rule| rule.input_len).collect();
    let result = Signature::new(cells.dtype(), shape);
    if !rules.iter().any(AxisRule::repeats) {
        return by_width!(result.dtype, W => {
            assign(memory::filled::<W>(result.size(), 0)?, &result, cells, rules)
        });
    }
    by_float!(result.dtype, F => {
        let mut sums = memory::filled(result.size(), 0.0)?;
        let add = |sum: &mut f64, cell: F| *sum += cell.widen();
        place_block(&mut sums, &cells.floats::<F>()?, without_whole_tail(rules), add);
        Ok(Tensor::from_floats(&result.shape, memory::collected(sums.into_iter().map(F::narrow))?))
    })
}

/// A copy of `base` with `cells` written over the part that `rules` select.
pub fn scatter_into(base: &Tensor, cells: &Tensor, rules: &[AxisRule]) -> Result<Tensor> {
    by_width!(base.dtype(), W => {
        let words = memory::collected(base.words::<W>()?.iter().copied())?;
        assign(words, &base.signature(), cells, rules)
    })
}

fn assign<W: Word>(
    mut words: Vec<W>,
    result: &Signature,
    cells: &Tensor,
    rules: &[AxisRule],
) -> Result<Tensor> {
    place_block(&mut words, &cells.words()?, without_whole_tail(rules), |slot, cell| *slot = cell);
    Ok(Tensor::from_words(result.dtype, &result.shape, words))
}

fn place_block<Slot, Cell: Copy>(
    slots: &mut [Slot],
    cells: &[Cell],
    rules: &[AxisRule],
    put: impl Fn(&mut Slot, Cell) + Copy,
) {
    let put_all = |slots: &mut [Slot], cells: &[Cell]| {
        slots.iter_mut().zip(cells).for_each(|(slot, &cell)| put(slot, cell));
    };
    let Some((rule, inner_rules)) = rules.split_first() else {
        return put_all(slots, cells);
    };
    if slots.is_empty() || cells.is_empty() {
        return;
    }
    let (slot_stride, stride) = (slots.len() / rule.input_len, cells.len() / rule.len);
    let is_row = inner_rules.is_empty() && stride == 1;
    // A row's core goes in one run when its cells are adjacent on both sides.
    let run = if is_row && rule.step == 1 { rule.core() } else { 0..0 };
    put_all(&mut slots[rule.core_rule().first * slot_stride..], &cells[run.clone()]);
    for i in (0..run.start).chain(run.end..rule.len) {
        match rule.source(i) {
            Some(source) if is_row => put(&mut slots[source], cells[i]),
            Some(source) => {
                let slots = &mut slots[source * slot_stride..][..slot_stride];
                place_block(slots, &cells[i * stride..][..stride], inner_rules, put);
            }
            None => {}
        }
    }
}
