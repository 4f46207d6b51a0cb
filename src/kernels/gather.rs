//! Applies index rules. The output is written once, in order, with no index tables.

use super::axis_rule::{AxisRule, output_shape, without_whole_tail};
use crate::error::Result;
use crate::tensor::{Tensor, Word, by_width, memory};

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
    let (input_stride, stride) = (input.len() / rule.input_len, size / rule.len);
    if inner_rules.is_empty() && stride == 1 {
        return append_row(output, input, rule, fill);
    }
    for i in 0..rule.len {
        match rule.source(i) {
            Some(source) => {
                let block = &input[source * input_stride..][..input_stride];
                append_block(output, stride, block, inner_rules, fill);
            }
            None => output.resize(output.len() + stride, fill),
        }
    }
}

fn append_row<W: Word>(output: &mut Vec<W>, row: &[W], rule: &AxisRule, fill: W) {
    let cell = |i| rule.source(i).map_or(fill, |source| row[source]);
    if rule.input_len == 1 && rule.repeats() {
        return output.resize(output.len() + rule.len, row[0]);
    }
    let core = rule.core();
    output.extend((0..core.start).map(cell));
    append_window(output, row, &rule.core_rule());
    output.extend((core.end..rule.len).map(cell));
}

/// The common steps get loops of their own, which compile to vector loads and shuffles.
fn append_window<W: Word>(output: &mut Vec<W>, row: &[W], window: &AxisRule) {
    let AxisRule { first, count, step, .. } = *window;
    match step {
        1 => output.extend_from_slice(&row[first..first + count]),
        -1 => output.extend(row[first + 1 - count..=first].iter().rev()),
        2 => {
            let last = first + 2 * (count - 1);
            output.extend(row[first..last].as_chunks::<2>().0.iter().map(|pair| pair[0]));
            output.push(row[last]);
        }
        _ => output.extend((0..count as isize).map(|i| row[first.wrapping_add_signed(i * step)])),
    }
}
