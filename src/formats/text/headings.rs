//! Tells a table's title, header and index column from its numbers.

use itertools::Itertools;

use super::commas;
use super::fields::{Table, TableField, TableRow};
use super::labels::EdgeRole::{Data, Labels};
use super::labels::Evidence::{self, Likely, Slight, Sure};
use super::labels::{
    Edge, LabelJudge, are_integers, are_regular, are_sorted, are_years, count_from, count_up,
};
use crate::error::{Result, refuse};
use crate::tensor::Scalar;

/// What was taken out of a table, and what that says of the rest.
#[derive(Default)]
pub struct Headings {
    /// The line of the last heading.
    pub line: Option<usize>,
    /// How many columns of numbers the header names. Zero if it may be only a title.
    pub columns: usize,
    pub has_index: bool,
    /// The header's cells above those columns.
    pub names: Vec<TableField>,
}

pub fn is_number(field: &TableField) -> bool {
    match field {
        TableField::Empty => false,
        TableField::Integer(_) | TableField::Float(_) => true,
        TableField::Text(text) => {
            commas::is_grouped(text) || text.replace(',', ".").parse::<Scalar>().is_ok()
        }
    }
}

/// A missing value or a mistyped number is not a word: it must be refused, and not skipped.
fn is_word(field: &TableField) -> bool {
    field.text().is_some_and(|text| {
        let is_missing = ["n/a", "na", "null", "none"].contains(&&*text.to_ascii_lowercase());
        text.starts_with(char::is_alphabetic) && !is_missing && !is_number(field)
    })
}

/// A word, or a date or a time such as `2020-01-31`.
fn is_name(field: &TableField) -> bool {
    let is_date = |text: &str| {
        let parts = text.split(['-', '/', ':', ' ']).take(3).collect_vec();
        parts.len() == 3
            && parts.iter().all(|part| part.starts_with(|c: char| c.is_ascii_digit()))
            && text.contains(['-', '/', ':'])
    };
    is_word(field) || field.text().is_some_and(is_date)
}

fn is_fraction(field: &TableField) -> bool {
    is_number(field) && !matches!(field, TableField::Integer(_))
}

fn is_heading(fields: &[TableField], delimiter: char) -> bool {
    let count = |test: fn(&TableField) -> bool| fields.iter().filter(|field| test(field)).count();
    // Spaces split a title such as `Layer 3 weights` into words and numbers.
    count(is_word) > count(is_number) && (count(is_number) == 0 || delimiter == ' ')
}

/// Takes out the title, the header and the index column. `text` is the table as it was written.
pub fn remove(table: &mut Table, text: &str, judge: &mut LabelJudge) -> Result<Headings> {
    let is_above_numbers = |row: &&TableRow| {
        let fields = table.filled(row);
        fields.is_empty() || is_heading(fields, table.delimiter)
    };
    let above = table.rows.iter().take_while(is_above_numbers).count();
    let mut header = table.rows[..above].iter().rposition(|row| !table.filled(row).is_empty());
    let Some(line) = table.rows.get(above).map(|row| row.line) else {
        return Ok(Headings::default());
    };
    // People put spaces between numbers and line them up, and programs that save tables do neither.
    let spaced = if table.delimiter == ' ' { " ".into() } else { format!("{} ", table.delimiter) };
    let is_typed = text.lines().nth(line - 1).is_some_and(|line| line.contains(&spaced));
    let is_named = header.is_some_and(|header| {
        table.filled(&table.rows[header]).len() >= table.filled(&table.rows[above]).len().max(2)
    });
    if !is_named && above + 1 < table.rows.len() {
        let evidence = of_first_row(table, above, is_typed, header.is_some());
        if judge.is_labels(Edge::Row, evidence, line)? {
            header = Some(above);
        }
    }
    let heading = header.map(|header| table.rows[header].clone());
    let names = heading.as_ref().map_or(vec![], |row| table.filled(row).to_vec());
    table.rows.drain(..header.map_or(0, |header| header + 1));
    if let Some(row) = heading.as_ref().filter(|_| names.len() == 1) {
        check_no_split_decimals(table, row.line)?;
    }
    let width = table.fields(&table.rows[0]).len();
    let has_index = match of_first_column(table, &names, is_typed) {
        Some(evidence) => judge.is_labels(Edge::Column, evidence, line)?,
        None => false,
    };
    if has_index {
        // A row of missing values still has its label, so a row without one is only a gap.
        let rows = table.rows.iter().filter(|row| !table.filled(row).is_empty());
        table.rows =
            rows.map(|row| TableRow { span: row.span.start + 1..row.span.end, ..*row }).collect();
    }
    let names_index = has_index && heading.as_ref().is_some_and(|row| row.span.len() + 1 != width);
    let columns =
        if table.delimiter == ' ' { 0 } else { names.len().saturating_sub(names_index.into()) };
    let is_header = names.len() + 1 >= width && names.len() > 1;
    let names = names.into_iter().skip(names_index.into()).filter(|_| is_header).collect();
    Ok(Headings { line: heading.map(|row| row.line), columns, has_index, names })
}

