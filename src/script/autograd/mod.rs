//! The tape of the steps whose gradients the program itself asks for, kept as its library keeps it.
//! The scene's gradients, which the page shows, are worked out separately.

mod pass;

pub use self::pass::BackwardPass;
use std::collections::BTreeSet;

use super::arrays::{ArrayId, Content};
use super::graph::{Argument, Id, NodeOrigin};
use super::runtime::Runtime;
use crate::error::Result;
use crate::frameworks::Rules;
use crate::ops::Step;
use crate::python::{Outcome, Value, fail};
use crate::tensor::{Signature, Tensor};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId(pub usize);

#[derive(Clone)]
pub struct TapeEntry {
    pub kind: EntryKind,
    /// The entry of each operand that requires a gradient.
    pub inputs: Vec<Option<EntryId>>,
    /// What PyTorch would keep for the backward pass, which must not change before then.
    pub saved: Vec<Saved>,
    pub is_freed: bool,
    /// The iteration that made it, or whose backward pass last went through it.
    pub last_used: usize,
    /// The tensor whose `.grad` gets its gradient.
    pub keeper: Option<Value>,
    /// A function that is called with its complete gradient, and returns the gradient to use, in a
    /// list.
    pub hook: Option<Value>,
    /// Whether the code asked for this gradient. If not, the entry depends only on the scene's own
    /// tensors, which a backward pass reaches although their `requires_grad` is false.
    pub is_required: bool,
}

#[derive(Clone, Copy)]
pub enum EntryKind {
    Leaf,
    Step(Id),
    /// A step, and the user's function that returns its inputs' gradients.
    Custom(Id, Value),
    /// A gradient, whose own derivative is not modelled.
    Gradient,
    /// A step of an earlier iteration, of which only the name is left.
    Forgotten(&'static str),
}

/// The version that a storage had when it was saved for the backward pass.
#[derive(Clone, Copy)]
pub struct Saved {
    pub base: ArrayId,
    pub version: u32,
    pub known_writes: u32,
}

impl TapeEntry {
    pub fn is_leaf(&self) -> bool {
        matches!(self.kind, EntryKind::Leaf)
    }

    pub fn node(&self) -> Option<Id> {
        match self.kind {
            EntryKind::Step(node) | EntryKind::Custom(node, _) => Some(node),
            EntryKind::Leaf | EntryKind::Gradient | EntryKind::Forgotten(_) => None,
        }
    }

    /// The Python values that the entry keeps alive.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        let custom =
            if let EntryKind::Custom(_, backward) = self.kind { Some(backward) } else { None };
        [self.keeper, self.hook, custom].into_iter().flatten()
    }
}

impl Saved {
    /// None if what was saved can never change, as a number cannot.
    pub fn array(&self) -> Option<ArrayId> {
        (self.base.0 != u32::MAX).then_some(self.base)
    }
}

/// Whether PyTorch works out this step's gradient from its result.
pub fn saves_result(step: &Step) -> bool {
    use Step::*;
    matches!(
        step,
        Exp | Expm1
            | Sigmoid
            | Tanh
            | Tan
            | Sqrt
            | Rsqrt
            | Reciprocal
            | Relu
            | Softmax(_)
            | LogSoftmax(_)
            | Max(_)
            | Min(_)
            | Prod(_)
            | Norm(_)
            | Logsumexp(_)
            | Cumprod(_)
    )
}

/// Whether PyTorch saves the operand in `slot` for the backward pass, given which operands want
/// gradients.
fn saves_operand(step: &Step, slot: usize, wanted: &[Option<EntryId>]) -> bool {
    use Step::*;
    let another_wants =
        || wanted.iter().enumerate().any(|(other, history)| other != slot && history.is_some());
    match step {
        Mul | Matmul | Einsum(_) => another_wants(),
        Div => slot == 1 || another_wants(),
        Where => slot == 0,
        Gather(_) | Index(_) => slot > 0,
        Scatter(_) => false,
        Exp | Expm1 | Sigmoid | Tanh | Tan | Sqrt | Rsqrt | Reciprocal | Relu | Softmax(_)
        | LogSoftmax(_) => false,
        Add | Sub | Neg | Sign | Floor | Ceil | Round | Trunc | Cast(_) | Sum(_) | Mean(_)
        | Cumsum(_) | Sort(_) | Dropout(_) => false,
        Reshape(_) | Transpose(_) | Broadcast(_) | Slice(_) | Concat(_) | Pad(_) | Flip(_)
        | Roll(_) | Triangle(_) | Resize(_) => false,
        // Most functions save their operands.
        _ => true,
    }
}

impl Runtime {
    pub fn is_recording(&self, library: Rules) -> bool {
        match library {
            Rules::Tensorflow => self.is_taping,
            Rules::Pytorch | Rules::Default => self.has_grad_mode,
            _ => true,
        }
    }

    pub fn checks_saved(&self, array: ArrayId) -> bool {
        matches!(self[array].library, Rules::Pytorch | Rules::Default)
    }

    pub fn add_entry(
        &mut self,
        kind: EntryKind,
        inputs: Vec<Option<EntryId>>,
        saved: Vec<Saved>,
    ) -> EntryId {
        let is_required = inputs.is_empty()
            || inputs.iter().flatten().any(|input| self.tape[input.0].is_required);
        EntryId(self.tape.push(TapeEntry {
            kind,
            last_used: self.clock.closed,
            inputs,
            saved,
            is_freed: false,
            keeper: None,
            hook: None,
            is_required,
        }))
    }

