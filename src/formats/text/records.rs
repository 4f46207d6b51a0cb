//! A table as data to learn from: its columns keep their names, and words become numbers.

use itertools::Itertools;
use serde::Serialize;

use super::fields::{Table, TableField, TableRow};
use super::headings::is_number;
use super::labels::count_from;
use super::{LabelJudge, TypedTensor, table, with_plain_lines, without_comment};
use crate::error::{Result, refuse};
use crate::writing::notation::{counted, list};

/// A column with more values than this has no classes.
const MAX_CLASSES: usize = 32;
/// As R, spreadsheets, databases and the UCI repository write a missing value.
const MISSING: [&str; 5] = ["na", "n/a", "#n/a", "null", "?"];

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Records {
    /// A row for each record.
    pub tensor: TypedTensor,
    pub columns: Vec<RecordColumn>,
    pub has_headings: bool,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct RecordColumn {
    /// Its heading, or else `column 0` and so on.
    pub name: String,
    /// If true, each cell is the index of its word among the column's words in sorted order.
    pub has_words: bool,
    /// Whether it only tells the rows apart, as names and serial numbers do.
    pub is_key: bool,
    /// Its words or its whole numbers in rising order, if they are few and repeat.
    pub classes: Vec<String>,
    pub missing: usize,
}

fn is_missing(field: &TableField) -> bool {
    let is_mark = |text: &str| MISSING.contains(&&*text.trim().to_ascii_lowercase());
    *field == TableField::Empty || field.text().is_some_and(is_mark)
}

/// An amount such as `$12`, `5 %` or `1.5 cm` is not a word. It must be refused, and not numbered
/// as words are.
fn is_word(field: &TableField) -> bool {
    let is_amount = |text: &str| {
        text.chars().all(|own| {
            own.is_ascii_digit() || own.is_whitespace() || "$€£¥%.,'’+-−()".contains(own)
        }) && text.contains(|own: char| own.is_ascii_digit())
            && text.matches('-').count() < 2
    };
    let has_unit = |text: &str| {
        let number = text.trim_end_matches(|own: char| own.is_alphabetic() || "°/²³".contains(own));
        (number.ends_with(' ') || number.contains(['.', ',']))
            && number.trim().replace(',', ".").parse::<f64>().is_ok()
    };
    let is_worded = |text: &str| !is_amount(text) && !has_unit(text);
    !is_missing(field) && !is_number(field) && field.text().is_some_and(is_worded)
}

fn spelled(field: &TableField) -> String {
    match field {
        TableField::Empty => String::new(),
        TableField::Integer(integer) => integer.to_string(),
        TableField::Float(float) => float.to_string(),
        TableField::Text(text) => text.split_whitespace().join(" "),
    }
}

pub fn read_records(text: &str, mut judge: LabelJudge) -> Result<Records> {
    let text = with_plain_lines(text).lines().map(without_comment).join("\n");
    let mut table = Table::split(&text)?;
    let words = number_the_words(&mut table)?;
    let (mut tensor, headings) = table::read_split(table, &text, &mut judge)?;
    let &[rows, width] = &tensor.shape[..] else { refuse!("a table has at least two rows") };
    let cells = tensor.data.iter().map(|cell| cell.to_f64()).collect_vec();
    let mut columns = vec![];
    for i in 0..width {
        let name = headings.names.get(i).map(spelled).filter(|name| !name.is_empty());
        let name = name.map_or(format!("column {i}"), |name| format!("{name:.64}"));
        let words = words.get(i + usize::from(headings.has_index)).and_then(Option::as_ref);
        let own = cells
            .iter()
            .copied()
            .skip(i)
            .step_by(width)
            .filter(|cell| !cell.is_nan())
            .collect_vec();
        let values = own.iter().copied().sorted_by(f64::total_cmp).dedup().collect_vec();
        let are_few = values.len() <= MAX_CLASSES && values.len() < own.len();
        let classes = match words {
            Some(words) if are_few => words.clone(),
            None if are_few && values.iter().all(|value| value.fract() == 0.0) => {
                values.iter().map(|value| (value + 0.0).to_string()).collect()
            }
            _ => vec![],
        };
        if let Some(words) = words {
            let some = list(words.iter().map(|word| format!("{word:.24}")), words.len(), ", ");
            tensor.notes.push(match are_few {
                true => format!("The words of {name} are numbered from 0: {some}."),
                false => format!(
                    "{name} has {}, which are numbered in sorted order.",
                    counted(words.len() as u64, "different word")
                ),
            });
        }
        let counts_rows = own.len() > 2
            && [0.0, 1.0].contains(&own[0])
            && own.windows(2).all(|two| two[1] == two[0] + 1.0);
        let is_key = if words.is_some() { !are_few } else { counts_rows && i == 0 && width > 2 };
        columns.push(RecordColumn {
            name,
            has_words: words.is_some(),
            is_key,
            classes,
            missing: rows - own.len(),
        });
    }
    tensor.notes.extend(judge.doubts.iter().map(|doubt| doubt.note.clone()));
    let has_headings = !headings.names.is_empty();
    Ok(Records { tensor: TypedTensor { doubts: judge.doubts, ..tensor }, columns, has_headings })
}

/// Gives each column's words, if it is one of words. Marks for missing values become empty cells.
fn number_the_words(table: &mut Table) -> Result<Vec<Option<Vec<String>>>> {
    let rows: Vec<TableRow> =
        table.rows.iter().filter(|row| !table.filled(row).is_empty()).cloned().collect();
    // Titles and headings are in the upper half.
    let lower = &rows[rows.len() / 2..];
    let width = lower.iter().map(|row| row.span.len()).max().unwrap_or(0);
    let has_words = |column: usize| {
        let cells = lower
            .iter()
            .filter_map(|row| table.fields(row).get(column))
            .filter(|own| !is_missing(own));
        2 * cells.clone().filter(|own| is_word(own)).count() > cells.count()
    };
    let are_words = (0..width).map(has_words).collect_vec();
    let numbers_in = |row: &TableRow| {
        let cells = table.fields(row).iter().zip(&are_words);
        cells
            .filter(|&(cell, &is_word)| !is_word && is_number(cell))
            .map(|(cell, _)| cell)
            .collect_vec()
    };
    let is_record = |row: &TableRow| row.span.len() + 1 >= width && !numbers_in(row).is_empty();
    let Some(mut first) = rows.iter().position(is_record) else {
        refuse!("no column holds numbers")
    };

    // pandas numbers the columns that have no names, beside any that have.
    let is_alone = |(column, cell): (usize, &TableField)| {
        is_word(cell)
            && !rows[first + 1..].iter().any(|row| table.fields(row).get(column) == Some(cell))
    };
    let numbers = numbers_in(&rows[first]);
    if first == 0
        && numbers.len() > 1
        && count_from(0, &numbers)
        && table.fields(&rows[0]).iter().enumerate().any(is_alone)
    {
        for cell in table.fields_mut(&rows[0]).iter_mut().filter(|cell| is_number(cell)) {
            *cell = TableField::Text(format!("column {}", spelled(cell)).into());
        }
        first = 1;
    }

    let body = &rows[first..];
    let words_of = |column: usize| {
        let cells = body.iter().filter_map(|row| table.fields(row).get(column));
        cells.filter(|cell| !is_missing(cell)).map(spelled).sorted().dedup().collect_vec()
    };
    let words = (0..width).map(|column| are_words[column].then(|| words_of(column))).collect_vec();
    for row in body {
        for (cell, words) in table.fields_mut(row).iter_mut().zip(&words) {
            if is_missing(cell) {
                *cell = TableField::Empty;
            } else if let Some(Ok(position)) =
                words.as_ref().map(|own| own.binary_search(&spelled(cell)))
            {
                *cell = TableField::Integer(position as i64);
            }
        }
    }
    Ok(words)
}
