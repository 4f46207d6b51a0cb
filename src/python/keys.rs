//! The keys of dicts and sets, and the order in which a set gives its items.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Machine;
use super::failure::{Outcome, fail};
use super::value::{Object, Value};
use crate::tensor::Scalar;

/// Each key as it was given, and its value. A set's values are `None`.
pub type Dict = IndexMap<Key, [Value; 2], FxBuildHasher>;

/// Two values have one key if Python finds them equal.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Whole(i64),
    /// The bits of a float that is not whole.
    Fraction(u64),
    Text(Rc<str>),
    Tuple(Rc<[Key]>),
    /// Something that equals only itself, by its `id`.
    Identity(i64),
}

impl Machine {
    pub(super) fn key(&mut self, value: Value) -> Outcome<Key> {
        if let Some(number) = self.scalar(value) {
            return Ok(match number.to_integer() {
                Some(whole) if i64::try_from(whole).is_ok() => Key::Whole(whole as i64),
                Some(whole) if whole != i128::MAX && whole != i128::MIN => Key::Tuple(
                    [Key::Identity(-1), Key::Whole((whole >> 64) as i64), Key::Whole(whole as i64)]
                        .into(),
                ),
                _ => Key::Fraction(number.to_f64().to_bits()),
            });
        }
        Ok(match self.heap.get(value) {
            Some(Object::Text { text, .. }) => {
                let text = text.clone();
                self.spend(text.len() as u64 / 16).map(|()| Key::Text(text))?
            }
            Some(Object::Tuple(items)) => {
                let items = items.clone();
                self.heap.grow(32 * items.len());
                Key::Tuple(
                    self.descend(1, |machine| {
                        items.iter().map(|&item| machine.key(item)).collect()
                    })?,
                )
            }
            Some(Object::List(_) | Object::Dict(_) | Object::Set(_) | Object::Slice(_)) => {
                fail!(TypeError, "unhashable type: '{}'", self.type_name(value))
            }
            Some(Object::Range(_) | Object::Method(_)) => {
                fail!(as Unmodelled, "a {} cannot be a key here", self.type_name(value))
            }
            Some(Object::Instance(_))
                if !self.unwrapped(value).is(value)
                    || ["__eq__", "__hash__"]
                        .iter()
                        .any(|name| self.special(value, name).is_some()) =>
            {
                let finder = self.builtin("_equivalent")?;
                match self.call(finder, &[value])? {
                    same if matches!(self.heap.get(same), Some(Object::Instance(_))) => {
                        Key::Identity(identity(same))
                    }
                    plain => self.descend(1, |machine| machine.key(plain))?,
                }
            }
            _ => Key::Identity(identity(value)),
        })
    }

    pub(super) fn dict(&self, value: Value) -> Outcome<&Dict> {
        match self.heap.get(self.unwrapped(value)) {
            Some(Object::Dict(entries) | Object::Set(entries)) => Ok(entries),
            _ => fail!(TypeError, "a dict is needed here, not {}", self.type_name(value)),
        }
    }

    pub(super) fn dict_mut(&mut self, value: Value) -> Outcome<&mut Dict> {
        let dict = self.unwrapped(value);
        match self.heap.get_mut(dict) {
            Some(Object::Dict(entries) | Object::Set(entries)) => Ok(entries),
            _ => fail!(TypeError, "a dict is needed here"),
        }
    }

    pub(super) fn insert(&mut self, dict: Value, given: Value, value: Value) -> Outcome<()> {
        let key = self.key(given)?;
        let entries = self.dict_mut(dict)?;
        let len = entries.len();
        entries.entry(key).or_insert([given, value])[1] = value;
        let added = entries.len() - len;
        self.heap.grow(80 * added);
        Ok(())
    }

