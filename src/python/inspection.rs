//! Looks into a machine without running it: what its variables hold, and which calls are under way.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Machine;
use super::code::{Author, Instruction};
use super::heap::{Handle, Symbol};
use super::machine::Frame;
use super::value::{Object, Value};
use crate::error::Span;

/// What can be reached from some variables, by paths such as `model.layers[0].weight`.
#[derive(Default)]
pub struct VariablePaths {
    /// Every path to an object of the host's. Shorter ones come first.
    pub foreign: Vec<(String, u32)>,
    /// The first path to each other object.
    pub objects: FxHashMap<Handle, String>,
}

/// A call of one of the user's functions, or the program itself.
pub struct Activation {
    /// None for the program.
    pub function: Option<String>,
    /// The statement that is about to run, or the call that is under way.
    pub span: Span,
    pub variables: Vec<(String, Value)>,
}

impl Machine {
    /// The paths from the global variables. After `for layer in layers:`, the last layer still goes
    /// by its place in `layers`.
    pub fn global_paths(&self) -> VariablePaths {
        let (passing, lasting) = self.variables_in(None).into_iter().partition(|(name, value)| {
            self.loop_variables.contains(name) && self.special(*value, "_summary").is_some()
        });
        let (mut paths, mut further) = (VariablePaths::default(), VariablePaths::default());
        self.add_paths(&mut paths, lasting);
        self.add_paths(&mut further, passing);
        paths.foreign.append(&mut further.foreign);
        for (handle, path) in further.objects {
            paths.objects.entry(handle).or_insert(path);
        }
        paths
    }

    /// The paths from the global variables, and from the variables of the calls under way.
    pub fn paths_in_sight(&self) -> VariablePaths {
        let (mut paths, variables) =
            (VariablePaths::default(), self.variables_in_sight().into_iter());
        let named = variables.map(|(name, value)| (self.heap.name(name).into(), value));
        self.add_paths(&mut paths, named.collect());
        paths
    }

    /// The global variables, and then those of each of the user's calls. Of two that have one name,
    /// the inner one hides the other.
    pub(super) fn variables_in_sight(&self) -> Vec<(Symbol, Value)> {
        let mut all = self.bound_in(None);
        for frame in self.frames.iter().skip(1).filter(|frame| frame.code.author == Author::User) {
            let locals = self.bound_in(Some(frame));
            all.retain(|(name, _)| locals.iter().all(|(own, _)| own != name));
            all.extend(locals);
        }
        all
    }

    /// Adds the paths through attributes, lists and dicts, breadth first.
    pub fn add_paths(&self, paths: &mut VariablePaths, mut open: Vec<(String, Value)>) {
        const MAX_VISITS: usize = 1 << 16;
        let mut next = 0;
        while let Some((path, value)) =
            open.get_mut(next).map(|(path, value)| (std::mem::take(path), *value))
        {
            next += 1;
            let Value::Object(handle) = value else { continue };
            if let Some(foreign) = self.foreign(value) {
                paths.foreign.push((path, foreign));
            } else if path.len() < 200 && !paths.objects.contains_key(&handle) {
                let parts = self.parts(value, MAX_VISITS.saturating_sub(open.len()));
                open.extend(
                    parts.into_iter().map(|(part, value)| (format!("{path}{part}"), value)),
                );
                paths.objects.insert(handle, path);
            }
        }
    }

    /// Up to `room` of the objects that a value holds, each with how it is written after that value.
    fn parts(&self, value: Value, room: usize) -> Vec<(String, Value)> {
        const MAX_ITEMS: usize = 256;
        let holds_more = |value: Value| {
            matches!(
                self.heap.get(value),
                Some(Object::Instance(_) | Object::List(_) | Object::Tuple(_) | Object::Dict(_))
            )
        };
        match self.heap.get(value) {
            Some(Object::Instance(instance)) => {
                let named = instance.attributes.iter().filter(|(_, value)| holds_more(**value));
                let named = named.filter_map(|(&name, &value)| match self.heap.name(name) {
                    name if name.parse::<usize>().is_ok() => Some((format!("[{name}]"), value)),
                    name if name.starts_with('_') && !self.heap.class(instance.class).is_users => {
                        None
                    }
                    name => Some((format!(".{name}"), value)),
                });
                named.chain([(String::new(), instance.base)]).take(room).collect()
            }
            Some(Object::List(items) | Object::Tuple(items)) => {
                let items = items.iter().copied().take(room.min(MAX_ITEMS)).enumerate();
                items
                    .filter(|&(_, item)| holds_more(item))
                    .map(|(i, item)| (format!("[{i}]"), item))
                    .collect()
            }
            Some(Object::Dict(entries)) => {
                let entries = entries
                    .values()
                    .take(room.min(MAX_ITEMS))
                    .filter(|[_, value]| holds_more(*value));
                let named = |&[key, value]: &[Value; 2]| {
                    Some((format!("[\"{:.64}\"]", self.text_of(key).ok()?), value))
                };
                entries.filter_map(named).collect()
            }
            _ => vec![],
        }
    }

    /// The layer that a frame runs, if it does. A layer is any object with `_summary`.
    pub(super) fn layer_of(&self, frame: &Frame) -> Option<Handle> {
        if !frame.code.may_run_layer || frame.code.parameters.is_empty() {
            return None;
        }
        match self.slot(frame, 0) {
            own @ Value::Object(handle) => self.special(own, "_summary").map(|_| handle),
            _ => None,
        }
    }

