//! Lists, tuples, dicts, sets, ranges and slices.

use super::{Native, none};
use crate::python::assignments::AssignmentTarget;
use crate::python::iteration::{Cursor, DictView};
use crate::python::numbers::{BinaryOperator, quickly};
use crate::python::sets::Slots;
use crate::python::value::Object;
use crate::python::{Machine, Outcome, Value, fail};

pub static NATIVES: &[Native] = &[
    Native("len", 1..=1, |m, [value, ..]| match m.overriding(value, "__len__") {
        Some(method) => m.call(method, &[value]).and_then(|len| m.index(len)).map(Value::Int),
        None => m.measure(value).map(|len| Value::Int(len as i64)),
    }),
    Native("bool._make", 0..=1, |m, [value, ..]| m.truth(value).map(Value::Bool)),
    Native("range._make", 1..=3, |m, [first, second, step, ..]| {
        let [start, stop] = if second.bound().is_some() {
            [m.index(first)?, m.index(second)?]
        } else {
            [0, m.index(first)?]
        };
        match step.bound().map_or(Ok(1), |step| m.index(step))? {
            0 => fail!(ValueError, "range() arg 3 must not be zero"),
            step => Ok(m.heap.add(Object::Range([start, stop, step])).into()),
        }
    }),
    Native("slice._make", 1..=3, |m, [first, second, step, ..]| {
        let parts = second.bound().map_or([Value::None, first, Value::None], |stop| {
            [first, stop, step.bound().unwrap_or(Value::None)]
        });
        Ok(m.heap.add(Object::Slice(parts.into())).into())
    }),
    Native("slice.indices", 2..=2, |m, [slice, len, ..]| {
        let len = m.index(len)?.max(0) as u64;
        let range = m.slice_range(slice, len)?;
        Ok(m.new_tuple(range.into_iter().flatten().map(Value::Int).collect()))
    }),
    Native("_new_tuple", 1..=1, |m, [items, ..]| m.items(items).map(|items| m.new_tuple(items))),
    Native("_new_dict", 0..=0, |m, _| Ok(m.heap.add(Object::Dict(Box::default())).into())),
    Native("_new_set", 0..=0, |m, _| Ok(m.new_set())),
    Native("_merge", 2..=2, |m, [set, other, ..]| m.merge(set, other).map(none)),
    Native("_tidy", 1..=1, |m, [set, ..]| m.tidy(set).map(none)),
    Native("_due_item", 1..=1, |m, [set, ..]| m.due_item(set)),
    Native("_length", 1..=1, |m, [value, ..]| m.measure(value).map(|len| Value::Int(len as i64))),
    Native("_item", 2..=2, |m, [owner, index, ..]| m.item(owner, index)),
    Native("_set_item", 3..=3, |m, [owner, index, value, ..]| {
        m.set_item(owner, index, value).map(none)
    }),
    Native("_remove_item", 2..=2, |m, [owner, index, ..]| m.delete_item(owner, index).map(none)),
    Native("_holds", 2..=2, |m, [owner, item, ..]| {
        m.holds_item(m.unwrapped(owner), item).map(Value::Bool)
    }),
    Native("_add", 2..=2, |m, [set, item, ..]| m.insert(set, item, Value::None).map(none)),
    Native("_cursor", 1..=1, |m, [items, ..]| m.iterate_plainly(items)),
    Native("_zip", 1..=1, |m, [sources, ..]| {
        let iterators = m
            .items(sources)?
            .into_iter()
            .map(|source| m.iterate(source))
            .collect::<Outcome<_>>()?;
        Ok(m.new_iterator(Cursor::Zip(iterators)))
    }),
    Native("_values", 1..=1, |m, [dict, ..]| dict_iterator(m, dict, DictView::Values)),
    Native("_items", 1..=1, |m, [dict, ..]| dict_iterator(m, dict, DictView::Items)),
    Native("_last_key", 1..=1, |m, [dict, ..]| {
        Ok(m.dict(dict)?.last().map_or(Value::None, |(_, entry)| entry[0]))
    }),
    Native("dict.get", 2..=3, |m, [dict, key, otherwise, ..]| {
        let key = m.key(key)?;
        Ok(m.dict(dict)?
            .get(&key)
            .map_or(otherwise.bound().unwrap_or(Value::None), |entry| entry[1]))
    }),
    Native("_clear", 1..=1, |m, [dict, ..]| {
        let is_set = matches!(m.heap.get(m.unwrapped(dict)), Some(Object::Set(_)));
        let entries = m.dict_mut(dict)?;
        entries.clear();
        entries.slots = is_set.then(|| Slots::new().into());
        Ok(Value::None)
    }),
    Native("list.append", 2..=2, |m, [list, item, ..]| {
        m.note_assignment(AssignmentTarget::part(list, Value::None));
        m.append(list, item).map(none)
    }),
    Native("_extended", 2..=2, |m, [list, more, ..]| {
        let more = m.items(more)?;
        m.heap.grow(size_of_val(&more[..]));
        m.list_mut(list)?.extend(more);
        Ok(list)
    }),
    Native("list.pop", 1..=2, |m, [list, index, ..]| {
        let index = index.bound().map_or(Ok(-1), |index| m.index(index))?;
        let items = m.list_mut(list)?;
        let len = items.len() as i64;
        if !(-len..len).contains(&index) {
            fail!(
                IndexError,
                "{}",
                if len == 0 { "pop from empty list" } else { "pop index out of range" }
            );
        }
        let item = items.remove(index.rem_euclid(len) as usize);
        m.spend((len - index.rem_euclid(len)) as u64 / 8).map(|()| item)
    }),
    Native("_extreme_number", 2..=2, |m, [items, is_greatest, ..]| {
        let beats =
            if m.truth(is_greatest)? { BinaryOperator::Greater } else { BinaryOperator::Less };
        of_numbers(m, items, |best, item| {
            Some(if quickly(beats, item, best)?.is(true.into()) { item } else { best })
        })
    }),
    Native("_sum_of_numbers", 1..=1, |m, [items, ..]| {
        let sum = of_numbers(m, items, |sum, item| quickly(BinaryOperator::Add, sum, item))?;
        Ok(quickly(BinaryOperator::Add, Value::Int(0), sum).unwrap_or(Value::None))
    }),
    Native("_order", 1..=1, |m, [keys, ..]| {
        let keys = m.items(keys)?;
        let order = sorted(m, &keys, (0..keys.len()).collect())?;
        Ok(m.new_list(order.into_iter().map(Value::from).collect()))
    }),
];

