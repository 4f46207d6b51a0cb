//! Index rules run backwards: each cell goes to the place that a gather would read it from.

use super::axis_rule::{AxisRule, without_whole_tail};
use crate::error::Result;
use crate::tensor::{Float, Signature, Tensor, Word, by_float, by_width, memory};

/// The adjoint of a gather. Float cells that land together are summed in `f64` and rounded once.
pub fn scatter_add(cells: &Tensor, rules: &[AxisRule]) -> Result<Tensor> {
    let shape: Vec<usize> = rules.iter().map(|rule| rule.input_len).collect();
    let result = Signature::new(cells.dtype(), shape);
    if result.size() == 0 || cells.size() == 0 {
        return Tensor::full(&result, 0);
    }
    // Leading axes that are left whole part the work into planes, each finished while in cache.
    let whole = rules.iter().take_while(|rule| rule.is_identity()).count();
    let (leading, rules) = rules.split_at(whole);
    let planes: usize = leading.iter().map(|rule| rule.len).product();
    if rules.is_empty() {
        return Ok(cells.clone());
    }
    let (plane, cells_per_plane) = (result.size() / planes, cells.size() / planes);
    let rules = without_whole_tail(rules);
    if !rules.iter().any(AxisRule::repeats) {
        return by_width!(result.dtype, W => {
            let mut words = memory::reserve::<W>(result.size())?;
            for cells in cells.words()?.chunks_exact(cells_per_plane) {
                let start = words.len();
                words.resize(start + plane, 0);
                assign(&mut words[start..], cells, rules);
            }
            Ok(Tensor::from_words(result.dtype, &result.shape, words))
        });
    }
    by_float!(result.dtype, F => {
        let (mut floats, mut sums) = (memory::reserve(result.size())?, memory::reserve(plane)?);
        for cells in cells.floats::<F>()?.chunks_exact(cells_per_plane) {
            sums.resize(plane, 0.0);
            place_block(&mut sums, cells, rules, |sum: &mut f64, cell: F| *sum += cell.widen());
            floats.extend(sums.iter().map(|&sum| F::narrow(sum)));
            sums.clear();
        }
        Ok(Tensor::from_floats(&result.shape, floats))
    })
}

/// A copy of `base` with `cells` written over the part that `rules` select.
pub fn scatter_into(base: &Tensor, cells: &Tensor, rules: &[AxisRule]) -> Result<Tensor> {
    by_width!(base.dtype(), W => {
        let mut words = memory::collected(base.words::<W>()?.iter().copied())?;
        assign(&mut words, &cells.words()?, without_whole_tail(rules));
        Ok(Tensor::from_words(base.dtype(), base.shape(), words))
    })
}

fn assign<W: Word>(slots: &mut [W], cells: &[W], rules: &[AxisRule]) {
    place_block(slots, cells, rules, |slot, cell| *slot = cell);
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
    // A row's core goes in one run, which needs no rule for each cell.
    let run = if is_row { rule.core() } else { 0..0 };
    let AxisRule { first, step, .. } = rule.core_rule();
    if step == 1 {
        put_all(&mut slots[first * slot_stride..], &cells[run.clone()]);
    } else {
        for (i, &cell) in (0..).zip(&cells[run.clone()]) {
            put(&mut slots[first.wrapping_add_signed(i * step)], cell);
        }
    }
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
