//! The arguments of one call, which a function takes in the order of its parameters.

use std::collections::VecDeque;

use super::graph::{Graph, Id, Term};
use super::modules;
use super::value::Value;
use crate::error::{Result, refuse};
use crate::frameworks::Rules;
use crate::tensor::DType;

/// These change where a tensor lies or whether it is watched, and none of its cells.
const IGNORED: [&str; 8] = [
    "device",
    "requires_grad",
    "name",
    "pin_memory",
    "generator",
    "trainable",
    "optimize",
    "precision",
];

const INPUT: &str = "input x a tensor data features logits input_tensor array object value t self x1 arr ary m operand inputs params";

pub struct Arguments<'a> {
    graph: &'a Graph<'a>,
    /// Such as `np.sum` or `Tensor.sum`.
    pub path: String,
    /// Whose function it is.
    pub library: Rules,
    pub positional: VecDeque<Value>,
    pub keywords: Vec<(String, Value)>,
}

impl<'a> Arguments<'a> {
    pub fn new(
        graph: &'a Graph<'a>,
        path: &str,
        positional: Vec<Value>,
        mut keywords: Vec<(String, Value)>,
    ) -> Self {
        keywords.retain(|(keyword, _)| !IGNORED.contains(&keyword.as_str()));
        Self {
            graph,
            path: path.into(),
            library: modules::owner(path).unwrap_or(graph.library),
            positional: positional.into(),
            keywords,
        }
    }

    pub fn name(&self) -> &str {
        modules::bare(&self.path)
    }

    /// As the code has it.
    pub fn title(&self) -> &str {
        self.path
            .strip_prefix("Tensor")
            .or(self.path.strip_prefix("builtins."))
            .unwrap_or(&self.path)
    }

    pub fn is_method(&self) -> bool {
        self.path.starts_with("Tensor.")
    }

    /// Code that names no library is read as PyTorch where the two differ, like the default rules.
    pub fn is_torch(&self) -> bool {
        matches!(self.library, Rules::Pytorch | Rules::Default)
    }

    /// `names` are what the libraries call the parameter, with spaces between.
    pub fn keyword(&mut self, names: &str) -> Option<Value> {
        let at = self
            .keywords
            .iter()
            .position(|(keyword, _)| names.split(' ').any(|name| name == keyword))?;
        Some(self.keywords.remove(at).1).filter(|value| !matches!(value, Value::None))
    }

    /// The next parameter, unless it is left out or is `None`.
    pub fn optional(&mut self, names: &str) -> Option<Value> {
        match self.positional.pop_front() {
            Some(Value::None) => None,
            Some(value) => Some(value),
            None => self.keyword(names),
        }
    }

    pub fn required(&mut self, names: &str) -> Result<Value> {
        match self.optional(names) {
            Some(value) => Ok(value),
            None => {
                refuse!("{} needs its {}", self.title(), names.split(' ').next().unwrap_or(names))
            }
        }
    }

    pub fn input(&mut self) -> Result<Id> {
        self.tensor(INPUT)
    }

    pub fn value(&mut self) -> Result<Value> {
        self.required(INPUT)
    }

    pub fn tensor(&mut self, names: &str) -> Result<Id> {
        self.graph.tensor(&self.required(names)?, self.library, None)
    }

    pub fn optional_tensor(&mut self, names: &str) -> Result<Option<Id>> {
        self.optional(names).map(|value| self.graph.tensor(&value, self.library, None)).transpose()
    }

    pub fn tensors(&mut self, names: &str) -> Result<Vec<Id>> {
        let items = self.graph.items(&self.required(names)?)?;
        items.iter().map(|item| self.graph.tensor(item, self.library, None)).collect()
    }

    pub fn term(&mut self, names: &str) -> Result<Term> {
        self.graph.term(&self.required(names)?)
    }

    pub fn whole(&mut self, names: &str) -> Result<i64> {
        self.graph.whole(&self.required(names)?)
    }

    pub fn whole_or(&mut self, names: &str, usual: i64) -> Result<i64> {
        self.optional(names).map_or(Ok(usual), |value| self.graph.whole(&value))
    }

    pub fn wholes(&mut self, names: &str) -> Result<Option<Vec<i64>>> {
        self.optional(names).map(|value| self.graph.wholes(&value)).transpose()
    }

    pub fn float_or(&mut self, names: &str, usual: f64) -> Result<f64> {
        self.optional(names).map_or(Ok(usual), |value| Ok(self.graph.number(&value)?.to_f64()))
    }

    pub fn flag_or(&mut self, names: &str, usual: bool) -> Result<bool> {
        self.optional(names).map_or(Ok(usual), |value| self.graph.is_true(&value))
    }

    pub fn axis_or(&mut self, usual: i64) -> Result<i64> {
        self.whole_or("axis dim", usual)
    }

    /// A tuple, or else every positional argument that is left, as in `x.view(2, 3)`.
    pub fn sizes(&mut self, names: &str) -> Result<Option<Vec<i64>>> {
        let count = self
            .positional
            .iter()
            .take_while(|value| matches!(value, Value::Number(_) | Value::Tensor(_)))
            .count();
        match count {
            0 | 1 => self.wholes(names),
            _ => self
                .positional
                .drain(..count)
                .map(|size| self.graph.whole(&size))
                .collect::<Result<_>>()
                .map(Some),
        }
    }

    pub fn shape(&mut self) -> Result<Vec<i64>> {
        match self.sizes("shape size newshape sizes")? {
            Some(sizes) => Ok(sizes),
            None => refuse!("{} needs its shape", self.title()),
        }
    }

    pub fn as_type(&self, value: &Value) -> Result<DType> {
        // To PyTorch, as to NumPy, Python's float has 64 bits.
        let library = if self.is_torch() { Rules::Numpy } else { self.library };
        let dtype = value
            .dtype(|number| self.graph.usual_type(library, number))
            .map_or_else(|| value.not("a type such as float32"), Ok)?;
        Ok(match dtype {
            DType::Float64 if self.library == Rules::Jax && self.graph.is_narrow.get() => {
                DType::Float32
            }
            DType::Int64 if self.library == Rules::Jax && self.graph.is_narrow.get() => {
                DType::Int32
            }
            other => other,
        })
    }

    pub fn dtype(&mut self) -> Result<Option<DType>> {
        self.optional("dtype").map(|value| self.as_type(&value)).transpose()
    }

    pub fn usual_float(&self) -> DType {
        self.graph.usual_type(self.library, 0.0.into())
    }

    /// Refuses what no parameter took, since it might have changed the result.
    pub fn finish(self) -> Result<()> {
        match (self.positional.front(), self.keywords.first()) {
            (Some(extra), _) => refuse!(
                "{} is one argument more than is read here for {}",
                extra.described(),
                self.title()
            ),
            (_, Some((keyword, _))) => {
                refuse!("the {keyword:.40} of {} is not read here", self.title())
            }
            (None, None) => Ok(()),
        }
    }
}
