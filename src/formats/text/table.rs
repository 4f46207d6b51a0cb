//! Rows of numbers, as typed, as copied from a spreadsheet or as pandas saves them.

use super::fields::{Table, TableField, TableRow};
use super::headings::Headings;
use super::numbers::{MAX_EXACT_INTEGER, Numbers};
use super::{LabelJudge, TypedTensor, commas, headings, number};
use crate::error::{Result, refuse};
use crate::tensor::{Scalar, memory};

/// One number is a scalar, one row a vector, and several rows a matrix.
pub fn read(text: &str, judge: &mut LabelJudge) -> Result<TypedTensor> {
    Ok(read_split(Table::split(text)?, text, judge)?.0)
}

pub fn read_split(
    mut table: Table,
    text: &str,
    judge: &mut LabelJudge,
) -> Result<(TypedTensor, Headings)> {
    let headings = headings::remove(&mut table, text, judge)?;
    let mut notes = vec![];
    notes.extend(headings.line.map(|line| format!("Skipped the headings down to line {line}.")));
    if headings.has_index {
        notes.push("Skipped the index column.".into());
    } else {
        notes.extend(remove_gaps(&mut table)?);
    }
    let Some(first) = table.rows.first() else { refuse!("there are no numbers yet") };
    let grouping = commas::settle(&table)?;

    // A column that has a heading counts even if it holds nothing.
    let named = if headings.columns <= first.span.len() { headings.columns } else { 0 };
    let width = table.rows.iter().map(|row| table.filled(row).len()).fold(named.max(1), usize::max);
    if first.span.len() > width {
        notes.push(format!("Skipped the empty cells after column {width}."));
    }
    let (data, missing) = cells(&table, width, grouping.is_some())?;
    notes.extend(grouping);
    if let Some((count, line)) = missing {
        notes.push(match count {
            1 => format!("Read the empty cell on line {line} as NaN."),
            _ => format!("Read {count} empty cells as NaN, the first on line {line}."),
        });
    }
    let shape = match (table.rows.len(), width) {
        (1, 1) => vec![],
        (1, columns) => vec![columns],
        (rows, columns) => vec![rows, columns],
    };
    Ok((TypedTensor { dtype: None, implied: None, shape, data, notes, doubts: vec![] }, headings))
}

/// Takes out the rows that hold only separators, and says which they were.
fn remove_gaps(table: &mut Table) -> Result<Option<String>> {
    let is_gap = |row: &TableRow| row.span.len() > 1 && table.filled(row).is_empty();
    let Some(first) = table.rows.iter().find(|row| is_gap(row)) else { return Ok(None) };
    let (gaps, rows): (Vec<TableRow>, Vec<TableRow>) = table.rows.iter().cloned().partition(is_gap);
    let between_rows =
        rows.first().map_or(0, |row| row.line)..rows.last().map_or(0, |row| row.line);
    // A missing value makes pandas write its whole column as floats.
    let has_only_floats = rows
        .iter()
        .flat_map(|row| table.fields(row))
        .all(|field| matches!(field, TableField::Float(_) | TableField::Empty));
    if let Some(TableRow { line, .. }) = gaps.iter().find(|gap| between_rows.contains(&gap.line))
        && has_only_floats
    {
        refuse!(
            "line {line} is empty, and may be a gap or a row of missing values. Delete it, or write nan in its cells"
        );
    }
    let note = match gaps.len() {
        1 => format!("Skipped the empty row on line {}.", first.line),
        count => format!("Skipped {count} empty rows, the first on line {}.", first.line),
    };
    table.rows = rows;
    Ok(Some(note))
}

/// How many cells were empty, and the line of the first.
type Missing = Option<(usize, usize)>;

fn cells(table: &Table, width: usize, points_group: bool) -> Result<(Numbers, Missing)> {
    let widest = table.rows.iter().find(|row| row.span.len() >= width).map_or(0, |row| row.line);
    let size = table.rows.iter().map(|row| row.span.len().min(width)).sum();
    let (mut floats, mut missing) = (memory::reserve(size)?, None);
    // The cells that a float cannot stand for, by their offsets.
    let mut others = vec![];
    for row in &table.rows {
        let (line, fields) = (row.line, table.fields(row));
        for field in &fields[..width.min(fields.len())] {
            let mut set_aside = |cell: Scalar| {
                others.push((floats.len(), cell));
                f64::NAN
            };
            let float = match *field {
                TableField::Float(value) => value,
                TableField::Integer(value) if value.unsigned_abs() <= MAX_EXACT_INTEGER => {
                    value as f64
                }
                TableField::Integer(value) => set_aside(value.into()),
                TableField::Text(ref text) if points_group && commas::is_grouped(text) => {
                    written_cell(&text.replace('.', ""), line, table.delimiter)?.to_f64()
                }
                TableField::Text(ref text) => match written_cell(text, line, table.delimiter)? {
                    Scalar::Float(value) => value,
                    other => set_aside(other),
                },
                TableField::Empty => {
                    missing.get_or_insert((0, line)).0 += 1;
                    f64::NAN
                }
            };
            floats.push(float);
        }
        if fields.len() < width {
            refuse!(
                "the rows are ragged: line {line} has length {}, but line {widest} has length {width}",
                fields.len()
            );
        }
    }
    if others.is_empty() {
        return Ok((Numbers::Floats(floats), missing));
    }
    let mut scalars = memory::collected(floats.into_iter().map(Scalar::Float))?;
    others.into_iter().for_each(|(offset, cell)| scalars[offset] = cell);
    Ok((Numbers::Any(scalars), missing))
}

/// A comma that is still inside a field is a decimal mark.
fn written_cell(field: &str, line: usize, delimiter: char) -> Result<Scalar> {
    if field.contains(' ')
        && field.split_whitespace().all(|part| number(&part.replace(',', "."), line).is_ok())
    {
        refuse!(
            "line {line} has both spaces and {delimiter:?} between numbers, which can be read two ways. \
             Use one separator and decimal points, and start a new line for each row"
        );
    }
    number(&field.replace(',', "."), line)
}
