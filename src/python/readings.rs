//! Reads the single numbers in a running program's variables, without running any of its code.

use super::Machine;
use super::assignments::AssignmentTarget;
use super::code::Author;
use super::machine::Frame;
use super::value::{Object, Value};

/// A dict or an object with more parts than this is taken to hold data, and not figures about the
/// run.
const MAX_PARTS: usize = 24;
/// `self.history["loss"][-1]` is three deep.
const MAX_DEPTH: usize = 3;

#[derive(Clone, Copy)]
pub struct NumberReading {
    pub number: ReadNumber,
    /// For the last item of a list, the list's length.
    pub len: usize,
    /// How many statements had begun when it was assigned, if that was while assignments were watched.
    pub assigned_at: Option<u64>,
}

#[derive(Clone, Copy)]
pub enum ReadNumber {
    Whole(i64),
    Float(f64),
    /// An object of the host's, which may hold one number.
    Foreign(u32),
}

type Visitor<'a> = &'a mut dyn FnMut(&str, NumberReading);

impl Machine {
    /// Calls `visit` with the path of each number, such as `losses[-1]`.
    pub fn readings(&self, visit: Visitor) {
        let mut path = String::new();
        for (name, value) in self.variables_in_sight() {
            path.clear();
            path.push_str(self.heap.name(name));
            if !path.starts_with('_') {
                let has_it = |frame: &Frame| {
                    frame.code.author == Author::User && frame.code.locals.contains(&name)
                };
                let depth = self.frames.iter().rposition(has_it).unwrap_or(0);
                let assigned_at =
                    self.assigned_at(Some(AssignmentTarget::Variable { depth, name }));
                self.read_within(&mut path, value, [0, 0], assigned_at, visit);
            }
        }
    }

    fn read_within(
        &self,
        path: &mut String,
        value: Value,
        [depth, len]: [usize; 2],
        assigned_at: Option<u64>,
        visit: Visitor,
    ) {
        let reading = |number| NumberReading { number, len, assigned_at };
        match self.unwrapped(value) {
            Value::Int(whole) => return visit(path, reading(ReadNumber::Whole(whole))),
            Value::Float(float) => return visit(path, reading(ReadNumber::Float(float))),
            Value::Foreign(own) => return visit(path, reading(ReadNumber::Foreign(own))),
            _ if depth == MAX_DEPTH => return,
            _ => {}
        }
        let stem = path.len();
        let mut inside = |words: [&str; 3], [key, part]: [Value; 2], len: usize| {
            path.truncate(stem);
            path.extend(words);
            let assigned_at = self.assigned_at(AssignmentTarget::part(value, key)).or(assigned_at);
            self.read_within(path, part, [depth + 1, len], assigned_at, visit);
        };
        match self.heap.get(self.unwrapped(value)) {
            Some(Object::List(items)) if !items.is_empty() => {
                inside(["[-1]", "", ""], [Value::None, items[items.len() - 1]], items.len());
            }
            Some(Object::Dict(entries)) if entries.len() <= MAX_PARTS => {
                for &[key, part] in entries.values() {
                    if let Some(Object::Text { text, .. }) = self.heap.get(key) {
                        inside(["[\"", text, "\"]"], [key, part], len);
                    }
                }
            }
            Some(Object::Instance(own)) if self.heap.class(own.class).is_users => {
                for (&name, &part) in own.attributes.iter().take(MAX_PARTS) {
                    if !self.heap.name(name).starts_with('_') {
                        inside([".", self.heap.name(name), ""], [name.into(), part], len);
                    }
                }
            }
            _ => {}
        }
    }
}
