//! Rows of numbers, as typed or as copied from a spreadsheet.

use super::{TypedTensor, headings, number};
use crate::error::{Error, Result, refuse};
use crate::tensor::Scalar;

/// The fields of one line, and its number.
pub type Row = (usize, Vec<String>);

/// One number is a scalar, one row a vector, and several rows a matrix.
pub fn read(text: &str) -> Result<TypedTensor> {
    let is_blank =
        |line: &str| line.chars().all(|c| c.is_whitespace() || matches!(c, ',' | ';' | '"'));
    let is_kept = |(_, line): &(usize, &str)| !is_blank(line) && !line.starts_with("sep=");
    let lines: Vec<_> = (1..).zip(text.lines()).filter(is_kept).collect();
    let declared = text.trim_start().strip_prefix("sep=").and_then(|rest| rest.chars().next());
    // Headings may hold any mark, so the last line with more than one field decides.
    let found = || lines.iter().rev().find_map(|(_, line)| delimiter_in(line));
    let delimiter = declared.filter(char::is_ascii).or_else(found).unwrap_or(' ');

    let mut rows = split(&lines, delimiter)?;
    let skipped = headings::remove(&mut rows, delimiter)?;
    let Some((first_line, first)) = rows.first() else { refuse!("there are no numbers yet") };
    check_decimal_commas(&rows)?;
    let mut data = vec![];
    for (line, row) in &rows {
        for (column, field) in (1..).zip(row) {
            data.push(cell(field, *line, column, delimiter)?);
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
    Ok(TypedTensor { skipped, ..TypedTensor::new(None, shape, data) })
}

fn delimiter_in(line: &str) -> Option<char> {
    let unquoted: String = line.trim().split('"').step_by(2).collect();
    let mark = ['\t', ';', ','].into_iter().find(|&mark| unquoted.contains(mark));
    mark.or(unquoted.contains(char::is_whitespace).then_some(' '))
}

fn split(lines: &[(usize, &str)], delimiter: char) -> Result<Vec<Row>> {
    let spaced = |c: char| if c.is_whitespace() && c != delimiter { ' ' } else { c };
    let text: String =
        lines.iter().flat_map(|(_, line)| line.chars().map(spaced).chain(['\n'])).collect();
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder
        .delimiter(delimiter as u8)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let row = |record: csv::Result<csv::StringRecord>| {
        let record = record.map_err(|cause| Error::new(cause.to_string()))?;
        let position = record.position().map_or(1, csv::Position::line) as usize;
        let fields =
            record.iter().map(str::trim).filter(|field| delimiter != ' ' || !field.is_empty());
        let mut fields: Vec<String> = fields.map(String::from).collect();
        fields.truncate(
            fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1),
        );
        Ok((lines.get(position - 1).map_or(position, |&(line, _)| line), fields))
    };
    reader.into_records().map(row).collect()
}

/// A comma that is still inside a field is a decimal mark.
fn cell(field: &str, line: usize, column: usize, delimiter: char) -> Result<Scalar> {
    if field.is_empty() {
        refuse!("line {line} has no number in column {column}");
    }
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

/// `1,234` may be a decimal or a thousand, unless some other cell settles it.
fn check_decimal_commas(rows: &[Row]) -> Result<()> {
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
