//! Tells a table's title, header and index column from its numbers.

use super::table::Row;
use crate::error::{Result, refuse};
use crate::tensor::Scalar;

fn is_number(field: &str) -> bool {
    field.replace(',', ".").parse::<Scalar>().is_ok()
}

/// A missing value or a mistyped number is no word: it must be refused, not skipped.
fn is_word(field: &str) -> bool {
    let is_missing = ["n/a", "na", "null", "none"].contains(&field.to_ascii_lowercase().as_str());
    field.starts_with(char::is_alphabetic) && !is_missing && !is_number(field)
}

fn is_heading(fields: &[String], delimiter: char) -> bool {
    let count = |test: fn(&str) -> bool| fields.iter().filter(|field| test(field)).count();
    // Spaces split a title such as `Layer 3 weights` into words and numbers.
    count(is_word) > count(is_number) && (count(is_number) == 0 || delimiter == ' ')
}

/// Whether these fields run 0, 1, 2, … or 1, 2, 3, …
fn counts_up<'a>(fields: impl Iterator<Item = &'a String> + Clone) -> bool {
    [0, 1]
        .into_iter()
        .any(|start: usize| fields.clone().zip(start..).all(|(field, i)| *field == i.to_string()))
}

/// Takes them out, and says what was taken.
pub fn remove(rows: &mut Vec<Row>, delimiter: char) -> Result<Option<String>> {
    rows.retain(|(_, fields)| !fields.is_empty());
    let mut count = rows.iter().take_while(|(_, fields)| is_heading(fields, delimiter)).count();
    // pandas leaves the corner blank, and may number its columns.
    if let [(_, header), _, ..] = &rows[count..] {
        count += usize::from(header[0].is_empty() && counts_up(header[1..].iter()));
    }
    if count == rows.len() {
        return Ok(None);
    }
    let header = rows.drain(..count).next_back();
    check_unambiguous(header.as_ref(), rows, delimiter)?;

    let (width, firsts) = (rows[0].1.len(), rows.iter().map(|(_, fields)| &fields[0]));
    let names = header.as_ref().map_or(&[][..], |(_, names)| names);
    let corner = names.first().map(|name| name.to_ascii_lowercase());
    // R's `write.table` leaves the corner out altogether.
    let is_called_index = (names.len() > 1 && names.len() + 1 == width)
        || matches!(corner.as_deref(), Some("index" | "unnamed: 0"));
    let has_index = (corner.as_deref() == Some("") && names.len() == width)
        || (is_called_index && counts_up(firsts.clone()))
        || ((count > 0 || rows.len() > 1) && firsts.clone().all(|field| is_word(field)));
    let has_index = has_index && rows.iter().all(|(_, fields)| fields.len() > 1);
    if has_index {
        rows.iter_mut().for_each(|(_, fields)| drop(fields.remove(0)));
    }
    let headings = header.map(|(line, _)| format!("the headings down to line {line}"));
    let parts: Vec<String> =
        headings.into_iter().chain(has_index.then(|| "the index column".into())).collect();
    Ok((!parts.is_empty()).then(|| parts.join(" and ")))
}

fn check_unambiguous(header: Option<&Row>, rows: &[Row], delimiter: char) -> Result<()> {
    let [(line, first), rest @ ..] = rows else { return Ok(()) };
    let is_digits =
        |field: &String| field.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
    let is_split_decimal = |(_, fields): &Row| {
        fields.len() == 2 && fields.iter().all(is_digits) && !fields[1].starts_with('-')
    };
    let has_points = |(_, fields): &Row| fields.iter().all(|field| field.contains('.'));
    match header {
        Some((heading, names))
            if delimiter == ',' && names.len() == 1 && rows.iter().all(is_split_decimal) =>
        {
            refuse!(
                "line {heading} names one column, so line {line} may hold two numbers or use decimal commas. \
             Use decimal points, or name both columns"
            )
        }
        None if delimiter == ','
            && first.len() > 1
            && first[0] == "0"
            && counts_up(first.iter())
            && !rest.is_empty()
            && rest.iter().all(has_points) =>
        {
            refuse!("line {line} may be column numbers or data. Delete it, or write its 0 as 0.0")
        }
        _ => Ok(()),
    }
}
