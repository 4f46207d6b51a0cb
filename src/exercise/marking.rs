//! Judges what a student typed.

use itertools::Itertools;
use serde::Serialize;

use super::{Ask, Exercise, Task};
use crate::error::{Result, refuse};
use crate::tensor::{DType, Scalar, Signature};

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
                let wanted = self.scene.values(asked)?.signature();
                return Ok(vec![judged(0, &|text| judge_shape(text, &wanted))]);
            }
            Ask::Layout => self.scene.tiles(asked)?,
            _ => self.scene.values(asked)?,
        };
        let cells = key.cells()?;
        // An answer that is correctly worked from the numbers on show passes too, unless the cell
        // has overflowed its type.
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
}

pub fn read_number(text: &str) -> Result<Scalar> {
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
    // A tie may be rounded either way, even though float32 has moved the cell a little off the tie.
    let half_unit = 0.5 / 10_f64.powi(decimals.into());
    let slack = (cell.abs() * f64::from(f32::EPSILON)).min(half_unit / 10.0);
    (answer - cell).abs() <= half_unit + slack || dtype.round(answer) == cell
}

/// A type may follow the sizes, as it does in a tensor's title.
fn judge_shape(text: &str, Signature { dtype, shape }: &Signature) -> Result<Verdict> {
    let plain = text.to_ascii_lowercase();
    let (plain, written_type) = match plain.rsplit_once(' ') {
        Some((sizes, word)) if DType::named(word).is_some() => (sizes, DType::named(word)),
        _ => (&plain[..], None),
    };
    let plain = plain.trim_start_matches("torch.size").replace("scalar", "");
    let sizes = plain.split(|mark: char| mark.is_whitespace() || "x×*,;()[]".contains(mark));
    let Ok(sizes) =
        sizes.filter(|size| !size.is_empty()).map(str::parse).collect::<Result<Vec<u64>, _>>()
    else {
        refuse!("\"{text:.40}\" is not a shape; write sizes such as 3×4 or 3, 4");
    };
    let wrong = (0..shape.len()).filter(|&axis| sizes.get(axis) != Some(&(shape[axis] as u64)));
    let remark = match wrong.map(|axis| axis.to_string()).join(" and axis ") {
        _ if sizes.len() != shape.len() => "Count the axes again".into(),
        axes if axes.is_empty() && written_type.is_some_and(|written| written != *dtype) => {
            "The sizes are right, but the type is another".into()
        }
        axes if axes.is_empty() => return Ok(Verdict::Right),
        axes => format!("Look again at axis {axes}"),
    };
    Ok(Verdict::Wrong { remark: Some(remark) })
}
