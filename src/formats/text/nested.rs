//! Nested lists of numbers.

use super::{LabelJudge, TypedTensor, check_cells, number, table};
use crate::error::{Result, refuse};
use crate::limits::MAX_RANK;
use crate::tensor::Scalar;

/// `lists` runs from the first `[` to the last `]`, and starts on `first_line` of the whole text.
pub fn read(lists: &str, first_line: usize) -> Result<TypedTensor> {
    if lists.contains(';') && lists.matches('[').count() == 1 {
        // MATLAB's `[1 2; 3 4]`.
        return table::read(
            &lists.trim_matches(['[', ']']).replace(';', "\n"),
            &mut LabelJudge::without_labels(),
        );
    }
    let mut read = Lists::default();
    for (line, text) in (first_line..).zip(lists.lines()) {
        read.read_line(text, line)?;
    }
    let (shape, data) = read.finish()?;
    Ok(TypedTensor::new(None, shape, data))
}

#[derive(Default)]
struct Lists {
    data: Vec<Scalar>,
    /// How many items each open list has so far, outermost first.
    open: Vec<usize>,
    /// The length of the lists at each depth, once one has closed there.
    lengths: [Option<usize>; MAX_RANK],
    /// The depth at which numbers stand, once one has.
    rank: Option<usize>,
    outermost_lists: usize,
}

impl Lists {
    fn read_line(&mut self, text: &str, line: usize) -> Result<()> {
        let is_mark = |c: char| c.is_whitespace() || matches!(c, '[' | ']' | ',');
        for piece in text.split_inclusive(is_mark) {
            let token = piece.trim_end_matches(is_mark);
            if !token.is_empty() {
                self.push(number(token, line)?, line)?;
            }
            match piece.chars().next_back() {
                Some('[') => self.open_list(line)?,
                Some(']') => self.close_list(line)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn count_item(&mut self) {
        *self.open.last_mut().unwrap_or(&mut self.outermost_lists) += 1;
    }

    fn push(&mut self, value: Scalar, line: usize) -> Result<()> {
        let depth = self.open.len();
        let deeper_lists = self.lengths.get(depth).is_some_and(Option::is_some);
        if depth == 0 || deeper_lists || *self.rank.get_or_insert(depth) != depth {
            refuse!("the lists are ragged: on line {line}, {value} stands where a list should");
        }
        check_cells(self.data.len() + 1)?;
        self.count_item();
        self.data.push(value);
        Ok(())
    }

    fn open_list(&mut self, line: usize) -> Result<()> {
        match self.open.len() {
            MAX_RANK => {
                refuse!(as Limit, "line {line}: the lists nest deeper than the limit of {MAX_RANK} axes")
            }
            depth if self.rank == Some(depth) => {
                refuse!("the lists are ragged: on line {line}, a list stands where a number should")
            }
            _ => self.count_item(),
        }
        self.open.push(0);
        Ok(())
    }

    fn close_list(&mut self, line: usize) -> Result<()> {
        let Some(len) = self.open.pop() else {
            refuse!("line {line} closes a list that was never opened")
        };
        let first = *self.lengths[self.open.len()].get_or_insert(len);
        if len != first {
            refuse!(
                "the lists are ragged: one that ends on line {line} has length {len}, but the first has length {first}"
            );
        }
        Ok(())
    }

    /// Several lists side by side are the rows of one more axis.
    fn finish(self) -> Result<(Vec<usize>, Vec<Scalar>)> {
        if !self.open.is_empty() {
            refuse!("a list is not closed: {} more ] needed", self.open.len());
        }
        let rows = Some(self.outermost_lists).filter(|&lists| lists > 1);
        Ok((rows.into_iter().chain(self.lengths.into_iter().flatten()).collect(), self.data))
    }
}
