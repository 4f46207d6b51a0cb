//! Forgets the tensors, arrays and tape of earlier iterations, so that a run can go on for ever.
//!
//! What the program can still reach stays, under the same number. An earlier step among it becomes
//! an input, unless a backward pass may yet go through it.

use rustc_hash::FxHashSet;

use super::arrays::ArrayId;
use super::autograd::{EntryId, EntryKind};
use super::graph::{Id, NodeOrigin, RunPoint};
use super::runtime::Runtime;
use crate::error::Result;
use crate::python::{Machine, Value};

/// A loss that is kept in a list keeps its whole graph alive. Once the tape has more entries or
/// bytes than this, entries that no recent pass has gone through are dropped.
const ROOMY_TAPE: (usize, u64) = (1 << 14, 16 << 20);
const IDLE_ITERATIONS: usize = 8;

#[derive(Default)]
struct Live {
    arrays: FxHashSet<usize>,
    /// The live arrays whose histories are needed too. The others only lend their storage.
    tracked: FxHashSet<usize>,
    entries: FxHashSet<usize>,
    nodes: FxHashSet<usize>,
    /// The live nodes that remain steps. The others become inputs.
    steps: FxHashSet<usize>,
}

enum Thing {
    Array { id: ArrayId, is_tracked: bool },
    Entry(EntryId),
}

/// Drops what a paused machine can no longer reach. Every step from `since` on is kept.
pub fn forget(m: &mut Machine, since: Id) -> Result<()> {
    let (mut marks, mut search, runtime) = (Live::default(), m.search(), Runtime::of(m));
    runtime.let_go_of_spent_entries();
    // The layers that have run may still be asked for their names and counts.
    search.open.extend(runtime.scopes.layers());
    let mut arrays = Vec::from_iter(runtime.record.last.map(|(array, _)| array.0));
    while !search.open.is_empty() {
        arrays.extend(m.follow(&mut search));
        let open = arrays.drain(..).map(|id| Thing::Array { id: ArrayId(id), is_tracked: true });
        marks.follow(Runtime::of(m), open.collect(), &mut search.open);
    }
    let runtime = Runtime::of(m);
    marks.steps.extend(since.0..runtime.graph.end().0);
    runtime.keep_only(marks)?;
    m.collect_garbage()
}

impl Live {
    /// Adds to `values` what these things keep alive in the machine.
    fn follow(&mut self, runtime: &Runtime, mut open: Vec<Thing>, values: &mut Vec<Value>) {
        while let Some(thing) = open.pop() {
            match thing {
                Thing::Array { id, is_tracked } => {
                    let (number, array) = (id.0 as usize, &runtime[id]);
                    if !(self.arrays.insert(number) | (is_tracked && self.tracked.insert(number))) {
                        continue;
                    }
                    self.nodes.extend(array.nodes().map(|node| node.0));
                    open.extend(array.content.history.filter(|_| is_tracked).map(Thing::Entry));
                    open.extend(array.parent().map(|(id, shares_history)| Thing::Array {
                        id,
                        is_tracked: is_tracked && shares_history,
                    }));
                }
                Thing::Entry(id) if self.entries.insert(id.0) => {
                    let entry = &runtime.tape[id.0];
                    self.steps.extend(entry.node().map(|node| node.0));
                    values.extend(entry.values());
                    open.extend(entry.inputs.iter().flatten().copied().map(Thing::Entry));
                    let saved = entry.saved.iter().filter_map(|saved| saved.array());
                    open.extend(saved.map(|id| Thing::Array { id, is_tracked: false }));
                }
                Thing::Entry(_) => {}
            }
        }
    }
}

