//! The keys of dicts and sets.

use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Machine;
use super::failure::{Outcome, fail};
use super::sets::Slots;
use super::value::{Object, Value};
use crate::tensor::Scalar;

/// Each key as it was given, and its value. A set's values are `None`.
type DictEntries = IndexMap<HashKey, [Value; 2], FxBuildHasher>;

#[derive(Clone, Default)]
pub struct Dict {
    pub entries: DictEntries,
    /// The hash table of a set that is not in insertion order.
    pub slots: Option<Box<Slots>>,
}

impl Deref for Dict {
    type Target = DictEntries;

    fn deref(&self) -> &DictEntries {
        &self.entries
    }
}

impl DerefMut for Dict {
    fn deref_mut(&mut self) -> &mut DictEntries {
        &mut self.entries
    }
}

/// Two values have one key if Python finds them equal.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum HashKey {
    Whole(i64),
    /// The bits of a float that is not whole.
    Fraction(u64),
    Text(Rc<str>),
    Tuple(Rc<[HashKey]>),
    /// Something that equals only itself, by its `id`.
    Identity(i64),
}

impl Machine {
    pub(super) fn key(&mut self, value: Value) -> Outcome<HashKey> {
        if let Some(number) = self.scalar(value) {
            return Ok(match number.to_integer() {
                Some(whole) if i64::try_from(whole).is_ok() => HashKey::Whole(whole as i64),
                Some(whole) if whole != i128::MAX && whole != i128::MIN => HashKey::Tuple(
                    [
                        HashKey::Identity(-1),
                        HashKey::Whole((whole >> 64) as i64),
                        HashKey::Whole(whole as i64),
                    ]
                    .into(),
                ),
                _ => HashKey::Fraction(number.to_f64().to_bits()),
            });
        }
        Ok(match self.heap.get(value) {
            Some(Object::Text { text, .. }) => {
                let text = text.clone();
                self.spend(text.len() as u64 / 16).map(|()| HashKey::Text(text))?
            }
            Some(Object::Tuple(items)) => {
                let items = items.clone();
                self.heap.grow(32 * items.len());
                HashKey::Tuple(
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
            // Such an object, a tensor for instance, is a key only for itself, whatever its
            // `__eq__` says.
            Some(Object::Instance(_)) if self.special(value, "_is_own_key").is_some() => {
                HashKey::Identity(identity(value))
            }
            Some(Object::Instance(_))
                if !self.unwrapped(value).is(value)
                    || ["__eq__", "__hash__"]
                        .iter()
                        .any(|&name| self.special(value, name).is_some()) =>
            {
                let finder = self.builtin("_equivalent")?;
                match self.call(finder, &[value])? {
                    same if matches!(self.heap.get(same), Some(Object::Instance(_))) => {
                        HashKey::Identity(identity(same))
                    }
                    plain => self.descend(1, |machine| machine.key(plain))?,
                }
            }
            _ => HashKey::Identity(identity(value)),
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
        let (len, hashed) = (entries.len(), entries.slots.as_ref().map(|_| hash(&key)));
        entries.entry(key).or_insert([given, value])[1] = value;
        if entries.len() == len {
            return Ok(());
        }
        self.heap.grow(80);
        hashed.map_or(Ok(()), |hashed| self.track(dict, (hashed, given), Slots::add))
    }

    pub(super) fn remove(&mut self, dict: Value, given: Value) -> Outcome<()> {
        let key = self.key(given)?;
        let entries = self.dict_mut(dict)?;
        // The slots keep the order, so the entries after this one need not move up.
        if entries.slots.is_some() {
            return match entries.swap_remove(&key) {
                Some([item, _]) => self.track(dict, (hash(&key), item), Slots::remove),
                None => self.missing_key(given),
            };
        }
        match entries.shift_remove_full(&key).map(|(place, ..)| entries.len() - place) {
            Some(moved) => self.spend(moved as u64),
            None => self.missing_key(given),
        }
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
pub fn hash(key: &HashKey) -> Option<u64> {
    const MODULUS: u64 = (1 << 61) - 1;
    let signed = |size: u64, is_negative: bool| match is_negative {
        true if size == 1 => -2_i64 as u64,
        true => size.wrapping_neg(),
        false => size,
    };
    match *key {
        HashKey::Whole(whole) => Some(signed(whole.unsigned_abs() % MODULUS, whole < 0)),
        HashKey::Fraction(bits) => {
            let (fraction, exponent) = libm::frexp(f64::from_bits(bits));
            let digits = Scalar::Float(fraction.abs() * 2_f64.powi(53)).to_integer()? as u128;
            Some(signed(
                ((digits << (exponent - 53).rem_euclid(61)) % u128::from(MODULUS)) as u64,
                fraction < 0.0,
            ))
        }
        // The rounds of xxHash.
        HashKey::Tuple(ref items) => {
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
        HashKey::Text(_) | HashKey::Identity(_) => None,
    }
}
