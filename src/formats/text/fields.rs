//! Splits a table's text into rows of fields. Plain numbers are read at once, since a large table
//! holds little else.

use std::borrow::Cow;
use std::io::Read;
use std::ops::Range;

use super::{check_cells, commas};
use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum TableField {
    Empty,
    /// Written as bare digits.
    Integer(i64),
    /// Written with a point or an exponent, or as `nan` or `inf`.
    Float(f64),
    Text(Box<str>),
}

impl TableField {
    #[inline(always)]
    fn new(text: &str) -> Self {
        let number = match is_digits(text) {
            // Digits that no i64 holds, and −0, are left for the slower reader of scalars.
            true => match text.parse() {
                Ok(0) if text.starts_with('-') => None,
                Ok(integer) => Some(Self::Integer(integer)),
                Err(_) => None,
            },
            false => text.parse().ok().map(Self::Float),
        };
        match number {
            Some(number) => number,
            None => Self::other(text),
        }
    }

    #[inline(never)]
    fn other(text: &str) -> Self {
        match text.trim() {
            "" => Self::Empty,
            trimmed if trimmed.len() < text.len() => Self::new(trimmed),
            _ => Self::Text(text.into()),
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

#[inline(always)]
fn is_digits(number: &str) -> bool {
    for &byte in number.as_bytes() {
        if !matches!(byte, b'0'..=b'9' | b'+' | b'-') {
            return false;
        }
    }
    true
}

#[derive(Clone)]
pub struct TableRow {
    pub line: usize,
    /// Where its fields lie among the table's.
    pub span: Range<usize>,
}

pub struct Table {
    pub delimiter: char,
    pub rows: Vec<TableRow>,
    fields: Vec<TableField>,
}

impl Table {
    pub fn split(text: &str) -> Result<Self> {
        let declared = text.trim_start().strip_prefix("sep=").and_then(|rest| rest.chars().next());
        // Headings may hold any mark, so the last line with more than one field decides.
        let found = || text.lines().rev().find_map(delimiter_in);
        let delimiter = declared.filter(char::is_ascii).or_else(found).unwrap_or(' ');
        let text = with_plain_spaces(text, delimiter);
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter as u8)
            .terminator(csv::Terminator::Any(b'\n'))
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes().chain(&b"\n"[..]));
        let mut table = Self { delimiter, rows: vec![], fields: vec![] };
        let may_have_commas = text.contains(if delimiter == ',' { '"' } else { ',' });
        let mut record = csv::StringRecord::new();
        while reader.read_record(&mut record).map_err(|cause| Error::new(cause.to_string()))? {
            let line = reader.position().line() as usize - 1;
            let is_blank =
                record.len() == 1 && !record[0].is_empty() && record[0].trim().is_empty();
            if !is_blank && !record[0].starts_with("sep=") {
                table.push(line, &record, may_have_commas)?;
            }
        }
        Ok(table)
    }

    fn push(
        &mut self,
        line: usize,
        record: &csv::StringRecord,
        may_have_commas: bool,
    ) -> Result<()> {
        let start = self.fields.len();
        // Several spaces in a row are one separator, but pandas writes a lone missing value as "".
        let drops_empty = self.delimiter == ' ' && record.len() > 1;
        for text in record {
            if drops_empty && text.is_empty() {
                continue;
            }
            check_cells(self.fields.len() + 1)?;
            // What `12.000` means depends on the other cells.
            self.fields.push(match may_have_commas && commas::is_grouped(text.trim()) {
                true => TableField::Text(text.trim().into()),
                false => TableField::new(text),
            });
        }
        if self.fields.len() > start {
            self.rows.push(TableRow { line, span: start..self.fields.len() });
        }
        Ok(())
    }

    pub fn fields(&self, row: &TableRow) -> &[TableField] {
        &self.fields[row.span.clone()]
    }

    pub fn fields_mut(&mut self, row: &TableRow) -> &mut [TableField] {
        &mut self.fields[row.span.clone()]
    }

    /// A row's fields up to the last that holds anything.
    pub fn filled(&self, row: &TableRow) -> &[TableField] {
        let fields = self.fields(row);
        &fields[..fields
            .iter()
            .rposition(|field| *field != TableField::Empty)
            .map_or(0, |last| last + 1)]
    }
}

fn delimiter_in(line: &str) -> Option<char> {
    if line.chars().all(|c| c.is_whitespace() || matches!(c, ',' | ';' | '"')) {
        return None;
    }
    // A tab at the end of a line still separates a last, empty field from the rest.
    let unquoted: String = line.trim_start().trim_end_matches(' ').split('"').step_by(2).collect();
    let inner = unquoted.trim_end();
    let mark = ['\t', ';', ','].into_iter().find(|&mark| inner.contains(mark));
    let spaces = inner.contains(char::is_whitespace).then_some(' ');
    mark.or(spaces).or(unquoted.ends_with('\t').then_some('\t'))
}

/// Word processors put in other kinds of space.
fn with_plain_spaces(text: &str, delimiter: char) -> Cow<'_, str> {
    if text.is_ascii() && (delimiter == '\t' || !text.contains('\t')) {
        return text.into();
    }
    text.replace(|c: char| c.is_whitespace() && c != delimiter && c != '\n', " ").into()
}