    /// If a library's layer is running, its class and where the user's code built it.
    pub(super) fn library_layer(&self) -> Option<(String, Span)> {
        let inner = self.frames.iter().rev().take_while(|frame| frame.code.author != Author::User);
        let layer = inner.filter_map(|frame| self.layer_of(frame)).next()?.into();
        match self.own_attribute(layer, "_built_at")? {
            Value::Int(from) if self.text.is_char_boundary(from.try_into().ok()?) => {
                Some((self.type_name(layer), Span { from: from as usize, to: from as usize }))
            }
            _ => None,
        }
    }

    fn slot(&self, frame: &Frame, slot: usize) -> Value {
        let value = self.stack.get(frame.base + slot).copied().unwrap_or(Value::Unbound);
        if let Some(&Object::Cell(shared)) = self.heap.get(value) { shared } else { value }
    }

    fn variables_in(&self, frame: Option<&Frame>) -> Vec<(String, Value)> {
        let all = self.bound_in(frame).into_iter();
        all.map(|(name, value)| (self.heap.name(name).into(), value)).collect()
    }

    /// The bound variables of a frame, or else the global ones. The compiler's own start with a
    /// dot, and are left out.
    fn bound_in(&self, frame: Option<&Frame>) -> Vec<(Symbol, Value)> {
        let mut all = match frame {
            Some(frame) => (0..)
                .zip(&frame.code.locals)
                .map(|(slot, &name)| (name, self.slot(frame, slot)))
                .collect_vec(),
            None => self
                .heap
                .module(self.main)
                .variables
                .iter()
                .map(|(&name, &value)| (name, value))
                .collect(),
        };
        all.retain(|&(name, value)| {
            value.bound().is_some() && !self.heap.name(name).starts_with('.')
        });
        all
    }

    /// While it is paused: the statement that comes next, and how many of the user's calls are under
    /// way. None inside a comprehension.
    pub fn upcoming(&self) -> Option<(Span, usize)> {
        let frame = self.frames.last()?;
        let depth = self.user_spans().count() - 1;
        let is_written = depth == 0 || !self.heap.name(frame.code.name).starts_with('<');
        is_written.then(|| (frame.code.places[frame.next].span, depth))
    }

    /// While it is paused: whether the statement that comes next is the first of its function.
    pub fn is_entering(&self) -> bool {
        let is_statement = |own: &Instruction| matches!(own, Instruction::Statement(_));
        let frame = self.frames.last();
        frame.is_some_and(|frame| !frame.code.instructions[..frame.next].iter().any(is_statement))
    }

    /// The user's calls under way, the outermost first. A program that has ended still has its
    /// global variables.
    pub fn activations(&self) -> Vec<Activation> {
        if self.frames.is_empty() {
            let variables = self.variables_in(None);
            return vec![Activation { function: None, span: Span::default(), variables }];
        }
        let frames =
            self.frames.iter().enumerate().filter(|(_, frame)| frame.code.author == Author::User);
        let activation = |(i, frame): (usize, &Frame)| Activation {
            function: (i > 0).then(|| self.heap.name(frame.code.name).into()),
            span: frame.code.places[frame.next - usize::from(i + 1 < self.frames.len())].span,
            variables: self.variables_in((i > 0).then_some(frame)),
        };
        frames.map(activation).collect()
    }

    /// Describes a value briefly, without running any of the user's code. None for a function, a
    /// class or a module. `foreign` describes the host's objects.
    pub fn sketch(
        &mut self,
        value: Value,
        depth: usize,
        foreign: &dyn Fn(u32) -> String,
    ) -> Option<String> {
        const MAX_ITEMS: usize = 6;
        if let Some(own) = self.foreign(value) {
            return Some(foreign(own));
        }
        let (brackets, count, items): (_, _, Vec<Vec<Value>>) = match self
            .heap
            .get(self.unwrapped(value))
        {
            Some(
                Object::Function(_) | Object::Method(_) | Object::Class(_) | Object::Module(_),
            ) => return None,
            Some(Object::List(items)) => {
                ("[]", items.len(), items.iter().take(MAX_ITEMS).map(|&item| vec![item]).collect())
            }
            Some(Object::Tuple(items)) => {
                ("()", items.len(), items.iter().take(MAX_ITEMS).map(|&item| vec![item]).collect())
            }
            Some(Object::Dict(entries)) => (
                "{}",
                entries.len(),
                entries.values().take(MAX_ITEMS).map(|entry| entry.to_vec()).collect(),
            ),
            Some(Object::Set(entries)) => (
                "{}",
                entries.len(),
                entries.values().take(MAX_ITEMS).map(|entry| vec![entry[0]]).collect(),
            ),
            Some(Object::Text { text, .. }) if text.chars().nth(60).is_some() => {
                let start = format!("{text:.60}…");
                let start = self.new_text(&start);
                return self.repr(start).ok();
            }
            None | Some(Object::Text { .. } | Object::Wide(_) | Object::Range(_)) => {
                return self.repr(self.unwrapped(value)).ok();
            }
            Some(_) if self.special(value, "_is_unknown").is_some() => return None,
            Some(_) => return Some(format!("<{}>", self.type_name(value))),
        };
        let mut inner = |item: &Value| self.sketch(*item, depth - 1, foreign).unwrap_or("…".into());
        let items = items.iter().take(if depth == 0 { 0 } else { MAX_ITEMS });
        let mut texts = items.map(|parts| parts.iter().map(&mut inner).join(": ")).collect_vec();
        texts.extend((count > texts.len()).then(|| format!("… {count} in all")));
        Some(format!("{}{}{}", &brackets[..1], texts.join(", "), &brackets[1..]))
    }
}