/// Folds a list or a tuple of numbers. Returns `None` for anything else, or if `join` fails.
fn of_numbers(
    m: &mut Machine,
    items: Value,
    join: impl Fn(Value, Value) -> Option<Value>,
) -> Outcome {
    let Some(Object::List(items) | Object::Tuple(items)) = m.heap.get(items) else {
        return Ok(Value::None);
    };
    let result =
        items.split_first().and_then(|(&first, rest)| rest.iter().copied().try_fold(first, join));
    m.spend(items.len() as u64).map(|()| result.unwrap_or(Value::None))
}

fn dict_iterator(m: &mut Machine, dict: Value, part: DictView) -> Outcome {
    let len = m.dict(dict)?.len();
    Ok(m.new_iterator(Cursor::Dict { dict, next: 0, len, part }))
}

/// Sorts a short list as CPython does, which decides where a NaN ends up. It takes the first run,
/// rising or strictly falling, and adds each later item by binary insertion.
fn inserted(m: &mut Machine, keys: &[Value], mut places: Vec<usize>) -> Outcome<Vec<usize>> {
    let mut is_less = |a: usize, b: usize| m.holds(BinaryOperator::Less, keys[a], keys[b]);
    if places.len() < 2 {
        return Ok(places);
    }
    let (falls, mut run) = (is_less(places[1], places[0])?, 2);
    while run < places.len() && is_less(places[run], places[run - 1])? == falls {
        run += 1;
    }
    if falls {
        places[..run].reverse();
    }
    for i in run..places.len() {
        let (mut low, mut high) = (0, i);
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if is_less(places[i], places[middle])? {
                (low, middle)
            } else {
                (middle + 1, high)
            };
        }
        places[low..=i].rotate_right(1);
    }
    Ok(places)
}

/// A stable merge sort. Rust's own cannot stop at an exception, and may panic on an inconsistent
/// order.
fn sorted(m: &mut Machine, keys: &[Value], mut places: Vec<usize>) -> Outcome<Vec<usize>> {
    if places.len() < 64 {
        return inserted(m, keys, places);
    }
    let later = sorted(m, keys, places.split_off(places.len() / 2))?;
    let (mut later, mut merged) = (later.into_iter().peekable(), vec![]);
    for earlier in sorted(m, keys, places)? {
        while let Some(&next) = later.peek()
            && m.holds(BinaryOperator::Less, keys[next], keys[earlier])?
        {
            merged.extend(later.next());
        }
        merged.push(earlier);
    }
    merged.extend(later);
    Ok(merged)
}
