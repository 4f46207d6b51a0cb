//! One backward pass along the tape, with its hooks.

use std::collections::{BTreeMap, BTreeSet};

use super::{EntryId, EntryKind, TapeEntry};
use crate::error::Result;
use crate::frameworks::Setting;
use crate::ops::GradientFlow;
use crate::python::{Machine, Outcome, Value, fail};
use crate::script::Conditions;
use crate::script::graph::{Computed, Id};
use crate::script::primitives::{array_of, like};
use crate::script::runtime::Runtime;
use crate::tensor::Tensor;

impl Runtime {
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
}

/// One backward pass.
pub struct BackwardPass {
    /// The entries whose gradients are wanted. None stands for every entry that has a keeper.
    pub sources: Option<Vec<EntryId>>,
    /// The pass goes through no entry outside this range, since a `GradientTape` knows only what it
    /// recorded.
    pub within: std::ops::Range<usize>,
    pub keeps_graph: bool,
}

impl BackwardPass {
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
            let &TapeEntry { kind, ref inputs, .. } = &runtime.tape[id.0];
            if self.is_source(runtime, id) {
                found.insert(id, dy.clone());
            }
            let wanted: Vec<_> = inputs
                .iter()
                .map(|input| input.filter(|input| self.within.contains(&id.0) && is_needed[input]))
                .collect();
            let shares = match kind {
                EntryKind::Gradient if !self.is_source(runtime, id) => {
                    fail!(as Unmodelled, "this is a gradient of a gradient, and Tilescope has no model of second derivatives")
                }
                EntryKind::Forgotten(_) if self.may_pass(id) => {
                    runtime.check_saved(id, true)?;
                    fail!(as Unmodelled, "this goes backward through the steps of a much earlier iteration, which Tilescope has not kept")
                }
                EntryKind::Leaf | EntryKind::Gradient | EntryKind::Forgotten(_) => continue,
                _ if wanted.iter().all(Option::is_none) => continue,
                // The real library would not have recorded this step, so it cannot object to it.
                EntryKind::Step(node)
                    if runtime.tape[y.0].is_required && !runtime.tape[id.0].is_required =>
                {
                    runtime.shares(node, &wanted, &dy)?
                }
                EntryKind::Step(node) => runtime
                    .check_saved(id, self.keeps_graph)
                    .and_then(|()| Ok(runtime.shares(node, &wanted, &dy)?))?,
                EntryKind::Custom(_, backward) => runtime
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
                || matches!(entry.kind, EntryKind::Forgotten(_)) && self.may_pass(id);
            is_needed.insert(
                id,
                passes || self.is_source(runtime, id) || matches!(entry.kind, EntryKind::Gradient),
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
    let is_hooked = |entry: &TapeEntry| entry.is_leaf() && entry.hook.is_some();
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
        let TapeEntry { kind: EntryKind::Step(node), inputs, .. } = &runtime.tape[id.0] else {
            continue;
        };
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
