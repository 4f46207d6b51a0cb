//! A stage of an optimiser, written as a textbook has it: `m = β₁ × m + (1 − β₁) × g`.
//!
//! The one text both makes the steps and names them. It is read once, so an update runs no Python
//! between its steps, and its names cost one note on the last of them.

use std::iter::Peekable;
use std::rc::Rc;

use super::at_once::at_once;
use super::expression::{Expression, Operation};
use crate::error::{Result, refuse};
use crate::frameworks::Dialect;
use crate::ops::{Cast, Scatter, Step};
use crate::python::{Machine, Native, Outcome, Value, fail};
use crate::script::arrays::{ArrayId, Content};
use crate::script::graph::{Argument, NodeOrigin, RunGraph};
use crate::script::primitives::{array_of, like, runtime};
use crate::script::runtime::Runtime;

const MAX_LETTERS: usize = 200;
/// The cost of a formula, in instructions.
const WORK: u64 = 1200;

pub static FORMULAS: &[Native] = &[
    Native("formula", 2..=2, |m, [text, about, ..]| {
        let formula = Formula::read(&m.text_of(text)?, &m.text_of(about)?)?;
        Ok(m.new_opaque(Rc::new(formula)))
    }),
    Native("worked", 2..=2, |m, [formula, operands, ..]| {
        worked(m, formula, operands, None).and_then(|(model, result)| like(m, model, result))
    }),
    Native("update", 3..=3, |m, [target, formula, operands, ..]| {
        let array = array_of(m, target)?;
        let (_, result) = worked(m, formula, operands, Some(array))?;
        let runtime = m.host::<Runtime>()?;
        runtime.write(array, Argument::Tensor(result), None, Scatter::default())?;
        Ok(target)
    }),
];

#[derive(Debug)]
#[cfg_attr(not(feature = "page"), allow(dead_code))]
pub struct Formula {
    pub name: String,
    /// A description in words, such as "weight decay".
    pub about: String,
    /// The operands' names, in the order in which they first appear.
    pub operands: Vec<String>,
    pub expression: Expression,
}

/// Says which formula a step is the last step of.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "page"), allow(dead_code))]
pub struct FormulaUse {
    pub formula: Rc<Formula>,
    /// For each operand, its value if it was a number.
    pub numbers: Vec<Option<f64>>,
}

/// Applies a formula, with no gradient. Returns its first tensor operand, and its result in the
/// type of `target`.
fn worked(
    m: &mut Machine,
    formula: Value,
    operands: Value,
    target: Option<ArrayId>,
) -> Outcome<(Value, ArrayId)> {
    let (formula, operands) = (m.opaque::<Rc<Formula>>(formula)?.clone(), m.items(operands)?);
    let model = operands.iter().copied().find(|&operand| m.foreign(operand).is_some());
    let Some(model) = model.filter(|_| operands.len() == formula.operands.len()) else {
        fail!(TypeError, "{} takes {} operands, one a tensor", formula.name, formula.operands.len())
    };
    let term = |&operand: &Value| match m.scalar(operand) {
        Some(number) => Ok(Argument::Number(number)),
        None => array_of(m, operand).map(Argument::Tensor),
    };
    let (operands, first) =
        (operands.iter().map(term).collect::<Outcome<Vec<_>>>()?, array_of(m, model)?);
    m.spend(WORK)?;
    let runtime = runtime(m)?;
    let (library, mut terms) = (runtime[first].library, Vec::with_capacity(operands.len()));
    for operand in operands {
        terms.push(match operand {
            Argument::Tensor(array) => Argument::Tensor(runtime.read(array)?.node),
            Argument::Number(number) => Argument::Number(number),
        });
    }
    let (dialect, dtype) =
        (runtime.dialect(library), target.map(|own| runtime.signature(own).dtype));
    let graph = &mut runtime.graph;
    let hurried = runtime.clock.is_hurried.then(|| at_once(&formula.expression, &terms, graph));
    let mut node = match hurried.transpose()?.flatten() {
        Some(node) => node,
        None => steps(&formula.expression, &terms, graph, dialect)?
            .tensor()
            .expect("an operand is a tensor"),
    };
    if let NodeOrigin::Step(computed) = &mut graph.nodes[node.0].origin {
        let number = |term: &Argument| {
            if let Argument::Number(own) = term { Some(own.to_f64()) } else { None }
        };
        computed.formula =
            Some(FormulaUse { formula, numbers: terms.iter().map(number).collect() });
    }
    if let Some(dtype) = dtype.filter(|&dtype| dtype != graph[node].signature.dtype) {
        node =
            graph.add_step(Step::Cast(Cast::new(dtype)), dialect, vec![Argument::Tensor(node)])?;
    }
    Ok((model, runtime.add_array(library, Content { node, history: None, is_cut: true })?))
}

