//! Arithmetic on single numbers, as a tree.

use crate::ops::Step;

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    /// An index into the list of quantities that the expression belongs to.
    Symbol(usize),
    Number(f64),
    Apply(Operation, Vec<Expression>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    Copy,
    Add,
    Sub,
    Mul,
    Div,
    Pow,
    Neg,
    Square,
    Sqrt,
    Min,
    Max,
    #[cfg(feature = "page")]
    Other(super::writing::OtherStep),
}

impl Operation {
    /// The step that does this operation on tensors.
    pub fn step(&self) -> Step {
        match self {
            Self::Copy => Step::StopGradient,
            Self::Add => Step::Add,
            Self::Sub => Step::Sub,
            Self::Mul | Self::Square => Step::Mul,
            Self::Div => Step::Div,
            Self::Pow => Step::Pow,
            Self::Neg => Step::Neg,
            Self::Sqrt => Step::Sqrt,
            Self::Min => Step::Minimum,
            Self::Max => Step::Maximum,
            #[cfg(feature = "page")]
            Self::Other(function) => function.step.clone(),
        }
    }

    pub fn of_numbers(&self, x: &[f64]) -> f64 {
        match self {
            Self::Copy => x[0],
            Self::Add => x[0] + x[1],
            Self::Sub => x[0] - x[1],
            Self::Mul => x[0] * x[1],
            Self::Div => x[0] / x[1],
            Self::Pow => x[0].powf(x[1]),
            Self::Neg => -x[0],
            Self::Square => x[0] * x[0],
            Self::Sqrt => x[0].sqrt(),
            Self::Min | Self::Max if x[0].is_nan() || x[1].is_nan() => f64::NAN,
            Self::Min => x[0].min(x[1]),
            Self::Max => x[0].max(x[1]),
            #[cfg(feature = "page")]
            Self::Other(function) => (function.of_cells)(x),
        }
    }
}
