//! The gradients that the program itself asks for. They follow a tape of the steps that wanted one,
//! as the library's do. The scene's gradients, which the page shows, are worked out apart.

use std::collections::{BTreeMap, BTreeSet};

use super::Conditions;
use super::arrays::{ArrayId, Content};
use super::graph::{Computed, Id, Origin, Term};
use super::primitives::{array_of, like};
use super::runtime::Runtime;
use crate::error::Result;
use crate::frameworks::{Rules, Setting};
use crate::ops::{GradientFlow, Step};
use crate::python::{Machine, Outcome, Value, fail};
use crate::tensor::{Signature, Tensor};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId(pub usize);

#[derive(Clone)]
pub struct Entry {
    pub kind: Kind,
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
pub enum Kind {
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

impl Entry {
    pub fn is_leaf(&self) -> bool {
        matches!(self.kind, Kind::Leaf)
    }

    pub fn node(&self) -> Option<Id> {
        match self.kind {
            Kind::Step(node) | Kind::Custom(node, _) => Some(node),
            Kind::Leaf | Kind::Gradient | Kind::Forgotten(_) => None,
        }
    }

    /// The Python values that the entry keeps alive.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        let custom = if let Kind::Custom(_, backward) = self.kind { Some(backward) } else { None };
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
        kind: Kind,
        inputs: Vec<Option<EntryId>>,
        saved: Vec<Saved>,
    ) -> EntryId {
        let is_required = inputs.is_empty()
            || inputs.iter().flatten().any(|input| self.tape[input.0].is_required);
        EntryId(self.tape.push(Entry {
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
            Kind::Leaf => "leaf",
            Kind::Step(node) => self.graph[node].computed().map_or("", |own| own.step.name()),
            Kind::Custom(..) => "custom",
            Kind::Gradient => "gradient",
            Kind::Forgotten(maker) => maker,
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
        self.add_entry(Kind::Step(node), inputs, saved)
    }

    /// Puts a step on the tape, and returns its entry. None if no gradient of it is wanted.
    pub fn record_step(
        &mut self,
        library: Rules,
        node: Id,
        operands: &[Term<ArrayId>],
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
            let entry = self.add_entry(Kind::Leaf, vec![], vec![]);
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
            fail!(as Unmodelled, "this tensor is another one unchanged, and Tilescope cannot tell their gradients apart; put the hook on that one");
        }
        self.tape[entry.0].hook = Some(hook);
        Ok(())
    }

    fn check_saved(&mut self, id: EntryId, keeps_graph: bool) -> Outcome<()> {
        let (count, is_freed) = (self.tape[id.0].saved.len(), self.tape[id.0].is_freed);
        if is_freed {
            self.object("this goes backward through a graph a second time, and its saved values have been freed. Pass retain_graph=True the first time")?;
        }
        self.tape[id.0].is_freed |= !keeps_graph && count > 0;
        for i in 0..count {
            let then = self.tape[id.0].saved[i];
            let Some(now) = then.array().map(|array| self.saved(array)) else { continue };
            if now.known_writes != then.known_writes {
                self.object(
                    "a value that the gradient needs has been changed in place since it was used",
                )?;
            } else if now.version != then.version && self.graph.conditions.is_strict {
                fail!(as Unmodelled, "a value that the gradient needs has been changed through .data or NumPy, and PyTorch would then give a gradient that is not the true one");
            }
        }
        Ok(())
    }

    /// Each operand's share of a step's gradient, where it is wanted.
    fn shares(
        &mut self,
        node: Id,
        wanted: &[Option<EntryId>],
        dy: &Tensor,
    ) -> Result<Vec<Option<Tensor>>> {
        let y = self.graph.cells(node)?;
        let Computed { step, dialect, op, terms, .. } =
            self.graph[node].computed().expect("a recorded node is a step");
        let (inputs, operands) = (self.graph.known_cells(terms)?, self.graph.operands(terms));
        let Conditions { opset, ref target, .. } = self.graph.conditions;
        dialect.rules.check_gradient(step, op, Setting::new(&operands, opset, target))?;
        let op = op.clone();
        let share =
            |(slot, history): (usize, &Option<EntryId>)| match (history, op.gradient_flow(slot)) {
                (None, _) | (_, GradientFlow::Undefined) => Ok(None),
                (Some(_), flow) => {
                    self.graph.spend(&operands[slot].signature, op.multiplications())?;
                    if flow == GradientFlow::Zero {
                        Tensor::full(&operands[slot].signature, 0)
                    } else {
                        op.backward(slot, &inputs, &y, dy)
                    }
                    .map(Some)
                }
            };
        wanted.iter().enumerate().map(share).collect()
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
                self.graph.add_input(Origin::Made, "grad", cells.signature(), |_| Ok(cells))?
            }
            Err(of) => self.graph.add_unknown(Origin::Made, "grad", of)?,
        };
        // This keeps it from being folded into the next step, as a fresh input would be.
        self.graph.nodes[node.0].moment.statement = 0;
        let history = is_tracked.then(|| self.add_entry(Kind::Gradient, vec![], vec![]));
        self.add_array(library, Content { node, history, is_cut: false })
    }
}

/// One backward pass.
pub struct Pass {
    /// The entries whose gradients are wanted. None stands for every entry that has a keeper.
    pub sources: Option<Vec<EntryId>>,
    /// The pass goes through no entry outside this range, since a `GradientTape` knows only what it
    /// recorded.
    pub within: std::ops::Range<usize>,
    pub keeps_graph: bool,
}

impl Pass {
    /// Gives the gradient of each source that `y` depends on. `model` is a tensor of `y`'s class,
    /// and `is_needed` is what [`Self::needed`] gives.
    pub fn run(
        &self,
        m: &mut Machine,
        model: Value,
        (y, is_needed): (EntryId, &BTreeMap<EntryId, bool>),
        dy: Tensor,
    ) -> Outcome<BTreeMap<EntryId, Tensor>> {
        let (mut waiting, mut found) = (BTreeMap::from([(y, dy)]), BTreeMap::new());
        let mut last_readers = hooked_leaves(m.host::<Runtime>()?, is_needed);
        let mut altered = BTreeSet::new();
        while let Some((id, mut dy)) = waiting.pop_last() {
            m.spend(200)?;
            // If some step reads this leaf, its hook has been called already.
            if last_readers.remove(&id) != Some(id) {
                dy = hooked(m, model, id, dy, &mut altered)?;
            }
            let runtime = m.host::<Runtime>()?;
            let &Entry { kind, ref inputs, .. } = &runtime.tape[id.0];
            if self.is_source(runtime, id) {
                found.insert(id, dy.clone());
            }
            let wanted: Vec<_> = inputs
                .iter()
                .map(|input| input.filter(|input| self.within.contains(&id.0) && is_needed[input]))
                .collect();
            let shares = match kind {
                Kind::Gradient if !self.is_source(runtime, id) => {
                    fail!(as Unmodelled, "this is a gradient of a gradient, and Tilescope has no model of second derivatives")
                }
                Kind::Forgotten(_) if self.may_pass(id) => {
                    runtime.check_saved(id, true)?;
                    fail!(as Unmodelled, "this goes backward through the steps of a much earlier iteration, which Tilescope has not kept")
                }
                Kind::Leaf | Kind::Gradient | Kind::Forgotten(_) => continue,
                _ if wanted.iter().all(Option::is_none) => continue,
                Kind::Step(node) => runtime
                    .check_saved(id, self.keeps_graph)
                    .and_then(|()| Ok(runtime.shares(node, &wanted, &dy)?))?,
                Kind::Custom(_, backward) => runtime
                    .check_saved(id, self.keeps_graph)
                    .and_then(|()| custom_shares(m, model, backward, dy))?,
            };
            for (&input, share) in wanted.iter().zip(shares) {
                if let (Some(input), Some(share)) = (input, share) {
                    let sum = match waiting.get(&input) {
                        Some(so_far) => so_far.add(&share)?,
                        None => share,
                    };
                    waiting.insert(input, sum);
                }
            }
            for leaf in wanted.into_iter().flatten() {
                if let Some(reader) = last_readers.get_mut(&leaf).filter(|own| **own == id)
                    && let Some(dy) = waiting.remove(&leaf)
                {
                    *reader = leaf;
                    waiting.insert(leaf, hooked(m, model, leaf, dy, &mut altered)?);
                }
            }
        }
        let runtime = m.host::<Runtime>()?;
        let unshown = unshown(runtime, is_needed, &altered);
        runtime.record.backward.iter_mut().for_each(|last| last.unshown.clone_from(&unshown));
        Ok(found)
    }

