//! Matches each result's axes to its inputs' axes, so that names and labels carry over.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::Explainer;

/// An axis of a step's result, and an axis of an operand that it continues.
#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct AxisLink {
    pub axis: usize,
    /// The operand's id.
    pub input: usize,
    pub from: usize,
    /// Whether the two have the same positions, and so share labels as well as a name.
    pub lines_up: bool,
}

impl Explainer {
    /// The links of step `k`, with those of its first operand first.
    pub(super) fn axis_links(&self, k: usize) -> Vec<AxisLink> {
        let (op, mut links) = (&self.run.ops()[k], vec![]);
        for (slot, &input) in self.run.topology().inputs[k].iter().enumerate() {
            for (axis, &len) in op.output().shape.iter().enumerate() {
                let Some(from) = op.source_axis(slot, axis) else { continue };
                let lines_up = self.run.values()[input].shape()[from] == len
                    && op.keeps_positions(axis)
                    && op.indexed().is_none_or(|indexed| indexed.rules[axis].is_identity());
                links.push(AxisLink { axis, input, from, lines_up });
            }
        }
        links
    }

    /// By id, the names in a comment such as `# (batch, head, token, width)` after a statement.
    pub(super) fn commented_axes(&self) -> Vec<(usize, Vec<String>)> {
        let Some(script) = &self.run.scene().script else { return vec![] };
        let mut named = BTreeMap::new();
        for (span, name) in &script.statements {
            let rest = script.code.get(span.to..).and_then(|rest| rest.lines().next());
            if let Some(comment) = rest.and_then(|rest| rest.trim_start().strip_prefix('#'))
                && let Some(names) = names_in(comment)
                && let Ok(id) = self.run.id(name)
                && self.run.values()[id].shape().len() == names.len()
            {
                named.insert(id, names);
            }
        }
        named.into_iter().collect()
    }
}

/// The last list in brackets, as in `(B, T, C) @ (B, C, T) -> (B, T, T)`. A size or a formula in it
/// leaves its axis without a name.
fn names_in(comment: &str) -> Option<Vec<String>> {
    let end = comment.rfind([')', ']'])?;
    let (before, list) = comment[..end].rsplit_once(['(', '['])?;
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let is_prose = |item: &str| {
        item.split_whitespace()
            .tuple_windows()
            .any(|(a, b)| a.ends_with(is_in_word) && b.starts_with(is_in_word))
    };
    let is_aside = !list.contains(',') && !before.trim().is_empty();
    if before.ends_with(is_in_word) || is_aside || list.split(',').any(is_prose) {
        return None;
    }
    let name = |item: &str| {
        let is_name = item.starts_with(char::is_alphabetic) && item.chars().all(is_in_word);
        if is_name { item.to_string() } else { String::new() }
    };
    Some(list.trim_end().trim_end_matches(',').split(',').map(str::trim).map(name).collect())
}
