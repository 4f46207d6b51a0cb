//! Writes a node as steps under the default rules. What ONNX does otherwise, such as dividing
//! integers, is spelled out in further steps, so a scene means the same at every opset.

mod arithmetic;
mod normalization;
mod resize;
mod shapes;
mod windows;

use serde_json::{Value, json};

use super::draft::Draft;
use super::facts::{integers, scalars};
use super::proto::{Node, is_standard};
use crate::error::{Result, refuse};
use crate::tensor::{Signature, Whole, shape};

/// It adds at least one step, and gives the name of the last.
type Translation = fn(&mut Source) -> Result<Value>;

/// The operators that a row serves, how many of their inputs are tensors to work on, and the way.
/// The inputs after those are options, whose cells must be known.
type Row = (&'static str, usize, Translation);

const ALL: usize = usize::MAX;

fn row(node: &Node) -> Option<&'static Row> {
    let tables =
        [arithmetic::TABLE, normalization::TABLE, resize::TABLE, shapes::TABLE, windows::TABLE];
    let serves = |row: &&Row| row.0.split_whitespace().any(|op| op == node.op_type);
    tables.into_iter().flatten().find(serves).filter(|_| is_standard(&node.domain))
}

/// How many of a node's inputs are tensors to work on, or none if no steps stand for it.
pub fn operand_count(node: &Node) -> Option<usize> {
    row(node).map(|row| row.1.min(node.input.len()))
}

/// Adds the steps that give the node's output with this number.
pub fn translate(draft: &mut Draft, node: &Node, output: usize) -> Result<()> {
    let Some((_, _, translation)) = row(node) else {
        refuse!("Tilescope has no steps for {:.40}", node.op_type)
    };
    if output > 0 && node.op_type != "Split" {
        refuse!("Tilescope has steps only for the first output of {}", node.op_type);
    }
    translation(&mut Source { draft, node, output }).map(drop)
}

/// The node that is being translated.
pub struct Source<'d, 'a> {
    draft: &'d mut Draft<'a>,
    node: &'d Node,
    output: usize,
}

impl Source<'_, '_> {
    fn op(&self) -> &str {
        &self.node.op_type
    }

    fn value(&self, position: usize) -> Result<&str> {
        match self.node.input(position) {
            Some(value) => Ok(value),
            None => refuse!("the node lacks its input {position}"),
        }
    }

    fn input(&mut self, position: usize) -> Result<Value> {
        let value = self.value(position)?.to_owned();
        self.draft.read(&value)
    }

    fn inputs(&mut self) -> Result<Vec<Value>> {
        let given =
            (0..self.node.input.len()).filter(|&position| self.node.input(position).is_some());
        given.map(|position| self.input(position)).collect()
    }

    /// As an input, but a known float scalar beside a larger tensor is written as a number.
    fn operand(&mut self, position: usize) -> Result<Value> {
        let (own, value) = (self.of(position)?, self.value(position)?);
        let is_larger =
            |other| self.of(other).is_ok_and(|of| of.rank() > 0 && of.dtype == own.dtype);
        let is_number =
            own.rank() == 0 && own.dtype.is_float() && (0..self.node.input.len()).any(is_larger);
        match self.draft.facts.small_value(value).filter(|_| is_number && !self.draft.has(value)) {
            Some(scalar) if own.dtype == crate::DType::Float32 => {
                Ok(json!(scalar.at(&[]).as_typed()))
            }
            Some(scalar) => Ok(json!(scalar.at(&[]))),
            None => self.input(position),
        }
    }

    fn of(&self, position: usize) -> Result<Signature> {
        let value = self.value(position)?;
        match self.draft.facts.signature(value) {
            Some(of) => Ok(of),
            None => refuse!("the shape of {value:.80} is not known"),
        }
    }

    /// An axis of the first input.
    fn axis(&self, usual: i64) -> Result<usize> {
        shape::axis(Whole(self.node.int("axis").unwrap_or(usual)), self.of(0)?.rank())
    }

    fn is_set(&self, name: &str) -> bool {
        self.node.int(name).is_some_and(|flag| flag != 0)
    }

    fn float(&self, name: &str, usual: f64) -> f64 {
        self.node.float(name).map_or(usual, |number| number.as_typed().to_f64())
    }

    fn text(&self, name: &str, usual: &str) -> String {
        self.node
            .attribute(name)
            .map_or(usual.into(), |given| String::from_utf8_lossy(&given.s).into())
    }

    /// An attribute in early opsets, and an input in later ones. None if the node gives neither.
    fn list(&self, name: &str, position: usize) -> Result<Option<Vec<i64>>> {
        let Some(value) = self.node.input(position) else { return Ok(self.node.ints(name)) };
        match self.draft.facts.small_value(value).as_ref().and_then(integers) {
            Some(list) => Ok(Some(list)),
            None => refuse!("the {name} in {value:.80} must be known whole numbers"),
        }
    }

    fn required(&self, name: &str, position: usize) -> Result<Vec<i64>> {
        match self.list(name, position)? {
            Some(list) => Ok(list),
            None => refuse!("the node has no {name}"),
        }
    }

    /// Empty if the input is left out.
    fn floats(&self, position: usize) -> Vec<f64> {
        let given = self.node.input(position).and_then(|value| self.draft.facts.small_value(value));
        given.as_ref().and_then(scalars).into_iter().flatten().map(|cell| cell.to_f64()).collect()
    }

    fn step(&mut self, op: &str, inputs: &[Value]) -> Value {
        self.draft.step(op, inputs, Value::Null)
    }

    fn with(&mut self, op: &str, input: Value, options: Value) -> Value {
        self.draft.step(op, &[input], options)
    }

    /// One step on the first input.
    fn only(&mut self, op: &str, options: Value) -> Result<Value> {
        let x = self.input(0)?;
        Ok(self.with(op, x, options))
    }

    /// Gives a result the first input's type, where the default rules may have promoted it.
    fn in_own_type(&mut self, result: Value, may_differ: bool) -> Result<Value> {
        let dtype = self.of(0)?.dtype;
        Ok(if may_differ { self.with("cast", result, json!({"dtype": dtype})) } else { result })
    }
}
