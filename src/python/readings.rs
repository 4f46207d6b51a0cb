//! Reads the single numbers in a running program's variables, without running any of its code.

use super::Machine;
use super::value::{Object, Value};

/// A dict or an object with more parts than this holds data, and no figures about the run.
const MAX_PARTS: usize = 24;
/// `self.history["loss"][-1]` is three deep.
const MAX_DEPTH: usize = 3;

#[derive(Clone, Copy)]
pub enum Reading {
    Whole(i64),
    Float(f64),
    /// One of the host's things, which may hold one number.
    Foreign(u32),
}

/// It gets a path, what lies there, and for the last item of a list that list's length.
type Visit<'a> = &'a mut dyn FnMut(&str, Reading, usize);

impl Machine {
    pub fn readings(&self, visit: Visit) {
        let mut path = String::new();
        for (name, value) in self.variables_in_sight() {
            path.clear();
            path.push_str(self.heap.name(name));
            if !path.starts_with('_') {
                self.read_within(&mut path, value, [0, 0], visit);
            }
        }
    }

    fn read_within(&self, path: &mut String, value: Value, [depth, len]: [usize; 2], visit: Visit) {
        match self.unwrapped(value) {
            Value::Int(whole) => return visit(path, Reading::Whole(whole), len),
            Value::Float(float) => return visit(path, Reading::Float(float), len),
            Value::Foreign(own) => return visit(path, Reading::Foreign(own), len),
            _ if depth == MAX_DEPTH => return,
            _ => {}
        }
        let stem = path.len();
        let mut inside = |words: [&str; 3], part: Value, len: usize| {
            path.truncate(stem);
            path.extend(words);
            self.read_within(path, part, [depth + 1, len], visit);
        };
        match self.heap.get(self.unwrapped(value)) {
            Some(Object::List(items)) if !items.is_empty() => {
                inside(["[-1]", "", ""], items[items.len() - 1], items.len());
            }
            Some(Object::Dict(entries)) if entries.len() <= MAX_PARTS => {
                for &[key, part] in entries.values() {
                    if let Some(Object::Text { text, .. }) = self.heap.get(key) {
                        inside(["[\"", text, "\"]"], part, len);
                    }
                }
            }
            Some(Object::Instance(own)) if self.heap.class(own.class).is_users => {
                for (&name, &part) in own.attributes.iter().take(MAX_PARTS) {
                    if !self.heap.name(name).starts_with('_') {
                        inside([".", self.heap.name(name), ""], part, len);
                    }
                }
            }
            _ => {}
        }
    }
}
