//! Judges what a student typed, and says where to look when it is wrong.

use itertools::Itertools;
use serde::Serialize;

use super::Exercise;
use super::{Ask, Part, Task};
use crate::error::{Result, refuse};
use crate::explain::Trace;
use crate::explain::{CellRef, Subject};
use crate::tensor::{DType, Scalar};
use crate::writing::{notation, working};

#[derive(Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Verdict {
    Right,
    Blank,
    Wrong { remark: Option<String> },
    Unreadable { reason: String },
}

impl Exercise<'_> {
    /// A verdict for each cell in row-major order, or a single one for a shape.
    pub fn mark_answers(&self, task: Task, answers: &[String]) -> Result<Vec<Verdict>> {
        let asked = self.asked(task.ask)?;
        let judged = |i: usize, judge: &dyn Fn(&str) -> Result<Verdict>| match answers
            .get(i)
            .map_or("", |text| text.trim())
        {
            "" => Verdict::Blank,
            text => judge(text)
                .unwrap_or_else(|error| Verdict::Unreadable { reason: error.reason().into() }),
        };
        let key = match task.ask {
            Ask::Shape => {
                let shape = self.scene.shape(asked)?;
                return Ok(vec![judged(0, &|text| judge_shape(text, &shape))]);
            }
            Ask::Layout => self.scene.tiles(asked)?,
            _ => self.scene.values(asked)?,
        };
        let cells = key.cells()?;
        // Sound work from the numbers on show passes too, unless the cell has overflowed its type.
        let worked = key.dtype().is_float().then(|| self.solve(task)).transpose()?;
        let worked = worked.as_ref().map(|(_, answer)| answer.cells()).transpose()?;
        let judge = |text: &str, i| {
            let answer = read_number(text)?;
            let by_hand =
                worked.as_ref().map(|worked| worked.get(i)).filter(|_| cells.number(i).is_finite());
            let is_right = matches(answer, cells.get(i), key.dtype(), task.decimals)
                || by_hand.is_some_and(|cell| matches(answer, cell, DType::Float64, task.decimals));
            Ok(if is_right { Verdict::Right } else { Verdict::Wrong { remark: None } })
        };
        Ok((0..key.size()).map(|i| judged(i, &|text| judge(text, i))).collect())
    }

    /// The given cells that an asked one is made from, without a word about its value.
    pub fn hint(&self, task: Task, cell: &CellRef) -> Result<Trace> {
        let (asked, index) = self.scene.resolve(cell)?;
        let sources = match task.ask {
            Ask::Gradient => vec![Subject::Gradient(self.scene.last())],
            Ask::Output | Ask::Shape | Ask::Layout | Ask::Code | Ask::Placement => {
                self.scene.run.topology().given().map(Subject::Value).collect()
            }
        };
        let own = notation::cell(&cell.tensor, &index);
        let reached =
            self.scene.connected(asked.id(), self.scene.selected_cells(asked, &index)?)?;
        let cells_at = |id: usize| reached[id].cells();
        let listed = |names: Vec<String>| notation::list(names.iter().cloned(), names.len(), ", ");
        let read = sources.iter().filter(|source| !reached[source.id()].is_empty());
        let read =
            read.map(|&source| self.scene.listed(source, &reached[source.id()])).join(" and ");
        let mut lines = vec![match read.is_empty() {
            _ if sources.contains(&asked) => format!(
                "Count the cells before {own} in row-major order. Tile t starts at grain ⌊t × grains ÷ tiles used⌋"
            ),
            true => format!("{own} comes from no cell of {}", self.scene.name(sources[0])),
            false => format!("{own} comes from {read}"),
        }];
        for k in (1..=self.scene.last())
            .filter(|&k| self.part(task.ask, Subject::Mask(k)) == Part::Given)
        {
            let Some(op) = self.scene.dropout(k) else { continue };
            let mask = self.scene.name(Subject::Mask(k));
            let covers = cells_at(k)
                .map(|index| notation::cell(&mask, &op.mask_index(&index)))
                .unique()
                .collect_vec();
            if !covers.is_empty() {
                let scale = working::dropout_scale(op.ratio);
                lines.push(format!(
                    "Dropout multiplies by {} and by the scale, {scale}",
                    listed(covers)
                ));
            }
        }
        let given =
            self.scene.subjects().filter(|&subject| self.part(task.ask, subject) == Part::Given);
        let given = given.map(|subject| self.scene.name(subject)).collect_vec();
        let mut lit = self.scene.trace(cell)?.lit;
        lit.retain(|lit| given.contains(&lit.tensor));
        Ok(Trace { stop: None, lit, lines, place: String::new() })
    }
}

fn read_number(text: &str) -> Result<Scalar> {
    if let Some((above, below)) = text.split_once('/') {
        return Ok((read_decimal(above)?.to_f64() / read_decimal(below)?.to_f64()).into());
    }
    read_decimal(text)
}

fn read_decimal(text: &str) -> Result<Scalar> {
    let text = text.trim();
    match text.split_once(',') {
        Some((whole, digits))
            if digits.len() == 3 && whole.contains(|digit| ('1'..='9').contains(&digit)) =>
        {
            refuse!(
                "the comma in \"{text:.40}\" could mark thousands or decimals; use a point, or none"
            )
        }
        _ if text.eq_ignore_ascii_case("t") => Ok(true.into()),
        _ if text.eq_ignore_ascii_case("f") => Ok(false.into()),
        _ => text.replacen(',', ".", 1).parse().or_else(|_| text.parse()),
    }
}

/// A float is right if it is the cell when rounded, to the stated places or to the cell's type.
pub fn matches(answer: Scalar, cell: Scalar, dtype: DType, decimals: u8) -> bool {
    if !dtype.is_float() {
        return answer.to_integer() == cell.to_integer();
    }
    let (answer, cell) = (answer.to_f64(), cell.to_f64());
    if !cell.is_finite() {
        return answer == cell || (answer.is_nan() && cell.is_nan());
    }
    // Either way of breaking a tie passes, although float32 has moved the cell a little off it.
    let half_unit = 0.5 / 10_f64.powi(decimals.into());
    let slack = (cell.abs() * f64::from(f32::EPSILON)).min(half_unit / 10.0);
    (answer - cell).abs() <= half_unit + slack || dtype.round(answer) == cell
}

fn judge_shape(text: &str, shape: &[usize]) -> Result<Verdict> {
    let plain = text.to_ascii_lowercase().replace("scalar", "");
    let sizes = plain.split(|mark: char| mark.is_whitespace() || "x×*,;()[]".contains(mark));
    let Ok(sizes) =
        sizes.filter(|size| !size.is_empty()).map(str::parse).collect::<Result<Vec<u64>, _>>()
    else {
        refuse!("\"{text:.40}\" is not a shape; write sizes such as 3×4 or 3, 4");
    };
    let wrong = (0..shape.len()).filter(|&axis| sizes.get(axis) != Some(&(shape[axis] as u64)));
    let remark = match wrong.map(|axis| axis.to_string()).join(" and axis ") {
        _ if sizes.len() != shape.len() => "Count the axes again".into(),
        axes if axes.is_empty() => return Ok(Verdict::Right),
        axes => format!("Look again at axis {axes}"),
    };
    Ok(Verdict::Wrong { remark: Some(remark) })
}
