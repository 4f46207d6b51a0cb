//! All that a running program has made, and which parts of its text made it.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::arrays::{Array, ArrayId};
use super::autograd::{EntryKind, TapeEntry};
use super::graph::{Argument, Id, Node, NodeOrigin, RunGraph, RunPoint};
use super::ledger::Ledger;
use super::occasions::Occasions;
use super::output::Output;
use super::scopes::Scopes;
use super::training::Clock;
use super::{Conditions, Given};
use crate::error::{Result, Span};
use crate::frameworks::Rules;
use crate::ops::Step;
use crate::python::{Host, Machine, Outcome, Sighting, Value, Whereabouts, fail};
use crate::tensor::Tensor;

/// A loop evaluates the same expressions again and again, so only this many of the latest are kept.
const MAX_SIGHTINGS: usize = 1 << 16;

type OrderedSet<T> = IndexSet<T, FxBuildHasher>;

#[derive(Clone)]
pub struct Runtime {
    pub graph: RunGraph,
    pub arrays: Ledger<Array>,
    pub tape: Ledger<TapeEntry>,
    pub clock: Clock,
    /// The library that the given tensors belong to.
    pub library: Rules,
    /// PyTorch's gradient mode, which `no_grad` switches off.
    pub has_grad_mode: bool,
    /// Whether one of TensorFlow's tapes is recording.
    pub is_taping: bool,
    /// Whether JAX's 64-bit types are switched on.
    pub has_wide_jax: bool,
    /// The seed, and how many tensors have been drawn from it.
    pub random: (u64, u64),
    pub scopes: Scopes,
    pub occasions: Occasions,
    /// The moment that was last worked out, and where the machine was then. It serves as a cache.
    pub latest: Option<(Whereabouts, RunPoint)>,
    /// What the current statement has last changed in place.
    pub written: Option<ArrayId>,
    pub record: Record,
    pub output: Output,
}

/// What the code did, for naming its tensors and finding them in the text.
#[derive(Clone, Default)]
pub struct Record {
    /// Every expression whose value is a tensor.
    pub expressions: OrderedSet<(Span, Id)>,
    /// Each statement that assigned a tensor to a variable, or was only an expression that gave
    /// one.
    pub statements: OrderedSet<(Span, Id)>,
    /// The tensor of the last such statement, and whether that statement was outside every
    /// function.
    pub last: Option<(ArrayId, bool)>,
    pub backward: Option<Backward>,
    /// If the run ended at two shapes that do not fit, those of the two tensors that its last
    /// statement computed.
    pub clashing: Vec<Id>,
    /// The tensors that have been made leaves of autograd.
    pub leaves: OrderedSet<Id>,
    pub has_random: bool,
    /// Whether any random numbers are Tilescope's own, and not the library's.
    pub has_own_random: bool,
    /// The names of the libraries' functions and methods that the code called.
    pub calls: OrderedSet<String>,
    pub warnings: OrderedSet<(Span, String)>,
    /// Whether the run went on where the real library would have stopped.
    pub was_excused: bool,
    /// If the run ended at an error, the scope of the layer that was running.
    pub unfinished: Option<usize>,
    /// The first optimiser that the code built.
    pub optimizer: Option<CodeOptimizer>,
}

#[derive(Clone, Debug, serde::Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct CodeOptimizer {
    /// Its class, such as `AdamW`.
    pub name: String,
    /// How many tensors it keeps for each parameter, each of that parameter's size.
    pub states: usize,
}

/// The last backward pass that the code ran.
#[derive(Clone)]
pub struct Backward {
    pub y: Id,
    pub library: Rules,
    /// The gradient that the code passed in. None stands for ones.
    pub dy: Option<Tensor>,
    /// What the variables held when the pass began.
    pub variables: Vec<(String, Id)>,
    /// The tensors whose gradients only the code can work out, each with the reason.
    pub unshown: Vec<(Id, &'static str)>,
}

impl Record {
    /// Copies what concerns the whole program, such as its warnings, from a later state of the run.
    pub fn take_remarks_from(&mut self, later: &Self) {
        (self.calls, self.warnings) = (later.calls.clone(), later.warnings.clone());
        (self.has_random, self.has_own_random) = (later.has_random, later.has_own_random);
        self.was_excused = later.was_excused;
    }
}

impl Runtime {
    pub fn new(given: Vec<Given>, conditions: Conditions, library: Rules) -> Self {
        let (arrays, tape, random, record, output) = Default::default();
        let graph = RunGraph::new(given, conditions);
        Self {
            graph,
            arrays,
            tape,
            clock: Clock::default(),
            library,
            has_grad_mode: true,
            is_taping: false,
            has_wide_jax: false,
            random,
            scopes: Scopes::default(),
            occasions: Occasions::default(),
            latest: None,
            written: None,
            record,
            output,
        }
    }

    /// The runtime of a machine that has been started.
    pub fn of(machine: &mut Machine) -> &mut Self {
        machine.host().ok().expect("a program has its runtime")
    }