    /// CPython gives a set of numbers in the order of its table's slots. Strings and objects hash
    /// differently from run to run there, so a set that has any keeps the order of insertion.
    pub(super) fn set_items(&mut self, set: Value) -> Outcome<Vec<Value>> {
        let entries = self.dict(set)?;
        let hashed: Option<Vec<_>> =
            entries.iter().map(|(key, &[item, _])| Some((hash(key)?, item))).collect();
        let items: Vec<_> = entries.values().map(|&[item, _]| item).collect();
        self.spend(8 * items.len() as u64)?;
        let Some(hashed) = hashed else { return Ok(items) };
        let mut table = vec![None; 8];
        for (count, entry) in (1_usize..).zip(hashed) {
            place(&mut table, entry);
            if count * 5 >= (table.len() - 1) * 3 {
                let size = (count * if count > 50_000 { 2 } else { 4 } + 1).next_power_of_two();
                std::mem::replace(&mut table, vec![None; size])
                    .into_iter()
                    .flatten()
                    .for_each(|entry| place(&mut table, entry));
            }
        }
        Ok(table.into_iter().flatten().map(|(_, item)| item).collect())
    }
}

/// Python's `id`.
pub fn identity(value: Value) -> i64 {
    match value {
        Value::Object(handle) => 0x7f00_0000_0000 + 16 * i64::from(handle.0),
        Value::Native(native) => {
            0x7e00_0000_0000 + (std::ptr::from_ref(native).addr() as i64 & 0xffff_ffff)
        }
        Value::Int(whole) => whole.wrapping_mul(32).wrapping_add(0x7d00_0000_0000),
        Value::Float(float) => float.to_bits() as i64,
        Value::Bool(flag) => 16 + i64::from(flag),
        Value::Ellipsis => 1,
        Value::NotImplemented => 2,
        Value::Unbound | Value::None | Value::Foreign(_) => 3,
    }
}

/// CPython's hash, where that is the same in every run.
pub fn hash(key: &Key) -> Option<u64> {
    const MODULUS: u64 = (1 << 61) - 1;
    let signed = |size: u64, is_negative: bool| match is_negative {
        true if size == 1 => -2_i64 as u64,
        true => size.wrapping_neg(),
        false => size,
    };
    match *key {
        Key::Whole(whole) => Some(signed(whole.unsigned_abs() % MODULUS, whole < 0)),
        Key::Fraction(bits) => {
            let (fraction, exponent) = libm::frexp(f64::from_bits(bits));
            let digits = Scalar::Float(fraction.abs() * 2_f64.powi(53)).to_integer()? as u128;
            Some(signed(
                ((digits << (exponent - 53).rem_euclid(61)) % u128::from(MODULUS)) as u64,
                fraction < 0.0,
            ))
        }
        // The rounds of xxHash.
        Key::Tuple(ref items) => {
            const PRIMES: [u64; 3] =
                [11_400_714_785_074_694_791, 14_029_467_366_897_019_727, 2_870_177_450_012_600_261];
            let round = |sum: u64, item| {
                Some(
                    sum.wrapping_add(hash(item)?.wrapping_mul(PRIMES[1]))
                        .rotate_left(31)
                        .wrapping_mul(PRIMES[0]),
                )
            };
            Some(
                items
                    .iter()
                    .try_fold(PRIMES[2], round)?
                    .wrapping_add(items.len() as u64 ^ PRIMES[2] ^ 3_527_539),
            )
        }
        Key::Text(_) | Key::Identity(_) => None,
    }
}

/// Tries ten slots in a row, and then jumps by the hash's higher bits.
fn place(table: &mut [Option<(u64, Value)>], entry: (u64, Value)) {
    let mask = table.len() as u64 - 1;
    let (mut slot, mut rest) = (entry.0 & mask, entry.0);
    loop {
        let run = slot as usize..=(if slot + 9 <= mask { slot + 9 } else { slot }) as usize;
        if let Some(free) = table[run].iter_mut().find(|slot| slot.is_none()) {
            *free = Some(entry);
            return;
        }
        rest >>= 5;
        slot = (slot * 5 + 1).wrapping_add(rest) & mask;
    }
}
