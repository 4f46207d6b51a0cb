//! What pandas prints of a DataFrame or a Series. Its values stand right-aligned under their
//! labels, and whatever stands to their left is the index.

use itertools::Itertools;

use super::labels::{Edge, EdgeRole, Evidence, LabelJudge};
use super::{TypedTensor, check_cells, number};
use crate::error::{Result, refuse};
use crate::tensor::{DType, Scalar, check_cell_count};

/// Levels of column labels, and a line for the index's name.
const MAX_HEADER_LINES: usize = 4;
const MAX_LABEL_DIGITS: usize = 4;

#[derive(Clone, Copy)]
struct FrameLine<'t> {
    number: usize,
    text: &'t str,
    /// How many of its leading spaces were lost in copying.
    shift: usize,
}

/// A word of a line. Its start and end are counted in letters.
struct FrameWord<'t> {
    text: &'t str,
    start: usize,
    end: usize,
}

impl<'t> FrameLine<'t> {
    fn words(&self) -> Vec<FrameWord<'t>> {
        let mut end = self.shift;
        let word = |text: &'t str| {
            let start = end;
            end += text.chars().count() + 1;
            FrameWord { text, start, end: end - 1 }
        };
        self.text.split([' ', '\u{a0}']).map(word).filter(|word| !word.text.is_empty()).collect()
    }

    fn width(&self) -> usize {
        self.shift + self.text.chars().count()
    }

    fn indent(&self) -> usize {
        self.shift + self.text.chars().take_while(|c| c.is_whitespace()).count()
    }
}

fn is_number(word: &str) -> bool {
    word.parse::<f64>().is_ok()
}

/// `[2 rows x 3 columns]`, or a Series' `Name: w, dtype: float64`.
fn is_footer(line: &str) -> bool {
    let line = line.trim();
    (line.contains(" rows ") && line.trim_end_matches(']').ends_with(" columns"))
        || line.starts_with("dtype: ")
        || line.contains(", dtype: ")
}

/// Removes the footer, without which a notebook's copy of a frame is a plain table.
pub fn without_footer(text: &str) -> &str {
    let parts = text.trim_end().rsplit_once('\n');
    parts.filter(|(_, last)| is_footer(last)).map_or(text, |(rest, _)| rest)
}

/// None if the text is not laid out as pandas prints.
pub fn read(text: &str, judge: &mut LabelJudge) -> Result<Option<TypedTensor>> {
    let last = text.trim_end().lines().next_back().unwrap_or_default();
    let footer = Some(last).filter(|line| is_footer(line));
    if text.contains('\t') || (footer.is_none() && !last.contains("  ") && !last.contains(" -")) {
        return Ok(None);
    }
    let mut lines = (1..)
        .zip(text.lines())
        .map(|(number, line)| FrameLine { number, text: line.trim_end(), shift: 0 })
        .filter(|line| !line.text.is_empty())
        .collect_vec();
    lines.truncate(lines.len() - usize::from(footer.is_some()));
    let is_elided =
        |line: &FrameLine| line.text.split(' ').any(|word| matches!(word, ".." | "..."));
    if footer.is_some() && lines.iter().any(is_elided) {
        refuse!("the print leaves cells out (...). Print it whole with print(df.to_csv())");
    }
    let read = match footer.and_then(|footer| footer.rsplit_once("dtype: ")) {
        Some((_, dtype)) => series(&lines, dtype.trim())?,
        None => frame(&lines, judge)?,
    };
    let notes = vec!["Skipped pandas’ labels.".into()];
    Ok(read.map(|read| TypedTensor { notes, ..read }))
}

fn cell(word: &FrameWord, line: &FrameLine) -> Result<Scalar> {
    if word.text == "<NA>" { Ok(Scalar::Float(f64::NAN)) } else { number(word.text, line.number) }
}

