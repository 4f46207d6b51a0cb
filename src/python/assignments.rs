//! When the user's code last assigned each variable, attribute and item. A number has no identity,
//! so nothing else can tell whether it was worked out again, or in which turn of a loop.

use rustc_hash::FxHashMap;

use super::Machine;
use super::code::Author;
use super::heap::{Handle, Symbol};
use super::value::Value;

/// For each target, how many statements had begun when it was last assigned.
pub(super) type Assignments = FxHashMap<AssignmentTarget, u64>;

/// A depth is the index of a frame, and 0 stands for the global variables.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum AssignmentTarget {
    Variable {
        depth: usize,
        name: Symbol,
    },
    /// An attribute or an entry of a dict, by its key. With no key, the last item of a list.
    Part {
        owner: Handle,
        key: Option<Handle>,
    },
    /// The counter of a loop, which is assigned as each turn begins.
    Counter {
        depth: usize,
        slot: usize,
    },
}

impl AssignmentTarget {
    pub fn part(owner: Value, key: Value) -> Option<Self> {
        let Value::Object(owner) = owner else { return None };
        let key = if let Value::Object(key) = key { Some(key) } else { None };
        Some(Self::Part { owner, key })
    }
}

impl Machine {
    /// Forgets the assignments so far, and notes those from now on.
    pub fn watch_assignments(&mut self) {
        self.assignments.get_or_insert_default().clear();
    }

    #[inline(never)]
    pub(super) fn note_assignment(&mut self, target: Option<AssignmentTarget>) {
        if self.assignments.is_some() && self.author() == Author::User {
            let entry = target.map(|target| (target, self.statements_begun));
            self.assignments.iter_mut().for_each(|all| all.extend(entry));
        }
    }

    pub(super) fn assigned_at(&self, target: Option<AssignmentTarget>) -> Option<u64> {
        self.assignments.as_ref()?.get(&target?).copied()
    }

    /// The start of the outermost turn under way, among those begun since [`Self::watch_assignments`].
    pub fn start_of_new_turn(&self) -> Option<u64> {
        let counters = self.frames.iter().enumerate().flat_map(|(depth, frame)| {
            let loops = frame.code.loops.iter();
            let turning = loops.filter(|own| own.body.contains(&frame.next.saturating_sub(1)));
            turning.map(move |own| AssignmentTarget::Counter { depth, slot: own.counter })
        });
        counters.filter_map(|counter| self.assigned_at(Some(counter))).min()
    }
}