    /// Whether a source may lie behind an entry whose inputs are forgotten.
    fn may_pass(&self, id: EntryId) -> bool {
        let is_behind = |sources: &Vec<EntryId>| sources.iter().any(|&source| source < id);
        self.within.contains(&id.0) && self.sources.as_ref().is_none_or(is_behind)
    }

    pub fn is_source(&self, runtime: &Runtime, id: EntryId) -> bool {
        self.sources
            .as_ref()
            .map_or(runtime.tape[id.0].keeper.is_some(), |sources| sources.contains(&id))
    }

    /// For each entry that `y` comes from, whether a wanted gradient passes through it.
    pub fn needed(&self, m: &mut Machine, y: EntryId) -> Outcome<BTreeMap<EntryId, bool>> {
        let (runtime, mut is_needed, mut open) = (m.host::<Runtime>()?, BTreeMap::new(), vec![y]);
        while let Some(id) = open.pop() {
            if is_needed.insert(id, false).is_none() {
                open.extend(
                    runtime.tape[id.0]
                        .inputs
                        .iter()
                        .flatten()
                        .filter(|input| !is_needed.contains_key(input)),
                );
            }
        }
        for id in is_needed.keys().copied().collect::<Vec<_>>() {
            let entry = &runtime.tape[id.0];
            let passes = entry.inputs.iter().flatten().any(|input| is_needed[input])
                || matches!(entry.kind, Kind::Forgotten(_)) && self.may_pass(id);
            is_needed.insert(
                id,
                passes || self.is_source(runtime, id) || matches!(entry.kind, Kind::Gradient),
            );
        }
        m.spend(20 * is_needed.len() as u64).map(|()| is_needed)
    }
}

/// Each leaf with a hook, and the last entry of the pass that reads it. PyTorch calls the hook then.
fn hooked_leaves(
    runtime: &Runtime,
    entries: &BTreeMap<EntryId, bool>,
) -> BTreeMap<EntryId, EntryId> {
    let reads = entries.keys().rev().flat_map(|&reader| {
        runtime.tape[reader.0].inputs.iter().flatten().map(move |&input| (input, reader))
    });
    let is_hooked = |entry: &Entry| entry.is_leaf() && entry.hook.is_some();
    let mut readers = BTreeMap::new();
    readers.extend(reads.filter(|(input, _)| is_hooked(&runtime.tape[input.0])));
    readers
}

/// The tensors whose gradients the steps alone would get wrong, each with the reason.
fn unshown(
    runtime: &Runtime,
    entries: &BTreeMap<EntryId, bool>,
    altered: &BTreeSet<EntryId>,
) -> Vec<(Id, &'static str)> {
    const HOOKED: &str = "a hook changes this gradient; look at its .grad";
    let (mut found, mut versions) = (vec![], vec![]);
    for id in entries.keys() {
        let Entry { kind: Kind::Step(node), inputs, .. } = &runtime.tape[id.0] else { continue };
        found.extend(altered.contains(id).then_some((*node, HOOKED)));
        let terms = runtime.graph[*node].computed().into_iter().flat_map(|own| &own.terms);
        for (&input, term) in inputs.iter().zip(terms) {
            if let Some(leaf) = input.filter(|input| runtime.tape[input.0].is_leaf()) {
                versions.extend(term.tensor().map(|node| (leaf, node)));
            }
        }
    }
    versions.sort_unstable();
    versions.dedup();
    for nodes in versions.chunk_by(|a, b| a.0 == b.0) {
        let reason = match nodes.len() {
            _ if altered.contains(&nodes[0].0) => HOOKED,
            0 | 1 => continue,
            _ => {
                "this tensor was changed between two uses, so each of its versions has only a part of its gradient; look at its .grad"
            }
        };
        found.extend(nodes.iter().map(|&(_, node)| (node, reason)));
    }
    found
}

/// Passes a gradient through the entry's hook, if it has one. If the hook changes it, the entry is
/// added to `altered`.
fn hooked(
    m: &mut Machine,
    model: Value,
    id: EntryId,
    dy: Tensor,
    altered: &mut BTreeSet<EntryId>,
) -> Outcome<Tensor> {
    let Some(hook) = m.host::<Runtime>()?.tape[id.0].hook else { return Ok(dy) };
    let Some(new) = custom_shares(m, model, hook, dy.clone())?.pop().flatten() else {
        return Ok(dy);
    };
    let (before, after) = (dy.cells()?, new.cells()?);
    let differs = |i| before.number(i).to_bits() != after.number(i).to_bits();
    altered.extend((dy.size() != new.size() || (0..dy.size()).any(differs)).then_some(id));
    Ok(new.clone())
}

fn custom_shares(
    m: &mut Machine,
    model: Value,
    backward: Value,
    dy: Tensor,
) -> Outcome<Vec<Option<Tensor>>> {
    let own = array_of(m, model)?;
    let runtime = m.host::<Runtime>()?;
    let dy = runtime.gradient_array(runtime[own].library, Ok(dy), false)?;
    let dy = like(m, model, dy)?;
    let shares = m.call(backward, &[dy])?;
    let mut cells = vec![];
    for share in m.items(shares)? {
        let array = share.given().map(|share| array_of(m, share)).transpose()?;
        let runtime = m.host::<Runtime>()?;
        cells.push(array.map(|array| runtime.cells(array)).transpose()?);
    }
    Ok(cells)
}
