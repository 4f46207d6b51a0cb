//! Iterators over built-in values, and generators.

use std::rc::Rc;

use super::calls::After;
use super::code::{Author, Bytecode};
use super::failure::{Outcome, fail};
use super::heap::Handle;
use super::machine::{Frame, Machine};
use super::subscripts::range_len;
use super::value::{Object, Value};

#[derive(Clone)]
pub enum Cursor {
    Sequence {
        items: Value,
        next: usize,
    },
    Range {
        next: i64,
        step: i64,
        left: u64,
    },
    Text {
        text: Value,
        next_byte: usize,
    },
    /// `len` is that of the dict or the set when the loop began.
    Dict {
        dict: Value,
        next: usize,
        len: usize,
        part: DictView,
    },
    Zip(Vec<Value>),
}

#[derive(Clone, Copy)]
pub enum DictView {
    Keys,
    Values,
    Items,
}

impl Cursor {
    pub fn sources(&self) -> &[Value] {
        match self {
            Self::Sequence { items: one, .. }
            | Self::Text { text: one, .. }
            | Self::Dict { dict: one, .. } => std::slice::from_ref(one),
            Self::Range { .. } => &[],
            Self::Zip(iterators) => iterators,
        }
    }
}

/// A frame that is suspended between its items.
#[derive(Clone)]
pub struct Generator {
    code: Rc<Bytecode>,
    /// Its part of the stack.
    pub values: Vec<Value>,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    /// Suspended before the instruction with this index.
    Waiting(usize),
    Running,
    Finished,
}

impl Generator {
    pub fn new(code: Rc<Bytecode>, values: Vec<Value>) -> Self {
        Self { code, values, state: State::Waiting(0) }
    }
}

impl Machine {
    pub(super) fn new_iterator(&mut self, cursor: Cursor) -> Value {
        self.heap.add(Object::Iterator(cursor.into())).into()
    }

    /// Returns an iterator or a generator, which are all that [`Self::next`] takes.
    pub(super) fn iterate(&mut self, items: Value) -> Outcome {
        if let Some(Object::Instance(_) | Object::Class(_)) = self.heap.get(items) {
            let adapter = self.builtin("_iterate")?;
            return self.call(adapter, &[items]).and_then(|adapted| self.iterate_plainly(adapted));
        }
        self.iterate_plainly(items)
    }

    pub(super) fn iterate_plainly(&mut self, given: Value) -> Outcome {
        let items = self.unwrapped(given);
        let cursor = match self.heap.get(items) {
            Some(Object::Iterator(_) | Object::Generator(_)) => return Ok(items),
            Some(Object::List(_) | Object::Tuple(_)) => Cursor::Sequence { items, next: 0 },
            Some(&Object::Range(range)) => {
                Cursor::Range { next: range[0], step: range[2], left: range_len(range) }
            }
            Some(Object::Text { .. }) => Cursor::Text { text: items, next_byte: 0 },
            Some(Object::Dict(entries) | Object::Set(entries)) => {
                Cursor::Dict { dict: items, next: 0, len: entries.len(), part: DictView::Keys }
            }
            _ => fail!(TypeError, "'{}' object is not iterable", self.type_name(given)),
        };
        Ok(self.new_iterator(cursor))
    }

    /// The next item of a range, a list or a tuple, or [`Value::Unbound`] at its end.
    #[inline]
    pub(super) fn next_quickly(&mut self, iterator: Value) -> Option<Value> {
        let Object::Iterator(cursor) = self.heap.get_mut(iterator)? else { return None };
        match &mut **cursor {
            Cursor::Range { left: 0, .. } => Some(Value::Unbound),
            Cursor::Range { next, step, left } => {
                *left -= 1;
                Some(Value::Int(std::mem::replace(next, next.wrapping_add(*step))))
            }
            Cursor::Sequence { items, next } => {
                let (items, i) = (*items, std::mem::replace(next, next.saturating_add(1)));
                Some(
                    self.sequence(items)
                        .and_then(|items| items.get(i).copied())
                        .unwrap_or(Value::Unbound),
                )
            }
            Cursor::Text { .. } | Cursor::Dict { .. } | Cursor::Zip(_) => None,
        }
    }

    /// Leaves the next item on the stack, or opens the frame that will.
    pub(super) fn begin_next(&mut self, iterator: Value) -> Outcome<()> {
        if let Some(Object::Generator(_)) = self.heap.get(iterator) {
            return self.resume_generator(iterator, Value::None);
        }
        let item = self.next(iterator)?;
        self.stack.push(item.unwrap_or(Value::Unbound));
        Ok(())
    }

    pub(super) fn next(&mut self, iterator: Value) -> Outcome<Option<Value>> {
        self.spend(2)?;
        if let Some(item) = self.next_quickly(iterator) {
            return Ok(item.bound());
        }
        let mut cursor = match self.heap.get(iterator) {
            Some(Object::Generator(_)) => {
                return self
                    .at_once(|machine| machine.resume_generator(iterator, Value::None))
                    .map(Value::bound);
            }
            Some(Object::Iterator(cursor)) if matches!(**cursor, Cursor::Zip(_)) => {
                return self.next_row(iterator);
            }
            Some(Object::Iterator(cursor)) => Cursor::clone(cursor),
            _ => fail!(TypeError, "'{}' object is not an iterator", self.type_name(iterator)),
        };
        let item = self.advance(&mut cursor)?;
        if let Some(Object::Iterator(own)) = self.heap.get_mut(iterator) {
            **own = cursor;
        }
        Ok(item)
    }

