//! A run that may stop early or fail, and still shows what it made. Forms try their edits so.

use super::graph::{Argument, Computed, Id, Node, NodeCells, NodeOrigin};
use super::runtime::Runtime;
use super::{Conditions, Given, started};
use crate::error::{Result, Span};
use crate::ops::{Operand, Step};
use crate::tensor::{Tensor, shape};

pub struct Attempt {
    runtime: Runtime,
    printed: String,
    pub has_failed: bool,
}

/// A step of an attempt.
pub struct Attempted<'a> {
    pub step: &'a Step,
    pub span: Span,
    /// How many statements had begun when it was made.
    pub statement: u64,
    pub operands: Vec<Operand>,
    /// Each operand's position among the run's tensors, unless it is a number.
    pub sources: Vec<Option<usize>>,
}

impl Attempt {
    /// Runs at most `statements` statements. It fails only if the code cannot start.
    pub fn new(
        code: &str,
        given: Vec<Given>,
        conditions: Conditions,
        statements: u64,
    ) -> Result<Self> {
        let (mut machine, has_failed) =
            shape::with_values(conditions.has_values, || -> Result<_> {
                let mut machine = started(code, given, conditions)?;
                let has_failed = machine.resume(statements).is_err();
                Ok((machine, has_failed))
            })?;
        let printed = machine.printed().into();
        match machine.host::<Runtime>() {
            Ok(runtime) => Ok(Self { runtime: runtime.clone(), printed, has_failed }),
            Err(stop) => Err(machine.report(*stop)),
        }
    }

    /// How many tensors it has, given ones included.
    pub fn count(&self) -> usize {
        self.runtime.graph.nodes.end()
    }

    /// The step that made the tensor at this position, if one did.
    pub fn step(&self, position: usize) -> Option<Attempted<'_>> {
        let graph = &self.runtime.graph;
        let node = graph.nodes.get(position)?;
        let Computed { step, terms, .. } = node.computed()?;
        Some(Attempted {
            step,
            span: node.moment.span,
            statement: node.moment.statement,
            operands: graph.operands(terms),
            sources: terms.iter().map(|term: &Argument| Some(term.tensor()?.0)).collect(),
        })
    }

    /// The position of each tensor that an expression gave.
    pub fn values_of(&self, span: Span) -> impl Iterator<Item = usize> {
        let sighted = self.runtime.record.expressions.iter();
        sighted.filter(move |(own, _)| *own == span).map(|(_, id)| id.0)
    }

    pub fn cells(&mut self, position: usize) -> Result<Tensor> {
        self.runtime.graph.cells(Id(position))
    }

    /// Whether another attempt prints and plots the same.
    pub fn has_output_of(&self, other: &Self) -> bool {
        // They are compared as JSON, where a NaN equals itself.
        let plots = |attempt: &Self| serde_json::to_string(&attempt.runtime.output.plots).ok();
        self.printed == other.printed && plots(self) == plots(other)
    }

    /// Whether another attempt has the same step, or the same input, at this position.
    pub fn agrees_at(&self, other: &Self, position: usize) -> bool {
        let [Some(own), Some(other)] =
            [self, other].map(|attempt| attempt.runtime.graph.nodes.get(position))
        else {
            return false;
        };
        let numbers = |computed: &Computed| -> Vec<_> {
            let number = |term: &Argument| match *term {
                Argument::Tensor(id) => Err(id),
                Argument::Number(number) => Ok(number.to_f64().to_bits()),
            };
            computed.terms.iter().map(number).collect()
        };
        let made = |node: &Node| match &node.cells {
            NodeCells::Known(tensor) => {
                let cells = tensor.cells().ok()?;
                Some((0..tensor.size()).map(|i| cells.number(i).to_bits()).collect())
            }
            NodeCells::Filled(bits) => Some(vec![*bits]),
            NodeCells::Pending | NodeCells::Unknown => None,
        };
        match (&own.origin, &other.origin) {
            (NodeOrigin::Step(a), NodeOrigin::Step(b)) => {
                a.step == b.step && numbers(a) == numbers(b)
            }
            (NodeOrigin::Given(a), NodeOrigin::Given(b)) => a == b,
            (NodeOrigin::Made | NodeOrigin::Helper, NodeOrigin::Made | NodeOrigin::Helper) => {
                own.signature == other.signature && made(own) == made(other)
            }
            _ => false,
        }
    }
}
