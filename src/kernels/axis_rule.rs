//! The one index rule. Pad, slice, subsample, reverse and broadcast are each a rule per axis from
//! an output index to an input index, and their gradients and traces follow from it.

use std::ops::Range;

use crate::tensor::Window;

/// What lies outside the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Border {
    Constant,
    Edge,
    Reflect,
    Symmetric,
    Wrap,
}

/// A window of the input axis, laid at some position along the output axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AxisRule {
    pub input_len: usize,
    pub len: usize,
    /// The window reads input indices `first`, `first + step` and so on, `count` in all.
    pub first: usize,
    pub step: isize,
    pub count: usize,
    /// The output index at which the window starts. The window may overhang either end.
    pub lead: isize,
    pub border: Border,
}

impl AxisRule {
    pub fn identity(len: usize) -> Self {
        Self::window(len, 0, 1, len)
    }

    pub fn window(input_len: usize, first: usize, step: isize, count: usize) -> Self {
        let (first, step) = match count {
            0 => (0, 1),
            1 => (first, 1),
            _ => (first, step),
        };
        Self { input_len, len: count, first, step, count, lead: 0, border: Border::Constant }
    }

    pub fn range(input_len: usize, range: Range<usize>) -> Self {
        Self::window(input_len, range.start, 1, range.len())
    }

    pub fn reverse(len: usize) -> Self {
        Self::window(len, len.saturating_sub(1), -1, len)
    }

    /// Index `first`, `len` times over.
    pub fn repeat(input_len: usize, first: usize, len: usize) -> Self {
        Self { len, border: Border::Edge, ..Self::window(input_len, first, 1, 1) }
    }

    /// The rules that stretch the unit axes of `from` to `to`, which has the same rank.
    pub fn broadcast(from: &[usize], to: &[usize]) -> Vec<Self> {
        let rule =
            |(&from, &to)| if from == to { Self::identity(to) } else { Self::repeat(1, 0, to) };
        from.iter().zip(to).map(rule).collect()
    }

    pub fn is_identity(&self) -> bool {
        Self { border: Border::Constant, ..*self } == Self::identity(self.input_len)
    }

    /// Whether two output indices may read the same input index.
    pub fn repeats(&self) -> bool {
        self.border != Border::Constant && self.core().len() < self.len
    }

    /// The output indices that show the window itself.
    pub fn core(&self) -> Range<usize> {
        let clip = |position: isize| position.clamp(0, self.len as isize) as usize;
        clip(self.lead)..clip(self.lead + self.count as isize)
    }

    /// The rule for the core alone, without a border.
    pub fn core_rule(&self) -> Self {
        let core = self.core();
        let first = if core.is_empty() { None } else { self.source(core.start) };
        Self::window(self.input_len, first.unwrap_or(0), self.step, core.len())
    }

    /// The input index that output index `i` reads, or none for a constant border.
    #[inline]
    pub fn source(&self, i: usize) -> Option<usize> {
        let (position, count) = (i as isize - self.lead, self.count as isize);
        let folded = |period: isize, mirror: isize| {
            let phase = position.rem_euclid(period);
            if phase < count { phase } else { mirror - phase }
        };
        Some(self.in_window(match self.border {
            _ if (0..count).contains(&position) => position,
            Border::Constant => return None,
            _ if count == 1 => 0,
            Border::Edge => position.clamp(0, count - 1),
            Border::Reflect => folded(2 * count - 2, 2 * count - 2),
            Border::Symmetric => folded(2 * count, 2 * count - 1),
            Border::Wrap => position.rem_euclid(count),
        }))
    }

    /// The input index at a position within the window.
    #[inline]
    pub(super) fn in_window(&self, position: isize) -> usize {
        self.first.wrapping_add_signed(position * self.step)
    }

    /// Whether any output index reads this input index.
    pub fn reads(&self, index: usize) -> bool {
        // Only a border that is laid before cropping can read past the core.
        let AxisRule { first, step, count, .. } = self.core_rule();
        let distance = index as isize - first as isize;
        let in_core = distance % step == 0 && (0..count as isize).contains(&(distance / step));
        let mut border = (0..self.core().start).chain(self.core().end..self.len);
        in_core
            || (self.repeats()
                && count < self.count
                && border.any(|i| self.source(i) == Some(index)))
    }

    pub fn to_window(self) -> Window {
        Window { first: self.first, step: self.step, count: self.count }
    }
}

pub fn output_shape(rules: &[AxisRule]) -> Vec<usize> {
    rules.iter().map(|rule| rule.len).collect()
}

/// Drops the trailing axes that are left whole, whose cells can move as one block.
pub(super) fn without_whole_tail(rules: &[AxisRule]) -> &[AxisRule] {
    &rules[..rules.iter().rposition(|rule| !rule.is_identity()).map_or(0, |axis| axis + 1)]
}
