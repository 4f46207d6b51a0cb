//! Decides whether a first row or column of numbers is labels or data, and records any doubt.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::fields::TableField;
use crate::error::{Result, refuse};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum EdgeRole {
    Labels,
    Data,
}

/// What a table's first row and column are. Either may be left open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Edges {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_row: Option<EdgeRole>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_column: Option<EdgeRole>,
}

/// An edge that could be read the other way.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Doubt {
    /// The note that mentions this doubt.
    pub note: String,
    /// What to call the other reading, and the choice that gives it.
    pub title: String,
    pub other: Edges,
}

/// What the cells themselves suggest.
#[derive(Clone, Copy, PartialEq)]
pub enum Evidence {
    Sure(EdgeRole),
    Likely(EdgeRole),
    /// They may be labels, but the evidence is too weak unless someone sees the guess and can
    /// change it.
    Slight,
}

#[derive(Clone, Copy)]
pub enum Edge {
    Row,
    Column,
}

/// Settles each edge by the user's choice, or else by the evidence.
#[derive(Default)]
pub struct LabelJudge {
    chosen: Edges,
    can_ask: bool,
    pub doubts: Vec<Doubt>,
}

impl LabelJudge {
    /// `can_ask` says that the doubts will be put to the user.
    pub fn new(chosen: Edges, can_ask: bool) -> Self {
        Self { chosen, can_ask, doubts: vec![] }
    }

    /// A judge for text whose form cannot have labels.
    pub fn without_labels() -> Self {
        let data = Some(EdgeRole::Data);
        Self::new(Edges { first_row: data, first_column: data }, false)
    }

    pub fn is_labels(&mut self, edge: Edge, evidence: Evidence, line: usize) -> Result<bool> {
        let mut other = self.chosen;
        let (choice, noun) = match edge {
            Edge::Row => (&mut other.first_row, "row"),
            Edge::Column => (&mut other.first_column, "column"),
        };
        let role = match (*choice, evidence) {
            (None, Evidence::Sure(role)) => return Ok(role == EdgeRole::Labels),
            (None, Evidence::Slight) if !self.can_ask => refuse!(
                "line {line} may be column numbers or data. Delete it, or write its numbers as the rest are written"
            ),
            (None, Evidence::Slight) => EdgeRole::Labels,
            (Some(role), _) | (None, Evidence::Likely(role)) => role,
        };
        let (taken, instead, opposite) = match role {
            EdgeRole::Labels => ("labels", "data", EdgeRole::Data),
            EdgeRole::Data => ("data", "labels", EdgeRole::Labels),
        };
        *choice = Some(opposite);
        self.doubts.push(Doubt {
            note: format!("The first {noun} could be {instead}, and is read as {taken}."),
            title: format!("Read the first {noun} as {instead}"),
            other,
        });
        Ok(role == EdgeRole::Labels)
    }
}

fn numbers(fields: &[&TableField]) -> Option<Vec<f64>> {
    let number = |field: &&TableField| match field {
        TableField::Integer(integer) => Some(*integer as f64),
        TableField::Float(float) => Some(*float),
        TableField::Text(text) => text.replace(',', ".").parse().ok(),
        TableField::Empty => None,
    };
    fields.iter().map(number).collect()
}

pub fn are_integers(fields: &[&TableField]) -> bool {
    fields.iter().all(|field| matches!(field, TableField::Integer(_)))
}

pub fn count_from(start: i64, fields: &[&TableField]) -> bool {
    !fields.is_empty()
        && fields.iter().zip(start..).all(|(field, i)| **field == TableField::Integer(i))
}

/// Whether they run 0, 1, 2, … or 1, 2, 3, …
pub fn count_up(fields: &[&TableField]) -> bool {
    count_from(0, fields) || count_from(1, fields)
}

/// Whether they are numbers that only rise or only fall, as sorted labels do.
pub fn are_sorted(fields: &[&TableField]) -> bool {
    numbers(fields)
        .is_some_and(|all| all.is_sorted_by(|a, b| a < b) || all.is_sorted_by(|a, b| a > b))
}

pub fn are_years(fields: &[&TableField]) -> bool {
    let is_year = |field: &&TableField| matches!(field, TableField::Integer(1800..=2200));
    fields.len() > 1 && fields.iter().all(is_year) && are_sorted(fields)
}

/// Whether three or more go up or down by one step or one factor, as the settings of a sweep do.
pub fn are_regular(fields: &[&TableField]) -> bool {
    let is_steady = |change: fn(f64, f64) -> f64| {
        let all = numbers(fields).unwrap_or_default();
        let changes = all.into_iter().tuple_windows().map(|(a, b)| change(a, b));
        changes.tuple_windows().all(|(a, b)| (a - b).abs() <= 1e-9 * a.abs())
    };
    fields.len() > 2 && are_sorted(fields) && (is_steady(|a, b| b - a) || is_steady(|a, b| b / a))
}
