//! Subscripts, lengths and membership.

use super::Machine;
use super::calls::After;
use super::failure::{Outcome, fail};
use super::value::{Object, Value};

pub fn range_len([start, stop, step]: [i64; 3]) -> u64 {
    let has_items = if step > 0 { start < stop } else { start > stop };
    if has_items { stop.abs_diff(start).div_ceil(step.unsigned_abs()) } else { 0 }
}

/// The places that a range within a sequence stands for.
fn places(range: [i64; 3]) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator {
    (0..range_len(range) as usize).map(move |i| (range[0] + i as i64 * range[2]) as usize)
}

impl Machine {
    pub(super) fn plain_len(&self, value: Value) -> Option<u64> {
        Some(match self.heap.get(self.unwrapped(value))? {
            Object::Text { text, is_ascii, .. } => {
                (if *is_ascii { text.len() } else { text.chars().count() }) as u64
            }
            Object::List(items) | Object::Tuple(items) => items.len() as u64,
            Object::Dict(entries) | Object::Set(entries) => entries.len() as u64,
            &Object::Range(range) => range_len(range),
            _ => return None,
        })
    }

    /// Like [`Self::plain_len`], but it also counts the work of going through text that is not
    /// ASCII.
    pub(super) fn measure(&mut self, value: Value) -> Outcome<u64> {
        if let Some(Object::Text { text, is_ascii: false, .. }) =
            self.heap.get(self.unwrapped(value))
        {
            self.spend(text.len() as u64 / 8)?;
        }
        // The length of an enum is the number of its members.
        let members = || self.plain_len(self.own_attribute(value, "_member_list")?);
        match self.plain_len(value).or_else(members) {
            Some(len) => Ok(len.min(i64::MAX as u64)),
            None => fail!(TypeError, "object of type '{}' has no len()", self.type_name(value)),
        }
    }

    /// An object's own method for something that built-in values do directly.
    pub(super) fn overriding(&self, value: Value, name: &'static str) -> Option<Value> {
        if let Some(Object::Instance(_)) = self.heap.get(value) {
            self.special(value, name)
        } else {
            None
        }
    }

    /// Python's `slice.indices`, or none if this is no slice.
    pub(super) fn slice_range(&mut self, slice: Value, len: u64) -> Outcome<Option<[i64; 3]>> {
        let Some(Object::Slice(parts)) = self.heap.get(slice) else { return Ok(None) };
        let ([start, stop, step], len) = (**parts, len as i64);
        let step = step.given().map_or(Ok(1), |step| self.index(step))?;
        if step == 0 {
            fail!(ValueError, "slice step cannot be zero");
        }
        let (least, most) = if step > 0 { (0, len) } else { (-1, len - 1) };
        let mut bound = |given: Value, usual| {
            given.given().map_or(Ok(usual), |given| {
                self.index(given).map(|i| if i < 0 { i + len } else { i }.clamp(least, most))
            })
        };
        Ok(Some([
            bound(start, if step > 0 { least } else { most })?,
            bound(stop, if step > 0 { most } else { least })?,
            step,
        ]))
    }

    /// The positions that a subscript selects in a sequence, and whether it is a slice. `what`
    /// names the subscript in errors.
    fn selection(&mut self, owner: Value, index: Value, what: &str) -> Outcome<([i64; 3], bool)> {
        let len = self.measure(owner)?;
        let selection = match self.slice_range(index, len)? {
            Some(range) => (range, true),
            None if !matches!(self.unwrapped(index), Value::Int(_) | Value::Bool(_))
                && self.special(index, "__index__").is_none() =>
            {
                fail!(
                    TypeError,
                    "{} indices must be integers or slices, not {}",
                    self.type_name(owner),
                    self.type_name(index)
                )
            }
            None => match self.index(index)? {
                i if (-(len as i64)..len as i64).contains(&i) => {
                    let place = i.rem_euclid(len as i64);
                    ([place, place + 1, 1], false)
                }
                _ => fail!(
                    IndexError,
                    "{} {what} out of range",
                    self.type_name(owner).replace("str", "string")
                ),
            },
        };
        if self.measure(owner)? != len {
            fail!(RuntimeError, "the list changed size while its subscript was worked out");
        }
        Ok(selection)
    }

    pub(super) fn load_item(&mut self, owner: Value, index: Value) -> Outcome<()> {
        let method = match self.heap.get(owner) {
            Some(Object::Class(_)) => self.special(owner, "__getitem__"),
            _ => self.overriding(owner, "__getitem__"),
        };
        match method {
            Some(method) => self.begin(method, &[owner, index], After::Give),
            None => self.item(owner, index).and_then(|item| self.give(item)),
        }
    }

    pub(super) fn item(&mut self, owner: Value, index: Value) -> Outcome {
        let plain = self.unwrapped(owner);
        match self.heap.get(plain) {
            Some(Object::Dict(_)) => return self.entry(owner, index),
            Some(Object::List(_) | Object::Tuple(_) | Object::Text { .. } | Object::Range(_)) => {}
            _ => fail!(TypeError, "'{}' object is not subscriptable", self.type_name(owner)),
        }
        let (range, is_slice) = self.selection(plain, index, "index")?;
        let picked = |items: &[Value]| places(range).map(|i| items[i]).collect();
        let made = match self.heap.get(plain) {
            Some(Object::List(items) | Object::Tuple(items)) if !is_slice => {
                return Ok(items[range[0] as usize]);
            }
            Some(Object::List(items)) => Object::List(picked(items)),
            Some(Object::Tuple(items)) => Object::Tuple(picked(items)),
            Some(Object::Text { text, is_ascii: true, .. }) => Object::text(
                &places(range).map(|i| char::from(text.as_bytes()[i])).collect::<String>(),
            ),
            Some(Object::Text { text, .. }) => {
                let letters: Vec<char> = text.chars().collect();
                self.heap.work += letters.len() as u64;
                Object::text(&places(range).map(|i| letters[i]).collect::<String>())
            }
            Some(&Object::Range([start, _, step])) => {
                let at = |i: i64| start.saturating_add(i.saturating_mul(step));
                if !is_slice {
                    return Ok(Value::Int(at(range[0])));
                }
                Object::Range([at(range[0]), at(range[1]), step.saturating_mul(range[2])])
            }
            _ => unreachable!("it is a sequence"),
        };
        Ok(self.heap.add(made).into())
    }

