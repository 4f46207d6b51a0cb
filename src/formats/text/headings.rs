//! Tells a table's title, header and index column from its numbers.

use super::fields::{Field, Row, Table};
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
}

fn is_number(field: &Field) -> bool {
    match field {
        Field::Empty => false,
        Field::Integer(_) | Field::Float(_) => true,
        Field::Text(text) => text.replace(',', ".").parse::<Scalar>().is_ok(),
    }
}

/// A missing value or a mistyped number is no word: it must be refused, not skipped.
fn is_word(field: &Field) -> bool {
    field.text().is_some_and(|text| {
        let is_missing = ["n/a", "na", "null", "none"].contains(&&*text.to_ascii_lowercase());
        text.starts_with(char::is_alphabetic) && !is_missing && !is_number(field)
    })
}

fn is_heading(fields: &[Field], delimiter: char) -> bool {
    let count = |test: fn(&Field) -> bool| fields.iter().filter(|field| test(field)).count();
    // Spaces split a title such as `Layer 3 weights` into words and numbers.
    count(is_word) > count(is_number) && (count(is_number) == 0 || delimiter == ' ')
}

fn counts_from<'a>(start: i64, fields: impl Iterator<Item = &'a Field>) -> bool {
    fields.zip(start..).all(|(field, i)| *field == Field::Integer(i))
}

/// Whether these fields run 0, 1, 2, … or 1, 2, 3, …
fn counts_up<'a>(fields: impl Iterator<Item = &'a Field> + Clone) -> bool {
    counts_from(0, fields.clone()) || counts_from(1, fields)
}

/// Takes out the title, the header and the index column. `text` is the table as it was written.
pub fn remove(table: &mut Table, text: &str) -> Result<Headings> {
    let is_above_numbers = |row: &&Row| {
        let fields = table.filled(row);
        fields.is_empty() || is_heading(fields, table.delimiter)
    };
    let above = &table.rows[..table.rows.iter().take_while(is_above_numbers).count()];
    let mut header = above.iter().rposition(|row| !table.filled(row).is_empty());
    // pandas leaves the corner blank, and may number its columns.
    if let [first, _, ..] = &table.rows[above.len()..]
        && let [Field::Empty, numbers @ ..] = table.filled(first)
        && counts_up(numbers.iter())
    {
        header = Some(above.len());
    }
    let Some(header) = header.filter(|&header| header + 1 < table.rows.len()) else {
        check_first_row_is_data(table, text)?;
        return Ok(Headings { has_index: remove_index(table, &[]), ..Headings::default() });
    };
    let (line, names) = (table.rows[header].line, table.filled(&table.rows[header]).to_vec());
    table.rows.drain(..=header);
    if names.len() == 1 {
        check_no_split_decimals(table, line)?;
    }
    let width = table.fields(&table.rows[0]).len();
    let has_index = remove_index(table, &names);
    let names_index = has_index && names.len() + 1 != width;
    let columns = if table.delimiter == ' ' { 0 } else { names.len() - usize::from(names_index) };
    Ok(Headings { line: Some(line), columns, has_index })
}

/// Takes out the first column if it labels the rows, and says whether it did.
fn remove_index(table: &mut Table, names: &[Field]) -> bool {
    let rows = table.rows.iter().filter(|row| !table.filled(row).is_empty());
    let Some(first) = rows.clone().next() else { return false };
    let firsts = rows.clone().map(|row| &table.fields(row)[0]);
    let widths = table.filled(first).len()..=table.fields(first).len();
    let corner = names.first().and_then(Field::text).map(str::to_ascii_lowercase);
    // R's `write.table` leaves the corner out altogether.
    let is_called_index = (names.len() > 1 && names.len() + 1 == *widths.start())
        || matches!(corner.as_deref(), Some("index" | "unnamed: 0"));
    let has_blank_corner = names.first() == Some(&Field::Empty) && widths.contains(&names.len());
    let has_words = (!names.is_empty() || table.rows.len() > 1) && firsts.clone().all(is_word);
    let has_index = (has_blank_corner || (is_called_index && counts_up(firsts)) || has_words)
        && rows.clone().all(|row| row.span.len() > 1);
    if has_index {
        // A row of missing values still has its label, so a row without one is only a gap.
        table.rows =
            rows.map(|row| Row { span: row.span.start + 1..row.span.end, ..*row }).collect();
    }
    has_index
}

/// Under a single heading, `1,5` may be two numbers or one.
fn check_no_split_decimals(table: &Table, heading: usize) -> Result<()> {
    let is_split =
        |row: &Row| matches!(table.filled(row), [] | [Field::Integer(_), Field::Integer(0..)]);
    let first = table.rows.iter().find(|row| !table.filled(row).is_empty());
    match first {
        Some(Row { line, .. }) if table.delimiter == ',' && table.rows.iter().all(is_split) => {
            refuse!(
                "line {heading} names one column, so line {line} may hold two numbers or use decimal commas. \
             Use decimal points, or name both columns"
            )
        }
        _ => Ok(()),
    }
}

/// pandas numbers unnamed columns 0, 1, 2, …, which over floats could be a header or a row.
fn check_first_row_is_data(table: &Table, text: &str) -> Result<()> {
    let [first, _, ..] = &table.rows[..] else { return Ok(()) };
    let numbers = table.filled(first);
    // People put spaces between numbers and line them up, and pandas does neither.
    let is_typed = || text.lines().nth(first.line - 1).is_some_and(|line| line.contains(' '));
    if numbers.is_empty() || !counts_from(0, numbers.iter()) || is_typed() {
        return Ok(());
    }
    let below = || (0..numbers.len()).flat_map(|column| table.column(column).skip(1));
    let has_only_floats = below().all(|field| !matches!(field, Field::Integer(_)));
    // Whoever writes 2.0 would have written a first row of data as 0.0 too.
    let marks_floats = below().any(|field| matches!(field, Field::Float(x) if x.fract() == 0.0));
    if has_only_floats || marks_floats {
        let line = first.line;
        refuse!("line {line} may be column numbers or data. Delete it, or write its 0 as 0.0");
    }
    Ok(())
}