impl Runtime {
    fn let_go_of_spent_entries(&mut self) {
        let is_idle = |used: usize| used + IDLE_ITERATIONS < self.clock.closed;
        let idle = self.tape.iter().filter(|(_, entry)| is_idle(entry.last_used));
        let is_old = |id: usize| id + self.tape.recent_count() < self.tape.end();
        let held = idle.filter(|(id, _)| is_old(*id)).filter_map(|(_, entry)| entry.node());
        let (count, bytes) = held.fold((0, 0), |(count, bytes), node| {
            (count + 1, bytes + self.graph[node].signature.bytes())
        });
        let (is_full, is_strict) =
            (count > ROOMY_TAPE.0 || bytes > ROOMY_TAPE.1, self.graph.conditions.is_strict);
        let spent = self.tape.iter().filter(|(_, entry)| {
            entry.node().is_some()
                && (entry.is_freed && is_strict || is_full && is_idle(entry.last_used))
        });
        for id in Vec::from_iter(spent.map(|(id, _)| id)) {
            let maker = self.maker(EntryId(id));
            let entry = &mut self.tape[id];
            (entry.kind, entry.inputs, entry.saved) = (EntryKind::Forgotten(maker), vec![], vec![]);
        }
    }

    fn keep_only(&mut self, mut marks: Live) -> Result<()> {
        let graph = &mut self.graph;
        marks.nodes.extend(0..graph.given.len());
        for &step in &marks.steps {
            marks.nodes.insert(step);
            marks.nodes.extend(graph[Id(step)].sources().map(|source| source.0));
        }
        for &id in marks.nodes.difference(&marks.steps) {
            if graph[Id(id)].computed().is_some() {
                graph.nodes[id].was_step = !graph[Id(id)].is_stop();
                graph.freeze(Id(id), NodeOrigin::Made)?;
            }
            graph.nodes[id].moment.occasion = None;
        }
        graph.keep_only(|id| marks.nodes.contains(&id));
        self.tape.retain(|id| marks.entries.contains(&id));
        self.arrays.retain(|id| marks.arrays.contains(&id));
        for &id in marks.arrays.difference(&marks.tracked) {
            self.arrays[id].content.history = None;
        }
        let record = &mut self.record;
        record.expressions.retain(|(_, id)| marks.steps.contains(&id.0));
        record.statements.retain(|(_, id)| marks.steps.contains(&id.0));
        record.leaves.retain(|id| marks.nodes.contains(&id.0));
        self.clock.sightings = record.expressions.len();
        self.keep_surroundings_of(marks.nodes.iter().copied().map(Id).collect());
        Ok(())
    }

    /// Drops the scopes and the occasions that none of these tensors was made in.
    pub fn keep_surroundings_of(&mut self, ids: Vec<Id>) {
        let Self { graph, scopes, occasions, .. } = self;
        let moments = || ids.iter().map(|&id| graph[id].moment).chain([graph.now]);
        let scope = scopes.keep(moments().filter_map(|moment| moment.scope));
        let occasion = occasions.keep(moments().filter_map(|moment| moment.occasion));
        let renumber = |moment: &mut RunPoint| {
            moment.scope = moment.scope.and_then(|own| scope[own]);
            moment.occasion = moment.occasion.and_then(|own| occasion[own]);
        };
        ids.into_iter().for_each(|id| renumber(&mut graph.nodes[id.0].moment));
        renumber(&mut graph.now);
        self.latest = None;
    }
}

/// Takes a list in which each item comes after its parent. Keeps the wanted items and their
/// ancestors, and returns the new number of each item that is kept.
pub fn renumbered(
    parents: &[Option<usize>],
    wanted: impl Iterator<Item = usize>,
) -> Vec<Option<usize>> {
    let mut is_kept = vec![false; parents.len()];
    wanted.for_each(|own| is_kept[own] = true);
    for own in (0..parents.len()).rev() {
        if let (true, Some(parent)) = (is_kept[own], parents[own]) {
            is_kept[parent] = true;
        }
    }
    let mut numbers = 0..;
    is_kept.into_iter().map(|is_kept| is_kept.then(|| numbers.next()).flatten()).collect()
}
