//! Applies index rules. The output is written once, in order, with no index tables.

use std::{iter::repeat_n, ops::Range};

use super::axis_rule::{AxisRule, Border, output_shape, without_whole_tail};
use crate::error::Result;
use crate::tensor::{Tensor, Word, append_if_32_bit, by_width, memory};

/// Reads `input` through a rule per axis. Constant borders take the bits of `fill`.
pub fn gather(input: &Tensor, rules: &[AxisRule], fill: u64) -> Result<Tensor> {
    let shape = output_shape(rules);
    by_width!(input.dtype(), W => {
        let words = gather_words(&input.words::<W>()?, rules, W::from_low_bits(fill))?;
        Ok(Tensor::from_words(input.dtype(), &shape, words))
    })
}

pub(super) fn gather_words<W: Word>(input: &[W], rules: &[AxisRule], fill: W) -> Result<Vec<W>> {
    let size = rules.iter().map(|rule| rule.len).product();
    let mut output = memory::reserve(size)?;
    if input.is_empty() || size == 0 {
        output.resize(size, fill);
    } else {
        append_block(&mut output, size, input, without_whole_tail(rules), fill);
    }
    Ok(output)
}

/// Appends the `size` cells that `rules` make of `input`.
fn append_block<W: Word>(
    output: &mut Vec<W>,
    size: usize,
    input: &[W],
    rules: &[AxisRule],
    fill: W,
) {
    let Some((rule, inner_rules)) = rules.split_first() else {
        return output.extend_from_slice(input);
    };
    if let Some(row) = Row::of(rules, size) {
        return row.append(output, input, fill);
    }
    let (input_stride, stride) = (input.len() / rule.input_len, size / rule.len);
    let row = Row::of(inner_rules, stride);
    let (core, window) = (rule.core(), rule.core_rule());
    for i in 0..rule.len {
        let in_core = core.contains(&i).then(|| window.in_window((i - core.start) as isize));
        let source = in_core.or_else(|| rule.source(i));
        let block = source.map(|source| &input[source * input_stride..][..input_stride]);
        match (block, &row) {
            (Some(block), Some(row)) => row.append(output, block, fill),
            (Some(block), None) => append_block(output, stride, block, inner_rules, fill),
            (None, _) => output.resize(output.len() + stride, fill),
        }
    }
}

/// The last axis's rule as its border, core and border, worked out once for all of its rows.
struct Row([Run; 3]);

enum Run {
    Fill(usize),
    /// Input indices `first`, `first + step` and so on.
    Even {
        first: usize,
        step: isize,
        count: usize,
    },
    /// A border so wide that it turns or starts again.
    Folded(AxisRule, Range<usize>),
}

impl Row {
    /// None unless the `size` cells that `rules` make are a single row.
    fn of(rules: &[AxisRule], size: usize) -> Option<Self> {
        let &[rule] = rules else { return None };
        (rule.len == size).then(|| {
            let (core, AxisRule { first, step, count, .. }) = (rule.core(), rule.core_rule());
            let [before, after] =
                [0..core.start, core.end..size].map(|span| Run::border(rule, span));
            Self([before, Run::Even { first, step, count }, after])
        })
    }

    #[inline(always)]
    fn append<W: Word>(&self, output: &mut Vec<W>, row: &[W], fill: W) {
        for run in &self.0 {
            match *run {
                Run::Fill(count) => output.extend(repeat_n(fill, count)),
                Run::Even { first, step, count } => append_even(output, row, first, step, count),
                Run::Folded(rule, ref span) => {
                    output.extend(span.clone().map(|i| rule.source(i).map_or(fill, |i| row[i])));
                }
            }
        }
    }
}

impl Run {
    fn border(rule: AxisRule, mut span: Range<usize>) -> Self {
        let Some(first) = span.clone().next().and_then(|i| rule.source(i)) else {
            return Self::Fill(span.len());
        };
        let distance = |i| rule.source(i).map_or(0, |source| source as isize - first as isize);
        let (whole, step) = (span.clone(), distance(span.start + 1));
        let is_level = rule.border == Border::Edge || rule.count == 1;
        match is_level || span.all(|i| distance(i) == (i - whole.start) as isize * step) {
            true => Self::Even { first, step: if is_level { 0 } else { step }, count: whole.len() },
            false => Self::Folded(rule, whole),
        }
    }
}

/// The common steps get loops of their own.
#[inline(always)]
fn append_even<W: Word>(output: &mut Vec<W>, row: &[W], first: usize, step: isize, count: usize) {
    let is_bulk = suits_bulk_copy::<W>(count, output.capacity());
    let span = |step: usize| &row[first..row.len().min(first + step * count)];
    let mut by = |append: fn(&[u32], &mut Vec<u32>), step| {
        append_if_32_bit(output, |output| append(bytemuck::cast_slice(span(step)), output))
    };
    match step {
        1 if !is_bulk && by(simd::copy::append, 1) => {}
        2 if by(simd::copy::append_every_other, 2) => {}
        0 => output.extend(repeat_n(row[first], count)),
        1 => output.extend_from_slice(span(1)),
        -1 => output.extend(row[first + 1 - count..=first].iter().rev()),
        _ => output.extend((0..count as isize).map(|i| row[first.wrapping_add_signed(i * step)])),
    }
}

/// wasm's own copy is a call out of the module. It beats a loop only on a long row, and only while
/// the output stays in cache.
fn suits_bulk_copy<W>(row: usize, output: usize) -> bool {
    row * size_of::<W>() >= 512 && output * size_of::<W>() < 8 << 20
}
