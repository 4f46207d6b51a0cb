//! NumPy's einsum, with `...`, repeated letters and the implicit form.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{At, Result, refuse};
use crate::limits::MAX_RANK;
use crate::ops::definition::{counting, weights};
use crate::ops::labels::Labels;
use crate::ops::{
    About, Arity, Definition, Family, Field, FieldKind, Op, Operand, Starter, Step, Typing,
};
use crate::tensor::Tensor;
use crate::writing::notation::{and_list, counted};

/// The options of an einsum.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Einsum {
    /// Such as `ij,jk->ik`.
    pub(crate) equation: String,
}

impl Einsum {
    /// Takes an equation such as `ij,jk->ik`.
    pub fn new(equation: impl Into<String>) -> Self {
        Self { equation: equation.into() }
    }
}

impl Tensor {
    /// Multiplies this tensor and up to two `others`, and sums, as the equation says.
    pub fn einsum(&self, others: &[&Self], options: &Einsum) -> Result<Self> {
        Step::Einsum(options.clone()).applied_to(&[&[self], others].concat())
    }
}

/// The letters of one tensor, on either side of its `...` if it has one.
struct Term {
    before: Vec<usize>,
    after: Option<Vec<usize>>,
}

/// The axes of `...` take the first labels, and letters the rest, in the order of their codes.
fn label_of(letter: char) -> Result<usize> {
    match letter {
        'A'..='Z' | 'a'..='z' => Ok(MAX_RANK + (letter as usize - 'A' as usize)),
        '.' => refuse!("dots come as one group of three for each tensor"),
        _ => refuse!("\"{letter}\" is not a letter from a to z"),
    }
}

fn letter_of(label: usize) -> char {
    char::from(b'A' + (label - MAX_RANK) as u8)
}

impl Term {
    fn read(text: &str) -> Result<Self> {
        let letters = |text: &str| text.chars().map(label_of).collect::<Result<Vec<_>>>();
        Ok(match text.split_once("...") {
            Some((before, after)) => {
                Self { before: letters(before)?, after: Some(letters(after)?) }
            }
            None => Self { before: letters(text)?, after: None },
        })
    }

    fn letters(&self) -> impl Iterator<Item = usize> {
        self.before.iter().chain(self.after.iter().flatten()).copied()
    }

    /// A label for each axis, where `...` stands for this many. They align from the right.
    fn labels(&self, dotted: usize) -> Vec<usize> {
        let after = self.after.iter().flatten().copied();
        self.before.iter().copied().chain(MAX_RANK - dotted..MAX_RANK).chain(after).collect()
    }
}

/// The labels of each operand, and those of the result.
fn read(equation: &str, shapes: &[&[usize]]) -> Result<(Vec<Vec<usize>>, Vec<usize>)> {
    let plain = equation.replace(char::is_whitespace, "").replace('→', "->").replace('…', "...");
    let (given, wanted) = plain.split_once("->").map_or((&plain[..], None), |(a, b)| (a, Some(b)));
    let written = given.split(',').collect_vec();
    if written.len() != shapes.len() {
        refuse!(
            "the equation is for {}, but the step has {}",
            counted(written.len() as u64, "input"),
            shapes.len()
        );
    }
    let (mut inputs, mut letters, mut most_dotted) = (vec![], vec![], 0);
    for (text, shape) in written.into_iter().zip(shapes) {
        let term = Term::read(text)?;
        let dotted = match shape.len().checked_sub(term.letters().count()) {
            Some(dotted) if dotted == 0 || term.after.is_some() => dotted,
            _ => refuse!(
                "\"{text:.40}\" has {}, but its input has rank {}",
                counted(term.letters().count() as u64, "letter"),
                shape.len()
            ),
        };
        inputs.push(term.labels(dotted));
        letters.extend(term.letters());
        most_dotted = most_dotted.max(dotted);
    }
    let result = match wanted {
        Some(text) => Term::read(text)?,
        None => {
            let once = letters
                .iter()
                .copied()
                .filter(|letter| letters.iter().filter(|&other| other == letter).count() == 1);
            Term { before: vec![], after: Some(once.sorted().collect()) }
        }
    };
    if let Some(label) = result.letters().find(|label| !letters.contains(label)) {
        refuse!("the result has the letter {}, which no input has", letter_of(label));
    }
    if let Some(label) = result.letters().duplicates().next() {
        refuse!("the result has the letter {} twice", letter_of(label));
    }
    if most_dotted > 0 && result.after.is_none() {
        refuse!("the inputs have axes under ..., so the result needs ... too");
    }
    Ok((inputs, result.labels(most_dotted)))
}

impl Definition for Einsum {
    fn about(&self) -> About {
        About {
            title: "Einsum",
            family: Family::Product,
            summary: "any sum of products, with a letter for each axis",
            operands: &["operand"],
            arity: Arity { most: 3, ..Arity::tensors(1) },
            fields: &[Field {
                key: "equation",
                label: "equation",
                kind: FieldKind::Text,
                default: None,
            }],
        }
    }

    fn resolve(&self, operands: &[Operand], typing: &Typing) -> Result<Op> {
        let shapes = operands.iter().map(Operand::shape).collect_vec();
        let (inputs, result) = read(&self.equation, &shapes).at("equation")?;
        // Only the labels in use are kept, numbered from 0.
        let used = inputs.iter().flatten().copied().sorted().dedup().collect_vec();
        let renumbered = |labels: &Vec<usize>| {
            labels.iter().map(|label| used.partition_point(|other| other < label)).collect()
        };
        let labels = Labels::meeting(
            &shapes,
            &inputs.iter().map(renumbered).collect_vec(),
            renumbered(&result),
            &[],
        )?;
        super::resolve(labels, operands, typing)
    }

    fn describe(&self, operands: &[String]) -> String {
        format!("the einsum {} of {}", self.equation, and_list(operands))
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        match shape.last() {
            Some(&len) => {
                Starter::options(json!({"equation": "...j,jk->...k"})).with("w", weights(&[len, 2]))
            }
            None => Starter::options(json!({"equation": ",k->k"})).with("w", weights(&[2])),
        }
    }

    fn example(&self) -> Value {
        json!({"input": counting(&[2, 3]), "tensors": {"w": weights(&[4, 3])}, "step": {"equation": "ij,kj->ik"}, "upstream": {"kind": "count"}})
    }
}
