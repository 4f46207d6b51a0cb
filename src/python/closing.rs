//! Closes a generator that the program has dropped inside a `try` or a `with`, as CPython does at
//! once. Otherwise its `finally` would never run, and a `no_grad` in it would never end.

use super::Machine;
use super::failure::Outcome;
use super::heap::Handle;
use super::value::Value;

/// How many values a quick look goes through before the whole heap is searched.
const QUICK_LOOK: usize = 1024;

impl Machine {
    /// Called between two of the user's statements.
    #[cold]
    pub(super) fn close_dropped_generators(&mut self) -> Outcome<()> {
        while let Some(i) = self.first_dropped()? {
            let generator = self.guarded_generators.remove(i).into();
            let close = self.attribute(generator, "close")?;
            self.call(close, &[])?;
        }
        Ok(())
    }

    fn first_dropped(&mut self) -> Outcome<Option<usize>> {
        if self.guarded_generators.iter().all(|&own| self.is_near_a_variable(own)) {
            return Ok(None);
        }
        self.spend(self.heap.len() as u64 / 16)?;
        let mut search = self.heap.search([self.roots(), self.host.roots()].concat());
        search.follow(&self.heap);
        Ok(self.guarded_generators.iter().position(|&own| !search.has_found(own)))
    }

    /// Nearly always a loop, a `with` or a variable holds it, directly or through an object or two.
    fn is_near_a_variable(&self, generator: Handle) -> bool {
        let globals = self.heap.module(self.main).variables.values();
        let mut open: Vec<Value> = self.stack.iter().chain(globals).copied().collect();
        for next in 0..open.len() + QUICK_LOOK {
            match open.get(next) {
                Some(&Value::Object(own)) if own == generator => return true,
                Some(&Value::Object(own)) if !self.heap[own].is_shared() => {
                    self.heap[own].reach(&mut open)
                }
                Some(_) => {}
                None => break,
            }
        }
        false
    }
}
