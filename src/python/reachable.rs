//! Finds the host's things that a program can still reach, so that the host can forget the others.

use super::Machine;
use super::value::Value;

/// A search that the host feeds with whatever values its own things keep alive.
pub struct Search {
    is_found: Vec<bool>,
    pub open: Vec<Value>,
}

impl Machine {
    /// It starts from all that the machine itself holds.
    pub fn search(&self) -> Search {
        let mut open = self.roots();
        open.extend(self.heap.lasting());
        Search { is_found: vec![false; self.heap.len()], open }
    }

    /// Follows all that is open, and gives the host's things that it comes to.
    pub fn follow(&self, Search { is_found, open }: &mut Search) -> Vec<u32> {
        let mut foreign = vec![];
        while let Some(value) = open.pop() {
            match value {
                Value::Foreign(own) => foreign.push(own),
                Value::Object(handle) if !is_found[handle.0 as usize] => {
                    is_found[handle.0 as usize] = true;
                    self.heap[handle].reach(open);
                }
                _ => {}
            }
        }
        foreign
    }
}
