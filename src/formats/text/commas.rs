//! Decimal commas, and the points that group thousands beside them.

use super::fields::{Table, TableField};
use crate::error::{Result, refuse};

/// Whether points may group its thousands, as in `12.000` or `1.234.567,5`.
pub fn is_grouped(field: &str) -> bool {
    let unsigned = field.trim_start_matches(['-', '−', '+']);
    let (whole, fraction) = unsigned.split_once(',').unwrap_or((unsigned, ""));
    let Some((head, rest)) = whole.split_once('.') else { return false };
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    (1..=3).contains(&head.len())
        && !head.starts_with('0')
        && is_digits(head)
        && is_digits(fraction)
        && rest.split('.').all(|group| group.len() == 3 && is_digits(group))
}

/// `1,234` may be a decimal or a thousand, unless some other cell settles it.
fn comma_could_group(field: &str) -> bool {
    let (head, tail) = field.trim_matches(['"', '-', '−']).split_once(',').unwrap_or_default();
    (1..=3).contains(&head.len())
        && !head.starts_with('0')
        && tail.find([',', '.']).unwrap_or(tail.len()) == 3
}

/// Decides whether the table's points group thousands. If they do, it returns a sentence that says
/// so.
pub fn settle(table: &Table) -> Result<Option<String>> {
    let (mut doubtful, mut grouped, mut has_commas, mut has_points) = (None, None, false, false);
    for row in &table.rows {
        for field in table.fields(row) {
            match field {
                TableField::Text(text) if is_grouped(text) => {
                    grouped = grouped.or(Some((row.line, text)));
                    has_commas |= text.contains(',');
                }
                TableField::Text(text) if comma_could_group(text) => {
                    doubtful = doubtful.or(Some((row.line, text)))
                }
                TableField::Text(text) => has_commas |= text.contains(','),
                TableField::Float(value) => has_points |= value.is_finite(),
                TableField::Empty | TableField::Integer(_) => {}
            }
        }
    }
    match (doubtful, grouped) {
        (Some((line, field)), _) if !has_commas => refuse!(
            "line {line}: the comma in {field} may mark decimals or thousands. Use a decimal point, and no grouping"
        ),
        (_, Some((line, field))) if has_commas && has_points => refuse!(
            "line {line}: the point in {field} may mark decimals or thousands, since the table has both decimal marks. Use one, and no grouping"
        ),
        (_, Some((line, field))) if has_commas => Ok(Some(format!(
            "Beside decimal commas, read the point in {field} on line {line} as grouping thousands."
        ))),
        _ => Ok(None),
    }
}
