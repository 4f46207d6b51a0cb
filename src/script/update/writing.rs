//! Writes an expression with no more brackets than it needs, and works it out.

use itertools::Itertools;

use super::expression::{Expression, Operation};
use crate::ops::{CellFunction, Step};
use crate::writing::{Title, notation};

/// Any other elementwise step.
#[derive(Clone, Debug)]
pub struct OtherStep {
    pub step: Step,
    pub of_cells: CellFunction,
}

impl PartialEq for OtherStep {
    fn eq(&self, other: &Self) -> bool {
        self.step == other.step
    }
}

/// How tightly a piece of text holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Loose,
    Sum,
    Product,
    Power,
    Word,
}

pub struct TextPiece(String, Binding);

impl TextPiece {
    pub fn word(text: String) -> Self {
        Self(text, Binding::Word)
    }

    pub fn number(text: String) -> Self {
        let binding = match () {
            _ if text.starts_with('−') => Binding::Sum,
            _ if text.contains('e') => Binding::Power,
            _ => Binding::Word,
        };
        Self(text, binding)
    }

    fn within(&self, least: Binding) -> String {
        if self.1 < least { format!("({})", self.0) } else { self.0.clone() }
    }
}

impl Operation {
    pub fn of_step(step: &Step, of_cells: CellFunction) -> Self {
        use Operation::*;
        let mut known = [Add, Sub, Mul, Div, Pow, Neg, Sqrt, Min, Max].into_iter();
        known
            .find(|own| own.step() == *step)
            .unwrap_or_else(|| Other(OtherStep { step: step.clone(), of_cells }))
    }

    fn written(&self, x: &[TextPiece]) -> TextPiece {
        use Binding::*;
        let between = |sign: &str, own, right| {
            TextPiece(format!("{} {sign} {}", x[0].within(own), x[1].within(right)), own)
        };
        let call = |name: &str| TextPiece(format!("{name}({}, {})", x[0].0, x[1].0), Word);
        match self {
            Self::Copy => TextPiece(x[0].0.clone(), x[0].1),
            Self::Add => between("+", Sum, Product),
            Self::Sub => between("−", Sum, Product),
            Self::Mul => between("×", Product, Power),
            Self::Div => between("/", Product, Power),
            Self::Pow => TextPiece(format!("{}^{}", x[0].within(Word), x[1].within(Word)), Power),
            Self::Neg => TextPiece(format!("−{}", x[0].within(Power)), Sum),
            Self::Square => TextPiece(format!("{}²", x[0].within(Word)), Power),
            Self::Sqrt => TextPiece(format!("√{}", x[0].within(Word)), Power),
            Self::Min => call("min"),
            Self::Max => call("max"),
            Self::Other(OtherStep { step, .. }) => {
                let operands = x.iter().map(|own| own.within(Word)).collect_vec();
                let mut text = step.definition().describe(&operands);
                for own in x {
                    text = text.replace(&format!("(({}))", own.0), &format!("({})", own.0));
                }
                let binding = if Title::path(&text).is_compound { Loose } else { Word };
                TextPiece(text, binding)
            }
        }
    }
}

impl Expression {
    pub fn value(&self, symbol: &dyn Fn(usize) -> f64) -> f64 {
        match self {
            Self::Symbol(i) => symbol(*i),
            Self::Number(number) => *number,
            Self::Apply(operation, operands) => {
                let mut numbers = [0.0; 3];
                for (number, operand) in numbers.iter_mut().zip(operands) {
                    *number = operand.value(symbol);
                }
                operation.of_numbers(&numbers)
            }
        }
    }

    /// The quantities that it reads, each once, from left to right.
    pub fn symbols(&self) -> Vec<usize> {
        match self {
            Self::Symbol(i) => vec![*i],
            Self::Number(_) => vec![],
            Self::Apply(_, operands) => operands.iter().flat_map(Self::symbols).unique().collect(),
        }
    }

    pub fn written(&self, symbol: &dyn Fn(usize) -> TextPiece) -> String {
        self.piece(symbol).0
    }

    fn piece(&self, symbol: &dyn Fn(usize) -> TextPiece) -> TextPiece {
        match self {
            Self::Symbol(i) => symbol(*i),
            Self::Number(number) => TextPiece::number(notation::significant(*number, 12)),
            Self::Apply(operation, operands) => {
                operation.written(&operands.iter().map(|own| own.piece(symbol)).collect_vec())
            }
        }
    }
}