    fn entry(&mut self, dict: Value, given: Value) -> Outcome {
        let key = self.key(given)?;
        if let Some(&[_, value]) = self.dict(dict)?.get(&key) {
            return Ok(value);
        }
        match self.overriding(dict, "__missing__") {
            Some(method) => self.call(method, &[dict, given]),
            None => self.missing_key(given),
        }
    }

    pub(super) fn missing_key<T>(&mut self, key: Value) -> Outcome<T> {
        let class = self.builtin("KeyError")?;
        let exception = self.call(class, &[key])?;
        self.raise(exception)
    }

    pub(super) fn store_item(&mut self, owner: Value, index: Value, value: Value) -> Outcome<()> {
        match self.overriding(owner, "__setitem__") {
            Some(method) => self.begin(method, &[owner, index, value], After::Changed(owner)),
            None => self.set_item(owner, index, value),
        }
    }

    pub(super) fn set_item(&mut self, owner: Value, index: Value, value: Value) -> Outcome<()> {
        match (self.heap.get(self.unwrapped(owner)), self.heap.get(index)) {
            (Some(Object::Dict(_)), _) => self.insert(owner, index, value)?,
            (Some(Object::List(_)), Some(Object::Slice(_))) => {
                let (new, (range, _)) =
                    (self.items(value)?, self.selection(owner, index, "assignment index")?);
                let len = self.measure(owner)?;
                self.heap.grow(size_of_val(&new[..]));
                self.spend(len / 4)?;
                let items = self.list_mut(owner)?;
                match range {
                    [start, stop, 1] => {
                        drop(items.splice(start as usize..stop.max(start) as usize, new))
                    }
                    _ if places(range).len() == new.len() => {
                        places(range).zip(new).for_each(|(i, item)| items[i] = item)
                    }
                    _ => fail!(
                        ValueError,
                        "attempt to assign sequence of size {} to extended slice of size {}",
                        new.len(),
                        places(range).len()
                    ),
                }
            }
            (Some(Object::List(_)), _) => {
                let ([place, ..], _) = self.selection(owner, index, "assignment index")?;
                self.list_mut(owner)?[place as usize] = value;
            }
            _ => fail!(
                TypeError,
                "'{}' object does not support item assignment",
                self.type_name(owner)
            ),
        }
        Ok(())
    }

    pub(super) fn delete_item(&mut self, owner: Value, index: Value) -> Outcome<()> {
        match self.heap.get(self.unwrapped(owner)) {
            Some(Object::Dict(_) | Object::Set(_)) => self.remove(owner, index),
            Some(Object::List(_)) => {
                let (range, _) = self.selection(owner, index, "assignment index")?;
                let (items, mut doomed) =
                    (self.list_mut(owner)?, places(range).collect::<Vec<_>>());
                doomed.sort_unstable();
                let first = doomed.first().copied().unwrap_or(items.len());
                let rest = items.split_off(first);
                items.extend(
                    rest.iter()
                        .zip(first..)
                        .filter(|(_, i)| doomed.binary_search(i).is_err())
                        .map(|(&item, _)| item),
                );
                self.spend(rest.len() as u64)
            }
            _ => {
                fail!(TypeError, "'{}' object doesn't support item deletion", self.type_name(owner))
            }
        }
    }

    pub(super) fn contains(&mut self, owner: Value, item: Value) -> Outcome<bool> {
        match self.overriding(owner, "__contains__") {
            Some(method) => self.call(method, &[owner, item]).and_then(|result| self.truth(result)),
            None => self.holds_item(owner, item),
        }
    }

    pub(super) fn holds_item(&mut self, owner: Value, item: Value) -> Outcome<bool> {
        match (self.heap.get(self.unwrapped(owner)), item) {
            (Some(Object::Dict(_) | Object::Set(_)), _) => {
                self.key(item).and_then(|key| Ok(self.dict(owner)?.contains_key(&key)))
            }
            (Some(Object::Text { text, .. }), _) => {
                let (is_there, len) = (text.contains(&*self.text_of(item)?), text.len());
                self.spend(len as u64 / 8).map(|()| is_there)
            }
            (Some(&Object::Range([start, stop, step])), Value::Int(i)) => {
                Ok((if step > 0 { start <= i && i < stop } else { stop < i && i <= start })
                    && i.abs_diff(start).is_multiple_of(step.unsigned_abs()))
            }
            _ if self.sequence(owner).is_some() && owner.is(self.unwrapped(owner)) => {
                let mut i = 0;
                while let Some(&own) = self.sequence(owner).unwrap_or_default().get(i) {
                    if self.equal(own, item)? {
                        return Ok(true);
                    }
                    i += 1;
                }
                Ok(false)
            }
            _ => {
                let iterator = self.iterate(owner)?;
                while let Some(own) = self.next(iterator)? {
                    if self.equal(own, item)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
        }
    }
}