    fn next_row(&mut self, zip: Value) -> Outcome<Option<Value>> {
        let Some(Object::Iterator(cursor)) = self.heap.get(zip) else { return Ok(None) };
        // Each iterator in the row is replaced by its next item.
        let mut row = cursor.sources().to_vec();
        for own in &mut row {
            *own = match self.next_quickly(*own) {
                Some(item) => item,
                None => self.descend(1, |machine| machine.next(*own))?.unwrap_or(Value::Unbound),
            };
            if let Value::Unbound = own {
                return Ok(None);
            }
        }
        Ok((!row.is_empty()).then(|| self.new_tuple(row)))
    }

    fn advance(&mut self, cursor: &mut Cursor) -> Outcome<Option<Value>> {
        Ok(match cursor {
            Cursor::Text { text, next_byte } => {
                self.text_of(*text)?[*next_byte..].chars().next().map(|letter| {
                    *next_byte += letter.len_utf8();
                    // There are few enough ASCII letters to intern them all.
                    let new = if letter.is_ascii() { Self::lasting_text } else { Self::new_text };
                    new(self, letter.encode_utf8(&mut [0; 4]))
                })
            }
            Cursor::Dict { dict, next, len, part } => {
                let entries = self.dict(*dict)?;
                if entries.len() != *len {
                    let is_set = matches!(self.heap.get(*dict), Some(Object::Set(_)));
                    let what = if is_set { "Set" } else { "dictionary" };
                    fail!(RuntimeError, "{what} changed size during iteration");
                }
                if let Some(slots) = &entries.slots {
                    let found = slots.item_from(*next);
                    let end = found.map_or(slots.len().max(*next), |(slot, _)| slot + 1);
                    self.spend((end - std::mem::replace(next, end)) as u64 / 4)?;
                    return Ok(found.map(|(_, item)| item));
                }
                let Some((_, &entry)) = entries.get_index(*next) else { return Ok(None) };
                *next += 1;
                Some(match part {
                    DictView::Keys => entry[0],
                    DictView::Values => entry[1],
                    DictView::Items => self.new_tuple(entry.into()),
                })
            }
            Cursor::Sequence { .. } | Cursor::Range { .. } | Cursor::Zip(_) => {
                unreachable!("these have ways of their own")
            }
        })
    }

    /// Collects the items of any iterable.
    pub fn items(&mut self, whole: Value) -> Outcome<Vec<Value>> {
        self.first_items(whole, usize::MAX)
    }

    pub(super) fn first_items(&mut self, whole: Value, most: usize) -> Outcome<Vec<Value>> {
        if let Some(len) = self.plain_len(whole) {
            self.make_room(len.min(most as u64))?;
        }
        if let Some(Object::List(items) | Object::Tuple(items)) = self.heap.get(whole) {
            let items = items[..items.len().min(most)].to_vec();
            return self.spend(items.len() as u64).map(|()| items);
        }
        let (iterator, mut items) = (self.iterate(whole)?, vec![]);
        while items.len() < most
            && let Some(item) = self.next(iterator)?
        {
            items.push(item);
            if items.len() % 4096 == 0 {
                self.make_room(items.len() as u64)?;
            }
        }
        Ok(items)
    }

    /// Opens its frame again, with `sent` as the value of its `yield`.
    pub(super) fn resume_generator(&mut self, generator: Value, sent: Value) -> Outcome<()> {
        let (Value::Object(handle), Some(Object::Generator(own))) =
            (generator, self.heap.get_mut(generator))
        else {
            fail!(TypeError, "a generator is needed here")
        };
        match own.state {
            State::Running => fail!(ValueError, "generator already executing"),
            State::Finished => self.stack.push(Value::Unbound),
            State::Waiting(next) => {
                let frame = Frame {
                    next,
                    ..Frame::new(own.code.clone(), self.stack.len() + 1, After::Resumed(handle))
                };
                own.state = State::Running;
                self.stack.push(generator);
                self.stack.append(&mut own.values);
                self.stack.extend((next > 0).then_some(sent));
                self.guarded_generators.retain(|&own| own != handle);
                self.open(frame)?;
            }
        }
        Ok(())
    }

    /// What `yield` does.
    pub(super) fn suspend(&mut self) {
        let (item, frame) = (self.pop(), self.frames.pop().expect("a frame is open"));
        if let After::Resumed(handle) = frame.after
            && let Object::Generator(generator) = &mut self.heap[handle]
        {
            generator.values.extend(self.stack.drain(frame.base..));
            generator.state = State::Waiting(frame.next);
            if frame.code.author == Author::User && frame.place().handler.is_some() {
                self.guarded_generators.push(handle);
            }
        }
        self.stack[frame.base - 1] = item;
    }

    pub(super) fn finish_generator(&mut self, handle: Handle) {
        if let Object::Generator(generator) = &mut self.heap[handle] {
            generator.state = State::Finished;
        }
    }

    /// Raises an exception where a generator waits.
    pub(super) fn throw_into(&mut self, generator: Value, exception: Value) -> Outcome {
        self.at_once(|machine| {
            let floor = machine.frames.len();
            machine.resume_generator(generator, Value::None)?;
            machine.raise(exception).or_else(|stop| machine.unwind(stop, floor))
        })
    }
}