    /// What made an entry, as `graph.history` names it.
    pub fn maker(&self, id: EntryId) -> &'static str {
        match self.tape[id.0].kind {
            EntryKind::Leaf => "leaf",
            EntryKind::Step(node) => self.graph[node].computed().map_or("", |own| own.step.name()),
            EntryKind::Custom(..) => "custom",
            EntryKind::Gradient => "gradient",
            EntryKind::Forgotten(maker) => maker,
        }
    }

    /// The leaves that these steps read, and whose gradients the code asked for.
    pub fn required_leaves(&self, steps: &BTreeSet<Id>) -> Vec<Id> {
        let mut leaves = vec![];
        for (_, entry) in self.tape.iter() {
            let node = entry.node().filter(|node| steps.contains(node));
            let Some(step) = node.and_then(|node| self.graph[node].computed()) else { continue };
            for (term, history) in step.terms.iter().zip(&entry.inputs) {
                let source = history.and_then(|own| self.tape.get(own.0));
                let is_required = source.is_some_and(|own| own.is_leaf() && own.is_required);
                leaves.extend(term.tensor().filter(|_| is_required));
            }
        }
        leaves
    }

    /// Notes that a backward pass goes through an entry, and returns the entry's step.
    pub fn go_through(&mut self, id: EntryId) -> Option<Id> {
        self.tape[id.0].last_used = self.clock.closed;
        self.tape[id.0].node()
    }

    pub fn record(&mut self, node: Id, inputs: Vec<Option<EntryId>>, saved: Vec<Saved>) -> EntryId {
        self.add_entry(EntryKind::Step(node), inputs, saved)
    }

    /// Puts a step on the tape, and returns its entry. None if no gradient of it is wanted.
    pub fn record_step(
        &mut self,
        library: Rules,
        node: Id,
        operands: &[Argument<ArrayId>],
        inputs: Vec<Option<EntryId>>,
    ) -> Option<EntryId> {
        let step = &self.graph[node].computed()?.step;
        if !(self.is_recording(library)
            && self.graph[node].signature.dtype.is_float()
            && inputs.iter().any(Option::is_some))
        {
            return None;
        }
        // A number is kept too, though nothing can change it.
        let kept =
            operands.iter().enumerate().filter(|&(slot, _)| saves_operand(step, slot, &inputs));
        let unchanging = Saved { base: ArrayId(u32::MAX), version: 0, known_writes: 0 };
        let saved =
            kept.map(|(_, operand)| operand.tensor().map_or(unchanging, |array| self.saved(array)));
        let saved = saved.filter(|_| matches!(library, Rules::Pytorch | Rules::Default)).collect();
        Some(self.record(node, inputs, saved))
    }

    /// After an operation in place, points its entry at `base` for the result. The old cells that
    /// it saved are a copy, so later writes cannot spoil them.
    pub fn save_again(&mut self, value: ArrayId, base: ArrayId) {
        let is_just_made = self.graph[self[value].content.node].variable.is_none();
        if let Some(entry) = self[value].content.history.filter(|_| is_just_made) {
            let (old, new) = (self[value].base, self.saved(base));
            for saved in &mut self.tape[entry.0].saved {
                match saved.base {
                    own if own == base => saved.base = ArrayId(u32::MAX),
                    own if own == old => *saved = new,
                    _ => {}
                }
            }
        }
    }

    /// Makes an array a leaf that wants a gradient, or one that does not.
    pub fn require_gradient(&mut self, array: ArrayId, keeper: Option<Value>) -> Result<()> {
        let node = self.read(array)?.node;
        self.record.leaves.extend(keeper.map(|_| node));
        self.detach(array);
        self[array].content.history = keeper.map(|keeper| {
            let entry = self.add_entry(EntryKind::Leaf, vec![], vec![]);
            self.tape[entry.0].keeper = Some(keeper);
            entry
        });
        Ok(())
    }

    /// Does nothing for an array that wants no gradient.
    pub fn set_hook(&mut self, array: ArrayId, hook: Value) -> Outcome<()> {
        let Some(entry) = self.read(array)?.history else { return Ok(()) };
        let mut earlier = self.arrays.iter().filter(|&(id, _)| id < array.0 as usize);
        let is_alias = earlier.any(|(_, other)| other.content.history == Some(entry));
        if is_alias {
            fail!(as Unmodelled, "this tensor is an unchanged alias of an earlier one, and Tilescope cannot tell their gradients apart; put the hook on the earlier one");
        }
        self.tape[entry.0].hook = Some(hook);
        Ok(())
    }

    /// Makes an array of a gradient. With shapes alone, `cells` holds only its signature.
    pub fn gradient_array(
        &mut self,
        library: Rules,
        cells: Result<Tensor, Signature>,
        is_tracked: bool,
    ) -> Result<ArrayId> {
        let node = match cells {
            Ok(cells) => {
                self.graph.add_input(NodeOrigin::Made, "grad", cells.signature(), |_| Ok(cells))?
            }
            Err(of) => self.graph.add_unknown(NodeOrigin::Made, "grad", of)?,
        };
        // This keeps it from being folded into the next step, as a fresh input would be.
        self.graph.nodes[node.0].moment.statement = 0;
        let history = is_tracked.then(|| self.add_entry(EntryKind::Gradient, vec![], vec![]));
        self.add_array(library, Content { node, history, is_cut: false })
    }
}
