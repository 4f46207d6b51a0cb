//! The layers, functions and loop turns that a machine is currently running.

use super::Machine;
use super::code::Author;
use super::heap::{Handle, Symbol};
use super::machine::Frame;
use super::value::{Object, Value};
use crate::error::Span;

/// One run of an activity. Two runs of the same function are not equal.
#[derive(Clone, Copy, PartialEq)]
pub struct Underway {
    frame: u32,
    pub activity: Activity,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Activity {
    Layer(Handle),
    /// One of the user's functions.
    Function(Symbol),
    /// A library's function, called by the user's code or by a layer. An operator has no name.
    Call(Option<Symbol>),
    /// A turn of a loop, with the loop's place and the turn's number from 0.
    Turn(Span, i64),
}

/// A cheap key for the machine's position. While it is unchanged, so are the user's expression and
/// all that is under way.
#[derive(Clone, Copy, PartialEq)]
pub struct Whereabouts {
    statement: u64,
    /// The serial numbers of the innermost frame that is the user's or a layer's, and of the frame
    /// that it called.
    frames: [u32; 2],
    next: usize,
}

impl Underway {
    pub fn layer(&self) -> Option<Handle> {
        if let Activity::Layer(layer) = self.activity { Some(layer) } else { None }
    }
}

impl Machine {
    pub fn whereabouts(&self) -> Whereabouts {
        let (mut called, statement) = (0, self.statements_begun);
        for frame in self.frames.iter().rev() {
            if frame.code.author == Author::User || self.layer_of(frame).is_some() {
                return Whereabouts { statement, frames: [frame.serial, called], next: frame.next };
            }
            called = frame.serial;
        }
        Whereabouts { statement, frames: [0; 2], next: 0 }
    }

    /// The activities under way, the outermost first. Calls that a library's function makes are
    /// left out.
    pub fn underway(&self) -> Vec<Underway> {
        self.underway_at(false)
    }

    /// Like [`Self::underway`], for the statement that a paused machine will run next.
    pub fn underway_next(&self) -> Vec<Underway> {
        self.underway_at(true)
    }

    fn underway_at(&self, is_next: bool) -> Vec<Underway> {
        let mut all: Vec<Underway> = Vec::with_capacity(16);
        // The frame before, if it is the user's or a layer's.
        let mut caller: Option<&Frame> = None;
        for (depth, frame) in (1..).zip(&self.frames) {
            let at = frame.next.saturating_sub(usize::from(!is_next || depth < self.frames.len()));
            let own = |activity| Underway { frame: frame.serial, activity };
            let is_in_call =
                matches!(all.last(), Some(Underway { activity: Activity::Call(_), .. }));
            let is_users = frame.code.author == Author::User;
            let layer = self.layer_of(frame).map(Activity::Layer);
            if let Some(layer) = layer {
                // `__call__` and `forward` are one run of a layer.
                let outer = all.len().checked_sub(1 + usize::from(is_in_call));
                match outer.filter(|&i| all[i].activity == layer) {
                    Some(i) => all.truncate(i + 1),
                    None => all.push(own(layer)),
                }
            } else if let Some(name) = self.function_name(frame) {
                if is_users {
                    all.push(own(Activity::Function(name)));
                } else if let Some(caller) = caller {
                    all.push(own(Activity::Call(caller.is_at_call().then_some(name))));
                }
            }
            caller = (is_users || layer.is_some()).then_some(frame);
            for turning in frame.code.loops.iter().rev() {
                if turning.body.contains(&at)
                    && let Some(&Value::Int(turn)) = self.stack.get(frame.base + turning.counter)
                {
                    all.push(own(Activity::Turn(turning.span, turn)));
                }
            }
        }
        all
    }

    /// None for a module, a lambda or a comprehension.
    fn function_name(&self, frame: &Frame) -> Option<Symbol> {
        let callee = frame.base.checked_sub(1).and_then(|at| self.heap.get(*self.stack.get(at)?));
        let name =
            if let Some(Object::Function(own)) = callee { own.name } else { frame.code.name };
        (!self.heap.name(name).starts_with('<')).then_some(name)
    }

    pub fn text_of_name(&self, name: Symbol) -> &str {
        self.heap.name(name)
    }
}