/// Makes the steps of a formula. Arithmetic on plain numbers is done in float64, as Python would do
/// it.
fn steps(
    of: &Expression,
    operands: &[Argument],
    graph: &mut RunGraph,
    dialect: Dialect,
) -> Result<Argument> {
    let (operation, parts) = match of {
        &Expression::Symbol(i) => return Ok(operands[i]),
        &Expression::Number(number) => return Ok(Argument::Number(number.into())),
        Expression::Apply(operation, parts) => (operation, parts),
    };
    let first = steps(&parts[0], operands, graph, dialect)?;
    let second = parts.get(1).map_or(Ok(first), |part| steps(part, operands, graph, dialect))?;
    if let [Argument::Number(a), Argument::Number(b)] = [first, second] {
        return Ok(Argument::Number(operation.of_numbers(&[a.to_f64(), b.to_f64()]).into()));
    }
    let has_two = parts.len() == 2 || matches!(operation, Operation::Square);
    let terms = if has_two { vec![first, second] } else { vec![first] };
    graph.add_step(operation.step(), dialect, terms).map(Argument::Tensor)
}

impl Formula {
    fn read(text: &str, about: &str) -> Result<Self> {
        let Some((name, right)) = text.split_once(" = ").filter(|_| text.len() <= MAX_LETTERS)
        else {
            refuse!("a formula is one short equation")
        };
        let spaced = "(),²^√−"
            .chars()
            .fold(right.to_string(), |text, mark| text.replace(mark, &format!(" {mark} ")));
        let mut reader =
            FormulaReader { words: spaced.split_whitespace().peekable(), operands: vec![] };
        let expression = match reader.sum()? {
            alone @ Expression::Symbol(_) => Expression::Apply(Operation::Copy, vec![alone]),
            expression => expression,
        };
        if let Some(word) = reader.words.next() {
            refuse!("a formula cannot go on with {word}");
        }
        Ok(Self { name: name.into(), about: about.into(), operands: reader.operands, expression })
    }
}

struct FormulaReader<'a> {
    words: Peekable<std::str::SplitWhitespace<'a>>,
    operands: Vec<String>,
}

impl FormulaReader<'_> {
    fn takes(&mut self, word: &str) -> bool {
        self.words.next_if_eq(&word).is_some()
    }

    fn sum(&mut self) -> Result<Expression> {
        self.chain([("+", Operation::Add), ("−", Operation::Sub)], |reader| {
            reader.chain([("×", Operation::Mul), ("/", Operation::Div)], Self::power)
        })
    }

    fn chain(
        &mut self,
        signs: [(&str, Operation); 2],
        part: fn(&mut Self) -> Result<Expression>,
    ) -> Result<Expression> {
        let mut left = part(self)?;
        while let Some((_, operation)) = signs.iter().find(|(sign, _)| self.takes(sign)) {
            left = Expression::Apply(operation.clone(), vec![left, part(self)?]);
        }
        Ok(left)
    }

    fn power(&mut self) -> Result<Expression> {
        let base = self.atom()?;
        Ok(if self.takes("²") {
            Expression::Apply(Operation::Square, vec![base])
        } else if self.takes("^") {
            Expression::Apply(Operation::Pow, vec![base, self.atom()?])
        } else {
            base
        })
    }

    fn between(&mut self, marks: &[&str]) -> Result<Vec<Expression>> {
        let mut parts = vec![];
        for mark in marks {
            parts.push(self.sum()?);
            if !self.takes(mark) {
                refuse!("a formula lacks a {mark}");
            }
        }
        Ok(parts)
    }

    fn atom(&mut self) -> Result<Expression> {
        Ok(match self.words.next() {
            None => refuse!("a formula ends too soon"),
            Some("(") => self.between(&[")"])?.remove(0),
            Some("−") => Expression::Apply(Operation::Neg, vec![self.power()?]),
            Some("√") => Expression::Apply(Operation::Sqrt, vec![self.atom()?]),
            Some("min") if self.takes("(") => {
                Expression::Apply(Operation::Min, self.between(&[",", ")"])?)
            }
            Some("max") if self.takes("(") => {
                Expression::Apply(Operation::Max, self.between(&[",", ")"])?)
            }
            Some(word) => word.parse().map_or_else(|_| self.symbol(word), Expression::Number),
        })
    }

    fn symbol(&mut self, name: &str) -> Expression {
        Expression::Symbol(self.operands.iter().position(|own| own == name).unwrap_or_else(|| {
            self.operands.push(name.into());
            self.operands.len() - 1
        }))
    }
}
