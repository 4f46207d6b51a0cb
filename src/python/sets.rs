//! The order in which a set gives its items.
//!
//! CPython gives them in the order of its hash table's slots, so a set here keeps such a table too.
//! Strings and objects hash differently from run to run there, so a set that has had any keeps the
//! order of insertion.

use super::Machine;
use super::failure::Outcome;
use super::value::{Object, Value};

#[derive(Clone, Copy)]
enum Slot {
    Unused,
    /// Its item has been removed.
    Vacated,
    Full(u64, Value),
}

#[derive(Clone)]
pub struct Slots {
    table: Vec<Slot>,
    /// How many slots are full or vacated, and how many of those are full.
    touched: usize,
    full: usize,
    /// Where `pop` looks first.
    finger: usize,
}

impl Slots {
    pub fn new() -> Self {
        Self { table: vec![Slot::Unused; 8], touched: 0, full: 0, finger: 0 }
    }

    pub fn len(&self) -> usize {
        self.table.len()
    }

    /// The first item from this slot on, with its own slot.
    pub fn item_from(&self, start: usize) -> Option<(usize, Value)> {
        (start..self.table.len()).find_map(|i| match self.table[i] {
            Slot::Full(_, item) => Some((i, item)),
            Slot::Unused | Slot::Vacated => None,
        })
    }

    /// CPython's probe sequence: ten slots in a row, and then a jump by the hash's higher bits. It
    /// ends at the first unused slot.
    fn path(&self, hash: u64) -> impl Iterator<Item = usize> {
        let mask = self.table.len() as u64 - 1;
        let jumps = std::iter::successors(Some((hash & mask, hash)), move |&(slot, rest)| {
            Some(((slot * 5 + 1).wrapping_add(rest >> 5) & mask, rest >> 5))
        });
        let mut has_ended = false;
        jumps
            .flat_map(move |(slot, _)| slot..=if slot + 9 <= mask { slot + 9 } else { slot })
            .map(|slot| slot as usize)
            .take_while(move |&i| {
                !std::mem::replace(&mut has_ended, matches!(self.table[i], Slot::Unused))
            })
    }

    /// Puts an item in the first free slot, and returns how many slots were tried.
    fn place(&mut self, hash: u64, item: Value) -> u64 {
        let (mut last, mut vacated, mut tried) = (0, None, 0);
        for i in self.path(hash) {
            (last, tried) = (i, tried + 1);
            vacated = matches!(self.table[i], Slot::Vacated).then_some(i).or(vacated);
        }
        self.table[vacated.unwrap_or(last)] = Slot::Full(hash, item);
        self.touched += usize::from(vacated.is_none());
        self.full += 1;
        tried
    }

    /// Adds an item that is not there yet, and gives the work that it took.
    pub fn add(&mut self, hash: u64, item: Value) -> u64 {
        let tried = self.place(hash, item);
        if !self.is_crowded(0) {
            return tried;
        }
        tried + self.resize(self.full * if self.full > 50_000 { 2 } else { 4 })
    }

    pub fn remove(&mut self, hash: u64, item: Value) -> u64 {
        let is_it =
            |&(_, i): &(usize, usize)| matches!(self.table[i], Slot::Full(_, own) if own.is(item));
        let found = self.path(hash).enumerate().find(is_it);
        found.map_or(0, |(tried, i)| {
            self.table[i] = Slot::Vacated;
            self.full -= 1;
            tried as u64
        })
    }

    fn is_crowded(&self, more: usize) -> bool {
        (self.touched + more) * 5 >= (self.table.len() - 1) * 3
    }

    fn resize(&mut self, wanted: usize) -> u64 {
        let size = (wanted + 1).next_power_of_two().max(8);
        let old = std::mem::replace(&mut self.table, vec![Slot::Unused; size]);
        (self.touched, self.full) = (0, 0);
        let work =
            |slot| if let Slot::Full(hash, item) = slot { self.place(hash, item) } else { 1 };
        old.into_iter().map(work).sum()
    }
}

impl Machine {
    pub(super) fn new_set(&mut self) -> Value {
        let set = self.heap.add(Object::Set(Box::default()));
        if let Object::Set(entries) = &mut self.heap[set] {
            entries.slots = Some(Slots::new().into());
        }
        set.into()
    }

    /// Adds the items of a set or the keys of a dict. Like CPython, it first makes room for them
    /// all.
    pub(super) fn merge(&mut self, set: Value, other: Value) -> Outcome<()> {
        let (items, source) = (self.plain_items(other)?, self.dict(other)?.clone());
        self.heap.grow(80 * items.len());
        let own = self.dict_mut(set)?;
        if let Some(slots) = &mut own.slots {
            if slots.is_crowded(items.len()) {
                slots.resize(2 * (slots.full + items.len()));
            }
            if let Some(model) = source.slots.as_ref().filter(|model| {
                slots.touched == 0
                    && model.touched == model.full
                    && model.table.len() == slots.table.len()
            }) {
                **slots = Slots { finger: slots.finger, ..Slots::clone(model) };
                **own = source.entries;
                return Ok(());
            }
        }
        items.into_iter().try_for_each(|item| self.insert(set, item, Value::None))
    }

    /// After a difference, CPython clears out vacated slots if they are over a quarter of all.
    pub(super) fn tidy(&mut self, set: Value) -> Outcome<()> {
        let work = match &mut self.dict_mut(set)?.slots {
            Some(slots) if slots.touched - slots.full > (slots.table.len() - 1) / 4 => {
                slots.resize(slots.full * if slots.full > 50_000 { 2 } else { 4 })
            }
            _ => 0,
        };
        self.spend(work)
    }

    /// The item that `pop` would take from a set that is not empty.
    pub(super) fn due_item(&mut self, set: Value) -> Outcome {
        let entries = self.dict_mut(set)?;
        let Some(slots) = &mut entries.slots else {
            return Ok(entries.first().map_or(Value::None, |(_, entry)| entry[0]));
        };
        let start = slots.finger % slots.table.len();
        let (i, item) =
            slots.item_from(start).or_else(|| slots.item_from(0)).unwrap_or((0, Value::None));
        let passed = (i + slots.table.len() - start) % slots.table.len();
        slots.finger = i + 1;
        self.spend(passed as u64 / 4).map(|()| item)
    }

    fn plain_items(&mut self, whole: Value) -> Outcome<Vec<Value>> {
        let iterator = self.iterate_plainly(whole)?;
        self.items(iterator)
    }

    /// Keeps a set's slots in step with a key that it has gained or lost.
    pub(super) fn track(
        &mut self,
        set: Value,
        (key, item): (Option<u64>, Value),
        change: fn(&mut Slots, u64, Value) -> u64,
    ) -> Outcome<()> {
        let slots = &mut self.dict_mut(set)?.slots;
        let work = slots.as_mut().zip(key).map(|(slots, hash)| change(slots, hash, item));
        if work.is_none() {
            *slots = None;
        }
        self.spend(work.unwrap_or(0))
    }
}