    /// About how much memory a copy takes. Tensors from before the training are shared by all copies.
    pub fn bytes(&self) -> u64 {
        let entries = self.graph.nodes.count() + self.arrays.count() + self.tape.count();
        2 * (entries * size_of::<Node>()) as u64 + self.graph.bytes_since(self.clock.first_end)
    }

    pub fn given_array(&mut self, i: usize) -> ArrayId {
        self.add_array(self.library, Id(i).into()).expect("a scene has few tensors")
    }

    /// Makes one of the scene's own tensors a leaf that a backward pass reaches, if it holds
    /// floats.
    pub fn own_given(&mut self, array: ArrayId, tensor: Value) {
        if self.signature(array).dtype.is_float()
            && !matches!(self.library, Rules::Numpy | Rules::Jax)
        {
            let entry = self.add_entry(EntryKind::Leaf, vec![], vec![]);
            (self.tape[entry.0].keeper, self.tape[entry.0].is_required) = (Some(tensor), false);
            self[array].content.history = Some(entry);
        }
    }

    pub fn warn(&mut self, text: &str) {
        if self.record.warnings.len() < 100 {
            self.record.warnings.insert((self.graph.now.span, text.into()));
        }
    }

    /// Raises a library's objection to a view, a backward pass or a change in place. Unless the
    /// scene is strict, it only warns.
    pub fn object(&mut self, reason: &str) -> Outcome<()> {
        if self.graph.conditions.is_strict {
            fail!(RuntimeError, "{reason}");
        }
        self.record.was_excused = true;
        self.warn(&format!("The real library would stop here: {reason}"));
        Ok(())
    }

    /// Warns if a column and a vector broadcast to a square. A column that was made on the spot, as
    /// by `a[:, None]`, is meant to do that.
    pub fn warn_of_a_slip(&mut self, step: &Step, terms: &[Argument]) {
        let (
            Step::Add | Step::Sub | Step::Mul | Step::Div | Step::Equal,
            &[Argument::Tensor(a), Argument::Tensor(b)],
        ) = (step, terms)
        else {
            return;
        };
        for (column, vector) in [(a, b), (b, a)] {
            let node = &self.graph[column];
            let is_on_the_spot = match &node.origin {
                NodeOrigin::Made | NodeOrigin::Helper => true,
                NodeOrigin::Step(computed) => matches!(computed.step, Step::Reshape(_)),
                NodeOrigin::Given(_) => false,
            };
            if let (&[n @ (2..), 1], &[m]) =
                (&node.signature.shape[..], &self.graph[vector].signature.shape[..])
                && n == m
                && !(is_on_the_spot && node.variable.is_none())
            {
                self.warn(&format!("A {n}×1 column and a vector of {n} broadcast to {n}×{n}. To pair them up, give both one shape"));
            }
        }
    }

    fn state(
        &mut self,
        array: ArrayId,
        span: Span,
        is_result: bool,
        is_top_level: bool,
    ) -> Result<()> {
        let node = self.read(array)?.node;
        note(&mut self.record.statements, span, node);
        if is_result
            && (is_top_level || self.record.last.is_none_or(|(_, was_top_level)| !was_top_level))
        {
            self.record.last = Some((array, is_top_level));
        }
        Ok(())
    }
}

fn note(sightings: &mut OrderedSet<(Span, Id)>, span: Span, node: Id) {
    if sightings.len() >= 2 * MAX_SIGHTINGS {
        sightings.drain(..MAX_SIGHTINGS);
    }
    sightings.insert((span, node));
}

impl Host for Runtime {
    fn copy(&self) -> Box<dyn Host> {
        Box::new(self.clone())
    }

    fn roots(&self) -> Vec<Value> {
        let taped = self.tape.iter().flat_map(|(_, entry)| entry.values());
        taped.chain(self.scopes.layers()).collect()
    }

    fn sighted(&mut self, foreign: u32, span: Span, how: Sighting) -> Result<()> {
        let array = ArrayId(foreign);
        self.graph.now.span = span;
        let node = self.read(array)?.node;
        match how {
            Sighting::Evaluated => note(&mut self.record.expressions, span, node),
            // The compiler's own variables start with a dot.
            Sighting::Assigned { variable, .. } if variable == "_" || variable.starts_with('.') => {
            }
            Sighting::Assigned { variable, is_top_level, depth } => {
                self.written = None;
                if let unnamed @ Node { variable: None, .. } = &mut self.graph.nodes[node.0] {
                    (unnamed.variable, unnamed.depth) = (Some(variable.into()), depth);
                }
                self.state(array, span, true, is_top_level)?;
            }
            Sighting::Stated { is_top_level, is_last } => {
                match self.written.take().filter(|&root| root == self.root(array)) {
                    Some(root) => self.state(root, span, true, is_top_level)?,
                    // As in a notebook, a new tensor at the very end is the result.
                    None => self.state(
                        array,
                        span,
                        is_last && self.graph[node].variable.is_none(),
                        is_top_level,
                    )?,
                }
            }
        }
        Ok(())
    }

    fn called(&mut self, name: &str) {
        if !name.starts_with('_') && !self.record.calls.contains(name) {
            self.record.calls.insert(name.into());
        }
    }
}