/// Whether the row at this position looks like a header. It holds numbers, and has more rows below
/// it.
fn of_first_row(table: &Table, at: usize, is_typed: bool, has_title: bool) -> Evidence {
    let own = table.filled(&table.rows[at]).iter().collect_vec();
    let below =
        table.rows[at + 1..].iter().map(|row| table.filled(row)).filter(|row| !row.is_empty());
    let (Some(next), Some((&corner, rest))) = (below.clone().next(), own.split_first()) else {
        return Sure(Data);
    };
    let index = below.clone().map(|row| &row[0]).collect_vec();
    let body = |from: usize| below.clone().flat_map(move |row| &row[from..]);
    let has_names = index.iter().all(|field| is_name(field));

    // pandas leaves the corner blank. A missing value is blank too, but then its whole column is
    // floats.
    if *corner == TableField::Empty {
        let is_index = are_integers(&index) && index.len() > 1 && body(1).any(is_fraction);
        return match () {
            _ if has_names
                || !rest.iter().all(|field| is_number(field))
                    && rest.iter().any(|field| is_name(field)) =>
            {
                Sure(Labels)
            }
            _ if count_up(rest) || count_from(0, &index) || are_years(rest) || is_index => {
                Likely(Labels)
            }
            _ if rest.len() > 1 && index.len() > 1 && are_sorted(rest) && are_sorted(&index) => {
                Slight
            }
            _ => Likely(Data),
        };
    }
    // Copying from a notebook loses the corner.
    if below.clone().all(|row| row.len() == own.len() + 1)
        && table.delimiter == '\t'
        && (has_names || count_from(0, &index))
    {
        return Likely(Labels);
    }
    // The corner names the index, and the other columns go by names, numbers or both.
    let numbered = rest.iter().copied().filter(|field| !is_name(field)).collect_vec();
    let is_mixed = numbered.len() < rest.len() || !has_names;
    if is_word(corner) && is_mixed && table.delimiter != ' ' && are_sorted(&numbered) {
        return Sure(Labels);
    }
    if is_typed && !has_names {
        return Sure(Data);
    }
    let from = usize::from(has_names && is_name(corner));
    let labels = &own[from..];
    let has_only_floats = || body(from).all(|field| !matches!(field, TableField::Integer(_)));
    // Whoever writes 2.0 would have written a first row of data as 0.0 too.
    let marks_floats =
        || body(from).any(|field| matches!(field, TableField::Float(x) if x.fract() == 0.0));
    let is_unlike = are_integers(labels) && (has_only_floats() || marks_floats());
    let is_series = |fields: &[&TableField]| are_regular(fields) || are_years(fields);
    match () {
        _ if is_unlike && are_years(labels) => Likely(Labels),
        _ if is_unlike && count_from(0, labels) && !has_title => Slight,
        _ if is_unlike && labels.len() > 1 && are_sorted(labels) => Likely(Data),
        _ if count_from(0, labels) && labels.len() > 1 => Likely(Data),
        _ if is_series(labels) && !is_series(&next[from..].iter().collect_vec()) => Likely(Data),
        _ => Sure(Data),
    }
}

/// Whether the first column looks like an index, once the header with these names is removed. None
/// if it is the only column.
fn of_first_column(table: &Table, names: &[TableField], is_typed: bool) -> Option<Evidence> {
    let rows = table.rows.iter().filter(|row| !table.filled(row).is_empty());
    let first = rows.clone().next().filter(|_| rows.clone().all(|row| row.span.len() > 1))?;
    let own = rows.clone().map(|row| &table.fields(row)[0]).collect_vec();
    let widths = table.filled(first).len()..=table.fields(first).len();
    let corner = names.first().and_then(TableField::text).map(str::to_ascii_lowercase);
    // R's `write.table` leaves the corner out altogether.
    let is_called_index = (names.len() > 1 && names.len() + 1 == *widths.start())
        || matches!(corner.as_deref(), Some("index" | "unnamed: 0"));
    let has_blank_corner =
        names.first() == Some(&TableField::Empty) && widths.contains(&names.len());
    let has_names =
        (!names.is_empty() || table.rows.len() > 1) && own.iter().all(|field| is_name(field));
    // As in a pivot table, the corner alone is a word.
    let is_pivot = names.len() > 1 && is_word(&names[0]) && names[1..].iter().all(is_number);
    let has_fractions = || rows.clone().flat_map(|row| &table.fields(row)[1..]).any(is_fraction);
    let is_like_labels = || {
        let is_series =
            count_from(0, &own) || are_years(&own) || (!names.is_empty() && count_up(&own));
        let is_headed = names.len() > 1 && own.len() > 2;
        is_series || (are_sorted(&own) && (is_headed || (are_integers(&own) && has_fractions())))
    };
    Some(match () {
        _ if has_names || has_blank_corner => Sure(Labels),
        // Between spaces, a title's words may pass for such a header.
        _ if is_called_index && count_up(&own) && table.delimiter == ' ' => Likely(Labels),
        _ if is_called_index && count_up(&own) => Sure(Labels),
        _ if is_pivot => Likely(Labels),
        _ if is_called_index && table.delimiter != ' ' => Likely(Data),
        _ if own.len() > 1 && (!is_typed || names.len() > 1) && is_like_labels() => Likely(Data),
        _ => Sure(Data),
    })
}

/// Under a single heading, `1,5` may be two numbers or one.
fn check_no_split_decimals(table: &Table, heading: usize) -> Result<()> {
    let is_split = |row: &TableRow| {
        matches!(table.filled(row), [] | [TableField::Integer(_), TableField::Integer(0..)])
    };
    let first = table.rows.iter().find(|row| !table.filled(row).is_empty());
    match first {
        Some(TableRow { line, .. })
            if table.delimiter == ',' && table.rows.iter().all(is_split) =>
        {
            refuse!(
                "line {heading} names one column, so line {line} may hold two numbers or use decimal commas. \
             Use decimal points, or name both columns"
            )
        }
        _ => Ok(()),
    }
}
