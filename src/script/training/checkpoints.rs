//! Copies of a machine along its run, from which any iteration can be worked out again.

use crate::limits::MAX_CHECKPOINT_BYTES;
use crate::python::Machine;
use crate::script::runtime::Runtime;

/// The effort between two copies, until memory runs short. It takes some tens of milliseconds.
const FIRST_SPACING: u64 = 4_000_000;

pub struct Checkpoints {
    kept: Vec<Checkpoint>,
    spacing: u64,
}

struct Checkpoint {
    machine: Machine,
    closed: usize,
    effort: u64,
    bytes: u64,
}

impl Default for Checkpoints {
    fn default() -> Self {
        Self { kept: vec![], spacing: FIRST_SPACING }
    }
}

/// The work of a run so far, as a number of instructions that would take about as long.
pub fn effort(m: &mut Machine) -> u64 {
    const OPERATIONS_AN_INSTRUCTION: f64 = 32.0;
    m.work() + (Runtime::of(m).graph.operations / OPERATIONS_AN_INSTRUCTION) as u64
}

impl Checkpoints {
    /// Keeps a copy of the machine if one is due. Call it just after the machine has forgotten what
    /// it can.
    pub fn offer(&mut self, m: &mut Machine) {
        let effort = effort(m);
        if self.kept.last().is_some_and(|last| effort < last.effort + self.spacing) {
            return;
        }
        let (closed, bytes) = (Runtime::of(m).clock.closed, m.bytes() + Runtime::of(m).bytes());
        // One copy is kept however large it is, so that no replay starts from the very beginning.
        self.kept.push(Checkpoint { machine: m.clone(), closed, effort, bytes });
        while self.bytes() > MAX_CHECKPOINT_BYTES && self.kept.len() > 1 {
            self.thin_out();
        }
    }

    /// Drops the copy whose neighbours are closest together.
    fn thin_out(&mut self) {
        let gap = |i: usize| match self.kept.get(i + 1) {
            Some(next) => next.effort - i.checked_sub(1).map_or(0, |i| self.kept[i].effort),
            None => u64::MAX,
        };
        let least = (0..self.kept.len()).min_by_key(|&i| gap(i)).unwrap_or(0);
        self.spacing = self.spacing.max(gap(least) / 2);
        self.kept.remove(least);
    }

    /// The latest copy in which `iteration` has not closed, and how many iterations have closed in
    /// it.
    pub fn before(&self, iteration: usize) -> Option<(&Machine, usize)> {
        let own = self.kept.iter().rfind(|own| own.closed <= iteration)?;
        Some((&own.machine, own.closed))
    }

    pub fn bytes(&self) -> u64 {
        self.kept.iter().map(|own| own.bytes).sum()
    }
}