fn series(lines: &[FrameLine], dtype: &str) -> Result<Option<TypedTensor>> {
    let Some(last) = lines.last() else { return Ok(None) };
    // The index's name may stand alone on the first line.
    let (first, second) = (&lines[0], lines.get(1));
    let is_named = second.is_some_and(|second| first.width() < second.width())
        && first.words().last().is_some_and(|word| cell(word, first).is_err());
    let rows = &lines[usize::from(is_named)..];
    if last.words().len() < 2 {
        return Ok(None);
    }
    check_cells(rows.len())?;
    let cells = rows.iter().filter_map(|row| Some(cell(row.words().last()?, row))).try_collect()?;
    let dtype = DType::named(dtype);
    Ok(Some(TypedTensor { implied: dtype, ..TypedTensor::new(dtype, vec![rows.len()], cells) }))
}

/// A wide frame is printed in blocks. Every header but the last ends in a backslash.
fn frame(lines: &[FrameLine], judge: &mut LabelJudge) -> Result<Option<TypedTensor>> {
    let count = lines.iter().filter(|line| line.text.ends_with('\\')).count() + 1;
    if lines.is_empty() || !lines.len().is_multiple_of(count) {
        return Ok(None);
    }
    let blocks = lines.chunks(lines.len() / count).map(|block| FrameBlock::of(block, count > 1));
    let Some(mut blocks) = blocks.collect::<Option<Vec<_>>>() else { return Ok(None) };
    if !blocks.iter().map(|block| block.body.len()).all_equal() {
        return Ok(None);
    }
    if let [only] = &mut blocks[..]
        && !judge.is_labels(Edge::Row, only.evidence(), only.header.number)?
    {
        only.body = lines;
    }
    let shape = vec![blocks[0].body.len(), blocks.iter().map(|block| block.columns).sum()];
    check_cells(shape[0].saturating_mul(shape[1]))?;
    let mut cells = vec![];
    for (row, block) in (0..shape[0]).cartesian_product(&blocks) {
        let line = &block.body[row];
        for word in block.values(line) {
            cells.push(cell(&word, line)?);
        }
    }
    check_cell_count(&shape, cells.len())?;
    Ok(Some(TypedTensor::new(None, shape, cells)))
}

struct FrameBlock<'b, 't> {
    /// The last line of labels.
    header: FrameLine<'t>,
    body: &'b [FrameLine<'t>],
    /// How many of each line's words are values.
    columns: usize,
    /// Whether the header looks like any row of the body: a word, and then numbers.
    is_like_a_row: bool,
}

impl<'b, 't> FrameBlock<'b, 't> {
    fn of(lines: &'b [FrameLine<'t>], is_wrapped: bool) -> Option<Self> {
        let (header, body, names_index) = parts(lines)?;
        let (labels, columns) = aligned_labels(&header, body)?;
        let first = body[0].words();
        let index = &first[..first.len() - columns];
        // Each value has a space before it, and room for a sign.
        let is_spaced = first[index.len() - 1..].iter().tuple_windows().all(|(before, word)| {
            word.start + usize::from(word.text.starts_with('-')) >= before.end + 2
        });
        let are_numbers = |words: &[FrameWord]| words.iter().all(|word| is_number(word.text));
        let has_corner = labels[0].start < index[index.len() - 1].end;
        let (is_sure, is_numbered) = (is_wrapped || names_index, is_number(index[0].text));
        let is_index = if header.shift > 0 {
            let counts = |(i, line): (usize, &FrameLine)| line.words()[0].text.parse() == Ok(i);
            index.len() == 1 && columns > 1 && body.iter().enumerate().all(counts)
        } else if has_corner {
            // A word there names the columns' axis, unless it is a title or heads a column of data.
            let is_word =
                labels[0].text.starts_with(char::is_alphabetic) && !are_numbers(&labels[..1]);
            let is_listed = index.iter().any(|word| word.text.ends_with([',', ';']));
            is_word
                && !is_listed
                && (is_sure || (columns > 1 && (!is_numbered || are_numbers(&labels[1..]))))
        } else {
            // A title may happen to end above the last of two columns.
            let is_label = |line: &FrameLine| line.words()[0].text.parse::<u64>().is_ok();
            is_sure || columns > 1 || !is_numbered || body.iter().all(is_label)
        };
        let is_row = are_numbers(&labels) && labels.len() > columns;
        let is_like_a_row = has_corner
            && !is_sure
            && !is_numbered
            && are_numbers(&labels[labels.len() - columns..]);
        (is_spaced && is_index && !is_row).then_some(Self { header, body, columns, is_like_a_row })
    }

    fn values(&self, line: &FrameLine<'t>) -> Vec<FrameWord<'t>> {
        let mut words = line.words();
        words.split_off(words.len().saturating_sub(self.columns))
    }

    /// pandas gives a column's values one number of decimals, which its label need not have.
    fn evidence(&self) -> Evidence {
        let decimals = |line: &FrameLine<'t>| {
            let count = |word: FrameWord| word.text.split_once('.').map(|(_, digits)| digits.len());
            self.values(line).into_iter().map(count).collect_vec()
        };
        if !self.is_like_a_row {
            return Evidence::Sure(EdgeRole::Labels);
        }
        let body = self.body.iter().map(decimals).all_equal_value();
        let is_unlike =
            self.body.len() > 1 && body.is_ok_and(|body| body != decimals(&self.header));
        Evidence::Likely(if is_unlike { EdgeRole::Labels } else { EdgeRole::Data })
    }
}

