//! Nested lists, bare or inside a print such as `tensor([[1., 2.]], dtype=torch.float16)`.

use serde::Deserialize;
use serde::de::value::StrDeserializer;

use super::{TypedTensor, number, table};
use crate::error::{Result, refuse};
use crate::limits::MAX_RANK;
use crate::tensor::{DType, Scalar};

/// Brackets in a table's headings, as in `mass [kg]`, do not make it a print.
pub fn is_print(text: &str) -> bool {
    let first = text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("");
    let code = first.split_once('=').map_or(first, |(_, value)| value).trim_start();
    let callee = code.split_once('(').and_then(|(name, _)| name.rsplit('.').next());
    let is_call = callee.is_some_and(|name| {
        ["array", "tensor", "devicearray", "asarray"].contains(&name.to_ascii_lowercase().as_str())
    });
    is_call
        || code.starts_with(['[', ']'])
        || text.lines().any(|line| {
            line.trim_start().starts_with("[[") || line.trim_start().starts_with("tensor([")
        })
}

pub fn read(text: &str) -> Result<TypedTensor> {
    let Some((start, end)) = text.find('[').zip(text.rfind(']')).filter(|(start, end)| start < end)
    else {
        if text.contains(['[', ']']) {
            refuse!("the brackets do not match: a list needs a [ and then a ]");
        }
        // A printed scalar, such as `tensor(2.5)`.
        let argument = text.split_once('(').unwrap_or_default().1;
        let (value, rest) = argument.split_at(argument.find([',', ')']).unwrap_or(argument.len()));
        check_surroundings("", rest)?;
        return Ok(TypedTensor::new(named_dtype(rest), vec![], vec![number(value, 1)?]));
    };
    let (before, body, after) = (&text[..start], &text[start..=end], &text[end + 1..]);
    check_surroundings(before, after)?;
    if body.contains(';') && body.matches('[').count() == 1 {
        // MATLAB's `[1 2; 3 4]`.
        return table::read(&body.trim_matches(['[', ']']).replace(';', "\n"));
    }
    let mut lists = Lists::default();
    for (line, text) in (before.matches('\n').count() + 1..).zip(body.lines()) {
        lists.read_line(text, line)?;
    }
    let (shape, data) = lists.finish()?;
    Ok(TypedTensor::new(named_dtype(after), shape, data))
}

/// Names and options may surround the lists, but a number there would be lost without a word.
fn check_surroundings(before: &str, after: &str) -> Result<()> {
    let options = after.split_once('=').map_or(after, |(stray, _)| stray);
    let mut words =
        [before, options].into_iter().flat_map(|text| text.split([' ', '\t', '\n', ',', '(', ')']));
    match words.find(|word| word.parse::<f64>().is_ok()) {
        Some(word) => refuse!("{word} stands outside the square brackets"),
        None => Ok(()),
    }
}

fn named_dtype(options: &str) -> Option<DType> {
    let name = options.split_once("dtype=")?.1.split([',', ')']).next()?.rsplit('.').next()?;
    DType::deserialize(StrDeserializer::<serde::de::value::Error>::new(
        name.trim().trim_matches(['"', '\'']),
    ))
    .ok()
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
        self.count_item();
        self.data.push(value);
        Ok(())
    }

    fn open_list(&mut self, line: usize) -> Result<()> {
        match self.open.len() {
            MAX_RANK => {
                refuse!("line {line}: the lists nest deeper than the limit of {MAX_RANK} axes")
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
