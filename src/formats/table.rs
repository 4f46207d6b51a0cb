//! Rows of numbers, as typed or as copied from a spreadsheet.

use super::{TypedTensor, number};
use crate::error::{Result, refuse};

/// One number is a scalar, one row a vector, and several rows a matrix.
pub fn read(text: &str) -> Result<TypedTensor> {
    let is_blank = |line: &str| line.chars().all(|c| c.is_whitespace() || c == ',' || c == ';');
    let lines: Vec<_> = (1..).zip(text.lines()).filter(|(_, line)| !is_blank(line)).collect();
    let delimiter = ['\t', ';']
        .into_iter()
        .find(|&mark| lines.iter().any(|(_, line)| line.trim().contains(mark)));
    let rows = lines.iter().map(|&(line, text)| Ok((line, fields(text, line, delimiter)?)));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    let Some((first_line, first)) = rows.first() else { refuse!("there are no numbers yet") };
    check_decimal_commas(&rows)?;

    let mut data = vec![];
    for (line, row) in &rows {
        for field in row {
            data.push(number(&field.replace(',', "."), *line)?);
        }
        if row.len() != first.len() {
            refuse!(
                "the rows are ragged: line {line} has length {}, but line {first_line} has length {}",
                row.len(),
                first.len()
            );
        }
    }
    let shape = match (rows.len(), first.len()) {
        (1, 1) => vec![],
        (1, columns) => vec![columns],
        (rows, columns) => vec![rows, columns],
    };
    Ok(TypedTensor { dtype: None, shape, data })
}

/// Beside tabs or semicolons a comma is a decimal mark, and otherwise it separates.
fn fields(text: &str, line: usize, delimiter: Option<char>) -> Result<Vec<&str>> {
    let mark = delimiter.unwrap_or(',');
    let parts: Vec<&str> = text.trim().trim_end_matches(mark).split(mark).map(str::trim).collect();
    if let Some(column) = parts.iter().position(|part| part.is_empty()) {
        refuse!("line {line} has no number in column {}", column + 1);
    }
    if parts.len() > 1 && parts.iter().any(|part| part.contains(char::is_whitespace)) {
        refuse!(
            "line {line} has both spaces and {mark:?} between numbers, which can be read two ways. \
             Use one separator and decimal points, and start a new line for each row"
        );
    }
    Ok(parts.into_iter().flat_map(str::split_whitespace).collect())
}

/// `1,234` may be a decimal or a thousand, unless some other cell settles it.
fn check_decimal_commas(rows: &[(usize, Vec<&str>)]) -> Result<()> {
    let could_group = |field: &str| {
        let (head, tail) = field.trim_matches(['"', '-', '−']).split_once(',').unwrap_or_default();
        (1..=3).contains(&head.len())
            && !head.starts_with('0')
            && tail.find([',', '.']).unwrap_or(tail.len()) == 3
    };
    let cells = rows.iter().flat_map(|(line, row)| row.iter().map(move |field| (line, field)));
    let mut with_commas = cells.filter(|(_, field)| field.contains(','));
    match with_commas.clone().next() {
        Some((line, field)) if with_commas.all(|(_, field)| could_group(field)) => refuse!(
            "line {line}: the comma in {field} may mark decimals or thousands. Use a decimal point, and no grouping"
        ),
        _ => Ok(()),
    }
}