/// The last line of labels, the lines of values, and whether the index's name stands between them.
fn parts<'b, 't>(lines: &'b [FrameLine<'t>]) -> Option<(FrameLine<'t>, &'b [FrameLine<'t>], bool)> {
    let (width, margin) = (lines.last()?.width(), lines[1..].iter().map(FrameLine::indent).min()?);
    let names_index = |line: &FrameLine| {
        line.width() < width
            && line.indent() == margin
            && !line.words().iter().any(|word| is_number(word.text))
    };
    let name = (1..lines.len().min(MAX_HEADER_LINES)).find(|&at| names_index(&lines[at]));
    let indented = lines[1..].iter().take_while(|line| line.indent() > margin).count();
    let count = name.unwrap_or(1 + indented);
    let mut header = lines[count - 1];
    header.text = header.text.trim_end_matches(['\\', ' ']);
    if count == 1 && header.indent() == 0 {
        header.shift = width.saturating_sub(header.width());
    }
    Some((header, &lines[count + usize::from(name.is_some())..], name.is_some()))
}

/// The header's labels, and how many columns end under them. pandas pads whole numbers on the right
/// to the width of the longest, which may be in another block.
fn aligned_labels<'t>(
    header: &FrameLine<'t>,
    body: &[FrameLine],
) -> Option<(Vec<FrameWord<'t>>, usize)> {
    let are_whole = header.words().iter().all(|label| label.text.parse::<i64>().is_ok());
    let padded_to = |width: usize| {
        let pad =
            |label: FrameWord<'t>| FrameWord { end: label.end.max(label.start + width), ..label };
        let labels = header.words().into_iter().map(pad).collect_vec();
        aligned_columns(&labels, body).map(|columns| (labels, columns))
    };
    let widths = 1..=if are_whole { MAX_LABEL_DIGITS } else { 1 };
    let mut tried = widths.filter_map(padded_to);
    let first = tried.next()?;
    let is_whole = |(labels, columns): &(Vec<FrameWord>, usize)| labels.len() == *columns;
    Some(if is_whole(&first) { first } else { tried.find(is_whole).unwrap_or(first) })
}

/// How many of each line's last words end under a label, with at least one word left for the index.
fn aligned_columns(labels: &[FrameWord], body: &[FrameLine]) -> Option<usize> {
    let last = body.last()?.words();
    let is_plain = labels.len() >= last.len() && labels.iter().all(|label| is_number(label.text));
    if is_plain || last.last()?.text.ends_with([']', ')']) {
        return None;
    }
    let is_labelled = |end: &usize| labels.iter().any(|label| label.end == *end);
    let ends = last.iter().rev().map(|word| word.end).take_while(is_labelled).collect_vec();
    let aligned = |line: &FrameLine| {
        let words = line.words();
        words.iter().skip(1).rev().zip(&ends).take_while(|(word, end)| word.end == **end).count()
    };
    body.iter().map(aligned).min().filter(|&columns| columns > 0)
}
